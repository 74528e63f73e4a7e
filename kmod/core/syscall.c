// SPDX-License-Identifier: GPL-2.0
/* All of a system call that is off the hot path. */
#include "core/copy_args.h"
#include "core/events.h"
#include "core/lifecycle.h"
#include "core/mutexes.h"
#include "core/requests.h"
#include "core/syscall.h"
#include "core/target.h"
#include "core/waits.h"

/*
 * While a probe runs with interrupts on, an interrupt may add to the record but
 * never replaces it: only a switch or a tick in user mode does. Kernels after
 * 6.12 call these probes preemptibly, so that has to be ruled out here.
 */
static void let_interrupts_in(void)
{
	preempt_disable();
	local_irq_enable();
}

static int first_argument(struct tw_thread *thread, struct pt_regs *regs)
{
	return unlikely(tw_call_is_ia32(thread->call)) ? regs->bx : regs->di;
}

static noinline void copy_args(struct tw_thread *thread, struct pt_regs *regs)
{
	let_interrupts_in();
	tw_args_copy(thread, regs);
	preempt_enable();
}

void tw_syscall_hook(struct tw_thread *thread, struct pt_regs *regs)
{
	enum tw_sort sort = tw_call_sorts[thread->call];
	int fd = first_argument(thread, regs);

	if (sort == TW_SORT_RECEIVE) {
		tw_syscall_receive(thread, fd);
	} else if (sort == TW_SORT_SEND) {
		tw_args_sent(&thread->saved, fd, thread->call_start, 1);
	} else if (tw_args_is_plain_send(sort, thread->call, regs)) {
		tw_args_plain_send(thread, regs);
	} else if (sort == TW_SORT_FUTEX) {
		if (unlikely(tw_futex_may_be_mutex(&thread->saved, regs))) {
			copy_args(thread, regs);
			return;
		}
	} else if (sort == TW_SORT_EXIT) {
		/* This call never returns. thread->call stays set, to name its waits. */
		tw_write_begin(thread);
		thread->row = NULL;
		tw_state_begin_exit(thread);
		tw_write_end(thread);
	} else {
		if (sort >= TW_SORT_OPEN)
			thread->exit_work = TW_EXIT_SLOW;
		if (sort <= TW_SORT_EXEC) {
			copy_args(thread, regs);
			return;
		}
	}
	local_irq_enable();
}

static __always_inline void begin_call(struct tw_thread *thread, unsigned int call, u64 now)
{
	tw_ledger_close_running_quickly(thread, now);
	if (unlikely(thread->state != TW_USER))
		tw_state_abandon(thread, TW_USER);
	tw_syscall_begin(thread, tw_row_get(&thread->record, call), call, thread->last);
}

void tw_surface_call(void)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_quiet *call = &cpu->quiet_call;
	struct tw_thread *thread = cpu->thread;

	/* A softirq has come before the entry could note the time. */
	if (unlikely(!call->since && cpu->quiet_softirq.what))
		call->since = cpu->quiet_softirq.since;
	if (likely(thread)) {
		tw_write_begin(thread);
		begin_call(thread, call->what, tw_quiet_start(cpu, call));
		tw_write_end(thread);
	}
	tw_quiet_end(call);
}

void tw_syscall_enter_slowly(struct pt_regs *regs, unsigned int call)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread = cpu->thread;

	if (thread) {
		tw_write_begin(thread);
		begin_call(thread, call, tw_clock(cpu));
		if (tw_call_is_ia32(call))
			thread->saved.first_arg = regs->bx;
		tw_write_end(thread);
	}
	if (thread && tw_call_sorts[call] >= TW_SORT_HOOKED)
		tw_syscall_hook(thread, regs);
	else
		local_irq_enable();
}

static bool is_restart(long ret)
{
	return ret == -ERESTARTSYS || ret == -ERESTARTNOINTR ||
	       ret == -ERESTARTNOHAND || ret == -ERESTART_RESTARTBLOCK;
}

static int result_of(enum tw_sort sort, long ret)
{
	if (sort == TW_SORT_SIGRETURN)
		return TW_RESULT_OK;
	if (is_restart(ret))
		return TW_RESULT_INTERRUPTED;
	if (IS_ERR_VALUE(ret))
		return -ret;
	if (!ret && tw_sort_polls(sort))
		return TW_RESULT_TIMEOUT;
	return TW_RESULT_OK;
}

static __always_inline void count_error(struct tw_record *record, struct tw_row *row, int error)
{
	struct tw_row *by_errno;

	row->errors++;
	by_errno = tw_row_get(record, tw_row_key(TW_ROW_ERROR, row->key, error));
	if (by_errno)
		by_errno->count++;
}

/*
 * An interrupted call is either restarted or fails with EINTR. Which it was
 * shows when the handler returns: sigreturn restores the call's result.
 */
