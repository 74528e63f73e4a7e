/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In format 2 a snapshot depends on those before it, so one bad sector would cost
 * many. Parity lets a reader mend it. It is kept in the extra field of a gzip
 * member with no text, which other programs pass over.
 */
#ifndef TASKWHY_PARITY_H
#define TASKWHY_PARITY_H

#include "util/strbuf.h"

/* Parity is due when it has this many bytes to guard. */
#define PARITY_SPAN	(96 << 10)

/* The size of the member that guards @length bytes. */
size_t parity_size(size_t length);
/* Appends to @out the member that is to follow @bytes directly. */
void parity_pack(const struct strbuf *bytes, struct strbuf *out);
/* Where the whole member of parity at @offset ends, or @offset if there is none. */
uint64_t parity_skip(int fd, uint64_t offset);
/*
 * Mends the first damage from @offset on, if the nearest parity can. @out then has
 * what the file should hold from @offset to some way past the damage.
 */
bool parity_mend(int fd, uint64_t offset, struct strbuf *out);

#endif
