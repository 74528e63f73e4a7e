/* SPDX-License-Identifier: GPL-2.0 */
/* The live threads' records, by task: how they enter the tree, are found and leave. */
#ifndef TW_INDEX_H
#define TW_INDEX_H

#include "core/identity.h"

struct tw_index {
	struct tw_thread **buckets;
	unsigned int shift;
};

extern struct tw_index tw_index;

/* By the task's address, since exec can change its pid. */
static inline struct tw_thread **tw_index_bucket(struct task_struct *task)
{
	unsigned long hash = (u32)((unsigned long)task * 0x61c88647);

	return &tw_index.buckets[hash >> tw_index.shift];
}

/* With preemption off: a record is freed a grace period after its removal. */
static inline struct tw_thread *tw_index_find(struct task_struct *task)
{
	struct tw_thread *thread = READ_ONCE(*tw_index_bucket(task));

	while (likely(thread) && unlikely(READ_ONCE(thread->task) != task))
		thread = READ_ONCE(thread->next);
	return thread;
}

/* Guards the task's bucket. A record that is found under it stays live meanwhile. */
tw_spinlock_t *tw_index_lock(struct task_struct *task);

int tw_index_init(void);
void tw_index_exit(void);
size_t tw_index_bytes(void);

/*
 * With interrupts off. Insertion fails if there is no room for the groups, or
 * if the task has a record other than @replaces.
 */
bool tw_index_insert(struct tw_thread *thread, const struct tw_identity *id,
		     struct tw_thread *replaces);
/* Hand a record that has had its last write to the worker. Interrupts are off. */
void tw_index_retire(struct tw_thread *thread);

#endif
