// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing is folded here: a thread that exits takes its last stretch with it.
 * For a command, wait4() then tells how much CPU time went unseen that way.
 */
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/facts.h"
#include "collect/procfs.h"
#include "collect/procio.h"
#include "util/clock.h"
#include "util/map.h"

/* The serials of tasks come from their start and tid, and lie above this. */
#define UNSEEN_SERIAL 1

/* The unit of ru_inblock and ru_oublock. */
#define BLOCK_BYTES 512

struct procfs {
	uint64_t boot_ns;		/* on CLOCK_MONOTONIC */
	struct vec tasks;		/* of the previous snapshot */
	struct proc_counts gone;	/* last seen of the command's tasks */
};

struct tables {
	struct table *tasks, *switches, *faults, *waiting, *stacks;
	struct map stack_numbers;
	bool without_command;
};

struct procfs *procfs_new(void)
{
	struct procfs *procfs = xzalloc(sizeof(*procfs));

	procfs->boot_ns = clock_ns(CLOCK_MONOTONIC) - proc_uptime_ns();
	return procfs;
}

void procfs_free(struct procfs *procfs)
{
	vec_free_all(&procfs->tasks);
	free(procfs);
}

static void add_counts(struct proc_counts *sum, const struct proc_counts *more)
{
	sum->user_ns += more->user_ns;
	sum->kernel_ns += more->kernel_ns;
	sum->voluntary += more->voluntary;
	sum->involuntary += more->involuntary;
	sum->minor += more->minor;
	sum->major += more->major;
	io_add(&sum->io, &more->io);
}

static char sleep_letter(const struct proc_task *task)
{
	if (task->state == 'R' || task->state == 'Z' || task->state == 'X')
		return 0;
	if (task->state == 'D')
		return 'D';
	return task->state == 'T' || task->state == 't' ? 'T' : 'S';
}

/* Carries over what the previous snapshot knew of the tasks that remain. */
static void remember(struct procfs *procfs, struct vec *tasks)
{
	struct map by_serial = MAP_INIT;
	struct proc_task *task, *old;

	vec_for_each(task, tasks) {
		task->serial = (task->start_ns / NSEC_PER_MSEC << 22 | task->tid) * 2 + 1;
		task->asleep_ns = task->read_ns;
		map_put(&by_serial, task->serial, task);
	}
	vec_for_each(old, &procfs->tasks) {
		task = map_get(&by_serial, old->serial);
		if (!task && old->tagged)
			add_counts(&procfs->gone, &old->counts);
		if (!task)
			continue;
		task->tagged = old->tagged;
		proc_io_continue(task, old);
		if (sleep_letter(old) &&
		    old->counts.voluntary == task->counts.voluntary)
			task->asleep_ns = old->asleep_ns;
	}
	map_release(&by_serial);
	vec_free_all(&procfs->tasks);
	procfs->tasks = *tasks;
}

/* Where pids have wrapped around, a child comes before its parent. */
static void tag_descendants(const struct vec *tasks, int pid)
{
	struct map tagged = MAP_INIT;
	struct proc_task *task;
	size_t before;

	map_put(&tagged, pid, tasks);
	do {
		before = tagged.count;
		vec_for_each(task, tasks) {
			task->tagged |= map_get(&tagged, task->pid) ||
					map_get(&tagged, task->ppid);
			if (task->tagged)
				map_put(&tagged, task->pid, task);
		}
	} while (tagged.count != before);
	map_release(&tagged);
}

/* Ends the row of "tasks", and adds one to each of the other tables of counts. */
static void put_counts(struct tables *tables, uint64_t serial,
		       const struct proc_counts *counts)
{
	table_put_u64(tables->tasks, counts->io.read_bytes);
	table_put_u64(tables->tasks, counts->io.write_bytes);
	table_put_u64(tables->tasks, counts->io.cancelled_bytes);
	table_put_u64(tables->switches, serial);
	table_put_u64(tables->switches, counts->voluntary);
	table_put_u64(tables->switches, counts->involuntary);
	table_put_u64(tables->faults, serial);
	table_put_u64(tables->faults, counts->minor);
	table_put_u64(tables->faults, counts->major);
}

