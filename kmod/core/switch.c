// SPDX-License-Identifier: GPL-2.0
/* All of a switch that is off the hot path. */
#include "core/origin.h"
#include "core/switch.h"
#include "core/waits.h"

bool tw_is_migration_thread(struct task_struct *task)
{
	return task->flags & PF_KTHREAD && !strncmp(task->comm, "migration/", 10);
}

static void note_throttling(struct tw_cpu *cpu, struct sched_entity *group)
{
	tw_state_throttle(cpu->thread);
	cpu->bulk->throttled = group;
	cpu->throttled_at = cpu->thread->last;
}

void tw_switch_throttle(struct tw_cpu *cpu, struct sched_entity *group)
{
	struct tw_thread *thread = cpu->thread;

	note_throttling(cpu, group);
	thread->cause = TW_BY_THROTTLE;
	thread->record.totals[TW_BY_CAUSE + TW_BY_THROTTLE]++;
	if (thread->record.kind != TW_OVERFLOW)
		tw_blame_throttle(thread, 1, 0);
}

void tw_switch_stay_runnable(struct tw_cpu *cpu, struct task_struct *prev)
{
	struct sched_entity *group = tw_throttled_group(prev);

	tw_state_preempt(cpu->thread);
	cpu->thread->cause = TW_QUEUED;
	if (group)
		note_throttling(cpu, group);
}

void tw_switch_out_slowly(struct task_struct *prev, unsigned int prev_state,
			  struct tw_thread *taker, struct task_struct *next, u64 now)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread = cpu->thread;
	bool recorded = thread && thread->record.kind == TW_THREAD, ends;

	if (thread) {
		if (tw_thread_stale(thread, prev))
			tw_thread_refresh(cpu, now);
		thread = cpu->thread;
		ends = prev_state == TASK_DEAD || thread->record.kind == TW_OVERFLOW;

		tw_write_begin(thread);
		tw_ledger_close_running(thread, now);
		if (prev->flags & PF_EXITING && thread->state == TW_USER)
			tw_state_begin_exit(thread);
		tw_switch_out(cpu, thread, prev, prev_state, taker, next);
		if (ends)
			tw_state_resume(thread);
		tw_write_end(thread);
		if (ends)
			tw_thread_end(thread, TW_EXITED, now);
	}
	if (prev_state == TASK_DEAD && !recorded)
		tw_thread_end_stray(prev);
}

void tw_switch_end_queueing(struct tw_cpu *cpu, struct tw_thread *thread,
			    struct task_struct *task, u64 now)
{
	u64 throttled_at = cpu->throttled_at, ns;
	struct tw_cpu *where = cpu;

	/* If it was pulled here, it did its waiting elsewhere. */
	if (thread->cpu != cpu->id && thread->cause != TW_BY_MIGRATION)
		where = &per_cpu(tw_cpus, thread->cpu);
	thread->cpu = cpu->id;

	/* Its wake-up can be missed while the module is loading. */
	if (thread->state == TW_BLOCKED) {
		tw_waits_end(thread, now);
		return;
	}
	/* Nothing tells a task in the queue that its group has been throttled. */
	if (!TW_THROTTLES_TASKS && throttled_at > thread->last &&
	    thread->state == TW_RUNQUEUE && tw_in_group(task, cpu->bulk->throttled)) {
		tw_blame_wait_slowly(thread, where,
				     tw_switch_close_queued(thread, TW_RUNQUEUE, throttled_at));
		tw_state_throttle(thread);
	}
	ns = tw_switch_close_queued(thread, thread->state, now);
	if (thread->state != TW_RUNQUEUE)
		tw_blame_throttle(thread, 0, ns);
	else if (where == cpu)
		tw_blame_wait(cpu, thread, ns);
	else
		tw_blame_wait_slowly(thread, where, ns);
}

void tw_switch_take_stack(struct tw_thread *thread, struct task_struct *task)
{
	if (thread->due.ns >= TW_ORIGIN_CHECK_NS)
		tw_origin_check(thread, task);
	tw_waits_take_stack(thread, task);
}
