// SPDX-License-Identifier: GPL-2.0
/*
 * Applies changes to the text of the tables before. Rows that have not changed are
 * copied in bulk, and are split into cells only if someone reads them.
 */
#include <stdlib.h>

#include "collect/changes.h"
#include "collect/parse.h"

/* A table as text: a line for the header and each row, with one space between fields. */
struct sheet {
	char *name;
	size_t nr_columns, nr_lines, room;
	struct strbuf text;
	uint32_t *ends;			/* of each line, after its newline */
};

struct column {
	struct strbuf words;
	const char *next;		/* in words */
	enum edit_kind kind;		/* of the edit in force, */
	uint64_t number;
	const char *text;
	size_t length;
	uint64_t repeats;		/* and how many more rows it is for */
	uint64_t added;
};

struct changes {
	struct vec sheets;		/* of the latest whole snapshot */
	struct place place;
	uint64_t bytes;			/* of all whole snapshots */

	/* The snapshot that is being read. Its last sheet is still to be filled. */
	struct vec new_sheets;
	struct place new_place;
	uint64_t total_rows, total_fields, total_bytes, total_words;
	struct strbuf rows;
	struct column columns[TABLE_MAX_COLUMNS];
	const struct sheet *old;	/* the last sheet's, or NULL */
	struct strbuf line;
};

static void release_sheets(struct vec *sheets)
{
	struct sheet *sheet;

	vec_for_each(sheet, sheets) {
		free(sheet->name);
		free(sheet->ends);
		strbuf_release(&sheet->text);
	}
	vec_free_all(sheets);
}

static void clear_words(struct changes *changes)
{
	const struct sheet *sheet = vec_at(&changes->new_sheets, changes->new_sheets.count - 1);

	strbuf_release(&changes->rows);
	for (size_t i = 0; sheet && i < sheet->nr_columns; i++) {
		strbuf_release(&changes->columns[i].words);
		memset(&changes->columns[i], 0, sizeof(changes->columns[i]));
	}
}

struct changes *changes_new(void)
{
	return xzalloc(sizeof(struct changes));
}

void changes_free(struct changes *changes)
{
	if (!changes)
		return;
	clear_words(changes);
	release_sheets(&changes->sheets);
	release_sheets(&changes->new_sheets);
	strbuf_release(&changes->line);
	free(changes);
}

/* Reads digits, modulo 2^64, and returns false if there are none. */
static bool read_number(const char **at, uint64_t *number)
{
	const char *start = *at;

	for (*number = 0; **at >= '0' && **at <= '9'; ++*at)
		*number = 10 * *number + **at - '0';
	return *at > start;
}

bool changes_parse_heading(const char *line, struct place *place)
{
	if (!starts_with(line, CHANGES_HEADING))
		return false;
	line += strlen(CHANGES_HEADING);
	return read_number(&line, &place->run) && *line++ == ' ' &&
	       read_number(&line, &place->step) && streq(line, "]");
}

bool changes_begin(struct changes *changes, const struct place *place)
{
	clear_words(changes);
	release_sheets(&changes->new_sheets);
	changes->new_place = *place;
	changes->total_rows = 0;
	changes->total_fields = 0;
	changes->total_bytes = 0;
	changes->total_words = 0;
	return !place->step || (changes->sheets.count && place->run == changes->place.run &&
				place->step == changes->place.step + 1);
}

static size_t line_start(const struct sheet *sheet, size_t line)
{
	return line ? sheet->ends[line - 1] : 0;
}

static void reserve_lines(struct sheet *sheet, size_t count)
{
	if (sheet->nr_lines + count <= sheet->room)
		return;
	sheet->room = max_u64(sheet->nr_lines + count, 2 * sheet->room);
	sheet->ends = xreallocarray(sheet->ends, sheet->room, sizeof(*sheet->ends));
}

