// SPDX-License-Identifier: GPL-2.0
/* A process whose memory grows so that the node will run out. No time is lost yet. */
#include <stdlib.h>

#include "findings/rules/trend.h"
#include "findings/words/words.h"

static void measure(struct trend *trend, const struct window *window, int pid)
{
	const struct point *point;

	trend->count = 0;
	vec_for_each(point, &window->points) {
		const struct table *table = snapshot_table(point->facts, "resident");
		size_t row = table_find_u64(table, "pid", pid);

		if (row != TABLE_NO_ROW)
			trend_add(trend, point->offset_ns,
				  table_u64(table, row, "resident_bytes") +
				  table_u64(table, row, "swap_bytes"));
	}
}

/*
 * The resident size also counts mapped files, whose pages the kernel can drop.
 * RHEL 6 tells them from the rest only for the whole node.
 */
static bool is_mapped_files(const struct window *window, uint64_t growth)
{
	return reaches(window_growth(window, "meminfo", "Mapped"), MOSTLY_PERCENT, growth) &&
	       !reaches(window_growth(window, "meminfo", "AnonPages") +
			window_growth(window, "meminfo", "Shmem"), MOSTLY_PERCENT, growth);
}

static void explain(struct inquiry *inquiry, const struct process *process,
		    const struct trend *trend, uint64_t available)
{
	struct finding *finding = finding_new(inquiry, "memory-growth", process, 0);
	size_t last = trend->count - 1;
	char *rate = trend_rate(trend);

	finding_summary(finding,
			"%s grew by %s; at that rate the node's memory is full in about %s",
			process_label(process), rate,
			human_ns(trend_ns_to_fill(trend, available)));
	free(rate);
	finding_evidence(finding, "its resident size, with swap, went from %s to %s in %s",
			 human_bytes(trend->bytes[0]),
			 human_bytes(trend->bytes[last]),
			 human_ns(trend->ns[last] - trend->ns[0]));
	finding_evidence(finding, "%s is free or can be taken from the cache",
			 human_bytes(available));
	finding_advice(finding,
		       "If it is not just loading its data, it leaks, and the node will swap or kill it. A longer look tells which.");
	finding_offer(finding, "taskwhy report -p %d -d 10m", process->pid);
	finding_blame(finding, party_of_process(process, 0));
}

void growth_rule(struct inquiry *inquiry)
{
	const struct window *window = inquiry->window;
	const struct table *resident = window_facts(window, "resident");
	const struct table *meminfo = window_facts(window, "meminfo");
	uint64_t total = table_value_u64(meminfo, "MemTotal");
	uint64_t available = spare_memory(window);

	if (window->ns < GROWTH_WINDOW_NS)
		return;
	table_for_each(row, resident) {
		const struct process *process =
			window_process(window, 0, table_u64(resident, row, "pid"));
		struct trend trend;

		if (!total || !process || !process->in_scope || process->self ||
		    process->exited)
			continue;
		measure(&trend, window, process->pid);
		/* Every process grows as it starts. */
		if (process->started && trend.count < GROWTH_POINTS)
			continue;
		if (trend_is_steady(&trend) && !is_mapped_files(window, trend_growth(&trend)) &&
		    reaches(trend_growth(&trend), GROWTH_PERCENT, total) &&
		    trend_ns_to_fill(&trend, available) <= FULL_WITHIN_NS)
			explain(inquiry, process, &trend, available);
	}
}
