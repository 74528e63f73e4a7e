// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/pipe_fs_i.h>

#include "core/walk_path.h"

#define DOTS "..."

/* These two only print a name. Other file systems' d_dname() may take a lock. */
static bool names_itself(const struct dentry *dentry)
{
	unsigned long magic = dentry->d_sb->s_magic;

	return (magic == PIPEFS_MAGIC || magic == ANON_INODE_FS_MAGIC) &&
	       dentry->d_op && dentry->d_op->d_dname;
}

static char *prepend(char *name, const void *text, size_t length)
{
	return memcpy(name - length, text, length);
}

/*
 * A dentry's lock keeps its name, and keeps it a child of its parent, which it
 * holds a reference to. So the locks are taken hand over hand. The root is only
 * compared with, as a sibling of the task may be changing it.
 */
char *tw_walk_path(const struct path *path, struct task_struct *task, char *buffer,
		   int size)
{
	struct dentry *dentry = path->dentry, *parent, *root = NULL;
	char *name = buffer + size - 1, *end;

	if (names_itself(dentry))
		return dentry->d_op->d_dname(dentry, buffer, size);
	if (task->fs && READ_ONCE(task->fs->root.mnt) == path->mnt)
		root = READ_ONCE(task->fs->root.dentry);
	if (!spin_trylock(&dentry->d_lock))
		return ERR_PTR(-EBUSY);
	*name = '\0';
	if (d_unlinked(dentry))
		name = prepend(name, " (deleted)", strlen(" (deleted)"));
	end = name;
	while (dentry != root && !IS_ROOT(dentry)) {
		size_t length = READ_ONCE(dentry->d_name.len);

		parent = dentry->d_parent;
		if (length + sizeof(DOTS "/") > name - buffer || !spin_trylock(&parent->d_lock)) {
			spin_unlock(&dentry->d_lock);
			return ERR_PTR(-EBUSY);
		}
		name = prepend(name, dentry->d_name.name, length);
		*--name = '/';
		spin_unlock(&dentry->d_lock);
		dentry = parent;
	}
	spin_unlock(&dentry->d_lock);
	if (name == end)
		*--name = '/';
	return dentry == root ? name : prepend(name, DOTS, strlen(DOTS));
}
