/* SPDX-License-Identifier: GPL-2.0 */
/* The three ways to a finished window. Each returns NULL on failure. */
#ifndef TASKWHY_MEASURE_H
#define TASKWHY_MEASURE_H

#include "collect/command.h"
#include "model/window.h"

/* The node, for @ns or until SIGINT; shows progress on a terminal. */
struct window *measure_node(const struct filter *filter, uint64_t ns, bool light,
			    struct error *error);

/* The command's next run; see the window's status, and watch_command(). */
struct window *measure_command(const struct command *command, struct error *error);

/* Which part of a recording; all zeroes for the whole. */
struct selection {
	struct filter filter;
	const char *from, *to;		/* as typed after --from and --to */
	bool latest;			/* a time of day means the latest such */
	/* If it is set, it gets each snapshot of the window too. */
	int (*observe)(void *observer, struct snapshot *snapshot, struct error *error);
	void *observer;
};

/*
 * A recording with its rotated parts, a copied folder of tables, or pasted
 * tables. @paths ends in NULL, and several are read as one, in that order.
 */
struct window *measure_recording(char *const *paths,
				 const struct selection *selection,
				 struct error *error);

#endif
