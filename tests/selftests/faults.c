// SPDX-License-Identifier: GPL-2.0
/* Page faults are counted as getrusage counts them, and timed. */
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#include "selftests.h"

#define PAGE		4096
#define PAGES		200
#define MAJOR_FAULTS	32
#define BAD_TOUCHES	5

static sigjmp_buf after_segv;

/* Under 2 MiB, so that no huge page stands in for the small ones. */
static char *map_pages(int protection, int flags)
{
	return mmap(NULL, PAGES * PAGE, protection,
		    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void touch_pages(void)
{
	volatile char *pages = map_pages(PROT_READ | PROT_WRITE, 0);
	int i;

	for (i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
	munmap((char *)pages, PAGES * PAGE);
}

/* By the program, by the kernel on its behalf, and with no exception at all. */
static void fault_in_three_ways(void)
{
	touch_pages();
	must(read(must(open("/dev/zero", O_RDONLY)),
		  map_pages(PROT_READ | PROT_WRITE, 0), PAGES * PAGE));
	map_pages(PROT_READ | PROT_WRITE, MAP_POPULATE);
}

static struct table *faults_equal_getrusage(void (*work)(void))
{
	struct worker worker = worker_run(work);
	struct rusage usage = worker_finish(&worker);
	struct table *faults;

	await_exit(worker.pid);
	faults = table_read("faults pid=%d", worker.pid);
	check_equal(table_sum(faults, "minor", ALL), usage.ru_minflt);
	check_equal(table_sum(faults, "major", ALL), usage.ru_majflt);
	return faults;
}

static void minor_faults_equal_getrusage(void)
{
	struct table *faults = faults_equal_getrusage(fault_in_three_ways);

	check_min(table_sum(faults, "minor", ALL), 2 * PAGES);
	check_min(table_sum(faults, "minor_ns", ALL), 1);
}

/* No event tells the module of these faults. */
static void a_live_thread_has_its_untimed_faults(void)
{
	pid_t pid;

	must(module_load("faults=0"));
	pid = worker_run(fault_in_three_ways).pid;
	/* That field is minflt. */
	check_equal(table_sum(table_read("faults pid=%d", pid), "minor", ALL),
		    file_field(9, "/proc/%d/stat", pid));
}

/* Of the latest read_disk(), by the kernel's count; or NULL. */
static long *sleeps_in_faults;

static long voluntary_switches(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw;
}

static void read_disk(void)
{
	int fd = must(open(test_disk, O_RDONLY)), i;
	long before;
	volatile char *pages;

	posix_fadvise(fd, 0, PAGES * PAGE, POSIX_FADV_DONTNEED);
	pages = mmap(NULL, PAGES * PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
	must(madvise((char *)pages, PAGES * PAGE, MADV_RANDOM));
	before = voluntary_switches();
	for (i = 1; i <= MAJOR_FAULTS; i++)
		(void)pages[(PAGES - i) * PAGE];
	if (sleeps_in_faults)
		*sleeps_in_faults = voluntary_switches() - before;
}

static void major_faults_equal_getrusage(void)
{
	struct table *faults;

	if (!test_disk)
		skip("needs --disk");
	sleeps_in_faults = shared_alloc(sizeof(*sleeps_in_faults));
	faults = faults_equal_getrusage(read_disk);
	check_min(table_sum(faults, "major", ALL), MAJOR_FAULTS);
	/*
	 * An emulated disk can answer before the task has gone to sleep, or just after.
	 * The kernel then counts a switch for a sleep of no length, so one is no proof.
	 */
	if (*sleeps_in_faults >= MAJOR_FAULTS / 8)
		check_min(table_sum(faults, "major_blocked_ns", ALL),
			  table_sum(faults, "minor_blocked_ns", ALL) + 1);
	else if (!*sleeps_in_faults)
		check_equal(table_sum(faults, "major_blocked_ns", ALL), 0);
}

/* Short waits get a row only when they have added up, which may take several rounds. */
static void a_fault_that_slept_names_its_file(void)
{
	struct tag tag = tag_open();
	struct table *waits;
	struct stat status;

	if (!test_disk)
		skip("needs --disk");
	must(stat(test_disk, &status));
	must(tag_add(&tag, 0));
	do {
		in_child(read_disk);
		waits = table_read("waits tag=%d", tag.id);
	} while (!table_sum(waits, "count", "call=page_fault sleep=D"));
	check_equal(table_sum(waits, "blocked_ns", "call=page_fault target=%s inode=%lld",
			      test_disk, (s64)status.st_ino),
		    table_sum(waits, "blocked_ns", "call=page_fault"));
}

static void leave_fault(int sig)
{
	siglongjmp(after_segv, sig);
}

static void touch_forbidden_page(void)
{
	volatile char *page = map_pages(PROT_NONE, 0);
	volatile int i;

	signal(SIGSEGV, leave_fault);
	for (i = 0; i < BAD_TOUCHES; i++)
		if (!sigsetjmp(after_segv, 1))
			*page = 1;
}

static void bad_faults_are_unfinished(void)
{
	struct table *faults = faults_equal_getrusage(touch_forbidden_page);

	check_equal(table_sum(faults, "unfinished", ALL), BAD_TOUCHES);
}

static void fault_under_tracer(void)
{
	must(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	*(volatile char *)map_pages(PROT_NONE, 0) = 1;
}

/* The tracer holds it in its fault, and at its second stop it joins the tag. */
static void a_fault_counts_once_across_records(void)
{
	pid_t pid = spawn(fault_under_tracer);
	struct tag tag = tag_open();

	must(waitpid(pid, NULL, 0));
	must(tag_add(&tag, pid));
	must(ptrace(PTRACE_CONT, pid, NULL, (void *)SIGSTOP));
	must(waitpid(pid, NULL, 0));
	/* It joins as it leaves its CPU. ptrace waits for that; waitpid does not. */
	must(ptrace(PTRACE_SETOPTIONS, pid, NULL, NULL));
	kill(pid, SIGKILL);
	must(waitpid(pid, NULL, 0));
	await_exit(pid);
	table_row(table_read("tasks pid=%d", pid), "state=moved");
	check_equal(table_sum(table_read("faults pid=%d", pid), "unfinished", ALL), 1);
}

static void only_fault(void)
{
	int i;

	for (i = 0; i < 10; i++)
		touch_pages();
}

/* The loop does nothing else, so what the faults cost is not user time. */
static void fault_time_is_set_apart(void)
{
	pid_t pid = worker_run(only_fault).pid;
	struct table *faults = table_read("faults pid=%d", pid);
	struct table *tasks = table_read("tasks pid=%d", pid);

	check_min(table_sum(tasks, "fault_ns", ALL),
		  table_sum(tasks, "user_ns", ALL));
	check_equal(table_sum(faults, "minor_ns", ALL) +
		    table_sum(faults, "major_ns", ALL),
		    table_sum(tasks, "fault_ns", ALL));
}

const struct test faults_tests[] = {
	TEST(minor_faults_equal_getrusage, 0),
	TEST(a_live_thread_has_its_untimed_faults, UNLOADED),
	TEST(major_faults_equal_getrusage, 0),
	TEST(a_fault_that_slept_names_its_file, 0),
	TEST(bad_faults_are_unfinished, 0),
	TEST(a_fault_counts_once_across_records, 0),
	TEST(fault_time_is_set_apart, TIMED),
	END_OF_TESTS
};
