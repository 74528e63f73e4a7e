/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks that were seen since the last snapshot, added up in bounded memory. */
#ifndef TASKWHY_TALLY_H
#define TASKWHY_TALLY_H

#include "model/table.h"
#include "ustack/unwind.h"

/* A frame with all its callers. */
struct node;

/* The members are the columns of the table "userstacks". */
struct sighting {
	const struct target *process;
	int tid;
	const char *state, *call;	/* constants */
	const char *wchan, *target;
	struct node *stack;
};

/* @trace must have a frame. The node lasts while tally_generation() stays the same. */
struct node *tally_stack(const struct trace *trace);
unsigned int tally_generation(void);
/* @count is 0 for more time in a stack that has been counted. */
void tally_add(const struct sighting *sighting, uint64_t count, uint64_t ns);
/* Samples that the kernel dropped, or of which nothing could be made. */
void tally_lose(uint64_t count);

/* Adds "userframes" and "userstacks" to @tables, and begins anew. */
void tally_take(struct vec *tables, struct table *status);

#endif
