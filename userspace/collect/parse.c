// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "collect/parse.h"
#include "collect/recorder.h"

#define MAX_STRAY_LINES		10000
/* Each of a run's 120 snapshots may be its first again, at 200 times its packed size. */
#define MAX_GROWTH		24000
#define GROWTH_FROM		(32 << 20)

#define DIGITS		"0123456789"
#define NAME_LETTERS	"abcdefghijklmnopqrstuvwxyz_"

/* The table whose lines are being gathered. */
struct draft {
	char name[64];
	struct strbuf text;
	size_t first_line;
	size_t nr_columns, rows_left;
	uint64_t total_bytes, total_rows, total_fields;	/* of the snapshot so far */
};

static bool is_numeric_column(const char *name)
{
	static const char *const names[] = {
		"serial", "into", "pid", "tid", "row", "count", "errors",
		"voluntary", "involuntary", "minor", "major", "stack"
	};
	const char *suffix = strrchr(name, '_');

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (streq(name, names[i]))
			return true;
	return suffix && streq(suffix, "_ns");
}

static int check_numbers(const struct table *table, size_t column,
			 struct error *error)
{
	table_for_each(row, table) {
		const char *cell = table_cell(table, row, column), *end = cell;

		while (*end >= '0' && *end <= '9')
			end++;
		if (*end || end - cell > 20)
			return fail(error,
				    "row %zu of table '%s' has '%.40s' for %s, which is not a whole number",
				    row + 1, table->name, cell,
				    (char *)table->cells.items[column]);
	}
	return 0;
}

static int check_tasks(const struct table *tasks, struct error *error)
{
	static const char *const needed[] = {
		"serial", "into", "kind", "pid", "state", "age_ns", "user_ns",
		"runqueue_ns", "blocked_ns", "comm"
	};

	for (size_t i = 0; tasks && i < ARRAY_SIZE(needed); i++)
		if (table_column(tasks, needed[i]) < 0)
			return fail(error, "table 'tasks' has no column %s; was its header wrapped or cut?",
				    needed[i]);
	return 0;
}

/* Refuses what would otherwise be read as zeroes, without a word. */
static int check_table(const struct table *table, struct error *error)
{
	if (!is_module_table(table->name))
		return 0;
	if (streq(table->name, "tasks") && check_tasks(table, error))
		return -1;
	for (size_t i = 0; i < table->nr_columns; i++)
		if (is_numeric_column(table->cells.items[i]) &&
		    check_numbers(table, i, error))
			return -1;
	return 0;
}

static int finish_table(struct draft *draft, struct snapshot *snapshot,
			struct error *error)
{
	struct table *table;

	if (!*draft->name)
		return 0;
	if (snapshot->tables.count >= MAX_TABLES)
		return fail(error, "line %zu: a snapshot has over %d tables",
			    draft->first_line, MAX_TABLES);
	table = table_parse(draft->name, &draft->text, draft->first_line, error);
	*draft->name = '\0';
	draft->nr_columns = 0;
	return table ? check_table(snapshot_add(snapshot, table), error) : -1;
}

static size_t count_words(const char *line)
{
	size_t count = 0;

	for (; *line; line += strspn(line, " \t"), count++)
		line += strcspn(line, " \t");
	return count;
}

size_t parse_row_limit(const char *table)
{
	return streq(table, "syscalls") || streq(table, "errors") ||
	       streq(table, "interrupts") || streq(table, "nodes") ?
	       MAX_SNAPSHOT_ROWS : MAX_TABLE_ROWS;
}

static int check_limits(struct draft *draft, const struct lines *lines,
			struct error *error)
{
	draft->total_bytes += lines->length + 1;
	if (draft->total_bytes > (uint64_t)MAX_SNAPSHOT_MIB << 20)
		return fail(error, "line %zu: a snapshot is over %d MiB, which is the limit",
			    lines->number, MAX_SNAPSHOT_MIB);
	if (!lines->length)
		return 0;
	if (!draft->nr_columns) {
		draft->nr_columns = count_words(lines->line);
		draft->rows_left = parse_row_limit(draft->name);
		return 0;
	}
	if (!draft->rows_left--)
		return fail(error, "line %zu: table '%s' has over %zu rows, which is the limit",
			    lines->number, draft->name, parse_row_limit(draft->name));
	if (++draft->total_rows > MAX_SNAPSHOT_ROWS)
		return fail(error, "line %zu: a snapshot has over %d rows, which is the limit",
			    lines->number, MAX_SNAPSHOT_ROWS);
	draft->total_fields += draft->nr_columns;
	if (draft->total_fields > MAX_SNAPSHOT_FIELDS)
		return fail(error, "line %zu: a snapshot has over %d fields, which is the limit",
			    lines->number, MAX_SNAPSHOT_FIELDS);
	return 0;
}

