// SPDX-License-Identifier: GPL-2.0
/* Test each feature for a difference between the sides, and rank those found. */
#include <math.h>
#include <stdlib.h>

#include "compare/catalog.h"

/* A time matters from this share of what a typical member spends, */
#define FLOOR_SHARE		0.05
/* and from this much in a run, or in the shortest window. */
#define RUN_FLOOR_NS		20e6
#define WINDOW_FLOOR_NS		100e6
/* Fewer samples or events than this come and go by chance. */
#define SAMPLE_FLOOR_NS		100e6
#define COUNT_FLOOR		20.0
#define TIME_RATIO		1.2
#define COUNT_RATIO		2.0
/* A measured time bears a finding out if it has this much of its excess. */
#define WITNESS_SHARE		0.33
/* A function only passes through if one that it calls has this much of it. */
#define CALLEE_SHARE		0.75

static const char *const kind_names[NR_FEATURE_KINDS] = {
	[FEATURE_FINDING] = "finding",
	[FEATURE_WALL] = "run",
	[FEATURE_STATE] = "state",
	[FEATURE_PROCESS] = "process",
	[FEATURE_CALL] = "call",
	[FEATURE_CULPRIT] = "culprit",
	[FEATURE_INTERRUPT] = "interrupt",
	[FEATURE_WAIT] = "wait",
	[FEATURE_TARGET] = "target",
	[FEATURE_FUNCTION] = "function",
	[FEATURE_USER_FUNCTION] = "user_function",
	[FEATURE_SLEEP] = "sleep",
	[FEATURE_OBSERVATION] = "observation",
	[FEATURE_SWITCHES] = "switches",
	[FEATURE_MIGRATIONS] = "migrations",
	[FEATURE_FAULTS] = "faults",
	[FEATURE_CALLS] = "calls",
	[FEATURE_ERRORS] = "errors",
	[FEATURE_VMSTAT] = "vmstat",
};

double entry_value(const struct comparison *comparison, const struct entry *entry)
{
	if (comparison->per_run)
		return entry->amount;
	return entry->amount * 1e9 / max_u64(entry->member->ns, 1);
}

/* The values on one @side, or with NR_SIDES on both, put at @values. */
static struct series gather(const struct comparison *comparison,
			    const struct feature *feature, enum side side,
			    double *values)
{
	struct series series = {
		.values = values,
		.count = side == NR_SIDES ? comparison->members.count :
					    comparison->sets[side].count,
	};

	for (size_t i = 0; i < feature->count; i++) {
		const struct entry *entry = &feature->entries[i];

		if (side == NR_SIDES || entry->member->side == side)
			values[series.present++] = entry_value(comparison, entry);
	}
	sort_values(values, series.present);
	return series;
}

struct series feature_series(const struct comparison *comparison,
			     const struct feature *feature)
{
	return gather(comparison, feature, NR_SIDES, comparison->catalog->values);
}

struct yardstick feature_yardstick(const struct comparison *comparison,
				   const struct feature *feature)
{
	const struct catalog *catalog = comparison->catalog;
	struct yardstick yardstick = {
		.floor = catalog->time_floor,
		.ratio = TIME_RATIO,
		.tests = max_u64(catalog->tests[kind_decides(feature->kind)], 1),
	};

	if (kind_is_answer(feature->kind) || feature->kind == FEATURE_WALL) {
		yardstick.floor = catalog->finding_floor;
	} else if (feature->kind == FEATURE_FUNCTION || feature->kind == FEATURE_USER_FUNCTION) {
		yardstick.floor = catalog->sample_floor;
	} else if (!kind_is_time(feature->kind)) {
		yardstick.floor = catalog->count_floor;
		yardstick.ratio = COUNT_RATIO;
	}
	return yardstick;
}

/* One that is small everywhere cannot matter, and counts as no test. */
static bool is_large(const struct comparison *comparison,
		     const struct feature *feature)
{
	double floor = feature_yardstick(comparison, feature).floor;

	if (feature->kind == FEATURE_WALL && !comparison->per_run)
		return false;
	if (feature->kind == FEATURE_USER_FUNCTION && comparison->catalog->any_without_stacks)
		return false;
	if ((feature->kind == FEATURE_CALLS || feature->kind == FEATURE_ERRORS) &&
	    comparison->catalog->any_untimed)
		return false;
	for (size_t i = 0; i < feature->count; i++)
		if (entry_value(comparison, &feature->entries[i]) >= floor)
			return true;
	return false;
}

