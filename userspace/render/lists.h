/* SPDX-License-Identifier: GPL-2.0 */
/* The lists of a usage as grids, for any view. */
#ifndef TASKWHY_LISTS_H
#define TASKWHY_LISTS_H

#include "model/window.h"
#include "render/page.h"

/* "-" for 0. */
void id_cell(struct grid *grid, uint64_t id);
/* The pid, then the name and the title; with @whose, also its user and its job. */
void process_cells(struct grid *grid, const struct process *process, bool whose);
const char *culprit_name(const struct culprit *culprit);

/* The first @most rows, or with SIZE_MAX all. */
struct grid calls_grid(const struct usage *usage, size_t most);
struct grid culprits_grid(const struct window *window, const struct usage *usage,
			  size_t most);
/* Those of @processes that have a title, a cgroup or another owner than root. */
struct grid identities_grid(const struct vec *processes);
/* The processes in scope that read from or wrote to storage. */
struct grid io_grid(const struct window *window, size_t most);

#endif
