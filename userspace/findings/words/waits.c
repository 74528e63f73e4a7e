// SPDX-License-Identifier: GPL-2.0
/* The finding for a loss that is sleep. A row without words gets them by its kind. */
#include <stdlib.h>

#include "findings/roots/transport.h"
#include "findings/words/words.h"

struct telling {
	struct inquiry *inquiry;
	struct finding *finding;
	const struct loss *loss;
	const struct chain *chain;
	const struct wait_row *wait;	/* the largest */
	struct lengths lengths;
};

/* Ends the summary with the task at the other end, if that accounts for the wait. */
static bool name_peer(const struct telling *telling, const char *before)
{
	if (!telling->chain->count)
		return false;
	finding_summary(telling->finding, "%s", before);
	say_chain_summary(telling->finding, telling->chain);
	return true;
}

static void name_dependency(const struct telling *telling)
{
	name_peer(telling, telling->chain->links[0].inferred ? "; it probably depended on " :
							       "; it depended on ");
}

/* The rest return the advice for when the chain has none. */

/* The child that a mutex's holders waited for through most of the window, or NULL. */
static const struct process *awaited_child(const struct telling *telling)
{
	const struct loss *activity = telling->chain->links[0].activity;

	if (!activity || !activity->largest->wait || activity->largest->kind != WAIT_CHILD ||
	    !reaches(activity->ns, MOSTLY_PERCENT, telling->inquiry->window->ns))
		return NULL;
	return peer_of(telling->inquiry->graph, activity->largest).process;
}

static const char *tell_lock(const struct telling *telling)
{
	const struct process *child = awaited_child(telling);
	const struct link *holder = telling->chain->links;
	struct finding *finding = telling->finding;
	const struct stall *longest = telling->lengths.longest;
	const struct loss *loss = telling->loss;
	const struct loss *sleep = holders_sleep(telling->inquiry->window, telling->chain, loss);
	const char *advice;

	if (is_retry_sleep(telling->wait))
		finding_summary(finding, ", between tries at its lock");
	else if (starts_with(telling->wait->call, "sem"))
		finding_summary(finding, ", on a System V semaphore");
	if (!wait_on(telling->wait, "futex") ||
	    (telling->chain->count && holder->peer.process != loss->process)) {
		name_peer(telling, ": the lock was held by ");
		if (is_retry_sleep(telling->wait) && !telling->chain->count)
			return "Its holder was not seen. Have those who use the file keep its lock for less time; with SQLite, keep transactions short and use journal_mode=WAL.";
		return "The lock's holder is another user's process, or on a shared file system another node's.";
	}
	advice = longest && longest->wait.in_progress && telling->wait->in_progress ?
		 say_mutex_holder(finding, longest) : NULL;
	if (advice)
		return advice;
	if (!telling->lengths.ended) {
		finding_summary(finding, ": a mutex is not being released");
		return "Its holder is stuck, or the threads are in a deadlock.";
	}
	finding_summary(finding, ": its threads take turns at one mutex");
	finding_evidence(finding, "on average %.1f of its %s threads were waiting for it",
			 (double)loss->ns / telling->inquiry->window->ns,
			 human_count(loss->nr_threads));
	if (child) {
		finding_summary(finding, ", probably held while they run %s and wait for it",
				child->comm);
		finding_link(finding, "a child", party_of_process(child, loss->ns));
		return "More threads or CPUs will not help: the program should release this lock before it runs a command.";
	}
	if (sleep) {
		finding_summary(finding, ", probably held while its holder is in %s",
				call_words(sleep->largest->call));
		return "More threads or CPUs will not help: the program should release this lock before it sleeps or waits.";
	}
	return "More threads or CPUs will not help: the program must do less while it holds this lock.";
}

static const char *tell_connect(const struct telling *telling)
{
	uint64_t overflows = window_growth(telling->inquiry->window, "tcp", "listen_overflows");
	struct listener listener = listener_of(telling->inquiry->graph, telling->wait);
	struct finding *finding = telling->finding;

	if (wait_on(telling->wait, "unix") || (listener.found && (listener.full || overflows))) {
		if (overflows && wait_port(telling->wait))
			finding_evidence(finding,
					 "this node dropped %s packets for a full listen queue; a client tries again only after 1 or 3 s",
					 human_count(overflows));
		finding_summary(finding, ": the listen queue was full");
		name_peer(telling, " at ");
		return "The server does not accept connections as fast as they come. A report by root names it and tells what holds it up.";
	}
	if (telling->lengths.typical_ns < STALL_NS)
		return "Each new connection costs a round trip to the server. Keep connections open and use them again.";
	finding_evidence(finding, "TCP resends an unanswered SYN only after 1 or 3 s, and then ever more slowly");
	return "A firewall drops the packets, the server is down, or its listen queue is full. On the server, netstat -s counts the last of these.";
}

