// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>

#include "compat/unwind.h"
#include "core/siphash.h"
#include "core/stack.h"

/* Few enough for awk's numbers, and enough that no two stacks share an id. */
#define ID_BITS 46

u64 tw_hash_seed __read_mostly;
static u64 id_key[2] __read_mostly;

/* A stack's id costs more than to unwind it, so each CPU keeps its latest ones. */
#define KNOWN_IDS 8

struct known_ids {
	struct {
		u64 hash, id;
	} known[KNOWN_IDS];
};

/* Guarded by interrupts being off. */
static DEFINE_PER_CPU(struct known_ids, tw_known_ids);

void tw_stack_init(void)
{
	get_random_bytes(&tw_hash_seed, sizeof(tw_hash_seed));
	get_random_bytes(id_key, sizeof(id_key));
}

u64 tw_hash_conceal(u64 hash)
{
	return tw_siphash(id_key, hash);
}

static u64 id_of(u64 hash)
{
	struct known_ids *ids = tw_raw_cpu_var(tw_known_ids);
	unsigned int slot = hash % KNOWN_IDS;

	if (ids->known[slot].hash != hash) {
		ids->known[slot].hash = hash;
		ids->known[slot].id = tw_hash_conceal(hash) >> (64 - ID_BITS) | 1;
	}
	return ids->known[slot].id;
}

static void finish(struct tw_stack *stack, unsigned int depth)
{
	u64 hash = tw_hash_seed;
	unsigned int i;

	for (i = 0; i < depth; i++)
		hash = tw_hash_mix(hash, stack->frames[i]);
	stack->depth = depth;
	stack->id = depth ? id_of(hash) : 0;
}

void tw_stack_of_sleeper(struct tw_stack *stack, struct task_struct *task)
{
	finish(stack, tw_unwind_sleeper(task, stack->frames, TW_STACK_DEPTH));
}

void tw_stack_of_interrupted(struct tw_stack *stack, struct pt_regs *regs)
{
	finish(stack, tw_unwind_interrupted(regs, stack->frames, TW_STACK_DEPTH));
}

void tw_stack_of_current(struct tw_stack *stack)
{
	finish(stack, tw_unwind_current(stack->frames, TW_STACK_DEPTH));
}
