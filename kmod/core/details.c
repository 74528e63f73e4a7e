// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "compat/irq_work.h"
#include "compat/mm.h"
#include "core/details.h"
#include "core/pool.h"

/* How many rows an eviction compares, and how many it may merge in vain. */
#define CANDIDATES 8
#define ATTEMPTS 4

/* An idle row loses half of its claim to stay in this time. */
#define HALF_LIFE (30 * HZ)

/* Trimming leaves this many rows in a table, unless they are idle. */
#define KEEP 8

static const unsigned int caps[TW_DETAIL_TABLES] = {
	[TW_PREEMPTIONS] = 64,
	[TW_WAITS] = 128,
	[TW_SAMPLES] = 256,
	[TW_TARGETS] = 32,
	[TW_WAKERS] = 64,
};

/* One switch adds a few rows at most. */
#define BACKLOG 6

struct addition {
	struct tw_group *group;
	struct tw_what what;
	struct tw_amount amount;
};

/*
 * Most additions come under a run queue's lock. To wait there for a process whose
 * threads run on many CPUs would hold up each of their queues, so one that finds the
 * lock taken is put off. Only its own CPU uses a backlog, with interrupts off.
 */
struct backlog {
	struct irq_work work;
	unsigned int count;
	struct addition additions[BACKLOG];
};

static DEFINE_PER_CPU(struct backlog *, tw_backlogs);
static atomic64_t last_id;

static u64 mix_words(u64 hash, const void *data, size_t size)
{
	const u64 *word = data;

	for (; size && *word; size -= sizeof(*word))
		hash = tw_hash_mix(hash, *word++);
	return hash;
}

/* A task is keyed by its process. Other peers, and merged ones, are keyed by name. */
static u64 mix_peer(u64 hash, const struct tw_peer *peer)
{
	if (peer->serial)
		return tw_hash_mix(hash, peer->serial);
	hash = tw_hash_mix(hash ^ peer->cgroups, (u64)peer->owner.uid << 32 | peer->owner.gid);
	hash = tw_hash_mix(hash, (u64)peer->owner.domain << 32 | peer->kind << 1 |
			   peer->owner.private);
	return mix_words(hash, peer->comm, sizeof(peer->comm));
}

static inline u64 hash_of_head(u8 table, bool merged, u8 state)
{
	return tw_hash_mix(tw_hash_seed, table << 16 | merged << 8 | state);
}

static u64 hash_of(const struct tw_what *what)
{
	const struct tw_target *target = &what->target;
	u64 hash = hash_of_head(what->table, what->merged, what->state);

	if (what->table == TW_PREEMPTIONS)
		return mix_peer(hash, &what->peer);
	if (what->table == TW_WAKERS) {
		hash = tw_hash_mix(hash, (u64)what->call << 32 | what->waker_tid);
		return mix_peer(mix_words(hash, target->words, sizeof(target->words)), &what->peer);
	}
	hash = tw_hash_mix(hash, (u64)what->call << 48 ^ what->stack.id);
	/* Functions are aligned to 16 bytes, so this never joins two. */
	if (what->table == TW_SAMPLES)
		return tw_hash_mix(hash, what->ip >> 4);
	hash = tw_hash_mix(hash, (u64)target->dev << 32 | target->kind << 24 |
			   target->wants << 16 | (u16)what->result);
	/* A socket is known by its peer: each lookup or request has a new one. */
	if (target->kind != TW_TARGET_TCP && target->kind != TW_TARGET_UDP)
		hash = tw_hash_mix(hash, target->inode);
	if (target->form == TW_NAME_TEXT) {
		hash = mix_words(hash, target->name, sizeof(target->name));
	} else {
		hash = tw_hash_mix(hash, target->words[0]);
		hash = tw_hash_mix(tw_hash_mix(hash, target->words[1]), target->port);
	}
	return mix_peer(hash, &what->peer);
}

static void coarsen(struct tw_what *what)
{
	what->merged = true;
	what->ip = 0;
	what->result = TW_RESULT_UNKNOWN;
	what->waker_tid = 0;
	what->target.inode = 0;
	what->target.form = TW_NAME_TEXT;
	memset(what->target.words, 0, sizeof(what->target.words));
	if (what->table == TW_WAITS || what->table == TW_WAKERS)
		memset(&what->peer, 0, sizeof(what->peer));
	what->peer.serial = 0;
	what->peer.pid = 0;
}

/* The link that points to the row with this hash, or ends its bucket. */
static inline struct tw_detail **link_of(struct tw_group *group, u64 hash)
{
	struct tw_detail **link = &group->detail_buckets[hash % TW_DETAIL_BUCKETS];

	while (*link && (*link)->hash != hash)
		link = &(*link)->next;
	return link;
}

static void insert(struct tw_group *group, struct tw_detail *row)
{
	struct tw_details *table = &group->details[row->what.table];

	row->next = NULL;
	*link_of(group, row->hash) = row;
	row->id = atomic64_inc_return(&last_id);
	list_add_tail(&row->list, &table->rows);
	table->count++;
}

