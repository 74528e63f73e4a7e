// SPDX-License-Identifier: GPL-2.0
/* The finding for a loss on a CPU: which call, which threads, which code. */
#include <stdio.h>
#include <stdlib.h>

#include "findings/roots/fold.h"
#include "findings/words/code.h"
#include "findings/words/words.h"

#define CALLS_NAMED	4
#define THREADS_NAMED	3

static uint64_t by_call(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return hash_text(0, call_words(slice->call));
}

static bool is_interrupt(const struct slice *slice)
{
	return streq(slice->call, "irq") || streq(slice->call, "softirq");
}

/* How often the calls of @part failed as most of its time did; 0 if that is rare. */
static uint64_t failures(const struct loss *part)
{
	const struct slice *largest = part->largest;
	const struct call_error *error;
	const struct victim *victim;
	uint64_t count = 0;

	vec_for_each(victim, &part->victims)
		vec_for_each(error, &victim->process->usage.errors)
			if (streq(error->call, largest->call) && streq(error->name, largest->result))
				count += error->count;
	/* A call is counted as it begins, and its error as it ends. */
	return min_u64(count, loss_call(part, largest->call).count);
}

static void say_place(struct finding *finding, const struct window *window,
		      const struct loss *loss, const struct loss *part)
{
	const struct slice *largest = part->largest;
	char *target = main_target(part);

	if (is_interrupt(largest)) {
		finding_summary(finding, "interrupts");
		if (*largest->result)
			finding_summary(finding, ", above all the %s %s", largest->result, largest->call);
	} else if (reaches(part->ns, NEARLY_ALL_PERCENT, loss->ns) || !loss->ns) {
		finding_summary(finding, "%s", call_words(largest->call));
	} else if (streq(call_words(largest->call), "the kernel")) {
		finding_summary(finding, "the kernel");
	} else {
		finding_summary(finding, "the kernel, %s of that in %s",
				human_share(part->ns, loss->ns), call_words(largest->call));
	}
	if (*target)
		finding_summary(finding, " on %s", target);
	if (failures(part))
		finding_summary(finding, ", which failed with %s %s%s times", largest->result,
				window->untimed_ns ? "at least " : "", human_count(failures(part)));
	else if (!loss->row->words && !is_interrupt(largest))
		say_main_function(finding, part);
	free(target);
}

char *format_timed_part(char *buffer, const struct window *window)
{
	if (window->untimed_ns)
		snprintf(buffer, TIMED_PART_SIZE, " in the %s for which calls were timed",
			 human_ns(window_timed_ns(window)));
	return buffer;
}

static void say_count(struct finding *finding, const struct window *window,
		      const struct loss *part)
{
	struct call call = loss_call(part, part->largest->call);
	const struct interrupt *source;
	const struct victim *victim;
	bool faults = streq(call.name, "page_fault");
	uint64_t failed = 0, whole = 0;

	if (call.count > 1)
		finding_evidence(finding, "%s %s%s%s (%s a second), %s of CPU each",
				 human_count(call.count), faults ? "" : "calls of ",
				 call_words(call.name), faults ? "" : timed_part(window),
				 human_count(faults ? per_second(window, call.count) :
					     calls_per_second(window, call.count)),
				 human_ns(call_ns_each(&call)));
	if (call.count > 1 && call.bytes)
		finding_evidence(finding, "they moved %s, on average %s each",
				 human_bytes(call.bytes), human_bytes(call_bytes_each(&call)));
	/* Those that the window cut in two would spoil a mean. */
	vec_for_each(victim, &part->victims) {
		const struct call *own = usage_call(&victim->process->usage, call.name);

		if (own && victim->process->started && victim->process->exited) {
			failed += own->errors;
			whole += victim->process->count;
		}
	}
	if (whole > 1 && window_counts_calls(window) && failures(part))
		finding_evidence(finding, "the calls that failed are about %s per process",
				 human_count(failed / whole));
	vec_for_each(source, &part->process->usage.interrupts)
		if (is_interrupt(part->largest) && source->count &&
		    reaches(source->cpu_ns, MENTION_PERCENT, part->ns))
			finding_evidence(finding, "%s %" PRIu64 " (%s) took %s: %s runs a second, %s each",
					 source->state, source->number, source->name,
					 human_ns(source->cpu_ns),
					 human_count(per_second(window, source->count)),
					 human_ns(source->cpu_ns / source->count));
}

