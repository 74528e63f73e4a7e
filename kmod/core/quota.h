/* SPDX-License-Identifier: GPL-2.0 */
/* What one user holds of each thing that is in limited supply. */
#ifndef TW_QUOTA_H
#define TW_QUOTA_H

#include <linux/types.h>

enum tw_pool_id {
	TW_POOL_THREADS,
	TW_POOL_GROUPS,
	TW_POOL_BLOCKS,
	TW_POOL_DETAILS,
	TW_POOLS
};

#define TW_STALL_RINGS 10
#define TW_DEATH_RINGS 3

/* Each field is guarded by the lock of what it counts. */
struct tw_quota {
	unsigned int held[TW_POOLS];
	unsigned long details_refused_at;	/* jiffies; a hint, with no lock */
	unsigned long named_until;		/* jiffies; likewise. See origin.c */
	unsigned int idle_groups, idle_origins;
	unsigned int file_bytes;
	u16 tags;
	u16 in_ring[TW_STALL_RINGS + TW_DEATH_RINGS];
};

extern struct tw_quota tw_root_quota;

struct tw_quota *tw_quota_of(u32 uid);

#endif
