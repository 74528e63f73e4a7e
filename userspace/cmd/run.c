// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/repeat.h"
#include "collect/measure.h"

static const char help[] =
	"Usage: taskwhy run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"Run a command, like time, and tell where its time and that of all its\n"
	"descendants went. The report goes to stderr; the exit status is the command's.\n"
	"\n"
	OUTPUT_HELP
	USER_STACKS_HELP
	"  -r, --repeat N          run it N times, and explain the slow runs by the fast\n"
	"\n"
	"Examples:\n"
	"  taskwhy run -- make -j8\n"
	"  taskwhy run --repeat 10 -- qstat\n"
	"  taskwhy run --json -o job.json -- ./job input.dat\n";

int run_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "repeat", required_argument, NULL, 'r' },
		USER_STACKS_OPTION,
		OUTPUT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	struct output output = { .file = stderr, .expendable = true };
	struct command command;
	struct window *window;
	struct error error;
	int option, repeats = 1;

	while ((option = next_option(argc, argv, "+r:" OUTPUT_LETTERS, options,
				     help)) != -1)
		if (option == OPTION_USER_STACKS)
			option_user_stacks(NULL);
		else if (!output_option(&output, option))
			repeats = option_number("--repeat", optarg, 1, MAX_REPEATS);
	if (optind == argc)
		die("run needs a command, as in 'taskwhy run -- make'");
	if (repeats > 1 && output.thread_dump)
		die("a thread dump is of one run, so --jstack does not go with --repeat");

	output_open(&output);
	/* The rest runs in a child, whose status is not the one that the user gets. */
	command = command_launch(argv + optind, repeats, false);
	if (repeats > 1)
		return repeat_command(&command, repeats, &output);
	window = measure_command(&command, &error);
	if (!window) {
		if (*error.text)
			complain("%s", error.text);
		return 1;
	}
	output_report(&output, window);
	window_free(window);
	return 0;
}
