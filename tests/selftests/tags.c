// SPDX-License-Identifier: GPL-2.0
/* A tag holds a command and all its descendants, and nothing else. */
#include "selftests.h"

#define TAGS		1024
#define ROOTS_TAGS	64
#define TAGS_PER_USER	16
#define MAX_DEPTH	4

static struct tag tag;
static int done[2];

static s64 calls_under(const struct tag *which)
{
	return table_sum(table_read("syscalls tag=%d", which->id), "count",
			 "call=getppid");
}

static void ten_calls(void)
{
	make_calls(SYS_getppid, 10);
}

static void outlive_parent(void)
{
	sleep_ns(20 * MSEC);
	ten_calls();
}

static void leave_orphan(void)
{
	ten_calls();
	must(tag_add(&tag, 0));
	ten_calls();
	spawn(outlive_parent);
}

static void descendants_inherit(void)
{
	char byte;

	tag = tag_open();
	must(pipe(done));
	in_child(leave_orphan);
	in_child(ten_calls);
	close(done[1]);
	must(read(done[0], &byte, 1));
	check_equal(calls_under(&tag), 20);
}

static void exec_when_told(void)
{
	ten_calls();
	park();
	exec_work(7, 0);
}

static void opener_can_add_its_child(void)
{
	struct worker worker = worker_run(exec_when_told);

	tag = tag_open();
	must(tag_add(&tag, worker.pid));
	worker_finish(&worker);
	check_equal(calls_under(&tag), 7);
}

static void grandchild_is_refused(void)
{
	check_errno(tag_add(&tag, 0), EPERM);
}

static void child_adds_others(void)
{
	check_errno(tag_add(&tag, getppid()), EPERM);
	in_child(grandchild_is_refused);
}

static void strangers_are_refused(void)
{
	tag = tag_open();
	check_errno(tag_add(&tag, getppid()), EPERM);
	in_child(child_adds_others);
}

static void open_nested(void)
{
	struct tag inner;

	must(tag_add(&tag, 0));
	ten_calls();
	inner = tag_open();
	must(tag_add(&inner, 0));
	make_calls(SYS_getppid, 5);
	check_equal(calls_under(&inner), 5);
	check_equal(calls_under(&tag), 15);
	close(inner.fd);
}

static void outer_takes_in_inner(void)
{
	tag = tag_open();
	in_child(open_nested);
	check_equal(calls_under(&tag), 15);
}

static void depth_is_limited(void)
{
	int depth;

	for (depth = 0; depth < MAX_DEPTH; depth++) {
		tag = tag_open();
		must(tag_add(&tag, 0));
	}
	check_errno(open(PROC_TABLES "/run", O_RDWR), EDQUOT);
}

static void bob_opens_a_tag(void)
{
	become_user(BOB);
	tag_open();
}

static void alice_uses_her_quota(void)
{
	int i;

	become_user(ALICE);
	for (i = 0; i < TAGS_PER_USER; i++)
		tag = tag_open();
	check_errno(open(PROC_TABLES "/run", O_RDWR), EDQUOT);
	park();
	close(tag.fd);
	tag_open();
}

static void quota_is_per_user(void)
{
	struct worker alice = worker_run(alice_uses_her_quota);

	in_child(bob_opens_a_tag);
	worker_finish(&alice);
}

static uid_t next_user;

static void take_all_tags(void)
{
	become_user(next_user);
	while (open(PROC_TABLES "/run", O_RDWR) >= 0)
		;
	check_equal(errno, EDQUOT);
}

