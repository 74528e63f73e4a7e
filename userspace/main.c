// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "util/base.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "report", report_main, "what stands out on the node, in a process or in a recording" },
	{ "run", run_main, "run a command and report on it, like time" },
	{ "top", top_main, "a live view of findings and processes" },
	{ "record", record_main, "save snapshots of the node or of a command" },
	{ "history", history_main, "the episodes in a recording: what happened last night" },
	{ "convert", convert_main, "write a recording, or a part of it, in the other format" },
	{ "compare", compare_main, "what separates bad recordings from good ones" },
	{ "stalls", stalls_main, "the longest single waits, and those in progress" },
	{ "stacks", stacks_main, "folded stacks, for flame graphs" },
	{ "metrics", metrics_main, "figures for Prometheus, through node_exporter" },
	{ "doctor", doctor_main, "what keeps taskwhy from working here, and how to mend it" },
	{ "version", version_main, "show the reporter's and the module's version" },
};

static int help(void)
{
	puts("Usage: taskwhy [COMMAND] [OPTION]...\n"
	     "Tell where each task's time went, and who took it.\n"
	     "With no command, report on the whole node for 5 seconds.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s%s\n", commands[i].name, commands[i].summary);
	puts("\n'taskwhy COMMAND --help' gives a command's options, with examples.");
	return 0;
}

static int dispatch(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(argv[0], commands[i].name))
			return commands[i].main(argc, argv);
	die("there is no command '%s'; see 'taskwhy --help'", argv[0]);
}

static int run(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "-";

	if (streq(word, "help") && argc > 2) {
		argv[1] = argv[2];
		argv[2] = "--help";
	} else if (streq(word, "help") || streq(word, "--help") ||
		   streq(word, "-h")) {
		return help();
	} else if (streq(word, "--version") || streq(word, "-V")) {
		argv[1] = "version";
	} else if (*word == '-') {
		argv[0] = "report";
		return dispatch(argc, argv);
	}
	return dispatch(argc - 1, argv + 1);
}

/*
 * A file that got the number of a closed standard stream would get the messages
 * too. What holds the place takes no writes, and a command does not inherit it.
 */
static void hold_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	int status;

	hold_closed_streams();
	status = run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
	return status;
}
