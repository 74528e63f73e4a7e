/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's clock: local_clock(), plus an offset for each CPU that keeps the
 * CPUs in agreement. Where the kernel trusts the TSC, local_clock() is each CPU's
 * raw counter, and firmware, hotplug or a hypervisor can leave those seconds apart.
 */
#ifndef TW_CLOCK_H
#define TW_CLOCK_H

#include "core/cpu.h"

#define TW_CLOCK_SHIFT 24

/* Take a new reading of local_clock(). Interrupts must be off. */
u64 tw_clock_sync(struct tw_cpu *cpu);

static inline u64 tw_clock_ns_of(struct tw_cpu *cpu, u64 cycles)
{
	return cycles * cpu->tsc_mult >> TW_CLOCK_SHIFT;
}

/*
 * The time, at a tenth of local_clock()'s cost on RHEL 6: for two milliseconds
 * after a reading, the TSC tells the rest. A TSC that jumps either way, or that
 * the kernel distrusts, leads to a new reading. Interrupts must be off.
 */
static inline bool tw_clock_quickly(struct tw_cpu *cpu, u64 *now)
{
	u64 cycles = tw_rdtsc() - cpu->base_tsc;

	if (unlikely(cycles >= cpu->tsc_span))
		return false;
	*now = cpu->base_ns + tw_clock_ns_of(cpu, cycles);
	return true;
}

static inline u64 tw_clock(struct tw_cpu *cpu)
{
	u64 now;

	return likely(tw_clock_quickly(cpu, &now)) ? now : tw_clock_sync(cpu);
}

/* The same in any context but NMI. */
u64 tw_clock_read(void);

/* How often a CPU's clock went back, jumped or was found apart from the others. */
u64 tw_clock_steps(void);

/* The module's clock when it was loaded, and CLOCK_MONOTONIC at that moment. */
extern u64 tw_loaded_ns, tw_loaded_monotonic_ns;

int tw_clock_init(void);
/* Compare the CPUs' clocks if that is due. For the worker thread; may sleep. */
void tw_clock_watch(void);

#endif
