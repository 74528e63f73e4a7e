/* SPDX-License-Identifier: GPL-2.0 */
/* What the scheduler's classes say of a task. Its run queue is locked. */
#ifndef TW_CLASSES_H
#define TW_CLASSES_H

#include "compat/task.h"

/* With deadline tasks, which rt_task() leaves out on recent kernels. */
static inline bool tw_is_realtime(struct task_struct *task)
{
	return task->prio < MAX_RT_PRIO;
}

/* The group that holds a runnable task back, or NULL: such a group is off its parent's queue. */
static inline struct sched_entity *tw_throttled_group(struct task_struct *task)
{
	struct sched_entity *se = tw_entity_parent(&task->se);

	if (TW_THROTTLES_TASKS)
		return tw_task_marked_throttled(task) ? se : NULL;
	while (se && se->on_rq)
		se = tw_entity_parent(se);
	/* Real-time and sched_ext tasks have these parents too, and are not queued in them. */
	return se && !tw_is_realtime(task) && task->se.on_rq ? se : NULL;
}

static inline bool tw_in_group(struct task_struct *task, const struct sched_entity *group)
{
	struct sched_entity *se = tw_entity_parent(&task->se);

	while (se && se != group)
		se = tw_entity_parent(se);
	return se && !tw_is_realtime(task);
}

#endif
