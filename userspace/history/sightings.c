// SPDX-License-Identifier: GPL-2.0
#include "findings/held_up.h"
#include "findings/thresholds.h"
#include "history/incidents.h"

/* A loss is dated by its waits of this length, if they are most of it. */
#define DATING_NS (250 * NSEC_PER_MSEC)

static const struct wait_row *longest_loss(struct graph *graph, const struct process *process)
{
	const struct wait_row *wait;

	vec_for_each(wait, &process->usage.waits)
		if (wait_is_held_up(graph, process, wait))
			break;
	return wait;
}

/*
 * A culprit is one cause whomever it hurts. With none, the victim stands for it,
 * and as "blocked" is any wait, so does the call that the victim waited in.
 */
static uint64_t cause_of(struct graph *graph, const struct finding *finding)
{
	const struct party *party = finding->culprit ?: vec_at(&finding->victims, 0);
	uint64_t cause = hash_text(0, finding->id);
	const struct wait_row *wait;

	if (party)
		cause = hash_text(cause, party_name(party));
	/* The job would be a new one each night, but its owner is not. */
	if (party && party->process)
		cause = hash_u64(cause, party->process->uid);
	if (finding->culprit || !finding->process)
		return cause;
	wait = streq(finding->id, "blocked") ? longest_loss(graph, finding->process) : NULL;
	return wait ? hash_text(hash_text(cause, wait->call), wait->sleep) : cause;
}

static void add_parties(struct incident *sighting, const struct vec *parties)
{
	const struct party *party;

	vec_for_each(party, parties)
		incident_add_party(sighting, party_name(party));
}

struct span {
	uint64_t start_ns, end_ns, ns;
	bool sharp;			/* it has a long wait or a death */
};

static void widen(struct span *span, uint64_t start_ns, uint64_t ns, bool sharp)
{
	span->sharp |= sharp;
	span->start_ns = min_u64(span->start_ns, start_ns);
	span->end_ns = max_u64(span->end_ns, start_ns + ns);
	span->ns += ns;
}

static void add_stalls(struct span *span, struct graph *graph, const struct vec *stalls)
{
	const struct stall *stall;

	vec_for_each(stall, stalls)
		if (stall->wait.blocked_ns >= DATING_NS &&
		    wait_is_held_up(graph, stall->process, &stall->wait))
			widen(span, stall->start_ns + stall->wait.blocked_ns - stall->inside_ns,
			      stall->inside_ns, stall->wait.blocked_ns >= STALL_NS);
}

static bool has_party(const struct vec *parties, int pid)
{
	const struct party *party;

	vec_for_each(party, parties)
		if (party->pid == pid)
			break;
	return party;
}

static void date(struct incident *sighting, struct graph *graph, const struct window *window,
		 const struct finding *finding)
{
	struct span span = { .start_ns = UINT64_MAX };
	const struct party *victim;
	const struct death *death;

	vec_for_each(victim, &finding->victims) {
		if (victim->process) {
			add_stalls(&span, graph, &victim->process->stalls);
			add_stalls(&span, graph, &victim->process->waiting);
		}
	}
	if (!reaches(span.ns, MOSTLY_PERCENT, finding->ns))
		span = (struct span) { .start_ns = UINT64_MAX };
	vec_for_each(death, &window->deaths)
		if (death->inside && (streq(finding->id, "oom-kill") || streq(finding->id, "killed")) &&
		    (has_party(&finding->victims, death->pid) ||
		     has_party(&finding->chain, death->pid)))
			widen(&span, death->at_ns, 0, true);

	/* What is found though it took next to no time is an error, or a death. */
	sighting->event = span.sharp || !reaches(finding->ns, KNOWN_FLOOR_PERCENT, window->ns);
	if (!span.end_ns)
		return;
	sighting->start_ns = min_u64(max_u64(span.start_ns, sighting->start_ns), sighting->end_ns);
	sighting->end_ns = max_u64(min_u64(span.end_ns, sighting->end_ns), sighting->start_ns);
}

static struct incident *sighting_of(struct graph *graph, const struct window *window,
				    const struct finding *finding)
{
	struct incident *sighting = xzalloc(sizeof(*sighting));

	sighting->cause = cause_of(graph, finding);
	sighting->start_ns = window->start_ns;
	sighting->end_ns = max_u64(snapshot_status_u64(window->last, "realtime_ns"),
				   window->start_ns);
	sighting->from_ns = sighting->start_ns;
	sighting->to_ns = sighting->end_ns;
	sighting->ns = finding->ns;
	sighting->sampled_ns = finding->sampled_ns;
	sighting->finding = finding_copy(finding);
	sighting->finding_cause = sighting->cause;
	sighting->finding_from_ns = sighting->start_ns;
	sighting->finding_to_ns = sighting->end_ns;
	sighting->first = snapshot_get(window->first);
	sighting->middle = snapshot_get(window->last);
	sighting->last = snapshot_get(window->last);
	if (finding->culprit)
		incident_add_party(sighting, party_name(finding->culprit));
	add_parties(sighting, &finding->chain);
	add_parties(sighting, &finding->victims);
	date(sighting, graph, window, finding);
	return sighting;
}

struct vec sightings_in(const struct window *window)
{
	struct vec findings = findings_run(window), sightings = VEC_INIT;
	struct graph *graph = graph_new(window);
	const struct finding *finding;

	vec_for_each(finding, &findings)
		if (!finding->observation)
			vec_push(&sightings, sighting_of(graph, window, finding));
	graph_free(graph);
	findings_release(&findings);
	return sightings;
}
