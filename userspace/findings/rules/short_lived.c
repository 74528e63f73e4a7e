// SPDX-License-Identifier: GPL-2.0
/* Something starts so many brief processes that starting them is the load. */
#include <stdlib.h>

#include "findings/words/words.h"

#define PROGRAMS_NAMED 3

static bool is_short_lived(const struct process *process)
{
	return process->exited && process->started &&
	       ledger_cpu_ns(&process->usage.ledger) <
	       SHORT_LIVED_NS * (process->count + process->nr_execed);
}

static uint64_t by_parent(struct graph *graph __maybe_unused, const struct slice *slice)
{
	const struct process *process = slice->process;

	return slice->when == ON_CPU && !slice->finding && !process->kthread &&
	       is_short_lived(process) ? hash_text(process->uid, process->parent) : 0;
}

static uint64_t by_name(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->process->count ? hash_text(0, slice->process->comm) : 0;
}

/* A build has its small helpers too, but they are a small part of it. */
static bool is_storm(struct inquiry *inquiry, const struct loss *loss)
{
	const struct program *work = work_of(inquiry->graph, loss->process);
	const struct process *process;
	uint64_t brief_ns = 0, passing_ns = 0;

	vec_for_each(process, &work->processes) {
		uint64_t ns = ledger_cpu_ns(&process->usage.ledger);

		passing_ns += program_of(inquiry->graph, process)->passing ? ns : 0;
		brief_ns += is_short_lived(process) ? ns : 0;
	}
	return work->is_job && reaches(brief_ns, MOSTLY_PERCENT, passing_ns) &&
	       loss->count >= STORM_PROCESSES &&
	       per_second(inquiry->window, loss->count) >= STORM_PER_SECOND;
}

static bool is_fork(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU && patterns_match("clone* *fork", slice->call);
}

static bool is_awake_anyway(struct graph *graph, const struct slice *slice)
{
	return slice->when == ON_CPU || is_own_queue(graph, slice);
}

/* Returns what the parents spent in forking. */
static uint64_t take_family(struct inquiry *inquiry, struct finding *finding,
			    const struct loss *loss)
{
	const struct process *process;
	uint64_t ns = 0;

	vec_for_each(process, &inquiry->processes) {
		if (streq(process->comm, loss->process->parent) && !is_short_lived(process))
			ns += take_symptoms(inquiry, finding, process, is_fork);
		else if (!streq(process->parent, loss->process->parent) || !is_short_lived(process))
			continue;
		if (work_of(inquiry->graph, process)->is_job)
			take_symptoms(inquiry, finding, process, is_awake_anyway);
	}
	return ns;
}

/* A cause that the table knows, in the children or in the fork, is mended first. */
static struct finding *deeper_cause(struct inquiry *inquiry, const struct loss *loss)
{
	const struct process *child = loss->process;
	struct finding *finding;

	vec_for_each(finding, &inquiry->findings)
		if (finding->process && reaches(finding->ns, SYMPTOM_PERCENT, loss->cpu_ns) &&
		    (finding->process->pid == child->ppid ||
		     work_of(inquiry->graph, finding->process) == work_of(inquiry->graph, child)))
			break;
	return finding;
}

static void say_programs(struct inquiry *inquiry, struct finding *finding,
			 const struct loss *loss)
{
	struct vec programs = losses_by(inquiry->graph, &loss->slices, by_name, 0);
	struct strbuf names = STRBUF_INIT, list = STRBUF_INIT;
	const struct loss *program;

	vec_for_each(program, &programs) {
		const char *name = program->process->comm;

		if (program_i == PROGRAMS_NAMED ||
		    (program_i && !reaches(program->ns, MENTION_PERCENT / 2, loss->ns)))
			break;
		name = streq(name, program->process->parent) ? "copies of itself" : name;
		list_add(&names, "%s", name);
		list_add(&list, "%s %s", human_count(program->count), name);
	}
	finding_summary(finding, " (%s)", strbuf_text(&names));
	if (programs.count > 1)
		finding_evidence(finding, "they were %s", list.text);
	strbuf_release(&names);
	strbuf_release(&list);
	losses_release(&programs);
}

static uint64_t kernel_ns(const struct loss *loss)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices)
		ns += streq(slice->call, "user") ? 0 : slice->ns;
	return ns;
}

static void explain(struct inquiry *inquiry, const struct loss *loss)
{
	struct finding *finding = loss_finding(inquiry, "short-lived", loss);
	uint64_t fork_ns = take_family(inquiry, finding, loss);
	const struct process *child = loss->process;
	const struct process *parent = window_process(inquiry->window, 0, child->ppid);

	finding->ns += fork_ns;
	/* The children's whole CPU time is exact, however samples divide it. */
	finding->sampled_ns = scale_u64(fork_ns, inquiry->window->untimed_ns, inquiry->window->ns);
	finding->working_ns += fork_ns;
	/* Processes that mostly compute would cost nearly as much if they were one. */
	finding->observation |= !reaches(kernel_ns(loss) + fork_ns, STORM_KERNEL_PERCENT, finding->ns);
	finding->all_cpu_time = true;
	finding_root(finding, "its parent", parent ? party_of_process(parent, finding->ns) :
		     party_new(PARTY_TASK, finding->ns, "%s", *child->parent ? child->parent : "a process"));
	finding_summary(finding, "%s started %s short-lived processes", finding->culprit->name,
			human_count(loss->count));
	finding_evidence(finding, "%s a second, with %s of CPU each: too brief for top to show",
			 human_count(per_second(inquiry->window, loss->count)),
			 human_ns(loss->cpu_ns / loss->count));
	say_programs(inquiry, finding, loss);
	finding_summary(finding, ", which cost %s of CPU time", human_ns(finding->ns));
	/* While calls are not timed, this is 0 unless a sample fell in a fork. */
	if (fork_ns)
		finding_evidence(finding, "forking them took the parent %s%s",
				 sampled_mark(finding->sampled_ns), human_ns(fork_ns));
	finding_advice(finding, "Find the loop in %s that runs a command for each item, or restarts one that fails. Give one process many items (xargs, a shell builtin), or run it less often.",
		       finding->culprit->name);
}

void short_lived_rule(struct inquiry *inquiry)
{
	struct vec losses = losses_by(inquiry->graph, &inquiry->working, by_parent,
				      floor_ns(inquiry, FLOOR_PERCENT, KNOWN_FLOOR_NS));
	struct finding *root;
	struct loss *loss;

	vec_for_each(loss, &losses) {
		if (loss->largest->finding)
			continue;
		root = deeper_cause(inquiry, loss);
		if (root && loss->count >= PASSING_PROCESSES) {
			finding_evidence(root, "%s also spent %s on a CPU in starting, running and ending",
					 loss->label, human_ns(loss->ns));
			take_family(inquiry, root, loss);
		} else if (is_storm(inquiry, loss)) {
			explain(inquiry, loss);
		}
	}
	losses_release(&losses);
}
