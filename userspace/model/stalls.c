// SPDX-License-Identifier: GPL-2.0
/* A window's single waits: those that ended in it, and those in progress. */
#include <stdlib.h>

#include "model/builder.h"

/*
 * This many are kept of each class, in scope and out of it, so that neither
 * idle sleep nor other processes push out the stalls that matter.
 */
#define MAX_STALLS 512

static const char *const classes[] = {
	"fault", "uninterruptible", "lock", "peer", "other"
};

static size_t class_index(const char *name)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(classes) && !streq(classes[i], name))
		i++;
	return i;
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return descending(a->wait.blocked_ns, b->wait.blocked_ns) ?:
	       descending(b->start_ns, a->start_ns) ?: a->tid - b->tid;
}

/* A process can come into the scope, or leave it, by its name. */
static void follow_process(const struct window *window, struct stall *stall)
{
	if (window->scope == SCOPE_CHOSEN && stall->process)
		stall->in_scope = stall->process->in_scope;
}

static void keep_longest(struct vec *stalls)
{
	size_t counts[ARRAY_SIZE(classes)][2], kept = 0;
	struct stall *stall;

	memset(counts, 0, sizeof(counts));
	vec_sort(stalls, compare_stalls);
	vec_for_each(stall, stalls) {
		if (counts[class_index(stall->class)][stall->in_scope]++ <
		    MAX_STALLS)
			stalls->items[kept++] = stall;
		else
			free(stall);
	}
	stalls->count = kept;
}

void stalls_calibrate(struct window *window, const struct reading *earlier,
		      const struct reading *later)
{
	struct clocks before = snapshot_clocks(earlier->snapshot);
	struct clocks after = snapshot_clocks(later->snapshot);

	if (!before.wall_ns || !after.wall_ns || wall_clock_step(&before, &after))
		return;
	window->state->true_ns += clocks_elapsed_ns(&before, &after);
	window->state->module_ns += later->now_ns - earlier->now_ns;
}

/*
 * The time of day at which the module's clock showed @ns. That clock can be
 * 0.15% off in scale, which is 5 s in an hour. Its scale comes from the time
 * since the load, or with a module that does not tell that, from the window.
 */
uint64_t time_of_day(const struct window *window, const struct reading *reading,
		     uint64_t ns)
{
	uint64_t true_ns = reading->since_load_ns ?: window->state->true_ns;
	uint64_t module_ns = reading->since_load_ns ?
			     sub_u64(reading->now_ns, reading->loaded_ns) :
			     window->state->module_ns;
	uint64_t age_ns = sub_u64(reading->now_ns, ns);
	double scale = (double)true_ns / (module_ns ?: 1);

	/* Any other scale is the noise of too short a span. */
	if (scale > 0.995 && scale < 1.005 && age_ns < INT64_MAX)
		age_ns *= scale;
	/* A stall may begin after "status" was read. */
	return sub_u64(reading->realtime_ns + sub_u64(ns, reading->now_ns), age_ns);
}

/* @start_ns is on the module's clock. */
static struct stall *stall_new(const struct window *window,
			       const struct reading *reading,
			       const struct wait_row *wait, uint64_t start_ns,
			       const char *comm)
{
	struct stall *stall = row_copy(&row_types[ROWS_WAITS], wait,
				       sizeof(*stall) + strlen(comm) + 1);

	stall->comm = strcpy((char *)(stall + 1), comm);
	stall->class = "";
	stall->wait.count = 1;
	stall->wait.longest_ns = wait->blocked_ns;
	stall->start_ns = time_of_day(window, reading, start_ns);
	stall->inside_ns = sub_u64(wait->blocked_ns,
				   sub_u64(window->state->origin_ns, start_ns));
	return stall;
}

static uint64_t stall_id(const struct table *table, size_t row)
{
	return hash_text(table_u64(table, row, "stall"),
			 table_text(table, row, "class"));
}

/*
 * A process that was folded before any reading saw it is in its program's
 * group. NULL if several groups have that name.
 */
static const struct process *find_group(const struct window *window,
					const struct stall *stall)
{
	const struct process *process, *found = NULL;

	vec_for_each(process, &window->everyone) {
		if (process->kind != PROCESS_GROUP ||
		    process->in_scope != stall->in_scope ||
		    !streq(process->comm, stall->comm))
			continue;
		if (found)
			return NULL;
		found = process;
	}
	return found;
}

