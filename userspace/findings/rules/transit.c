// SPDX-License-Identifier: GPL-2.0
/*
 * Both ends of a TCP connection are on this node, and each waits for the other.
 * Neither is to blame then: the data was held in the kernel, or was on its way.
 */
#include <stdlib.h>

#include "findings/roots/transport.h"
#include "findings/words/words.h"

/* The length of "10.0.0.1:" in "10.0.0.1:80". */
static size_t host_length(const struct wait_row *wait)
{
	return strrchr(wait->target, ':') - wait->target + 1;
}

static bool is_same_host(const struct wait_row *a, const struct wait_row *b)
{
	return !strncmp(a->target, b->target, host_length(a));
}

/*
 * The tables do not pair the ends of a connection. So the server must have done
 * hardly anything but wait for one client, at the pace of the waits in @loss.
 */
static bool server_waits_too(struct graph *graph, const struct loss *loss,
			     const struct process *server)
{
	struct vec slices = VEC_INIT, connections;
	uint64_t count = loss_waits(loss), all_ns = 0;
	const struct process *process;
	const struct slice *slice;
	const struct loss *other;
	bool waits;

	vec_for_each(process, &program_of(graph, server)->processes) {
		const struct vertex *vertex = vertex_of(graph, process);

		vec_for_each(slice, &vertex->slices) {
			if (slice->wait && (slice->kind == WAIT_IDLE || slice->kind == WAIT_CHILD))
				continue;
			vec_push(&slices, slice);
			all_ns += slice->ns;
		}
	}
	connections = losses_by(graph, &slices, by_connection, 1);
	other = vec_at(&connections, 0);
	waits = other && other->largest->kind == WAIT_INPUT &&
		is_same_host(loss->largest->wait, other->largest->wait) &&
		reaches(other->ns, NEARLY_ALL_PERCENT, max_u64(all_ns, loss->ns)) &&
		reaches(loss_waits(other), MOSTLY_PERCENT, count) &&
		/* A stream is read in smaller pieces than it is written. */
		(loss->largest->kind == WAIT_ROOM || loss_waits(other) <= SLEEPS_PER_READ * count);
	losses_release(&connections);
	vec_release(&slices);
	return waits;
}

static const struct process *server_of(struct graph *graph, const struct loss *loss)
{
	return listener_of(graph, loss->largest->wait).process;
}

static bool is_in_transit(struct graph *graph, const struct loss *loss)
{
	const struct process *server = server_of(graph, loss);

	return server && program_of(graph, server) != program_of(graph, loss->process) &&
	       loss_waits(loss) >= TRANSIT_WAITS && server_waits_too(graph, loss, server);
}

static struct finding *report(struct inquiry *inquiry, const struct loss *loss)
{
	const struct process *server = server_of(inquiry->graph, loss);
	struct finding *finding = loss_finding(inquiry, "network-delay", loss);
	char *words = wait_words(inquiry->graph, loss);

	finding_summary(finding, "%s %s, while %s waited at the other end", loss->label, words,
			process_label(server));
	free(words);
	say_lengths(finding, inquiry->window, loss);
	finding_evidence(finding, "%s listens on %s; it ran for only %s, and otherwise waited to read",
			 process_label(server), loss->largest->wait->target,
			 human_ns(ledger_cpu_ns(&program_of(inquiry->graph, server)->ledger)));
	return finding;
}

static void explain_queue(struct inquiry *inquiry, const struct loss *loss,
			  const struct vec *streams)
{
	struct finding *finding = report(inquiry, loss);
	const struct loss *stream;

	vec_for_each(stream, streams)
		if (stream->process != loss->process &&
		    is_same_host(loss->largest->wait, stream->largest->wait))
			break;
	if (!stream) {
		finding_summary(finding, ": probably the network took the time");
		finding_advice(finding, "Look for traffic shaping (tc -s qdisc), firewall rules or lost packets between them.");
		return;
	}
	finding_summary(finding, ": probably its packets queued behind those of %s", stream->label);
	finding_evidence(finding, "%s waited %s for room to send to %s, although the reader there kept up",
			 stream->label, human_ns(stream->ns), stream->largest->wait->target);
	finding_root(finding, "the network", loss_party(stream));
	finding_advice(finding, "Limit the rate at which %s sends, run it at another time, or give it a queue of its own (tc).",
		       stream->process->comm);
	loss_join(finding, stream);
}

static void explain_stream(struct inquiry *inquiry, const struct loss *loss)
{
	struct finding *finding = report(inquiry, loss);

	finding->observation = true;
	finding_summary(finding, ": probably the network carries no more");
	finding_advice(finding, "The reader keeps up. Look at traffic shaping (tc -s qdisc) and at the sockets' buffer sizes.");
}

void transit_rule(struct inquiry *inquiry)
{
	struct vec losses = connection_losses(inquiry, MOSTLY_PERCENT);
	struct vec streams = VEC_INIT, replies = VEC_INIT;
	struct graph *graph = inquiry->graph;
	const struct loss *loss;

	vec_for_each(loss, &losses)
		if (loss_i < MAX_CHAINS && is_in_transit(graph, loss))
			vec_push(loss->largest->kind == WAIT_ROOM ? &streams : &replies, loss);
	vec_for_each(loss, &replies)
		if (loss->largest->kind == WAIT_REPLY && loss->ns / loss_waits(loss) >= SLOW_REPLY_NS)
			explain_queue(inquiry, loss, &streams);
	vec_for_each(loss, &streams)
		if (!loss->largest->finding)
			explain_stream(inquiry, loss);
	vec_release(&replies);
	vec_release(&streams);
	losses_release(&losses);
}
