// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "util/map.h"

static const char help[] =
	"Usage: taskwhy compare [OPTION]... GOOD... --bad BAD...\n"
	"       taskwhy compare [OPTION]... GOOD BAD\n"
	"       taskwhy compare [OPTION]... RECORDING RECORDING RECORDING...\n"
	"       taskwhy compare [OPTION]... [RECORDING] --period SPAN --period SPAN...\n"
	"Tell what separates bad recordings, or periods of one, from good ones. With no\n"
	"--bad, find the bad ones first, by their findings and the work that got done.\n"
	"\n"
	"      --bad               the recordings that follow are the bad ones\n"
	"      --good              those that follow are good, as they are at first\n"
	"      --period SPAN       two times, as in 03:10..03:20, of the one recording;\n"
	"                          by default that of the service\n"
	"      --from TIME         in each recording: 03:10, '2026-12-25 03:10:30',\n"
	"      --to TIME           +5m from its start, or -30s from its end\n"
	SCOPE_HELP
	FORMAT_HELP
	"\n"
	"Examples:\n"
	"  taskwhy compare fast.tw slow.tw\n"
	"  taskwhy compare node*.tw\n"
	"  taskwhy compare node*.tw --bad node03.tw node07.tw\n"
	"  taskwhy compare --period 02:00..02:10 --period 03:10..03:20\n";

enum { OPTION_GOOD = 0x120, OPTION_BAD, OPTION_PERIOD };

struct request {
	struct vec paths[NR_SIDES];
	struct vec periods[NR_SIDES];
	bool has_bad, has_periods;
	char *recording;		/* that the periods are of; NULL for the service's */
	struct input input;
	struct output output;
};

/* Options and recordings may come in any order, and the order counts. */
static void read_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "good", no_argument, NULL, OPTION_GOOD },
		{ "bad", no_argument, NULL, OPTION_BAD },
		{ "period", required_argument, NULL, OPTION_PERIOD },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "to", required_argument, NULL, OPTION_TO },
		SCOPE_OPTIONS, FORMAT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	enum side side = SIDE_GOOD;
	bool only_paths = false;

	while (optind < argc) {
		int before = optind, option = only_paths ? -1 :
			next_option(argc, argv, "+" SCOPE_LETTERS OUTPUT_LETTERS, options, help);

		if (option == -1 && optind > before)
			only_paths = true;
		else if (option == -1)
			vec_push(&request->paths[side], argv[optind++]);
		else if (option == OPTION_PERIOD)
			vec_push(&request->periods[side], optarg);
		else if (option == OPTION_GOOD || option == OPTION_BAD)
			side = option == OPTION_BAD ? SIDE_BAD : SIDE_GOOD;
		else if (!input_option(&request->input, option))
			output_option(&request->output, option);
		request->has_bad |= side == SIDE_BAD;
	}
}

/* As in "*.tw --bad node3.tw", where the pattern takes in the bad ones too. */
static void drop_bad_from_good(struct vec *good, const struct vec *bad)
{
	struct map is_bad = MAP_INIT;
	struct vec rest = VEC_INIT;
	const char *path;

	vec_for_each(path, bad)
		map_put(&is_bad, hash_text(0, path), path);
	vec_for_each(path, good)
		if (!map_get(&is_bad, hash_text(0, path)))
			vec_push(&rest, path);
	if (rest.count) {
		vec_release(good);
		*good = rest;
	}
	map_release(&is_bad);
}

/* From here on, the periods stand in the place of the paths. */
static void take_periods(struct request *request)
{
	struct vec *paths = request->paths, *periods = request->periods;
	const struct selection *selection = &request->input.selection;

	if (paths[SIDE_GOOD].count + paths[SIDE_BAD].count > 1)
		die("--period is for the parts of one recording, and several are named");
	if (selection->from || selection->to)
		die("choose either --period, or --from and --to");
	if (!periods[SIDE_GOOD].count || periods[SIDE_GOOD].count + periods[SIDE_BAD].count < 2 ||
	    (request->has_bad && !periods[SIDE_BAD].count))
		die("compare needs a good period and a bad one, as in '--period 02:00..02:10 --period 03:10..03:20'");
	request->has_periods = true;
	request->recording = vec_at(&paths[SIDE_GOOD], 0) ?: vec_at(&paths[SIDE_BAD], 0);
	request->input.recorded = true;
	for (int side = 0; side < NR_SIDES; side++) {
		vec_release(&paths[side]);
		paths[side] = periods[side];
	}
}

/* Either end of @period may be left out. */
static struct window *read_period(struct request *request, const char *period)
{
	struct selection *selection = &request->input.selection;
	char *from = xstrdup(period), *dots = strstr(from, "..");
	struct window *window;

	if (!dots)
		die("--period takes two times with .. between, as in 03:10..03:20, not '%s'", period);
	*dots = '\0';
	selection->from = *from ? from : NULL;
	selection->to = dots[2] ? dots + 2 : NULL;
	window = input_window(&request->input, (char *[]) { request->recording, NULL });
	free(from);
	return window;
}

static enum grouping settle_sides(struct request *request)
{
	struct vec *good = &request->paths[SIDE_GOOD];
	struct vec *bad = &request->paths[SIDE_BAD];

	if (request->periods[SIDE_GOOD].count || request->periods[SIDE_BAD].count)
		take_periods(request);
	if (request->has_bad && !bad->count)
		die("--bad needs one recording or more after it");
	if (request->has_bad && !good->count)
		die("name the good recordings too, before --bad");
	if (good->count + bad->count < 2)
		die("compare needs two recordings or more, as in 'taskwhy compare good.tw bad.tw'");

	if (request->has_bad) {
		drop_bad_from_good(good, bad);
		return GROUPING_GIVEN;
	}
	if (good->count > 2)
		return GROUPING_ODD;
	return request->has_periods ? GROUPING_PERIODS : GROUPING_PAIR;
}

int compare_main(int argc, char **argv)
{
	struct request request = { .output = { .file = stdout } };
	struct comparison *comparison;
	char *path;

	read_request(&request, argc, argv);
	comparison = comparison_new(settle_sides(&request));
	if (request.has_periods)
		comparison->noun = "period";
	output_open(&request.output);
	for (int side = 0; side < NR_SIDES; side++) {
		vec_for_each(path, &request.paths[side]) {
			struct window *window;

			request.input.name = path;
			window = request.has_periods ? read_period(&request, path) :
				 input_window(&request.input, (char *[]) { path, NULL });
			comparison_add(comparison, path, window, side);
			window_free(window);
		}
		vec_release(&request.paths[side]);
	}
	comparison_finish(comparison);
	output_comparison(&request.output, comparison);
	comparison_free(comparison);
	return 0;
}
