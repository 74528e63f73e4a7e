// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/sums.h"
#include "util/units.h"

static const char *sums_title(const struct window *window)
{
	static const char *const titles[NR_SUM_BYS] = { "", "CGROUP", "OWNER", "COMMAND" };

	return titles[window->filter->by];
}

static const char *sum_label(const struct process_sum *sum)
{
	return *sum->job ? sum->job : sum->name;
}

static void put_row(struct grid *grid, const struct window *window, const char *name,
		    const struct process_sum *sum)
{
	const struct ledger *ledger = &sum->usage.ledger;
	const char *mark = sampled_mark(ledger_is_sampled(window, ledger));
	uint64_t user_ns = ledger->ns[STATE_USER];

	grid_cell(grid, "%s", name);
	grid_cell(grid, "%s", human_count(sum->nr_processes));
	grid_cell(grid, "%s%s", mark, human_ns(user_ns));
	grid_cell(grid, "%s%s", mark, human_ns(ledger_cpu_ns(ledger) - user_ns));
	grid_cell(grid, "%s", human_ns(ledger->ns[STATE_RUNQUEUE]));
	grid_cell(grid, "%s", human_ns(ledger->ns[STATE_THROTTLED]));
	grid_cell(grid, "%s", human_ns(ledger->ns[STATE_BLOCKED]));
	grid_cell(grid, "%s", human_ns(ledger->d_ns));
	grid_cell(grid, "%s", human_bytes(io_bytes(&sum->usage.io)));
}

struct grid sums_grid(const struct window *window, const struct vec *sums, size_t most)
{
	static const char *const titles[] = {
		"PROCS", "USER", "SYSTEM", "RUNQUEUE", "THROTTLED", "BLOCKED", "IN D", "STORAGE"
	};
	struct process_sum rest = { .name = NULL };
	struct grid grid = { .nr_columns = 0 };
	const struct process_sum *sum;

	grid_text_column(&grid, sums_title(window));
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		grid_number_column(&grid, titles[i]);
	vec_for_each(sum, sums) {
		if (sum_i < most) {
			put_row(&grid, window, sum_label(sum), sum);
			continue;
		}
		rest.nr_processes += sum->nr_processes;
		ledger_add(&rest.usage.ledger, &sum->usage.ledger);
		io_add(&rest.usage.io, &sum->usage.io);
	}
	if (sums->count > most) {
		char *name = xasprintf("(%s more)", human_count(sums->count - most));

		put_row(&grid, window, name, &rest);
		free(name);
	}
	return grid;
}

struct pair {
	const struct process_sum *victim;
	const struct sum_culprit *culprit;
};

static int longest_first(const void *a, const void *b)
{
	const struct pair *left = a, *right = b;

	return descending(left->culprit->wait_ns, right->culprit->wait_ns) ?:
	       strcmp(left->victim->name, right->victim->name) ?:
	       strcmp(left->culprit->name, right->culprit->name);
}

struct grid sum_culprits_grid(const struct window *window, const struct vec *sums,
			      size_t most)
{
	struct grid grid = { .nr_columns = 0 };
	const struct sum_culprit *culprit;
	const struct process_sum *sum;
	struct vec pairs = VEC_INIT;
	struct pair *pair;

	vec_for_each(sum, sums) {
		vec_for_each(culprit, &sum->culprits) {
			pair = vec_push(&pairs, xzalloc(sizeof(*pair)));
			*pair = (struct pair) { sum, culprit };
		}
	}
	vec_sort(&pairs, longest_first);

	grid_text_column(&grid, sums_title(window));
	grid_text_column(&grid, "CPU HELD BY");
	grid_number_column(&grid, "WAITED");
	grid_number_column(&grid, "SHARE");
	grid_number_column(&grid, "PREEMPTIONS");
	vec_for_each(pair, &pairs) {
		if (pair_i >= most || !window->module)
			break;
		sum = pair->victim;
		culprit = pair->culprit;
		grid_cell(&grid, "%s", sum_label(sum));
		if (*sum->name != '(' && streq(sum->name, culprit->name))
			grid_cell(&grid, "(itself)");
		else
			grid_cell(&grid, "%s", *culprit->job ? culprit->job : culprit->name);
		grid_cell(&grid, "%s", human_ns(culprit->wait_ns));
		grid_cell(&grid, "%s",
			  human_share(culprit->wait_ns, ledger_queued_ns(&sum->usage.ledger)));
		grid_cell(&grid, "%s", human_count(culprit->count));
	}
	vec_free_all(&pairs);
	return grid;
}

static void put_culprits(json_object *object, const struct window *window,
			 const struct process_sum *sum)
{
	json_object *array = json_put_array(object, "preempted_by");
	const struct sum_culprit *culprit;

	if (!window->module)
		return;
	vec_for_each(culprit, &sum->culprits) {
		json_object *item = json_append_object(array);

		json_put_text(item, "name", culprit->name);
		json_put_text(item, "job", culprit->job);
		json_put_u64(item, "count", culprit->count);
		json_put_u64(item, "ns", culprit->wait_ns);
	}
}

void json_put_sums(json_object *report, const struct window *window, const struct vec *sums)
{
	const struct process_sum *sum;
	json_object *array;

	if (window->filter->by == BY_NOTHING)
		return;
	json_put_text(report, "by", sum_by_names[window->filter->by]);
	array = json_put_array(report, "sums");
	vec_for_each(sum, sums) {
		json_object *item = json_append_object(array);

		json_put_text(item, "name", sum->name);
		json_put_text(item, "job", sum->job);
		json_put_u64(item, "count", sum->nr_processes);
		json_put_u64(item, "thread_count", sum->nr_threads);
		json_put_ledger(item, &sum->usage.ledger);
		json_put_u64(item, "uninterruptible_ns", sum->usage.ledger.d_ns);
		json_put_io(item, &sum->usage.io);
		put_culprits(item, window, sum);
	}
}
