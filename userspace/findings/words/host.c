// SPDX-License-Identifier: GPL-2.0
/* Evidence from the node's facts: its settings, counters, memory and disks. */
#include <stdlib.h>

#include "findings/words/words.h"

const char *host_fact(const struct window *window, const char *name)
{
	return table_value(window_facts(window, "facts"), name);
}

const char *host_fact_path(const struct window *window, const char *name)
{
	const struct table *facts = window_facts(window, "facts");

	return table_text(facts, table_find(facts, "name", name), "path");
}

const char *host_placement(const struct window *window, int pid, const char *column)
{
	const struct table *table = window_facts_of(window, "placement", pid);

	return table_text(table, table_find_u64(table, "pid", pid), column);
}

static void say_list(struct finding *finding, const char *before, struct strbuf *list)
{
	if (list->length)
		finding_evidence(finding, "%s%s", before, list->text);
	strbuf_release(list);
}

void say_settings(struct finding *finding, const struct window *window, const char *names)
{
	char *copy = xstrdup(names), *rest = copy;
	struct strbuf list = STRBUF_INIT;
	const char *name;

	while ((name = strsep(&rest, " "))) {
		const char *value = host_fact(window, name);

		finding_cite(finding, name, value);
		if (*value)
			list_add(&list, "%s is %s", name, value);
	}
	say_list(finding, "", &list);
	free(copy);
}

void say_counters(struct finding *finding, const struct window *window, const char *patterns)
{
	const struct table *vmstat = window_facts(window, "vmstat");
	struct strbuf list = STRBUF_INIT;

	table_for_each(row, vmstat) {
		const char *name = table_text(vmstat, row, "name");

		if (patterns_match(patterns, name) && window_growth(window, "vmstat", name))
			list_add(&list, "%s %s",
				 human_count(window_growth(window, "vmstat", name)), name);
	}
	say_list(finding, "meanwhile /proc/vmstat counted ", &list);
}

void say_memory(struct finding *finding, const struct window *window)
{
	const struct table *memory = window_facts(window, "meminfo");
	uint64_t swap = table_value_u64(memory, "SwapTotal");
	struct strbuf list = STRBUF_INIT;

	if (!memory)
		return;
	strbuf_printf(&list, "%s of memory: %s free, %s of file cache",
		      human_bytes(table_value_u64(memory, "MemTotal")),
		      human_bytes(table_value_u64(memory, "MemFree")),
		      human_bytes(table_value_u64(memory, "Active(file)") +
				  table_value_u64(memory, "Inactive(file)")));
	if (swap)
		list_add(&list, "%s in swap",
			 human_bytes(sub_u64(swap, table_value_u64(memory, "SwapFree"))));
	say_list(finding, "the node has ", &list);
}

void say_sockets(struct finding *finding, const struct window *window)
{
	const struct table *tcp = window_facts(window, "tcp");

	if (*table_value(tcp, "time_wait"))
		finding_evidence(finding, "the node has %s TCP sockets in TIME_WAIT, and %s in use",
				 human_count(table_value_u64(tcp, "time_wait")),
				 human_count(table_value_u64(tcp, "in_use")));
}

static size_t busiest_disk(const struct window *window)
{
	const struct table *disks = snapshot_table(window->last, "disks");
	size_t best = TABLE_NO_ROW;
	uint64_t most_ns = 0;

	table_for_each(row, disks) {
		uint64_t ns = disk_growth(window, row, "request_ns");

		if (ns > most_ns) {
			most_ns = ns;
			best = row;
		}
	}
	return best;
}

static void put_disk(struct strbuf *line, const struct window *window, size_t row)
{
	const struct table *disks = snapshot_table(window->last, "disks");
	uint64_t requests = disk_growth(window, row, "requests");
	uint64_t in_flight = table_u64(disks, row, "in_flight");

	strbuf_puts(line, table_text(disks, row, "name"));
	if (requests)
		strbuf_printf(line, " served %s requests and %s a second",
			      human_count(per_second(window, requests)),
			      human_bytes(per_second(window, disk_growth(window, row, "bytes"))));
	else if (in_flight)
		strbuf_printf(line, " finished no request, and %s are outstanding",
			      human_count(in_flight));
	else
		strbuf_puts(line, " was idle");
	/* md keeps no times. */
	if (requests && disk_growth(window, row, "request_ns"))
		strbuf_printf(line, ", at %s a request",
			      human_ns(disk_growth(window, row, "request_ns") / requests));
}

const char *say_disk(struct finding *finding, const struct window *window,
		     const struct mount *mount)
{
	const struct table *disks = snapshot_table(window->last, "disks");
	size_t row = *mount->point ? table_find(disks, "dev", mount->dev) : busiest_disk(window);
	struct strbuf line = STRBUF_INIT;
	bool counted = row != TABLE_NO_ROW && window->first != window->last;

	if (*mount->source)
		strbuf_printf(&line, "%s is %s on %s%s", mount->point, mount->type,
			      mount->source, counted ? "; " : "");
	else if (counted && !*mount->point)
		strbuf_puts(&line, "the busiest disk: ");
	if (counted)
		put_disk(&line, window, row);
	say_list(finding, "", &line);
	return table_text(disks, row, "name");
}
