/* SPDX-License-Identifier: GPL-2.0 */
/* What --by adds to a report, for any view. Each takes the result of window_sums(). */
#ifndef TASKWHY_RENDER_SUMS_H
#define TASKWHY_RENDER_SUMS_H

#include "model/sums.h"
#include "render/json.h"
#include "render/page.h"

/* The first @most sums, with their time on a CPU, in its queue and asleep. */
struct grid sums_grid(const struct window *window, const struct vec *sums, size_t most);
/* The @most pairs in which one waited longest for a CPU that the other held. */
struct grid sum_culprits_grid(const struct window *window, const struct vec *sums,
			      size_t most);
void json_put_sums(json_object *report, const struct window *window, const struct vec *sums);

#endif
