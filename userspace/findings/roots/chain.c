// SPDX-License-Identifier: GPL-2.0
#include "findings/roots/clients.h"
#include "findings/roots/servers.h"
#include "findings/roots/transport.h"

/* The largest waits are enough to tell who is at the other end of most. */
#define WAITS_ASKED		64
#define ACTIVITIES_TRIED	8

/* The wait that a link has to account for. */
struct question {
	const struct loss *loss;
	struct lengths lengths;
	uint64_t span_ns;		/* at most this long, someone was in it */
	uint64_t nr_open;		/* the requests that each wait stands for */
};

static struct question question_of(struct graph *graph, const struct loss *loss)
{
	struct question question = {
		loss, lengths_of(loss), min_u64(loss->ns, graph->window->ns), 1
	};

	if (has_slow_requests(graph, loss)) {
		question.nr_open = transport_of(graph, loss).nr_open;
		question.lengths.typical_ns *= question.nr_open;
	}
	return question;
}

/*
 * Threads that queue for their address space wake one another, so most wakers are
 * their own. One stranger outweighs them if it spent much time in walking page tables.
 */
static bool is_intruder(const struct graph *graph, const struct loss *loss, const struct peer *peer)
{
	const struct sample *sample;
	uint64_t ns = 0, all_ns = 0;

	if (!streq(loss->row->id, "mmap-lock") || streq(peer->process->comm, loss->process->comm))
		return false;
	vec_for_each(sample, &peer->process->usage.samples) {
		all_ns += sample->cpu_ns;
		ns += stack_has(sample->stack, "walk_p*_range") ? sample->cpu_ns : 0;
	}
	return reaches(scale_u64(ledger_cpu_ns(&peer->process->usage.ledger), ns, all_ns),
		       OBSERVED_PERCENT, graph->window->ns);
}

/* Of the peers of the largest waits, the one whose program has most of them. */
static void find_peer(struct link *link, struct graph *graph, const struct loss *loss)
{
	size_t count = min_u64(loss->slices.count, WAITS_ASKED);
	uint64_t known_ns = 0, most_ns = 0;
	struct peer peers[WAITS_ASKED];
	const struct slice *slice;

	link->from = loss->largest;
	for (size_t i = 0; i < count; i++) {
		slice = loss->slices.items[i];
		peers[i] = slice->wait ? peer_of(graph, slice) : (struct peer){ .relation = PEER_NONE };
		/* A wait that has not ended has no waker yet, and so no vote. */
		if (peers[i].process || !slice->wait || !slice->wait->in_progress)
			known_ns += slice->ns;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t ns = 0;
		bool several = false, inferred = false;

		for (size_t j = i; peers[i].process && j < count; j++) {
			if (!peers[j].process || program_of(graph, peers[j].process) !=
						 program_of(graph, peers[i].process))
				continue;
			slice = loss->slices.items[j];
			ns += slice->ns;
			several |= peers[j].process != peers[i].process;
		}
		if (reaches(ns, MENTION_PERCENT, loss->ns) && ns && is_intruder(graph, loss, &peers[i])) {
			inferred = !reaches(ns, MOSTLY_PERCENT, known_ns);
			ns = loss->ns;
		}
		if (ns > most_ns && reaches(ns, MOSTLY_PERCENT, known_ns) &&
		    reaches(ns, MENTION_PERCENT, loss->ns)) {
			most_ns = ns;
			link->from = loss->slices.items[i];
			link->peer = peers[i];
			link->inferred = inferred;
			link->peer.pooled |= several;
		}
	}
}

static bool is_same_wait(const struct wait_row *a, const struct wait_row *b)
{
	return streq(a->call, b->call) && streq(a->wants, b->wants) &&
	       streq(a->target, b->target) && a->inode == b->inode;
}

static bool is_still_in(const struct slice *slice, const struct thread *thread)
{
	const struct stall *stall;

	vec_for_each(stall, &slice->process->waiting)
		if (stall->tid == thread->tid)
			return is_same_wait(&stall->wait, slice->wait);
	return false;
}

/*
 * Waits are kept by process. Those in calls where the thread never slept are
 * not the thread's, and waiting for a lock is not what its holder does with it.
 */
