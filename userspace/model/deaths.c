// SPDX-License-Identifier: GPL-2.0
/* A window's deaths by signal. Those before it are kept too: someone may still wait. */
#include <signal.h>
#include <stdlib.h>

#include "model/builder.h"

/* The latest this many are kept of the ordinary ones, and as many of the others. */
#define MAX_DEATHS 256

bool death_is_oom(const struct death *death)
{
	return streq(death->origin, "oom");
}

bool death_is_ordinary(const struct death *death)
{
	switch (death->signal) {
	case SIGKILL:
		return !death_is_oom(death) && !streq(death->origin, "kernel");
	case SIGABRT:
	case SIGBUS:
	case SIGFPE:
	case SIGILL:
	case SIGSEGV:
	case SIGSYS:
	case SIGTRAP:
	case SIGXCPU:
	case SIGXFSZ:
		return streq(death->origin, "task") && death->sender_pid != death->pid;
	default:
		return true;
	}
}

static void death_free(struct death *death)
{
	free(death->comm);
	free(death->origin);
	free(death->sender);
	free(death->cgroup);
	free(death->frames);
	free(death);
}

static int latest_first(const void *left, const void *right)
{
	const struct death *a = left, *b = right;

	return descending(a->at_ns, b->at_ns) ?: a->pid - b->pid;
}

static void keep_latest(struct vec *deaths)
{
	size_t counts[2] = { 0, 0 }, kept = 0;
	struct death *death;

	vec_sort(deaths, latest_first);
	vec_for_each(death, deaths) {
		if (counts[death_is_ordinary(death)]++ < MAX_DEATHS)
			deaths->items[kept++] = death;
		else
			death_free(death);
	}
	deaths->count = kept;
}

static void add_death(struct window *window, const struct reading *reading, size_t row,
		      bool inside)
{
	const struct table *table = snapshot_table(reading->snapshot, "deaths");
	struct death *death = vec_push(&window->deaths, xzalloc(sizeof(*death)));

	death->pid = table_u64(table, row, "pid") & INT32_MAX;
	death->ppid = table_u64(table, row, "ppid") & INT32_MAX;
	death->sender_pid = table_u64(table, row, "sender_pid") & INT32_MAX;
	death->signal = table_u64(table, row, "signal") & INT8_MAX;
	death->peak_bytes = table_u64(table, row, "peak_bytes");
	death->at_ns = time_of_day(window, reading, table_u64(table, row, "at_ns"));
	death->comm = xstrdup(table_text(table, row, "comm"));
	death->origin = xstrdup(table_text(table, row, "origin"));
	death->sender = xstrdup(table_text(table, row, "sender"));
	death->cgroup = xstrdup(table_text(table, row, "cgroup"));
	death->frames = xstrdup(table_text(table, row, "frames"));
	death->inside = inside;
	death->in_scope = scope_takes_event(window, reading, table, row);
}

void deaths_add(struct window *window, const struct reading *earlier,
		const struct reading *later)
{
	const struct table *before = snapshot_table(earlier->snapshot, "deaths");
	const struct table *table = snapshot_table(later->snapshot, "deaths");
	struct map seen = MAP_INIT;

	table_for_each(row, before) {
		map_put(&seen, table_u64(before, row, "death"), before);
		if (!window->state->nr_steps)
			add_death(window, earlier, row, false);
	}
	table_for_each(row, table)
		if (!map_get(&seen, table_u64(table, row, "death")))
			add_death(window, later, row, true);
	map_release(&seen);
	keep_latest(&window->deaths);
}

void deaths_release(struct window *window)
{
	struct death *death;

	vec_for_each(death, &window->deaths)
		death_free(death);
	vec_release(&window->deaths);
}
