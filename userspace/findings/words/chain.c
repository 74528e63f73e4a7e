// SPDX-License-Identifier: GPL-2.0
/* Words and fields for the chain from a victim to its root. */
#include <stdlib.h>

#include "findings/words/words.h"

static const char *const awaited[] = {
	[WAIT_KERNEL] = "the kernel",
	[WAIT_FAULT] = "a page",
	[WAIT_LOCK] = "a lock",
	[WAIT_CONNECT] = "a connection",
	[WAIT_ROOM] = "room to write",
	[WAIT_STOPPED] = "a signal to go on",
	[WAIT_REPLY] = "a reply",
	[WAIT_INPUT] = "input",
	[WAIT_THREAD] = "another thread",
	[WAIT_CHILD] = "a child",
	[WAIT_TIMER] = "a timer",
	[WAIT_IDLE] = "work",
};

/* Of a pool, those who did what accounts for the wait. */
static struct party *link_party(const struct link *link)
{
	struct party *party;

	if (link->peer.thread)
		return party_of_thread(link->peer.process, link->peer.thread, link->ns);
	if (!link->peer.pooled || !link->activity)
		return party_of_process(link->peer.process, link->ns);
	party = loss_party(link->activity);
	party->ns = link->ns;
	return party;
}

static void put_queue(struct strbuf *line, const struct listener *listener)
{
	if (listener->full && listener->backlog)
		strbuf_printf(line, "; the listen queue was full, with %s waiting for a backlog of %s",
			      human_count(listener->queue), human_count(listener->backlog));
	else if (listener->queue)
		strbuf_printf(line, "; %s waited to be accepted", human_count(listener->queue));
}

static void say_peer(struct inquiry *inquiry, struct finding *finding, const struct link *link)
{
	static const char *const relations[] = {
		[PEER_HOLDER] = "the lock was held by",
		[PEER_READER] = "the reader is",
		[PEER_WRITER] = "the pipe's writer is",
		[PEER_ACCEPTOR] = "the listener is",
		[PEER_CHILD] = "that child is",
		[PEER_SERVER] = "at the socket's other end is",
		[PEER_WAKER] = "the wait was ended by",
	};
	const struct wait_row *wait = link->from->wait;
	struct listener listener = listener_of(inquiry->graph, wait);
	struct strbuf line = STRBUF_INIT;

	if (listener.process && (listener.process == link->peer.process || !link->servers.count)) {
		strbuf_printf(&line, "%s listens on %s", process_label(listener.process),
			      wait->target);
	} else if (link->peer.process) {
		struct party *party = link_party(link);

		strbuf_printf(&line, "%s %s", relations[link->peer.relation], party->name);
		party_free(party);
	} else if (listener.found) {
		strbuf_printf(&line, "%s is on this node%s", wait->target,
			      inquiry->window->own_view ?
			      ", in a process that only root can see" : "");
	} else if (streq(wait->waker_kind, "task") && !waker_of(inquiry->graph, wait)) {
		strbuf_printf(&line, "the wait was ended by %s",
			      *wait->waker ? wait->waker : "another user's task");
	}
	put_queue(&line, &listener);
	if (line.length)
		finding_evidence(finding, "%s", line.text);
	strbuf_release(&line);
}

static void say_running(struct finding *finding, const struct loss *activity,
			const struct thread *thread)
{
	const struct slice *largest = activity->largest;
	uint64_t cpu_ns = thread ? ledger_cpu_ns(&thread->usage.ledger) : activity->cpu_ns;
	uint64_t queued_ns = thread ? ledger_queued_ns(&thread->usage.ledger) :
				      activity->busy_ns - activity->cpu_ns;
	struct strbuf line = STRBUF_INIT;

	strbuf_printf(&line, "%s ran for %s", activity->process->comm, human_ns(cpu_ns));
	if (largest->when == ON_CPU && reaches(largest->ns, MOSTLY_PERCENT, activity->cpu_ns))
		strbuf_printf(&line, ", mostly in %s", streq(largest->call, "user") ?
			      "its own code" : call_words(largest->call));
	if (reaches(queued_ns, MENTION_PERCENT, cpu_ns + queued_ns))
		strbuf_printf(&line, ", and waited %s for a CPU", human_ns(queued_ns));
	if (largest->culprit && *largest->culprit->comm)
		strbuf_printf(&line, ", above all behind %s", largest->culprit->comm);
	finding_evidence(finding, "meanwhile %s", line.text);
	strbuf_release(&line);
}

