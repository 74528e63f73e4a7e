// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "render/describe.h"
#include "top/top.h"
#include "util/units.h"

#define ID_WIDTH	7
#define NAME_WIDTH	15
#define FIGURE_WIDTH	5
#define RATE_WIDTH	6
/* From this width on there are columns for the number of threads, and for storage. */
#define WIDE		100

static const char *const figure_titles[] = {
	[ORDER_CPU] = "CPU%",
	[ORDER_SYSTEM] = "SYS%",
	[ORDER_QUEUED] = "RUNQ%",
	[ORDER_HELD_UP] = "HELD%",
	[ORDER_READ] = "READ",
	[ORDER_WRITTEN] = "WRITE",
};

/* Nanoseconds, or bytes of storage. */
static uint64_t figure(const struct task_bar *bar, enum order order)
{
	switch (order) {
	case ORDER_CPU:
		return ledger_cpu_ns(&bar->usage->ledger);
	case ORDER_SYSTEM:
		return ledger_system_ns(&bar->usage->ledger);
	case ORDER_QUEUED:
		return ledger_queued_ns(&bar->usage->ledger);
	case ORDER_HELD_UP:
		return bar->bands.ns[BAND_HELD_UP];
	case ORDER_READ:
		return bar->usage->io.read_bytes;
	case ORDER_WRITTEN:
		return io_written_bytes(&bar->usage->io);
	default:
		return bands_busy_ns(&bar->bands);
	}
}

/* vec_sort() passes no context. */
static enum order sort_order;

static int compare_bars(const void *a, const void *b)
{
	const struct task_bar *x = a, *y = b;
	int by_name = strcmp(x->name, y->name);
	int by_id = descending(y->id, x->id);

	if (sort_order == ORDER_ID)
		return by_id ?: by_name;
	if (sort_order == ORDER_NAME)
		return strcmp(x->process->comm, y->process->comm) ?: by_name ?:
		       by_id;
	return descending(figure(x, sort_order), figure(y, sort_order)) ?:
	       by_id ?: by_name;
}

void tasks_sort(struct vec *bars, enum order order)
{
	sort_order = order;
	vec_sort(bars, compare_bars);
}

static bool is_storage(enum order order)
{
	return order == ORDER_READ || order == ORDER_WRITTEN;
}

static bool has_storage(const struct top *top)
{
	const struct window *window = top->feed.window;

	return window && (window->total.io.read_bytes || window->total.io.write_bytes);
}

static bool shows_storage(const struct top *top, const struct pen *pen)
{
	return is_storage(top->order) || (pen->width >= WIDE && has_storage(top));
}

enum order tasks_next_order(const struct top *top, int step)
{
	enum order order = top->order;

	do {
		order = (order + NR_ORDERS + step) % NR_ORDERS;
	} while (is_storage(order) && !has_storage(top));
	return order;
}

/* The bar shares what is left of the line with the words after it. */
static int bar_width(const struct pen *pen)
{
	int left = pen->width - pen->column;

	return left > 60 ? left - 31 : left >= 30 ? left / 2 - 1 : left;
}

/* The column that sorts has a mark, which needs no attribute to be seen. */
static void title(struct pen *pen, int width, bool left, const char *text,
		  bool sorts)
{
	int end = pen->column + (left ? (int)strlen(text) : width), next;

	pen_field(pen, sorts ? INK_CHOSEN : INK_INVERSE, width, left, text);
	next = pen->column;
	pen->column = end;
	if (sorts)
		pen_printf(pen, INK_CHOSEN, "*");
	pen->column = next;
}

void tasks_draw_header(const struct top *top, struct pen *pen, bool threads)
{
	enum order order = top->order;

	pen_printf(pen, INK_INVERSE, " ");
	title(pen, ID_WIDTH, false, threads ? "TID" : "PID", order == ORDER_ID);
	title(pen, NAME_WIDTH, true, threads ? "THREAD" : "COMMAND",
	      order == ORDER_NAME);
	if (pen->width >= WIDE && !threads)
		title(pen, FIGURE_WIDTH + 1, false, "THR", false);
	for (enum order i = ORDER_CPU; i <= ORDER_HELD_UP; i++)
		title(pen, FIGURE_WIDTH, false, figure_titles[i], order == i);
	if (shows_storage(top, pen))
		for (enum order i = ORDER_READ; i <= ORDER_WRITTEN; i++)
			title(pen, RATE_WIDTH, false, figure_titles[i], order == i);
	title(pen, bar_width(pen), true, "TIME", order == ORDER_BUSY);
	pen_printf(pen, INK_INVERSE, "MOSTLY IN");
	pen_newline(pen, INK_INVERSE);
}

/* As in top, 100 is all the time of one thread. */
static void percentage(struct pen *pen, int ink, uint64_t ns, uint64_t window_ns, bool sampled)
{
	const char *mark = sampled_mark(sampled);
	double percent = 100.0 * ns / (window_ns ?: 1);
	char text[HUMAN_SIZE];

	if (percent >= (sampled ? 9999 : 99999))
		snprintf(text, sizeof(text), "%s%.0fk", mark, percent / 1000);
	else
		snprintf(text, sizeof(text), "%s%.*f", mark, percent >= 0.05 &&
			 percent < 9.95, percent);
	pen_field(pen, ink, FIGURE_WIDTH, false, text);
}

/* Bytes a second, with "4.0 KiB" cut down to "4.0K". */
static void rate(struct pen *pen, int ink, uint64_t bytes, uint64_t window_ns)
{
	char text[HUMAN_SIZE], *unit;

	unit = strchr(format_bytes(text, scale_u64(bytes, NSEC_PER_SEC, window_ns)), ' ');
	unit[0] = bytes ? unit[1] : '\0';
	unit[1] = '\0';
	pen_field(pen, ink, RATE_WIDTH, false, text);
}

void tasks_draw_row(const struct top *top, struct pen *pen,
		    const struct task_bar *bar, uint64_t scale_ns, bool chosen)
{
	uint64_t window_ns = top->feed.window->ns;
	int ink = chosen ? INK_CHOSEN : STYLE_PLAIN;
	struct strbuf mostly = STRBUF_INIT;
	char id[HUMAN_SIZE] = "-";

	if (bar->id)
		snprintf(id, sizeof(id), "%d", bar->id);
	pen_printf(pen, ink, chosen ? ">" : " ");
	pen_field(pen, ink, ID_WIDTH, false, id);
	pen_field(pen, ink, NAME_WIDTH, true, bar->name);
	if (pen->width >= WIDE && !bar->thread)
		pen_field(pen, ink, FIGURE_WIDTH + 1, false,
			  human_count(bar->process->nr_threads));
	for (enum order i = ORDER_CPU; i <= ORDER_HELD_UP; i++)
		percentage(pen, ink, figure(bar, i), window_ns,
			   i == ORDER_SYSTEM && bar->bands.sampled);
	if (shows_storage(top, pen))
		for (enum order i = ORDER_READ; i <= ORDER_WRITTEN; i++)
			rate(pen, ink, figure(bar, i), window_ns);
	pen_bar(pen, bar_width(pen), &bar->bands, scale_ns);
	describe_mostly(&mostly, bar->usage);
	pen_printf(pen, chosen ? STYLE_STRONG : STYLE_PLAIN, "%s",
		   strbuf_text(&mostly));
	pen_newline(pen, STYLE_PLAIN);
	strbuf_release(&mostly);
}
