// SPDX-License-Identifier: GPL-2.0
/*
 * Java threads that queue for a monitor or a lock, as read from inside their JVM
 * (model/java.h). java_queue.c infers the same from outside, where that was not done.
 */
#include <stdlib.h>

#include "findings/rules/java_queue.h"
#include "findings/words/words.h"
#include "model/java.h"
#include "model/user_stacks.h"

#define LINES_SHOWN	3
#define LOCKS		"java.util.concurrent.locks."
#define POOL_WORKER	"java.util.concurrent.ThreadPoolExecutor$Worker.run"

/* Waits that have something in common. The first is the largest. */
struct share {
	struct vec waits;
	uint64_t count, ns;
};

/* A key of 0 leaves the wait out. */
typedef uint64_t wait_key(const struct java_wait *wait);

static bool is_deadlocked(const struct java_wait *wait)
{
	return streq(wait->holder_state, "deadlocked");
}

/* Whether a thread that is there is a pool's worker between two tasks. */
static bool is_between_tasks(const char *method, const char *callee)
{
	return !*method && streq(callee, POOL_WORKER);
}

/* Idle workers queue for the lock of their tasks' queue. The locks of a deadlock are one problem. */
static uint64_t by_lock(const struct java_wait *wait)
{
	if (is_between_tasks(wait->method, wait->callee))
		return 0;
	return hash_u64(wait->pid, is_deadlocked(wait) ? 0 : wait->lock);
}

static uint64_t by_waiter_code(const struct java_wait *wait)
{
	return *wait->method || *wait->callee ? hash_text(hash_text(0, wait->method), wait->callee) : 0;
}

static uint64_t by_holder(const struct java_wait *wait)
{
	return wait->holder;
}

static uint64_t by_holder_code(const struct java_wait *wait)
{
	if (!*wait->holder_method && !*wait->holder_callee)
		return 0;
	return hash_text(hash_text(0, wait->holder_method), wait->holder_callee);
}

static uint64_t by_holder_method(const struct java_wait *wait)
{
	return *wait->holder_method ? hash_text(0, wait->holder_method) : by_holder_code(wait);
}

static uint64_t by_readers(const struct java_wait *wait)
{
	return streq(wait->kind, "readers");
}

/* Its holder has exited, or is back in its pool and waits for the next task. */
static uint64_t by_abandonment(const struct java_wait *wait)
{
	return streq(wait->holder_state, "exited") ||
	       (streq(wait->holder_state, "outside") && !streq(wait->kind, "monitor") &&
		is_between_tasks(wait->holder_method, wait->holder_callee));
}

/* A StampedLock does not note its holder, and a read-write lock not all its readers. */
static uint64_t by_vacancy(const struct java_wait *wait)
{
	return !*wait->holder_state && !by_readers(wait) && !streq(wait->class, LOCKS "StampedLock");
}

static const struct java_wait *largest(const struct share *share)
{
	return share->waits.items[0];
}

static int compare_waits(const void *a, const void *b)
{
	return descending(((const struct java_wait *)a)->ns, ((const struct java_wait *)b)->ns);
}

static int compare_shares(const void *a, const void *b)
{
	return descending(((const struct share *)a)->ns, ((const struct share *)b)->ns);
}

/* Of struct share, the largest first. */
static struct vec shares_by(const struct vec *waits, wait_key *key)
{
	const struct java_wait *wait;
	struct vec shares = VEC_INIT;
	struct map by_key = MAP_INIT;
	struct share *share;

	vec_for_each(wait, waits) {
		if (!key(wait))
			continue;
		share = map_get(&by_key, key(wait)) ?:
			map_put(&by_key, key(wait), vec_push(&shares, xzalloc(sizeof(*share))));
		vec_push(&share->waits, wait);
		share->count += wait->count;
		share->ns += wait->ns;
	}
	vec_for_each(share, &shares)
		vec_sort(&share->waits, compare_waits);
	vec_sort(&shares, compare_shares);
	map_release(&by_key);
	return shares;
}

static void shares_release(struct vec *shares)
{
	struct share *share;

	vec_for_each(share, shares)
		vec_release(&share->waits);
	vec_free_all(shares);
}

