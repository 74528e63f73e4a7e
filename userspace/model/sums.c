// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/builder.h"
#include "model/sums.h"

#define UNKNOWN "(not known)"

static char *name_user(const struct window *window, uint64_t uid)
{
	const char *name = window_user_name(window, uid);

	return *name ? xstrdup(name) : xasprintf("%" PRIu64, uid);
}

static char *name_process(const struct window *window, const struct process *process)
{
	if (window->filter->by == BY_COMM)
		return xstrdup(process->comm);
	if (!process->part.sum)
		return xstrdup(UNKNOWN);
	return window->filter->by == BY_USER ? name_user(window, process->uid) :
					       xstrdup(process->cgroup);
}

struct summing {
	const struct window *window;
	/* By owner and name: a process, or the window if such ones are in several cgroups. */
	struct map by_name;
	struct map sums, culprits;
};

static void index_names(struct summing *summing)
{
	const struct process *process;

	vec_for_each(process, &summing->window->everyone) {
		uint64_t key = hash_text(process->uid, process->comm);
		const struct process *other = map_get(&summing->by_name, key);

		if (!other)
			map_put(&summing->by_name, key, process);
		else if ((void *)other != summing->window && other->part.sum != process->part.sum)
			map_put(&summing->by_name, key, summing->window);
	}
}

/* NULL if it is known only by a name that others had in several cgroups. */
static const struct cgroups *find_cgroups(const struct summing *summing,
					  const struct culprit *culprit)
{
	const struct scope_state *state = &summing->window->state->scope;
	const struct cgroups *told = map_get(&state->cgroups_by_set, culprit->set);
	const struct process *like = window_culprit(summing->window, culprit) ?:
		map_get(&summing->by_name, hash_text(culprit->uid, culprit->comm));

	if (told || !like || (void *)like == summing->window)
		return told;
	return map_get(&state->cgroups_by_sum, like->part.sum);
}

static char *name_culprit(const struct summing *summing, const struct culprit *culprit,
			  const char **job)
{
	const struct window *window = summing->window;
	const struct cgroups *cgroups;

	if (streq(culprit->kind, "idle"))
		return xstrdup("(idle, waking up)");
	if (!*culprit->comm)
		return xstrdup(streq(culprit->cause, "throttle") ? "(a quota)" : UNKNOWN);
	if (window->filter->by == BY_COMM)
		return xstrdup(culprit->comm);
	if (window->filter->by == BY_USER)
		return name_user(window, culprit->uid);
	cgroups = find_cgroups(summing, culprit);
	if (!cgroups)
		return xstrdup(UNKNOWN);
	*job = cgroups->job;
	return xstrdup(cgroups->path);
}

static void add_culprit(struct summing *summing, struct process_sum *sum,
			const struct culprit *culprit)
{
	const char *job = "";
	char *name = name_culprit(summing, culprit, &job);
	uint64_t key = hash_text((uintptr_t)sum, name);
	struct sum_culprit *total = map_get(&summing->culprits, key);

	if (!total) {
		total = vec_push(&sum->culprits, xzalloc(sizeof(*total)));
		total->name = xstrdup(name);
		total->job = job;
		map_put(&summing->culprits, key, total);
	}
	total->count += culprit->count;
	total->wait_ns += culprit->wait_ns;
	free(name);
}

static void add_process(struct summing *summing, struct vec *sums,
			const struct process *process)
{
	char *name = name_process(summing->window, process);
	struct process_sum *sum = map_get(&summing->sums, hash_text(0, name));
	const struct culprit *culprit;

	if (!sum) {
		sum = vec_push(sums, xzalloc(sizeof(*sum)));
		sum->name = xstrdup(name);
		sum->job = summing->window->filter->by == BY_CGROUP ? process->job : "";
		map_put(&summing->sums, hash_text(0, name), sum);
	}
	sum->nr_processes += process->count;
	sum->nr_threads += process->nr_threads;
	usage_add(&sum->usage, &process->usage);
	vec_for_each(culprit, &process->usage.culprits)
		add_culprit(summing, sum, culprit);
	free(name);
}

static int by_activity(const void *a, const void *b)
{
	const struct process_sum *left = a, *right = b;

	return descending(ledger_active_ns(&left->usage.ledger),
			  ledger_active_ns(&right->usage.ledger)) ?:
	       strcmp(left->name, right->name);
}

static int by_wait(const void *a, const void *b)
{
	const struct sum_culprit *left = a, *right = b;

	return descending(left->wait_ns, right->wait_ns) ?: strcmp(left->name, right->name);
}

struct vec window_sums(const struct window *window)
{
	struct summing summing = { .window = window };
	const struct process *process;
	struct vec sums = VEC_INIT;
	struct process_sum *sum;

	if (window->filter->by == BY_NOTHING)
		return sums;
	index_names(&summing);
	vec_for_each(process, &window->processes)
		add_process(&summing, &sums, process);
	vec_for_each(sum, &sums) {
		usage_sort(&sum->usage);
		vec_sort(&sum->culprits, by_wait);
	}
	vec_sort(&sums, by_activity);
	map_release(&summing.by_name);
	map_release(&summing.sums);
	map_release(&summing.culprits);
	return sums;
}

void sums_free(struct vec *sums)
{
	struct sum_culprit *culprit;
	struct process_sum *sum;

	vec_for_each(sum, sums) {
		vec_for_each(culprit, &sum->culprits)
			free(culprit->name);
		vec_free_all(&sum->culprits);
		usage_release(&sum->usage);
		free(sum->name);
	}
	vec_free_all(sums);
}
