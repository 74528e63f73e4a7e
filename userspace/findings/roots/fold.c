// SPDX-License-Identifier: GPL-2.0
#include "findings/roots/fold.h"
#include "findings/words/words.h"

static bool has_victim(const struct finding *finding, const struct process *process)
{
	const struct party *party;

	vec_for_each(party, &finding->victims)
		if (party->process == process)
			return true;
	return false;
}

/* Gives the slices of @symptom to @root, and frees it. */
static void dissolve(struct inquiry *inquiry, struct finding *root, struct finding *symptom)
{
	const struct vertex *vertex;
	struct finding *finding;
	struct slice *slice;
	size_t kept = 0;

	vec_for_each(vertex, &inquiry->graph->all_vertices)
		vec_for_each(slice, &vertex->slices)
			if (slice->finding == symptom)
				slice->finding = root;
	vec_for_each(finding, &inquiry->findings)
		if (finding != symptom)
			inquiry->findings.items[kept++] = finding;
	inquiry->findings.count = kept;
	finding_free(symptom);
}

/*
 * Takes the slices of @process that pass @test, and returns their time. A finding on
 * @process that consists mostly of those, and blames no task, is dissolved.
 */
static uint64_t fold_slices(struct inquiry *inquiry, struct finding *root,
			    const struct process *process, slice_test *test)
{
	struct graph *graph = inquiry->graph;
	const struct vec *slices = &vertex_of(graph, process)->slices;
	struct slice *slice, *other;
	uint64_t ns = 0;

	vec_for_each(slice, slices)
		if (slice->finding != root && test(graph, slice))
			ns += slice->ns;
	vec_for_each(slice, slices) {
		struct finding *owner = slice->finding;
		uint64_t passed_ns = 0, owned_ns = 0;

		if (!owner || owner == root || !test(graph, slice))
			continue;
		vec_for_each(other, slices) {
			owned_ns += other->finding == owner && other->when == slice->when ? other->ns : 0;
			passed_ns += other->finding == owner && test(graph, other) ? other->ns : 0;
		}
		if (owner->process && program_of(graph, owner->process) == program_of(graph, process) &&
		    patterns_match("major-faults direct-reclaim system-time kernel-thread", owner->id) &&
		    reaches(passed_ns, MOSTLY_PERCENT, owned_ns) &&
		    !(owner->culprit && owner->culprit->kind == PARTY_TASK))
			dissolve(inquiry, root, owner);
		else
			ns -= slice->ns;
	}
	take_symptoms(inquiry, root, process, test);
	return ns;
}

/* Takes the findings on waits for a CPU that @holder held. Returns whether there were any. */
static bool fold_queues(struct inquiry *inquiry, struct finding *root, const struct process *holder)
{
	struct graph *graph = inquiry->graph;
	bool found = false;

	for (size_t i = inquiry->findings.count; i--;) {
		struct finding *queue = inquiry->findings.items[i];
		const struct party *first = vec_at(&queue->chain, 0), *victim;

		if (!streq(queue->id, "preempted") || !queue->culprit || !queue->culprit->process ||
		    program_of(graph, queue->culprit->process) != program_of(graph, holder))
			continue;
		finding_evidence(root, "%s also waited %s for a CPU, %s of it behind %s", first->name,
				 human_ns(queue->ns), human_share(queue->culprit->ns, queue->ns),
				 queue->culprit->name);
		vec_for_each(victim, &queue->victims)
			if (!has_victim(root, victim->process))
				finding_victim(root, party_copy(victim));
		dissolve(inquiry, root, queue);
		found = true;
	}
	return found;
}

/* In the kernel for no known cause, in a call that also sleeps for a disk. */
static bool is_io_work(struct graph *graph, const struct slice *slice)
{
	const struct slice *wait;

	if (slice->when != ON_CPU || !is_general(slice->row) || !*slice->call)
		return false;
	vec_for_each(wait, &vertex_of(graph, slice->process)->slices)
		if (streq(wait->call, slice->call) && is_for_disk(graph, wait))
			return true;
	return false;
}

