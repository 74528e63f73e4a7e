/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks of threads that sleep. The sampler looks at each thread about 100 times
 * a second: /proc tells where a sleeping one entered the kernel, and its stack holds
 * still to be copied. The thread is neither stopped nor slowed, however often it
 * switches, and a sleep that began long before is seen like any other.
 */
#ifndef TASKWHY_SLEEPERS_H
#define TASKWHY_SLEEPERS_H

#include "model/table.h"
#include "ustack/target.h"

/* Returns false if the thread was known. It is @newborn if it has just begun. */
bool sleepers_add(struct target *target, int tid, bool newborn);
void sleepers_remove(int tid);
/* Looks at some of the threads. Returns when to call it again, on CLOCK_MONOTONIC. */
uint64_t sleepers_look(void);
/* Tallies the time since each thread's last look, for a snapshot. */
void sleepers_settle(struct table *status);

#endif
