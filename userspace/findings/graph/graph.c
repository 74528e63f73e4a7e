// SPDX-License-Identifier: GPL-2.0
/*
 * Vertices, and whether each wait is held up or idle. The table judges a wait by
 * itself; here that is corrected by what is known of its other end.
 */
#include <netinet/in.h>
#include <stdlib.h>

#include "findings/graph/connections.h"
#include "findings/graph/peers.h"

struct graph *graph_new(const struct window *window)
{
	struct graph *graph = xzalloc(sizeof(*graph));

	graph->window = window;
	labeller_init(&graph->labeller, window);
	return graph;
}

void graph_free(struct graph *graph)
{
	struct vertex *vertex;

	vec_for_each(vertex, &graph->all_vertices)
		slices_release(&vertex->slices);
	vec_free_all(&graph->all_vertices);
	map_release(&graph->vertices);
	programs_release(graph);
	peers_release(graph);
	connections_release(graph);
	labeller_release(&graph->labeller);
	free(graph);
}

/* A server that has sent its answer also listens to what it last sent on. */
static bool is_client(struct graph *graph, const struct slice *slice)
{
	const struct process *process = slice->process;
	const struct wait_row *wait = slice->wait;
	struct listener listener = listener_of(graph, wait);

	/* For epoll, the module has made sure. */
	if (starts_with(wait->call, "epoll"))
		return true;
	/* Clients of RPC and rsh prove that they are root by the port that they call from. */
	if (wait_port(wait) >= IPPORT_RESERVED / 2 && wait_port(wait) < IPPORT_RESERVED &&
	    listener.connected && !listener.found)
		return false;
	if (wait_port(wait) && wait_port(wait) < FIRST_CLIENT_PORT)
		return true;
	if (!wait_on(wait, "tcp") && !wait_on(wait, "unix"))
		return false;
	/* Both ends of a unix socket go by the listener's path. */
	return listener.found && (!listener.process ||
				  (listener.process->pid != process->ppid &&
				   !streq(listener.process->comm, process->comm)));
}

/* The workers of a forking server queue on a lock for their turn to accept. */
static bool awaits_turn_to_accept(struct graph *graph, const struct slice *slice)
{
	const struct process *holder = lock_holder(graph, slice);
	const struct wait_row *other;

	if (!holder || holder == slice->process ||
	    !streq(holder->comm, slice->process->comm))
		return false;
	vec_for_each(other, &holder->usage.waits)
		if (wait_on(other, "listen"))
			return true;
	return false;
}

/* A connect() with a time limit returns at once, and leaves the wait to poll(). */
static bool awaits_connection(struct graph *graph, const struct slice *slice)
{
	const struct call_error *error;

	if (!wait_on(slice->wait, "tcp") || !patterns_match("*poll *select*", slice->call))
		return false;
	vec_for_each(error, &slice->process->usage.errors)
		if (streq(error->call, "connect") && streq(error->name, "EINPROGRESS") &&
		    slice->wait->count <= error->count + 1)
			return true;
	return listener_of(graph, slice->wait).full;
}

/*
 * The module calls only the first read after a send a reply. A later one waits for
 * the rest of the answer if TCP held that back, while the server waited in turn.
 */
static bool awaits_rest_of_reply(struct graph *graph, const struct slice *slice)
{
	uint64_t each_ns = slice->ns / (slice->wait->count ?: 1), ns = 0;
	const struct process *server;
	const struct wait_row *wait;

	if (!wait_on(slice->wait, "tcp") || slice->wait->count < DELAYED_ACKS ||
	    each_ns < DELAYED_ACK_LEAST_NS || each_ns > DELAYED_ACK_MOST_NS)
		return false;
	server = listener_of(graph, slice->wait).process;
	if (!server || server == slice->process)
		return false;
	vec_for_each(wait, &server->usage.waits)
		if (wait_on(wait, "tcp") && streq(wait->wants, "reply"))
			ns += wait->blocked_ns;
	return reaches(ns, NEARLY_ALL_PERCENT, slice->ns);
}