static void some_are_kept_for_root(void)
{
	int i;

	for (next_user = ALICE; next_user < ALICE + TAGS / TAGS_PER_USER; next_user++)
		worker_run(take_all_tags);
	for (i = 0; i < ROOTS_TAGS; i++)
		tag_open();
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

/* The sleeper keeps the process's record under the first tag alive. */
static void a_tag_can_be_joined_again(void)
{
	struct tag second;
	pthread_t sleeper;

	tag = tag_open();
	second = tag_open();
	must(tag_add(&tag, 0));
	pthread_create(&sleeper, NULL, sleep_for_ever, NULL);
	sleep_ns(20 * MSEC);
	must(tag_add(&second, 0));
	must(tag_add(&tag, 0));
	close(tag_open().fd);
	sleep_ns(2 * MSEC);
	ten_calls();
	check_equal(calls_under(&tag), 10);
	check_equal(calls_under(&second), 0);
}

static void *ten_calls_when_told(void *unused)
{
	char byte;

	must(read(done[0], &byte, 1));
	sleep_ns(2 * MSEC);
	ten_calls();
	return unused;
}

/* Its record is the untagged one, whose first request is out of date. */
static pthread_t sleep_through_two_tags(struct tag *second)
{
	pthread_t sleeper;

	must(pipe(done));
	tag = tag_open();
	*second = tag_open();
	pthread_create(&sleeper, NULL, ten_calls_when_told, NULL);
	sleep_ns(20 * MSEC);
	must(tag_add(&tag, 0));
	must(tag_add(second, 0));
	return sleeper;
}

static void a_sleeper_joins_the_latest(void)
{
	struct tag second;
	pthread_t sleeper = sleep_through_two_tags(&second);

	must(write(done[1], "", 1));
	pthread_join(sleeper, NULL);
	check_equal(calls_under(&second), 10);
	check_equal(calls_under(&tag), 0);
}

static void a_close_revives_no_earlier_tag(void)
{
	struct tag second;

	sleep_through_two_tags(&second);
	close(second.fd);
	sleep_ns(2 * MSEC);
	close(tag_open().fd);
	sleep_ns(2 * MSEC);
	ten_calls();
	check_equal(calls_under(&tag), 0);
}

static void call_under_tag(void)
{
	must(tag_add(&tag, 0));
	make_calls(SYS_getpgrp, 10);
}

static s64 calls_on_node(void)
{
	return table_sum(table_read("syscalls"), "count", "call=getpgrp");
}

static void closing_frees_rows_and_keeps_time(void)
{
	must(module_load("linger=0"));
	tag = tag_open();
	in_child(call_under_tag);
	close(tag.fd);
	while (table_find(table_read("tasks"), "tag=%d", tag.id))
		sleep_ns(100 * MSEC);
	check_min(calls_on_node(), 10);
}

/* Someone who watches the whole node must still learn what ran. */
static void closing_lets_threads_linger(void)
{
	must(module_load(""));
	tag = tag_open();
	in_child(call_under_tag);
	close(tag.fd);
	sleep_ns(600 * MSEC);
	check(table_find(table_read("tasks"), "tag=%d kind=thread", tag.id));
}

static void wrong_queries_are_refused(void)
{
	static const char * const wrong[] = {
		"nothing", "tasks pid=", "tasks pid=x", "tasks uid=0", "../tasks",
	};
	size_t i;
	int fd;

	for (i = 0; i < ARRAY_SIZE(wrong); i++)
		check_errno(write_file(PROC_TABLES "/query", "%s", wrong[i]),
			    EINVAL);
	fd = must(open(PROC_TABLES "/query", O_RDWR));
	must(write(fd, "tasks\n", 6));
	check_errno(write(fd, "tasks\n", 6), EBUSY);
	check_ledger(table_read_fd(fd));
}

const struct test tags_tests[] = {
	TEST(descendants_inherit, 0),
	TEST(opener_can_add_its_child, 0),
	TEST(strangers_are_refused, 0),
	TEST(outer_takes_in_inner, 0),
	TEST(depth_is_limited, 0),
	TEST(quota_is_per_user, 0),
	TEST(some_are_kept_for_root, INTRUSIVE),
	TEST(a_tag_can_be_joined_again, 0),
	TEST(a_sleeper_joins_the_latest, 0),
	TEST(a_close_revives_no_earlier_tag, 0),
	TEST(wrong_queries_are_refused, 0),
	TEST(closing_frees_rows_and_keeps_time, UNLOADED),
	TEST(closing_lets_threads_linger, UNLOADED),
	END_OF_TESTS
};
