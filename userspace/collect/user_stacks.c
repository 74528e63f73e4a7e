// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/errand.h"
#include "collect/proctask.h"
#include "collect/user_stacks.h"
#include "model/window.h"
#include "ustack/sampler.h"
#include "util/clock.h"

/* A build without libdw has no sampler. */
#pragma weak sampler_main

/* The sampler is given up on if it stands still for this long, or takes this long to answer. */
#define STILL_NS	(2 * NSEC_PER_SEC)
#define ANSWER_NS	(20 * NSEC_PER_SEC)
#define CHECK_MS	100
#define MAX_TABLE_BYTES	(64 << 20)

struct sampling {
	struct sampler_setup setup;
	pid_t child;			/* 0 while there is none */
	int socket;
	bool whole_node;		/* known from the first snapshot on */
	uint64_t asked_ns, cpu_ns, worked_ns;
};

static bool is_enabled;
static const struct filter *scope_filter;

int sampling_enable(const struct filter *filter, struct error *error)
{
	if (!sampler_main)
		return fail(error, "--user-stacks needs libdw, and this taskwhy was built without it; install elfutils-devel (RHEL) or libdw-dev (Debian), and build it again");
	if (!proc_is_own())
		return fail(error, "--user-stacks needs the /proc of its own pid namespace");
	is_enabled = true;
	scope_filter = filter;
	return 0;
}

struct sampling *sampling_new(void)
{
	return is_enabled ? xzalloc(sizeof(struct sampling)) : NULL;
}

static void __noreturn become_sampler(struct sampling *sampling)
{
	sigset_t signals;

	/* Ctrl-C is for the reporter, which then wants the last samples. */
	sigfillset(&signals);
	sigdelset(&signals, SIGTSTP);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close_all_but(sampling->setup.socket);
	sampler_main(&sampling->setup);
}

static int start_sampler(struct sampling *sampling)
{
	struct sampler_setup *setup = &sampling->setup;
	int ends[2];

	setup->whereabouts = mmap(NULL, sizeof(*setup->whereabouts), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (setup->whereabouts == MAP_FAILED)
		return -1;
	setup->whereabouts->beat_ns = clock_ns(CLOCK_MONOTONIC);
	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		sampling->socket = ends[0];
		setup->socket = ends[1];
		sampling->child = fork();
		if (!sampling->child)
			become_sampler(sampling);
		close(ends[1]);
		if (sampling->child > 0)
			return 0;
		close(ends[0]);
	}
	sampling->child = 0;
	munmap(setup->whereabouts, sizeof(*setup->whereabouts));
	return -1;
}

/* It may hang in the kernel, so the wait for it is short. */
static void stop_sampler(struct sampling *sampling)
{
	kill(sampling->child, SIGKILL);
	for (int ms = 0; ms < CHECK_MS && !waitpid(sampling->child, NULL, WNOHANG); ms += 5)
		poll(NULL, 0, 5);
	close(sampling->socket);
	munmap(sampling->setup.whereabouts, sizeof(*sampling->setup.whereabouts));
	sampling->child = 0;
}

/* One that was stopped together with the reporter gets a moment to show that it lives. */
static bool is_alive(struct sampling *sampling)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), cpu_ns = 0;
	clockid_t clock;

	if (!clock_getcpuclockid(sampling->child, &clock))
		cpu_ns = clock_ns(clock);
	if (sampling->cpu_ns && cpu_ns != sampling->cpu_ns)
		sampling->worked_ns = now_ns;
	if (!sampling->cpu_ns) {
		sampling->cpu_ns = cpu_ns ?: 1;
		return true;
	}
	sampling->cpu_ns = cpu_ns ?: 1;
	return now_ns < sampling->asked_ns + ANSWER_NS &&
	       now_ns < max_u64(sampling->setup.whereabouts->beat_ns, sampling->worked_ns) + STILL_NS;
}

/* @direction is POLLIN or POLLOUT. Returns false if the sampler has died or hangs. */
static bool transfer(struct sampling *sampling, short direction, void *buffer, size_t size)
{
	struct pollfd socket = { .fd = sampling->socket, .events = direction };

	while (size) {
		ssize_t done = direction == POLLIN ? recv(socket.fd, buffer, size, MSG_DONTWAIT) :
			       send(socket.fd, buffer, size, MSG_DONTWAIT | MSG_NOSIGNAL);

		if (done > 0) {
			buffer = (char *)buffer + done;
			size -= done;
		} else if (!done || errno != EAGAIN ||
			   (poll(&socket, 1, CHECK_MS) <= 0 && !is_alive(sampling))) {
			return false;
		}
	}
	return true;
}

