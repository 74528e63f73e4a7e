/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window's user stacks. They are samples: they say how the time of a state, a call
 * or a wait is shared among the program's functions, and the ledger says how much it is.
 */
#ifndef TASKWHY_USER_STACKS_H
#define TASKWHY_USER_STACKS_H

#include "model/window.h"
#include "util/map.h"

/* The outermost frame of a stack that could not be followed to its start. */
#define INCOMPLETE_STACK "[incomplete]"
#define MAX_USER_DEPTH 256

/* A function with all its callers. A window has one of each. */
struct user_frame {
	uint64_t key;
	const struct user_frame *caller;	/* NULL for the outermost */
	unsigned int depth;			/* 1 for the outermost */
	const char *library;			/* "" in the program itself */
	char function[];
};

struct user_stacks {
	uint64_t nr_samples, nr_incomplete, nr_lost;
	unsigned int hz;		/* of the timer at the end; 0 if the kernel gave none */

	/* Private to model/: */
	struct vec frames;
	struct map frames_by_key;
	uint64_t nr_unattached, nr_unreadable, nr_failures, nr_absences, nr_crowded;
	int refusal, failed_pid;
	bool in_kernel;
};

/* The innermost frame of @sample. Only one in a row for unattributed time has none. */
const struct user_frame *user_sample_frame(const struct window *window,
					   const struct user_sample *sample);

/*
 * Each adds to @samples those of @usage that were taken in that @state, and if it is
 * STATE_SYSCALL in @call; or in that @wait. Each returns their time.
 */
uint64_t user_samples_on_cpu(const struct usage *usage, enum state state, const char *call,
			     struct vec *samples);
uint64_t user_samples_in_wait(const struct usage *usage, const struct wait_row *wait,
			      struct vec *samples);

/*
 * The part of @whole_ns that @sample stands for, among samples of @sampled_ns in all. A
 * few samples stand for no more than twice their time, and the rest has no stack.
 */
static inline uint64_t user_sample_part(const struct user_sample *sample, uint64_t sampled_ns,
					uint64_t whole_ns)
{
	return scale_u64(min_u64(whole_ns, 2 * sampled_ns), min_u64(sample->ns, sampled_ns),
			 sampled_ns);
}

/* The tables that hold one step's samples, and are of no use afterwards. */
static inline bool is_user_stack_table(const char *name)
{
	return streq(name, "userstacks") || streq(name, "userframes") ||
	       streq(name, "javanames") || streq(name, "javalocks");
}

#endif
