/* SPDX-License-Identifier: GPL-2.0 */
/* Root's snapshot cut down to one user's tasks, so that its report can be given to that user. */
#ifndef TASKWHY_OWN_VIEW_H
#define TASKWHY_OWN_VIEW_H

#include "model/snapshot.h"

/*
 * A new snapshot, to put. Other users' tasks are in it only as culprits and wakers,
 * by name, pid and owner; the user's own private tasks likewise.
 */
struct snapshot *own_view(const struct snapshot *snapshot, uint64_t uid);

#endif
