/* SPDX-License-Identifier: GPL-2.0 */
/* What TCP did on the connections where a loss took place. */
#ifndef TASKWHY_TRANSPORT_H
#define TASKWHY_TRANSPORT_H

#include "findings/graph/connections.h"
#include "findings/roots/loss.h"

struct transport {
	uint64_t nr_connections;
	/* Each was counted from the window's start to its end, and there were no others. */
	bool complete;
	uint64_t resent;		/* segments, by both ends if both are on this node */
	uint64_t rounds;		/* the same, by the end of each that resent more */
	uint64_t rtt_ns;		/* the longest, at the end; 0 if it is not known */
	/* At the end: */
	bool unacknowledged;
	uint64_t retries;		/* the most timeouts in a row */
	uint64_t nr_open, open_ns;	/* requests with no reply yet, and their mean age */
	uint64_t cut_off_ns;		/* the waits in progress that those account for */
};

/* The clients' waits over TCP for a reply or the rest of one, by work and server. */
struct vec client_losses(struct inquiry *inquiry);
/* One process's waits to read from one TCP address, or else to write to it. */
slice_key by_connection;
/* Those, idle or not, that come to @percent of the window. */
struct vec connection_losses(struct inquiry *inquiry, unsigned int percent);
/* Whether the task at the other end accounts for @loss. */
bool peer_accounts_for(struct graph *graph, const struct loss *loss);

/* The victims' connections to the target of the largest wait; to release. */
struct vec loss_sightings(struct graph *graph, const struct loss *loss);
struct transport transport_of(struct graph *graph, const struct loss *loss);
/*
 * An event loop waits only until the next of its many replies. Whether its open
 * requests are much older than its waits are long, and are the usual ones.
 */
bool has_slow_requests(struct graph *graph, const struct loss *loss);

#endif
