// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>

#include "ustack/cfi.h"

#define MAX_OPERANDS 16

static const uint8_t saved_registers[NR_SAVED] = {
	X86_PC, X86_BP, X86_BX, X86_R12, X86_R13, X86_R14, X86_R15
};

/* libdw gives "at an offset from the frame's address" as an expression too. */
static enum cfi_kind find_offsets(struct cfi_rule *rule, Dwarf_Frame *frame)
{
	enum cfi_kind kind = CFI_OFFSETS;
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return CFI_NONE;
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < NR_REGISTERS) {
		rule->base = ops->number;
		rule->offset = ops->number2;
	} else {
		kind = CFI_EXPRESSIONS;
	}
	for (int i = 0; i < NR_SAVED; i++) {
		if (dwarf_frame_register(frame, saved_registers[i], room, &ops, &count))
			return CFI_NONE;
		if (!count && saved_registers[i] == X86_PC)
			return ops ? CFI_OUTERMOST : CFI_NONE;
		if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		    ops[1].atom == DW_OP_plus_uconst)
			rule->saved[i] = ops[1].number;
		else if (count)
			kind = CFI_EXPRESSIONS;
	}
	return kind;
}

uint64_t cfi_rule_init(struct cfi_rule *rule, Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Addr start = 0;
	Dwarf_Frame *frame;

	memset(rule, 0, sizeof(*rule));
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return 0;
	if (dwarf_frame_info(frame, &start, NULL, &rule->signal) == X86_PC)
		rule->kind = find_offsets(rule, frame);
	if (rule->kind == CFI_EXPRESSIONS)
		rule->frame = frame;
	else
		free(frame);
	return start;
}

void cfi_rule_release(struct cfi_rule *rule)
{
	free(rule->frame);
}

struct evaluation {
	const struct stack_copy *stack;
	const struct registers *registers;
	uint64_t frame_address;
	uint64_t operands[MAX_OPERANDS];
	size_t count;
	bool is_value;			/* and not the address of one */
};

static bool push(struct evaluation *state, uint64_t value)
{
	if (state->count == MAX_OPERANDS)
		return false;
	state->operands[state->count++] = value;
	return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
	return number < NR_REGISTERS && state->registers->known & BIT(number) &&
	       push(state, state->registers->value[number] + offset);
}

static bool combine(struct evaluation *state, int atom)
{
	uint64_t a, b;

	if (state->count < 2)
		return false;
	b = state->operands[--state->count];
	a = state->operands[--state->count];
	switch (atom) {
	case DW_OP_plus:
		return push(state, a + b);
	case DW_OP_minus:
		return push(state, a - b);
	case DW_OP_mul:
		return push(state, a * b);
	case DW_OP_and:
		return push(state, a & b);
	case DW_OP_shl:
		return push(state, a << (b & 63));
	case DW_OP_ge:
		return push(state, (int64_t)a >= (int64_t)b);
	default:
		return false;
	}
}

/* Those that signal frames, the linker's stubs and realigned stacks use. */
static bool operate(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t *top = state->count ? &state->operands[state->count - 1] : NULL;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(state, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(state, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_regx:
		state->is_value = true;
		return push_register(state, op->number, 0);
	case DW_OP_stack_value:
		state->is_value = true;
		return true;
	case DW_OP_call_frame_cfa:
		return push(state, state->frame_address);
	case DW_OP_deref:
		return top && stack_word(state->stack, *top, top);
	case DW_OP_plus_uconst:
		return push(state, op->number) && combine(state, DW_OP_plus);
	default:
		return combine(state, op->atom);
	}
}

static bool evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count,
		     uint64_t *result)
{
	state->count = 0;
	state->is_value = false;
	for (size_t i = 0; i < count; i++)
		if (!operate(state, &ops[i]))
			return false;
	if (state->count)
		*result = state->operands[state->count - 1];
	return state->count;
}

static enum cfi_result step_by_expressions(Dwarf_Frame *frame, const struct stack_copy *stack,
					   struct registers *registers)
{
	struct evaluation state = { .stack = stack, .registers = registers };
	struct registers caller = *registers;
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) ||
	    !evaluate(&state, ops, count, &state.frame_address))
		return CFI_UNKNOWN;
	for (int i = 0; i < NR_SAVED; i++) {
		int number = saved_registers[i];
		uint64_t value;

		if (dwarf_frame_register(frame, number, room, &ops, &count) || !count)
			continue;
		if (evaluate(&state, ops, count, &value) &&
		    (state.is_value || stack_word(stack, value, &value)))
			register_set(&caller, number, value);
		else
			caller.known &= ~BIT(number);
	}
	if (!(caller.known & BIT(X86_PC)))
		return CFI_UNKNOWN;
	register_set(&caller, X86_SP, state.frame_address);
	*registers = caller;
	return CFI_STEPPED;
}

enum cfi_result cfi_step(const struct cfi_rule *rule, const struct stack_copy *stack,
			 struct registers *registers)
{
	uint64_t address = registers->value[rule->base] + rule->offset;

	if (rule->kind == CFI_EXPRESSIONS)
		return step_by_expressions(rule->frame, stack, registers);
	if (rule->kind != CFI_OFFSETS || !(registers->known & BIT(rule->base)) ||
	    address <= registers->value[X86_SP])
		return CFI_UNKNOWN;
	if (!stack_word(stack, address + rule->saved[0], &registers->value[X86_PC]))
		return rule->base == X86_SP ? CFI_BEYOND_COPY : CFI_UNKNOWN;
	/* A slot below the copy has been popped, and the register has its value back. */
	for (int i = 1; i < NR_SAVED; i++)
		if (rule->saved[i] && stack_word(stack, address + rule->saved[i],
						 &registers->value[saved_registers[i]]))
			registers->known |= BIT(saved_registers[i]);
	registers->value[X86_SP] = address;
	return CFI_STEPPED;
}
