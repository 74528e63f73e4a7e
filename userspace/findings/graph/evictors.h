/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The other end of a wait for pages that had been in memory: who made the kernel
 * give them up. No counter ties one page to another, so this is always inferred.
 */
#ifndef TASKWHY_GRAPH_EVICTORS_H
#define TASKWHY_GRAPH_EVICTORS_H

#include "findings/graph/limits.h"

enum eviction {
	EVICTION_NONE,
	EVICTION_GROWS,			/* it takes memory of its own */
	EVICTION_READS,			/* it pulls files through the cache */
	EVICTION_WRITES,
	EVICTION_HOLDS,			/* it has most of the memory, and keeps it */
	EVICTION_ADVISES,		/* it has the kernel drop the file, with fadvise */
	EVICTION_DROPS,			/* it has the kernel drop all, with vm.drop_caches */
};

struct evictor {
	enum eviction how;
	const struct process *process;
	uint64_t amount;		/* bytes; or calls, if it advises */
	uint64_t whole;			/* everyone's bytes; or the memory, if it holds */
	bool limited;			/* the victim's cgroup kept reaching @limit */
	struct limit limit;
};

/* The bytes that are free or can be taken from the cache. */
uint64_t spare_memory(const struct window *window);
bool memory_is_short(const struct window *window);
/* The bytes that the kernel reclaimed within the window. */
uint64_t reclaimed_bytes(const struct window *window);
/* Whether @slice waits for pages from a disk: in a major fault, or a read through the cache. */
bool is_refetch(const struct slice *slice);
/* Who takes or holds the memory that @victim competes for. */
struct evictor memory_rival_of(struct graph *graph, const struct process *victim);
/* Who threw out the pages that @wait had to fetch again. */
struct evictor evictor_of(struct graph *graph, const struct slice *wait);

#endif
