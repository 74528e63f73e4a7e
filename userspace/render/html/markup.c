// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/findings.h"
#include "render/describe.h"
#include "render/html/parts.h"
#include "util/units.h"

/* The others show their evidence at a click. */
#define OPEN_FINDINGS 3

/* The Makefile turns style.css into strings. */
static const char style[] = {
#include "render/html/style.css.h"
};

static void quote(FILE *file, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(file, "&#%d;", *text);
		else
			fputc(*text, file);
	}
}

void html(FILE *file, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (; *format; format++) {
		if (*format != '%' || *++format == '%') {
			fputc(*format, file);
		} else if (*format == 's') {
			quote(file, va_arg(args, const char *));
		} else if (*format == 'd') {
			fprintf(file, "%d", va_arg(args, int));
		} else if (starts_with(format, "zu")) {
			fprintf(file, "%zu", va_arg(args, size_t));
			format++;
		} else if (*format == '.' && format[2] == 'f') {
			fprintf(file, "%.*f", format[1] - '0', va_arg(args, double));
			format += 2;
		} else {
			abort();
		}
	}
	va_end(args);
}

double html_percent(double part, double whole)
{
	return part <= 0 ? 0 : part < whole ? 100 * part / whole : 100;
}

void html_begin(FILE *file, const char *title, const char *subtitle)
{
	html(file,
	     "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
	     "<meta charset=\"utf-8\">\n"
	     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
	     "<meta name=\"viewport\" content=\"width=device-width\">\n"
	     "<title>%s - taskwhy</title>\n<style>\n", title);
	fputs(style, file);
	html(file,
	     "</style>\n</head>\n<body>\n<section id=\"head\">\n"
	     "<p class=\"brand\">taskwhy</p>\n<h1>%s</h1>\n"
	     "<p class=\"hint\">%s</p>\n", title, subtitle);
}

void html_section(FILE *file, const char *id, const char *title,
		  const char *hint)
{
	html(file, "</section>\n<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
	if (*hint)
		html(file, "<p class=\"hint\">%s</p>\n", hint);
}

void html_end(FILE *file, const struct vec *notes)
{
	const char *note;

	if (notes->count)
		html_section(file, "notes", "Notes", "");
	vec_for_each(note, notes)
		html(file, "<p>%s</p>\n", note);
	html(file, "</section>\n<footer>taskwhy %s</footer>\n</body>\n</html>\n",
	     TASKWHY_VERSION);
}

static void draw_chain(FILE *file, const struct finding *finding)
{
	const struct party *party;

	if (finding->chain.count < 2)
		return;
	html(file, "<dt>Chain</dt>\n<dd class=\"chain\">");
	vec_for_each(party, &finding->chain) {
		if (party_i)
			html(file, " <small>%s &#8594;</small> ", party->via);
		html(file, "<b>%s</b>", party->name);
	}
	html(file, "</dd>\n");
}

static void draw_advice(FILE *file, const struct finding *finding)
{
	if (!*finding->advice && !*finding->command)
		return;
	html(file, "<dt class=\"next\">Next</dt>\n<dd class=\"next\">%s ",
	     finding->advice);
	if (*finding->command)
		html(file, "<code>%s</code>", finding->command);
	html(file, "</dd>\n");
}

static void draw_finding(FILE *file, const struct finding *finding, size_t index)
{
	const char *evidence;

	html(file, "<details class=\"%s\"%s>\n<summary>",
	     finding->observation ? "observation" : "finding",
	     index < OPEN_FINDINGS ? " open" : "");
	if (!finding->observation)
		html(file, "<span class=\"rank\">%zu</span>", index + 1);
	html(file, "<h3>%s</h3></summary>\n<dl>\n", finding->summary);
	draw_chain(file, finding);
	vec_for_each(evidence, &finding->evidence) {
		if (!evidence_i)
			html(file, "<dt>Evidence</dt>\n");
		html(file, "<dd class=\"evidence\">%s</dd>\n", evidence);
	}
	draw_advice(file, finding);
	html(file, "</dl>\n</details>\n");
}

void html_findings(FILE *file, const struct vec *findings)
{
	size_t problems = findings_problems(findings);
	const struct finding *finding;

	vec_for_each(finding, findings) {
		if (finding_i == problems)
			html_section(file, "observations", OBSERVATIONS_TITLE,
				     "These tell " OBSERVATIONS_HINT ".");
		draw_finding(file, finding, finding_i);
	}
}

void html_time_cell(FILE *file, uint64_t ns, uint64_t whole_ns, bool sampled)
{
	html(file, "<td class=\"number%s\">%s%s</td>",
	     ns > whole_ns / 100 ? "" : " faint", sampled_mark(sampled), human_ns(ns));
}

void html_grid(FILE *file, struct grid *grid)
{
	const char *cell;

	html(file, "<table>\n");
	vec_for_each(cell, &grid->cells) {
		size_t column = cell_i % grid->nr_columns;
		const char *tag = cell_i == column ? "th" : "td";

		if (!column)
			html(file, "<tr>");
		html(file, "<%s class=\"%s\">%s</%s>", tag,
		     grid->left[column] ? "text" : "number", cell, tag);
		if (column + 1 == grid->nr_columns)
			html(file, "</tr>\n");
	}
	html(file, "</table>\n");
	vec_free_all(&grid->cells);
}
