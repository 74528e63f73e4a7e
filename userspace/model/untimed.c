// SPDX-License-Identifier: GPL-2.0
/*
 * With syscalls=auto, calls may not have been timed for a part of the window. The
 * module then books their CPU time to the one call "untimed", and its samples of
 * that state tell the real calls. Counts are never estimated.
 */
#include <stdlib.h>

#include "model/builder.h"
#include "util/units.h"

#define UNTIMED	"untimed"
/* The path of an untimed wait has this in the place of its mount point. */
#define DOTS	"..."

void untimed_add_step(struct window *window, const struct snapshot *earlier,
		      const struct snapshot *later, uint64_t step_ns)
{
	uint64_t all_ns = status_growth(earlier, later, "since_load_ns");
	uint64_t untimed_ns = status_growth(earlier, later, "untimed_ns");

	if (untimed_ns && streq(snapshot_status(later, "syscalls_mode"), "auto"))
		window->untimed_ns += untimed_ns >= all_ns ? step_ns :
				      scale_u64(step_ns, untimed_ns, all_ns);
}

/* Adds the rows again, after a change to their texts, so that like ones become one. */
static void join_rows(const struct row_type *type, struct usage *usage)
{
	struct vec *list = usage_rows(type, usage), old = *list;
	void *row;

	*list = (struct vec)VEC_INIT;
	vec_for_each(row, &old) {
		row_rekey(type, row);
		rows_add(type, list, row);
	}
	vec_free_all(&old);
}

/* A short-lived process mostly ends before the module has moved a sample's time. */
static void make_up_for_exits(struct usage *usage, uint64_t sampled_ns, uint64_t *booked_ns)
{
	uint64_t *ns = usage->ledger.ns;
	uint64_t more_ns = min_u64(sub_u64(sampled_ns, *booked_ns), ns[STATE_USER]);

	ns[STATE_USER] -= more_ns;
	ns[STATE_SYSCALL] += more_ns;
	*booked_ns += more_ns;
}

static void split_by_samples(struct process *process)
{
	struct usage *usage = &process->usage;
	struct call *untimed = (struct call *)usage_call(usage, UNTIMED);
	uint64_t sampled_ns = 0, left_ns = untimed ? untimed->cpu_ns : 0;
	struct sample *sample;

	vec_for_each(sample, &usage->samples)
		sampled_ns += streq(sample->state, UNTIMED) ? sample->cpu_ns : 0;
	if (untimed) {
		untimed->cpu_ns = sampled_ns ? 0 : left_ns;
		untimed->sampled_ns = untimed->cpu_ns;
	}
	if (!sampled_ns)
		return;
	if (process->kind == PROCESS_GROUP)
		make_up_for_exits(usage, sampled_ns, &left_ns);
	vec_for_each(sample, &usage->samples) {
		struct call call = { .name = sample->call };

		if (!streq(sample->state, UNTIMED))
			continue;
		sample->state = state_names[STATE_SYSCALL];
		call.cpu_ns = sampled_ns ? scale_u64(left_ns, sample->cpu_ns, sampled_ns) : 0;
		call.sampled_ns = call.cpu_ns;
		left_ns -= call.cpu_ns;
		sampled_ns -= sample->cpu_ns;
		row_rekey(&row_types[ROWS_CALLS], &call);
		rows_add(&row_types[ROWS_CALLS], &usage->calls, &call);
	}
	rows_prune(&row_types[ROWS_CALLS], &usage->calls);
	join_rows(&row_types[ROWS_SAMPLES], usage);
}

/* Where @dev is mounted, if that is in one place; or NULL. */
static const char *sole_mount_point(const struct window *window, const char *dev)
{
	const struct table *mounts = window_facts(window, "mounts");
	const char *point = NULL;

	table_for_each(row, mounts) {
		if (!streq(table_text(mounts, row, "dev"), dev))
			continue;
		if (point)
			return NULL;
		point = table_text(mounts, row, "point");
	}
	return point;
}

/* Returns whether it has changed @target, to a text that lasts as long as the window. */
static bool complete_path(struct window *window, const char **target, const char *dev)
{
	const char *point = starts_with(*target, DOTS "/") ? sole_mount_point(window, dev) : NULL;

	if (point)
		*target = vec_push(&window->state->whole_paths,
				   xasprintf("%s%s", streq(point, "/") ? "" : point,
					     *target + strlen(DOTS)));
	return point;
}

void untimed_finish(struct window *window, struct process *process)
{
	struct usage *usage = &process->usage;
	bool waits_changed = false, targets_changed = false;
	struct call_target *target;
	struct wait_row *wait;

	split_by_samples(process);
	if (!window->untimed_ns)
		return;
	vec_for_each(wait, &usage->waits)
		waits_changed |= complete_path(window, &wait->target, wait->dev);
	vec_for_each(target, &usage->targets)
		targets_changed |= complete_path(window, &target->target, target->dev);
	if (waits_changed)
		join_rows(&row_types[ROWS_WAITS], usage);
	if (targets_changed)
		join_rows(&row_types[ROWS_TARGETS], usage);
}

void untimed_finish_stalls(struct window *window)
{
	struct stall *stall;

	vec_for_each(stall, &window->stalls)
		if (window->untimed_ns && complete_path(window, &stall->wait.target, stall->wait.dev))
			row_rekey(&row_types[ROWS_WAITS], &stall->wait);
}

void untimed_note(struct window *window)
{
	const char *estimate = window->has_samples ?
		"their CPU time is estimated from samples (marked ~)" :
		"their CPU time is estimated from the kernel's ticks, as kernel time";
	const char *remedy = window->recorded ? "A live report times them." :
		window->own_view ? "Users other than root have spent their allowance of timed calls (user_timing); root's reports are always timed." :
		"'taskwhy report' times them.";

	if (!window->untimed_ns)
		return;
	if (window_timed_ns(window))
		note(window,
		     "Calls were timed for only %s of %s (syscalls=auto), and their counts, errors and bytes are of that part. For the rest, %s. %s",
		     human_ns(window_timed_ns(window)), human_ns(window->ns), estimate, remedy);
	else
		note(window,
		     "Calls were not timed (syscalls=auto), so they have no counts, errors or bytes, and %s. %s",
		     estimate, remedy);
}
