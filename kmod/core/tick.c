// SPDX-License-Identifier: GPL-2.0
/*
 * The sampler's tick, in hard interrupt context. It has a sample taken, and
 * brings the running thread's record up to date, as that thread may never switch.
 */
#include "core/blame.h"
#include "core/events.h"
#include "core/ledger.h"
#include "core/lifecycle.h"
#include "core/sample.h"
#include "core/state.h"

static void catch_up(struct tw_thread *thread, bool in_user_mode, u64 now)
{
	tw_write_begin(thread);
	/* A fault that became a signal, or a call wrongly guessed at the load. */
	if (in_user_mode && thread->state != TW_USER)
		tw_state_abandon(thread, TW_USER);
	else if (thread->state == TW_USER && current->flags & PF_EXITING)
		tw_state_begin_exit(thread);
	tw_ledger_close_running(thread, now);
	tw_ledger_count_node(thread);
	tw_blame_flush(thread);
	tw_write_end(thread);
}

void tw_event_tick(struct pt_regs *regs)
{
	struct tw_cpu *cpu = tw_this_cpu();
	struct tw_thread *thread = cpu->thread;
	bool in_user_mode = user_mode(regs);
	u64 now = tw_clock(cpu);

	tw_surface();
	if (thread && !in_user_mode)
		tw_sample_take(cpu, regs, now);
	else if (thread)
		tw_sample_user_mode(cpu, now);
	cpu->bulk->sampled_at = now;
	/*
	 * RHEL 6 also runs timers in a softirq, with the registers of the
	 * interrupt before it. That handler has a state to go back to.
	 */
	if (!thread || (in_user_mode && cpu->depth))
		return;
	catch_up(thread, in_user_mode, now);

	/* From user mode, no other probe can be in progress. */
	if (!in_user_mode)
		return;
	if (thread->record.kind == TW_OVERFLOW) {
		tw_thread_end(thread, TW_VACANT, now);
		tw_thread_seat(cpu, current, now, false);
	} else if (tw_thread_stale(thread, current)) {
		tw_thread_refresh(cpu, now);
	}
	tw_blame_hold(cpu, cpu->thread, now);
}
