// SPDX-License-Identifier: GPL-2.0
/* The steps of a comparison, in order, and its verdict. */
#include <stdio.h>
#include <stdlib.h>

#include "compare/catalog.h"
#include "util/text.h"
#include "util/units.h"

#define LISTED_MEMBERS	12
/* With fewer members than this, their spread is more assumed than seen. */
#define FEW_MEMBERS	5

struct comparison *comparison_new(enum grouping grouping)
{
	struct comparison *comparison = xzalloc(sizeof(*comparison));
	bool runs = grouping == GROUPING_SLOW;

	comparison->grouping = grouping;
	comparison->noun = runs ? "run" : "recording";
	comparison->per_run = true;
	comparison->sets[SIDE_GOOD].name = runs ? "fast" : "good";
	comparison->sets[SIDE_BAD].name = runs ? "slow" : "bad";
	comparison->catalog = xzalloc(sizeof(*comparison->catalog));
	comparison->catalog->all_module = true;
	return comparison;
}

void comparison_add(struct comparison *comparison, const char *name,
		    const struct window *window, enum side side)
{
	struct member *member = xzalloc(sizeof(*member));
	struct catalog *catalog = comparison->catalog;
	bool run = window->scope == SCOPE_RUN;
	const char *command = run ? window->command : "";

	member->name = text_safe(name);
	member->host = xstrdup(window->host);
	member->side = comparison->grouping == GROUPING_GIVEN ? side : SIDE_GOOD;
	member->ns = window->ns;
	member->untimed_ns = window->untimed_ns;
	member->sampled = ledger_is_sampled(window, &window->total.ledger);
	member->ended = run && window->ended;
	member->status = window->status;
	vec_push(&comparison->members, member);

	if (!comparison->command)
		comparison->command = xstrdup(command);
	else if (!streq(comparison->command, command))
		*comparison->command = '\0';
	comparison->per_run &= member->ended;
	catalog->any_run |= run;
	catalog->any_untimed |= !window_counts_calls(window);
	catalog->any_sampled |= member->sampled;
	catalog->any_stacks |= !!window->user_stacks;
	catalog->any_without_stacks |= !window->user_stacks;
	catalog->any_module |= window->module;
	catalog->all_module &= window->module;
	digest_window(catalog, member, window);
	kernels_add(catalog, window);
	settings_add(catalog, member, window);
}

static void ledger_scale(struct ledger *ledger, double factor)
{
	ledger->wall_ns = 0;
	for (int state = 0; state < NR_STATES; state++) {
		ledger->ns[state] *= factor;
		ledger->wall_ns += ledger->ns[state];
	}
}

static void sum_up(struct comparison *comparison, enum side side)
{
	struct set *set = &comparison->sets[side];
	double *lengths = comparison->catalog->values;
	const struct member *member;

	*set = (struct set){ .name = set->name };
	vec_for_each(member, &comparison->members) {
		if (member->side != side)
			continue;
		lengths[set->count++] = member->ns;
		ledger_add(&set->ledger, &member->ledger);
		set->sampled |= member->sampled;
	}
	if (!set->count)
		return;
	ledger_scale(&set->ledger, 1.0 / set->count);
	sort_values(lengths, set->count);
	set->ns = series_median(&(struct series){ lengths, set->count, set->count });
	set->least_ns = lengths[0];
	set->most_ns = lengths[set->count - 1];
}

/* The slower half of any runs has more CPU time, but need not have waited. */
static bool bad_waited_more(const struct comparison *comparison)
{
	const struct feature *feature;

	vec_for_each(feature, &comparison->catalog->features)
		if (feature->differs && feature->kind == FEATURE_STATE &&
		    feature->state >= STATE_RUNQUEUE && feature_excess(feature) > 0)
			return true;
	return false;
}

