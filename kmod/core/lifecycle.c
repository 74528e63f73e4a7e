// SPDX-License-Identifier: GPL-2.0
#include "core/blame.h"
#include "core/calls.h"
#include "core/ledger.h"
#include "core/lifecycle.h"
#include "core/pool.h"
#include "core/rows.h"
#include "core/state.h"
#include "core/waits.h"
#include "params.h"

/* A record that nobody else can see yet. The caller sets its state. */
static struct tw_thread *prepare(struct task_struct *task,
				 const struct tw_identity *id, u64 now)
{
	struct tw_quota *quota = tw_quota_of(id->owner.uid);
	struct tw_thread *thread = tw_pool_get(TW_POOL_THREADS, quota);
	struct tw_record *record;

	if (!thread)
		return NULL;
	memset(thread, 0, offsetof(struct tw_thread, waits));
	record = &thread->record;
	record->kind = TW_THREAD;
	record->quota = quota;
	record->owner = id->owner;
	record->tag = id->tag;
	record->pid = task->tgid;
	record->kernel = tw_task_is_kernel(task);
	record->totals[TW_THREADS] = 1;
	memcpy(record->comm, task->comm, TASK_COMM_LEN);

	thread->task = task;
	raw_spin_lock_init(&thread->task_lock);
	thread->tid = task->pid;
	thread->start = now;
	thread->last = now;
	thread->on_cpu_since = now;
	thread->call = TW_CALL_NONE;
	thread->interrupted_call = TW_CALL_NONE;
	thread->softirq_row = &record->spills[TW_SPILL_CALLS];
	thread->cause = TW_QUEUED;
	thread->cpu = task_cpu(task);
	thread->ran_on = thread->cpu;
	thread->cred = id->cred;
	thread->cgroups = id->descent.cgroups;
	thread->cgroups_stamp = id->descent.cgroups_stamp;
	thread->exec_id = id->exec_id;
	thread->tags_epoch = id->tags_epoch;
	tw_args_init(&thread->saved);
	tw_ledger_rebase(thread, task);

	thread->self.kind = task->flags & PF_KTHREAD ? TW_PEER_KTHREAD :
						       TW_PEER_TASK;
	thread->self.pid = task->tgid;
	thread->self.owner = id->owner;
	thread->self.cgroups = id->descent.origin.cgroups;
	memcpy(thread->self.comm, id->comm, TASK_COMM_LEN);
	return thread;
}

static struct tw_thread *publish(struct tw_thread *thread,
				 const struct tw_identity *id,
				 struct tw_thread *replaces)
{
	if (tw_index_insert(thread, id, replaces))
		return thread;
	tw_rows_free(&thread->record);
	tw_pool_put(TW_POOL_THREADS, thread->record.quota, thread);
	return NULL;
}

struct tw_thread *tw_thread_fork(struct tw_cpu *cpu, struct task_struct *child)
{
	struct tw_thread *parent = cpu->thread, *thread;
	struct tw_identity id;

	if (parent && parent->record.kind == TW_THREAD)
		tw_identity_inherit(&id, child, parent);
	else
		tw_identity_of_stranger(&id, child);
	thread = prepare(child, &id, tw_clock(cpu));
	if (!thread)
		return NULL;
	tw_state_init_forked(thread);
	thread->ran_on = -1;
	return publish(thread, &id, NULL);
}

/*
 * The task's run queue is not locked, so its state may be out of date by the
 * time that the record is visible. The next switch puts that right.
 */
struct tw_thread *tw_thread_adopt(struct task_struct *task,
				  const struct tw_identity *id, u64 now,
				  bool early)
{
	struct tw_thread *thread = prepare(task, id, now);

	if (!thread)
		return NULL;
	thread->record.early = early;
	tw_state_init_off_cpu(thread, task);
	return publish(thread, id, NULL);
}

/* Run the task under the overflow record, whose clock stands still while it is vacant. */
static void use_overflow(struct tw_cpu *cpu, struct task_struct *task, u64 now)
{
	struct tw_thread *thread = &cpu->bulk->overflow;

	tw_write_begin(thread);
	thread->start += now - thread->last;
	thread->last = now;
	thread->on_cpu_since = now;
	thread->interrupted_call = TW_CALL_NONE;
	tw_args_init(&thread->saved);
	tw_ledger_rebase(thread, task);
	tw_state_init_running(thread, task);
	tw_write_end(thread);
	cpu->thread = thread;
}