/* A heartbeat may get no answer, so timeouts count if an answer ends some, or they never stop. */
static bool awaits_no_answer(const struct graph *graph, const struct slice *slice)
{
	const struct wait_row *wait;
	uint64_t ns = 0;

	if (!starts_with(slice->call, "epoll") || !streq(slice->wait->result, "timeout"))
		return false;
	vec_for_each(wait, &slice->process->usage.waits) {
		if (!streq(wait->wants, "reply") || !streq(wait->target, slice->wait->target))
			continue;
		if (streq(wait->result, "ok"))
			return false;
		ns += wait->blocked_ns;
	}
	return !reaches(ns, NEARLY_ALL_PERCENT, graph->window->ns);
}

/*
 * Whoever brings work raises a semaphore, and a worker lowers it. If it was lowered
 * by the task that then ends the wait, it is a lock. A pool that takes turns on one
 * is left to rules/semaphore.c.
 */
static bool awaits_semaphores_holder(struct graph *graph, const struct slice *slice)
{
	const struct process *holder = semaphore_holder(graph, slice);

	return holder && !awaits_turn_to_accept(graph, slice) &&
	       (!streq(holder->comm, slice->process->comm) ||
		program_of(graph, holder)->nr_threads <= TURN_WAITERS + 1);
}

static void relabel(struct graph *graph, struct slice *slice, const char *call,
		    const char *wants)
{
	slice->row = label_wait(&graph->labeller, slice->process, slice->wait, call, wants);
	slice->kind = slice->row->wait;
}

static void judge_wait(struct graph *graph, struct slice *slice)
{
	const struct wait_row *wait = slice->wait;

	if (slice->kind == WAIT_REPLY && is_general(slice->row) &&
	    (!is_client(graph, slice) || awaits_no_answer(graph, slice)))
		relabel(graph, slice, wait->call, "in");
	else if (slice->kind == WAIT_THREAD && awaits_semaphores_holder(graph, slice))
		relabel(graph, slice, wait->call, "lock");
	else if (slice->kind == WAIT_INPUT && awaits_rest_of_reply(graph, slice))
		relabel(graph, slice, wait->call, "reply");
	else if (slice->kind == WAIT_ROOM && awaits_connection(graph, slice))
		relabel(graph, slice, "connect", wait->wants);
	else if (slice->kind == WAIT_LOCK && wait_on_file(wait) &&
		 awaits_turn_to_accept(graph, slice))
		slice->kind = WAIT_IDLE;
	/* A job that its user has suspended is not slow. */
	else if (slice->kind == WAIT_STOPPED && wait->in_progress &&
		 graph->window->scope == SCOPE_NODE)
		slice->kind = WAIT_IDLE;
}

struct vertex *vertex_of(struct graph *graph, const struct process *process)
{
	uint64_t key = hash_u64(0, (uintptr_t)process);
	struct vertex *vertex = map_get(&graph->vertices, key);
	struct slice *slice;

	if (vertex)
		return vertex;
	vertex = vec_push(&graph->all_vertices, xzalloc(sizeof(*vertex)));
	vertex->process = process;
	label_cpu_time(&graph->labeller, process, &vertex->slices);
	label_queue(&graph->labeller, process, &vertex->slices);
	label_waits(&graph->labeller, process, &vertex->slices);
	vec_for_each(slice, &vertex->slices) {
		if (slice->wait)
			judge_wait(graph, slice);
		vertex->working_ns += is_idle(slice) ? 0 : slice->ns;
	}
	return map_put(&graph->vertices, key, vertex);
}

static enum wait_kind kind_of(struct graph *graph, const struct process *process,
			      const struct wait_row *wait)
{
	struct slice slice = {
		.process = process, .ns = wait->blocked_ns, .call = wait->call, .wait = wait
	};

	relabel(graph, &slice, wait->call, wait->wants);
	judge_wait(graph, &slice);
	return slice.kind;
}

bool wait_is_held_up(struct graph *graph, const struct process *process,
		     const struct wait_row *wait)
{
	return kind_of(graph, process, wait) <= WAIT_REPLY;
}

bool wait_is_for_child(struct graph *graph, const struct process *process,
		       const struct wait_row *wait)
{
	return kind_of(graph, process, wait) == WAIT_CHILD;
}

uint64_t process_held_up_ns(struct graph *graph, const struct process *process)
{
	const struct wait_row *wait;
	uint64_t ns = 0;

	vec_for_each(wait, &process->usage.waits)
		ns += wait_is_held_up(graph, process, wait) ? wait->blocked_ns : 0;
	return ns;
}
