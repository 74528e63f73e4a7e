// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/roots/loss.h"

#define VICTIMS_NAMED 10

static int slices_by_time(const void *a, const void *b)
{
	const struct slice *left = a, *right = b;

	return descending(left->ns, right->ns) ?:
	       left->process->pid - right->process->pid ?:
	       strcmp(left->call, right->call);
}

static int victims_by_time(const void *a, const void *b)
{
	const struct victim *left = a, *right = b;

	return descending(left->ns, right->ns) ?: left->process->pid - right->process->pid;
}

static int losses_by_time(const void *a, const void *b)
{
	const struct loss *left = a, *right = b;

	return descending(left->ns, right->ns) ?: slices_by_time(left->largest, right->largest);
}

static void find_victims(struct loss *loss, struct map *by_process)
{
	struct victim *victim = NULL;
	const struct slice *slice;

	vec_for_each(slice, &loss->slices) {
		uint64_t key = hash_u64(0, (uintptr_t)slice->process);

		if (!victim || victim->process != slice->process)
			victim = map_get(by_process, key);
		if (!victim)
			victim = map_put(by_process, key,
					 vec_push(&loss->victims, xzalloc(sizeof(*victim))));
		victim->process = slice->process;
		victim->ns += slice->ns;
	}
	vec_sort(&loss->victims, victims_by_time);
}

static const struct mechanism *main_row(const struct loss *loss)
{
	const struct mechanism *best = loss->largest->row;
	struct map tried = MAP_INIT;
	const struct slice *slice, *other;
	uint64_t most_ns = 0;

	vec_for_each(slice, &loss->slices) {
		uint64_t key = hash_u64(0, (uintptr_t)slice->row), ns = 0;

		if (map_get(&tried, key))
			continue;
		map_put(&tried, key, slice);
		vec_for_each(other, &loss->slices)
			ns += other->row == slice->row ? other->ns : 0;
		if (ns > most_ns) {
			most_ns = ns;
			best = slice->row;
		}
		if (reaches(most_ns, MOSTLY_PERCENT, loss->ns))
			break;
	}
	map_release(&tried);
	return best;
}

static char *label_victims(const struct loss *loss)
{
	/* It keeps the title, the user and the job that all of them have. */
	struct process all = *loss->process;
	struct strbuf label = STRBUF_INIT;
	const struct victim *victim;
	uint64_t count = 0, ns = 0;

	if (loss->victims.count == 1)
		return xstrdup(process_label(loss->process));
	vec_for_each(victim, &loss->victims) {
		all.title = streq(all.title, victim->process->title) ? all.title : "";
		all.user = streq(all.user, victim->process->user) ? all.user : "";
		all.job = streq(all.job, victim->process->job) ? all.job : "";
		if (streq(victim->process->comm, loss->process->comm)) {
			count += victim->process->count;
			ns += victim->ns;
		}
	}
	if (ns == loss->ns)
		strbuf_printf(&label, "%s %s processes", human_count(count), all.comm);
	else
		strbuf_printf(&label, "%s processes (%s and others)", human_count(loss->count),
			      all.comm);
	process_details(&label, &all);
	return strbuf_detach(&label);
}

static void clear_sums(struct loss *loss)
{
	struct vec slices = loss->slices;

	vec_free_all(&loss->victims);
	free(loss->label);
	*loss = (struct loss){ .slices = slices };
}

static void sum_up(struct graph *graph, struct loss *loss)
{
	struct map by_process = MAP_INIT;
	struct victim *victim;
	const struct slice *slice;

	clear_sums(loss);
	if (!loss->slices.count)
		return;
	find_victims(loss, &by_process);
	map_release(&by_process);
	vec_sort(&loss->slices, slices_by_time);
	vec_for_each(slice, &loss->slices) {
		loss->ns += slice->ns;
		loss->asleep_ns += slice->wait ? slice->ns : 0;
		loss->working_ns += is_idle(slice) ? slice->ns : 0;
	}
	vec_for_each(victim, &loss->victims) {
		const struct process *process = victim->process;

		loss->process = loss->process ?: process;
		loss->count += process->count;
		loss->nr_threads += process->nr_threads;
		loss->cpu_ns += ledger_cpu_ns(&process->usage.ledger);
		loss->busy_ns += ledger_busy_ns(&process->usage.ledger);
		victim->vertex = vertex_of(graph, process);
		loss->working_ns += victim->vertex->working_ns;
	}
	loss->largest = loss->slices.items[0];
	loss->row = main_row(loss);
	loss->label = label_victims(loss);
	loss->its = loss->count == 1 ? "its" : "their";
}