static int add_line(struct draft *draft, const struct lines *lines,
		    struct error *error)
{
	if (check_limits(draft, lines, error))
		return -1;
	strbuf_add(&draft->text, lines->line, lines->length);
	strbuf_putc(&draft->text, '\n');
	return 0;
}

static void strip_prefix(struct lines *lines, const struct prefix *prefix)
{
	lines->line += prefix->length;
	lines->length -= prefix->length;
}

/* For each line of a table: two nodes' tables must not be taken for two moments'. */
static int check_node(struct parser *parser, const struct prefix *prefix,
		      struct error *error)
{
	const char *node = *prefix->node ? prefix->node : parser->banner;

	if (!*parser->node)
		strcpy(parser->node, node);
	if (!*node || streq(node, parser->node))
		return 0;
	return fail(error,
		    "line %zu: the lines of several nodes are mixed, '%s' and '%s'; put each node's in a file of its own ('dshbak -d DIRECTORY' does), and 'taskwhy compare' compares them",
		    parser->lines->number, parser->node, node);
}

/* dshbak's rule has 16 dashes, and clush's 15. */
static void follow_banner(struct parser *parser)
{
	const struct lines *lines = parser->lines;

	if ((lines->length == 15 || lines->length == 16) &&
	    strspn(lines->line, "-") == lines->length)
		parser->rules++;
	else if (parser->rules % 2 && lines->length < sizeof(parser->banner))
		strcpy(parser->banner, lines->line);
}

static int read_header(struct parser *parser, struct error *error)
{
	const char *line = parser->lines->line;
	char *end;
	long format = strtol(line + strlen(RECORDING_MAGIC), &end, 10);

	if (format > FORMAT_COMPACT)
		return fail(error,
			    "it is a recording of format %ld, and taskwhy %s reads formats 1 to %d; use a newer taskwhy",
			    format, TASKWHY_VERSION, FORMAT_COMPACT);
	if (format < 1)
		return fail(error, "line %zu gives no format after '%s'",
			    parser->lines->number, RECORDING_MAGIC);
	parser->recording = true;
	parser->compact = format == FORMAT_COMPACT;
	parser->rotates = streq(end, RECORDING_ROTATES);
	return 0;
}

static int begin_recorded_table(struct draft *draft, const struct lines *lines,
				struct error *error)
{
	if (lines->length < 3 || lines->length > sizeof(draft->name) ||
	    lines->line[lines->length - 1] != ']' ||
	    strlen(lines->line) != lines->length)
		return fail(error, "line %zu should be a table's name in brackets",
			    lines->number);
	*(char *)mempcpy(draft->name, lines->line + 1, lines->length - 2) = '\0';
	draft->first_line = lines->number + 1;
	return 0;
}

static int next_recorded_line(struct parser *parser, struct error *error)
{
	int result = lines_next(parser->lines, error);
	struct prefix prefix;

	if (result <= 0 || !parser->prefixed)
		return result;
	prefix = line_prefix(parser->lines->line);
	strip_prefix(parser->lines, &prefix);
	return check_node(parser, &prefix, error) ?: 1;
}

/* A few words of changes could make a million rows, over and over. */
static int check_growth(const struct parser *parser, struct error *error)
{
	const struct lines *lines = parser->lines;
	uint64_t bytes = changes_bytes(parser->changes);
	/* After damage, @lines has counted only from there. */
	off_t offset = lseek(lines->fd, 0, SEEK_CUR);

	if (bytes > GROWTH_FROM &&
	    bytes / MAX_GROWTH > (offset < 0 ? lines->packed_bytes : (uint64_t)offset))
		return fail(error,
			    "its tables come to over %d times its size, which is the limit; no recording's do",
			    MAX_GROWTH);
	return 0;
}

