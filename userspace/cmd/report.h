/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TASKWHY_CMD_REPORT_H
#define TASKWHY_CMD_REPORT_H

#include "cmd/input.h"
#include "cmd/output.h"

/* Writes the report on the window of input_window() to the opened @output. */
void report_on(struct input *input, char *const *recordings, struct output *output);

#endif
