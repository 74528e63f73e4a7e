/* SPDX-License-Identifier: GPL-2.0 */
/* How long the single waits of a loss were. */
#ifndef TASKWHY_LENGTHS_H
#define TASKWHY_LENGTHS_H

#include "findings/roots/loss.h"

struct lengths {
	uint64_t count;			/* of waits */
	uint64_t ticks;			/* polls that timed out, and count as parts of those */
	/* The waits that are known one by one, ended or not; the longest first. */
	struct vec stalls;
	const struct stall *longest;	/* or NULL */
	uint64_t stalls_ns;		/* their time within the window */
	uint64_t nr_waiting;		/* those still in progress */
	/* Half of the time went to waits of this length or more, as far as is known. */
	uint64_t typical_ns;
	uint64_t by_length[NR_LENGTHS];	/* as in a row of waits */
	bool has_lengths;		/* those have nearly all of the time */
	const struct wait_row *ended;	/* the largest row that has a result */
};

struct lengths lengths_of(const struct loss *loss);
void lengths_release(struct lengths *lengths);

#endif
