// SPDX-License-Identifier: GPL-2.0
#include "core/clock.h"
#include "core/faults.h"
#include "core/identity.h"
#include "core/view_waiting.h"
#include "core/waits.h"

/* How often a copy is tried before the thread is taken to be too busy to wait. */
#define TRIES 4

static void copy_earlier_waits(struct tw_thread *thread, struct tw_waiting *waiting)
{
	unsigned int pending = min_t(unsigned int, READ_ONCE(thread->pending), TW_PENDING_WAITS);

	waiting->has_woken = READ_ONCE(thread->woken_calls);
	if (waiting->has_woken) {
		waiting->waits[0] = thread->woken.wait;
		waiting->woken_call = thread->woken.call;
		waiting->woken_target = thread->woken.target;
	}
	memcpy(waiting->waits + waiting->has_woken, thread->waits,
	       pending * sizeof(*thread->waits));
	waiting->count = waiting->has_woken + pending;
	waiting->call = pending ? tw_waits_pending_call(thread) : thread->call;
}

/* The wait in progress, or one that has ended but has no stack yet. */
static void copy_current_wait(struct tw_thread *thread, struct tw_waiting *waiting,
			      u64 now)
{
	struct tw_wait *wait = &waiting->waits[waiting->count];

	waiting->has_open = thread->state == TW_BLOCKED;
	wait->span = thread->due;
	if (waiting->has_open) {
		wait->span.ns = tw_read_age(thread, now);
		wait->span.count = wait->span.ns >= TW_LONG_WAIT_NS;
		wait->span.early = thread->early_wait;
	}
	waiting->has_current = wait->span.count;
	if (!waiting->has_current)
		return;
	wait->sleep = thread->sleep;
	tw_stack_of_sleeper(&wait->stack, thread->task);
	waiting->current_call = tw_waits_call(thread, thread->task);
	waiting->count++;
}

/* Returns the task, for comparing only, or NULL if the thread was too busy. */
static struct task_struct *copy_waiting(struct tw_thread *thread,
					struct tw_waiting *waiting,
					struct tw_call_site *site)
{
	struct task_struct *task;
	u64 now = tw_clock_read();
	unsigned int seq;

	/* This keeps the task from dying, for as long as one unwinding takes. */
	raw_spin_lock_irq(&thread->task_lock);
	seq = tw_read_begin(thread);
	task = thread->task;
	if (task) {
		copy_earlier_waits(thread, waiting);
		waiting->fault_address = thread->fault_address;
		copy_current_wait(thread, waiting, now);
		waiting->saved = thread->saved;
		site->start = thread->call_start;
		site->call = waiting->call;
		if (thread->call == TW_CALL_NONE && waiting->has_current)
			site->call = waiting->current_call;
		waiting->target_call = site->call;
		tw_call_args(site->call, task_pt_regs(task),
			     waiting->saved.first_arg, site->args);
	}
	if (!tw_read_was_whole(thread, seq))
		task = NULL;
	raw_spin_unlock_irq(&thread->task_lock);
	return task;
}

static bool still_owned_by(struct task_struct *task, const struct tw_owner *owner)
{
	struct tw_identity id;

	tw_identity_read(&id, task);
	return !memcmp(&id.owner, owner, sizeof(*owner));
}

void tw_view_waiting(struct tw_thread *thread, struct tw_waiting *waiting,
		     bool check_owner, bool with_target)
{
	struct tw_call_site site = { .saved = &waiting->saved, .in_progress = true };
	struct task_struct *seen = NULL, *task;
	int i;

	for (i = 0; i < TRIES && !seen; i++)
		seen = copy_waiting(thread, waiting, &site);
	if (!seen)
		waiting->count = 0;
	if (!waiting->count)
		return;
	if (!check_owner && !with_target)
		return;
	memset(&waiting->target, 0, sizeof(waiting->target));

	/* These locks are not for interrupts-off code, so find the task anew. */
	rcu_read_lock();
	task = pid_task(find_pid_ns(thread->tid, &init_pid_ns), PIDTYPE_PID);
	if (task == seen) {
		task_lock(task);
		/* A sibling may have made it private while it slept. */
		if (check_owner && task->mm && !still_owned_by(task, &thread->record.owner))
			waiting->count = 0;
		else if (with_target && site.call == TW_CALL_FAULT)
			tw_fault_target(&waiting->target, task, waiting->fault_address);
		else if (with_target)
			tw_target_resolve(&waiting->target, task, &site);
		task_unlock(task);
	}
	rcu_read_unlock();
}
