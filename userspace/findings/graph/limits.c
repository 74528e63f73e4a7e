// SPDX-License-Identifier: GPL-2.0
#include "findings/graph/limits.h"

struct limit limit_in(const struct table *limits, size_t row)
{
	return (struct limit){
		table_text(limits, row, "kind"), table_text(limits, row, "dev"),
		table_text(limits, row, "cgroup"), table_text(limits, row, "path"),
		table_u64(limits, row, "limit")
	};
}

bool is_under_limit(const struct window *window, const struct limit *limit,
		    const struct process *process)
{
	const struct table *limits = window_facts_of(window, "limits", process->pid);

	table_for_each(row, limits)
		if (table_u64(limits, row, "pid") == (uint64_t)process->pid &&
		    streq(table_text(limits, row, "path"), limit->path))
			return true;
	return false;
}

static uint64_t hits_of(const struct window *window, const char *path)
{
	uint64_t first = 0, last = 0, nr_seen = 0;
	const struct point *point;

	vec_for_each(point, &window->points) {
		const struct table *limits = snapshot_table(point->facts, "limits");
		size_t row = table_find(limits, "path", path);

		if (row == TABLE_NO_ROW)
			continue;
		last = table_u64(limits, row, "hits");
		first = nr_seen++ ? first : last;
	}
	return nr_seen > 1 ? sub_u64(last, first) : 0;
}

bool find_memory_limit(const struct window *window, const struct process *process,
		       struct limit *limit)
{
	const struct table *limits = window_facts_of(window, "limits", process->pid);
	uint64_t most = 0;

	table_for_each(row, limits) {
		uint64_t hits = table_u64(limits, row, "pid") != (uint64_t)process->pid ? 0 :
				hits_of(window, table_text(limits, row, "path"));

		if (hits > most) {
			most = hits;
			*limit = limit_in(limits, row);
		}
	}
	return most;
}
