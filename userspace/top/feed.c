// SPDX-License-Identifier: GPL-2.0
#include "findings/findings.h"
#include "top/feed.h"

static void drop_window(struct feed *feed)
{
	vec_free_all(&feed->bars);
	findings_release(&feed->findings);
	window_free(feed->window);
}

/* After a failure the last window stays. */
static int make_window(struct feed *feed, struct error *error)
{
	struct snapshot *start = feed->cumulative ? feed->first : feed->previous;
	struct window *window = window_new(feed->filter);

	if ((feed->previous && window_add(window, start, error)) ||
	    window_add(window, feed->latest, error) ||
	    window_finish(window, error)) {
		window_free(window);
		return -1;
	}
	drop_window(feed);
	feed->window = window;
	feed->findings = findings_run(window);
	feed->bars = process_bars(window);
	return 0;
}

/* Returns 1, 0 at the end of a recording, or -1. */
static int take_snapshot(struct feed *feed, struct error *error)
{
	struct snapshot *snapshot;
	int result;

	if (feed->live) {
		snapshot = live_snapshot(feed->live, error);
		result = snapshot ? 1 : -1;
	} else {
		result = recording_next(&feed->recording, &snapshot, error);
		feed->ended = result <= 0;
	}
	if (result <= 0)
		return result;

	/* Counters start anew when the module is loaded again. */
	if (!feed->first || !streq(snapshot_status(feed->first, "load_id"),
				   snapshot_status(snapshot, "load_id"))) {
		snapshot_put(feed->first);
		feed->first = snapshot_get(snapshot);
	}
	snapshot_put(feed->previous);
	feed->previous = feed->latest;
	feed->latest = snapshot;
	return 1;
}

static int open_recording(struct feed *feed, char *const *paths,
			  struct error *error)
{
	int result;

	recording_open(&feed->recording, paths);
	if (take_snapshot(feed, error) < 0)
		return -1;
	if (!feed->latest)
		return fail(error, "%s has no whole snapshot", *paths);
	/* The process that was asked for may start later. */
	do {
		if (take_snapshot(feed, error) < 0)
			return -1;
		result = make_window(feed, error);
	} while (result && !feed->ended);
	return result;
}

int feed_open(struct feed *feed, const struct filter *filter, char *const *recordings,
	      struct error *error)
{
	memset(feed, 0, sizeof(*feed));
	feed->filter = filter;
	if (*recordings)
		return open_recording(feed, recordings, error);
	feed->live = live_open(filter_sole_pid(filter), error);
	if (feed->live)
		live_time_calls_past(feed->live, 0);
	return feed->live && take_snapshot(feed, error) > 0 ? 0 : -1;
}

void feed_advance(struct feed *feed)
{
	if (!feed->ended && take_snapshot(feed, &feed->trouble) > 0 &&
	    !make_window(feed, &feed->trouble))
		*feed->trouble.text = '\0';
}

void feed_toggle_cumulative(struct feed *feed)
{
	feed->cumulative = !feed->cumulative;
	if (feed->window)
		make_window(feed, &feed->trouble);
}

void feed_close(struct feed *feed)
{
	drop_window(feed);
	snapshot_put(feed->first);
	snapshot_put(feed->previous);
	snapshot_put(feed->latest);
	if (feed->live)
		live_close(feed->live);
	else
		recording_close(&feed->recording);
}
