// SPDX-License-Identifier: GPL-2.0
/* Who held the CPU while a program stood in the queue. */
#include <stdlib.h>

#include "findings/rules/queue.h"

#define RIVALS_NAMED	3
/* Each takes a search of all threads. */
#define MAX_STARVED	64

struct tally {
	struct queue *queue;
	struct graph *graph;
	struct map by_name;
	size_t nr_starved;
};

static void add_culprit(struct tally *tally, const struct process *victim,
			const struct culprit *culprit, uint64_t ns)
{
	enum rival_kind kind = rival_of(tally->graph, victim, culprit);
	bool named = kind >= RIVAL_OWN && kind <= RIVAL_STRANGER;
	const struct process *holder = named ? window_culprit(tally->graph->window, culprit) : NULL;
	uint64_t owner = hash_text(hash_u64(kind, culprit->uid), holder ? process_job(holder) : "");
	uint64_t key = named ? hash_text(owner, culprit->comm) : kind;
	struct rival *rival = map_get(&tally->by_name, key);

	if (!rival) {
		rival = vec_push(&tally->queue->rivals, xzalloc(sizeof(*rival)));
		rival->kind = kind;
		rival->comm = culprit->comm;
		rival->uid = culprit->uid;
		rival->pid = culprit->pid;
		rival->kthread = streq(culprit->kind, "kthread");
		map_put(&tally->by_name, key, rival);
	}
	if (rival->pid != culprit->pid)
		rival->pid = 0;
	if (!rival->process)
		rival->process = holder;
	rival->count += culprit->count;
	rival->ns += ns;
	rival->realtime_ns += streq(culprit->cause, "realtime") ? ns : 0;
	tally->queue->by_kind[kind] += ns;
}

static const struct culprit nobody = { .cause = "queued", .kind = "", .comm = "" };

/* Of the threads that last ran on the CPU of @waiter, the one that ran most. */
static struct culprit holder_of(const struct window *window, const struct thread *waiter)
{
	uint64_t most_ns = min_u64(waiter->age_ns, window->ns) / 2;
	struct culprit holder = nobody;
	const struct process *process;
	const struct thread *thread;

	vec_for_each(process, &window->everyone) {
		if (ledger_cpu_ns(&process->usage.ledger) <= most_ns || is_observer(process->comm))
			continue;
		vec_for_each(thread, &process->threads) {
			uint64_t ns = ledger_cpu_ns(&thread->usage.ledger);

			if (thread == waiter || thread->exited || thread->cpu != waiter->cpu ||
			    ns <= most_ns)
				continue;
			most_ns = ns;
			holder.kind = process->kthread ? "kthread" : "task";
			holder.comm = process->comm;
			holder.pid = process->pid;
			holder.uid = process->uid;
		}
	}
	return holder;
}

/*
 * The module names culprits when a wait ends. A thread that is starved outright
 * has none yet, so the one who has had its CPU meanwhile is taken for it.
 */
static void add_unknown(struct tally *tally, const struct slice *slice)
{
	const struct window *window = tally->graph->window;
	const struct thread *thread;
	uint64_t left_ns = slice->ns;

	vec_for_each(thread, &slice->process->threads) {
		uint64_t ns = min_u64(thread->age_ns, left_ns);
		struct culprit holder;

		if (thread->state != STATE_RUNQUEUE || ns < STARVED_NS || !window->module ||
		    ++tally->nr_starved > MAX_STARVED)
			continue;
		holder = holder_of(window, thread);
		add_culprit(tally, slice->process, &holder, ns);
		left_ns -= ns;
	}
	add_culprit(tally, slice->process, &nobody, left_ns);
}

static char *label_rival(const struct window *window, const struct loss *loss,
			 const struct rival *rival)
{
	struct strbuf label = STRBUF_INIT;

	if (rival->kind == RIVAL_SELF)
		return xasprintf("%s own threads", loss->its);
	if (rival->kind == RIVAL_IDLE)
		return xstrdup("nobody (an idle CPU waking up)");
	if (rival->kind == RIVAL_UNKNOWN)
		return xstrdup("tasks unknown");
	if (!*rival->comm)
		return xstrdup("tasks that /proc hides (hidepid)");
	if (rival->kthread)
		strbuf_puts(&label, "the kernel's ");
	else if (!rival->pid && streq(rival->comm, loss->process->comm))
		strbuf_puts(&label, "other ");
	strbuf_puts(&label, rival->comm);
	if (rival->pid)
		strbuf_printf(&label, " (%" PRIu64 ")", rival->pid);
	else if (!rival->kthread)
		strbuf_puts(&label, " processes");
	if (!rival->kthread && rival->uid != loss->process->uid)
		strbuf_printf(&label, " of %s", user_label(window, rival->uid));
	if (rival->process) {
		struct process like = *rival->process;

		/* Its owner has been named, and a title is only the first process's. */
		like.uid = 0;
		like.title = rival->pid ? like.title : "";
		process_details(&label, &like);
	}
	return strbuf_detach(&label);
}

static int by_wait(const void *a, const void *b)
{
	const struct rival *left = a, *right = b;

	return descending(left->ns, right->ns) ?: strcmp(left->label, right->label);
}

