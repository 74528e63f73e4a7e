// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into a copy of the module, for a guest with one CPU. While the parameter
 * "counting" is set, it counts the uses of each lock and atomic counter by all but
 * the module's own thread. It logs them at the unload.
 */
#include "core/pool.h"

#define PLACES 128

static struct place {
	const char *file, *what;
	unsigned long uses;
} places[PLACES];

static bool counting;
module_param(counting, bool, 0644);

void locks_note(const char *file, const char *what)
{
	struct place *place = places;
	unsigned long flags;

	if (!counting || !what || !strcmp(current->comm, "taskwhyd"))
		return;
	local_irq_save(flags);
	while (place->what && (place->what != what || place->file != file) &&
	       place < places + PLACES - 1)
		place++;
	place->file = file;
	place->what = what;
	place->uses++;
	local_irq_restore(flags);
}

typeof(tw_pools_exit) __real_tw_pools_exit, __wrap_tw_pools_exit;

void __wrap_tw_pools_exit(void)
{
	struct place *place;

	__real_tw_pools_exit();
	for (place = places; place < places + PLACES && place->what; place++)
		pr_info("lock %s:%s %lu\n", strrchr(place->file, '/') + 1, place->what,
			place->uses);
}
