// SPDX-License-Identifier: GPL-2.0
/* Many CPUs, and CPUs that come and go before, during and after a load. */
#include "stress.h"

#define PAGES 64
#define CALLS 20

static void set_online(bool online)
{
	char path[64];

	if (nr_cpus() < 2)
		skip("needs two CPUs");
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 nr_cpus() - 1);
	must(write_file(path, "%d", online));
}

static void work_on_last_cpu(void)
{
	char *memory = shared_alloc(PAGES * 4096);
	s64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 50 * MSEC;
	int i;

	for (i = 0; i < PAGES; i++)
		memory[i * 4096] = 1;
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		make_calls(SYS_getppid, 100);
}

/* Both rest on perf counters, which the module must make anew for the CPU. */
static bool faults_and_samples_work(void)
{
	struct worker worker;
	bool working;

	pin(0, nr_cpus() - 1);
	worker = worker_run(work_on_last_cpu);
	working = table_sum(table_read("faults pid=%d", worker.pid), "minor_ns", ALL) &&
		  table_read("samples pid=%d", worker.pid)->nr_rows;
	worker_finish(&worker);
	pin(0, 0);
	return working;
}

/*
 * On RHEL 6 one cycle can take minutes. The CPU's watchdog thread leaves
 * SCHED_FIFO to exit, with a vruntime that the storm must first catch up with.
 */
static void under_storms(void)
{
	int cycles = amount(2, 100), i;

	must(module_load(""));
	storm_of_tasks();
	storm_of_readers();
	for (i = 1; i <= cycles; i++) {
		set_online(false);
		sleep_ns(rand() % 2 * 300 * MSEC);
		check_equal(status_number("cpus"), nr_cpus() - 1);
		set_online(true);
		sleep_ns(rand() % 2 * 300 * MSEC);
		progress("cycles", i, cycles);
	}
	check_tables();
	storm_stop();
	eventually(faults_and_samples_work());
	check_equal(status_number("cpus_missed"), 0);
	check_fresh_work(ALICE);
}

static void absent_at_load_or_unload(void)
{
	set_online(false);
	must(module_load(""));
	set_online(true);
	eventually(faults_and_samples_work());
	set_online(false);
	check_tables();
	unload();
	set_online(true);
}

/*
 * The kernel drops its lock between two lines of the list, so one reading in a
 * few hundred shows a timer twice, or not at all. Three in a row must agree.
 */
static int samplers(void)
{
	int count = -1, agreeing = 0;

	while (agreeing < 3) {
		int latest = lines_with("/proc/timer_list", "perf_swevent_hrtimer");

		agreeing = latest == count ? agreeing + 1 : 1;
		count = latest;
	}
	return count;
}

/*
 * A sampler made for a CPU that is on its way down would outlive it, and at last
 * the module. With faults=0 no other counter waits for the hotplug lock first.
 * About one cycle in thirty meets the worker at the right moment.
 */
static void sampler_goes_with_its_cpu(void)
{
	int cycles = amount(20, 200), i;

	must(module_load("faults=0"));
	eventually(samplers() == nr_cpus());
	for (i = 1; i <= cycles; i++) {
		set_online(false);
		check_range(samplers(), 0, nr_cpus() - 1);
		set_online(true);
		progress("cycles", i, cycles);
	}
	eventually(samplers() == nr_cpus());
}

static volatile bool *stop;

static void cycle(void)
{
	while (!*stop) {
		set_online(false);
		set_online(true);
	}
}

static void while_loading(void)
{
	int loads = amount(2, 50), i;
	pid_t cycler;

	stop = shared_alloc(sizeof(*stop));
	cycler = spawn(cycle);
	for (i = 1; i <= loads; i++) {
		must(module_load(""));
		check_ledger(table_read("tasks"));
		unload();
		progress("loads", i, loads);
	}
	*stop = true;
	reap(cycler);
}

static void short_visit(void)
{
	make_calls(SYS_getppid, CALLS);
	sleep_ns(2 * MSEC);
}

static void visit_every_cpu(void)
{
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		pin(0, cpu);
		spawn(short_visit);
	}
	while (wait(NULL) > 0)
		;
}

static void every_one(void)
{
	struct books books;
	char cpus[32];

	must(module_load(""));
	books = books_of(visit_every_cpu);
	check_equal(table_sum(books.syscalls, "count", "call=getppid"),
		    CALLS * nr_cpus());
	check_equal(status_number("cpus"), nr_cpus());
	check_equal(status_number("cpus_missed"), 0);
	check_tables();
	snprintf(cpus, sizeof(cpus), "%d CPU", nr_cpus());
	check_report("report -d 1", cpus);
	note("%ss: the module holds %lld KiB", cpus, status_number("memory_bytes") / KIB);
}

const struct test cpus_tests[] = {
	TEST(every_one),
	TEST(under_storms),
	TEST(absent_at_load_or_unload),
	TEST(sampler_goes_with_its_cpu),
	TEST(while_loading),
	END_OF_TESTS
};
