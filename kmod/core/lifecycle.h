/* SPDX-License-Identifier: GPL-2.0 */
/* How a thread's record begins, moves and ends. All with interrupts off. */
#ifndef TW_LIFECYCLE_H
#define TW_LIFECYCLE_H

#include "compat/task.h"
#include "core/clock.h"
#include "core/index.h"
#include "core/tags.h"
#include "core/tree.h"

/* A record for a new task, or for one that is not running. NULL if refused. */
struct tw_thread *tw_thread_fork(struct tw_cpu *cpu, struct task_struct *child);
struct tw_thread *tw_thread_adopt(struct task_struct *task,
				  const struct tw_identity *id, u64 now,
				  bool early);

/*
 * Set cpu->thread for a task that has no record and runs here, or is about to:
 * to a new record or, failing that, to the CPU's overflow record.
 */
void tw_thread_seat(struct tw_cpu *cpu, struct task_struct *task, u64 now,
		    bool early);

/* Stop the clock of the running thread's record, and give the record up. */
void tw_thread_end(struct tw_thread *thread, enum tw_ledger_state how, u64 now);
/* End any record of a dead task that last ran under the overflow record. */
void tw_thread_end_stray(struct task_struct *task);

/*
 * Catch up with the current task's name, owner, program, cgroups and tag. This
 * can change cpu->thread, so it must not interrupt another probe.
 */
void tw_thread_refresh(struct tw_cpu *cpu, u64 now);

/* A quick test of whether tw_thread_refresh() could find a change. */
static inline bool tw_thread_stale(struct tw_thread *thread,
				   struct task_struct *task)
{
	return thread->cred != (__force const struct cred *)task->real_cred ||
	       thread->cgroups != tw_task_cgroups(task) ||
	       thread->exec_id != tw_task_exec_id(task) ||
	       thread->tags_epoch != READ_ONCE(tw_tags_epoch) ||
	       thread->record.comm_words[0] != *(u64 *)task->comm ||
	       thread->record.comm_words[1] != *((u64 *)task->comm + 1) ||
	       (task->mm && unlikely(!tw_task_dumpable(task)) && !thread->record.owner.private);
}

#endif
