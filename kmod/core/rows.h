/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record's counter rows: a small hash that only the record's writer changes.
 * Rows are never removed before the record is, so a reader needs no lock.
 */
#ifndef TW_ROWS_H
#define TW_ROWS_H

#include "core/record.h"

#define TW_BLOCK_ROWS 7

/* Rows come from their pool a block at a time. One more word would cost a cache line. */
struct tw_block {
	struct tw_row rows[TW_BLOCK_ROWS];
	/* The next block's address, plus the rows in use here. The record's writer sets it. */
	unsigned long link;
};

#define TW_BLOCK_USED_MASK 7UL

static inline struct tw_block *tw_block_next(const struct tw_block *block)
{
	return (struct tw_block *)(READ_ONCE(block->link) & ~TW_BLOCK_USED_MASK);
}

static inline unsigned int tw_block_used(const struct tw_block *block)
{
	BUILD_BUG_ON(TW_BLOCK_ROWS > TW_BLOCK_USED_MASK);
	return READ_ONCE(block->link) & TW_BLOCK_USED_MASK;
}

enum tw_row_type {
	TW_ROW_CALL,		/* its key is just the call */
	TW_ROW_ERROR,
	TW_ROW_IRQ,
	TW_ROW_NODE,
	TW_ROW_DISK,
};

/* The qualifier is an error's call, an interrupt's state or a disk's operation. */
static inline u64 tw_row_key(enum tw_row_type type, u16 qualifier, u32 number)
{
	return (u64)type << 48 | (u64)qualifier << 32 | number;
}

/*
 * Some bits of a name's hash, to add to a key. They tell a line's handlers apart.
 * A driver's name may be unterminated, so only what a row keeps of it is read.
 */
static inline u64 tw_row_key_of_name(const char *name)
{
	const char *end = name + sizeof(((struct tw_row *)NULL)->name) - 1;
	u64 hash = 0;

	while (name < end && *name)
		hash = (hash + (u8)*name++) * 0x9e3779b97f4a7c15ULL;
	return hash >> 51 << 51;
}

/*
 * A device as a row's number, or the reverse. The low bits choose the bucket, and
 * the minors of SCSI and virtio disks are all multiples of 16.
 */
static inline u32 tw_row_spread_device(u32 dev)
{
	return dev ^ (dev / TW_ROW_BUCKETS % TW_ROW_BUCKETS);
}

#define tw_key_type(key) ((enum tw_row_type)((key) >> 48 & 7))
#define tw_row_type(row) tw_key_type((row)->key)
#define tw_key_qualifier(key) ((u16)((key) >> 32))
#define tw_row_qualifier(row) tw_key_qualifier((row)->key)
#define tw_row_number(row) ((u32)(row)->key)

/* The number in a spill row of interrupts, nodes or disks. */
#define TW_ROW_UNKNOWN (~0U)

void tw_rows_init(struct tw_record *record);
struct tw_row *tw_row_add(struct tw_record *record, u64 key);

static inline struct tw_row *tw_row_find(struct tw_record *record, u64 key)
{
	struct tw_row *row = record->buckets[key % TW_ROW_BUCKETS];

	while (likely(row) && unlikely(row->key != key))
		row = row->next;
	return row;
}

/* Find or add. With no room, an error gets NULL and the others a spill row. */
static inline struct tw_row *tw_row_get(struct tw_record *record, u64 key)
{
	return tw_row_find(record, key) ?: tw_row_add(record, key);
}

/* One call has taken @ns from its entry to its exit. */
static inline void tw_row_note_length(struct tw_row *row, u64 ns)
{
	if (unlikely(ns > row->longest_ns))
		row->longest_ns = ns;
}

void tw_rows_fold(struct tw_record *from, struct tw_record *to);
void tw_rows_free(struct tw_record *record);

#endif
