/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A loss: slices that belong together, with the sums that every sentence about
 * them uses. The forty ranks of a job that lose time in one way make one loss.
 */
#ifndef TASKWHY_LOSS_H
#define TASKWHY_LOSS_H

#include "findings/inquiry.h"

struct victim {
	const struct process *process;
	struct vertex *vertex;
	uint64_t ns;
};

struct loss {
	struct vec slices;		/* the largest first */
	struct vec victims;		/* likewise */
	uint64_t ns, asleep_ns;
	const struct slice *largest;
	const struct mechanism *row;	/* that has most of the time */
	const struct process *process;	/* that lost most */

	/* Of the victims, in all: */
	uint64_t count, nr_threads;
	uint64_t cpu_ns, busy_ns, working_ns;
	char *label;			/* "java (4121)", "40 mpirank processes" */
	const char *its;		/* or "their" */
};

/* Slices with equal keys belong together; a key of 0 leaves the slice out. */
typedef uint64_t slice_key(struct graph *graph, const struct slice *slice);

/* The losses among @slices that come to @least_ns, the largest first. */
struct vec losses_by(struct graph *graph, const struct vec *slices,
		     slice_key *key, uint64_t least_ns);
void losses_release(struct vec *losses);
/* Drops the slices that fail @test, and the victims that lost under @percent. */
void loss_narrow(struct graph *graph, struct loss *loss, slice_test *test,
		 unsigned int percent);

/* Keys: one cause, in any program; that, in one program or job and not yet taken. */
slice_key by_cause, by_cause_and_work;

/* The larger of @percent of the window and @least_ns. */
uint64_t floor_ns(const struct inquiry *inquiry, unsigned int percent,
		  uint64_t least_ns);
/* A call, summed over the victims. */
struct call loss_call(const struct loss *loss, const char *name);
/* The part of its time that is estimated from samples of calls that were not timed. */
uint64_t loss_sampled_ns(const struct loss *loss);
/* The number of its waits. */
uint64_t loss_waits(const struct loss *loss);
/* A loop with short timeouts waits for one reply in many polls. These timed out. */
struct episodes loss_ticks(const struct loss *loss);
struct switches loss_switches(const struct loss *loss);
/* The finding that has taken most of @loss, if one has; or NULL. */
struct finding *loss_owner(const struct loss *loss);

/* Adds a finding that takes @loss, and has its victims. */
struct finding *loss_finding(struct inquiry *inquiry, const char *id,
			     const struct loss *loss);
/* Makes @loss a symptom of @finding, and its victims further victims. */
void loss_join(struct finding *finding, const struct loss *loss);
/* The victims as one party. */
struct party *loss_party(const struct loss *loss);
/* Blames @root, and makes it the next link of the chain. */
void finding_root(struct finding *finding, const char *via, struct party *root);

#endif
