// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a recording or as pasted tables, through the window and the
 * findings to every renderer, whose output must stay text.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/measure.h"
#include "render/episodes.h"
#include "render/folded.h"
#include "render/html.h"
#include "render/json.h"
#include "render/stalls.h"
#include "render/text.h"
#include "util/text.h"

static void require(bool condition, const char *what)
{
	if (!condition) {
		complain("%s", what);
		abort();
	}
}

static void require_safe(const char *line)
{
	char *safe = text_safe(line);

	require(streq(safe, line), line);
	free(safe);
}

static void check_text(const struct window *window, const struct vec *findings)
{
	char *text, *rest, *line;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	render_text(file, window, findings, true);
	render_stalls(file, window, &window->stalls, 0, true);
	render_stalls(file, window, &window->waiting, 0, true);
	fclose(file);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		require_safe(line);
		require(text_width(line) <= PAGE_WIDTH, line);
	}
	free(text);
}

static void check_json(const struct window *window, const struct vec *findings)
{
	json_object *parsed;
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	render_json(file, window, findings);
	fclose(file);
	parsed = json_tokener_parse(text);
	require(parsed, "the JSON does not parse");
	json_object_put(parsed);
	free(text);
}

static void check_html(const struct window *window, const struct vec *findings)
{
	bool in_tag = false;
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	render_html(file, window, findings, true);
	fclose(file);
	for (char *c = strstr(text, "<body>"); (c = strpbrk(c, "<>")); c++) {
		require(in_tag == (*c == '>'), "the HTML has a stray bracket");
		in_tag = !in_tag;
	}
	free(text);
}

static void check_stacks(const struct window *window, enum folded_kind kind)
{
	struct vec stacks = folded_stacks(window, kind);
	const struct folded *folded;

	vec_for_each(folded, &stacks)
		require_safe(folded->path);
	vec_free_all(&stacks);
}

static void check_history(const struct history *history)
{
	char *text, *rest, *line;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	render_history(file, history, true);
	fclose(file);
	for (rest = text; (line = strsep(&rest, "\n"));)
		require_safe(line);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", 0);
	char *paths[] = { xasprintf("/proc/self/fd/%d", fd), NULL };
	struct selection all = { .observe = history_add };
	struct history *history = history_new(&all.filter, paths);
	struct window *window;
	struct error error;

	require(write(fd, data, size) == (ssize_t)size, "cannot keep the input");
	all.observer = history;
	window = measure_recording(paths, &all, &error);
	if (window) {
		struct vec findings = findings_run(window);

		check_text(window, &findings);
		history_finish(history);
		check_history(history);
		window->history = history;
		check_json(window, &findings);
		check_html(window, &findings);
		check_stacks(window, FOLDED_ON_CPU);
		check_stacks(window, FOLDED_BLOCKED);
		findings_release(&findings);
	}
	window_free(window);
	history_free(history);
	free(*paths);
	close(fd);
	return 0;
}
