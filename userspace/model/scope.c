// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which records are in a window's scope. All the time of a record has
 * one owner, one set of cgroups and one line of ancestors, so each is in or out
 * as a whole. The name is judged apart, by process: a child has its parent's
 * name until its exec, and that time belongs to the program that it becomes.
 */
#include <stdlib.h>

#include "model/builder.h"
#include "util/units.h"

/* CPU time that may be misplaced gets a note from this share of the scope's on. */
#define UNSURE_PERCENT 1

void scope_follow(struct window *window, const struct snapshot *snapshot)
{
	const struct table *tags = snapshot_table(snapshot, "tags");
	bool of_command = *snapshot_about(snapshot, "command");
	struct window_state *state = window->state;

	state->recorder = snapshot_about_u64(snapshot, "recorder");
	state->reader = snapshot_about_u64(snapshot, "reader");
	if (!window->first && window->scope == SCOPE_NODE) {
		window->pid = snapshot_about_u64(snapshot, "pid") & INT32_MAX;
		if (of_command)
			window->scope = SCOPE_RUN;
		else if (window->pid)
			window->scope = SCOPE_PID;
	}
	/* A pid is asked for wherever it is; all else narrows a command further. */
	if (!window->first && window->scope == SCOPE_CHOSEN)
		state->scope.within_command = of_command &&
					      !filter_has(window->filter, FILTER_PID) &&
					      !filter_has(window->filter, FILTER_TREE);
	if (window->scope == SCOPE_RUN)
		window->pid = snapshot_about_u64(snapshot, "pid") & INT32_MAX;
	if (window->scope == SCOPE_RUN || state->scope.within_command)
		table_for_each(row, tags)
			map_put(&state->tags, table_u64(tags, row, "tag"), window);
}

static bool is_recorder(const struct window *window, int pid)
{
	return pid && (pid == window->state->recorder || pid == window->state->reader);
}

/* Judges by the pid and the tag alone. */
static bool covers(const struct window *window, int pid, uint64_t tag)
{
	if (window->scope == SCOPE_RUN || window->state->scope.within_command)
		return map_get(&window->state->tags, tag);
	if (window->scope == SCOPE_PID)
		return pid == window->pid;
	return !is_recorder(window, pid) || filter_has_number(window->filter, FILTER_PID, pid);
}

/* The children that read for the recorder are no more part of the node than it is. */
static bool is_errand(const struct window *window, const struct record *record)
{
	return (window->scope == SCOPE_NODE || window->scope == SCOPE_CHOSEN) &&
	       !record->tag && is_recorder(window, record->ppid) &&
	       streq(record->comm, record->parent);
}

static bool takes_pid(const struct filter *filter, const struct record *record)
{
	if (!filter_has(filter, FILTER_PID) && !filter_has(filter, FILTER_TREE))
		return true;
	return record->origin.in_tree || filter_has_number(filter, FILTER_PID, record->pid);
}

/* A name means what it meant on the node that was recorded. */
static bool takes_user(const struct window *window, const struct record *record)
{
	const struct filter *filter = window->filter;
	const struct criterion *user;
	const char *name;

	if (!filter_has(filter, FILTER_USER))
		return true;
	if (!record->has_owner)
		return false;
	name = window_user_name(window, record->uid);
	vec_for_each(user, &filter->criteria[FILTER_USER]) {
		bool by_number = !user->text ||
				 streq(filter->host, snapshot_about(window->last, "host"));

		if ((user->text && streq(user->text, name)) ||
		    (by_number && user->number == record->uid))
			return true;
	}
	return false;
}

static bool takes_cgroups(const struct filter *filter, const struct cgroups *cgroups)
{
	const struct criterion *path;

	vec_for_each(path, &filter->criteria[FILTER_CGROUP])
		if (cgroups ? cgroups_within(cgroups, path->text) : streq(path->text, "/"))
			return true;
	return !filter_has(filter, FILTER_CGROUP);
}

static uint64_t sum_key(const struct filter *filter, const struct record *record)
{
	if (filter->by == BY_CGROUP && record->origin.cgroups)
		return hash_text(0, record->origin.cgroups->path);
	return filter->by == BY_USER && record->has_owner ? record->uid + UINT64_C(1) : 0;
}

void scope_judge(struct window *window, const struct reading *earlier,
		 struct reading *later)
{
	const struct filter *filter = window->filter;

	names_learn_users(window, later->snapshot);
	origins_find(window, earlier, later);
	reading_for_each(record, later) {
		if (record->kind == RECORD_THREAD && record->into) {
			record->part = record->into->part;
			continue;
		}
		record->part.eligible = covers(window, record->pid, record->tag) &&
			!is_errand(window, record) &&
			(window->scope != SCOPE_CHOSEN ||
			 (takes_pid(filter, record) && takes_user(window, record) &&
			  takes_cgroups(filter, record->origin.cgroups)));
		record->part.sum = sum_key(filter, record);
		if (filter->by == BY_CGROUP && record->origin.cgroups)
			map_put(&window->state->scope.cgroups_by_sum, record->part.sum,
				record->origin.cgroups);
	}
}

bool scope_takes(const struct window *window, struct partition part, const char *comm)
{
	return part.eligible && filter_takes_comm(window->filter, comm);
}