static void take_out(struct tw_group *group, struct tw_detail *row)
{
	struct tw_details *table = &group->details[row->what.table];

	*link_of(group, row->hash) = row->next;
	if (table->hand == &row->list)
		table->hand = row->list.next;
	list_del(&row->list);
	table->count--;
	table->removals++;
}

/* @lengths are those of another row, or NULL for waits that have just ended. */
static void add_amount(struct tw_detail *row, const struct tw_amount *amount,
		       const struct tw_lengths *lengths)
{
	if (row->what.table == TW_WAITS && lengths)
		tw_lengths_add(&row->lengths, lengths);
	else if (row->what.table == TW_WAITS)
		tw_lengths_count(&row->lengths, amount->ns, amount->longest_ns);
	row->amount.count += amount->count;
	row->amount.ns += amount->ns;
	row->amount.longest_ns = max(row->amount.longest_ns, amount->longest_ns);
	row->touched = jiffies;
}

static void add_rest(struct tw_details *table, u64 count, u64 ns)
{
	table->rest_count += count;
	table->rest_ns += ns;
}

static u64 claim(const struct tw_detail *row)
{
	unsigned long halvings = (jiffies - row->touched) / HALF_LIFE;
	/* Dropping a merged row loses more than merging another does. */
	u64 weight = row->what.merged ? row->amount.ns * 64 : row->amount.ns;

	return weight >> min(halvings, 63UL);
}

/* The weakest of the next few rows, going round the list, which is not empty. */
static struct tw_detail *pick_victim(struct tw_details *table)
{
	struct tw_detail *victim = NULL, *row;
	int i;

	for (i = 0; i < CANDIDATES; i++) {
		if (table->hand == &table->rows)
			table->hand = table->hand->next;
		row = list_entry(table->hand, struct tw_detail, list);
		table->hand = table->hand->next;
		if (!victim || claim(row) < claim(victim))
			victim = row;
	}
	return victim;
}

/* Empty one of the table's rows and return it. Its time stays in the table. */
static struct tw_detail *evict(struct tw_group *group, struct tw_details *table)
{
	struct tw_detail *row, *coarse;
	int attempt;

	for (attempt = 1; ; attempt++) {
		row = pick_victim(table);
		take_out(group, row);
		if (row->what.merged || attempt == ATTEMPTS) {
			add_rest(table, row->amount.count, row->amount.ns);
			return row;
		}
		coarsen(&row->what);
		row->hash = hash_of(&row->what);
		coarse = *link_of(group, row->hash);
		if (coarse) {
			add_amount(coarse, &row->amount, &row->lengths);
			return row;
		}
		/* It is the first of its kind, so it becomes the merged row. */
		insert(group, row);
	}
}

/* While the pool refuses a user, each new key must not cost its global lock. */
static struct tw_detail *new_row(struct tw_quota *quota)
{
	struct tw_detail *row;

	if (tw_just_refused(READ_ONCE(quota->details_refused_at)))
		return NULL;
	row = tw_pool_get(TW_POOL_DETAILS, quota);
	if (!row)
		WRITE_ONCE(quota->details_refused_at, jiffies);
	return row;
}

static struct tw_detail *add_row(struct tw_group *group,
				 const struct tw_what *what, u64 hash)
{
	struct tw_details *table = &group->details[what->table];
	struct tw_detail *row = NULL, *twin;

	if (table->count < caps[what->table])
		row = new_row(group->record.quota);
	if (!row && table->count) {
		row = evict(group, table);
		/* That may have made the very merged row that is wanted. */
		twin = *link_of(group, hash);
		if (twin) {
			tw_pool_put(TW_POOL_DETAILS, group->record.quota, row);
			return twin;
		}
	}
	if (!row)
		return NULL;
	row->what = *what;
	row->hash = hash;
	memset(&row->amount, 0, sizeof(row->amount));
	memset(&row->lengths, 0, sizeof(row->lengths));
	insert(group, row);
	return row;
}

/* Under the group's lock. */
static void add_hashed(struct tw_group *group, const struct tw_what *what, u64 hash,
		       const struct tw_amount *amount, const struct tw_lengths *lengths)
{
	struct tw_detail *row = *link_of(group, hash) ?: add_row(group, what, hash);

	if (row) {
		add_amount(row, amount, lengths);
		/* Fields outside the key show their latest value. */
		if (what->table != TW_SAMPLES)
			memcpy(row->what.peer.comm, what->peer.comm, TASK_COMM_LEN);
		if (what->table == TW_WAITS || what->table == TW_TARGETS) {
			row->what.waker_tid = what->waker_tid;
			row->what.target.inode = what->target.inode;
		}
	} else {
		add_rest(&group->details[what->table], amount->count, amount->ns);
	}
}

static void add(struct tw_group *group, const struct tw_what *what,
		const struct tw_amount *amount, const struct tw_lengths *lengths)
{
	u64 hash = hash_of(what);

	raw_spin_lock(&group->lock);
	add_hashed(group, what, hash, amount, lengths);
	raw_spin_unlock(&group->lock);
}

