// SPDX-License-Identifier: GPL-2.0
/* Step 4 for time on a CPU: which losses are problems, and which observations. */
#include "findings/words/words.h"

/* CPU time, with the sleep that the mechanism added to it. */
static uint64_t basis_ns(const struct loss *loss)
{
	return loss->cpu_ns + loss->asleep_ns;
}

static bool is_interrupts(const struct loss *loss)
{
	return streq(loss->row->id, "interrupts");
}

/* Samples alone do not tell calls that are wasted from those that move data. */
static bool is_uncounted(const struct loss *loss)
{
	struct call call = loss_call(loss, loss->largest->call);

	return call.sampled_ns && !call.count;
}

static unsigned int problem_percent(const struct inquiry *inquiry, const struct loss *loss)
{
	const struct program *work = work_of(inquiry->graph, loss->process);

	if (loss->row->min_percent)
		return loss->row->min_percent;
	if (!is_general(loss->row))
		return LOSS_PERCENT;
	if (is_interrupts(loss))
		return starts_with(loss->largest->result, "net_") &&
		       has_traffic(inquiry->graph, work) ?
		       OWN_TRAFFIC_PERCENT : INTERRUPT_PERCENT;
	if (!inquiry->window->has_syscalls && !*loss->largest->call)
		return UNTIMED_SYSTEM_PERCENT;
	if (is_uncounted(loss))
		return UNTIMED_SYSTEM_PERCENT;
	return work->is_job ? JOB_SYSTEM_PERCENT : SYSTEM_PERCENT;
}

static bool reaches_share(const struct inquiry *inquiry, struct loss *loss,
			  unsigned int percent, uint64_t least_ns)
{
	const struct program *work = work_of(inquiry->graph, loss->process);

	if (loss->row->at_any_cost || inquiry->insist)
		return true;
	if (loss->process->kthread)
		return loss->ns >= floor_ns(inquiry, KTHREAD_PERCENT, FLOOR_NS);
	/* One part of a job may be all system time without the job losing much. */
	if (work->is_job && !reaches(loss->ns, percent,
				     ledger_cpu_ns(&work->ledger) + loss->asleep_ns))
		return false;
	loss_narrow(inquiry->graph, loss, NULL, percent / 2);
	return loss->ns >= least_ns && reaches(loss->ns, percent, basis_ns(loss));
}

/* A daemon that such a kernel thread keeps waking works at the same thing. */
static bool is_helper(const char *helpers, const struct process *process)
{
	const struct wait_row *wait;
	uint64_t woken = 0, count = 0;

	if (patterns_match(helpers, process->comm))
		return true;
	vec_for_each(wait, &process->usage.waits) {
		count += wait->count;
		if (streq(wait->waker_kind, "kthread") && patterns_match(helpers, wait->waker))
			woken += wait->count;
	}
	return reaches(woken, MOSTLY_PERCENT, count);
}

static bool is_awake(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return !slice->wait;
}

/* The helpers' own time, and the victims' wait behind them, have the same root. */
static void take_helpers(struct inquiry *inquiry, struct finding *finding,
			 const struct loss *loss, const char *helpers)
{
	const struct window *window = inquiry->window;
	const struct process *process;
	struct map found = MAP_INIT;
	uint64_t behind_ns = 0;
	struct slice *slice;

	vec_for_each(process, &window->everyone) {
		uint64_t ns = ledger_cpu_ns(&process->usage.ledger);

		if (!ns || process == loss->process || process->self || !is_helper(helpers, process))
			continue;
		map_put(&found, hash_text(0, process->comm), process);
		take_symptoms(inquiry, finding, process, is_awake);
		if (reaches(ns, MENTION_PERCENT, loss->ns))
			finding_evidence(finding, "%s worked at the same thing, and ran for %s",
					 process_label(process), human_ns(ns));
	}
	vec_for_each(slice, &inquiry->working) {
		if (slice->finding || !slice->culprit ||
		    work_of(inquiry->graph, slice->process) != work_of(inquiry->graph, loss->process) ||
		    !(map_get(&found, hash_text(0, slice->culprit->comm)) ||
		      patterns_match(helpers, slice->culprit->comm)))
			continue;
		slice->finding = finding;
		behind_ns += slice->ns;
	}
	if (reaches(behind_ns, MENTION_PERCENT, loss->ns))
		finding_evidence(finding, "waiting for a CPU behind that work took a further %s",
				 human_ns(behind_ns));
	map_release(&found);
}

static bool is_exit(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU && patterns_match("- exit* execve", slice->call);
}

