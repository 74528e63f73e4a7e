// SPDX-License-Identifier: GPL-2.0
/*
 * The snapshots of a recording, or of the part of it that --from and --to choose.
 * They run between the two that enclose that part. As they are never on the
 * dot, one that misses a limit by under a quarter of the interval will do.
 */
#include "collect/excerpt.h"
#include "collect/survey.h"
#include "util/units.h"

/* --from or --to */
struct limit {
	bool given;
	struct moment moment;
	uint64_t position_ns;		/* see collect/survey.h */
};

struct excerpt {
	const struct sink *sink;
	struct limit from, to;
	bool latest;			/* as in struct selection */
	struct vec marks;
	bool surveyed;			/* else the only mark is the first snapshot's */
	struct clocks clocks;		/* of the snapshot last read, */
	uint64_t position_ns;		/* and its position */
	struct snapshot *held;		/* it may yet be the window's first */
	bool begun;			/* the window has its first */
};

static int parse_limit(struct limit *limit, const char *text, struct error *error)
{
	limit->given = text;
	return text ? moment_parse(&limit->moment, text, error) : 0;
}

static int resolve_limit(const struct vec *marks, struct limit *limit,
			 struct error *error)
{
	if (!limit->given)
		return 0;
	return survey_position(marks, &limit->moment, &limit->position_ns, error);
}

static int resolve_limits(struct excerpt *excerpt, struct error *error)
{
	const struct vec *marks = &excerpt->marks;
	const struct mark *first = marks->items[0], *last = marks->items[marks->count - 1];
	struct limit *from = &excerpt->from, *to = &excerpt->to;

	excerpt->clocks = first->clocks;
	excerpt->position_ns = first->position_ns;
	if (!excerpt->surveyed &&
	    (moment_needs_end(&from->moment) || moment_needs_end(&to->moment)))
		return fail(error, "for standard input or a pipe, give times with their date or as +SECONDS");
	to->position_ns = UINT64_MAX;
	if (excerpt->latest)
		moment_fix_day(&from->moment, last->clocks.wall_ns, false);
	if (resolve_limit(marks, from, error))
		return -1;
	if (excerpt->latest)
		moment_fix_day(&to->moment, from->given ? survey_time_of_day(marks, from->position_ns) :
			       last->clocks.wall_ns, from->given);
	if (resolve_limit(marks, to, error))
		return -1;
	if (to->position_ns <= first->position_ns)
		return fail(error, "the recording begins only at %s",
			    human_time(first->clocks.wall_ns));
	if (to->position_ns <= from->position_ns)
		return fail(error, "--to (%s) must come after --from (%s)",
			    human_time(survey_time_of_day(marks, to->position_ns)),
			    human_time(survey_time_of_day(marks, from->position_ns)));
	return 0;
}

/* Moves @recording on to shortly before --from. */
static int skip_ahead(struct excerpt *excerpt, struct recording *recording,
		      char *const *paths, struct error *error)
{
	struct mark entry;

	if (excerpt->from.given || excerpt->to.given)
		excerpt->marks = survey_recording(paths);
	excerpt->surveyed = excerpt->marks.count;
	if (!excerpt->surveyed)
		return 0;
	if (resolve_limits(excerpt, error))
		return -1;
	if (survey_entry(&excerpt->marks, &recording->paths, excerpt->from.position_ns, &entry)) {
		recording_seek(recording, entry.file, entry.offset);
		excerpt->clocks = entry.clocks;
		excerpt->position_ns = entry.position_ns;
	}
	return 0;
}

/* In a pipe a step of the clock comes unforeseen, and moves the dates ahead. */
static void follow_step(const struct excerpt *excerpt, struct limit *limit,
			int64_t step)
{
	if (!limit->given || limit->moment.kind != MOMENT_ABSOLUTE ||
	    limit->position_ns <= excerpt->position_ns)
		return;
	limit->position_ns = max_u64(limit->position_ns - step,
				     excerpt->position_ns + 1);
}

