/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A group is the record of a process, a program, a user or the node. It takes in
 * the records below it as they end. Its lock guards its totals and its details;
 * only the worker thread writes its counter rows.
 *
 * A program has up to three groups, each above the one before: for its processes of
 * one origin (origin.h), for those in the same cgroups, and for all of them.
 */
#ifndef TW_GROUP_H
#define TW_GROUP_H

#include "compat/cgroups.h"
#include "core/record.h"

enum tw_detail_table {
	TW_PREEMPTIONS,
	TW_WAITS,
	TW_SAMPLES,
	TW_TARGETS,
	TW_WAKERS,
	TW_DETAIL_TABLES
};

#define TW_DETAIL_BUCKETS 32

struct tw_details {
	struct list_head rows;		/* by id */
	struct list_head *hand;		/* where the next eviction looks */
	unsigned int count;
	u64 removals;			/* tells a reader that its row may be gone */
	u64 rest_count;			/* unattributed */
	u64 rest_ns;
};

#define TW_ANCESTORS 8

struct tw_origin {
	u32 cgroups;			/* tw_origin_hash() of their paths; 0 for no origin */
	u32 ancestors[TW_ANCESTORS];	/* pids, the nearest first, and then zeros */
};

/* What makes two groups the same. Unused fields are zero. */
struct tw_group_key {
	u32 kind;
	struct tw_owner owner;
	u32 tag;
	u32 pid;			/* of a process */
	u32 exec_id;
	char comm[TASK_COMM_LEN];	/* of a program */
	char parent[TASK_COMM_LEN];
	struct tw_origin origin;	/* of a process, only its cgroups */
};

struct tw_group {
	struct tw_record record;

	/* Fixed at birth. */
	struct tw_group_key key;
	tw_spinlock_t *bucket_lock;

	/* Guarded by that lock, but that ppid and wanted_tag are read and set without it. */
	struct hlist_node hash;
	unsigned int children;		/* records not yet folded into it */
	unsigned int live;		/* those that are running threads */
	u32 ppid;
	u32 wanted_tag;			/* for a process's threads to move to */

	unsigned int forks;		/* of a process; see origin.c */
	unsigned long emptied_at;	/* jiffies; the worker's own */

	tw_spinlock_t lock;
	atomic_t deferred;		/* additions that wait for the lock; details.c */
	bool death_told;		/* it is in deaths.c's rings */
	struct tw_details details[TW_DETAIL_TABLES];
	struct tw_detail *detail_buckets[TW_DETAIL_BUCKETS];

	char cgroup_paths[TW_CGROUP_PATHS_SIZE];	/* with an origin; fixed at birth */
};

static inline struct tw_group *tw_group_of(struct tw_record *record)
{
	return container_of(record, struct tw_group, record);
}

/* Whether it is one of the two lower groups of a program. */
static inline bool tw_has_origin(struct tw_record *record)
{
	return record->kind == TW_PROGRAM && tw_group_of(record)->key.origin.cgroups;
}

/* The nearest other tag above the record's own. The tree has a fixed depth. */
static inline u32 tw_outer_tag(const struct tw_record *record)
{
	const struct tw_group *group = record->into;

	while (record->tag && group->record.tag == record->tag)
		group = group->record.into;
	return group->record.tag;
}

#endif
