/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A group's rows of culprits, waits, samples, targets and wakers. Ports and pids
 * never run out, so their number is capped. A row that must make way is first merged
 * into a coarser one, and such a row at last into the unattributed rest.
 */
#ifndef TW_DETAILS_H
#define TW_DETAILS_H

#include "core/group.h"
#include "core/lengths.h"
#include "core/stack.h"
#include "core/target.h"

/* A wait's result is an errno, or one of these. */
enum {
	TW_RESULT_OK = 0,
	TW_RESULT_UNKNOWN = -1,
	TW_RESULT_TIMEOUT = -2,
	TW_RESULT_INTERRUPTED = -3,
};

/*
 * What a row is about. Each table sets and reads only its own fields. A row of
 * targets is one of waits with no sleep, stack or waker. A row of wakers has only
 * the call, the waker, and the waiting threads' name as its target's.
 */
struct tw_what {
	u8 table;
	bool merged;
	u8 state;		/* the cause, the sleep or the ledger state */
	u16 call;		/* waits, samples */
	s16 result;		/* waits */
	u32 waker_tid;		/* wakers; waits, as no part of the key */
	s32 ip;			/* samples */
	struct tw_peer peer;	/* preemptions, waits */
	struct tw_stack stack;	/* waits, samples */
	struct tw_target target;	/* waits */
};

struct tw_amount {
	u64 count;
	u64 ns;
	u64 longest_ns;
};

struct tw_detail {
	struct tw_detail *next;	/* in its bucket */
	u64 hash;		/* stands for the key */
	u64 id;
	unsigned long touched;	/* jiffies */
	struct tw_amount amount;
	struct list_head list;
	struct tw_what what;
	struct tw_lengths lengths;	/* waits */
};

void tw_details_init(struct tw_group *group);

/* The second returns when all that probes have put off has been added. */
int tw_backlogs_init(void);
void tw_backlogs_exit(void);

/*
 * These two need interrupts off, and a process with a live thread. If its lock is
 * taken, the first is done once interrupts are on again.
 */
void tw_details_add(struct tw_group *group, const struct tw_what *what,
		    const struct tw_amount *amount);
void tw_details_add_rest(struct tw_group *group, enum tw_detail_table table,
			 u64 count, u64 ns);

/*
 * A short cut for tw_details_add(). It adds nothing and returns false unless the lock
 * is free, and @culprit is a process that has its row.
 */
bool tw_details_try_add_blame(struct tw_group *group, const struct tw_peer *culprit,
			      enum tw_cause cause, u64 count, u64 ns);

/* For the worker. Nobody else can reach a group that is folded or freed. */
void tw_details_trim(struct tw_group *group);
void tw_details_fold(struct tw_group *from, struct tw_group *to);
void tw_details_free(struct tw_group *group);

#endif
