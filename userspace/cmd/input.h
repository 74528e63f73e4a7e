/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose a window: live, or a part of a recording. */
#ifndef TASKWHY_INPUT_H
#define TASKWHY_INPUT_H

#include "cmd/scope.h"
#include "collect/measure.h"

struct input {
	uint64_t duration_ns;		/* 0 unless given */
	bool light;			/* as in struct watch */
	bool recorded;			/* the node is never measured */
	bool user_stacks;
	const char *name;		/* for errors, if several windows are read */
	struct selection selection;
};

enum { OPTION_FROM = 0x100, OPTION_TO };

#define INPUT_LETTERS "d:" SCOPE_LETTERS
#define INPUT_OPTIONS \
	{ "duration", required_argument, NULL, 'd' }, \
	SCOPE_OPTIONS, \
	{ "from", required_argument, NULL, OPTION_FROM }, \
	{ "to", required_argument, NULL, OPTION_TO }
#define INPUT_HELP \
	"  -d, --duration SECONDS  how long to measure (5); also 500ms, 10m, 2h\n" \
	SCOPE_HELP \
	"      --from TIME         in a recording: 03:10, '2026-12-25 03:10:30',\n" \
	"      --to TIME           +5m from its start, or -30s from its end\n"

/* Returns false if @option is not one of these. */
bool input_option(struct input *input, int option);
/* @named, which ends in NULL, or if that is empty the service's recording. */
char *const *input_recordings(struct input *input, char *const *named);
/*
 * Reads @recordings, which ends in NULL. If that is empty it measures the node, or
 * given --from or --to reads the service's recording.
 */
struct window *input_window(struct input *input, char *const *recordings);

#endif
