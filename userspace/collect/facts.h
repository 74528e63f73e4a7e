/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collectors of facts. Each adds tables to a live snapshot, which then go into
 * recordings as well; a rule reads them there and never from the node.
 *
 * A collector runs at every snapshot, with or without root or the module. It is
 * quick, leaves out what it cannot get, and prints nothing. It reads nothing
 * that takes a task's mmap_sem and touches no mount that could hang. It asks
 * for nothing that would make the kernel load a module.
 */
#ifndef TASKWHY_FACTS_H
#define TASKWHY_FACTS_H

#include "model/snapshot.h"
#include "util/map.h"

#define MAX_SUBJECTS 256

struct collection {
	struct snapshot *snapshot;	/* has the module's tables already */
	struct table *lacks;
	/*
	 * Live processes worth a look, no kernel threads: those of the command
	 * or pid under study first, then the most active.
	 */
	int pids[MAX_SUBJECTS];
	size_t nr_pids;
};

/*
 * Runs them all. @activity, empty at first, is kept from one snapshot to the
 * next to tell who has been active; release it with map_release().
 */
void collect_facts(struct snapshot *snapshot, struct map *activity);

/*
 * Replaces @text with a file of /proc or /sys, less its last newline. Returns
 * false, with @text empty, if it cannot be read.
 */
bool read_file(struct strbuf *text, const char *format, ...) __printf(2, 3);

/*
 * Passes on the lines of a long list in /proc, less their newlines. For each page
 * of those the kernel may walk the list from its start, so it stops after 20 ms of
 * CPU time, and then returns false.
 */
bool read_list(const char *path, void (*add)(void *context, const char *line),
	       void *context);

/* Says that a fact was wanted and not to be had; model/collection.c words @what. */
void collection_lacks(const struct collection *collection, const char *what);

/* The collectors, each with a line in facts.c. */
void collect_cpu_times(const struct collection *collection);
void collect_delays(const struct collection *collection);
void collect_disks(const struct collection *collection);
void collect_jvms(const struct collection *collection);
void collect_locks(const struct collection *collection);
void collect_memory_limits(const struct collection *collection);
void collect_mounts(const struct collection *collection);
void collect_neighbours(const struct collection *collection);
void collect_peers(const struct collection *collection);
void collect_udp_port(const struct collection *collection);
void collect_resident(const struct collection *collection);
void collect_limits(const struct collection *collection);
void collect_semaphores(const struct collection *collection);
void collect_tcp(const struct collection *collection);
void collect_host(const struct collection *collection);
void collect_placement(const struct collection *collection);
void collect_quotas(const struct collection *collection);
void collect_origins(const struct collection *collection);
void collect_titles(const struct collection *collection);
void collect_users(const struct collection *collection);

#endif
