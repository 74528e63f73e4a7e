/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that a task is in, one for each hierarchy, and the job that they tell of. */
#ifndef TASKWHY_MODEL_CGROUPS_H
#define TASKWHY_MODEL_CGROUPS_H

#include "util/vec.h"

struct cgroups {
	struct vec paths;		/* as in /proc/PID/cgroup */
	/*
	 * The one path that stands for all: the job's, without what lies below
	 * it, or with no job the deepest.
	 */
	char *path;
	/* "Slurm job 4711", "container 3f2a9c1b7d4e", "nginx.service"; or "". */
	char *job;
	/* The job is a systemd scope, such as a login's; those come and go in thousands. */
	bool is_session;
};

/* Copies @paths, which are safe text. */
struct cgroups *cgroups_new(const struct vec *paths);
void cgroups_free(struct cgroups *cgroups);

/* Whether one of them is @path, or lies below it. */
bool cgroups_within(const struct cgroups *cgroups, const char *path);

#endif
