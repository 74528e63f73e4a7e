// SPDX-License-Identifier: GPL-2.0
/*
 * Merges exited processes into a group for each program, and exited threads
 * into one row, so that a window stays small and reads well.
 */
#include <stdlib.h>

#include "model/builder.h"

/* This many exited processes of one program become a group. */
#define GROUP_SIZE		8
/* When there are twice as many, the least active are merged down to these. */
#define MAX_EXITED_PROCESSES	512
#define MAX_GROUPS		512
#define MAX_EXITED_THREADS	128

static int compare_usage(const struct usage *a, const struct usage *b)
{
	return descending(ledger_active_ns(&a->ledger),
			  ledger_active_ns(&b->ledger)) ?:
	       descending(a->ledger.wall_ns, b->ledger.wall_ns);
}

static int compare_threads(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return compare_usage(&a->usage, &b->usage) ?: a->tid - b->tid;
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return compare_usage(&a->usage, &b->usage) ?: a->pid - b->pid ?:
	       strcmp(a->comm, b->comm);
}

static void merge_exited_threads(struct account *account, bool final)
{
	struct vec *threads = &account->process.threads;
	size_t exited = 0, kept = 0;
	struct thread *thread;
	struct usage folded;

	vec_for_each(thread, threads)
		exited += thread->exited;
	if (!final && exited < 2 * MAX_EXITED_THREADS)
		return;

	memset(&folded, 0, sizeof(folded));
	map_release(&account->threads);
	vec_sort(threads, compare_threads);
	exited = 0;
	vec_for_each(thread, threads) {
		if (thread->exited && (!thread->usage.ledger.wall_ns ||
				       ++exited > MAX_EXITED_THREADS)) {
			usage_add(&folded, &thread->usage);
			thread_free(thread);
		} else {
			threads->items[kept++] = thread;
			map_put(&account->threads, thread->tid, thread);
		}
	}
	threads->count = kept;
	if (folded.ledger.wall_ns) {
		usage_add(&account_thread(account, 0)->usage, &folded);
		vec_sort(threads, compare_threads);
	}
	usage_release(&folded);
}

static uint64_t count_continued(const struct account *account)
{
	return account->nr_continued > INT64_MAX ? 0 : account->nr_continued;
}

/* Whether all its processes went on, by exec, in the records of other accounts. */
static bool is_before_exec(const struct account *account)
{
	return !account->left && count_continued(account) >= (account->nr_records ?: 1);
}

/* Where the kernel's clock goes by ticks, a whole process can take no time. */
static bool lived_unseen(const struct account *account)
{
	return account->process.started && account->nr_records &&
	       !account->process.usage.ledger.wall_ns;
}

static void merge(struct account *into, struct account *account)
{
	const struct process *process = &account->process;

	account->merged = into;
	if (!process->usage.ledger.wall_ns && !account->merge_into &&
	    !lived_unseen(account))
		return;
	usage_add(&into->process.usage, &process->usage);
	if (into->process.kind != PROCESS_SINGLE && !is_before_exec(account))
		account_add_member(into, account->cgroups, process->title);
	if (process->kind == PROCESS_SINGLE && !is_before_exec(account)) {
		into->nr_records++;
	} else {
		into->nr_records += account->nr_records;
		into->nr_continued += account->nr_continued;
	}
	into->queued_before_ns += account->queued_before_ns;
	into->process.repaired_ns += process->repaired_ns;
	into->process.nr_threads += process->nr_threads;
	into->process.started |= process->started;
}

/*
 * Merges the exited processes of programs that have many, or a group already.
 * A process that was seen only before its exec is counted in another group.
 */
static void group_by_program(struct window *window)
{
	struct map counts = MAP_INIT;
	struct account *account;

	vec_for_each(account, &window->everyone) {
		const struct process *process = &account->process;
		uint64_t key = account_group_key(account);
		uintptr_t count = (uintptr_t)map_get(&counts, key);

		if (lived_unseen(account) || (process->kind == PROCESS_GROUP &&
		    !account->merged && process->usage.ledger.wall_ns))
			map_put(&counts, key, (void *)(count + GROUP_SIZE));
		else if (account_may_merge(window, account) &&
			 process->usage.ledger.wall_ns)
			map_put(&counts, key, (void *)(count + 1));
	}
	vec_for_each(account, &window->everyone) {
		uint64_t key = account_group_key(account);

		if (account_may_merge(window, account) &&
		    ((uintptr_t)map_get(&counts, key) >= GROUP_SIZE ||
		     is_before_exec(account)))
			merge(account_of_group(window, account), account);
	}
	map_release(&counts);
}

