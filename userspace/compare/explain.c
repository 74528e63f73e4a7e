// SPDX-License-Identifier: GPL-2.0
/*
 * Put the differences into words. A finding of the bad members that the good
 * ones lack already names a mechanism, so it is reused. Each state of the ledger
 * that differs beyond those gets a general finding, from what differs within it.
 */
#include <math.h>
#include <stdlib.h>

#include "compare/catalog.h"
#include "util/strbuf.h"

#define MOST_FINDINGS		10
#define MOST_OBSERVATIONS	3
/* So many settings may go in a summary even though no finding cites them. */
#define FEW_SETTINGS	2
/* A summary names a part of a difference from this share, a program from this. */
#define MUCH		0.4
#define MOST		0.5

struct ranked {
	struct finding *finding;
	double weight;
};

struct explanation {
	struct comparison *comparison;
	struct vec ranking;
	struct vec ranked;		/* of struct ranked: the findings so far */
	bool explained[NR_STATES];
	const char *good, *bad, *noun;	/* "fast", "slow", "run" */
};

static const struct {
	const char *words, *advice;
} states[NR_STATES] = {
	[STATE_USER] = {
		"in user mode",
		"The kernel did not take this time. The program had other work to do, or its CPU got less done: compare the input, the clock speed, and what shares the core, cache and memory."
	},
	[STATE_SYSCALL] = {
		"in system calls",
		"If the number of calls differs too, find what makes the program ask more often; if not, the kernel functions show what made each call dearer."
	},
	[STATE_FAULT] = {
		"in page faults",
		"If the number of faults differs too, compare how the program takes and frees memory, and the huge-page settings; if not, compare the free memory."
	},
	[STATE_KERNEL] = {
		"in the kernel outside calls and faults",
		"The process and the kernel functions show whose work this is."
	},
	[STATE_IRQ] = {
		"in devices' interrupt handlers",
		"Compare the device's traffic, and which CPUs serve it in /proc/interrupts."
	},
	[STATE_SOFTIRQ] = {
		"in softirqs",
		"Compare the network and disk traffic, and which CPUs serve it in /proc/softirqs."
	},
	[STATE_RUNQUEUE] = {
		"waiting for a CPU",
		"Keep what held the CPU away from the job, or give the job more CPUs."
	},
	[STATE_THROTTLED] = {
		"held back by a CPU quota",
		"Compare the cgroups' quotas with the CPU time that the job needs."
	},
	[STATE_BLOCKED] = {
		"blocked",
		"Compare what lies at the other end of the wait: the disk, the server or the lock's holder."
	},
};

/* What goes before and after a feature's name in a line of evidence. */
static const char *const labels[NR_FEATURE_KINDS][2] = {
	[FEATURE_WALL] = { "", " time" },
	[FEATURE_STATE] = { "all tasks' ", " time" },
	[FEATURE_PROCESS] = { "", " time" },
	[FEATURE_CALL] = { "CPU time in ", "" },
	[FEATURE_CULPRIT] = { "waiting behind ", "" },
	[FEATURE_INTERRUPT] = { "handlers of ", "" },
	[FEATURE_WAIT] = { "blocked in ", "" },
	[FEATURE_TARGET] = { "blocked in ", "" },
	[FEATURE_FUNCTION] = { "in the kernel's ", "" },
	[FEATURE_USER_FUNCTION] = { "in the function ", "" },
	[FEATURE_SLEEP] = { "asleep in ", "" },
	[FEATURE_SWITCHES] = { "", " switches" },
	[FEATURE_MIGRATIONS] = { "moves ", "" },
	[FEATURE_FAULTS] = { "", " faults" },
	[FEATURE_CALLS] = { "calls of ", "" },
	[FEATURE_ERRORS] = { "errors ", "" },
	[FEATURE_VMSTAT] = { "the node's ", "" },
};

static char *format_value(char *buffer, const struct explanation *explanation,
			  const struct feature *feature, double value)
{
	return format_compared(buffer, explanation->comparison,
			       kind_is_time(feature->kind), value);
}

#define human_value(explanation, feature, value) \
	format_value((char [FIGURE_SIZE]) { 0 }, explanation, feature, value)

/* "5.0 s (4.9 s to 10 s) in the slow runs" */
static void add_spread(struct strbuf *out, const struct explanation *explanation,
		       const struct feature *feature, enum side side)
{
	const struct spread *spread = &feature->difference.sides[side];
	const struct set *set = &explanation->comparison->sets[side];
	const char *least = human_value(explanation, feature, spread->least);
	const char *most = human_value(explanation, feature, spread->most);

	strbuf_puts(out, human_median(explanation->comparison, &feature->difference, side));
	if (!streq(least, most))
		strbuf_printf(out, " (%s to %s)", least, most);
	if (side == SIDE_BAD && feature->difference.nr_bad < set->count)
		strbuf_printf(out, " in %zu of", feature->difference.nr_bad);
	else
		strbuf_puts(out, " in");
	strbuf_printf(out, " the %s", set->name);
}

