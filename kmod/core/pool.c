// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "compat/mm.h"
#include "core/kick.h"
#include "core/pool.h"
#include "params.h"

/* How many objects a CPU takes from a pool at a time. */
#define BATCH 8

struct spare {
	struct spare *next;
};

struct shelf {
	struct spare *spares;
	unsigned int count;
};

/* Objects that a CPU has taken ahead for one user. Its pool counts them as used. */
struct cache {
	tw_spinlock_t lock;		/* only the worker contends for it */
	struct tw_quota *quota;
	struct shelf shelf;
};

struct caches {
	struct cache of[TW_POOLS];
};

static DEFINE_PER_CPU(struct caches, tw_caches);

struct pool {
	const char *name;
	const char *cache_name;
	unsigned int min_reserve;
	const unsigned int *ceiling;
	struct tw_pool_object object;
	struct kmem_cache *cache;
	unsigned int limit;

	tw_spinlock_t lock;		/* guards the rest, and quota->held */
	struct shelf *shelves;		/* one for each NUMA node */
	unsigned int stock;		/* on all of them */
	unsigned int used;
	u64 refused;
	bool was_tight;
} ____cacheline_aligned;

static struct pool pools[TW_POOLS] = {
	[TW_POOL_THREADS] = { "threads", "taskwhy_thread", 768, &tw_params.max_threads },
	[TW_POOL_GROUPS] = { "processes", "taskwhy_group", 768, &tw_params.max_processes },
	[TW_POOL_BLOCKS] = { "calls", "taskwhy_block", 2048, &tw_params.max_calls },
	[TW_POOL_DETAILS] = { "details", "taskwhy_detail", 2048, &tw_params.max_details },
};

/* The stock to keep: enough for a burst while the worker gets a CPU. */
static unsigned int reserve(struct pool *pool)
{
	return min(pool->min_reserve + pool->used / 32,
		   pool->limit - pool->used);
}

/*
 * A user gets no more than is left for the others, so the first greedy one
 * stops at half and the second at a quarter. The last of the stock is kept for
 * those who hold little, in case the worker cannot keep up.
 */
static bool entitled(enum tw_pool_id id, struct tw_quota *quota)
{
	struct pool *pool = &pools[id];
	unsigned int held = quota->held[id];

	if (!pool->stock || pool->used >= pool->limit)
		return false;
	if (quota == &tw_root_quota)
		return true;
	return held < pool->limit - pool->used &&
	       (held < pool->min_reserve || pool->stock > reserve(pool) / 8);
}

/* What lies in the CPUs' caches must not cause a refusal, so only plenty is cached. */
static bool is_plentiful(struct pool *pool)
{
	return READ_ONCE(pool->used) + 2 * BATCH * nr_cpu_ids < pool->limit / 4;
}

static unsigned int node_reserve(struct pool *pool)
{
	return DIV_ROUND_UP(reserve(pool), nr_online_nodes);
}

static void shelve(struct shelf *shelf, struct spare *spare)
{
	spare->next = shelf->spares;
	shelf->spares = spare;
	shelf->count++;
}

static void *unshelve(struct shelf *shelf)
{
	struct spare *spare = shelf->spares;

	shelf->spares = spare->next;
	shelf->count--;
	return spare;
}

/* From this CPU's node if it has any. The pool has some. */
static void *take(enum tw_pool_id id, struct tw_quota *quota)
{
	struct pool *pool = &pools[id];
	int node = max(numa_node_id(), 0);

	while (!pool->shelves[node].count)
		node = (node + 1) % nr_node_ids;
	pool->stock--;
	pool->used++;
	quota->held[id]++;
	return unshelve(&pool->shelves[node]);
}

static void give_back(enum tw_pool_id id, struct tw_quota *quota, void *object)
{
	struct pool *pool = &pools[id];

	shelve(&pool->shelves[page_to_nid(virt_to_page(object))], object);
	pool->stock++;
	pool->used--;
	quota->held[id]--;
}

/* Under the locks of both the cache and its pool. */
static void empty_cache(enum tw_pool_id id, struct cache *cache)
{
	while (cache->shelf.count)
		give_back(id, cache->quota, unshelve(&cache->shelf));
}

/* Get an object from the pool itself, and more for the cache, whose lock is held. */
static void *refill(enum tw_pool_id id, struct tw_quota *quota, struct cache *cache)
{
	struct pool *pool = &pools[id];
	void *object = NULL;
	bool low;

	raw_spin_lock(&pool->lock);
	empty_cache(id, cache);
	cache->quota = quota;
	if (entitled(id, quota))
		object = take(id, quota);
	else
		pool->refused++;
	if (object && is_plentiful(pool) && pool->stock > reserve(pool) / 2 + BATCH)
		while (cache->shelf.count < BATCH - 1)
			shelve(&cache->shelf, take(id, quota));
	pool->was_tight |= tw_pool_tight(id, quota);
	low = pool->stock < reserve(pool) * 3 / 4 ||
	      pool->shelves[max(numa_node_id(), 0)].count < node_reserve(pool) / 2;
	raw_spin_unlock(&pool->lock);
	if (low)
		tw_worker_kick();
	return object;
}

void *tw_pool_get(enum tw_pool_id id, struct tw_quota *quota)
{
	struct cache *cache;
	unsigned long flags;
	void *object;

	local_irq_save(flags);
	cache = &tw_raw_cpu_var(tw_caches)->of[id];
	raw_spin_lock(&cache->lock);
	if (cache->shelf.count && cache->quota == quota)
		object = unshelve(&cache->shelf);
	else
		object = refill(id, quota, cache);
	raw_spin_unlock(&cache->lock);
	local_irq_restore(flags);
	return object;
}

