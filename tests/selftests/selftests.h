/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_H
#define SELFTESTS_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

enum test_flags {
	/* Compares times, which plain emulation distorts. */
	TIMED		= 1 << 0,
	/* Begins without the module, and loads it itself. */
	UNLOADED	= 1 << 1,
	/* Changes a setting of the whole machine. */
	INTRUSIVE	= 1 << 2,
	/* Changes the kernel of a RHEL 6 guest for good; see rig/. */
	RIGGED		= 1 << 3,
};

/*
 * A test runs as root in a process group, a mount namespace and an empty folder
 * of its own. Whatever it leaves running is killed.
 */
#define TEST(function, flags)	{ #function, function, flags }

extern const struct test ledger_tests[], calls_tests[], switches_tests[],
	causes_tests[], faults_tests[], io_tests[], waits_tests[], window_tests[],
	paths_tests[], tags_tests[], names_tests[], access_tests[],
	readers_tests[], stacks_tests[], load_tests[], hardware_tests[];
extern const struct test polls_tests[], requests_tests[], timing_tests[];
extern const struct test deaths_tests[], locks_tests[], origins_tests[], running_tests[];

/* What "selftests --role NAME" runs. */
extern const struct test roles[];

/* A block device whose contents must stay as they are, or NULL. */
extern const char *test_disk;

/* The path of one of the files that rig/build makes. */
const char *rig_file(const char *name);

/* This program, for a test that has another program run it. */
extern char self_path[];

/* Exec this program, which then makes that many getppid calls and spins. */
void exec_work(int calls, long rounds) NORETURN;

/*
 * Start the reporter, or skip the test if there is none. The arguments are a
 * shell's, and in them "$0" is this program.
 */
pid_t reporter_start(const char *arguments);
/* The number of @key that follows the text @after in a JSON file. */
s64 json_number(const char *path, const char *after, const char *key);

#endif
