// SPDX-License-Identifier: GPL-2.0
/*
 * A process's rows need its lock, which its threads would fight over at every
 * switch. So each thread adds up its own blame while the culprit stays the same.
 */
#include "core/blame.h"

#define RATIO_SHIFT 16

const struct tw_peer tw_idle_peer = { .kind = TW_PEER_IDLE };

static void record(struct tw_thread *thread, const struct tw_peer *culprit,
		   enum tw_cause cause, u64 count, u64 ns)
{
	struct tw_what *what = &tw_this_cpu()->bulk->scratch;
	struct tw_amount amount = { .count = count, .ns = ns };

	what->table = TW_PREEMPTIONS;
	what->merged = false;
	what->state = cause;
	what->peer = *culprit;
	tw_details_add(thread->record.into, what, &amount);
}

static void flush_culprit(struct tw_thread *thread)
{
	struct tw_blame *blame = &thread->blame;

	while (blame->causes) {
		enum tw_cause cause = __ffs(blame->causes);

		record(thread, &blame->culprit, cause, blame->count[cause],
		       blame->ns[cause]);
		blame->count[cause] = 0;
		blame->ns[cause] = 0;
		blame->causes &= blame->causes - 1;
	}
}

void tw_blame_flush(struct tw_thread *thread)
{
	struct tw_blame *blame = &thread->blame;

	flush_culprit(thread);
	if (blame->idle_ns)
		record(thread, &tw_idle_peer, TW_QUEUED, 0, blame->idle_ns);
	blame->idle_ns = 0;
	blame->flushed_at = thread->last;
}

static inline void note(struct tw_thread *thread, const struct tw_peer *culprit,
			u32 count, u64 ns)
{
	struct tw_blame *blame = &thread->blame;
	enum tw_cause cause = thread->cause;

	if (cause == TW_QUEUED && culprit->kind == TW_PEER_IDLE) {
		blame->idle_ns += ns;
		return;
	}
	if (unlikely(culprit->serial != blame->culprit.serial || !blame->causes)) {
		flush_culprit(thread);
		blame->culprit = *culprit;
	}
	blame->causes |= 1 << cause;
	blame->count[cause] += count;
	blame->ns[cause] += ns;
}

void tw_blame_switch(struct tw_thread *thread, const struct tw_peer *taker)
{
	note(thread, taker, 1, 0);
	tw_blame_flush_if_due(thread);
}

void tw_blame_throttle(struct tw_thread *thread, u64 count, u64 ns)
{
	static const struct tw_peer nobody;

	record(thread, &nobody, TW_BY_THROTTLE, count, ns);
}

/*
 * Add up each process's turns between @start and @end, from the latest back for
 * as long as the ring and the shares last. Returns how many shares are filled.
 *
 * The ring may be another CPU's, and moving on: an entry counts only if it had
 * not begun to be overwritten when we had read it.
 */
static unsigned int gather(struct tw_cpu_bulk *ring, u64 start, u64 end,
			   struct tw_share *shares)
{
	unsigned int turns = READ_ONCE(ring->turns), count = 0, turn, i;

	for (turn = turns - 1; end > start; turn--) {
		struct tw_holder *holder = &ring->holders[turn % TW_HOLDERS];
		u64 from, serial;

		/* Both barriers pair with smp_wmb() in tw_blame_hold(). */
		smp_rmb();
		from = clamp(holder->start, start, end);
		serial = holder->peer.serial;
		for (i = 0; i < count && shares[i].peer.serial != serial; i++)
			;
		if (i == TW_MAX_CULPRITS)
			break;
		if (i == count) {
			shares[i].peer = holder->peer;
			shares[i].ns = 0;
		}
		/* See above. */
		smp_rmb();
		if (READ_ONCE(ring->turns) - turn >= TW_HOLDERS)
			break;
		shares[i].ns += end - from;
		if (i == count && from < end)
			count++;
		end = from;
	}
	return count;
}

/* @ns * @part / @whole, also for a wait of weeks. */
static u64 share_of(u64 ns, u64 part, u64 whole)
{
	u64 ratio = whole >> (63 - RATIO_SHIFT) ? part / (whole >> RATIO_SHIFT) :
						  (part << RATIO_SHIFT) / whole;

	return (__uint128_t)ns * ratio >> RATIO_SHIFT;
}

static noinline void share_out(struct tw_thread *thread, struct tw_cpu *where,
			       u64 ns)
{
	struct tw_share *shares = tw_this_cpu()->bulk->shares;
	unsigned int count, i;
	u64 covered = 0, left = ns, part;

	count = gather(where->bulk, thread->last - ns, thread->last, shares);
	if (!count) {
		tw_details_add_rest(thread->record.into, TW_PREEMPTIONS, 0, ns);
		return;
	}
	for (i = 0; i < count; i++)
		covered += shares[i].ns;
	/* What the ring no longer holds is taken to be like what it does. */
	for (i = count - 1; i > 0; i--) {
		part = shares[i].ns;
		if (covered < ns)
			part = share_of(ns, part, covered);
		part = min(part, left);
		note(thread, &shares[i].peer, 0, part);
		left -= part;
	}
	note(thread, &shares[0].peer, 0, left);
}

void tw_blame_wait_slowly(struct tw_thread *thread, struct tw_cpu *where, u64 ns)
{
	struct tw_cpu *cpu = tw_this_cpu();
	const struct tw_holder *last = tw_blame_last_holder(cpu);

	if (tw_blame_is_lasts_alone(cpu, thread, where, ns))
		note(thread, &last->peer, 0, ns);
	else
		share_out(thread, where, ns);
}
