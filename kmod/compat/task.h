/* SPDX-License-Identifier: GPL-2.0 */
/* What a task_struct says, on any kernel. */
#ifndef TW_COMPAT_TASK_H
#define TW_COMPAT_TASK_H

#include <linux/cred.h>
#include <linux/hardirq.h>
#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif
#include <asm/irq_regs.h>

#ifndef KUIDT_INIT
#define __kuid_val(uid) (uid)
#define __kgid_val(gid) (gid)
#endif

#ifndef TASK_NOLOAD
#define TASK_NOLOAD 0
#endif
#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif
#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

/* Whether a wake-up has a tracepoint of its own in the waker. */
#ifdef HAVE_SCHED_WAKING
#define TW_SEES_WAKING true
#else
#define TW_SEES_WAKING false
#endif

/* Whether the tracepoint of a wake-up can run far from the waker. */
#if defined(HAVE_TASK_ON_RQ) && !defined(HAVE_SCHED_WAKING)
#define TW_WAKER_MAY_BE_REMOTE true
#else
#define TW_WAKER_MAY_BE_REMOTE false
#endif

/*
 * In an interrupt that has no handler of a device: whether it is the timer's.
 * IPIs wake tasks too, for irq_work and on RHEL 7 for others, but set no registers.
 */
static inline bool tw_in_timer_interrupt(void)
{
	return get_irq_regs();
}

static inline unsigned int tw_task_state(struct task_struct *task)
{
#ifdef HAVE_TASK_STATE_RENAMED
	return READ_ONCE(task->__state);
#else
	return task->state;
#endif
}

#ifdef HAVE_SWITCH_PREEMPT
/*
 * For the switch probe. From 5.8 on, and in RHEL 8, a waker on another CPU may
 * overwrite the state as soon as the task is off its queue. The scheduler has
 * noted by then, under the lock that is still held, whether the sleep is in D.
 */
static inline unsigned int tw_task_state_before_waking(struct task_struct *task)
{
	unsigned int state = tw_task_state(task);

	if (likely(state != TASK_WAKING))
		return state;
	return task->sched_contributes_to_load ? TASK_UNINTERRUPTIBLE : TASK_INTERRUPTIBLE;
}
#endif

static inline bool tw_task_runnable(struct task_struct *task)
{
#if defined(HAVE_SCHED_DELAYED)
	return task->on_rq && !task->se.sched_delayed;
#elif defined(HAVE_TASK_ON_RQ)
	return task->on_rq;
#else
	return task->se.on_rq;
#endif
}

static inline struct sched_entity *tw_entity_parent(struct sched_entity *se)
{
#ifdef CONFIG_FAIR_GROUP_SCHED
	return se->parent;
#else
	return NULL;
#endif
}

/*
 * Whether a CPU quota stops each task by itself, and marks it. The task's group
 * then says nothing: it is queued for as long as any member is in the kernel.
 */
#ifdef HAVE_TASK_THROTTLED
#define TW_THROTTLES_TASKS true
#define tw_task_marked_throttled(task) ((task)->throttled)
#else
#define TW_THROTTLES_TASKS false
#define tw_task_marked_throttled(task) false
#endif

/* It grows with each exec. RHEL 8 keeps it in an annex, which is freed with the task. */
static inline u32 tw_task_exec_id(struct task_struct *task)
{
#ifdef HAVE_EXEC_ID_IN_ANNEX
	return task->task_struct_rh->self_exec_id;
#else
	return task->self_exec_id;
#endif
}

/* Whether the task never runs in user mode. */
static inline bool tw_task_is_kernel(struct task_struct *task)
{
	return task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER);
}

/* Whether its current call has i386's numbers and registers. */
static inline bool tw_task_in_ia32_call(struct task_struct *task)
{
	return task_thread_info(task)->status & TS_COMPAT;
}

static inline bool tw_in_ia32_call(void)
{
	return current_thread_info()->status & TS_COMPAT;
}

/*
 * While a 32-bit call runs, RHEL may keep only part of its registers. The place
 * of bx then holds the return address into the entry code.
 */
static inline bool tw_regs_have_bx(const struct pt_regs *regs)
{
	return regs->bx < __START_KERNEL_map;
}

/* For a task that has an mm. Under rcu_read_lock(), or with interrupts off. */
static inline bool tw_task_dumpable(struct task_struct *task)
{
#ifdef HAVE_EXEC_STATE
	return READ_ONCE(rcu_dereference_raw(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
#else
	/* A word, or from 6.18 a bitmap. The low two bits are PR_GET_DUMPABLE's value. */
	return (*(unsigned long *)&task->mm->flags & 3) == 1;
#endif
}

static inline u64 tw_task_stime_ns(struct task_struct *task)
{
#ifdef cputime_to_jiffies
	return (u64)cputime_to_jiffies(task->stime) * TICK_NSEC;
#else
	return task->stime;
#endif
}

/* Bytes of storage, as in /proc/PID/io. Only the task itself adds to them. */
struct tw_io {
	u64 read, write, cancelled;
};

static inline void tw_task_io(struct task_struct *task, struct tw_io *io)
{
#ifdef CONFIG_TASK_IO_ACCOUNTING
	io->read = READ_ONCE(task->ioac.read_bytes);
	io->write = READ_ONCE(task->ioac.write_bytes);
	io->cancelled = READ_ONCE(task->ioac.cancelled_write_bytes);
#else
	memset(io, 0, sizeof(*io));
#endif
}

/*
 * RHEL 6 reports faults under pagefault_disable(), ours among them. Kernels
 * that count preemption do not, and there a perf handler is always atomic.
 */
static inline bool tw_fault_is_atomic(void)
{
#ifdef CONFIG_PREEMPT_COUNT
	return in_interrupt();
#else
	return in_atomic();
#endif
}

/* The next number in use in the first pid namespace, or PID_MAX_LIMIT. */
static inline int tw_next_pid(int pid)
{
#ifdef PIDNS_ADDING
	bool found;

	pid++;
	rcu_read_lock();
	found = idr_get_next(&init_pid_ns.idr, &pid);
	rcu_read_unlock();
	return found ? pid : PID_MAX_LIMIT;
#else
	/* A bitmap, whose pages are added as needed and never freed. */
	const int bits = PAGE_SIZE * BITS_PER_BYTE;

	for (pid++; pid < PID_MAX_LIMIT; pid += bits - pid % bits) {
		void *page = READ_ONCE(init_pid_ns.pidmap[pid / bits].page);
		int bit = page ? find_next_bit(page, bits, pid % bits) : bits;

		if (bit < bits)
			return pid - pid % bits + bit;
	}
	return PID_MAX_LIMIT;
#endif
}

/* Only where the kernel forgets some children (see probes/syscalls.c). */
static inline void tw_task_trace_syscalls(struct task_struct *task)
{
#ifndef HAVE_SYSCALL_FLAG_AT_FORK
	set_tsk_thread_flag(task, TIF_SYSCALL_TRACEPOINT);
#endif
}

/*
 * Likewise, take the flag from a new child if its parent, which is current, has
 * lost it. Another tracer may be flagging all tasks just now, the parent first.
 */
static inline void tw_task_trace_syscalls_like_parent(struct task_struct *child)
{
#ifndef HAVE_SYSCALL_FLAG_AT_FORK
	if (!test_thread_flag(TIF_SYSCALL_TRACEPOINT) &&
	    test_and_clear_tsk_thread_flag(child, TIF_SYSCALL_TRACEPOINT) &&
	    test_thread_flag(TIF_SYSCALL_TRACEPOINT))
		tw_task_trace_syscalls(child);
#endif
}

#endif
