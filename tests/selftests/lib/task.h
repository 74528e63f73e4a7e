/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks that do known work, and the kernel's own figures for them. */
#ifndef SELFTESTS_TASK_H
#define SELFTESTS_TASK_H

#include <sys/resource.h>
#include <sys/types.h>
#include <time.h>

#include "check.h"

#define USEC	1000LL
#define MSEC	1000000LL
#define SEC	1000000000LL

/*
 * A worker is a child that parks when its function returns, so that its
 * figures hold still while they are compared. It may park earlier too.
 */
struct worker {
	pid_t pid;
	int resume_fd;
	int parked_fd;
};

struct worker worker_start(void (*work)(void));
/* Start a worker and wait until it parks. */
struct worker worker_run(void (*work)(void));
void worker_await(const struct worker *worker);
void worker_resume(const struct worker *worker);
/* Let a parked worker run to its exit, and reap it. */
struct rusage worker_finish(const struct worker *worker);
void park(void);

pid_t spawn(void (*work)(void));
void reap(pid_t pid);
void in_child(void (*work)(void));

/* Wait until a task has left its CPU to sleep in the call numbered @nr. */
void await_sleep_in(pid_t tid, long nr);

/* Wait until the module has seen a process make its last switch. */
void await_exit(pid_t pid);

/* Take all of @id's uids and gids, and stay dumpable. */
void become_user(uid_t id);
void set_name(const char *name);
void set_policy(int policy, int priority);
pid_t thread_id(void);

/* CPUs are counted among those that the test began with. */
int nr_cpus(void);
void pin(pid_t tid, int cpu);

s64 clock_ns(clockid_t clock);
void sleep_ns(s64 ns);
/* A fixed amount of work in user mode, of a few instructions a round. */
void spin(long rounds);
/* Work, nearly all in user mode, until the thread has had @ns more of a CPU. */
void burn(s64 ns);
/* Spin until the thread has been preempted @count more times. */
void spin_until_preempted(long count);
void hog(void);
void make_calls(long nr, int count);

/* The number after @key in a file, and field @index (from 0) of a file. */
s64 file_value(const char *key, const char *format, ...) PRINTF(2, 3);
s64 file_field(int index, const char *format, ...) PRINTF(2, 3);
/* Return 0, or -1 with errno set. */
int write_file(const char *path, const char *format, ...) PRINTF(2, 3);

struct tag {
	int fd;
	int id;
};

struct tag tag_open(void);
/* Return 0, or -1 with errno set. */
int tag_add(const struct tag *tag, pid_t pid);

/* Open a lease on timed calls, and set its term. The second returns as above. */
int lease_open(int seconds);
int lease_renew(int fd, int seconds);

#endif
