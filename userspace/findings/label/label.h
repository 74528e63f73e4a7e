/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Step 1: cut a process's wall time into slices, each with one mechanism. They
 * add up to that time exactly, and a slice goes into one finding at most, so no
 * time is reported twice.
 */
#ifndef TASKWHY_LABEL_H
#define TASKWHY_LABEL_H

#include "findings/label/match.h"
#include "findings/label/mounts.h"
#include "findings/thresholds.h"

struct slice {
	const struct process *process;
	const struct mechanism *row;
	unsigned int when;		/* ON_CPU, QUEUED or ASLEEP */
	uint64_t ns;
	const char *call;		/* as in a row's @calls; "" for "-" */
	struct finding *finding;	/* the one that has taken it, or NULL */

	/* On a CPU: */
	const char *result;		/* that of the largest part */
	struct vec samples;		/* of struct sample */
	struct vec targets;		/* of struct call_target */
	/* In the queue; NULL under a quota, or if the module could not tell: */
	const struct culprit *culprit;
	/* Asleep: */
	const struct wait_row *wait;
	enum wait_kind kind;
	struct vec stalls;		/* see lengths_of() */
};

struct labeller {
	const struct window *window;
	struct matcher *matcher;
	struct mounts mounts;
};

void labeller_init(struct labeller *labeller, const struct window *window);
void labeller_release(struct labeller *labeller);

/* Each adds to @slices, and together they cover all of @process's time. */
void label_cpu_time(struct labeller *labeller, const struct process *process,
		    struct vec *slices);
void label_queue(struct labeller *labeller, const struct process *process,
		 struct vec *slices);
void label_waits(struct labeller *labeller, const struct process *process,
		 struct vec *slices);
void slices_release(struct vec *slices);

/* The row of one wait, had its call and what it wants been these. */
const struct mechanism *label_wait(struct labeller *labeller,
				   const struct process *process,
				   const struct wait_row *wait, const char *call,
				   const char *wants);

/* For label/ itself. */
struct slice *slice_add(struct vec *slices, const struct process *process,
			const struct mechanism *row, unsigned int when,
			const char *call);

/* Whether no row knew the cause. */
static inline bool is_general(const struct mechanism *row)
{
	return row->rank == RANK_LAST;
}

/* Calls are counted only while they are timed. */
static inline uint64_t calls_per_second(const struct window *window, uint64_t count)
{
	return window_timed_ns(window) ? scale_u64(count, NSEC_PER_SEC, window_timed_ns(window)) : 0;
}

/* How many a second, if the window had @count. */
static inline uint64_t per_second(const struct window *window, uint64_t count)
{
	return window->ns ? 1e9 * count / window->ns + 0.5 : 0;
}

#endif