static void add_contrast(struct finding *finding,
			 const struct explanation *explanation,
			 const struct feature *feature)
{
	struct strbuf line = STRBUF_INIT;

	if (feature->kind == FEATURE_FINDING)
		strbuf_puts(&line, "this loss: ");
	else if (feature->kind == FEATURE_OBSERVATION)
		strbuf_puts(&line, "this time: ");
	else
		strbuf_printf(&line, "%s%s%s: ", labels[feature->kind][0],
			      feature->name, labels[feature->kind][1]);
	add_spread(&line, explanation, feature, SIDE_BAD);
	strbuf_puts(&line, ", ");
	add_spread(&line, explanation, feature, SIDE_GOOD);
	finding_evidence(finding, "%s", line.text);
	strbuf_release(&line);
}

/*
 * A setting that the finding cites is likely the cause. Any other merely goes
 * with the sides, which is worth saying once, in the first finding.
 */
static void add_settings(struct finding *finding,
			 const struct explanation *explanation, bool first)
{
	const struct vec *settings = &explanation->comparison->settings;
	struct vec named = VEC_INIT;
	const struct setting *setting;
	bool guess;

	vec_for_each(setting, settings)
		if (finding_cites(finding, setting->name))
			vec_push(&named, setting);
	guess = first && !named.count && settings->count <= FEW_SETTINGS;
	vec_for_each(setting, guess ? settings : &named)
		finding_summary(finding, "; %s%s is \"%s\" in the %s and \"%s\" in the %s",
				guess ? "also, " : "", setting->name,
				setting->values[SIDE_BAD], explanation->bad,
				setting->values[SIDE_GOOD], explanation->good);
	if (first && !guess && settings->count > named.count)
		finding_evidence(finding, "%zu %s between the two sets",
				 settings->count, settings->count == 1 ?
				 "setting differs" : "settings differ");
	vec_release(&named);
}

static bool runs_on_good_side(const struct catalog *catalog, const char *program)
{
	for (int state = 0; state < NR_STATES; state++) {
		const struct feature *part = digest_part(catalog, program, state);

		for (size_t i = 0; part && i < part->count; i++)
			if (part->entries[i].member->side == SIDE_GOOD)
				return true;
	}
	return false;
}

/*
 * A rule says more than a general finding. And on a node, a program that only
 * the bad run is more likely an intruder than the job that someone cares about.
 */
static double discount(const struct comparison *comparison,
		       const struct feature *feature)
{
	if (feature->kind != FEATURE_FINDING)
		return 0.5;
	return comparison->per_run ||
	       runs_on_good_side(comparison->catalog, feature->owner) ? 1 : 0.25;
}

/* Adds @finding, with the excess in a bad member of the usual length as its time. */
static struct finding *begin(struct explanation *explanation,
			     struct finding *finding, const struct feature *feature)
{
	const struct comparison *comparison = explanation->comparison;
	struct ranked *ranked = xzalloc(sizeof(*ranked));
	double ns = fabs(feature_excess(feature));

	if (!comparison->per_run)
		ns *= comparison->sets[SIDE_BAD].ns / 1e9;
	finding->sampled_ns = scale_u64(ns, finding->sampled_ns, finding->ns);
	if (!kind_is_answer(feature->kind) && (feature->difference.sides[SIDE_BAD].sampled ||
					       feature->difference.sides[SIDE_GOOD].sampled))
		finding->sampled_ns = ns;
	finding->ns = ns;
	ranked->finding = finding;
	ranked->weight = ns * feature->difference.nr_bad * discount(comparison, feature);
	vec_push(&explanation->ranked, ranked);
	return finding;
}

/* For a difference that no mechanism's name covers. */
static struct finding *begin_general(struct explanation *explanation,
				     const struct feature *feature)
{
	const char *id = feature_excess(feature) > 0 ? "more-time" : "less-time";

	return begin(explanation, finding_alloc(id, NULL, 0), feature);
}

/* The bad member whose loss is nearest to the median. */
static const struct entry *example_of(const struct comparison *comparison,
				      const struct feature *feature)
{
	double median = feature->difference.sides[SIDE_BAD].median, nearest = 0;
	const struct entry *example = NULL;

	for (size_t i = 0; i < feature->count; i++) {
		const struct entry *entry = &feature->entries[i];
		double distance = fabs(entry_value(comparison, entry) - median);

		if (entry->member->side == SIDE_BAD && (!example || distance < nearest)) {
			example = entry;
			nearest = distance;
		}
	}
	return example;
}

