// SPDX-License-Identifier: GPL-2.0
#include "core/requests.h"
#include "core/waits.h"

/* Before it reads, a loop may ask for the time, take a lock or call epoll_ctl. */
#define CALLS_TO_READ 6

void tw_requests_hold_wait(struct tw_thread *thread, const struct tw_target *target,
			   int result)
{
	enum tw_sort sort = tw_call_sorts[thread->call];
	struct tw_saved_args *saved = &thread->saved;

	if (!thread->pending)
		return;
	/* What it does after a sleep may be for anyone. */
	if (sort != TW_SORT_RECEIVE)
		saved->read_fd = -1;
	if (!tw_sort_polls(sort))
		return;
	saved->slept_on = saved->asked;
	/* A loop that wakes for its timers waits on, however long the reply takes. */
	if (sort == TW_SORT_EPOLL && target->wants == TW_WANTS_REPLY)
		saved->sent_at = thread->last;
	if (result != TW_RESULT_OK || thread->pending > 1 || !saved->asked ||
	    target->wants == TW_WANTS_OUT || !tw_args_just_sent(saved, thread->call_start))
		return;
	thread->woken.wait = thread->waits[0];
	thread->woken.target = *target;
	thread->woken.call = thread->call;
	thread->woken_calls = CALLS_TO_READ;
	thread->pending = 0;
}

/* Looking at a descriptor takes locks that are not for interrupts-off code. */
static bool find_connection(struct tw_target *target, int fd, enum tw_end end)
{
	bool found;

	preempt_disable();
	local_irq_enable();
	found = tw_target_connection(target, current, fd, end);
	local_irq_disable();
	preempt_enable();
	return found;
}

static void settle_wait(struct tw_thread *thread, long ret)
{
	enum tw_sort sort = tw_call_sorts[thread->call];
	struct tw_saved_args *saved = &thread->saved;
	bool has_read = sort == TW_SORT_RECEIVE && ret > 0, is_reply = false;
	struct tw_target target = { .kind = TW_TARGET_NONE };

	if (!has_read && !tw_sort_polls(sort) && !thread->pending && thread->woken_calls > 1) {
		thread->woken_calls--;
		return;
	}
	if (has_read) {
		is_reply = saved->reading & saved->answers &&
			   find_connection(&target, saved->read_fd, TW_END_CLIENT);
		saved->answers |= saved->reading;
	}
	tw_write_begin(thread);
	if (is_reply)
		thread->woken.target = target;
	tw_waits_flush_woken(thread);
	tw_write_end(thread);
}

static void settle_work(struct tw_thread *thread)
{
	struct tw_target target;

	if (find_connection(&target, thread->served_fd, TW_END_SERVER))
		tw_waits_add_work(thread, &target, thread->served_ns);
	thread->served_ns = 0;
}

void tw_requests_settle(struct tw_thread *thread, long ret)
{
	if (thread->woken_calls)
		settle_wait(thread, ret);
	if (thread->served_ns)
		settle_work(thread);
}
