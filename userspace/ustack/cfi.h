/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a frame to its caller's, by the call frame information that compilers leave
 * in .eh_frame. libdw works out the rule for an address. Nearly every rule is a few
 * offsets, and is kept as those, so that a step takes some dozens of instructions.
 */
#ifndef TASKWHY_CFI_H
#define TASKWHY_CFI_H

#include <elfutils/libdw.h>

#include "ustack/machine.h"

/* The return address, and the registers that a callee must preserve. */
#define NR_SAVED 7

enum cfi_kind {
	CFI_NONE,
	CFI_OFFSETS,
	CFI_EXPRESSIONS,
	CFI_OUTERMOST,			/* it has no caller */
};

struct cfi_rule {
	enum cfi_kind kind;
	bool signal;			/* the caller was interrupted, and made no call */
	uint8_t base;			/* the frame's address is this register, */
	int32_t offset;			/* plus this */
	int32_t saved[NR_SAVED];	/* from that address; 0 if unchanged */
	Dwarf_Frame *frame;		/* of CFI_EXPRESSIONS */
};

/* Returns the first address to which the rule applies, or 0 if there is none. */
uint64_t cfi_rule_init(struct cfi_rule *rule, Dwarf_CFI *cfi, uint64_t address);
void cfi_rule_release(struct cfi_rule *rule);

enum cfi_result {
	CFI_STEPPED,
	CFI_UNKNOWN,			/* it takes a register or a rule that is not known */
	CFI_BEYOND_COPY,
};

/* Makes @registers the caller's, or else leaves them as they are. */
enum cfi_result cfi_step(const struct cfi_rule *rule, const struct stack_copy *stack,
			 struct registers *registers);

#endif
