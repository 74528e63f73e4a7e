/* SPDX-License-Identifier: GPL-2.0 */
/* The tree of records, and the index from a task to its record. */
#ifndef TW_TREE_H
#define TW_TREE_H

#include "core/identity.h"

/* Guards the tree's shape. A thread meets it at fork, exec and exit. */
extern tw_spinlock_t tw_tree_lock;

/* Every record, by serial. The first is the node's, and is never folded. */
extern struct list_head tw_records;
extern u64 tw_last_serial;

struct tw_index {
	struct tw_thread **buckets;
	unsigned int shift;
};

extern struct tw_index tw_index;

/* By the task's address, since exec can change its pid. */
static inline struct tw_thread **tw_tree_bucket(struct task_struct *task)
{
	return &tw_index.buckets[(u64)task * 0x9e3779b97f4a7c15ULL >>
				 tw_index.shift];
}

/* With preemption off: a record is freed a grace period after its removal. */
static inline struct tw_thread *tw_tree_find(struct task_struct *task)
{
	struct tw_thread *thread = READ_ONCE(*tw_tree_bucket(task));

	while (thread && READ_ONCE(thread->task) != task)
		thread = READ_ONCE(thread->next);
	return thread;
}

int tw_tree_init(void);
void tw_tree_exit(void);
size_t tw_tree_bytes(void);

void tw_tree_add_overflow(struct tw_thread *thread, int cpu);
void tw_tree_remove_overflow(struct tw_thread *thread);

/*
 * With interrupts off. Insertion fails if there is no room for the groups, or
 * if the task has a record other than @replaces.
 */
bool tw_tree_insert(struct tw_thread *thread, const struct tw_identity *id,
		    struct tw_thread *replaces);
/*
 * Have its threads, and those that it has left under the tag @from, move under
 * @to. The caller holds tw_tree_lock.
 */
void tw_tree_retag(struct tw_group *process, u32 from, u32 to);
void tw_tree_retire(struct tw_thread *thread);

/* For the worker. */
unsigned int tw_tree_take_retired(struct list_head *list);
bool tw_tree_unlink(struct tw_record *record);
bool tw_tree_drop_child(struct tw_group *group);
void tw_record_free(struct tw_record *record);

#endif
