// SPDX-License-Identifier: GPL-2.0
/* Unloading is safe at any moment, and with any file open. */
#include <sys/mount.h>
#include <sys/timerfd.h>

#include "stress.h"

#define CLOSERS_FILES 400

static void under_storms(void)
{
	static const char * const parameters[] = {
		"", "linger=0", "linger=0 sample_hz=250", "syscalls=0",
		"syscalls=auto", "syscalls=auto linger=0 sample_hz=0",
		"max_threads=64 max_processes=64 max_calls=64 max_details=64",
	};
	int loads = amount(7, 1000), i;

	storm_of_tasks();
	storm_of_readers();
	for (i = 0; i < loads; i++) {
		struct table *tasks;

		must(module_load(parameters[i % ARRAY_SIZE(parameters)]));
		/* Some loads end at once, and a few last until a fold. */
		if (rand() % 4 || !i) {
			sleep_ns((rand() % 16 ? rand() % 40 : 400) * MSEC);
			tasks = table_read("tasks");
			check_ledger(tasks);
			table_free(tasks);
		}
		unload();
		progress("loads", i + 1, loads);
	}
	storm_stop();
}

/*
 * Removal closes the files in /proc that are still open. On RHEL 6 their owner
 * can take that work from it, and the kernel then does not wait for the owner.
 * Closing a tag can reschedule, and a hog then keeps this owner off its CPU.
 */
static void close_during_removal(void)
{
	struct itimerspec soon = { .it_value.tv_nsec = 500 * USEC };
	int fds[CLOSERS_FILES], timer, i;
	s64 expiries;
	pid_t rival;

	pin(0, nr_cpus() - 1);
	timer = must(timerfd_create(CLOCK_MONOTONIC, 0));
	rival = must(fork());
	if (!rival && read(timer, &expiries, sizeof(expiries)))
		hog();
	set_policy(SCHED_IDLE, 0);
	for (i = 0; i < CLOSERS_FILES; i++)
		fds[i] = must(open(PROC_TABLES "/run", O_RDWR));
	park();
	while (lseek(fds[0], 0, SEEK_SET) == 0)
		;
	must(timerfd_settime(timer, 0, &soon, NULL));
	for (i = 0; i < 20; i++)
		close(fds[i]);
	kill(rival, SIGKILL);
}

static void while_files_close(void)
{
	int loads = amount(2, 100), i;

	pin(0, 0);
	for (i = 0; i < loads; i++) {
		struct worker closer;

		must(module_load("max_threads=1024"));
		closer = worker_run(close_during_removal);
		worker_resume(&closer);
		must(module_unload());
		worker_finish(&closer);
	}
}

/* A mount keeps an inode as a slow open() would, but for as long as we like. */
static void with_an_inode_in_use(void)
{
	static const char * const files[] = {
		DEBUGFS_TABLES "/tasks", DEBUGFS_TABLES "/run", PROC_TABLES "/tasks",
	};
	char name[2] = "0", byte;
	size_t i;
	int fd;

	must(module_load(""));
	for (i = 0; i < ARRAY_SIZE(files); i++, name[0]++) {
		close(must(creat(name, 0600)));
		must(mount(files[i], name, "none", MS_BIND, NULL));
	}
	must(module_unload());
	while (name[0]-- > '0') {
		fd = open(name, O_RDONLY);
		check(read(fd, &byte, 1) <= 0);
		close(fd);
	}
}

static void from_inside_the_folder(void)
{
	must(module_load(""));
	must(chdir(PROC_TABLES));
	must(module_unload());
	must(module_load(""));
	check_tables();
}

const struct test reload_tests[] = {
	TEST(under_storms),
	TEST(while_files_close),
	TEST(with_an_inode_in_use),
	TEST(from_inside_the_folder),
	END_OF_TESTS
};
