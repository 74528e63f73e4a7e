// SPDX-License-Identifier: GPL-2.0
#include "core/events.h"
#include "core/groups.h"
#include "core/lifecycle.h"
#include "core/retag.h"

/* Returns whether the task has a record. */
static bool retag(struct task_struct *task, u32 from, u32 to)
{
	struct tw_thread *thread;

	raw_spin_lock_irq(tw_index_lock(task));
	thread = tw_index_find(task);
	if (thread)
		tw_groups_retag(thread->record.into, from, to);
	raw_spin_unlock_irq(tw_index_lock(task));
	return thread;
}

int tw_tag_assign(u32 tag, u32 uid, struct task_struct *task)
{
	/*
	 * A thread moves only when it runs, so the process may have sleepers
	 * under any tag that it has had, and each must hear the latest request.
	 */
	if (!tw_tags_move(task, tag, uid, retag))
		return task->exit_state ? -ESRCH : -ENOSPC;

	if (task == current) {
		local_irq_disable();
		tw_surface();
		tw_thread_refresh(tw_this_cpu(), tw_clock(tw_this_cpu()));
		local_irq_enable();
	}
	return 0;
}
