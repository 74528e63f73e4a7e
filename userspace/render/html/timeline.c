// SPDX-License-Identifier: GPL-2.0
/* The ledger over time: a stacked column from each point to the next. */
#include <math.h>
#include <stdlib.h>

#include "findings/held_up.h"
#include "render/episodes.h"
#include "render/html/parts.h"
#include "util/units.h"

/* The plot's place in the picture. */
enum { LEFT = 44, TOP = 10, WIDTH = 960, HEIGHT = 180, RIGHT = 36, BELOW = 26 };

#define MOST_TICKS 6

struct step {
	uint64_t start_ns, ns;
	struct bands bands;
};

/* Points tell state D. Other sleep is held up where a stall says so. */
static void mark_stalls(struct vec *steps, const struct window *window,
			const struct vec *stalls)
{
	struct graph *graph = graph_new(window);
	const struct stall *stall;
	struct step *step;

	vec_for_each(stall, stalls) {
		const struct wait_row *wait = &stall->wait;
		uint64_t from = sub_u64(stall->start_ns, window->start_ns);
		uint64_t to = from + stall->inside_ns;

		if (!stall->in_scope || !stall->process || streq(wait->sleep, "D") ||
		    !wait_is_held_up(graph, stall->process, wait))
			continue;
		vec_for_each(step, steps) {
			uint64_t ns = sub_u64(min_u64(to, step->start_ns + step->ns),
					      max_u64(from, step->start_ns));

			ns = min_u64(ns, step->bands.ns[BAND_ASLEEP]);
			step->bands.ns[BAND_ASLEEP] -= ns;
			step->bands.ns[BAND_HELD_UP] += ns;
		}
	}
	graph_free(graph);
}

static struct vec make_steps(const struct window *window)
{
	struct vec steps = VEC_INIT;
	struct step *step;

	for (size_t i = 1; i < window->points.count; i++) {
		const struct point *from = window->points.items[i - 1];
		const struct point *to = window->points.items[i];
		struct bands before = ledger_bands(window, &from->ledger);
		struct bands after = ledger_bands(window, &to->ledger);

		step = vec_push(&steps, xzalloc(sizeof(*step)));
		step->start_ns = from->offset_ns;
		step->ns = sub_u64(to->offset_ns, from->offset_ns);
		for (int band = 0; band < NR_BANDS; band++)
			step->bands.ns[band] = sub_u64(after.ns[band], before.ns[band]);
	}
	mark_stalls(&steps, window, &window->stalls);
	mark_stalls(&steps, window, &window->waiting);
	/* A node always has sleepers enough to fill the plot. */
	vec_for_each(step, &steps)
		if (window->scope == SCOPE_NODE)
			step->bands.ns[BAND_ASLEEP] = 0;
	return steps;
}

/* 1, 2 or 5 times a power of ten. */
static double round_up(double least)
{
	double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 :
			least <= 5 * power ? 5 : 10);
}

/* Returns the number of threads at the top of the plot. */
static double draw_thread_axis(FILE *file, const struct window *window,
			       const struct vec *steps)
{
	double most = window->scope == SCOPE_NODE ? 0.01 : 1, tick;
	const struct step *step;
	int nr_ticks;

	/* A sliver at the end is cut off and does not set the scale. */
	vec_for_each(step, steps)
		if (step->ns > window->ns / WIDTH)
			most = fmax(most, (double)bands_busy_ns(&step->bands) / step->ns);
	tick = round_up(0.99 * most / MOST_TICKS);
	nr_ticks = ceil(0.99 * most / tick);
	for (int i = 0; i <= nr_ticks; i++) {
		int y = TOP + HEIGHT - HEIGHT * i / nr_ticks;
		char label[HUMAN_SIZE];

		snprintf(label, sizeof(label), "%g", i * tick);
		html(file,
		     "<path d=\"M%d %dh%d\"/><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
		     LEFT, y, WIDTH, LEFT - 8, y + 4, label);
	}
	return nr_ticks * tick;
}

/* Long windows are told by the clock, and short ones from their start. */
static void draw_time_axis(FILE *file, const struct window *window)
{
	bool by_clock = window->start_ns && window->ns >= 120 * NSEC_PER_SEC;
	uint64_t tick_ns = ceil(round_up((double)window->ns / (2 * MOST_TICKS)));

	if (by_clock)
		tick_ns = window->ns / MOST_TICKS;
	for (size_t i = 0; i <= window->ns / tick_ns; i++) {
		char clock[HUMAN_SIZE], length[HUMAN_SIZE];
		const char *label = format_ns(length, i * tick_ns);

		if (by_clock) {
			label = format_time(clock, window->start_ns + i * tick_ns);
			label += strlen(window->ns > 86400 * NSEC_PER_SEC ?
					"2026-" : "2026-12-25 ");
		}
		html(file,
		     "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
		     LEFT + (double)WIDTH * i * tick_ns / window->ns,
		     TOP + HEIGHT + 18, label);
	}
}