/* Fills @request, and returns its pids, to free. */
static int *find_scope(struct snapshot *snapshot, struct sampler_request *request)
{
	struct window *window = window_new(scope_filter);
	const struct filter *filter = window->filter;
	const struct process *process;
	struct error unused;
	int *pids;

	/* An empty scope is an error that the caller's own window reports. */
	if (!window_add(window, snapshot, &unused))
		window_finish(window, &unused);
	pids = xreallocarray(NULL, window->processes.count, sizeof(*pids));
	*request = (struct sampler_request) { .reach = REACH_DESCENDANTS };
	vec_for_each(process, &window->processes)
		if (process->kind == PROCESS_SINGLE && !process->exited && !process->kthread)
			pids[request->nr_pids++] = process->pid;
	if (window->scope == SCOPE_RUN)
		request->launcher = snapshot_about_u64(snapshot, "recorder");
	else if (window->scope == SCOPE_NODE)
		request->reach = REACH_ALL;
	else if (window->scope == SCOPE_PID ||
		 (filter_has(filter, FILTER_PID) && !filter_has(filter, FILTER_TREE)))
		request->reach = REACH_LISTED;
	window_free(window);
	return pids;
}

/* The same for the whole node, which needs no window: each live program's first thread. */
static int *list_node(const struct snapshot *snapshot, struct sampler_request *request)
{
	const struct table *tasks = snapshot_table(snapshot, "tasks");
	int *pids = xreallocarray(NULL, table_rows(tasks), sizeof(*pids));
	int pid = table_column(tasks, "pid"), tid = table_column(tasks, "tid");
	int flags = table_column(tasks, "flags"), state = table_column(tasks, "state");

	*request = (struct sampler_request) { .reach = REACH_ALL };
	table_for_each(row, tasks) {
		uint64_t thread = table_cell_u64(tasks, row, tid);

		if (thread && thread == table_cell_u64(tasks, row, pid) &&
		    !strchr(table_cell(tasks, row, flags), 'k') &&
		    !streq(table_cell(tasks, row, state), "exited"))
			pids[request->nr_pids++] = thread;
	}
	return pids;
}

static bool receive_tables(struct sampling *sampling, struct snapshot *snapshot)
{
	struct sampler_heading heading;
	struct error unused;

	while (transfer(sampling, POLLIN, &heading, sizeof(heading))) {
		struct strbuf text = STRBUF_INIT;
		struct table *table = NULL;

		if (!*heading.name)
			return true;
		heading.name[sizeof(heading.name) - 1] = '\0';
		if (heading.length <= MAX_TABLE_BYTES &&
		    transfer(sampling, POLLIN, strbuf_reserve(&text, heading.length), heading.length)) {
			strbuf_truncate(&text, heading.length);
			table = table_parse(heading.name, &text, 1, &unused);
		}
		strbuf_release(&text);
		if (!table)
			break;
		snapshot_add(snapshot, table);
	}
	return false;
}

static bool ask(struct sampling *sampling, struct sampler_request *request, int *pids,
		struct snapshot *snapshot)
{
	sampling->asked_ns = clock_ns(CLOCK_MONOTONIC);
	sampling->cpu_ns = 0;
	return transfer(sampling, POLLOUT, request, sizeof(*request)) &&
	       transfer(sampling, POLLOUT, pids, request->nr_pids * sizeof(*pids)) &&
	       receive_tables(sampling, snapshot);
}

void sampling_collect(struct sampling *sampling, struct snapshot *snapshot)
{
	struct table *failures, *status;
	struct sampler_request request;
	struct sampler_setup *setup;
	bool answered = false;
	int *pids;

	if (!sampling)
		return;
	setup = &sampling->setup;
	pids = sampling->whole_node ? list_node(snapshot, &request) : find_scope(snapshot, &request);
	sampling->whole_node = request.reach == REACH_ALL;
	failures = table_new("userfailures", "pid inode");
	while (!answered && setup->nr_failures < MAX_SAMPLER_FAILURES &&
	       (sampling->child || !start_sampler(sampling))) {
		answered = ask(sampling, &request, pids, snapshot);
		if (answered)
			break;
		setup->failures[setup->nr_failures++] = *setup->whereabouts;
		table_put_u64(failures, setup->whereabouts->pid);
		table_put_u64(failures, setup->whereabouts->inode);
		stop_sampler(sampling);
	}
	snapshot_add(snapshot, failures);
	if (!answered) {
		status = snapshot_add(snapshot, table_new("usersampler", "name value"));
		table_set_u64(status, "absent", 1);
	}
	free(pids);
}

void sampling_free(struct sampling *sampling)
{
	if (sampling && sampling->child)
		stop_sampler(sampling);
	free(sampling);
}
