/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's timer, and a ring for each CPU with its samples and with the forks, execs
 * and mappings that it takes to read them.
 *
 * Where the kernel allows it, there is one timer for each CPU, which adds nothing
 * to a context switch. Otherwise each thread gets its own, and passes it on to
 * the threads and processes that it starts.
 */
#ifndef TASKWHY_EVENTS_H
#define TASKWHY_EVENTS_H

#include "model/table.h"
#include "ustack/perf_abi.h"

/* If the kernel refuses, the others do nothing, and events_describe() tells why. */
void events_open(void);
/* Whether every task on the node is followed. */
bool events_cover_node(void);
/* Follows a thread that neither the CPUs' timers nor an inherited one cover. */
void events_attach(int tid);

/* Waits until @due_ns, or until a ring fills. Returns whether @fd has input. */
bool events_wait(int fd, uint64_t due_ns);
/* Passes on the records so far, in order of time. */
void events_drain(void (*take)(const struct perf_header *record));
/* The time on a CPU that a sample stands for. */
uint64_t events_period_ns(void);
void events_describe(struct table *status);

#endif
