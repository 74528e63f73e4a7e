/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose the tasks that a report is about. */
#ifndef TASKWHY_CMD_SCOPE_H
#define TASKWHY_CMD_SCOPE_H

#include "model/filter.h"

enum { OPTION_COMM = 0x180, OPTION_USER, OPTION_CGROUP, OPTION_TREE, OPTION_BY, OPTION_AS };

#define SCOPE_LETTERS "p:"
#define SCOPE_OPTIONS \
	{ "pid", required_argument, NULL, 'p' }, \
	{ "tree", required_argument, NULL, OPTION_TREE }, \
	{ "comm", required_argument, NULL, OPTION_COMM }, \
	{ "user", required_argument, NULL, OPTION_USER }, \
	{ "cgroup", required_argument, NULL, OPTION_CGROUP }
#define SCOPE_HELP \
	"  -p, --pid PID           only this process; each of these five may be repeated\n" \
	"      --tree PID          only this process and its descendants\n" \
	"      --comm NAME         only processes of this name\n" \
	"      --user USER         only this user's, by name or uid\n" \
	"      --cgroup PATH       only those in or below it, as in /proc/PID/cgroup\n"

/* Also takes OPTION_BY and OPTION_AS. Returns false if @option is none of these. */
bool scope_option(struct filter *filter, int option);

/*
 * Call it before measuring this node. It turns a thread's ID into its process's,
 * and ends the program if a process or a user does not exist.
 */
void scope_check_live(struct filter *filter);

#endif
