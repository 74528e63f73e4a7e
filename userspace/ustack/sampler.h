/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sampler: a child of the reporter that takes user stacks and names them. All
 * that it reads of other processes may be hostile and may block for ever, so the
 * reporter asks it only for finished tables, and replaces it if it hangs or dies.
 *
 * sampler.c   the loop, and the answers to the reporter
 * events.c    perf's timer, which copies the stack of what runs on a CPU
 * running.c   turns those copies into rows
 * sleepers.c  looks at the threads that sleep, through /proc
 * target.c    the processes in scope, and their maps
 * unwind.c    from registers and a copy of a stack to frames
 * image.c     what libdw knows of a program or library; files.c finds its file
 * cfi.c       the rules that lead from a frame to its caller's
 * x86.c       what machine code tells where those rules are missing
 * names.c     symbols as people read them; perf_map.c those of generated code
 * java.c      a JVM's frames and threads, which hotspot/ reads; java_locks.c its locks
 * tally.c     adds up the stacks between two snapshots
 * leash.c     bounds the sampler's own memory and priority
 */
#ifndef TASKWHY_SAMPLER_H
#define TASKWHY_SAMPLER_H

#include "util/base.h"

#define MAX_SAMPLER_FAILURES 6

/* What the sampler is at, in memory that it shares with the reporter. */
struct whereabouts {
	volatile uint64_t beat_ns;	/* when it last went on, on CLOCK_MONOTONIC */
	volatile int pid;		/* the process that it reads, or 0 */
	volatile uint64_t dev, inode;	/* the file that it reads, or 0 */
};

struct sampler_setup {
	int socket;
	struct whereabouts *whereabouts;
	/* Where earlier samplers hung or died. This one keeps away from there. */
	struct whereabouts failures[MAX_SAMPLER_FAILURES];
	size_t nr_failures;
};

enum sampler_reach {
	REACH_LISTED,		/* only the processes that a request lists */
	REACH_DESCENDANTS,	/* also those that they start */
	REACH_ALL,		/* also any other that is seen on a CPU */
};

/* The reporter sends one for each snapshot, and then @nr_pids ints. */
struct sampler_request {
	enum sampler_reach reach;
	int launcher;		/* only its descendants are in scope; or 0 */
	unsigned int nr_pids;
};

/* The answer has one before the text of each table, and one without a name at the end. */
struct sampler_heading {
	char name[32];
	uint64_t length;
};

/* Runs until the socket is closed. */
void __noreturn sampler_main(const struct sampler_setup *setup);

/* For the sampler's own files: each says so before it reads a process or a file. */
void sampler_at_process(int pid);
void sampler_at_file(uint64_t dev, uint64_t inode);
bool sampler_shuns_process(int pid);
bool sampler_shuns_file(uint64_t dev, uint64_t inode);

#endif
