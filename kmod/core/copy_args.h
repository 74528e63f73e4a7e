/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some targets are named in the caller's memory, which only the caller can read
 * without taking mmap_sem, and which the call may overwrite. So the thread itself
 * copies them into its record at the call's entry.
 */
#ifndef TW_COPY_ARGS_H
#define TW_COPY_ARGS_H

#include <linux/ptrace.h>

#include "core/thread.h"

/* In the caller, with preemption off. It never takes a real page fault. */
void tw_args_copy(struct tw_thread *thread, struct pt_regs *regs);

/* What it does for a poll of @count descriptors at @fds. */
void tw_args_copy_poll(struct tw_saved_args *saved, unsigned long fds, u32 count);

/* Copy a path again if its page was absent at the entry and has since come in. */
void tw_args_retry(struct tw_thread *thread);

/* This is how the C library sends on a connection: there is no address to copy. */
static inline bool tw_args_is_plain_send(enum tw_sort sort, unsigned int call,
					 struct pt_regs *regs)
{
	return sort == TW_SORT_SENDTO && !tw_call_is_ia32(call) && !regs->r8;
}

/* What tw_args_copy() would do for such a call. */
static __always_inline void tw_args_plain_send(struct tw_thread *thread, struct pt_regs *regs)
{
	tw_args_sendto(&thread->saved, regs->di, thread->call_start);
	thread->saved.to_words[0] = 0;
}

#endif
