// SPDX-License-Identifier: GPL-2.0
/*
 * CLOCK_MONOTONIC is the reference, but a probe must not read it: its seqlock's
 * writer can wait for a run queue's lock. So a step is mended in two stages. The
 * CPU that meets one corrects its offset at once, roughly, by jiffies. The worker
 * thread then measures each CPU against CLOCK_MONOTONIC, in an IPI.
 *
 * A CPU's offset and readings are written only by that CPU, with interrupts off.
 */
#include <linux/hrtimer.h>
#include <linux/smp.h>
#include <asm/tsc.h>

#include "core/clock.h"

/* Where the kernel distrusts the TSC, healthy CPUs are up to a tick apart. */
#define JITTER_NS (4 * (s64)TICK_NSEC)

/*
 * Jiffies stand still while the CPU that counts them has interrupts off, so a
 * smaller lead over them is no proof of a jump.
 */
#define JUMP_NS ((s64)NSEC_PER_SEC)

/* A comparison interrupts every CPU, and the worker's rounds have no fixed rate. */
#define COMPARE_PERIOD (10 * HZ)
#define COMPARE_PERIOD_IN_DOUBT (HZ / 10)

struct reading {
	u64 monotonic;
	s64 lead;		/* of the module's clock over that */
	s64 slew;		/* of that, so far, from CLOCK_MONOTONIC_RAW */
	bool rough;
	bool valid;
};

u64 tw_loaded_ns, tw_loaded_monotonic_ns;

static atomic64_t steps;

/* Any CPU sets this, and the worker clears it before it compares the clocks. */
static bool doubted;

/* The worker's, and before that the loader's. Its IPIs read them while it waits. */
static struct reading reference;
static unsigned long compared_at;

/* RHEL 6 keeps the TSC's period in ten bits, so its rate can be 0.2% off. */
static bool is_near(s64 error, s64 jitter, u64 elapsed)
{
	s64 allowed = jitter + elapsed / 256;

	return error >= -allowed && error <= allowed;
}

/*
 * Whether two readings of the clock can date what lay between them. A clock that
 * the kernel steers stands still while its tick is late, as in a busy
 * hypervisor's guest, and lags until the tick comes.
 */
static bool is_running(u64 before, u64 after)
{
	return after > before && after - before < JITTER_NS / 8;
}

/* The clock has moved by @gap since its last reading. Returns the correction. */
static noinline s64 check_gap(struct tw_cpu *cpu, s64 gap)
{
	u64 expected = (u64)(jiffies - cpu->base_jiffies) * TICK_NSEC;
	s64 error = gap - expected;

	if (gap < 0) {
		u64 before = local_clock();

		/* A lag mends itself, and a correction would then put the clock ahead. */
		if (!is_running(before, local_clock())) {
			WRITE_ONCE(doubted, true);
			return 0;
		}
		atomic64_inc(&steps);
	}
	if (is_near(error, JITTER_NS, expected))
		return 0;
	WRITE_ONCE(doubted, true);
	if (gap >= 0) {
		if (error < 0 || is_near(error, JUMP_NS, expected))
			return 0;
		atomic64_inc(&steps);
	}
	cpu->offset_ns -= error;
	cpu->offset_is_rough = true;
	return -error;
}

u64 tw_clock_sync(struct tw_cpu *cpu)
{
	u64 now = local_clock() + cpu->offset_ns;

	cpu->base_tsc = tw_rdtsc();
	/* A step back shows as a very large gap. */
	if (unlikely(now - cpu->base_ns > JITTER_NS))
		now += check_gap(cpu, now - cpu->base_ns);
	cpu->base_ns = now;
	cpu->base_jiffies = jiffies;
	if (cpu->tsc_span && check_tsc_unstable())
		cpu->tsc_span = 0;
	return now;
}

u64 tw_clock_read(void)
{
	unsigned long flags;
	u64 now;

	local_irq_save(flags);
	now = tw_clock(tw_this_cpu());
	local_irq_restore(flags);
	return now;
}

u64 tw_clock_steps(void)
{
	return atomic64_read(&steps);
}