static const char *tell_room(const struct telling *telling)
{
	bool unsure = wait_on(telling->wait, "tcp") && telling->lengths.count == 1 &&
		      patterns_match("*poll *select*", telling->wait->call);

	finding_summary(telling->finding, unsure ? ": it was full, or not yet connected" :
						   ": it was full");
	name_peer(telling, ", and is read too slowly by ");
	if (unsure)
		return "If ss -tn shows the socket as SYN-SENT, a firewall drops the packets or the server is down. Otherwise the receiver reads too slowly, or the network carries no more.";
	if (wait_port(telling->wait))
		return "The receiver reads too slowly, or the network carries no more. In ss -tin, a send queue that stays full with few retransmissions points to the receiver.";
	return telling->loss->row->advice ?:
	       "It can write no faster than the other end reads. A report by root names the reader.";
}

/* Says so, if the connections' own counts show that the network did its part. */
static bool clear_network(const struct telling *telling)
{
	struct transport transport = transport_of(telling->inquiry->graph, telling->loss);

	/* Only the count of connects shows that no connection came and went unseen. */
	if (!transport.complete || telling->inquiry->window->untimed_ns || transport.resent ||
	    (transport.unacknowledged && !telling->lengths.ended) ||
	    reaches(transport.rtt_ns, MOSTLY_PERCENT, telling->lengths.typical_ns))
		return false;
	finding_evidence(telling->finding, "TCP resent nothing there, and requests were acknowledged after about %s",
			 human_ns(transport.rtt_ns));
	return true;
}

static void say_open_requests(const struct telling *telling)
{
	struct transport transport = transport_of(telling->inquiry->graph, telling->loss);

	finding_summary(telling->finding, ", for replies that took about %s",
			human_ns(scale_u64(telling->inquiry->window->ns, transport.nr_open,
					   telling->lengths.count ?: 1)));
	finding_evidence(telling->finding, "at the end it had %s requests open there, on average for %s so far",
			 human_count(transport.nr_open), human_ns(transport.open_ns));
}

/* A server behind it may have a high port too, but it connects there, or waits there often. */
static bool is_on_own_client(const struct slice *slice)
{
	const struct wait_row *wait;

	if (!slice->wait || slice->kind != WAIT_INPUT || !wait_on(slice->wait, "tcp") ||
	    wait_port(slice->wait) < FIRST_CLIENT_PORT)
		return false;
	vec_for_each(wait, &slice->process->usage.waits)
		if (streq(wait->wants, "reply") && wait_port(wait) < FIRST_CLIENT_PORT)
			return false;
	return !usage_call(&slice->process->usage, "connect") &&
	       slice->wait->count <= SLEEPS_PER_READ;
}

/*
 * Connections queue at the listener while the server sleeps on those that it has.
 * To a client that has connected and sent, that looks like a slow reply.
 */
static bool awaits_free_worker(const struct telling *telling)
{
	const struct loss *activity;
	uint64_t on_clients_ns = 0, all_ns = 0;

	if (!listener_of(telling->inquiry->graph, telling->wait).queue ||
	    !reaches(loss_call(telling->loss, "connect").count + 1, MOSTLY_PERCENT, telling->lengths.count))
		return false;
	vec_for_each(activity, &telling->chain->links[0].activities) {
		const struct slice *slice = activity->largest;

		if (slice->wait && (wait_on(slice->wait, "listen") || starts_with(slice->call, "epoll")) &&
		    reaches(activity->ns, MENTION_PERCENT, telling->inquiry->window->ns))
			return false;
		if (is_on_own_client(slice))
			on_clients_ns += activity->ns;
		all_ns += activity->ns;
	}
	return on_clients_ns && reaches(on_clients_ns, MOSTLY_PERCENT, all_ns);
}

static const char *tell_no_free_worker(const struct telling *telling, const struct process *server)
{
	finding_summary(telling->finding, "; its connections probably waited to be accepted, while %s's workers waited for idle clients to send",
			server->comm);
	finding_root(telling->finding, "a free worker", party_of_process(server, telling->loss->ns));
	return "Each open connection holds a worker, as with keep-alive. Have the server close idle ones sooner, or put a proxy in front that holds them instead. More workers would help too, but each takes memory.";
}

static const char *tell_reply(const struct telling *telling)
{
	const struct process *server = telling->chain->links[0].peer.process;
	uint64_t mean_ns = telling->loss->ns / (telling->lengths.count ?: 1);
	struct finding *finding = telling->finding;

	/* An event loop may have many requests open, and so wait many times for each. */
	if (telling->lengths.ended && has_slow_requests(telling->inquiry->graph, telling->loss))
		say_open_requests(telling);
	else if (telling->lengths.ended && !telling->lengths.ticks &&
		 starts_with(telling->wait->call, "epoll"))
		finding_summary(finding, ", for replies that took %s or more",
				human_ns(telling->lengths.typical_ns));
	else if (telling->lengths.ended && !reaches(mean_ns, MOSTLY_PERCENT, telling->lengths.typical_ns))
		finding_summary(finding, ", for replies that took %s on average, and the slow ones %s",
				human_ns(mean_ns), human_ns(telling->lengths.typical_ns));
	else if (telling->lengths.ended)
		finding_summary(finding, ", for replies that took %s",
				human_ns(telling->lengths.typical_ns));
	else
		finding_summary(finding, ", and has had no reply");
	name_dependency(telling);
	if (finding->observation)
		return "It waits for each reply before it goes on. Only fewer requests, or several at once, would make it faster.";
	if (!telling->chain->count && clear_network(telling) && !server)
		return "The time probably went in the server, and not on the way there. Run taskwhy on its node. If this is a long poll, nothing is wrong.";
	if (!server || telling->chain->count)
		return "The trail ends at that address. Look at the server and the network to it. If this is a long poll, nothing is wrong.";
	if (awaits_free_worker(telling))
		return tell_no_free_worker(telling, server);
	if (telling->chain->links[0].owes)
		return say_debt(finding, telling->chain->links);
	finding_summary(finding, "; %s's own work does not account for that", server->comm);
	return "The server was mostly asleep, so it probably waits in turn: for a server behind it, a lock of its own, or lost packets. The trail ends there. If this is a long poll, nothing is wrong.";
}

