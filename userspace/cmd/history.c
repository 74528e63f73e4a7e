// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/report.h"
#include "collect/excerpt.h"
#include "render/episodes.h"

static const char help[] =
	"Usage: taskwhy history [OPTION]... [RECORDING]...\n"
	"List the episodes in a recording, by default the service's: when each began and\n"
	"ended, what it cost, its cause, and the command that reports on it.\n"
	"\n"
	SCOPE_HELP
	"      --from TIME         only a part: 03:10, '2026-12-25 03:10:30',\n"
	"      --to TIME           +5m from its start, or -12h from its end\n"
	"  -a, --all               with each episode's evidence and advice\n"
	"      --html              the web page of a report, with the episodes marked\n"
	"      --json              JSON instead of text\n"
	"  -o, --output FILE       write the list there\n"
	"\n"
	"Examples:\n"
	"  taskwhy history --from -12h      last night, where the service runs\n"
	"  taskwhy history --user postgres node07.tw\n";

static struct history *read_history(struct input *input, char *const *named)
{
	const struct selection *selection = &input->selection;
	struct history *history = history_new(&selection->filter, named);
	struct sink sink = {
		.take = history_add, .context = history, .notes = &history->notes, .tolerant = true
	};
	struct strbuf scope = STRBUF_INIT;
	struct error error;

	if (excerpt_read(input_recordings(input, named), selection, &sink, &error))
		die("%s", error.text);
	history_finish(history);
	if (history->start_ns == history->end_ns)
		die("a history needs two snapshots or more, each with its time, and there is only one");
	if (!history->matched && filter_narrows(&selection->filter)) {
		filter_describe(&scope, &selection->filter);
		die("no task in the recording matches %s", scope.text);
	}
	return history;
}

int history_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "to", required_argument, NULL, OPTION_TO },
		SCOPE_OPTIONS, FORMAT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	struct output output = { .file = stdout };
	struct input input = { .recorded = true };
	struct history *history;
	int option;

	while ((option = next_option(argc, argv, SCOPE_LETTERS OUTPUT_LETTERS,
				     options, help)) != -1)
		if (!input_option(&input, option))
			output_option(&output, option);

	output_open(&output);
	if (output.html) {
		report_on(&input, argv + optind, &output);
		return 0;
	}
	history = read_history(&input, argv + optind);
	if (output.json)
		render_history_json(output_begin(&output), history);
	else
		render_history(output_begin(&output), history, output.all);
	output_close(&output);
	history_free(history);
	return 0;
}
