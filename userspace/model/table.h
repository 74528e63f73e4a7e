/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table: named columns and rows of text, in the syntax of the module's files.
 * The module's tables and the facts that collectors add are read alike.
 *
 * Reading is forgiving, since a recording may lack any table or column: a NULL
 * table has no rows, and a missing row, column or value reads as "" or 0. All
 * text is safe text (util/text.h) and lasts as long as the table.
 */
#ifndef TASKWHY_TABLE_H
#define TASKWHY_TABLE_H

#include "util/strbuf.h"
#include "util/vec.h"

#define TABLE_NO_ROW SIZE_MAX
#define TABLE_MAX_COLUMNS 256

struct table {
	char *name;
	size_t nr_columns, nr_rows;
	struct vec cells;	/* the header's, then row by row */
	struct vec storage;	/* what the cells point into */
	struct table_line *lines;	/* by row, if it was parsed */
};

static inline size_t table_rows(const struct table *table)
{
	return table ? table->nr_rows : 0;
}

#define table_for_each(row, table) \
	for (size_t row = 0; row < table_rows(table); row++)

/* By the column's name. */
const char *table_text(const struct table *table, size_t row, const char *name);
uint64_t table_u64(const struct table *table, size_t row, const char *name);

/* By the column's index, for long tables. It is -1 for a missing column. */
int table_column(const struct table *table, const char *name);
uint64_t table_cell_u64(const struct table *table, size_t row, int column);

/* Splits a row of a lazily parsed table into cells. Only table_cell() calls it. */
void table_split(const struct table *table, size_t row);

static inline const char *table_cell(const struct table *table, size_t row,
				     int column)
{
	void **cell;

	if (column < 0 || row >= table_rows(table))
		return "";
	cell = &table->cells.items[(row + 1) * table->nr_columns + column];
	if (!*cell)
		table_split(table, row);
	return *cell;
}

/* The cells of a row, which must exist: quicker for reading many of its columns. */
struct cells {
	void *const *items;
};

struct cells table_cells(const struct table *table, size_t row);

static inline const char *cell_text(struct cells cells, int column)
{
	return column < 0 ? "" : cells.items[column];
}

static inline uint64_t leading_u64(const char *digit)
{
	uint64_t value = 0;

	for (uint64_t next; (next = (uint64_t)*digit - '0') < 10; digit++)
		value = 10 * value + next;
	return value;
}

static inline uint64_t cell_u64(struct cells cells, int column)
{
	return column < 0 ? 0 : leading_u64(cells.items[column]);
}

/* True only if both rows were parsed from the same text. */
bool table_same_row(const struct table *a, size_t row_a, const struct table *b,
		    size_t row_b);

/* Rows with the same hash have the same cells. It does not split the row. */
uint64_t table_row_hash(const struct table *table, size_t row);

/* By row of @table, whether @other has one that was parsed from the same text; to free. */
bool *table_unchanged_rows(const struct table *table, const struct table *other);

/* The first row with that value in the column @name, or TABLE_NO_ROW. */
size_t table_find(const struct table *table, const char *name,
		  const char *value);
size_t table_find_u64(const struct table *table, const char *name,
		      uint64_t value);

/* In a table of the columns "name" and "value", the value of @name. */
const char *table_value(const struct table *table, const char *name);
uint64_t table_value_u64(const struct table *table, const char *name);

/*
 * Building. @columns are names split by spaces. Cells are put one by one, and
 * a row ends with its last column. table_put() takes any bytes, and "" for no
 * value; table_put_safe() takes what came from another table.
 */
struct table *table_new(const char *name, const char *columns);
void table_put(struct table *table, const char *bytes);
void table_put_safe(struct table *table, const char *text);
void table_put_u64(struct table *table, uint64_t value);
/* A whole row of a table of "name value". */
void table_set(struct table *table, const char *name, const char *bytes);
void table_set_u64(struct table *table, const char *name, uint64_t value);

/*
 * Parses a header line and rows, and takes over the text, which leaves @text
 * empty. @line is the number of its first line, for errors. NULL on failure.
 */
struct table *table_parse(const char *name, struct strbuf *text, size_t line,
			  struct error *error);
/*
 * The same for text from the module itself, which needs no check. A row is then
 * split only when it is read: on a large node most never are.
 */
struct table *table_parse_lazily(const char *name, struct strbuf *text,
				 struct error *error);
/* Appends what table_parse() reads. */
void table_format(const struct table *table, struct strbuf *out);
/* The same for one cell. A "[" in the @first of a line would begin a recording's table. */
void table_format_cell(const char *cell, bool first, struct strbuf *out);
struct table *table_copy(const struct table *table);
/* A table of the same name and columns, with no rows. */
struct table *table_copy_header(const struct table *table);
void table_free(struct table *table);

#endif
