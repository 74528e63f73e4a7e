/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names and paths are chosen by the tasks under study, and may hold anything.
 *
 * Safe text is valid UTF-8 with no control or invisible character: each other
 * byte stands as \xHH, and so does a name's own backslash. Every string in a
 * table or a window is safe text. It can go to a terminal as it is, and needs
 * only the usual quoting for JSON, HTML or a metric's label.
 */
#ifndef TASKWHY_TEXT_H
#define TASKWHY_TEXT_H

#include "util/strbuf.h"

/* Appends any bytes as a table's field: \xHH for all but "!" to "~". */
void text_escape(struct strbuf *out, const char *bytes);
/* Turns a field that holds only "!" to "~" into safe text, in place. */
void text_decode(char *field);
/* A copy of a message or an argument as safe text, to free. */
char *text_safe(const char *bytes);
/* The bytes that safe text stands for, to free: a path to open, say. */
char *text_raw(const char *text);
/* Appends @word as it must be typed in a shell. */
void text_quote(struct strbuf *out, const char *word);

/* The columns that safe text takes on a terminal. */
size_t text_width(const char *text);
/* How many of its bytes fit into @width columns. */
size_t text_prefix(const char *text, size_t width);
/* Appends @text cut to @width with "...", and padded to it if @pad. */
void text_fit(struct strbuf *out, const char *text, size_t width, bool pad);

#endif
