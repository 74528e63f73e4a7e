// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises a spin by its machine code, so that it needs no name: a short loop that
 * reads memory, and that no turn brings nearer to its end. Only a store by another
 * thread can end it. With a "pause" in it, the loop may also count its turns.
 */
#include "ustack/x86.h"

#define MAX_LOOP 14		/* instructions */

struct instruction {
	int size;
	bool loads, pauses, counts, jumps, branches;
	uint64_t goal;
	/* A bit for each register, as instructions number them. */
	unsigned int reads, writes;
};

/* Adds the operand at @at. Returns the bit of the register that it is, or 0 for memory. */
static unsigned int add_operand(const struct code *code, uint64_t at, int rex,
				struct instruction *insn)
{
	int operand = code_byte(code, at), mode = operand >> 6, base = operand & 7;

	insn->size += x86_operand_size(code, at);
	if (mode != 3 && base == 4) {
		insn->reads |= BIT((code_byte(code, at + 1) >> 3 & 7) + (rex & 2) * 4);
		base = code_byte(code, at + 1) & 7;
	}
	if (mode || base != 5)
		insn->reads |= BIT(base + (rex & 1) * 8);
	insn->loads = mode != 3;
	return mode == 3 ? BIT(base + (rex & 1) * 8) : 0;
}

/* The instructions with a ModRM byte at @at. An @opcode above 0xff began with 0x0f. */
static bool decode_operands(const struct code *code, uint64_t at, int opcode, int rex,
			    struct instruction *insn)
{
	int group = code_byte(code, at) >> 3 & 7;
	unsigned int other = BIT(group + (rex & 4) * 2), own = add_operand(code, at, rex, insn);

	switch (opcode) {
	case 0x38 ... 0x3b:		/* cmp */
	case 0x84 ... 0x85:		/* test */
		return true;
	case 0x63:			/* mov to a register */
	case 0x8a ... 0x8b:
	case 0xfb6 ... 0xfb7:
	case 0xfbe ... 0xfbf:
	case 0x86 ... 0x87:		/* xchg */
		insn->writes = other;
		return own ? opcode != 0x86 && opcode != 0x87 : true;
	case 0xfb0 ... 0xfb1:		/* cmpxchg */
		return true;
	case 0x89:			/* mov from a register */
		insn->reads = other;
		insn->writes = own;
		return own;
	case 0x31:			/* xor with itself */
	case 0xf90 ... 0xf9f:		/* set */
		insn->reads = 0;
		insn->writes = own;
		return own && (opcode != 0x31 || own == other);
	case 0x80 ... 0x81:		/* add, and, sub or cmp with a constant */
	case 0x83:
		insn->size += opcode == 0x81 ? 4 : 1;
		insn->counts = group == 0 || group == 5;
		return group == 7 || (own && (insn->counts || group == 4));
	case 0xf6 ... 0xf7:		/* test with a constant */
		insn->size += opcode == 0xf7 ? 4 : 1;
		return !group;
	case 0xff:			/* inc, dec */
		insn->counts = true;
		return own && group <= 1;
	case 0xf1f:			/* nop */
		insn->loads = false;
		return true;
	case 0xfae:			/* a fence */
		return own;
	default:
		return false;
	}
}

/* Returns false for any instruction that does work. */
static bool decode(const struct code *code, uint64_t address, struct instruction *insn)
{
	int opcode = code_byte(code, address), rex = 0;

	*insn = (struct instruction) { .size = 1 };
	while (insn->size < 8 && (opcode == 0x66 || opcode == 0x2e || opcode == 0xf0 ||
				  opcode == 0xf3 || (opcode & 0xf0) == 0x40)) {
		insn->pauses |= opcode == 0xf3;
		rex = (opcode & 0xf0) == 0x40 ? opcode : 0;
		opcode = code_byte(code, address + insn->size++);
	}
	if (opcode == 0x0f)
		opcode = 0xf00 | code_byte(code, address + insn->size++);
	insn->pauses &= opcode == 0x90;
	insn->jumps = opcode == 0xeb || opcode == 0xe9;
	switch (opcode) {
	case 0x90:			/* nop, pause */
		return true;
	case 0x70 ... 0x7f:
	case 0xeb:
		insn->branches = true;
		insn->size++;
		insn->goal = address + insn->size + (int8_t)code_byte(code, address + insn->size - 1);
		return true;
	case 0xf80 ... 0xf8f:
	case 0xe9:
		insn->branches = true;
		insn->size += 4;
		insn->goal = address + insn->size + code_int32(code, address + insn->size - 4);
		return true;
	case 0x3c ... 0x3d:		/* cmp or test of the accumulator */
	case 0xa8 ... 0xa9:
		insn->size += opcode & 1 ? 4 : 1;
		return true;
	case 0xb8 ... 0xbf:		/* mov of a constant */
		insn->size += rex & 8 ? 8 : 4;
		insn->writes = BIT((opcode & 7) + (rex & 1) * 8);
		return true;
	default:
		return decode_operands(code, address + insn->size, opcode, rex, insn);
	}
}

/*
 * In a walk along a list, each turn loads from what the turn before has loaded. So
 * follow what depends on the registers' first values, and see whether that lasts.
 */
static bool makes_progress(const struct instruction *loop, size_t count)
{
	unsigned int inherited = 0;

	for (size_t i = 0; i < count; i++)
		inherited |= loop[i].writes;
	for (size_t i = 0; i < MAX_LOOP * count; i++) {
		const struct instruction *insn = &loop[i % count];

		if (insn->reads & inherited)
			inherited |= insn->writes;
		else
			inherited &= ~insn->writes;
	}
	return inherited;
}

static bool is_spin(const struct instruction *loop, size_t count)
{
	bool loads = false, counts = false;

	for (size_t i = 0; i < count; i++) {
		if (loop[i].pauses)
			return true;
		loads |= loop[i].loads;
		counts |= loop[i].counts;
	}
	return loads && !counts && !makes_progress(loop, count);
}

/* Tries each way on from @at that could lead back to @pc. */
static bool search(const struct code *code, uint64_t pc, uint64_t at, struct instruction *loop,
		   size_t count)
{
	struct instruction *insn = &loop[count];

	if (count && at == pc)
		return is_spin(loop, count);
	if (count == MAX_LOOP || !decode(code, at, insn))
		return false;
	return (insn->branches && search(code, pc, insn->goal, loop, count + 1)) ||
	       (!insn->jumps && search(code, pc, at + insn->size, loop, count + 1));
}

bool x86_spins(const struct code *code, uint64_t pc)
{
	struct instruction loop[MAX_LOOP];

	return search(code, pc, pc, loop, 0);
}