/* On the CPU in question, with interrupts off and no lock held. */
static void take_reading(void *data)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct reading *reading = data;
	u64 raw = tw_monotonic_raw_ns();
	u64 before = tw_clock_sync(cpu);

	reading->monotonic = ktime_to_ns(ktime_get());
	reading->lead = before - reading->monotonic;
	reading->slew = reading->monotonic - raw;
	reading->valid = is_running(before, tw_clock_sync(cpu));
	reading->rough = cpu->offset_is_rough;
}

/*
 * A time daemon may run CLOCK_MONOTONIC up to 10% fast or slow. A local_clock()
 * that the kernel steers goes along with that, and a trusted TSC does not.
 */
static bool agree(const struct reading *earlier, const struct reading *later,
		  s64 jitter)
{
	s64 slew = later->slew - earlier->slew;

	return is_near(later->lead - earlier->lead, jitter + max(slew, -slew),
		       later->monotonic - earlier->monotonic);
}

/*
 * In the same context. The offset changes only if a second reading bears out
 * the first.
 */
static void correct(void *data)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct reading second;
	s64 error;

	take_reading(&second);
	if (!second.valid || !agree(data, &second, JITTER_NS / 2)) {
		WRITE_ONCE(doubted, true);
		return;
	}
	if (!second.rough)
		atomic64_inc(&steps);
	error = second.lead - reference.lead;
	cpu->offset_ns -= error;
	cpu->base_ns -= error;
	cpu->offset_is_rough = false;
}

/* A CPU that has gone offline meanwhile refuses the call. */
static void compare_cpus(void)
{
	struct reading first;
	int id;

	WRITE_ONCE(doubted, false);
	compared_at = jiffies;
	for_each_online_cpu(id) {
		cond_resched();
		if (smp_call_function_single(id, take_reading, &first, 1) ||
		    (!first.rough && agree(&reference, &first, JITTER_NS)))
			continue;
		if (!first.valid) {
			WRITE_ONCE(doubted, true);
			continue;
		}
		schedule_timeout_uninterruptible(2);
		smp_call_function_single(id, correct, &first, 1);
	}
}

void tw_clock_watch(void)
{
	struct reading here;

	local_irq_disable();
	take_reading(&here);
	local_irq_enable();
	/* The reference follows the drift of any CPU that has not stepped. */
	if (here.valid && !here.rough && agree(&reference, &here, JITTER_NS / 2))
		reference = here;
	if (jiffies - compared_at >=
	    (READ_ONCE(doubted) ? COMPARE_PERIOD_IN_DOUBT : COMPARE_PERIOD))
		compare_cpus();
}

/* No probe runs yet. The clock of the CPU that loads the module is the standard. */
int tw_clock_init(void)
{
	unsigned long loaded_at;
	int id, tries = 100;

	/* A late tick comes as soon as interrupts are on. */
	do {
		local_irq_disable();
		tw_loaded_ns = local_clock();
		reference.monotonic = ktime_to_ns(ktime_get());
		reference.valid = is_running(tw_loaded_ns, local_clock());
		reference.slew = reference.monotonic - tw_monotonic_raw_ns();
		loaded_at = jiffies;
		local_irq_enable();
	} while (!reference.valid && --tries);
	tw_loaded_monotonic_ns = reference.monotonic;
	reference.lead = tw_loaded_ns - reference.monotonic;

	for_each_possible_cpu(id) {
		struct tw_cpu *cpu = &per_cpu(tw_cpus, id);

		/* A healthy CPU's first reading must not look like a step back. */
		cpu->base_ns = tw_loaded_ns - JITTER_NS / 2;
		cpu->base_jiffies = loaded_at;
		/* Nor may the TSC extend a reading that this CPU never took. */
		cpu->base_tsc = 1ULL << 63;
		if (tsc_khz && !check_tsc_unstable()) {
			cpu->tsc_span = 2 * tsc_khz;
			cpu->tsc_mult = ((u64)NSEC_PER_MSEC << TW_CLOCK_SHIFT) /
					tsc_khz;
		}
	}
	compare_cpus();
	return 0;
}
