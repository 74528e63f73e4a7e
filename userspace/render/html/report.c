// SPDX-License-Identifier: GPL-2.0
/* The page of one window. */
#include <stdlib.h>

#include "findings/findings.h"
#include "render/describe.h"
#include "render/functions.h"
#include "render/html.h"
#include "render/html/parts.h"
#include "render/lists.h"
#include "render/sums.h"
#include "render/waits.h"
#include "util/units.h"

/* Rows shown of each table. */
enum { TOP_TASKS = 15, TOP_ROWS = 10, TOP_CULPRITS = 5 };

static void draw_head(FILE *file, const struct window *window)
{
	struct strbuf title = STRBUF_INIT, more = STRBUF_INIT;

	describe_scope(&title, window);
	describe_node(title.length ? &more : &title, window);
	if (window->start_ns)
		strbuf_printf(&more, "%s%s to %s", more.length ? ". " : "",
			      human_time(window->start_ns),
			      human_time(window->start_ns + window->ns));
	html_begin(file, strbuf_text(&title), strbuf_text(&more));
	strbuf_release(&title);
	strbuf_release(&more);
}

static void draw_ledger(FILE *file, const struct window *window, size_t most)
{
	struct bands bands = window_bands(window);
	struct vec bars = process_bars(window);
	const struct task_bar *busiest = vec_at(&bars, 0);
	uint64_t scale_ns = bands_busy_ns(&bands);

	if (window->scope != SCOPE_NODE)
		scale_ns = max_u64(scale_ns, window->ns);
	else
		bands.ns[BAND_ASLEEP] = 0;
	html_section(file, "ledger", "Where the time went",
		     "Summed over threads. Held up is blocked time in which a task wanted to go on; asleep is the rest of it.");
	html_bar(file, &bands, scale_ns);
	html_legend(file, &bands, true);
	html_tasks(file, window, &bars, most);

	if (busiest && busiest->process->threads.count > 1) {
		struct vec threads = thread_bars(window, busiest->process);
		char *title = xasprintf("Threads of %s",
					process_label(busiest->process));

		html_section(file, "threads", title,
			     "Here, held up is state D only.");
		html_tasks(file, window, &threads, most);
		vec_free_all(&threads);
		free(title);
	}
	vec_free_all(&bars);
}

static void draw_sums(FILE *file, const struct window *window, size_t most)
{
	struct vec sums = window_sums(window);
	struct grid grid;

	if (!sums.count)
		return;
	html_section(file, "sums", "Who took the CPU from whom", "");
	grid = sums_grid(window, &sums, most);
	html_grid(file, &grid);
	grid = sum_culprits_grid(window, &sums, most);
	html_grid(file, &grid);
	sums_free(&sums);
}

static void draw_functions(FILE *file, const struct window *window, size_t most)
{
	struct grid grid;
	char *samples;

	if (!window->user_stacks)
		return;
	samples = describe_user_stacks(window);
	html_section(file, "functions", "User time by function", samples);
	grid = functions_grid(window, most);
	html_grid(file, &grid);
	free(samples);
}

static void draw_calls(FILE *file, const struct usage *usage, size_t most)
{
	struct grid grid;

	if (!usage->calls.count)
		return;
	html_section(file, "calls", "System calls", "");
	grid = calls_grid(usage, most);
	html_grid(file, &grid);
}

static void draw_waits(FILE *file, const struct window *window, size_t most)
{
	struct grid grid = window_waits_grid(window, most);

	if (grid.cells.count == grid.nr_columns) {
		vec_free_all(&grid.cells);
		return;
	}
	html_section(file, "waits", "Waits", window->scope == SCOPE_NODE ?
		     "Idle sleep is left out." : "");
	html_grid(file, &grid);
}

void render_html(FILE *file, const struct window *window,
		 const struct vec *findings, bool all)
{
	draw_head(file, window);
	html_section(file, "findings", "Findings", "");
	if (!findings_problems(findings))
		html(file, "<p class=\"calm\">%s</p>\n", describe_calm(findings));
	html_findings(file, findings);
	draw_sums(file, window, all ? SIZE_MAX : TOP_TASKS);
	draw_ledger(file, window, all ? SIZE_MAX : TOP_TASKS);
	html_timeline(file, window);
	html_preemptions(file, window, all ? SIZE_MAX : TOP_CULPRITS);
	draw_functions(file, window, all ? SIZE_MAX : TOP_ROWS);
	draw_calls(file, &window->total, all ? SIZE_MAX : TOP_ROWS);
	draw_waits(file, window, all ? SIZE_MAX : TOP_ROWS);
	html_flames(file, window);
	html_end(file, &window->notes);
}