static void add_lead(struct finding *finding,
		     const struct explanation *explanation,
		     const struct feature *feature)
{
	size_t all = explanation->comparison->sets[SIDE_BAD].count;
	const struct difference *difference = &feature->difference;
	bool only = !difference->sides[SIDE_GOOD].most;

	if (difference->nr_bad < all)
		finding_summary(finding, "In %zu of", difference->nr_bad);
	else if (kind_is_answer(feature->kind) && only)
		finding_summary(finding, "Only in");
	else if (feature->kind == FEATURE_FINDING)
		finding_summary(finding, "Worse in");
	else
		finding_summary(finding, "In");
	finding_summary(finding, " the %s %s%s, ", explanation->bad,
			explanation->noun, all == 1 ? "" : "s");
}

/* The unexplained state of the finding's program that is nearest to @left. */
static const struct feature *nearest_part(const struct explanation *explanation,
					  const struct feature *finding, double left)
{
	const struct feature *nearest = NULL;
	double least = 0;

	for (int state = 0; state < NR_STATES; state++) {
		const struct feature *part = digest_part(explanation->comparison->catalog,
							 finding->owner, state);
		double distance;

		if (!part || !part->differs || feature_excess(part) <= 0 ||
		    explanation->explained[state] || left < MOST * feature_excess(part))
			continue;
		distance = fabs(feature_excess(part) - left);
		if (part->difference.nr_bad != finding->difference.nr_bad)
			distance += left;
		if (!nearest || distance < least) {
			nearest = part;
			least = distance;
		}
	}
	return nearest;
}

/* A finding does not tell which states its time is in, so their sizes must. */
static void mark_explained(struct explanation *explanation,
			   const struct feature *finding)
{
	double left = feature_excess(finding);
	const struct feature *part;

	while ((part = nearest_part(explanation, finding, left))) {
		explanation->explained[part->state] = true;
		left -= feature_excess(part);
	}
}

/* A bad member's own finding or observation, between a lead and the contrast. */
static void explain_by_example(struct explanation *explanation,
			       const struct feature *feature)
{
	const struct entry *example = example_of(explanation->comparison, feature);
	struct finding *finding = finding_copy(example->finding);
	const char *summary = example->finding->summary, *line;

	begin(explanation, finding, feature);
	*finding->summary = '\0';
	vec_free_all(&finding->evidence);
	add_lead(finding, explanation, feature);
	finding_summary(finding, "%s", summary);
	add_contrast(finding, explanation, feature);
	if (explanation->comparison->sets[SIDE_BAD].count > 1)
		finding_evidence(finding, "the other figures here are those of %s",
				 example->member->name);
	vec_for_each(line, &example->finding->evidence)
		finding_evidence(finding, "%s", line);
}

/* The first of @kind that lies within @whole's state, and differs the same way. */
static const struct feature *part_of(const struct explanation *explanation,
				     const struct feature *whole,
				     enum feature_kind kind)
{
	const struct feature *part;

	vec_for_each(part, &explanation->ranking)
		if (part->kind == kind && part->state == whole->state &&
		    (feature_excess(part) > 0) == (feature_excess(whole) > 0))
			return part;
	return NULL;
}

/* Names the parts that make up much of @whole, and gives all as evidence. */
static void add_parts(struct finding *finding,
		      const struct explanation *explanation,
		      const struct feature *whole)
{
	static const char *const links[NR_FEATURE_KINDS] = {
		[FEATURE_CALL] = "in", [FEATURE_CULPRIT] = "behind",
		[FEATURE_INTERRUPT] = "for", [FEATURE_TARGET] = "in",
		[FEATURE_FUNCTION] = "in the kernel's", [FEATURE_WAIT] = "in",
		[FEATURE_USER_FUNCTION] = "in",
	};
	bool has_target = part_of(explanation, whole, FEATURE_TARGET);

	for (int kind = FEATURE_STATE; kind < NR_FEATURE_KINDS; kind++) {
		const struct feature *part = part_of(explanation, whole, kind);

		if (!part || kind == FEATURE_SLEEP ||
		    (kind == FEATURE_PROCESS && part != whole &&
		     feature_excess(part) / feature_excess(whole) >= MOST))
			continue;
		add_contrast(finding, explanation, part);
		if (links[kind] && !(kind == FEATURE_WAIT && has_target) &&
		    feature_excess(part) / feature_excess(whole) >= MUCH)
			finding_summary(finding, ", %s %s", links[kind], part->name);
		if (kind == FEATURE_CULPRIT && feature_excess(whole) > 0 &&
		    feature_excess(part) / feature_excess(whole) > MOST)
			finding_blame(finding, party_new(PARTY_TASK, finding->ns, "%s",
							 part->name));
	}
}

