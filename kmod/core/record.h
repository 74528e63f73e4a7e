/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all records have in common. Each thread has a record (thread.h), and each
 * record has a group (group.h) into which it is folded when its life is over:
 * thread, process, program, user, node.
 *
 * Locks, all taken with interrupts off, outermost first: siglock and the scheduler's
 * own; a bucket's of the index; a bucket's of processes; tw_tree_lock; a bucket's of
 * other groups, a thread's task_lock, a group's lock, a ring's or a signal's note's;
 * a CPU's outbox's or cache's; a pool's.
 */
#ifndef TW_RECORD_H
#define TW_RECORD_H

#include "core/peer.h"
#include "core/totals.h"

enum tw_kind {
	TW_THREAD,
	TW_OVERFLOW,
	TW_PROCESS,
	TW_PROGRAM,
	TW_OWNER,
	TW_NODE,
};

/* A counter row: of a call, a call's error, an interrupt, a NUMA node or a disk. */
struct tw_row {
	struct tw_row *next;	/* in its bucket */
	u64 key;
	u64 count;
	union {
		u64 cpu_ns;
		u64 bytes;	/* of a disk */
	};
	union {
		struct {
			u64 longest_ns;
			u64 returned;	/* the sum of the results that are no error */
			u64 errors;
			u64 blocked_ns;
			u64 runqueue_ns;
		};
		char name[32];	/* of an interrupt */
	};
};

#define TW_ROW_BUCKETS 16

/* The rows that take what found no room in the pool. */
enum tw_spill {
	TW_SPILL_CALLS,
	TW_SPILL_IRQS,
	TW_SPILL_SOFTIRQS,
	TW_SPILL_NODES,
	TW_SPILL_DISKS,
	TW_SPILLS
};

struct tw_record {
	u64 totals[TW_TOTALS];
	struct tw_row *buckets[TW_ROW_BUCKETS];
	struct tw_block *blocks;	/* the newest first */
	struct tw_row spills[TW_SPILLS];
	unsigned long refused_at;	/* jiffies, when the pool refused a block */
	unsigned int error_rows;
	u8 row_types;			/* a bit for each type among its rows */

	/* Fixed at birth. */
	u64 serial;
	struct tw_group *into;
	struct tw_quota *quota;
	struct tw_owner owner;
	u32 tag;
	u32 pid;
	u8 kind;
	bool kernel;
	bool early;			/* was there before the load */

	bool due;			/* the worker will fold it next */
	u32 pins;			/* cursors on it; tw_tree_lock */
	struct list_head all;		/* by serial; tw_tree_lock */
	struct list_head queue;		/* on its way to be folded */
	union {
		char comm[TASK_COMM_LEN];
		u64 comm_words[2];
	};
};

static inline bool tw_is_thread(const struct tw_record *record)
{
	return record->kind <= TW_OVERFLOW;
}

#endif
