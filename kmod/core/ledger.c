// SPDX-License-Identifier: GPL-2.0
#include <linux/nodemask.h>
#include <linux/topology.h>

#include "compat/task.h"
#include "core/ledger.h"
#include "core/rows.h"

/* What the kernel's ticks would count as system time. */
static u64 system_ns(const u64 *totals)
{
	return totals[TW_SYSCALL] + totals[TW_KERNEL] + totals[TW_FAULT];
}

/*
 * With no syscall probes and no samples, all looks like user time. Move as much of
 * this interval as the kernel's ticks say that the ledger is behind.
 */
static void split_by_ticks(struct tw_thread *thread, u64 ns)
{
	u64 *totals = thread->record.totals;
	s64 behind = tw_task_stime_ns(current) - thread->base_stime_ns - system_ns(totals);

	if (behind <= 0)
		return;
	ns = min_t(u64, ns, behind);
	totals[TW_USER] -= ns;
	totals[TW_KERNEL] += ns;
}

void tw_ledger_close_running(struct tw_thread *thread, u64 now)
{
	unsigned int state = thread->state;
	u64 ns = tw_ledger_close(thread, state, now);

	if (state == TW_SYSCALL) {
		thread->row->cpu_ns += ns;
	} else if (state == TW_USER) {
		if (tw_mode.by_ticks)
			split_by_ticks(thread, ns);
		else
			tw_ledger_pay_untimed(thread, ns);
	} else if (state == TW_FAULT) {
		thread->fault_ns += ns;
	} else if (state != TW_KERNEL && thread->irq_row) {
		thread->irq_row->cpu_ns += ns;
	}
}

void tw_ledger_rebase(struct tw_thread *thread, struct task_struct *task)
{
	u64 *totals = thread->record.totals;

	tw_task_io(task, &thread->base_io);
	thread->base_io.read -= totals[TW_READ_BYTES];
	thread->base_io.write -= totals[TW_WRITE_BYTES];
	thread->base_io.cancelled -= totals[TW_CANCELLED_BYTES];
	thread->base_nvcsw = task->nvcsw - totals[TW_VOLUNTARY];
	thread->base_nivcsw = task->nivcsw - totals[TW_INVOLUNTARY];
	thread->base_min_flt = task->min_flt - totals[TW_MINOR];
	thread->base_maj_flt = task->maj_flt - totals[TW_MAJOR];
	thread->base_stime_ns = tw_task_stime_ns(task) - system_ns(totals);
}

void tw_ledger_mirror(struct tw_thread *thread, struct task_struct *task, u64 *totals)
{
	struct tw_io io;

	totals[TW_MINOR] = READ_ONCE(task->min_flt) - thread->base_min_flt;
	totals[TW_MAJOR] = READ_ONCE(task->maj_flt) - thread->base_maj_flt;
	tw_task_io(task, &io);
	totals[TW_READ_BYTES] = io.read - thread->base_io.read;
	totals[TW_WRITE_BYTES] = io.write - thread->base_io.write;
	totals[TW_CANCELLED_BYTES] = io.cancelled - thread->base_io.cancelled;
}

void tw_ledger_count_node(struct tw_thread *thread)
{
	struct tw_row *row;

	if (nr_online_nodes > 1) {
		row = tw_row_get(&thread->record,
				 tw_row_key(TW_ROW_NODE, 0, numa_node_id()));
		row->cpu_ns += thread->last - thread->on_cpu_since;
	}
	thread->on_cpu_since = thread->last;
}
