/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshots of this node: from the module, or else from /proc. */
#ifndef TASKWHY_LIVE_H
#define TASKWHY_LIVE_H

#include "collect/command.h"
#include "model/snapshot.h"

struct live;

/* @pid is the process under study, or 0. NULL if that one is gone or hidden. */
struct live *live_open(int pid, struct error *error);
/* The tables and the facts, to put. NULL on failure. */
struct snapshot *live_snapshot(struct live *live, struct error *error);
/* The module's table "status" alone, which is cheap, to free. NULL without it. */
struct table *live_status(const struct live *live);
void live_close(struct live *live);

/* With syscalls=auto, have calls timed from now for @ns, if the module agrees. 0 ends it. */
void live_time_calls(struct live *live, uint64_t ns);
/* The same until a snapshot that is due in @ns has surely been taken. */
void live_time_calls_past(struct live *live, uint64_t ns);

/*
 * To study a command, pass its events on, the first before the first snapshot.
 * Unless @may_restart, live_new_origin() never makes a step from the module void.
 */
void live_prepare(struct live *live, const struct command *command,
		  const struct event *prepared, bool may_restart);
/* The times are on CLOCK_MONOTONIC. */
void live_started(struct live *live, int pid, uint64_t start_ns);
void live_ended(struct live *live, int status, const struct rusage *usage,
		uint64_t end_ns);
/* From here on the command is followed in /proc. */
void live_lose_module(struct live *live, const char *why);
/*
 * Once after the module was lost: a snapshot as of the command's start, to put,
 * which goes before the latest one. Otherwise NULL.
 */
struct snapshot *live_new_origin(struct live *live);

#endif