static int add_text(struct changes *changes, struct sheet *sheet, const char *text,
		    size_t length, struct error *error)
{
	changes->total_bytes += length;
	if (changes->total_bytes > (uint64_t)MAX_SNAPSHOT_MIB << 20)
		return fail(error, "a snapshot is over %d MiB, which is the limit",
			    MAX_SNAPSHOT_MIB);
	strbuf_add(&sheet->text, text, length);
	return 0;
}

static int copy_lines(struct changes *changes, struct sheet *sheet, size_t first,
		      size_t count, struct error *error)
{
	const struct sheet *old = changes->old;
	size_t start = line_start(old, first);

	reserve_lines(sheet, count);
	for (size_t i = first; i < first + count; i++)
		sheet->ends[sheet->nr_lines++] = old->ends[i] - start + sheet->text.length;
	return add_text(changes, sheet, old->text.text + start,
			line_start(old, first + count) - start, error);
}

/* Moves changes->line to the sheet, with a newline in place of its last space. */
static int end_line(struct changes *changes, struct sheet *sheet, struct error *error)
{
	struct strbuf *line = &changes->line;

	line->text[line->length - 1] = '\n';
	reserve_lines(sheet, 1);
	sheet->ends[sheet->nr_lines++] = sheet->text.length + line->length;
	return add_text(changes, sheet, line->text, line->length, error);
}

/* Puts the column's next word in force. After the last, cells stay as they are. */
static bool next_edit(struct column *column)
{
	const char *at = column->next;
	bool negative;

	if (!*at++) {
		column->kind = EDIT_NONE;
		column->repeats = UINT64_MAX;
		return true;
	}
	if (*at == '*') {
		column->next = at + 1;
		return column->kind && read_number(&column->next, &column->repeats) &&
		       column->repeats && *column->next <= ' ';
	}
	column->repeats = 1;
	column->kind = *at == '-' || (*at >= '0' && *at <= '9') ? EDIT_ADD : *at++;
	switch (column->kind) {
	case EDIT_TEXT:
		column->text = at;
		column->next = strchrnul(at, ' ');
		column->length = column->next - at;
		return column->length;
	case EDIT_ADD:
	case EDIT_AS_ABOVE:
		negative = *at == '-';
		at += negative;
		read_number(&at, &column->number);
		column->number = negative ? -column->number : column->number;
		break;
	case EDIT_NONE:
	case EDIT_AS_LEFT:
		break;
	default:
		return false;
	}
	column->next = at;
	return *at <= ' ';
}

/* Appends the cell that the edit in force makes of the one from @base to @end. */
static bool edit_cell(struct column *column, uint64_t *left, const char *base,
		      const char *end, struct strbuf *line)
{
	uint64_t number;

	if (column->kind == EDIT_TEXT) {
		strbuf_add(line, column->text, column->length);
		return true;
	}
	if (!read_number(&base, &number) || base != end)
		return false;
	if (column->kind != EDIT_AS_LEFT)
		*left = column->number + (column->kind == EDIT_AS_ABOVE ? column->added : 0);
	column->added = *left;
	strbuf_put_u64(line, number + *left);
	return true;
}

/* Adds the row that the columns' next edits make of the line @base. */
static int edit_row(struct changes *changes, struct sheet *sheet, const char *base,
		    struct error *error)
{
	struct strbuf *line = &changes->line;
	const char *kept = base;	/* cells from here on are still to be copied */
	uint64_t left = 0;

	strbuf_truncate(line, 0);
	for (size_t i = 0; i < sheet->nr_columns; i++) {
		struct column *column = &changes->columns[i];
		const char *end = base;
		bool good = column->repeats || next_edit(column);

		while (*end > ' ')
			end++;
		column->repeats--;
		if (good && column->kind != EDIT_NONE) {
			strbuf_add(line, kept, base - kept);
			good = edit_cell(column, &left, base, end, line);
			kept = end;
		}
		if (!good)
			return fail(error, "column %zu of table '%s' has a change that does not fit row %zu",
				    i + 1, sheet->name, sheet->nr_lines);
		base = end + 1;
	}
	strbuf_add(line, kept, base - kept);
	return end_line(changes, sheet, error);
}