/* One who lets it go on once may be its rescuer. One who does so again and again stops it too. */
static const char *tell_stop(const struct telling *telling)
{
	const struct process *waker = telling->chain->links[0].peer.process;

	if (waker && stalls_episodes(&telling->lengths.stalls).count > 1) {
		finding_summary(telling->finding, ", each time until %s let it go on",
				process_label(waker));
		finding_root(telling->finding, "a signal to go on",
			     party_of_process(waker, telling->loss->ns));
	}
	return telling->loss->row->advice;
}

/* A kernel without frame pointers may not tell /proc where a task sleeps. */
static const char *tell_kernel(const struct telling *telling)
{
	name_dependency(telling);
	if (telling->wait->stack || telling->inquiry->window->module)
		return NULL;
	return "/proc does not tell what it waits for. The module would, and so would /proc/PID/stack to root.";
}

static bool is_hung(const struct telling *telling)
{
	const struct stall *stall = telling->lengths.longest;

	return stall && stall->wait.in_progress && streq(stall->wait.sleep, "D") &&
	       stall->wait.blocked_ns >= (stall->early ? STALL_NS : HUNG_NS);
}

/* Waits are counted as such: a call may sleep many times. */
static void say_calls(const struct telling *telling)
{
	const struct window *window = telling->inquiry->window;
	struct call call = loss_call(telling->loss, telling->wait->call);
	const struct victim *victim;
	uint64_t faults = 0;

	if (strstr(call.name, "sync") && call.count && call.blocked_ns) {
		if (window_counts_calls(window))
			finding_evidence(telling->finding, "%s calls of %s, asleep for %s in all",
					 human_count(call.count), call.name, human_ns(call.blocked_ns));
		else
			finding_evidence(telling->finding, "%s calls of %s%s", human_count(call.count),
					 call.name, timed_part(window));
	}
	vec_for_each(victim, &telling->loss->victims)
		faults += victim->process->usage.faults.major;
	if (faults && streq(telling->loss->row->id, "major-faults"))
		finding_evidence(telling->finding, "it had %s major page faults, %s a second",
				 human_count(faults), human_count(per_second(window, faults)));
}

void say_wait_loss(struct inquiry *inquiry, struct finding *finding,
		   const struct loss *loss, const struct chain *chain)
{
	static const char *(*const by_kind[WAIT_IDLE + 1])(const struct telling *) = {
		[WAIT_KERNEL] = tell_kernel,
		[WAIT_LOCK] = tell_lock,
		[WAIT_CONNECT] = tell_connect,
		[WAIT_ROOM] = tell_room,
		[WAIT_STOPPED] = tell_stop,
		[WAIT_REPLY] = tell_reply,
	};
	struct telling telling = {
		inquiry, finding, loss, chain, loss->largest->wait, lengths_of(loss)
	};
	enum wait_kind kind = loss->largest->kind;
	char *words = wait_words(inquiry->graph, loss);
	const char *advice = NULL;

	finding_summary(finding, "%s %s%s", loss->label, words, is_clause(loss) ? ", " : "");
	free(words);
	finding_evidence(finding, "that is %s of %s working time",
			 human_share(loss->ns, loss->working_ns), loss->its);
	say_calls(&telling);
	say_lengths(finding, inquiry->window, loss);
	say_other_sites(finding, inquiry->graph, loss);
	say_threads_behind(finding, inquiry->window, loss);
	if (kind == WAIT_KERNEL || kind == WAIT_FAULT)
		say_stack(finding, loss);
	say_chain(inquiry, finding, chain);
	say_row(inquiry, finding, loss);
	if (is_general(loss->row) && by_kind[kind])
		advice = by_kind[kind](&telling);
	else
		name_dependency(&telling);

	if (is_hung(&telling)) {
		finding->id = "hung";
		finding_advice(finding, "The wait goes on, in state D, where even kill -9 may not end it.");
	}
	if (!say_chain_advice(inquiry, finding, chain) && advice)
		finding_advice(finding, "%s", advice);
	else if (!advice && !*finding->command)
		say_row_advice(inquiry, finding, loss);
	lengths_release(&telling.lengths);
}