void say_doing(struct inquiry *inquiry, struct finding *finding, const struct loss *activity,
	       const struct thread *thread)
{
	char *words;

	if (!activity->asleep_ns) {
		say_running(finding, activity, thread);
		return;
	}
	words = wait_words(inquiry->graph, activity);
	finding_evidence(finding, "meanwhile %s %s", activity->process->comm, words);
	free(words);
}

/* The trail went this far, and no further. */
static void say_end(struct inquiry *inquiry, struct finding *finding,
		    const struct chain *chain)
{
	const struct link *end = &chain->links[chain->count];
	const struct wait_row *wait = end->from ? end->from->wait : NULL;

	if (!wait || (end->peer.process && !end->activities.count && !chain->deadlock &&
		      end->from->kind != WAIT_STOPPED))
		return;
	say_peer(inquiry, finding, end);
	if (end->activities.count && is_general(end->from->row) && !finding->observation &&
	    !end->owes)
		finding_evidence(finding, "%s was at work for only %s, which does not account for the wait",
				 end->peer.process->comm, end->working_ns ? human_ns(end->working_ns) : "a moment");
	if (end->owes)
		say_debtors_sleep(inquiry, finding, end);
	if (end->owes)
		finding_link(finding, awaited[end->from->kind], party_of_debtor(end));
	else if (wait_on_socket(wait) && *wait->target)
		finding_link(finding, awaited[end->from->kind],
			     party_new(PARTY_PEER, end->from->ns, "%s", wait->target));
}

/* The address that the root of a chain waited for in turn, or NULL. */
static const char *address_behind(const struct link *root)
{
	const struct slice *slice = root->activity ? root->activity->largest : NULL;

	return slice && is_held_up(slice) && is_general(slice->row) && wait_port(slice->wait) ?
	       slice->wait->target : NULL;
}

void say_chain(struct inquiry *inquiry, struct finding *finding, const struct chain *chain)
{
	const struct link *root = chain_root(chain);

	for (size_t i = 0; i < chain->count; i++) {
		const struct link *link = &chain->links[i];

		say_peer(inquiry, finding, link);
		if (link->relay)
			say_relay(finding, link);
		else if (link->activity)
			say_doing(inquiry, finding, link->activity, link->peer.thread);
		finding_link(finding, awaited[link->from->kind], link_party(link));
	}
	say_end(inquiry, finding, chain);
	if (chain->heavy_client)
		say_heavy_client(finding, chain);
	else if (root && !finding->observation && address_behind(root))
		finding_blame(finding, party_new(PARTY_PEER, root->ns, "%s", address_behind(root)));
	else if (root && !finding->observation)
		finding_blame(finding, root->relay ? party_behind(chain) : link_party(root));
}

const char *activity_words(const struct loss *activity)
{
	const struct mechanism *row;

	if (activity && !activity->asleep_ns)
		return activity->busy_ns > 2 * activity->cpu_ns ? "short of CPU" : "busy on a CPU";
	if (!activity || !is_stuck(activity->largest))
		return "mostly asleep";
	row = activity->row;
	if (streq(row->id, "dns") || streq(row->id, "nfs"))
		return streq(row->id, "dns") ? "waiting for DNS" : "waiting for NFS";
	if (row->shows & SHOW_DISK)
		return "waiting for a disk";
	switch (row->wait) {
	case WAIT_LOCK:
		return "waiting for a lock";
	case WAIT_CONNECT:
	case WAIT_REPLY:
		return "waiting for a server";
	case WAIT_ROOM:
		return "waiting for room to write";
	case WAIT_STOPPED:
		return "stopped";
	default:
		return "held up in the kernel";
	}
}

