// SPDX-License-Identifier: GPL-2.0
/* Time in device handlers and softirqs. They nest, but never span a switch. */
#include <linux/interrupt.h>

#include "core/clock.h"
#include "core/events.h"
#include "core/ledger.h"
#include "core/quiet.h"
#include "core/rows.h"
#include "core/state.h"

/* The first eight have kept their numbers. RCU's is the last; any between is hrtimer's. */
const char *tw_softirq_name(unsigned int vector)
{
	static const char names[][TASK_COMM_LEN] = {
		"hi", "timer", "net_tx", "net_rx", "block", "irq_poll",
		"tasklet", "sched", "hrtimer", "rcu",
	};

	return names[vector == RCU_SOFTIRQ ? 9 : min(vector, 8U)];
}

static void begin_handler(struct tw_thread *thread, struct tw_nesting *handler,
			  unsigned int number, u64 now)
{
	u64 key = tw_row_key(TW_ROW_IRQ, handler->state, number);
	struct tw_row *row;

	if (handler->state == TW_IRQ)
		key |= tw_row_key_of_name(handler->name);
	tw_write_begin(thread);
	tw_ledger_close_running(thread, now);
	handler->outer_state = thread->state;
	handler->outer_row = thread->irq_row;
	row = tw_row_get(&thread->record, key);
	if (!row->count++)
		memcpy(row->name, handler->name, strnlen(handler->name, sizeof(row->name) - 1));
	thread->irq_row = row;
	tw_state_enter_handler(thread, handler->state);
	tw_write_end(thread);
}

static void enter(struct tw_cpu *cpu, enum tw_ledger_state state, unsigned int number,
		  const char *name, u64 now)
{
	struct tw_nesting *handler;

	if (cpu->depth++ >= TW_MAX_NESTING)
		return;
	handler = &cpu->bulk->nesting[cpu->depth - 1];
	handler->name = state == TW_IRQ ? name : tw_softirq_name(number);
	handler->state = state;
	handler->vector = number;
	if (cpu->thread)
		begin_handler(cpu->thread, handler, number, now);
}

void tw_surface(void)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_quiet *softirq = &cpu->quiet_softirq;

	if (cpu->quiet_call.what)
		tw_surface_call();
	if (softirq->what) {
		enter(cpu, TW_SOFTIRQ, softirq->what - 1, NULL, tw_quiet_start(cpu, softirq));
		tw_quiet_end(softirq);
	}
}

void tw_event_irq_enter(enum tw_ledger_state state, unsigned int number,
			const char *name)
{
	unsigned long flags;
	struct tw_cpu *cpu;

	local_irq_save(flags);
	cpu = tw_this_cpu();
	tw_surface();
	enter(cpu, state, number, name, tw_clock(cpu));
	local_irq_restore(flags);
}

void tw_event_irq_exit(void)
{
	struct tw_nesting *handler;
	struct tw_thread *thread;
	unsigned long flags;
	struct tw_cpu *cpu;

	local_irq_save(flags);
	cpu = tw_this_cpu();
	tw_surface();
	if (cpu->depth && --cpu->depth < TW_MAX_NESTING) {
		handler = &cpu->bulk->nesting[cpu->depth];
		thread = cpu->thread;
		/* The record may be another than at the entry. */
		if (thread && thread->state == handler->state) {
			tw_write_begin(thread);
			tw_ledger_close_running(thread, tw_clock(cpu));
			tw_state_leave_handler(thread, handler->outer_state);
			thread->irq_row = handler->outer_row;
			tw_write_end(thread);
		}
	}
	local_irq_restore(flags);
}
