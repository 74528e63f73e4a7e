/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's state. Only this file and state.c set it, and the two states that a
 * thread goes back to: resume and before_fault. The caller is the record's
 * writer, and has closed the open interval (ledger.h) if the old state is to get
 * that time. "Running" is any state from USER to SOFTIRQ.
 *
 * tw_state_...      from               to                    when
 * init_forked       -                  RUNQUEUE              a fork
 * init_off_cpu      -                  RUNQUEUE, BLOCKED     the load finds a task
 * init_running      -, VACANT          USER, SYSCALL, KERNEL a task runs with no record
 * init_moved        -                  the old record's      a new program, owner or tag
 * init_vacant       -                  VACANT                an overflow record is made
 *
 * enter_call        USER               SYSCALL
 * join_call         USER               SYSCALL               its entry had no event
 * leave_call        SYSCALL, FAULT     USER
 *                   any off a CPU      USER                  in place of resume; untimed.h
 * enter_fault       USER to KERNEL     FAULT
 * leave_fault       FAULT              before_fault
 * hand_over_fault   FAULT              KERNEL                the thread has a new record
 * enter_handler     running            IRQ, SOFTIRQ
 * leave_handler     IRQ, SOFTIRQ       what was interrupted
 * begin_exit        USER, SYSCALL      KERNEL                exit(), or a fatal signal
 *
 * leave_cpu         running            the same, as resume   a switch, before the next two
 * preempt           running            RUNQUEUE
 * block             running            BLOCKED
 * wake              BLOCKED            RUNQUEUE, THROTTLED
 * throttle          RUNQUEUE           THROTTLED             its cgroup is out of quota
 * resume            any off a CPU      resume                a switch to it, or its last
 *
 * abandon           running            USER                  an end had no event
 *                   any                EXITED, MOVED, VACANT the record's clock stops
 */
#ifndef TW_STATE_H
#define TW_STATE_H

#include "compat/task.h"
#include "core/calls.h"
#include "core/rows.h"
#include "core/thread.h"

void tw_state_init_forked(struct tw_thread *thread);
void tw_state_init_off_cpu(struct tw_thread *thread, struct task_struct *task);
void tw_state_init_running(struct tw_thread *thread, struct task_struct *task);
void tw_state_init_moved(struct tw_thread *new, struct tw_thread *old);
void tw_state_init_vacant(struct tw_thread *thread);

/* A fault that goes on in the thread's new record is not unfinished in the old. */
void tw_state_hand_over_fault(struct tw_thread *old);

/* Give up on any call or fault, whose end will not be seen, and go to @state. */
void tw_state_abandon(struct tw_thread *thread, enum tw_ledger_state state);

/* Take up a call that is under way. It gets the time from now on, but is not counted. */
static inline void tw_state_join_call(struct tw_thread *thread, unsigned int call)
{
	thread->call = call;
	thread->row = tw_row_get(&thread->record, call);
	thread->call_start = thread->last;
	/* It may be one that changes who the task is. */
	thread->exit_work |= TW_EXIT_JOINED;
	thread->state = TW_SYSCALL;
}

static inline void tw_state_enter_call(struct tw_thread *thread)
{
	thread->state = TW_SYSCALL;
}

static inline void tw_state_leave_call(struct tw_thread *thread)
{
	thread->row = NULL;
	/* One store, which also leaves the next exit no work. */
	thread->state_exit_and_call = TW_USER | TW_EXIT_QUICK << 8 | TW_CALL_NONE << 16;
}

static inline void tw_state_enter_fault(struct tw_thread *thread)
{
	if (thread->state == TW_FAULT)
		thread->record.totals[TW_UNFINISHED]++;
	else
		thread->before_fault = thread->state;
	thread->state = TW_FAULT;
}

static inline void tw_state_leave_fault(struct tw_thread *thread)
{
	thread->state = thread->before_fault;
}

/* @handler is TW_IRQ or TW_SOFTIRQ. The caller keeps the interrupted state. */
static inline void tw_state_enter_handler(struct tw_thread *thread, u8 handler)
{
	thread->state = handler;
}

static inline void tw_state_leave_handler(struct tw_thread *thread, u8 interrupted)
{
	thread->state = interrupted;
}

static inline void tw_state_begin_exit(struct tw_thread *thread)
{
	thread->state = TW_KERNEL;
}

static inline void tw_state_leave_cpu(struct tw_thread *thread)
{
	thread->resume = thread->state;
}

static inline void tw_state_preempt(struct tw_thread *thread)
{
	thread->state = TW_RUNQUEUE;
}

/* The letter that ps shows for a task's state. */
static inline char tw_sleep_of(unsigned int state)
{
	if (likely(state == TASK_INTERRUPTIBLE))
		return 'S';
	if (state & (__TASK_STOPPED | __TASK_TRACED))
		return 'T';
	return (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) ==
	       TASK_UNINTERRUPTIBLE ? 'D' : 'S';
}

static inline void tw_state_block(struct tw_thread *thread, unsigned int task_state)
{
	thread->state = TW_BLOCKED;
	thread->sleep = tw_sleep_of(task_state);
}

static inline void tw_state_wake(struct tw_thread *thread, bool throttled)
{
	thread->state = throttled ? TW_THROTTLED : TW_RUNQUEUE;
}

static inline void tw_state_throttle(struct tw_thread *thread)
{
	thread->state = TW_THROTTLED;
}

static inline void tw_state_resume(struct tw_thread *thread)
{
	thread->state = thread->resume;
}

#endif