static void count_result(struct tw_thread *thread, long ret, int result)
{
	struct tw_record *record = &thread->record;
	unsigned int interrupted = thread->interrupted_call;

	if (result == TW_RESULT_INTERRUPTED) {
		thread->interrupted_call = thread->call;
	} else if (result > 0) {
		count_error(record, thread->row, result);
		if (result == EINTR)
			thread->interrupted_call = TW_CALL_NONE;
	} else if (tw_call_sorts[thread->call] == TW_SORT_SIGRETURN) {
		if (ret == -EINTR && interrupted != TW_CALL_NONE)
			count_error(record, tw_row_get(record, interrupted), EINTR);
		thread->interrupted_call = TW_CALL_NONE;
	} else {
		thread->row->returned += ret;
	}
}

static noinline void flush_with_target(struct tw_thread *thread,
				       struct pt_regs *regs, int result)
{
	struct tw_call_site site = {
		.call = thread->call,
		.saved = &thread->saved,
		.start = thread->call_start,
		.timed_out = result == TW_RESULT_TIMEOUT,
	};
	struct tw_target target;

	let_interrupts_in();
	tw_args_retry(thread);
	tw_call_args(site.call, regs, thread->saved.first_arg, site.args);
	tw_target_resolve(&target, current, &site);
	local_irq_disable();
	preempt_enable();

	tw_write_begin(thread);
	tw_requests_hold_wait(thread, &target, result);
	tw_waits_flush(thread, &target, result);
	tw_write_end(thread);
}

/* Returns whether the call may have changed the task's program or owner. */
static bool finish_call(struct tw_cpu *cpu, struct pt_regs *regs, long ret)
{
	struct tw_thread *thread = cpu->thread;
	enum tw_sort sort = tw_call_sorts[thread->call];
	int result;

	if (tw_call_is_ia32(thread->call))
		ret = (int)ret;
	result = result_of(sort, ret);
	if (sort == TW_SORT_OPEN || sort == TW_SORT_OPEN_AT)
		thread->saved.opened_fd = result ? -1 : ret;
	else if (sort == TW_SORT_RECEIVE && result)
		tw_args_receive_failed(&thread->saved);
	if (unlikely(tw_requests_are_due(thread)))
		tw_requests_settle(thread, ret);
	if ((sort == TW_SORT_FCNTL || sort == TW_SORT_FLOCK) &&
	    (result == EAGAIN || result == EACCES))
		tw_args_lock_refused(&thread->saved, first_argument(thread, regs), thread->last);
	if (thread->pending || thread->sampled_ns)
		flush_with_target(thread, regs, result);
	if (sort == TW_SORT_RECEIVE)
		tw_args_received(&thread->saved, first_argument(thread, regs), ret);

	tw_write_begin(thread);
	tw_ledger_close_running(thread, tw_clock(cpu));
	/* A fault on a bad pointer ends with no event. */
	if (unlikely(thread->state == TW_FAULT))
		thread->record.totals[TW_UNFINISHED]++;
	count_result(thread, ret, result);
	tw_syscall_end(thread, thread->row, thread->last);
	if (thread->woken_calls)
		thread->exit_work = TW_EXIT_SLOW;
	/* A task that is being killed will not see user mode again. */
	if (result && unlikely(fatal_signal_pending(current)))
		tw_state_begin_exit(thread);
	tw_write_end(thread);
	return sort == TW_SORT_EXEC || sort == TW_SORT_IDENTITY;
}

void tw_syscall_exit_slowly(struct pt_regs *regs, long ret)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread = cpu->thread;

	if (cpu->quiet_call.what)
		tw_surface_call();
	if (likely(thread && thread->row)) {
		if (finish_call(cpu, regs, ret))
			tw_thread_refresh(cpu, thread->last);
	} else if (thread && !tw_task_is_kernel(current)) {
		/* No entry: a new child, or a call that seccomp refused. */
		tw_write_begin(thread);
		tw_ledger_close_running(thread, tw_clock(cpu));
		tw_state_abandon(thread, TW_USER);
		tw_write_end(thread);
		if (tw_thread_stale(thread, current))
			tw_thread_refresh(cpu, thread->last);
	}
	local_irq_enable();
}

/* A read with no data, or a stat of no file, leaves nothing to note but the error. */
void tw_syscall_exit_failed(struct pt_regs *regs, long ret, struct tw_thread *thread)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_row *row;
	enum tw_sort sort;

	if (cpu->quiet_call.what)
		tw_surface_call();
	sort = tw_call_sorts[thread->call];
	row = thread->row;
	if (thread->state != TW_SYSCALL || thread->exit_work > TW_EXIT_REPLY ||
	    ret >= 0 || ret <= -ERESTARTSYS || ret == -EINTR || signal_pending(current) ||
	    sort == TW_SORT_FLOCK || sort == TW_SORT_FCNTL ||
	    !tw_syscall_end_quickly(cpu, thread, 0)) {
		tw_syscall_exit_slowly(regs, ret);
		return;
	}
	if (sort == TW_SORT_RECEIVE)
		tw_args_receive_failed(&thread->saved);
	count_error(&thread->record, row, -ret);
	local_irq_enable();
}
