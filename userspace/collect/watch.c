// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "collect/live.h"
#include "collect/priority.h"
#include "collect/sleep.h"
#include "collect/vigil.h"
#include "collect/watch.h"
#include "util/units.h"

/* With no interval given, snapshots take at most a thirtieth of one CPU. */
#define COST_RATIO	30
#define FIRST_LOOK_NS	(300 * NSEC_PER_MSEC)
#define MAX_INTERVAL_NS	(10 * NSEC_PER_SEC)
/* A light watch has calls timed for so long from the start of a loss. */
#define LOSS_TIMING_NS	(15 * NSEC_PER_SEC)

struct session {
	const struct watch *watch;
	struct live *live;
	uint64_t start_ns, cost_ns;
	sigset_t signals, old_mask;
	struct vigil vigil;
	uint64_t timed_loss_ns;		/* when the loss began that was last timed */
	uint64_t timed_until_ns;
};

static int hand_over(const struct session *session, struct snapshot *snapshot,
		     struct error *error)
{
	const struct watch *watch = session->watch;
	struct snapshot *origin = live_new_origin(session->live);
	int result = 0;

	if (origin && watch->restart)
		watch->restart(watch->context);
	if (origin)
		result = watch->take(watch->context, origin, error);
	snapshot_put(origin);
	return result ?: watch->take(watch->context, snapshot, error);
}

/* The lease is a short one, so that a reporter that is stopped soon costs nothing. */
static void keep_calls_timed(const struct session *session)
{
	const struct watch *watch = session->watch;

	if (!watch->light)
		live_time_calls_past(session->live, watch->interval_ns ?:
				     MAX_INTERVAL_NS + 2 * COST_RATIO * session->cost_ns);
}

/* One between the first and the last is @optional: the next makes up for it. */
static int take_snapshot(struct session *session, bool optional,
			 struct error *error)
{
	uint64_t before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	struct snapshot *snapshot = live_snapshot(session->live, error);
	int result = snapshot ? hand_over(session, snapshot, error) : -1;

	if (!snapshot && optional) {
		complain("skipped a snapshot: %s", error->text);
		result = 0;
	}
	snapshot_put(snapshot);
	session->cost_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before;
	if (optional)
		keep_calls_timed(session);
	return result;
}

/* When the next snapshot is due. */
static uint64_t next_due(const struct session *session)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	uint64_t elapsed = now - session->start_ns;
	uint64_t interval = session->watch->interval_ns;

	if (interval)
		return now + interval - elapsed % interval;
	interval = min_u64(max_u64(elapsed / 16, NSEC_PER_SEC), MAX_INTERVAL_NS);
	return now + max_u64(interval, COST_RATIO * session->cost_ns);
}

/* Returns the signal that cut the wait short, or 0. */
static int sleep_until(const struct session *session, uint64_t due)
{
	int signal;

	priority_rest_until(due);
	signal = await_signal(&session->signals, due, NULL);
	priority_rest_until(0);
	return signal;
}

static void block_signals(struct session *session)
{
	struct sigaction hangup;

	sigemptyset(&session->signals);
	sigaddset(&session->signals, SIGINT);
	sigaddset(&session->signals, SIGTERM);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)	/* by nohup */
		sigaddset(&session->signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &session->signals, &session->old_mask);
}

/* A signal that came too late to end the watch does not end the program. */
static void unblock_signals(const struct session *session)
{
	while (sleep_until(session, 0))
		continue;
	sigprocmask(SIG_SETMASK, &session->old_mask, NULL);
}

