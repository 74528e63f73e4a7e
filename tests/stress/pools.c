// SPDX-License-Identifier: GPL-2.0
/* A pool that is full costs detail, never time, and not that of other users. */
#include "stress.h"

#define CROWD		70
#define CALLS_EACH	50
#define BURN_NS		(3 * MSEC)
#define TAGS_PER_USER	16

/* Numbers that no kernel has a call for, but that get a row each. */
#define FIRST_UNUSED	480
#define UNUSED_CALLS	30

static const char * const pools[] = {
	"threads", "processes", "calls", "details"
};

static struct {
	int ready;
	s64 cpu_ns;
} *crowd;

static s64 pool_figure(const char *pool, const char *figure)
{
	char name[32];

	snprintf(name, sizeof(name), "%s_%s", pool, figure);
	return status_number(name);
}

static void wait_on_new_pipe(int ms)
{
	struct pollfd pollfd = { .events = POLLIN };
	int ends[2];

	must(pipe(ends));
	pollfd.fd = ends[0];
	poll(&pollfd, 1, ms);
	close(ends[0]);
	close(ends[1]);
}

/* Ask something of every pool, and hold on to it. */
static void crowd_member(void)
{
	int i;

	make_calls(SYS_getppid, CALLS_EACH);
	for (i = 0; i < UNUSED_CALLS; i++)
		make_calls(FIRST_UNUSED + i, 1);
	for (i = 0; i < 4; i++)
		wait_on_new_pipe(11);
	burn(BURN_NS);
	__sync_fetch_and_add(&crowd->cpu_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID));
	__sync_fetch_and_add(&crowd->ready, 1);
	pause();
}

static void gather(pid_t *members)
{
	int i;

	crowd = shared_alloc(sizeof(*crowd));
	for (i = 0; i < CROWD; i++)
		members[i] = spawn(crowd_member);
	eventually(__sync_fetch_and_add(&crowd->ready, 0) == CROWD);
}

static void disperse(const pid_t *members)
{
	int i;

	for (i = 0; i < CROWD; i++)
		kill(members[i], SIGKILL);
	for (i = 0; i < CROWD; i++)
		waitpid(members[i], NULL, 0);
}

static s64 all_on_cpu_ns(const struct table *tasks)
{
	const struct row *task;
	s64 sum = 0;

	for_each_row(task, tasks)
		sum += on_cpu_ns(task);
	return sum;
}

static void fill(const char *pool, int ceiling)
{
	char parameter[32], parameters[64];
	pid_t members[CROWD];
	struct books books;
	s64 named;

	snprintf(parameter, sizeof(parameter), "max_%s", pool);
	snprintf(parameters, sizeof(parameters), "%s=%d linger=0", parameter, ceiling);
	must(module_load(parameters));
	gather(members);
	check_min(pool_figure(pool, "refused"), 1);
	check_range(pool_figure(pool, "used"), 1, ceiling);
	check_tables();
	check_report("report -d 1", parameter);
	disperse(members);

	books = books_read("%s", "");
	check_min(all_on_cpu_ns(books.tasks), crowd->cpu_ns);
	/* Only the reporter's shell makes this call too, and once. */
	named = table_sum(books.syscalls, "count", "call=getppid");
	check_range(named, 0, CROWD * CALLS_EACH + 1);
	check_min(named + table_sum(books.syscalls, "count", "call=overflow"),
		  CROWD * CALLS_EACH);
	if (!strcmp(pool, "calls"))
		table_row(books.syscalls, "call=overflow");
	else if (!strcmp(pool, "details"))
		table_row(books.waits, "call=unattributed");
	else
		check_min(table_sum(books.tasks, "wall_ns", "kind=overflow"), BURN_NS);
}

static void threads(void)
{
	fill("threads", 64);
}

static void processes(void)
{
	fill("processes", 64);
}

static void calls(void)
{
	fill("calls", 64);
}

static void details(void)
{
	fill("details", 64);
}

static struct tag tag;

