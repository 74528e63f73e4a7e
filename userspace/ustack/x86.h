/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a few bytes of machine code tell. Instructions cannot be read backwards for
 * certain, so what looks before an address is a guess, though seldom a wrong one.
 */
#ifndef TASKWHY_X86_H
#define TASKWHY_X86_H

#include "ustack/machine.h"

/* Bytes outside it read as 0. */
struct code {
	uint64_t address;
	const uint8_t *bytes;
	size_t size;
};

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };

/* The call that ends at @address, as one does at each return address. */
enum call_kind x86_call_before(const struct code *code, uint64_t address, uint64_t *callee);
/* The slot through which a linker's stub at @address jumps into a library; 0 if it is none. */
uint64_t x86_stub_slot(const struct code *code, uint64_t address);
/* Finds the next jump from *@at up to @end, moves *@at past it, and returns its goal; or 0. */
uint64_t x86_next_jump(const struct code *code, uint64_t *at, uint64_t end);
/* The room for variables that the function at @start has made by @pc, or 0. */
uint64_t x86_frame_size(const struct code *code, uint64_t start, uint64_t pc);

bool x86_follows_syscall(const struct code *code, uint64_t pc);
#define SYSCALL_UNKNOWN		(-1)
#define SYSCALL_FROM_CALLER	(-2)
/* The number of the system call that ends at @pc, or one of those two. */
long x86_syscall_number(const struct code *code, uint64_t pc, const struct registers *registers);
/* The small constant that the call which ends at @address has as its first argument, or -1. */
long x86_first_argument(const struct code *code, uint64_t address);

/* Whether @pc is in a loop that does nothing but wait for memory to change. */
bool x86_spins(const struct code *code, uint64_t pc);

static inline uint8_t code_byte(const struct code *code, uint64_t address)
{
	return address - code->address < code->size ? code->bytes[address - code->address] : 0;
}

static inline int32_t code_int32(const struct code *code, uint64_t address)
{
	uint32_t value = 0;

	for (int i = 3; i >= 0; i--)
		value = value << 8 | code_byte(code, address + i);
	return value;
}

/* The bytes that an operand takes, from its ModRM byte at @address on. */
static inline int x86_operand_size(const struct code *code, uint64_t address)
{
	int mode = code_byte(code, address) >> 6, base = code_byte(code, address) & 7;
	bool indexed = mode != 3 && base == 4;

	if (indexed)
		base = code_byte(code, address + 1) & 7;
	return 1 + indexed + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

#endif
