// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/vmalloc.h>

#include "core/details.h"
#include "core/groups.h"
#include "core/pool.h"
#include "core/stack.h"
#include "core/tags.h"
#include "core/tree.h"

/* The most groups above a process: its owners, and a program's three. */
#define MAX_ANCESTORS (TW_TAG_DEPTH + 4)

/* Each is for the buckets whose numbers differ by a multiple of twice this. */
#define LOCKS 64

struct tw_group tw_node;

/* Processes have the odd buckets. Their locks are taken before those of the others. */
static struct hlist_head *group_buckets;
static unsigned int buckets;
static struct {
	tw_spinlock_t lock;
} ____cacheline_aligned process_locks[LOCKS], other_locks[LOCKS];

struct bucket {
	struct hlist_head *head;
	tw_spinlock_t *lock;
};

static struct bucket bucket_of(const struct tw_group_key *key)
{
	u32 pair = jhash2((u32 *)key, sizeof(*key) / sizeof(u32), tw_hash_seed) &
		   (buckets / 2 - 1);
	bool is_process = key->kind == TW_PROCESS;
	struct bucket bucket = {
		.head = &group_buckets[2 * pair + is_process],
		.lock = &(is_process ? process_locks : other_locks)[pair % LOCKS].lock,
	};

	return bucket;
}

/* A group that nobody else can see yet. */
static void init_group(struct tw_group *group, const struct tw_group_key *key,
		       struct bucket bucket)
{
	struct tw_record *record = &group->record;

	memset(group, 0, sizeof(*group));
	group->key = *key;
	group->bucket_lock = bucket.lock;
	record->kind = key->kind;
	record->owner = key->owner;
	record->quota = tw_quota_of(key->owner.uid);
	record->tag = key->tag;
	record->pid = key->pid;
	memcpy(record->comm, key->comm, TASK_COMM_LEN);
	tw_details_init(group);
}

/* Under the bucket's lock. */
static struct tw_group *find_group(struct bucket bucket, const struct tw_group_key *key)
{
	struct hlist_node *link;

	for (link = bucket.head->first; link; link = link->next) {
		struct tw_group *group = hlist_entry(link, struct tw_group, hash);

		if (!memcmp(&group->key, key, sizeof(*key)))
			return group;
	}
	return NULL;
}

void tw_groups_retag(struct tw_group *process, u32 from, u32 to)
{
	struct tw_group_key key = process->key;
	struct tw_group *other;
	struct bucket bucket;

	key.tag = from;
	bucket = bucket_of(&key);
	raw_spin_lock(bucket.lock);
	other = find_group(bucket, &key);
	if (other)
		WRITE_ONCE(other->wanted_tag, to);
	raw_spin_unlock(bucket.lock);
	WRITE_ONCE(process->wanted_tag, to);
}

/* Turn a group's key into that of the group above it. */
static void climb(struct tw_group_key *key, const struct tw_identity *id)
{
	if (key->kind == TW_PROCESS) {
		key->kind = TW_PROGRAM;
		key->pid = 0;
		key->exec_id = 0;
		memcpy(key->comm, id->comm, TASK_COMM_LEN);
		memcpy(key->parent, id->parent, TASK_COMM_LEN);
		key->origin = id->descent.origin;
	} else if (key->origin.ancestors[0]) {
		memset(key->origin.ancestors, 0, sizeof(key->origin.ancestors));
	} else if (key->origin.cgroups) {
		key->origin.cgroups = 0;
	} else if (key->kind == TW_PROGRAM) {
		key->kind = TW_OWNER;
		memset(key->comm, 0, TASK_COMM_LEN);
		memset(key->parent, 0, TASK_COMM_LEN);
	} else if (key->tag) {
		key->tag = tw_tag_outer(key->tag);
	} else {
		key->kind = TW_NODE;
	}
}

/* Find a group above processes, and count one more child, which keeps it. */
static struct tw_group *hold_group(const struct tw_group_key *key)
{
	struct bucket bucket = bucket_of(key->kind == TW_NODE ? &tw_node.key : key);
	struct tw_group *group;

	raw_spin_lock(bucket.lock);
	group = key->kind == TW_NODE ? &tw_node : find_group(bucket, key);
	if (group)
		group->children++;
	raw_spin_unlock(bucket.lock);
	return group;
}

/* It begins with one child, the next to be made. */
static void add_ancestor(struct tw_group *group, struct tw_group *above,
			 struct tw_thread *thread, const struct tw_identity *id)
{
	struct tw_group_key key = group->key;
	struct bucket bucket = bucket_of(&key);

