// SPDX-License-Identifier: GPL-2.0
/*
 * Java threads that queue for a lock. Each sleeps on a futex of its own, as in an
 * idle pool. But an idle pool is woken by whoever brings work, and these are woken
 * by one another, while one of them is at work all the time.
 */
#include <stdlib.h>

#include "findings/rules/java_queue.h"
#include "findings/words/words.h"
#include "model/java.h"

/* The kernel keeps so much of a thread's name. Its Java name may be longer. */
#define COMM_LENGTH 15

/* Two condition variables of one thread are no further apart than this. */
#define PARKER_BYTES 64

/* The threads whose names differ only in the number at the end. */
struct pool {
	const struct process *process;
	const char *name;
	uint64_t nr_threads, futex_ns, cpu_ns;
	uint64_t work_ns;		/* busy, or asleep elsewhere for the work's sake */
	/* Their waits that a task ended: all, and those that one of them did. */
	uint64_t woken_ns, handed_ns, handovers;
	const struct thread *holder;	/* who ended most */
	uint64_t holder_handovers;
};

static bool is_member(const struct pool *pool, const struct thread *thread)
{
	size_t length = strlen(pool->name);

	return thread->tid && starts_with(thread->comm, pool->name) &&
	       length + strspn(thread->comm + length, "0123456789") >= strnlen(thread->comm, COMM_LENGTH);
}

static bool is_work(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->wait && !streq(slice->call, "futex") &&
	       (is_held_up(slice) || slice->kind == WAIT_TIMER || slice->kind == WAIT_CHILD);
}

/* Waits are kept by process, but each thread knows how long it slept in each call. */
static uint64_t pool_slept_ns(const struct pool *pool, const char *name)
{
	const struct thread *thread;
	uint64_t ns = 0;

	vec_for_each(thread, &pool->process->threads) {
		const struct call *call = usage_call(&thread->usage, name);

		ns += call && is_member(pool, thread) ? call->blocked_ns : 0;
	}
	return ns;
}

static uint64_t by_work(struct graph *graph, const struct slice *slice)
{
	return is_work(graph, slice) ? hash_text(by_cause(graph, slice), slice->call) : 0;
}

struct vec java_works(struct inquiry *inquiry, const struct process *process)
{
	return losses_by(inquiry->graph, &vertex_of(inquiry->graph, process)->slices, by_work,
			 inquiry->window->ns / 100 * MENTION_PERCENT);
}

static void count_threads(struct pool *pool)
{
	const struct thread *thread;

	vec_for_each(thread, &pool->process->threads) {
		if (!is_member(pool, thread))
			continue;
		pool->nr_threads++;
		pool->cpu_ns += ledger_cpu_ns(&thread->usage.ledger);
		pool->work_ns += ledger_busy_ns(&thread->usage.ledger);
	}
	pool->futex_ns = pool_slept_ns(pool, "futex");
}

static void count_wakers(struct pool *pool)
{
	const struct waker *waker;

	vec_for_each(waker, &pool->process->usage.wakers) {
		const struct thread *thread;

		if (!streq(waker->waiters, pool->name))
			continue;
		pool->woken_ns += waker->blocked_ns;
		thread = process_thread(pool->process, waker->tid);
		if (!thread || !is_member(pool, thread))
			continue;
		pool->handed_ns += waker->blocked_ns;
		pool->handovers += waker->count;
		if (waker->count > pool->holder_handovers) {
			pool->holder = thread;
			pool->holder_handovers = waker->count;
		}
	}
}

static uint64_t contended_monitors(const struct window *window, int pid)
{
	uint64_t first = 0, last = 0;
	const struct point *point;
	bool seen = false;

	vec_for_each(point, &window->points) {
		const struct table *jvms = snapshot_table(point->facts, "jvms");
		size_t row = table_find_u64(jvms, "pid", pid);

		if (row == TABLE_NO_ROW)
			continue;
		last = table_u64(jvms, row, "contended");
		first = seen ? first : last;
		seen = true;
	}
	return sub_u64(last, first);
}

static bool is_timed_sleep(const struct slice *slice)
{
	return slice->wait && streq(slice->call, "futex") && slice->kind == WAIT_TIMER;
}

