/* SPDX-License-Identifier: GPL-2.0 */
/* A recording is a row of gzip members, one for each snapshot. */
#ifndef TASKWHY_MEMBERS_H
#define TASKWHY_MEMBERS_H

#include "collect/changes.h"

/* Each appends the snapshot's member to @out: in format 1, */
void member_pack(const struct snapshot *snapshot, bool rotates,
		 struct strbuf *out);
/* or in format 2, as changes to @previous, which is NULL at step 0. */
void member_pack_changes(const struct snapshot *previous, const struct snapshot *snapshot,
			 const struct place *place, bool rotates, struct strbuf *out);
/*
 * Where the last whole member of the file ends, so that another can follow.
 * 0 if it has none, or is not a rotating recording.
 */
uint64_t members_end(int fd, uint64_t size);
/* Whether the member at @start is all there, and has the right checksum. */
bool member_is_whole(int fd, uint64_t start);
/* Where the first snapshot's member after @offset begins, or 0. */
uint64_t members_next(int fd, uint64_t offset);
/* Whether the next snapshot after @offset is near, and of format 2. */
bool members_go_on_compact(int fd, uint64_t offset);

#endif