	init_group(group, &key, bucket);
	group->record.kernel = thread->record.kernel && key.kind != TW_OWNER;
	if (tw_has_origin(&group->record))
		memcpy(group->cgroup_paths, id->descent.cgroup_paths, TW_CGROUP_PATHS_SIZE);
	group->children = 1;
	tw_tree_link(&group->record, above);
	raw_spin_lock(bucket.lock);
	hlist_add_head(&group->hash, bucket.head);
	raw_spin_unlock(bucket.lock);
}

/*
 * Like hold_group(), but make what is missing, all or none. That is found from the
 * bottom but must be linked from the top, so each new object holds its key meanwhile.
 * Under tw_tree_lock, so that nobody else makes one of them.
 */
static struct tw_group *hold_or_add(struct tw_group_key *key, struct tw_thread *thread,
				    const struct tw_identity *id)
{
	struct tw_group *missing[MAX_ANCESTORS], *above, *group;
	struct tw_quota *quota = thread->record.quota;
	int count = 0;

	while (!(above = hold_group(key))) {
		group = tw_pool_get(TW_POOL_GROUPS, quota);
		if (!group) {
			while (count--)
				tw_pool_put(TW_POOL_GROUPS, quota, missing[count]);
			return NULL;
		}
		group->key = *key;
		missing[count++] = group;
		climb(key, id);
		if (count == MAX_ANCESTORS)
			key->kind = TW_NODE;
	}
	while (count--) {
		add_ancestor(missing[count], above, thread, id);
		above = missing[count];
	}
	return above;
}

/* Under the bucket's lock. */
static struct tw_group *add_process(struct bucket bucket, const struct tw_group_key *key,
				    struct tw_thread *thread, const struct tw_identity *id)
{
	struct tw_group *process = tw_pool_get(TW_POOL_GROUPS, thread->record.quota);
	struct tw_group_key above = *key;
	struct tw_group *program, *group;

	if (!process)
		return NULL;
	climb(&above, id);
	program = hold_group(&above);
	if (!program) {
		raw_spin_lock(&tw_tree_lock);
		program = hold_or_add(&above, thread, id);
		raw_spin_unlock(&tw_tree_lock);
	}
	if (!program) {
		tw_pool_put(TW_POOL_GROUPS, thread->record.quota, process);
		return NULL;
	}
	for (group = program; group->record.kind == TW_PROGRAM; group = group->record.into)
		if (READ_ONCE(group->ppid) != id->ppid)
			WRITE_ONCE(group->ppid, id->ppid);

	init_group(process, key, bucket);
	memcpy(process->record.comm, id->comm, TASK_COMM_LEN);
	process->record.kernel = thread->record.kernel;
	process->record.early = thread->record.early;
	process->record.totals[TW_PROCESSES] = 1;
	process->ppid = id->ppid;
	tw_tree_link(&process->record, program);
	hlist_add_head(&process->hash, bucket.head);
	return process;
}

struct tw_group *tw_groups_join(struct tw_thread *thread, const struct tw_identity *id,
				bool *is_new)
{
	struct tw_group_key key = {
		.kind = TW_PROCESS,
		.owner = id->owner,
		.tag = id->tag,
		.pid = thread->record.pid,
		.exec_id = id->exec_id,
		.origin.cgroups = id->descent.origin.cgroups,
	};
	struct bucket bucket = bucket_of(&key);
	struct tw_group *process;

	raw_spin_lock(bucket.lock);
	process = find_group(bucket, &key);
	*is_new = !process;
	if (!process)
		process = add_process(bucket, &key, thread, id);
	if (process) {
		process->children++;
		process->live++;
	}
	raw_spin_unlock(bucket.lock);
	return process;
}

void tw_groups_leave(struct tw_group *process)
{
	raw_spin_lock(process->bucket_lock);
	/* Its pid may be used again. */
	if (!--process->live)
		hlist_del_init(&process->hash);
	raw_spin_unlock(process->bucket_lock);
}

size_t tw_groups_bytes(void)
{
	return buckets * sizeof(*group_buckets);
}

int tw_groups_init(void)
{
	struct tw_group_key key = { .kind = TW_NODE, .owner.private = true };
	int i;

	for (i = 0; i < LOCKS; i++) {
		raw_spin_lock_init(&process_locks[i].lock);
		raw_spin_lock_init(&other_locks[i].lock);
	}
	buckets = tw_tree_buckets();
	group_buckets = vmalloc(tw_groups_bytes());
	if (!group_buckets)
		return -ENOMEM;
	memset(group_buckets, 0, tw_groups_bytes());
	init_group(&tw_node, &key, bucket_of(&key));
	tw_tree_link(&tw_node.record, NULL);
	return 0;
}

void tw_groups_exit(void)
{
	vfree(group_buckets);
}