static uint64_t timed_sleep_ns(const struct vertex *vertex)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &vertex->slices)
		ns += is_timed_sleep(slice) ? slice->ns : 0;
	return ns;
}

static bool is_untimed_park(const struct slice *slice)
{
	return slice->wait && streq(slice->call, "futex") && streq(slice->wait->result, "ok") &&
	       slice->ns >= CROWDED_REPLY_NS;
}

/*
 * A thread parks at the same place, or at the condition variable beside it, with a
 * time limit or without. For Thread.sleep() it has a place elsewhere.
 */
static bool is_timed_park(const struct vertex *vertex, const struct slice *timed)
{
	uint64_t address = strtoull(timed->wait->target, NULL, 16);
	const struct slice *slice;

	vec_for_each(slice, &vertex->slices)
		if (is_untimed_park(slice) &&
		    strtoull(slice->wait->target, NULL, 16) - address + PARKER_BYTES <= 2 * PARKER_BYTES)
			return true;
	return !address;
}

static uint64_t timed_park_ns(const struct vertex *vertex)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &vertex->slices)
		ns += is_timed_sleep(slice) && is_timed_park(vertex, slice) ? slice->ns : 0;
	return ns;
}

static void say_holder(struct finding *finding, const struct pool *pool)
{
	const struct thread *holder = pool->holder;

	if (reaches(pool->holder_handovers, MOSTLY_PERCENT, pool->handovers)) {
		finding_summary(finding, ", mostly behind thread %s (%d)", holder->comm, holder->tid);
		finding_root(finding, "a lock", party_of_thread(pool->process, holder, finding->ns));
	} else {
		finding_summary(finding, ", behind each of them in turn");
		finding_root(finding, "a lock", party_new(PARTY_LOCK, finding->ns, "a lock of %s*",
							  pool->name));
	}
	finding_evidence(finding, "they woke one another %s times; %s (%d) did so %s times",
			 human_count(pool->handovers), holder->comm, holder->tid,
			 human_count(pool->holder_handovers));
}

/* Its wait may be a finding already. Else it is told here. */
static void say_work(struct inquiry *inquiry, struct finding *finding, const struct loss *work)
{
	char *words = wait_words(inquiry->graph, work);

	finding_summary(finding, "; meanwhile the holder %s", words);
	free(words);
	loss_join(finding, work);
}

struct reason {
	const struct loss *work;	/* the holder's waits, if they are most of its time */
	uint64_t monitors;		/* contended ones, if they account for the handovers */
	bool sleeps;			/* the holder is in a futex too, with a time limit */
	bool parks;			/* and that may be LockSupport.parkNanos() */
};

/* In an idle scheduled pool too, one thread has a time limit and wakes the next. */
static bool is_unsure(const struct reason *why)
{
	return why->sleeps && why->parks && !why->monitors;
}

static void explain(struct inquiry *inquiry, const struct pool *pool, const struct reason *why)
{
	const struct window *window = inquiry->window;
	uint64_t ns = pool->futex_ns - (why->sleeps ? window->ns : 0);
	struct finding *finding = finding_new(inquiry, why->monitors ? "java-monitor" : "lock",
					      pool->process, ns);

	finding->working_ns = max_u64(ns, pool->futex_ns + pool->work_ns);
	finding_link(finding, "", party_of_process(pool->process, ns));
	finding_summary(finding, "on average %.1f of the %s threads %s* of %s %s",
			(double)ns / window->ns, human_count(pool->nr_threads), pool->name,
			process_label(pool->process),
			why->monitors ? "queued for a monitor (synchronized)" :
			is_unsure(why) ? "may have queued for a lock" : "probably queued for a lock");
	say_holder(finding, pool);
	if (why->work)
		say_work(inquiry, finding, why->work);
	else if (why->sleeps)
		finding_summary(finding, "; the holder probably sleeps with it%s",
				why->parks ? "" : ", in Thread.sleep()");
	else
		finding_summary(finding, "; meanwhile the holder was busy on a CPU");
	if (why->monitors)
		finding_evidence(finding, "the JVM counted %s tries at a monitor that was taken",
				 human_count(why->monitors));
	finding_advice(finding, "More threads or CPUs will not help: the program must do less while it holds that lock.");
	if (java_was_read(window, pool->process->pid))
		finding_advice(finding, "The JVM showed no such queue at a monitor or a lock, so this is probably a Semaphore, or a pool or queue of the program's.");
	else if (!window->user_stacks)
		finding_advice(finding, "With --user-stacks, a report names the lock, its holder and their methods.");
	if (is_unsure(why)) {
		finding->observation = true;
		finding_advice(finding, "If they are a scheduled pool, which looks the same when idle, nothing is wrong.");
	}
}

