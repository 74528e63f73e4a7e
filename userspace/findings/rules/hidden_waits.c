// SPDX-License-Identifier: GPL-2.0
/*
 * Waits that only user stacks show. To the kernel a thread that spins is at work,
 * and one that queues for most kinds of lock is idle.
 */
#include <stdlib.h>

#include "findings/words/code.h"

static uint64_t by_user_time(struct graph *graph, const struct slice *slice)
{
	return slice->when == ON_CPU && !slice->finding && streq(slice->call, "user") ?
	       (uintptr_t)program_of(graph, slice->process) : 0;
}

/* The threads that do not spin are those that the others can be waiting for. */
static void say_awaited(struct finding *finding, const struct window *window,
			const struct process *process)
{
	struct code_profile others = { .window = window };
	const struct thread *thread;
	char *words;

	vec_for_each(thread, &process->threads)
		code_add_usage(&others, &thread->usage);
	code_keep(&others, stretch_spins, NULL, false);
	if (reaches(code_ns(&others, stretch_sleeps, NULL, false), MENTION_PERCENT, window->ns))
		code_keep(&others, stretch_sleeps, NULL, false);
	words = reaches(others.ns, MENTION_PERCENT, window->ns) ? main_activity(&others) : NULL;
	if (words)
		finding_summary(finding, "; the rest of the program is above all %s", words);
	code_release(&others);
	free(words);
}

static void explain_spin(struct inquiry *inquiry, const struct loss *loss,
			 const struct code_profile *spins)
{
	struct finding *finding = loss_finding(inquiry, "spinning", loss);
	struct vec places = code_places(spins);
	char *words = place_words(places.items[0]);
	const struct victim *victim;
	struct party *party;

	finding->ns = spins->ns;
	finding->sampled_ns = 0;	/* the spinning is in user mode, not in calls */
	vec_for_each(party, &finding->victims)
		party->ns = scale_u64(spins->ns, min_u64(party->ns, loss->ns), loss->ns);
	vec_for_each(party, &finding->chain)
		party->ns = spins->ns;
	finding_summary(finding, "%s spent %s, %s of %s CPU time, spinning in %s: that is no work, but probably a wait for another thread",
			loss->label, human_ns(spins->ns), human_share(spins->ns, loss->cpu_ns),
			loss->its, words);
	finding_place(finding, places.items[0]);
	say_places(finding, spins, &places);
	say_awaited(finding, inquiry->window, loss->process);
	finding_advice(finding, "A faster CPU will not shorten this. Speed up the thread that is waited for, or share the work more evenly. Have the waiters sleep, on a mutex or a condition or with OMP_WAIT_POLICY=passive, above all if there are more threads than CPUs.");
	vec_for_each(victim, &loss->victims)
		take_symptoms(inquiry, finding, victim->process, is_own_queue);
	vec_free_all(&places);
	free(words);
}

void spinning_rule(struct inquiry *inquiry)
{
	uint64_t least_ns = floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS);
	const struct slice *slice;
	const struct loss *loss;
	struct vec losses;

	if (!inquiry->window->user_stacks)
		return;
	losses = losses_by(inquiry->graph, &inquiry->working, by_user_time, least_ns);
	vec_for_each(loss, &losses) {
		struct code_profile spins = { .window = inquiry->window };

		vec_for_each(slice, &loss->slices)
			code_add_slice(&spins, slice, &slice->process->usage);
		code_keep(&spins, stretch_spins, NULL, true);
		if (spins.ns >= least_ns && spins.count >= PROFILE_SAMPLES &&
		    reaches(spins.ns, SPIN_PERCENT, loss->cpu_ns))
			explain_spin(inquiry, loss, &spins);
		code_release(&spins);
	}
	losses_release(&losses);
}

static bool is_mostly(struct graph *graph, const struct slice *slice, stretch_test *test)
{
	struct code_profile profile = { .window = graph->window };
	bool result;

	code_add_slice(&profile, slice, &slice->process->usage);
	result = reaches(code_ns(&profile, test, NULL, true), MOSTLY_PERCENT, slice->ns);
	code_release(&profile);
	return result;
}

/* A wait that the module knows for a mutex's is left to the general rule. */
static uint64_t by_hidden_lock(struct graph *graph, const struct slice *slice)
{
	if (!slice->wait || slice->finding || !streq(slice->call, "futex"))
		return 0;
	if (is_mostly(graph, slice, stretch_awaits_interpreter))
		return 1;
	if (is_held_up(slice) || !is_mostly(graph, slice, stretch_awaits_lock))
		return 0;
	/* A lock may have several futexes, side by side. */
	return 2 + (strtoull(slice->wait->target, NULL, 16) >> 4);
}

static bool is_holders_work(struct graph *graph, const struct slice *slice)
{
	return is_own_queue(graph, slice) || (slice->when == ON_CPU && slice->row->observation);
}

static void explain_lock(struct inquiry *inquiry, const struct loss *waits)
{
	bool is_interpreter = is_mostly(inquiry->graph, waits->largest, stretch_awaits_interpreter);
	struct finding *finding = loss_finding(inquiry, "lock", waits);
	const char *address = waits->largest->wait->target;

	finding->working_ns += waits->ns;
	finding_summary(finding, "the threads of %s take turns on %s: they waited %s for it",
			waits->label, is_interpreter ? "the interpreter's lock" : "one lock",
			human_ns(waits->ns));
	finding_evidence(finding, "on average %.1f of its %s threads waited for it, in futex at %s",
			 (double)waits->ns / inquiry->window->ns, human_count(waits->nr_threads), address);
	finding_root(finding, "its turn", party_new(PARTY_LOCK, waits->ns, "futex at %s", address));
	if (is_interpreter) {
		finding_advice(finding, "The interpreter runs one thread at a time, so more threads or CPUs will not help: use several processes, or make the holder's work faster.");
		take_symptoms(inquiry, finding, waits->process, is_holders_work);
	} else {
		finding_advice(finding, "More threads or CPUs will not help: the program must do less while it holds this lock.");
	}
}

void hidden_lock_rule(struct inquiry *inquiry)
{
	const struct process *process;

	vec_for_each(process, &inquiry->processes) {
		const struct loss *waits;
		struct vec losses;

		if (!process->usage.user_samples.count || process->kind != PROCESS_SINGLE)
			continue;
		losses = losses_by(inquiry->graph, &vertex_of(inquiry->graph, process)->slices,
				   by_hidden_lock, floor_ns(inquiry, MUTEX_PERCENT, FLOOR_NS));
		vec_for_each(waits, &losses)
			explain_lock(inquiry, waits);
		losses_release(&losses);
	}
}