static void draw_step(FILE *file, const struct window *window,
		      const struct step *step, double most)
{
	double x = LEFT + (double)WIDTH * step->start_ns / window->ns;
	double room = HEIGHT;

	for (int band = 0; step->ns && band < NR_BANDS; band++) {
		double threads = (double)step->bands.ns[band] / step->ns;
		double height = fmin(room, HEIGHT * threads / most);

		room -= height;
		if (height >= 0.05)
			html(file,
			     "<rect class=\"%s\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\">"
			     "<title>%s: %.2f threads, from %s to %s</title></rect>\n",
			     band_class(band), x, TOP + room,
			     (double)WIDTH * step->ns / window->ns, height,
			     band_name(band), threads, human_ns(step->start_ns),
			     human_ns(step->start_ns + step->ns));
	}
}

/* The plot leaves out the time between two loads of the module. */
static double place_of(const struct window *window, uint64_t at_ns)
{
	const struct point *point;
	uint64_t offset_ns = 0;

	vec_for_each(point, &window->points) {
		uint64_t taken_ns = snapshot_status_u64(point->facts, "realtime_ns");
		const struct point *next = vec_at(&window->points, point_i + 1) ?: point;

		if (taken_ns <= at_ns)
			offset_ns = min_u64(point->offset_ns + at_ns - taken_ns, next->offset_ns);
	}
	return LEFT + (double)WIDTH * offset_ns / window->ns;
}

/* Each is a band over the plot, wide enough to be seen, and its number if there is room. */
static void mark_episodes(FILE *file, const struct window *window)
{
	const struct episode *episode;
	double free_from = 0;

	vec_for_each(episode, &window->history->episodes) {
		double x = place_of(window, episode->start_ns);
		bool brief = episode_is_diluted(window->history, episode);
		struct strbuf title = STRBUF_INIT;

		describe_episode(&title, episode);
		html(file,
		     "<a href=\"#episode-%zu\"><rect class=\"episode\" x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\">"
		     "<title>%s: %s</title></rect></a>\n",
		     episode_i + 1, x, TOP, fmax(place_of(window, episode->end_ns) - x, 3),
		     brief ? HEIGHT : 4, title.text, episode->finding->summary);
		if (x >= free_from) {
			html(file, "<text x=\"%.1f\" y=\"%d\">%zu</text>\n", x, TOP - 1, episode_i + 1);
			free_from = x + 24;
		}
		strbuf_release(&title);
	}
}

static void list_episodes(FILE *file, const struct history *history)
{
	const struct episode *episode;
	const char *remark;

	html_section(file, "episodes", "Episodes",
		     "What shows from one snapshot to the next, and is marked above.");
	vec_for_each(episode, &history->episodes) {
		struct strbuf title = STRBUF_INIT;

		describe_episode(&title, episode);
		html(file, "<h3 id=\"episode-%zu\">%zu. %s</h3>\n<p>%s.", episode_i + 1,
		     episode_i + 1, title.text, episode->finding->summary);
		vec_for_each(remark, &episode->remarks)
			html(file, " %s.", remark);
		html(file, "<br><code>%s</code></p>\n", episode->command);
		strbuf_release(&title);
	}
}

void html_timeline(FILE *file, const struct window *window)
{
	struct bands all = { .ns = { 0 } };
	const struct step *step;
	struct vec steps;
	double most;

	if (window->points.count < 3 || !window->ns)
		return;
	html_section(file, "timeline", "Over time",
		     "How many threads were in each state. Here, held up is state D and the longer of the other waits.");
	html(file,
	     "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Threads in each state over time\">\n",
	     LEFT + WIDTH + RIGHT, TOP + HEIGHT + BELOW);
	steps = make_steps(window);
	most = draw_thread_axis(file, window, &steps);
	draw_time_axis(file, window);
	vec_for_each(step, &steps) {
		draw_step(file, window, step, most);
		for (int band = 0; band < NR_BANDS; band++)
			all.ns[band] += step->bands.ns[band];
	}
	if (window->history)
		mark_episodes(file, window);
	html(file, "</svg>\n");
	html_legend(file, &all, false);
	vec_free_all(&steps);
	if (window->history && window->history->episodes.count)
		list_episodes(file, window->history);
}
