/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path of a softirq: a server on the network meets one for each packet. Both
 * events come with interrupts on.
 *
 * The outermost one is quiet: its entry notes only the time, on the CPU. Its exit takes
 * that much out of the running thread's open interval, whose state stays as it was. An
 * event in between first makes it a handler like any other, as all in irq.c are.
 */
#ifndef TW_SOFTIRQ_H
#define TW_SOFTIRQ_H

#include "core/events.h"
#include "core/ledger.h"
#include "core/rows.h"

/* Out of line, so that the hot path has no register to save. */
static noinline void tw_softirq_note_start(struct tw_cpu *cpu)
{
	cpu->quiet_since = tw_clock_sync(cpu);
}

static __always_inline void tw_event_softirq_enter(unsigned int vector)
{
	struct tw_nesting *handler;
	struct tw_cpu *cpu;

	local_irq_disable();
	cpu = tw_this_cpu();
	if (unlikely(cpu->depth)) {
		tw_event_irq_enter(TW_SOFTIRQ, vector, NULL);
	} else {
		cpu->depth = 1;
		handler = cpu->bulk->nesting;
		handler->state = TW_SOFTIRQ;
		handler->vector = vector;
		if (unlikely(!tw_clock_quickly(cpu, &cpu->quiet_since)))
			tw_softirq_note_start(cpu);
	}
	local_irq_enable();
}

/* False, with nothing counted, unless the row and the clock are both ready. */
static __always_inline bool tw_softirq_end_quietly(struct tw_cpu *cpu, struct tw_thread *thread,
						   unsigned int vector)
{
	struct tw_row *row = thread->softirq_row;
	u64 since = cpu->quiet_since, now;

	/* That time is 0 if the softirq is no longer quiet. */
	if (unlikely(since < thread->last))
		return false;
	if (unlikely(tw_row_number(row) != vector)) {
		row = tw_row_find(&thread->record, tw_row_key(TW_ROW_IRQ, TW_SOFTIRQ, vector));
		if (!row)
			return false;
		thread->softirq_row = row;
	}
	if (unlikely(!tw_clock_quickly(cpu, &now) || now < since))
		return false;
	tw_write_begin(thread);
	tw_ledger_take_out(thread, TW_SOFTIRQ, now - since);
	row->cpu_ns += now - since;
	row->count++;
	tw_write_end(thread);
	return true;
}

static __always_inline void tw_event_softirq_exit(unsigned int vector)
{
	struct tw_cpu *cpu;

	local_irq_disable();
	cpu = tw_this_cpu();
	if (likely(cpu->thread && tw_softirq_end_quietly(cpu, cpu->thread, vector))) {
		cpu->quiet_since = 0;
		cpu->depth = 0;
	} else {
		tw_event_irq_exit();
	}
	local_irq_enable();
}

#endif
