/* SPDX-License-Identifier: GPL-2.0 */
/* An episode in the making; private to history/. */
#ifndef TASKWHY_INCIDENTS_H
#define TASKWHY_INCIDENTS_H

#include "history/history.h"
#include "util/map.h"

#define swap(a, b) \
	do { typeof(a) kept = (a); (a) = (b); (b) = kept; } while (0)

/* A finding of one step, which is a sighting, or several that belong together. */
struct incident {
	uint64_t cause;			/* of the sightings that prolong it */
	uint64_t start_ns, end_ns, ns;
	uint64_t sampled_ns;		/* the part of ns that is estimated from samples */
	uint64_t from_ns, to_ns;	/* the times of its first snapshot and its last */
	bool event;			/* it counts however little time it cost */
	struct vec parties;		/* of text: their party_name() */

	/* The sighting that explains it best, and its step. */
	struct finding *finding;
	uint64_t finding_cause, finding_from_ns, finding_to_ns;
	struct vec others;		/* of struct finding: of other causes, a few */

	/* Before its first step, after that of its finding, and after its last. */
	struct snapshot *first, *middle, *last;
};

/* sightings.c. Of struct incident: one for each problem in @window. */
struct vec sightings_in(const struct window *window);

/* It is the same in any window, whatever the pid. */
static inline const char *party_name(const struct party *party)
{
	return *party->comm ? party->comm : party->name;
}

/* incidents.c */
void incident_free(struct incident *incident);
void incident_add_party(struct incident *incident, const char *name);
/* 0 if the trail ends at an address, 1 if it names no culprit, and else 2. */
int finding_depth(const struct finding *finding);
/* Whether it names another mechanism than @other does, or another culprit. */
bool finding_adds_to(const struct finding *finding, const struct finding *other);
/* Takes @sighting over, as a new one of the @open incidents or a part of one. */
void incidents_add(struct vec *open, struct incident *sighting);
/* Takes out of @open one that nothing after @now_ns could prolong. NULL if none. */
struct incident *incidents_take_ended(struct vec *open, uint64_t now_ns);

/* recurrence.c. It adds a remark to each of @episodes that recurs. */
void mark_recurrence(const struct vec *episodes);

#endif
