// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into a copy of the module. While the parameter "counting" is set, it counts
 * the uses of each lock and atomic counter by all but the module's own thread, which
 * needs a guest with one CPU. It also counts the objects that lie on the NUMA node of
 * the CPU that uses them, and those that do not. It logs both at the unload.
 */
#include "core/cpu.h"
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

static atomic_t near, far;

static void note_placement(const void *object, int cpu)
{
	atomic_inc(page_to_nid(virt_to_page(object)) == cpu_to_node(cpu) ? &near : &far);
}

typeof(tw_pool_get) __real_tw_pool_get, __wrap_tw_pool_get;

void *__wrap_tw_pool_get(enum tw_pool_id id, struct tw_quota *quota)
{
	void *object = __real_tw_pool_get(id, quota);

	if (object)
		note_placement(object, raw_smp_processor_id());
	return object;
}

typeof(tw_cpus_exit) __real_tw_cpus_exit, __wrap_tw_cpus_exit;

void __wrap_tw_cpus_exit(void)
{
	int cpu;

	pr_info("numa pools %d %d\n", atomic_xchg(&near, 0), atomic_xchg(&far, 0));
	for_each_online_cpu(cpu)
		note_placement(per_cpu(tw_cpus, cpu).bulk, cpu);
	pr_info("numa cpus %d %d\n", atomic_read(&near), atomic_read(&far));
	__real_tw_cpus_exit();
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
