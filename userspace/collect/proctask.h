/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells anyone about a thread, without taking its mmap_sem. */
#ifndef TASKWHY_PROCTASK_H
#define TASKWHY_PROCTASK_H

#include "model/usage.h"

/* The counters that wait4() has too. */
struct proc_counts {
	uint64_t user_ns, kernel_ns;
	uint64_t voluntary, involuntary, minor, major;
	struct io io;			/* see procio.h */
};

struct proc_task {
	int pid, tid, ppid, cpu;
	unsigned int uid;
	char state;			/* R, S, D, T, Z, ... */
	bool kthread;
	bool is_private;		/* set-uid or the like; known only to root */
	bool reaped;			/* it has waited for children */
	char comm[64], wchan[64];
	uint64_t start_ns;		/* since boot */
	uint64_t read_ns;		/* on CLOCK_MONOTONIC */
	uint64_t runqueue_ns, io_ns;
	struct proc_counts counts;

	/* For collect/procfs.c: */
	uint64_t serial;
	uint64_t asleep_ns;		/* when it was first seen in this sleep */
	bool tagged;

	/* For collect/procio.c: */
	bool has_io;
	struct io raw_io;		/* the kernel's, when it could last be read */
};

/* Every thread, those of a process together and its first one first. */
struct vec proc_tasks(void);
/* The process that a thread belongs to, or 0 if there is no such thread. */
int proc_pid_of(int tid);
uint64_t proc_uptime_ns(void);

/*
 * The caller's pid as /proc numbers it, or 0 if it is not there. In a pid
 * namespace that kept its parent's /proc, getpid() names another process there.
 */
int proc_self(void);
/* Whether the pids in /proc are those that syscalls take. */
bool proc_is_own(void);
/* How long the caller's main thread has waited for a CPU. */
uint64_t proc_own_queued_ns(void);

#endif
