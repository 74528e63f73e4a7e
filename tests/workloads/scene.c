// SPDX-License-Identifier: GPL-2.0
/*
 * scene PROGRAMS ROOT...: a few jobs that are hard to tell apart, for tests/jobs.
 * PROGRAMS is a folder with copies of this program named brief and steady.
 * Each ROOT is a mounted hierarchy of cgroups.
 *
 * It prints "pid NAME PID" for its main processes, and then "ready". At a line
 * on its standard input they go to work, and each task's share is printed as
 * "work TREE USER CGROUP COMM CALLS CPU_NS". CALLS counts getpgrp(), and CPU_NS
 * is the scheduler's own figure. Every task but the sleeper has then exited.
 */
#include "workload.h"

#include <sys/prctl.h>
#include <sys/stat.h>

#define ALICE	1000
#define BOB	1001
#define STEPS	40000
#define BRIEFS	60

/* The second is no cgroup below the first. The others are gone before the end. */
#define JOB_1	"/slurm/uid_1000/job_1/step_0"
#define JOB_10	"/slurm/uid_1000/job_10/step_0"
#define JOB_2	"/slurm/uid_1001/job_2"
#define FLASH	"/flash"
#define ASLEEP	"/system.slice/nap.service"

struct role {
	const char *tree, *user, *cgroup;
};

static const char *programs;
static char **roots;
static int gate[2];

static void make_cgroup(const char *cgroup)
{
	char path[256], *slash;

	for (char **root = roots; *root; root++) {
		snprintf(path, sizeof(path), "%s%s/", *root, cgroup);
		for (slash = path; (slash = strchr(slash + 1, '/'));) {
			*slash = '\0';
			mkdir(path, 0755);
			*slash = '/';
		}
	}
}

static void remove_cgroup(const char *cgroup)
{
	char path[256];

	for (char **root = roots; *root; root++) {
		snprintf(path, sizeof(path), "%s%s", *root, cgroup);
		must(rmdir(path), path);
	}
}

static void join(const char *cgroup, int pid)
{
	char path[256];

	for (char **root = roots; *root; root++) {
		int fd;

		snprintf(path, sizeof(path), "%s%s/cgroup.procs", *root, cgroup);
		fd = must(open(path, O_WRONLY), path);
		must(dprintf(fd, "%d", pid), path);
		close(fd);
	}
}

static void become(int uid)
{
	must(setgid(uid), "setgid");
	must(setuid(uid), "setuid");
}

static void *work(void *calls)
{
	for (long i = 0; i < (long)calls; i++) {
		syscall(SYS_getpgrp);
		compute(STEPS);
	}
	return NULL;
}

static long long clock_ns(clockid_t clock)
{
	struct timespec time;

	must(clock_gettime(clock, &time), "clock_gettime");
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long cpu_ns(void)
{
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void tell(struct role role, const char *comm, long calls, long long ns)
{
	dprintf(STDOUT_FILENO, "work %s %s %s %s %ld %lld\n", role.tree, role.user,
		role.cgroup, comm, calls, ns);
}

/* Tells of the calling process's own time since @since_ns. */
static void leave(struct role role, const char *comm, long calls, long long since_ns)
{
	tell(role, comm, calls, cpu_ns() - since_ns);
	_exit(0);
}

/* The figure of a zombie has its exit in it. */
static void run(struct role role, const char *comm, long calls)
{
	char path[256], number[32];
	siginfo_t info;
	clockid_t clock;
	int pid;

	snprintf(path, sizeof(path), "%s/%s", programs, comm);
	snprintf(number, sizeof(number), "%ld", calls);
	pid = must(fork(), "fork");
	if (!pid)
		must(execl(path, comm, number, NULL), path);
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT), "waitid");
	must(-clock_getcpuclockid(pid, &clock), "clock_getcpuclockid");
	tell(role, comm, calls, clock_ns(clock));
	waitpid(pid, NULL, 0);
}

static void run_briefs(struct role role, long calls)
{
	for (int i = 0; i < BRIEFS; i++)
		run(role, "brief", calls);
}

/* Returns the CPU time from before the gate opened. */
static long long await_gate(void)
{
	char byte;

	close(gate[1]);
	must(read(gate[0], &byte, 1), "read");
	return cpu_ns();
}

