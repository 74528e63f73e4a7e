// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/options.h"
#include "collect/user_stacks.h"
#include "util/units.h"

int next_option(int argc, char **argv, const char *letters,
		const struct option *options, const char *help)
{
	bool stop = *letters == '+';
	char spec[64], letter[3] = "-";
	const char *word;
	int option;

	snprintf(spec, sizeof(spec), "%s:%s", stop ? "+" : "", letters + stop);
	option = getopt_long(argc, argv, spec, options, NULL);
	if (option != '?' && option != ':')
		return option;

	word = argv[optind - 1];
	if (optopt == 'h' || streq(word, "--help")) {
		fputs(help, stdout);
		exit(0);
	}
	if (option == ':')
		die("%s needs a value; see 'taskwhy %s --help'", word, argv[0]);
	letter[1] = optopt;
	die("%s has no option %s; see 'taskwhy %s --help'", argv[0],
	    optopt > 0 && optopt < 128 ? letter : word, argv[0]);
}

uint64_t option_duration(const char *name, const char *value)
{
	uint64_t ns;

	if (!parse_duration(value, &ns) || !ns)
		die("%s takes a time above 0, such as 10, 0.5, 200ms, 5m or 2h, not '%s'",
		    name, value);
	return ns;
}

uint64_t option_size(const char *name, const char *value)
{
	uint64_t bytes;

	if (!parse_size(value, &bytes) || !bytes)
		die("%s takes a size above 0, such as 500M or 2G, not '%s'",
		    name, value);
	return bytes;
}

int option_number(const char *name, const char *value, int least, int most)
{
	char *end;
	long number = strtol(value, &end, 10);

	if (end == value || *end || number < least || number > most)
		die("%s takes a whole number from %d to %d, not '%s'", name,
		    least, most, value);
	return number;
}

int option_pid(const char *value)
{
	char *end;
	long pid = strtol(value, &end, 10);

	if (*end || pid < 1 || pid > INT_MAX)
		die("-p takes a process ID, not '%s'", value);
	return pid;
}

void option_user_stacks(const struct filter *filter)
{
	struct error error;

	if (sampling_enable(filter, &error))
		die("%s", error.text);
}
