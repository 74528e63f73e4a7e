/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STRESS_H
#define STRESS_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/module.h"
#include "lib/runner.h"
#include "lib/table.h"
#include "lib/task.h"

/* Users that own nothing else. */
#define ALICE	60001
#define BOB	60002
#define STORMY	60003

#define KIB	1024LL
#define MIB	(1024 * KIB)

/*
 * A test begins as root, without the module, in a process group and an empty
 * folder of its own. Then all that it started is killed, the module is unloaded,
 * and the kernel must have its memory back.
 */
#define TEST(function)	{ #function, function, 0 }

extern const struct test reload_tests[], churn_tests[], pools_tests[],
	memory_tests[], cpus_tests[], odd_tests[], tracers_tests[],
	paths_tests[], random_tests[], leaks_tests[], disk_tests[], modes_tests[],
	cgroups_tests[];

/* main.c */
extern unsigned int seed;
extern char program_dir[];
/* How much of something to do, in the short form and in the long. */
int amount(int short_form, int long_form);
/* Note how far a long job has got, in case it is cut short. */
void progress(const char *what, int done, int total);
/* Wait for whoever holds the module to let go, and unload it. */
void unload(void);

/* Poll until a condition holds. Only a hang takes as long as this allows. */
#define eventually(condition) do {					\
	s64 deadline = clock_ns(CLOCK_MONOTONIC) + 60 * SEC;		\
									\
	while (!(condition)) {						\
		if (clock_ns(CLOCK_MONOTONIC) > deadline)		\
			fail("%s:%d: never: %s", __FILE__, __LINE__,	\
			     #condition);				\
		sleep_ns(20 * MSEC);					\
	}								\
} while (0)

/* storm.c: processes that run until storm_stop(), loaded or not. */
void storm_of_tasks(void);
void storm_of_readers(void);
/* Fails the test if one of them died or never got anything done. */
void storm_stop(void);
pthread_t start_thread(void *(*work)(void *), void *argument);

/* books.c */
struct books {
	struct table *tasks, *switches, *faults, *syscalls, *errors, *waits,
		     *waiting, *preemptions;
};

/* Tables between which nothing was folded. @filter is "" or as in query. */
struct books books_read(const char *filter, ...) PRINTF(1, 2);
void books_free(struct books *books);
/* For a scope whose threads have all ended: each breakdown adds up exactly. */
void books_check_closed(const struct books *books);
/* Wait until all of a tag's threads have ended, then read and check as above. */
struct books books_close(const struct tag *tag);
/* Run @work in a child under a new tag, and close its books. */
struct books books_of(void (*work)(void));

/* Every table is well formed, and the ledger sums. */
void check_tables(void);
/* A new process of this user is counted exactly, and its stall is named. */
void check_fresh_work(uid_t uid);
/* The reporter, given these arguments, succeeds and prints @wanted. */
void check_report(const char *arguments, const char *wanted);

/* leaks.c */
s64 slab_bytes(void);
int lines_with(const char *path, const char *wanted);
void leaks_begin(void);
void leaks_check(void);

#endif
