// SPDX-License-Identifier: GPL-2.0
/* Which processes are one program or one job, and who is a stranger to whom. */
#include "findings/graph/servants.h"

/* One program in two jobs is two, whose processes are strangers to each other. */
static uint64_t program_key(const struct process *beside, unsigned int uid, const char *comm)
{
	return hash_text(hash_text(hash_u64(beside->in_scope, uid), process_job(beside)), comm);
}

static struct program *find(const struct graph *graph, const struct process *beside,
			    unsigned int uid, const char *comm)
{
	return map_get(&graph->programs, program_key(beside, uid, comm));
}

static struct program *find_or_add(struct graph *graph, struct map *map, uint64_t key)
{
	struct program *program = map_get(map, key);

	if (!program) {
		program = vec_push(&graph->all_programs, xzalloc(sizeof(*program)));
		program->work = map_put(map, key, program);
	}
	return program;
}

/* The fewest calls that it stands for, those that were only sampled included. */
static uint64_t least_count(const struct call *call)
{
	return call->count + call->sampled_ns / SLOW_SOCKET_CALL_NS;
}

/*
 * A server that uses read and write, and is too busy to sleep, shows its sockets
 * only in the samples. These tell what share of such calls to count.
 */
static uint64_t sampled_socket_calls(const struct usage *usage)
{
	const struct call_target *target;
	uint64_t count = 0;

	vec_for_each(target, &usage->targets) {
		const struct call *call = usage_call(usage, target->call);

		if (call && call->cpu_ns && patterns_match("tcp udp unix", target->target_kind) &&
		    patterns_match("read* write*", call->name))
			count += scale_u64(least_count(call), min_u64(target->cpu_ns, call->cpu_ns),
					   call->cpu_ns);
	}
	return count;
}

static void add_process(struct program *program, const struct process *process)
{
	const struct wait_row *wait;
	const struct call *call;

	vec_push(&program->processes, process);
	ledger_add(&program->ledger, &process->usage.ledger);
	program->starts += process->started ? process->count + process->nr_execed : 0;
	program->nr_threads += process->nr_threads;
	program->sleeps += process->usage.switches.voluntary;
	if (!process->usage.calls.count)
		return;
	vec_for_each(call, &process->usage.calls)
		if (starts_with(call->name, "send") || starts_with(call->name, "recv") ||
		    starts_with(call->name, "accept") || streq(call->name, "connect"))
			program->socket_calls += least_count(call);
	vec_for_each(wait, &process->usage.waits)
		if (wait_on_socket(wait) || streq(wait->waker, "net_rx"))
			program->socket_calls += wait->count;
	program->socket_calls += sampled_socket_calls(&process->usage);
}

static void join_job(struct graph *graph, struct program *program)
{
	const struct process *first = program->processes.items[0], *process;

	program->work = find_or_add(graph, &graph->jobs,
				    program_key(first, first->uid, ""));
	program->work->is_job = true;
	vec_for_each(process, &program->processes)
		add_process(program->work, process);
}

/* A parent that does much work of its own, as a JVM may, stands alone. */
static void add_parent(struct graph *graph, const struct process *child)
{
	struct program *own = find(graph, child, child->uid, child->comm);
	struct program *parent = find(graph, child, child->uid, child->parent);

	if (own->passing && parent && !parent->work->is_job &&
	    ledger_cpu_ns(&parent->ledger) < ledger_cpu_ns(&own->work->ledger))
		join_job(graph, parent);
}

static void find_programs(struct graph *graph)
{
	const struct window *window = graph->window;
	const struct process *process;
	struct program *program;

	vec_for_each(process, &window->everyone)
		add_process(find_or_add(graph, &graph->programs,
					program_key(process, process->uid, process->comm)),
			    process);
	vec_for_each(program, &graph->all_programs) {
		process = program->processes.items[0];
		program->passing = !program->is_job && !process->kthread &&
			!is_observer(process->comm) && program->starts >= PASSING_PROCESSES &&
			program->ledger.wall_ns / (program->nr_threads ?: 1) < window->ns / 2;
		if (program->passing)
			join_job(graph, program);
	}
	vec_for_each(process, &window->everyone)
		add_parent(graph, process);
}

const struct program *program_of(struct graph *graph, const struct process *process)
{
	if (!graph->all_programs.count)
		find_programs(graph);
	if (process != graph->latest_process) {
		graph->latest_process = process;
		graph->latest_program = find(graph, process, process->uid, process->comm);
	}
	return graph->latest_program;
}

const struct program *work_of(struct graph *graph, const struct process *process)
{
	return program_of(graph, process)->work;
}

void programs_release(struct graph *graph)
{
	struct program *program;

	vec_for_each(program, &graph->all_programs)
		vec_release(&program->processes);
	vec_free_all(&graph->all_programs);
	map_release(&graph->programs);
	map_release(&graph->jobs);
}

bool has_traffic(const struct graph *graph, const struct program *program)
{
	return per_second(graph->window, program->socket_calls) >= TRAFFIC_PER_SECOND;
}

/* Until it is busy enough to be a flood, ksoftirqd serves those who use the network. */
static bool carries_traffic(const struct graph *graph, const struct process *kthread)
{
	return kthread && starts_with(kthread->comm, "ksoftirqd") &&
	       !reaches(ledger_cpu_ns(&kthread->usage.ledger), KTHREAD_PERCENT, graph->window->ns);
}

/*
 * The tables do not pair the ends of a connection, and a request may pass through
 * several programs. So any two that are busy with sockets count as partners.
 */
enum rival_kind rival_of(struct graph *graph, const struct process *victim,
			 const struct culprit *culprit)
{
	const struct program *own = work_of(graph, victim), *other;
	const struct process *holder;

	if (!culprit || !*culprit->kind)
		return RIVAL_UNKNOWN;
	if (streq(culprit->kind, "idle"))
		return RIVAL_IDLE;
	if (is_observer(culprit->comm))
		return RIVAL_OBSERVER;
	if (culprit->pid && culprit->pid == (uint64_t)victim->pid)
		return RIVAL_SELF;

	holder = window_culprit(graph->window, culprit);
	if (holder && holder->kthread && work_served_by(graph, holder) == own)
		return RIVAL_PARTNER;
	if (streq(culprit->kind, "kthread"))
		return carries_traffic(graph, holder) && has_traffic(graph, own) ?
		       RIVAL_PARTNER : RIVAL_STRANGER;
	/* A merged row has no process, but it has the name and the owner. */
	other = holder ? program_of(graph, holder) :
			 find(graph, victim, culprit->uid, culprit->comm);
	if (!other)
		return RIVAL_STRANGER;
	holder = other->processes.items[0];
	if (other->work == own || (graph->window->scope == SCOPE_RUN && holder->in_scope))
		return RIVAL_OWN;
	/* A brief command works for whoever started it. */
	if (program_of(graph, victim)->passing && holder->uid == victim->uid &&
	    streq(holder->comm, victim->parent))
		return RIVAL_OWN;
	return has_traffic(graph, own) && has_traffic(graph, other->work) ?
	       RIVAL_PARTNER : RIVAL_STRANGER;
}