/* The largest wait of the largest share, if that has @percent of the lock's time; or NULL. */
static const struct java_wait *leader(const struct share *lock, wait_key *key, unsigned int percent)
{
	struct vec shares = shares_by(&lock->waits, key);
	const struct share *first = vec_at(&shares, 0);
	const struct java_wait *wait = first && reaches(first->ns, percent, lock->ns) ? largest(first) : NULL;

	shares_release(&shares);
	return wait;
}

/* Whether the JDK's method says more than the program's that called it. */
static bool is_telling(const char *method, const char *callee)
{
	return *method && *callee && !starts_with(callee, LOCKS);
}

/* "Shop.sell", "java.util.Hashtable.get, called by Shop.sell"; to free. */
static char *code_words(const char *method, const char *callee)
{
	if (is_telling(method, callee))
		return xasprintf("%s, called by %s", callee, method);
	return xstrdup(*method ? method : callee);
}

static void name_function(struct finding *finding, const struct java_wait *wait)
{
	bool telling = is_telling(wait->method, wait->callee);

	finding->function = xstrdup(telling || !*wait->method ? wait->callee : wait->method);
	finding->caller = telling ? xstrdup(wait->method) : NULL;
}

/* "a ReentrantLock", "the monitor of a Shop"; to free. */
static char *lock_words(const struct java_wait *wait)
{
	size_t length = strlen(wait->class), name = sub_u64(length, strlen(".class"));
	const char *article = *wait->class && strchr("AEIO", *wait->class) ? "an" : "a";

	if (!streq(wait->kind, "monitor"))
		return starts_with(wait->class, LOCKS) ? xasprintf("a %s", wait->class + strlen(LOCKS)) :
							 xasprintf("a lock of the class %s", wait->class);
	if (streq(wait->class + name, ".class"))
		return xasprintf("the monitor of the class %.*s", (int)name, wait->class);
	return xasprintf("the monitor of %s %s", article, wait->class);
}

static const char *thread_name(const struct finding *finding, int tid)
{
	const struct thread *thread = process_thread(finding->process, tid);

	return thread ? thread->comm : "?";
}

/* A line for each of the largest shares of the waiters' code, or of the holders'. */
static void say_code(struct finding *finding, const struct share *lock, bool of_holder)
{
	struct vec shares = shares_by(&lock->waits, of_holder ? by_holder_code : by_waiter_code);
	const struct share *share;

	vec_for_each(share, &shares) {
		const struct java_wait *wait = largest(share);
		char *code;

		if (share_i == LINES_SHOWN || (share_i && !reaches(share->ns, MENTION_PERCENT, lock->ns)))
			break;
		code = of_holder ? code_words(wait->holder_method, wait->holder_callee) :
				   code_words(wait->method, wait->callee);
		finding_evidence(finding, of_holder ? "for %s of the queueing, the holder was in %s" :
						      "%s of the queueing was in %s",
				 human_share(share->ns, lock->ns), code);
		free(code);
	}
	shares_release(&shares);
}

static void say_holder(struct finding *finding, const struct share *lock, const char *words)
{
	const struct java_wait *wait = leader(lock, by_holder, lock->count < JAVA_HOLDER_LOOKS ?
					      NEARLY_ALL_PERCENT : MOSTLY_PERCENT + MENTION_PERCENT);
	const struct thread *thread = wait ? process_thread(finding->process, wait->holder) : NULL;
	const char *reading = leader(lock, by_readers, MOSTLY_PERCENT) ? " that held it for reading" : "";

	if (thread)
		finding_summary(finding, ", mostly behind thread %s (%d)%s", thread->comm, thread->tid,
				reading);
	else if (*reading || leader(lock, by_holder, 0))
		finding_summary(finding, ", behind one thread after another%s", reading);
	finding_root(finding, streq(largest(lock)->kind, "monitor") ? "a monitor" : "a lock",
		     thread ? party_of_thread(finding->process, thread, finding->ns) :
			      party_new(PARTY_LOCK, finding->ns, "%s", words));
}

static bool lies_under(const struct user_frame *frame, const char *method)
{
	while (frame && !streq(frame->function, method))
		frame = frame->caller;
	return frame;
}

/* How long the process slept in @loss under @method, by its user stacks. */
static uint64_t slept_under(const struct window *window, const struct loss *loss, const char *method)
{
	const struct user_sample *sample;
	struct vec samples = VEC_INIT;
	uint64_t ns = 0;

	user_samples_in_wait(&loss->process->usage, loss->largest->wait, &samples);
	vec_for_each(sample, &samples)
		ns += lies_under(user_sample_frame(window, sample), method) ? sample->ns : 0;
	vec_release(&samples);
	return min_u64(ns, loss->ns);
}

