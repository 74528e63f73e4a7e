// SPDX-License-Identifier: GPL-2.0
#include "core/quiet.h"

/* Probes read it with no lock. After the load, entries only turn false. */
bool tw_quiet_calls[TW_ABI_CALLS] __read_mostly;

int tw_quiet_init(void)
{
	bool has_tsc = tw_raw_cpu_read(tw_cpus.tsc_span);
	unsigned int call;

	for (call = 1; call < TW_ABI_CALLS; call++)
		tw_quiet_calls[call] = has_tsc && tw_call_sorts[call] < TW_SORT_HOOKED;
	return 0;
}

/* If the TSC has jumped ahead, this is too early; the ledger takes no time twice. */
u64 tw_quiet_start(struct tw_cpu *cpu, const struct tw_quiet *quiet)
{
	u64 now = tw_clock(cpu);
	s64 cycles = tw_rdtsc() - quiet->since;

	/* The kernel has come to distrust the TSC. */
	if (unlikely(!cpu->tsc_span))
		memset(tw_quiet_calls, false, sizeof(tw_quiet_calls));
	if (unlikely(!quiet->since || cycles < 0))
		return now;
	return now - min(tw_clock_ns_of(cpu, cycles), now);
}