/* Returns whether the sides are halves, with no gap between them. */
static bool choose_sides(struct comparison *comparison)
{
	struct member *member;

	if (odd_choose(comparison)) {
		comparison->different = contrast_sides(comparison);
		if (comparison->different)
			return false;
	} else if (comparison->grouping == GROUPING_SLOW &&
		   odd_choose_slower_half(comparison)) {
		comparison->different = contrast_sides(comparison) &&
					bad_waited_more(comparison);
		if (comparison->different)
			return true;
	}
	vec_for_each(member, &comparison->members)
		member->side = SIDE_GOOD;
	return false;
}

static void add_bad_names(struct strbuf *out, const struct comparison *comparison)
{
	const struct member *member;
	size_t count = 0;

	vec_for_each(member, &comparison->members)
		if (member->side == SIDE_BAD && count++ < LISTED_MEMBERS)
			strbuf_printf(out, "%s%s", count > 1 ? ", " : "", member->name);
	if (count > LISTED_MEMBERS)
		strbuf_printf(out, " and %zu more", count - LISTED_MEMBERS);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void judge_runs(struct strbuf *out, const struct comparison *comparison,
		       bool halves)
{
	const struct set *fast = &comparison->sets[SIDE_GOOD];
	const struct set *slow = &comparison->sets[SIDE_BAD];

	if (!comparison->different) {
		strbuf_printf(out, "No real difference among the %zu runs, which took %s to %s",
			      fast->count, human_ns(fast->least_ns),
			      human_ns(fast->most_ns));
		return;
	}
	if (halves)
		strbuf_printf(out, "The runs took %s to %s, with no clear groups. The slower half: ",
			      human_ns(fast->least_ns), human_ns(slow->most_ns));
	else
		strbuf_printf(out, "Two groups: %zu fast run%s of %s, and %zu slow of %s: ",
			      fast->count, plural(fast->count), human_ns(fast->ns),
			      slow->count, human_ns(slow->ns));
	add_bad_names(out, comparison);
}

static void judge_recordings(struct strbuf *out,
			     const struct comparison *comparison)
{
	const struct set *good = &comparison->sets[SIDE_GOOD];
	const struct set *bad = &comparison->sets[SIDE_BAD];
	size_t all = comparison->members.count;
	const struct member *first = vec_at(&comparison->members, 0);
	const struct member *last = vec_at(&comparison->members, all - 1);
	const char *noun = comparison->noun;

	if (!bad->count) {
		strbuf_printf(out, "No real difference among the %zu %ss", all, noun);
	} else if (all == 2) {
		strbuf_printf(out, "%s between the %s %s and the %s %s",
			      comparison->different ? "There is a difference" :
			      "No real difference", comparison->sets[first->side].name,
			      first->name, comparison->sets[last->side].name, last->name);
	} else if (!comparison->different) {
		strbuf_printf(out, "No real difference between the %zu good and the %zu bad %s%s",
			      good->count, bad->count, noun, plural(bad->count));
	} else if (comparison->grouping == GROUPING_ODD) {
		strbuf_printf(out, "%zu of the %zu %ss stand%s out as bad: ",
			      bad->count, all, noun, bad->count == 1 ? "s" : "");
		add_bad_names(out, comparison);
	} else {
		strbuf_printf(out, "The %zu bad %s%s differ%s from the %zu good",
			      bad->count, noun, plural(bad->count),
			      bad->count == 1 ? "s" : "", good->count);
	}
}

static void add_notes(struct comparison *comparison)
{
	const struct catalog *catalog = comparison->catalog;
	struct vec *notes = &comparison->notes;
	const struct member *member;
	size_t failed = 0;

	if (!comparison->different)
		vec_push(notes, xasprintf("At %s, a difference counts from %s%s.",
					  comparison->per_run ? "this length of run" :
					  "this load and length of window",
					  human_figure(comparison, true, catalog->time_floor),
					  comparison->per_run ? "" : " of one thread's time"));
	if (!comparison->different && comparison->members.count < FEW_MEMBERS)
		vec_push(notes, xstrdup("With so few, a time must nearly double to be told from chance. More recordings or runs show smaller differences."));
	if (catalog->any_run && !comparison->per_run)
		vec_push(notes, xstrdup("Not all are of a command that ended, so figures are per second and not per run."));
	if (catalog->many_series)
		vec_push(notes, xstrdup("The kernels are of different series. Calls that do the same work count as one, such as open and openat; kernel functions and vmstat are not compared."));
	if (!catalog->any_module)
		vec_push(notes, xstrdup("The module was not loaded, so calls, stacks, targets and culprits are not compared. To get them, have root run: modprobe taskwhy"));
	else if (!catalog->all_module)
		vec_push(notes, xstrdup("Only some were taken with the module loaded. The others lack calls, stacks, targets and culprits, which may pass for a difference."));
	else if (catalog->any_untimed)
		vec_push(notes, xasprintf("Calls were not timed throughout, so counts of calls and errors are not compared%s.",
					  catalog->any_sampled ?
					  ", and the times marked ~ are estimated from samples" : ""));
	vec_for_each(member, &comparison->members)
		failed += member->ended && member->status;
	if (failed)
		vec_push(notes, xasprintf("The command failed in %zu of the %zu, and may have done less work there.",
					  failed, comparison->members.count));
}

void comparison_finish(struct comparison *comparison)
{
	struct strbuf verdict = STRBUF_INIT;
	struct member *member;
	bool is_pair = comparison->grouping == GROUPING_PAIR ||
		       comparison->grouping == GROUPING_PERIODS;
	bool halves = false;

	if (!comparison->per_run) {
		vec_for_each(member, &comparison->members)
			ledger_scale(&member->ledger, 1e9 / max_u64(member->ns, 1));
	}
	kernels_reconcile(comparison->catalog);
	contrast_prepare(comparison);
	work_measure(comparison);
	if (is_pair)
		work_order_pair(comparison);
	if (is_pair || comparison->grouping == GROUPING_GIVEN)
		comparison->different = contrast_sides(comparison);
	else
		halves = choose_sides(comparison);
	sum_up(comparison, SIDE_GOOD);
	sum_up(comparison, SIDE_BAD);
	if (comparison->sets[SIDE_BAD].count) {
		settings_find(comparison);
		contrast_list(comparison);
	}
	if (comparison->different)
		explain_differences(comparison);

	if (comparison->grouping == GROUPING_SLOW)
		judge_runs(&verdict, comparison, halves);
	else
		judge_recordings(&verdict, comparison);
	comparison->verdict = strbuf_detach(&verdict);
	work_note(comparison);
	add_notes(comparison);
}

void comparison_free(struct comparison *comparison)
{
	struct setting *setting;
	struct member *member;

	vec_for_each(member, &comparison->members) {
		free(member->name);
		free(member->host);
	}
	vec_for_each(setting, &comparison->settings) {
		free(setting->values[SIDE_GOOD]);
		free(setting->values[SIDE_BAD]);
	}
	vec_free_all(&comparison->members);
	vec_free_all(&comparison->settings);
	vec_free_all(&comparison->notes);
	vec_release(&comparison->differences);
	findings_release(&comparison->findings);
	digest_release(comparison->catalog);
	work_release(comparison->catalog);
	settings_release(comparison->catalog);
	free(comparison->catalog->values);
	free(comparison->catalog->series);
	free(comparison->catalog);
	free(comparison->command);
	free(comparison->verdict);
	free(comparison);
}

char *format_compared(char *buffer, const struct comparison *comparison,
		      bool is_time, double value)
{
	uint64_t whole = value + 0.5;

	snprintf(buffer, FIGURE_SIZE, "%s%s",
		 is_time ? human_ns(whole) : human_count(whole),
		 comparison->per_run || !whole ? "" : "/s");
	return buffer;
}

char *format_median(char *buffer, const struct comparison *comparison,
		    const struct difference *difference, enum side side)
{
	const struct spread *spread = &difference->sides[side];

	snprintf(buffer, FIGURE_SIZE, "%s%s", sampled_mark(spread->sampled),
		 human_figure(comparison, difference->is_time, spread->median));
	return buffer;
}
