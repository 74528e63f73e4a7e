// SPDX-License-Identifier: GPL-2.0
/* The frame around every view, and the two views that are only text. */
#include <curses.h>
#include <stdlib.h>

#include "findings/findings.h"
#include "render/describe.h"
#include "top/top.h"
#include "util/text.h"
#include "util/units.h"

#define HEAD_LINES	2
#define FOOT_LINES	2
#define TITLE_LINES	2	/* of a process */
#define MIN_LINES	8
#define MIN_COLUMNS	56

static const char *const key_help[][2] = {
	{ "Up Down j k  ", "move; also PgUp, PgDn, Home and End" },
	{ "Enter        ", "open a process: its threads, calls, culprits and waits" },
	{ "Left Right   ", "in a process, the next list in full; also Tab" },
	{ "Esc          ", "go back, or clear the filter" },
	{ "f            ", "findings and observations, with evidence and advice" },
	{ "s S          ", "sort by the next or the previous column, marked *" },
	{ "/            ", "show only names that hold a text, or PIDs that begin so" },
	{ "Space p      ", "pause or go on" },
	{ "n            ", "the next interval, now" },
	{ "c            ", "figures since the start, or of the latest interval" },
	{ "q            ", "quit" },
	{ "", "" },
	{ "CPU% SYS%    ", "on a CPU, and of that in the kernel; 100 is one thread, and ~ marks an estimate" },
	{ "RUNQ%        ", "runnable, but waiting for a CPU or throttled" },
	{ "HELD%        ", "blocked though it wanted to go on: a disk, a fault, a lock, a reply. Of a thread among several, state D only" },
	{ "READ WRITE   ", "bytes of storage a second; under 100 columns, only while they sort" },
	{ "TIME         ", "the states, by the letters below; dots are idle sleep. A full bar is the interval, or the busiest row if that is more" },
};

static void draw_help(struct pen *pen)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_help); i++)
		pen_paragraph(pen, STYLE_PLAIN, key_help[i][0], key_help[i][1], 0);
}

static void draw_finding(struct pen *pen, const struct finding *finding,
			 size_t number)
{
	char *lead = finding->observation ? xstrdup(" - ") :
					    xasprintf("%zu. ", number);
	struct strbuf chain = STRBUF_INIT;
	const char *text;

	pen_paragraph(pen, finding->observation ? STYLE_STRONG : STYLE_ALERT, lead,
		      finding->summary, 0);
	describe_chain(&chain, finding);
	if (chain.length)
		pen_paragraph(pen, STYLE_PLAIN, "   chain     ", chain.text, 0);
	vec_for_each(text, &finding->evidence)
		pen_paragraph(pen, STYLE_PLAIN, text_i ? "             " :
			      "   evidence  ", text, 0);
	if (*finding->advice)
		pen_paragraph(pen, STYLE_PLAIN, "   next      ", finding->advice, 0);
	/* The command starts at the margin, where a long one has room. */
	if (*finding->command)
		pen_paragraph(pen, STYLE_STRONG, "", finding->command, 0);
	strbuf_release(&chain);
	free(lead);
}

static void draw_findings(const struct feed *feed, struct pen *pen)
{
	size_t problems = findings_problems(&feed->findings);
	const struct finding *finding;
	const char *text;

	if (!problems)
		pen_paragraph(pen, STYLE_GOOD, "", describe_calm(&feed->findings), 0);
	vec_for_each(finding, &feed->findings) {
		pen->line += finding_i > 0 || !problems;
		if (finding_i == problems)
			pen_paragraph(pen, STYLE_FAINT, OBSERVATIONS_TITLE ": ",
				      OBSERVATIONS_HINT, 0);
		draw_finding(pen, finding, finding_i + 1);
	}
	vec_for_each(text, &feed->window->notes) {
		pen->line += !text_i;
		pen_paragraph(pen, STYLE_FAINT, "Note: ", text, 0);
	}
}

/* Returns how many lines the view has in all. */
static int draw_page(const struct top *top, int first_line)
{
	struct pen pen = pen_at(first_line, top->page_lines);

	pen.line = -top->scroll;
	if (top->view == VIEW_PROCESS)
		process_draw(top, &pen);
	else if (top->view == VIEW_FINDINGS)
		draw_findings(&top->feed, &pen);
	else
		draw_help(&pen);
	return pen.line + top->scroll;
}