static void add_stall(struct window *window, const struct reading *earlier,
		      const struct reading *later,
		      const struct row_reader *reader, size_t i)
{
	const struct table *table = reader->table;
	uint64_t serial = table_u64(table, i, "serial");
	const struct record *record = map_get(&later->by_serial, serial) ?:
				      map_get(&earlier->by_serial, serial);
	const struct record *program;
	struct stall *stall;
	union row row;

	row_read(reader, i, &row);
	stall = stall_new(window, later, &row.wait,
			  table_u64(table, i, "start_ns"),
			  table_text(table, i, "comm"));
	stall->class = classes[class_index(table_text(table, i, "class"))];
	stall->early = table_u64(table, i, "early");
	stall->pid = table_u64(table, i, "pid") & INT32_MAX;
	stall->tid = table_u64(table, i, "tid") & INT32_MAX;
	stall->in_scope = scope_takes_event(window, later, table, i);
	program = map_get(&later->by_serial, table_u64(table, i, "program"));
	if (!record && program && program->account->process.kind == PROCESS_GROUP &&
	    program->account->process.in_scope == stall->in_scope)
		record = program;
	stall->process = record ? &record->account->process :
				  find_group(window, stall);
	follow_process(window, stall);
	vec_push(&window->stalls, stall);
}

void stalls_add_ended(struct window *window, const struct reading *earlier,
		      const struct reading *later)
{
	const struct table *before = snapshot_table(earlier->snapshot, "stalls");
	const struct table *table = snapshot_table(later->snapshot, "stalls");
	bool *kept = table_unchanged_rows(before, table), *old = table_unchanged_rows(table, before);
	struct map seen = MAP_INIT;
	struct row_reader reader;

	table_for_each(row, before)
		if (!kept[row])
			map_put(&seen, stall_id(before, row), before);
	row_reader_init(&reader, &row_types[ROWS_WAITS], table, &later->stacks);
	table_for_each(row, table)
		if (!old[row] && !map_get(&seen, stall_id(table, row)))
			add_stall(window, earlier, later, &reader, row);
	map_release(&seen);
	free(kept);
	free(old);
	if (window->stalls.count > 3 * ARRAY_SIZE(classes) * MAX_STALLS)
		keep_longest(&window->stalls);
}

static void add_waiting(struct window *window, const struct reading *last)
{
	const struct table *table = snapshot_table(last->snapshot, "waiting");
	int serial = table_column(table, "serial");
	int early = table_column(table, "early");
	int holder = table_column(table, "holder_tid");
	struct row_reader reader;
	union row row;

	row_reader_init(&reader, &row_types[ROWS_WAITS], table, &last->stacks);
	table_for_each(i, table) {
		const struct record *thread =
			reading_record(last, table, i, serial);
		struct stall *stall;

		row_read(&reader, i, &row);
		if (!thread || !thread->account || !row.wait.in_progress)
			continue;
		stall = stall_new(window, last, &row.wait,
				  sub_u64(last->now_ns, row.wait.blocked_ns),
				  thread->comm);
		stall->early = table_cell_u64(table, i, early);
		stall->pid = thread->pid;
		stall->tid = thread->tid;
		stall->holder_tid = table_cell_u64(table, i, holder) & INT32_MAX;
		stall->process = &thread->account->process;
		stall->in_scope = stall->process->in_scope;
		vec_push(&window->waiting, stall);
	}
}

static uint64_t start_inside(const struct stall *stall)
{
	return stall->start_ns + stall->wait.blocked_ns - stall->inside_ns;
}

static int compare_starts(const void *a, const void *b)
{
	return descending(start_inside(b), start_inside(a));
}

struct episodes stalls_episodes(const struct vec *stalls)
{
	struct episodes episodes = { 0, 0 };
	struct vec in_order = VEC_INIT;
	const struct stall *stall;
	uint64_t end = 0;

	vec_for_each(stall, stalls)
		vec_push(&in_order, stall);
	vec_sort(&in_order, compare_starts);
	vec_for_each(stall, &in_order) {
		uint64_t start = start_inside(stall);

		episodes.count += start >= end;
		episodes.ns += sub_u64(start + stall->inside_ns, max_u64(start, end));
		end = max_u64(end, start + stall->inside_ns);
	}
	vec_release(&in_order);
	return episodes;
}

void stalls_finish(struct window *window)
{
	struct stall *stall;

	vec_for_each(stall, &window->stalls)
		follow_process(window, stall);
	keep_longest(&window->stalls);
	add_waiting(window, window->state->latest);
	vec_sort(&window->waiting, compare_stalls);

	vec_for_each(stall, &window->stalls)
		if (stall->process)
			vec_push(&((struct process *)stall->process)->stalls,
				 stall);
	vec_for_each(stall, &window->waiting)
		vec_push(&((struct process *)stall->process)->waiting, stall);
}