static void loss_free(struct loss *loss)
{
	clear_sums(loss);
	vec_release(&loss->slices);
	free(loss);
}

struct vec losses_by(struct graph *graph, const struct vec *slices,
		     slice_key *key_of, uint64_t least_ns)
{
	struct vec all = VEC_INIT, losses = VEC_INIT;
	struct map by_key = MAP_INIT;
	const struct slice *slice;
	struct loss *loss;

	vec_for_each(slice, slices) {
		uint64_t key = key_of(graph, slice);

		if (!key)
			continue;
		loss = map_get(&by_key, key) ?:
		       map_put(&by_key, key, vec_push(&all, xzalloc(sizeof(*loss))));
		vec_push(&loss->slices, slice);
		loss->ns += slice->ns;
		loss->row = slice->row;
	}
	vec_for_each(loss, &all) {
		if (loss->ns >= least_ns || loss->row->at_any_cost)
			sum_up(graph, vec_push(&losses, loss));
		else
			loss_free(loss);
	}
	vec_release(&all);
	map_release(&by_key);
	vec_sort(&losses, losses_by_time);
	return losses;
}

void losses_release(struct vec *losses)
{
	struct loss *loss;

	vec_for_each(loss, losses)
		loss_free(loss);
	vec_release(losses);
}

/* Like processes that hardly lost anything would only dilute the share. */
void loss_narrow(struct graph *graph, struct loss *loss, slice_test *test,
		 unsigned int percent)
{
	struct map spared = MAP_INIT;
	const struct victim *victim;
	struct slice *slice;
	size_t kept = 0;

	vec_for_each(victim, &loss->victims) {
		const struct process *process = victim->process;
		uint64_t whole_ns = loss->largest->when == ON_CPU ?
				    ledger_cpu_ns(&process->usage.ledger) :
				    victim->vertex->working_ns;

		if (victim_i && percent && victim->ns < STALL_NS &&
		    !reaches(victim->ns, percent, whole_ns))
			map_put(&spared, hash_u64(0, (uintptr_t)process), process);
	}
	vec_for_each(slice, &loss->slices)
		if (!map_get(&spared, hash_u64(0, (uintptr_t)slice->process)) &&
		    (!test || test(graph, slice)))
			loss->slices.items[kept++] = slice;
	map_release(&spared);
	if (kept < loss->slices.count) {
		loss->slices.count = kept;
		sum_up(graph, loss);
	}
}

struct row_key {
	const struct mechanism *row;
	uint64_t key;
	bool vague;			/* its id does not tell the cause */
};

/*
 * Rows that share an id are one cause. The ids of general.c say too little for
 * that, so there the words tell causes apart, and for sockets the server. All
 * that waits for a disk is one cause.
 */
static const struct row_key *key_of_row(const struct mechanism *row)
{
	/* Rows never change, so their keys are kept for as long as the program runs. */
	static struct row_key known[256];
	struct row_key *entry = &known[hash_u64(0, (uintptr_t)row) % ARRAY_SIZE(known)];

	if (entry->row == row)
		return entry;
	entry->row = row;
	entry->key = hash_text(row->observation, row->id);
	entry->vague = patterns_match("blocked system-time lock connect slow-reader kernel-thread idle",
				      row->id) && !(row->when == ASLEEP && row->shows & SHOW_DISK);
	if (entry->vague)
		entry->key = hash_u64(hash_text(entry->key, row->words ?: ""), row->min_percent);
	return entry;
}

uint64_t by_cause(struct graph *graph __maybe_unused, const struct slice *slice)
{
	const struct row_key *entry = key_of_row(slice->row);
	const struct wait_row *wait = slice->wait;
	uint64_t key = entry->key;

	if (!wait || !entry->vague)
		return key;
	key = hash_u64(key, slice->kind);
	if (slice->kind == WAIT_LOCK)
		return hash_text(key, wait_on(wait, "futex") ? "" : wait->target);
	if (wait_on_socket(wait) && (slice->kind != WAIT_ROOM ||
				     wait_port(wait) < FIRST_CLIENT_PORT))
		return hash_text(key, wait->target);
	return key;
}

uint64_t by_cause_and_work(struct graph *graph, const struct slice *slice)
{
	return slice->finding ? 0 : hash_u64(by_cause(graph, slice),
					     (uintptr_t)work_of(graph, slice->process));
}

