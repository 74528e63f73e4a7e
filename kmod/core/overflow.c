// SPDX-License-Identifier: GPL-2.0
#include "core/calls.h"
#include "core/cpu.h"
#include "core/groups.h"
#include "core/overflow.h"
#include "core/rows.h"
#include "core/state.h"
#include "core/tree.h"

/* Its cred stays NULL, which sends each switch from it down the slow path. */
static void add_record(struct tw_thread *thread, int cpu)
{
	thread->record.kind = TW_OVERFLOW;
	thread->record.owner = tw_node.record.owner;
	thread->record.quota = tw_node.record.quota;
	strcpy(thread->record.comm, "(overflow)");
	tw_node.children++;
	tw_tree_link(&thread->record, &tw_node);

	raw_spin_lock_init(&thread->task_lock);
	tw_state_init_vacant(thread);
	thread->call = TW_CALL_NONE;
	thread->softirq_row = &thread->record.spills[TW_SPILL_CALLS];
	thread->cpu = cpu;
	thread->self.kind = TW_PEER_TASK;
	thread->self.serial = tw_node.record.serial;
	thread->self.owner = tw_node.record.owner;
	memcpy(thread->self.comm, thread->record.comm, TASK_COMM_LEN);
}

int tw_overflow_init(void)
{
	int id;

	for_each_possible_cpu(id)
		add_record(&per_cpu(tw_cpus, id).bulk->overflow, id);
	return 0;
}

void tw_overflow_exit(void)
{
	int id;

	for_each_possible_cpu(id) {
		struct tw_record *record = &per_cpu(tw_cpus, id).bulk->overflow.record;

		list_del(&record->all);
		tw_rows_free(record);
	}
}
