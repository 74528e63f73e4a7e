// SPDX-License-Identifier: GPL-2.0
/*
 * Thousands of waits differ only in their targets. So the rows that fit all the
 * rest are found once and kept, best first, and each wait tries only those.
 */
#include <stdlib.h>

#include "findings/label/match.h"
#include "util/map.h"

struct matcher {
	struct vec rows;		/* those that apply to this node */
	struct map by_frame;		/* the rows whose frames match it */
	struct map by_activity;		/* its candidates */
	struct vec frame_lists, candidate_lists;
};

/* The steps of a history ask the same, so the last matcher is kept for the next window. */
#define MAX_SPARE_ANSWERS 8192
static struct matcher *spare;

struct candidate {
	const struct mechanism *row;
	size_t depth;			/* of the matching frame, from 1; or 0 */
	size_t order;
	bool takes_no_target;
};

/* @pattern ends at a space, and @text at @end. */
static bool glob(const char *pattern, const char *text, const char *end)
{
	const char *after_star = NULL, *retry = NULL;

	while (text < end) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = text;
		} else if (*pattern == *text && *pattern != ' ') {
			pattern++;
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = ++retry;
		} else {
			return false;
		}
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern || *pattern == ' ';
}

/* Whether a pattern with "!", or one without, matches. */
static bool any_matches(const char *patterns, bool negated, const char *text,
			const char *end)
{
	for (const char *at = patterns; at; at = strchr(at, ' ')) {
		at += *at == ' ';
		if ((*at == '!') == negated && glob(at + negated, text, end))
			return true;
	}
	return false;
}

static bool only_excludes(const char *patterns)
{
	for (const char *at = patterns; at; at = strchr(at, ' ')) {
		at += *at == ' ';
		if (*at != '!')
			return false;
	}
	return true;
}

bool patterns_match(const char *patterns, const char *text)
{
	const char *end;

	if (!patterns)
		return true;
	text = text && *text ? text : "-";
	end = text + strlen(text);
	return !any_matches(patterns, true, text, end) &&
	       (any_matches(patterns, false, text, end) || only_excludes(patterns));
}

bool frame_matches(const char *patterns, const char *frame)
{
	return any_matches(patterns, false, frame, strchrnul(frame, '.'));
}

static size_t depth_of(const struct activity *activity)
{
	return (activity->stack ? activity->stack->depth : 0) + !!activity->function;
}

static const char *frame_at(const struct activity *activity, size_t i)
{
	return activity->stack && i < activity->stack->depth ?
	       activity->stack->frames[i] : activity->function;
}

static bool callers_match(const char *patterns, const struct activity *activity)
{
	bool found = !patterns || only_excludes(patterns);

	for (size_t i = activity->first_frame; patterns && i < depth_of(activity); i++) {
		const char *frame = frame_at(activity, i);

		if (any_matches(patterns, true, frame, strchrnul(frame, '.')))
			return false;
		found = found || frame_matches(patterns, frame);
	}
	return found;
}

static const struct vec *rows_of_frame(struct matcher *matcher, const char *frame)
{
	uint64_t key = hash_text(0, frame);
	struct vec *rows = map_get(&matcher->by_frame, key);
	const struct mechanism *row;

	if (rows)
		return rows;
	rows = vec_push(&matcher->frame_lists, xzalloc(sizeof(*rows)));
	vec_for_each(row, &matcher->rows)
		if (row->frames && frame_matches(row->frames, frame))
			vec_push(rows, row);
	return map_put(&matcher->by_frame, key, rows);
}

static void consider(struct vec *candidates, const struct mechanism *row,
		     const struct activity *activity, size_t depth)
{
	bool kthread = activity->kthread && *activity->kthread;
	struct candidate *candidate;

	if (!(row->when & activity->when) ||
	    (row->kthreads ? !patterns_match(row->kthreads, activity->kthread) : kthread) ||
	    !patterns_match(row->calls, activity->call) ||
	    !patterns_match(row->results, activity->result) ||
	    !patterns_match(row->sleeps, activity->sleep) ||
	    !patterns_match(row->wants, activity->wants) ||
	    !patterns_match(row->target_kinds, activity->target_kind) ||
	    !patterns_match(row->mounts, activity->mount_type) ||
	    !callers_match(row->callers, activity))
		return;
	candidate = xzalloc(sizeof(*candidate));
	*candidate = (struct candidate){
		row, depth, candidates->count, patterns_match(row->targets, "")
	};
	vec_push(candidates, candidate);
}

