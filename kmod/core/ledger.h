/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger. A thread is in one state at a time, and each interval is closed
 * into exactly one total, so the totals add up to the record's age. Everything
 * named tw_ledger_*() is for the record's writer, between tw_write_begin() and
 * tw_write_end().
 */
#ifndef TW_LEDGER_H
#define TW_LEDGER_H

#include "core/clock.h"
#include "core/mode.h"

static inline void tw_write_begin(struct tw_thread *thread)
{
	thread->seq++;
	/* Both barriers pair with those of the two functions for readers. */
	smp_wmb();
}

static inline void tw_write_end(struct tw_thread *thread)
{
	/* See above. */
	smp_wmb();
	thread->seq++;
}

/* A reader copies between these two, and tries again if the copy was not whole. */
static inline unsigned int tw_read_begin(struct tw_thread *thread)
{
	unsigned int seq = READ_ONCE(thread->seq);

	smp_rmb();	/* see tw_write_begin() */
	return seq;
}

static inline bool tw_read_was_whole(struct tw_thread *thread, unsigned int seq)
{
	smp_rmb();	/* see tw_write_begin() */
	return !(seq & 1) && seq == READ_ONCE(thread->seq);
}

/*
 * The length of the open interval. A reader takes @now before it begins to copy. A
 * writer that has read the clock but not begun to write may yet close it earlier.
 *
 * A sleep of over a second is given as of the last multiple of 65,536 ns. Rows
 * that are read in a run then age alike, which a recording stores in no room.
 */
static inline u64 tw_read_age(struct tw_thread *thread, u64 now)
{
	u64 last = thread->last;

	if (now > last + NSEC_PER_SEC && thread->state == TW_BLOCKED)
		now = max_t(u64, now & ~0xffffULL, last + NSEC_PER_SEC);
	return now > last ? now - last : 0;
}

/*
 * Close the open interval into @state, and return its length. CPUs' clocks
 * differ a little, so a time before the record's last counts as that one.
 */
static inline u64 tw_ledger_close(struct tw_thread *thread, unsigned int state,
				  u64 now)
{
	s64 ns = now - thread->last;

	if (unlikely(ns < 0))
		return 0;
	thread->last = now;
	thread->record.totals[state] += ns;
	return ns;
}

/*
 * For the hot paths: the time, and how long the open interval has lasted. False if
 * the clock needs a new reading, or is behind the record.
 */
static inline bool tw_ledger_age_quickly(struct tw_cpu *cpu, struct tw_thread *thread,
					 u64 *now, u64 *ns)
{
	if (!tw_clock_quickly(cpu, now))
		return false;
	*ns = *now - thread->last;
	return likely((s64)*ns >= 0);
}

/* Close the interval that the function above has measured. */
static inline void tw_ledger_close_aged(struct tw_thread *thread, unsigned int state,
					u64 now, u64 ns)
{
	thread->last = now;
	thread->record.totals[state] += ns;
}

/* Put @ns of the open interval down to @state, and leave the rest open. */
static inline void tw_ledger_take_out(struct tw_thread *thread, unsigned int state, u64 ns)
{
	tw_ledger_close_aged(thread, state, thread->last + ns, ns);
}

/* Of the @ns just closed as user time, give the calls what the samples say is theirs. */
static inline void tw_ledger_pay_untimed(struct tw_thread *thread, u64 ns)
{
	if (likely(!thread->owed_ns))
		return;
	if (unlikely(tw_mode.timed))
		thread->owed_ns = 0;
	ns = min(ns, thread->owed_ns);
	thread->owed_ns -= ns;
	thread->record.totals[TW_USER] -= ns;
	thread->record.totals[TW_SYSCALL] += ns;
	thread->untimed_row->cpu_ns += ns;
}

/* Like tw_ledger_close(), for the running thread and the breakdown of its state. */
void tw_ledger_close_running(struct tw_thread *thread, u64 now);

/* The same with no call, if the thread is in one of the two commonest states. */
static inline void tw_ledger_close_running_quickly(struct tw_thread *thread, u64 now)
{
	s64 ns = now - thread->last;

	if (likely(ns >= 0) && thread->state == TW_SYSCALL) {
		tw_ledger_close_aged(thread, TW_SYSCALL, now, ns);
		thread->row->cpu_ns += ns;
	} else if (likely(ns >= 0 && thread->state == TW_USER && !tw_mode.by_ticks)) {
		tw_ledger_close_aged(thread, TW_USER, now, ns);
		tw_ledger_pay_untimed(thread, ns);
	} else {
		tw_ledger_close_running(thread, now);
	}
}

/* Make the kernel's counts for the task go on from the record's totals. */
void tw_ledger_rebase(struct tw_thread *thread, struct task_struct *task);

/*
 * Put into @totals the task's faults and bytes of storage under this record, as the
 * kernel has counted them. No event pays for that: the writer fills in the record's
 * own totals only when its clock stops, and until then a reader fills in its copy,
 * under task_lock.
 */
void tw_ledger_mirror(struct tw_thread *thread, struct task_struct *task, u64 *totals);

/* Put the time since on_cpu_since down to this CPU's NUMA node. */
void tw_ledger_count_node(struct tw_thread *thread);

#endif