static const char *which_was(const struct link *link)
{
	return link->peer.pooled && !link->peer.thread && link->activity && link->activity->count > 1 ?
	       "which were" : "which was";
}

static void say_root_doing(struct finding *finding, const struct link *root)
{
	const struct slice *slice = root->activity ? root->activity->largest : NULL;

	if (address_behind(root))
		finding_summary(finding, ", %s waiting for %s", which_was(root), address_behind(root));
	else
		finding_summary(finding, ", %s %s", which_was(root), activity_words(root->activity));
	if (root->peer.relation == PEER_HOLDER && slice && is_idle(slice) && *slice->call)
		finding_summary(finding, ", in %s", slice->call);
}

/* Whatever slows a lock's holder, others need not wait for that too. */
static bool waits_with_lock(const struct link *link)
{
	return link->from->kind == WAIT_LOCK && link->activity && link->activity->asleep_ns &&
	       link->activity->largest->kind != WAIT_LOCK;
}

#define RELEASE_ADVICE "%s holds a lock while it waits; if it released that first, %s could go on."

void say_chain_summary(struct finding *finding, const struct chain *chain)
{
	struct party *next = link_party(chain->links), *last = link_party(chain_root(chain));
	struct party *behind = chain_root(chain)->relay ? party_behind(chain) : NULL;
	struct party *client = chain->heavy_client ? party_of_client(chain->heavy_client) : NULL;

	finding_summary(finding, "%s", next->name);
	if (chain->deadlock) {
		finding_summary(finding, ", in a deadlock");
	} else {
		if (chain->count > 1)
			finding_summary(finding, ", which in turn waited for %s", last->name);
		if (behind)
			finding_summary(finding, ", which probably waited for %s", behind->name);
		else if (client)
			finding_summary(finding, ", which %s kept busy", client->name);
		else
			say_root_doing(finding, chain_root(chain));
	}
	party_free(next);
	party_free(last);
	party_free(behind);
	party_free(client);
}

bool say_chain_advice(struct inquiry *inquiry, struct finding *finding,
		      const struct chain *chain)
{
	const struct link *root = chain_root(chain);
	const struct process *process;
	struct party *party;

	if (chain->deadlock) {
		finding_advice(finding,
			       "They wait for one another and will not go on by themselves: end one of them.");
		return true;
	}
	if (!root || root->peer.process == finding->process)
		return false;
	if (waits_with_lock(chain->links) && is_stuck(chain->links[0].activity->largest))
		finding_advice(finding, RELEASE_ADVICE, chain->links[0].peer.process->comm,
			       finding->process->comm);
	if (chain->heavy_client) {
		say_heavy_client_advice(finding, chain);
		return true;
	}
	if (root->relay) {
		say_relay_advice(inquiry, finding, chain);
		return true;
	}
	if (address_behind(root)) {
		finding_advice(finding, "The trail ends behind %s, at %s. Look at that server and the network to it.",
			       root->peer.process->comm, address_behind(root));
		return true;
	}
	party = link_party(root);
	process = party->process;
	finding_advice(finding, "The %s is not in %s but in %s, %s %s.",
		       finding->observation ? "limit" : "cause", finding->process->comm,
		       party->name, which_was(root), activity_words(root->activity));
	party_free(party);
	if (root->activity && is_stuck(root->activity->largest) &&
	    (root->activity->row->words || root->activity->row->wait == WAIT_STOPPED)) {
		say_row_advice(inquiry, finding, root->activity);
	} else if (root->activity && is_idle(root->activity->largest)) {
		finding_advice(finding, root->peer.relation == PEER_HOLDER ?
			       "It should release the lock before it sleeps or waits for input." :
			       "Find out why it sleeps while another waits for it.");
	} else if (process->pid && !process->exited) {
		finding_advice(finding, "See where its time goes.");
		finding_offer(finding, "taskwhy report -p %d%s", process->pid,
			      inquiry->window->source);
	}
	return true;
}