static void examine(struct inquiry *inquiry, struct pool *pool)
{
	const struct vertex *vertex = vertex_of(inquiry->graph, pool->process);
	uint64_t window_ns = inquiry->window->ns, most_ns, monitors;
	struct reason why = { .work = NULL };
	const struct loss *work;
	struct vec works;

	count_wakers(pool);
	if (pool->handovers < HANDOVERS || !reaches(pool->handed_ns, MOSTLY_PERCENT, window_ns) ||
	    !reaches(pool->handed_ns, NEARLY_ALL_PERCENT, pool->woken_ns))
		return;
	count_threads(pool);
	most_ns = pool->work_ns;
	works = java_works(inquiry, pool->process);
	vec_for_each(work, &works) {
		uint64_t ns = min_u64(work->ns, pool_slept_ns(pool, work->largest->call));

		pool->work_ns += ns;
		if (ns > most_ns) {
			most_ns = ns;
			why.work = work;
		}
	}
	monitors = contended_monitors(inquiry->window, pool->process->pid);
	why.monitors = reaches(monitors, MOSTLY_PERCENT, pool->handovers) ? monitors : 0;
	/* Before JDK 21, Thread.sleep() is a futex too. */
	why.sleeps = !reaches(pool->work_ns, TURN_LEAST_PERCENT, window_ns);
	if (why.sleeps) {
		why.work = NULL;
		why.parks = reaches(timed_park_ns(vertex), OBSERVED_PERCENT, window_ns);
	}
	if ((!is_unsure(&why) || inquiry->window->scope != SCOPE_NODE) &&
	    pool->futex_ns >= (TURN_WAITERS + why.sleeps - 0.5) * window_ns &&
	    (why.sleeps ? reaches(pool->work_ns + timed_sleep_ns(vertex), TURN_LEAST_PERCENT, window_ns) :
			  why.monitors || !reaches(pool->work_ns, 2 * TURN_LEAST_PERCENT, window_ns)))
		explain(inquiry, pool, &why);
	losses_release(&works);
}

/* Its collector's threads hand work to one another too, and what was read in it knows better. */
static bool is_explained(const struct inquiry *inquiry, const struct process *process)
{
	const struct finding *finding;

	vec_for_each(finding, &inquiry->findings)
		if (finding->process == process &&
		    (patterns_match("jvm-gc java-monitor", finding->id) ||
		     (streq(finding->id, "lock") && java_was_read(inquiry->window, process->pid))))
			return true;
	return false;
}

static bool is_jvm(const struct window *window, const struct process *process)
{
	const struct thread *thread;

	vec_for_each(thread, &process->threads)
		if (streq(thread->comm, "VM Thread"))
			return true;
	return window_facts_of(window, "jvms", process->pid);
}

void java_queue_rule(struct inquiry *inquiry)
{
	const struct process *process;
	const struct waker *waker;

	vec_for_each(process, &inquiry->processes) {
		struct map seen = MAP_INIT;

		if (process->kind != PROCESS_SINGLE || !process->usage.wakers.count ||
		    !is_jvm(inquiry->window, process) || is_explained(inquiry, process))
			continue;
		vec_for_each(waker, &process->usage.wakers) {
			struct pool pool = { .process = process, .name = waker->waiters };

			if (!map_get(&seen, hash_text(0, pool.name)))
				examine(inquiry, &pool);
			map_put(&seen, hash_text(0, pool.name), waker);
		}
		map_release(&seen);
	}
}
