/* SPDX-License-Identifier: GPL-2.0 */
/* System calls of both ABIs in one range of numbers: their names and sorts. */
#ifndef TW_CALLS_H
#define TW_CALLS_H

#include <linux/ptrace.h>

#include "compat/task.h"

#define TW_ABI_CALLS 512	/* a power of two */

enum {
	TW_CALLS_IA32 = TW_ABI_CALLS,
	TW_CALL_INVALID = 2 * TW_ABI_CALLS,
	TW_CALL_OVERFLOW,
	TW_CALL_UNTIMED,	/* whatever the sampler found; untimed.h */
	TW_CALL_FAULT,
	TW_CALL_NONE,
	TW_CALLS
};

/* Where a call's target is found, and what else is special about it. */
enum tw_sort {
	TW_SORT_PLAIN,
	TW_SORT_FD,		/* a descriptor comes first */
	TW_SORT_CLOSE,
	TW_SORT_EPOLL,
	TW_SORT_FLOCK,
	TW_SORT_FCNTL,
	TW_SORT_SEMAPHORE,
	TW_SORT_SLEEP,
	TW_SORT_YIELD,
	/* From here on, the entry has more to do than to count. */
	TW_SORT_HOOKED,
	TW_SORT_RECEIVE = TW_SORT_HOOKED,
	TW_SORT_SEND,
	TW_SORT_FUTEX,
	TW_SORT_SEND_MANY,
	TW_SORT_SENDTO,
	TW_SORT_CONNECT,
	TW_SORT_POLL,
	TW_SORT_SELECT,
	TW_SORT_PATH,		/* a path comes first */
	TW_SORT_PATH_AT,	/* a folder's descriptor, then a path */
	TW_SORT_OPEN,
	TW_SORT_OPEN_AT,
	TW_SORT_EXEC,
	TW_SORT_IDENTITY,	/* may change who the caller is */
	TW_SORT_SIGRETURN,
	TW_SORT_EXIT,
};

extern u8 tw_call_sorts[TW_CALLS];

void tw_calls_init(void);

static inline bool tw_sort_polls(enum tw_sort sort)
{
	return sort == TW_SORT_EPOLL || sort == TW_SORT_POLL || sort == TW_SORT_SELECT;
}

/* Whether the call returns the number of bytes that it moved. */
bool tw_call_moves_data(unsigned int call);

/* It keeps speculation within the tables, so the compiler must not drop it. */
static inline unsigned long tw_call_mask(unsigned long number)
{
	asm("" : "+r" (number));
	return number & (TW_ABI_CALLS - 1);
}

/* The number is whatever user space passed. */
static inline unsigned int tw_call_of(struct task_struct *task, long number)
{
	unsigned int call = tw_call_mask(number);

	if (unlikely(call != number))
		return TW_CALL_INVALID;
	return unlikely(tw_task_in_ia32_call(task)) ? TW_CALLS_IA32 + call : call;
}

static inline bool tw_call_is_ia32(unsigned int call)
{
	return call >= TW_CALLS_IA32 && call < TW_CALL_INVALID;
}

/* The call that a task entered the kernel for, going by its registers. */
static inline unsigned int tw_call_in_progress(struct task_struct *task)
{
	long number;

	if (unlikely(tw_task_is_kernel(task) || task->flags & PF_EXITING || !task->mm))
		return TW_CALL_NONE;
	/* Interrupts and faults leave a negative number here. */
	number = task_pt_regs(task)->orig_ax;
	return number < 0 ? TW_CALL_NONE : tw_call_of(task, number);
}

#define TW_CALL_ARGS 5

/* @first is a 32-bit call's first argument, for when @regs has lost it. */
static inline void tw_call_args(unsigned int call, struct pt_regs *regs, u32 first,
				unsigned long *args)
{
	if (unlikely(tw_call_is_ia32(call))) {
		args[0] = tw_regs_have_bx(regs) ? (u32)regs->bx : first;
		args[1] = (u32)regs->cx;
		args[2] = (u32)regs->dx;
		args[3] = (u32)regs->si;
		args[4] = (u32)regs->di;
	} else {
		args[0] = regs->di;
		args[1] = regs->si;
		args[2] = regs->dx;
		args[3] = regs->r10;
		args[4] = regs->r8;
	}
}

/* NULL for a number that has no name. */
const char *tw_call_name(unsigned int call);
const char *tw_errno_name(unsigned int error);

#endif
