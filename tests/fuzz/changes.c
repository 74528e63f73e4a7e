// SPDX-License-Identifier: GPL-2.0
/*
 * Any two tables, split by a line "@": the second, written as changes to the first,
 * must come back as it was. The fuzzer "recording" gives the reader changes that
 * no writer would make.
 */
#include <stdlib.h>

#include "collect/changes.h"

static void require(bool condition, const char *what)
{
	if (!condition) {
		complain("%s", what);
		abort();
	}
}

static struct table *parse(const char *bytes, size_t size)
{
	struct strbuf text = STRBUF_INIT;
	struct error error;

	strbuf_add(&text, bytes, size);
	return table_parse("t", &text, 1, &error);
}

static void send_through(struct changes *changes, const struct table *old,
			 const struct table *table)
{
	struct strbuf lines = STRBUF_INIT, wanted = STRBUF_INIT, got = STRBUF_INIT;
	struct snapshot *snapshot = snapshot_new();
	struct error error = { "it is out of its place" };
	char *line;

	changes_write(old, table, &lines);
	require(changes_begin(changes, &(struct place) { 1, !!old }), error.text);
	for (char *rest = lines.text; (line = strsep(&rest, "\n")) && *line;)
		require(!changes_take_line(changes, line, &error), error.text);
	require(!changes_end(changes, snapshot, &error), error.text);
	table_format(table, &wanted);
	table_format(snapshot_table(snapshot, "t"), &got);
	require(streq(wanted.text, got.text), got.text);
	snapshot_put(snapshot);
	strbuf_release(&lines);
	strbuf_release(&wanted);
	strbuf_release(&got);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data, *split = memmem(text, size, "\n@\n", 3);
	struct table *old = split ? parse(text, split - text) : NULL;
	struct table *table = split ? parse(split + 3, text + size - split - 3) : NULL;
	struct changes *changes = changes_new();

	if (old && table) {
		send_through(changes, NULL, old);
		send_through(changes, old, table);
	}
	changes_free(changes);
	table_free(old);
	table_free(table);
	return 0;
}
