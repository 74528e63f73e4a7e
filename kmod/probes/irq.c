// SPDX-License-Identifier: GPL-2.0
/* Devices' handlers. Interrupts may be on in both probes. */
#include "compat/tracepoints.h"
#include "core/events.h"
#include "probes/probes.h"

/*
 * Under Xen, or with an HPET, the timer has a handler as a device does. It must
 * count as the local timer does, since the sampler and all timeouts run in it.
 */
static bool is_device(const struct irqaction *action)
{
	return (action->flags & IRQF_TIMER) != IRQF_TIMER;
}

static TW_PROBE(probe_irq_entry, int irq, struct irqaction *action)
{
	if (is_device(action))
		tw_event_irq_enter(TW_IRQ, irq, action->name ?: "");
}

static TW_PROBE(probe_irq_exit, int irq, struct irqaction *action, int ret)
{
	if (is_device(action))
		tw_event_irq_exit();
}

/* The exit first: an exit with no entry is ignored, the reverse would stick. */
static struct tw_tracepoint tracepoints[] = {
	TW_TRACEPOINT(irq_handler_exit, probe_irq_exit),
	TW_TRACEPOINT(irq_handler_entry, probe_irq_entry),
};

int tw_irq_probes_start(void)
{
	return tw_tracepoints_register(tracepoints, ARRAY_SIZE(tracepoints));
}

void tw_irq_probes_stop(void)
{
	tw_tracepoints_unregister(tracepoints, ARRAY_SIZE(tracepoints));
}