static void put_identity(struct table *table, const struct proc_task *task,
			 uint64_t serial, uint64_t into, const char *kind,
			 const char *parent)
{
	table_put_u64(table, serial);
	table_put_u64(table, into);
	table_put(table, kind);
	table_put_u64(table, task->pid);
	table_put_u64(table, into ? task->tid : 0);
	table_put_u64(table, task->ppid);
	table_put_u64(table, task->uid);
	table_put_u64(table, task->tagged ? PROCFS_TAG : 0);
	table_put(table, task->kthread ? "k" : task->is_private ? "p" : "");
	table_put(table, parent);
	table_put(table, task->comm);
}

/* A row that stands for no live thread, and holds only @counts. */
static void put_holder(struct tables *tables, const struct proc_task *task,
		       uint64_t serial, const char *kind, const char *parent,
		       const struct proc_counts *counts)
{
	uint64_t times[] = { 0, 0, counts->user_ns, counts->kernel_ns, 0, 0, 0 };

	put_identity(tables->tasks, task, serial, 0, kind, parent);
	table_put(tables->tasks, "");
	table_put(tables->tasks, "");
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		table_put_u64(tables->tasks, times[i]);
	put_counts(tables, serial, counts);
}

static void put_waiting(struct tables *tables, const struct proc_task *task,
			const char *sleep, uint64_t age_ns)
{
	uint64_t stack = *task->wchan ? hash_text(0, task->wchan) >> 1 : 0;

	if (stack && !map_get(&tables->stack_numbers, stack)) {
		map_put(&tables->stack_numbers, stack, task);
		table_put_u64(tables->stacks, stack);
		table_put(tables->stacks, task->wchan);
	}
	table_put_u64(tables->waiting, task->serial);
	table_put_u64(tables->waiting, task->pid);
	table_put_u64(tables->waiting, task->tid);
	table_put_u64(tables->waiting, 1);
	table_put_u64(tables->waiting, 1);
	table_put_u64(tables->waiting, age_ns);
	table_put(tables->waiting, sleep);
	table_put_u64(tables->waiting, stack);
	table_put(tables->waiting, task->comm);
}

/* What is neither on a CPU nor in its queue, of @wall_ns, is blocked. */
static void put_thread(struct tables *tables, const struct proc_task *task,
		       uint64_t into, uint64_t wall_ns)
{
	const struct proc_counts *counts = &task->counts;
	char sleep[2] = { sleep_letter(task), '\0' };
	uint64_t blocked_ns = sub_u64(wall_ns, counts->user_ns +
				      counts->kernel_ns + task->runqueue_ns);
	uint64_t age_ns = !*sleep ? 0 :
		min_u64(blocked_ns, task->read_ns - task->asleep_ns);
	uint64_t values[] = {
		task->cpu, age_ns, counts->user_ns, counts->kernel_ns,
		task->runqueue_ns, blocked_ns - age_ns, task->io_ns
	};

	put_identity(tables->tasks, task, task->serial, into, "thread", "");
	table_put(tables->tasks, *sleep ? "blocked" :
		  task->state == 'R' ? "user" : "exited");
	table_put(tables->tasks, sleep);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		table_put_u64(tables->tasks, values[i]);
	put_counts(tables, task->serial, counts);
	if (age_ns)
		put_waiting(tables, task, sleep, age_ns);
}

/* What the kernel counted for the command beyond what the snapshots saw. */
static struct proc_counts unseen_counts(const struct procfs *procfs,
					const struct proc_task *command,
					const struct rusage *all)
{
	uint64_t kernel_ns = timeval_ns(&all->ru_stime);
	struct proc_counts seen = procfs->gone, rest;
	uint64_t cpu_ns;

	add_counts(&seen, &command->counts);
	cpu_ns = sub_u64(timeval_ns(&all->ru_utime) + kernel_ns,
			 seen.user_ns + seen.kernel_ns);
	rest.kernel_ns = min_u64(cpu_ns, sub_u64(kernel_ns, seen.kernel_ns));
	rest.user_ns = cpu_ns - rest.kernel_ns;
	rest.voluntary = sub_u64(all->ru_nvcsw, seen.voluntary);
	rest.involuntary = sub_u64(all->ru_nivcsw, seen.involuntary);
	rest.minor = sub_u64(all->ru_minflt, seen.minor);
	rest.major = sub_u64(all->ru_majflt, seen.major);
	rest.io.read_bytes = sub_u64(all->ru_inblock * BLOCK_BYTES, seen.io.read_bytes);
	rest.io.write_bytes = sub_u64(all->ru_oublock * BLOCK_BYTES, seen.io.write_bytes);
	rest.io.cancelled_bytes = 0;
	return rest;
}

