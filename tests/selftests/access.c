// SPDX-License-Identifier: GPL-2.0
/* What a user without root can read: her own tasks, and nothing more. */
#include <dirent.h>
#include <grp.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#include "selftests.h"

/* A name and a call that only tasks hidden from Alice use. */
#define SECRET		"s3cr3t"
#define SECRET_CALL	"getsid"

/* From linux/securebits.h, which musl lacks. */
#define SECBIT_NOROOT	1

#define COARSE_COUNT	16
#define COARSE_NS	(10 * MSEC)

/* Bob wakes Alice through a pipe with these numbers, which outlive exec. */
#define WAKE_IN		100
#define WAKE_OUT	101
#define WAKES		25

/*
 * A task that has been root stays private until it calls exec, so each user's
 * part in a test is a role that this program is run again to play.
 */
static pid_t spawn_role(uid_t uid, gid_t gid, const char *role)
{
	pid_t pid = must(fork());

	if (pid)
		return pid;
	must(setgroups(0, NULL));
	must(setresgid(gid, gid, gid));
	must(setresuid(uid, uid, uid));
	execl("/proc/self/exe", "selftests", "--role", role, NULL);
	fail("exec: %s", strerror(errno));
}

#define spawn_as(user, role)	spawn_role(user, user, #role)
#define as_alice(role)		reap(spawn_as(ALICE, role))

/* Roles learn the pids of Alice's and Bob's tasks from the environment. */
static void publish(const char *name, pid_t pid)
{
	char value[16];

	snprintf(value, sizeof(value), "%d", pid);
	must(setenv(name, value, 1));
}

static pid_t pid_of(const char *name)
{
	return atoi(getenv(name));
}

/* Leave a trace in as many tables as one task can. */
static void secret_work(void)
{
	set_name(SECRET);
	make_calls(SYS_getsid, 3);
	sleep_ns(12 * MSEC);
}

static void wait_on_secret_path(void)
{
	secret_work();
	syscall(SYS_open, SECRET, O_RDONLY);
}

static void check_no_kernel_address(const char *field)
{
	check(strlen(field) < 16 || !strstr(field, "ffff8"));
	check(!strstr(field, "ffffffff"));
	check(strlen(field) != 20 || strncmp(field, "184466", 6));
	check(strlen(field) != 20 || strncmp(field, "184467", 6));
}

static void check_table_is_hers(const struct table *table,
				const struct table *tasks)
{
	const struct row *row;
	int i;

	for_each_row(row, table) {
		if (table_has(table, "serial") && !table_has(table, "stall") &&
		    !table_has(table, "death"))
			table_row(tasks, "serial=%s", text(row, "serial"));
		for (i = 0; i < table->nr_columns; i++) {
			const char *column = table->header.fields[i];
			const char *field = text(row, column);

			check_no_kernel_address(field);
			/* She may know who took her CPU, and who woke her. */
			if (strcmp(column, "culprit") && strcmp(column, "waker"))
				check(!strstr(field, SECRET));
			check(!strstr(field, SECRET_CALL));
		}
	}
}

static void nothing_secret_shows(void)
{
	/* An open table puts off folding, so that serials can be matched. */
	int hold = must(open(PROC_TABLES "/status", O_RDONLY));
	const char * const *name;
	const struct row *row;
	struct table *tasks;

	table_row(table_read_fd(hold), "name=view value=own");
	for (name = table_names; *name; name++) {
		struct table *table = table_read("%s", *name);

		check_table_is_hers(table, table_read("tasks"));
	}
	tasks = table_read("tasks");
	table_row(tasks, "tid=%d", getpid());
	for_each_row(row, tasks) {
		check_equal(number(row, "uid"), ALICE);
		check(!strchr(text(row, "flags"), 'p'));
	}
	close(hold);
}

static void look_for_bob(void)
{
	const char * const *name;
	const struct row *stack;
	struct table *stacks = table_read("stacks");

	nothing_secret_shows();
	for_each_row(stack, stacks)
		check(!strstr(text(stack, "frames"), "fifo_open"));
	for (name = table_names; *name; name++)
		if (strcmp(*name, "status") && strcmp(*name, "stacks"))
			check_equal(table_read("%s pid=%d", *name,
					       pid_of("HIS"))->nr_rows, 0);
}

static void bob_sees_himself(void)
{
	table_row(table_read("waiting"), "comm=" SECRET " call=open");
	table_row(table_read("syscalls"), "call=" SECRET_CALL " count=3");
}

static void other_users_are_hidden(void)
{
	must(mkfifo(SECRET, 0666));
	publish("HIS", spawn_as(BOB, wait_on_secret_path));
	await_sleep_in(pid_of("HIS"), SYS_open);
	sleep_ns(5 * MSEC);
	reap(spawn_as(BOB, bob_sees_himself));
	as_alice(look_for_bob);
}

