/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a comparison is made. The catalog holds all that is kept of the windows:
 * for each feature, its value in the members that have it.
 *
 * digest.c    reduces a window to features
 * kernels.c   joins the features that different kernels name differently
 * settings.c  keeps its host's facts, and finds those that follow the sides
 * work.c      measures the work that got done
 * odd.c       chooses the sides, if the caller did not
 * contrast.c  tests each feature for a difference between the sides
 * explain.c   turns the differences into findings
 */
#ifndef TASKWHY_CATALOG_H
#define TASKWHY_CATALOG_H

#include "compare/compare.h"
#include "compare/statistics.h"
#include "util/map.h"

enum feature_kind {
	/* A difference in one of these times makes the sides different. */
	FEATURE_FINDING,
	FEATURE_WALL,
	FEATURE_STATE,
	FEATURE_PROCESS,
	FEATURE_CALL,
	FEATURE_CULPRIT,
	FEATURE_INTERRUPT,
	FEATURE_WAIT,
	FEATURE_TARGET,
	FEATURE_USER_FUNCTION,
	/* These only add to the picture: times that are no loss or not exact, */
	FEATURE_FUNCTION,
	FEATURE_SLEEP,
	FEATURE_OBSERVATION,
	/* and counts. */
	FEATURE_SWITCHES,
	FEATURE_MIGRATIONS,
	FEATURE_FAULTS,
	FEATURE_CALLS,
	FEATURE_ERRORS,
	FEATURE_VMSTAT,
	NR_FEATURE_KINDS
};

static inline bool kind_decides(enum feature_kind kind)
{
	return kind < FEATURE_FUNCTION;
}

static inline bool kind_is_time(enum feature_kind kind)
{
	return kind < FEATURE_SWITCHES;
}

/* Whether its entries hold a member's own finding or observation. */
static inline bool kind_is_answer(enum feature_kind kind)
{
	return kind == FEATURE_FINDING || kind == FEATURE_OBSERVATION;
}

struct entry {
	struct member *member;
	double amount;			/* in the whole window */
	struct finding *finding;	/* if kind_is_answer() */
	bool hidden;			/* it is large, but no state shows it */
};

struct feature {
	enum feature_kind kind;
	enum state state;		/* that it is a part of, or NR_STATES */
	char *name;
	char *pattern;			/* the name, with "#" for what may vary */
	/* The program, of a finding or process; a function's caller; or "". */
	char *owner;
	struct entry *entries;
	size_t count, size;

	bool large;			/* enough to matter, in some member */
	bool differs;
	struct difference difference;	/* if it does */
};

struct catalog {
	struct map by_key;
	struct vec features;
	struct map facts_by_key;
	struct vec facts;		/* private to settings.c */
	struct map programs_by_name;
	struct vec programs;		/* private to work.c */
	bool any_module, all_module, any_run;
	bool any_untimed;		/* its calls were not counted, or only for a while */
	bool any_sampled;
	bool any_stacks, any_without_stacks;	/* user stacks */
	char *series;			/* of the first member's kernel: "2.6" */
	bool many_series;

	/* What the yardsticks are made of; see contrast_prepare(). */
	double time_floor, finding_floor, sample_floor, count_floor;
	size_t tests[2];		/* by kind_decides() */
	double *values;			/* room for one of each member */
};

void digest_window(struct catalog *catalog, struct member *member,
		   const struct window *window);
/* The FEATURE_PROCESS of that program and state, or NULL. */
const struct feature *digest_part(const struct catalog *catalog,
				  const char *program, enum state state);
struct entry *feature_new_entry(struct feature *feature);
void digest_release(struct catalog *catalog);

void kernels_add(struct catalog *catalog, const struct window *window);
/* Call it once all the members are there. */
void kernels_reconcile(struct catalog *catalog);

void settings_add(struct catalog *catalog, const struct member *member,
		  const struct window *window);
void settings_find(struct comparison *comparison);
void settings_release(struct catalog *catalog);

void work_add(struct catalog *catalog, struct member *member, const struct window *window,
	      const struct vec *findings);
/* Chooses the gauge, and sets each member's work. */
void work_measure(struct comparison *comparison);
/* Marks as bad those that did clearly less, and returns whether there are any. */
bool work_choose(struct comparison *comparison);
/* Of two members the second is the bad, unless the first shows itself to be. */
void work_order_pair(struct comparison *comparison);
void work_note(struct comparison *comparison);
void work_release(struct catalog *catalog);

/* Call it once all the members are there. */
void contrast_prepare(struct comparison *comparison);
double entry_value(const struct comparison *comparison,
		   const struct entry *entry);
/* Over all members. It lasts until the next call, or contrast_sides(). */
struct series feature_series(const struct comparison *comparison,
			     const struct feature *feature);
struct yardstick feature_yardstick(const struct comparison *comparison,
				   const struct feature *feature);
/* Returns whether a feature that decides differs. */
bool contrast_sides(struct comparison *comparison);
void contrast_list(struct comparison *comparison);
/* The features that differ, the most telling first; release the list. */
struct vec contrast_ranking(const struct comparison *comparison);

/* The bad side's median less the good side's. */
static inline double feature_excess(const struct feature *feature)
{
	return feature->difference.sides[SIDE_BAD].median -
	       feature->difference.sides[SIDE_GOOD].median;
}

/* Each marks members as bad, and returns whether there are any. */
bool odd_choose(struct comparison *comparison);
bool odd_choose_slower_half(struct comparison *comparison);

void explain_differences(struct comparison *comparison);

#endif
