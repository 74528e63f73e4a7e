// SPDX-License-Identifier: GPL-2.0
#include "model/user_functions.h"
#include "render/functions.h"
#include "util/units.h"

#define JSON_FUNCTIONS	100
/* Of fewer samples in all, the shares are chance, and the table has no rows. */
#define LEAST_SAMPLES	10

struct grid functions_grid(const struct window *window, size_t most)
{
	struct vec functions = window_user_functions(window);
	struct grid grid = { .nr_columns = 0 };
	const struct user_function *function;
	uint64_t count = 0;

	vec_for_each(function, &functions)
		count += function->count;
	grid_text_column(&grid, "FUNCTION");
	grid_number_column(&grid, "USER");
	grid_number_column(&grid, "SHARE");
	grid_text_column(&grid, "COMMAND");
	grid_text_column(&grid, "LIBRARY");
	vec_for_each(function, &functions) {
		if (function_i == most || count < LEAST_SAMPLES)
			break;
		grid_cell(&grid, "%s%s", function->name,
			  function->spin_ns > function->ns / 2 ? " (spinning)" : "");
		grid_cell(&grid, "%s", human_ns(function->ns));
		grid_cell(&grid, "%s", human_share(function->ns, window->total.ledger.ns[STATE_USER]));
		grid_cell(&grid, "%s", function->comm);
		grid_cell(&grid, "%s", function->library);
	}
	vec_free_all(&functions);
	return grid;
}

char *describe_user_stacks(const struct window *window)
{
	const struct user_stacks *stacks = window->user_stacks;

	return xasprintf("%s samples, on a CPU and asleep; %s incomplete, %s lost",
			 human_count(stacks->nr_samples), human_count(stacks->nr_incomplete),
			 human_count(stacks->nr_lost));
}

void json_put_user_stacks(json_object *report, const struct window *window)
{
	json_object *object = json_put_object(report, "user_stacks"), *array;
	struct vec functions = window_user_functions(window);
	const struct user_function *function;

	json_put_u64(object, "samples", window->user_stacks->nr_samples);
	json_put_u64(object, "incomplete", window->user_stacks->nr_incomplete);
	json_put_u64(object, "lost", window->user_stacks->nr_lost);
	json_put_u64(object, "hz", window->user_stacks->hz);
	array = json_put_array(object, "functions");
	vec_for_each(function, &functions) {
		json_object *item;

		if (function_i == JSON_FUNCTIONS)
			break;
		item = json_append_object(array);
		json_put_text(item, "name", function->name);
		json_put_text(item, "library", function->library);
		json_put_text(item, "comm", function->comm);
		json_put_u64(item, "ns", function->ns);
		json_put_u64(item, "spin_ns", function->spin_ns);
		json_put_u64(item, "samples", function->count);
	}
	vec_free_all(&functions);
}
