// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>

#include "core/cpu.h"
#include "core/origin.h"
#include "core/quota.h"
#include "core/stack.h"

/*
 * Each ancestor that is named costs a record for every program that it starts, and
 * a build starts hundreds of parents a second. So a user gets one a second, or a
 * burst of them, and beyond that only those that have proved lasting or prolific.
 */
#define NAMED_BURST	16
#define LASTING_NS	(4ULL * NSEC_PER_SEC)
#define PROLIFIC_FORKS	16

u32 tw_origin_hash(const char *paths)
{
	return tw_hash_conceal(jhash(paths, TW_CGROUP_PATHS_SIZE, tw_hash_seed)) | 1;
}

/* A node has hundreds of kernel threads, nearly all at the top: those get no origin. */
static void read_cgroups(struct tw_descent *descent, struct task_struct *task)
{
	char *paths = tw_this_cpu()->bulk->cgroup_paths;

	tw_cgroup_paths(descent->cgroups, paths);
	descent->cgroup_paths = paths;
	descent->cgroups_stamp = tw_cgroups_stamp(descent->cgroups);
	if (task->flags & PF_KTHREAD && !paths[0])
		memset(&descent->origin, 0, sizeof(descent->origin));
	else
		descent->origin.cgroups = tw_origin_hash(paths);
}

void tw_origin_of_stranger(struct tw_descent *descent, struct task_struct *task, u32 ppid)
{
	descent->cgroups = tw_task_cgroups(task);
	descent->origin.ancestors[0] = ppid;
	read_cgroups(descent, task);
}

static bool take_turn(struct tw_quota *quota)
{
	unsigned long now = jiffies, saved = now - READ_ONCE(quota->named_until);

	if (saved < HZ)
		return false;
	WRITE_ONCE(quota->named_until, now - min(saved, NAMED_BURST * 1UL * HZ) + HZ);
	return true;
}

/* Threads that fork at once race here, with no lock: at worst one more is named, or later. */
static bool is_named(struct tw_thread *parent)
{
	struct tw_group *process = parent->record.into;
	unsigned int forks = READ_ONCE(process->forks);

	if (forks >= PROLIFIC_FORKS)
		return true;
	if (parent->record.early || parent->last - parent->start >= LASTING_NS ||
	    take_turn(parent->record.quota))
		forks = PROLIFIC_FORKS;
	WRITE_ONCE(process->forks, forks + 1);
	return forks >= PROLIFIC_FORKS;
}

/* @from is live, so the groups above it stay, and their keys and paths never change. */
void tw_origin_inherit(struct tw_descent *descent, struct task_struct *task,
		       struct tw_thread *from)
{
	const struct tw_group *program = from->record.into->record.into;
	u32 *ancestors = descent->origin.ancestors;

	descent->origin = program->key.origin;
	if (task->tgid != from->record.pid && is_named(from)) {
		memmove(ancestors + 1, ancestors, (TW_ANCESTORS - 1) * sizeof(*ancestors));
		ancestors[0] = from->record.pid;
	}
	descent->cgroups = tw_task_cgroups(task);
	if (descent->cgroups == from->cgroups && descent->origin.cgroups) {
		descent->cgroup_paths = program->cgroup_paths;
		descent->cgroups_stamp = from->cgroups_stamp;
	} else {
		read_cgroups(descent, task);
	}
}

static bool is_known(const struct css_set *cgroups, struct tw_thread *thread)
{
	return cgroups == READ_ONCE(thread->cgroups) &&
	       tw_cgroups_stamp(cgroups) == READ_ONCE(thread->cgroups_stamp);
}

void tw_origin_check(struct tw_thread *thread, struct task_struct *task)
{
	if (!is_known(tw_task_cgroups(task), thread))
		WRITE_ONCE(thread->cgroups, NULL);
}

bool tw_origin_was_left(struct tw_thread *thread, char *paths)
{
	u32 known = thread->record.into->key.origin.cgroups;
	const struct css_set *cgroups = NULL;

	local_irq_disable();
	raw_spin_lock(&thread->task_lock);
	/* RHEL puts a task that is exiting into the top cgroups. */
	if (thread->task && !(thread->task->flags & PF_EXITING))
		cgroups = tw_task_cgroups(thread->task);
	raw_spin_unlock(&thread->task_lock);
	if (cgroups && is_known(cgroups, thread))
		cgroups = NULL;
	if (cgroups)
		tw_cgroup_paths(cgroups, paths);
	local_irq_enable();
	return cgroups && (known ? tw_origin_hash(paths) != known : paths[0]);
}
