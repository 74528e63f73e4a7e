// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "collect/live.h"
#include "collect/watch.h"
#include "findings/held_up.h"
#include "render/describe.h"
#include "render/stalls.h"
#include "util/map.h"

#define DEFAULT_COUNT	20
#define DEFAULT_MIN_NS	(10 * NSEC_PER_MSEC)

static const char help[] =
	"Usage: taskwhy stalls [OPTION]... [RECORDING]...\n"
	"List the longest single waits, those in progress first. With no -d or\n"
	"recording, all that the module still remembers. A length with > began before\n"
	"the module was loaded, and is longer than it says.\n"
	"\n"
	"  -d, --duration SECONDS  only the waits of the next SECONDS\n"
	"  -f, --follow            print waits as they end, until stopped\n"
	SCOPE_HELP
	"      --from TIME         in a recording: 03:10, '2026-12-25 03:10:30',\n"
	"      --to TIME           +5m from its start, or -30s from its end\n"
	"  -a, --all               also waits for work or a timer; always so\n"
	"                          unless the whole node is listed\n"
	"  -m, --min SECONDS       none shorter than this (10ms)\n"
	"  -n, --count N           at most N in progress and N that have ended (20)\n"
	"  -k, --stacks            with kernel stacks\n"
	"      --json              JSON; with --follow, an object a line\n"
	"  -o, --output FILE       write there\n"
	"\n"
	"Examples:\n"
	"  taskwhy stalls -k                what hangs now, and where\n"
	"  taskwhy stalls -f -m 1           each wait of a second or more\n"
	"  taskwhy stalls --from 03:00 --to 04:00 night.tw\n";

struct request {
	struct input input;
	struct output output;
	uint64_t min_ns;
	size_t count;
	bool follow, stacks;

	/* While following: */
	struct snapshot *previous;
	struct map announced;		/* waits in progress, by tid */
};

static struct request read_request(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_OPTIONS,
		{ "all", no_argument, NULL, 'a' },
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "output", required_argument, NULL, 'o' },
		{ "follow", no_argument, NULL, 'f' },
		{ "min", required_argument, NULL, 'm' },
		{ "count", required_argument, NULL, 'n' },
		{ "stacks", no_argument, NULL, 'k' },
		{ NULL, 0, NULL, 0 }
	};
	struct request request = {
		.min_ns = DEFAULT_MIN_NS, .count = DEFAULT_COUNT
	};
	int option;

	request.output.file = stdout;
	while ((option = next_option(argc, argv, INPUT_LETTERS "ao:fm:n:k",
				     options, help)) != -1) {
		if (option == 'f')
			request.follow = true;
		else if (option == 'k')
			request.stacks = true;
		else if (option == 'm')
			request.min_ns = option_duration("--min", optarg);
		else if (option == 'n')
			request.count = option_number("-n", optarg, 1, INT_MAX);
		else if (!input_option(&request.input, option))
			output_option(&request.output, option);
	}
	return request;
}

static bool is_long(const struct request *request, const struct stall *stall)
{
	return stall->in_scope && stall->wait.blocked_ns >= request->min_ns;
}

static bool is_idle(const struct request *request, const struct window *window,
		    struct graph *graph, const struct stall *stall)
{
	return window->scope == SCOPE_NODE && !request->output.all &&
	       !streq(stall->wait.sleep, "D") && stall->process &&
	       !wait_is_held_up(graph, stall->process, &stall->wait);
}

/* Returns how many it left out as idle. */
static size_t choose(const struct request *request, const struct window *window,
		     const struct vec *from, struct vec *chosen)
{
	struct graph *graph = graph_new(window);
	size_t hidden = 0, taken = 0;
	const struct stall *stall;

	vec_for_each(stall, from) {
		if (!is_long(request, stall))
			continue;
		if (is_idle(request, window, graph, stall))
			hidden++;
		else if (taken++ < request->count)
			vec_push(chosen, stall);
	}
	graph_free(graph);
	return hidden;
}

