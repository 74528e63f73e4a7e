/* SPDX-License-Identifier: GPL-2.0 */
/* The reporter's side of --user-stacks: it keeps a sampler (ustack/sampler.h) at work. */
#ifndef TASKWHY_COLLECT_USER_STACKS_H
#define TASKWHY_COLLECT_USER_STACKS_H

#include "model/filter.h"
#include "model/snapshot.h"

struct sampling;

/*
 * From now on, live snapshots have the user stacks of the tasks in their scope, as
 * narrowed by @filter. That may be NULL, and must last. Fails in a build without libdw.
 */
int sampling_enable(const struct filter *filter, struct error *error);

/* NULL unless it has been enabled; the other two take that, and do nothing. */
struct sampling *sampling_new(void);
/* Adds the stacks since the last call, and samples the tasks of @snapshot until the next. */
void sampling_collect(struct sampling *sampling, struct snapshot *snapshot);
void sampling_free(struct sampling *sampling);

#endif
