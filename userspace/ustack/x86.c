// SPDX-License-Identifier: GPL-2.0
#include "ustack/x86.h"

#define PROLOGUE_BYTES	64
#define SETUP_BYTES	64
#define MAX_SYSCALL	512

/* From the numbers in instructions to DWARF's. */
static const uint8_t dwarf_numbers[16] = {
	X86_AX, X86_CX, X86_DX, X86_BX, X86_SP, X86_BP, X86_SI, X86_DI,
	X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15
};

enum call_kind x86_call_before(const struct code *code, uint64_t address, uint64_t *callee)
{
	*callee = address + code_int32(code, address - 4);
	if (code_byte(code, address - 5) == 0xe8 && *callee - code->address < code->size)
		return CALL_DIRECT;
	for (int size = 1; size <= 6; size++)
		if (code_byte(code, address - size - 1) == 0xff &&
		    (code_byte(code, address - size) & 0x38) == 0x10 &&
		    x86_operand_size(code, address - size) == size)
			return CALL_INDIRECT;
	return CALL_NONE;
}

/* "jmp *slot(%rip)", perhaps after "endbr64" and with "bnd". */
uint64_t x86_stub_slot(const struct code *code, uint64_t address)
{
	if ((uint32_t)code_int32(code, address) == 0xfa1e0ff3)
		address += 4;
	address += code_byte(code, address) == 0xf2;
	if ((code_int32(code, address) & 0xffff) != 0x25ff)
		return 0;
	return address + 6 + code_int32(code, address + 2);
}

uint64_t x86_next_jump(const struct code *code, uint64_t *at, uint64_t end)
{
	while (*at < end) {
		uint8_t byte = code_byte(code, (*at)++);

		if (byte == 0xe9)
			return *at + 4 + code_int32(code, *at);
		if (byte == 0xeb)
			return *at + 1 + (int8_t)code_byte(code, *at);
	}
	return 0;
}

/* "sub $size, %rsp", with a size of one byte or four. */
uint64_t x86_frame_size(const struct code *code, uint64_t start, uint64_t pc)
{
	for (uint64_t at = start; at < pc && at < start + PROLOGUE_BYTES; at++) {
		int32_t bytes = code_int32(code, at), size = 0;

		if ((bytes & 0xffffff) == 0xec8348)
			size = bytes >> 24;
		else if ((bytes & 0xffffff) == 0xec8148)
			size = code_int32(code, at + 3);
		if (size > 0)
			return size;
	}
	return 0;
}

bool x86_follows_syscall(const struct code *code, uint64_t pc)
{
	return (code_int32(code, pc - 2) & 0xffff) == 0x050f;
}

/* The constant that an instruction at @at puts into one of the first 8 registers, or -1. */
static long constant_at(const struct code *code, uint64_t at, int number)
{
	uint32_t value = code_int32(code, at + 1);
	uint8_t before = code_byte(code, at - 1);

	if (before == 0x41 || before == 0x45)
		return -1;
	if (code_byte(code, at) == 0xb8 + number && value < MAX_SYSCALL)
		return value;
	if (code_byte(code, at) == 0x31 && code_byte(code, at + 1) == 0xc0 + 9 * number)
		return 0;
	return -1;
}

/*
 * The kernel keeps every register but the one with the number. That came from a
 * constant, from another register, or in syscall() and its like from an argument.
 */
long x86_syscall_number(const struct code *code, uint64_t pc, const struct registers *registers)
{
	for (uint64_t at = pc - 4; at > pc - SETUP_BYTES; at--) {
		uint8_t prefix = code_byte(code, at - 1), operands = code_byte(code, at + 1);
		long number = constant_at(code, at, 0);
		int source;

		if (number >= 0)
			return number;
		if ((prefix & 0xf0) != 0x40)
			prefix = 0;
		if (code_byte(code, at) != 0x89 || (operands & 0xc7) != 0xc0 || prefix & 1)
			continue;
		source = dwarf_numbers[(operands >> 3 & 7) + (prefix & 4) * 2];
		if (source == X86_DI || source == X86_SI)
			return SYSCALL_FROM_CALLER;
		if (registers->known & BIT(source) && registers->value[source] < MAX_SYSCALL)
			return registers->value[source];
		break;
	}
	return SYSCALL_UNKNOWN;
}

long x86_first_argument(const struct code *code, uint64_t address)
{
	long number = -1;

	for (uint64_t at = address - 7; number < 0 && at > address - SETUP_BYTES / 2; at--)
		number = constant_at(code, at, 7);
	return number;
}
