/* SPDX-License-Identifier: GPL-2.0 */
/* Words for the functions that user stacks show. */
#ifndef TASKWHY_WORDS_CODE_H
#define TASKWHY_WORDS_CODE_H

#include "findings/label/code.h"
#include "findings/roots/loss.h"

/* "memcpy (libc.so.6), called from render"; to free. */
char *place_words(const struct place *place);
/* Sets the finding's function and caller. */
void finding_place(struct finding *finding, const struct place *place);
/* Lines of evidence: the largest of @places, and the stack of the first. */
void say_places(struct finding *finding, const struct code_profile *profile,
		const struct vec *places);
/* The place that has most of @profile, as "asleep in nanosleep from f" or "running g"; or NULL. */
char *main_activity(const struct code_profile *profile);

/* Adds to the summary of a @loss in user mode where that time went, if it is known. */
void say_user_code(struct inquiry *inquiry, struct finding *finding, const struct loss *loss);
/*
 * For any finding that has no function yet: names the code behind its calls or waits,
 * and its culprit's. Without user stacks, says so if they would tell more.
 */
void say_code(struct inquiry *inquiry, struct finding *finding);

#endif
