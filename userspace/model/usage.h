/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the time of a thread, a process or a whole scope went within a window.
 *
 * Members are named after the module's columns, which Documentation/ABI
 * defines. Text is safe text (util/text.h), never NULL, and "" where the table
 * has "-". Every list comes largest first and holds no empty row.
 */
#ifndef TASKWHY_USAGE_H
#define TASKWHY_USAGE_H

#include "util/vec.h"

enum state {
	STATE_USER,
	STATE_SYSCALL,
	STATE_FAULT,
	STATE_KERNEL,
	STATE_IRQ,
	STATE_SOFTIRQ,
	STATE_RUNQUEUE,
	STATE_THROTTLED,
	STATE_BLOCKED,
	NR_STATES
};

enum cause {
	CAUSE_WAKEUP,
	CAUSE_TIMESLICE,
	CAUSE_REALTIME,
	CAUSE_YIELD,
	CAUSE_MIGRATION,
	CAUSE_THROTTLE,
	NR_CAUSES
};

/* "user", "syscall", ... and "wakeup", "timeslice", ... */
extern const char *const state_names[NR_STATES];
extern const char *const cause_names[NR_CAUSES];

/* Open intervals are included, and the states add up to wall_ns exactly. */
struct ledger {
	uint64_t wall_ns;
	uint64_t ns[NR_STATES];
	uint64_t d_ns;			/* the part of blocked spent in D */
};

struct switches {
	uint64_t voluntary, involuntary;
	uint64_t by_cause[NR_CAUSES];
	uint64_t migrations;
};

struct faults {
	uint64_t minor, major, unfinished;
	uint64_t minor_ns, major_ns;
	uint64_t minor_blocked_ns, major_blocked_ns;
};

/* Storage. A buffered write counts when its page is dirtied. */
struct io {
	uint64_t read_bytes, write_bytes;
	uint64_t cancelled_bytes;	/* of dirty pages that it truncated */
};

/* What taskstats tells root of whole processes, if the kernel counts it. */
struct delays {
	uint64_t io_ns, swap_ns, reclaim_ns;
};

/* A kernel stack. A window has one of each, so pointers can be compared. */
struct stack {
	uint64_t key;			/* a hash of the frames */
	const char *folded;		/* "outermost;...;innermost" */
	size_t depth;
	const char *frames[];		/* the outermost first */
};

/*
 * The rows of the lists. Each begins with a key: a hash of the members that
 * identify it. The same row has the same key in any window.
 *
 * A longest_ns is an upper bound: the module keeps it from the load on, so it
 * is cut to the row's time within the window.
 */

/* A system call, in either ABI. By CPU time, then count. */
struct call {
	uint64_t key;
	const char *name;
	uint64_t count, errors;
	uint64_t cpu_ns, blocked_ns, runqueue_ns, longest_ns;
	uint64_t bytes;			/* 0 also if it moves none, or is not known */
	uint64_t sampled_ns;		/* the part of cpu_ns whose calls were not counted */
};

struct call_error {
	uint64_t key;
	const char *call;
	const char *name;		/* "EBADF" */
	uint64_t count;
};

struct interrupt {
	uint64_t key;
	const char *state;		/* "irq" or "softirq" */
	const char *name;
	uint64_t number, count, cpu_ns;
};

/* The node of time for which the module had no room for a row. */
#define NUMA_NODE_UNKNOWN UINT64_MAX

struct numa_node {
	uint64_t key;
	uint64_t node, cpu_ns;
};

/* What was submitted to one whole disk, with one operation. By bytes. */
struct disk_requests {
	uint64_t key;
	const char *dev;
	const char *op;			/* "read", "write", "flush" or "discard" */
	uint64_t count, bytes;
};

/*
 * Who held the CPU. They add up to runqueue plus throttled, with a row whose
 * cause is "unattributed". See window_culprit() for the culprit's own figures.
 */
struct culprit {
	uint64_t key;
	const char *cause;		/* of cause_names, or "queued" */
	const char *kind;		/* "task", "kthread", "idle" or "" */
	const char *comm;
	uint64_t serial, pid;		/* 0 if the row stands for many */
	uint64_t uid;
	uint64_t set;			/* stands for its cgroups; 0 if not known */
	uint64_t count, wait_ns;
};

/* Waits are counted by length: under 1 ms, from 1 ms, from 2 ms, from 4 ms, and so on. */
#define NR_LENGTHS 16

static inline uint64_t length_from_ns(unsigned int length)
{
	return (1U << length) / 2 * NSEC_PER_MSEC;
}

static inline unsigned int length_of(uint64_t ns)
{
	unsigned int length = 0;

	while (length + 1 < NR_LENGTHS && length_from_ns(length + 1) <= ns)
		length++;
	return length;
}

/*
 * Sleep in one place, ended or not. They add up to blocked, with a row whose
 * call is "unattributed". Of a wait that began earlier, only the part within
 * the window counts. Merged rows have the target "*".
 *
 * The count is of sleeps, by any thread: one call may sleep several times, and
 * one SIGSTOP puts every thread to sleep. See also stalls_episodes().
 */
