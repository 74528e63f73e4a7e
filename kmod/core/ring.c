// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "core/ring.h"

void tw_ring_init(struct tw_ring *ring, unsigned int number, void *slots,
		  unsigned int length, size_t slot_size)
{
	raw_spin_lock_init(&ring->lock);
	ring->number = number;
	ring->slots = slots;
	ring->length = length;
	ring->slot_size = slot_size;
}

static struct tw_slot *slot_at(struct tw_ring *ring, unsigned int index)
{
	return (struct tw_slot *)(ring->slots + index % ring->length * ring->slot_size);
}

/* One lap finds a slot: a user who has any in the ring may take their own. */
void *tw_ring_take(struct tw_ring *ring, struct tw_quota *quota, u64 id)
{
	unsigned int number = ring->number;
	struct tw_slot *slot;

	do {
		slot = slot_at(ring, ring->hand++);
	} while (slot->id && slot->quota->in_ring[number] < quota->in_ring[number]);
	if (slot->id)
		slot->quota->in_ring[number]--;
	quota->in_ring[number]++;
	slot->quota = quota;
	slot->id = id;
	return slot;
}

bool tw_ring_copy(struct tw_ring *ring, unsigned int index, void *copy)
{
	struct tw_slot *slot = slot_at(ring, index);

	if (!READ_ONCE(slot->id))
		return false;
	raw_spin_lock_irq(&ring->lock);
	memcpy(copy, slot, ring->slot_size);
	raw_spin_unlock_irq(&ring->lock);
	return true;
}
