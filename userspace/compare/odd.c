// SPDX-License-Identifier: GPL-2.0
/* Choose the bad members, as those that a clear gap parts from the rest. */
#include "compare/catalog.h"

/* No one has named these sides, so it takes more to part them. */
#define GAP_RATIO	1.5
#define WALL_GAP_RATIO	1.3
/* Odd runs count as slow ones if they take this much longer. */
#define SLOWER_RATIO	1.05

/* Each cut by a finding costs a whole contrast, so only the largest are tried. */
#define TRIED_FINDINGS	16

/* The members whose value is at least @limit, or with @below all others. */
struct cut {
	const struct feature *feature;
	double limit;
	bool below;
	bool most;			/* members are from the limit up */
	double weight;
};

/*
 * Those with a finding or a long run are bad however many they are, and so is a
 * run with any loss. Otherwise, if the work that got done does not tell, the fewer
 * are the odd.
 */
static bool find_cut(const struct comparison *comparison,
		     const struct feature *feature, struct cut *cut)
{
	struct yardstick yardstick = feature_yardstick(comparison, feature);
	struct series series = feature_series(comparison, feature), upper, lower;
	size_t count;

	yardstick.ratio = GAP_RATIO;
	if (feature->kind == FEATURE_WALL) {
		yardstick.ratio = WALL_GAP_RATIO;
		yardstick.tests = 1;
	}
	count = series_split(&series, &yardstick);
	if (!count)
		return false;

	lower = series_part(&series, 0, series.count - count);
	upper = series_part(&series, lower.count, count);
	*cut = (struct cut){
		.feature = feature,
		.limit = series_at(&upper, 0),
		.below = count > lower.count && !comparison->per_run &&
			 feature->kind != FEATURE_FINDING,
		.most = count > lower.count,
		.weight = series_median(&upper) - series_median(&lower),
	};
	/* User time mostly follows from a loss elsewhere, or from the work. */
	if (feature->state == STATE_USER)
		cut->weight /= 4;
	return true;
}

static void mark_all(struct comparison *comparison, enum side side)
{
	struct member *member;

	vec_for_each(member, &comparison->members)
		member->side = side;
}

static size_t count_bad(const struct comparison *comparison)
{
	const struct member *member;
	size_t count = 0;

	vec_for_each(member, &comparison->members)
		count += member->side == SIDE_BAD;
	return count;
}

/* Of the members from the cut's limit up, how many are on @side. */
static size_t count_above(const struct comparison *comparison,
			  const struct cut *cut, enum side side)
{
	const struct entry *entries = cut->feature->entries;
	size_t count = 0;

	for (size_t i = 0; i < cut->feature->count; i++)
		count += entries[i].member->side == side &&
			 entry_value(comparison, &entries[i]) >= cut->limit;
	return count;
}

/* Adds the cut's members to the bad, unless that would leave no good one. */
static void apply(struct comparison *comparison, const struct cut *cut)
{
	const struct entry *entries = cut->feature->entries;

	if (count_bad(comparison) + count_above(comparison, cut, SIDE_GOOD) ==
	    comparison->members.count)
		return;
	if (cut->below)
		mark_all(comparison, SIDE_BAD);
	for (size_t i = 0; i < cut->feature->count; i++)
		if (entry_value(comparison, &entries[i]) >= cut->limit)
			entries[i].member->side = cut->below ? SIDE_GOOD : SIDE_BAD;
}

static double median_length(const struct comparison *comparison, enum side side)
{
	struct series series = { .values = comparison->catalog->values };
	const struct member *member;

	vec_for_each(member, &comparison->members)
		if (member->side == side)
			comparison->catalog->values[series.count++] = member->ns;
	series.present = series.count;
	sort_values(comparison->catalog->values, series.count);
	return series_median(&series);
}

static bool bad_are_slower(const struct comparison *comparison, double ratio)
{
	return median_length(comparison, SIDE_BAD) >=
	       ratio * median_length(comparison, SIDE_GOOD);
}

static int by_weight(const void *a, const void *b)
{
	const struct cut *left = a, *right = b;

	return (left->weight < right->weight) - (left->weight > right->weight) ?:
	       strcmp(left->feature->name, right->feature->name);
}

/* Of struct cut, the weightiest first. */
static struct vec find_cuts(const struct comparison *comparison)
{
	const struct feature *feature;
	struct vec cuts = VEC_INIT;
	struct cut cut;

	vec_for_each(feature, &comparison->catalog->features) {
		if (!kind_decides(feature->kind) || !feature->large ||
		    !find_cut(comparison, feature, &cut))
			continue;
		*(struct cut *)vec_push(&cuts, xzalloc(sizeof(cut))) = cut;
	}
	vec_sort(&cuts, by_weight);
	return cuts;
}

/* Whether the cut takes in those whose loss was just too small for a finding. */
static bool widens(const struct comparison *comparison, const struct cut *cut)
{
	return !cut->below && cut->feature->state != STATE_USER &&
	       (!cut->most || 2 * count_bad(comparison) > comparison->members.count) &&
	       count_above(comparison, cut, SIDE_BAD) == count_bad(comparison);
}

/* Those of @cuts by a finding that a contrast along that line bears out. */
static struct vec sound_findings(struct comparison *comparison,
				 const struct vec *cuts)
{
	struct vec sound = VEC_INIT;
	const struct cut *cut;
	size_t tried = 0;

	vec_for_each(cut, cuts) {
		if (cut->feature->kind != FEATURE_FINDING || tried++ >= TRIED_FINDINGS)
			continue;
		apply(comparison, cut);
		if (contrast_sides(comparison) && cut->feature->differs)
			vec_push(&sound, cut);
		mark_all(comparison, SIDE_GOOD);
	}
	return sound;
}

/* What most members have is their usual state, if a few have something else. */
static void apply_findings(struct comparison *comparison, const struct vec *cuts)
{
	struct vec sound = sound_findings(comparison, cuts);
	const struct cut *cut;

	vec_for_each(cut, &sound)
		if (!cut->most)
			apply(comparison, cut);
	if (sound.count && !count_bad(comparison))
		apply(comparison, sound.items[0]);
	vec_release(&sound);
}

bool odd_choose(struct comparison *comparison)
{
	struct vec cuts = find_cuts(comparison);
	const struct cut *cut;

	apply_findings(comparison, &cuts);
	if (!count_bad(comparison) && work_choose(comparison) && !contrast_sides(comparison))
		mark_all(comparison, SIDE_GOOD);
	vec_for_each(cut, &cuts) {
		if (cut->feature->kind > FEATURE_WALL &&
		    (!count_bad(comparison) || widens(comparison, cut))) {
			apply(comparison, cut);
			break;
		}
	}
	if (comparison->grouping == GROUPING_SLOW &&
	    !bad_are_slower(comparison, SLOWER_RATIO))
		mark_all(comparison, SIDE_GOOD);
	vec_for_each(cut, &cuts)
		if (cut->feature->kind == FEATURE_WALL)
			apply(comparison, cut);
	vec_free_all(&cuts);
	return count_bad(comparison);
}

bool odd_choose_slower_half(struct comparison *comparison)
{
	double median = median_length(comparison, SIDE_GOOD);
	struct member *member;

	vec_for_each(member, &comparison->members)
		member->side = member->ns > median ? SIDE_BAD : SIDE_GOOD;
	if (count_bad(comparison) < 2 || !bad_are_slower(comparison, WALL_GAP_RATIO))
		mark_all(comparison, SIDE_GOOD);
	return count_bad(comparison);
}
