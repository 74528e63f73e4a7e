// SPDX-License-Identifier: GPL-2.0
/* Other work takes the CPU. Each culprit makes one finding, with all its victims. */
#include <stdlib.h>

#include "findings/graph/servants.h"
#include "findings/rules/queue.h"

/* The policy is seen only of a task that was runnable at a snapshot. */
static bool is_realtime(const struct window *window, const struct rival *rival)
{
	return !rival->kthread &&
	       (patterns_match("fifo rr", host_placement(window, rival->pid, "policy")) ||
		reaches(rival->realtime_ns, MOSTLY_PERCENT, rival->ns));
}

static int nice_of(const struct window *window, int pid)
{
	return atoi(host_placement(window, pid, "nice"));
}

static void advise_on_task(struct finding *finding, const struct window *window,
			   const struct process *victim, const struct rival *rival)
{
	const char *name = *rival->comm ? rival->comm : "the other";
	struct strbuf spare = STRBUF_INIT;

	if (list_cpus(window, victim->pid, true, &spare))
		finding_advice(finding, "They share a CPU although others (%s) are idle: move one of them there with taskset.",
			       spare.text);
	else if (is_realtime(window, rival))
		finding_advice(finding, "A realtime task runs ahead of all others for as long as it likes, up to kernel.sched_rt_runtime_us. Give %s a CPU of its own. The normal policy (chrt -o) also ends this, but it may then miss its deadlines, and cluster software may fence the node.",
			       name);
	else if (nice_of(window, victim->pid) > 0)
		finding_advice(finding, "%s runs at a low priority, so it gets what others leave. If that is not meant, start it without nice, or have root renice it.",
			       victim->comm);
	else
		finding_advice(finding, "Run the two at different times or on separate CPUs (taskset), or give %s a lower priority (%sa cgroup's CPU share).",
			       name, streq(host_fact(window, "kernel.sched_autogroup_enabled"), "1") ?
			       "nice counts only within a session here, so use " : "nice, or ");
	if (window->own_view && rival->uid != victim->uid) {
		finding_advice(finding, "It is another user's, so show this to its owner or the admin.");
	} else if (rival->pid && !(rival->process && rival->process->exited)) {
		finding_advice(finding, "See what it does.");
		finding_offer(finding, "taskwhy report -p %" PRIu64 "%s", rival->pid,
			      window->source);
	}
	strbuf_release(&spare);
}

static uint64_t by_cpu_cause(struct graph *graph, const struct slice *slice)
{
	return slice->when == ON_CPU ? by_cause(graph, slice) : 0;
}

/* What a kernel thread mostly did, as a loss; release @doings afterwards. */
static const struct loss *duty_of(struct graph *graph, const struct rival *rival,
				  struct vec *doings)
{
	if (rival->kthread && rival->process)
		*doings = losses_by(graph, &vertex_of(graph, rival->process)->slices, by_cpu_cause, 1);
	return vec_at(doings, 0);
}

/* The finding on the interrupts that made up most of a task's time on a CPU, or NULL. */
static struct finding *interrupts_of(struct graph *graph, const struct rival *rival)
{
	const struct vertex *vertex = rival->process ? vertex_of(graph, rival->process) : NULL;
	const struct slice *slice;

	if (!vertex || !rival->pid)
		return NULL;
	vec_for_each(slice, &vertex->slices)
		if (slice->finding && !slice->finding->observation &&
		    patterns_match("irq softirq", slice->call) &&
		    reaches(slice->ns, MOSTLY_PERCENT, ledger_cpu_ns(&rival->process->usage.ledger)))
			return slice->finding;
	return NULL;
}

static bool is_behind_stranger(struct graph *graph, const struct slice *slice)
{
	return rival_of(graph, slice->process, slice->culprit) == RIVAL_STRANGER;
}

/* Unless a stranger had most of the wait, the rest is not put on it. Returns that rest. */
static uint64_t narrow_to_strangers(struct graph *graph, struct queue *queue)
{
	uint64_t all_ns = queue->loss->ns, ns = 0;
	const struct slice *slice;

	vec_for_each(slice, &queue->loss->slices)
		ns += is_behind_stranger(graph, slice) ? slice->ns : 0;
	/* The holder of a starved thread's CPU has no slice of its own. */
	if (ns < queue->by_kind[RIVAL_STRANGER] ||
	    reaches(queue_leader(queue, RIVAL_STRANGER)->ns, MOSTLY_PERCENT, all_ns))
		return 0;
	loss_narrow(graph, queue->loss, is_behind_stranger, 0);
	queue_measure(queue, graph);
	return all_ns - ns;
}