static bool is_peers_doing(const struct link *link, const struct slice *slice)
{
	const struct thread *thread = link->peer.thread;
	const struct call *call;

	if (!slice->wait)
		return true;
	if (streq(slice->call, "unattributed"))
		return false;
	/* A lock inside the kernel is taken and held within one call. */
	if (link->from->row->shows & SHOW_HOLDER ? slice->row == link->from->row :
						   is_same_wait(slice->wait, link->from->wait))
		return false;
	if (thread && slice->wait->in_progress && !is_still_in(slice, thread))
		return false;
	if (!thread || !usage_call(&slice->process->usage, slice->call))
		return true;
	call = usage_call(&thread->usage, slice->call);
	return call && call->blocked_ns;
}

static void add_doings(struct vec *slices, struct graph *graph, struct link *link,
		       const struct process *process)
{
	const struct vertex *vertex = vertex_of(graph, process);
	const struct slice *slice;

	link->working_ns += vertex->working_ns;
	vec_for_each(slice, &vertex->slices)
		if (is_peers_doing(link, slice))
			vec_push(slices, slice);
}

static uint64_t by_activity(struct graph *graph, const struct slice *slice)
{
	return slice->wait ? by_cause(graph, slice) : 1;
}

/* A listener hands its connections to its children, or shares them with its siblings. */
static void find_activities(struct link *link, struct graph *graph)
{
	const struct process *peer = link->peer.process, *process;
	const struct program *program = program_of(graph, peer);
	struct vec slices = VEC_INIT;

	add_doings(&slices, graph, link, peer);
	vec_for_each(process, &link->servers)
		if (process != peer)
			add_doings(&slices, graph, link, process);
	vec_for_each(process, &graph->window->everyone) {
		if (!link->peer.pooled || link->servers.count)
			break;
		if (process == peer || process == link->from->process ||
		    !streq(process->comm, peer->comm))
			continue;
		if (process->ppid == peer->pid ||
		    (link->peer.relation != PEER_SERVER && program_of(graph, process) == program) ||
		    (process->ppid == peer->ppid && streq(peer->parent, peer->comm)))
			add_doings(&slices, graph, link, process);
	}
	link->activities = losses_by(graph, &slices, by_activity, 1);
	vec_release(&slices);
}

static uint64_t overlap_ns(const struct stall *a, const struct stall *b)
{
	return sub_u64(min_u64(a->start_ns + a->wait.blocked_ns,
			       b->start_ns + b->wait.blocked_ns),
		       max_u64(a->start_ns, b->start_ns));
}

static bool is_one_wait(const struct question *question)
{
	const struct stall *longest = question->lengths.longest;

	return longest && reaches(longest->inside_ns, MOSTLY_PERCENT, question->span_ns);
}

/* The part of the peer's waits @activity that may have caused those in @question. */
static uint64_t coinciding_ns(const struct question *question, const struct loss *activity)
{
	const struct stall *longest = question->lengths.longest, *stall;
	struct lengths lengths = lengths_of(activity);
	uint64_t ns = activity->ns;

	if (is_one_wait(question) && lengths.longest &&
	    reaches(lengths.stalls_ns, MOSTLY_PERCENT, activity->ns)) {
		uint64_t common_ns = 0;

		vec_for_each(stall, &lengths.stalls)
			common_ns += overlap_ns(stall, longest);
		ns = reaches(common_ns, MOSTLY_PERCENT, longest->inside_ns) ? ns : common_ns;
	} else if (lengths.typical_ns > question->lengths.typical_ns * 4 &&
		   question->lengths.ended && !lengths.nr_waiting) {
		/* Nobody was stuck behind these: all came through much sooner. */
		ns = 0;
	}
	lengths_release(&lengths);
	return ns;
}

static uint64_t busiest_thread_ns(const struct loss *activity)
{
	const struct victim *victim;
	const struct thread *thread;
	uint64_t ns = 0;

	vec_for_each(victim, &activity->victims)
		vec_for_each(thread, &victim->process->threads)
			ns = max_u64(ns, ledger_busy_ns(&thread->usage.ledger));
	return ns;
}

/* A server with one thread cannot answer while it waits for a semaphore, a child or a pipe. */
static bool keeps_from_answering(const struct link *link, const struct loss *activity)
{
	const struct slice *slice = activity->largest;

	return link->servers.count && activity->nr_threads == activity->count &&
	       (slice->kind == WAIT_THREAD || slice->kind == WAIT_CHILD ||
		wait_on(slice->wait, "pipe"));
}

