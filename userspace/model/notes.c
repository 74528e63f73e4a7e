// SPDX-License-Identifier: GPL-2.0
/* What a window's figures lack, and how to get it. */
#include <stdio.h>

#include "model/builder.h"
#include "util/units.h"

static const struct {
	const char *name, *effect;
} pools[] = {
	{ "threads", "some threads' time is under (others)" },
	{ "processes", "some processes' time is under (others)" },
	{ "calls", "some calls are merged as \"overflow\"" },
	{ "details", "some culprits, waits and stacks are merged or unattributed" },
};

void notes_count_refusals(struct window *window, const struct snapshot *earlier,
			  const struct snapshot *later)
{
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(pools); i++) {
		snprintf(name, sizeof(name), "%s_refused", pools[i].name);
		window->state->refused[i] += status_growth(earlier, later, name);
	}
}

static void note_pools(struct window *window)
{
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(pools); i++) {
		if (!window->state->refused[i])
			continue;
		snprintf(name, sizeof(name), "%s_limit", pools[i].name);
		note(window,
		     "The module ran out of room for %s, so %s. Load it with max_%s above %" PRIu64 ".",
		     pools[i].name, pools[i].effect, pools[i].name,
		     snapshot_status_u64(window->state->last_of_module, name));
	}
}

static void note_module(struct window *window)
{
	const struct snapshot *last = window->state->last_of_module;
	const char *version = snapshot_status(last, "version");
	const char *recorder = snapshot_about(window->last, "reporter");
	uint64_t missed = snapshot_status_u64(last, "cpus_missed");

	/* A recording by an earlier release, module and recorder alike, is read whole. */
	if (*version && !streq(version, TASKWHY_VERSION) &&
	    !(streq(version, recorder) && strverscmp(version, TASKWHY_VERSION) < 0))
		note(window,
		     "The module is version %s and this reporter %s; what only one of them knows is left out.",
		     version, TASKWHY_VERSION);
	untimed_note(window);
	if (!window->has_syscalls && !window->untimed_ns)
		note(window,
		     "Calls are not timed (syscalls=0), so user and kernel time are split by the kernel's ticks.");
	if (!window->has_faults)
		note(window,
		     "Page faults are not timed (faults=0, or the kernel cannot); their time is in the state that they interrupt.");
	if (!window->has_samples)
		note(window,
		     "Kernel stacks are not sampled (sample_hz=0, or the kernel cannot).");
	if (missed)
		note(window, "%" PRIu64 " CPUs have no fault timing or samples.",
		     missed);
	if (streq(snapshot_status(last, "wakers"), "local"))
		note(window,
		     "This kernel does not tell who woke a task from a distant CPU, so some wakers are missing.");
	if (window->own_view && (window->scope == SCOPE_NODE || window->scope == SCOPE_CHOSEN))
		note(window,
		     "Only your own tasks are listed; root sees everyone's.");
	if (window->hidden_ns)
		note(window,
		     "%s of the command's CPU time is missing here, in programs that are privileged, unreadable or in another SELinux domain. Only root can study those.",
		     human_ns(window->hidden_ns));
	note_pools(window);
}

static void note_stragglers(struct window *window)
{
	const struct process *process;
	uint64_t running = 0;

	vec_for_each(process, &window->processes)
		running += !process->exited && process->pid != window->pid;
	if (running)
		note(window,
		     "%s of the command's processes outlived it; their time counts up to its end.",
		     human_count(running));
}

void notes_finish(struct window *window)
{
	const struct window_state *state = window->state;

	if (window->module)
		note_module(window);
	else
		note(window,
		     "From /proc alone, so no calls, culprits, targets or short-lived tasks: %s.",
		     state->fallback);
	if (window->module && state->fallback)
		note(window,
		     "%s of the window's %s come from /proc alone, so their waits and culprits are unattributed: %s. --from and --to choose a part.",
		     human_ns(state->fallback_ns), human_ns(window->ns),
		     state->fallback);
	if (window->ended)
		note_stragglers(window);
	if (window->recorded && window->first == window->last)
		note(window,
		     "There is one snapshot, so the figures run from %s.",
		     window->module ? "the module's load" : "each task's start");
	if (state->nr_reloads)
		note(window,
		     "The module was loaded or unloaded, or the node restarted, within the window; %zu gap%s left out.",
		     state->nr_reloads, state->nr_reloads > 1 ? "s are" : " is");
	repairs_note(window);
}
