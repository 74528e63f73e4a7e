/* SPDX-License-Identifier: GPL-2.0 */
/* What a record counts: the time in each state, and events. */
#ifndef TW_TOTALS_H
#define TW_TOTALS_H

/* The states up to TW_SOFTIRQ are on a CPU. state.h has the transitions. */
enum tw_ledger_state {
	TW_USER,
	TW_SYSCALL,
	TW_FAULT,
	TW_KERNEL,
	TW_IRQ,
	TW_SOFTIRQ,
	TW_RUNQUEUE,
	TW_THROTTLED,
	TW_BLOCKED,
	TW_STATES,
	/* The record's clock has stopped. */
	TW_EXITED = TW_STATES,
	TW_MOVED,
	TW_VACANT,		/* an overflow record with no thread in it */
	TW_UNTIMED,		/* no thread's state, but a sample's; untimed.h */
};

/* Why a wait for a CPU began. All but the last are involuntary switches. */
enum tw_cause {
	TW_BY_WAKEUP,
	TW_BY_TIMESLICE,
	TW_BY_REALTIME,
	TW_BY_YIELD,
	TW_BY_MIGRATION,
	TW_BY_THROTTLE,
	TW_QUEUED,
	TW_CAUSES
};

/* What a block device is asked to do. A flush carries no data. */
enum tw_disk_op {
	TW_DISK_READ,
	TW_DISK_WRITE,
	TW_DISK_FLUSH,
	TW_DISK_DISCARD,
};

/* A record's totals: the time in each state, and then these. */
enum tw_total {
	TW_WALL_NS = TW_STATES,	/* set when the record's clock stops */
	TW_D_NS,
	TW_THREADS,
	TW_PROCESSES,
	TW_CONTINUED,		/* moves that began a new process record */
	TW_VOLUNTARY,
	TW_INVOLUNTARY,
	TW_BY_CAUSE,
	TW_MIGRATIONS = TW_BY_CAUSE + TW_QUEUED,
	TW_MINOR,		/* these two are 0 in a live record; see below */
	TW_MAJOR,
	TW_MINOR_NS,
	TW_MAJOR_NS,
	TW_MINOR_BLOCKED_NS,
	TW_MAJOR_BLOCKED_NS,
	TW_UNFINISHED,
	/* Set with those two when the clock stops. Until then, see tw_ledger_mirror(). */
	TW_READ_BYTES,
	TW_WRITE_BYTES,
	TW_CANCELLED_BYTES,
	TW_TOTALS
};

#endif
