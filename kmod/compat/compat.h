/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of every file. It lets the rest be written for a current
 * kernel: older ones get the missing names, or a tw_ wrapper where the name is
 * taken. The other headers here do the same for one subject each.
 */
#ifndef TW_COMPAT_H
#define TW_COMPAT_H

#include <tw_features.h>

#include <linux/hrtimer.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_HAVE_SYSCALL_TRACEPOINTS)
#error "taskwhy needs the scheduler and syscall tracepoints (RHEL 6 or later)"
#endif
#ifndef CONFIG_PERF_EVENTS
#error "taskwhy needs CONFIG_PERF_EVENTS"
#endif
#if defined(CONFIG_PREEMPT_RT) || defined(CONFIG_PREEMPT_RT_FULL)
#error "taskwhy cannot work on PREEMPT_RT, where its probes could sleep"
#endif
#if defined(HAVE_TRACEPOINT_OBJECTS) && !defined(HAVE_SWITCH_STATE)
#error "taskwhy supports RHEL 6, RHEL 7 and Linux 5.18 or later, not this kernel"
#endif

#ifdef HAVE_TRACEPOINT_OBJECTS
#include <linux/sched/clock.h>
#include <linux/sched/rt.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#elif !defined(MAX_RT_PRIO)
#include <linux/sched/rt.h>
#endif

/* gcc 4.4 takes RHEL 6's own through the stack. */
#if __GNUC__ == 4 && __GNUC_MINOR__ < 6
#undef READ_ONCE
#undef WRITE_ONCE
#endif

#ifndef READ_ONCE
#define READ_ONCE(x) ACCESS_ONCE(x)
#define WRITE_ONCE(x, value) (ACCESS_ONCE(x) = (value))
#endif

#ifdef raw_cpu_ptr
#define tw_raw_cpu_var(name) raw_cpu_ptr(&(name))
#else
#define tw_raw_cpu_var(name) (&__raw_get_cpu_var(name))
#endif

#ifndef list_next_entry
#define list_next_entry(pos, member) \
	list_entry((pos)->member.next, typeof(*(pos)), member)
#endif

/* Before 2.6.33 every spinlock was raw, and raw_spinlock_t something else. */
#ifdef raw_spin_lock_irqsave
#define tw_spinlock_t raw_spinlock_t
#else
#define tw_spinlock_t spinlock_t
#define raw_spin_lock_init spin_lock_init
#define raw_spin_lock spin_lock
#define raw_spin_trylock spin_trylock
#define raw_spin_unlock spin_unlock
#define raw_spin_lock_irq spin_lock_irq
#define raw_spin_unlock_irq spin_unlock_irq
#define raw_spin_lock_irqsave spin_lock_irqsave
#define raw_spin_unlock_irqrestore spin_unlock_irqrestore
#endif

/* In a kernel built for one CPU, even a lock that the interrupted code holds is free. */
#ifdef CONFIG_SMP
#define TW_TRYLOCK_SEES_INTERRUPTED true
#else
#define TW_TRYLOCK_SEES_INTERRUPTED false
#endif

/* A grace period for probes. RCU's flavours became one in 4.20. */
#ifdef HAVE_SWITCH_STATE
#define tw_call_rcu call_rcu
#define tw_rcu_barrier rcu_barrier
#else
#define tw_call_rcu call_rcu_sched
#define tw_rcu_barrier rcu_barrier_sched
#endif

#ifndef HAVE_LOCAL_CLOCK
#ifndef HAVE_TRACEPOINT_OBJECTS
#define local_clock() cpu_clock(raw_smp_processor_id())
#endif
#endif

/* CLOCK_MONOTONIC_RAW. Like ktime_get(), it is not for probes. */
static inline u64 tw_monotonic_raw_ns(void)
{
#ifdef HAVE_TRACEPOINT_OBJECTS
	return ktime_get_raw_ns();
#else
	struct timespec now;

	getrawmonotonic(&now);
	return timespec_to_ns(&now);
#endif
}

/* Its name has changed three times, and some forms are a paravirtual call. */
static inline u64 tw_rdtsc(void)
{
	unsigned long low, high;

	asm volatile("rdtsc" : "=a" (low), "=d" (high));
	return high << 32 | low;
}

#endif
