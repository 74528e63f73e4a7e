/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey tells when a recording's snapshots were taken and where some of them
 * begin, without reading the recording through.
 *
 * A snapshot's position is the first one's time of day plus the time that has
 * passed since. Unlike the time of day, it grows steadily when the clock is set.
 */
#ifndef TASKWHY_SURVEY_H
#define TASKWHY_SURVEY_H

#include "collect/recording.h"
#include "model/clock.h"
#include "util/moment.h"

/* One snapshot. */
struct mark {
	struct clocks clocks;
	uint64_t position_ns;
	int64_t step_ns;		/* of the wall clock, just before it */
	size_t file;			/* in the recording's paths */
	off_t offset;			/* -1 if reading cannot begin here */
	uint64_t run;			/* in format 2, or else 0 */
};

/*
 * The marks of the first snapshot, the last, those on both sides of each step
 * of the wall clock, and some between. Free them with vec_free_all(). There are
 * none if a file is a pipe, which can be read only once. Damage is passed over.
 */
struct vec survey_recording(char *const *paths);
/* Appends a mark at which reading cannot begin. */
void survey_add(struct vec *marks, const struct snapshot *snapshot);

/*
 * The position of @moment, which may lie before the first mark or after the
 * last. Fails if the clock showed that time more than once.
 */
int survey_position(const struct vec *marks, const struct moment *moment,
		    uint64_t *position_ns, struct error *error);
/* What the node's clock showed at a position. */
uint64_t survey_time_of_day(const struct vec *marks, uint64_t position_ns);
/*
 * Finds the last snapshot up to a position at which reading can begin, in one of
 * @paths, which are the recording's. Returns false if there is none.
 */
bool survey_entry(const struct vec *marks, const struct vec *paths, uint64_t position_ns,
		  struct mark *entry);

#endif