/* A new row is based on the one @back above it, and the first on one with no values. */
static int add_new_row(struct changes *changes, struct sheet *sheet, uint64_t back,
		       struct error *error)
{
	char blank[2 * TABLE_MAX_COLUMNS];

	if (back < sheet->nr_lines)
		return edit_row(changes, sheet,
				sheet->text.text + line_start(sheet, sheet->nr_lines - back), error);
	if (back > 1)
		return fail(error, "table '%s' refers to a row above its first", sheet->name);
	for (size_t i = 0; i < sheet->nr_columns; i++)
		memcpy(blank + 2 * i, "- ", 2);
	return edit_row(changes, sheet, blank, error);
}

static int count_rows(struct changes *changes, const struct sheet *sheet,
		      uint64_t count, struct error *error)
{
	if (count > parse_row_limit(sheet->name) - (sheet->nr_lines - 1))
		return fail(error, "table '%s' has over %zu rows, which is the limit",
			    sheet->name, parse_row_limit(sheet->name));
	changes->total_rows += count;
	changes->total_fields += count * sheet->nr_columns;
	if (changes->total_rows > MAX_SNAPSHOT_ROWS || changes->total_fields > MAX_SNAPSHOT_FIELDS)
		return fail(error, "a snapshot has over %d rows or %d fields, which is the limit",
			    MAX_SNAPSHOT_ROWS, MAX_SNAPSHOT_FIELDS);
	return 0;
}

/* Carries out one word of the line "rows". @next is the old sheet's next line. */
static int add_rows(struct changes *changes, struct sheet *sheet, char kind,
		    uint64_t count, size_t *next, struct error *error)
{
	const struct sheet *old = changes->old;
	size_t first = *next, left = old ? old->nr_lines - first : 0;
	int result;

	if (kind == '^')
		return count_rows(changes, sheet, 1, error) ?:
		       add_new_row(changes, sheet, count, error);
	if (kind != '+' && count > (kind == '<' ? first - 1 : left))
		return fail(error, "table '%s' refers to rows that it did not have", sheet->name);
	if (kind != '+')
		*next += kind == '<' ? -count : count;
	if (kind == '<' || kind == '>')
		return 0;
	result = count_rows(changes, sheet, count, error);
	if (kind == '=')
		return result ?: copy_lines(changes, sheet, first, count, error);
	for (size_t i = first; !result && i < first + count; i++)
		result = kind == '+' ? add_new_row(changes, sheet, 1, error) :
			 edit_row(changes, sheet, old->text.text + line_start(old, i), error);
	return result;
}

static int fill_sheet(struct changes *changes, struct error *error)
{
	struct sheet *sheet = vec_at(&changes->new_sheets, changes->new_sheets.count - 1);
	const char *at = strbuf_text(&changes->rows);
	size_t next = 1;
	int result = 0;

	if (!sheet)
		return 0;
	if (!sheet->nr_columns)
		return fail(error, "the new table '%s' has no columns", sheet->name);
	if (changes->old) {
		strbuf_reserve(&sheet->text, changes->old->text.length / 8 * 9);
		result = copy_lines(changes, sheet, 0, 1, error);
	}
	for (size_t i = 0; i < sheet->nr_columns; i++)
		changes->columns[i].next = strbuf_text(&changes->columns[i].words);
	while (!result && *at++) {
		char kind = *at++;
		uint64_t count;

		if (!kind || !strchr("=~+^<>", kind) || !read_number(&at, &count) || !count ||
		    *at > ' ')
			return fail(error, "the rows of table '%s' cannot be read", sheet->name);
		result = add_rows(changes, sheet, kind, count, &next, error);
	}
	for (size_t i = 0; !result && i < sheet->nr_columns; i++) {
		const struct column *column = &changes->columns[i];

		if (*column->next || (column->repeats && column->kind != EDIT_NONE))
			return fail(error, "column %zu of table '%s' has more changes than rows",
				    i + 1, sheet->name);
	}
	clear_words(changes);
	return result;
}

