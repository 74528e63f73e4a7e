// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into a copy of the module, for a guest with one CPU. It keeps the
 * longest stretch with interrupts off for each function that begins one, and
 * logs them at the unload. The events that the kernel delivers with interrupts
 * off are reached through the linker's --wrap, or hooks.h.
 */
#include "core/events.h"
#include "core/pool.h"

#define PLACES 64

static struct place {
	const char *name;
	u64 longest;
} places[PLACES];

static const char *began_in;
static unsigned int depth;
static u64 began;

unsigned long stretch_begin(const char *where)
{
	unsigned long flags;

	raw_local_irq_save(flags);
	if (!depth++) {
		began_in = where;
		began = tw_rdtsc();
	}
	return flags;
}

void stretch_end(unsigned long flags)
{
	u64 length = tw_rdtsc() - began;
	struct place *place = places;

	if (!--depth) {
		while (place->name && place->name != began_in &&
		       place < places + PLACES - 1)
			place++;
		place->name = began_in;
		place->longest = max(place->longest, length);
	}
	if (flags & X86_EFLAGS_IF)
		raw_local_irq_enable();
}

#define WRAP(event, parameters, arguments)				\
	typeof(event) __real_##event, __wrap_##event;			\
	void __wrap_##event parameters					\
	{								\
		unsigned long flags = stretch_begin(#event);		\
									\
		__real_##event arguments;				\
		stretch_end(flags);					\
	}

WRAP(tw_event_fork, (struct task_struct *task), (task))
WRAP(tw_event_tick, (struct pt_regs *regs), (regs))

typeof(tw_pools_exit) __real_tw_pools_exit, __wrap_tw_pools_exit;

void __wrap_tw_pools_exit(void)
{
	struct place *place;

	__real_tw_pools_exit();
	for (place = places; place < places + PLACES && place->name; place++)
		pr_info("stretch %s %llu\n", place->name, place->longest);
}
