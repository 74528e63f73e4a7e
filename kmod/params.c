// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "params.h"

#define MAX_SAMPLE_HZ 1000
#define MIN_CEILING 64
#define MAX_CEILING (1 << 24)

struct tw_params tw_params __read_mostly = {
	.faults = true,
	.proc = true,
	.sample_hz = 99,
	.linger = 10,
	.user_timing = 300,
	.max_threads = 131072,
	.max_processes = 131072,
	.max_calls = 2097152,
	.max_details = 65536,
};

static char syscalls[8] = "Y";

module_param_string(syscalls, syscalls, sizeof(syscalls), 0444);
MODULE_PARM_DESC(syscalls, "time system calls: 0, 1, or auto for only when asked (default 1)");
module_param_named(user_timing, tw_params.user_timing, uint, 0644);
MODULE_PARM_DESC(user_timing, "with auto, seconds of timing that users may ask for (default 300)");
module_param_named(faults, tw_params.faults, bool, 0444);
MODULE_PARM_DESC(faults, "time page faults (default 1)");
module_param_named(proc, tw_params.proc, bool, 0444);
MODULE_PARM_DESC(proc, "serve all users in /proc/taskwhy (default 1)");
module_param_named(sample_hz, tw_params.sample_hz, uint, 0444);
MODULE_PARM_DESC(sample_hz, "kernel stack samples a second (default 99)");
module_param_named(linger, tw_params.linger, uint, 0644);
MODULE_PARM_DESC(linger, "seconds before an exited thread is folded (default 10)");
module_param_named(max_threads, tw_params.max_threads, uint, 0444);
MODULE_PARM_DESC(max_threads, "most thread records (default 131072)");
module_param_named(max_processes, tw_params.max_processes, uint, 0444);
MODULE_PARM_DESC(max_processes, "most process, program and user records (default 131072)");
module_param_named(max_calls, tw_params.max_calls, uint, 0444);
MODULE_PARM_DESC(max_calls, "most rows of calls, errors, interrupts and disks (default 2097152)");
module_param_named(max_details, tw_params.max_details, uint, 0444);
MODULE_PARM_DESC(max_details, "most rows of culprits, waits and samples (default 65536)");

static bool within(const char *name, unsigned int value, unsigned int low,
		   unsigned int high)
{
	if (value >= low && value <= high)
		return true;
	pr_err("%s=%u is out of range: it must be from %u to %u\n", name, value,
	       low, high);
	return false;
}

/* It takes the spellings of a bool, and sysfs shows those as it would a bool. */
static bool parse_syscalls(void)
{
	if (!strcmp(syscalls, "auto")) {
		tw_params.syscalls = TW_SYSCALLS_AUTO;
	} else if (strspn(syscalls, "1yYtT") || !strcasecmp(syscalls, "on")) {
		tw_params.syscalls = TW_SYSCALLS_ON;
		strcpy(syscalls, "Y");
	} else if (strspn(syscalls, "0nNfF") || !strcasecmp(syscalls, "off")) {
		tw_params.syscalls = TW_SYSCALLS_OFF;
		strcpy(syscalls, "N");
	} else {
		pr_err("syscalls=%s is unknown: it must be 1, 0 or auto\n", syscalls);
		return false;
	}
	return true;
}

#define WITHIN(name, low, high) within(#name, tw_params.name, low, high)

int tw_params_check(void)
{
	if (parse_syscalls() && WITHIN(sample_hz, 0, MAX_SAMPLE_HZ) &&
	    WITHIN(max_threads, MIN_CEILING, MAX_CEILING) &&
	    WITHIN(max_processes, MIN_CEILING, MAX_CEILING) &&
	    WITHIN(max_calls, MIN_CEILING, MAX_CEILING) &&
	    WITHIN(max_details, MIN_CEILING, MAX_CEILING))
		return 0;
	return -EINVAL;
}
