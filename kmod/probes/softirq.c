// SPDX-License-Identifier: GPL-2.0
/* Softirqs. Interrupts are on in both probes. */
#include "compat/tracepoints.h"
#include "core/softirq.h"
#include "probes/probes.h"

static TW_SOFTIRQ_PROBE(probe_softirq_entry)
{
	tw_event_softirq_enter(tw_softirq_vector());
}

static TW_SOFTIRQ_PROBE(probe_softirq_exit)
{
	tw_event_softirq_exit();
}

/* The exit first: an exit with no entry is ignored, the reverse would stick. */
static struct tw_tracepoint tracepoints[] = {
	TW_TRACEPOINT(softirq_exit, probe_softirq_exit),
	TW_TRACEPOINT(softirq_entry, probe_softirq_entry),
};

int tw_softirq_probes_start(void)
{
	return tw_tracepoints_register(tracepoints, ARRAY_SIZE(tracepoints));
}

void tw_softirq_probes_stop(void)
{
	tw_tracepoints_unregister(tracepoints, ARRAY_SIZE(tracepoints));
}
