/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a process comes from: its cgroups, and the processes that it descends from.
 * Exited processes of one program are kept apart by their origin for a while, so
 * that a reader can tell to which job the time of those that it never saw belongs.
 */
#ifndef TW_ORIGIN_H
#define TW_ORIGIN_H

#include <linux/types.h>

#define TW_ANCESTORS 8

struct tw_origin {
	u32 cgroups;			/* tw_origin_hash() of their paths; 0 for no origin */
	u32 ancestors[TW_ANCESTORS];	/* pids, the nearest first, and then zeros */
};

struct tw_identity;
struct tw_thread;
struct task_struct;

/* Never 0. @paths are as tw_cgroup_paths() gives them. */
u32 tw_origin_hash(const char *paths);

/*
 * These fill in the origin of @id, whose ppid is set, as tw_identity_of_stranger()
 * and tw_identity_inherit() do the rest. Interrupts must stay off while @id is in use.
 */
void tw_origin_of_stranger(struct tw_identity *id, struct task_struct *task);
void tw_origin_inherit(struct tw_identity *id, struct task_struct *task,
		       struct tw_thread *from);

/*
 * A thread moves to a record of its new cgroups only when it runs. For a reader:
 * whether its task has been put into others since, and if so their paths.
 */
bool tw_origin_was_left(struct tw_thread *thread, char *paths);

#endif
