// SPDX-License-Identifier: GPL-2.0
/* A call that only computes gets its own time, and shows while it runs. */
#include <sys/mman.h>

#include "selftests.h"

#define PAGE		4096
#define PAGES		65536
#define RUN_NS		(200 * MSEC)
#define LOOKS		40

/* By the worker's own clock. */
static struct {
	s64 calls, inside_ns, between_ns, longest_ns;
} *truth;

static char *region;

/* Every page is there, so mincore() has each to look at. */
static void map_region(void)
{
	region = mmap(NULL, PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		      -1, 0);
}

static void call_and_work(void)
{
	static unsigned char resident[PAGES];
	s64 start, end;

	map_region();
	memset(resident, 0, sizeof(resident));
	park();
	while (truth->inside_ns < RUN_NS) {
		start = clock_ns(CLOCK_MONOTONIC);
		must(mincore(region, PAGES * PAGE, resident));
		end = clock_ns(CLOCK_MONOTONIC);
		spin(20000);
		truth->between_ns += clock_ns(CLOCK_MONOTONIC) - end;
		truth->inside_ns += end - start;
		if (end - start > truth->longest_ns)
			truth->longest_ns = end - start;
		truth->calls++;
	}
}

static void check_call(void)
{
	struct worker worker;
	const struct row *row;

	truth = shared_alloc(sizeof(*truth));
	worker = worker_run(call_and_work);
	worker_resume(&worker);
	worker_await(&worker);
	row = table_row(table_read("syscalls pid=%d", worker.pid), "call=mincore");
	note("%lld calls of %lld ns", truth->calls, truth->inside_ns / truth->calls);
	check_equal(number(row, "count"), truth->calls);
	check_near(number(row, "cpu_ns") + number(row, "runqueue_ns"), truth->inside_ns, 2);
	check_range(number(row, "longest_ns"), truth->inside_ns / truth->calls, truth->longest_ns);
	check_near(table_sum(table_read("tasks pid=%d", worker.pid), "user_ns", ALL),
		   truth->between_ns, 2);
}

/* A call is long beside the caller's readings of its clock. Some meet a tick, and some none. */
static void a_call_takes_its_own_time(void)
{
	static const char * const options[] = { "", "sample_hz=1000", "sample_hz=0" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(options); i++) {
		must(module_load(options[i]));
		check_call();
		must(module_unload());
	}
}

static void only_call(void)
{
	static unsigned char resident[PAGES];

	pin(0, nr_cpus() - 1);
	map_region();
	park();
	for (;;)
		mincore(region, PAGES * PAGE, resident);
}

/* The thread is in that call nearly all of the time, on another CPU than its reader. */
static void a_reader_sees_the_call(void)
{
	struct worker worker;
	int i, seen = 0;

	if (nr_cpus() < 2)
		skip("needs two CPUs");
	pin(0, 0);
	worker = worker_run(only_call);
	worker_resume(&worker);
	for (i = 0; i < LOOKS; i++) {
		sleep_ns(3 * MSEC);
		seen += !!table_find(table_read("tasks pid=%d", worker.pid),
				     "state=syscall call=mincore");
	}
	check_min(seen, LOOKS * 3 / 4);
	check_equal(status_number("torn_rows"), 0);
}

const struct test running_tests[] = {
	TEST(a_call_takes_its_own_time, TIMED | UNLOADED),
	TEST(a_reader_sees_the_call, TIMED),
	END_OF_TESTS
};
