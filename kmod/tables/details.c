// SPDX-License-Identifier: GPL-2.0
/* The tables of where CPUs went: preemptions, samples, and everyone's stacks. */
#include "core/calls.h"
#include "tables/details.h"

const char * const tw_peer_kind_names[] = {
	[TW_PEER_NONE] = "",
	[TW_PEER_TASK] = "task",
	[TW_PEER_KTHREAD] = "kthread",
	[TW_PEER_IDLE] = "idle",
	[TW_PEER_TIMER] = "timer",
	[TW_PEER_IRQ] = "irq",
	[TW_PEER_SOFTIRQ] = "softirq",
};

static const char * const cause_names[] = {
	[TW_BY_WAKEUP] = "wakeup",
	[TW_BY_TIMESLICE] = "timeslice",
	[TW_BY_REALTIME] = "realtime",
	[TW_BY_YIELD] = "yield",
	[TW_BY_MIGRATION] = "migration",
	[TW_BY_THROTTLE] = "throttle",
	[TW_QUEUED] = "queued",
};

static bool next_detail(struct tw_reader *reader, struct tw_group *group,
			enum tw_detail_table table)
{
	while (tw_view_next_detail(group, table, &reader->rows, &reader->detail))
		if (tw_access_filter_detail(&reader->access, &reader->detail,
					    &reader->withheld))
			return true;
	return false;
}

bool tw_begin_detail(struct tw_reader *reader, struct tw_record *record,
		     enum tw_detail_table table)
{
	struct tw_detail *detail = &reader->detail;

	if (reader->step)
		return false;
	if (!next_detail(reader, tw_group_of(record), table)) {
		reader->step++;
		memset(detail, 0, sizeof(*detail));
		detail->what.result = TW_RESULT_UNKNOWN;
		detail->what.call = TW_CALL_NONE;
		tw_view_rest(tw_group_of(record), table, &detail->amount);
		tw_access_add_withheld(&detail->amount, &reader->withheld);
		if (!detail->amount.count && !detail->amount.ns)
			return false;
	}
	tw_put_process(reader, record);
	tw_put_number(reader, detail->id);
	return true;
}

static const struct tw_column preemptions_columns[] = {
	TW_DETAIL_COLUMNS, TW_TEXT("cause", 12), TW_NUMBER("count", 9),
	TW_TIME("wait_ns"), TW_NUMBER("culprit_serial", 14),
	TW_NUMBER("culprit_pid", 11), TW_NUMBER("culprit_uid", 11),
	TW_TEXT("culprit_kind", 12), TW_TEXT("culprit", 15), TW_COMM_COLUMN,
	TW_NUMBER("culprit_set", 11), {}
};

static bool preemptions_line(struct tw_reader *reader, struct tw_record *record)
{
	const struct tw_detail *detail = &reader->detail;
	const struct tw_peer *culprit = &detail->what.peer;

	if (!tw_begin_detail(reader, record, TW_PREEMPTIONS))
		return false;
	tw_put_word(reader, detail->id ? cause_names[detail->what.state] :
					 "unattributed");
	tw_put_number(reader, detail->amount.count);
	tw_put_number(reader, detail->amount.ns);
	tw_put_number(reader, culprit->serial);
	tw_put_number(reader, culprit->pid);
	tw_put_number(reader, culprit->owner.uid);
	tw_put_word(reader, tw_peer_kind_names[culprit->kind]);
	tw_put_text(reader, culprit->comm, TASK_COMM_LEN);
	tw_put_comm(reader, record);
	tw_put_number(reader, culprit->cgroups);
	return true;
}

const struct tw_table tw_preemptions_table = {
	"preemptions", preemptions_columns, preemptions_line, .no_threads = true
};

static const struct tw_column samples_columns[] = {
	TW_DETAIL_COLUMNS, TW_TEXT("state", 12), TW_CALL_COLUMN, TW_STACK_COLUMN,
	TW_NUMBER("count", 7), TW_TIME("cpu_ns"), TW_TEXT("function", 28),
	TW_COMM_COLUMN, {}
};

static bool samples_line(struct tw_reader *reader, struct tw_record *record)
{
	const struct tw_detail *detail = &reader->detail;
	const struct tw_what *what = &detail->what;

	if (!tw_begin_detail(reader, record, TW_SAMPLES))
		return false;
	tw_put_word(reader, detail->id ? tw_state_names[what->state] :
					 "unattributed");
	tw_put_call(reader, what->call);
	tw_put_number(reader, what->stack.id);
	tw_put_number(reader, detail->amount.count);
	tw_put_number(reader, detail->amount.ns);
	if (what->ip)
		tw_put_function(reader, what->ip);
	else
		tw_put_word(reader, what->merged ? "*" : "");
	tw_put_comm(reader, record);
	return true;
}

const struct tw_table tw_samples_table = {
	"samples", samples_columns, samples_line, .no_threads = true
};

static const struct tw_column stacks_columns[] = {
	TW_STACK_COLUMN, TW_TEXT("frames", 6), {}
};

/* Make the stack's line, unless it was among the last few hundred listed. */
static bool stack_line(struct tw_reader *reader, const struct tw_stack *stack)
{
	u64 id = stack->id, *seen = &reader->seen_stacks[id / 2 % TW_SEEN_STACKS];

	if (!id || *seen == id)
		return false;
	*seen = id;
	tw_put_number(reader, id);
	tw_put_frames(reader, stack);
	return true;
}

static bool thread_stacks_line(struct tw_reader *reader, struct tw_thread *thread)
{
	const struct tw_access *access = &reader->access;
	struct tw_waiting *waiting = &reader->waiting;

	if (!reader->step)
		tw_view_waiting(thread, waiting, !access->all, false);
	while (reader->step < waiting->count)
		if (stack_line(reader, &waiting->waits[reader->step++].stack))
			return true;
	return false;
}

static bool record_stacks_line(struct tw_reader *reader, struct tw_record *record)
{
	static const enum tw_detail_table tables[] = { TW_WAITS, TW_SAMPLES };

	if (tw_is_thread(record))
		return thread_stacks_line(reader, tw_thread_of(record));
	for (; reader->step < ARRAY_SIZE(tables); reader->step++) {
		while (next_detail(reader, tw_group_of(record), tables[reader->step]))
			if (stack_line(reader, &reader->detail.what.stack))
				return true;
		memset(&reader->rows, 0, sizeof(reader->rows));
	}
	return false;
}

static bool stall_stacks_line(struct tw_reader *reader)
{
	while (reader->step < TW_STALLS)
		if (tw_stalls_copy(reader->step++, &reader->stall) &&
		    tw_access_filter_stall(&reader->access, &reader->stall) &&
		    stack_line(reader, &reader->stall.what.stack))
			return true;
	return false;
}

const struct tw_table tw_stacks_table = {
	"stacks", stacks_columns, record_stacks_line, stall_stacks_line
};