static void undumpable(void)
{
	must(prctl(PR_SET_DUMPABLE, 0));
	secret_work();
}

static void once_undumpable(void)
{
	must(prctl(PR_SET_DUMPABLE, 0));
	sleep_ns(MSEC);
	must(prctl(PR_SET_DUMPABLE, 1));
	secret_work();
}

/* As a set-uid program would be, but dumpable, since its euid is unchanged. */
static void with_roots_euid(void)
{
	must(setresuid(ALICE, 0, 0));
	secret_work();
}

static void run_privileged_tasks(void)
{
	as_alice(undumpable);
	as_alice(once_undumpable);
	in_child(with_roots_euid);
	reap(spawn_role(ALICE, BOB, "secret_work"));
}

static void her_privileged_tasks_are_hidden(void)
{
	run_privileged_tasks();
	as_alice(nothing_secret_shows);
}

static void and_stay_hidden_once_folded(void)
{
	must(module_load("linger=0"));
	run_privileged_tasks();
	while (table_find(table_read("tasks"), "kind=thread comm=" SECRET) ||
	       table_find(table_read("tasks"), "kind=process comm=" SECRET))
		sleep_ns(100 * MSEC);
	check_equal(table_sum(table_read("syscalls"), "count",
			      "call=" SECRET_CALL), 4 * 3);
	as_alice(nothing_secret_shows);
}

static void the_opener_decides(void)
{
	int fd;

	must(setresgid(ALICE, ALICE, 0));
	must(setresuid(ALICE, ALICE, 0));
	fd = must(open(PROC_TABLES "/tasks", O_RDONLY));
	must(setresuid(0, 0, 0));
	must(setresgid(0, 0, 0));
	check(!table_find(table_read_fd(fd), "tid=1"));
	table_row(table_read("tasks"), "tid=1");
}

static void try_debugfs(void)
{
	check_errno(open(DEBUGFS_TABLES "/tasks", O_RDONLY), EACCES);
	check_errno(open(DEBUGFS_TABLES "/query", O_RDWR), EACCES);
}

/* This also shows that table_names, which other tests go by, is whole. */
static void debugfs_is_for_root(void)
{
	DIR *dir = opendir(DEBUGFS_TABLES);
	const char * const *name;
	int files = 0;

	if (!dir)
		fail("no " DEBUGFS_TABLES);
	for (name = table_names; *name; name++) {
		struct stat file;

		must(fstatat(dirfd(dir), *name, &file, 0));
		check_equal(file.st_mode & 0777, 0400);
	}
	while (readdir(dir))
		files++;
	closedir(dir);
	/* Besides the tables: ".", "..", query, run and timing. */
	check_equal(files, name - table_names + 5);
	as_alice(try_debugfs);
}

static void secret_rival(void)
{
	set_name(SECRET);
	raise(SIGSTOP);
	for (;;) {
		burn(12 * MSEC);
		must(write(WAKE_OUT, "", 1));
	}
}

static void spin_and_wait(void)
{
	s64 delay = file_field(1, "/proc/self/schedstat");
	char bytes[4096];
	int i;

	while (file_field(1, "/proc/self/schedstat") < delay + 60 * MSEC)
		spin(100000);
	for (i = 0; i < WAKES; i++)
		must(read(WAKE_IN, bytes, sizeof(bytes)));
	raise(SIGSTOP);
}

/* Bob wakes Alice's task, and takes its CPU. */
static void disturb_alice(void)
{
	pid_t hers, his;
	int wake[2];

	must(pipe(wake));
	must(dup2(wake[0], WAKE_IN));
	must(dup2(wake[1], WAKE_OUT));
	pin(0, 0);
	his = spawn_as(BOB, secret_rival);
	must(waitpid(his, NULL, WUNTRACED));
	kill(his, SIGCONT);
	hers = spawn_as(ALICE, spin_and_wait);
	must(waitpid(hers, NULL, WUNTRACED));
	kill(his, SIGSTOP);
	publish("HIS", his);
	publish("HERS", hers);
}

/* What the unattributed row of one of her tables has beyond whole steps. */
static s64 odd_part(const char *table, const char *column)
{
	struct table *rows = table_read("%s pid=%d", table, pid_of("HERS"));

	/* Before its exec, her task had a record that only root sees. */
	return table_sum(rows, column, "row=0 serial=%s",
			 text(rows->rows + rows->nr_rows - 1, "serial")) %
	       (strcmp(column, "count") ? COARSE_NS : COARSE_COUNT);
}

static s64 odd_parts(void)
{
	return odd_part("preemptions", "count") + odd_part("preemptions", "wait_ns") +
	       odd_part("waits", "count") + odd_part("waits", "blocked_ns");
}

