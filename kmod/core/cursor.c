// SPDX-License-Identifier: GPL-2.0
#include "core/cursor.h"
#include "core/tree.h"

/* How many records are passed in one hold of tw_tree_lock. */
#define STRIDE 16

static DEFINE_SPINLOCK(readers);

void tw_cursor_init(struct tw_cursor *cursor)
{
	cursor->at = NULL;
	cursor->done = false;
	cursor->last_serial = tw_tree_gather();
}

static void move_pin(struct tw_cursor *cursor, struct tw_record *record)
{
	if (cursor->at)
		cursor->at->pins--;
	cursor->at = record;
	if (record)
		record->pins++;
}

/* Pass a few records. Returns whether the walk has arrived, or ended. */
static bool stride(struct tw_cursor *cursor,
		   bool (*wanted)(struct tw_record *, void *), void *data)
{
	struct list_head *link = cursor->at ? &cursor->at->all : &tw_records;
	struct tw_record *record = NULL;
	bool arrived = false;
	int i;

	for (i = 0; i < STRIDE && !arrived; i++) {
		link = link->next;
		record = list_entry(link, struct tw_record, all);
		if (link == &tw_records || record->serial > cursor->last_serial)
			record = NULL;
		arrived = !record || wanted(record, data);
	}
	move_pin(cursor, record);
	return arrived;
}

/* However many readers there are, at most one contends with the probes. */
static void lock_tree(void)
	__acquires(&readers) __acquires(&tw_tree_lock)
{
	spin_lock(&readers);
	raw_spin_lock_irq(&tw_tree_lock);
}

static void unlock_tree(void)
	__releases(&tw_tree_lock) __releases(&readers)
{
	raw_spin_unlock_irq(&tw_tree_lock);
	spin_unlock(&readers);
}

struct tw_record *tw_cursor_next(struct tw_cursor *cursor,
				 bool (*wanted)(struct tw_record *, void *),
				 void *data)
{
	bool arrived = cursor->done;

	while (!arrived) {
		cond_resched();
		lock_tree();
		arrived = stride(cursor, wanted, data);
		unlock_tree();
	}
	cursor->done = !cursor->at;
	return cursor->at;
}

void tw_cursor_release(struct tw_cursor *cursor)
{
	lock_tree();
	move_pin(cursor, NULL);
	unlock_tree();
	cursor->done = true;
}
