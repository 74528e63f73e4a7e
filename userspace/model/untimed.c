// SPDX-License-Identifier: GPL-2.0
/*
 * With syscalls=auto, calls may not have been timed for a part of the window. The
 * module then books their CPU time to the one call "untimed", and its samples of
 * that state tell the real calls. Counts are never estimated.
 */
#include "model/builder.h"
#include "util/units.h"

#define UNTIMED	"untimed"

void untimed_add_step(struct window *window, const struct snapshot *earlier,
		      const struct snapshot *later, uint64_t step_ns)
{
	uint64_t all_ns = status_growth(earlier, later, "since_load_ns");
	uint64_t untimed_ns = status_growth(earlier, later, "untimed_ns");

	if (!untimed_ns || !streq(snapshot_status(later, "syscalls_mode"), "auto"))
		return;
	window->untimed_ns += untimed_ns >= all_ns ? step_ns : scale_u64(step_ns, untimed_ns, all_ns);
	window->state->timing_denied |= earlier && snapshot_about_u64(later, "asked_timing");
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

void untimed_finish(struct process *process)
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
	rows_join(&row_types[ROWS_SAMPLES], usage);
}

void untimed_note(struct window *window)
{
	const char *estimate = window->has_samples ?
		"their CPU time is estimated from samples (marked ~)" :
		"their CPU time is estimated from the kernel's ticks, as kernel time";
	const char *remedy = window->recorded ? "A live report times them." :
		window->own_view && window->state->timing_denied ?
		"Users other than root have spent their allowance of timed calls (user_timing); root's reports are always timed." :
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