void queue_measure(struct queue *queue, struct graph *graph)
{
	struct tally tally = { .queue = queue, .graph = graph };
	const struct slice *slice;
	struct rival *rival;

	queue_release(queue);
	vec_for_each(slice, &queue->loss->slices) {
		if (slice->culprit)
			add_culprit(&tally, slice->process, slice->culprit, slice->ns);
		else
			add_unknown(&tally, slice);
	}
	vec_for_each(rival, &queue->rivals)
		rival->label = label_rival(graph->window, queue->loss, rival);
	vec_sort(&queue->rivals, by_wait);
	map_release(&tally.by_name);
}

void queue_release(struct queue *queue)
{
	struct rival *rival;

	vec_for_each(rival, &queue->rivals)
		free(rival->label);
	vec_free_all(&queue->rivals);
	memset(queue->by_kind, 0, sizeof(queue->by_kind));
}

const struct rival *queue_leader(const struct queue *queue, enum rival_kind kind)
{
	const struct rival *rival;

	vec_for_each(rival, &queue->rivals)
		if (rival->kind == kind)
			break;
	return rival;
}

struct party *rival_party(const struct rival *rival)
{
	struct party *party = party_new(rival->kthread ? PARTY_KERNEL : PARTY_TASK, rival->ns,
					"%s", rival->label);

	party->process = rival->process;
	party_identify(party, rival->pid, rival->comm);
	return party;
}

struct finding *queue_finding(struct inquiry *inquiry, const char *id,
			      const struct queue *queue)
{
	const struct loss *loss = queue->loss;
	struct finding *finding = loss_finding(inquiry, id, loss);

	finding_summary(finding, "%s waited %s for a CPU, %s of the time that %s wanted one",
			loss->label, human_ns(loss->ns), human_share(loss->ns, loss->busy_ns),
			loss->count == 1 ? "it" : "they");
	return finding;
}

static void say_rivals(struct finding *finding, const struct queue *queue)
{
	const struct loss *loss = queue->loss;
	struct strbuf list = STRBUF_INIT;
	const struct rival *rival;

	vec_for_each(rival, &queue->rivals) {
		if (rival_i == RIVALS_NAMED || !reaches(rival->ns, MENTION_PERCENT / 2, loss->ns))
			break;
		list_add(&list, "%s for %s", rival->label, human_ns(rival->ns));
		if (rival->count > 1)
			strbuf_printf(&list, " (%s times)", human_count(rival->count));
	}
	if (list.length && queue->by_kind[RIVAL_UNKNOWN] < loss->ns)
		finding_evidence(finding, "the CPU was held by %s", list.text);
	strbuf_release(&list);
}

static void say_switches(struct finding *finding, const struct window *window,
			 const struct loss *loss)
{
	static const char *const causes[NR_CAUSES] = {
		[CAUSE_WAKEUP] = "at another task's wakeup",
		[CAUSE_TIMESLICE] = "at the end of a timeslice",
		[CAUSE_REALTIME] = "to a realtime task",
		[CAUSE_YIELD] = "by sched_yield",
		[CAUSE_MIGRATION] = "for a migration",
		[CAUSE_THROTTLE] = "at the end of a quota",
	};
	const struct numa_node *home = vec_at(&loss->process->usage.nodes, 0);
	struct switches switches = loss_switches(loss);
	struct strbuf list = STRBUF_INIT;

	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		if (reaches(switches.by_cause[cause], MENTION_PERCENT / 2, switches.involuntary))
			list_add(&list, "%s %s", human_share(switches.by_cause[cause],
							     switches.involuntary), causes[cause]);
	if (switches.involuntary > 1)
		finding_evidence(finding, "%s involuntary switches%s%s",
				 human_count(switches.involuntary), list.length ? ": " : "",
				 strbuf_text(&list));
	strbuf_release(&list);
	if (window->module && switches.migrations)
		finding_evidence(finding, "%s threads changed CPU %s time%s (migrations)", loss->its,
				 human_count(switches.migrations), switches.migrations == 1 ? "" : "s");
	if (loss->process->usage.nodes.count > 1)
		finding_evidence(finding, "%s of the CPU time was on NUMA node %" PRIu64 ", the rest on others",
				 human_share(home->cpu_ns, ledger_cpu_ns(&loss->process->usage.ledger)),
				 home->node);
}

/* Cites "nice of app" and the like, which compare looks for. */
static void cite_placement(struct finding *finding, const char *column, const char *comm,
			   const char *value)
{
	char *name = xasprintf("%s of %s", column, comm);

	finding_cite(finding, name, value);
	free(name);
}

void say_queue(struct finding *finding, const struct window *window, const struct queue *queue)
{
	const struct process *process = queue->loss->process;
	const char *nice = host_placement(window, process->pid, "nice");
	const char *cpus = confinement(window, process->pid);
	const struct cpu_time *node = &window->cpu_time;

	say_rivals(finding, queue);
	say_switches(finding, window, queue->loss);
	if (*nice && !streq(nice, "0")) {
		finding_evidence(finding, "it runs at nice %s", nice);
		cite_placement(finding, "nice", process->comm, nice);
	}
	if (cpus) {
		finding_evidence(finding, "its affinity allows only %s, of the CPUs %s", cpus,
				 host_fact(window, "cpus_online"));
		cite_placement(finding, "cpus", process->comm, cpus);
	}
	if (node->all_ns)
		finding_evidence(finding, "the node's %u CPU%s %s busy", window->nr_cpus,
				 window->nr_cpus == 1 ? " was" : "s were",
				 human_share(node->all_ns - node->idle_ns - node->iowait_ns,
					     node->all_ns));
}
