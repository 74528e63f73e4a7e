/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The vigil between two regular snapshots. It asks for one more when the alarm
 * rings, for some while it goes on, and for one when it ends. However often it
 * rings, that makes at most one for every four regular ones in the long run.
 */
#ifndef TASKWHY_VIGIL_H
#define TASKWHY_VIGIL_H

#include "collect/alarm.h"

struct vigil {
	uint64_t interval_ns, fine_ns;	/* set these, and leave the rest zero */
	struct alarm alarm;
	uint64_t snapshot_ns;		/* when the latest was taken */
	uint64_t rang_ns;		/* when the alarm began; 0 if it is silent */
	bool changed;			/* since the latest snapshot */
	uint64_t repaid_ns;		/* when the extra snapshots will be paid for */
};

/* Call it after each snapshot, so that its own cost raises no alarm. */
void vigil_resume(struct vigil *vigil, const struct vitals *now);
/* When to look next, on CLOCK_MONOTONIC, if a look takes @cost_ns of CPU time. */
uint64_t vigil_next_look(const struct vigil *vigil, uint64_t cost_ns);
/* Returns whether to take a snapshot now. */
bool vigil_look(struct vigil *vigil, const struct vitals *now);

#endif
