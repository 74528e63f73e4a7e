// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>

#include "core/clock.h"
#include "core/events.h"
#include "core/identity.h"
#include "core/ledger.h"
#include "core/view.h"

/* A copy is tried this often from here, then on the thread's CPU, and again. */
#define LOCAL_TRIES 4
#define ROUNDS 16

static atomic64_t torn;

void tw_view_name(struct tw_record *record, char *comm)
{
	struct tw_thread *thread;

	if (!tw_is_thread(record)) {
		raw_spin_lock_irq(&tw_group_of(record)->lock);
		tw_copy_comm(comm, record->comm);
		raw_spin_unlock_irq(&tw_group_of(record)->lock);
		return;
	}
	/* Another task may have renamed this one in its sleep. */
	thread = tw_thread_of(record);
	raw_spin_lock_irq(&thread->task_lock);
	tw_copy_comm(comm, thread->task && tw_task_exec_id(thread->task) == thread->exec_id ?
			   thread->task->comm : record->comm);
	raw_spin_unlock_irq(&thread->task_lock);
}

struct attempt {
	struct tw_thread *thread;
	struct tw_view *view;
	bool whole;
};

/* An overflow record has no task, and its clock stops at each switch. */
static void view_kernel_counts(struct tw_thread *thread, struct tw_view *view)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&thread->task_lock, flags);
	if (thread->task)
		tw_ledger_mirror(thread, thread->task, view->totals);
	raw_spin_unlock_irqrestore(&thread->task_lock, flags);
}

/* Whether the running thread's record is behind; quiet.h. The CPU may be another. */
static bool is_behind(struct tw_thread *thread, int id)
{
	struct tw_cpu *cpu = &per_cpu(tw_cpus, id);

	return READ_ONCE(cpu->thread) == thread &&
	       (READ_ONCE(cpu->quiet_call.what) || READ_ONCE(cpu->quiet_softirq.what));
}

static void try_copy(struct attempt *attempt)
{
	struct tw_thread *thread = attempt->thread;
	struct tw_view *view = attempt->view;
	u64 now = tw_clock_read();
	unsigned int seq = tw_read_begin(thread);

	memcpy(view->totals, thread->record.totals, sizeof(view->totals));
	view->state = thread->state;
	view->age_ns = view->state < TW_STATES ? tw_read_age(thread, now) : 0;
	view->totals[TW_WALL_NS] = thread->last - thread->start + view->age_ns;
	view->cpu = thread->cpu;
	view->sleep = thread->sleep;
	view->early_wait = thread->early_wait;
	view->call = thread->call;
	if (view->state == TW_BLOCKED && thread->resume == TW_FAULT)
		view->call = TW_CALL_FAULT;
	if (view->state < TW_STATES)
		view_kernel_counts(thread, view);
	attempt->whole = (view->state > TW_SOFTIRQ || !is_behind(thread, view->cpu)) &&
			 tw_read_was_whole(thread, seq);
}

static void copy_on_its_cpu(void *attempt)
{
	tw_surface();
	try_copy(attempt);
}

/*
 * A thread that does nothing but calls changes its record faster than another
 * CPU can copy it. Writers keep interrupts off, so an IPI finds it at rest. That
 * also brings up to date a record that is behind.
 */
static void view_thread(struct tw_thread *thread, struct tw_view *view)
{
	struct attempt attempt = { .thread = thread, .view = view };
	int round, i;

	for (round = 0; round < ROUNDS; round++) {
		for (i = 0; i < LOCAL_TRIES && !attempt.whole; i++)
			try_copy(&attempt);
		if (!attempt.whole)
			smp_call_function_single(READ_ONCE(thread->cpu), copy_on_its_cpu,
						 &attempt, 1);
		if (attempt.whole)
			return;
		/* Its waker is the writer, and may be a stalled virtual CPU. */
		if (round >= ROUNDS / 2)
			schedule_timeout_uninterruptible(1 << (round - ROUNDS / 2));
	}
	atomic64_inc(&torn);
}

void tw_view_record(struct tw_record *record, struct tw_view *view)
{
	struct tw_group *group;

	if (tw_is_thread(record)) {
		view_thread(tw_thread_of(record), view);
		view->ppid = record->into->ppid;
		return;
	}
	group = tw_group_of(record);
	memset(view, 0, sizeof(*view));
	view->ppid = READ_ONCE(group->ppid);
	raw_spin_lock_irq(&group->lock);
	memcpy(view->totals, record->totals, sizeof(view->totals));
	raw_spin_unlock_irq(&group->lock);
}

bool tw_view_has_faulted(struct tw_record *record)
{
	struct tw_thread *thread;
	bool faulted;

	if (!tw_is_thread(record))
		return false;
	thread = tw_thread_of(record);
	raw_spin_lock_irq(&thread->task_lock);
	faulted = thread->task && (READ_ONCE(thread->task->min_flt) != thread->base_min_flt ||
				   READ_ONCE(thread->task->maj_flt) != thread->base_maj_flt);
	raw_spin_unlock_irq(&thread->task_lock);
	return faulted;
}

u64 tw_view_torn(void)
{
	return atomic64_read(&torn);
}
