// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>

#include "core/details.h"
#include "core/kick.h"
#include "core/pool.h"
#include "core/rows.h"
#include "core/thread.h"
#include "core/tree.h"
#include "params.h"

#define MAX_BUCKETS (1U << 18)

/* The worker is roused each time that so many threads have retired on one CPU. */
#define RETIRED_BATCH 128

/* What a CPU has added and retired, so that a fork or an exit meets no other CPU. */
struct outbox {
	tw_spinlock_t lock;		/* guards the rest */
	struct list_head born;		/* by serial */
	struct list_head retired;
	unsigned int retired_count;
};

static DEFINE_PER_CPU(struct outbox, tw_outboxes);
static atomic64_t last_serial __cacheline_aligned;

static DEFINE_SPINLOCK(gathering);	/* guards gathered_serial */
static u64 gathered_serial;

tw_spinlock_t tw_tree_lock __cacheline_aligned;
LIST_HEAD(tw_records);

void tw_tree_link(struct tw_record *record, struct tw_group *into)
{
	struct outbox *outbox = tw_raw_cpu_var(tw_outboxes);
	unsigned long flags;

	tw_rows_init(record);
	record->into = into;
	INIT_LIST_HEAD(&record->queue);
	/* A serial is drawn under the lock, so whoever has seen it will find its record. */
	raw_spin_lock_irqsave(&outbox->lock, flags);
	record->serial = atomic64_inc_return(&last_serial);
	list_add_tail(&record->all, &outbox->born);
	raw_spin_unlock_irqrestore(&outbox->lock, flags);
}

void tw_tree_retire(struct tw_record *record)
{
	struct outbox *outbox = tw_raw_cpu_var(tw_outboxes);
	bool batch;

	raw_spin_lock(&outbox->lock);
	list_add_tail(&record->queue, &outbox->retired);
	batch = ++outbox->retired_count % RETIRED_BATCH == 0;
	raw_spin_unlock(&outbox->lock);
	if (batch)
		tw_worker_kick();
}

static u64 serial_of(struct list_head *link)
{
	return list_entry(link, struct tw_record, all)->serial;
}

static u64 end_of(struct list_head *link)
{
	return tw_thread_of(list_entry(link, struct tw_record, queue))->last;
}

/* Both lists ascend by @key. */
static void merge(struct list_head *into, struct list_head *from,
		  u64 (*key)(struct list_head *))
{
	struct list_head *at = into->next;

	while (!list_empty(from)) {
		while (at != into && key(at) <= key(from->next))
			at = at->next;
		list_move_tail(from->next, at);
	}
}

/* Later records stay, as another CPU may yet add one that comes before them. */
static void take_born(struct outbox *outbox, u64 last, struct list_head *list)
{
	struct list_head *end;

	raw_spin_lock_irq(&outbox->lock);
	for (end = outbox->born.prev; end != &outbox->born && serial_of(end) > last;)
		end = end->prev;
	if (end != &outbox->born)
		list_cut_position(list, &outbox->born, end);
	raw_spin_unlock_irq(&outbox->lock);
}

u64 tw_tree_gather(void)
{
	LIST_HEAD(all);
	u64 last;
	int cpu;

	spin_lock(&gathering);
	last = atomic64_read(&last_serial);
	if (last != gathered_serial) {
		for_each_possible_cpu(cpu) {
			LIST_HEAD(some);

			take_born(&per_cpu(tw_outboxes, cpu), last, &some);
			merge(&all, &some, serial_of);
		}
		raw_spin_lock_irq(&tw_tree_lock);
		list_splice_tail(&all, &tw_records);
		raw_spin_unlock_irq(&tw_tree_lock);
		gathered_serial = last;
	}
	spin_unlock(&gathering);
	return last;
}

unsigned int tw_tree_take_retired(struct list_head *list)
{
	unsigned int count = 0;
	LIST_HEAD(all);
	int cpu;

	for_each_possible_cpu(cpu) {
		struct outbox *outbox = &per_cpu(tw_outboxes, cpu);
		LIST_HEAD(some);

		if (!READ_ONCE(outbox->retired_count))
			continue;
		raw_spin_lock_irq(&outbox->lock);
		list_splice_init(&outbox->retired, &some);
		count += outbox->retired_count;
		outbox->retired_count = 0;
		raw_spin_unlock_irq(&outbox->lock);
		merge(&all, &some, end_of);
	}
	list_splice_tail(&all, list);
	/* Only a record in tw_records can be unlinked. */
	tw_tree_gather();
	return count;
}

/*
 * A process with no child is out of the hash already, and can get none. A probe
 * counts its deferred details while its thread is still a child, so before this.
 */
static bool unhash(struct tw_group *group)
{
	bool unused;

	if (group->record.kind == TW_PROCESS)
		return !READ_ONCE(group->children) && !atomic_read(&group->deferred);
	raw_spin_lock(group->bucket_lock);
	unused = !group->children;
	if (unused)
		hlist_del_init(&group->hash);
	raw_spin_unlock(group->bucket_lock);
	return unused;
}

bool tw_tree_unlink(struct tw_record *record)
{
	bool unused;

	raw_spin_lock_irq(&tw_tree_lock);
	unused = !record->pins && (tw_is_thread(record) || unhash(tw_group_of(record)));
	if (unused)
		list_del(&record->all);
	raw_spin_unlock_irq(&tw_tree_lock);
	return unused;
}

bool tw_tree_drop_child(struct tw_group *group)
{
	bool last;

	raw_spin_lock_irq(group->bucket_lock);
	last = !--group->children;
	raw_spin_unlock_irq(group->bucket_lock);
	return last && group->record.kind != TW_NODE;
}

static void free_thread(struct rcu_head *rcu)
{
	struct tw_thread *thread = container_of(rcu, struct tw_thread, rcu);

	tw_pool_put(TW_POOL_THREADS, thread->record.quota, thread);
}

void tw_record_free(struct tw_record *record)
{
	tw_rows_free(record);
	if (tw_is_thread(record)) {
		tw_call_rcu(&tw_thread_of(record)->rcu, free_thread);
		return;
	}
	tw_details_free(tw_group_of(record));
	if (record->kind != TW_NODE)
		tw_pool_put(TW_POOL_GROUPS, record->quota, tw_group_of(record));
}

unsigned int tw_tree_buckets(void)
{
	return min_t(unsigned int, roundup_pow_of_two(tw_params.max_threads),
		     MAX_BUCKETS);
}

int tw_tree_init(void)
{
	int cpu;

	raw_spin_lock_init(&tw_tree_lock);
	for_each_possible_cpu(cpu) {
		struct outbox *outbox = &per_cpu(tw_outboxes, cpu);

		raw_spin_lock_init(&outbox->lock);
		INIT_LIST_HEAD(&outbox->born);
		INIT_LIST_HEAD(&outbox->retired);
	}
	return 0;
}

void tw_tree_exit(void)
{
	struct tw_record *record, *next;

	tw_tree_gather();
	list_for_each_entry_safe(record, next, &tw_records, all) {
		tw_record_free(record);
		cond_resched();
	}
	tw_rcu_barrier();
}
