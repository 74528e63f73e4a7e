// SPDX-License-Identifier: GPL-2.0
#include "findings/roots/chain.h"
#include "findings/roots/transport.h"

/* TCP doubles its timeout at each try, and gives up after about this many. */
#define MAX_RETRIES 15

static bool is_clients_wait(const struct slice *slice)
{
	const struct wait_row *wait = slice->wait;

	if (!wait || !wait_on(wait, "tcp") || !wait_port(wait) || !is_general(slice->row))
		return false;
	return slice->kind == WAIT_REPLY ||
	       (slice->kind == WAIT_INPUT && streq(wait->wants, "in") &&
		wait_port(wait) < FIRST_CLIENT_PORT);
}

/* Among the slices of all processes in scope that pass @test, unless that is NULL. */
static struct vec losses_in_scope(struct inquiry *inquiry, bool (*test)(const struct slice *slice),
				  slice_key *key, unsigned int percent)
{
	struct vec slices = VEC_INIT, losses;
	const struct process *process;
	const struct slice *slice;

	vec_for_each(process, &inquiry->processes)
		vec_for_each(slice, &vertex_of(inquiry->graph, process)->slices)
			if (!test || test(slice))
				vec_push(&slices, slice);
	losses = losses_by(inquiry->graph, &slices, key, floor_ns(inquiry, percent, FLOOR_NS));
	vec_release(&slices);
	return losses;
}

struct vec client_losses(struct inquiry *inquiry)
{
	return losses_in_scope(inquiry, is_clients_wait, by_cause_and_work, FLOOR_PERCENT);
}

uint64_t by_connection(struct graph *graph __maybe_unused, const struct slice *slice)
{
	if (!slice->wait || slice->finding || !wait_on(slice->wait, "tcp") ||
	    !wait_port(slice->wait) || wait_timed_out(slice->wait) ||
	    slice->kind == WAIT_CONNECT)
		return 0;
	return hash_text(hash_u64(slice->kind == WAIT_ROOM, (uintptr_t)slice->process),
			 slice->wait->target);
}

struct vec connection_losses(struct inquiry *inquiry, unsigned int percent)
{
	return losses_in_scope(inquiry, NULL, by_connection, percent);
}

bool peer_accounts_for(struct graph *graph, const struct loss *loss)
{
	struct chain chain;
	bool accounts;

	chain_follow(&chain, graph, loss);
	accounts = chain.count;
	chain_release(&chain);
	return accounts;
}

struct vec loss_sightings(struct graph *graph, const struct loss *loss)
{
	const struct wait_row *wait = loss->largest->wait;
	const struct sighting *sighting;
	struct vec sightings = VEC_INIT;
	const struct victim *victim;

	if (!wait || !wait_on(wait, "tcp"))
		return sightings;
	vec_for_each(victim, &loss->victims)
		vec_for_each(sighting, sightings_of(graph, victim->process))
			if (streq(sighting->target, wait->target))
				vec_push(&sightings, sighting);
	return sightings;
}

static void add_final_state(struct transport *transport, const struct window *window,
			    const struct sighting *last)
{
	uint64_t retries = min_u64(last->retries, MAX_RETRIES);

	transport->rtt_ns = max_u64(transport->rtt_ns, last->rtt_ns);
	transport->unacknowledged |= last->unacknowledged;
	transport->retries = max_u64(transport->retries, last->retries);
	transport->nr_open += !!last->awaited_ns;
	transport->open_ns += last->awaited_ns;
	if (retries > 1)
		transport->cut_off_ns += min_u64(min_u64(last->awaited_ns, window->ns),
						 RESEND_NS << (retries + 1));
}

struct transport transport_of(struct graph *graph, const struct loss *loss)
{
	struct vec sightings = loss_sightings(graph, loss);
	struct transport transport = { .complete = false };
	struct map previous = MAP_INIT;
	const struct sighting *now, *before;
	uint64_t at_start = 0, at_end = 0;

	vec_for_each(now, &sightings) {
		uint64_t own, server;

		if (now->is_last)
			add_final_state(&transport, graph->window, now);
		if (!now->has_info)
			continue;
		before = map_get(&previous, now->inode) ?: now;
		map_put(&previous, now->inode, now);
		own = sub_u64(now->resent, before->resent);
		server = before->server ? sub_u64(now->server_resent, before->server_resent) : 0;
		transport.resent += own + server;
		transport.rounds += max_u64(own, server);
		at_start += !now->point;
		at_end += now->is_last;
	}
	transport.open_ns /= transport.nr_open ?: 1;
	transport.nr_connections = previous.count;
	transport.complete = at_end && at_start == previous.count && at_end == previous.count &&
			     !loss_call(loss, "connect").count;
	map_release(&previous);
	vec_release(&sightings);
	return transport;
}

bool has_slow_requests(struct graph *graph, const struct loss *loss)
{
	struct transport transport;

	if (loss->largest->kind != WAIT_REPLY ||
	    !patterns_match("*poll* *select*", loss->largest->call))
		return false;
	transport = transport_of(graph, loss);
	/* By Little's law. Long polls beside many quick requests are far older than this. */
	return transport.nr_open > 1 && transport.open_ns >= SLOW_REPLY_NS &&
	       transport.open_ns <= scale_u64(graph->window->ns, transport.nr_open,
					      loss_waits(loss) - loss_ticks(loss).count ?: 1);
}