static int by_preference(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	return right->row->rank - left->row->rank ?:
	       descending(left->depth, right->depth) ?:
	       descending(right->order, left->order);
}

static struct vec *find_candidates(struct matcher *matcher,
				   const struct activity *activity)
{
	struct vec *candidates = xzalloc(sizeof(*candidates));
	const struct mechanism *row;

	for (size_t i = activity->first_frame; i < depth_of(activity); i++) {
		const struct vec *rows = rows_of_frame(matcher, frame_at(activity, i));

		vec_for_each(row, rows)
			consider(candidates, row, activity, i + 1);
	}
	vec_for_each(row, &matcher->rows)
		if (!row->frames)
			consider(candidates, row, activity, 0);
	vec_sort(candidates, by_preference);
	return vec_push(&matcher->candidate_lists, candidates);
}

static uint64_t activity_key(const struct activity *activity)
{
	const char *texts[] = {
		activity->function, activity->call, activity->result,
		activity->sleep, activity->wants, activity->target_kind,
		activity->mount_type, activity->kthread
	};
	uint64_t key = hash_u64(hash_u64(activity->when, activity->first_frame),
				activity->stack ? activity->stack->key : 0);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i] && *texts[i])
			key = hash_text(key + i, texts[i]);
	return key;
}

static bool size_fits(const struct mechanism *row, uint64_t bytes)
{
	return bytes >= row->min_each_bytes &&
	       (!row->max_each_bytes || (bytes && bytes <= row->max_each_bytes));
}

const struct mechanism *matcher_find(struct matcher *matcher,
				     const struct activity *activity)
{
	uint64_t key = activity_key(activity);
	const struct vec *candidates = map_get(&matcher->by_activity, key);
	const struct candidate *candidate;

	if (!candidates)
		candidates = map_put(&matcher->by_activity, key,
				     find_candidates(matcher, activity));
	vec_for_each(candidate, candidates)
		if (activity->per_second >= candidate->row->min_per_second &&
		    activity->each_ns >= candidate->row->min_each_ns &&
		    size_fits(candidate->row, activity->each_bytes) &&
		    (activity->target && *activity->target && candidate->row->targets ?
		     patterns_match(candidate->row->targets, activity->target) :
		     candidate->takes_no_target))
			break;
	/* The table ends in rows with no conditions. */
	return candidate->row;
}

static bool has_fact(const struct table *facts, const char *name,
		     const char *values)
{
	return !name || patterns_match(values, table_value(facts, name));
}

static void destroy(struct matcher *matcher)
{
	struct vec *list;

	vec_for_each(list, &matcher->frame_lists)
		vec_release(list);
	vec_for_each(list, &matcher->candidate_lists)
		vec_free_all(list);
	vec_free_all(&matcher->frame_lists);
	vec_free_all(&matcher->candidate_lists);
	map_release(&matcher->by_frame);
	map_release(&matcher->by_activity);
	vec_release(&matcher->rows);
	free(matcher);
}

struct matcher *matcher_new(const char *kernel, const struct table *facts)
{
	struct matcher *matcher = xzalloc(sizeof(*matcher));
	const struct mechanism *row;

	for_each_mechanism(row)
		if (patterns_match(row->kernels, kernel) &&
		    has_fact(facts, row->fact, row->values) &&
		    has_fact(facts, row->other_fact, row->other_values))
			vec_push(&matcher->rows, row);
	if (spare && spare->rows.count == matcher->rows.count &&
	    !memcmp(spare->rows.items, matcher->rows.items, spare->rows.count * sizeof(row))) {
		destroy(matcher);
		matcher = spare;
		spare = NULL;
	}
	return matcher;
}

void matcher_free(struct matcher *matcher)
{
	if (matcher->by_activity.count > MAX_SPARE_ANSWERS) {
		destroy(matcher);
		return;
	}
	if (spare)
		destroy(spare);
	spare = matcher;
}