static int begin_sheet(struct changes *changes, const char *name, struct error *error)
{
	const struct sheet *old;
	struct sheet *sheet;

	if (fill_sheet(changes, error))
		return -1;
	if (changes->new_sheets.count >= MAX_TABLES)
		return fail(error, "a snapshot has over %d tables", MAX_TABLES);
	vec_for_each(old, &changes->sheets)
		if (streq(old->name, name))
			break;
	changes->old = changes->new_place.step ? old : NULL;
	sheet = vec_push(&changes->new_sheets, xzalloc(sizeof(*sheet)));
	sheet->name = xstrdup(name);
	sheet->nr_columns = changes->old ? old->nr_columns : 0;
	return 0;
}

static int set_columns(struct changes *changes, struct sheet *sheet, const char *names,
		       struct error *error)
{
	size_t count = 0;

	for (const char *at = names; *at; at++)
		count += *at == ' ';
	if (sheet->nr_lines || !count || count > TABLE_MAX_COLUMNS)
		return fail(error, "table '%s' must have one header, of up to %d columns",
			    sheet->name, TABLE_MAX_COLUMNS);
	clear_words(changes);
	changes->old = NULL;
	sheet->nr_columns = count;
	strbuf_truncate(&changes->line, 0);
	strbuf_printf(&changes->line, "%s ", names + 1);
	return end_line(changes, sheet, error);
}

/* Each word has one space before it, and only the bytes that a field may have. */
static bool are_words(const char *text)
{
	if (*text != ' ')
		return false;
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || (*text == ' ' && text[1] <= ' '))
			return false;
	return true;
}

int changes_take_line(struct changes *changes, const char *line, struct error *error)
{
	struct sheet *sheet = vec_at(&changes->new_sheets, changes->new_sheets.count - 1);
	const char *words = strchrnul(line, ' ');
	uint64_t column;

	changes->total_words += strlen(line);
	if (changes->total_words > (uint64_t)MAX_SNAPSHOT_MIB << 20)
		return fail(error, "a snapshot is over %d MiB, which is the limit",
			    MAX_SNAPSHOT_MIB);
	if (starts_with(line, "table "))
		return begin_sheet(changes, words + 1, error);
	if (!sheet || !are_words(words))
		return fail(error, "changes are words in ASCII after a line \"table\", one space apart; was it edited?");
	if (starts_with(line, "columns "))
		return set_columns(changes, sheet, words, error);
	if (starts_with(line, "rows "))
		strbuf_puts(&changes->rows, words);
	else if (read_number(&line, &column) && line == words && column - 1 < sheet->nr_columns)
		strbuf_puts(&changes->columns[column - 1].words, words);
	else
		return fail(error, "it names no column of table '%s'; was it wrapped?", sheet->name);
	return 0;
}

int changes_end(struct changes *changes, struct snapshot *snapshot, struct error *error)
{
	const struct sheet *sheet;

	if (fill_sheet(changes, error))
		return -1;
	vec_for_each(sheet, &changes->new_sheets) {
		struct strbuf text = STRBUF_INIT;
		struct table *table;

		/* The table pads its text, and would have to move it for that. */
		strbuf_reserve(&text, sheet->text.length + sizeof(uint64_t));
		strbuf_add(&text, sheet->text.text, sheet->text.length);
		table = table_parse_lazily(sheet->name, &text, error);
		if (!table)
			return -1;
		snapshot_add(snapshot, table);
	}
	release_sheets(&changes->sheets);
	changes->sheets = changes->new_sheets;
	changes->new_sheets = (struct vec) VEC_INIT;
	changes->place = changes->new_place;
	changes->bytes += changes->total_bytes;
	return 0;
}

uint64_t changes_bytes(const struct changes *changes)
{
	return changes->bytes;
}
