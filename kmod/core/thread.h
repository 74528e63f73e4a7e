/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's record. While the thread lives, the record has one writer at a time:
 * the CPU that the thread runs on or is being switched to, or, while the record
 * says TW_BLOCKED, its waker under the run-queue lock. Writers keep interrupts
 * off and bracket their work with tw_write_begin() and tw_write_end(); readers
 * copy, and retry.
 */
#ifndef TW_THREAD_H
#define TW_THREAD_H

#include "compat/task.h"
#include "core/group.h"
#include "core/saved_args.h"
#include "core/stack.h"
#include "core/target.h"

/* Queue time and switches on their way to the process's details. */
struct tw_blame {
	u64 flush_at;
	u64 idle_ns;			/* waits for an idle CPU to wake */
	struct tw_peer culprit;		/* a process; or none, with no serial */
	u64 ns[TW_CAUSES];
	u32 count[TW_CAUSES];
};

struct tw_span {
	u64 start;
	u64 ns;
	u32 count;
	bool early;			/* it began before the load */
};

/* Waits with one stack, on their way to the process's details. */
struct tw_wait {
	struct tw_span span;
	u64 longest_ns;
	struct tw_peer waker;
	u32 waker_tid;
	char sleep;
	struct tw_stack stack;
};

/* A wait for events whose call has returned; requests.h. */
struct tw_woken {
	struct tw_wait wait;
	struct tw_target target;	/* unless the next read tells a better one */
	u16 call;
};

#define TW_PENDING_WAITS 3

/* What a call's exit has to do beyond the ledger. SLOW or JOINED makes it take the slow path. */
enum tw_exit_work {
	TW_EXIT_QUICK = 0,
	TW_EXIT_REPLY = 1,		/* to count a reply, if one was read */
	TW_EXIT_SLOW = 2,
	TW_EXIT_JOINED = 4,		/* the call's entry had no event */
};

struct tw_thread {
	/* A system call writes only these and the first totals: one cache line. */
	unsigned int seq;
	union {
		struct {
			u8 state;	/* only state.h and state.c set it */
			u8 exit_work;	/* enum tw_exit_work */
			u16 call;
		};
		u16 state_and_exit;	/* equals the state if the exit is quick */
		u32 state_exit_and_call;
	};
	u64 last;			/* the start, plus all the closed time */
	struct tw_row *row;		/* of the call, if its exit is awaited */
	u64 call_start;
	struct tw_record record;

	/* Changed under the lock of the index's bucket; probes follow the chain without it. */
	struct tw_thread *next;
	/*
	 * Cleared before the task is freed, under task_lock, so that whoever
	 * holds that lock may look at the task and its stack.
	 */
	struct task_struct *task;
	tw_spinlock_t task_lock;

	u8 resume;			/* the state for its next turn on a CPU */
	u8 cause;			/* why it waits for a CPU */
	char sleep;			/* S, D or T */
	bool early_wait;		/* its wait began before the load */
	u32 tid;
	int cpu;			/* where it runs or waits */
	int ran_on;
	u64 start;
	u64 on_cpu_since;
	struct tw_peer self;

	/* The kernel's own counts, less the totals that mirror them. */
	unsigned long base_nvcsw, base_nivcsw, base_min_flt, base_maj_flt;

	/* As last seen, so that a change is noticed. Never dereferenced. */
	const struct cred *cred;
	const struct css_set *cgroups;
	u32 exec_id;
	u32 tags_epoch;

	struct tw_blame blame;

	/* Noted by the waker, which may be before the record says blocked. */
	struct tw_peer waker;
	u32 waker_tid;
	u32 short_count;		/* waits that add up to under 1 ms */
	u64 short_ns;
	u64 head_start;			/* a random credit to short_ns; waits.c */
	struct tw_span due;		/* ended waits that await their stack */

	u64 fault_ns;			/* of the fault in progress */
	u64 fault_blocked_ns;
	unsigned long fault_address;
	int fault_in_call;		/* the call number in the registers then */
	u8 before_fault;		/* the state to go back to */
	u8 pending;			/* how many of waits[] are in use */
	u16 interrupted_call;		/* a call that may yet fail with EINTR */
	struct tw_row *irq_row;		/* of the handler that is running */
	struct tw_row *softirq_row;	/* of the latest quiet softirq, or of no softirq */
	u64 base_stime_ns;
	u64 owed_ns;			/* to untimed_row, from its next user time */
	struct tw_row *untimed_row;
	u64 sampled_ns;			/* what the sampler found in this call */
	u64 served_ns;			/* what it found in user mode since the last */
	int served_fd;			/* what had been read before that */
	u32 cgroups_stamp;		/* of cgroups; origin.h */
	u8 woken_calls;			/* calls left to tell about woken; 0 if unused */

	struct tw_io base_io;		/* like base_nvcsw, but off the hot lines */

	struct tw_saved_args saved;
	union {
		struct tw_wait waits[TW_PENDING_WAITS];
		/* A call that needs a second of those ends the use of woken. */
		struct {
			struct tw_wait first_wait;
			struct tw_woken woken;
		};
	};
	struct rcu_head rcu;
};

static inline struct tw_thread *tw_thread_of(struct tw_record *record)
{
	return container_of(record, struct tw_thread, record);
}

#endif