static void look_at_totals(void)
{
	pid_t hers = pid_of("HERS");
	struct table *blame = table_read("preemptions pid=%d", hers);
	struct table *waits = table_read("waits pid=%d", hers);
	struct table *stalls = table_read("stalls pid=%d", hers);
	const struct row *row;

	table_row(waits, "waker=" SECRET);
	for_each_row(row, waits) {
		if (!is(row, "waker", SECRET))
			continue;
		check_equal(number(row, "count") % COARSE_COUNT, 0);
		check_equal(number(row, "blocked_ns") % COARSE_NS, 0);
		check_equal(number(row, "longest_ns"), 0);
		check_text(text(row, "lengths"), "-");
		check_equal(number(row, "waker_serial"), 0);
		check_equal(number(row, "waker_tid"), 0);
	}
	table_row(blame, "culprit=" SECRET);
	for_each_row(row, blame) {
		if (!is(row, "culprit", SECRET))
			continue;
		check_equal(number(row, "count") % COARSE_COUNT, 0);
		check_equal(number(row, "wait_ns") % COARSE_NS, 0);
		check_equal(number(row, "culprit_serial"), 0);
	}
	/* The unattributed rows do not give back what the rounding took. */
	check_equal(odd_parts(), atoi(getenv("ODD_PARTS")));
	table_row(stalls, "call=read");
	check(!table_find(stalls, "waker=" SECRET));
	check(!table_find(stalls, "waker_pid=%d", pid_of("HIS")));
	check(!table_find(stalls, "waker_tid=%d", pid_of("HIS")));
}

static void culprits_and_wakers_are_coarse(void)
{
	disturb_alice();
	publish("ODD_PARTS", odd_parts());
	as_alice(look_at_totals);
}

static void look_for_names(void)
{
	struct table *blame = table_read("preemptions");
	struct table *waits = table_read("waits");
	struct table *tasks = table_read("tasks");
	const struct row *task;

	check_errno(access("/proc/1/stat", R_OK), ENOENT);
	table_row(blame, "pid=%d", pid_of("HERS"));
	check(!table_find(blame, "culprit=" SECRET));
	check(!table_find(blame, "culprit_pid=%d", pid_of("HIS")));
	check(!table_find(blame, "culprit_uid=%d", BOB));
	check(!table_find(waits, "waker=" SECRET));
	check(!table_find(waits, "waker_pid=%d", pid_of("HIS")));
	for_each_row(task, tasks)
		check_text(text(task, "parent"), "-");
}

static void nameless_under_hidepid(void)
{
	disturb_alice();
	if (mount("proc", "/proc", "proc", MS_REMOUNT, "hidepid=2") ||
	    system("grep -q hidepid /proc/mounts"))
		skip("the kernel has no hidepid");
	as_alice(look_for_names);
	must(mount("proc", "/proc", "proc", MS_REMOUNT, "hidepid=0"));
}

static void other_pid_namespaces_are_refused(void)
{
	pid_t pid = must(syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0));

	if (!pid) {
		check_errno(open(PROC_TABLES "/tasks", O_RDONLY), EPERM);
		check_errno(open(PROC_TABLES "/query", O_RDWR), EPERM);
		check_errno(open(PROC_TABLES "/run", O_RDWR), EPERM);
		make_calls(SYS_getppid, 4);
		_exit(0);
	}
	reap(pid);
	check_equal(table_sum(table_read("syscalls pid=%d", pid), "count",
			      "call=getppid"), 4);
}

/* He has her ids, but something else keeps her from his descriptors. */
static void look_for_namesake(void)
{
	const char * const *name;

	table_row(table_read("tasks"), "tid=%d", getpid());
	check(!table_find(table_read("waiting"), "call=open"));
	for (name = table_names; *name; name++)
		if (strcmp(*name, "status") && strcmp(*name, "stacks"))
			check_equal(table_read("%s pid=%d", *name, pid_of("HIS"))->nr_rows, 0);
}

static void start_namesake(uid_t uid)
{
	must(mkfifo(SECRET, 0666));
	publish("HIS", spawn_as(uid, wait_on_secret_path));
	await_sleep_in(pid_of("HIS"), SYS_open);
	sleep_ns(5 * MSEC);
	reap(spawn_as(uid, bob_sees_himself));
}

static void look_without_capabilities(void)
{
	char path[64], link[64];

	snprintf(path, sizeof(path), "/proc/%d/fd/1", pid_of("HIS"));
	check_errno(readlink(path, link, sizeof(link)), EACCES);
	look_for_namesake();
	table_dir = DEBUGFS_TABLES;
	look_for_namesake();
}

static void root_needs_its_capabilities(void)
{
	start_namesake(0);
	/* With this bit, exec gives root none. */
	must(prctl(PR_SET_SECUREBITS, SECBIT_NOROOT));
	reap(spawn_as(0, look_without_capabilities));
}

