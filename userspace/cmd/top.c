// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/scope.h"
#include "top/top.h"

static const char help[] =
	"Usage: taskwhy top [OPTION]... [RECORDING]...\n"
	"Show findings and a bar of each process's time as they change, on this node\n"
	"or in a recording. Press ? for the keys.\n"
	"\n"
	"  -i, --interval SECONDS  between updates (2, or more on a large node)\n"
	SCOPE_HELP
	"\n"
	"Examples:\n"
	"  taskwhy top\n"
	"  taskwhy top -i 0.2 night.tw      replay five snapshots a second\n";

int top_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		SCOPE_OPTIONS, { NULL, 0, NULL, 0 }
	};
	struct top top = { .view = VIEW_LIST };
	uint64_t interval_ns = 0;
	struct error error;
	static struct filter filter;
	int option;

	while ((option = next_option(argc, argv, "i:" SCOPE_LETTERS, options, help)) != -1) {
		if (option == 'i')
			interval_ns = option_duration("-i", optarg);
		else
			scope_option(&filter, option);
	}
	for (int i = optind; i < argc; i++)
		if (streq(argv[i], "-"))
			die("top reads keys from standard input; name the recording's file");
	if (optind == argc)
		scope_check_live(&filter);

	if (feed_open(&top.feed, &filter, argv + optind, &error) ||
	    screen_open(&error))
		die("%s", error.text);
	top_run(&top, interval_ns);
	screen_close();
	feed_close(&top.feed);
	return 0;
}
