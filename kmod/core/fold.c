// SPDX-License-Identifier: GPL-2.0
/* State is the worker thread's own, unless a comment says who else uses it. */
#include "core/clock.h"
#include "core/cursor.h"
#include "core/details.h"
#include "core/fold.h"
#include "core/kick.h"
#include "core/pool.h"
#include "core/rows.h"
#include "core/tags.h"
#include "core/thread.h"
#include "core/tree.h"
#include "params.h"

/* Exited threads that keep their rows, and groups kept with nothing in them. */
#define LINGERING 256
#define IDLE_GROUPS 2048
#define IDLE_GROUPS_PER_USER 256

/*
 * A program's groups with an origin are kept empty for long enough for a recorder to
 * read them. Those that tell the ancestors apart may have half of the room.
 */
#define ORIGIN_LIFE (120 * HZ)
#define IDLE_ORIGINS 2048
#define IDLE_ORIGINS_PER_USER 256

/*
 * Open tables put folding off. On an overloaded node a snapshot can take a
 * minute, so the hold lasts for as long as tables are being read, up to MAX_HOLD.
 * The memory that it costs is bounded by MAX_BACKLOG records.
 */
#define MAX_PAUSE (20 * HZ)
#define MAX_HOLD (120 * HZ)
#define MAX_BACKLOG 4096

/* Records folded in a round, between which the pools are filled. */
#define BATCH 128

/* Readers write these too, with no lock: a late store only moves a hold's end. */
static atomic_t holds;
static unsigned long held_since, read_at;	/* jiffies */

/* The worker writes these, and readers read them. */
static unsigned long generation;
static unsigned long broken_holds[TW_HOLD_ENDS];
static bool put_off;

static LIST_HEAD(ended);	/* threads, the oldest first */
static LIST_HEAD(kept);		/* childless groups, the oldest first */
static LIST_HEAD(origins);	/* likewise, those with an origin */
static LIST_HEAD(due);		/* records to fold as soon as may be */
static LIST_HEAD(pinned);	/* due records that a reader has pinned */
static unsigned int ended_count, kept_count, origins_count, due_count;
static unsigned int pinned_count, newly_pinned;	/* in the last pass; in this */
static bool kept_too_many;
static u32 tags_epoch;
static unsigned long trimmed_at;
static bool catching_up;

void tw_fold_hold(void)
{
	tw_fold_renew();
	if (!atomic_read(&holds))
		WRITE_ONCE(held_since, jiffies);
	/* Pairs with smp_rmb() in held(), which must not see the older times. */
	smp_wmb();
	atomic_inc(&holds);
}

void tw_fold_renew(void)
{
	WRITE_ONCE(read_at, jiffies);
}

/* The worker gets its turn before the reader's next snapshot. */
void tw_fold_release(void)
{
	if (atomic_dec_and_test(&holds) && READ_ONCE(put_off))
		tw_worker_kick();
}

unsigned long tw_fold_broken_holds(enum tw_hold_end why)
{
	return READ_ONCE(broken_holds[why]);
}

unsigned long tw_fold_generation(void)
{
	/* With the barriers in fold(), this orders it with the tables' rows. */
	smp_rmb();
	return READ_ONCE(generation);
}

/* Take a record off whichever list it is on. */
static void dequeue(struct tw_record *record)
{
	if (list_empty(&record->queue))
		return;
	list_del_init(&record->queue);
	if (record->due) {
		due_count--;
	} else if (tw_is_thread(record)) {
		ended_count--;
	} else if (tw_has_origin(record)) {
		origins_count--;
		record->quota->idle_origins--;
	} else {
		kept_count--;
		record->quota->idle_groups--;
	}
	record->due = false;
}

static void make_due(struct tw_record *record)
{
	dequeue(record);
	record->due = true;
	list_add_tail(&record->queue, &due);
	due_count++;
}

static bool is_one_origin_too_many(struct tw_record *record)
{
	unsigned int weight = tw_group_of(record)->key.origin.ancestors[0] ? 2 : 1;

	return weight * origins_count > IDLE_ORIGINS ||
	       weight * record->quota->idle_origins > IDLE_ORIGINS_PER_USER;
}

static void keep_origin(struct tw_record *record)
{
	tw_group_of(record)->emptied_at = jiffies;
	list_add_tail(&record->queue, &origins);
	origins_count++;
	record->quota->idle_origins++;
	if (is_one_origin_too_many(record))
		kept_too_many = true;
}

static bool is_expired(struct tw_record *origin)
{
	return time_after(jiffies, tw_group_of(origin)->emptied_at + ORIGIN_LIFE);
}

/* A program or an owner may get new children, so it is worth keeping. */
static void group_emptied(struct tw_record *record)
{
	if (record->kind == TW_PROCESS || tw_tag_is_closed(record->tag)) {
		make_due(record);
		return;
	}
	dequeue(record);
	if (tw_has_origin(record)) {
		keep_origin(record);
		return;
	}
	list_add_tail(&record->queue, &kept);
	kept_count++;
	record->quota->idle_groups++;
	if (kept_count > IDLE_GROUPS ||
	    record->quota->idle_groups > IDLE_GROUPS_PER_USER)
		kept_too_many = true;
}

