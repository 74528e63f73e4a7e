// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>

#include "core/clock.h"
#include "core/events.h"
#include "core/rows.h"
#include "core/untimed.h"
#include "core/waits.h"

/* Samples may add up to more than the thread has had. So many are kept for later. */
#define MAX_OWED_SAMPLES 8

/* Whether the running thread is in a state that only a call's exit would end. */
static bool awaits_exit(struct tw_thread *thread, struct task_struct *task)
{
	return thread->state == TW_SYSCALL ||
	       (thread->state == TW_KERNEL && !tw_task_is_kernel(task) &&
		!(task->flags & PF_EXITING));
}

/* A fault that ends in a signal has no event, and no call's entry shows it now. */
static bool fault_is_over(struct tw_thread *thread)
{
	int number = task_pt_regs(current)->orig_ax;

	return thread->state == TW_FAULT && number >= 0 && number != thread->fault_in_call;
}

void tw_untimed_copy_args(struct tw_thread *thread, bool may_fault)
{
	enum tw_sort sort = tw_call_sorts[thread->call];

	if (may_fault && sort < TW_SORT_EXEC)
		tw_args_copy(thread, task_pt_regs(current));
	else if (sort <= TW_SORT_EXEC)
		/* Its memory may not be read here, or after an exec may be gone. */
		tw_args_forget(&thread->saved);
}

static void join(struct tw_thread *thread, unsigned int call, bool may_fault)
{
	/* Only a 32-bit call needs it, and none takes the hot path. */
	thread->saved.first_arg = ~0U;
	tw_untimed_join(thread, task_pt_regs(current), call, may_fault);
}

void tw_untimed_switch_out_slowly(struct tw_thread *thread)
{
	unsigned int call = tw_call_in_progress(current);

	if (thread->state != TW_USER) {
		/* A call that began while the probes were on is known better than by a guess. */
		if (thread->state == TW_SYSCALL && thread->call == call)
			return;
		if (!awaits_exit(thread, current) && !fault_is_over(thread))
			return;
		tw_state_abandon(thread, TW_USER);
	}
	if (call != TW_CALL_NONE)
		join(thread, call, TW_SWITCH_MAY_FAULT);
}

/* The call has yet to return, but what ended its wait tells how some calls will. */
static int guess_result(struct tw_thread *thread, struct task_struct *task)
{
	enum tw_sort sort = tw_call_sorts[thread->call];
	bool by_timer = thread->waker.kind == TW_PEER_TIMER;

	if (thread->sleep != 'S' || thread->waker.kind == TW_PEER_NONE)
		return TW_RESULT_UNKNOWN;
	if (signal_pending(task))
		return TW_RESULT_INTERRUPTED;
	if (tw_sort_polls(sort))
		return by_timer ? TW_RESULT_TIMEOUT : TW_RESULT_OK;
	if (sort == TW_SORT_FUTEX)
		return by_timer ? ETIMEDOUT : TW_RESULT_OK;
	if (sort == TW_SORT_SLEEP || (sort == TW_SORT_SEMAPHORE && !by_timer))
		return TW_RESULT_OK;
	return TW_RESULT_UNKNOWN;
}

/*
 * The task is not running yet, or is interrupted. Its files and folder are then
 * whole wherever their locks are free, and it lets go of either only once replaced.
 */
static noinline void flush_with_target(struct tw_thread *thread, struct task_struct *task,
				       int result)
{
	struct tw_cpu_bulk *bulk = tw_this_cpu()->bulk;
	struct tw_call_site site = {
		.call = thread->call,
		.saved = &thread->saved,
		.start = thread->call_start,
		.scratch = bulk->path,
	};

	tw_call_args(site.call, task_pt_regs(task), thread->saved.first_arg, site.args);
	tw_target_resolve(&bulk->target, task, &site);
	tw_waits_flush(thread, &bulk->target, result);
}

void tw_untimed_switch_in_slowly(struct tw_thread *thread, struct task_struct *task)
{
	tw_state_resume(thread);
	if (!awaits_exit(thread, task))
		return;
	if (thread->pending)
		flush_with_target(thread, task, guess_result(thread, task));
	if (thread->row)
		tw_row_note_length(thread->row, thread->last - thread->call_start);
	tw_state_abandon(thread, TW_USER);
}

/*
 * No call's exit tells that the task has become private, and the sampler cannot give
 * it a new record. Its old owner can still read this one.
 */
static bool may_have_become_private(struct tw_thread *thread)
{
	return !thread->record.owner.private &&
	       (thread->cred != (__force const struct cred *)current->real_cred ||
		thread->exec_id != tw_task_exec_id(current) || !tw_task_dumpable(current));
}

/* A task that is in a call has an mm. */
void tw_untimed_sample(struct tw_thread *thread, unsigned int call, u64 ns)
{
	thread->untimed_row = tw_row_get(&thread->record, TW_CALL_UNTIMED);
	thread->owed_ns = min(thread->owed_ns + ns, MAX_OWED_SAMPLES * ns);
	if (!TW_TRYLOCK_SEES_INTERRUPTED || may_have_become_private(thread))
		return;
	/* For a moment it is in the call, so that the sample gets a row of targets. */
	tw_write_begin(thread);
	join(thread, call, true);
	thread->sampled_ns = ns;
	flush_with_target(thread, current, TW_RESULT_UNKNOWN);
	tw_state_abandon(thread, TW_USER);
	tw_write_end(thread);
}

/*
 * In an IPI. A thread that this finds in a handler or a fault is put right by its
 * next call, switch or tick in user mode.
 */
static void convert_current(void *unused)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread = cpu->thread;
	unsigned int call = tw_call_in_progress(current);

	tw_surface();
	if (!thread)
		return;
	tw_write_begin(thread);
	tw_ledger_close_running(thread, tw_clock(cpu));
	if (!tw_mode.timed && awaits_exit(thread, current))
		tw_state_abandon(thread, TW_USER);
	else if (tw_mode.timed && thread->state == TW_USER && call != TW_CALL_NONE)
		join(thread, call, true);
	tw_write_end(thread);
}

void tw_untimed_convert_running(void)
{
	on_each_cpu(convert_current, NULL, 1);
}
