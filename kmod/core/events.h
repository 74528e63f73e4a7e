/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes tell the core, but for syscall.h, softirq.h, switch.h and wakeup.h. */
#ifndef TW_EVENTS_H
#define TW_EVENTS_H

#include <linux/ptrace.h>

#include "core/totals.h"

void tw_event_waking(struct task_struct *task);
void tw_event_fork(struct task_struct *child);

void tw_event_signal(struct task_struct *task, int signal, bool from_kernel);
void tw_event_exit(void);

/* A device's name must last until the exit. A softirq needs none. */
void tw_event_irq_enter(enum tw_ledger_state state, unsigned int number,
			const char *name);
void tw_event_irq_exit(void);
/* Padded with zeros to TASK_COMM_LEN. */
const char *tw_softirq_name(unsigned int vector);

/*
 * If a quiet call or softirq (quiet.h) is under way, put the running thread into its
 * state as of its start. An event does so before it uses that state, with interrupts
 * off and outside a write. One that cannot come in a softirq needs only
 * tw_surface_call(), which must not be called unless there is a quiet call.
 */
void tw_surface(void);
void tw_surface_call(void);

void tw_event_fault_enter(unsigned long address);
void tw_event_fault_exit(bool major);

void tw_event_disk(dev_t dev, enum tw_disk_op op, unsigned int requests,
		   unsigned int bytes);

void tw_event_tick(struct pt_regs *regs);

#endif
