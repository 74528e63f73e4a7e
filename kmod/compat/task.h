/* SPDX-License-Identifier: GPL-2.0 */
/* What a task_struct says, on any kernel. */
#ifndef TW_COMPAT_TASK_H
#define TW_COMPAT_TASK_H

#include <linux/cred.h>
#include <linux/hardirq.h>
#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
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

/* Whether the tracepoint of a wake-up can run far from the waker. */
#if defined(HAVE_TASK_ON_RQ) && !defined(HAVE_SCHED_WAKING)
#define TW_WAKER_MAY_BE_REMOTE true
#else
#define TW_WAKER_MAY_BE_REMOTE false
#endif

/*
 * In an interrupt that has no handler of a device: whether it is the timer's.
 * RHEL 7 also finishes others' wake-ups in an IPI, which sets no registers.
 */
static inline bool tw_in_timer_interrupt(void)
{
	return !TW_WAKER_MAY_BE_REMOTE || get_irq_regs();
}

static inline unsigned int tw_task_state(struct task_struct *task)
{
#ifdef HAVE_SWITCH_STATE
	return READ_ONCE(task->__state);
#else
	return task->state;
#endif
}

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

/*
 * While a 32-bit call runs, RHEL may keep only part of its registers. The place
 * of bx then holds the return address into the entry code.
 */
static inline bool tw_regs_have_bx(const struct pt_regs *regs)
{
	return regs->bx < __START_KERNEL_map;
}

/* The low two bits are the value of PR_GET_DUMPABLE. */
static inline bool tw_mm_dumpable(struct mm_struct *mm)
{
	return (mm->flags & 3) == 1;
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
#ifndef HAVE_TRACEPOINT_OBJECTS
	set_tsk_thread_flag(task, TIF_SYSCALL_TRACEPOINT);
#endif
}

/*
 * Likewise, take the flag from a new child if its parent, which is current, has
 * lost it. Another tracer may be flagging all tasks just now, the parent first.
 */
static inline void tw_task_trace_syscalls_like_parent(struct task_struct *child)
{
#ifndef HAVE_TRACEPOINT_OBJECTS
	if (!test_thread_flag(TIF_SYSCALL_TRACEPOINT) &&
	    test_and_clear_tsk_thread_flag(child, TIF_SYSCALL_TRACEPOINT) &&
	    test_thread_flag(TIF_SYSCALL_TRACEPOINT))
		tw_task_trace_syscalls(child);
#endif
}

#endif
