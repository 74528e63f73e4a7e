// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/thresholds.h"
#include "history/incidents.h"
#include "model/clock.h"
#include "util/text.h"
#include "util/units.h"

/* Snapshots that are closer make one step, as chance rules a shorter one. */
#define LEAST_STEP_NS	(1900 * NSEC_PER_MSEC)
/* An episode costs what a finding must in half a minute, however fine the steps. */
#define YARDSTICK_NS	(30 * NSEC_PER_SEC)
/* A step this long, and this many times the one before, is a hole in the recording. */
#define HOLE_NS		(300 * NSEC_PER_SEC)
#define HOLE_FACTOR	10
#define MAX_HOLE_NOTES	5

struct history_state {
	struct filter filter;
	char *scope, *files;		/* the words of a command, each after a space */
	/* The ends of the step that is not diagnosed yet. @to may be NULL. */
	struct snapshot *from, *to;
	uint64_t longest_step_ns;
	size_t nr_holes;
	struct vec open;		/* of struct incident */
};

struct history *history_new(const struct filter *filter, char *const *paths)
{
	struct history *history = xzalloc(sizeof(*history));
	struct history_state *state = xzalloc(sizeof(*state));
	struct strbuf words = STRBUF_INIT;

	history->state = state;
	history->host = xstrdup("");
	state->filter = *filter;
	state->filter.by = BY_NOTHING;
	state->filter.may_be_empty = true;
	strbuf_puts(&words, filter_narrows(filter) ? " " : "");
	filter_describe(&words, filter);
	state->scope = strbuf_detach(&words);
	strbuf_puts(&words, "");
	for (; *paths; paths++) {
		char *path = text_safe(*paths);

		strbuf_puts(&words, *path == '-' && path[1] ? " ./" : " ");
		text_quote(&words, path);
		free(path);
	}
	state->files = strbuf_detach(&words);
	return history;
}

/* When summer time ends, the clock shows an hour twice. */
static void put_moment(struct strbuf *out, const char *option, uint64_t seconds)
{
	uint64_t ns = seconds * NSEC_PER_SEC, hour_ns = 3600 * NSEC_PER_SEC;

	if (streq(human_time(ns), human_time(ns + hour_ns)) ||
	    streq(human_time(ns), human_time(sub_u64(ns, hour_ns))))
		strbuf_printf(out, " %s @%" PRIu64, option, seconds);
	else
		strbuf_printf(out, " %s '%s'", option, human_time(ns));
}

/* A report takes the snapshots that enclose its times, so these are rounded inwards. */
char *history_source(const struct history *history, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t from = from_ns / NSEC_PER_SEC, to = to_ns / NSEC_PER_SEC;
	struct strbuf words = STRBUF_INIT;
	bool roomy = from + 1 < to;

	if (from_ns) {
		put_moment(&words, "--from", from + roomy);
		put_moment(&words, "--to", to + !roomy);
	}
	strbuf_puts(&words, history->state->files);
	return strbuf_detach(&words);
}

/* The sightings in the window of @snapshots, which end in NULL. */
static struct vec diagnose(struct history *history, struct snapshot *const *snapshots)
{
	struct window *window = window_new(&history->state->filter);
	struct vec sightings = VEC_INIT;
	struct error error;
	int result = 0;

	window->recorded = true;
	for (; *snapshots && !result; snapshots++)
		if (*snapshots != window->last)
			result = window_add(window, *snapshots, &error);
	/* It fails only where the module was loaded anew, which leaves nothing to judge. */
	if (!result && !window_finish(window, &error) && window->processes.count) {
		char *source = history_source(history, snapshot_clocks(window->first).wall_ns,
					      snapshot_clocks(window->last).wall_ns);

		history->matched = true;
		window->source = source;
		sightings = sightings_in(window);
		free(source);
	}
	window_free(window);
	return sightings;
}

