// SPDX-License-Identifier: GPL-2.0
/*
 * The table "origins", where the module does not give it: the cgroups of each
 * live process, from /proc. They are read again when the process has run, or
 * else in turn with the other sleepers.
 */
#include <stdlib.h>

#include "collect/facts.h"
#include "model/reading.h"

/* Each snapshot reads again one in so many of the processes that have not run. */
#define SLEEPER_TURNS 8

struct known {
	uint64_t cpu_ns;
	char lines[];			/* of /proc/PID/cgroup */
};

/* Of struct known, from one snapshot to the next. */
static struct vec all;
static struct map by_key;

static void put_rows(struct table *table, const struct record *process, const char *lines)
{
	char *copy = xstrdup(lines), *rest = copy, *line;
	struct map listed = MAP_INIT;

	while ((line = strsep(&rest, "\n"))) {
		strsep(&line, ":");
		strsep(&line, ":");
		if (line && streq(line, "/"))
			line = NULL;
		/* A process that is at the top of each hierarchy has one row for all. */
		if (!line && !rest && !listed.count)
			line = "/";
		if (!line || map_get(&listed, hash_text(0, line)))
			continue;
		map_put(&listed, hash_text(0, line), table);
		table_put_u64(table, process->serial);
		table_put_u64(table, process->pid);
		table_put(table, line);
	}
	map_release(&listed);
	free(copy);
}

static struct known *look_up(const struct record *process, uint64_t key, bool is_due)
{
	const struct known *old = map_get(&by_key, key);
	uint64_t cpu_ns = ledger_cpu_ns(&process->ledger);
	struct strbuf text = STRBUF_INIT;
	struct known *known;

	if (old && old->cpu_ns == cpu_ns && !is_due) {
		strbuf_puts(&text, old->lines);
	} else if (!read_file(&text, "/proc/%d/cgroup", process->pid)) {
		strbuf_release(&text);
		return NULL;
	}
	known = xzalloc(sizeof(*known) + text.length + 1);
	known->cpu_ns = cpu_ns;
	strcpy(known->lines, strbuf_text(&text));
	strbuf_release(&text);
	return known;
}

void collect_origins(const struct collection *collection)
{
	static unsigned int turn;
	struct vec listed = VEC_INIT;
	struct map keys = MAP_INIT;
	struct reading *reading;
	struct table *table;

	if (snapshot_table(collection->snapshot, "origins"))
		return;
	table = table_new("origins", "serial pid cgroup");
	reading = reading_new(collection->snapshot, NULL);
	reading_for_each(record, reading)
		if (record->kind == RECORD_THREAD && record->into)
			ledger_add(&record->into->ledger, &record->ledger);
	turn++;
	reading_for_each(record, reading) {
		uint64_t key = hash_u64(record->serial, record->pid);
		struct known *known;

		if (record->kind != RECORD_PROCESS || !record->live)
			continue;
		known = look_up(record, key, (record->pid + turn) % SLEEPER_TURNS == 0);
		if (!known)
			continue;
		map_put(&keys, key, vec_push(&listed, known));
		put_rows(table, record, known->lines);
	}
	reading_free(reading);
	snapshot_add(collection->snapshot, table);
	vec_free_all(&all);
	map_release(&by_key);
	all = listed;
	by_key = keys;
}
