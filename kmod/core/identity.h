/* SPDX-License-Identifier: GPL-2.0 */
/* Who a task is: all that decides where its record belongs, and who sees it. */
#ifndef TW_IDENTITY_H
#define TW_IDENTITY_H

#include "core/origin.h"

struct tw_identity {
	struct tw_owner owner;
	bool uniform;		/* its uids are all the same, and its gids */
	const struct cred *cred;
	u32 exec_id;
	u32 tags_epoch;
	u32 tag;
	u32 ppid;
	char comm[TASK_COMM_LEN];
	char parent[TASK_COMM_LEN];
	struct tw_descent descent;
};

/*
 * /proc keeps tasks of one uid apart by their security labels and their permitted
 * capabilities. A domain is a hash of the two.
 */
u32 tw_domain_of(u32 secid, u64 capabilities);

/*
 * These need task->mm to hold still: the task is current, is about to be run by
 * this CPU or for the first time, or its task_lock() is held.
 */
void tw_identity_read(struct tw_identity *id, struct task_struct *task);
/* For a task with no record to go by. */
void tw_identity_of_stranger(struct tw_identity *id, struct task_struct *task);
/* For the task of the record @from, or a child that this task has just made. */
void tw_identity_inherit(struct tw_identity *id, struct task_struct *task,
			 struct tw_thread *from);

/* Whether a task that is now @id needs a new record. */
bool tw_identity_differs(const struct tw_identity *id, struct tw_thread *thread);

/* Copy a name that may be changing, and pad it with zeros. */
static inline void tw_copy_comm(char *to, const char *from)
{
	int i;

	memset(to, 0, TASK_COMM_LEN);
	for (i = 0; i < TASK_COMM_LEN - 1 && from[i]; i++)
		to[i] = from[i];
}

#endif