/* Returns whether there is more below. */
static bool draw_scrolled(struct top *top)
{
	int first_line = HEAD_LINES, scroll = top->scroll, last;

	if (top->view == VIEW_PROCESS) {
		struct pen title = pen_at(first_line, TITLE_LINES);

		process_draw_title(top, &title);
		first_line += TITLE_LINES;
	}
	top->page_lines = LINES - first_line - FOOT_LINES;
	last = sub_u64(draw_page(top, first_line), top->page_lines);
	top->scroll = scroll < 0 ? 0 : scroll > last ? last : scroll;
	if (top->scroll != scroll) {
		move(first_line, 0);
		clrtobot();
		draw_page(top, first_line);
	}
	return top->scroll < last;
}

static void draw_flag(struct pen *pen, const char *flag)
{
	pen_printf(pen, STYLE_PLAIN, "  ");
	pen_printf(pen, INK_INVERSE, "%s", flag);
}

static void draw_status(const struct top *top, struct pen *pen)
{
	const struct feed *feed = &top->feed;
	const struct window *window = feed->window;
	size_t count = findings_problems(&feed->findings);

	pen_printf(pen, STYLE_PLAIN, "%s", feed->live ? "live" : "replay");
	if (window && window->start_ns)
		pen_printf(pen, STYLE_PLAIN, " %s",
			   human_time(window->start_ns + window->ns));
	if (count)
		pen_printf(pen, STYLE_PLAIN, ", %zu finding%s", count,
			   count > 1 ? "s" : "");
	if (feed->ended || top->paused)
		draw_flag(pen, feed->ended ? "END" : "PAUSED");
	if (feed->cumulative)
		draw_flag(pen, "SINCE START");
	if (window && !window->module)
		draw_flag(pen, "NO MODULE");
	if (*top->filter)
		pen_printf(pen, STYLE_STRONG, "  /%s", top->filter);
}

static void draw_head(const struct top *top)
{
	struct pen pen = pen_at(0, HEAD_LINES);
	struct strbuf node = STRBUF_INIT;

	if (top->feed.window)
		describe_node(&node, top->feed.window);
	pen_paragraph(&pen, STYLE_STRONG, "", node.text ?: "Measuring...", 1);
	draw_status(top, &pen);
	strbuf_release(&node);
}

static void draw_keys(struct pen *pen, const char *const *words)
{
	for (; *words; words += 2) {
		pen_printf(pen, STYLE_STRONG, "%s", words[0]);
		pen_printf(pen, STYLE_PLAIN, " %s%s", words[1], words[2] ? "  " : "");
	}
}

static void draw_foot(const struct top *top, bool more)
{
	static const char *const list_keys[] = {
		"q", "quit", "?", "help", "Enter", "open", "f", "findings",
		"s", "sort", "/", "filter", "Space", "pause", NULL
	};
	static const char *const process_keys[] = {
		"q", "quit", "?", "help", "Esc", "back", "Left/Right", "lists",
		"s", "sort", "Space", "pause", NULL
	};
	static const char *const page_keys[] = {
		"q", "quit", "Esc", "back", "Up/Down", "scroll", "Space", "pause",
		NULL
	};
	struct pen pen = pen_at(LINES - FOOT_LINES, FOOT_LINES);
	char *trouble = text_safe(top->feed.trouble.text);

	if (*trouble)
		pen_paragraph(&pen, STYLE_ALERT, "", trouble, 1);
	else if (top->view != VIEW_FINDINGS)
		pen_legend(&pen);
	free(trouble);

	pen.line = 1;
	if (top->typing)
		pen_printf(&pen, STYLE_STRONG,
			   "Filter: %s_   (Enter keeps it, Esc clears it)",
			   top->filter);
	else
		draw_keys(&pen, top->view == VIEW_LIST ? list_keys :
			  top->view == VIEW_PROCESS ? process_keys : page_keys);
	if (more)
		draw_flag(&pen, "MORE");
}

void top_draw(struct top *top)
{
	bool ready = top->feed.window || top->view == VIEW_HELP, more = false;
	struct pen pen = pen_at(0, LINES);

	erase();
	if (LINES < MIN_LINES || COLS < MIN_COLUMNS) {
		pen_paragraph(&pen, STYLE_PLAIN, "",
			      "The terminal is too small; q quits.", 0);
	} else {
		draw_head(top);
		if (ready && top->view == VIEW_LIST)
			list_draw(top, HEAD_LINES, LINES - HEAD_LINES - FOOT_LINES);
		else if (ready)
			more = draw_scrolled(top);
		draw_foot(top, more);
	}
	refresh();
}
