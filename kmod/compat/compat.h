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

/* The walker of frame pointers in unwind.c knows only the stacks of RHEL 6 and 7. */
#if defined(HAVE_TRACEPOINT_OBJECTS) && \
	!defined(CONFIG_UNWINDER_ORC) && !defined(CONFIG_UNWINDER_FRAME_POINTER)
#error "after RHEL 7, taskwhy needs the ORC or frame-pointer unwinder of Linux 4.14 or later"
#endif

#ifdef HAVE_HEX_HEADER
#include <linux/hex.h>
#endif

#ifdef HAVE_SCHED_HEADERS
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

/* One instruction. RHEL 6 has __this_cpu_read() too, but it takes three. */
#if defined(raw_cpu_read)
#define tw_raw_cpu_read(name) raw_cpu_read(name)
#elif defined(percpu_read)
#define tw_raw_cpu_read(name) percpu_read(name)
#else
#define tw_raw_cpu_read(name) __this_cpu_read(name)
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

/* A grace period for probes. They use records only with preemption off. */
#ifndef HAVE_RCU_SCHED
#define tw_call_rcu call_rcu
#define tw_rcu_barrier rcu_barrier
#define tw_synchronize_rcu synchronize_rcu
#else
#define tw_call_rcu call_rcu_sched
#define tw_rcu_barrier rcu_barrier_sched
#define tw_synchronize_rcu synchronize_sched
#endif

#if !defined(HAVE_LOCAL_CLOCK) && !defined(HAVE_SCHED_HEADERS)
#define local_clock() cpu_clock(raw_smp_processor_id())
#endif

/* CLOCK_MONOTONIC_RAW. Like ktime_get(), it is not for probes. */
static inline u64 tw_monotonic_raw_ns(void)
{
#ifdef HAVE_KTIME_RAW_NS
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
