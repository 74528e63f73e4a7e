/* SPDX-License-Identifier: GPL-2.0 */
/* Choose tests by name, and print their results as KTAP. */
#ifndef SELFTESTS_RUNNER_H
#define SELFTESTS_RUNNER_H

#include "check.h"

struct test {
	const char *name;
	void (*run)(void);
	unsigned int flags;
};

#define END_OF_TESTS	{ NULL, NULL, 0 }

struct test_group {
	const char *name;
	const struct test *tests;
};

struct runner {
	const struct test_group *groups;	/* up to one with no name */
	char **names;			/* GROUP or GROUP.TEST; none is all */
	unsigned int with, without;	/* flags that a test must have, or lack */
	/* Returns whether its processes ended well, whatever their verdict. */
	bool (*run)(const struct test *test);
};

/* Fails if there is none. With @list, prints their names and exits. */
int count_tests(const struct runner *runner, bool list);
/* Returns how many failed. */
int run_tests(const struct runner *runner);

#endif
