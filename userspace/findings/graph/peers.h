/* SPDX-License-Identifier: GPL-2.0 */
/* The edge of a wait: who is at its other end. */
#ifndef TASKWHY_PEERS_H
#define TASKWHY_PEERS_H

#include "findings/graph/graph.h"

/* The socket on this node at which a wait's target takes requests. */
struct listener {
	bool found;
	bool connected;			/* a connection on this node has that address */
	const struct process *process;	/* NULL if we may not see it */
	/* At the point when it was fullest. The backlog is 0 if it is not known. */
	uint64_t queue, backlog;
	bool full;
};

struct listener listener_of(struct graph *graph, const struct wait_row *wait);
/* Who holds the file lock that @slice waits or waited for, or NULL. */
const struct process *lock_holder(struct graph *graph, const struct slice *slice);
/* Who had taken the System V semaphore that @slice probably waited for, or NULL. */
const struct process *semaphore_holder(struct graph *graph, const struct slice *slice);
/* The task that ended @wait, or NULL. */
const struct process *waker_of(const struct graph *graph, const struct wait_row *wait);

enum relation {
	PEER_NONE,
	/* Only it could end the wait, whatever it did meanwhile: */
	PEER_HOLDER,
	PEER_READER,
	PEER_WRITER,
	PEER_ACCEPTOR,			/* of a listener whose queue was full */
	PEER_CHILD,
	/* It explains the wait only if it was at work for as long: */
	PEER_SERVER,
	PEER_WAKER,
};

struct peer {
	enum relation relation;
	const struct process *process;	/* may be the waiter's own */
	const struct thread *thread;	/* NULL if it is not known which */
	/* Only the listener is known, and any process of its program may serve. */
	bool pooled;
};

/* Its relation is PEER_NONE if no process can be named. */
struct peer peer_of(struct graph *graph, const struct slice *slice);
void peers_release(struct graph *graph);

#endif