/* An event loop has many requests open, so the server may sleep far longer than it waits. */
static bool sleeps_before_replies(const struct question *question, const struct loss *activity)
{
	uint64_t sleeps = loss_waits(activity), count = question->lengths.count;

	return question->loss->largest->kind == WAIT_REPLY && activity->ns >= question->loss->ns &&
	       patterns_match("*poll* *select*", question->loss->largest->call) &&
	       count >= MATCHED_WAITS &&
	       reaches(min_u64(sleeps, count), MATCHED_PERCENT, max_u64(sleeps, count));
}

/*
 * How much of the wait @activity accounts for. Many may queue behind one
 * bottleneck, which then explains all of their time by being at it nearly always.
 */
static uint64_t explained_ns(const struct question *question, const struct link *link,
			     const struct loss *activity)
{
	const struct slice *slice = activity->largest;
	bool alone = link->peer.thread || activity->nr_threads == 1;
	uint64_t all_ns = question->loss->ns, ns = activity->ns, serial_ns;

	if (!slice->wait) {
		if (link->peer.thread)
			ns = ledger_busy_ns(&link->peer.thread->usage.ledger);
		serial_ns = alone ? ns : busiest_thread_ns(activity);
		/* Threads queue side by side, so their time does not add up within one wait. */
		if (is_one_wait(question))
			ns = min_u64(ns, max_u64(serial_ns, activity->cpu_ns));
	} else if (is_stuck(slice)) {
		serial_ns = ns = coinciding_ns(question, activity);
	} else if (keeps_from_answering(link, activity)) {
		ns = coinciding_ns(question, activity);
		serial_ns = alone ? ns : 0;
	} else {
		/* Among many threads, one sleep for each request is no housekeeping. */
		uint64_t sleeps = loss_waits(activity), count = question->lengths.count;

		if (slice->kind != WAIT_TIMER || link->peer.relation == PEER_WAKER)
			return 0;
		if (sleeps_before_replies(question, activity))
			return all_ns;
		if (!alone && (sleeps > 2 * count || count > 2 * sleeps ||
			       count <= STUCK_THREADS || ns / question->nr_open > all_ns + all_ns / 4))
			return 0;
		ns = coinciding_ns(question, activity) / (alone ? 1 : question->nr_open);
		serial_ns = alone ? ns : 0;
	}
	if (reaches(serial_ns, alone ? MOSTLY_PERCENT : NEARLY_ALL_PERCENT, question->span_ns))
		return all_ns;
	return min_u64(ns, all_ns);
}

/* Over TCP, a sender also lacks room when the network holds its data. */
static bool reader_waits_too(const struct link *link)
{
	const struct loss *activity = vec_at(&link->activities, 0);

	return link->peer.relation == PEER_READER && wait_on(link->from->wait, "tcp") &&
	       activity && activity->largest->wait && activity->largest->kind == WAIT_INPUT &&
	       wait_on(activity->largest->wait, "tcp") && loss_waits(activity) >= TRANSIT_WAITS;
}

/* Activities are ranked by the whole process's time, but one thread held a kernel's lock. */
static bool holder_slept_longer(const struct link *link, const struct loss *activity)
{
	return link->from->row->shows & SHOW_HOLDER && link->peer.thread && link_is_busy(link) &&
	       is_stuck(activity->largest) &&
	       min_u64(activity->ns, link->peer.thread->usage.ledger.d_ns) >
	       ledger_busy_ns(&link->peer.thread->usage.ledger);
}

/* Whether @activity, which explains @ns of the wait, is a better account than the link has. */
static bool explains_better(const struct link *link, const struct question *question,
			    const struct loss *activity, uint64_t ns)
{
	/* What it had to do comes before the sleep that it chose. */
	if (ns > link->ns || (ns && ns == link->ns && is_idle(link->activity->largest)))
		return true;
	if (ns && ns == link->ns && holder_slept_longer(link, activity))
		return true;
	/* Those that one event wakes together then queue for a CPU, behind one another. */
	return link_is_busy(link) && is_stuck(activity->largest) &&
	       reaches(ns, MOSTLY_PERCENT, question->loss->ns) &&
	       activity->ns > 2 * link->activity->cpu_ns;
}

