// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/facts.h"
#include "collect/live.h"
#include "collect/module.h"
#include "collect/priority.h"
#include "collect/procfs.h"
#include "collect/proctask.h"
#include "collect/user_stacks.h"
#include "util/clock.h"

#define MAX_COMMAND 1024
/* The module's longest lease, and how late a snapshot can be on an overloaded node. */
#define MAX_LEASE_NS	(86400 * NSEC_PER_SEC)
#define LATENESS_NS	(60 * NSEC_PER_SEC)

struct live {
	int folder;			/* of the module's tables, or -1 */
	struct error why;		/* if there is none */
	int lease;			/* on timed calls, or -1 */
	uint64_t asked_until_ns;	/* the end of its term, whether granted or not */
	bool lapsed;			/* no term ran at some time since the last snapshot */
	struct procfs *procfs;
	struct map activity;
	struct sampling *sampling;
	size_t nr_snapshots;
	int pid;

	struct strbuf command;
	struct command_run run;
	uint64_t tag;
	int parent;			/* of the command */
	struct snapshot *first_facts;
	bool may_restart, needs_origin, has_gap;
};

/* Clocks of the reporter's own, which tell why a reading took long. */
struct effort {
	uint64_t wall_ns, cpu_ns, queued_ns;
};

static struct effort effort_so_far(void)
{
	return (struct effort) {
		.queued_ns = proc_own_queued_ns(),
		.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID),
		.wall_ns = clock_ns(CLOCK_MONOTONIC),
	};
}

struct live *live_open(int pid, struct error *error)
{
	struct live *live;
	int process;

	priority_claim();
	process = pid ? proc_pid_of(pid) : 0;
	if (pid && !process) {
		fail(error, "there is no process %d", pid);
		return NULL;
	}
	live = xzalloc(sizeof(*live));
	live->pid = process;
	live->folder = module_open(&live->why);
	live->lease = -1;
	live->procfs = procfs_new();
	live->sampling = sampling_new();
	return live;
}

void live_time_calls(struct live *live, uint64_t ns)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	live->lapsed |= now_ns > live->asked_until_ns;
	live->asked_until_ns = 0;
	if (ns && live->folder >= 0) {
		ns = min_u64(ns, MAX_LEASE_NS);
		live->asked_until_ns = now_ns + ns;
		live->lease = module_time_calls(live->folder, live->lease,
						(ns + NSEC_PER_SEC - 1) / NSEC_PER_SEC);
	} else if (live->lease >= 0) {
		close(live->lease);
		live->lease = -1;
	}
}

void live_time_calls_past(struct live *live, uint64_t ns)
{
	live_time_calls(live, min_u64(ns, MAX_LEASE_NS) + LATENESS_NS);
}

void live_close(struct live *live)
{
	if (!live)
		return;
	live_time_calls(live, 0);
	snapshot_put(live->first_facts);
	if (live->folder >= 0)
		close(live->folder);
	procfs_free(live->procfs);
	sampling_free(live->sampling);
	map_release(&live->activity);
	strbuf_release(&live->command);
	free(live);
}

struct table *live_status(const struct live *live)
{
	struct error error;

	return live->folder < 0 ? NULL : module_table(live->folder, "status", &error);
}

void live_lose_module(struct live *live, const char *why)
{
	if (live->folder < 0)
		return;
	close(live->folder);
	live->folder = -1;
	fail(&live->why, "%s", why);
	live->tag = PROCFS_TAG;
	live->needs_origin = live->nr_snapshots == 1 ||
			     (live->nr_snapshots && live->may_restart);
	live->has_gap = live->nr_snapshots && !live->needs_origin;
}

/* The module may come and go between snapshots, or in the middle of one. */
static struct snapshot *read_node(struct live *live, bool *torn)
{
	struct snapshot *snapshot = NULL;

	if (live->folder >= 0) {
		snapshot = module_snapshot(live->folder, torn, &live->why);
		if (snapshot)
			return snapshot;
		close(live->folder);
	}
	live->asked_until_ns = 0;
	live->folder = module_open(&live->why);
	if (live->folder >= 0)
		snapshot = module_snapshot(live->folder, torn, &live->why);
	if (!snapshot && live->folder >= 0) {
		close(live->folder);
		live->folder = -1;
	}
	return snapshot ?: procfs_snapshot(live->procfs, &live->run);
}

/* A tag ends with the module. A reading on the way may fail, and be skipped. */
static struct snapshot *read_command(struct live *live, bool *torn,
				     struct error *error)
{
	struct snapshot *snapshot;

	if (live->folder >= 0) {
		snapshot = module_snapshot(live->folder, torn, error);
		if (snapshot && !module_add_tags(live->folder, live->tag, snapshot, error))
			return snapshot;
		snapshot_put(snapshot);
		if (faccessat(live->folder, "status", F_OK, 0))
			fail(error, "the module was unloaded while the command ran");
		else if (live->run.pid && !live->run.end_ns)
			return NULL;
		live_lose_module(live, error->text);
	}
	/* The totals of wait4() hold what the module has counted before a gap. */
	if (live->has_gap)
		memset(&live->run.usage, 0, sizeof(live->run.usage));
	*torn = false;
	snapshot = procfs_snapshot(live->procfs, &live->run);
	table_put_u64(snapshot_add(snapshot, table_new("tags", "tag")), live->tag);
	return snapshot;
}

