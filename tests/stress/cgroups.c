// SPDX-License-Identifier: GPL-2.0
/*
 * The module reads the paths of cgroups with no lock. So tasks move and fork while
 * their cgroups are renamed and removed, and while hierarchies come and go.
 */
#include <sys/mount.h>

#include "stress.h"

#define WANDERERS	3
#define LONG_NAME	"a-name-that-is-too-long-to-lie-within-its-directory-entry"

static struct {
	s64 calls[WANDERERS];
	volatile bool done;
} *seen;

static int wanderer;

static void mount_hierarchy(const char *name)
{
	char options[32];

	snprintf(options, sizeof(options), "none,name=%s", name);
	mkdir(name, 0700);
	must(mount("none", name, "cgroup", 0, options));
}

static void make_call(void)
{
	syscall(SYS_getpgrp);
}

static void wander(void)
{
	char old[96], new[96], tasks[128];

	snprintf(old, sizeof(old), "lasting/" LONG_NAME "-%d", wanderer);
	snprintf(new, sizeof(new), "lasting/" LONG_NAME "-%d-renamed", wanderer);
	snprintf(tasks, sizeof(tasks), "%s/tasks", old);
	for (int round = 0; round < amount(25, 5000); round++) {
		must(mkdir(old, 0700));
		must(write_file(tasks, "0"));
		/* Some kernels rename no cgroup. */
		if (!rename(old, new))
			must(rename(new, old));
		in_child(make_call);
		seen->calls[wanderer]++;
		must(write_file("lasting/tasks", "0"));
		eventually(!rmdir(old));
	}
}

static void wander_in_threes(void)
{
	pid_t pids[WANDERERS];

	for (wanderer = 0; wanderer < WANDERERS; wanderer++)
		pids[wanderer] = spawn(wander);
	for (wanderer = 0; wanderer < WANDERERS; wanderer++)
		reap(pids[wanderer]);
}

/* Each new hierarchy gives every task's set of cgroups one more link. */
static void come_and_go(void)
{
	for (int round = 0; !seen->done; round++) {
		char name[32];

		snprintf(name, sizeof(name), "brief%d", round);
		mount_hierarchy(name);
		must(umount(name));
		must(rmdir(name));
		sleep_ns(20 * MSEC);
	}
}

/* No path may be anything but one that a cgroup has had. */
static void read_paths(void)
{
	while (!seen->done) {
		struct table *origins = table_read("origins");
		const struct row *row;

		for_each_row(row, origins) {
			const char *path = text(row, "cgroup");

			if (strcmp(path, "/") && strncmp(path, "/" LONG_NAME, sizeof(LONG_NAME)))
				fail("no cgroup was called %s", path);
		}
		table_free(origins);
		sleep_ns(20 * MSEC);
	}
}

static void moved_and_removed(void)
{
	pid_t mounter, reader;
	struct books books;

	seen = shared_alloc(sizeof(*seen));
	mount_hierarchy("lasting");
	must(module_load(""));
	mounter = spawn(come_and_go);
	reader = spawn(read_paths);
	books = books_of(wander_in_threes);
	seen->done = true;
	reap(mounter);
	reap(reader);
	check_equal(table_sum(books.syscalls, "count", "call=getpgrp"),
		    seen->calls[0] + seen->calls[1] + seen->calls[2]);
	check(table_find(table_read("origins"), "cgroup=/" LONG_NAME "-1"));
	check_tables();
	must(umount("lasting"));
}

const struct test cgroups_tests[] = {
	TEST(moved_and_removed),
	END_OF_TESTS
};