/* The first such victim is put before the root's chain, and so is each that waits for it. */
static void lengthen_chain(struct finding *root, const struct loss *loss,
			   const struct chain *chain, size_t last)
{
	struct vec rest = root->chain;
	struct party *party;

	root->chain = (struct vec)VEC_INIT;
	finding_link(root, "", loss_party(loss));
	for (size_t i = 0; i <= last; i++)
		finding_link(root, awaited[chain->links[i].from->kind], link_party(&chain->links[i]));
	vec_for_each(party, &rest) {
		if (party_i)
			vec_push(&root->chain, party);
		else
			party_free(party);
	}
	vec_release(&rest);
}

static void advise_release(struct finding *root, const struct loss *loss, const struct link *link)
{
	char *rest;

	if (link->peer.process != root->process || !waits_with_lock(link))
		return;
	rest = root->advice;
	root->advice = xasprintf(RELEASE_ADVICE " %s", root->process->comm, loss->process->comm, rest);
	free(rest);
}

/* Whether @process is a later link of the finding's chain than its victim. */
static bool is_midway(struct graph *graph, const struct finding *root, const struct process *process)
{
	const struct party *party;
	bool past_victim = false;

	vec_for_each(party, &root->chain) {
		if (party->process == root->process)
			past_victim = true;
		else if (past_victim && party->process &&
			 program_of(graph, party->process) == program_of(graph, process))
			return true;
	}
	return false;
}

void say_further_victim(struct inquiry *inquiry, struct finding *root,
			const struct loss *loss, const struct chain *chain, size_t last)
{
	const struct party *first = vec_at(&root->chain, 0);
	bool other = root->process && program_of(inquiry->graph, root->process) !=
				      program_of(inquiry->graph, loss->process);
	char *words;

	if (chain->deadlock)
		return;
	words = wait_words(inquiry->graph, loss);
	finding_evidence(root, "as a result, %s%s %s%s", other ? "" : "other threads of ",
			 loss->label, words, chain->links[0].peer.relation == PEER_ACCEPTOR ?
			 ", as the listen queue was full" : "");
	free(words);
	if (loss->row->shows & SHOW_HOLDER && loss->row->words) {
		struct party *holder = link_party(chain->links);

		say_held_lock(inquiry, root, loss, holder->name);
		party_free(holder);
	}
	if (!other || is_midway(inquiry->graph, root, chain->links[last].peer.process))
		return;
	if (first && first->process != root->process) {
		if (first->process != chain->links[0].peer.process)
			return;
		last = 0;
	}
	finding_summary(root, "; %s waited for %s in turn", loss->label,
			first && first->process ? first->process->comm : root->process->comm);
	advise_release(root, loss, chain->links);
	lengthen_chain(root, loss, chain, last);
}

void say_crowded_disk(struct inquiry *inquiry, struct finding *finding,
		      const struct loss *heavy, const struct loss *light)
{
	char *words = wait_words(inquiry->graph, light);

	finding_evidence(finding, "%s %s: %s waits, against %s of %s", light->label, words,
			 human_count(loss_waits(light)), human_count(loss_waits(heavy)),
			 heavy->process->comm);
	free(words);
	if (finding->culprit && finding->culprit->process == heavy->process)
		return;
	finding_summary(finding, "; %s probably queued behind its reads, %.1f at a time",
			light->label, (double)heavy->ns / inquiry->window->ns);
	finding_blame(finding, loss_party(heavy));
	finding_advice(finding, "If %s matters more, run %s at another time, with fewer reads at once, or under ionice -c3, which needs the CFQ or BFQ scheduler.",
		       light->process->comm, heavy->process->comm);
}
