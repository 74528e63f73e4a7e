/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines of a file that may be gzipped. gzread() will not do: it drops good
 * data that comes just before bad, and that is where a crash leaves the
 * snapshot that people want.
 */
#ifndef TASKWHY_LINES_H
#define TASKWHY_LINES_H

#include <zlib.h>

#include "util/strbuf.h"

#define GZIP_SIGNATURE "\x1f\x8b\x08"

struct lines {
	int fd;
	bool begun, gzipped, in_member, at_end;
	z_stream stream;
	unsigned char input[1 << 14];
	struct strbuf text;
	size_t next;			/* in text */
	uint64_t packed_bytes, unpacked_bytes;
	uint64_t member_start;		/* of the latest, in packed bytes */
	/* If it is set before the first line, this is read before @fd. */
	struct strbuf preface;
	size_t blanks;			/* lines in a row */

	char *line;			/* less its line end and outer blanks */
	size_t length, number;
	bool again;			/* set it to get the same line again */
};

/* Takes @fd over. */
struct lines *lines_open(int fd);
/* Returns 1 with the next line, 0 at the end, or -1, also for absurd input. */
int lines_next(struct lines *lines, struct error *error);
/* If the line was a member's last, makes sure that its checksum has been checked. */
int lines_check_member(struct lines *lines, struct error *error);
/* Whether the file ends in zeroes, as a crash leaves it on some file systems. */
bool lines_end_in_zeroes(const struct lines *lines);
void lines_close(struct lines *lines);

#endif
