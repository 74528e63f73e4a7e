// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "table.h"

#define EVIDENCE_ROWS	25
#define MAX_FILTER	512

/* Format the variable arguments that follow @last into the array @buffer. */
#define format_into(buffer, last) do {				\
	va_list args;						\
								\
	va_start(args, last);					\
	vsnprintf(buffer, sizeof(buffer), last, args);		\
	va_end(args);						\
} while (0)

const char *table_dir = PROC_TABLES;

const char * const table_names[] = {
	"status", "tasks", "switches", "faults", "syscalls", "errors",
	"interrupts", "nodes", "preemptions", "waits", "waiting", "samples",
	"targets", "requests", "stalls", "deaths", "wakers", "origins",
	"stacks", NULL
};

/* What a failed check most likely looked at. */
static const struct table *last_table;
static const struct row *last_row;

static void show_row(const struct row *row)
{
	int i;

	printf("#  ");
	for (i = 0; i < row->table->nr_columns; i++)
		printf(" %s", row->fields[i]);
	printf("\n");
}

static void show_last_table(void)
{
	int i;

	if (!last_table)
		return;
	show_row(&last_table->header);
	if (last_row && last_table->nr_rows > EVIDENCE_ROWS)
		show_row(last_row);
	else
		for (i = 0; i < last_table->nr_rows && i < EVIDENCE_ROWS; i++)
			show_row(&last_table->rows[i]);
	fflush(stdout);
}

static void *resize(void *memory, size_t size)
{
	memory = realloc(memory, size);
	if (!memory)
		fail("out of memory");
	return memory;
}

static char *read_all(int fd, size_t *length)
{
	size_t size = 0, used = 0;
	char *all = NULL;
	ssize_t got;

	do {
		if (size - used < 4096) {
			size = size * 2 + 16384;
			all = resize(all, size);
		}
		got = must(read(fd, all + used, size - used - 1));
		used += got;
	} while (got);
	all[used] = '\0';
	*length = used;
	return all;
}

/* Cut the text into fields in place, checking the bytes and each line's width. */
static char **split(struct table *table, size_t length)
{
	char **fields = resize(NULL, (length / 2 + 1) * sizeof(*fields));
	char *c, *end = table->text + length;
	int nr_fields = 0, lines = 0;

	if (!length || end[-1] != '\n')
		fail("a table does not end with a newline");
	for (c = table->text; c < end; c++) {
		if (*c == '\n') {
			if (!lines++)
				table->nr_columns = nr_fields;
			if (nr_fields != lines * table->nr_columns)
				fail("line %d of a table lacks its %d fields",
				     lines, table->nr_columns);
			*c = '\0';
		} else if (*c == ' ') {
			*c = '\0';
		} else if (*c < '!' || *c > '~') {
			fail("line %d of a table holds byte %#x", lines + 1,
			     (unsigned char)*c);
		} else if (c == table->text || !c[-1]) {
			fields[nr_fields++] = c;
		}
	}
	table->nr_rows = lines - 1;
	return fields;
}

struct table *table_read_fd(int fd)
{
	struct table *table = resize(NULL, sizeof(*table));
	size_t length;
	char **fields;
	int i;

	table->text = read_all(fd, &length);
	fields = split(table, length);
	table->header = (struct row){ table, fields };
	table->rows = resize(NULL, (table->nr_rows + 1) * sizeof(struct row));
	for (i = 0; i < table->nr_rows; i++) {
		fields += table->nr_columns;
		table->rows[i] = (struct row){ table, fields };
	}
	show_evidence = show_last_table;
	return table;
}

struct table *table_read(const char *format, ...)
{
	char query[64], path[128];
	struct table *table;
	bool narrowed;
	int fd;