struct wait_row {
	uint64_t key;
	const char *call;		/* or "page_fault", or "" */
	const char *sleep;		/* "S", "D" or "T" */
	const struct stack *stack;	/* may be NULL */
	const char *result, *wants;
	const char *target_kind, *dev, *target;
	uint64_t inode;
	const char *waker_kind, *waker;
	uint64_t waker_serial, waker_pid, waker_tid;
	/* 1 if the call had not returned at the end: no result or waker yet */
	uint64_t in_progress;
	uint64_t count, blocked_ns, longest_ns;
	/* The part of blocked_ns that is known to be in waits of each length. */
	uint64_t by_length[NR_LENGTHS];
};

/* Time on a CPU in one kernel function: an estimate, not scaled to the ledger. */
struct sample {
	uint64_t key;
	const char *state;		/* of state_names, or "unattributed" */
	const char *call;
	const struct stack *stack;	/* the callers; may be NULL */
	const char *function;		/* "*" in a merged row */
	uint64_t count, cpu_ns;
};

/* What the calls that were sampled on a CPU worked on: an estimate too. */
struct call_target {
	uint64_t key;
	const char *call, *result, *wants;
	const char *target_kind, *dev, *target;
	uint64_t inode;
	uint64_t count, cpu_ns;
};

/* The waits on futexes or semaphores that one thread ended. */
struct waker {
	uint64_t key;
	const char *call;
	const char *waiters;		/* their name, less its number; "*" if merged */
	uint64_t pid, tid;
	uint64_t count, blocked_ns;
};

/* Time in one user stack: an estimate. See model/user_stacks.h. */
struct user_sample {
	uint64_t key;
	const char *state;		/* "user", "spin", "syscall", "kernel" or "blocked" */
	const char *call, *wchan, *target;
	/* Keys of frames: the innermost with its callers, or 0 if merged; and without. */
	uint64_t stack, function;
	uint64_t count, ns;
};

struct usage {
	struct ledger ledger;
	struct switches switches;
	struct faults faults;
	struct io io;
	struct vec calls;		/* of struct call */
	struct vec errors;		/* of struct call_error */
	struct vec interrupts;		/* of struct interrupt */
	struct vec nodes;		/* of struct numa_node */
	struct vec requests;		/* of struct disk_requests */
	struct vec user_samples;	/* of struct user_sample */
	/* Not kept by thread: */
	struct delays delays;
	struct vec culprits;		/* of struct culprit */
	struct vec waits;		/* of struct wait_row */
	struct vec samples;		/* of struct sample */
	struct vec targets;		/* of struct call_target */
	struct vec wakers;		/* of struct waker */
};

/* The two states between which samples move time while calls are not timed. */
static inline bool state_may_be_sampled(enum state state)
{
	return state == STATE_USER || state == STATE_SYSCALL;
}

/* What stands before a figure that is estimated from samples. */
static inline const char *sampled_mark(bool sampled)
{
	return sampled ? "~" : "";
}

/* On a CPU, in any state. */
uint64_t ledger_cpu_ns(const struct ledger *ledger);
/* On a CPU in the kernel on its own behalf: syscall, fault and kernel. */
uint64_t ledger_system_ns(const struct ledger *ledger);
/* Runnable but not running: runqueue and throttled. */
uint64_t ledger_queued_ns(const struct ledger *ledger);
/* All but interruptible sleep. Processes and threads are ranked by it. */
uint64_t ledger_active_ns(const struct ledger *ledger);
void ledger_add(struct ledger *sum, const struct ledger *more);

/* What it wrote and did not cancel; that, and what it read. */
uint64_t io_written_bytes(const struct io *io);
uint64_t io_bytes(const struct io *io);
void io_add(struct io *sum, const struct io *more);

/* The mean of the calls that did not fail, rounded up; 0 if it is not known. */
static inline uint64_t call_bytes_each(const struct call *call)
{
	uint64_t good = sub_u64(call->count, call->errors);

	return good ? call->bytes / good + !!(call->bytes % good) : 0;
}

/* The mean CPU time of the calls that were timed; 0 if all were only sampled. */
static inline uint64_t call_ns_each(const struct call *call)
{
	return call->sampled_ns && !call->count ? 0 :
	       sub_u64(call->cpu_ns, call->sampled_ns) / (call->count ?: 1);
}

/* NULL if the call was not made. */
const struct call *usage_call(const struct usage *usage, const char *name);

/*
 * Sums, which start as all zeroes. Call usage_sort() after the last addition.
 * A sum refers to the stacks of the windows that it came from.
 */
void usage_add(struct usage *sum, const struct usage *more);
void usage_sort(struct usage *usage);
void usage_release(struct usage *usage);

/* Whether a frame matches the shell @pattern. @stack may be NULL. */
bool stack_has(const struct stack *stack, const char *pattern);
/* The innermost frame that is not the scheduler's own, or "". */
const char *stack_wchan(const struct stack *stack);

#endif
