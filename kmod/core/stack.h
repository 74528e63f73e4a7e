/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel stacks. Each is stored where it is used, and named by its hash. */
#ifndef TW_STACK_H
#define TW_STACK_H

#include <linux/ptrace.h>

#define TW_STACK_DEPTH 28

struct tw_stack {
	u64 id : 56;		/* 0 if empty */
	u64 depth : 8;
	s32 frames[TW_STACK_DEPTH];
};

void tw_stack_init(void);

/* With interrupts off. See compat/unwind.h for what else the caller must ensure. */
void tw_stack_of_sleeper(struct tw_stack *stack, struct task_struct *task);
void tw_stack_of_interrupted(struct tw_stack *stack, struct pt_regs *regs);
void tw_stack_of_current(struct tw_stack *stack);

/* Random for each load, so that nobody can aim for a collision. */
extern u64 tw_hash_seed;

/* For a hash that users see: a quick one could be undone, to get its input or the seed. */
u64 tw_hash_conceal(u64 hash);

static inline u64 tw_hash_mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

#endif