static bool wait_with_progress(const struct session *session, uint64_t due,
			       uint64_t ns)
{
	const char *progress = session->watch->progress;
	int signal = 0;

	if (!progress || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return !sleep_until(session, due);
	for (uint64_t now; !signal && (now = clock_ns(CLOCK_MONOTONIC)) < due;) {
		uint64_t elapsed = now - session->start_ns;

		fprintf(stderr, "\r%s: %" PRIu64 " s%s%s (Ctrl-C to stop now)\033[K",
			progress, elapsed / NSEC_PER_SEC, ns ? " of " : "",
			ns ? human_ns(ns) : "");
		signal = sleep_until(session, min_u64(due, now + NSEC_PER_SEC -
					      elapsed % NSEC_PER_SEC));
	}
	fputs("\r\033[K", stderr);
	return !signal && !sleep_until(session, 0);
}

/* Sets @cost_ns to the CPU time that the reading took. */
static struct vitals read_vitals(const struct session *session, uint64_t *cost_ns)
{
	uint64_t before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct table *status = live_status(session->live);
	struct vitals vitals = vitals_read(status);

	table_free(status);
	*cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
	return vitals;
}

/* Only with an extra snapshot, whose rationing thus bounds this cost too. */
static void time_new_loss(struct session *session, uint64_t now_ns)
{
	uint64_t rang_ns = session->vigil.rang_ns;

	if (session->watch->light && rang_ns && rang_ns != session->timed_loss_ns) {
		live_time_calls(session->live, LOSS_TIMING_NS);
		session->timed_loss_ns = rang_ns;
		session->timed_until_ns = now_ns + LOSS_TIMING_NS;
	}
}

/* An open lease in debugfs would keep the module from being unloaded. */
static void end_timing_of_loss(struct session *session, uint64_t now_ns)
{
	if (session->watch->light && (!session->vigil.rang_ns || now_ns > session->timed_until_ns))
		live_time_calls(session->live, 0);
}

/* Waits until @due, which it brings forward for a loss. Returns false on a signal. */
static bool keep_vigil(struct session *session, uint64_t *due, uint64_t ns)
{
	struct vigil *vigil = &session->vigil;
	uint64_t cost_ns, look = clock_ns(CLOCK_MONOTONIC) + vigil->fine_ns / 16;
	struct vitals vitals;

	/* The waits that the snapshot has caused are counted only as their tasks run again. */
	if (!wait_with_progress(session, min_u64(look, *due), ns))
		return false;
	vitals = read_vitals(session, &cost_ns);
	vigil_resume(vigil, &vitals);
	while ((look = vigil_next_look(vigil, cost_ns)) + vigil->fine_ns / 4 < *due) {
		if (!wait_with_progress(session, look, ns))
			return false;
		vitals = read_vitals(session, &cost_ns);
		end_timing_of_loss(session, vitals.at_ns);
		if (vigil_look(vigil, &vitals)) {
			time_new_loss(session, vitals.at_ns);
			*due = look;
			return true;
		}
	}
	return wait_with_progress(session, *due, ns);
}

int watch_node(const struct watch *watch, int pid, uint64_t ns,
	       struct error *error)
{
	struct session session = {
		.watch = watch,
		.vigil = { .interval_ns = watch->interval_ns, .fine_ns = watch->fine_ns },
	};
	bool more = true;
	uint64_t end;
	int result;

	session.live = live_open(pid, error);
	if (!session.live)
		return -1;
	block_signals(&session);
	keep_calls_timed(&session);
	session.start_ns = clock_ns(CLOCK_MONOTONIC);
	end = ns ? session.start_ns + ns : UINT64_MAX;
	result = take_snapshot(&session, false, error);
	while (!result && more) {
		uint64_t due = next_due(&session);

		/* One that is close to the end would only delay the last. */
		if (!watch->interval_ns && due + NSEC_PER_SEC / 2 +
		    2 * session.cost_ns > end)
			due = end;
		due = min_u64(due, end);
		more = (watch->fine_ns ? keep_vigil(&session, &due, ns) :
					 wait_with_progress(&session, due, ns)) && due < end;
		result = take_snapshot(&session, more, error);
	}
	unblock_signals(&session);
	live_close(session.live);
	return result;
}

/* Returns the command's next event, and takes snapshots until then. */
static int next_event(struct session *session, const struct command *command,
		      uint64_t *due, struct event *event, struct error *error)
{
	for (;;) {
		int result;

		priority_rest_until(*due);
		result = command_wait(command, *due, event);
		if (result)
			return result < 0 ? fail(error, "%s", "") : 0;
		if (take_snapshot(session, true, error))
			return -1;
		*due = next_due(session);
	}
}

static int follow_command(struct session *session, const struct command *command,
			  struct error *error)
{
	struct event event;
	uint64_t due;

	command_proceed(command);
	if (command_wait(command, UINT64_MAX, &event) < 0 ||
	    event.kind != EVENT_STARTED)
		return fail(error, "%s", "");
	if (!event.pid)
		return fail(error, "no report: /proc is not mounted, or is another pid namespace's");
	session->start_ns = event.ns;
	live_started(session->live, event.pid, event.ns);

	/* The facts about a process can be had only while it lives. */
	due = session->watch->interval_ns ? next_due(session) :
	      event.ns + max_u64(FIRST_LOOK_NS, 4 * session->cost_ns);
	while (event.kind != EVENT_ENDED) {
		if (next_event(session, command, &due, &event, error))
			return -1;
		if (event.kind == EVENT_NOT_RUN)
			return fail(error, "%s", "");
		if (event.kind == EVENT_UNTAGGED)
			live_lose_module(session->live, "the command could not join its tag");
	}
	live_ended(session->live, event.status, &event.usage, event.ns);
	if (take_snapshot(session, false, error))
		return -1;
	command_proceed(command);
	return 0;
}

int watch_command(const struct watch *watch, const struct command *command,
		  struct error *error)
{
	struct session session = { .watch = watch };
	struct event event;
	int result;

	priority_claim();
	if (command_wait(command, UINT64_MAX, &event) < 0)
		return fail(error, "%s", "");
	session.live = live_open(0, error);
	live_prepare(session.live, command, &event, watch->restart);
	keep_calls_timed(&session);
	result = take_snapshot(&session, false, error) ?:
		 follow_command(&session, command, error);
	live_close(session.live);
	return result;
}