/* What a fork was slow to copy, the child has to take apart again. */
static void take_children(struct inquiry *inquiry, struct finding *finding)
{
	const struct process *child;
	uint64_t ns = 0;

	vec_for_each(child, &inquiry->processes)
		if (child->started && child->ppid == finding->process->pid)
			ns += take_symptoms(inquiry, finding, child, is_exit);
	if (reaches(ns, MENTION_PERCENT, finding->ns))
		finding_evidence(finding, "its children spent a further %s in exec and exit", human_ns(ns));
}

static bool is_plain_fault(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU && is_general(slice->row) && streq(slice->call, "page_fault");
}

/* A fault that has compacted goes on to clear its page, or to take many small ones instead. */
static void take_rest_of_faults(struct inquiry *inquiry, struct finding *finding)
{
	uint64_t ns = time_in(inquiry->graph, finding->process, is_plain_fault);

	if (!reaches(finding->ns, MOSTLY_PERCENT, ns) || !reaches(ns, MENTION_PERCENT, finding->ns))
		return;
	take_symptoms(inquiry, finding, finding->process, is_plain_fault);
	finding_evidence(finding, "the rest of its page faults' work took %s", human_ns(ns));
}

static void report(struct inquiry *inquiry, const struct loss *loss, bool observation)
{
	struct finding *finding = loss_finding(inquiry, loss->row->id, loss);

	finding->observation = observation;
	say_cpu_loss(inquiry, finding, loss);
	if (loss->row->helpers)
		take_helpers(inquiry, finding, loss, loss->row->helpers);
	if (patterns_match("clone* fork", loss->largest->call))
		take_children(inquiry, finding);
	if (!observation && streq(finding->id, "compaction") && streq(loss->largest->call, "page_fault"))
		take_rest_of_faults(inquiry, finding);
}

/* Sleep in reclaim and the like has no other end to look for. */
static bool belongs_here(const struct loss *loss)
{
	return loss->row->rank == RANK_STRONG ||
	       !reaches(loss->asleep_ns, MOSTLY_PERCENT, loss->ns);
}

static void find_problems(struct inquiry *inquiry, slice_key *key, uint64_t least_ns)
{
	struct vec losses = losses_by(inquiry->graph, &inquiry->working, key, least_ns);
	struct loss *loss;

	vec_for_each(loss, &losses)
		if (!loss->largest->finding && belongs_here(loss) &&
		    reaches_share(inquiry, loss, problem_percent(inquiry, loss), least_ns))
			report(inquiry, loss, false);
	losses_release(&losses);
}

static uint64_t by_cpu_cause(struct graph *graph, const struct slice *slice)
{
	const struct process *process = slice->process;

	/* A child that is still in that loop has its parent's name, and later another. */
	if (!slice->finding && streq(slice->row->id, "close-sweep") &&
	    (process->started || process->exited || streq(process->comm, process->parent)))
		return hash_text(hash_u64(by_cause(graph, slice), process->uid), process->parent);
	return slice->row->when & ON_CPU ? by_cause_and_work(graph, slice) : 0;
}

/* A kernel thread that helps with a task's problem is left for that to take. */
static uint64_t by_known_cause(struct graph *graph, const struct slice *slice)
{
	return is_general(slice->row) || slice->row->observation || slice->process->kthread ?
	       0 : by_cpu_cause(graph, slice);
}

static uint64_t by_general_cause(struct graph *graph, const struct slice *slice)
{
	return (is_general(slice->row) || slice->process->kthread) && !slice->row->observation ?
	       by_cpu_cause(graph, slice) : 0;
}

void known_cpu_losses(struct inquiry *inquiry)
{
	find_problems(inquiry, by_known_cause,
		      floor_ns(inquiry, KNOWN_FLOOR_PERCENT, KNOWN_FLOOR_NS));
}

void general_cpu_losses(struct inquiry *inquiry)
{
	find_problems(inquiry, by_general_cause, floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS));
}

void cpu_observations(struct inquiry *inquiry)
{
	uint64_t least_ns = floor_ns(inquiry, OBSERVED_PERCENT, FLOOR_NS);
	struct vec losses = losses_by(inquiry->graph, &inquiry->working, by_cpu_cause, least_ns);
	struct loss *loss;

	vec_for_each(loss, &losses)
		if (belongs_here(loss) && reaches_share(inquiry, loss, OBSERVED_PERCENT, least_ns))
			report(inquiry, loss, true);
	losses_release(&losses);
}
