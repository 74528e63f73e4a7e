/* SPDX-License-Identifier: GPL-2.0 */
/* A row of windows, from this node or from a recording, and what each shows. */
#ifndef TASKWHY_FEED_H
#define TASKWHY_FEED_H

#include "collect/live.h"
#include "collect/recording.h"
#include "render/bands.h"

struct feed {
	struct live *live;		/* NULL for a recording */
	struct recording recording;
	const struct filter *filter;
	bool ended;
	bool cumulative;		/* windows begin at the first snapshot */
	struct snapshot *first, *previous, *latest;

	struct window *window;		/* NULL until there is one */
	struct vec findings;
	struct vec bars;		/* of its processes */
	struct error trouble;		/* why the window is not new, or "" */
};

/*
 * Takes the first snapshot, and of @recordings the first window too. They end
 * in NULL; with none it is this node.
 */
int feed_open(struct feed *feed, const struct filter *filter, char *const *recordings,
	      struct error *error);
void feed_advance(struct feed *feed);
void feed_toggle_cumulative(struct feed *feed);
void feed_close(struct feed *feed);

#endif
