/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System calls while syscalls=auto has their probes off.
 *
 * On a CPU, a thread is then in the state USER, whatever it does. When the sampler
 * finds it in a call, that much of its time from then on goes to the row "untimed".
 *
 * A thread that leaves its CPU joins the call that its saved registers name, so
 * its waits go to that call. It leaves the call when it gets a CPU again. If the
 * probes have come on meanwhile it stays in the call, whose exit they will see.
 * So no sleeping thread needs to be visited when the mode changes.
 *
 * All but the last function run in the thread's writer, with interrupts off.
 */
#ifndef TW_UNTIMED_H
#define TW_UNTIMED_H

#include "core/thread.h"

/* In the switch probe, within a write: for current, and for the next task. */
void tw_untimed_switch_out(struct tw_thread *thread);
void tw_untimed_switch_in(struct tw_thread *thread, struct task_struct *task);

/* A sample that stands for @ns has found the running thread in @call. Not in a write. */
void tw_untimed_sample(struct tw_thread *thread, unsigned int call, u64 ns);

/*
 * Bring the threads that are on a CPU into the mode that has just been set. If
 * that is untimed, no syscall probe may be running any more. May sleep.
 */
void tw_untimed_convert_running(void);

#endif
