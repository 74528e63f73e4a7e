/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a process comes from: its cgroups, and the processes that it descends from.
 * Exited processes of one program are kept apart by their origin for a while, so
 * that a reader can tell to which job the time of those that it never saw belongs.
 */
#ifndef TW_ORIGIN_H
#define TW_ORIGIN_H

#include "core/thread.h"

/* An origin, with what it was read from. */
struct tw_descent {
	struct tw_origin origin;
	const struct css_set *cgroups;
	u32 cgroups_stamp;
	const char *cgroup_paths;
};

/* Never 0. @paths are as tw_cgroup_paths() gives them. */
u32 tw_origin_hash(const char *paths);

/*
 * For a task with no record to go by, and for the task of the record @from or its
 * new child. Interrupts must stay off while @descent is in use.
 */
void tw_origin_of_stranger(struct tw_descent *descent, struct task_struct *task, u32 ppid);
void tw_origin_inherit(struct tw_descent *descent, struct task_struct *task,
		       struct tw_thread *from);

/*
 * A change of cgroups shows as another css_set. But if a task is moved several times
 * while it sleeps, its last set can lie where its first did, a grace period after that
 * was freed. So after a sleep of this length, its writer has its cgroups checked.
 */
#define TW_ORIGIN_CHECK_NS (5 * NSEC_PER_MSEC)

void tw_origin_check(struct tw_thread *thread, struct task_struct *task);

/*
 * A thread moves to a record of its new cgroups only when it runs. For a reader:
 * whether its task has been put into others since, and if so their paths.
 */
bool tw_origin_was_left(struct tw_thread *thread, char *paths);

#endif
