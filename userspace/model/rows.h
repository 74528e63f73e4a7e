/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lists of a struct usage, all handled alike: a shape tells which column of
 * which table each member of a row comes from, and how two rows combine.
 */
#ifndef TASKWHY_ROWS_H
#define TASKWHY_ROWS_H

#include "model/table.h"
#include "model/usage.h"
#include "util/map.h"

enum field_type {
	/* These tell rows apart. */
	FIELD_TEXT,
	FIELD_NUMBER,
	FIELD_STACK,
	/* These are combined. */
	FIELD_SUM,
	FIELD_LONGEST,
	FIELD_LATEST,
};

struct field {
	const char *column;
	size_t offset;
	enum field_type type;
	/* What stands for it in a merged row; NULL if a merge keeps it. */
	const char *merged;
};

#define MAX_FIELDS 20

/* The first field is the one that says "unattributed", if it is text. */
struct shape {
	const char *table;
	size_t size;			/* of a row */
	size_t list;			/* the offset of its list in a usage */
	size_t weight;			/* and of what ranks a row */
	size_t limit;			/* a list has under twice as many */
	const struct field *fields;
	size_t nr_fields;
};

union row {
	uint64_t key;
	struct call call;
	struct call_error error;
	struct interrupt interrupt;
	struct numa_node node;
	struct culprit culprit;
	struct wait_row wait;
	struct sample sample;
	struct call_target target;
};

/* The first are exact and kept by thread, the details estimated by process. */
enum {
	SHAPE_CALLS,
	SHAPE_ERRORS,
	SHAPE_INTERRUPTS,
	SHAPE_NODES,
	SHAPE_CULPRITS,
	SHAPE_WAITS,
	SHAPE_SAMPLES,
	SHAPE_TARGETS,
	NR_SHAPES,
	FIRST_DETAIL_SHAPE = SHAPE_CULPRITS
};

extern const struct shape shapes[NR_SHAPES];

#define row_member(type, row, offset) (*(type *)((char *)(row) + (offset)))
#define row_u64(row, offset) row_member(uint64_t, row, offset)
#define shape_list(shape, usage) (&row_member(struct vec, usage, (shape)->list))

#define shape_for_each(field, shape) \
	for (const struct field *field = (shape)->fields; \
	     field < (shape)->fields + (shape)->nr_fields; field++)

struct row_reader {
	const struct shape *shape;
	const struct table *table;
	const struct map *stacks;	/* by number */
	int columns[MAX_FIELDS];
};

void row_reader_init(struct row_reader *reader, const struct shape *shape,
		     const struct table *table, const struct map *stacks);
/* The text of @row stays the table's. */
void row_read(const struct row_reader *reader, size_t index, union row *row);
/* The same, but leaves the key as it is. */
void row_read_unkeyed(const struct row_reader *reader, size_t index,
		      union row *row);

/* Sets the key, after a change to what tells the row apart. */
void row_rekey(const struct shape *shape, void *row);
/* Blanks what a merge does not keep. */
void row_coarsen(const struct shape *shape, union row *row);
/* A row for what cannot be put down to anything, with no time yet. */
void row_unattributed(const struct shape *shape, union row *row);
/* One block to free: @size bytes that begin with a copy of @row, and its text. */
void *row_copy(const struct shape *shape, const void *row, size_t size);

/* Adds @row to its like in @list, or as a copy; merges rows if it gets long. */
void rows_add(const struct shape *shape, struct vec *list, const void *row);
void rows_sort(const struct shape *shape, struct vec *list);
/* Drops the rows with nothing in them. */
void rows_prune(const struct shape *shape, struct vec *list);
/*
 * Makes the members at @offset add up to no more than @limit, at the cost of
 * the largest. Returns what they lack of it.
 */
uint64_t rows_cap(struct vec *list, size_t offset, uint64_t limit);

#endif
