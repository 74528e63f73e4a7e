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

static inline struct tw_holder *tw_blame_last_holder(struct tw_cpu *cpu)
{
	return &cpu->bulk->holders[(cpu->bulk->turns - 1) % TW_HOLDERS];
}

/* Note that cpu->thread holds the CPU from now on. */
static inline void tw_blame_hold(struct tw_cpu *cpu, u64 now)
{
	const struct tw_peer *peer = tw_peer_of(cpu->thread);
	struct tw_cpu_bulk *bulk = cpu->bulk;
	unsigned int turns = bulk->turns;
	struct tw_holder *holder = tw_blame_last_holder(cpu);

	if (holder->peer.serial == peer->serial && likely(turns))
		return;
	holder = &bulk->holders[turns % TW_HOLDERS];
	holder->start = now;
	holder->peer = *peer;
	/* Pairs with smp_rmb() in gather(). */
	smp_wmb();
	WRITE_ONCE(bulk->turns, turns + 1);
}

/* The thread has lost the CPU to @taker, for thread->cause. */
void tw_blame_switch(struct tw_thread *thread, const struct tw_peer *taker);
void tw_blame_throttle(struct tw_thread *thread, u64 count, u64 ns);

static inline bool tw_blame_is_lasts_alone(struct tw_cpu *cpu, struct tw_thread *thread,
					   struct tw_cpu *where, u64 ns)
{
	return ns < TW_SHORT_WAIT_NS ||
	       (where == cpu && tw_blame_last_holder(cpu)->start + ns <= thread->last);
}

void tw_blame_wait_slowly(struct tw_thread *thread, struct tw_cpu *where, u64 ns);

/*
 * It has waited for @ns up to its last event, behind the holders of @where. Mostly
 * that is for the same culprit and cause as the last time. @cpu is this one.
 */
static inline void tw_blame_wait(struct tw_cpu *cpu, struct tw_thread *thread,
				 struct tw_cpu *where, u64 ns)
{
	struct tw_blame *blame = &thread->blame;
	u64 serial = tw_blame_last_holder(cpu)->peer.serial;
	unsigned int cause = thread->cause;

	if (likely(serial && serial == blame->culprit.serial && blame->causes >> cause & 1 &&
		   tw_blame_is_lasts_alone(cpu, thread, where, ns)))
		blame->ns[cause] += ns;
	else
		tw_blame_wait_slowly(thread, where, ns);
}

void tw_blame_flush(struct tw_thread *thread);

static inline void tw_blame_flush_if_due(struct tw_thread *thread)
{
	if (unlikely(thread->last - thread->blame.flushed_at >= TW_BLAME_DELAY_NS))
		tw_blame_flush(thread);
}

#endif
