/* SPDX-License-Identifier: GPL-2.0 */
/* A function on a user stack, by name. */
#ifndef TASKWHY_FRAME_H
#define TASKWHY_FRAME_H

#include "util/map.h"

/* Both may hold any bytes. */
struct frame {
	uint64_t key;			/* a hash of the two */
	const char *function;
	const char *library;		/* "" in the program's own code */
};

static inline struct frame frame_named(const char *function, const char *library)
{
	return (struct frame) { hash_text(hash_text(0, library), function), function, library };
}

#endif
