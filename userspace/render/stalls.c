// SPDX-License-Identifier: GPL-2.0
#include "render/describe.h"
#include "render/json.h"
#include "render/stalls.h"
#include "render/text.h"
#include "util/text.h"
#include "util/units.h"

#define DATE_LENGTH	strlen("2026-12-25 ")
#define LINE_FORMAT	"%-12s %8s %7s  %-15s %-1s %-14s %-13s %s"

static void add_field(struct strbuf *line, struct strbuf *field, size_t width)
{
	text_fit(line, strbuf_text(field), width, true);
	strbuf_putc(line, ' ');
	strbuf_release(field);
}

void render_stall_header(FILE *file)
{
	struct page page = page_on(file);

	page_paragraph(&page, STYLE_STRONG, "", LINE_FORMAT, "BEGAN", "LENGTH",
		       "TID", "COMMAND", "S", "CALL", "ENDED", "ON");
}

/* The target is not cut: one that is too long goes on in the next line. */
void render_stall(FILE *file, const struct stall *stall, bool stacks)
{
	struct strbuf line = STRBUF_INIT, field = STRBUF_INIT;
	const struct wait_row *wait = &stall->wait;
	struct page page = page_on(file);

	strbuf_printf(&field, "%s%s", stall->early ? ">" : "",
		      human_ns(wait->blocked_ns));
	strbuf_printf(&line, "%s.%03d %8s %7d  ",
		      human_time(stall->start_ns) + DATE_LENGTH,
		      (int)(stall->start_ns / NSEC_PER_MSEC % 1000), field.text,
		      stall->tid ?: stall->pid);
	strbuf_release(&field);
	strbuf_puts(&field, stall->comm);
	add_field(&line, &field, 15);
	strbuf_puts(&field, wait->sleep);
	add_field(&line, &field, 1);
	describe_call(&field, wait);
	add_field(&line, &field, 14);
	describe_outcome(&field, wait);
	add_field(&line, &field, 13);
	describe_target(&field, wait);

	if (text_width(line.text) + text_width(field.text) <= PAGE_WIDTH) {
		fprintf(file, "%s%s\n", line.text, field.text);
	} else {
		page_paragraph(&page, STYLE_PLAIN, "", "%s", line.text);
		page_paragraph(&page, STYLE_PLAIN, "    on     ", "%s", field.text);
	}
	strbuf_release(&field);

	if (stall->process && (*stall->process->title || *process_job(stall->process)))
		page_paragraph(&page, STYLE_FAINT, "    of     ", "%s", process_label(stall->process));

	for (size_t i = 0; stacks && wait->stack && i < wait->stack->depth; i++)
		strbuf_printf(&field, "%s%s", i ? " > " : "",
			      wait->stack->frames[i]);
	if (field.length)
		page_paragraph(&page, STYLE_FAINT, "    stack  ", "%s", field.text);
	strbuf_release(&field);
	strbuf_release(&line);
}

void render_stalls(FILE *file, const struct window *window,
		   const struct vec *stalls, size_t hidden, bool stacks)
{
	struct page page = page_on(file);
	const struct stall *stall;
	char date[HUMAN_SIZE];

	render_heading(&page, window);
	fputc('\n', file);
	if (stalls->count)
		render_stall_header(file);
	else
		page_paragraph(&page, STYLE_GOOD, "", "No stalls.");

	format_time(date, window->start_ns);
	vec_for_each(stall, stalls) {
		if (strncmp(date, human_time(stall->start_ns), DATE_LENGTH))
			fprintf(file, "%.10s:\n", format_time(date, stall->start_ns));
		render_stall(file, stall, stacks);
	}
	if (hidden)
		fprintf(file, "\n--all also shows %s wait%s for work or for a timer.\n",
			human_count(hidden), hidden > 1 ? "s" : "");
	render_notes(&page, window);
}

static json_object *put_stall(json_object *object, const struct stall *stall)
{
	json_put_u64(object, "start_ns", stall->start_ns);
	json_put_u64(object, "ns", stall->wait.blocked_ns);
	json_put_bool(object, "lower_bound", stall->early);
	json_put_u64(object, "pid", stall->pid);
	json_put_u64(object, "tid", stall->tid);
	json_put_text(object, "comm", stall->comm);
	json_put_identity(object, stall->process);
	json_put_wait(object, &stall->wait);
	return object;
}

void render_stall_json(FILE *file, const struct stall *stall)
{
	json_print(file, put_stall(json_object_new_object(), stall), false);
}

void render_stalls_json(FILE *file, const struct window *window,
			const struct vec *stalls)
{
	json_object *report = json_new_report(window);
	json_object *array = json_put_array(report, "stalls");
	const struct stall *stall;

	vec_for_each(stall, stalls)
		put_stall(json_append_object(array), stall);
	json_put_texts(report, "notes", &window->notes);
	json_print(file, report, true);
}
