// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "render/folded.h"

static const char help[] =
	"Usage: taskwhy stacks [OPTION]... [RECORDING]...\n"
	"Print folded stacks, in microseconds, for flamegraph.pl or speedscope.\n"
	"\n"
	INPUT_HELP
	USER_STACKS_HELP
	"  -c, --on-cpu            time on a CPU (the default)\n"
	"  -b, --blocked           time asleep\n"
	"      --held-up           time asleep, less that spent waiting for work\n"
	"  -o, --output FILE       write there\n"
	"\n"
	"Examples:\n"
	"  taskwhy stacks -d 30 | flamegraph.pl --countname us >cpu.svg\n"
	"  taskwhy stacks --blocked -p 4121 -o blocked.folded night.tw\n";

enum { OPTION_HELD_UP = 0x120 };

static void print_stacks(FILE *file, const struct window *window,
			 enum folded_kind kind)
{
	struct vec stacks = folded_stacks(window, kind);
	const struct folded *folded;
	const char *note;

	vec_for_each(folded, &stacks) {
		uint64_t us = (folded->ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

		if (us)
			fprintf(file, "%s %" PRIu64 "\n", folded->path, us);
	}
	vec_free_all(&stacks);
	vec_for_each(note, &window->notes)
		complain("%s", note);
}

int stacks_main(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_OPTIONS,
		USER_STACKS_OPTION,
		{ "on-cpu", no_argument, NULL, 'c' },
		{ "blocked", no_argument, NULL, 'b' },
		{ "held-up", no_argument, NULL, OPTION_HELD_UP },
		{ "output", required_argument, NULL, 'o' },
		{ NULL, 0, NULL, 0 }
	};
	struct output output = { .file = stdout };
	struct input input = { .duration_ns = 0 };
	enum folded_kind kind = FOLDED_ON_CPU;
	struct window *window;
	int option;

	while ((option = next_option(argc, argv, INPUT_LETTERS "cbo:", options,
				     help)) != -1) {
		if (option == 'c')
			kind = FOLDED_ON_CPU;
		else if (option == 'b')
			kind = FOLDED_BLOCKED;
		else if (option == OPTION_HELD_UP)
			kind = FOLDED_HELD_UP;
		else if (!input_option(&input, option))
			output_option(&output, option);
	}

	output_open(&output);
	window = input_window(&input, argv + optind);
	print_stacks(output_begin(&output), window, kind);
	output_close(&output);
	window_free(window);
	return 0;
}
