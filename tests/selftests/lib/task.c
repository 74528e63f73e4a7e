// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "table.h"
#include "task.h"

static struct worker self;

void park(void)
{
	char byte = 0;

	must(write(self.parked_fd, &byte, 1));
	must(read(self.resume_fd, &byte, 1));
}

struct worker worker_start(void (*work)(void))
{
	int resume[2], parked[2];
	pid_t pid;

	must(pipe(resume));
	must(pipe(parked));
	pid = must(fork());
	if (!pid) {
		self = (struct worker){ 0, resume[0], parked[1] };
		work();
		park();
		_exit(0);
	}
	close(resume[0]);
	close(parked[1]);
	return (struct worker){ pid, resume[1], parked[0] };
}

void worker_await(const struct worker *worker)
{
	char byte;

	if (must(read(worker->parked_fd, &byte, 1)) != 1)
		fail("worker %d died", worker->pid);
	await_sleep_in(worker->pid, SYS_read);
}

struct worker worker_run(void (*work)(void))
{
	struct worker worker = worker_start(work);

	worker_await(&worker);
	return worker;
}

void worker_resume(const struct worker *worker)
{
	must(write(worker->resume_fd, "", 1));
}

struct rusage worker_finish(const struct worker *worker)
{
	struct rusage usage;
	int status;

	/* One byte for a park in its work, and one for the last. */
	must(write(worker->resume_fd, "..", 2));
	must(wait4(worker->pid, &status, 0, &usage));
	check_equal(status, 0);
	close(worker->resume_fd);
	close(worker->parked_fd);
	return usage;
}

pid_t spawn(void (*work)(void))
{
	pid_t pid = must(fork());

	if (!pid) {
		work();
		_exit(0);
	}
	return pid;
}

void reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, __WALL));
	check_equal(status, 0);
}

void in_child(void (*work)(void))
{
	reap(spawn(work));
}

static void vread_file(char *buffer, size_t size, const char *format,
		       va_list args)
{
	char path[PATH_MAX];
	int fd;

	vsnprintf(path, sizeof(path), format, args);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		fail("%s: %s", path, strerror(errno));
	buffer[must(read(fd, buffer, size - 1))] = '\0';
	close(fd);
}

s64 file_value(const char *key, const char *format, ...)
{
	char content[4096], *found;
	va_list args;

	va_start(args, format);
	vread_file(content, sizeof(content), format, args);
	va_end(args);
	found = strstr(content, key);
	if (!found)
		fail("no %s in %s", key, format);
	return atoll(found + strlen(key));
}

/* A field that is no number counts as -1. */
s64 file_field(int index, const char *format, ...)
{
	char content[4096], *rest = content, *field, *end;
	va_list args;
	s64 value;

	va_start(args, format);
	vread_file(content, sizeof(content), format, args);
	va_end(args);
	do {
		field = strsep(&rest, " ");
		if (!field)
			fail("too few fields in %s", format);
	} while (index--);
	value = strtoll(field, &end, 10);
	return end == field ? -1 : value;
}

int write_file(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY), result;
	char content[256];
	va_list args;

	if (fd < 0)
		return -1;
	va_start(args, format);
	vsnprintf(content, sizeof(content), format, args);
	va_end(args);
	result = write(fd, content, strlen(content)) < 0 ? -1 : 0;
	close(fd);
	return result;
}

/* The file says "running" until the task is off its run queue and its CPU. */
void await_sleep_in(pid_t tid, long nr)
{
	while (file_field(0, "/proc/%d/syscall", tid) != nr)
		sleep_ns(MSEC);
}

void await_exit(pid_t pid)
{
	while (!table_find(table_read("tasks pid=%d", pid), "state=exited"))
		sleep_ns(10 * MSEC);
}

void become_user(uid_t id)
{
	must(setgroups(0, NULL));
	must(setresgid(id, id, id));
	must(setresuid(id, id, id));
	must(prctl(PR_SET_DUMPABLE, 1));
}

void set_name(const char *name)
{
	must(prctl(PR_SET_NAME, name));
}

/* musl has no wrapper that works. */
void set_policy(int policy, int priority)
{
	struct sched_param param = { .sched_priority = priority };

	must(syscall(SYS_sched_setscheduler, 0, policy, &param));
}

pid_t thread_id(void)
{
	return syscall(SYS_gettid);
}

static const cpu_set_t *first_cpus(void)
{
	static cpu_set_t set;

	if (!CPU_COUNT(&set))
		must(sched_getaffinity(0, sizeof(set), &set));
	return &set;
}

int nr_cpus(void)
{
	return CPU_COUNT(first_cpus());
}

void pin(pid_t tid, int cpu)
{
	cpu_set_t set;
	int i = 0;

	while (!CPU_ISSET(i, first_cpus()) || cpu--)
		i++;
	CPU_ZERO(&set);
	CPU_SET(i, &set);
	must(sched_setaffinity(tid, sizeof(set), &set));
}

s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	must(clock_gettime(clock, &now));
	return now.tv_sec * SEC + now.tv_nsec;
}

void sleep_ns(s64 ns)
{
	struct timespec length = { ns / SEC, ns % SEC };

	syscall(SYS_nanosleep, &length, NULL);
}

void spin(long rounds)
{
	while (rounds--)
		asm volatile("nop; nop; nop; nop; nop; nop; nop; nop");
}

void burn(s64 ns)
{
	s64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		spin(30000);
}

static long preemptions(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

void spin_until_preempted(long count)
{
	long end = preemptions() + count;

	while (preemptions() < end)
		spin(30000);
}

void hog(void)
{
	for (;;)
		spin(30000);
}

void make_calls(long nr, int count)
{
	while (count--)
		syscall(nr, -1L, 0L, 0L);
}

struct tag tag_open(void)
{
	char content[32];
	struct tag tag;

	tag.fd = must(open(PROC_TABLES "/run", O_RDWR));
	content[must(read(tag.fd, content, sizeof(content) - 1))] = '\0';
	tag.id = atoi(content);
	check_min(tag.id, 1);
	return tag;
}

int tag_add(const struct tag *tag, pid_t pid)
{
	char content[32];
	int length = snprintf(content, sizeof(content), "%d\n", pid);

	return write(tag->fd, content, length) < 0 ? -1 : 0;
}

int lease_renew(int fd, int seconds)
{
	char text[16];

	return write(fd, text, sprintf(text, "%d\n", seconds)) < 0 ? -1 : 0;
}

int lease_open(int seconds)
{
	int fd = must(open(PROC_TABLES "/timing", O_WRONLY));

	must(lease_renew(fd, seconds));
	return fd;
}
