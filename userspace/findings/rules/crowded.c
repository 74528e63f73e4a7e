// SPDX-License-Identifier: GPL-2.0
/*
 * When two jobs share a node, the balancer often gives each some CPUs of its
 * own. A job's threads then queue only behind one another, and the real culprit
 * never holds a CPU that they wait for.
 */
#include <stdlib.h>

#include "findings/rules/queue.h"

#define LISTED_NEIGHBOURS 3

/* The processes of one owner and name that are no part of the job. */
struct neighbour {
	const char *comm;
	uint64_t uid, pid;		/* the pid is 0 if there are several */
	uint64_t cpu_ns;
};

struct crowd {
	struct map by_name;
	struct vec neighbours;
	uint64_t cpu_ns;
};

static void crowd_add(struct crowd *crowd, const char *comm, uint64_t uid,
		      uint64_t pid, uint64_t cpu_ns)
{
	uint64_t key = hash_text(uid, comm);
	struct neighbour *neighbour = map_get(&crowd->by_name, key);

	if (!cpu_ns || is_observer(comm))
		return;
	if (!neighbour) {
		neighbour = vec_push(&crowd->neighbours, xzalloc(sizeof(*neighbour)));
		*neighbour = (struct neighbour) { comm, uid, pid, 0 };
		map_put(&crowd->by_name, key, neighbour);
	}
	if (neighbour->pid != pid)
		neighbour->pid = 0;
	neighbour->cpu_ns += cpu_ns;
	crowd->cpu_ns += cpu_ns;
}

/* What those that the user may not see in the tables used from point to point. */
static void add_hidden(struct crowd *crowd, const struct window *window)
{
	struct map latest = MAP_INIT;
	struct vec readings = VEC_INIT;
	const struct point *point;

	vec_for_each(point, &window->points) {
		const struct table *table = snapshot_table(point->facts, "neighbours");

		table_for_each(row, table) {
			uint64_t pid = table_u64(table, row, "pid");
			uint64_t key = hash_u64(pid, table_u64(table, row, "start_ticks"));
			uint64_t cpu_ns = table_u64(table, row, "cpu_ns");
			uint64_t *before = map_get(&latest, key);

			if (!before)
				before = map_put(&latest, key,
						 vec_push(&readings, xzalloc(sizeof(*before))));
			if (point_i)
				crowd_add(crowd, table_text(table, row, "comm"),
					  table_u64(table, row, "uid"), pid,
					  sub_u64(cpu_ns, *before));
			*before = cpu_ns;
		}
	}
	map_release(&latest);
	vec_free_all(&readings);
}

static int by_cpu_time(const void *a, const void *b)
{
	const struct neighbour *left = a, *right = b;

	return descending(left->cpu_ns, right->cpu_ns) ?:
	       strcmp(left->comm, right->comm);
}

/* Facts are taken a little before a command starts, and after it ends. */
static void fit_window(struct crowd *crowd, const struct window *window)
{
	uint64_t left_ns = sub_u64(window->nr_cpus * window->ns,
				   ledger_cpu_ns(&window->total.ledger));
	struct neighbour *neighbour;

	if (window->scope != SCOPE_RUN || crowd->cpu_ns <= left_ns)
		return;
	vec_for_each(neighbour, &crowd->neighbours)
		neighbour->cpu_ns = scale_u64(neighbour->cpu_ns, left_ns, crowd->cpu_ns);
	crowd->cpu_ns = left_ns;
}

/* On a whole node, only its owner tells one job from another for certain. */
static struct crowd crowd_around(struct graph *graph, const struct process *victim)
{
	bool serves = has_traffic(graph, work_of(graph, victim));
	const struct window *window = graph->window;
	struct crowd crowd = { .cpu_ns = 0 };
	const struct process *process;

