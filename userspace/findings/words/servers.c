// SPDX-License-Identifier: GPL-2.0
/* Words for a trail that ends at a server that owes a reply, at its client, or behind a proxy. */
#include <stdlib.h>

#include "findings/roots/clients.h"
#include "findings/roots/servers.h"
#include "findings/words/words.h"

void say_relay(struct finding *finding, const struct link *link)
{
	finding_evidence(finding, "%s had a request of the same age open to %s, so it probably passes them on",
			 link->peer.process->comm, link->relay->wait.target);
}

/* "db (12)", "8 db processes", or else the address. */
static struct party *end_party(const struct link *end, const char *target, uint64_t ns)
{
	struct party *party;

	if (!end->peer.process)
		return party_new(PARTY_PEER, ns, "%s", target);
	party = party_of_process(end->peer.process, ns);
	if (end->servers.count > 1) {
		free(party->name);
		party->name = xasprintf("%s %s processes", human_count(end->servers.count),
					end->peer.process->comm);
	}
	return party;
}

struct party *party_behind(const struct chain *chain)
{
	const struct link *proxy = chain_root(chain);

	return end_party(&chain->links[chain->count], proxy->relay->wait.target, proxy->ns);
}

void say_relay_advice(struct inquiry *inquiry, struct finding *finding, const struct chain *chain)
{
	const struct link *proxy = chain_root(chain);
	const struct process *server = chain->links[chain->count].peer.process;

	finding_advice(finding, "The %s is probably not in %s but behind it, at %s.",
		       finding->observation ? "limit" : "cause", proxy->peer.process->comm,
		       proxy->relay->wait.target);
	if (!server) {
		finding_advice(finding, "Look at that server and the network to it.");
	} else if (server->pid && !server->exited) {
		finding_advice(finding, "See where the time of %s goes.", server->comm);
		finding_offer(finding, "taskwhy report -p %d%s", server->pid,
			      inquiry->window->source);
	}
}

struct party *party_of_client(const struct client *client)
{
	if (client->process)
		return party_of_process(client->process, client->ns);
	return party_new(PARTY_PEER, client->ns, "a client at %s", client->host);
}

void say_heavy_client(struct finding *finding, const struct chain *chain)
{
	const struct client *client = chain->heavy_client;
	const struct link *server = chain_root(chain);
	struct party *party = party_of_client(client);

	finding_evidence(finding, "about %s of that came after requests from %s, and %s after those from %s",
			 human_ns(min_u64(client->ns, server->activity->cpu_ns)), party->name,
			 client->own_ns ? human_ns(client->own_ns) : "next to none",
			 server->from->process->comm);
	finding_link(finding, "its work for another client", party);
	if (!finding->observation)
		finding_blame(finding, party_copy(party));
}

void say_heavy_client_advice(struct finding *finding, const struct chain *chain)
{
	struct party *party = party_of_client(chain->heavy_client);

	finding_advice(finding, "The requests of %s take most of the time of %s, and the others wait behind them. Make them fewer or cheaper, or send them to a server of their own.",
		       party->name, chain_root(chain)->peer.process->comm);
	party_free(party);
}

struct party *party_of_debtor(const struct link *end)
{
	return end_party(end, "", end->from->ns);
}

/* Of a server with many threads, it is not known which one has the request. */
void say_debtors_sleep(struct inquiry *inquiry, struct finding *finding, const struct link *end)
{
	const struct loss *activity = vec_at(&end->activities, 0);
	char *words;

	if (!activity || !activity->largest->wait || activity->nr_threads != activity->count)
		return;
	words = wait_words(inquiry->graph, activity);
	finding_evidence(finding, "meanwhile %s %s", activity->label, words);
	free(words);
}

const char *say_debt(struct finding *finding, const struct link *end)
{
	struct party *party = party_of_debtor(end);

	finding_summary(finding, "; %s %s and not answered", party->name,
			end->servers.count > 1 ? "have read the requests" : "has read the request");
	party_free(party);
	return "The request arrived, so the network is not the cause. The server sleeps on something of its own, such as a lock or a server behind it: ask it what its sessions wait for. If this is a long poll, nothing is wrong.";
}
