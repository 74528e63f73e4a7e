// SPDX-License-Identifier: GPL-2.0
#include "findings/held_up.h"
#include "render/describe.h"
#include "render/waits.h"
#include "util/map.h"
#include "util/units.h"

/* Waits of one program that differ only in what is not shown, such as the stack. */
struct line {
	uint64_t key;
	const struct wait_row *example;
	const struct process *first, *last;
	uint64_t processes, count, blocked_ns;
};

struct lines {
	struct map by_key;
	struct vec list;
	struct strbuf scratch;
};

static uint64_t line_key(struct strbuf *text, const struct process *process,
			 const struct wait_row *wait)
{
	strbuf_truncate(text, 0);
	describe_outcome(text, wait);
	describe_target(text, wait);
	return hash_text(hash_text(hash_text(hash_text(process->uid, process->comm),
					     wait->call), wait->sleep), text->text);
}

/* Give all waits of one process before those of the next. */
static void add_wait(struct lines *lines, const struct process *process,
		     const struct wait_row *wait)
{
	struct line *line;
	uint64_t key;

	/* The row "unattributed" has no state. */
	if (!*wait->sleep)
		return;
	key = line_key(&lines->scratch, process, wait);
	line = map_get(&lines->by_key, key);
	if (!line) {
		line = vec_push(&lines->list, xzalloc(sizeof(*line)));
		line->key = key;
		line->example = wait;
		line->first = process;
		map_put(&lines->by_key, key, line);
	}
	if (line->last != process)
		line->processes += process->count;
	line->last = process;
	line->count += wait->count;
	line->blocked_ns += wait->blocked_ns;
}

static int longest_first(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return descending(left->blocked_ns, right->blocked_ns) ?:
	       descending(left->key, right->key);
}

static void put_description(struct grid *grid, const struct wait_row *wait,
			    void (*describe)(struct strbuf *out,
					     const struct wait_row *wait))
{
	struct strbuf text = STRBUF_INIT;

	describe(&text, wait);
	grid_cell(grid, "%s", strbuf_text(&text));
	strbuf_release(&text);
}

static void put_owner(struct grid *grid, const struct line *line)
{
	if (line->processes > 1)
		grid_cell(grid, "%s x %s", human_count(line->processes),
			  line->first->comm);
	else if (line->first->pid)
		grid_cell(grid, "%s (%d)", line->first->comm, line->first->pid);
	else
		grid_cell(grid, "%s", process_label(line->first));
}

/* Also releases @lines. */
static struct grid make_grid(struct lines *lines, bool owners, size_t most)
{
	struct grid grid = { .nr_columns = 0 };
	const struct line *line;

	if (owners)
		grid_text_column(&grid, "PROCESS");
	grid_text_column(&grid, "BLOCKED IN");
	grid_text_column(&grid, "STATE");
	grid_number_column(&grid, "WAITS");
	grid_number_column(&grid, "TIME");
	grid_text_column(&grid, "ENDED");
	grid_text_column(&grid, "ON");
	vec_sort(&lines->list, longest_first);
	vec_for_each(line, &lines->list) {
		if (line_i >= most)
			break;
		if (owners)
			put_owner(&grid, line);
		put_description(&grid, line->example, describe_call);
		grid_cell(&grid, "%s", line->example->sleep);
		grid_cell(&grid, "%s", human_count(line->count));
		grid_cell(&grid, "%s", human_ns(line->blocked_ns));
		put_description(&grid, line->example, describe_outcome);
		put_description(&grid, line->example, describe_target);
	}
	vec_free_all(&lines->list);
	map_release(&lines->by_key);
	strbuf_release(&lines->scratch);
	return grid;
}

struct grid process_waits_grid(const struct process *process, size_t most)
{
	struct lines lines = { .list = VEC_INIT };
	const struct wait_row *wait;

	vec_for_each(wait, &process->usage.waits)
		add_wait(&lines, process, wait);
	return make_grid(&lines, false, most);
}

struct grid window_waits_grid(const struct window *window, size_t most)
{
	struct graph *graph = graph_new(window);
	struct lines lines = { .list = VEC_INIT };
	const struct process *process;
	const struct wait_row *wait;

	vec_for_each(process, &window->processes)
		vec_for_each(wait, &process->usage.waits)
			if (window->scope != SCOPE_NODE ||
			    wait_is_held_up(graph, process, wait))
				add_wait(&lines, process, wait);
	graph_free(graph);
	return make_grid(&lines, true, most);
}