/* Over a longer time, a stalled culprit may be told as the victim, with its clients. */
static bool tells_the_same(const struct incident *sighting, const struct incident *incident)
{
	const struct finding *new = sighting->finding, *old = incident->finding;
	const struct party *victim = vec_at(&new->victims, 0);

	if (sighting->cause == incident->finding_cause)
		return finding_depth(new) >= finding_depth(old);
	return streq(new->id, old->id) && finding_depth(new) && victim && old->culprit &&
	       streq(party_name(victim), party_name(old->culprit));
}

/* A finding's figures are of its step. Those of the whole incident say more. */
static bool rediagnose(struct history *history, struct incident *incident)
{
	struct vec sightings = diagnose(history, (struct snapshot *[]) {
		incident->first, incident->middle, incident->last, NULL
	});
	struct incident *sighting;
	bool found = false;

	vec_for_each(sighting, &sightings) {
		if (!found && sighting->ns >= incident->finding->ns &&
		    tells_the_same(sighting, incident)) {
			swap(sighting->finding, incident->finding);
			found = true;
		}
		incident_free(sighting);
	}
	vec_release(&sightings);
	return found;
}

static uint64_t untimed_between(const struct snapshot *earlier, const struct snapshot *later)
{
	struct clocks from = snapshot_clocks(earlier), to = snapshot_clocks(later);

	if (from.load != to.load || !streq(snapshot_status(later, "syscalls_mode"), "auto"))
		return 0;
	return min_u64(sub_u64(snapshot_status_u64(later, "untimed_ns"),
			       snapshot_status_u64(earlier, "untimed_ns")),
		       clocks_elapsed_ns(&from, &to));
}

bool episode_is_sampled(const struct episode *episode)
{
	return reaches(episode->sampled_ns, MENTION_PERCENT, episode->ns) ||
	       reaches(episode->finding->sampled_ns, MENTION_PERCENT, episode->finding->ns);
}

static void add_episode(struct history *history, struct incident *incident)
{
	struct episode *episode = vec_push(&history->episodes, xzalloc(sizeof(*episode)));
	char *source = history_source(history, incident->from_ns, incident->to_ns);
	const struct finding *other;

	episode->start_ns = incident->start_ns;
	episode->end_ns = incident->end_ns;
	episode->ns = incident->ns;
	episode->sampled_ns = incident->sampled_ns;
	episode->untimed_ns = untimed_between(incident->first, incident->last);
	episode->cause = incident->finding_cause;
	episode->from_ns = incident->from_ns;
	episode->to_ns = incident->to_ns;
	episode->command = xasprintf("taskwhy report%s%s", history->state->scope, source);
	free(source);
	if ((episode->from_ns < incident->finding_from_ns ||
	     episode->to_ns > incident->finding_to_ns) && !rediagnose(history, incident))
		vec_push(&episode->remarks,
			 xasprintf("Those figures are of its clearest part, the %s from %s",
				   human_ns(incident->finding_to_ns - incident->finding_from_ns),
				   human_time(incident->finding_from_ns)));
	vec_for_each(other, &incident->others)
		if (finding_adds_to(other, incident->finding))
			vec_push(&episode->remarks, xasprintf("Meanwhile %s", other->summary));
	swap(episode->finding, incident->finding);
}

static void end_incidents(struct history *history, uint64_t now_ns)
{
	uint64_t yardstick_ns = min_u64(sub_u64(history->end_ns, history->start_ns), YARDSTICK_NS);
	struct incident *incident;

	while ((incident = incidents_take_ended(&history->state->open, now_ns))) {
		if (incident->event || reaches(incident->ns, KNOWN_FLOOR_PERCENT, yardstick_ns))
			add_episode(history, incident);
		incident_free(incident);
	}
}