uint64_t floor_ns(const struct inquiry *inquiry, unsigned int percent,
		  uint64_t least_ns)
{
	const struct window *window = inquiry->window;

	if (inquiry->insist)
		return window->scope == SCOPE_NODE ? window->ns / 100 * FLOOR_PERCENT : 1;
	/* A job may have had only a small part of the window. */
	if (window->scope == SCOPE_CHOSEN && window->total.ledger.wall_ns < window->ns)
		return max_u64(least_ns, window->total.ledger.wall_ns / 100 * percent);
	return max_u64(least_ns, window->ns / 100 * percent);
}

struct call loss_call(const struct loss *loss, const char *name)
{
	struct call sum = { .name = name };
	const struct victim *victim;

	vec_for_each(victim, &loss->victims) {
		const struct usage *usage = &victim->process->usage;
		const struct call *call = usage_call(usage, name);

		if (streq(name, "page_fault")) {
			sum.count += usage->faults.minor + usage->faults.major +
				     usage->faults.unfinished;
			sum.cpu_ns += usage->ledger.ns[STATE_FAULT];
		} else if (call) {
			sum.count += call->count;
			sum.errors += call->errors;
			sum.bytes += call->bytes;
			sum.cpu_ns += call->cpu_ns;
			sum.sampled_ns += call->sampled_ns;
			sum.blocked_ns += call->blocked_ns;
		}
	}
	return sum;
}

uint64_t loss_waits(const struct loss *loss)
{
	const struct slice *slice;
	uint64_t count = 0;

	vec_for_each(slice, &loss->slices)
		count += slice->wait ? slice->wait->count : 0;
	return count;
}

struct episodes loss_ticks(const struct loss *loss)
{
	struct episodes ticks = { 0, 0 };
	const struct slice *slice;

	vec_for_each(slice, &loss->slices) {
		if (is_tick(slice)) {
			ticks.count += slice->wait->count;
			ticks.ns += slice->ns;
		}
	}
	return ticks;
}

struct switches loss_switches(const struct loss *loss)
{
	struct switches sum = { .voluntary = 0 };
	const struct victim *victim;

	vec_for_each(victim, &loss->victims) {
		const struct switches *switches = &victim->process->usage.switches;

		sum.voluntary += switches->voluntary;
		sum.involuntary += switches->involuntary;
		sum.migrations += switches->migrations;
		for (enum cause cause = 0; cause < NR_CAUSES; cause++)
			sum.by_cause[cause] += switches->by_cause[cause];
	}
	return sum;
}

/* The one candidate that may have a majority is found in a single pass. */
struct finding *loss_owner(const struct loss *loss)
{
	struct finding *candidate = NULL;
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices) {
		if (slice->finding == candidate) {
			ns += slice->ns;
		} else if (slice->ns > ns) {
			candidate = slice->finding;
			ns = slice->ns - ns;
		} else {
			ns -= slice->ns;
		}
	}
	ns = 0;
	vec_for_each(slice, &loss->slices)
		ns += slice->finding == candidate ? slice->ns : 0;
	return reaches(ns, MOSTLY_PERCENT, loss->ns) ? candidate : NULL;
}

static bool is_victim(const struct finding *finding, const struct process *process)
{
	const struct party *party;

	vec_for_each(party, &finding->victims)
		if (party->process == process)
			return true;
	return false;
}

void loss_join(struct finding *finding, const struct loss *loss)
{
	const struct victim *victim;
	struct slice *slice;

	vec_for_each(slice, &loss->slices)
		slice->finding = slice->finding ?: finding;
	vec_for_each(victim, &loss->victims)
		if (victim_i < VICTIMS_NAMED && !is_victim(finding, victim->process))
			finding_victim(finding, party_of_process(victim->process, victim->ns));
}

uint64_t loss_sampled_ns(const struct loss *loss)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices) {
		const struct call *call = usage_call(&slice->process->usage, slice->call);

		if (call && slice->when == ON_CPU)
			ns += scale_u64(slice->ns, call->sampled_ns, call->cpu_ns);
	}
	return ns;
}

struct finding *loss_finding(struct inquiry *inquiry, const char *id,
			     const struct loss *loss)
{
	struct finding *finding = finding_new(inquiry, id, NULL, loss->ns);

	finding->process = loss->process;
	finding->sampled_ns = loss_sampled_ns(loss);
	finding->working_ns = loss->working_ns;
	finding->observation = inquiry->insist;
	loss_join(finding, loss);
	finding_link(finding, "", loss_party(loss));
	return finding;
}

struct party *loss_party(const struct loss *loss)
{
	struct party *party = party_of_process(loss->process, loss->ns);

	free(party->name);
	party->name = xstrdup(loss->label);
	return party;
}

void finding_root(struct finding *finding, const char *via, struct party *root)
{
	finding_link(finding, via, party_copy(root));
	finding_blame(finding, root);
}
