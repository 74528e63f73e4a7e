// SPDX-License-Identifier: GPL-2.0
/*
 * Flame graphs, as boxes within boxes. That lets the browser cut the labels,
 * and the style sheet zoom in on the frame that has the focus.
 */
#include <stdlib.h>

#include "model/user_stacks.h"
#include "render/html/parts.h"
#include "util/map.h"
#include "util/units.h"

/* Narrower frames are left out, which bounds the page's size. */
#define FINEST_SHARE 1000
/* Only a damaged file has more. */
#define MAX_LEVELS (MAX_USER_DEPTH + 64)

/* Paths begin with a process's name, then a state. */
enum { LEVEL_ALL, LEVEL_PROCESS, LEVEL_STATE };

struct frame {
	uint64_t ns;
	struct vec callees;
	char name[];
};

static struct frame *frame_new(const char *name)
{
	struct frame *frame = xzalloc(sizeof(*frame) + strlen(name) + 1);

	strcpy(frame->name, name);
	return frame;
}

static void frame_free(struct frame *frame)
{
	struct frame *callee;

	vec_for_each(callee, &frame->callees)
		frame_free(callee);
	vec_release(&frame->callees);
	free(frame);
}

static struct frame *grow_tree(const struct window *window, enum folded_kind kind)
{
	struct vec paths = folded_stacks(window, kind);
	struct frame *root = frame_new("all");
	struct map by_path = MAP_INIT;
	struct folded *folded;

	vec_for_each(folded, &paths) {
		struct frame *caller = root, *frame;
		char *rest = folded->path;
		uint64_t key = 0;

		root->ns += folded->ns;
		for (int level = 0; rest && level < MAX_LEVELS; level++) {
			const char *name = strsep(&rest, ";");

			key = hash_text(key, name);
			frame = map_get(&by_path, key);
			if (!frame) {
				frame = vec_push(&caller->callees, frame_new(name));
				map_put(&by_path, key, frame);
			}
			frame->ns += folded->ns;
			caller = frame;
		}
	}
	map_release(&by_path);
	vec_free_all(&paths);
	return root;
}

static int widest_first(const void *a, const void *b)
{
	const struct frame *x = a, *y = b;

	return descending(x->ns, y->ns) ?: strcmp(x->name, y->name);
}

/* A state's colour passes on to the frames within it. */
static const char *frame_class(const struct frame *frame, int level)
{
	if (level != LEVEL_STATE)
		return level < LEVEL_STATE ? "owner" : "within";
	for (int state = 0; state < STATE_BLOCKED; state++)
		if (streq(frame->name, state_names[state]))
			return state_names[state];
	return streq(frame->name, "uninterruptible") ? "held" : "sleeping";
}

static void draw(FILE *file, struct frame *frame, int level, uint64_t caller_ns,
		 uint64_t all_ns)
{
	struct frame *callee;

	html(file,
	     "<div class=\"%s\" style=\"width:%.2f%%\"><a tabindex=\"-1\" title=\"%s: %s, %s\">%s</a><div>\n",
	     frame_class(frame, level), html_percent(frame->ns, caller_ns),
	     frame->name, human_ns(frame->ns), human_share(frame->ns, all_ns),
	     frame->name);
	vec_sort(&frame->callees, widest_first);
	vec_for_each(callee, &frame->callees)
		if (callee->ns > all_ns / FINEST_SHARE)
			draw(file, callee, level + 1, frame->ns, all_ns);
	html(file, "</div></div>");
}

static void graph(FILE *file, const struct window *window, enum folded_kind kind,
		  const char *id, const char *title, bool open)
{
	struct frame *root = grow_tree(window, kind);

	if (root->ns) {
		html(file,
		     "<details id=\"%s\"%s>\n<summary>%s: %s</summary>\n<div class=\"flame\">\n",
		     id, open ? " open" : "", title, human_ns(root->ns));
		draw(file, root, LEVEL_ALL, root->ns, root->ns);
		html(file, "\n</div>\n</details>\n");
	}
	frame_free(root);
}

void html_flames(FILE *file, const struct window *window)
{
	bool node = window->scope == SCOPE_NODE;

	if (!window->module && !window->user_stacks)
		return;
	html_section(file, "flames", "Flame graphs", window->user_stacks ?
		     "From the top: program, state, its functions from main on, call, kernel functions. Width is time. Click a frame to zoom in, and \"all\" to zoom out." :
		     "From the top: program, state, call, kernel functions. Width is time. Click a frame to zoom in, and \"all\" to zoom out.");
	graph(file, window, FOLDED_ON_CPU, "on-cpu", "On a CPU", true);
	if (node)
		graph(file, window, FOLDED_HELD_UP, "held-up",
		      "Blocked, without idle sleep", true);
	graph(file, window, FOLDED_BLOCKED, "blocked",
	      node ? "Blocked, with idle sleep" : "Blocked", !node);
}