	vec_for_each(process, &window->everyone)
		if (process->kind != PROCESS_REST && !process->self && !process->kthread &&
		    !(serves && has_traffic(graph, work_of(graph, process))) &&
		    (window->scope == SCOPE_NODE ? process->uid != victim->uid :
						   !process->in_scope))
			crowd_add(&crowd, process->comm, process->uid, process->pid,
				  ledger_cpu_ns(&process->usage.ledger));
	add_hidden(&crowd, window);
	fit_window(&crowd, window);
	vec_sort(&crowd.neighbours, by_cpu_time);
	return crowd;
}

static void add_label(struct strbuf *out, const struct window *window,
		      const struct neighbour *neighbour)
{
	strbuf_puts(out, neighbour->comm);
	if (neighbour->pid)
		strbuf_printf(out, " (%" PRIu64 ")", neighbour->pid);
	else
		strbuf_puts(out, " processes");
	strbuf_printf(out, " of %s", user_label(window, neighbour->uid));
}

static void say_neighbours(struct finding *finding, const struct window *window,
			   const struct loss *loss, const struct crowd *crowd)
{
	const struct neighbour *neighbour;
	struct strbuf text = STRBUF_INIT;

	vec_for_each(neighbour, &crowd->neighbours) {
		if (neighbour_i == LISTED_NEIGHBOURS ||
		    (neighbour_i && !reaches(neighbour->cpu_ns, MENTION_PERCENT, crowd->cpu_ns)))
			break;
		strbuf_puts(&text, neighbour_i ? ", " : "");
		add_label(&text, window, neighbour);
		strbuf_printf(&text, " for %s", human_ns(neighbour->cpu_ns));
	}
	finding_evidence(finding, "the scheduler left other CPUs to %s, so %s threads shared the rest",
			 text.text, loss->its);
	strbuf_release(&text);
}

static void report(struct inquiry *inquiry, const struct queue *queue,
		   const struct crowd *crowd)
{
	struct finding *finding = queue_finding(inquiry, "preempted", queue);
	const struct neighbour *first = crowd->neighbours.items[0];
	const struct window *window = inquiry->window;
	const struct loss *loss = queue->loss;
	struct strbuf label = STRBUF_INIT;
	struct party *party;

	add_label(&label, window, first);
	finding_summary(finding, "; %s held the CPUs that were missing", label.text);
	party = party_new(PARTY_TASK, min_u64(first->cpu_ns, loss->ns), "%s", label.text);
	party->process = window_process(window, 0, first->pid);
	party_identify(party, first->pid, first->comm);
	finding_root(finding, "a CPU", party);
	strbuf_release(&label);
	say_neighbours(finding, window, loss, crowd);
	say_queue(finding, window, queue);
	finding_advice(finding, "Run the two at different times, or with no more threads between them than there are CPUs, or give %s a lower priority (nice, or a cgroup's CPU share).",
		       first->comm);
	if (window->own_view && first->uid != loss->process->uid)
		finding_advice(finding, "It is another user's, so show this to its owner or the admin.");
}

/* The job would have had those CPUs: it may use them, and none stood idle. */
bool explain_crowding(struct inquiry *inquiry, const struct queue *queue)
{
	const struct window *window = inquiry->window;
	uint64_t idle_ns = window->cpu_time.idle_ns + window->cpu_time.iowait_ns;
	const struct loss *loss = queue->loss;
	const struct neighbour *first;
	struct crowd crowd;
	bool crowded;

	if (!reaches(queue_own_ns(queue), OWN_PART_PERCENT, loss->ns) || window->nr_cpus == 1 ||
	    confinement(window, loss->process->pid) || *host_fact(window, "cpus_isolated") ||
	    reaches(idle_ns, MOSTLY_PERCENT, loss->ns))
		return false;
	crowd = crowd_around(inquiry->graph, loss->process);
	first = vec_at(&crowd.neighbours, 0);
	crowded = first && reaches(first->cpu_ns, MOSTLY_PERCENT, loss->ns) &&
		  reaches(first->cpu_ns, MOSTLY_PERCENT, window->ns);
	if (crowded)
		report(inquiry, queue, &crowd);
	map_release(&crowd.by_name);
	vec_free_all(&crowd.neighbours);
	return crowded;
}