/* Whether there are programs that have had processes of that name, and all are in the scope. */
static bool takes_all_named(const struct window *window, const struct reading *reading,
			    const char *comm)
{
	bool found = false;

	reading_for_each(record, reading) {
		if (record->kind != RECORD_PROGRAM || !record->processes ||
		    !streq(record->comm, comm))
			continue;
		if (!scope_takes(window, record->part, comm))
			return false;
		found = true;
	}
	return found;
}

bool scope_takes_event(const struct window *window, const struct reading *reading,
		       const struct table *table, size_t row)
{
	const struct filter *filter = window->filter;
	const char *comm = table_text(table, row, "comm");
	int pid = table_u64(table, row, "pid") & INT32_MAX;
	const struct record *record;

	if (window->scope != SCOPE_CHOSEN)
		return covers(window, pid, table_u64(table, row, "tag"));
	record = map_get(&reading->by_serial, table_u64(table, row, "serial"));
	if (record)
		return scope_takes(window, record->part, record->comm);
	if (filter_has_number(filter, FILTER_PID, pid) ||
	    filter_has_number(filter, FILTER_TREE, pid))
		return filter_takes_comm(filter, comm);
	record = map_get(&reading->by_serial, table_u64(table, row, "program"));
	if (record)
		return scope_takes(window, record->part, record->comm);
	return takes_all_named(window, reading, comm);
}

void scope_count_unsure(struct window *window, const struct record *record,
			const struct ledger *growth)
{
	const struct filter *filter = window->filter;
	const struct record *holder = record->kind == RECORD_THREAD && record->into ?
				      record->into : record;

	if ((filter_asks_cgroups(filter) && !holder->origin.cgroups_now) ||
	    (filter_has(filter, FILTER_TREE) && holder->kind != RECORD_PROCESS &&
	     !holder->origin.ancestors && !strchr(holder->flags, 'k')))
		window->state->scope.unsure_ns += ledger_cpu_ns(growth);
}

/* The time before an exec that could be given to no program. */
static uint64_t nameless_ns(const struct window *window)
{
	const struct process *process;
	uint64_t ns = 0;

	vec_for_each(process, &window->everyone) {
		const struct process *own;

		if (!process->part.eligible || process->in_scope ||
		    !(streq(process->comm, BEFORE_EXEC) ||
		      (process->nr_execed && streq(process->comm, process->parent))))
			continue;
		vec_for_each(own, &window->processes)
			if (own->started && streq(own->parent, process->parent))
				break;
		ns += own ? ledger_cpu_ns(&process->usage.ledger) : 0;
	}
	return ns;
}

static bool lacks_cgroups(const struct window *window)
{
	return !window->state->scope.has_origins && filter_asks_cgroups(window->filter);
}

static void note_doubts(struct window *window)
{
	uint64_t cpu_ns = ledger_cpu_ns(&window->total.ledger);
	uint64_t ns = window->state->scope.unsure_ns;

	if (lacks_cgroups(window))
		note(window,
		     "This recording tells the cgroups only of the processes that were busy at a snapshot, and only the CPU controller's. Any other process is taken to be in its parent's, or left out.");
	else if (reaches(ns, UNSURE_PERCENT, cpu_ns))
		note(window,
		     "Exited processes that are known only by name had %s of the node's CPU time. They are placed by their parent's name, which may be wrong.",
		     human_ns(ns));
	ns = filter_has(window->filter, FILTER_COMM) ? nameless_ns(window) : 0;
	if (reaches(ns, UNSURE_PERCENT, cpu_ns))
		note(window,
		     "Exited processes spent up to %s on a CPU between their fork and their exec. That is left out, as their parents had other children too.",
		     human_ns(ns));
}

static const char *why_empty(const struct window *window)
{
	const struct filter *filter = window->filter;
	const struct criterion *user;

	if (lacks_cgroups(window) && filter_has(filter, FILTER_CGROUP))
		return window->state->scope.cgroups.count ?
		       "; this recording tells the cgroups only of busy processes, and only the CPU controller's" :
		       "; this recording tells no task's cgroup";
	vec_for_each(user, &filter->criteria[FILTER_USER])
		if (user->text && !snapshot_table(window->last, "users") &&
		    !streq(filter->host, snapshot_about(window->last, "host")))
			return "; this recording has no names of users, so give the uid";
	if (window->own_view)
		return "; only your own tasks are listed, and root sees everyone's";
	return "";
}

int scope_finish(struct window *window, struct error *error)
{
	struct strbuf options = STRBUF_INIT;

	if (window->processes.count || window->filter->may_be_empty) {
		note_doubts(window);
		return 0;
	}
	if (window->scope == SCOPE_PID)
		return fail(error, "there is no process %d in the window", window->pid);
	if (window->scope != SCOPE_CHOSEN)
		return 0;
	filter_describe(&options, window->filter);
	fail(error, "no task in the window matches %s%s", options.text, why_empty(window));
	strbuf_release(&options);
	return -1;
}

void scope_note_absent(struct window *window)
{
	const struct criterion *pid;

	if (window->scope != SCOPE_CHOSEN || window->filter->may_be_empty)
		return;
	vec_for_each(pid, &window->filter->criteria[FILTER_PID])
		if (!map_get(&window->state->by_pid, pid->number))
			note(window, "There is no process %" PRIu64 " in the window.", pid->number);
	vec_for_each(pid, &window->filter->criteria[FILTER_TREE])
		if (!map_get(&window->state->by_pid, pid->number))
			note(window,
			     "Process %" PRIu64 " is in no snapshot of the window, so only its descendants are counted.",
			     pid->number);
}
