/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Step 3: from a wait to its other end, and on to what that was doing, for as
 * long as each task accounts for most of the wait before it.
 */
#ifndef TASKWHY_CHAIN_H
#define TASKWHY_CHAIN_H

#include "findings/graph/peers.h"
#include "findings/roots/lengths.h"

struct link {
	const struct slice *from;	/* the wait that leads here */
	struct peer peer;
	bool inferred;			/* from what the peer did: it ended few of the waits */
	/* What took most of the peer's time meanwhile; NULL if nothing is known. */
	const struct loss *activity;
	uint64_t ns;			/* how much of the wait that explains */
	uint64_t working_ns;		/* all that the peer did */
	struct vec activities;		/* to free */

	/* Over TCP (servers.h): */
	struct vec sightings;		/* the connections that lead here */
	struct vec servers;		/* the processes at their other ends, or none */
	bool owes;			/* those have read a request, and not answered */
	struct relay *relay;		/* the peer passed the requests on; or NULL */
};

struct chain {
	/* The first @count account for the wait. The one after is where the trail ends. */
	struct link links[MAX_LINKS + 1];
	size_t count;
	bool deadlock;
	struct client *heavy_client;	/* that keeps the root busy (clients.h), or NULL */
};

void chain_follow(struct chain *chain, struct graph *graph, const struct loss *loss);
void chain_release(struct chain *chain);

/*
 * For a mutex: the wait of its holder that probably kept it taken, or NULL. Whether
 * the holder had the mutex just then is not seen, but it ran too little to explain @loss.
 */
const struct loss *holders_sleep(const struct window *window, const struct chain *chain,
				 const struct loss *loss);

/* The last link that accounts for the wait, or NULL. */
static inline const struct link *chain_root(const struct chain *chain)
{
	return chain->count ? &chain->links[chain->count - 1] : NULL;
}

/* Whether the peer was on a CPU or waiting for one. */
static inline bool link_is_busy(const struct link *link)
{
	return link->activity && !link->activity->asleep_ns;
}

#endif
