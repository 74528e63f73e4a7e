/* SPDX-License-Identifier: GPL-2.0 */
/* From a thread's registers and a copy of its stack to the functions on it. */
#ifndef TASKWHY_UNWIND_H
#define TASKWHY_UNWIND_H

#include "ustack/image.h"

#define MAX_FRAMES	192
#define NR_INNER_SITES	3

/* It lasts until the next sweep, or the next record of the process. */
struct trace {
	/* The innermost first. A function that calls itself is there once. */
	struct frame frames[MAX_FRAMES];
	size_t depth;
	/* Where the thread was, and the return addresses next to that; or NULL. */
	const struct site *sites[NR_INNER_SITES];
	bool whole;			/* it reaches main, or the thread's first function */
	bool beyond_copy;		/* a larger copy would give more */
};

/* Takes pc, sp and whichever other registers are known. The depth is 0 if pc is in no code. */
void unwind(struct target *target, const struct registers *registers,
	    const struct stack_copy *stack, struct trace *trace);

#endif
