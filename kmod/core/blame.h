/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who is to blame for time in a run queue: those who held the CPU meanwhile, in
 * proportion. All of this runs in the thread's writer.
 */
#ifndef TW_BLAME_H
#define TW_BLAME_H

#include "core/cpu.h"

/* The longest that a busy thread keeps its blame from the process's rows. */
#define TW_BLAME_DELAY_NS (10 * NSEC_PER_MSEC)

/* A shorter wait is put down to the last holder alone. */
#define TW_SHORT_WAIT_NS (50 * NSEC_PER_USEC)

/* Who has the CPU if this thread, or with NULL the idle task, runs on it. */
extern const struct tw_peer tw_idle_peer;

static inline const struct tw_peer *tw_peer_of(struct tw_thread *thread)
{
	return thread ? &thread->self : &tw_idle_peer;
}

/* Note that cpu->thread, which is @thread, holds the CPU from now on. */
static inline void tw_blame_hold(struct tw_cpu *cpu, struct tw_thread *thread, u64 now)
{
	const struct tw_peer *peer = tw_peer_of(thread);
	struct tw_cpu_bulk *bulk = cpu->bulk;
	struct tw_holder *holder;
	unsigned int turns;

	if (cpu->holder->peer.serial == peer->serial)
		return;
	turns = bulk->turns;
	holder = &bulk->holders[turns % TW_HOLDERS];
	holder->start = now;
	holder->peer = *peer;
	cpu->holder = holder;
	/* Pairs with smp_rmb() in gather(). */
	smp_wmb();
	WRITE_ONCE(bulk->turns, turns + 1);
}

/* Add to what @culprit has cost the thread for thread->cause. */
void tw_blame_note(struct tw_thread *thread, const struct tw_peer *culprit, u32 count, u64 ns);
void tw_blame_throttle(struct tw_thread *thread, u64 count, u64 ns);

/* The thread has lost the CPU to @taker, a process, for @cause, which is thread->cause. */
static inline void tw_blame_switch(struct tw_thread *thread, const struct tw_peer *taker,
				   unsigned long cause)
{
	struct tw_blame *blame = &thread->blame;

	if (likely(taker->serial == blame->culprit.serial))
		blame->count[cause]++;
	else
		tw_blame_note(thread, taker, 1, 0);
}

/* It has waited for @ns up to its last event, behind the holders of @where. */
void tw_blame_wait_slowly(struct tw_thread *thread, struct tw_cpu *where, u64 ns);

/*
 * Likewise, for a wait on this CPU. Mostly that was for it to wake from idle, or behind
 * the same culprit as the last time.
 */
static inline void tw_blame_wait(struct tw_cpu *cpu, struct tw_thread *thread, u64 ns)
{
	struct tw_blame *blame = &thread->blame;
	const struct tw_holder *last = cpu->holder;
	u64 serial = last->peer.serial;

	if (unlikely(ns >= TW_SHORT_WAIT_NS && last->start + ns > thread->last))
		tw_blame_wait_slowly(thread, cpu, ns);
	else if (likely(serial && serial == blame->culprit.serial))
		blame->ns[thread->cause] += ns;
	else if (!serial && thread->cause == TW_QUEUED)
		blame->idle_ns += ns;
	else
		tw_blame_note(thread, &last->peer, 0, ns);
}

void tw_blame_flush(struct tw_thread *thread);

static inline void tw_blame_flush_if_due(struct tw_thread *thread)
{
	if (unlikely(thread->last >= thread->blame.flush_at))
		tw_blame_flush(thread);
}

#endif