/* In an interrupt, which comes once the probe's caller has dropped its locks. */
static void add_backlog(struct irq_work *work)
{
	struct backlog *backlog = container_of(work, struct backlog, work);

	while (backlog->count) {
		struct addition *addition = &backlog->additions[--backlog->count];

		add(addition->group, &addition->what, &addition->amount, NULL);
		/* The group may be freed from here on. */
		atomic_dec(&addition->group->deferred);
	}
}

/* A CPU that is going down still switches, but would never take the interrupt. */
static bool defer(struct tw_group *group, const struct tw_what *what,
		  const struct tw_amount *amount)
{
	struct backlog *backlog = per_cpu(tw_backlogs, smp_processor_id());
	struct addition *addition = &backlog->additions[backlog->count];

	if (TW_WORKER_POLLS || backlog->count == BACKLOG || !cpu_online(smp_processor_id()))
		return false;
	atomic_inc(&group->deferred);
	addition->group = group;
	addition->what = *what;
	addition->amount = *amount;
	backlog->count++;
	irq_work_queue(&backlog->work);
	return true;
}

void tw_details_add(struct tw_group *group, const struct tw_what *what,
		    const struct tw_amount *amount)
{
	u64 hash = hash_of(what);

	if (!raw_spin_trylock(&group->lock)) {
		if (defer(group, what, amount))
			return;
		raw_spin_lock(&group->lock);
	}
	add_hashed(group, what, hash, amount, NULL);
	raw_spin_unlock(&group->lock);
}

bool tw_details_try_add_blame(struct tw_group *group, const struct tw_peer *culprit,
			      enum tw_cause cause, u64 count, u64 ns)
{
	u64 hash = tw_hash_mix(hash_of_head(TW_PREEMPTIONS, false, cause), culprit->serial);
	struct tw_detail *row;

	if (!culprit->serial || !raw_spin_trylock(&group->lock))
		return false;
	row = *link_of(group, hash);
	if (likely(row)) {
		row->amount.count += count;
		row->amount.ns += ns;
		row->touched = jiffies;
		memcpy(row->what.peer.comm, culprit->comm, TASK_COMM_LEN);
	}
	raw_spin_unlock(&group->lock);
	return row;
}

void tw_details_add_rest(struct tw_group *group, enum tw_detail_table table,
			 u64 count, u64 ns)
{
	raw_spin_lock(&group->lock);
	add_rest(&group->details[table], count, ns);
	raw_spin_unlock(&group->lock);
}

static bool is_idle(struct tw_details *table)
{
	struct tw_detail *row;

	list_for_each_entry(row, &table->rows, list)
		if (jiffies - row->touched < HALF_LIFE)
			return false;
	return true;
}

/* Give back about half of the rows. The lock is dropped after each. */
void tw_details_trim(struct tw_group *group)
{
	struct tw_details *table;
	int excess;

	for (table = group->details; table < group->details + TW_DETAIL_TABLES;
	     table++) {
		raw_spin_lock_irq(&group->lock);
		if (table->count > KEEP)
			excess = min(table->count / 2, table->count - KEEP);
		else
			excess = is_idle(table) ? DIV_ROUND_UP(table->count, 2) : 0;
		raw_spin_unlock_irq(&group->lock);

		while (excess--) {
			raw_spin_lock_irq(&group->lock);
			if (table->count)
				tw_pool_put(TW_POOL_DETAILS, group->record.quota,
					    evict(group, table));
			raw_spin_unlock_irq(&group->lock);
		}
	}
}

void tw_details_fold(struct tw_group *from, struct tw_group *to)
{
	struct tw_detail *row;
	int id;

	for (id = 0; id < TW_DETAIL_TABLES; id++) {
		struct tw_details *table = &from->details[id];

		list_for_each_entry(row, &table->rows, list) {
			local_irq_disable();
			add(to, &row->what, &row->amount, &row->lengths);
			local_irq_enable();
		}
		local_irq_disable();
		tw_details_add_rest(to, id, table->rest_count, table->rest_ns);
		local_irq_enable();
	}
}

void tw_details_free(struct tw_group *group)
{
	struct tw_detail *row, *next;
	int id;

	for (id = 0; id < TW_DETAIL_TABLES; id++)
		list_for_each_entry_safe(row, next, &group->details[id].rows, list)
			tw_pool_put(TW_POOL_DETAILS, group->record.quota, row);
}

void tw_details_init(struct tw_group *group)
{
	int id;

	raw_spin_lock_init(&group->lock);
	for (id = 0; id < TW_DETAIL_TABLES; id++) {
		INIT_LIST_HEAD(&group->details[id].rows);
		group->details[id].hand = &group->details[id].rows;
	}
}

int tw_backlogs_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct backlog *backlog = kzalloc_node(sizeof(*backlog), GFP_KERNEL,
						       tw_memory_node_of(cpu));

		if (!backlog) {
			tw_backlogs_exit();
			return -ENOMEM;
		}
		init_irq_work(&backlog->work, add_backlog);
		per_cpu(tw_backlogs, cpu) = backlog;
	}
	return 0;
}

void tw_backlogs_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct backlog *backlog = per_cpu(tw_backlogs, cpu);

		if (backlog)
			irq_work_sync(&backlog->work);
		kfree(backlog);
	}
}
