// SPDX-License-Identifier: GPL-2.0
#include "collect/measure.h"
#include "collect/watch.h"
#include "util/units.h"

static int take(void *window, struct snapshot *snapshot, struct error *error)
{
	return window_add(window, snapshot, error);
}

static struct window *finish(struct window *window, int result,
			     struct error *error)
{
	if (!result && !window_finish(window, error))
		return window;
	window_free(window);
	return NULL;
}

struct window *measure_node(const struct filter *filter, uint64_t ns, bool light,
			    struct error *error)
{
	struct window *window = window_new(filter);
	struct watch watch = {
		.light = light, .progress = "Measuring", .take = take, .context = window
	};

	return finish(window, watch_node(&watch, filter_sole_pid(filter), ns, error), error);
}

/* A command's windows, in case the module is unloaded while it runs. */
struct windows {
	struct window *current;
	struct window *until_unload;
};

static int take_current(void *context, struct snapshot *snapshot,
			struct error *error)
{
	struct windows *windows = context;

	return window_add(windows->current, snapshot, error);
}

static void restart(void *context)
{
	struct windows *windows = context;

	windows->until_unload = windows->current;
	windows->current = window_new(NULL);
}

/* The module's figures say more than /proc's, if they cover most of the run. */
static struct window *choose(struct window *whole, struct window *part)
{
	struct error unused;

	if (!whole || part->ns <= whole->ns / 2 || window_finish(part, &unused)) {
		window_free(part);
		return whole;
	}
	part->status = whole->status;
	vec_push(&part->notes, xasprintf(
		 "The module was unloaded, so the figures cover only the first %s of the command's %s.",
		 human_ns(part->ns), human_ns(whole->ns)));
	window_free(whole);
	return part;
}

struct window *measure_command(const struct command *command, struct error *error)
{
	struct windows windows = { .current = window_new(NULL) };
	struct watch watch = {
		.take = take_current, .restart = restart, .context = &windows
	};
	int result = watch_command(&watch, command, error);
	struct window *window = finish(windows.current, result, error);

	return windows.until_unload ? choose(window, windows.until_unload) : window;
}