static uint64_t family_key(const struct account *account)
{
	const struct process *process = &account->process;

	return hash_text(hash_u64(partition_key(process->part), account->job_key), process->parent);
}

static bool is_group(const struct account *account)
{
	return account->process.kind == PROCESS_GROUP && !account->merged &&
	       account->process.usage.ledger.wall_ns;
}

/* The only process with @like's parent that began within the window, or NULL. */
static struct account *only_child(const struct window *window,
				  const struct account *like)
{
	struct account *account, *found = NULL;

	vec_for_each(account, &window->everyone) {
		const struct process *process = &account->process;

		if (process->kind != PROCESS_SINGLE || account->merged ||
		    !process->started || family_key(account) != family_key(like))
			continue;
		if (found)
			return NULL;
		found = account;
	}
	return found;
}

static uint64_t name_key(const struct process *process)
{
	return hash_text(hash_text(0, process->comm), process->parent);
}

/*
 * The module counts a move to other cgroups as it does an exec. A group whose
 * name lives on in another job or partition has made such a move.
 */
static void find_leavers(struct window *window)
{
	struct map heirs = MAP_INIT;
	struct account *account;

	vec_for_each(account, &window->everyone)
		if (!account->merged && !is_before_exec(account) &&
		    account->process.usage.ledger.wall_ns &&
		    !streq(account->process.comm, account->process.parent))
			map_put(&heirs, name_key(&account->process), account);
	vec_for_each(account, &window->everyone) {
		const struct account *heir = map_get(&heirs, name_key(&account->process));

		if (!heir || !is_group(account) || !is_before_exec(account) ||
		    family_key(heir) == family_key(account) || window->scope == SCOPE_RUN)
			continue;
		account->nr_records = account->nr_records ?: account->nr_continued;
		account->nr_continued = 0;
	}
	map_release(&heirs);
}

/* The one program that the children of @early's own parent became, or NULL. */
static struct account *known_heir(struct window *window, const struct account *early)
{
	struct account like = *early;

	like.process.comm = map_get(&window->state->scope.heirs, early->line_key);
	like.line_key = 0;
	return like.process.comm && *like.process.comm ? account_of_group(window, &like) : NULL;
}

static bool is_named(const struct window *window, const struct process *process)
{
	return filter_has(window->filter, FILTER_COMM) && process->in_scope &&
	       !streq(process->comm, process->parent);
}

/*
 * A shell's children bear its name until they exec, and the module folds that
 * time under that name. It belongs to the programs that they became: the other
 * groups with the same parent, or a child that still has its own record. If
 * there are several, nobody knows how much is whose, and it gets its own group.
 */
static void merge_time_before_exec(struct window *window)
{
	struct map programs = MAP_INIT, several = MAP_INIT;
	struct account *account, *into;
	struct vec early = VEC_INIT;

	vec_for_each(account, &window->everyone) {
		uint64_t key = family_key(account);

		if (!is_group(account))
			continue;
		/* A program that was asked for by name keeps the time before its own exec. */
		if (is_before_exec(account) && !is_named(window, &account->process))
			vec_push(&early, account);
		else if (!account->line_key)
			map_put(map_get(&programs, key) ? &several : &programs,
				key, account);
	}
	vec_for_each(account, &early) {
		struct account like = *account;
		struct thread *thread;

		like.process.comm = BEFORE_EXEC;
		like.line_key = 0;
		into = map_get(&programs, family_key(&like)) ?: only_child(window, &like);
		if (!into || map_get(&several, family_key(&like)))
			into = known_heir(window, account) ?: account_of_group(window, &like);
		/* Its processes and their threads are counted where they went on. */
		account->process.nr_threads = sub_u64(like.process.nr_threads,
						      account->nr_continued);
		if (into->process.kind != PROCESS_SINGLE && streq(into->process.comm, BEFORE_EXEC))
			account_add_member(into, account->cgroups, "");
		account->nr_records = 0;
		account->nr_continued = 0;
		thread = map_get(&into->threads, into->process.pid);
		if (thread)
			usage_add(&thread->usage, &like.process.usage);
		if (into != account)
			merge(into, account);
	}
	vec_release(&early);
	map_release(&programs);
	map_release(&several);
}

