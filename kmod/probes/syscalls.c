// SPDX-License-Identifier: GPL-2.0
/* System call entry and exit. Both run in the caller, with interrupts on. */
#include "compat/tracepoints.h"
#include "core/syscall.h"
#include "core/untimed.h"
#include "params.h"
#include "probes/probes.h"

/* Whether the probes are attached, or about to be. */
static bool following __read_mostly;

static TW_PROBE(probe_enter, struct pt_regs *regs, long number)
{
	if (unlikely((unsigned long)number >= TW_ABI_CALLS || tw_in_ia32_call()))
		tw_event_odd_syscall_enter(regs, tw_call_of(current, number));
	else
		tw_event_syscall_enter(regs, tw_call_mask(number));
}

static TW_PROBE(probe_exit, struct pt_regs *regs, long ret)
{
	tw_event_syscall_exit(regs, ret);
}

static struct tw_tracepoint tracepoints[] = {
	TW_TRACEPOINT(sys_exit, probe_exit),
	TW_TRACEPOINT(sys_enter, probe_enter),
};

/*
 * These tracepoints fire only for tasks that carry a flag. RHEL does not give
 * it to a child forked during registration, nor to kernel threads, and so not
 * to the programs that they start. Nor does it take the flag from a child forked
 * during the removal, which would hand the slow path down to all its heirs.
 */
void tw_syscall_probes_follow(struct task_struct *child)
{
	if (READ_ONCE(following))
		tw_task_trace_syscalls(child);
	else
		tw_task_trace_syscalls_like_parent(child);
}

static void detach(void)
{
	/* The kernel clears the flags below; none may be set after that. */
	WRITE_ONCE(following, false);
	tracepoint_synchronize_unregister();
	tw_tracepoints_unregister(tracepoints, ARRAY_SIZE(tracepoints));
}

static int attach(void)
{
	int err;

	WRITE_ONCE(following, true);
	err = tw_tracepoints_register(tracepoints, ARRAY_SIZE(tracepoints));
	if (err)
		detach();
	return err;
}

/* The mode says "timed" only while the probes are sure to see each call. */
int tw_syscall_probes_switch(bool on)
{
	int err = 0;

	if (on == following)
		return 0;
	if (on) {
		err = attach();
		tw_mode_set(!err);
	} else {
		tw_mode_set(false);
		detach();
	}
	tw_untimed_convert_running();
	return err;
}

int tw_syscall_probes_start(void)
{
	return tw_params.syscalls == TW_SYSCALLS_ON ? attach() : 0;
}

void tw_syscall_probes_stop(void)
{
	if (following)
		detach();
}
