/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is a process in scope. What it takes to name its code is kept for a
 * while after its exit, as samples are read later than they were taken.
 */
#ifndef TASKWHY_TARGET_PROCESS_H
#define TASKWHY_TARGET_PROCESS_H

#include <sys/types.h>

#include "util/vec.h"

/* Addresses fall into regions of 1 MiB, whose numbers wrap around. */
#define REGION_SHIFT	20
#define NR_REGIONS	1024

/* Memory that holds code. */
struct mapping {
	uint64_t start, end, offset;
	uint64_t dev, inode;		/* 0 if it maps no file */
	struct image *image;		/* NULL until an address in it is looked up */
	uint64_t bias;			/* an address here, less the same in the image */
	char path[];
};

struct target {
	int pid;
	int inner_pid;			/* in its own pid namespace; 0 until read */
	uid_t uid;
	gid_t gid;
	char comm[16];
	bool sampled;			/* else only its descendants are */
	bool listed;			/* its threads are known */
	size_t nr_threads;
	uint64_t gone_ns;		/* since when it has had none */

	struct vec mappings;		/* in order of address */
	struct mapping *latest;		/* that was looked up */
	bool had_code[NR_REGIONS];	/* a mapping has been there since the exec */
	bool has_maps;
	uint64_t reread_ns;		/* /proc/PID/maps is not read again before then */
	struct perf_map *perf_map;
	struct java *java;		/* NULL unless it is a JVM */
};

struct target *target_find(int pid);
/* Replaces one that had the same pid. It begins as a copy of @parent, which may be NULL. */
struct target *target_new(int pid, struct target *parent);
void target_exec(struct target *target);
/* Reads its name and owner, if they are not known and it still lives. */
void target_identify(struct target *target);
/* Frees the targets that have long exited, and what only they needed. */
void targets_sweep(uint64_t now_ns);
/* After records were lost: threads and maps must be read from /proc again. */
void targets_doubt(void);

/* Of @like, only the addresses and the file's numbers count. */
void target_map(struct target *target, const struct mapping *like, const char *path);

/* Rules out most words that target_mapping() would, in a few instructions. */
static inline bool target_may_have_code(const struct target *target, uint64_t address)
{
	return target->had_code[(address >> REGION_SHIFT) % NR_REGIONS];
}

/* NULL if no code is known to be there. */
struct mapping *target_mapping(struct target *target, uint64_t address);
/* The same for where a thread was seen to be, which is reason to read the maps again. */
struct mapping *target_mapping_of_pc(struct target *target, uint64_t pc);

/* Copies its memory, up to the first page that is not there. Returns how much. */
size_t target_read(const struct target *target, uint64_t address, void *buffer, size_t size);

#endif
