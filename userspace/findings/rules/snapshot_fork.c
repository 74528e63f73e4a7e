// SPDX-License-Identifier: GPL-2.0
/*
 * A server forks so that a copy of itself can save its data. It stands still during
 * the fork, then copies each page that it writes, and competes with the child. Each
 * of these may be too small for a finding, while the child's work looks like one.
 */
#include "findings/words/words.h"

static bool is_fork(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU && patterns_match("clone* fork", slice->call);
}

static bool is_page_copy(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return streq(slice->row->id, "copy-on-write");
}

static bool is_awake(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return !slice->wait;
}

static bool is_copy_of(const struct process *child, const struct process *parent)
{
	return child->ppid == parent->pid && streq(child->comm, parent->comm);
}

static struct finding *finding_on(const struct inquiry *inquiry, const struct process *server)
{
	struct finding *finding;

	vec_for_each(finding, &inquiry->findings)
		if (finding->process == server && patterns_match("large-fork copy-on-write", finding->id))
			break;
	return finding;
}

static struct finding *report(struct inquiry *inquiry, const struct process *server,
			      const struct call *forks, uint64_t copy_ns)
{
	struct finding *finding = finding_new(inquiry, "copy-on-write", server, 0);
	uint64_t queued_ns = take_symptoms(inquiry, finding, server, is_own_queue);

	finding->ns = take_symptoms(inquiry, finding, server, is_fork) +
		      take_symptoms(inquiry, finding, server, is_page_copy) + queued_ns;
	finding->sampled_ns = forks->sampled_ns;
	((struct party *)finding->victims.items[0])->ns = finding->ns;
	finding_summary(finding, "%s stood still for %s in each fork, and then spent %s in page faults that copied the pages it shared with the child",
			process_label(server), human_ns(call_ns_each(forks)), human_ns(copy_ns));
	if (reaches(queued_ns, MENTION_PERCENT, finding->ns))
		finding_evidence(finding, "it also waited %s for a CPU, behind its children and clients",
				 human_ns(queued_ns));
	finding_advice(finding, "Fork less often, or when little is being written. A server that forks to save its data can leave the saving to a replica.");
	return finding;
}

static void examine(struct inquiry *inquiry, const struct process *server, const struct call *forks)
{
	uint64_t copy_ns = time_in(inquiry->graph, server, is_page_copy), children_ns = 0;
	struct finding *finding = finding_on(inquiry, server);
	uint64_t ns = forks->cpu_ns + copy_ns;
	const struct process *child;

	vec_for_each(child, &inquiry->processes)
		children_ns += is_copy_of(child, server) ? ledger_cpu_ns(&child->usage.ledger) : 0;
	if (!copy_ns || children_ns < ns || !reaches(ns, SNAPSHOT_PERCENT, inquiry->window->ns) ||
	    !reaches(ns, LOSS_PERCENT, ledger_cpu_ns(&server->usage.ledger)))
		return;
	finding = finding ?: report(inquiry, server, forks, copy_ns);
	finding_evidence(finding, "its %s forks%s took %s, and those copies of it ran for %s",
			 human_count(forks->count), timed_part(inquiry->window),
			 human_ns(sub_u64(forks->cpu_ns, forks->sampled_ns)), human_ns(children_ns));
	vec_for_each(child, &inquiry->processes)
		if (is_copy_of(child, server))
			take_symptoms(inquiry, finding, child, is_awake);
}

void snapshot_fork_rule(struct inquiry *inquiry)
{
	const struct process *process;

	vec_for_each(process, &inquiry->processes) {
		const struct call *forks = usage_call(&process->usage, "clone") ?:
					   usage_call(&process->usage, "fork");

		if (process->pid && forks && forks->count && call_ns_each(forks) >= SNAPSHOT_FORK_NS &&
		    has_traffic(inquiry->graph, program_of(inquiry->graph, process)))
			examine(inquiry, process, forks);
	}
}