static double typical(const struct comparison *comparison, bool length)
{
	size_t count = comparison->members.count;
	double *values = comparison->catalog->values;
	const struct member *member;

	vec_for_each(member, &comparison->members)
		values[member_i] = length ? member->ns : member->ledger.wall_ns;
	sort_values(values, count);
	return series_median(&(struct series){ values, count, count });
}

void contrast_prepare(struct comparison *comparison)
{
	struct catalog *catalog = comparison->catalog;
	const struct member *member;
	struct feature *feature;
	double scale = 1, least;

	catalog->values = xreallocarray(NULL, comparison->members.count,
					sizeof(*catalog->values));
	if (comparison->per_run) {
		least = fmax(RUN_FLOOR_NS, FLOOR_SHARE * typical(comparison, true));
	} else {
		scale = 0;
		vec_for_each(member, &comparison->members)
			scale = fmax(scale, 1e9 / max_u64(member->ns, 1));
		least = fmax(scale * WINDOW_FLOOR_NS, FLOOR_SHARE * 1e9);
	}
	catalog->finding_floor = least;
	catalog->time_floor = fmax(least, FLOOR_SHARE * typical(comparison, false));
	catalog->sample_floor = fmax(catalog->time_floor, scale * SAMPLE_FLOOR_NS);
	catalog->count_floor = fmax(scale, 1) * COUNT_FLOOR;
	vec_for_each(feature, &catalog->features) {
		feature->large = is_large(comparison, feature);
		catalog->tests[kind_decides(feature->kind)] += feature->large;
	}
}

/* Whether, on @side, the feature rests on samples of calls that were not timed. */
static bool is_sampled(const struct comparison *comparison, const struct feature *feature,
		       enum side side)
{
	const struct member *member;

	if (kind_is_answer(feature->kind)) {
		for (size_t i = 0; i < feature->count; i++)
			if (feature->entries[i].member->side == side &&
			    feature->entries[i].finding->sampled_ns)
				return true;
		return false;
	}
	if (!kind_is_time(feature->kind) || !state_may_be_sampled(feature->state))
		return false;
	vec_for_each(member, &comparison->members)
		if (member->side == side && member->sampled)
			return true;
	return false;
}

static struct spread spread_of(const struct series *series, bool sampled)
{
	return (struct spread){
		.sampled = sampled,
		.median = series_median(series),
		.least = series_at(series, 0),
		.most = series_at(series, series->count - 1),
	};
}

/*
 * The bad may be bad for several reasons. But a caller who names them looks for
 * what they share, and not for an odd job on one of them.
 */
static bool is_enough(const struct comparison *comparison, size_t count)
{
	size_t bad = comparison->sets[SIDE_BAD].count;

	if (comparison->grouping != GROUPING_GIVEN)
		return count;
	return 2 * count >= bad || (count >= 2 && 4 * count >= bad);
}

static bool test_feature(const struct comparison *comparison,
			 struct feature *feature, struct yardstick yardstick)
{
	double *values = comparison->catalog->values, chance;
	struct series good = gather(comparison, feature, SIDE_GOOD, values);
	struct series bad = gather(comparison, feature, SIDE_BAD,
				   values + good.present);

	chance = series_differ(&good, &bad, &yardstick);
	if (chance >= SIGNIFICANCE) {
		size_t count = series_above(&good, &bad, &yardstick, &chance);

		if (!is_enough(comparison, count))
			return false;
		bad = series_part(&bad, bad.count - count, count);
	}
	feature->difference = (struct difference){
		.kind = kind_names[feature->kind],
		.name = feature->name,
		.is_time = kind_is_time(feature->kind),
		.sides = {
			spread_of(&good, is_sampled(comparison, feature, SIDE_GOOD)),
			spread_of(&bad, is_sampled(comparison, feature, SIDE_BAD)),
		},
		.nr_bad = bad.count,
		.chance = chance,
	};
	return true;
}

static bool is_mostly_hidden(const struct feature *finding)
{
	size_t count = 0;

	for (size_t i = 0; i < finding->count; i++)
		count += finding->entries[i].hidden &&
			 finding->entries[i].member->side == SIDE_BAD;
	return 2 * count >= finding->difference.nr_bad;
}

/*
 * A rule has a threshold, so a loss of 11% is a finding and one of 9% is none.
 * A finding counts only if a measured time differs as well: its program's, which
 * may be too small for the node's yardstick, or @shared, the largest excess that
 * all the bad have. A run's length shows even a loss that no state does.
 */
