// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/vmalloc.h>

#include "core/groups.h"
#include "core/index.h"
#include "core/tree.h"

/* Each is for the buckets whose numbers differ by a multiple of this. */
#define LOCKS 64

struct tw_index tw_index __read_mostly;

static struct {
	tw_spinlock_t lock;
} ____cacheline_aligned locks[LOCKS];

tw_spinlock_t *tw_index_lock(struct task_struct *task)
{
	return &locks[(tw_index_bucket(task) - tw_index.buckets) % LOCKS].lock;
}

bool tw_index_insert(struct tw_thread *thread, const struct tw_identity *id,
		     struct tw_thread *replaces)
{
	struct task_struct *task = thread->task;
	struct tw_thread **bucket = tw_index_bucket(task);
	tw_spinlock_t *lock = tw_index_lock(task);
	struct tw_group *process = NULL;
	bool is_new;

	raw_spin_lock(lock);
	/*
	 * A task sets exit_state before its last switch, which takes this lock.
	 * Past that, its record would be inherited by the next at its address.
	 */
	if (tw_index_find(task) == replaces && !READ_ONCE(task->exit_state))
		process = tw_groups_join(thread, id, &is_new);
	if (process) {
		/* The caller is the old record's writer. */
		if (replaces && is_new)
			replaces->record.totals[TW_CONTINUED] = 1;
		thread->self.serial = process->record.serial;
		tw_tree_link(&thread->record, process);
		thread->next = *bucket;
		/* Pairs with the dependent loads in tw_index_find(). */
		smp_wmb();
		WRITE_ONCE(*bucket, thread);
	}
	raw_spin_unlock(lock);
	return process;
}

void tw_index_retire(struct tw_thread *thread)
{
	struct tw_thread **link = tw_index_bucket(thread->task);
	tw_spinlock_t *lock = tw_index_lock(thread->task);

	raw_spin_lock(&thread->task_lock);
	WRITE_ONCE(thread->task, NULL);
	raw_spin_unlock(&thread->task_lock);

	raw_spin_lock(lock);
	while (*link != thread)
		link = &(*link)->next;
	WRITE_ONCE(*link, thread->next);
	raw_spin_unlock(lock);

	tw_groups_leave(thread->record.into);
	tw_tree_retire(&thread->record);
}

size_t tw_index_bytes(void)
{
	return tw_tree_buckets() * sizeof(*tw_index.buckets);
}

int tw_index_init(void)
{
	int i;

	for (i = 0; i < LOCKS; i++)
		raw_spin_lock_init(&locks[i].lock);
	tw_index.shift = 32 - ilog2(tw_tree_buckets());
	tw_index.buckets = vmalloc(tw_index_bytes());
	if (!tw_index.buckets)
		return -ENOMEM;
	memset(tw_index.buckets, 0, tw_index_bytes());
	return 0;
}

void tw_index_exit(void)
{
	vfree(tw_index.buckets);
}
