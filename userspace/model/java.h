/* SPDX-License-Identifier: GPL-2.0 */
/* What a window knows from inside JVMs, if user stacks were taken. */
#ifndef TASKWHY_MODEL_JAVA_H
#define TASKWHY_MODEL_JAVA_H

#include "model/window.h"
#include "util/map.h"

/* A sum of rows of the table "javalocks", whose columns the members are. */
struct java_wait {
	int pid, holder;
	uint64_t lock;
	char *kind, *class, *method, *callee;
	char *holder_state, *holder_method, *holder_callee;
	uint64_t count, ns;
};

struct java_facts {
	struct vec waits;		/* of struct java_wait */

	/* Private to model/: */
	struct map waits_by_key;
	struct vec names, vms;
	struct map names_by_tid, vms_by_pid;
};

/* Whether the threads and locks of the process @pid were read. */
bool java_was_read(const struct window *window, int pid);

/*
 * Renames the threads of a finished window, and returns whether any got a name. What
 * @name_of gives, unless that is NULL, must last as long as the window.
 */
bool java_name_threads(struct window *window,
		       const char *(*name_of)(const void *context, int pid, int tid),
		       const void *context);

/* For window.c. */
void java_add(struct window *window, const struct snapshot *later);
void java_finish(struct window *window);
void java_release(struct window *window);

#endif
