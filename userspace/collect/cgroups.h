/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups, of either version. */
#ifndef TASKWHY_CGROUPS_H
#define TASKWHY_CGROUPS_H

#include "collect/facts.h"

/* Sets @path to where @controller is mounted, if it is. True for version 2. */
bool cgroup_root(struct strbuf *path, const char *controller);
/* In the CPU controller's hierarchy: "/batch/job7", or "". It lies in @text. */
const char *cgroup_of_thread(struct strbuf *text, int pid, int tid);
/* The same for any controller, by its name in version 1. */
const char *cgroup_under(struct strbuf *text, const char *controller, int pid, int tid);

#endif