static uint64_t thread_ns(const struct thread *thread, const char *name)
{
	const struct call *call = usage_call(&thread->usage, name);

	if (streq(name, "user") || streq(name, "page_fault"))
		return thread->usage.ledger.ns[streq(name, "user") ? STATE_USER : STATE_FAULT];
	return call ? call->cpu_ns : 0;
}

struct spender {
	const struct thread *thread;
	uint64_t ns;
};

static int by_spending(const void *a, const void *b)
{
	const struct spender *left = a, *right = b;

	return descending(left->ns, right->ns) ?: left->thread->tid - right->thread->tid;
}

static void say_threads(struct finding *finding, const struct loss *part)
{
	uint64_t all_ns = 0, listed_ns = 0, count = 0;
	struct strbuf list = STRBUF_INIT;
	struct vec spenders = VEC_INIT;
	const struct victim *victim;
	const struct thread *thread;
	struct spender *spender;

	vec_for_each(victim, &part->victims) {
		vec_for_each(thread, &victim->process->threads) {
			uint64_t ns = thread_ns(thread, part->largest->call);

			all_ns += ns;
			if (!ns || !thread->tid)
				continue;
			spender = vec_push(&spenders, xzalloc(sizeof(*spender)));
			*spender = (struct spender){ thread, ns };
		}
	}
	vec_sort(&spenders, by_spending);
	vec_for_each(spender, &spenders) {
		if (reaches(listed_ns, 90, all_ns))
			break;
		listed_ns += spender->ns;
		if (++count <= THREADS_NAMED)
			list_add(&list, "%s (%d) %s", spender->thread->comm, spender->thread->tid,
				 human_share(spender->ns, all_ns));
	}
	if (count > THREADS_NAMED)
		list_add(&list, "and %s more", human_count(count - THREADS_NAMED));
	if (part->nr_threads > part->count && reaches(listed_ns, MOSTLY_PERCENT, all_ns))
		finding_evidence(finding, "%s of that in %s of %s %s threads: %s",
				 human_share(listed_ns, all_ns), human_count(count), part->its,
				 human_count(part->nr_threads), list.text);
	strbuf_release(&list);
	vec_free_all(&spenders);
}

static void say_other_calls(struct finding *finding, const struct vec *parts)
{
	const struct loss *first = parts->items[0], *part;
	struct strbuf list = STRBUF_INIT;

	vec_for_each(part, parts)
		if (part_i && part_i <= CALLS_NAMED && reaches(part->ns, MENTION_PERCENT / 2, first->ns))
			list_add(&list, "%s %s", streq(call_words(part->largest->call), "the kernel") ?
				 "outside calls" : call_words(part->largest->call), human_ns(part->ns));
	if (list.length)
		finding_evidence(finding, "the rest: %s", list.text);
	strbuf_release(&list);
}

/* How many threads a second it started, if that is many. */
static uint64_t churn(const struct window *window, const struct loss *loss)
{
	uint64_t clones = loss_call(loss, "clone").count + loss_call(loss, "clone3").count;
	uint64_t rate = min_u64(calls_per_second(window, clones),
				per_second(window, sub_u64(loss->nr_threads, loss->count)));

	return rate >= CHURN_PER_SECOND && clones >= CHURN_PER_SECOND ? rate : 0;
}

/* For system time of which the table knows nothing. */
static void advise_generally(struct inquiry *inquiry, struct finding *finding,
			     const struct loss *loss)
{
	const struct faults *faults = &loss->process->usage.faults;
	const struct window *window = inquiry->window;

	say_counters(finding, window, "compact_stall pgscan_direct*");
	if (!window->module) {
		finding_advice(finding, "To see in which call or fault, " MODULE_ADVICE);
		finding_offer(finding, MODULE_COMMAND);
		return;
	}
	if (churn(window, loss))
		finding_advice(finding, "It starts %s threads a second, and that is the cost: keep them in a pool.",
			       human_count(churn(window, loss)));
	else if (streq(loss->largest->call, "page_fault") && faults->unfinished > faults->minor)
		finding_advice(finding, "Most of these faults end in a signal: look for a program that handles SIGSEGV by design, or in a loop.");
	else if (is_paging_work(inquiry->graph, loss->largest))
		finding_advice(finding, "Many of these faults are major: they read pages from swap or from mapped files. Keep those in memory: add some, or run less on the node.");
	else if (loss->row->advice)
		say_row_advice(inquiry, finding, loss);
	else if (!window->has_syscalls && !window->untimed_ns)
		finding_advice(finding, "To see in which call, load the module without syscalls=0.");
	else if (!window_timed_ns(window))
		finding_advice(finding, "Calls were not timed. A live report counts them, and tells their errors and targets.");
	else
		finding_advice(finding, "No known cause fits. Check that the program needs these calls, and so many of them; the kernel functions say what they do.");
	if (!finding->observation && window->has_samples && loss->count == 1 &&
	    !loss->process->exited) {
		finding_advice(finding, "This shows every stack.");
		finding_offer(finding, "taskwhy stacks -p %d", loss->process->pid);
	}
}

