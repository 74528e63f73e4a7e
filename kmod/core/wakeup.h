/* SPDX-License-Identifier: GPL-2.0 */
/* The hot path of a wake-up: the end of a sleep. The task is current, or its run queue is locked. */
#ifndef TW_WAKEUP_H
#define TW_WAKEUP_H

#include "core/classes.h"
#include "core/lifecycle.h"
#include "core/state.h"
#include "core/waits.h"

/* Note in @thread whoever or whatever is running here. */
void tw_wakeup_note_waker(struct tw_thread *thread);

static __always_inline void tw_event_wakeup(struct task_struct *task)
{
	struct tw_thread *thread = tw_index_find(task);

	/* This also fires for a task that never left its CPU. */
	if (unlikely(!thread || thread->state != TW_BLOCKED || task == current))
		return;
	tw_write_begin(thread);
	tw_state_wake(thread, tw_throttled_group(task));
	thread->cause = TW_QUEUED;
	thread->cpu = task_cpu(task);
	if (tw_waits_end(thread, tw_clock(tw_this_cpu())) && !TW_SEES_WAKING)
		tw_wakeup_note_waker(thread);
	tw_write_end(thread);
}

#endif
