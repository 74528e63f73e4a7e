/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sources of events. A probe turns an event into a call on the core. It
 * runs with preemption off, and neither it nor the core may sleep, allocate,
 * print or, but for tw_fault_target(), wake a task.
 */
#ifndef TW_PROBES_H
#define TW_PROBES_H

#include "compat/perf.h"

int tw_sched_probes_start(void);
void tw_sched_probes_stop(void);

int tw_signal_probes_start(void);
void tw_signal_probes_stop(void);

int tw_irq_probes_start(void);
void tw_irq_probes_stop(void);

int tw_softirq_probes_start(void);
void tw_softirq_probes_stop(void);

int tw_block_probes_start(void);
void tw_block_probes_stop(void);

int tw_syscall_probes_start(void);
void tw_syscall_probes_stop(void);
/* With syscalls=auto, for one caller at a time. May sleep. A failure leaves them off. */
int tw_syscall_probes_switch(bool on);
void tw_syscall_probes_follow(struct task_struct *child);

int tw_counters_start(void);
void tw_counters_stop(void);
void tw_counters_mend(void);
unsigned int tw_counters_missed(void);

TW_PERF_HANDLER(tw_probe_fault, regs);
TW_PERF_HANDLER(tw_probe_minor_fault_done, regs);
TW_PERF_HANDLER(tw_probe_major_fault_done, regs);
TW_PERF_HANDLER(tw_probe_sample, regs);

#endif