static void count_processes(struct account *account)
{
	struct process *process = &account->process;
	uint64_t count = account->nr_records - account->nr_continued;

	if (process->kind == PROCESS_SINGLE) {
		process->count = 1;
		return;
	}
	process->count = count > INT64_MAX ? 0 : count;
	process->nr_execed = count_continued(account);
	process->nr_threads = sub_u64(process->nr_threads, process->nr_execed);
}

static void merge_least_active(struct window *window)
{
	size_t exited = 0, groups = 0;
	struct account *account;

	vec_sort(&window->everyone, compare_processes);
	vec_for_each(account, &window->everyone)
		if (account_may_merge(window, account) && ++exited > MAX_EXITED_PROCESSES)
			merge(account_of_group(window, account), account);
	vec_for_each(account, &window->everyone)
		if (account->process.kind == PROCESS_GROUP &&
		    ++groups > MAX_GROUPS)
			merge(account_of_rest(window, account), account);
}

/* The account that holds the time of @process, which may have been merged. */
static struct account *account_after_merges(const void *process)
{
	struct account *account = (struct account *)process;

	while (account && account->merged)
		account = account->merged;
	return account;
}

static void drop_merged(struct window *window)
{
	struct map *groups = &window->state->groups;
	struct account *account;
	struct stall *stall;
	size_t kept = 0;

	reading_for_each(record, window->state->latest)
		record->account = account_after_merges(record->account);
	vec_for_each(stall, &window->stalls)
		stall->process = (struct process *)account_after_merges(stall->process);

	map_release(groups);
	vec_for_each(account, &window->everyone) {
		const struct process *process = &account->process;

		if (account->merged) {
			account_free(account);
			continue;
		}
		window->everyone.items[kept++] = account;
		if (process->kind == PROCESS_GROUP)
			map_put(groups, account_group_key(account), account);
		else if (process->kind == PROCESS_REST)
			map_put(groups, account_rest_key(account), account);
	}
	window->everyone.count = kept;
}

/* Drops the accounts that had no time within the window. */
static void drop_empty(struct window *window)
{
	struct account *account;
	struct stall *stall;
	size_t kept = 0;

	reading_for_each(record, window->state->latest)
		if (!record->account->process.usage.ledger.wall_ns)
			record->account = NULL;
	vec_for_each(stall, &window->stalls)
		if (stall->process && !stall->process->usage.ledger.wall_ns)
			stall->process = NULL;

	map_release(&window->state->groups);
	vec_for_each(account, &window->everyone) {
		if (account->process.usage.ledger.wall_ns)
			window->everyone.items[kept++] = account;
		else
			account_free(account);
	}
	window->everyone.count = kept;
}

void merge_exited(struct window *window, bool final)
{
	size_t exited = 0, groups = 0;
	struct account *account;
	bool crowded;

	vec_for_each(account, &window->everyone) {
		if (account->merge_into)
			merge(account->merge_into, account);
		exited += account_may_merge(window, account);
		groups += account->process.kind == PROCESS_GROUP;
		merge_exited_threads(account, final);
	}
	crowded = exited >= 2 * MAX_EXITED_PROCESSES || groups >= 2 * MAX_GROUPS;
	if (crowded || final)
		group_by_program(window);
	if (crowded)
		merge_least_active(window);
	if (final) {
		find_leavers(window);
		merge_time_before_exec(window);
	}
	drop_merged(window);
	if (final) {
		drop_empty(window);
		vec_for_each(account, &window->everyone)
			count_processes(account);
		vec_sort(&window->everyone, compare_processes);
	}
}
