// SPDX-License-Identifier: GPL-2.0
/*
 * The limits that cgroups set on memory and on I/O, at any level above a process.
 * The table "limits" has those of the most active processes, and "memory_limits"
 * those of the cgroups in which the OOM killer has struck.
 */
#include <stdio.h>
#include <stdlib.h>

#include "collect/cgroups.h"
#include "util/text.h"

/* Version 1 has no word for "none", but a number near 2^63. */
#define NO_LIMIT	(1ULL << 62)
#define MAX_LIMITED	32

struct search {
	struct table *limits;
	struct strbuf root, text;
	struct map seen;
	bool unified;
	int pid;
};

typedef void cgroup_reader(struct search *search, const char *cgroup);

static const struct {
	const char *kind, *key;		/* as in version 1's files, and in io.max */
} throttles[] = {
	{ "read_bps", " rbps=" }, { "write_bps", " wbps=" },
	{ "read_iops", " riops=" }, { "write_iops", " wiops=" },
};

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* The number after @label in one of @cgroup's files, or 0. */
static uint64_t read_number(struct search *search, const char *cgroup, const char *file,
			    const char *label)
{
	read_file(&search->text, "%s%s/%s", search->root.text, cgroup, file);
	return number_after(strbuf_text(&search->text), label);
}

static uint64_t read_memory_limit(struct search *search, const char *cgroup, const char *file)
{
	uint64_t limit = read_number(search, cgroup, file, "");

	return limit < NO_LIMIT ? limit : 0;
}

static const char *hard_limit_file(const struct search *search)
{
	return search->unified ? "memory.max" : "memory.limit_in_bytes";
}

static uint64_t hard_limit_hits(struct search *search, const char *cgroup)
{
	if (search->unified)
		return read_number(search, cgroup, "memory.events", "\nmax ");
	return read_number(search, cgroup, "memory.failcnt", "") +
	       read_number(search, cgroup, "memory.memsw.failcnt", "");
}

static void put_limit(struct search *search, const char *cgroup, const char *file,
		      uint64_t limit, uint64_t hits)
{
	char *path = xasprintf("%s%s/%s", search->root.text, cgroup, file);

	table_put(search->limits, cgroup);
	table_put_u64(search->limits, limit);
	table_put_u64(search->limits, hits);
	table_put(search->limits, path);
	free(path);
}

static void put_subject(struct search *search, const char *kind, const char *dev)
{
	table_put_u64(search->limits, search->pid);
	table_put(search->limits, kind);
	table_put(search->limits, dev);
}

static void add_memory(struct search *search, const char *cgroup)
{
	uint64_t limit = read_memory_limit(search, cgroup, hard_limit_file(search));

	if (limit) {
		put_subject(search, "memory", "");
		put_limit(search, cgroup, hard_limit_file(search), limit,
			  hard_limit_hits(search, cgroup));
	}
	limit = search->unified ? read_memory_limit(search, cgroup, "memory.high") : 0;
	if (limit) {
		put_subject(search, "memory", "");
		put_limit(search, cgroup, "memory.high", limit,
			  read_number(search, cgroup, "memory.events", "\nhigh "));
	}
}

/* A line is "8:0 1048576", or in version 2 "8:0 rbps=1048576 wbps=max ...". */
static void add_throttle_line(struct search *search, const char *cgroup, const char *file,
			      const char *line, size_t which)
{
	uint64_t limit = number_after(line, search->unified ? throttles[which].key : "\t") ?:
			 number_after(line, " ");
	char dev[32];

	if (!limit || sscanf(line, "%31s", dev) != 1)
		return;
	put_subject(search, throttles[which].kind, dev);
	put_limit(search, cgroup, file, limit, 0);
}

static void add_throttles(struct search *search, const char *cgroup)
{
	for (size_t i = 0; i < ARRAY_SIZE(throttles); i++) {
		char file[64] = "io.max", *line;

		if (!search->unified)
			snprintf(file, sizeof(file), "blkio.throttle.%s_device", throttles[i].kind);
		/* Most have no limit, and io.max is then empty. */
		if (!read_file(&search->text, "%s%s/%s", search->root.text, cgroup, file) ||
		    (search->unified && !search->text.length))
			return;
		for (char *rest = search->text.text; (line = strsep(&rest, "\n"));)
			add_throttle_line(search, cgroup, file, line, i);
	}
}

/* @cgroup is freed. */
static void walk_up(struct search *search, char *cgroup, cgroup_reader *add)
{
	for (; *cgroup == '/' && cgroup[1]; *strrchr(cgroup, '/') = '\0')
		add(search, cgroup);
	free(cgroup);
}

static void search_release(struct search *search)
{
	strbuf_release(&search->root);
	strbuf_release(&search->text);
	map_release(&search->seen);
}

/* Many processes share the cgroups that have no limit. */
static void add_subject(struct search *search, const char *controller, cgroup_reader *add)
{
	const char *cgroup = cgroup_under(&search->text, controller, search->pid, search->pid);
	size_t rows = table_rows(search->limits);
	uint64_t key = hash_text(0, cgroup);

	if (map_get(&search->seen, key))
		return;
	walk_up(search, xstrdup(cgroup), add);
	if (table_rows(search->limits) == rows)
		map_put(&search->seen, key, search);
}

static void add_controller(const struct collection *collection, struct table *limits,
			   const char *controller, cgroup_reader *add)
{
	struct search search = { .limits = limits };

	search.unified = cgroup_root(&search.root, controller);
	for (size_t i = 0; search.root.length && i < min_u64(collection->nr_pids, MAX_LIMITED); i++) {
		search.pid = collection->pids[i];
		add_subject(&search, controller, add);
	}
	search_release(&search);
}

void collect_limits(const struct collection *collection)
{
	struct table *limits = table_new("limits", "pid kind dev cgroup limit hits path");

	add_controller(collection, limits, "memory", add_memory);
	add_controller(collection, limits, "blkio", add_throttles);
	snapshot_add(collection->snapshot, limits);
}

static void add_fatal_limit(struct search *search, const char *cgroup)
{
	uint64_t limit;

	if (map_get(&search->seen, hash_text(0, cgroup)))
		return;
	map_put(&search->seen, hash_text(0, cgroup), search);
	limit = read_memory_limit(search, cgroup, hard_limit_file(search));
	if (limit)
		put_limit(search, cgroup, hard_limit_file(search), limit,
			  hard_limit_hits(search, cgroup));
}

void collect_memory_limits(const struct collection *collection)
{
	const struct table *deaths = snapshot_table(collection->snapshot, "deaths");
	struct search search = { .limits = NULL };

	if (table_find(deaths, "origin", "oom") == TABLE_NO_ROW)
		return;
	search.limits = table_new("memory_limits", "cgroup limit_bytes hits path");
	search.unified = cgroup_root(&search.root, "memory");
	table_for_each(row, deaths)
		if (search.root.length && streq(table_text(deaths, row, "origin"), "oom"))
			walk_up(&search, text_raw(table_text(deaths, row, "cgroup")), add_fatal_limit);
	snapshot_add(collection->snapshot, search.limits);
	search_release(&search);
}
