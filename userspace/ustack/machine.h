/* SPDX-License-Identifier: GPL-2.0 */
/* A thread of x86_64 at one moment: its registers, and a copy of its stack. */
#ifndef TASKWHY_MACHINE_H
#define TASKWHY_MACHINE_H

#include "util/base.h"

/* As DWARF numbers them. */
enum {
	X86_AX, X86_DX, X86_CX, X86_BX, X86_SI, X86_DI, X86_BP, X86_SP,
	X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15,
	X86_PC, NR_REGISTERS
};

#define BIT(number) (1U << (number))

struct registers {
	uint64_t value[NR_REGISTERS];
	unsigned int known;		/* a bit for each */
};

struct stack_copy {
	uint64_t address;
	const char *bytes;
	size_t size;
	bool is_current;		/* the thread sleeps there still */
};

static inline void register_set(struct registers *registers, int number, uint64_t value)
{
	registers->value[number] = value;
	registers->known |= BIT(number);
}

static inline bool stack_word(const struct stack_copy *stack, uint64_t address,
			      uint64_t *word)
{
	if (stack->size < sizeof(*word) || address - stack->address > stack->size - sizeof(*word))
		return false;
	memcpy(word, stack->bytes + (address - stack->address), sizeof(*word));
	return true;
}

#endif