static void note_hole(struct history *history, const struct clocks *from,
		      const struct clocks *to)
{
	struct history_state *state = history->state;
	uint64_t ns = clocks_elapsed_ns(from, to);
	bool reloaded = from->load != to->load;

	if (!reloaded && (ns < HOLE_NS || !state->longest_step_ns ||
			  ns < HOLE_FACTOR * state->longest_step_ns))
		state->longest_step_ns = max_u64(state->longest_step_ns, ns);
	else if (state->nr_holes++ < MAX_HOLE_NOTES)
		vec_push(&history->notes,
			 xasprintf("From %s to %s %s.", human_time(from->wall_ns),
				   human_time(to->wall_ns), reloaded ?
				   "nothing is known: the node was restarted, or the module loaded or unloaded" :
				   "there is no snapshot, so a brief episode would not show"));
}

static void take_step(struct history *history)
{
	struct history_state *state = history->state;
	struct clocks from = snapshot_clocks(state->from), to = snapshot_clocks(state->to);
	struct vec sightings = diagnose(history, (struct snapshot *[]) {
		state->from, state->to, NULL
	});
	bool broken = from.load != to.load || wall_clock_step(&from, &to) < 0;
	struct incident *sighting;

	note_hole(history, &from, &to);
	history->untimed_ns += untimed_between(state->from, state->to);
	vec_for_each(sighting, &sightings)
		incidents_add(&state->open, sighting);
	vec_release(&sightings);
	end_incidents(history, broken ? UINT64_MAX : to.wall_ns);
	snapshot_put(state->from);
	state->from = state->to;
	state->to = NULL;
}

static bool step_is_complete(const struct history_state *state, const struct snapshot *next)
{
	struct clocks from = snapshot_clocks(state->from), to = snapshot_clocks(state->to);

	return from.load != to.load || to.load != snapshot_clocks(next).load ||
	       clocks_elapsed_ns(&from, &to) >= LEAST_STEP_NS;
}

int history_add(void *context, struct snapshot *snapshot, struct error *error)
{
	struct history *history = context;
	struct history_state *state = history->state;

	if (window_check_snapshot(state->to ?: state->from, snapshot, error))
		return -1;
	history->end_ns = snapshot_status_u64(snapshot, "realtime_ns");
	if (!state->from) {
		free(history->host);
		history->host = xstrdup(snapshot_about(snapshot, "host"));
		history->start_ns = history->end_ns;
		state->from = snapshot_get(snapshot);
		return 0;
	}
	if (state->to && step_is_complete(state, snapshot))
		take_step(history);
	snapshot_put(state->to);
	state->to = snapshot_get(snapshot);
	return 0;
}

static int by_start(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;

	return descending(right->start_ns, left->start_ns) ?: descending(left->ns, right->ns);
}

void history_finish(struct history *history)
{
	struct history_state *state = history->state;
	struct episode *episode;
	bool sampled = false;

	if (state->to)
		take_step(history);
	end_incidents(history, UINT64_MAX);
	vec_sort(&history->episodes, by_start);
	vec_for_each(episode, &history->episodes) {
		episode->from_start = episode->start_ns < history->start_ns + NSEC_PER_SEC;
		episode->to_end = episode->end_ns + NSEC_PER_SEC > history->end_ns;
		sampled |= episode_is_sampled(episode);
	}
	mark_recurrence(&history->episodes);
	if (state->nr_holes > MAX_HOLE_NOTES)
		vec_push(&history->notes, xasprintf("There are %zu more such gaps.",
						    state->nr_holes - MAX_HOLE_NOTES));
	if (sampled)
		vec_push(&history->notes,
			 xstrdup("In episodes marked ~, calls were not timed throughout (syscalls=auto), so their CPU time is estimated from samples."));
}

void history_free(struct history *history)
{
	struct history_state *state = history->state;
	struct incident *incident;
	struct episode *episode;

	vec_for_each(episode, &history->episodes) {
		finding_free(episode->finding);
		vec_free_all(&episode->remarks);
		free(episode->command);
	}
	vec_free_all(&history->episodes);
	vec_free_all(&history->notes);
	free(history->host);
	free(history);

	vec_for_each(incident, &state->open)
		incident_free(incident);
	vec_release(&state->open);
	snapshot_put(state->from);
	snapshot_put(state->to);
	free(state->scope);
	free(state->files);
	free(state);
}
