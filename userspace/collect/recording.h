/* SPDX-License-Identifier: GPL-2.0 */
/* The snapshots of files: recordings, copied folders and pasted tables. */
#ifndef TASKWHY_RECORDING_H
#define TASKWHY_RECORDING_H

#include <sys/types.h>

#include "collect/parse.h"

struct recording {
	struct vec paths;		/* rotated parts included, oldest first */
	size_t nr_opened;
	off_t offset;			/* at which the open file was entered */
	struct parser parser;
	size_t nr_in_file;		/* snapshots so far */
	uint64_t latest_ns;		/* the time of the last of them */
	bool cut_short;			/* a file ended within a snapshot */

	/* Set these after opening. */
	bool skims;			/* only the table "status" is wanted */
	bool tolerant;			/* damage is passed over in format 1 too */

	bool mended;			/* damage was, from parity */
	bool mended_here;		/* it was tried at the offset */
	bool passed_over;		/* bytes were, since the last snapshot */
	/* Damage that was passed over lies between the snapshots of these times. */
	bool damaged, in_damage;
	uint64_t damage_from_ns, damage_to_ns;
};

/* @paths ends in NULL. "-" is standard input. */
void recording_open(struct recording *recording, char *const *paths);
/* Returns 1 with a snapshot to put, 0 at the end, or -1. */
int recording_next(struct recording *recording, struct snapshot **snapshot,
		   struct error *error);
/* Goes on in paths[@file], at the @offset of a snapshot's start. */
void recording_seek(struct recording *recording, size_t file, off_t offset);
/* The file that is being read. */
const char *recording_path(const struct recording *recording);
/* Appends to @notes a text for each kind of damage that was met. */
void recording_notes(const struct recording *recording, struct vec *notes);
void recording_close(struct recording *recording);

#endif
