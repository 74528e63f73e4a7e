/* SPDX-License-Identifier: GPL-2.0 */
/* From lines to snapshots. */
#ifndef TASKWHY_PARSE_H
#define TASKWHY_PARSE_H

#include "collect/changes.h"
#include "collect/lines.h"
#include "model/snapshot.h"
#include "util/prefix.h"

/*
 * The limits of one snapshot, which are checked before its tables are parsed.
 * With all the module's pools full (131,072 threads, as many processes, and
 * 2,097,152 rows of calls) it has 3.3 million rows, 45 million fields, and
 * some 250 MiB of text.
 */
#define MAX_SNAPSHOT_MIB	512
#define MAX_SNAPSHOT_FIELDS	64000000
#define MAX_SNAPSHOT_ROWS	5000000
#define MAX_TABLE_ROWS		1000000	/* but for the tables of max_calls */
#define MAX_TABLES		256
size_t parse_row_limit(const char *table);

struct parser {
	struct lines *lines;
	bool recording;			/* a recording's header has been seen */
	bool rotates;			/* and it said so */
	bool cut_short;			/* the last snapshot was not whole */
	bool first_table_only;
	bool prefixed;			/* the recording's lines have a prefix */
	/* dshbak and "clush -b" name a node once, between two rules. */
	char banner[NODE_NAME_SIZE];
	unsigned int rules;		/* so far */
	char node[NODE_NAME_SIZE];	/* the one that the tables are from, or "" */

	bool compact;			/* the last snapshot was of format 2, */
	struct place place;		/* at this place, or else 0 and 0 */
	bool orphan;			/* it builds on a missing one, and is of no use */
	bool skims;			/* set it to pass over the changes */
	struct changes *changes;	/* or NULL; the parser's owner frees it */
};

/*
 * Adds the tables of the next snapshot to @snapshot: a recording's, or else
 * those of the module that stand in the text, up to where one is repeated.
 * Returns 1, 0 at the end of the file, or -1.
 */
int parse_snapshot(struct parser *parser, struct snapshot *snapshot,
		   struct error *error);
/* The same for just the first table of a recording's snapshot that begins here. */
int parse_first_table(struct parser *parser, struct snapshot *snapshot,
		      struct error *error);

#endif
