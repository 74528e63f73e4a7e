/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TW_COMPAT_CGROUPS_H
#define TW_COMPAT_CGROUPS_H

#include <linux/sched.h>

#define TW_CGROUP_PATHS_SIZE 256
/* What tw_cgroup_paths() needs to work in. */
#define TW_CGROUP_PATHS_ROOM (2 * TW_CGROUP_PATHS_SIZE)

struct css_set;

/* Tasks that are in the same cgroups share this. It stays while interrupts are off. */
static inline const struct css_set *tw_task_cgroups(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return (__force const struct css_set *)READ_ONCE(task->cgroups);
#else
	return NULL;
#endif
}

/*
 * Writes the paths of @set's cgroups, each ending in a zero, and fills up with at
 * least one more to TW_CGROUP_PATHS_SIZE. It leaves out "/", a path that is equal to
 * another or above it, and what does not fit. With interrupts off; it takes no lock.
 */
void tw_cgroup_paths(const struct css_set *set, char *paths);
/* Tells @set from an earlier one at its address, for far less than its paths cost. Likewise. */
u32 tw_cgroups_stamp(const struct css_set *set);

/*
 * The current task's memory cgroup, as in /proc/PID/cgroup; empty if the kernel
 * has none or the path does not fit. With interrupts on. It never sleeps.
 */
void tw_memory_cgroup_path(char *path, size_t size);

#endif
