// SPDX-License-Identifier: GPL-2.0
/*
 * A task has to fetch pages again that another pushed out of memory. This comes
 * before the rules for disks and for reclaim, as the other's own waits and reclaim
 * are symptoms, though they are often larger than the victim's loss.
 */
#include "findings/roots/fold.h"
#include "findings/words/words.h"

static uint64_t by_refetch(struct graph *graph, const struct slice *slice)
{
	return is_refetch(slice) ? by_cause_and_work(graph, slice) : 0;
}

static bool is_reclaim(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return patterns_match("*-reclaim drop-caches", slice->row->id);
}

static bool is_taking_pages(struct graph *graph, const struct slice *slice)
{
	return is_reclaim(graph, slice) || is_for_disk(graph, slice) ||
	       (slice->when == ON_CPU && patterns_match("page_fault munmap fadvise*", slice->call));
}

static void take_pressure(struct inquiry *inquiry, struct finding *finding, const struct loss *loss,
			  const struct process *evictor)
{
	const struct process *process;
	const struct victim *victim;
	uint64_t ns = 0;

	vec_for_each(victim, &loss->victims)
		ns += take_symptoms(inquiry, finding, victim->process, is_reclaim);
	if (ns >= FLOOR_NS)
		finding_evidence(finding, "%s also spent %s reclaiming memory", loss->process->comm,
				 human_ns(ns));
	ns = 0;
	vec_for_each(victim, &loss->victims)
		ns += take_symptoms(inquiry, finding, victim->process, is_paging_work);
	if (ns >= FLOOR_NS)
		finding_evidence(finding, "page faults took a further %s of CPU time", human_ns(ns));
	vec_for_each(process, &program_of(inquiry->graph, evictor)->processes)
		take_symptoms(inquiry, finding, process, is_taking_pages);
	vec_for_each(process, &inquiry->processes)
		if (process->kthread && starts_with(process->comm, "kswapd"))
			take_symptoms(inquiry, finding, process, is_running);
}

/* A third program that fills the disk's queue is the likelier cause of long waits. */
static void examine(struct inquiry *inquiry, const struct loss *loss)
{
	struct evictor evictor = evictor_of(inquiry->graph, loss->largest);
	struct disk_users users;
	struct finding *finding;
	struct chain chain;

	if (!evictor.how)
		return;
	users = disk_users_of(inquiry->graph, loss->process, loss_mount(inquiry->graph, loss), loss->ns);
	if (users.culprit && users.culprit != program_of(inquiry->graph, evictor.process))
		return;
	finding = loss_finding(inquiry, "evicted", loss);
	if (loss->largest->kind == WAIT_FAULT)
		finding->id = loss->row->id;
	chain_follow(&chain, inquiry->graph, loss);
	/* With a culprit, the row's words look for no other. */
	finding_blame(finding, party_of_process(evictor.process, loss->ns));
	say_wait_loss(inquiry, finding, loss, &chain);
	chain_release(&chain);
	*finding->advice = '\0';
	*finding->command = '\0';
	if (users.culprit)
		say_disk_culprit(inquiry, finding, &users);
	say_evictor(finding, inquiry->window, &evictor, true);
	take_pressure(inquiry, finding, loss, evictor.process);
}

void eviction_rule(struct inquiry *inquiry)
{
	struct vec losses = losses_by(inquiry->graph, &inquiry->working, by_refetch,
				      floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS));
	const struct loss *loss;

	vec_for_each(loss, &losses)
		if (loss_i < MAX_FINDINGS && !loss->largest->finding &&
		    reaches(loss->ns, loss->largest->kind == WAIT_FAULT ? LOSS_PERCENT : OBSERVED_PERCENT,
			    loss->working_ns))
			examine(inquiry, loss);
	losses_release(&losses);
}
