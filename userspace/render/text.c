// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/describe.h"
#include "render/episodes.h"
#include "render/functions.h"
#include "render/lists.h"
#include "render/sums.h"
#include "render/text.h"
#include "render/waits.h"
#include "util/units.h"

/* Rows shown of each table. */
enum { TOP_TASKS = 10, TOP_CALLS = 8, TOP_DETAILS = 5 };

struct report {
	struct page page;
	const struct window *window;
	bool all;
};

static bool has_room(const struct report *report, size_t shown, size_t top)
{
	return report->all || shown < top;
}

/* Takes the text out of @text. */
static void put_text(struct grid *grid, struct strbuf *text)
{
	grid_cell(grid, "%s", strbuf_text(text));
	strbuf_release(text);
}

static void put_count(struct grid *grid, uint64_t count)
{
	grid_cell(grid, "%s", human_count(count));
}

void render_heading(const struct page *page, const struct window *window)
{
	uint64_t taken_ns = snapshot_status_u64(window->last, "realtime_ns");
	struct strbuf line = STRBUF_INIT;

	describe_node(&line, window);
	page_paragraph(page, STYLE_STRONG, "", "%s", strbuf_text(&line));
	strbuf_truncate(&line, 0);
	describe_scope(&line, window);
	if (line.length)
		page_paragraph(page, STYLE_STRONG, "", "%s", line.text);
	if (window->recorded && taken_ns)
		page_paragraph(page, STYLE_PLAIN, "", "Recorded from %s to %s",
			       human_time(window->start_ns), human_time(taken_ns));
	strbuf_release(&line);
}

/* One link a line, so that the eye can run down from the victim to the root. */
static void print_chain(const struct page *page, const struct finding *finding)
{
	const struct party *party;

	if (finding->chain.count < 2)
		return;
	vec_for_each(party, &finding->chain) {
		if (!party_i)
			page_paragraph(page, STYLE_PLAIN, "   chain     ", "%s",
				       party->name);
		else
			page_paragraph(page, STYLE_PLAIN, "             -> ", "%s%s%s",
				       party->via, *party->via ? ": " : "",
				       party->name);
	}
}

/* A command to paste gets a line of its own. */
static void print_advice(const struct page *page, const struct finding *finding)
{
	const char *lead = "   next      ";

	if (*finding->advice) {
		page_paragraph(page, STYLE_PLAIN, lead, "%s", finding->advice);
		lead = "               ";
	}
	if (*finding->command)
		page_paragraph(page, STYLE_STRONG, lead, "%s", finding->command);
}

void render_finding_body(const struct page *page, const struct finding *finding)
{
	const char *evidence;

	print_chain(page, finding);
	vec_for_each(evidence, &finding->evidence)
		page_paragraph(page, STYLE_PLAIN,
			       evidence_i ? "             " : "   evidence  ",
			       "%s", evidence);
	print_advice(page, finding);
}

static void print_finding(const struct page *page, const struct finding *finding,
			  size_t number)
{
	char *lead = finding->observation ? xstrdup(" - ") :
					    xasprintf("%zu. ", number);

	page_paragraph(page, finding->observation ? STYLE_STRONG : STYLE_ALERT,
		       lead, "%s", finding->summary);
	render_finding_body(page, finding);
	free(lead);
}

void render_findings(const struct page *page, const struct vec *findings)
{
	size_t problems = findings_problems(findings);
	const struct finding *finding;

	fputc('\n', page->file);
	if (!problems)
		page_paragraph(page, STYLE_GOOD, "", "%s", describe_calm(findings));
	vec_for_each(finding, findings) {
		if (finding_i == problems) {
			fputc('\n', page->file);
			page_paragraph(page, STYLE_FAINT, "", "%s: %s",
				       OBSERVATIONS_TITLE, OBSERVATIONS_HINT);
		}
		print_finding(page, finding, finding_i + 1);
	}
}

void render_notes(const struct page *page, const struct window *window)
{
	const char *note;

	if (window->notes.count)
		fputc('\n', page->file);
	vec_for_each(note, &window->notes)
		page_paragraph(page, STYLE_FAINT, "Note: ", "%s", note);
}

