/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether system calls are being timed. With syscalls=auto that changes while the
 * probes run. They read these flags with no lock, and any mix of old and new values
 * is safe: it decides only which state gets a thread's time.
 */
#ifndef TW_MODE_H
#define TW_MODE_H

#include <linux/types.h>

struct tw_mode {
	bool timed;		/* each call has an event at its entry and its exit */
	bool guessed;		/* calls are read from the saved registers; untimed.h */
	bool by_ticks;		/* the kernel's ticks tell system time from user time */
};

extern struct tw_mode tw_mode;

/* For one caller at a time, in process context. */
void tw_mode_set(bool timed);
/* Set the mode that the parameters ask for at the load. */
int tw_mode_init(void);

/*
 * For how long calls have not been timed from the load to @now, of CLOCK_MONOTONIC.
 * With interrupts off.
 */
u64 tw_mode_untimed_ns(u64 now);

#endif
