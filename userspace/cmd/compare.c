// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "util/map.h"

static const char help[] =
	"Usage: taskwhy compare [OPTION]... GOOD... --bad BAD...\n"
	"       taskwhy compare [OPTION]... GOOD BAD\n"
	"       taskwhy compare [OPTION]... RECORDING RECORDING RECORDING...\n"
	"Tell what separates bad recordings from good ones. Given three or more and no\n"
	"--bad, find the odd ones first.\n"
	"\n"
	"      --bad               the recordings that follow are the bad ones\n"
	"      --good              those that follow are good, as they are at first\n"
	"      --from TIME         in each recording: 03:10, '2026-12-25 03:10:30',\n"
	"      --to TIME           +5m from its start, or -30s from its end\n"
	SCOPE_HELP
	FORMAT_HELP
	"\n"
	"Examples:\n"
	"  taskwhy compare fast.tw slow.tw\n"
	"  taskwhy compare node*.tw\n"
	"  taskwhy compare node*.tw --bad node03.tw node07.tw\n";

enum { OPTION_GOOD = 0x120, OPTION_BAD };

struct request {
	struct vec paths[NR_SIDES];
	bool has_bad;
	struct input input;
	struct output output;
};

/* Options and recordings may come in any order, and the order counts. */
static void read_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "good", no_argument, NULL, OPTION_GOOD },
		{ "bad", no_argument, NULL, OPTION_BAD },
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

static enum grouping settle_sides(struct request *request)
{
	struct vec *good = &request->paths[SIDE_GOOD];
	struct vec *bad = &request->paths[SIDE_BAD];

	if (request->has_bad && !bad->count)
		die("--bad needs one recording or more after it");
	if (request->has_bad && !good->count)
		die("name the good recordings too, before --bad");
	if (good->count + bad->count < 2)
		die("compare needs two recordings or more, as in 'taskwhy compare good.tw bad.tw'");

	if (request->has_bad)
		drop_bad_from_good(good, bad);
	else if (good->count == 2)
		vec_push(bad, good->items[--good->count]);
	return bad->count ? GROUPING_GIVEN : GROUPING_ODD;
}

int compare_main(int argc, char **argv)
{
	struct request request = { .output = { .file = stdout } };
	struct comparison *comparison;
	char *path;

	read_request(&request, argc, argv);
	comparison = comparison_new(settle_sides(&request));
	output_open(&request.output);
	for (int side = 0; side < NR_SIDES; side++) {
		vec_for_each(path, &request.paths[side]) {
			struct window *window = input_window(&request.input,
							     (char *[]) { path, NULL });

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
