// SPDX-License-Identifier: GPL-2.0
/*
 * Sleep that looks idle, in a command or process that someone asks about.
 *
 * Someone is waiting for a command, so any time in which all of it sleeps is
 * lost. The ledger does not tell which threads slept at the same time. But a
 * moment in which one of them ran, or was held up, is in that thread's figures:
 * what their sum leaves of the run is a lower bound.
 */
#include <stdlib.h>

#include "findings/words/words.h"

#define OTHERS_SHOWN 2

/* Waiting for another part of the command only passes the question on. */
static uint64_t by_own_sleep(struct graph *graph, const struct slice *slice)
{
	const struct process *waker = slice->wait ? waker_of(graph, slice->wait) : NULL;

	if (!is_idle(slice) || slice->finding || streq(slice->call, "unattributed"))
		return 0;
	if (graph->window->scope == SCOPE_RUN &&
	    (slice->kind == WAIT_CHILD || (waker && waker->in_scope) ||
	     streq(slice->call, "rt_sigsuspend")))
		return 0;
	return by_site(graph, slice);
}

/* Input from outside is likelier the cause than a housekeeping thread's timer. */
static int likelihood(const struct slice *slice)
{
	if (slice->kind == WAIT_INPUT || slice->kind == WAIT_CHILD ||
	    (*slice->wait->target_kind && !wait_on(slice->wait, "futex")))
		return 2;
	return !streq(slice->call, "futex");
}

static const struct loss *choose(const struct vec *sites, uint64_t asleep_ns)
{
	const struct loss *best = sites->items[0], *site;

	vec_for_each(site, sites)
		if (reaches(site->ns, MOSTLY_PERCENT, asleep_ns) &&
		    likelihood(site->largest) > likelihood(best->largest))
			best = site;
	return best;
}

static void say_others(struct inquiry *inquiry, struct finding *finding,
		       const struct vec *sites, const struct loss *chosen)
{
	const struct loss *site;
	int shown = 0;

	vec_for_each(site, sites) {
		char *words;

		if (site == chosen || !reaches(site->ns, MENTION_PERCENT, finding->ns) ||
		    shown++ >= OTHERS_SHOWN)
			continue;
		words = wait_words(inquiry->graph, site);
		finding_evidence(finding, "also, %s %s", site->process->comm, words);
		free(words);
	}
}

static void advise(struct finding *finding, const struct slice *slice)
{
	if (slice->kind == WAIT_TIMER)
		finding_advice(finding, "It sleeps of its own accord. Look for a sleep, a retry delay or a polling interval in the program or its settings.");
	else if (slice->kind == WAIT_THREAD)
		finding_advice(finding, "These waits cannot be judged: threads that wait for work look the same as threads that queue for a lock that is not released. For a JVM, --user-stacks tells them apart.");
	else if (starts_with(slice->call, "epoll"))
		finding_advice(finding, "No reply was seen to end these waits, so it probably waits for work. If it should be working, look at what provides that, and at the servers that it asks.");
	else if (wait_port(slice->wait))
		finding_advice(finding, "It waits for %s. Look at that peer and the network to it.",
			       slice->wait->target);
	else
		finding_advice(finding, "It waits for input or for work. If it should be working, look at what provides that.");
}

/* A sleep between tries at a lock is not one that it chose. */
static bool join_retries(struct inquiry *inquiry, struct finding *finding, const struct loss *site)
{
	struct finding *other;

	vec_for_each(other, &inquiry->findings)
		if (streq(other->id, "lock-retries") && other->process == site->process)
			break;
	if (!other || site->largest->kind != WAIT_TIMER)
		return false;
	finding_summary(finding, ", between tries at a file lock that another process holds");
	finding_advice(finding, "%s", other->advice);
	return true;
}

static void explain(struct inquiry *inquiry, struct finding *finding, const struct vec *sites)
{
	const struct loss *site = choose(sites, finding->ns);
	char *words = wait_words(inquiry->graph, site);
	struct chain chain;

	finding->process = site->process;
	loss_join(finding, site);
	finding_link(finding, "", loss_party(site));
	finding_summary(finding, ": %s %s", site->label, words);
	free(words);
	say_lengths(finding, inquiry->window, site);
	say_others(inquiry, finding, sites, site);
	chain_follow(&chain, inquiry->graph, site);
	say_chain(inquiry, finding, &chain);
	if (!say_chain_advice(inquiry, finding, &chain) && !join_retries(inquiry, finding, site))
		advise(finding, site->largest);
	chain_release(&chain);
}