static void selinux_domains_are_apart(void)
{
	char policy[4096];
	int size = must(read(must(open(rig_file("policy"), O_RDONLY)), policy, sizeof(policy)));

	must(mkdir("selinux", 0700));
	must(mount("none", "selinux", "selinuxfs", 0, NULL));
	must(write(must(open("selinux/load", O_WRONLY)), policy, size));
	start_namesake(ALICE);
	must(write_file("/proc/self/attr/current", "all_u:all_r:second_t"));
	as_alice(look_for_namesake);
}

static void work_in_user_namespace(void)
{
	if (unshare(CLONE_NEWUSER))
		return;
	check_errno(open(PROC_TABLES "/tasks", O_RDONLY), EPERM);
	sleep_ns(MSEC);
	make_calls(SYS_getppid, 4);
	raise(SIGSTOP);
}

static void look_into_user_namespace(void)
{
	pid_t pid = spawn(work_in_user_namespace);
	int status;

	must(waitpid(pid, &status, WUNTRACED));
	if (!WIFSTOPPED(status))
		return;
	check_equal(table_sum(table_read("syscalls pid=%d", pid), "count", "call=getppid"), 4);
	kill(pid, SIGCONT);
	reap(pid);
}

/* Where users can make them, she sees into hers, but nobody sees out of one. */
static void user_namespaces_are_one_way(void)
{
	as_alice(look_into_user_namespace);
}

static void wait_on_plain_path(void)
{
	syscall(SYS_open, "fifo", O_RDONLY);
}

static void look_at_deaths(void)
{
	const struct table *deaths = table_read("deaths");
	const struct row *death = table_row(deaths, "pid=%d", pid_of("HERS"));

	check_equal(number(death, "sender_pid"), 0);
	check_text(text(death, "sender"), "-");
	check(!table_find(deaths, "pid=%d", pid_of("HIS")));
}

static void kill_as_root(const char *name, pid_t pid)
{
	publish(name, pid);
	await_sleep_in(pid, SYS_open);
	must(kill(pid, SIGKILL));
	must(waitpid(pid, NULL, 0));
	table_row(table_read("deaths"), "pid=%d sender_pid=%d", pid, getpid());
}

static void her_deaths_name_no_stranger(void)
{
	must(mkfifo("fifo", 0666));
	kill_as_root("HERS", spawn_as(ALICE, wait_on_plain_path));
	kill_as_root("HIS", spawn_as(BOB, wait_on_plain_path));
	as_alice(look_at_deaths);
}

static void kill_self(void)
{
	raise(SIGKILL);
}

static pid_t die_as(uid_t uid)
{
	pid_t pid = spawn_as(uid, kill_self);

	must(waitpid(pid, NULL, 0));
	return pid;
}

static void his_deaths_do_not_push_out_hers(void)
{
	pid_t hers = die_as(ALICE), his = 0;
	int i;

	for (i = 0; i < 70; i++)
		his = die_as(BOB);
	table_row(table_read("deaths"), "pid=%d", his);
	table_row(table_read("deaths"), "pid=%d", hers);
}

const struct test roles[] = {
	TEST(look_for_namesake, 0),
	TEST(look_without_capabilities, 0),
	TEST(look_into_user_namespace, 0),
	TEST(secret_work, 0),
	TEST(wait_on_secret_path, 0),
	TEST(nothing_secret_shows, 0),
	TEST(look_for_bob, 0),
	TEST(bob_sees_himself, 0),
	TEST(undumpable, 0),
	TEST(once_undumpable, 0),
	TEST(try_debugfs, 0),
	TEST(secret_rival, 0),
	TEST(spin_and_wait, 0),
	TEST(look_at_totals, 0),
	TEST(look_for_names, 0),
	TEST(wait_on_plain_path, 0),
	TEST(look_at_deaths, 0),
	TEST(kill_self, 0),
	END_OF_TESTS
};

const struct test access_tests[] = {
	TEST(other_users_are_hidden, 0),
	TEST(her_privileged_tasks_are_hidden, 0),
	TEST(the_opener_decides, 0),
	TEST(debugfs_is_for_root, 0),
	TEST(culprits_and_wakers_are_coarse, 0),
	TEST(her_deaths_name_no_stranger, 0),
	TEST(his_deaths_do_not_push_out_hers, 0),
	TEST(nameless_under_hidepid, INTRUSIVE),
	TEST(other_pid_namespaces_are_refused, 0),
	TEST(user_namespaces_are_one_way, 0),
	TEST(root_needs_its_capabilities, 0),
	TEST(selinux_domains_are_apart, RIGGED),
	TEST(and_stay_hidden_once_folded, UNLOADED),
	END_OF_TESTS
};
