// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/graph/connections.h"
#include "findings/roots/clients.h"

struct clientele {
	struct vec all;
	struct map by_key;
};

static void add_work(struct clientele *clients, struct graph *graph,
		     const struct call_target *work)
{
	const struct process *process = client_at(graph, work->target);
	const char *colon = strrchr(work->target, ':');
	struct client *client;
	uint64_t key;
	char *host;

	if (*work->call || !colon)
		return;
	host = xasprintf("%.*s", (int)(colon - work->target), work->target);
	key = process ? hash_u64(0, (uintptr_t)program_of(graph, process)) : hash_text(0, host);
	client = map_get(&clients->by_key, key) ?:
		 map_put(&clients->by_key, key, vec_push(&clients->all, xzalloc(sizeof(*client))));
	free(client->host);
	client->host = host;
	client->process = client->process ?: process;
	client->ns += work->cpu_ns;
}

static bool is_program(struct graph *graph, const struct client *client,
		       const struct process *process)
{
	return client->process && program_of(graph, client->process) == program_of(graph, process);
}

/* A connection that no snapshot saw may be one that the waiters made themselves. */
static bool is_another(struct graph *graph, const struct client *client,
		       const struct link *link, const struct loss *waiters)
{
	const struct sighting *own = vec_at(&link->sightings, 0);

	if (client->process)
		return !is_program(graph, client, link->from->process);
	return own && waiters && (!starts_with(own->source, client->host) ||
				  (link->servers.count && window_counts_calls(graph->window) &&
				   !loss_call(waiters, "connect").count));
}

struct client *heavy_client(struct graph *graph, const struct chain *chain,
			    const struct loss *loss)
{
	const struct link *root = chain_root(chain);
	struct clientele clients = { VEC_INIT, MAP_INIT };
	struct client *client, *heaviest = NULL;
	const struct call_target *work;
	const struct victim *server;
	uint64_t own_ns = 0;

	if (!root || !link_is_busy(root) || root->from->kind != WAIT_REPLY ||
	    !wait_on(root->from->wait, "tcp"))
		return NULL;
	vec_for_each(server, &root->activity->victims)
		vec_for_each(work, &server->process->usage.targets)
			add_work(&clients, graph, work);
	vec_for_each(client, &clients.all) {
		if (!is_another(graph, client, root, chain->count > 1 ? root[-1].activity : loss))
			own_ns += client->ns;
		else if (!heaviest || client->ns > heaviest->ns)
			heaviest = client;
	}
	if (heaviest && (heaviest->ns < HEAVY_CLIENT_FACTOR * own_ns ||
			 !reaches(heaviest->ns, MOSTLY_PERCENT, root->activity->cpu_ns)))
		heaviest = NULL;
	vec_for_each(client, &clients.all) {
		client->own_ns = own_ns;
		if (client != heaviest)
			client_free(client);
	}
	vec_release(&clients.all);
	map_release(&clients.by_key);
	return heaviest;
}

void client_free(struct client *client)
{
	if (client)
		free(client->host);
	free(client);
}