/* Reads the rest of a snapshot of format 2, from the line after the heading. */
static int parse_changes(struct parser *parser, struct snapshot *snapshot,
			 struct error *error)
{
	struct lines *lines = parser->lines;
	bool applies;
	int result;

	parser->changes = parser->changes ?: changes_new();
	applies = !parser->skims && changes_begin(parser->changes, &parser->place);
	parser->orphan = !parser->skims && !applies;
	while ((result = next_recorded_line(parser, error)) > 0 &&
	       !streq(lines->line, RECORDING_END))
		if (applies && lines->length &&
		    changes_take_line(parser->changes, lines->line, error))
			return fail(error, "line %zu: %s", lines->number, error->text);
	if (result <= 0)
		return result;
	/* The changes that follow would build on a damaged snapshot. */
	if (lines_check_member(lines, error))
		return -1;
	if (applies && changes_end(parser->changes, snapshot, error))
		return fail(error, "line %zu: %s", lines->number, error->text);
	return check_growth(parser, error) ?:
	       check_tasks(snapshot_table(snapshot, "tasks"), error) ?: 1;
}

/* Reads a recording's snapshot, from the line after its first to its end. */
static int parse_recorded(struct parser *parser, struct draft *draft,
			  struct snapshot *snapshot, struct error *error)
{
	struct lines *lines = parser->lines;
	int result;

	parser->place = (struct place) { 0, 0 };
	parser->orphan = false;
	while ((result = next_recorded_line(parser, error)) > 0) {
		bool changes = parser->compact &&
			       changes_parse_heading(lines->line, &parser->place);

		if (streq(lines->line, RECORDING_END) ||
		    (parser->first_table_only && *draft->name && *lines->line == '['))
			return finish_table(draft, snapshot, error) ?: 1;
		if (changes && parser->first_table_only)
			return 0;
		if (changes)
			result = finish_table(draft, snapshot, error) ?:
				 parse_changes(parser, snapshot, error);
		else if (*lines->line != '[' && *draft->name)
			result = add_line(draft, lines, error);
		else if (lines->length)
			result = finish_table(draft, snapshot, error) ?:
				 begin_recorded_table(draft, lines, error);
		if (changes && result > 0)
			return 1;
		if (changes || result < 0)
			break;
	}
	/* The last line may itself be cut anywhere. */
	parser->cut_short = lines->at_end;
	return parser->cut_short ? 0 : result;
}

static bool has_word(const char *line, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = line; (at = strstr(at, word)); at++)
		if ((at == line || strchr(" \t", at[-1])) &&
		    strchr(" \t", at[length]))
			return true;
	return false;
}

/* The module's table that @line is the header of, or NULL. */
static const char *header_of(const char *line)
{
	static const struct {
		const char *table, *column, *another;
	} signs[] = {
		{ "tasks", "serial", "into" },
		{ "switches", "serial", "voluntary" },
		{ "faults", "serial", "minor" },
		{ "syscalls", "serial", "errors" },
		{ "errors", "serial", "errno" },
		{ "interrupts", "serial", "number" },
		{ "nodes", "serial", "node" },
		{ "requests", "serial", "op" },
		{ "preemptions", "serial", "cause" },
		{ "waiting", "serial", "open" },
		{ "stalls", "stall", "class" },
		{ "deaths", "death", "signal" },
		{ "wakers", "serial", "waiters" },
		{ "origins", "serial", "ancestors" },
		{ "waits", "serial", "waker" },
		{ "samples", "serial", "function" },
		{ "targets", "serial", "target" },
		{ "stacks", "stack", "frames" },
		{ "status", "name", "value" },
	};

	if (line[strspn(line, NAME_LETTERS " \t")])
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (has_word(line, signs[i].column) &&
		    has_word(line, signs[i].another))
			return signs[i].table;
	return has_word(line, "serial") && has_word(line, "pid") ? "unknown" : NULL;
}

