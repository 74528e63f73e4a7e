// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ustack/events.h"
#include "ustack/java.h"
#include "ustack/leash.h"
#include "ustack/running.h"
#include "ustack/sampler.h"
#include "ustack/sleepers.h"
#include "ustack/tally.h"
#include "util/clock.h"

/* A file must be opened while the process that maps it lives, so records wait no longer. */
#define DRAIN_NS	(40 * NSEC_PER_MSEC)
#define SWEEP_NS	NSEC_PER_SEC
/* Or a quarter of the node's memory, if that is less. */
#define MOST_BYTES	(1 << 30)

static const struct sampler_setup *setup;
/*
 * The socket again. The module takes a poll of the descriptor that was last written to
 * for a wait for a peer's reply, and would keep each of the sampler's naps as such a stall.
 */
static int answer_fd;

void sampler_at_process(int pid)
{
	setup->whereabouts->pid = pid;
}

void sampler_at_file(uint64_t dev, uint64_t inode)
{
	setup->whereabouts->dev = dev;
	setup->whereabouts->inode = inode;
	if (inode)
		setup->whereabouts->beat_ns = clock_ns(CLOCK_MONOTONIC);
}

bool sampler_shuns_process(int pid)
{
	for (size_t i = 0; i < setup->nr_failures; i++)
		if (setup->failures[i].pid == pid && !setup->failures[i].inode)
			return true;
	return false;
}

/* After two files of one file system, the fault is probably the file system's. */
bool sampler_shuns_file(uint64_t dev, uint64_t inode)
{
	int on_device = 0;

	for (size_t i = 0; i < setup->nr_failures; i++) {
		const struct whereabouts *failure = &setup->failures[i];

		if (failure->inode && failure->dev == dev &&
		    (failure->inode == inode || ++on_device == 2))
			return true;
	}
	return false;
}

/* Both end the sampler if the reporter has gone. */
static void receive(void *buffer, size_t size)
{
	for (ssize_t done; size; buffer = (char *)buffer + done, size -= done) {
		done = recv(setup->socket, buffer, size, 0);
		if (done <= 0)
			_exit(0);
	}
}

static void transmit(const void *buffer, size_t size)
{
	for (ssize_t done; size; buffer = (const char *)buffer + done, size -= done) {
		done = send(answer_fd, buffer, size, MSG_NOSIGNAL);
		if (done <= 0)
			_exit(0);
	}
}

static void send_tables(const struct vec *tables)
{
	const struct sampler_heading end = { .length = 0 };
	struct strbuf text = STRBUF_INIT;
	struct table *table;

	vec_for_each(table, tables) {
		struct sampler_heading heading = end;

		strbuf_truncate(&text, 0);
		table_format(table, &text);
		snprintf(heading.name, sizeof(heading.name), "%s", table->name);
		heading.length = text.length;
		transmit(&heading, sizeof(heading));
		transmit(text.text, text.length);
		table_free(table);
	}
	transmit(&end, sizeof(end));
	strbuf_release(&text);
}

/* The scope is in force before the answer, as a command starts right after that. */
static void answer(void)
{
	struct table *status = table_new("usersampler", "name value");
	struct sampler_request request;
	struct vec tables = VEC_INIT;
	int *pids;

	receive(&request, sizeof(request));
	pids = xreallocarray(NULL, request.nr_pids, sizeof(*pids));
	receive(pids, request.nr_pids * sizeof(*pids));
	running_drain();
	sleepers_settle(status);
	events_describe(status);
	tally_take(&tables, status);
	java_take(&tables);
	vec_push(&tables, status);
	running_set_scope(&request, pids);
	free(pids);
	send_tables(&tables);
	vec_release(&tables);
}

static void prepare(void)
{
	struct rlimit files;

	/* Each library takes a descriptor, and without root each thread some. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	answer_fd = dup(setup->socket);
	/* A core would hold other processes' stacks. */
	setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
	/* Root opens a process's files as its owner, who is not in root's groups. */
	if (!geteuid())
		setgroups(0, NULL);
	leash_attach(min_u64(MOST_BYTES, sysconf(_SC_PHYS_PAGES) / 4 * getpagesize()));
	events_open();
}

void sampler_main(const struct sampler_setup *given)
{
	uint64_t sweep_ns = 0;

	setup = given;
	prepare();
	for (;;) {
		uint64_t now_ns, due_ns;

		running_drain();
		due_ns = sleepers_look();
		due_ns = min_u64(due_ns, java_look());
		now_ns = clock_ns(CLOCK_MONOTONIC);
		if (now_ns >= sweep_ns) {
			targets_sweep(now_ns);
			sweep_ns = now_ns + SWEEP_NS;
		}
		sampler_at_process(0);
		setup->whereabouts->beat_ns = now_ns;
		if (events_wait(setup->socket, min_u64(due_ns, now_ns + DRAIN_NS)))
			answer();
	}
}
