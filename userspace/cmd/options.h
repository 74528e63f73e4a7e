/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a subcommand's arguments. A wrong one ends the program in one line. */
#ifndef TASKWHY_OPTIONS_H
#define TASKWHY_OPTIONS_H

#include <getopt.h>

#include "util/base.h"

/*
 * getopt_long(), which also answers -h and --help with @help. A "+" first in
 * @letters stops it at the first operand.
 */
int next_option(int argc, char **argv, const char *letters,
		const struct option *options, const char *help);

/* Each takes the option's name, for the error, and its value. */
uint64_t option_duration(const char *name, const char *value);	/* in ns */
uint64_t option_size(const char *name, const char *value);	/* in bytes */
int option_number(const char *name, const char *value, int least, int most);
int option_pid(const char *value);

enum { OPTION_USER_STACKS = 0x1c0 };

#define USER_STACKS_OPTION { "user-stacks", no_argument, NULL, OPTION_USER_STACKS }
#define USER_STACKS_HELP \
	"      --user-stacks       take the programs' stacks too, to name their functions\n"

struct filter;
/* Call it before measuring, if that option was given. @filter may be NULL. */
void option_user_stacks(const struct filter *filter);

#endif
