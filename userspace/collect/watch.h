/* SPDX-License-Identifier: GPL-2.0 */
/* Taking snapshots in a row, of the node or while a command runs. */
#ifndef TASKWHY_WATCH_H
#define TASKWHY_WATCH_H

#include "collect/command.h"
#include "model/snapshot.h"

struct watch {
	/* 0: often at first and rarely later, and never at much cost. */
	uint64_t interval_ns;
	/* With an interval, of the node: between snapshots during a loss, or 0. */
	uint64_t fine_ns;
	/* It goes on for good, so it has calls timed only when a loss begins. */
	bool light;
	/* Shown on a terminal while it waits, such as "Measuring"; or NULL. */
	const char *progress;
	/* Gets each snapshot in turn. A result other than 0 is a failure. */
	int (*take)(void *context, struct snapshot *snapshot,
		    struct error *error);
	/*
	 * If the module goes away under a command, this is called, and the
	 * snapshots begin again from the command's start, from /proc. If it is
	 * NULL, they go on after a gap.
	 */
	void (*restart)(void *context);
	void *context;
};

/* For @ns, or with 0 for ever. SIGINT, SIGTERM and SIGHUP end it in order. */
int watch_node(const struct watch *watch, int pid, uint64_t ns,
	       struct error *error);

/*
 * Watches the command's next run. After a failure the observer must exit, and
 * the command runs on; @error is empty if the user has been told already.
 */
int watch_command(const struct watch *watch, const struct command *command,
		  struct error *error);

#endif