	format_into(query, format);
	narrowed = strchr(query, ' ');
	snprintf(path, sizeof(path), "%s/%s", table_dir,
		 narrowed ? "query" : query);
	fd = open(path, narrowed ? O_RDWR : O_RDONLY);
	if (fd < 0)
		fail("%s: %s", path, strerror(errno));
	if (narrowed)
		must(write(fd, query, strlen(query)));
	table = table_read_fd(fd);
	close(fd);
	return table;
}

void table_free(struct table *table)
{
	if (last_table == table)
		last_table = NULL;
	free(table->header.fields);
	free(table->rows);
	free(table->text);
	free(table);
}

static int column_index(const struct table *table, const char *column)
{
	int i;

	for (i = 0; i < table->nr_columns; i++)
		if (!strcmp(table->header.fields[i], column))
			return i;
	return -1;
}

bool table_has(const struct table *table, const char *column)
{
	return column_index(table, column) >= 0;
}

const char *text(const struct row *row, const char *column)
{
	int i = column_index(row->table, column);

	last_table = row->table;
	last_row = row;
	if (i < 0)
		fail("no column %s", column);
	return row->fields[i];
}

s64 number(const struct row *row, const char *column)
{
	const char *field = text(row, column);
	s64 value;

	/* An unsigned counter that went below zero is out of range here. */
	errno = 0;
	value = strtoll(field, NULL, 10);
	if (errno || field[strspn(field, "0123456789")])
		fail("%s is %s, not a counter", column, field);
	return value;
}

bool is(const struct row *row, const char *column, const char *value)
{
	return !strcmp(text(row, column), value);
}

static bool matches(const struct row *row, const char *filter)
{
	char copy[MAX_FILTER], *rest = copy, *term;

	strcpy(copy, filter);
	while ((term = strsep(&rest, " "))) {
		const char *column = strsep(&term, "=");

		if (*column && !is(row, column, term))
			return false;
	}
	return true;
}

const struct row *table_find(const struct table *table, const char *filter, ...)
{
	char terms[MAX_FILTER];
	const struct row *row;

	format_into(terms, filter);
	for_each_row(row, table)
		if (matches(row, terms))
			return row;
	last_table = table;
	last_row = NULL;
	return NULL;
}

const struct row *table_row(const struct table *table, const char *filter, ...)
{
	char terms[MAX_FILTER];
	const struct row *row;

	format_into(terms, filter);
	row = table_find(table, "%s", terms);
	if (!row)
		fail("no row with %s", terms);
	return row;
}

s64 table_sum(const struct table *table, const char *column,
	      const char *filter, ...)
{
	char terms[MAX_FILTER];
	const struct row *row;
	s64 sum = 0;

	format_into(terms, filter);
	for_each_row(row, table)
		if (matches(row, terms))
			sum += number(row, column);
	last_table = table;
	last_row = NULL;
	return sum;
}

s64 status_number(const char *name)
{
	struct table *status = table_read("status");
	s64 value = number(table_row(status, "name=%s", name), "value");

	table_free(status);
	return value;
}

s64 on_cpu_ns(const struct row *task)
{
	return number(task, "user_ns") + number(task, "syscall_ns") +
	       number(task, "fault_ns") + number(task, "kernel_ns") +
	       number(task, "irq_ns") + number(task, "softirq_ns");
}

s64 closed_ns(const struct row *task)
{
	return on_cpu_ns(task) + number(task, "runqueue_ns") +
	       number(task, "throttled_ns") + number(task, "blocked_ns");
}

void check_ledger(const struct table *tasks)
{
	const struct row *task;
	s64 serial = 0;

	check_min(tasks->nr_rows, 1);
	for_each_row(task, tasks) {
		check_equal(closed_ns(task) + number(task, "age_ns"),
			    number(task, "wall_ns"));
		check_range(number(task, "d_ns"), 0, number(task, "blocked_ns"));
		check_min(number(task, "serial"), serial + 1);
		serial = number(task, "serial");
		check_range(number(task, "into"), 0, serial - 1);
	}
}