/* Preemption is off, so that no whole snapshot can fall within one fold. */
static bool fold(struct tw_record *record)
{
	struct tw_group *into = record->into;
	bool unlinked;
	int i;

	preempt_disable();
	WRITE_ONCE(generation, generation + 1);
	/* Both barriers pair with the one in tw_fold_generation(). */
	smp_wmb();
	unlinked = tw_tree_unlink(record);
	if (unlinked) {
		raw_spin_lock_irq(&into->lock);
		for (i = 0; i < TW_TOTALS; i++)
			into->record.totals[i] += record->totals[i];
		raw_spin_unlock_irq(&into->lock);
		tw_rows_fold(record, &into->record);
		if (!tw_is_thread(record))
			tw_details_fold(tw_group_of(record), into);
	}
	/* See above. */
	smp_wmb();
	WRITE_ONCE(generation, generation + 1);
	preempt_enable();
	if (!unlinked)
		return false;

	dequeue(record);
	tw_record_free(record);
	if (tw_tree_drop_child(into))
		group_emptied(&into->record);
	return true;
}

static bool short_of_records(struct tw_quota *quota)
{
	return tw_pool_tight(TW_POOL_THREADS, quota) ||
	       tw_pool_tight(TW_POOL_GROUPS, quota) ||
	       tw_pool_tight(TW_POOL_BLOCKS, quota);
}

static void choose_threads(void)
{
	u64 now = tw_clock_read(), linger = (u64)READ_ONCE(tw_params.linger) * NSEC_PER_SEC;
	struct tw_record *record, *next;

	list_for_each_entry_safe(record, next, &ended, queue)
		if (ended_count > LINGERING || tw_thread_of(record)->last + linger <= now ||
		    short_of_records(record->quota))
			make_due(record);
}

/* Whoever holds a tag open has yet to read its totals. */
static bool is_awaited(struct tw_record *record)
{
	return record->kind == TW_OWNER && record->tag && !tw_tag_is_closed(record->tag);
}

static void choose_origins(void)
{
	struct tw_record *record, *next;

	list_for_each_entry_safe(record, next, &origins, queue) {
		if (READ_ONCE(tw_group_of(record)->children))
			dequeue(record);
		else if (is_expired(record) || is_one_origin_too_many(record) ||
			 tw_tag_is_closed(record->tag) || short_of_records(record->quota))
			make_due(record);
	}
}

static void choose_groups(void)
{
	u32 epoch = READ_ONCE(tw_tags_epoch);
	struct tw_record *record, *next;
	unsigned int evicted = 0;

	if (!kept_too_many && epoch == tags_epoch &&
	    (list_empty(&origins) ||
	     !is_expired(list_first_entry(&origins, struct tw_record, queue))) &&
	    !tw_pool_tight(TW_POOL_GROUPS, NULL) && !tw_pool_tight(TW_POOL_BLOCKS, NULL))
		return;
	kept_too_many = false;
	tags_epoch = epoch;
	choose_origins();
	list_for_each_entry_safe(record, next, &kept, queue) {
		if (READ_ONCE(tw_group_of(record)->children))
			dequeue(record);
		else if (is_awaited(record))
			continue;
		else if (kept_count > IDLE_GROUPS || tw_tag_is_closed(record->tag) ||
			 record->quota->idle_groups > IDLE_GROUPS_PER_USER ||
			 (short_of_records(record->quota) && evicted++ < BATCH / 8))
			make_due(record);
	}
}

static bool is_group_short_of_details(struct tw_record *record, void *unused)
{
	return !tw_is_thread(record) && tw_pool_tight(TW_POOL_DETAILS, record->quota);
}

/* Make room for the next incident, at the cost of those who have used it up. */
static void trim_details(void)
{
	struct tw_cursor cursor;
	struct tw_record *record;

	if (jiffies - trimmed_at < HZ || !tw_pool_was_tight(TW_POOL_DETAILS))
		return;
	tw_cursor_init(&cursor);
	while ((record = tw_cursor_next(&cursor, is_group_short_of_details, NULL)))
		tw_details_trim(tw_group_of(record));
	trimmed_at = jiffies;
}

/* Once a hold has been broken, all that is due is folded in one go. */
static bool break_hold(enum tw_hold_end why)
{
	WRITE_ONCE(broken_holds[why], broken_holds[why] + 1);
	catching_up = true;
	return false;
}

static bool held(void)
{
	if (!atomic_read(&holds) || catching_up)
		return false;
	/* Pairs with smp_wmb() in tw_fold_hold(). */
	smp_rmb();
	if (short_of_records(NULL) || due_count >= pinned_count + MAX_BACKLOG)
		return break_hold(TW_HOLD_OVERRULED);
	if (time_after(jiffies, READ_ONCE(read_at) + MAX_PAUSE) ||
	    time_after(jiffies, READ_ONCE(held_since) + MAX_HOLD))
		return break_hold(TW_HOLD_EXPIRED);
	WRITE_ONCE(put_off, true);
	return true;
}

bool tw_fold_some(void)
{
	unsigned int steps;

	ended_count += tw_tree_take_retired(&ended);
	choose_threads();
	choose_groups();
	trim_details();

	WRITE_ONCE(put_off, false);
	for (steps = 0; !list_empty(&due) && !held(); steps++) {
		struct tw_record *record = list_first_entry(&due, struct tw_record,
							    queue);

		if (steps == BATCH)
			return true;
		if (!tw_is_thread(record) && READ_ONCE(tw_group_of(record)->children)) {
			dequeue(record);
		} else if (READ_ONCE(record->pins) || !fold(record)) {
			list_move_tail(&record->queue, &pinned);
			newly_pinned++;
		}
	}
	if (list_empty(&due)) {
		list_splice_init(&pinned, &due);
		pinned_count = newly_pinned;
		newly_pinned = 0;
		catching_up = false;
		/* A hold has cost nothing for as long as nothing is due. */
		WRITE_ONCE(held_since, jiffies);
	}
	return false;
}
