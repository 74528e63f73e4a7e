// SPDX-License-Identifier: GPL-2.0
/*
 * Java threads that queue for a monitor. To the kernel they look like an idle
 * pool. Here a thread dump tells which of them wanted to go on, unless the JVM
 * itself was read (java_locks.c).
 */
#include "findings/inquiry.h"
#include "model/java.h"

struct queue {
	const struct process *process;
	size_t row;			/* of one of its threads in the dump */
	uint64_t count, blocked_ns, wall_ns;
};

/* The holder is to blame; the monitor itself, if the dump shows none. */
static void name_parties(struct finding *finding, const char *monitor,
			 const struct thread *holder)
{
	const struct process *process = finding->process;
	uint64_t ns = finding->ns;

	finding_blame(finding, holder ? party_of_thread(process, holder, ns) :
		      party_new(PARTY_LOCK, ns, "the monitor of a %s", monitor));
	finding_link(finding, "", party_of_process(process, ns));
	finding_link(finding, "a monitor", party_copy(finding->culprit));
}

static void explain(struct inquiry *inquiry, const struct table *dump,
		    const struct map *threads, const struct queue *queue)
{
	uint64_t owner = table_u64(dump, queue->row, "owner");
	size_t row = table_find_u64(dump, "tid", owner);
	struct finding *finding = finding_new(inquiry, "java-monitor",
					      queue->process, queue->blocked_ns);

	finding->working_ns = queue->wall_ns;
	name_parties(finding, table_text(dump, queue->row, "monitor"),
		     owner ? map_get(threads, owner) : NULL);
	finding_summary(finding,
			"%s had %s threads queued for the monitor of a %s; they slept for %s, %s of their time",
			process_label(queue->process), human_count(queue->count),
			table_text(dump, queue->row, "monitor"),
			human_ns(queue->blocked_ns),
			human_share(queue->blocked_ns, queue->wall_ns));
	finding_evidence(finding, "in the thread dump, %s was blocked at %s",
			 table_text(dump, queue->row, "name"),
			 table_text(dump, queue->row, "frame"));
	if (row != TABLE_NO_ROW)
		finding_evidence(finding, "%s held it, and was %s at %s",
				 table_text(dump, row, "name"),
				 table_text(dump, row, "state"),
				 table_text(dump, row, "frame"));
	finding_advice(finding,
		       "A dump shows one moment. If that is typical, the program must do less inside that synchronized code.");
	if (!inquiry->window->user_stacks) {
		finding_advice(finding, "This watches the monitor and its holder all the time, and does not pause the JVM:");
		finding_command(finding, "taskwhy report --user-stacks -p %d", queue->process->pid);
	}
}

static void join_queue(struct queue *queue, const struct thread *thread)
{
	const struct call *futex = usage_call(&thread->usage, "futex");

	queue->count++;
	queue->blocked_ns += futex ? futex->blocked_ns : 0;
	queue->wall_ns += thread->usage.ledger.wall_ns;
}

/* Both by tid. */
static void index_threads(const struct inquiry *inquiry, struct map *threads,
			  struct map *processes)
{
	const struct process *process;
	const struct thread *thread;

	vec_for_each(process, &inquiry->processes) {
		vec_for_each(thread, &process->threads) {
			map_put(threads, thread->tid, thread);
			map_put(processes, thread->tid, process);
		}
	}
}

void monitor_rule(struct inquiry *inquiry)
{
	const struct table *dump = snapshot_table(inquiry->window->given,
						  "javathreads");
	struct map threads = MAP_INIT, processes = MAP_INIT, by_class = MAP_INIT;
	struct vec queues = VEC_INIT;
	struct queue *queue;

	if (!dump)
		return;
	index_threads(inquiry, &threads, &processes);
	table_for_each(row, dump) {
		const char *monitor = table_text(dump, row, "monitor");
		uint64_t tid = table_u64(dump, row, "tid"), key;
		const struct process *process = map_get(&processes, tid);

		if (!*monitor || !process || java_was_read(inquiry->window, process->pid))
			continue;
		key = hash_text(process->pid, monitor);
		queue = map_get(&by_class, key);
		if (!queue) {
			queue = vec_push(&queues, xzalloc(sizeof(*queue)));
			map_put(&by_class, key, queue);
			queue->process = process;
			queue->row = row;
		}
		join_queue(queue, map_get(&threads, tid));
	}
	vec_for_each(queue, &queues)
		if (queue->count >= MONITOR_THREADS &&
		    queue->blocked_ns >= FLOOR_NS &&
		    reaches(queue->blocked_ns, LOSS_PERCENT, queue->wall_ns))
			explain(inquiry, dump, &threads, queue);
	vec_free_all(&queues);
	map_release(&by_class);
	map_release(&threads);
	map_release(&processes);
}
