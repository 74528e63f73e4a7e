// SPDX-License-Identifier: GPL-2.0
/*
 * taskwhy tells, for every task, where its wall time went and who took it.
 * Documentation/contributing/architecture.md is the map of this folder.
 */
#include <linux/module.h>

#include "core/adopt.h"
#include "core/calls.h"
#include "core/clock.h"
#include "core/deaths.h"
#include "core/groups.h"
#include "core/index.h"
#include "core/mode.h"
#include "core/overflow.h"
#include "core/pool.h"
#include "core/quiet.h"
#include "core/rows.h"
#include "core/stack.h"
#include "core/stalls.h"
#include "core/tree.h"
#include "core/worker.h"
#include "params.h"
#include "probes/probes.h"
#include "tables/files.h"
#include "tables/reader.h"
#include "tables/timing.h"

static int start_pools(void)
{
	static const struct tw_pool_object objects[TW_POOLS] = {
		[TW_POOL_THREADS] = { sizeof(struct tw_thread), 1 },
		[TW_POOL_GROUPS] = { sizeof(struct tw_group), 1 },
		[TW_POOL_BLOCKS] = { sizeof(struct tw_block), TW_BLOCK_ROWS },
		[TW_POOL_DETAILS] = { sizeof(struct tw_detail), 1 },
	};

	return tw_pools_init(objects);
}

static void chores(void)
{
	tw_clock_watch();
	tw_counters_mend();
}

static int start_worker(void)
{
	return tw_worker_start(chores);
}

/*
 * Started in this order, and stopped in reverse. A start that fails has undone
 * its own work. A stop returns only when nothing of that part runs any more.
 */
static const struct {
	const char *what;
	int (*start)(void);
	void (*stop)(void);
} parts[] = {
	{ "accept the parameters", tw_params_check },
	{ "set the mode", tw_mode_init },
	{ "allocate the pools", start_pools, tw_pools_exit },
	{ "allocate the rings of stalls", tw_stalls_init, tw_stalls_exit },
	{ "set up the tree of records", tw_tree_init, tw_tree_exit },
	{ "allocate the groups' index", tw_groups_init, tw_groups_exit },
	{ "allocate the records' index", tw_index_init, tw_index_exit },
	{ "allocate per-CPU data", tw_cpus_init, tw_cpus_exit },
	{ "set up the overflow records", tw_overflow_init, tw_overflow_exit },
	{ "compare the CPUs' clocks", tw_clock_init },
	{ "choose the quiet calls", tw_quiet_init },
	{ "start the worker thread", start_worker, tw_worker_stop },
	{ "allocate the backlogs", tw_backlogs_init, tw_backlogs_exit },
	{ "probe the scheduler", tw_sched_probes_start, tw_sched_probes_stop },
	{ "list the tasks", tw_adopt_all },
	{ "probe signals", tw_signal_probes_start, tw_signal_probes_stop },
	{ "probe interrupts", tw_irq_probes_start, tw_irq_probes_stop },
	{ "probe softirqs", tw_softirq_probes_start, tw_softirq_probes_stop },
	{ "probe block devices", tw_block_probes_start, tw_block_probes_stop },
	{ "probe system calls", tw_syscall_probes_start, tw_syscall_probes_stop },
	{ "create perf counters", tw_counters_start, tw_counters_stop },
	{ "start the leases' thread", tw_timing_start, tw_timing_stop },
	{ "create the tables", tw_files_create, tw_files_remove },
};

static void stop_parts(int count)
{
	while (count--)
		if (parts[count].stop)
			parts[count].stop();
}

static int __init tw_init(void)
{
	int i, err;

	tw_calls_init();
	tw_deaths_init();
	tw_stack_init();
	tw_status_init();
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		err = parts[i].start();
		if (err) {
			pr_err("not loaded: cannot %s: error %d\n",
			       parts[i].what, err);
			stop_parts(i);
			return err;
		}
	}
	return 0;
}

static void __exit tw_exit(void)
{
	stop_parts(ARRAY_SIZE(parts));
}

module_init(tw_init);
module_exit(tw_exit);
MODULE_DESCRIPTION("Where each task's wall time went, and who took it");
MODULE_LICENSE("GPL v2");
MODULE_VERSION(TW_VERSION);
