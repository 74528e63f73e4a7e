// SPDX-License-Identifier: GPL-2.0
/* The tables with a line for each record: tasks, switches and faults. */
#include "core/calls.h"
#include "tables/format.h"

static const char * const kind_names[] = {
	[TW_THREAD] = "thread",
	[TW_OVERFLOW] = "overflow",
	[TW_PROCESS] = "process",
	[TW_PROGRAM] = "program",
	[TW_OWNER] = "user",
	[TW_NODE] = "node",
};

static void put_totals(struct tw_reader *reader, int first, int last)
{
	for (; first <= last; first++)
		tw_put_number(reader, reader->view.totals[first]);
}

static void put_flags(struct tw_reader *reader, const struct tw_record *record)
{
	char flags[5], *end = flags;

	if (record->kernel)
		*end++ = 'k';
	if (record->owner.private)
		*end++ = 'p';
	if (record->early)
		*end++ = 'l';
	if (reader->view.early_wait)
		*end++ = 'w';
	*end = '\0';
	tw_put_word(reader, flags);
}

static void put_parent(struct tw_reader *reader, const struct tw_record *record)
{
	while (record->kind == TW_THREAD || record->kind == TW_PROCESS)
		record = &record->into->record;
	if (record->kind == TW_PROGRAM && !reader->access.hide_names)
		tw_put_text(reader, container_of(record, struct tw_group,
						 record)->key.parent, TASK_COMM_LEN);
	else
		tw_put_word(reader, "");
}

static const struct tw_column tasks_columns[] = {
	TW_RECORD_COLUMNS, TW_NUMBER("into", 7), TW_TEXT("kind", 8),
	TW_NUMBER("ppid", 7), TW_NUMBER("uid", 5), TW_NUMBER("tag", 3),
	TW_TEXT("flags", 5), TW_NUMBER("threads", 7), TW_NUMBER("processes", 9),
	TW_TEXT("state", 9), TW_TEXT("sleep", 5), TW_CALL_COLUMN,
	TW_NUMBER("cpu", 3), TW_TIME("age_ns"), TW_TIME("wall_ns"),
	TW_TIME("user_ns"), TW_TIME("syscall_ns"), TW_NUMBER("fault_ns", 12),
	TW_NUMBER("kernel_ns", 12), TW_NUMBER("irq_ns", 11),
	TW_NUMBER("softirq_ns", 11), TW_TIME("runqueue_ns"),
	TW_NUMBER("throttled_ns", 12), TW_TIME("blocked_ns"),
	TW_NUMBER("d_ns", 12), TW_TEXT("parent", 15), TW_COMM_COLUMN,
	TW_NUMBER("continued", 9), TW_NUMBER("read_bytes", 10),
	TW_NUMBER("write_bytes", 11), TW_NUMBER("cancelled_bytes", 15), {}
};

static bool tasks_line(struct tw_reader *reader, struct tw_record *record)
{
	const struct tw_view *view = &reader->view;
	bool thread = tw_is_thread(record);

	if (reader->step++)
		return false;
	tw_view_record(record, &reader->view);
	if (record->kind == TW_OVERFLOW && !view->totals[TW_WALL_NS])
		return false;
	tw_put_record(reader, record);
	tw_put_number(reader, record->into ? record->into->record.serial : 0);
	tw_put_word(reader, kind_names[record->kind]);
	tw_put_number(reader, view->ppid);
	tw_put_number(reader, record->owner.uid);
	tw_put_number(reader, record->tag);
	put_flags(reader, record);
	put_totals(reader, TW_THREADS, TW_PROCESSES);
	tw_put_word(reader, thread ? tw_state_names[view->state] : "");
	tw_put_text(reader, &view->sleep, view->state == TW_BLOCKED);
	tw_put_call(reader, thread ? view->call : TW_CALL_NONE);
	tw_put_number(reader, view->cpu);
	tw_put_number(reader, view->age_ns);
	put_totals(reader, TW_WALL_NS, TW_WALL_NS);
	put_totals(reader, TW_USER, TW_BLOCKED);
	put_totals(reader, TW_D_NS, TW_D_NS);
	put_parent(reader, record);
	tw_put_comm(reader, record);
	put_totals(reader, TW_CONTINUED, TW_CONTINUED);
	put_totals(reader, TW_READ_BYTES, TW_CANCELLED_BYTES);
	return true;
}

const struct tw_table tw_tasks_table = {
	"tasks", tasks_columns, tasks_line, .short_lines = true
};

/* Each total is one word that only grows, so this needs no lock and no copy. */
static bool has_any(struct tw_record *record, int first, int last)
{
	while (first <= last)
		if (READ_ONCE(record->totals[first++]))
			return true;
	return false;
}

static bool totals_line(struct tw_reader *reader, struct tw_record *record,
			int first, int last)
{
	tw_view_record(record, &reader->view);
	tw_put_record(reader, record);
	put_totals(reader, first, last);
	tw_put_comm(reader, record);
	return true;
}

static const struct tw_column switches_columns[] = {
	TW_RECORD_COLUMNS, TW_NUMBER("voluntary", 10), TW_NUMBER("involuntary", 11),
	TW_NUMBER("wakeup", 9), TW_NUMBER("timeslice", 9), TW_NUMBER("realtime", 9),
	TW_NUMBER("yield", 9), TW_NUMBER("migration", 9), TW_NUMBER("throttle", 9),
	TW_NUMBER("migrations", 10), TW_COMM_COLUMN, {}
};

static bool switches_line(struct tw_reader *reader, struct tw_record *record)
{
	return !reader->step++ && has_any(record, TW_VOLUNTARY, TW_MIGRATIONS) &&
	       totals_line(reader, record, TW_VOLUNTARY, TW_MIGRATIONS);
}

const struct tw_table tw_switches_table = {
	"switches", switches_columns, switches_line, .short_lines = true
};

static const struct tw_column faults_columns[] = {
	TW_RECORD_COLUMNS, TW_NUMBER("minor", 10), TW_NUMBER("major", 8),
	TW_TIME("minor_ns"), TW_TIME("major_ns"), TW_NUMBER("minor_blocked_ns", 16),
	TW_NUMBER("major_blocked_ns", 16), TW_NUMBER("unfinished", 10),
	TW_COMM_COLUMN, {}
};

static bool faults_line(struct tw_reader *reader, struct tw_record *record)
{
	/* The counts come last, as a thread that ends meanwhile moves them into its record. */
	return !reader->step++ &&
	       (has_any(record, TW_MINOR_NS, TW_UNFINISHED) || tw_view_has_faulted(record) ||
		has_any(record, TW_MINOR, TW_MAJOR)) &&
	       totals_line(reader, record, TW_MINOR, TW_UNFINISHED);
}

const struct tw_table tw_faults_table = { "faults", faults_columns, faults_line };