/* The kernel's side of what the holder does in @method, if that is a wait. */
static void say_holders_wait(struct inquiry *inquiry, struct finding *finding, const char *method)
{
	const struct window *window = inquiry->window;
	struct vec works = java_works(inquiry, finding->process);
	const struct loss *work;

	vec_for_each(work, &works) {
		char *words;

		if (!window->user_stacks ||
		    !reaches(slept_under(window, work, method), MOSTLY_PERCENT, min_u64(finding->ns, window->ns)))
			continue;
		words = wait_words(inquiry->graph, work);
		finding_summary(finding, ", where it %s", words);
		free(words);
		break;
	}
	losses_release(&works);
}

/* Returns the wait that stands for what the holder did, or NULL. */
static const struct java_wait *say_holders_work(struct inquiry *inquiry, struct finding *finding,
						const struct share *lock)
{
	const struct java_wait *exact = leader(lock, by_holder_code, MOSTLY_PERCENT);
	const struct java_wait *wait = exact ?: leader(lock, by_holder_method, MENTION_PERCENT);
	const char *often = leader(lock, by_holder_method, MOSTLY_PERCENT) ? "" : "most often ";
	char *code;

	if (!wait)
		return NULL;
	code = code_words(wait->holder_method, exact || !*wait->holder_method ? wait->holder_callee : "");
	finding_summary(finding, "; meanwhile the holder was %s%sin %s", often,
			streq(wait->holder_state, "running") ? "busy " :
			streq(wait->holder_state, "queued") ? "queued for another lock " : "", code);
	free(code);
	if (streq(wait->holder_state, "outside"))
		say_holders_wait(inquiry, finding, wait->holder_method);
	return wait;
}

/* Threads that take turns at waiting for work hold a lock while they do so. */
static bool waits_for_work(const struct java_wait *wait)
{
	return wait && (patterns_match("*.accept *Selector*.select", wait->holder_callee) ||
			(streq(wait->method, wait->holder_method) &&
			 patterns_match("*Queue.take *Queue.poll *Deque.take* *.receive",
					wait->holder_callee)));
}

static struct finding *begin(struct inquiry *inquiry, const struct process *process,
			     const struct share *lock)
{
	uint64_t ns = min_u64(lock->ns, process->usage.ledger.wall_ns);
	struct finding *finding = finding_new(inquiry, streq(largest(lock)->kind, "monitor") ?
					      "java-monitor" : "lock", process, ns);

	finding->working_ns = ns + ledger_active_ns(&process->usage.ledger);
	finding_link(finding, "", party_of_process(process, ns));
	return finding;
}

static bool is_futex(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return streq(slice->call, "futex");
}

static void say_abandoned(struct finding *finding, const struct java_wait *wait)
{
	if (streq(wait->holder_state, "exited"))
		finding_summary(finding, ", because a thread has exited without unlocking it");
	else
		finding_summary(finding, "; the holder is idle in its pool, so it probably failed to unlock it");
	finding_advice(finding, "Only a restart frees that lock. The program must unlock it in a finally block.");
}

static void say_vacant(struct finding *finding)
{
	finding_summary(finding, "; it mostly had no holder, so the next thread probably had yet to get a CPU");
	finding_advice(finding, "Handing the lock over takes longer than the work under it. If the CPUs are full, mend that first; else use fewer threads, or a lock that is not fair.");
}

static void say_use(struct inquiry *inquiry, struct finding *finding, const struct share *lock)
{
	const struct java_wait *work = say_holders_work(inquiry, finding, lock);

	if (!leader(lock, by_holder_code, NEARLY_ALL_PERCENT))
		say_code(finding, lock, true);
	finding->observation = waits_for_work(leader(lock, by_holder_code, MOSTLY_PERCENT));
	if (finding->observation)
		finding_advice(finding, "The holder probably waits for work, and the others for their turn to do so. Then nothing is wrong.");
	else if (work && *work->holder_method)
		finding_advice(finding, "More threads or CPUs will not help: the program must spend less time in %s while it holds that lock, or split the lock.",
			       work->holder_method);
	else
		finding_advice(finding, "More threads or CPUs will not help: the program must do less while it holds that lock, or split the lock.");
}

