// SPDX-License-Identifier: GPL-2.0
/* The cgroups of a task that another moves. */
#include <sys/mount.h>

#include "selftests.h"

#define ROOT		"hierarchy"
#define MOST_MOVES	4

/* Long enough for the kernel to free the set of cgroups that the task has left. */
#define PAUSE		(100 * MSEC)

static void move_to(pid_t pid, int folder)
{
	char path[64];

	snprintf(path, sizeof(path), ROOT "/selftest-%d", folder);
	must(mkdir(path, 0700));
	strcat(path, "/tasks");
	must(write_file(path, "%d", pid));
	sleep_ns(PAUSE);
}

static void park_often(void)
{
	for (;;)
		park();
}

/* The serial of the group of the program that the process's live record is in. */
static s64 program_of(pid_t pid)
{
	struct table *tasks = table_read("tasks pid=%d", pid);
	s64 process = number(table_row(tasks, "kind=thread state=blocked"), "into");

	return number(table_row(tasks, "serial=%lld", process), "into");
}

/* The sleeper is alone in its set, so a later set can come to lie where that one did. */
static void a_sleeper_is_moved_several_times(void)
{
	struct worker worker;
	int folder = 0;

	pin(0, 0);
	must(mkdir(ROOT, 0700));
	if (mount("none", ROOT, "cgroup", 0, "none,name=taskwhy-selftest"))
		skip("no cgroups of version 1");
	worker = worker_run(park_often);
	for (int moves = 1; moves <= MOST_MOVES; moves++) {
		for (int i = 0; i < moves; i++)
			move_to(worker.pid, ++folder);
		table_row(table_read("origins pid=%d", worker.pid), "cgroup=/selftest-%d", folder);
		worker_resume(&worker);
		worker_await(&worker);
		table_row(table_read("origins"), "serial=%lld cgroup=/selftest-%d",
			  program_of(worker.pid), folder);
	}
	must(write_file(ROOT "/tasks", "%d", worker.pid));
	for (; folder; folder--) {
		char path[64];

		snprintf(path, sizeof(path), ROOT "/selftest-%d", folder);
		while (rmdir(path) && errno == EBUSY)
			sleep_ns(10 * MSEC);
	}
}

const struct test origins_tests[] = {
	TEST(a_sleeper_is_moved_several_times, INTRUSIVE),
	END_OF_TESTS
};
