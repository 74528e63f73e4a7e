/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System calls while syscalls=auto has their probes off.
 *
 * On a CPU, a thread is then in the state USER, whatever it does. When the sampler
 * finds it in a call, that much of its time from then on goes to the row "untimed".
 *
 * A thread that leaves its CPU joins the call that its saved registers name, so
 * its waits go to that call. It leaves the call when it gets a CPU again. If the
 * probes have come on meanwhile it stays in the call, whose exit they will see.
 * So no sleeping thread needs to be visited when the mode changes.
 *
 * All but the last function run in the thread's writer, with interrupts off.
 */
#ifndef TW_UNTIMED_H
#define TW_UNTIMED_H

#include "compat/perf.h"
#include "core/copy_args.h"
#include "core/mutexes.h"
#include "core/state.h"

void tw_untimed_copy_args(struct tw_thread *thread, bool may_fault);

/*
 * Note what the entry of current's call would have. Its memory is read with page faults
 * disabled, and only if @may_fault, as a fault that fails is still an event for perf.
 */
static __always_inline void tw_untimed_join(struct tw_thread *thread, struct pt_regs *regs,
					    unsigned int call, bool may_fault)
{
	enum tw_sort sort = tw_call_sorts[call];

	tw_state_join_call(thread, call);
	tw_args_guess(&thread->saved, thread->last);
	if (sort < TW_SORT_FUTEX)
		return;
	if (tw_args_is_plain_send(sort, call, regs))
		tw_args_guess_send(&thread->saved, regs->di, thread->last);
	else if (may_fault && sort == TW_SORT_POLL && !tw_call_is_ia32(call))
		tw_args_copy_poll(&thread->saved, regs->di, regs->si);
	else if (sort != TW_SORT_FUTEX || tw_futex_may_be_mutex(&thread->saved, regs))
		tw_untimed_copy_args(thread, may_fault);
}

void tw_untimed_switch_out_slowly(struct tw_thread *thread);
void tw_untimed_switch_in_slowly(struct tw_thread *thread, struct task_struct *task);

/* In the switch probe, within a write. @task is current. */
static __always_inline void tw_untimed_switch_out(struct tw_thread *thread,
						  struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	unsigned long call = regs->orig_ax;

	/* The record of a task that is exiting, or is the kernel's, is not in this state. */
	if (likely(thread->state == TW_USER && task->mm && call < TW_ABI_CALLS &&
		   !tw_in_ia32_call()))
		tw_untimed_join(thread, regs, tw_call_mask(call), TW_SWITCH_MAY_FAULT);
	else
		tw_untimed_switch_out_slowly(thread);
}

/* Likewise for the next task, in place of tw_state_resume(). */
static inline void tw_untimed_switch_in(struct tw_thread *thread, struct task_struct *task)
{
	if (likely(thread->exit_work == TW_EXIT_JOINED && thread->resume == TW_SYSCALL)) {
		tw_row_note_length(thread->row, thread->last - thread->call_start);
		tw_state_leave_call(thread);
	} else {
		tw_untimed_switch_in_slowly(thread, task);
	}
}

/* A sample that stands for @ns has found the running thread in @call. Not in a write. */
void tw_untimed_sample(struct tw_thread *thread, unsigned int call, u64 ns);

/*
 * Bring the threads that are on a CPU into the mode that has just been set. If
 * that is untimed, no syscall probe may be running any more. May sleep.
 */
void tw_untimed_convert_running(void);

#endif
