/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a program's functions some of its time was in, by its user stacks. */
#ifndef TASKWHY_CODE_H
#define TASKWHY_CODE_H

#include "findings/label/label.h"
#include "model/user_stacks.h"

/* A sample, with the time that it stands for. */
struct stretch {
	const struct user_sample *sample;
	const struct user_frame *frame;
	uint64_t ns, count;
};

/* Start with the window, which must have user stacks, and all else zero. */
struct code_profile {
	const struct window *window;
	struct vec stretches;
	struct map samples;		/* those that have been counted */
	uint64_t ns, count;
};

typedef bool stretch_test(const struct stretch *stretch, const void *context);

/* @usage is that of the slice's process, or of one of its threads. */
void code_add_slice(struct code_profile *profile, const struct slice *slice,
		    const struct usage *usage);
/* All its samples, asleep or not. */
void code_add_usage(struct code_profile *profile, const struct usage *usage);
/* The time of the stretches for which @test gives @wanted; and dropping the others. */
uint64_t code_ns(const struct code_profile *profile, stretch_test *test, const void *context,
		 bool wanted);
void code_keep(struct code_profile *profile, stretch_test *test, const void *context, bool wanted);
void code_release(struct code_profile *profile);

/* These take no context. */
stretch_test stretch_sleeps, stretch_spins;
stretch_test stretch_awaits_interpreter;	/* the one lock of Python or Ruby */
stretch_test stretch_awaits_lock;		/* that, a mutex or a read-write lock */
/* The context is a function's name. */
stretch_test stretch_is_under;

/* The stretches that an answer would name alike. */
struct place {
	/*
	 * On a CPU, the innermost function. In a call or a wait, the innermost of the
	 * program's own, as the C library only passes the call on.
	 */
	const struct user_frame *frame;
	/* If that is in a library, the program's function that led there; or NULL. */
	const struct user_frame *caller;
	const struct stretch *largest;
	uint64_t ns;
};

/* Of struct place, the largest first; free with vec_free_all(). */
struct vec code_places(const struct code_profile *profile);
/* The innermost frame under which nearly all the time is, and that time; or NULL. */
const struct user_frame *code_trunk(const struct code_profile *profile, uint64_t *ns);
/* The innermost frame from @frame outwards that is the program's own, or NULL. */
const struct user_frame *own_frame(const struct user_frame *frame);
/* Whether @frame and all its callers are the C library's, as at the start of every thread. */
bool only_starts_thread(const struct user_frame *frame);

#endif
