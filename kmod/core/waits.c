// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>

#include "core/calls.h"
#include "core/cpu.h"
#include "core/stack.h"
#include "core/stalls.h"
#include "core/waits.h"
#include "params.h"

/* A wait of @ns has ended, and the waits so far are long enough to deserve a stack. */
void tw_waits_make_due(struct tw_thread *thread, u64 ns)
{
	struct tw_span *due = &thread->due;

	/* A long wait is recorded alone, and the short ones go on adding up. */
	due->ns = ns >= TW_LONG_WAIT_NS ? ns : thread->short_ns;
	due->count = ns >= TW_LONG_WAIT_NS ? 1 : thread->short_count;
	due->start = thread->last - ns;
	due->early = thread->early_wait;
	thread->early_wait = false;
	thread->short_ns -= due->ns;
	thread->short_count -= due->count;
	/* Vary the threshold, or a loop would have the same wait sampled each time. */
	if (ns < TW_LONG_WAIT_NS)
		thread->head_start = tw_hash_mix(tw_hash_seed, thread->last) %
				     (TW_LONG_WAIT_NS / 2);
}

unsigned int tw_waits_call(struct tw_thread *thread, struct task_struct *task)
{
	if (thread->resume == TW_FAULT)
		return TW_CALL_FAULT;
	return tw_params.syscalls == TW_SYSCALLS_OFF ? tw_call_in_progress(task) : thread->call;
}

static struct tw_what *describe(enum tw_detail_table table, unsigned int call,
				const struct tw_target *target, int result)
{
	struct tw_what *what = &tw_this_cpu()->bulk->scratch;
	static const struct tw_target none;

	what->table = table;
	what->merged = false;
	what->call = call;
	what->result = result;
	what->target = target ? *target : none;
	return what;
}

/* The threads of a pool differ in the number that ends their names. */
static void name_pool(char *name, const char *comm)
{
	size_t length = strnlen(comm, TASK_COMM_LEN);

	while (length && isdigit(comm[length - 1]))
		length--;
	memset(name, 0, TASK_COMM_LEN);
	memcpy(name, comm, length);
}

/* Turns @what, a wait, into its row of wakers. */
static void record_waker(struct tw_thread *thread, struct tw_what *what,
			 const struct tw_amount *amount)
{
	enum tw_sort sort = tw_call_sorts[what->call];

	if (sort != TW_SORT_FUTEX && sort != TW_SORT_SEMAPHORE)
		return;
	what->table = TW_WAKERS;
	what->state = 0;
	name_pool(what->target.name, thread->record.comm);
	tw_details_add(thread->record.into, what, amount);
}

static void record(struct tw_thread *thread, const struct tw_wait *wait,
		   unsigned int call, const struct tw_target *target, int result)
{
	struct tw_what *what = describe(TW_WAITS, call, target, result);
	struct tw_amount amount = {
		.count = wait->span.count,
		.ns = wait->span.ns,
		.longest_ns = wait->longest_ns,
	};

	what->state = wait->sleep;
	what->stack = wait->stack;
	what->peer = wait->waker;
	what->waker_tid = wait->waker_tid;
	tw_details_add(thread->record.into, what, &amount);
	if (wait->span.ns >= TW_STALL_NS)
		tw_stalls_add(thread, what, &wait->span);
	if (wait->waker.kind == TW_PEER_TASK && result == TW_RESULT_OK)
		record_waker(thread, what, &amount);
}

/* Keep a wait until the call's exit, added to any of its others with that stack. */
static void hold(struct tw_thread *thread, const struct tw_wait *wait)
{
	struct tw_wait *slot, *least = thread->waits;

	thread->exit_work = TW_EXIT_SLOW;
	for (slot = thread->waits; slot < thread->waits + thread->pending; slot++) {
		if (slot->stack.id == wait->stack.id && slot->sleep == wait->sleep) {
			slot->span.ns += wait->span.ns;
			slot->span.count += wait->span.count;
			slot->longest_ns = max(slot->longest_ns, wait->longest_ns);
			slot->waker = wait->waker;
			slot->waker_tid = wait->waker_tid;
			return;
		}
		if (slot->span.ns < least->span.ns)
			least = slot;
	}
	if (thread->pending)
		tw_waits_flush_woken(thread);
	if (thread->pending < TW_PENDING_WAITS) {
		thread->pending++;
	} else {
		/* No target can be looked up from the scheduler. */
		slot = least;
		record(thread, slot, tw_waits_pending_call(thread), NULL, TW_RESULT_UNKNOWN);
	}
	if (slot != wait)
		*slot = *wait;
}

void tw_waits_take_stack(struct tw_thread *thread, struct task_struct *task)
{
	/* A call's first wait is put together where it will be held. */
	struct tw_wait *wait = thread->pending ? &tw_this_cpu()->bulk->wait : thread->waits;

	wait->span = thread->due;
	wait->longest_ns = wait->span.count == 1 ? wait->span.ns :
			   wait->span.ns / wait->span.count;
	wait->sleep = thread->sleep;
	wait->waker = thread->waker;
	wait->waker_tid = thread->waker_tid;
	tw_stack_of_sleeper(&wait->stack, task);
	thread->due.count = 0;

	if (thread->resume == TW_SYSCALL ||
	    (thread->resume == TW_FAULT && thread->call == TW_CALL_NONE))
		hold(thread, wait);
	else
		record(thread, wait, tw_waits_call(thread, task), NULL,
		       TW_RESULT_UNKNOWN);
}

static void record_sample(struct tw_thread *thread, unsigned int call,
			  const struct tw_target *target, int result, u64 ns)
{
	struct tw_what *what = describe(TW_TARGETS, call, target, result);
	struct tw_amount amount = { .count = 1, .ns = ns };

	what->state = 0;
	what->stack.id = 0;
	memset(&what->peer, 0, sizeof(what->peer));
	tw_details_add(thread->record.into, what, &amount);
}

void tw_waits_add_work(struct tw_thread *thread, const struct tw_target *target, u64 ns)
{
	record_sample(thread, TW_CALL_NONE, target, TW_RESULT_UNKNOWN, ns);
}

void tw_waits_flush(struct tw_thread *thread, const struct tw_target *target,
		    int result)
{
	unsigned int i;

	for (i = 0; i < thread->pending; i++)
		record(thread, &thread->waits[i], tw_waits_pending_call(thread), target, result);
	thread->pending = 0;
	if (thread->sampled_ns)
		record_sample(thread, thread->call, target, result, thread->sampled_ns);
	thread->sampled_ns = 0;
}

void tw_waits_flush_woken(struct tw_thread *thread)
{
	struct tw_woken *woken = &thread->woken;

	if (thread->woken_calls)
		record(thread, &woken->wait, woken->call, &woken->target, TW_RESULT_OK);
	thread->woken_calls = 0;
}

void tw_waits_finish(struct tw_thread *thread)
{
	if (thread->short_count)
		tw_details_add_rest(thread->record.into, TW_WAITS,
				    thread->short_count, thread->short_ns);
}
