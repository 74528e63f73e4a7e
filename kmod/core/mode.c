// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>

#include "core/mode.h"
#include "params.h"

struct tw_mode tw_mode __read_mostly;

/* Guards these two, and changes to tw_mode. It is taken with interrupts off. */
static DEFINE_SPINLOCK(lock);
static u64 untimed_ns, untimed_since;

static u64 untimed_until(u64 now)
{
	return untimed_ns + (untimed_since && now > untimed_since ? now - untimed_since : 0);
}

void tw_mode_set(bool timed)
{
	bool guessed = !timed && tw_params.syscalls == TW_SYSCALLS_AUTO;
	u64 now;

	spin_lock_irq(&lock);
	now = ktime_to_ns(ktime_get());
	untimed_ns = untimed_until(now);
	untimed_since = timed ? 0 : now;
	WRITE_ONCE(tw_mode.timed, timed);
	WRITE_ONCE(tw_mode.guessed, guessed);
	WRITE_ONCE(tw_mode.by_ticks, !timed && !(guessed && tw_params.sample_hz));
	spin_unlock_irq(&lock);
}

int tw_mode_init(void)
{
	tw_mode_set(tw_params.syscalls == TW_SYSCALLS_ON);
	return 0;
}

u64 tw_mode_untimed_ns(u64 now)
{
	u64 ns;

	spin_lock(&lock);
	ns = untimed_until(now);
	spin_unlock(&lock);
	return ns;
}