/* The work on whose account @rival held the CPU, or NULL. */
static const struct program *sponsor_of(struct graph *graph, const struct rival *rival)
{
	if (!rival->process)
		return NULL;
	return rival->kthread ? work_served_by(graph, rival->process) : work_of(graph, rival->process);
}

/* A kernel thread that works for @leader, or the task for which @leader works; or NULL. */
static const struct rival *ally_of(struct graph *graph, const struct queue *queue,
				   const struct rival *leader)
{
	const struct program *sponsor = sponsor_of(graph, leader);
	const struct rival *rival;

	vec_for_each(rival, &queue->rivals)
		if (sponsor && rival->kind == RIVAL_STRANGER && rival->kthread != leader->kthread &&
		    reaches(rival->ns, MENTION_PERCENT, queue->loss->ns) &&
		    sponsor_of(graph, rival) == sponsor)
			break;
	return rival;
}

static struct finding *report(struct inquiry *inquiry, const struct queue *queue,
			      const struct loss *duty)
{
	const struct rival *rival = queue_leader(queue, RIVAL_STRANGER);
	const struct rival *ally = ally_of(inquiry->graph, queue, rival);
	struct finding *finding = queue_finding(inquiry, "preempted", queue);
	const struct window *window = inquiry->window;
	const struct loss *loss = queue->loss;

	/* Whoever made it nice wants it to give way. */
	finding->observation |= window->scope == SCOPE_NODE && nice_of(window, loss->process->pid) > 0;
	say_queue(finding, window, queue);
	if (!reaches(rival->ns + (ally ? ally->ns : 0), MOSTLY_PERCENT, loss->ns)) {
		finding_summary(finding, ", behind several other programs");
		finding_link(finding, "a CPU", party_new(PARTY_CPU, loss->ns, "other programs"));
		finding_advice(finding, "No one program is to blame: the node runs more than it has CPUs for. Move some of them, or give this one a higher priority (nice, or a cgroup's CPU share).");
		return finding;
	}
	finding_summary(finding, "; %s%s held the CPU for %s of that", rival->label,
			is_realtime(window, rival) ? ", a realtime task," : "",
			human_share(rival->ns, loss->ns));
	finding_root(finding, "a CPU", rival_party(rival));
	if (nice_of(window, rival->pid))
		finding_evidence(finding, "%s runs at nice %d", rival->comm, nice_of(window, rival->pid));
	if (rival->process && rival->process->started && *rival->process->parent)
		finding_evidence(finding, "%s began meanwhile, started by %s (%d)", rival->comm,
				 rival->process->parent, rival->process->ppid);
	if (duty) {
		say_row(inquiry, finding, duty);
		say_row_advice(inquiry, finding, duty);
	} else if (rival->kthread) {
		finding_advice(finding, "A report by root tells what that kernel thread works at.");
	} else if (ally) {
		finding_summary(finding, ", and %s, which probably works for it, for %s", ally->label,
				human_share(ally->ns, loss->ns));
		say_culprits_servant(inquiry, finding, ally->process);
	} else {
		advise_on_task(finding, window, loss->process, rival);
	}
	return finding;
}

/* The rival to blame, if there is one. A few milliseconds delay many threads at once. */
static const struct rival *stranger_of(struct inquiry *inquiry, const struct queue *queue)
{
	const struct rival *rival = queue_leader(queue, RIVAL_STRANGER);
	uint64_t ns = queue->by_kind[RIVAL_STRANGER];
	const struct loss *loss = queue->loss;

	if (loss->largest->finding || !reaches(ns, STRANGER_PERCENT, loss->ns))
		return NULL;
	if (inquiry->insist)
		return rival;
	if (!reaches(ns, LOSS_PERCENT, loss->busy_ns) || ns < floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS))
		return NULL;
	if (!cpus_are_full(inquiry->window) && rival->process && !inquiry->window->own_view &&
	    !reaches(ledger_cpu_ns(&work_of(inquiry->graph, rival->process)->ledger),
		     FLOOR_PERCENT, inquiry->window->ns))
		return NULL;
	return rival;
}

