// SPDX-License-Identifier: GPL-2.0
/* Background processes that keep every probe and every table busy. */
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "stress.h"

#define MAX_GUSTS	16
#define HELD_FILES	24

struct gust {
	pid_t pid;
	const char *name;
	volatile long rounds;
};

static struct gust *gusts;
static int nr_gusts;

static int try_thread(pthread_t *thread, void *(*work)(void *), void *argument)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 * KIB);
	return pthread_create(thread, &attributes, work, argument);
}

pthread_t start_thread(void *(*work)(void *), void *argument)
{
	pthread_t thread;

	errno = try_thread(&thread, work, argument);
	if (errno)
		fail("pthread_create: %s", strerror(errno));
	return thread;
}

/* The pauses vary how events interleave, and leave the test a share of a CPU. */
static void blow(const char *name, void (*round)(void), uid_t uid)
{
	struct gust *gust;
	pid_t pid;

	if (!gusts)
		gusts = shared_alloc(MAX_GUSTS * sizeof(*gusts));
	gust = &gusts[nr_gusts++];
	gust->name = name;
	gust->rounds = 0;
	pid = must(fork());
	if (pid) {
		gust->pid = pid;
		return;
	}
	srand(seed + nr_gusts);
	set_name(name);
	become_user(uid);
	for (;; gust->rounds++) {
		s64 start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

		round();
		sleep_ns((clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) * (rand() % 16));
	}
}

void storm_stop(void)
{
	while (nr_gusts) {
		struct gust *gust = &gusts[--nr_gusts];

		if (waitpid(gust->pid, NULL, WNOHANG))
			fail("%s died", gust->name);
		eventually(gust->rounds > 0);
		kill(gust->pid, SIGKILL);
		waitpid(gust->pid, NULL, 0);
	}
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "stress", "--calls", "3", NULL);
	return unused;
}

static void *doze(void *unused)
{
	sleep_ns(rand() % 3 * MSEC);
	return unused;
}

static void *spin_for_ever(void *unused)
{
	for (;;)
		sched_yield();
	return unused;
}

/* Futexes that look like mutexes, with no memory where the holder would be. */
static void wait_at_edges(void)
{
	char *page = mmap(NULL, 3 * 4 * KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct timespec moment = { 0, MSEC };
	char *words[] = { NULL, page, page + 4 * KIB, page + 8 * KIB - 8, (char *)-8 };
	size_t i;

	mprotect(page + 4 * KIB, 4 * KIB, PROT_READ);
	for (i = 0; i < ARRAY_SIZE(words); i++)
		syscall(SYS_futex, words[i], FUTEX_WAIT_PRIVATE, 2, &moment);
}

/* While the OOM killer is at work, the kernel may refuse a thread as it may a fork. */
static void start_thread_or_exit(void *(*work)(void *))
{
	pthread_t thread;

	if (try_thread(&thread, work, NULL))
		_exit(0);
}

/* Each of the ways in which a process can end or become another. */
static void live_and_die(int way)
{
	switch (way) {
	case 0:
		exec_self(NULL);
		break;
	case 1:
		/* The thread takes over its leader's pid. */
		start_thread_or_exit(exec_self);
		pause();
		break;
	case 2:
		start_thread_or_exit(spin_for_ever);
		start_thread_or_exit(doze);
		break;
	case 3:
		start_thread_or_exit(doze);
		syscall(SYS_exit, 0);
		break;
	case 4:
		/* It leaves an orphan. */
		if (!fork())
			doze(NULL);
		break;
	case 5:
		raise(SIGKILL);
		break;
	case 6:
		/* An interrupt sends the signal, and the threads race to be the last. */
		start_thread_or_exit(spin_for_ever);
		start_thread_or_exit(spin_for_ever);
		ualarm(1 + rand() % 2000, 0);
		pause();
		break;
	case 7:
		wait_at_edges();
		raise(SIGTERM);
		break;
	default:
		if (!setuid(STORMY + 1 + rand() % 3))
			doze(NULL);
	}
}

static void forks(void)
{
	int way = rand() % 9;
	pid_t pid = fork();

	if (!pid) {
		live_and_die(way);
		_exit(0);
	}
	if (pid < 0)
		return;
	if (rand() % 4 == 0)
		kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static void threads(void)
{
	pthread_t thread[4];
	size_t count = 0;

	while (count < ARRAY_SIZE(thread) && !try_thread(&thread[count], doze, NULL))
		count++;
	while (count--)
		pthread_join(thread[count], NULL);
}

static void do_nothing(int sig)
{
	(void)sig;
}

static void signals(void)
{
	struct sigaction action = {
		.sa_handler = do_nothing,
		.sa_flags = rand() % 2 ? SA_RESTART : 0,
	};
	static const int kinds[] = { SIGUSR1, SIGSTOP, SIGCONT };
	pid_t pid;
	int i;

	sigaction(SIGUSR1, &action, NULL);
	pid = fork();
	while (!pid)
		poll(NULL, 0, 2);
	if (pid < 0)
		return;
	for (i = 0; i < 12; i++) {
		kill(pid, kinds[rand() % ARRAY_SIZE(kinds)]);
		doze(NULL);
	}
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

void storm_of_tasks(void)
{
	blow("root-forks", forks, 0);
	blow("forks", forks, STORMY);
	blow("threads", threads, STORMY);
	blow("signals", signals, STORMY);
}

static int open_any(const char *dir)
{
	static int tables;
	char path[PATH_MAX];
	const char *name;
	int way = rand() % 6, fd;

	while (table_names[tables])
		tables++;
	name = table_names[rand() % tables];
	snprintf(path, sizeof(path), "%s/%s", dir,
		 way == 0 ? "run" : way == 1 ? "query" : way == 2 ? "timing" : name);
	fd = open(path, way < 3 ? O_RDWR : O_RDONLY);
	if (way == 0)
		dprintf(fd, "0");
	else if (way == 2)
		dprintf(fd, "%d", rand() % 3);
	else if (way == 1 && rand() % 4)
		dprintf(fd, "%s%s%s", rand() % 2 ? "packed " : "", name,
			rand() % 2 ? "" : " pid=1");
	return fd;
}

/* Any of these may fail, as the module comes and goes. */
static void misread(int fd)
{
	static char buffer[8192];

	switch (rand() % 6) {
	case 0:
		lseek(fd, rand() % 20000, SEEK_SET);
		break;
	case 1:
		lseek(fd, rand() % 200 - 100, SEEK_CUR);
		break;
	case 2:
		syscall(SYS_pread64, fd, buffer, 300L, rand() % 5000L);
		break;
	case 3:
		syscall(SYS_read, fd, NULL, 100L);
		break;
	default:
		syscall(SYS_read, fd, buffer, 1 + rand() % sizeof(buffer));
	}
}

/* Files in /proc stay open from one load to the next. */
static void hold_files(void)
{
	static int held[HELD_FILES];
	int *fd = &held[rand() % HELD_FILES];

	if (*fd > 0 && rand() % 2) {
		misread(*fd);
		return;
	}
	if (*fd > 0)
		close(*fd);
	*fd = open_any(PROC_TABLES);
}

/* An open file in debugfs holds the module, so these are let go at once. */
static void visit_debugfs(void)
{
	int fd = open_any(DEBUGFS_TABLES);

	misread(fd);
	misread(fd);
	close(fd);
}

void storm_of_readers(void)
{
	blow("root-reader", hold_files, 0);
	blow("reader", hold_files, STORMY);
	blow("debugfs-reader", visit_debugfs, 0);
}
