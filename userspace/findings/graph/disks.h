/* SPDX-License-Identifier: GPL-2.0 */
/* The other end of a wait for a disk: the programs that gave that disk its work. */
#ifndef TASKWHY_GRAPH_DISKS_H
#define TASKWHY_GRAPH_DISKS_H

#include "findings/graph/disk_shares.h"

#define DISK_RIVALS 3

struct disk_users {
	const char *disk;		/* the victim's, or one that it rests on */
	struct disk_load all;
	uint64_t drained;		/* requests from before the window, which @all leaves out */
	/* The heaviest but for the victim; the unused have no program. */
	struct disk_share rivals[DISK_RIVALS];
	/* The first rival's, if it is to blame: it did most of the disk's work. */
	const struct program *culprit;
};

/* Whether the disk of @mount had little time to spare, and @bytes are most of what it moved. */
bool keeps_disk_full(const struct window *window, const struct mount *mount, uint64_t bytes);
/* Who was in the way of @victim, which waited @waited_ns for the disk of @mount. */
struct disk_users disk_users_of(struct graph *graph, const struct process *victim,
				const struct mount *mount, uint64_t waited_ns);

#endif
