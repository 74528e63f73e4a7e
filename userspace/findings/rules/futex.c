// SPDX-License-Identifier: GPL-2.0
/*
 * Threads of one process that wait for one another. To the kernel they look like
 * a pool that waits for work, so it takes their numbers and wakers to tell.
 */
#include "findings/words/words.h"

static bool is_futex_wait(const struct slice *slice)
{
	return slice->wait && streq(slice->call, "futex");
}

/* The futex waits of the victims; @most is the row with most of them. */
static uint64_t count_sleeps(const struct loss *loss, const struct wait_row **most)
{
	const struct victim *victim;
	const struct wait_row *wait;
	uint64_t count = 0;

	vec_for_each(victim, &loss->victims) {
		vec_for_each(wait, &victim->process->usage.waits) {
			if (!streq(wait->call, "futex"))
				continue;
			count += wait->count;
			if (!*most || wait->count > (*most)->count)
				*most = wait;
		}
	}
	return min_u64(count, loss_switches(loss).voluntary);
}

static bool is_part_of_storm(struct graph *graph, const struct slice *slice)
{
	return is_own_queue(graph, slice) ||
	       (is_futex_wait(slice) && slice->wait->longest_ns < STALL_NS);
}

static void explain_storm(struct inquiry *inquiry, const struct loss *loss, uint64_t sleeps,
			  const struct wait_row *most)
{
	struct finding *finding = loss_finding(inquiry, "futex-storm", loss);
	const struct thread *waker = process_thread(loss->process, most->waker_tid);
	const struct window *window = inquiry->window;
	const struct victim *victim;
	uint64_t user_ns = 0;

	vec_for_each(victim, &loss->victims) {
		user_ns += victim->process->usage.ledger.ns[STATE_USER];
		take_symptoms(inquiry, finding, victim->process, is_part_of_storm);
	}
	finding_summary(finding, "%s spent %s, %s of %s CPU time, in futex, as %s %s threads slept and woke %s times a second",
			loss->label, human_ns(loss->ns), human_share(loss->ns, loss->cpu_ns),
			loss->its, loss->its, human_count(loss->nr_threads),
			human_count(per_second(window, sleeps)));
	if (window_timed_ns(window))
		finding_evidence(finding, "%s calls of futex%s, and %s in user mode for each wake-up",
				 human_count(loss_call(loss, "futex").count), timed_part(window),
				 human_ns(user_ns / sleeps));
	else
		finding_evidence(finding, "%s in user mode for each wake-up", human_ns(user_ns / sleeps));
	if (waker)
		finding_evidence(finding, "%s sleeps were on the futex at %s; the latest waker was %s own thread %s (%d)",
				 human_count(most->count), most->target, loss->its, waker->comm,
				 waker->tid);
	if (reaches(loss->busy_ns - loss->cpu_ns, MENTION_PERCENT, loss->ns))
		finding_evidence(finding, "the woken threads waited %s for a CPU",
				 human_ns(loss->busy_ns - loss->cpu_ns));
	finding_advice(finding, "Either all the threads are woken for each small job (a thundering herd), or they fight over one lock. Wake one at a time (pthread_cond_signal, notify), hand out work in batches, or use a smaller pool.");
}

static uint64_t by_futex_time(struct graph *graph, const struct slice *slice)
{
	return slice->when == ON_CPU && !slice->finding && streq(slice->call, "futex") ?
	       (uintptr_t)program_of(graph, slice->process) : 0;
}

/* Many threads are woken again and again, and do next to nothing each time. */
void futex_storm_rule(struct inquiry *inquiry)
{
	struct vec losses = losses_by(inquiry->graph, &inquiry->working, by_futex_time,
				      floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS));
	struct loss *loss;

	vec_for_each(loss, &losses) {
		const struct wait_row *most = NULL;
		uint64_t sleeps;

		loss_narrow(inquiry->graph, loss, NULL, FUTEX_PERCENT / 2);
		sleeps = count_sleeps(loss, &most);
		if (reaches(loss->ns, FUTEX_PERCENT, loss->cpu_ns) &&
		    loss->nr_threads >= FUTEX_THREADS * loss->count &&
		    per_second(inquiry->window, sleeps) >= FUTEX_PER_SECOND &&
		    sleeps >= FUTEX_PER_THREAD * loss->nr_threads)
			explain_storm(inquiry, loss, sleeps, most);
	}
	losses_release(&losses);
}

/* A condition variable of glibc's has two words, side by side. */
static uint64_t by_futex(struct graph *graph __maybe_unused, const struct slice *slice)
{
	if (!is_futex_wait(slice) || slice->finding || is_held_up(slice) ||
	    !starts_with(slice->wait->target, "0x"))
		return 0;
	return strtoull(slice->wait->target, NULL, 16) >> 3;
}

