// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "collect/excerpt.h"
#include "collect/recorder.h"
#include "collect/recording.h"

static const char help[] =
	"Usage: taskwhy convert -o FILE [OPTION]... [RECORDING]...\n"
	"Write a recording, or a part of it, to one file in format 1, which every\n"
	"release reads, and zcat and awk too. With --from or --to and no RECORDING, it\n"
	"is a part of the service's.\n"
	"\n"
	"  -o, --output FILE       the new recording; - is standard output\n"
	"      --compact           in format 2 instead, which has only what changed\n"
	"      --from TIME         only a part: 03:10, '2026-12-25 03:10:30',\n"
	"      --to TIME           +5m from its start, or -30s from its end\n"
	"\n"
	"Examples:\n"
	"  taskwhy convert -o plain.tw compact.tw\n"
	"  taskwhy convert -o ticket.tw --from 03:00 --to 03:30\n";

enum { OPTION_COMPACT = 0x130 };

struct conversion {
	const char *path;
	enum recording_format format;
	struct recorder *recorder;
};

/* The file is made only once there is something to put in it. */
static int take(void *context, struct snapshot *snapshot, struct error *error)
{
	struct conversion *to = context;

	if (!to->recorder)
		to->recorder = recorder_open(to->path, to->format, 0, error);
	return !to->recorder || recorder_add(to->recorder, snapshot, error) ? -1 : 0;
}

/* Writing would empty it before it had been read. */
static void refuse_own_input(const char *output, char *const *paths)
{
	struct recording recording;
	struct stat in, out;
	const char *path;

	if (streq(output, "-") ? fstat(STDOUT_FILENO, &out) : stat(output, &out))
		return;
	recording_open(&recording, paths);
	vec_for_each(path, &recording.paths)
		if (!(streq(path, "-") ? fstat(STDIN_FILENO, &in) : stat(path, &in)) &&
		    S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
			die("%s is to be read, so it cannot be written too; name another file",
			    output);
	recording_close(&recording);
}

int convert_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "compact", no_argument, NULL, OPTION_COMPACT },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "to", required_argument, NULL, OPTION_TO },
		{ NULL, 0, NULL, 0 }
	};
	struct conversion to = { .format = FORMAT_PLAIN };
	struct input input = { .duration_ns = 0 };
	struct vec notes = VEC_INIT;
	struct sink sink = { .take = take, .context = &to, .notes = &notes };
	const char *note;
	char *const *paths;
	struct error error;
	int option;

	while ((option = next_option(argc, argv, "o:", options, help)) != -1) {
		if (option == 'o')
			to.path = optarg;
		else if (!input_option(&input, option))
			to.format = FORMAT_COMPACT;
	}
	if (!to.path || (optind == argc && !input.selection.from && !input.selection.to))
		die("convert needs two files, as in 'taskwhy convert -o plain.tw compact.tw'");
	paths = input_recordings(&input, argv + optind);
	refuse_own_input(to.path, paths);

	if (excerpt_read(paths, &input.selection, &sink, &error) ||
	    recorder_close(to.recorder, &error))
		die("%s", error.text);
	vec_for_each(note, &notes)
		complain("%s", note);
	vec_free_all(&notes);
	return 0;
}
