/* SPDX-License-Identifier: GPL-2.0 */
/* What user stacks add to a report, besides findings and flame graphs. */
#ifndef TASKWHY_FUNCTIONS_H
#define TASKWHY_FUNCTIONS_H

#include "render/json.h"
#include "render/page.h"

/* The window must have user stacks. */
struct grid functions_grid(const struct window *window, size_t most);
/* "4,980 samples; 12 incomplete, 0 lost"; to free. */
char *describe_user_stacks(const struct window *window);
void json_put_user_stacks(json_object *report, const struct window *window);

#endif
