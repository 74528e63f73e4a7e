// SPDX-License-Identifier: GPL-2.0
/* syscalls=auto may switch at any moment, and the ledger stays exact. */
#include <sys/file.h>

#include "stress.h"

#define CALLS		50
#define COUNTED_EVERY	20

static struct tag tag;
static volatile bool *done;
static int ends[2];

static void *echo_bytes(void *unused)
{
	struct pollfd input = { .fd = ends[1], .events = POLLIN };
	char byte;

	while (poll(&input, 1, 1) >= 0 && !*done) {
		if (input.revents && read(ends[1], &byte, 1) == 1)
			must(write(ends[1], &byte, 1));
	}
	shutdown(ends[1], SHUT_RDWR);
	return unused;
}

/* Rename the folder, and change the directory, under those who wait on its file. */
static void *move_paths(void *unused)
{
	int top = must(open(".", O_RDONLY));

	while (!*done) {
		renameat(top, "a/here", top, "a/there-under-a-name-too-long-for-a-dentry-to-hold");
		must(fchdir(top));
		sleep_ns(rand() % 3 * MSEC);
		renameat(top, "a/there-under-a-name-too-long-for-a-dentry-to-hold", top, "a/here");
	}
	return unused;
}

static void *take_turns_at_lock(void *fd)
{
	while (!*done) {
		must(flock((long)fd, LOCK_EX));
		sleep_ns(2 * MSEC);
		must(flock((long)fd, LOCK_UN));
		sleep_ns(MSEC);
	}
	return NULL;
}

/* Threads that a switch finds in user mode, in calls, in faults and asleep. */
static void work_under_tag(void)
{
	static char buffer[32768];
	int zero = must(open("/dev/zero", O_RDONLY));
	pthread_t threads[4];
	size_t i;

	must(tag_add(&tag, 0));
	signal(SIGPIPE, SIG_IGN);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	must(mkdir("a", 0755));
	must(mkdir("a/here", 0755));
	for (i = 0; i < 2; i++)
		threads[i] = start_thread(take_turns_at_lock,
					  (void *)(long)must(creat("a/here/lock", 0600)));
	threads[2] = start_thread(echo_bytes, NULL);
	threads[3] = start_thread(move_paths, NULL);
	while (write(ends[0], "", 1) == 1 && read(ends[0], buffer, 1) == 1) {
		char *page = mmap(NULL, 4 * KIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*page = 1;
		munmap(page, 4 * KIB);
		must(read(zero, buffer, sizeof(buffer)));
		spin(5000);
		if (rand() % 8 == 0)
			sleep_ns(MSEC);
	}
	for (i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void rounds_of_calls(void)
{
	for (;;) {
		park();
		make_calls(SYS_getpgrp, CALLS);
	}
}

static void read_ledger(int round)
{
	struct table *tasks;

	sleep_ns(rand() % 10 * MSEC);
	if (round % 25)
		return;
	tasks = table_read("tasks");
	check_ledger(tasks);
	table_free(tasks);
}

static void under_storms(void)
{
	int switches = amount(20, 1000), rounds = 0, lease, i;
	struct worker counted;
	struct books books;
	pid_t worker;

	must(module_load("syscalls=auto sample_hz=250"));
	done = shared_alloc(sizeof(*done));
	storm_of_tasks();
	tag = tag_open();
	worker = spawn(work_under_tag);
	counted = worker_run(rounds_of_calls);
	lease = lease_open(0);
	for (i = 1; i <= switches; i++) {
		must(lease_renew(lease, i % 2 * 1000));
		/* A round takes long, as it queues behind the storm. */
		if (i % COUNTED_EVERY == 1 || i % COUNTED_EVERY == 2) {
			worker_resume(&counted);
			worker_await(&counted);
			rounds += i % 2;
		}
		read_ledger(i);
		if (i % 20 == 0)
			progress("switches", i, switches);
	}
	*done = true;
	reap(worker);
	books = books_close(&tag);
	check_min(table_sum(books.waits, "count", "call=flock target_kind=file"), 1);
	books_free(&books);
	/* Each round under a lease was counted whole, and no other at all. */
	check_equal(table_sum(table_read("syscalls pid=%d", counted.pid), "count",
			      "call=getpgrp"), rounds * CALLS);
	check_tables();
	storm_stop();
	must(lease_renew(lease, 1000));
	check_fresh_work(ALICE);
}

static void plug_cpu(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", nr_cpus() - 1);
	for (;;) {
		must(write_file(path, "0"));
		sleep_ns(50 * MSEC);
		must(write_file(path, "1"));
		if (*done)
			return;
	}
}

static void while_a_cpu_comes_and_goes(void)
{
	int switches = amount(20, 400), lease, i;
	pid_t plugger;

	if (nr_cpus() < 2)
		skip("needs two CPUs");
	must(module_load("syscalls=auto"));
	done = shared_alloc(sizeof(*done));
	plugger = spawn(plug_cpu);
	lease = lease_open(0);
	for (i = 1; i <= switches; i++) {
		must(lease_renew(lease, i % 2 * 1000));
		read_ledger(i);
	}
	*done = true;
	reap(plugger);
	check_tables();
	must(lease_renew(lease, 1000));
	check_fresh_work(ALICE);
}

const struct test modes_tests[] = {
	TEST(under_storms),
	TEST(while_a_cpu_comes_and_goes),
	END_OF_TESTS
};