static void put_process(struct tables *tables, const struct procfs *procfs,
			const struct proc_task *task, const char *parent,
			const struct command_run *run)
{
	struct proc_counts own = { .user_ns = 0 };

	if (task->pid == run->pid && run->end_ns) {
		struct proc_counts rest = unseen_counts(procfs, task, &run->usage);

		if (task->reaped)
			put_holder(tables, task, UNSEEN_SERIAL, "user", "", &rest);
		else
			own = rest;
	}
	put_holder(tables, task, task->serial - 1, "process", parent, &own);
}

static void put_tasks(struct tables *tables, const struct procfs *procfs,
		      const struct command_run *run)
{
	const struct proc_task *task, *first = NULL, *parent;
	struct map by_tid = MAP_INIT;

	vec_for_each(task, &procfs->tasks)
		map_put(&by_tid, task->tid, task);
	vec_for_each(task, &procfs->tasks) {
		uint64_t wall_ns = sub_u64(task->read_ns - procfs->boot_ns,
					   task->start_ns);

		if (task->tagged && tables->without_command)
			continue;
		if (task->tid == run->pid)
			wall_ns = (run->end_ns ?: task->read_ns) - run->start_ns;
		else if (task->state == 'Z')
			wall_ns = 0;
		if (!first || first->pid != task->pid) {
			first = task;
			parent = map_get(&by_tid, task->ppid);
			put_process(tables, procfs, task,
				    parent ? parent->comm : "", run);
		}
		put_thread(tables, task, first->serial - 1, wall_ns);
	}
	map_release(&by_tid);
}

static void put_status(struct snapshot *snapshot, uint64_t now_ns, uint64_t ago_ns)
{
	struct table *status = table_new("status", "name value");
	struct strbuf boot = STRBUF_INIT;
	struct utsname system;

	uname(&system);
	read_file(&boot, "/proc/sys/kernel/random/boot_id");
	table_set_u64(status, "format", 1);
	table_set(status, "kernel", system.release);
	table_set_u64(status, "now_ns", now_ns - ago_ns);
	table_set_u64(status, "realtime_ns", clock_ns(CLOCK_REALTIME) - ago_ns);
	table_set(status, "load_id", strbuf_text(&boot));
	table_set(status, "view", "all");
	table_set_u64(status, "cpus", sysconf(_SC_NPROCESSORS_ONLN));
	snapshot_add(snapshot, status);
	strbuf_release(&boot);
}

static void put_tables(struct snapshot *snapshot, const struct procfs *procfs,
		       const struct command_run *run, bool without_command)
{
	struct tables tables = { .without_command = without_command };

	tables.tasks = snapshot_add(snapshot, table_new("tasks",
		"serial into kind pid tid ppid uid tag flags parent comm state sleep cpu "
		"age_ns user_ns kernel_ns runqueue_ns blocked_ns d_ns "
		"read_bytes write_bytes cancelled_bytes"));
	tables.switches = snapshot_add(snapshot, table_new("switches",
		"serial voluntary involuntary"));
	tables.faults = snapshot_add(snapshot, table_new("faults",
		"serial minor major"));
	tables.waiting = snapshot_add(snapshot, table_new("waiting",
		"serial pid tid open early blocked_ns sleep stack comm"));
	tables.stacks = snapshot_add(snapshot, table_new("stacks",
		"stack frames"));
	put_tasks(&tables, procfs, run);
	map_release(&tables.stack_numbers);
}

struct snapshot *procfs_snapshot(struct procfs *procfs,
				 const struct command_run *run)
{
	struct snapshot *snapshot = snapshot_new();
	struct vec tasks;

	put_status(snapshot, clock_ns(CLOCK_MONOTONIC) - procfs->boot_ns, 0);
	tasks = proc_tasks();
	proc_io_read(&tasks);
	remember(procfs, &tasks);
	if (run->pid)
		tag_descendants(&tasks, run->pid);
	put_tables(snapshot, procfs, run, false);
	return snapshot;
}

void procfs_add_origin(const struct procfs *procfs, const struct command_run *run,
		       struct snapshot *snapshot)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	put_status(snapshot, now_ns - procfs->boot_ns, now_ns - run->start_ns);
	put_tables(snapshot, procfs, run, true);
}
