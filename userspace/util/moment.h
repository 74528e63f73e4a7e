/* SPDX-License-Identifier: GPL-2.0 */
/* A moment in a recording, as people type it. Times are in ns since 1970. */
#ifndef TASKWHY_MOMENT_H
#define TASKWHY_MOMENT_H

#include <time.h>

#include "util/base.h"

struct moment {
	enum {
		MOMENT_ABSOLUTE,	/* "2026-12-25 03:10", "@1798168200" */
		MOMENT_AFTER_START,	/* "90", "+5m" */
		MOMENT_BEFORE_END,	/* "-5m" */
		MOMENT_TIME_OF_DAY,	/* "03:10", "03:10:30" */
	} kind;
	uint64_t ns;
	struct tm time;
};

int moment_parse(struct moment *moment, const char *text, struct error *error);

static inline bool moment_needs_end(const struct moment *moment)
{
	return moment->kind == MOMENT_BEFORE_END ||
	       moment->kind == MOMENT_TIME_OF_DAY;
}

/* Gives a time of day its date: the last up to @ns, or the first @after it. */
void moment_fix_day(struct moment *moment, uint64_t ns, bool after);

/* Fails for a time of day that comes more than once from @start to @end. */
int moment_resolve(const struct moment *moment, uint64_t start, uint64_t end,
		   uint64_t *ns, struct error *error);

#endif
