// SPDX-License-Identifier: GPL-2.0
/* Run the stages of a diagnosis, and rank what they find. */
#include <stdlib.h>

#include "findings/rules/queue.h"
#include "findings/words/code.h"

/* A root comes before its symptoms, so that it can take them as its evidence. */
static void (*const stages[])(struct inquiry *) = {
	deaths_rule,
	jvm_rule,
	java_locks_rule,
	monitor_rule,
	io_limit_rule,
	eviction_rule,
	known_cpu_losses,
	snapshot_fork_rule,
	oom_rule,
	short_lived_rule,
	futex_storm_rule,
	hidden_lock_rule,
	spinning_rule,
	turns_rule,
	general_cpu_losses,
	quota_rule,
	queue_rule,
	cpu_observations,
	conntrack_rule,
	lost_packets_rule,
	small_window_rule,
	dropped_datagrams_rule,
	delayed_ack_rule,
	transit_rule,
	wait_losses,
	paging_rule,
	tied_memory_rule,
	java_queue_rule,
	semaphore_rule,
	steal_rule,
	growth_rule,
	asleep_rule,
};

struct finding *finding_new(struct inquiry *inquiry, const char *id,
			    const struct process *process, uint64_t ns)
{
	struct finding *finding = finding_alloc(id, process, ns);

	if (process) {
		finding->working_ns = vertex_of(inquiry->graph, process)->working_ns;
		finding_victim(finding, party_of_process(process, ns));
	}
	return vec_push(&inquiry->findings, finding);
}

void finding_offer(struct finding *finding, const char *format, ...)
{
	struct strbuf command = STRBUF_INIT;
	size_t length = strlen(finding->advice);
	va_list args;

	if (length && finding->advice[length - 1] == '.')
		finding->advice[length - 1] = ':';
	va_start(args, format);
	strbuf_vprintf(&command, format, args);
	va_end(args);
	finding_command(finding, "%s", command.text);
	strbuf_release(&command);
}

bool is_running(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU;
}

uint64_t time_in(struct graph *graph, const struct process *process, slice_test *test)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &vertex_of(graph, process)->slices)
		ns += test(graph, slice) ? slice->ns : 0;
	return ns;
}

uint64_t take_symptoms(struct inquiry *inquiry, struct finding *finding,
		       const struct process *process, slice_test *test)
{
	const struct vertex *vertex = vertex_of(inquiry->graph, process);
	struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &vertex->slices) {
		if (!slice->finding && test(inquiry->graph, slice)) {
			slice->finding = finding;
			ns += slice->ns;
		}
	}
	return ns;
}

bool is_own_queue(struct graph *graph, const struct slice *slice)
{
	return streq(slice->row->id, "run-queue") &&
	       rival_of(graph, slice->process, slice->culprit) != RIVAL_STRANGER;
}

static void gather_scope(struct inquiry *inquiry)
{
	enum scope scope = inquiry->window->scope;
	const struct process *process;
	const struct slice *slice;

	vec_for_each(process, &inquiry->window->processes) {
		const struct vertex *vertex;

		if (process->kind == PROCESS_REST)
			continue;
		/* taskwhy judges a taskwhy only if that is what it is asked about. */
		if (scope == SCOPE_NODE ? process->self || is_observer(process->comm) :
					  process->self && scope == SCOPE_RUN)
			continue;
		vertex = vertex_of(inquiry->graph, process);
		vec_push(&inquiry->processes, process);
		vec_for_each(slice, &vertex->slices)
			if (!is_idle(slice))
				vec_push(&inquiry->working, slice);
	}
}

static int by_importance(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;

	/* What a kill cost cannot be told in time. */
	return left->observation - right->observation ?:
	       streq(right->id, "oom-kill") - streq(left->id, "oom-kill") ?:
	       descending(left->ns, right->ns) ?:
	       strcmp(left->summary, right->summary);
}

/* A program gets an observation only if it has no problem, and only its largest. */
static bool is_outweighed(struct inquiry *inquiry, const struct vec *kept,
			  const struct finding *observation)
{
	const struct finding *other;

	if (!observation->process)
		return false;
	vec_for_each(other, kept)
		if (other->process &&
		    work_of(inquiry->graph, other->process) ==
		    work_of(inquiry->graph, observation->process))
			return true;
	return false;
}

static void say_sampled(struct finding *finding)
{
	finding->sampled_ns = min_u64(finding->sampled_ns, finding->ns);
	if (reaches(finding->sampled_ns, 1, finding->ns))
		finding_evidence(finding, "%s of the %s is estimated from samples of calls that were not counted",
				 human_share(finding->sampled_ns, finding->ns), human_ns(finding->ns));
}

static struct vec rank(struct inquiry *inquiry)
{
	size_t room[] = { MAX_FINDINGS, inquiry->insist ? 1 : MAX_OBSERVATIONS };
	struct vec kept = VEC_INIT;
	struct finding *finding;

	vec_sort(&inquiry->findings, by_importance);
	vec_for_each(finding, &inquiry->findings) {
		if (!room[finding->observation] ||
		    (finding->observation && is_outweighed(inquiry, &kept, finding))) {
			finding_free(finding);
			continue;
		}
		room[finding->observation]--;
		say_code(inquiry, vec_push(&kept, finding));
		say_sampled(finding);
		if (!finding->chain.count && finding->victims.count)
			finding_link(finding, "", party_copy(finding->victims.items[0]));
	}
	vec_release(&inquiry->findings);
	return kept;
}

/*
 * Whoever asks about a process or a command says that it is slow, and CPUs that
 * are full are a limit. With nothing else to say, tell the largest part.
 */
static void insist(struct inquiry *inquiry)
{
	inquiry->insist = true;
	quota_rule(inquiry);
	queue_rule(inquiry);
	cpu_observations(inquiry);
	wait_losses(inquiry);
	if (inquiry->window->scope != SCOPE_NODE)
		idle_rule(inquiry);
}

struct vec findings_run(const struct window *window)
{
	struct inquiry inquiry = { .window = window, .graph = graph_new(window) };
	struct vec findings;

	gather_scope(&inquiry);
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		stages[i](&inquiry);
	if (!inquiry.findings.count &&
	    (window->scope != SCOPE_NODE || (window->cpu_time.all_ns && cpus_are_full(window))))
		insist(&inquiry);
	findings = rank(&inquiry);
	vec_release(&inquiry.processes);
	vec_release(&inquiry.working);
	graph_free(inquiry.graph);
	return findings;
}
