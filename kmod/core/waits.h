/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a thread slept for. A wait is learned in three steps, each as early as
 * is safe: its length at the wake-up, its stack when the thread is switched back
 * in, and its target and result at the call's exit. Only a long wait takes the last
 * two, or the one that brings the short ones to between half a millisecond and
 * a whole. All of this runs in the thread's writer.
 */
#ifndef TW_WAITS_H
#define TW_WAITS_H

#include "core/details.h"
#include "core/ledger.h"

#define TW_LONG_WAIT_NS NSEC_PER_MSEC

void tw_waits_make_due(struct tw_thread *thread, u64 ns);

/* Close a blocked interval. Returns whether it is due a stack. */
static inline bool tw_waits_end(struct tw_thread *thread, u64 now)
{
	u64 ns = tw_ledger_close(thread, TW_BLOCKED, now);

	if (thread->row)
		thread->row->blocked_ns += ns;
	if (unlikely(thread->sleep == 'D'))
		thread->record.totals[TW_D_NS] += ns;
	if (unlikely(thread->resume == TW_FAULT))
		thread->fault_blocked_ns += ns;
	thread->short_ns += ns;
	thread->short_count++;
	if (unlikely(thread->short_ns + thread->head_start >= TW_LONG_WAIT_NS)) {
		tw_waits_make_due(thread, ns);
		return true;
	}
	thread->early_wait = false;
	return false;
}

/* What the pending waits belong to: a call, or else a fault outside any. */
static inline unsigned int tw_waits_pending_call(const struct tw_thread *thread)
{
	return thread->call == TW_CALL_NONE ? TW_CALL_FAULT : thread->call;
}

/* The call that a thread off the CPU is in, or TW_CALL_FAULT. */
unsigned int tw_waits_call(struct tw_thread *thread, struct task_struct *task);

/* Take the stack of the wait that is due. The task is not running. */
void tw_waits_take_stack(struct tw_thread *thread, struct task_struct *task);
/* Hand the call's waits, and what the sampler saw of it, to the process. */
void tw_waits_flush(struct tw_thread *thread, const struct tw_target *target,
		    int result);
/* Likewise the wait that requests.c has held back, if there is one. */
void tw_waits_flush_woken(struct tw_thread *thread);
/* Add time in user mode that was for the client at @target. */
void tw_waits_add_work(struct tw_thread *thread, const struct tw_target *target, u64 ns);
/* The record ends: its short waits that got no stack become unattributed. */
void tw_waits_finish(struct tw_thread *thread);

#endif