static void explain_queue(struct inquiry *inquiry, const struct process *process,
			  const struct share *lock)
{
	const struct java_wait *waiter = leader(lock, by_waiter_code, 0) ?: largest(lock);
	const struct java_wait *abandoned = leader(lock, by_abandonment, NEARLY_ALL_PERCENT);
	char *words = lock_words(waiter), *code = code_words(waiter->method, waiter->callee);
	struct finding *finding = begin(inquiry, process, lock);

	finding_summary(finding, "on average %.1f threads of %s queued for %s%s%s",
			(double)finding->ns / inquiry->window->ns, process_label(process), words,
			*code ? " in " : "", code);
	name_function(finding, waiter);
	say_holder(finding, lock, words);
	if (!leader(lock, by_waiter_code, NEARLY_ALL_PERCENT))
		say_code(finding, lock, false);
	if (abandoned)
		say_abandoned(finding, abandoned);
	else if (leader(lock, by_vacancy, NEARLY_ALL_PERCENT))
		say_vacant(finding);
	else
		say_use(inquiry, finding, lock);
	finding_evidence(finding, "the JVM's own records showed that queue at %s looks",
			 human_count(lock->count));
	take_symptoms(inquiry, finding, process, is_futex);
	free(words);
	free(code);
}

static void explain_deadlock(struct inquiry *inquiry, const struct process *process,
			     const struct share *locks)
{
	struct vec holders = shares_by(&locks->waits, by_holder_code);
	struct finding *finding = begin(inquiry, process, locks);
	const struct share *share;

	name_function(finding, largest(locks));
	finding_summary(finding, "%s has a deadlock, in which threads wait for each other's locks",
			process_label(process));
	vec_for_each(share, &holders) {
		const struct java_wait *wait = largest(share);
		char *words, *code;

		if (share_i == LINES_SHOWN)
			break;
		words = lock_words(wait);
		code = code_words(wait->holder_method, wait->holder_callee);
		finding_summary(finding, "%s in %s", share_i ? " and" : "", code);
		finding_evidence(finding, "thread %s (%d) holds %s, and queues in %s",
				 thread_name(finding, wait->holder), wait->holder, words, code);
		free(words);
		free(code);
	}
	finding_summary(finding, "; on average %.1f threads were stuck",
			(double)finding->ns / inquiry->window->ns);
	finding_root(finding, "a lock", party_new(PARTY_LOCK, finding->ns, "a deadlock in %s",
						  process_label(process)));
	finding_advice(finding, "Unless one of those waits has a time limit, only a restart ends it. The program must always take these locks in the same order.");
	take_symptoms(inquiry, finding, process, is_futex);
	shares_release(&holders);
}

static bool is_worth_telling(const struct inquiry *inquiry, const struct process *process,
			     const struct share *lock)
{
	if (lock->count < JAVA_LOCK_LOOKS || !inquiry->window->ns ||
	    lock->ns < floor_ns(inquiry, JAVA_LOCK_FLOOR_PERCENT, FLOOR_NS))
		return false;
	if (inquiry->window->scope == SCOPE_NODE &&
	    waits_for_work(leader(lock, by_holder_code, MOSTLY_PERCENT)))
		return false;
	return is_deadlocked(largest(lock)) ||
	       reaches(lock->ns, LOSS_PERCENT, lock->ns + ledger_active_ns(&process->usage.ledger));
}

void java_locks_rule(struct inquiry *inquiry)
{
	const struct process *process;
	struct map in_scope = MAP_INIT;
	const struct share *lock;
	struct vec locks;

	if (!inquiry->window->java)
		return;
	vec_for_each(process, &inquiry->processes)
		if (process->pid)
			map_put(&in_scope, process->pid, process);
	locks = shares_by(&inquiry->window->java->waits, by_lock);
	vec_for_each(lock, &locks) {
		process = map_get(&in_scope, largest(lock)->pid);
		if (!process || !is_worth_telling(inquiry, process, lock))
			continue;
		if (is_deadlocked(largest(lock)))
			explain_deadlock(inquiry, process, lock);
		else
			explain_queue(inquiry, process, lock);
	}
	shares_release(&locks);
	map_release(&in_scope);
}
