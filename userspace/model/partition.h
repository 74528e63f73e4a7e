/* SPDX-License-Identifier: GPL-2.0 */
/* A filter cuts the node's time into parts, and no row of a window has time of two. */
#ifndef TASKWHY_PARTITION_H
#define TASKWHY_PARTITION_H

#include "util/map.h"

struct partition {
	bool eligible;			/* it is in the scope if its name is */
	uint64_t sum;			/* stands for its cgroup or user under --by; or 0 */
};

static inline uint64_t partition_key(struct partition part)
{
	return hash_u64(part.eligible, part.sum);
}

static inline bool partition_equal(struct partition a, struct partition b)
{
	return a.eligible == b.eligible && a.sum == b.sum;
}

#endif