/* Whether a busy kernel thread goes on with @work while that sleeps. */
static bool has_busy_servant(struct inquiry *inquiry, const struct program *work)
{
	uint64_t least_ns = floor_ns(inquiry, KTHREAD_PERCENT, FLOOR_NS);
	const struct process *process;

	vec_for_each(process, &inquiry->window->everyone)
		if (process->kthread && ledger_cpu_ns(&process->usage.ledger) >= least_ns &&
		    work_served_by(inquiry->graph, process) == work)
			return true;
	return false;
}

/* Of two that delay each other, the intruder is new, never sleeps, or is meant to give way. */
static int intrusion(struct inquiry *inquiry, const struct loss *loss)
{
	const struct program *work = work_of(inquiry->graph, loss->process);

	if (nice_of(inquiry->window, loss->process->pid) > 0)
		return 3;
	return (!work->is_job && loss->process->started) +
	       (per_second(inquiry->window, work->sleeps) < TRAFFIC_PER_SECOND ||
		has_busy_servant(inquiry, work));
}

struct suspect {
	struct queue *queue;
	int intrusion;
};

static int victims_first(const void *a, const void *b)
{
	const struct suspect *left = a, *right = b;

	return left->intrusion - right->intrusion ?:
	       descending(left->queue->loss->ns, right->queue->loss->ns) ?:
	       left->queue->loss->process->pid - right->queue->loss->process->pid;
}

static uint64_t name_key(uint64_t uid, const char *comm, const struct process *process)
{
	return hash_text(hash_text(uid, comm), process ? process_job(process) : "");
}

/* @blamed has the finding that blames each program so far. */
static void explain(struct inquiry *inquiry, struct queue *queue, struct map *blamed)
{
	const struct rival *rival = queue_leader(queue, RIVAL_STRANGER);
	struct loss *loss = queue->loss;
	uint64_t key = name_key(rival->uid, rival->comm, rival->process);
	struct finding *own = map_get(blamed, name_key(loss->process->uid, loss->process->comm,
						       loss->process));
	struct vec doings = VEC_INIT;
	const struct loss *duty = duty_of(inquiry->graph, rival, &doings);
	struct finding *root = duty ? loss_owner(duty) : map_get(blamed, key);
	struct slice *slice;

	/* No priority holds back interrupts, so the task that they fell on is no cure. */
	if (!root && !duty && reaches(rival->ns, MOSTLY_PERCENT, loss->ns)) {
		root = interrupts_of(inquiry->graph, rival);
		if (root)
			finding_summary(root, "; %s waited for the CPU meanwhile", loss->label);
	}
	if (own && streq(own->process->comm, rival->comm)) {
		finding_evidence(own, "%s in turn waited %s for a CPU", loss->label, human_ns(loss->ns));
		vec_for_each(slice, &loss->slices)
			slice->finding = own;
	} else if (root) {
		finding_evidence(root, "%s waited %s for a CPU, %s of it behind %s", loss->label,
				 human_ns(loss->ns), human_share(rival->ns, loss->ns), rival->label);
		loss_join(root, loss);
	} else {
		uint64_t own_ns = narrow_to_strangers(inquiry->graph, queue);
		const struct process *patron;

		root = report(inquiry, queue, duty);
		if (own_ns)
			finding_evidence(root, "it waited a further %s, mostly behind its own threads, clients or servers",
					 human_ns(own_ns));
		if (root->culprit)
			map_put(blamed, key, root);
		/* A kernel thread's work may have led on to a task. */
		patron = root->culprit && duty ? root->culprit->process : NULL;
		if (patron)
			map_put(blamed, name_key(patron->uid, patron->comm, patron), root);
	}
	losses_release(&doings);
}

void explain_strangers(struct inquiry *inquiry, const struct vec *queues)
{
	struct vec suspects = VEC_INIT;
	struct map blamed = MAP_INIT;
	struct suspect *suspect;
	struct queue *queue;

	vec_for_each(queue, queues) {
		if (!stranger_of(inquiry, queue))
			continue;
		suspect = vec_push(&suspects, xzalloc(sizeof(*suspect)));
		*suspect = (struct suspect){ queue, intrusion(inquiry, queue->loss) };
	}
	vec_sort(&suspects, victims_first);
	vec_for_each(suspect, &suspects)
		explain(inquiry, suspect->queue, &blamed);
	vec_free_all(&suspects);
	map_release(&blamed);
}
