/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes tell the core. The hottest are in syscall.h, switch.h and softirq.h. */
#ifndef TW_EVENTS_H
#define TW_EVENTS_H

#include <linux/ptrace.h>

#include "core/totals.h"

void tw_event_waking(struct task_struct *task);
void tw_event_wakeup(struct task_struct *task);
void tw_event_fork(struct task_struct *child);

void tw_event_signal(struct task_struct *task, int signal, bool from_kernel);
void tw_event_exit(void);

/* A device's name must last until the exit. A softirq needs none. */
void tw_event_irq_enter(enum tw_ledger_state state, unsigned int number,
			const char *name);
void tw_event_irq_exit(void);
/*
 * If a quiet softirq (softirq.h) is running, put the thread into its state as of its
 * start. For an event in an interrupt, with interrupts off, before it uses that state.
 */
void tw_softirq_surface(void);
/* Padded with zeros to TASK_COMM_LEN. */
const char *tw_softirq_name(unsigned int vector);

void tw_event_fault_enter(unsigned long address);
void tw_event_fault_exit(bool major);

void tw_event_disk(dev_t dev, enum tw_disk_op op, unsigned int requests,
		   unsigned int bytes);

void tw_event_tick(struct pt_regs *regs);

#endif
