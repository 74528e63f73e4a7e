// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as one table. The quick reader, which is for the module's own text,
 * must survive them, and find the same cells wherever the strict one succeeds.
 */
#include "tables.h"

static void check_same(const struct table *strict, const struct table *quick)
{
	if (!quick || quick->nr_rows != strict->nr_rows ||
	    quick->nr_columns != strict->nr_columns)
		abort();
	table_for_each(row, strict) {
		if (!table_same_row(strict, row, quick, row))
			abort();
		for (size_t i = 0; i < strict->nr_columns; i++)
			if (table_cell_u64(quick, row, i) !=
			    table_cell_u64(strict, row, i) ||
			    !streq(table_cell(quick, row, i),
				   cell_text(table_cells(strict, row), i)))
				abort();
	}
}

/* Rows that pass for the same are left out of a window's differences. */
static void check_neighbours(const struct table *table)
{
	for (size_t row = 1; row < table_rows(table); row++)
		for (size_t i = 0; i < table->nr_columns; i++)
			if (!streq(table_cell(table, row, i),
				   table_cell(table, row - 1, i)) &&
			    table_same_row(table, row, table, row - 1))
				abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct strbuf text = STRBUF_INIT;
	struct table *strict, *quick;
	struct error error;

	strbuf_add(&text, data, size);
	strict = table_parse("input", &text, 1, &error);
	strbuf_add(&text, data, size);
	quick = table_parse_lazily("input", &text, &error);
	if (strict)
		check_same(strict, quick);
	check_neighbours(quick);
	table_free(quick);
	check_table(strict);
	return 0;
}