static const struct {
	const char *title;
	enum state state;
} ledger_columns[] = {
	{ "USER", STATE_USER },
	{ "SYSCALL", STATE_SYSCALL },
	{ "FAULT", STATE_FAULT },
	{ "KERNEL", STATE_KERNEL },
	{ "IRQ", STATE_IRQ },
	{ "RUNQUEUE", STATE_RUNQUEUE },
	{ "THROTTLED", STATE_THROTTLED },
	{ "BLOCKED", STATE_BLOCKED },
};

static uint64_t column_ns(const struct ledger *ledger, enum state state)
{
	return ledger->ns[state] +
	       (state == STATE_IRQ ? ledger->ns[STATE_SOFTIRQ] : 0);
}

/* The rare states get a column only where they matter. */
static bool has_column(const struct report *report, enum state state)
{
	const struct window *window = report->window;
	const struct ledger *total = &window->total.ledger;

	if (state == STATE_SYSCALL)
		return window->has_syscalls;
	if (state == STATE_FAULT)
		return window->has_faults;
	if (state == STATE_KERNEL && !window->has_syscalls)
		return true;
	if (state == STATE_KERNEL || state == STATE_IRQ ||
	    state == STATE_THROTTLED)
		return column_ns(total, state) > ledger_active_ns(total) / 50;
	return true;
}

static void add_ledger_columns(struct grid *grid, const struct report *report)
{
	for (size_t i = 0; i < ARRAY_SIZE(ledger_columns); i++)
		if (has_column(report, ledger_columns[i].state))
			grid_number_column(grid, ledger_columns[i].title);
	grid_text_column(grid, "MOSTLY IN");
}

/* @usage is NULL for a row that stands for the rest. */
static void put_ledger(struct grid *grid, const struct report *report,
		       const struct ledger *ledger, const struct usage *usage)
{
	bool sampled = ledger_is_sampled(report->window, ledger);
	struct strbuf mostly = STRBUF_INIT;

	for (size_t i = 0; i < ARRAY_SIZE(ledger_columns); i++) {
		enum state state = ledger_columns[i].state;

		if (has_column(report, state))
			grid_cell(grid, "%s%s", sampled_mark(sampled && state_may_be_sampled(state)),
				  human_ns(column_ns(ledger, state)));
	}
	if (usage)
		describe_mostly(&mostly, usage);
	put_text(grid, &mostly);
}

static void print_processes(const struct report *report)
{
	const struct window *window = report->window;
	struct ledger rest = { .wall_ns = 0 };
	struct grid grid = { .nr_columns = 0 };
	uint64_t processes = 0, threads = 0;
	struct vec shown = VEC_INIT;
	const struct process *process;

	grid_number_column(&grid, "PID");
	grid_text_column(&grid, "COMMAND");
	grid_number_column(&grid, "THR");
	add_ledger_columns(&grid, report);
	vec_for_each(process, &window->processes) {
		if (!has_room(report, process_i, TOP_TASKS) ||
		    (window->scope == SCOPE_NODE && !report->all &&
		     !ledger_active_ns(&process->usage.ledger))) {
			ledger_add(&rest, &process->usage.ledger);
			processes += process->count;
			threads += process->nr_threads;
			continue;
		}
		process_cells(&grid, vec_push(&shown, process), false);
		put_count(&grid, process->nr_threads);
		put_ledger(&grid, report, &process->usage.ledger, &process->usage);
	}
	if (rest.wall_ns) {
		id_cell(&grid, 0);
		grid_cell(&grid, "(%s more)", human_count(processes));
		put_count(&grid, threads);
		put_ledger(&grid, report, &rest, NULL);
	}
	grid_print(&grid, &report->page);
	grid = identities_grid(&shown);
	grid_print(&grid, &report->page);
	vec_release(&shown);
}

static void print_sums(const struct report *report)
{
	size_t most = report->all ? SIZE_MAX : 2 * TOP_TASKS;
	struct vec sums = window_sums(report->window);
	struct grid grid = sums_grid(report->window, &sums, most);

	grid_print(&grid, &report->page);
	grid = sum_culprits_grid(report->window, &sums, report->all ? SIZE_MAX : TOP_TASKS);
	grid_print(&grid, &report->page);
	sums_free(&sums);
}

