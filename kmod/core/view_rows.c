// SPDX-License-Identifier: GPL-2.0
#include "core/rows.h"
#include "core/view_rows.h"

/* Each figure is one word that only grows, so the row needs no copy. */
const struct tw_row *tw_view_next_row(struct tw_record *record,
				      struct tw_row_cursor *cursor)
{
	if (!cursor->started) {
		cursor->started = true;
		cursor->block = READ_ONCE(record->blocks);
	}
	if (cursor->spills < TW_SPILLS)
		return &record->spills[cursor->spills++];
	while (cursor->block) {
		if (cursor->index < tw_block_used(cursor->block)) {
			/* Pairs with smp_wmb() in tw_row_add(). */
			smp_rmb();
			return &cursor->block->rows[cursor->index++];
		}
		cursor->block = tw_block_next(cursor->block);
		cursor->index = 0;
	}
	return NULL;
}

bool tw_view_next_detail(struct tw_group *group, enum tw_detail_table id,
			 struct tw_row_cursor *cursor, struct tw_detail *copy)
{
	struct tw_details *table = &group->details[id];
	struct list_head *link = &table->rows;
	struct tw_detail *row = NULL;

	raw_spin_lock_irq(&group->lock);
	/* Rows added from now on are left out, or churn would never let us end. */
	if (!cursor->started && table->count)
		cursor->last_id = list_entry(link->prev, struct tw_detail, list)->id;
	cursor->started = true;
	if (cursor->detail && cursor->removals == table->removals)
		link = &cursor->detail->list;
	for (link = link->next; link != &table->rows && !row; link = link->next) {
		row = list_entry(link, struct tw_detail, list);
		if (row->id <= cursor->id)
			row = NULL;
	}
	if (row && row->id > cursor->last_id)
		row = NULL;
	if (row) {
		*copy = *row;
		cursor->id = row->id;
		cursor->detail = row;
		cursor->removals = table->removals;
	}
	raw_spin_unlock_irq(&group->lock);
	return row;
}

void tw_view_rest(struct tw_group *group, enum tw_detail_table id,
		  struct tw_amount *rest)
{
	raw_spin_lock_irq(&group->lock);
	rest->count = group->details[id].rest_count;
	rest->ns = group->details[id].rest_ns;
	raw_spin_unlock_irq(&group->lock);
}