static bool is_borne_out(const struct comparison *comparison,
			 const struct feature *finding, double shared)
{
	double needed = WITNESS_SHARE * feature_excess(finding);

	if (shared >= needed || (!comparison->per_run && is_mostly_hidden(finding)))
		return true;
	for (int state = 0; state < NR_STATES; state++) {
		const struct feature *known = digest_part(comparison->catalog,
							  finding->owner, state);
		struct feature part;

		if (!known)
			continue;
		part = *known;
		if (test_feature(comparison, &part, feature_yardstick(comparison, finding)) &&
		    2 * part.difference.nr_bad > finding->difference.nr_bad &&
		    feature_excess(&part) >= needed)
			return true;
	}
	return false;
}

bool contrast_sides(struct comparison *comparison)
{
	const struct vec *features = &comparison->catalog->features;
	struct set *sets = comparison->sets;
	const struct member *member;
	struct feature *feature;
	bool different = false;
	double shared = 0;

	sets[SIDE_GOOD].count = 0;
	sets[SIDE_BAD].count = 0;
	vec_for_each(member, &comparison->members)
		sets[member->side].count++;
	if (!sets[SIDE_BAD].count)
		return false;

	vec_for_each(feature, features) {
		feature->differs = feature->large &&
				   test_feature(comparison, feature,
						feature_yardstick(comparison, feature));
		if (feature->differs && feature->kind != FEATURE_FINDING &&
		    feature->kind <= FEATURE_FUNCTION &&
		    feature->difference.nr_bad == sets[SIDE_BAD].count)
			shared = fmax(shared, feature_excess(feature));
	}
	vec_for_each(feature, features) {
		if (feature->differs && feature->kind == FEATURE_FINDING)
			feature->differs = feature_excess(feature) > 0 &&
					   is_borne_out(comparison, feature, shared);
		different |= feature->differs && kind_decides(feature->kind);
	}
	return different;
}

/* Times go by their excess. Counts have no common unit, and go by their ratio. */
static double weight(const struct feature *feature)
{
	const struct spread *sides = feature->difference.sides;

	if (kind_is_time(feature->kind))
		return feature_excess(feature) * feature->difference.nr_bad;
	return log((sides[SIDE_BAD].median + COUNT_FLOOR) /
		   (sides[SIDE_GOOD].median + COUNT_FLOOR));
}

/* Idle threads sleep for as long as a run lasts, so that comes after losses. */
static int tier(const struct feature *feature)
{
	if (feature->kind == FEATURE_WALL)
		return 0;
	if (!kind_is_time(feature->kind))
		return 5 + (weight(feature) < 0);
	return (feature->kind == FEATURE_SLEEP ? 3 : 1) + (weight(feature) < 0);
}

static int by_weight(const void *a, const void *b)
{
	const struct feature *left = a, *right = b;
	double gap = fabs(weight(right)) - fabs(weight(left));

	return tier(left) - tier(right) ?: (gap > 0) - (gap < 0) ?:
	       (int)left->kind - (int)right->kind ?:
	       strcmp(left->name, right->name);
}

static uint64_t caller_key(const struct feature *feature, const char *name)
{
	return hash_text(feature->state, name);
}

/* By caller_key(), the function that each one calls and that differs most. */
static struct map largest_callees(const struct catalog *catalog)
{
	const struct feature *feature, *known;
	struct map callees = MAP_INIT;

	vec_for_each(feature, &catalog->features) {
		uint64_t key = caller_key(feature, feature->owner);

		if (!feature->differs || feature->kind != FEATURE_FUNCTION)
			continue;
		known = map_get(&callees, key);
		if (!known || fabs(weight(feature)) > fabs(weight(known)))
			map_put(&callees, key, feature);
	}
	return callees;
}

struct vec contrast_ranking(const struct comparison *comparison)
{
	struct map callees = largest_callees(comparison->catalog);
	const struct feature *feature, *callee;
	struct vec ranking = VEC_INIT;

	vec_for_each(feature, &comparison->catalog->features) {
		if (!feature->differs)
			continue;
		callee = feature->kind != FEATURE_FUNCTION ? NULL :
			 map_get(&callees, caller_key(feature, feature->name));
		if (!callee ||
		    feature_excess(callee) / feature_excess(feature) < CALLEE_SHARE)
			vec_push(&ranking, feature);
	}
	vec_sort(&ranking, by_weight);
	map_release(&callees);
	return ranking;
}

void contrast_list(struct comparison *comparison)
{
	struct vec ranking = contrast_ranking(comparison);
	const struct feature *feature;

	vec_for_each(feature, &ranking)
		if (!kind_is_answer(feature->kind))
			vec_push(&comparison->differences, &feature->difference);
	vec_release(&ranking);
}
