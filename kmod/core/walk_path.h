/* SPDX-License-Identifier: GPL-2.0 */
/* A file's path, for a caller under a run queue's lock, where d_path() could deadlock. */
#ifndef TW_WALK_PATH_H
#define TW_WALK_PATH_H

#include <linux/fs.h>

/*
 * Like d_path(), but it only tries locks, and fails if one is taken. It cannot cross
 * a mount point, and has "..." for the top of the file system. The caller keeps @path
 * by a lock. A path in the mount of @task's root begins at that root.
 */
char *tw_walk_path(const struct path *path, struct task_struct *task, char *buffer,
		   int size);

#endif
