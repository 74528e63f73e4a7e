/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Step 2: the wait-for graph. A vertex is a process with its labelled time; like
 * processes are pooled into programs. Each wait is an edge to whoever ended it
 * or would end it (peers.h), and each stretch in the queue one to whoever held
 * the CPU (rival_of()). Vertices and edges are made when first asked for.
 */
#ifndef TASKWHY_GRAPH_H
#define TASKWHY_GRAPH_H

#include "findings/held_up.h"
#include "findings/label/label.h"
#include "model/target.h"

struct vertex {
	const struct process *process;
	struct vec slices;
	/* All but idle sleep: on a CPU, in the queue, or held up. */
	uint64_t working_ns;
	bool has_patron_work;		/* @patron_work has been looked for */
	const struct program *patron_work;	/* see work_served_by() */
	bool has_stalls;		/* its slices have been given theirs */
};

/*
 * The processes of one owner and name. A build or a script consists of programs
 * that come and go, and alone each would look ill: mostly in the kernel, or
 * waiting behind the others. So a user's passing programs, with those that start
 * them, are judged together, as one more program that is their job.
 */
struct program {
	struct vec processes;
	struct ledger ledger;
	uint64_t starts, nr_threads, sleeps;
	uint64_t socket_calls;
	bool passing, is_job;
	struct program *work;		/* its job, or else itself */
};

struct graph {
	const struct window *window;
	struct labeller labeller;
	struct map vertices, programs, jobs;
	struct vec all_vertices, all_programs;
	struct peer_index *peers;
	struct connection_index *connections;
	/* Most questions in a row are about one process. */
	const struct process *latest_process;
	const struct program *latest_program;
};

struct vertex *vertex_of(struct graph *graph, const struct process *process);
const struct program *program_of(struct graph *graph, const struct process *process);
/* The job that @process is part of, or else its program. */
const struct program *work_of(struct graph *graph, const struct process *process);
void programs_release(struct graph *graph);
/* Whether it answers or asks others over sockets all the time. */
bool has_traffic(const struct graph *graph, const struct program *program);

static inline bool is_held_up(const struct slice *slice)
{
	return slice->wait && slice->kind <= WAIT_REPLY;
}

static inline bool is_idle(const struct slice *slice)
{
	return slice->wait && !is_held_up(slice);
}

/* Whether @slice is polls for a reply that each timed out soon, to be made again. */
static inline bool is_tick(const struct slice *slice)
{
	return slice->wait && slice->kind == WAIT_REPLY && !wait_on(slice->wait, "udp") &&
	       streq(slice->wait->result, "timeout") && slice->ns <= slice->wait->count * POLL_TICK_NS;
}

/* A suspended job loses nothing itself, but it holds up whoever needs it. */
static inline bool is_stuck(const struct slice *slice)
{
	return is_held_up(slice) || (slice->wait && slice->row->wait == WAIT_STOPPED);
}

/* On a CPU or waiting for one. */
static inline uint64_t ledger_busy_ns(const struct ledger *ledger)
{
	return ledger_cpu_ns(ledger) + ledger_queued_ns(ledger);
}

/* A recorder may be running beside the taskwhy that reports. */
static inline bool is_observer(const char *comm)
{
	return streq(comm, "taskwhy");
}

/* Who held the CPU while a task stood in the queue. */
enum rival_kind {
	RIVAL_SELF,			/* its other threads */
	RIVAL_OWN,			/* another part of the same work */
	RIVAL_PARTNER,			/* its client or its server */
	RIVAL_STRANGER,
	RIVAL_IDLE,			/* nobody: the CPU was waking up */
	RIVAL_OBSERVER,
	RIVAL_UNKNOWN,
	NR_RIVAL_KINDS
};

/* @culprit may be NULL. */
enum rival_kind rival_of(struct graph *graph, const struct process *victim,
			 const struct culprit *culprit);

#endif
