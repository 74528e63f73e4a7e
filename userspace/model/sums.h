/* SPDX-License-Identifier: GPL-2.0 */
/* A window's processes added up by cgroup, user or name, as its filter asks. */
#ifndef TASKWHY_SUMS_H
#define TASKWHY_SUMS_H

#include "model/window.h"

/* The cgroup, user or name whose tasks held the CPU while those of a sum waited. */
struct sum_culprit {
	char *name;			/* in brackets if it stands for no task */
	const char *job;
	uint64_t count, wait_ns;
};

struct process_sum {
	char *name;			/* a path, a user's name or uid, or a comm */
	const char *job;		/* of a cgroup; or "" */
	uint64_t nr_processes, nr_threads;
	struct usage usage;
	struct vec culprits;		/* the largest first; they add up to its queue */
};

/* Of struct process_sum, the most active first. They last no longer than @window. */
struct vec window_sums(const struct window *window);
void sums_free(struct vec *sums);

#endif