/* Its parent exits at once, and it starts to work when no trace of that is left. */
static void leave_orphan(struct role role)
{
	if (must(fork(), "fork")) {
		wait(NULL);
		return;
	}
	if (must(fork(), "fork"))
		leave(role, "scene", 0, 0);
	usleep(1200000);
	run_briefs(role, 2);
	work((void *)31);
	leave(role, "scene", 31, 0);
}

/* Two of these have the same owner and name, and run the same program. */
static void twin(struct role role, long calls, int has_orphan)
{
	long long since_ns;

	join(role.cgroup, getpid());
	become(ALICE);
	since_ns = await_gate();
	if (has_orphan)
		leave_orphan(role);
	run_briefs(role, calls);
	leave(role, "scene", 0, since_ns);
}

/* It begins and ends within the window, and its cgroup with it. */
static void latecomer(struct role role)
{
	long long since_ns;

	join(role.cgroup, getpid());
	become(BOB);
	since_ns = cpu_ns();
	run_briefs(role, 4);
	usleep(1100000);
	leave(role, "scene", 0, since_ns);
}

/* No snapshot sees it, or its cgroup. Its work is that of threads. */
static void flash(struct role role)
{
	long long since_ns;

	join(role.cgroup, getpid());
	become(BOB);
	since_ns = cpu_ns();
	run(role, "steady", 3 * 17);
	leave(role, "scene", 0, since_ns);
}

static int steady(long calls)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, work, (void *)(calls / 3));
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

static void mover(void)
{
	long long since_ns, moved_ns;

	prctl(PR_SET_NAME, "mover");
	join(JOB_1, getpid());
	since_ns = await_gate();
	work((void *)101);
	join(JOB_10, getpid());
	/* The module sees a move at the next switch. */
	usleep(1);
	moved_ns = cpu_ns();
	tell((struct role) { "mover", "root", JOB_1 }, "mover", 101, moved_ns - since_ns);
	work((void *)53);
	usleep(1100000);
	leave((struct role) { "mover", "root", JOB_10 }, "mover", 53, moved_ns);
}

static void *sleep_on(void *unused)
{
	wait_to_be_killed();
	return NULL;
}

static void sleeper(void)
{
	prctl(PR_SET_NAME, "sleeper");
	close(gate[1]);
	close(STDOUT_FILENO);
	start_threads(2, sleep_on);
	wait_to_be_killed();
}

static int start(const char *name)
{
	int pid = must(fork(), "fork");

	if (pid)
		dprintf(STDOUT_FILENO, "pid %s %d\n", name, pid);
	return pid;
}

int main(int argc, char **argv)
{
	const char *const cgroups[] = { JOB_1, JOB_10, JOB_2, FLASH, ASLEEP };
	int pid;

	if (!strcmp(argv[0], "brief"))
		return work((void *)atol(argv[1])) != NULL;
	if (!strcmp(argv[0], "steady"))
		return steady(atol(argv[1]));
	usage_unless(argc > 2, "PROGRAMS ROOT...");
	programs = argv[1];
	roots = argv + 2;
	for (size_t i = 0; i < sizeof(cgroups) / sizeof(*cgroups); i++)
		make_cgroup(cgroups[i]);
	must(pipe(gate), "pipe");

	if (!start("first"))
		twin((struct role) { "first", "alice", JOB_1 }, 3, 1);
	if (!start("second"))
		twin((struct role) { "second", "alice", JOB_10 }, 5, 0);
	if (!start("mover"))
		mover();
	pid = start("sleeper");
	if (!pid)
		sleeper();
	usleep(200000);
	join(ASLEEP, pid);
	ready();

	getchar();
	close(gate[1]);
	pid = start("flash");
	if (!pid)
		flash((struct role) { "flash", "bob", FLASH });
	waitpid(pid, NULL, 0);
	remove_cgroup(FLASH);
	pid = start("late");
	if (!pid)
		latecomer((struct role) { "late", "bob", JOB_2 });
	waitpid(pid, NULL, 0);
	remove_cgroup(JOB_2);
	for (int i = 0; i < 3; i++)
		wait(NULL);
	return 0;
}
