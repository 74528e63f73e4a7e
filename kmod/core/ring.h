/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of the latest events of one sort, in which no user can push out the events
 * of one who has fewer. Its lock is taken with interrupts off, and is the innermost.
 */
#ifndef TW_RING_H
#define TW_RING_H

#include <linux/spinlock.h>

#include "core/quota.h"

/* Each event begins with this. */
struct tw_slot {
	u64 id;				/* 0 while it is empty */
	struct tw_quota *quota;
};

struct tw_ring {
	tw_spinlock_t lock;		/* guards the hand, the slots and quota->in_ring[] */
	unsigned int hand;
	unsigned int number;		/* its index there */
	unsigned int length;
	size_t slot_size;
	char *slots;			/* all zeros at first */
};

void tw_ring_init(struct tw_ring *ring, unsigned int number, void *slots,
		  unsigned int length, size_t slot_size);

/* Under the lock: the slot for a new event, with its struct tw_slot filled in. */
void *tw_ring_take(struct tw_ring *ring, struct tw_quota *quota, u64 id);

/* In process context. False if the slot is empty. */
bool tw_ring_copy(struct tw_ring *ring, unsigned int index, void *copy);

#endif
