/* SPDX-License-Identifier: GPL-2.0 */
/* The tree of records: its lock, the list of them all, and who is whose child. */
#ifndef TW_TREE_H
#define TW_TREE_H

#include "core/group.h"

/*
 * Guards the list below, the records' pins, and the making and removal of the groups
 * above processes. A thread meets it only as the first of its program.
 */
extern tw_spinlock_t tw_tree_lock;

/* Every record that has been gathered, by serial. The first is the node's, and stays. */
extern struct list_head tw_records;

int tw_tree_init(void);
/* Frees every record that is left. */
void tw_tree_exit(void);

/* The size of the hashes of threads and of groups: a power of two. */
unsigned int tw_tree_buckets(void);

/*
 * Give a record its serial and its parent, which has counted it as a child already.
 * Readers may see it from then on. It waits on this CPU's list to be gathered.
 */
void tw_tree_link(struct tw_record *record, struct tw_group *into);
/* Hand a thread's record to the worker, likewise. Interrupts are off. */
void tw_tree_retire(struct tw_record *record);

/* In process context: bring tw_records up to date, and return its last serial. */
u64 tw_tree_gather(void);

/* The rest is for the worker. */

/* Append the threads retired since its last call, the oldest first, and count them. */
unsigned int tw_tree_take_retired(struct list_head *list);

/* Put a record out of everyone's reach. Fails if a reader or a child needs it. */
bool tw_tree_unlink(struct tw_record *record);
/* Returns whether the group has no child left, and may be folded in its turn. */
bool tw_tree_drop_child(struct tw_group *group);
void tw_record_free(struct tw_record *record);

#endif
