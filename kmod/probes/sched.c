// SPDX-License-Identifier: GPL-2.0
/* The scheduler's tracepoints. */
#include "compat/tracepoints.h"
#include "core/events.h"
#include "core/switch.h"
#include "core/wakeup.h"
#include "probes/probes.h"

/* Interrupts are off, and this CPU's run queue is locked. */
static TW_SWITCH_PROBE(probe_switch, prev, next)
{
	tw_event_switch(prev, tw_switch_state(prev), next);
}

/* The task is current, or interrupts are off and its pi_lock is held. */
static __maybe_unused TW_PROBE(probe_waking, struct task_struct *task)
{
	if (task != current)
		tw_event_waking(task);
}

/* The task is current, or interrupts are off and its run queue is locked. */
static TW_WAKEUP_PROBE(probe_wakeup, task)
{
	tw_event_wakeup(task);
}

/* In the parent, with interrupts off. The child has not run yet. */
static TW_WAKEUP_PROBE(probe_wakeup_new, child)
{
	tw_syscall_probes_follow(child);
	tw_event_fork(child);
}

/* The switch probe removes dead tasks' records, so it comes first. */
static struct tw_tracepoint tracepoints[] = {
	TW_TRACEPOINT(sched_switch, probe_switch),
#ifdef HAVE_SCHED_WAKING
	TW_TRACEPOINT(sched_waking, probe_waking),
#endif
	TW_TRACEPOINT(sched_wakeup, probe_wakeup),
	TW_TRACEPOINT(sched_wakeup_new, probe_wakeup_new),
};

int tw_sched_probes_start(void)
{
	return tw_tracepoints_register(tracepoints, ARRAY_SIZE(tracepoints));
}

void tw_sched_probes_stop(void)
{
	tw_tracepoints_unregister(tracepoints, ARRAY_SIZE(tracepoints));
}
