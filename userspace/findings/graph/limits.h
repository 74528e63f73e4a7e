/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that cgroups set on memory and I/O, and the processes that share each. */
#ifndef TASKWHY_GRAPH_LIMITS_H
#define TASKWHY_GRAPH_LIMITS_H

#include "findings/graph/graph.h"

/* A row of the table "limits". */
struct limit {
	const char *kind;		/* "memory", "read_bps", "write_iops" */
	const char *dev, *cgroup, *path;
	uint64_t value;
};

struct limit limit_in(const struct table *limits, size_t row);
/* Whether @process is known to be under @limit. */
bool is_under_limit(const struct window *window, const struct limit *limit,
		    const struct process *process);
/* The limit on @process's memory that was reached most within the window; false if none was. */
bool find_memory_limit(const struct window *window, const struct process *process,
		       struct limit *limit);

#endif