static void ten_calls_under_tag(void)
{
	must(tag_add(&tag, 0));
	make_calls(SYS_getppid, 10);
}

/* A pool that is nearly full has idle rows folded, but not out of an open tag. */
static void tag_outlasts_a_shortage(void)
{
	char parameter[64];

	must(module_load(""));
	snprintf(parameter, sizeof(parameter), "max_processes=%lld",
		 status_number("processes_used") + 16);
	unload();
	must(module_load(parameter));
	tag = tag_open();
	in_child(ten_calls_under_tag);
	eventually(!table_find(table_read("tasks tag=%d", tag.id), "kind=program"));
	/* The next to go would be folded within a round or two. */
	sleep_ns(SEC);
	check_equal(table_sum(table_read("syscalls tag=%d", tag.id), "count",
			      "call=getppid"), 10);
}

static void crowd_comes_and_goes(void)
{
	pid_t members[CROWD];

	gather(members);
	disperse(members);
}

/* With records for all, but no rows: each breakdown still adds up exactly. */
static void rows_add_up(void)
{
	struct books books;

	must(module_load("max_calls=1000 max_details=100 linger=0"));
	books = books_of(crowd_comes_and_goes);
	table_row(books.syscalls, "call=overflow");
	table_row(books.waits, "call=unattributed");
}

static void exec_self(void)
{
	must(execl("/proc/self/exe", "stress", "--calls", "1", NULL));
}

/* She also leaves readers in the middle of the table, where they pin records. */
static void grab_everything(void)
{
	pid_t members[CROWD];
	char buffer[256];
	int i, fd;

	become_user(ALICE);
	for (i = 0; i < TAGS_PER_USER; i++)
		tag_open();
	check_errno(open(PROC_TABLES "/run", O_RDWR), EDQUOT);
	for (i = 0; i < 4; i++) {
		in_child(exec_self);
		fd = must(open(PROC_TABLES "/tasks", O_RDONLY));
		check_min(pread(fd, buffer, sizeof(buffer), 300 + i * 500), 1);
	}
	gather(members);
	park();
	for (;;)
		wait_on_new_pipe(11);
}

static void bob_stalls(void)
{
	become_user(BOB);
	wait_on_new_pipe(20);
	park();
	tag_open();
}

/* Two for each program that this test runs, as root or as either user. */
#define ORIGIN_RECORDS 40

/* Each ceiling leaves her less than she asks for, beyond what root holds. */
static void greedy_user(void)
{
	struct worker alice, bob;
	char parameters[128];
	size_t i;

	must(module_load(""));
	snprintf(parameters, sizeof(parameters),
		 "max_threads=%lld max_processes=%lld max_calls=4500 max_details=700",
		 status_number("threads_used") + 3 * CROWD / 2,
		 status_number("processes_used") + 3 * CROWD / 2 + ORIGIN_RECORDS);
	unload();
	must(module_load(parameters));

	bob = worker_run(bob_stalls);
	alice = worker_run(grab_everything);
	worker_resume(&alice);
	for (i = 0; i < ARRAY_SIZE(pools); i++)
		note("%s: %lld of %lld used, %lld refused", pools[i],
		     pool_figure(pools[i], "used"), pool_figure(pools[i], "limit"),
		     pool_figure(pools[i], "refused"));
	check_min(pool_figure("threads", "refused") +
		  pool_figure("processes", "refused"), 1);
	check_min(pool_figure("calls", "refused"), 1);
	eventually(pool_figure("details", "refused"));

	check_fresh_work(BOB);
	check_fresh_work(0);
	table_row(table_read("stalls pid=%d", bob.pid), "call=poll target_kind=pipe");
	table_row(table_read("waits pid=%d", bob.pid), "call=poll result=timeout");
	worker_finish(&bob);
	check_tables();
}

const struct test pools_tests[] = {
	TEST(threads),
	TEST(processes),
	TEST(calls),
	TEST(details),
	TEST(tag_outlasts_a_shortage),
	TEST(rows_add_up),
	TEST(greedy_user),
	END_OF_TESTS
};
