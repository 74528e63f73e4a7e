/* SPDX-License-Identifier: GPL-2.0 */
/* The snapshots of a recording, or of the part that --from and --to choose. */
#ifndef TASKWHY_EXCERPT_H
#define TASKWHY_EXCERPT_H

#include "collect/measure.h"

struct sink {
	/* Gets each snapshot in turn. A result other than 0 is a failure. */
	int (*take)(void *context, struct snapshot *snapshot, struct error *error);
	void *context;
	struct vec *notes;		/* gets a text for each kind of damage */
	bool tolerant;			/* as in struct recording */
};

/* @paths is as for measure_recording(). Only the times in @selection count. */
int excerpt_read(char *const *paths, const struct selection *selection,
		 const struct sink *sink, struct error *error);

#endif
