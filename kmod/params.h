/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TW_PARAMS_H
#define TW_PARAMS_H

enum tw_syscalls {
	TW_SYSCALLS_OFF,
	TW_SYSCALLS_ON,
	TW_SYSCALLS_AUTO,	/* on while somebody asks; tables/timing.c */
};

/* See Documentation/ABI/testing/sysfs-module-taskwhy. */
struct tw_params {
	enum tw_syscalls syscalls;
	bool faults;
	bool proc;
	unsigned int sample_hz;
	unsigned int linger;
	unsigned int user_timing;
	unsigned int max_threads;
	unsigned int max_processes;
	unsigned int max_calls;
	unsigned int max_details;
};

extern struct tw_params tw_params;

int tw_params_check(void);

#endif
