// SPDX-License-Identifier: GPL-2.0
/* The first view: the findings in short, above a row for each process. */
#include <stdio.h>

#include "findings/findings.h"
#include "render/describe.h"
#include "top/top.h"
#include "util/map.h"
#include "util/units.h"

/* The same from one window to the next, and through an exec. */
static uint64_t identity(const struct process *process)
{
	if (process->pid)
		return process->pid;
	return hash_text(hash_text(hash_text(process->uid, process->job), process->comm),
			 process->parent);
}

static bool passes(const struct task_bar *bar, const char *filter)
{
	char id[HUMAN_SIZE];

	snprintf(id, sizeof(id), "%d", bar->id);
	return strcasestr(bar->process->comm, filter) ||
	       (!bar->thread && strcasestr(bar->name, filter)) ||
	       (bar->id && starts_with(id, filter));
}

static int clamp(int value, int least, int most)
{
	value = value < most ? value : most;
	return value > least ? value : least;
}

void list_update(struct top *top)
{
	const struct task_bar *bar;

	vec_release(&top->rows);
	vec_for_each(bar, &top->feed.bars)
		if (passes(bar, top->filter))
			vec_push(&top->rows, bar);
	tasks_sort(&top->rows, top->order);

	top->cursor = top->chosen ?
		      clamp(top->cursor, 0, (int)top->rows.count - 1) : 0;
	vec_for_each(bar, &top->rows)
		if (identity(bar->process) == top->chosen)
			top->cursor = bar_i;
}

void list_move(struct top *top, int rows)
{
	const struct task_bar *bar;

	top->cursor = clamp(top->cursor + rows, 0, (int)top->rows.count - 1);
	bar = vec_at(&top->rows, top->cursor);
	top->chosen = bar ? identity(bar->process) : 0;
}

const struct task_bar *list_chosen(const struct top *top)
{
	const struct task_bar *bar;

	vec_for_each(bar, &top->feed.bars)
		if (identity(bar->process) == top->chosen)
			break;
	return bar;
}

static void draw_findings(const struct feed *feed, struct pen *pen)
{
	const char *note = vec_at(&feed->window->notes, 0);
	int lines = pen->height;
	const struct finding *finding;

	if (!findings_problems(&feed->findings))
		pen_paragraph(pen, STYLE_GOOD, "", describe_calm(&feed->findings), 1);
	/* Without the module, the first note says so. */
	if (note && !feed->window->module)
		lines -= clamp(lines / 2, 0, 2);
	vec_for_each(finding, &feed->findings) {
		int left = lines - pen->line;
		char number[HUMAN_SIZE];

		if (left <= 0)
			break;
		if (finding->observation) {
			pen_paragraph(pen, STYLE_PLAIN, "Observation: ",
				      finding->summary, clamp(left, 1, 2));
			continue;
		}
		snprintf(number, sizeof(number), "%zu. ", finding_i + 1);
		pen_paragraph(pen, finding_i ? STYLE_STRONG : STYLE_ALERT, number,
			      finding->summary, clamp(left, 1, 2));
	}
	if (note && pen->line < pen->height)
		pen_paragraph(pen, STYLE_FAINT, "Note: ", note,
			      pen->height - pen->line);
}

void list_draw(struct top *top, int first_line, int height)
{
	const struct window *window = top->feed.window;
	uint64_t scale_ns = bars_scale_ns(window, &top->rows);
	/* A fixed share, so that the rows stay put as findings come and go. */
	int head = clamp(height / 5, 1, 8), count = top->rows.count;
	struct pen pen = pen_at(first_line, head);

	draw_findings(&top->feed, &pen);
	pen = pen_at(first_line + head, height - head);
	tasks_draw_header(top, &pen, false);

	top->page_lines = clamp(pen.height - 1, 1, pen.height);
	top->first_row = clamp(clamp(top->first_row, 0, count - top->page_lines),
			       top->cursor - top->page_lines + 1, top->cursor);
	for (int i = top->first_row; i < count && pen.line < pen.height; i++)
		tasks_draw_row(top, &pen, top->rows.items[i], scale_ns, i == top->cursor);
	if (!count)
		pen_printf(&pen, STYLE_PLAIN, "No process matches '%s'.",
			   top->filter);
}
