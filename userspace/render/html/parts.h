/* SPDX-License-Identifier: GPL-2.0 */
/* What the pages are made of. Their looks are in style.css. */
#ifndef TASKWHY_HTML_PARTS_H
#define TASKWHY_HTML_PARTS_H

#include <stdio.h>

#include "render/bands.h"
#include "render/folded.h"
#include "render/page.h"

/*
 * The one way to the page: as fprintf(), but each %s is quoted, so markup can
 * come only from @format. It knows %s, %d, %zu, %.Nf and %%.
 */
void html(FILE *file, const char *format, ...) __printf(2, 3);

/* markup.c. A page's title is also its heading. */
void html_begin(FILE *file, const char *title, const char *subtitle);
void html_end(FILE *file, const struct vec *notes);
/* Ends the section before it. @hint, on how to read it, may be "". */
void html_section(FILE *file, const char *id, const char *title,
		  const char *hint);
/* The problems go in the open section, and observations in one of their own. */
void html_findings(FILE *file, const struct vec *findings);
/* Also frees @grid. */
void html_grid(FILE *file, struct grid *grid);
/* A cell for a time, faint if it is under a hundredth of @whole_ns. */
void html_time_cell(FILE *file, uint64_t ns, uint64_t whole_ns, bool sampled);
/* @part of @whole in percent, for a width. */
double html_percent(double part, double whole);

/* bars.c. What lies beyond @scale_ns is left out. */
const char *band_class(int band);
void html_bar(FILE *file, const struct bands *bands, uint64_t scale_ns);
/* The bands that have time; with @figures, how much. */
void html_legend(FILE *file, const struct bands *bands, bool figures);
/* A table of the first @most of @bars, processes or threads. */
void html_tasks(FILE *file, const struct window *window, const struct vec *bars,
		size_t most);

/* Each of these writes its section, if the window has anything for it. */
void html_timeline(FILE *file, const struct window *window);
void html_preemptions(FILE *file, const struct window *window, size_t most);
void html_flames(FILE *file, const struct window *window);

#endif