void tw_pool_put(enum tw_pool_id id, struct tw_quota *quota, void *object)
{
	struct pool *pool = &pools[id];
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	give_back(id, quota, object);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}

static void empty_caches(enum tw_pool_id id)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cache *cache = &per_cpu(tw_caches, cpu).of[id];

		if (!READ_ONCE(cache->shelf.count))
			continue;
		raw_spin_lock_irq(&cache->lock);
		raw_spin_lock(&pools[id].lock);
		empty_cache(id, cache);
		raw_spin_unlock(&pools[id].lock);
		raw_spin_unlock_irq(&cache->lock);
	}
}

bool tw_pool_tight(enum tw_pool_id id, struct tw_quota *quota)
{
	struct pool *pool = &pools[id];
	unsigned int left = pool->limit - READ_ONCE(pool->used);

	if (left < pool->limit / 4)
		return true;
	return quota && quota != &tw_root_quota &&
	       READ_ONCE(quota->held[id]) > left * 3 / 4;
}

bool tw_pool_was_tight(enum tw_pool_id id)
{
	struct pool *pool = &pools[id];
	bool was_tight;

	raw_spin_lock_irq(&pool->lock);
	was_tight = pool->was_tight;
	pool->was_tight = false;
	raw_spin_unlock_irq(&pool->lock);
	return was_tight;
}

void tw_pool_stats(enum tw_pool_id id, struct tw_pool_stats *stats)
{
	struct pool *pool = &pools[id];
	unsigned int cached = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		cached += READ_ONCE(per_cpu(tw_caches, cpu).of[id].shelf.count);
	raw_spin_lock_irq(&pool->lock);
	stats->name = pool->name;
	stats->used = (u64)(pool->used - min(cached, pool->used)) * pool->object.rows;
	stats->limit = *pool->ceiling;
	stats->refused = pool->refused;
	stats->bytes = (u64)(pool->used + pool->stock) *
		       ALIGN(pool->object.size, L1_CACHE_BYTES);
	raw_spin_unlock_irq(&pool->lock);
}

/*
 * Move a node's stock one step towards its reserve. Returns 0 once it is there.
 * What is meant for a node with no free memory goes on its shelf all the same.
 */
static int step(struct pool *pool, int node)
{
	/* A node that is short of memory must not be pushed further by us. */
	const gfp_t gfp = GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN;
	struct shelf *shelf = &pool->shelves[node];
	void *object = NULL;
	bool wanting;

	raw_spin_lock_irq(&pool->lock);
	wanting = shelf->count < node_reserve(pool);
	if (shelf->count > 2 * node_reserve(pool)) {
		object = unshelve(shelf);
		pool->stock--;
	}
	raw_spin_unlock_irq(&pool->lock);

	if (object) {
		kmem_cache_free(pool->cache, object);
		return 1;
	}
	if (!wanting)
		return 0;
	object = kmem_cache_alloc_node(pool->cache, gfp, tw_memory_node(node));
	if (!object)
		return -ENOMEM;
	raw_spin_lock_irq(&pool->lock);
	shelve(shelf, object);
	pool->stock++;
	raw_spin_unlock_irq(&pool->lock);
	return 1;
}

int tw_pools_balance(void)
{
	int id, node, result;
	bool moved;

	for (id = 0; id < TW_POOLS; id++)
		if (!is_plentiful(&pools[id]))
			empty_caches(id);
	/* In turn, so that none runs dry while another is filled. */
	do {
		moved = false;
		for (id = 0; id < TW_POOLS; id++) {
			for_each_online_node(node) {
				result = step(&pools[id], node);
				if (result < 0)
					return result;
				moved |= result;
			}
		}
		cond_resched();
	} while (moved);
	return 0;
}

static bool init_pool(enum tw_pool_id id, const struct tw_pool_object *object)
{
	struct pool *pool = &pools[id];
	int cpu;

	raw_spin_lock_init(&pool->lock);
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu(tw_caches, cpu).of[id].lock);
	pool->object = *object;
	pool->limit = *pool->ceiling / object->rows;
	pool->shelves = kcalloc(nr_node_ids, sizeof(*pool->shelves), GFP_KERNEL);
	if (pool->shelves)
		pool->cache = kmem_cache_create(pool->cache_name, object->size, 0,
						SLAB_HWCACHE_ALIGN, NULL);
	return pool->cache;
}

int tw_pools_init(const struct tw_pool_object *objects)
{
	int id = 0;

	while (id < TW_POOLS && init_pool(id, &objects[id]))
		id++;
	if (id == TW_POOLS && !tw_pools_balance())
		return 0;
	tw_pools_exit();
	return -ENOMEM;
}

static void free_stock(enum tw_pool_id id)
{
	struct pool *pool = &pools[id];
	int node;

	empty_caches(id);
	WARN_ON(pool->used);
	for (node = 0; node < nr_node_ids; node++) {
		while (pool->shelves[node].count) {
			kmem_cache_free(pool->cache, unshelve(&pool->shelves[node]));
			cond_resched();
		}
	}
	kmem_cache_destroy(pool->cache);
}

void tw_pools_exit(void)
{
	int id;

	for (id = 0; id < TW_POOLS; id++) {
		if (pools[id].cache)
			free_stock(id);
		kfree(pools[id].shelves);
	}
}
