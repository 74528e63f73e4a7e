/* SPDX-License-Identifier: GPL-2.0 */
/* Each program's share of the work of one disk. */
#ifndef TASKWHY_GRAPH_DISK_SHARES_H
#define TASKWHY_GRAPH_DISK_SHARES_H

#include "findings/graph/disk_bytes.h"

struct disk_load {
	uint64_t requests, bytes;
};

struct disk_share {
	const struct program *program;
	const struct process *process;	/* of those, the one that did most */
	struct io io;			/* all of the program's, on any device */
	struct disk_load load;		/* all that is put down to it. Of that: */
	struct disk_load written_back;	/* its dirty pages, which others submitted */
	uint64_t journal_requests;	/* for the commits that it waited for */
	bool inferred;			/* much of @load could be another's */
};

/* Requests and bytes in one figure, to compare loads by. */
static inline uint64_t load_cost(const struct disk_load *load)
{
	return load->bytes + load->requests * REQUEST_BYTES;
}

/* Whether the module told who submitted to which disk. */
static inline bool has_requests(const struct window *window)
{
	return snapshot_table(window->last, "requests");
}

/*
 * Of struct disk_share, the largest first, for vec_free_all(). Kernel threads that
 * work for others have none. @all becomes the whole load of the disk in @row.
 * Without has_requests(), loads are bytes alone. @drained becomes the length of a queue
 * from before the window, if an estimate of it has made @all smaller by 1% or more; else 0.
 */
struct vec disk_shares(struct graph *graph, size_t row, struct disk_load *all,
		       uint64_t *drained);

#endif
