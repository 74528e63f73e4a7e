// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "compat/mm.h"
#include "core/cpu.h"

DEFINE_PER_CPU_ALIGNED(struct tw_cpu, tw_cpus);

int tw_cpus_init(void)
{
	int id;

	for_each_possible_cpu(id) {
		struct tw_cpu *cpu = &per_cpu(tw_cpus, id);

		cpu->self = cpu;
		cpu->id = id;
		cpu->bulk = kzalloc_node(sizeof(*cpu->bulk), GFP_KERNEL, tw_memory_node_of(id));
		if (!cpu->bulk) {
			tw_cpus_exit();
			return -ENOMEM;
		}
		/* The ring is never empty. */
		cpu->holder = cpu->bulk->holders;
		cpu->holder->peer.kind = TW_PEER_IDLE;
		cpu->bulk->turns = 1;
	}
	return 0;
}

void tw_cpus_exit(void)
{
	int id;

	for_each_possible_cpu(id)
		kfree(per_cpu(tw_cpus, id).bulk);
}
