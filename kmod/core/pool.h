/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probes may not allocate, so they draw on pools that the worker thread keeps
 * stocked. Each pool has a ceiling, and a share of it for each user. A CPU takes
 * a few objects at a time, and from its own NUMA node.
 */
#ifndef TW_POOL_H
#define TW_POOL_H

#include <linux/jiffies.h>

#include "core/quota.h"

struct tw_pool_stats {
	const char *name;
	u64 used, limit, refused, bytes;
};

struct tw_pool_object {
	size_t size;
	unsigned int rows;	/* what it counts for against the ceiling */
};

/* @objects says what each of the TW_POOLS pools holds. */
int tw_pools_init(const struct tw_pool_object *objects);
void tw_pools_exit(void);

/* Any context but NMI. The object is not cleared. NULL if there is none. */
void *tw_pool_get(enum tw_pool_id id, struct tw_quota *quota);
void tw_pool_put(enum tw_pool_id id, struct tw_quota *quota, void *object);

/* Whether a pool's refusal is so fresh that asking again is pointless. */
static inline bool tw_just_refused(unsigned long refused_at)
{
	return refused_at && jiffies - refused_at < HZ / 100;
}

/* Whether the pool, or this user's share of it, is nearly used up. */
bool tw_pool_tight(enum tw_pool_id id, struct tw_quota *quota);
/* Whether that has been so for some user since the last call. */
bool tw_pool_was_tight(enum tw_pool_id id);
void tw_pool_stats(enum tw_pool_id id, struct tw_pool_stats *stats);

/* Bring each pool's stock to its reserve. May sleep. */
int tw_pools_balance(void);

#endif