static void explain_state(struct explanation *explanation,
			  const struct feature *feature)
{
	const struct feature *process = part_of(explanation, feature, FEATURE_PROCESS);
	bool more = feature_excess(feature) > 0;
	struct finding *finding;

	finding = begin_general(explanation, feature);
	if (process && feature_excess(process) / feature_excess(feature) < MOST)
		process = NULL;
	if (process)
		finding_victim(finding, party_new(PARTY_TASK, finding->ns, "%s",
						  process->owner));
	add_lead(finding, explanation, feature);
	finding_summary(finding, "%s spent %s time %s",
			process ? process->owner : "tasks", more ? "more" : "less",
			states[feature->state].words);
	add_parts(finding, explanation, feature);
	finding_summary(finding, ": %s against %s",
			human_median(explanation->comparison, &feature->difference, SIDE_BAD),
			human_median(explanation->comparison, &feature->difference, SIDE_GOOD));
	finding_advice(finding, "%s", more ? states[feature->state].advice :
		       "No loss is greater there. Either less work reached them, or the sets are the wrong way round.");
}

/* Time that the ledger does not count as lost: sleep, or a command's length. */
static void explain_other(struct explanation *explanation,
			  const struct feature *feature)
{
	bool more = feature_excess(feature) > 0;
	struct finding *finding;

	finding = begin_general(explanation, feature);
	add_lead(finding, explanation, feature);
	if (feature->kind == FEATURE_SLEEP)
		finding_summary(finding, "tasks slept longer in %s", feature->name);
	else
		finding_summary(finding, "the command ended %s", more ? "later" : "sooner");
	finding_summary(finding, ": %s against %s",
			human_median(explanation->comparison, &feature->difference, SIDE_BAD),
			human_median(explanation->comparison, &feature->difference, SIDE_GOOD));
	add_contrast(finding, explanation, feature);
	finding_advice(finding, "%s", more ?
		       "Nothing in the kernel held them back. Look at what they wait for: their input, a peer or a timer of their own." :
		       "See whether it ended early, or the sets are the wrong way round.");
}

static bool is_new_loss(const struct explanation *explanation,
			const struct feature *feature)
{
	const struct ranked *first = vec_at(&explanation->ranked, 0);

	if (feature->kind != FEATURE_STATE || feature_excess(feature) <= 0 ||
	    explanation->explained[feature->state])
		return false;
	/* Beside a named cause, user time is news only if it made runs as slow. */
	return feature->state != STATE_USER || !first ||
	       (explanation->comparison->per_run &&
		feature_excess(feature) > MOST * first->finding->ns);
}

/* No state grew as a whole: the best that is left. */
static void explain_rest(struct explanation *explanation)
{
	const struct feature *feature, *best = NULL, *sleep = NULL, *wall = NULL;

	vec_for_each(feature, &explanation->ranking) {
		if (feature->kind == FEATURE_WALL)
			wall = feature;
		else if (kind_decides(feature->kind))
			best = best ?: feature;
		else if (feature->kind == FEATURE_SLEEP && feature_excess(feature) > 0)
			sleep = sleep ?: feature;
	}
	if (best && (feature_excess(best) > 0 || !sleep))
		explain_state(explanation, best);
	else
		explain_other(explanation, sleep ?: wall);
}

static int by_weight(const void *a, const void *b)
{
	const struct ranked *left = a, *right = b;

	return (left->weight < right->weight) - (left->weight > right->weight) ?:
	       strcmp(left->finding->summary, right->finding->summary);
}

void explain_differences(struct comparison *comparison)
{
	struct explanation explanation = {
		.comparison = comparison,
		.ranking = contrast_ranking(comparison),
		.good = comparison->sets[SIDE_GOOD].name,
		.bad = comparison->sets[SIDE_BAD].name,
		.noun = comparison->noun,
	};
	const struct feature *feature;
	const struct ranked *ranked;
	size_t problems;

	vec_for_each(feature, &explanation.ranking) {
		if (feature->kind != FEATURE_FINDING ||
		    explanation.ranked.count == MOST_FINDINGS)
			continue;
		explain_by_example(&explanation, feature);
		mark_explained(&explanation, feature);
	}
	vec_for_each(feature, &explanation.ranking)
		if (is_new_loss(&explanation, feature))
			explain_state(&explanation, feature);
	if (!explanation.ranked.count)
		explain_rest(&explanation);
	vec_sort(&explanation.ranked, by_weight);

	problems = explanation.ranked.count;
	vec_for_each(feature, &explanation.ranking)
		if (feature->kind == FEATURE_OBSERVATION &&
		    feature_excess(feature) > 0 &&
		    explanation.ranked.count < problems + MOST_OBSERVATIONS)
			explain_by_example(&explanation, feature);
	vec_for_each(ranked, &explanation.ranked)
		add_settings(vec_push(&comparison->findings, ranked->finding),
			     &explanation, !ranked_i);
	vec_free_all(&explanation.ranked);
	vec_release(&explanation.ranking);
}
