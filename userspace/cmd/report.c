// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "cmd/output.h"

static const char help[] =
	"Usage: taskwhy report [OPTION]... [RECORDING]...\n"
	"Tell what stands out and where the time went: on this node now, or in a\n"
	"recording, a copy of the module's folder, or tables pasted into a file.\n"
	"\n"
	INPUT_HELP
	"      --by KEY            add up by cgroup, user or comm: who hurts whom\n"
	"      --as USER           leave out what that user may not know, to pass it on\n"
	OUTPUT_HELP
	"\n"
	"Examples:\n"
	"  taskwhy report -d 30             the whole node, for 30 seconds\n"
	"  taskwhy report -p 4121           one process, thread by thread\n"
	"  taskwhy report --user postgres   a service, with all its processes\n"
	"  taskwhy report --by cgroup       which job takes the CPU from which\n"
	"  taskwhy report --from 03:10 --to 03:20 night.tw\n"
	"  taskwhy report before/ after/    between two copies of /proc/taskwhy\n";

int report_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "by", required_argument, NULL, OPTION_BY },
		{ "as", required_argument, NULL, OPTION_AS },
		INPUT_OPTIONS, OUTPUT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	struct output output = { .file = stdout };
	struct input input = { .duration_ns = 0 };
	struct window *window;
	int option;

	while ((option = next_option(argc, argv, INPUT_LETTERS OUTPUT_LETTERS,
				     options, help)) != -1)
		if (!input_option(&input, option))
			output_option(&output, option);

	output_open(&output);
	window = input_window(&input, argv + optind);
	output_report(&output, window);
	window_free(window);
	return 0;
}
