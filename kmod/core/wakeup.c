// SPDX-License-Identifier: GPL-2.0
/* Wake-ups: the end of a sleep, and who ended it. */
#include <linux/interrupt.h>

#include "core/classes.h"
#include "core/events.h"
#include "core/lifecycle.h"
#include "core/state.h"
#include "core/waits.h"

/* In an interrupt, the running task is a bystander. */
static noinline void note_waker(struct tw_cpu *cpu, struct tw_thread *thread)
{
	struct tw_peer *waker = &thread->waker;
	struct tw_nesting *handler = NULL;

	if (likely(!cpu->depth && !hardirq_count() && cpu->thread)) {
		*waker = cpu->thread->self;
		thread->waker_tid = cpu->thread->tid;
		return;
	}
	memset(waker, 0, sizeof(*waker));
	thread->waker_tid = 0;
	if (cpu->depth && cpu->depth <= TW_MAX_NESTING)
		handler = &cpu->bulk->nesting[cpu->depth - 1];

	if (hardirq_count() && !(handler && handler->state == TW_IRQ)) {
		if (tw_in_timer_interrupt())
			waker->kind = TW_PEER_TIMER;
	} else if (!handler) {
		return;
	} else if (handler->state == TW_IRQ) {
		waker->kind = TW_PEER_IRQ;
		tw_copy_comm(waker->comm, handler->name);
	} else if (handler->vector == TIMER_SOFTIRQ || handler->vector == HRTIMER_SOFTIRQ) {
		waker->kind = TW_PEER_TIMER;
	} else {
		waker->kind = TW_PEER_SOFTIRQ;
		memcpy(waker->comm, tw_softirq_name(handler->vector), TASK_COMM_LEN);
	}
}

/* The task may still be on its way off a CPU, so only its waker may be noted. */
void tw_event_waking(struct task_struct *task)
{
	struct tw_thread *thread = tw_index_find(task);

	if (likely(thread))
		note_waker(tw_this_cpu(), thread);
}

void tw_event_wakeup(struct task_struct *task)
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
		note_waker(tw_this_cpu(), thread);
	tw_write_end(thread);
}

void tw_event_fork(struct task_struct *child)
{
	tw_thread_fork(tw_this_cpu(), child);
}