static void advance(struct excerpt *excerpt, const struct snapshot *snapshot)
{
	struct clocks clocks = snapshot_clocks(snapshot);
	int64_t step = wall_clock_step(&excerpt->clocks, &clocks);

	if (!excerpt->surveyed) {
		follow_step(excerpt, &excerpt->from, step);
		follow_step(excerpt, &excerpt->to, step);
	}
	excerpt->position_ns += clocks_elapsed_ns(&excerpt->clocks, &clocks);
	excerpt->clocks = clocks;
}

static int take_held(struct excerpt *excerpt, struct error *error)
{
	const struct sink *sink = excerpt->sink;
	int result = excerpt->held ? sink->take(sink->context, excerpt->held, error) : 0;

	excerpt->begun = true;
	snapshot_put(excerpt->held);
	excerpt->held = NULL;
	return result;
}

/* Returns 1 when the excerpt is complete. */
static int offer(struct excerpt *excerpt, struct snapshot *snapshot, struct error *error)
{
	const struct limit *from = &excerpt->from, *to = &excerpt->to;
	bool first = !excerpt->held && !excerpt->begun;
	uint64_t previous, now, slack;

	if (!excerpt->marks.count) {
		survey_add(&excerpt->marks, snapshot);
		if (resolve_limits(excerpt, error))
			return -1;
	}
	previous = excerpt->position_ns;
	advance(excerpt, snapshot);
	now = excerpt->position_ns;
	slack = sub_u64(now, previous) / 4;

	if (first || (!excerpt->begun && from->given &&
		      now <= from->position_ns + slack && now < to->position_ns)) {
		snapshot_put(excerpt->held);
		excerpt->held = snapshot_get(snapshot);
		return 0;
	}
	if (excerpt->begun && to->given && previous + slack >= to->position_ns)
		return 1;
	if (take_held(excerpt, error) || excerpt->sink->take(excerpt->sink->context, snapshot, error))
		return -1;
	return to->given && now >= to->position_ns;
}

static int read_excerpt(struct excerpt *excerpt, struct recording *recording,
			struct error *error)
{
	const struct mark *first;
	struct snapshot *snapshot;
	int result;

	while ((result = recording_next(recording, &snapshot, error)) > 0) {
		result = offer(excerpt, snapshot, error);
		snapshot_put(snapshot);
		if (result < 0)
			return fail(error, "%s: %s", recording_path(recording),
				    error->text);
		if (result)
			return 0;
	}
	if (result || !excerpt->held)
		return result;
	first = excerpt->marks.items[0];
	if (excerpt->from.position_ns > first->position_ns)
		return fail(error, "the recording ends at %s, with nothing after --from",
			    human_time(excerpt->clocks.wall_ns));
	return take_held(excerpt, error);
}

int excerpt_read(char *const *paths, const struct selection *selection,
		 const struct sink *sink, struct error *error)
{
	struct excerpt excerpt = { .sink = sink, .latest = selection->latest };
	struct recording recording;
	int result;

	recording_open(&recording, paths);
	recording.tolerant = sink->tolerant;
	result = parse_limit(&excerpt.from, selection->from, error) ?:
		 parse_limit(&excerpt.to, selection->to, error) ?:
		 skip_ahead(&excerpt, &recording, paths, error) ?:
		 read_excerpt(&excerpt, &recording, error);
	recording_notes(&recording, sink->notes);
	snapshot_put(excerpt.held);
	vec_free_all(&excerpt.marks);
	recording_close(&recording);
	return result;
}

struct measurement {
	struct window *window;
	const struct selection *selection;
};

static int measure(void *context, struct snapshot *snapshot, struct error *error)
{
	const struct measurement *measurement = context;
	const struct selection *selection = measurement->selection;

	return window_add(measurement->window, snapshot, error) ?:
	       selection->observe ? selection->observe(selection->observer, snapshot, error) : 0;
}

struct window *measure_recording(char *const *paths,
				 const struct selection *selection,
				 struct error *error)
{
	struct window *window = window_new(&selection->filter);
	struct measurement measurement = { window, selection };
	struct sink sink = { .take = measure, .context = &measurement, .notes = &window->notes };

	window->recorded = true;
	if (!excerpt_read(paths, selection, &sink, error) && !window_finish(window, error))
		return window;
	window_free(window);
	return NULL;
}
