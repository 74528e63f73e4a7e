// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/report.h"
#include "history/history.h"

/* A shorter window dilutes nothing that matters. */
#define LONG_WINDOW_NS (60 * NSEC_PER_SEC)

static const char help[] =
	"Usage: taskwhy report [OPTION]... [RECORDING]...\n"
	"Tell what stands out and where the time went: on this node now, or in a\n"
	"recording, a copy of the module's folder, or tables pasted into a file.\n"
	"\n"
	INPUT_HELP
	"      --by KEY            add up by cgroup, user or comm: who hurts whom\n"
	"      --as USER           leave out what that user may not know, to pass it on\n"
	USER_STACKS_HELP
	OUTPUT_HELP
	"\n"
	"Examples:\n"
	"  taskwhy report -d 30             the whole node, for 30 seconds\n"
	"  taskwhy report -p 4121           one process, thread by thread\n"
	"  taskwhy report --user postgres   a service, with all its processes\n"
	"  taskwhy report --by cgroup       which job takes the CPU from which\n"
	"  taskwhy report --from -10m       the last minutes of the service's recording\n"
	"  taskwhy report --from 03:10 --to 03:20 night.tw\n"
	"  taskwhy report before/ after/    between two copies of /proc/taskwhy\n";

void report_on(struct input *input, char *const *recordings, struct output *output)
{
	struct history *history = history_new(&input->selection.filter, recordings);
	bool whole = *recordings && !input->selection.from && !input->selection.to;
	struct window *window;
	char *source;

	input->selection.observe = history_add;
	input->selection.observer = history;
	window = input_window(input, recordings);
	if (window->recorded && window->ns >= LONG_WINDOW_NS && window->points.count > 2) {
		history_finish(history);
		window->history = history;
	}
	source = history_source(history, whole ? 0 : history->start_ns, history->end_ns);
	window->source = source;
	output_report(output, window);
	window_free(window);
	free(source);
	history_free(history);
}

int report_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "by", required_argument, NULL, OPTION_BY },
		{ "as", required_argument, NULL, OPTION_AS },
		USER_STACKS_OPTION,
		INPUT_OPTIONS, OUTPUT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	struct output output = { .file = stdout };
	struct input input = { .duration_ns = 0 };
	int option;

	while ((option = next_option(argc, argv, INPUT_LETTERS OUTPUT_LETTERS,
				     options, help)) != -1)
		if (!input_option(&input, option))
			output_option(&output, option);

	output_open(&output);
	report_on(&input, argv + optind, &output);
	return 0;
}
