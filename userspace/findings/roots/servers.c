// SPDX-License-Identifier: GPL-2.0
/*
 * Connections are seen only at the window's points. Those tell who served a loss
 * if its waits are still in progress, or if no connection came and went unseen.
 */
#include <stdlib.h>

#include "findings/roots/servers.h"
#include "findings/roots/transport.h"

/* So many of the requests in flight are enough to tell where most go. */
#define REQUESTS_ASKED 64

static bool is_mostly_in_progress(const struct loss *loss)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices)
		ns += slice->wait && slice->wait->in_progress ? slice->ns : 0;
	/* Polls that all timed out are one wait. */
	return reaches(ns, MOSTLY_PERCENT, loss->ns) || ns + loss_ticks(loss).ns == loss->ns;
}

static bool all_were_seen(const struct loss *loss, const struct vec *sightings)
{
	struct map inodes = MAP_INIT, clients = MAP_INIT;
	const struct sighting *sighting;
	const struct victim *victim;
	uint64_t ns = 0;
	bool seen;

	vec_for_each(sighting, sightings) {
		map_put(&inodes, sighting->inode, sighting);
		map_put(&clients, (uintptr_t)sighting->process, sighting);
	}
	vec_for_each(victim, &loss->victims)
		ns += map_get(&clients, (uintptr_t)victim->process) ? victim->ns : 0;
	seen = reaches(ns, NEARLY_ALL_PERCENT, loss->ns) &&
	       loss_call(loss, "connect").count <= inodes.count;
	map_release(&inodes);
	map_release(&clients);
	return seen;
}

/* Fills the link's servers, or leaves them empty if one is unknown. */
static void gather_servers(struct link *link, bool stuck)
{
	const struct sighting *sighting;
	struct map seen = MAP_INIT;
	bool delivered = true;

	vec_for_each(sighting, &link->sightings) {
		if (stuck && !(sighting->is_last && sighting->awaited_ns))
			continue;
		if (!sighting->server) {
			vec_release(&link->servers);
			break;
		}
		delivered &= sighting->delivered;
		if (!map_get(&seen, (uintptr_t)sighting->server))
			map_put(&seen, (uintptr_t)sighting->server,
				vec_push(&link->servers, sighting->server));
	}
	link->owes = stuck && delivered && link->servers.count;
	map_release(&seen);
}

void find_servers(struct link *link, struct graph *graph, const struct loss *loss,
		  const struct relay *before)
{
	bool stuck = is_mostly_in_progress(loss);
	const struct sighting *sighting;

	if (before) {
		link->from = &before->slice;
		vec_for_each(sighting, &before->sightings) {
			vec_push(&link->sightings, sighting);
			if (sighting->server)
				link->peer = (struct peer){ PEER_SERVER, sighting->server, NULL, true };
		}
	} else if (loss->largest->kind == WAIT_REPLY) {
		link->sightings = loss_sightings(graph, loss);
	}
	if (stuck || (!before && all_were_seen(loss, &link->sightings)))
		gather_servers(link, stuck);
	if (link->servers.count)
		link->peer = (struct peer){
			PEER_SERVER, link->servers.items[0], NULL, link->servers.count > 1
		};
}

/* The server's own request that went out just after @request came in, or NULL. */
static const struct sighting *passed_on(struct graph *graph, const struct sighting *request)
{
	const struct sighting *onward;

	if (!request->server || request->server == request->process || !request->delivered)
		return NULL;
	vec_for_each(onward, sightings_of(graph, request->server))
		if (onward->point == request->point &&
		    onward->awaited_ns <= request->awaited_ns + 2 * TICK_SLACK_NS &&
		    reaches(onward->awaited_ns, NEARLY_ALL_PERCENT, request->awaited_ns))
			return onward;
	return NULL;
}

static struct relay *relay_new(const struct link *link, const struct sighting *onward)
{
	struct relay *relay = xzalloc(sizeof(*relay));

	relay->wait = *link->from->wait;
	relay->wait.target = onward->target;
	relay->wait.inode = onward->inode;
	relay->wait.waker_kind = "";
	relay->slice = *link->from;
	relay->slice.process = onward->process;
	relay->slice.wait = &relay->wait;
	return relay;
}

bool find_relay(struct link *link, struct graph *graph, const struct loss *loss)
{
	const struct sighting *request, *onward, *other, *best = NULL;
	uint64_t all_ns = 0, most_ns = 0;
	struct vec onwards = VEC_INIT;
	size_t asked = 0;

	vec_for_each(request, &link->sightings) {
		if (request->awaited_ns < RELAYED_NS || asked++ >= REQUESTS_ASKED)
			continue;
		all_ns += request->awaited_ns;
		onward = passed_on(graph, request);
		if (onward)
			vec_push(&onwards, onward);
	}
	vec_for_each(onward, &onwards) {
		uint64_t ns = 0;

		vec_for_each(other, &onwards)
			ns += streq(other->target, onward->target) ? other->awaited_ns : 0;
		if (ns > most_ns && reaches(ns, MOSTLY_PERCENT, all_ns)) {
			most_ns = ns;
			best = onward;
		}
	}
	if (best) {
		link->relay = relay_new(link, best);
		vec_for_each(onward, &onwards)
			if (streq(onward->target, best->target))
				vec_push(&link->relay->sightings, onward);
		link->peer = (struct peer){ PEER_SERVER, best->process, NULL, false };
		link->activity = NULL;
		link->ns = loss->ns;
	}
	vec_release(&onwards);
	return best;
}

void servers_release(struct link *link)
{
	if (link->relay)
		vec_release(&link->relay->sightings);
	free(link->relay);
	vec_release(&link->sightings);
	vec_release(&link->servers);
}