static struct table *describe(const struct live *live,
			      const struct command_run *run, uint64_t now_ns)
{
	struct table *about = table_new("snapshot", "name value");
	struct utsname system;

	uname(&system);
	table_set(about, "reporter", TASKWHY_VERSION);
	table_set(about, "host", system.nodename);
	table_set_u64(about, "recorder", live->parent ?: proc_self());
	table_set_u64(about, "uid", geteuid());
	table_set_u64(about, "pid", live->pid ?: run->pid);
	if (live->folder < 0)
		table_set(about, "fallback", live->why.text);
	if (live->tag) {
		table_set_u64(about, "reader", proc_self());
		table_set(about, "command", strbuf_text(&live->command));
		table_set_u64(about, "elapsed_ns",
			      run->pid ? (run->end_ns ?: now_ns) - run->start_ns : 0);
	}
	if (run->end_ns) {
		table_set_u64(about, "wait_status", run->status);
		table_set_u64(about, "wait_cpu_ns", timeval_ns(&run->usage.ru_utime) +
						    timeval_ns(&run->usage.ru_stime));
	}
	return about;
}

static int check_visible(const struct live *live,
			 const struct snapshot *snapshot, struct error *error)
{
	if (table_find_u64(snapshot_table(snapshot, "tasks"), "pid",
			   live->pid) != TABLE_NO_ROW)
		return 0;
	if (streq(snapshot_status(snapshot, "view"), "own"))
		return fail(error,
			    "process %d is another user's, or private; only root may study it",
			    live->pid);
	return fail(error, "process %d has exited, or the module has no record of it",
		    live->pid);
}

struct snapshot *live_snapshot(struct live *live, struct error *error)
{
	struct effort before, after;
	struct snapshot *snapshot;
	struct table *about;
	bool torn = false;

	priority_claim();
	before = effort_so_far();
	snapshot = live->tag ? read_command(live, &torn, error) :
			       read_node(live, &torn);
	after = effort_so_far();
	if (!snapshot ||
	    (live->pid && !live->nr_snapshots && check_visible(live, snapshot, error))) {
		snapshot_put(snapshot);
		return NULL;
	}
	about = snapshot_add(snapshot, describe(live, &live->run, before.wall_ns));
	table_set_u64(about, "reading_ns", after.wall_ns - before.wall_ns);
	table_set_u64(about, "reading_cpu_ns", after.cpu_ns - before.cpu_ns);
	table_set_u64(about, "reading_queued_ns",
		      sub_u64(after.queued_ns, before.queued_ns));
	table_set_u64(about, "torn", torn);
	if (!live->lapsed && after.wall_ns < live->asked_until_ns)
		table_set_u64(about, "asked_timing", 1);
	live->lapsed = false;
	collect_facts(snapshot, &live->activity);
	sampling_collect(live->sampling, snapshot);
	if (!live->nr_snapshots++ && live->tag)
		live->first_facts = snapshot_facts(snapshot);
	return snapshot;
}

struct snapshot *live_new_origin(struct live *live)
{
	const struct command_run not_yet = { .pid = 0 };
	struct snapshot *origin;

	if (!live->needs_origin)
		return NULL;
	live->needs_origin = false;
	origin = snapshot_facts(live->first_facts);
	procfs_add_origin(live->procfs, &live->run, origin);
	table_put_u64(snapshot_add(origin, table_new("tags", "tag")), live->tag);
	snapshot_add(origin, describe(live, &not_yet, 0));
	return origin;
}

/* As it could be typed again. */
static void add_word(struct strbuf *line, const char *word)
{
	bool plain = *word && !strpbrk(word, " \t\n'\"\\$`;&|<>()*?#");

	strbuf_puts(line, line->length ? " " : "");
	strbuf_puts(line, plain ? "" : "'");
	for (; *word; word++) {
		if (*word == '\'')
			strbuf_puts(line, "'\"'\"'");
		else
			strbuf_putc(line, *word);
	}
	strbuf_puts(line, plain ? "" : "'");
}

void live_prepare(struct live *live, const struct command *command,
		  const struct event *prepared, bool may_restart)
{
	char *const *argv = command->argv;

	while (*argv && live->command.length <= MAX_COMMAND)
		add_word(&live->command, *argv++);
	if (live->command.length > MAX_COMMAND) {
		strbuf_truncate(&live->command, MAX_COMMAND);
		strbuf_puts(&live->command, "...");
	}
	live->parent = command->parent;
	live->may_restart = may_restart;
	if (!prepared->tag)
		live_lose_module(live, prepared->why.text);
	live->tag = live->folder < 0 ? PROCFS_TAG : prepared->tag;
}

void live_started(struct live *live, int pid, uint64_t start_ns)
{
	live->run.pid = pid;
	live->run.start_ns = start_ns;
}

void live_ended(struct live *live, int status, const struct rusage *usage,
		uint64_t end_ns)
{
	live->run.status = status;
	live->run.usage = *usage;
	live->run.end_ns = end_ns;
}
