/* SPDX-License-Identifier: GPL-2.0 */
/* /tmp/perf-PID.map, in which a runtime lists the code that it has generated. */
#ifndef TASKWHY_PERF_MAP_H
#define TASKWHY_PERF_MAP_H

#include "ustack/frame.h"
#include "ustack/target.h"

/* NULL if @address is not listed. The frame lasts as long as @target's maps. */
const struct frame *perf_map_find(struct target *target, uint64_t address);
void perf_map_free(struct perf_map *map);

#endif
