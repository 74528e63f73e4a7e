// SPDX-License-Identifier: GPL-2.0
/*
 * A UDP socket's receive buffer overflows. The kernel counts the datagrams that it
 * drops there, and what the socket's owner was doing tells why it did not read them.
 */
#include <stdlib.h>

#include "findings/words/words.h"

struct overflow {
	struct wait_row socket;		/* as a wait on it would name it */
	uint64_t drops;
	bool inferred;			/* only the node counted them */
	const struct process *server;
	const struct loss *activity;	/* what kept the server from reading, or NULL */
	const struct loss *clients;	/* their waits for its replies, or NULL */
};

static uint64_t drops_of(const struct window *window, const struct table *last, size_t row)
{
	const struct table *first = snapshot_table(window->first, "udp");
	size_t old = table_find_u64(first, "inode", table_u64(last, row, "inode"));

	return min_u64(sub_u64(table_u64(last, row, "drops"), table_u64(first, old, "drops")),
		       window_growth(window, "tcp", "udp_receive_errors"));
}

/* Waiting for datagrams, or for another thread, keeps nobody from reading. */
static uint64_t by_other_work(struct graph *graph, const struct slice *slice)
{
	if (!slice->wait)
		return 1;
	return is_stuck(slice) || (slice->process->nr_threads == 1 && strstr(slice->call, "sleep")) ?
	       by_cause(graph, slice) : 0;
}

static struct vec clients_of(struct inquiry *inquiry, const struct overflow *overflow)
{
	struct vec slices = VEC_INIT, losses;
	const struct slice *slice;

	vec_for_each(slice, &inquiry->working)
		if (slice->wait && wait_on(slice->wait, "udp") &&
		    wait_port(slice->wait) == wait_port(&overflow->socket) &&
		    listener_of(inquiry->graph, slice->wait).process == overflow->server)
			vec_push(&slices, slice);
	losses = losses_by(inquiry->graph, &slices, by_cause_and_work,
			   floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS));
	vec_release(&slices);
	return losses;
}

/* Some programs bind a socket that they never read, and lose nothing that they want. */
static bool matters(const struct window *window, const struct overflow *overflow)
{
	uint64_t all = overflow->drops + window_growth(window, "tcp", "udp_received");
	const struct call *call;

	if (overflow->clients)
		return true;
	vec_for_each(call, &overflow->server->usage.calls)
		if (patterns_match("recv* read readv", call->name))
			break;
	return overflow->server->in_scope && per_second(window, overflow->drops) >= DROPPED_PER_SECOND &&
	       reaches(overflow->drops, DROPPED_PERCENT, all) &&
	       (call || (overflow->activity && !is_idle(overflow->activity->largest)));
}

static void say_cause(struct inquiry *inquiry, struct finding *finding,
		      const struct overflow *overflow)
{
	const struct loss *activity = overflow->activity;
	const char *comm = overflow->server->comm;

	if (!activity) {
		finding_summary(finding, "; it had time to spare, so they probably came in bursts");
		finding_advice(finding, "Have %s set a larger SO_RCVBUF, which net.core.rmem_max must allow, or have the senders pace themselves.",
			       comm);
		return;
	}
	finding_summary(finding, "; meanwhile %s was %s", comm, activity_words(activity));
	say_doing(inquiry, finding, activity, NULL);
	finding_advice(finding, "%s reads more slowly than they come, so a larger buffer would only put that off. Have it do less for each, read them in more threads or processes, or send it fewer.",
		       comm);
}

