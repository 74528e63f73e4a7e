/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path: inline, with no lock and no atomic operation. It writes only the
 * first line of the thread's record and the call's row. Whatever is rare is in
 * syscall.c. Both events come with interrupts on.
 */
#ifndef TW_SYSCALL_H
#define TW_SYSCALL_H

#include <linux/err.h>

#include "core/calls.h"
#include "core/clock.h"
#include "core/ledger.h"
#include "core/rows.h"
#include "core/state.h"

void tw_syscall_enter_slowly(struct pt_regs *regs, unsigned int call);
void tw_syscall_hook(struct tw_thread *thread, struct pt_regs *regs);
void tw_syscall_exit_slowly(struct pt_regs *regs, long ret);

static inline void tw_syscall_begin(struct tw_thread *thread, struct tw_row *row,
				    unsigned int call)
{
	row->count++;
	thread->row = row;
	thread->call = call;
	thread->call_start = thread->last;
	tw_state_enter_call(thread);
}

static inline void tw_syscall_end(struct tw_thread *thread, struct tw_row *row)
{
	tw_row_note_length(row, thread->last - thread->call_start);
	thread->row = NULL;
	thread->call = TW_CALL_NONE;
	tw_state_leave_call(thread);
}

/* The slow paths are entered with interrupts off, and turn them on. */
static __always_inline void tw_event_syscall_enter(struct pt_regs *regs,
						   unsigned int call)
{
	struct tw_thread *thread;
	struct tw_row *row;
	struct tw_cpu *cpu;
	u64 now;

	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	if (unlikely(!thread || thread->state != TW_USER))
		goto slowly;
	row = tw_row_find(&thread->record, call);
	if (unlikely(!row || !tw_clock_quickly(cpu, &now)))
		goto slowly;
	tw_write_begin(thread);
	tw_ledger_close(thread, TW_USER, now);
	tw_syscall_begin(thread, row, call);
	tw_write_end(thread);
	if (tw_call_sorts[call] >= TW_SORT_HOOKED) {
		tw_syscall_hook(thread, regs);
		return;
	}
	local_irq_enable();
	return;
slowly:
	tw_syscall_enter_slowly(regs, call);
}

/* A 32-bit call has its first argument noted. */
static inline void tw_event_ia32_enter(struct pt_regs *regs, unsigned int call)
{
	local_irq_disable();
	tw_syscall_enter_slowly(regs, call);
}

static __always_inline void tw_event_syscall_exit(struct pt_regs *regs, long ret)
{
	struct tw_thread *thread;
	struct tw_row *row;
	struct tw_cpu *cpu;
	u64 now;

	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	/* A 32-bit call's error may come without its upper half. */
	if (unlikely(!thread || thread->state != TW_SYSCALL || thread->slow_exit ||
		     (u32)ret >= (u32)-MAX_ERRNO || !tw_clock_quickly(cpu, &now))) {
		tw_syscall_exit_slowly(regs, ret);
		return;
	}
	row = thread->row;
	tw_write_begin(thread);
	/* To add up every call's results costs less than to ask which are bytes. */
	row->returned += ret;
	row->cpu_ns += tw_ledger_close(thread, TW_SYSCALL, now);
	tw_syscall_end(thread, row);
	tw_write_end(thread);
	local_irq_enable();
}

#endif
