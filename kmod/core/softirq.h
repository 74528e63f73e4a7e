/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path of a softirq that interrupts a program or its call: a server on the
 * network meets one for each packet. Whatever is rare is in irq.c. Both events
 * come with interrupts on.
 */
#ifndef TW_SOFTIRQ_H
#define TW_SOFTIRQ_H

#include "core/events.h"
#include "core/ledger.h"
#include "core/rows.h"
#include "core/state.h"

static __always_inline void tw_event_softirq_enter(unsigned int vector)
{
	struct tw_nesting *handler;
	struct tw_thread *thread;
	struct tw_row *row;
	struct tw_cpu *cpu;
	u64 now, ns;

	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	if (unlikely(!thread || cpu->depth || thread->state > TW_SYSCALL || tw_mode.by_ticks))
		goto slowly;
	row = tw_row_find(&thread->record, tw_row_key(TW_ROW_IRQ, TW_SOFTIRQ, vector));
	if (unlikely(!row || !tw_ledger_age_quickly(cpu, thread, &now, &ns)))
		goto slowly;
	cpu->depth = 1;
	handler = cpu->bulk->nesting;
	handler->thread = thread;
	handler->state = TW_SOFTIRQ;
	handler->vector = vector;
	handler->outer_state = thread->state;

	tw_write_begin(thread);
	if (thread->state == TW_SYSCALL) {
		tw_ledger_close_aged(thread, TW_SYSCALL, now, ns);
		thread->row->cpu_ns += ns;
	} else {
		tw_ledger_close_aged(thread, TW_USER, now, ns);
		tw_ledger_pay_untimed(thread, ns);
	}
	row->count++;
	thread->irq_row = row;
	tw_state_enter_handler(thread, TW_SOFTIRQ);
	tw_write_end(thread);
	local_irq_enable();
	return;
slowly:
	local_irq_enable();
	tw_event_irq_enter(TW_SOFTIRQ, vector, NULL);
}

/* The outermost handler has no row to go back to. */
static __always_inline void tw_event_softirq_exit(void)
{
	struct tw_nesting *handler;
	struct tw_thread *thread;
	struct tw_cpu *cpu;
	u64 now, ns;

	local_irq_disable();
	cpu = tw_this_cpu();
	thread = cpu->thread;
	handler = cpu->bulk->nesting;
	if (unlikely(!thread || cpu->depth != 1 || thread != handler->thread ||
		     thread->state != TW_SOFTIRQ ||
		     !tw_ledger_age_quickly(cpu, thread, &now, &ns))) {
		local_irq_enable();
		tw_event_irq_exit();
		return;
	}
	cpu->depth = 0;
	tw_write_begin(thread);
	tw_ledger_close_aged(thread, TW_SOFTIRQ, now, ns);
	thread->irq_row->cpu_ns += ns;
	tw_state_leave_handler(thread, handler->outer_state);
	tw_write_end(thread);
	local_irq_enable();
}

#endif
