/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path: inline, with no lock and no atomic operation. It writes only the
 * thread's record, the call's row and its CPU's data. A call that has no argument to
 * note begins quietly (quiet.h). Whatever is rare is in syscall.c. Both events come
 * with interrupts on.
 */
#ifndef TW_SYSCALL_H
#define TW_SYSCALL_H

#include <linux/err.h>

#include "core/calls.h"
#include "core/clock.h"
#include "core/copy_args.h"
#include "core/ledger.h"
#include "core/quiet.h"
#include "core/rows.h"
#include "core/state.h"

void tw_syscall_enter_slowly(struct pt_regs *regs, unsigned int call);
void tw_syscall_hook(struct tw_thread *thread, struct pt_regs *regs);
void tw_syscall_exit_slowly(struct pt_regs *regs, long ret);
void tw_syscall_exit_failed(struct pt_regs *regs, long ret, struct tw_thread *thread);

/* The interval before the call has been closed at @now. */
static inline void tw_syscall_begin(struct tw_thread *thread, struct tw_row *row,
				    unsigned int call, u64 now)
{
	row->count++;
	thread->row = row;
	thread->call = call;
	thread->call_start = now;
	tw_state_enter_call(thread);
}

static inline void tw_syscall_end(struct tw_thread *thread, struct tw_row *row, u64 now)
{
	tw_row_note_length(row, now - thread->call_start);
	tw_state_leave_call(thread);
}

static inline void tw_syscall_receive(struct tw_thread *thread, int fd)
{
	tw_args_receive(&thread->saved, fd);
	/* Its exit tells whether the answer came. */
	if (unlikely(fd == thread->saved.sent_fd && thread->saved.unanswered))
		thread->exit_work |= TW_EXIT_REPLY;
}

/* A 64-bit call. The slow paths are entered with interrupts off, and turn them on. */
static __always_inline void tw_event_syscall_enter(struct pt_regs *regs,
						   unsigned long call)
{
	struct tw_thread *thread;
	struct tw_row *row;
	struct tw_cpu *cpu;
	u64 now, ns;
	u8 sort;

	if (likely(tw_quiet_calls[call])) {
		preempt_disable();
		tw_quiet_begin(&tw_this_cpu()->quiet_call, call);
		preempt_enable();
		return;
	}
	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	if (unlikely(!thread || thread->state != TW_USER))
		goto slowly;
	row = tw_row_find(&thread->record, call);
	if (unlikely(!row || !tw_ledger_age_quickly(cpu, thread, &now, &ns)))
		goto slowly;
	tw_write_begin(thread);
	tw_ledger_close_aged(thread, TW_USER, now, ns);
	tw_syscall_begin(thread, row, call, now);
	tw_write_end(thread);

	sort = tw_call_sorts[call];
	if (sort == TW_SORT_RECEIVE) {
		tw_syscall_receive(thread, regs->di);
	} else if (sort == TW_SORT_SEND) {
		tw_args_sent(&thread->saved, regs->di, now, 1);
	} else if (sort == TW_SORT_SENDTO && !regs->r8) {
		tw_args_plain_send(thread, regs);
	} else if (sort == TW_SORT_POLL) {
		tw_args_copy_poll(&thread->saved, regs->di, regs->si);
	} else if (sort >= TW_SORT_HOOKED) {
		tw_syscall_hook(thread, regs);
		return;
	}
	local_irq_enable();
	return;
slowly:
	tw_syscall_enter_slowly(regs, call);
}

/* A 32-bit call, which has its first argument noted, or a number out of range. */
static inline void tw_event_odd_syscall_enter(struct pt_regs *regs, unsigned int call)
{
	local_irq_disable();
	tw_syscall_enter_slowly(regs, call);
}

/* End a call; @ret is 0 if it failed. False, with nothing done, if the clock is not ready. */
static __always_inline bool tw_syscall_end_quickly(struct tw_cpu *cpu, struct tw_thread *thread,
						   long ret)
{
	struct tw_row *row;
	u64 now, ns;

	if (unlikely(!tw_ledger_age_quickly(cpu, thread, &now, &ns)))
		return false;
	tw_write_begin(thread);
	row = thread->row;
	/* To add up every call's results costs less than to ask which are bytes. */
	row->returned += ret;
	row->cpu_ns += ns;
	tw_ledger_close_aged(thread, TW_SYSCALL, now, ns);
	tw_syscall_end(thread, row, now);
	tw_write_end(thread);
	return true;
}

/* Likewise for a quiet call, which must also have its row, and leave its exit no work. */
static __always_inline bool tw_syscall_end_quietly(struct tw_cpu *cpu, struct tw_thread *thread,
						   long ret)
{
	struct tw_row *row = tw_row_find(&thread->record, cpu->quiet_call.what);
	u64 ns;

	if (unlikely(!row || thread->state_and_exit != TW_USER ||
		     !tw_quiet_length(cpu, &cpu->quiet_call, &ns)))
		return false;
	tw_write_begin(thread);
	tw_ledger_take_out(thread, TW_SYSCALL, ns);
	row->count++;
	row->returned += ret;
	row->cpu_ns += ns;
	tw_row_note_length(row, ns);
	tw_write_end(thread);
	tw_quiet_end(&cpu->quiet_call);
	return true;
}

static __always_inline void tw_event_syscall_exit(struct pt_regs *regs, long ret)
{
	struct tw_thread *thread;
	struct tw_cpu *cpu;

	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	if (unlikely(!thread))
		goto slowly;
	/* A 32-bit call's error may come without its upper half. */
	if (unlikely((u32)ret >= (u32)-MAX_ERRNO)) {
		tw_syscall_exit_failed(regs, ret, thread);
		return;
	}
	if (likely(cpu->quiet_call.what)) {
		if (!tw_syscall_end_quietly(cpu, thread, ret))
			goto slowly;
	} else if (likely(thread->state_and_exit == TW_SYSCALL)) {
		if (!tw_syscall_end_quickly(cpu, thread, ret))
			goto slowly;
	} else {
		if (thread->state != TW_SYSCALL || thread->exit_work != TW_EXIT_REPLY ||
		    !tw_syscall_end_quickly(cpu, thread, ret))
			goto slowly;
		tw_args_received(&thread->saved, thread->saved.sent_fd, ret);
	}
	local_irq_enable();
	return;
slowly:
	tw_syscall_exit_slowly(regs, ret);
}

#endif
