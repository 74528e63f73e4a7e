// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/vmalloc.h>

#include "core/details.h"
#include "core/groups.h"
#include "core/pool.h"
#include "core/stack.h"
#include "core/tags.h"
#include "core/tree.h"

/* The most groups that a thread needs: its owners, a program's three and a process. */
#define MAX_ANCESTORS (TW_TAG_DEPTH + 5)

struct tw_group tw_node;

static struct hlist_head *group_buckets;
static unsigned int buckets;

static void init_group(struct tw_group *group, const struct tw_group_key *key,
		       struct tw_group *into)
{
	struct tw_record *record = &group->record;

	memset(group, 0, sizeof(*group));
	group->key = *key;
	record->kind = key->kind;
	record->owner = key->owner;
	record->quota = tw_quota_of(key->owner.uid);
	record->tag = key->tag;
	record->pid = key->pid;
	memcpy(record->comm, key->comm, TASK_COMM_LEN);
	tw_details_init(group);
	tw_tree_link(record, into);
}

static struct hlist_head *group_bucket(const struct tw_group_key *key)
{
	return &group_buckets[jhash2((u32 *)key, sizeof(*key) / sizeof(u32),
				     tw_hash_seed) & (buckets - 1)];
}

static struct tw_group *find_group(const struct tw_group_key *key)
{
	struct hlist_node *link;

	for (link = group_bucket(key)->first; link; link = link->next) {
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

	key.tag = from;
	other = find_group(&key);
	if (other)
		WRITE_ONCE(other->wanted_tag, to);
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
		key->origin = id->origin;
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

/*
 * The missing groups are found from the bottom but must be linked from the top,
 * so each new object holds its key meanwhile.
 */
struct tw_group *tw_groups_get_process(struct tw_thread *thread,
				       const struct tw_identity *id)
{
	struct tw_group_key key = {
		.kind = TW_PROCESS,
		.owner = id->owner,
		.tag = id->tag,
		.pid = thread->record.pid,
		.exec_id = id->exec_id,
		.origin.cgroups = id->origin.cgroups,
	};
	struct tw_group *missing[MAX_ANCESTORS], *above = &tw_node, *group;
	struct tw_quota *quota = thread->record.quota;
	int count = 0;

	for (; key.kind != TW_NODE && count < MAX_ANCESTORS; climb(&key, id)) {
		group = find_group(&key);
		if (group) {
			above = group;
			break;
		}
		group = tw_pool_get(TW_POOL_GROUPS, quota);
		if (!group) {
			while (count--)
				tw_pool_put(TW_POOL_GROUPS, quota, missing[count]);
			return NULL;
		}
		group->key = key;
		missing[count++] = group;
	}
	if (!count)
		return above;

	while (count--) {
		group = missing[count];
		key = group->key;
		init_group(group, &key, above);
		group->record.kernel = thread->record.kernel && key.kind != TW_OWNER;
		if (tw_has_origin(&group->record))
			memcpy(group->cgroup_paths, id->cgroup_paths, TW_CGROUP_PATHS_SIZE);
		hlist_add_head(&group->hash, group_bucket(&key));
		above = group;
	}
	memcpy(above->record.comm, id->comm, TASK_COMM_LEN);
	above->record.early = thread->record.early;
	above->record.totals[TW_PROCESSES] = 1;
	for (group = above; group->record.kind != TW_OWNER; group = group->record.into)
		group->ppid = id->ppid;
	return above;
}

size_t tw_groups_bytes(void)
{
	return buckets * sizeof(*group_buckets);
}

int tw_groups_init(void)
{
	struct tw_group_key key = { .kind = TW_NODE, .owner.private = true };

	buckets = tw_tree_buckets();
	group_buckets = vmalloc(tw_groups_bytes());
	if (!group_buckets)
		return -ENOMEM;
	memset(group_buckets, 0, tw_groups_bytes());
	init_group(&tw_node, &key, NULL);
	return 0;
}

void tw_groups_exit(void)
{
	vfree(group_buckets);
}
