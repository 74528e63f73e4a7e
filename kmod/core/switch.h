/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hot path of a switch: why one thread leaves the CPU, and whom the next has waited
 * for. Whatever is rare is in switch.c. Interrupts are off, and the run queue is locked.
 */
#ifndef TW_SWITCH_H
#define TW_SWITCH_H

#include "core/adopt.h"
#include "core/blame.h"
#include "core/calls.h"
#include "core/classes.h"
#include "core/events.h"
#include "core/ledger.h"
#include "core/lifecycle.h"
#include "core/state.h"
#include "core/untimed.h"

/* A task that takes the CPU this soon after it woke took it by waking. */
#define TW_JUST_WOKEN_NS NSEC_PER_MSEC

bool tw_is_migration_thread(struct task_struct *task);
/* The running thread has to leave the CPU, as @group is out of quota. In a write. */
void tw_switch_throttle(struct tw_cpu *cpu, struct sched_entity *group);
/* It leaves the CPU, though a signal or a wake-up has cancelled its sleep. In a write. */
void tw_switch_stay_runnable(struct tw_cpu *cpu, struct task_struct *prev);
/* All that is done for a @prev that is exiting, has changed, or has no record of its own. */
void tw_switch_out_slowly(struct task_struct *prev, unsigned int prev_state,
			  struct tw_thread *taker, struct task_struct *next, u64 now);
/* For a next thread that has changed CPUs, may have met a quota, or is in no queue. In a write. */
void tw_switch_end_queueing(struct tw_cpu *cpu, struct tw_thread *thread,
			    struct task_struct *task, u64 now);
/* For a next thread whose sleep is due a stack. In a write. */
void tw_switch_take_stack(struct tw_thread *thread, struct task_struct *task);

/* @taker is the record of @next, if it has one. */
static __always_inline enum tw_cause tw_switch_cause(struct tw_thread *thread,
						     struct task_struct *prev,
						     struct tw_thread *taker,
						     struct task_struct *next)
{
	unsigned long call = thread->call;

	/* With syscalls=0, no record is ever in a call. */
	if (call == TW_CALL_NONE && !tw_mode.timed)
		call = tw_call_in_progress(prev);
	if (unlikely(tw_call_sorts[call] == TW_SORT_YIELD))
		return TW_BY_YIELD;
	if (unlikely(tw_is_realtime(next))) {
		if (tw_is_migration_thread(next))
			return TW_BY_MIGRATION;
		if (next->prio < prev->prio)
			return TW_BY_REALTIME;
	}
	if (likely(taker && taker->cause == TW_QUEUED &&
		   (s64)(thread->last - taker->last) < TW_JUST_WOKEN_NS))
		return TW_BY_WAKEUP;
	return TW_BY_TIMESLICE;
}

/* The thread has had to leave the CPU. */
static __always_inline void tw_switch_preempt(struct tw_cpu *cpu, struct tw_thread *thread,
					      struct task_struct *prev, struct tw_thread *taker,
					      struct task_struct *next)
{
	struct sched_entity *group = tw_throttled_group(prev);
	unsigned long cause;

	tw_state_preempt(thread);
	if (unlikely(group)) {
		tw_switch_throttle(cpu, group);
		return;
	}
	cause = tw_switch_cause(thread, prev, taker, next);
	thread->cause = cause;
	thread->record.totals[TW_BY_CAUSE + cause]++;
	if (unlikely(thread->record.kind == TW_OVERFLOW))
		return;
	if (likely(taker))
		tw_blame_switch(thread, &taker->self, cause);
	else
		tw_blame_note(thread, next->pid ? &cpu->bulk->overflow.self : &tw_idle_peer, 1, 0);
	tw_blame_flush_if_due(thread);
}

/* In a write, with the interval on the CPU closed. */
static __always_inline void tw_switch_out(struct tw_cpu *cpu, struct tw_thread *thread,
					  struct task_struct *prev, unsigned int prev_state,
					  struct tw_thread *taker, struct task_struct *next)
{
	struct tw_record *record = &thread->record;
	u64 count;

	if (nr_online_nodes > 1)
		tw_ledger_count_node(thread);
	if (tw_mode.guessed)
		tw_untimed_switch_out(thread, prev);
	tw_state_leave_cpu(thread);

	/* The kernel has counted this switch already, as one or the other. */
	count = prev->nivcsw - thread->base_nivcsw;
	if (count != record->totals[TW_INVOLUNTARY]) {
		record->totals[TW_INVOLUNTARY] = count;
		if (likely(tw_task_runnable(prev) && prev_state != TASK_DEAD)) {
			tw_switch_preempt(cpu, thread, prev, taker, next);
			return;
		}
	} else {
		record->totals[TW_VOLUNTARY] = prev->nvcsw - thread->base_nvcsw;
		if (unlikely(tw_task_runnable(prev) && prev_state != TASK_DEAD)) {
			tw_switch_stay_runnable(cpu, prev);
			return;
		}
	}
	tw_state_block(thread, prev_state);
}

/* @state is the thread's: it is in a run queue, or throttled. */
static inline u64 tw_switch_close_queued(struct tw_thread *thread, unsigned int state, u64 now)
{
	u64 ns = tw_ledger_close(thread, state, now);

	if (thread->row)
		thread->row->runqueue_ns += ns;
	return ns;
}

static __always_inline void tw_switch_in(struct tw_cpu *cpu, struct tw_thread *thread,
					 struct task_struct *task, u64 now)
{
	tw_write_begin(thread);
	if (likely(thread->state == TW_RUNQUEUE && thread->cpu == cpu->id &&
		   cpu->throttled_at <= thread->last))
		tw_blame_wait(cpu, thread, tw_switch_close_queued(thread, TW_RUNQUEUE, now));
	else
		tw_switch_end_queueing(cpu, thread, task, now);
	thread->on_cpu_since = thread->last;
	tw_blame_flush_if_due(thread);
	if (unlikely(thread->due.count))
		tw_switch_take_stack(thread, task);
	if (unlikely(thread->ran_on != cpu->id)) {
		thread->record.totals[TW_MIGRATIONS] += thread->ran_on >= 0;
		thread->ran_on = cpu->id;
	}
	if (tw_mode.guessed)
		tw_untimed_switch_in(thread, task);
	else
		tw_state_resume(thread);
	tw_write_end(thread);
}

static __always_inline void tw_event_switch(struct task_struct *prev, unsigned int prev_state,
					    struct task_struct *next)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread, *taker;
	u64 now;

	if (unlikely(cpu->quiet_call.what))
		tw_surface_call();
	now = tw_clock(cpu);
	taker = likely(next->pid) ? tw_index_find(next) : NULL;
	thread = cpu->thread;

	/* An overflow record has no credentials, so it is stale for every task. */
	if (likely(thread && !(prev->flags & PF_EXITING) && !tw_thread_stale(thread, prev))) {
		tw_write_begin(thread);
		tw_ledger_close_running_quickly(thread, now);
		tw_switch_out(cpu, thread, prev, prev_state, taker, next);
		tw_write_end(thread);
	} else if (prev->pid) {
		tw_switch_out_slowly(prev, prev_state, taker, next, now);
	}

	cpu->thread = taker;
	cpu->depth = 0;
	cpu->quiet_softirq.what = 0;
	if (likely(taker)) {
		tw_switch_in(cpu, taker, next, now);
		tw_blame_hold(cpu, taker, now);
		return;
	}
	if (unlikely(next->pid))
		tw_thread_seat(cpu, next, now, !READ_ONCE(tw_all_adopted));
	tw_blame_hold(cpu, cpu->thread, now);
}

#endif
