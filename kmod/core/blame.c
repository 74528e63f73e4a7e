// SPDX-License-Identifier: GPL-2.0
/*
 * A process's rows need its lock, which its threads would fight over at every
 * switch. So each thread adds up its own blame while the culprit stays the same.
 */
#include "core/blame.h"

#define RATIO_SHIFT 16

const struct tw_peer tw_idle_peer = { .kind = TW_PEER_IDLE };

static noinline void record_slowly(struct tw_thread *thread, const struct tw_peer *culprit,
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

static inline void record(struct tw_thread *thread, const struct tw_peer *culprit,
			  enum tw_cause cause, u64 count, u64 ns)
{
	if (!tw_details_try_add_blame(thread->record.into, culprit, cause, count, ns))
		record_slowly(thread, culprit, cause, count, ns);
}

static void flush_culprit(struct tw_thread *thread)
{
	struct tw_blame *blame = &thread->blame;
	unsigned long cause;

	if (!blame->culprit.serial)
		return;
	for (cause = 0; cause < TW_CAUSES; cause++) {
		if (likely(!(blame->count[cause] | blame->ns[cause])))
			continue;
		record(thread, &blame->culprit, cause, blame->count[cause], blame->ns[cause]);
		blame->count[cause] = 0;
		blame->ns[cause] = 0;
	}
	blame->culprit.serial = 0;
}

void tw_blame_flush(struct tw_thread *thread)
{
	struct tw_blame *blame = &thread->blame;

	flush_culprit(thread);
	if (blame->idle_ns)
		record_slowly(thread, &tw_idle_peer, TW_QUEUED, 0, blame->idle_ns);
	blame->idle_ns = 0;
	blame->flush_at = thread->last + TW_BLAME_DELAY_NS;
}

void tw_blame_note(struct tw_thread *thread, const struct tw_peer *culprit, u32 count, u64 ns)
{
	struct tw_blame *blame = &thread->blame;
	enum tw_cause cause = thread->cause;

	if (!culprit->serial) {
		if (cause == TW_QUEUED)
			blame->idle_ns += ns;
		else
			record_slowly(thread, culprit, cause, count, ns);
		return;
	}
	if (culprit->serial != blame->culprit.serial) {
		flush_culprit(thread);
		blame->culprit = *culprit;
	}
	blame->count[cause] += count;
	blame->ns[cause] += ns;
}

void tw_blame_throttle(struct tw_thread *thread, u64 count, u64 ns)
{
	static const struct tw_peer nobody;

	record_slowly(thread, &nobody, TW_BY_THROTTLE, count, ns);
}

/*
 * Add up each process's turns between @start and @end, from the latest back, for at
 * most @depth turns and as long as the shares last. Returns how many are filled.
 *
 * The ring may be another CPU's, and moving on. If an entry that was read may have
 * been overwritten meanwhile, none counts.
 */
static unsigned int gather(struct tw_cpu_bulk *ring, unsigned int depth, u64 start, u64 end,
			   struct tw_share *shares)
{
	unsigned int turn = READ_ONCE(ring->turns), oldest = turn - depth;
	struct tw_share *unused = shares, *share;

	/* Both barriers pair with smp_wmb() in tw_blame_hold(). */
	smp_rmb();
	do {
		const struct tw_holder *holder = &ring->holders[--turn % TW_HOLDERS];
		u64 from = READ_ONCE(holder->start), serial = READ_ONCE(holder->peer.serial);

		from = max(from, start);
		if (unlikely(from >= end))
			continue;
		/* This ends the search. There is one share to spare for it. */
		unused->peer.serial = serial;
		for (share = shares; share->peer.serial != serial; share++)
			;
		if (unlikely(share == unused)) {
			if (unused == shares + TW_MAX_CULPRITS)
				break;
			unused++;
			share->peer = holder->peer;
			share->ns = 0;
		}
		share->ns += end - from;
		end = from;
	} while (end > start && turn != oldest);
	/* See above. */
	smp_rmb();
	return READ_ONCE(ring->turns) - turn < TW_HOLDERS ? unused - shares : 0;
}

/* @ns * @part / @whole, also for a wait of weeks. */
static u64 share_of(u64 ns, u64 part, u64 whole)
{
	u64 ratio = whole >> (63 - RATIO_SHIFT) ? part / (whole >> RATIO_SHIFT) :
						  (part << RATIO_SHIFT) / whole;

	return (__uint128_t)ns * ratio >> RATIO_SHIFT;
}

static void share_out(struct tw_thread *thread, struct tw_cpu *where, u64 ns)
{
	struct tw_share *shares = tw_this_cpu()->bulk->shares;
	unsigned int count = 0, i;
	u64 covered = 0, left = ns, part;
	int depth;

	for (depth = TW_HOLDERS - 1; depth > 0 && !count; depth -= TW_HOLDERS / 4)
		count = gather(where->bulk, depth, thread->last - ns, thread->last, shares);
	if (!count) {
		tw_details_add_rest(thread->record.into, TW_PREEMPTIONS, 0, ns);
		return;
	}
	if (count == 1) {
		tw_blame_note(thread, &shares->peer, 0, ns);
		return;
	}
	for (i = 0; i < count; i++)
		covered += shares[i].ns;
	/* What the ring no longer holds is taken to be like what it does. */
	while (count--) {
		struct tw_share *share = &shares[count];

		part = covered < ns ? share_of(ns, share->ns, covered) : share->ns;
		part = count ? min(part, left) : left;
		left -= part;
		/* The thread can add up only one culprit's blame, so these pass it by. */
		if (share->peer.serial)
			record(thread, &share->peer, thread->cause, 0, part);
		else
			tw_blame_note(thread, &share->peer, 0, part);
	}
}

void tw_blame_wait_slowly(struct tw_thread *thread, struct tw_cpu *where, u64 ns)
{
	if (ns < TW_SHORT_WAIT_NS)
		tw_blame_note(thread, &tw_this_cpu()->holder->peer, 0, ns);
	else
		share_out(thread, where, ns);
}
