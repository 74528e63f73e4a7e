// SPDX-License-Identifier: GPL-2.0
/* Who ended a sleep, and a new task's first wake-up. */
#include <linux/interrupt.h>

#include "core/events.h"
#include "core/wakeup.h"

static void name_softirq(struct tw_peer *waker, unsigned int vector)
{
	if (vector == TIMER_SOFTIRQ || vector == HRTIMER_SOFTIRQ) {
		waker->kind = TW_PEER_TIMER;
	} else {
		waker->kind = TW_PEER_SOFTIRQ;
		memcpy(waker->comm, tw_softirq_name(vector), TASK_COMM_LEN);
	}
}

/* In an interrupt, the running task is a bystander. */
void tw_wakeup_note_waker(struct tw_thread *thread)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_peer *waker = &thread->waker;
	unsigned int quiet = cpu->quiet_softirq.what;
	struct tw_nesting *handler = NULL;

	if (likely(!(cpu->depth | quiet) && !hardirq_count() && cpu->thread)) {
		*waker = cpu->thread->self;
		thread->waker_tid = cpu->thread->tid;
		return;
	}
	memset(waker, 0, sizeof(*waker));
	thread->waker_tid = 0;
	if (cpu->depth && cpu->depth <= TW_MAX_NESTING)
		handler = &cpu->bulk->nesting[cpu->depth - 1];

	if (handler && handler->state == TW_IRQ) {
		waker->kind = TW_PEER_IRQ;
		tw_copy_comm(waker->comm, handler->name);
	} else if (hardirq_count()) {
		if (tw_in_timer_interrupt())
			waker->kind = TW_PEER_TIMER;
	} else if (quiet) {
		name_softirq(waker, quiet - 1);
	} else if (handler) {
		name_softirq(waker, handler->vector);
	}
}

/* The task may still be on its way off a CPU, so only its waker may be noted. */
void tw_event_waking(struct task_struct *task)
{
	struct tw_thread *thread = tw_index_find(task);

	if (likely(thread))
		tw_wakeup_note_waker(thread);
}

void tw_event_fork(struct task_struct *child)
{
	tw_thread_fork(tw_this_cpu(), child);
}
