// SPDX-License-Identifier: GPL-2.0
#include "findings/roots/lengths.h"

/* What a stall has in common with its row among the waits. */
static uint64_t wait_key(const struct wait_row *wait)
{
	uint64_t key = hash_u64((uintptr_t)wait->stack, wait->in_progress);

	return hash_text(hash_text(hash_text(key, wait->call), wait->wants), wait->target);
}

static void hand_out(const struct map *slices, const struct vec *stalls)
{
	const struct stall *stall;

	vec_for_each(stall, stalls) {
		uint64_t key = wait_key(&stall->wait);
		struct slice *slice = map_get(slices, hash_text(key, stall->wait.result)) ?:
				      map_get(slices, key);

		if (slice)
			vec_push(&slice->stalls, stall);
	}
}

/* Gives each stall to its slice once, however many losses the process has. */
static void find_stalls(struct vertex *vertex)
{
	struct map slices = MAP_INIT;

	vertex->has_stalls = true;
	/* Of slices that differ only in their waker, the largest comes first and stays. */
	for (size_t i = vertex->slices.count; i--;) {
		const struct slice *slice = vertex->slices.items[i];
		uint64_t key;

		if (!slice->wait)
			continue;
		key = wait_key(slice->wait);
		map_put(&slices, key, slice);
		map_put(&slices, hash_text(key, slice->wait->result), slice);
	}
	hand_out(&slices, &vertex->process->stalls);
	hand_out(&slices, &vertex->process->waiting);
	map_release(&slices);
}

static int by_length(const void *a, const void *b)
{
	const struct stall *left = a, *right = b;

	return descending(left->wait.blocked_ns, right->wait.blocked_ns) ?:
	       left->tid - right->tid;
}

/* Half of the time went to waits of this power of two or more. */
static unsigned int typical_length(const struct loss *loss, const struct lengths *lengths)
{
	unsigned int length = NR_LENGTHS - 1;
	uint64_t ns = lengths->by_length[length];

	while (length && !reaches(ns, MOSTLY_PERCENT, loss->asleep_ns))
		ns += lengths->by_length[--length];
	return length;
}

/* @guess_ns, if it has that length; else the middle one of the stalls that do. */
static uint64_t within_length(const struct lengths *lengths, unsigned int length,
			      uint64_t guess_ns)
{
	const struct stall *stall;
	size_t first = 0, count = 0;

	vec_for_each(stall, &lengths->stalls) {
		first += length_of(stall->wait.blocked_ns) > length;
		count += length_of(stall->wait.blocked_ns) == length;
	}
	if (length_of(guess_ns) == length)
		return guess_ns;
	stall = count ? lengths->stalls.items[first + count / 2] : NULL;
	return stall ? stall->wait.blocked_ns : length_from_ns(length) ?: min_u64(guess_ns, NSEC_PER_MSEC);
}

/*
 * The module keeps only the latest few hundred stalls. Where those do not come
 * to half of the time, the powers of two stand in, or else the mean of each row.
 */
static uint64_t typical_ns(const struct loss *loss, const struct lengths *lengths)
{
	const struct stall *stall;
	const struct slice *slice;
	double weighted = 0;
	uint64_t ns = 0;

	vec_for_each(stall, &lengths->stalls) {
		ns += stall->inside_ns;
		if (reaches(ns, MOSTLY_PERCENT, loss->asleep_ns))
			return stall->wait.blocked_ns;
	}
	vec_for_each(slice, &loss->slices)
		if (slice->wait)
			weighted += (double)slice->ns * slice->ns / (slice->wait->count ?: 1);
	ns = weighted / (loss->asleep_ns ?: 1);
	return lengths->has_lengths ? within_length(lengths, typical_length(loss, lengths), ns) : ns;
}

/* Of a wait that was made in many polls, only the mean length is known. */
static struct lengths lengths_in_ticks(const struct loss *loss, uint64_t ticks)
{
	struct lengths lengths = { .ticks = ticks };
	const struct slice *slice;

	vec_for_each(slice, &loss->slices) {
		if (!slice->wait || is_tick(slice) || slice->wait->in_progress)
			continue;
		lengths.count += slice->wait->count;
		lengths.ended = lengths.ended ?: slice->wait;
	}
	lengths.count = lengths.count ?: 1;
	lengths.typical_ns = loss->asleep_ns / lengths.count;
	return lengths;
}

struct lengths lengths_of(const struct loss *loss)
{
	struct lengths lengths = { .count = 0 };
	const struct victim *victim;
	const struct slice *slice;
	const struct stall *stall;
	struct episodes ticks = loss_ticks(loss);
	uint64_t known_ns = 0;

	if (reaches(ticks.ns, MOSTLY_PERCENT, loss->asleep_ns))
		return lengths_in_ticks(loss, ticks.count);
	vec_for_each(victim, &loss->victims)
		if (!victim->vertex->has_stalls)
			find_stalls(victim->vertex);
	vec_for_each(slice, &loss->slices) {
		if (!slice->wait)
			continue;
		lengths.count += slice->wait->count;
		for (size_t i = 0; i < NR_LENGTHS; i++) {
			lengths.by_length[i] += slice->wait->by_length[i];
			known_ns += slice->wait->by_length[i];
		}
		if (!lengths.ended && !slice->wait->in_progress)
			lengths.ended = slice->wait;
		vec_for_each(stall, &slice->stalls) {
			vec_push(&lengths.stalls, stall);
			lengths.stalls_ns += stall->inside_ns;
			lengths.nr_waiting += stall->wait.in_progress;
		}
	}
	vec_sort(&lengths.stalls, by_length);
	lengths.longest = vec_at(&lengths.stalls, 0);
	lengths.has_lengths = known_ns && reaches(known_ns, NEARLY_ALL_PERCENT, loss->asleep_ns);
	lengths.typical_ns = typical_ns(loss, &lengths);
	return lengths;
}

void lengths_release(struct lengths *lengths)
{
	vec_release(&lengths->stalls);
}
