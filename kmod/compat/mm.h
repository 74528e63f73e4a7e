/* SPDX-License-Identifier: GPL-2.0 */
/* The lock on an address space, and NUMA nodes, on any kernel. */
#ifndef TW_COMPAT_MM_H
#define TW_COMPAT_MM_H

#include <linux/mm.h>
#include <linux/nodemask.h>
#include <linux/topology.h>

#ifndef MMAP_LOCK_INITIALIZER
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)
#endif

/* What to ask the allocator for. RHEL's cannot be asked for a node that has no memory. */
static inline int tw_memory_node(int node)
{
	return node >= 0 && node_state(node, N_NORMAL_MEMORY) ? node : -1;
}

static inline int tw_memory_node_of(int cpu)
{
	return tw_memory_node(cpu_to_node(cpu));
}

#endif
