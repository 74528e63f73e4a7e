/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most system calls and softirqs are short, and meet no other event. So they begin
 * quietly: the entry notes only what began and when, on the CPU, and leaves interrupts
 * on. The exit takes that much time out of the running thread's open interval, whose
 * state stays as it was.
 *
 * Any event in between must first surface them (events.h), which does all that the
 * entry left undone, as of its time. They then end as any other call or handler does.
 */
#ifndef TW_QUIET_H
#define TW_QUIET_H

#include "core/calls.h"
#include "core/clock.h"

/* Which 64-bit calls may begin quietly. Never the one whose number is 0. */
extern bool tw_quiet_calls[TW_ABI_CALLS];

/* After the clock's own. */
int tw_quiet_init(void);

/*
 * With preemption off. An interrupt before the last store finds no time, and takes its
 * own. Were the time read first, the interrupt could go unnoticed, and be counted twice.
 */
static inline void tw_quiet_begin(struct tw_quiet *quiet, unsigned long what)
{
	WRITE_ONCE(quiet->since, 0);
	WRITE_ONCE(quiet->what, what);
	WRITE_ONCE(quiet->since, tw_rdtsc());
}

/* The rest need interrupts off. */

/* How long it has lasted. False if the TSC has jumped, or is not trusted for so long. */
static inline bool tw_quiet_length(struct tw_cpu *cpu, const struct tw_quiet *quiet, u64 *ns)
{
	u64 cycles = tw_rdtsc() - quiet->since;

	if (unlikely(cycles >= cpu->tsc_span))
		return false;
	*ns = tw_clock_ns_of(cpu, cycles);
	return true;
}

/* When it began, by the clock. */
u64 tw_quiet_start(struct tw_cpu *cpu, const struct tw_quiet *quiet);

/* Only after the record has been written: till then, a reader must find that behind. */
static inline void tw_quiet_end(struct tw_quiet *quiet)
{
	/* Pairs with smp_rmb() in tw_read_was_whole(). */
	smp_wmb();
	WRITE_ONCE(quiet->what, 0);
}

#endif
