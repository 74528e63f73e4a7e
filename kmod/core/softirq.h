/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path of a softirq: a server on the network meets one for each packet. It begins
 * quietly (quiet.h), or is a handler as all in irq.c are. Both events come with interrupts on.
 */
#ifndef TW_SOFTIRQ_H
#define TW_SOFTIRQ_H

#include "core/events.h"
#include "core/ledger.h"
#include "core/quiet.h"
#include "core/rows.h"

static __always_inline void tw_event_softirq_enter(unsigned long vector)
{
	struct tw_cpu *cpu;

	preempt_disable();
	cpu = tw_this_cpu();
	if (likely(cpu->tsc_span))
		tw_quiet_begin(&cpu->quiet_softirq, vector + 1);
	else
		tw_event_irq_enter(TW_SOFTIRQ, vector, NULL);
	preempt_enable();
}

/* False, with nothing counted, unless it is still quiet, in no quiet call, and has its row. */
static __always_inline bool tw_softirq_end_quietly(struct tw_cpu *cpu, struct tw_thread *thread)
{
	u32 vector = cpu->quiet_softirq.what - 1;
	struct tw_row *row = thread->softirq_row;
	u64 ns;

	if (unlikely(cpu->quiet_call.what))
		return false;
	/* If it has surfaced, that is no vector, and no row has it. */
	if (unlikely(tw_row_number(row) != vector)) {
		row = tw_row_find(&thread->record, tw_row_key(TW_ROW_IRQ, TW_SOFTIRQ, vector));
		if (!row)
			return false;
		thread->softirq_row = row;
	}
	if (!tw_quiet_length(cpu, &cpu->quiet_softirq, &ns))
		return false;
	tw_write_begin(thread);
	tw_ledger_take_out(thread, TW_SOFTIRQ, ns);
	row->cpu_ns += ns;
	row->count++;
	tw_write_end(thread);
	return true;
}

static __always_inline void tw_event_softirq_exit(void)
{
	struct tw_cpu *cpu;

	local_irq_disable();
	cpu = tw_this_cpu();
	if (likely(cpu->thread && tw_softirq_end_quietly(cpu, cpu->thread)))
		tw_quiet_end(&cpu->quiet_softirq);
	else
		tw_event_irq_exit();
	local_irq_enable();
}

#endif