void tw_thread_seat(struct tw_cpu *cpu, struct task_struct *task, u64 now,
		    bool early)
{
	struct tw_thread *thread = NULL;
	struct tw_identity id;

	if (!tw_just_refused(cpu->bulk->refused_at)) {
		tw_identity_of_stranger(&id, task);
		thread = prepare(task, &id, now);
		if (thread) {
			thread->record.early = early;
			tw_state_init_running(thread, task);
			thread = publish(thread, &id, NULL);
		}
		if (!thread && !task->exit_state)
			cpu->bulk->refused_at = jiffies;
	}
	if (thread)
		cpu->thread = thread;
	else
		use_overflow(cpu, task, now);
}

static void stop(struct tw_thread *thread, enum tw_ledger_state how)
{
	tw_state_abandon(thread, how);
	if (how == TW_VACANT)
		return;
	tw_waits_finish(thread);
	tw_blame_flush(thread);
	thread->record.totals[TW_WALL_NS] = thread->last - thread->start;
}

void tw_thread_end(struct tw_thread *thread, enum tw_ledger_state how, u64 now)
{
	if (thread->record.kind == TW_OVERFLOW)
		how = TW_VACANT;
	tw_write_begin(thread);
	tw_ledger_close_running(thread, now);
	tw_ledger_count_node(thread);
	tw_ledger_mirror(thread, current, thread->record.totals);
	stop(thread, how);
	tw_write_end(thread);
	if (how != TW_VACANT)
		tw_index_retire(thread);
}

void tw_thread_end_stray(struct task_struct *task)
{
	struct tw_thread *thread;

	/* The lock waits for an insertion that has seen the task alive. */
	raw_spin_lock(tw_index_lock(task));
	thread = tw_index_find(task);
	raw_spin_unlock(tw_index_lock(task));
	if (!thread)
		return;
	tw_write_begin(thread);
	/* The overflow record has had its faults and bytes. */
	stop(thread, TW_EXITED);
	tw_write_end(thread);
	tw_index_retire(thread);
}

/* The new record goes on with the call or fault that the old one was in. */
static void carry_over(struct tw_thread *new, struct tw_thread *old)
{
	tw_state_init_moved(new, old);
	if (new->exec_id == old->exec_id)
		new->interrupted_call = old->interrupted_call;
	if (!old->row)
		return;
	new->call = old->call;
	new->row = tw_row_get(&new->record, new->call);
	new->call_start = new->last;
	new->exit_work = old->exit_work;
	new->saved = old->saved;
}

static void move(struct tw_cpu *cpu, const struct tw_identity *id, u64 now)
{
	struct tw_thread *old = cpu->thread, *new;

	now = max(now, old->last);
	tw_write_begin(old);
	tw_ledger_close_running(old, now);
	tw_write_end(old);
	new = prepare(current, id, now);
	if (new) {
		carry_over(new, old);
		/* In the switch probe, the kernel has counted that switch. */
		new->base_nvcsw = old->base_nvcsw + old->record.totals[TW_VOLUNTARY];
		new->base_nivcsw = old->base_nivcsw +
				   old->record.totals[TW_INVOLUNTARY];
		new = publish(new, id, old);
	}
	if (new)
		tw_state_hand_over_fault(old);
	tw_thread_end(old, TW_MOVED, now);
	if (new)
		cpu->thread = new;
	else
		use_overflow(cpu, current, now);
}

static void rename(struct tw_thread *thread)
{
	struct tw_group *process = thread->record.into;

	tw_write_begin(thread);
	memcpy(thread->record.comm, current->comm, TASK_COMM_LEN);
	tw_write_end(thread);
	if (thread->tid != thread->record.pid)
		return;
	tw_copy_comm(thread->self.comm, thread->record.comm);
	raw_spin_lock(&process->lock);
	memcpy(process->record.comm, thread->self.comm, TASK_COMM_LEN);
	raw_spin_unlock(&process->lock);
}

void tw_thread_refresh(struct tw_cpu *cpu, u64 now)
{
	struct tw_thread *thread = cpu->thread;
	struct tw_identity id;

	/* Halfway through exec, it is neither the old program nor the new. */
	if (!thread || thread->record.kind != TW_THREAD || current->in_execve)
		return;
	if (!(current->flags & PF_EXITING)) {
		tw_identity_inherit(&id, current, thread);
		if (tw_identity_differs(&id, thread)) {
			move(cpu, &id, now);
			return;
		}
		thread->cred = id.cred;
		WRITE_ONCE(thread->cgroups, id.descent.cgroups);
		WRITE_ONCE(thread->cgroups_stamp, id.descent.cgroups_stamp);
		thread->tags_epoch = id.tags_epoch;
	}
	if (memcmp(thread->record.comm, current->comm, TASK_COMM_LEN))
		rename(thread);
}
