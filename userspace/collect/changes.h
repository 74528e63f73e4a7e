/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tables as changes to those of the snapshot before, which is format 2 of a
 * recording. Documentation/ABI/testing/recording-taskwhy has the syntax. Nothing
 * here knows any table or column by name.
 */
#ifndef TASKWHY_CHANGES_H
#define TASKWHY_CHANGES_H

#include "model/snapshot.h"

#define CHANGES_HEADING "[changes "

/* A snapshot's place in a run. That of step 0 depends on no other. */
struct place {
	uint64_t run, step;
};

/* What one cell is to that of the row on which its row is based. */
enum edit_kind {
	EDIT_NONE = '.',
	EDIT_TEXT = '\'',	/* it is replaced */
	EDIT_ADD = '+',		/* a number is added; the sign is not written */
	EDIT_AS_LEFT = '<',	/* what was last added in this row is added */
	EDIT_AS_ABOVE = '^',	/* what was last added in this column, and a number */
};

/* Appends the lines that make @table of @old, which may be NULL. */
void changes_write(const struct table *old, const struct table *table,
		   struct strbuf *out);

/* What the snapshots so far have made of the tables. */
struct changes *changes_new(void);
void changes_free(struct changes *changes);
/* Returns false if @line is no heading. */
bool changes_parse_heading(const char *line, struct place *place);
/* Begins a snapshot. Returns false if the one before it has not been read. */
bool changes_begin(struct changes *changes, const struct place *place);
int changes_take_line(struct changes *changes, const char *line,
		      struct error *error);
/* Adds the tables to @snapshot. Until this succeeds, the old ones are kept. */
int changes_end(struct changes *changes, struct snapshot *snapshot,
		struct error *error);
/* The size of the tables of all those snapshots, as text. */
uint64_t changes_bytes(const struct changes *changes);

#endif
