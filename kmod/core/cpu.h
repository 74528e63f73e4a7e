/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU state. A CPU writes only its own, and but for quiet.h with interrupts off. */
#ifndef TW_CPU_H
#define TW_CPU_H

#include "core/details.h"
#include "core/thread.h"

#define TW_HOLDERS 32		/* a power of two */
#define TW_MAX_NESTING 8

/* A process's turn on the CPU. It lasts until the next entry's start. */
struct tw_holder {
	u64 start;
	struct tw_peer peer;
} __aligned(64);

/* A handler that is running, and what it interrupted. */
struct tw_nesting {
	const char *name;
	struct tw_row *outer_row;
	u8 outer_state;
	u8 state;
	u8 vector;			/* of a softirq */
};

#define TW_MAX_CULPRITS 8

/* What a process had of a wait. */
struct tw_share {
	u64 ns;
	struct tw_peer peer;
};

/* Static per-CPU room is scarce in modules, so the bulk is allocated. */
struct tw_cpu_bulk {
	/* Other CPUs read these two without a lock; see blame.c. */
	struct tw_holder holders[TW_HOLDERS];
	unsigned int turns;

	u64 sampled_at;
	const struct sched_entity *throttled;	/* never dereferenced */
	unsigned long refused_at;		/* jiffies; got no record */
	struct tw_nesting nesting[TW_MAX_NESTING];

	/* Too large for the 8 KiB stacks of early RHEL 6. */
	struct tw_what scratch;
	struct tw_wait wait;
	struct tw_target target;
	char path[TW_PATH_BUFFER];
	struct tw_share shares[TW_MAX_CULPRITS + 1];
	char cgroup_paths[TW_CGROUP_PATHS_ROOM];

	struct tw_thread overflow ____cacheline_aligned;
};

/* A call or softirq that is under way, and of which no record knows; quiet.h. */
struct tw_quiet {
	unsigned long what;		/* the call, or the vector plus one; 0 for none */
	u64 since;			/* by the TSC; 0 until that is read */
};

struct tw_cpu {
	struct tw_cpu *self;		/* quicker to read than to work out */
	struct tw_thread *thread;	/* NULL while idle */
	u64 base_tsc;
	u64 base_ns;
	u64 tsc_span;
	u64 tsc_mult;
	struct tw_quiet quiet_call;
	struct tw_quiet quiet_softirq;
	struct tw_cpu_bulk *bulk;
	unsigned int depth;		/* of handlers, but for a quiet softirq */
	int id;
	struct tw_holder *holder;	/* the latest in the ring */
	u64 throttled_at;		/* when bulk->throttled ran out of quota here */

	/* Only a new reading of the clock needs these; see clock.c. */
	unsigned long base_jiffies;
	s64 offset_ns;
	bool offset_is_rough;
} ____cacheline_aligned;

DECLARE_PER_CPU_ALIGNED(struct tw_cpu, tw_cpus);

static inline struct tw_cpu *tw_this_cpu(void)
{
	return tw_raw_cpu_read(tw_cpus.self);
}

int tw_cpus_init(void);
void tw_cpus_exit(void);

#endif
