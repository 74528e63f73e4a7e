// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

enum action { COUNT, LIST, RUN };

static bool chosen(const struct runner *runner, const struct test_group *group,
		   const struct test *test, const char *name)
{
	char **names = runner->names;

	if (test->flags & runner->without || ~test->flags & runner->with)
		return false;
	if (!*names)
		return true;
	for (; *names; names++)
		if (!strcmp(*names, group->name) || !strcmp(*names, name))
			return true;
	return false;
}

static bool run_test(const struct runner *runner, const struct test *test,
		     const char *name, int number)
{
	const struct verdict *verdict = verdict_reset();
	bool ok = runner->run(test) && !verdict->failed;

	printf("%sok %d %s%s%s\n", ok ? "" : "not ", number, name,
	       ok && *verdict->skip_reason ? " # SKIP " : "",
	       ok ? verdict->skip_reason : "");
	return ok;
}

/* Returns how many were chosen, or for RUN how many failed. */
static int walk_tests(const struct runner *runner, enum action action)
{
	const struct test_group *group;
	const struct test *test;
	int count = 0, failures = 0;
	char name[128];

	for (group = runner->groups; group->name; group++) {
		for (test = group->tests; test->name; test++) {
			snprintf(name, sizeof(name), "%s.%s", group->name,
				 test->name);
			if (!chosen(runner, group, test, name))
				continue;
			count++;
			if (action == LIST)
				puts(name);
			else if (action == RUN)
				failures += !run_test(runner, test, name, count);
		}
	}
	return action == RUN ? failures : count;
}

int count_tests(const struct runner *runner, bool list)
{
	int count = walk_tests(runner, list ? LIST : COUNT);

	if (!count)
		fail("no such test; --list names them");
	if (list)
		exit(0);
	return count;
}

int run_tests(const struct runner *runner)
{
	return walk_tests(runner, RUN);
}