static void report(struct inquiry *inquiry, const struct overflow *overflow)
{
	const struct loss *clients = overflow->clients, *activity = overflow->activity;
	struct finding *finding = activity ? loss_owner(activity) : NULL;
	char *drops = xasprintf("%s datagrams to UDP port %u were dropped, %sbecause the receive buffer of %s was full",
				human_count(overflow->drops), wait_port(&overflow->socket),
				overflow->inferred ? "probably " : "",
				process_label(overflow->server));

	if (finding && !finding->observation && !clients) {
		finding_summary(finding, "; %s", drops);
		free(drops);
		return;
	}
	if (clients) {
		char *words = wait_words(inquiry->graph, clients);

		finding = loss_finding(inquiry, "dropped-datagrams", clients);
		finding_summary(finding, "%s %s: ", clients->label, words);
		finding_root(finding, "a reply", party_of_process(overflow->server, clients->ns));
		free(words);
	} else {
		finding = finding_new(inquiry, "dropped-datagrams", overflow->server,
				      activity ? activity->ns : 0);
		finding_blame(finding, party_of_process(overflow->server, finding->ns));
	}
	finding_summary(finding, "%s", drops);
	free(drops);
	finding_evidence(finding, "that is %s a second; the node's sockets took in %s a second",
			 human_count(per_second(inquiry->window, overflow->drops)),
			 human_count(per_second(inquiry->window,
						window_growth(inquiry->window, "tcp", "udp_received"))));
	say_cause(inquiry, finding, overflow);
	say_settings(finding, inquiry->window, "net.core.rmem_default net.core.rmem_max");
}

static void examine(struct inquiry *inquiry, struct overflow *overflow)
{
	struct vec activities = losses_by(inquiry->graph,
					  &vertex_of(inquiry->graph, overflow->server)->slices,
					  by_other_work, inquiry->window->ns / 100 * MOSTLY_PERCENT);
	struct vec clients = clients_of(inquiry, overflow);

	overflow->activity = vec_at(&activities, 0);
	overflow->clients = vec_at(&clients, 0);
	if (matters(inquiry->window, overflow))
		report(inquiry, overflow);
	losses_release(&activities);
	losses_release(&clients);
}

static struct overflow overflow_at(struct graph *graph, const struct table *sockets, size_t row)
{
	struct overflow overflow = {
		.socket = { .target_kind = "udp", .target = table_text(sockets, row, "target") },
	};

	overflow.server = listener_of(graph, &overflow.socket).process;
	return overflow;
}

/* A queue speaks for a socket. After bursts there is none, but its owner read the most. */
static uint64_t suspicion(const struct window *window, const struct table *sockets, size_t row,
			  const struct process *server)
{
	const struct table *first = snapshot_table(window->first, "udp");
	size_t old = table_find_u64(first, "inode", table_u64(sockets, row, "inode"));
	uint64_t queue = table_u64(sockets, row, "queue_bytes"), reads = 0;
	const struct call *call;

	vec_for_each(call, &server->usage.calls)
		reads += starts_with(call->name, "recv") ? call->count - call->errors : 0;
	if (queue && (reads || queue != table_u64(first, old, "queue_bytes") ||
		      reaches(ledger_active_ns(&server->usage.ledger), MOSTLY_PERCENT, window->ns)))
		return UINT32_MAX + queue;
	return reaches(reads, MOSTLY_PERCENT, window_growth(window, "tcp", "udp_received")) ? reads : 0;
}

/* RHEL 6 does not count the drops of each socket. */
static void examine_likeliest(struct inquiry *inquiry, const struct table *sockets)
{
	struct overflow best = { .server = NULL };
	uint64_t most = 0;

	table_for_each(row, sockets) {
		struct overflow overflow = overflow_at(inquiry->graph, sockets, row);
		uint64_t weight = overflow.server ?
				  suspicion(inquiry->window, sockets, row, overflow.server) : 0;

		if (weight > most) {
			most = weight;
			best = overflow;
		}
	}
	best.drops = window_growth(inquiry->window, "tcp", "udp_receive_errors");
	best.inferred = true;
	if (best.server)
		examine(inquiry, &best);
}

void dropped_datagrams_rule(struct inquiry *inquiry)
{
	const struct window *window = inquiry->window;
	const struct table *sockets = snapshot_table(window->last, "udp");

	if (!window_growth(window, "tcp", "udp_receive_errors"))
		return;
	if (starts_with(window->kernel, "2.6.32-")) {
		examine_likeliest(inquiry, sockets);
		return;
	}
	table_for_each(row, sockets) {
		struct overflow overflow = overflow_at(inquiry->graph, sockets, row);

		/* Sockets may share an address. */
		if (table_find(sockets, "target", overflow.socket.target) != row)
			continue;
		table_for_each(other, sockets)
			if (streq(table_text(sockets, other, "target"), overflow.socket.target))
				overflow.drops += drops_of(window, sockets, other);
		if (overflow.server && overflow.drops)
			examine(inquiry, &overflow);
	}
}