/* Returns whether the peer accounts for the wait. */
static bool weigh(struct link *link, struct graph *graph, const struct question *question)
{
	const struct loss *activity;

	find_activities(link, graph);
	vec_for_each(activity, &link->activities) {
		uint64_t ns;

		if (activity_i == ACTIVITIES_TRIED)
			break;
		ns = explained_ns(question, link, activity);
		if (explains_better(link, question, activity, ns)) {
			link->ns = ns;
			link->activity = activity;
		}
	}
	if (reaches(link->ns, MOSTLY_PERCENT, question->loss->ns))
		return true;
	if (link->peer.relation >= PEER_SERVER || reader_waits_too(link))
		return false;
	link->activity = vec_at(&link->activities, 0);
	link->ns = question->loss->ns;
	return true;
}

static bool is_in_chain(const struct chain *chain, const struct process *process)
{
	for (size_t i = 0; i < chain->count; i++)
		if (chain->links[i].from->process == process)
			return true;
	return false;
}

/* A thread that leaves its socket or pipe full while it waits for a sibling is not idle. */
static bool awaits_room_in_queue(const struct link *link, const struct slice *slice)
{
	return link->peer.relation == PEER_READER && link->peer.thread && slice->kind == WAIT_THREAD;
}

/* A task that waits for work is not waiting for whoever brings it. */
static bool leads_on(const struct link *link)
{
	const struct slice *slice = link->activity ? link->activity->largest : NULL;

	return slice && slice->wait &&
	       (is_held_up(slice) || keeps_from_answering(link, link->activity) ||
		awaits_room_in_queue(link, slice) ||
		(link->activity->nr_threads == 1 &&
		 (slice->kind == WAIT_CHILD || wait_on(slice->wait, "pipe"))));
}

/* Whoever has no input for a lock's holder is not why that keeps the lock. */
static void end_at_idle_holder(struct chain *chain)
{
	const struct link *root = chain_root(chain);

	if (!root || chain->deadlock || (root->activity && !is_idle(root->activity->largest)))
		return;
	for (size_t i = 1; i < chain->count; i++)
		if (chain->links[i - 1].peer.relation == PEER_HOLDER &&
		    chain->links[i].from->kind == WAIT_INPUT)
			chain->count = i;
}

void chain_follow(struct chain *chain, struct graph *graph, const struct loss *loss)
{
	bool all_stuck = true, more = true;
	const struct loss *first = loss;
	const struct relay *relay = NULL;

	memset(chain, 0, sizeof(*chain));
	while (more && chain->count < MAX_LINKS) {
		struct link *link = &chain->links[chain->count];
		struct question question = question_of(graph, loss);

		if (!relay)
			find_peer(link, graph, loss);
		find_servers(link, graph, loss, relay);
		all_stuck &= !question.lengths.ended && question.lengths.typical_ns >= STALL_NS;
		if (is_in_chain(chain, link->peer.process)) {
			chain->deadlock = all_stuck && link->peer.relation < PEER_SERVER &&
					  chain->links[0].peer.relation < PEER_SERVER;
			more = false;
		} else {
			/* Whoever lets a stopped task go on did not work for it meanwhile. */
			more = link->peer.process && link->from->kind != WAIT_STOPPED &&
			       weigh(link, graph, &question);
			if (!more || (link->activity && is_idle(link->activity->largest)))
				more |= find_relay(link, graph, loss);
			chain->count += more;
			more = more && (link->relay || leads_on(link));
		}
		lengths_release(&question.lengths);
		/* A proxy hands the question on with the requests. */
		relay = link->relay;
		loss = relay ? loss : link->activity;
	}
	end_at_idle_holder(chain);
	chain->heavy_client = heavy_client(graph, chain, first);
}

const struct loss *holders_sleep(const struct window *window, const struct chain *chain,
				 const struct loss *loss)
{
	const struct link *link = chain->links;
	const struct loss *activity = chain->count ? link->activity : NULL;
	uint64_t span_ns = min_u64(loss->ns, window->ns);

	if (!activity || !activity->asleep_ns || streq(activity->largest->call, "futex") ||
	    !reaches(activity->ns, MOSTLY_PERCENT, span_ns) ||
	    reaches(link->peer.thread ? ledger_busy_ns(&link->peer.thread->usage.ledger) :
					activity->busy_ns, MOSTLY_PERCENT, span_ns))
		return NULL;
	return activity;
}

void chain_release(struct chain *chain)
{
	client_free(chain->heavy_client);
	for (size_t i = 0; i < ARRAY_SIZE(chain->links); i++) {
		losses_release(&chain->links[i].activities);
		servers_release(&chain->links[i]);
	}
}