static void print_threads(const struct report *report,
			  const struct process *process)
{
	struct ledger rest = { .wall_ns = 0 };
	struct grid grid = { .nr_columns = 0 };
	const struct thread *thread;
	uint64_t more = 0;

	grid_number_column(&grid, "TID");
	grid_text_column(&grid, "THREAD");
	add_ledger_columns(&grid, report);
	vec_for_each(thread, &process->threads) {
		if (!has_room(report, thread_i, 2 * TOP_TASKS)) {
			ledger_add(&rest, &thread->usage.ledger);
			more++;
			continue;
		}
		id_cell(&grid, thread->tid);
		grid_cell(&grid, "%s", thread->comm);
		put_ledger(&grid, report, &thread->usage.ledger, &thread->usage);
	}
	if (more) {
		id_cell(&grid, 0);
		grid_cell(&grid, "(%s more)", human_count(more));
		put_ledger(&grid, report, &rest, NULL);
	}
	grid_print(&grid, &report->page);
}

static void print_switches(const struct page *page, const struct window *window)
{
	const struct switches *switches = &window->total.switches;
	struct strbuf line = STRBUF_INIT;
	const char *separator = " (";

	strbuf_printf(&line, "%s voluntary, %s involuntary",
		      human_count(switches->voluntary),
		      human_count(switches->involuntary));
	for (int cause = 0; cause < NR_CAUSES; cause++) {
		if (!switches->by_cause[cause])
			continue;
		strbuf_printf(&line, "%s%s %s", separator,
			      human_count(switches->by_cause[cause]),
			      cause_names[cause]);
		separator = ", ";
	}
	if (*separator == ',')
		strbuf_putc(&line, ')');
	if (window->module && window->nr_cpus > 1)
		strbuf_printf(&line, "; %s to another CPU",
			      human_count(switches->migrations));
	page_paragraph(page, STYLE_PLAIN, "Switches  ", "%s", line.text);
	strbuf_release(&line);
}

static void print_counters(const struct report *report)
{
	const struct page *page = &report->page;
	const struct faults *faults = &report->window->total.faults;
	const struct delays *delays = &report->window->total.delays;

	fputc('\n', page->file);
	print_switches(page, report->window);
	if (report->window->has_faults)
		page_paragraph(page, STYLE_PLAIN, "Faults    ",
			       "%s minor, %s major; %s on a CPU, %s blocked",
			       human_count(faults->minor),
			       human_count(faults->major),
			       human_ns(faults->minor_ns + faults->major_ns),
			       human_ns(faults->minor_blocked_ns +
					faults->major_blocked_ns));
	else if (faults->minor || faults->major)
		page_paragraph(page, STYLE_PLAIN, "Faults    ", "%s minor, %s major",
			       human_count(faults->minor),
			       human_count(faults->major));
	if (report->window->user_stacks) {
		char *samples = describe_user_stacks(report->window);

		page_paragraph(page, STYLE_PLAIN, "Stacks    ", "%s", samples);
		free(samples);
	}
	if (delays->io_ns || delays->swap_ns || delays->reclaim_ns)
		page_paragraph(page, STYLE_PLAIN, "Delays    ",
			       "%s for disks, %s for swap, %s reclaiming memory",
			       human_ns(delays->io_ns), human_ns(delays->swap_ns),
			       human_ns(delays->reclaim_ns));
}

void render_text(FILE *file, const struct window *window,
		 const struct vec *findings, bool all)
{
	const struct process *first = vec_at(&window->processes, 0);
	struct report report = { page_on(file), window, all };
	struct grid grid;

	render_heading(&report.page, window);
	render_findings(&report.page, findings);
	render_diluted(&report.page, window->history, all);
	print_sums(&report);
	print_processes(&report);
	if (first && (window->scope == SCOPE_PID ||
		      (window->scope == SCOPE_RUN && first->threads.count > 1) ||
		      (window->scope == SCOPE_CHOSEN && first->threads.count > 1 &&
		       window->processes.count == 1)))
		print_threads(&report, first);
	if (window->user_stacks) {
		grid = functions_grid(window, all ? SIZE_MAX : TOP_CALLS);
		grid_print(&grid, &report.page);
	}
	grid = calls_grid(&window->total, all ? SIZE_MAX : TOP_CALLS);
	grid_print(&grid, &report.page);
	grid = culprits_grid(window, &window->total, all ? SIZE_MAX : TOP_DETAILS);
	grid_print(&grid, &report.page);
	grid = window_waits_grid(window, all ? SIZE_MAX : TOP_DETAILS);
	grid_print(&grid, &report.page);
	grid = io_grid(window, all ? SIZE_MAX : TOP_DETAILS);
	grid_print(&grid, &report.page);
	print_counters(&report);
	render_notes(&report.page, window);
}