/* Tells a row from a prompt: it begins with a number, or in "status" is two words. */
static bool is_row(const char *line, const char *table)
{
	bool status = streq(table, "status");
	size_t length = strspn(line, status ? NAME_LETTERS : DIGITS);
	const char *rest = line + length + strspn(line + length, " \t");

	if (status)
		return length && rest > line + length && !strpbrk(rest, " \t");
	return length && strchr(" \t", line[length]);
}

/* Returns 1 if the line belongs to the next snapshot. */
static int take_pasted_line(struct parser *parser, struct draft *draft,
			    const struct prefix *prefix,
			    struct snapshot *snapshot, struct error *error)
{
	struct lines *lines = parser->lines;
	const char *table = header_of(lines->line);

	if (strlen(lines->line) != lines->length)
		return fail(error, "it is neither a recording nor text in ASCII or UTF-8");
	if ((table || is_row(lines->line, "")) && check_node(parser, prefix, error))
		return -1;
	if (*draft->name && !table &&
	    (!lines->length || is_row(lines->line, draft->name)))
		return add_line(draft, lines, error);
	if (finish_table(draft, snapshot, error))
		return -1;
	if (!table && snapshot->tables.count && is_row(lines->line, "") &&
	    strpbrk(lines->line, " \t"))
		return fail(error, "line %zu looks like a row, but the line above is no row or header; was it edited?",
			    lines->number);
	if (!table)
		return 0;
	if (!streq(table, "unknown") && snapshot_table(snapshot, table)) {
		lines->again = true;
		return 1;
	}
	strcpy(draft->name, table);
	draft->first_line = lines->number;
	return add_line(draft, lines, error);
}

/* Tells "node02: 17 5 ..." from a mail's "Date: 29 Dec ...". */
static bool is_prefix(const struct parser *parser, const struct draft *draft,
		      const struct prefix *prefix)
{
	const char *rest = parser->lines->line + prefix->length;

	return !*prefix->node || streq(prefix->node, parser->node) ||
	       starts_with(rest, RECORDING_MAGIC) || header_of(rest) ||
	       (*parser->node && count_words(rest) == draft->nr_columns);
}

static int parse_lines(struct parser *parser, struct draft *draft,
		       struct snapshot *snapshot, struct error *error)
{
	struct lines *lines = parser->lines;
	size_t stray = 0;
	int result;

	while ((result = lines_next(lines, error)) > 0) {
		struct prefix prefix = line_prefix(lines->line);

		if (is_prefix(parser, draft, &prefix))
			strip_prefix(lines, &prefix);
		if (starts_with(lines->line, RECORDING_MAGIC) && !*draft->name &&
		    !snapshot->tables.count) {
			parser->prefixed = prefix.length;
			return check_node(parser, &prefix, error) ?:
			       read_header(parser, error) ?:
			       parse_recorded(parser, draft, snapshot, error);
		}
		if (parser->first_table_only)
			return 0;
		follow_banner(parser);
		if (parser->recording && *lines->line == '[' &&
		    !strchr(lines->line, ' '))
			return fail(error, "line %zu: a snapshot has lost its first line",
				    lines->number);
		result = parser->recording ? 0 :
			 take_pasted_line(parser, draft, &prefix, snapshot, error);
		if (result)
			return result;
		if (!*draft->name && ++stray > MAX_STRAY_LINES)
			return fail(error, "%d lines hold no table of taskwhy's",
				    MAX_STRAY_LINES);
	}
	if (result || finish_table(draft, snapshot, error))
		return -1;
	parser->cut_short = lines->in_member;
	return snapshot->tables.count > 0;
}

int parse_snapshot(struct parser *parser, struct snapshot *snapshot,
		   struct error *error)
{
	struct draft draft = { .first_line = 0 };
	int result = parse_lines(parser, &draft, snapshot, error);

	strbuf_release(&draft.text);
	if (result < 0 && parser->recording && lines_end_in_zeroes(parser->lines)) {
		parser->cut_short = true;
		return 0;
	}
	return result;
}

int parse_first_table(struct parser *parser, struct snapshot *snapshot,
		      struct error *error)
{
	parser->first_table_only = true;
	return parse_snapshot(parser, snapshot, error);
}
