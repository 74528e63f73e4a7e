/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a recording. Documentation/ABI/testing/recording-taskwhy has the format. */
#ifndef TASKWHY_RECORDER_H
#define TASKWHY_RECORDER_H

#include "model/snapshot.h"

#define RECORDING_MAGIC		"taskwhy recording "
#define RECORDING_ROTATES	" rotating"
#define RECORDING_END		"[end]"

enum recording_format {
	FORMAT_PLAIN = 1,
	FORMAT_COMPACT,			/* only what changed */
};

/* The older parts are FILE.old1, the newest, to FILE.old7. */
#define RECORDING_PARTS		8
char *recording_part(const char *path, int part);

/*
 * "-" is standard output. A @max_bytes other than 0 makes it rotate. It refuses a
 * file that another recorder has open.
 */
struct recorder *recorder_open(const char *path, enum recording_format format,
			       uint64_t max_bytes, struct error *error);
/* Returns 0, -1, or this if the file is sound and may take a later snapshot. */
#define RECORDER_BLOCKED 1
int recorder_add(struct recorder *recorder, struct snapshot *snapshot,
		 struct error *error);
int recorder_close(struct recorder *recorder, struct error *error);

#endif
