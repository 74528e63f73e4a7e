// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "collect/recorder.h"
#include "collect/watch.h"
#include "util/units.h"

#define MIN_INTERVAL_NS (10 * NSEC_PER_MSEC)
/* The totals of /proc/stat, which tell of a loss, move in steps of 10 ms. */
#define MIN_FINE_NS	(200 * NSEC_PER_MSEC)

static const char help[] =
	"Usage: taskwhy record -o FILE [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"Save snapshots of this node, or of a command, for report, stalls, stacks and\n"
	"compare to read on any machine. With no -d or command, it runs until stopped.\n"
	"\n"
	"  -o, --output FILE       the recording; - is standard output\n"
	"  -d, --duration SECONDS  how long to record; also 10m, 2h, 7d\n"
	"  -i, --interval SECONDS  between snapshots (1 at first, later 10)\n"
	"      --fine SECONDS      with -i, between snapshots while something goes wrong\n"
	"      --compact           write only what changed, in format 2\n"
	"  -p, --pid PID           the process that reports will be about\n"
	"  -s, --max-size SIZE     keep only the latest SIZE, such as 500M, in FILE and\n"
	"                          FILE.old1 to FILE.old7\n"
	USER_STACKS_HELP
	"\n"
	"Examples:\n"
	"  taskwhy record -o node07.tw -d 60\n"
	"  taskwhy record -o slow.tw -- ./job input.dat\n"
	"  taskwhy record -o /var/log/taskwhy.tw -i 30 --compact --max-size 1G\n";

enum { OPTION_FINE = 0x130, OPTION_COMPACT };

struct request {
	const char *path;
	uint64_t duration_ns, interval_ns, fine_ns, max_bytes;
	enum recording_format format;
	int pid;
	char **command;
};

static struct request read_request(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "duration", required_argument, NULL, 'd' },
		{ "interval", required_argument, NULL, 'i' },
		{ "fine", required_argument, NULL, OPTION_FINE },
		{ "compact", no_argument, NULL, OPTION_COMPACT },
		{ "pid", required_argument, NULL, 'p' },
		{ "max-size", required_argument, NULL, 's' },
		USER_STACKS_OPTION,
		{ NULL, 0, NULL, 0 }
	};
	struct request request = { .format = FORMAT_PLAIN };
	int option;

	while ((option = next_option(argc, argv, "+o:d:i:p:s:", options,
				     help)) != -1) {
		if (option == 'o')
			request.path = optarg;
		else if (option == 'd')
			request.duration_ns = option_duration("-d", optarg);
		else if (option == 'i')
			request.interval_ns = option_duration("-i", optarg);
		else if (option == OPTION_FINE)
			request.fine_ns = option_duration("--fine", optarg);
		else if (option == OPTION_COMPACT)
			request.format = FORMAT_COMPACT;
		else if (option == OPTION_USER_STACKS)
			option_user_stacks(NULL);
		else if (option == 'p')
			request.pid = option_pid(optarg);
		else
			request.max_bytes = option_size("--max-size", optarg);
	}
	request.command = optind < argc ? argv + optind : NULL;

	if (!request.path)
		die("record needs a file, as in 'taskwhy record -o node.tw -d 60'");
	if (request.command && (request.duration_ns || request.pid))
		die("a command is recorded to its end, so it takes no -d or -p");
	if (request.command && streq(request.path, "-"))
		die("the command's output would mix with the recording; name a file");
	if (request.interval_ns && request.interval_ns < MIN_INTERVAL_NS)
		die("-i must be 10ms or more");
	if (request.fine_ns && (request.command || !request.interval_ns))
		die("--fine is for a node that is recorded with -i");
	if (request.fine_ns && request.fine_ns < MIN_FINE_NS)
		die("--fine must be 200ms or more");
	return request;
}

struct writer {
	struct recorder *recorder;
	bool persists;			/* through a full disk */
	uint64_t nr_lost;		/* snapshots since the last that was written */
};

static int take(void *context, struct snapshot *snapshot, struct error *error)
{
	struct writer *writer = context;
	int result = recorder_add(writer->recorder, snapshot, error);

	if (result == RECORDER_BLOCKED && writer->persists) {
		if (!writer->nr_lost++)
			complain("%s; will try again with each snapshot", error->text);
		return 0;
	}
	if (result == RECORDER_BLOCKED)
		return fail(error, "%s; the snapshots so far can be read", error->text);
	if (!result && writer->nr_lost)
		complain("recording again; snapshots lost: %s",
			 human_count(writer->nr_lost));
	writer->nr_lost = 0;
	return result;
}

int record_main(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	/* A recording with no limit of any kind would keep the disk full. */
	struct writer writer = {
		.persists = request.max_bytes || request.duration_ns || request.command,
	};
	struct watch watch = {
		.interval_ns = request.interval_ns,
		.fine_ns = request.fine_ns < request.interval_ns ? request.fine_ns : 0,
		.light = request.max_bytes || request.fine_ns,
		.progress = "Recording",
		.take = take,
		.context = &writer,
	};
	struct error error, later_error;
	int result;

	writer.recorder = recorder_open(request.path, request.format, request.max_bytes, &error);
	if (!writer.recorder)
		die("%s", error.text);
	if (request.command) {
		struct command command = command_launch(request.command, 1, true);

		result = watch_command(&watch, &command, &error);
	} else {
		/* Neither a log that has gone away nor "ulimit -f" may kill it. */
		signal(SIGPIPE, SIG_IGN);
		signal(SIGXFSZ, SIG_IGN);
		result = watch_node(&watch, request.pid, request.duration_ns,
				    &error);
	}
	result |= recorder_close(writer.recorder, result ? &later_error : &error);
	if (!result && writer.nr_lost)
		result = fail(&error, "the recording lacks its end; snapshots lost: %s",
			      human_count(writer.nr_lost));
	if (result && *error.text)
		complain("%s", error.text);
	return !!result;
}