/* A pool is woken by one who brings work. Here the waker is one of those who wait. */
static bool wake_one_another(const struct loss *waits)
{
	const struct process *process = waits->process;
	uint64_t by_peers = 0, by_others = 0;
	const struct slice *slice;

	vec_for_each(slice, &waits->slices) {
		const struct thread *waker;
		const struct call *futex;

		if (!streq(slice->wait->waker_kind, "task"))
			continue;
		waker = process_thread(process, slice->wait->waker_tid);
		futex = waker ? usage_call(&waker->usage, "futex") : NULL;
		if (futex && reaches(futex->blocked_ns, OBSERVED_PERCENT, waker->usage.ledger.wall_ns) &&
		    reaches(ledger_cpu_ns(&waker->usage.ledger) * process->nr_threads,
			    MOSTLY_PERCENT / 2, ledger_cpu_ns(&process->usage.ledger)))
			by_peers += slice->wait->count;
		else
			by_others += slice->wait->count;
	}
	return by_peers > by_others && by_peers >= FUTEX_PER_THREAD * process->nr_threads;
}

static bool is_holders_work(struct graph *graph, const struct slice *slice)
{
	return is_own_queue(graph, slice) || (slice->when == ON_CPU && slice->row->observation) ||
	       (slice->wait && slice->kind == WAIT_REPLY && is_general(slice->row));
}

static void explain_turns(struct inquiry *inquiry, const struct loss *waits,
			  const struct loss *held)
{
	struct finding *finding = loss_finding(inquiry, "lock", waits);
	const char *address = waits->largest->wait->target;
	double window_ns = inquiry->window->ns;

	if (held)
		finding_summary(finding, "the threads of %s take turns: %.0f queue for what %.0f hold, and waited %s for it in futex at %s",
				waits->label, waits->ns / window_ns, held->ns / window_ns,
				human_ns(waits->ns), address);
	else
		finding_summary(finding, "the threads of %s take turns on one lock: they waited %s for it, in futex at %s",
				waits->label, human_ns(waits->ns), address);
	finding_evidence(finding, "on average %.1f of its %s threads waited there, and each was woken by another of them",
			 waits->ns / window_ns, human_count(waits->nr_threads));
	finding_root(finding, "its turn", party_new(PARTY_LOCK, waits->ns, "futex at %s", address));
	if (held) {
		char *words = wait_words(inquiry->graph, held);

		finding_summary(finding, "; meanwhile the holders %s", words);
		free(words);
		finding_advice(finding, "They probably share a pool, of connections or the like, that is too small. Make it larger, if what is behind it can take more at once.");
	} else {
		finding_evidence(finding, "together they kept %.1f of the %u CPUs busy",
				 waits->cpu_ns / window_ns, inquiry->window->nr_cpus);
		finding_advice(finding, "Only one thread runs at a time, probably under an interpreter's lock, as in Python or Ruby. More threads will not help: use several processes, or do less while the lock is held.");
	}
	take_symptoms(inquiry, finding, waits->process, is_holders_work);
}

static uint64_t by_held_up(struct graph *graph, const struct slice *slice)
{
	return is_held_up(slice) && !is_futex_wait(slice) ? by_cause(graph, slice) : 0;
}

/* Behind the lock there must be a bottleneck: one thread's CPU time, or waits that never end. */
static void examine_turns(struct inquiry *inquiry, const struct vertex *vertex)
{
	const struct window *window = inquiry->window;
	uint64_t cpu_ns = ledger_cpu_ns(&vertex->process->usage.ledger);
	struct vec queues = losses_by(inquiry->graph, &vertex->slices, by_futex, TURN_WAITERS * window->ns);
	struct vec helds = losses_by(inquiry->graph, &vertex->slices, by_held_up,
				     window->ns / 100 * TURN_LEAST_PERCENT);
	const struct loss *waits = vec_at(&queues, 0), *held = vec_at(&helds, 0);
	bool serial = window->nr_cpus > 1 && reaches(cpu_ns, TURN_LEAST_PERCENT, window->ns) &&
		      !reaches(cpu_ns, TURN_MOST_PERCENT, window->ns);

	if (waits && (held || serial) && wake_one_another(waits))
		explain_turns(inquiry, waits, held);
	losses_release(&queues);
	losses_release(&helds);
}

void turns_rule(struct inquiry *inquiry)
{
	const struct process *process;

	vec_for_each(process, &inquiry->processes) {
		const struct vertex *vertex = vertex_of(inquiry->graph, process);

		if (process->kind == PROCESS_SINGLE && process->nr_threads > TURN_WAITERS &&
		    reaches(vertex->working_ns, TURN_LEAST_PERCENT, inquiry->window->ns))
			examine_turns(inquiry, vertex);
	}
}
