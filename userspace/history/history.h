/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history: the episodes of a recording. Each step from one snapshot to the next
 * is diagnosed as a window of its own, so that nothing is diluted, and findings of
 * one incident are gathered. Only the list of episodes grows with the recording.
 *
 * history.c     cuts the snapshots into steps, and words the episodes that end
 * sightings.c   tells of each finding in a step when it was and who had a part
 * incidents.c   decides which sightings are one incident
 * recurrence.c  finds the causes that keep an hour
 */
#ifndef TASKWHY_HISTORY_H
#define TASKWHY_HISTORY_H

#include "findings/findings.h"

/* Times are since 1970. Text is safe text (util/text.h) and never NULL. */
struct episode {
	uint64_t start_ns, end_ns;
	uint64_t ns;			/* the time lost, summed over threads */
	uint64_t sampled_ns;		/* the part of it that is estimated from samples */
	struct finding *finding;	/* its cause, with no process */
	uint64_t cause;			/* a hash, which is the same if it comes again */
	bool from_start, to_end;	/* it may reach beyond what was read */
	/* Of text: what else was found in it, and when it recurs. */
	struct vec remarks;
	uint64_t every_ns;		/* a day or an hour if it recurs, or else 0 */
	uint64_t from_ns, to_ns;	/* the snapshots around it */
	uint64_t untimed_ns;		/* for how long between those calls were not timed */
	char *command;			/* that reports on it */
};

struct history {
	char *host;
	uint64_t start_ns, end_ns;
	uint64_t untimed_ns;		/* as in a window */
	struct vec episodes;		/* of struct episode, by start */
	struct vec notes;		/* of text */
	bool matched;			/* some task was in scope */

	struct history_state *state;	/* private to history/ */
};

/*
 * history_new(), history_add() for each snapshot in order, then history_finish().
 * @filter must outlast it. @paths, which end in NULL, are for the episodes' commands.
 */
struct history *history_new(const struct filter *filter, char *const *paths);
/* @history is a struct history. Returns 0, or -1 if the snapshot does not fit. */
int history_add(void *history, struct snapshot *snapshot, struct error *error);
void history_finish(struct history *history);
void history_free(struct history *history);

/*
 * The words, each after a space, that make a report read the recording between the
 * snapshots of these times, or all of it if @from_ns is 0. Free them.
 */
char *history_source(const struct history *history, uint64_t from_ns, uint64_t to_ns);

/* Whether enough of its time, or of its finding's, rests on samples to say so. */
bool episode_is_sampled(const struct episode *episode);

/* Whether a report on all of @history would understate @episode. */
static inline bool episode_is_diluted(const struct history *history,
				      const struct episode *episode)
{
	return sub_u64(episode->end_ns, episode->start_ns) <
	       sub_u64(history->end_ns, history->start_ns) / 2;
}

#endif