static void report(struct inquiry *inquiry, struct finding *finding)
{
	struct vec slices = VEC_INIT, sites;
	const struct process *process;
	const struct slice *slice;

	finding->working_ns = inquiry->window->ns;
	finding_evidence(finding, "all its threads together ran for %s in %s",
			 human_ns(ledger_cpu_ns(&inquiry->window->total.ledger)),
			 human_ns(inquiry->window->ns));
	vec_for_each(process, &inquiry->processes) {
		const struct vertex *vertex = vertex_of(inquiry->graph, process);

		vec_for_each(slice, &vertex->slices)
			vec_push(&slices, slice);
	}
	sites = losses_by(inquiry->graph, &slices, by_own_sleep, finding->ns / 100);
	if (sites.count) {
		explain(inquiry, finding, &sites);
	} else if (inquiry->window->module) {
		finding_advice(finding, "It waited for nothing but itself. The table of waits shows where.");
	} else {
		finding_advice(finding, "To see what it waited for, " MODULE_ADVICE);
		finding_offer(finding, MODULE_COMMAND);
	}
	losses_release(&sites);
	vec_release(&slices);
}

/* For how long at least the scope had a thread. Before and after, nothing was asleep. */
static uint64_t least_life_ns(const struct window *window)
{
	const struct process *process;
	const struct thread *thread;
	uint64_t ns = 0;

	if (window->scope != SCOPE_CHOSEN)
		return window->ns;
	vec_for_each(process, &window->processes) {
		uint64_t threads = process->nr_threads + process->nr_execed + process->exited;

		ns = max_u64(ns, process->usage.ledger.wall_ns / (threads ?: 1));
		vec_for_each(thread, &process->threads)
			ns = max_u64(ns, thread->tid ? thread->usage.ledger.wall_ns : 0);
	}
	return min_u64(ns, window->ns);
}

/* For at least this long, no thread in scope was at work. */
static uint64_t all_asleep_ns(struct inquiry *inquiry)
{
	const struct window *window = inquiry->window;
	const struct ledger *ledger = &window->total.ledger;
	const struct process *process;
	const struct slice *slice;
	uint64_t held_up_ns = 0;

	/* Sleep that a finding has taken only looked idle. */
	vec_for_each(process, &inquiry->processes)
		vec_for_each(slice, &vertex_of(inquiry->graph, process)->slices)
			if (is_held_up(slice) || (slice->wait && slice->finding))
				held_up_ns += slice->ns;
	/* /proc forgets how long a thread that has exited stood in the queue. */
	if (!window->module && window->scope == SCOPE_RUN)
		held_up_ns += window->total.switches.involuntary * UNSEEN_QUEUE_NS;
	return sub_u64(least_life_ns(window),
		       ledger_busy_ns(ledger) + max_u64(held_up_ns, ledger->d_ns));
}

void asleep_rule(struct inquiry *inquiry)
{
	const struct window *window = inquiry->window;
	struct finding *finding;
	uint64_t ns;

	/* What a hidden process did would pass for sleep. */
	if (window->scope != SCOPE_RUN || window->hidden_ns)
		return;
	ns = all_asleep_ns(inquiry);
	if (ns < floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS))
		return;
	finding = finding_new(inquiry, "asleep", NULL, ns);
	finding_summary(finding, "the whole command slept for %s, %s of its run", human_ns(ns),
			human_share(ns, window->ns));
	report(inquiry, finding);
}

/* The master of a server sleeps while its children do the work. */
static void point_to_child(struct inquiry *inquiry, struct finding *finding)
{
	const struct window *window = inquiry->window;
	const struct process *child, *best = NULL;
	uint64_t most_ns = ledger_busy_ns(&window->total.ledger);

	vec_for_each(child, &window->everyone) {
		uint64_t ns = ledger_active_ns(&child->usage.ledger);

		if (child->ppid == window->pid && !child->exited && !child->self && ns > most_ns) {
			most_ns = ns;
			best = child;
		}
	}
	if (!best || *finding->command)
		return;
	finding_evidence(finding, "its most active child, %s, was at work for %s",
			 process_label(best), human_ns(most_ns));
	finding_advice(finding, "Its children do the work, so ask about them.");
	finding_offer(finding, "taskwhy report --tree %d%s", window->pid, window->source);
}

void idle_rule(struct inquiry *inquiry)
{
	const struct window *window = inquiry->window;
	uint64_t ns = all_asleep_ns(inquiry);
	struct finding *finding;

	if (inquiry->findings.count && !reaches(ns, MOSTLY_PERCENT, least_life_ns(window)))
		return;
	finding = finding_new(inquiry, "asleep", NULL, ns);
	finding->observation = true;
	if (window->hidden_ns) {
		finding_summary(finding, "it cannot be judged: %s of its CPU time went to programs that only root may study",
				human_ns(window->hidden_ns));
		finding_advice(finding, "Have root run it, or report on it while it runs.");
		return;
	}
	finding_summary(finding, "all its threads were asleep at once for at least %s of the time",
			human_share(min_u64(ns, scale_u64(least_life_ns(window), 99, 100)),
				    least_life_ns(window)));
	report(inquiry, finding);
	if (window->scope == SCOPE_PID)
		point_to_child(inquiry, finding);
}