/* The thread that has most of the user time, and hardly ever slept. */
static const struct thread *bottleneck(const struct window *window, const struct loss *loss)
{
	const struct thread *thread = vec_at(&loss->process->threads, 0);

	return thread && loss->nr_threads > 1 &&
	       reaches(thread_ns(thread, "user"), MOSTLY_PERCENT, loss->ns) &&
	       reaches(ledger_busy_ns(&thread->usage.ledger), NEARLY_ALL_PERCENT, window->ns) ?
	       thread : NULL;
}

static void say_user_time(struct inquiry *inquiry, struct finding *finding,
			  const struct loss *loss)
{
	const struct thread *thread = bottleneck(inquiry->window, loss);
	const struct wait_row *wait;
	uint64_t behind_ns = 0;

	finding_summary(finding, "%s spent %s, %s of %s CPU time, in user mode", loss->label,
			human_ns(loss->ns), human_share(loss->ns, loss->cpu_ns), loss->its);
	say_user_code(inquiry, finding, loss);
	finding_evidence(finding, "on average it kept %.1f CPUs busy",
			 (double)loss->cpu_ns / (inquiry->window->ns ?: 1));
	say_threads(finding, loss);
	if (!thread)
		return;
	vec_for_each(wait, &loss->process->usage.waits)
		if (wait->waker_tid == (uint64_t)thread->tid)
			behind_ns += wait->blocked_ns;
	finding_summary(finding, "; its thread %s (%d) is always busy", thread->comm, thread->tid);
	finding_blame(finding, party_of_thread(loss->process, thread, thread_ns(thread, "user")));
	if (!reaches(behind_ns, MOSTLY_PERCENT, inquiry->window->ns))
		return;
	finding_summary(finding, ", while others waited %s for it", human_ns(behind_ns));
	finding_link(finding, "a thread", party_copy(finding->culprit));
}

static void say_who(struct inquiry *inquiry, struct finding *finding, const struct loss *loss)
{
	const struct process *process = loss->process;

	if (process->kthread) {
		finding_summary(finding, "the kernel's %s ran for %s, %s of one CPU", loss->label,
				human_ns(loss->ns), human_share(loss->ns, inquiry->window->ns));
		return;
	}
	finding_summary(finding, "%s", loss->label);
	if (loss->count > 1 && process->started && process->exited && *process->parent)
		finding_summary(finding, ", started by %s (%d),", process->parent, process->ppid);
	if (loss->row->at_any_cost && !reaches(loss->ns, LOSS_PERCENT, loss->cpu_ns))
		finding_summary(finding, " ran into trouble in ");
	else
		finding_summary(finding, " spent %s, %s of %s %s time, %s", human_ns(loss->ns),
				human_share(loss->ns, loss->cpu_ns + loss->asleep_ns), loss->its,
				loss->asleep_ns ? "running" : "CPU", is_clause(loss) ? "" : "in ");
}

void say_cpu_loss(struct inquiry *inquiry, struct finding *finding, const struct loss *loss)
{
	struct vec parts = losses_by(inquiry->graph, &loss->slices, by_call, 0);
	const struct loss *part = parts.items[0];

	if (streq(loss->largest->call, "user") && !loss->row->frames) {
		say_user_time(inquiry, finding, loss);
	} else {
		say_who(inquiry, finding, loss);
		if (!loss->process->kthread && !is_clause(loss))
			say_place(finding, inquiry->window, loss, part);
		else if (!loss->row->words)
			say_main_function(finding, loss);
		say_count(finding, inquiry->window, part);
		say_targets(finding, part);
		say_threads(finding, part);
		say_other_calls(finding, &parts);
		say_profile(finding, loss->row->frames || loss->process->kthread ? loss : part);
	}
	if (reaches(loss->asleep_ns, MENTION_PERCENT, loss->ns)) {
		finding_evidence(finding, "%s of that time was spent asleep", human_ns(loss->asleep_ns));
		say_stack(finding, loss);
	}
	say_row(inquiry, finding, loss);
	if (is_general(loss->row) && streq(loss->row->id, "system-time"))
		advise_generally(inquiry, finding, loss);
	else
		say_row_advice(inquiry, finding, loss);
	losses_release(&parts);
}