static void list(struct request *request, const struct window *window)
{
	struct vec chosen = VEC_INIT;
	size_t hidden = choose(request, window, &window->waiting, &chosen);
	FILE *file = output_begin(&request->output);

	hidden += choose(request, window, &window->stalls, &chosen);
	if (request->output.json)
		render_stalls_json(file, window, &chosen);
	else
		render_stalls(file, window, &chosen, hidden, request->stacks);
	vec_release(&chosen);
}

static int check_module(const struct snapshot *snapshot, struct error *error)
{
	const char *why = snapshot_about(snapshot, "fallback");

	return *why ? fail(error, "stalls are known only to the module: %s", why) : 0;
}

/* One snapshot reaches back as far as the module's memory. */
static struct window *window_of_now(const struct filter *filter)
{
	struct window *window = window_new(filter);
	struct snapshot *snapshot = NULL;
	struct error error;
	struct live *live = live_open(filter_sole_pid(filter), &error);

	if (live)
		snapshot = live_snapshot(live, &error);
	if (!snapshot || check_module(snapshot, &error) ||
	    window_add(window, snapshot, &error) || window_finish(window, &error))
		die("%s", error.text);
	snapshot_put(snapshot);
	live_close(live);
	return window;
}

static int compare_starts(const void *a, const void *b)
{
	return descending(((const struct stall *)b)->start_ns,
			  ((const struct stall *)a)->start_ns);
}

/* A wait in progress is told once, when it has lasted a whole interval. */
static void print_news(struct request *request, const struct window *window)
{
	struct graph *graph = graph_new(window);
	FILE *file = request->output.file;
	struct map announced = MAP_INIT;
	struct vec news = VEC_INIT;
	const struct stall *stall;

	vec_for_each(stall, &window->waiting) {
		if (!is_long(request, stall) || is_idle(request, window, graph, stall) ||
		    stall->wait.blocked_ns < window->ns)
			continue;
		map_put(&announced, stall->tid, request);
		if (!map_get(&request->announced, stall->tid))
			vec_push(&news, stall);
	}
	graph_free(graph);
	map_release(&request->announced);
	request->announced = announced;

	choose(request, window, &window->stalls, &news);
	vec_sort(&news, compare_starts);
	vec_for_each(stall, &news) {
		if (request->output.json)
			render_stall_json(file, stall);
		else
			render_stall(file, stall, request->stacks);
	}
	vec_release(&news);
}

static int take(void *context, struct snapshot *snapshot, struct error *error)
{
	struct request *request = context;
	struct filter *filter = &request->input.selection.filter;
	struct window *window = window_new(filter);
	int result = check_module(snapshot, error);

	if (!result && request->previous) {
		result = window_add(window, request->previous, error) ?:
			 window_add(window, snapshot, error) ?:
			 window_finish(window, error);
		if (!result)
			print_news(request, window);
		/* What matched at first may end, and others of its kind may follow. */
		filter->may_be_empty = !filter_sole_pid(filter);
	} else if (!result && !request->output.json) {
		render_stall_header(request->output.file);
	}
	window_free(window);
	snapshot_put(request->previous);
	request->previous = snapshot_get(snapshot);
	if (!result && fflush(request->output.file))
		return fail(error, "cannot write the output: %s", strerror(errno));
	return result;
}

static void follow(struct request *request)
{
	struct watch watch = {
		.interval_ns = NSEC_PER_SEC, .light = !request->input.duration_ns,
		.take = take, .context = request
	};
	struct error error;

	request->count = SIZE_MAX;
	output_begin(&request->output);
	if (watch_node(&watch, filter_sole_pid(&request->input.selection.filter),
		       request->input.duration_ns, &error))
		die("%s", error.text);
	snapshot_put(request->previous);
	map_release(&request->announced);
}

int stalls_main(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	struct selection *selection = &request.input.selection;
	bool recorded = optind < argc || selection->from || selection->to;
	struct window *window = NULL;

	if (request.follow && recorded)
		die("--follow is for a live node, not a recording");
	if (!recorded)
		scope_check_live(&selection->filter);
	output_open(&request.output);
	if (request.follow)
		follow(&request);
	else if (recorded || request.input.duration_ns)
		window = input_window(&request.input, argv + optind);
	else
		window = window_of_now(&selection->filter);
	if (window)
		list(&request, window);
	output_close(&request.output);
	window_free(window);
	return 0;
}
