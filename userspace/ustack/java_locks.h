/* SPDX-License-Identifier: GPL-2.0 */
/* The time that Java threads queued for locks since the last snapshot, in bounded memory. */
#ifndef TASKWHY_JAVA_LOCKS_H
#define TASKWHY_JAVA_LOCKS_H

#include "model/table.h"
#include "ustack/hotspot/hotspot.h"
#include "ustack/names.h"
#include "ustack/unwind.h"

/* The library of a frame of the JDK's own classes. */
#define JAVA_LIBRARY	"JDK"
#define MAX_CALLERS	8

/* Where a thread is. Either may be "". */
struct java_code {
	char method[MAX_NAME + 1];	/* the innermost of the program's own */
	char callee[MAX_NAME + 1];	/* the JDK's, which that called */
};

struct java_thread {
	const struct hotspot_thread *listed;
	int tid;			/* ours; 0 until it is seen */
	/* At its latest sample on a CPU, with hashes of the names of its own methods: */
	struct java_code ran;
	uint64_t callers[MAX_CALLERS];
	/* The lock that it held while others queued, in the last round and in this one: */
	uint64_t held, holds;
	/* Where it is in this round, once that is known: */
	struct java_code now;
	const char *state;
};

void java_thread_ran(struct java_thread *thread, const struct trace *trace);
/* Counts @ns for each of @threads that queues. They are in the order of hotspot_threads(). */
void java_locks_add(struct hotspot *vm, int pid, const struct vec *threads, uint64_t ns);
/* Returns the table "javalocks", and begins anew. */
struct table *java_locks_take(void);

#endif
