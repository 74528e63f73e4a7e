// SPDX-License-Identifier: GPL-2.0
/* What cron starts begins at the same time of each day, or of each hour. */
#include <stdlib.h>
#include <time.h>

#include "history/incidents.h"
#include "util/units.h"

static const struct rhythm {
	int64_t period, slack;		/* in seconds */
	size_t least;			/* periods that must have it */
	const char *words, *unit;
} rhythms[] = {
	{ 3600, 120, 4, "It comes back at the same minute of the hour", "hours" },
	{ 86400, 1800, 2, "It comes back at the same hour", "days" },
};

/* A cause that comes this many times as often keeps no hour, and meets one by chance. */
#define CHANCE_FACTOR 4

struct start {
	struct episode *episode;
	int64_t local;			/* seconds since 1970, as the node's clock shows them */
	int64_t phase;			/* within the period */
};

static int by_cause_and_phase(const void *a, const void *b)
{
	const struct start *left = a, *right = b;

	return descending(left->episode->cause, right->episode->cause) ?:
	       descending(right->phase, left->phase) ?: descending(right->local, left->local);
}

static int64_t ahead(const struct rhythm *rhythm, const struct start *from,
		     const struct start *to)
{
	return (to->phase - from->phase + rhythm->period) % rhythm->period;
}

/*
 * Marks the @size starts from @first on, if they are of enough periods. @starts has
 * the @count of one cause, and wraps round as the period does.
 */
static void mark_group(const struct rhythm *rhythm, struct start **starts, size_t count,
		       size_t first, size_t size)
{
	const struct start *origin = starts[first];
	uint64_t earliest = UINT64_MAX, latest = 0;
	struct map periods = MAP_INIT;

	for (size_t i = first; i < first + size; i++) {
		const struct start *start = starts[i % count];

		map_put(&periods, start->local - ahead(rhythm, origin, start), start);
		earliest = min_u64(earliest, start->episode->start_ns);
		latest = max_u64(latest, start->episode->start_ns);
	}
	for (size_t i = first; i < first + size && periods.count >= rhythm->least &&
			       CHANCE_FACTOR * periods.count > count; i++) {
		struct episode *episode = starts[i % count]->episode;

		if (episode->every_ns)
			continue;
		episode->every_ns = rhythm->period * NSEC_PER_SEC;
		vec_push(&episode->remarks,
			 xasprintf("%s: in %zu %s, first at %s and last at %s", rhythm->words,
				   periods.count, rhythm->unit, human_time(earliest),
				   human_time(latest)));
	}
	map_release(&periods);
}

static void mark_cause(const struct rhythm *rhythm, struct start **starts, size_t count)
{
	size_t first = 0;

	/* A group may lie across midnight, so begin after a gap. */
	while (first < count && ahead(rhythm, starts[(first + count - 1) % count],
				      starts[first]) <= rhythm->slack)
		first++;
	for (size_t done = 0, size; done < count; done += size) {
		size_t at = (first + done) % count;

		for (size = 1; done + size < count; size++)
			if (ahead(rhythm, starts[at], starts[(at + size) % count]) > rhythm->slack)
				break;
		mark_group(rhythm, starts, count, at, size);
	}
}

static void mark_rhythm(const struct rhythm *rhythm, const struct vec *episodes)
{
	struct vec list = VEC_INIT;
	struct episode *episode;
	struct start **starts;

	vec_for_each(episode, episodes) {
		struct start *start = vec_push(&list, xzalloc(sizeof(*start)));
		time_t seconds = episode->start_ns / NSEC_PER_SEC;
		struct tm local;

		localtime_r(&seconds, &local);
		start->episode = episode;
		start->local = seconds + local.tm_gmtoff;
		start->phase = (start->local + 86400) % rhythm->period;
	}
	vec_sort(&list, by_cause_and_phase);
	starts = (struct start **)list.items;
	for (size_t first = 0, end = 1; first < list.count; end++) {
		if (end < list.count && starts[end]->episode->cause == starts[first]->episode->cause)
			continue;
		mark_cause(rhythm, starts + first, end - first);
		first = end;
	}
	vec_free_all(&list);
}

void mark_recurrence(const struct vec *episodes)
{
	for (size_t i = 0; i < ARRAY_SIZE(rhythms); i++)
		mark_rhythm(&rhythms[i], episodes);
}