void fold_io_work(struct inquiry *inquiry, struct finding *root, const struct program *user)
{
	const struct process *first = user->processes.items[0], *process;
	uint64_t ns = 0;

	vec_for_each(process, &user->processes)
		ns += time_in(inquiry->graph, process, is_io_work);
	if (ns < FLOOR_NS || !reaches(ns, MOSTLY_PERCENT, ledger_cpu_ns(&user->ledger)))
		return;
	vec_for_each(process, &user->processes)
		fold_slices(inquiry, root, process, is_io_work);
	finding_evidence(root, "%s also spent %s, %s of its CPU time, in the calls that do that I/O",
			 first->comm, human_ns(ns), human_share(ns, ledger_cpu_ns(&user->ledger)));
	if (!fold_queues(inquiry, root, first))
		return;
	finding_summary(root, ", and held the CPU with that work too");
	if (!*root->command)
		finding_advice(root, "Neither ionice nor another disk gives the CPU back; nice does.");
}

bool has_major_faults(const struct process *process)
{
	const struct faults *faults = &process->usage.faults;

	return faults->major &&
	       reaches(faults->major, MAJOR_FAULT_PERCENT, faults->major + faults->minor);
}

bool is_paging_work(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->when == ON_CPU &&
	       (streq(slice->row->id, "major-faults") ||
		(is_general(slice->row) && streq(slice->call, "page_fault") &&
		 has_major_faults(slice->process)));
}

static bool is_paging_wait(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->wait && streq(slice->row->id, "major-faults");
}

static bool is_reclaim(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return streq(slice->row->id, "direct-reclaim");
}

/* A page that comes back needs room. Reclaim that costs more than that is a cause of its own. */
static void fold_reclaim(struct inquiry *inquiry, struct finding *root)
{
	uint64_t ns = time_in(inquiry->graph, root->process, is_reclaim);

	if (ns < FLOOR_NS || ns > root->ns)
		return;
	fold_slices(inquiry, root, root->process, is_reclaim);
	finding_evidence(root, "it spent a further %s reclaiming memory to make room", human_ns(ns));
}

/* With memory short, kswapd makes room for each page that comes back. */
static void fold_kswapd(struct inquiry *inquiry, struct finding *root)
{
	const struct process *process;

	vec_for_each(process, &inquiry->window->everyone) {
		uint64_t ns;

		if (!process->kthread || !starts_with(process->comm, "kswapd"))
			continue;
		ns = fold_slices(inquiry, root, process, is_running);
		if (ns >= FLOOR_NS)
			finding_evidence(root, "the kernel's %s ran for %s to make room",
					 process_label(process), human_ns(ns));
		fold_queues(inquiry, root, process);
	}
}

static void fold_paging(struct inquiry *inquiry, struct finding *root)
{
	uint64_t work_ns = 0, wait_ns = 0;
	const struct process *process;

	vec_for_each(process, &program_of(inquiry->graph, root->process)->processes) {
		work_ns += fold_slices(inquiry, root, process, is_paging_work);
		wait_ns += fold_slices(inquiry, root, process, is_paging_wait);
	}
	if (work_ns >= FLOOR_NS)
		finding_evidence(root, "page faults took a further %s of CPU time", human_ns(work_ns));
	if (wait_ns >= FLOOR_NS)
		finding_evidence(root, "it also waited %s for those pages", human_ns(wait_ns));
	if (!memory_is_short(inquiry->window))
		return;
	fold_reclaim(inquiry, root);
	fold_kswapd(inquiry, root);
}

/* The largest finding on major faults that is not in @done, or NULL. */
static struct finding *next_paging(const struct inquiry *inquiry, const struct map *done)
{
	struct finding *finding, *best = NULL;

	vec_for_each(finding, &inquiry->findings)
		if (streq(finding->id, "major-faults") && !finding->observation &&
		    !map_get(done, hash_u64(0, (uintptr_t)finding)) &&
		    (!best || finding->ns > best->ns))
			best = finding;
	return best;
}

void paging_rule(struct inquiry *inquiry)
{
	struct map done = MAP_INIT;
	struct finding *root;

	while ((root = next_paging(inquiry, &done))) {
		map_put(&done, hash_u64(0, (uintptr_t)root), root);
		fold_paging(inquiry, root);
	}
	map_release(&done);
}
