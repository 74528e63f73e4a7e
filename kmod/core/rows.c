// SPDX-License-Identifier: GPL-2.0
#include "core/calls.h"
#include "core/pool.h"
#include "core/rows.h"

/*
 * A program can make up most pairs of call and errno. With a row for each, its
 * buckets would take long to search, and minutes to fold with preemption off.
 */
#define MAX_ERROR_ROWS 1024

void tw_rows_init(struct tw_record *record)
{
	struct tw_row *spills = record->spills;

	spills[TW_SPILL_CALLS].key = TW_CALL_OVERFLOW;
	spills[TW_SPILL_IRQS].key = tw_row_key(TW_ROW_IRQ, TW_IRQ, TW_ROW_UNKNOWN);
	spills[TW_SPILL_SOFTIRQS].key = tw_row_key(TW_ROW_IRQ, TW_SOFTIRQ, TW_ROW_UNKNOWN);
	spills[TW_SPILL_NODES].key = tw_row_key(TW_ROW_NODE, 0, TW_ROW_UNKNOWN);
	spills[TW_SPILL_DISKS].key = tw_row_key(TW_ROW_DISK, 0, TW_ROW_UNKNOWN);
}

/* An error needs no spill row, as its call's row counts it too. */
static struct tw_row *spill_for(struct tw_record *record, u64 key)
{
	switch (tw_key_type(key)) {
	case TW_ROW_CALL:
		return &record->spills[TW_SPILL_CALLS];
	case TW_ROW_IRQ:
		return &record->spills[tw_key_qualifier(key) == TW_IRQ ?
				       TW_SPILL_IRQS : TW_SPILL_SOFTIRQS];
	case TW_ROW_NODE:
		return &record->spills[TW_SPILL_NODES];
	case TW_ROW_DISK:
		return &record->spills[TW_SPILL_DISKS];
	default:
		return NULL;
	}
}

/* The only lock that a system call can meet, once for every few new rows. */
static struct tw_block *add_block(struct tw_record *record)
{
	struct tw_block *block;

	if (tw_just_refused(record->refused_at))
		return NULL;
	block = tw_pool_get(TW_POOL_BLOCKS, record->quota);
	if (!block) {
		record->refused_at = jiffies;
		return NULL;
	}
	block->link = (unsigned long)record->blocks;
	/* Pairs with the dependent loads in tw_view_next_row(). */
	smp_wmb();
	WRITE_ONCE(record->blocks, block);
	return block;
}

struct tw_row *tw_row_add(struct tw_record *record, u64 key)
{
	struct tw_row **link = &record->buckets[key % TW_ROW_BUCKETS];
	struct tw_block *block = record->blocks;
	bool is_error = tw_key_type(key) == TW_ROW_ERROR;
	struct tw_row *row;

	if (is_error && record->error_rows == MAX_ERROR_ROWS)
		return NULL;
	if (!block || tw_block_used(block) == TW_BLOCK_ROWS)
		block = add_block(record);
	WRITE_ONCE(record->row_types, record->row_types | BIT(tw_key_type(key)));
	if (!block)
		return spill_for(record, key);

	record->error_rows += is_error;
	row = &block->rows[tw_block_used(block)];
	memset(row, 0, sizeof(*row));
	row->key = key;
	/* Calls go first, so that a card's many interrupts do not slow them. */
	while (key >= TW_CALLS && *link)
		link = &(*link)->next;
	row->next = *link;
	*link = row;
	/* Pairs with smp_rmb() in tw_view_next_row(). */
	smp_wmb();
	WRITE_ONCE(block->link, block->link + 1);
	return row;
}

static void fold_row(const struct tw_row *from, struct tw_row *to)
{
	if (!to)
		return;
	to->count += from->count;
	to->cpu_ns += from->cpu_ns;
	if (tw_row_type(from) == TW_ROW_IRQ) {
		memcpy(to->name, from->name, sizeof(to->name));
		return;
	}
	to->returned += from->returned;
	to->errors += from->errors;
	to->blocked_ns += from->blocked_ns;
	to->runqueue_ns += from->runqueue_ns;
	to->longest_ns = max(to->longest_ns, from->longest_ns);
}

void tw_rows_fold(struct tw_record *from, struct tw_record *to)
{
	struct tw_block *block;
	struct tw_row *row;
	int i;

	WRITE_ONCE(to->row_types, to->row_types | from->row_types);
	for (i = 0; i < TW_SPILLS; i++)
		fold_row(&from->spills[i], &to->spills[i]);
	/* The common case, a process's first thread, needs no more room. */
	if (!to->blocks && to->quota == from->quota) {
		memcpy(to->buckets, from->buckets, sizeof(to->buckets));
		to->error_rows = from->error_rows;
		WRITE_ONCE(to->blocks, from->blocks);
		from->blocks = NULL;
	}
	for (block = from->blocks; block; block = tw_block_next(block))
		for (row = block->rows; row < block->rows + tw_block_used(block); row++)
			fold_row(row, tw_row_get(to, row->key));
}

void tw_rows_free(struct tw_record *record)
{
	while (record->blocks) {
		struct tw_block *block = record->blocks;

		record->blocks = tw_block_next(block);
		tw_pool_put(TW_POOL_BLOCKS, record->quota, block);
	}
}
