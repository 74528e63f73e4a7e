// SPDX-License-Identifier: GPL-2.0
/*
 * Subtracts the tables in which the module drops nothing. What a record gained
 * in a step is its values in the later reading, less those of the earlier
 * records whose successor it is. The sums are unsigned and may wrap below zero
 * on the way; one that ends below zero is repaired, and the repair counted.
 */
#include <stdlib.h>

#include "model/builder.h"

/* One of the two readings: the later is added, and the earlier subtracted. */
struct side {
	const struct window *window;
	const struct reading *reading, *later;
	struct growth *growths;		/* one for each record of the later */
	uint64_t sign;			/* 1, or -1 */
	const struct table *table;	/* the table that is being subtracted */
	bool *skipped;			/* by row: it is the same on both sides */
};

struct counter {
	const char *column;
	size_t offset;			/* in a usage */
};

#define COUNTER(column, member) { column, offsetof(struct usage, member) }

static const struct counter switch_counters[] = {
	COUNTER("voluntary", switches.voluntary),
	COUNTER("involuntary", switches.involuntary),
	COUNTER("wakeup", switches.by_cause[CAUSE_WAKEUP]),
	COUNTER("timeslice", switches.by_cause[CAUSE_TIMESLICE]),
	COUNTER("realtime", switches.by_cause[CAUSE_REALTIME]),
	COUNTER("yield", switches.by_cause[CAUSE_YIELD]),
	COUNTER("migration", switches.by_cause[CAUSE_MIGRATION]),
	COUNTER("throttle", switches.by_cause[CAUSE_THROTTLE]),
	COUNTER("migrations", switches.migrations),
	{ NULL, 0 }
};

static const struct counter fault_counters[] = {
	COUNTER("minor", faults.minor),
	COUNTER("major", faults.major),
	COUNTER("unfinished", faults.unfinished),
	COUNTER("minor_ns", faults.minor_ns),
	COUNTER("major_ns", faults.major_ns),
	COUNTER("minor_blocked_ns", faults.minor_blocked_ns),
	COUNTER("major_blocked_ns", faults.major_blocked_ns),
	{ NULL, 0 }
};

/* NULL if the record is not listed, or has no successor that the user may see. */
static struct growth *growth_of(const struct side *side,
					const struct record *record)
{
	if (record && side->reading != side->later)
		record = record->successor;
	return record ? &side->growths[record - side->later->records] : NULL;
}

static void apply_ledgers(const struct side *side)
{
	reading_for_each(record, side->reading) {
		struct growth *growth = growth_of(side, record);
		struct ledger *ledger;
		struct io *io;

		if (!growth)
			continue;
		ledger = &growth->usage.ledger;
		for (int i = 0; i < NR_STATES; i++)
			ledger->ns[i] += side->sign * record->ledger.ns[i];
		ledger->d_ns += side->sign * record->ledger.d_ns;
		io = &growth->usage.io;
		io->read_bytes += side->sign * record->io.read_bytes;
		io->write_bytes += side->sign * record->io.write_bytes;
		io->cancelled_bytes += side->sign * record->io.cancelled_bytes;
		growth->threads += side->sign * record->threads;
		growth->processes += side->sign * record->processes;
		growth->continued += side->sign * record->continued;
	}
}

static void apply_counters(const struct side *side,
			   const struct counter *counters)
{
	const struct table *table = side->table;
	int serial = table_column(table, "serial"), columns[MAX_FIELDS];

	for (int i = 0; counters[i].column; i++)
		columns[i] = table_column(table, counters[i].column);
	table_for_each(row, table) {
		struct growth *growth = side->skipped[row] ? NULL :
			growth_of(side, reading_record(side->reading, table,
							   row, serial));

		for (int i = 0; growth && counters[i].column; i++)
			row_u64(&growth->usage, counters[i].offset) +=
				side->sign *
				table_cell_u64(table, row, columns[i]);
	}
}

static void apply_row(const struct side *side, const struct row_type *type,
		      const struct record *record, union row *row)
{
	struct growth *growth = growth_of(side, record);

	if (!growth)
		return;
	field_for_each(field, type) {
		if (field->type == FIELD_SUM)
			row_u64(row, field->offset) *= side->sign;
		else if (field->type == FIELD_LONGEST && side->sign != 1)
			row_u64(row, field->offset) = 0;
	}
	rows_add(type, usage_rows(type, &growth->usage), row);
}

/* The member of a call that time in @state goes to, or NULL. */
static uint64_t *call_time(struct call *call, enum state state)
{
	if (state == STATE_SYSCALL)
		return &call->cpu_ns;
	if (state == STATE_RUNQUEUE || state == STATE_THROTTLED)
		return &call->runqueue_ns;
	return state == STATE_BLOCKED ? &call->blocked_ns : NULL;
}

/*
 * Adds a thread's open interval to the call that it is in. "syscalls" is read
 * after "tasks", so the interval, which can be hours long, may have closed and
 * be in the call's row already. The thread's rows then hold more time,
 * @in_calls, than its ledger had closed, and that excess is not added again.
 */
static void apply_open_call(const struct side *side, const struct record *record,
			    uint64_t in_calls)
{
	uint64_t *time, closed;
	union row row;

	memset(&row, 0, sizeof(row));
	time = call_time(&row.call, record->state);
	if (!time || !*record->call || streq(record->call, "page_fault"))
		return;
	closed = record_closed_ns(record, record->state);
	if (time == &row.call.runqueue_ns)
		closed = ledger_queued_ns(&record->ledger) - record->age_ns;
	*time = sub_u64(record->age_ns, sub_u64(in_calls, closed));
	row.call.name = record->call;
	row.call.longest_ns = record->age_ns;
	row_rekey(&row_types[ROWS_CALLS], &row);
	apply_row(side, &row_types[ROWS_CALLS], record, &row);
}

/*
 * taskwhy puts its child under the tag with a write(), just before the exec.
 * The command made no such call, so the end of it is counted as execve.
 */
static void rename_joining_write(const struct window *window,
			 const struct record *record, union row *row)
{
	if (window->scope == SCOPE_RUN && record->tag && !row->call.count && row->call.cpu_ns &&
	    streq(row->call.name, "write")) {
		row->call.name = "execve";
		row->call.bytes = 0;
		row_rekey(&row_types[ROWS_CALLS], row);
	}
}

static void apply_rows(const struct side *side, const struct row_type *type)
{
	const struct reading *reading = side->reading;
	const struct table *table = side->table;
	int serial = table_column(table, "serial");
	bool calls = type == &row_types[ROWS_CALLS];
	uint64_t *in_calls = xzalloc(reading->nr_records * sizeof(*in_calls));
	struct row_reader reader;
	union row row;

	row_reader_init(&reader, type, table, &reading->stacks);
	table_for_each(i, table) {
		const struct record *record = side->skipped[i] ? NULL :
			reading_record(reading, table, i, serial);

		if (!record)
			continue;
		row_read(&reader, i, &row);
		if (calls) {
			const uint64_t *time = call_time(&row.call, record->state);

			in_calls[record - reading->records] += time ? *time : 0;
			rename_joining_write(side->window, record, &row);
		}
		apply_row(side, type, record, &row);
	}
	if (calls && table_rows(table))
		reading_for_each(record, reading)
			apply_open_call(side, record,
					in_calls[record - reading->records]);
	free(in_calls);
}

/* Whether no interval of @record closed before the next reading. */
static bool was_unchanged(const struct record *record)
{
	return record && !record_folded(record) &&
	       record->ledger.wall_ns - record->age_ns ==
	       record->successor->ledger.wall_ns - record->successor->age_ns;
}

/*
 * Most threads of a large node sleep through a step. Their rows are the same on
 * both sides and need not be parsed. Both tables are in the order of serials.
 */
static void skip_equal_rows(const struct side *plus, const struct side *minus)
{
	int serial = table_column(plus->table, "serial");
	uint64_t known = 0;
	bool still = false;

	if (serial < 0 || serial != table_column(minus->table, "serial"))
		return;
	for (size_t new = 0, old = 0;
	     new < plus->table->nr_rows && old < minus->table->nr_rows;) {
		uint64_t now = table_cell_u64(plus->table, new, serial), then;

		if (!table_same_row(plus->table, new, minus->table, old)) {
			then = table_cell_u64(minus->table, old, serial);
			new += now <= then;
			old += then <= now;
			continue;
		}
		if (now != known)
			still = was_unchanged(map_get(&minus->reading->by_serial, now));
		known = now;
		plus->skipped[new++] = still;
		minus->skipped[old++] = still;
	}
}

/* A table has either @counters, or rows of a @type. */
static void apply_table(struct side *sides, const char *name,
			const struct counter *counters, const struct row_type *type)
{
	for (struct side *side = sides; side < sides + 2; side++) {
		side->table = snapshot_table(side->reading->snapshot, name);
		side->skipped = xzalloc(table_rows(side->table));
	}
	skip_equal_rows(&sides[0], &sides[1]);
	for (struct side *side = sides; side < sides + 2; side++) {
		if (counters)
			apply_counters(side, counters);
		else
			apply_rows(side, type);
		free(side->skipped);
	}
}

/* Raises a counter that is below zero to zero, and returns by how much. */
static uint64_t clamp(uint64_t *counter)
{
	uint64_t deficit = (int64_t)*counter < 0 ? -*counter : 0;

	*counter += deficit;
	return deficit;
}

static void repair_count(struct window *window, uint64_t *counter)
{
	if (clamp(counter))
		repair_add(window, REPAIR_COUNTER, 0);
}

/*
 * An interval that was open in the earlier reading may close as another state
 * than it showed: a wait for a CPU turns out to have been throttling. The state
 * that it showed then shrinks. The time is taken from the largest state
 * instead, so that the total stays right. Returns how much that was.
 */
static uint64_t repair_ledger(struct ledger *ledger)
{
	uint64_t deficit = 0, moved, d_ns = ledger->d_ns;

	for (int i = 0; i < NR_STATES; i++)
		deficit += clamp(&ledger->ns[i]);
	moved = deficit;
	for (int round = 0; deficit && round < NR_STATES; round++) {
		uint64_t *largest = ledger->ns, part;

		for (int i = 1; i < NR_STATES; i++)
			if (ledger->ns[i] > *largest)
				largest = &ledger->ns[i];
		part = min_u64(*largest, deficit);
		*largest -= part;
		deficit -= part;
	}
	for (int i = 0; i < NR_STATES; i++)
		ledger->wall_ns += ledger->ns[i];
	moved = max_u64(moved, clamp(&d_ns));
	ledger->d_ns = min_u64(d_ns, ledger->ns[STATE_BLOCKED]);
	return max_u64(moved, d_ns - ledger->d_ns);
}

/* The calls cannot have had more of a state than the ledger. Returns the cut. */
static uint64_t repair_calls(struct usage *usage)
{
	const struct ledger *ledger = &usage->ledger;
	struct call *call;
	uint64_t cut;

	cut = rows_cap(&usage->calls, offsetof(struct call, cpu_ns),
		       ledger->ns[STATE_SYSCALL]) +
	      rows_cap(&usage->calls, offsetof(struct call, blocked_ns),
		       ledger->ns[STATE_BLOCKED]) +
	      rows_cap(&usage->calls, offsetof(struct call, runqueue_ns),
		       ledger_queued_ns(ledger));
	vec_for_each(call, &usage->calls)
		call->longest_ns = min_u64(call->longest_ns, call->cpu_ns +
					   call->blocked_ns + call->runqueue_ns);
	return cut;
}

/* Returns what the calls' times lacked, which include open intervals too. */
static uint64_t repair_rows(struct window *window, const struct row_type *type,
			    struct usage *usage)
{
	uint64_t ns = 0;
	void *row;

	vec_for_each(row, usage_rows(type, usage)) {
		field_for_each(field, type) {
			uint64_t *value = &row_u64(row, field->offset);

			if (field->type != FIELD_SUM || (int64_t)*value >= 0)
				continue;
			if (type == &row_types[ROWS_CALLS] && strstr(field->column, "_ns"))
				ns += clamp(value);
			else
				repair_count(window, value);
		}
	}
	return ns;
}

/* The wait for I/O that /proc gives lasts until the task runs, and so has some of its queue. */
static void end_io_waits_at_wakeup(struct ledger *ledger)
{
	int64_t over_ns = ledger->d_ns - ledger->ns[STATE_BLOCKED];
	int64_t queued_ns = ledger->ns[STATE_RUNQUEUE];

	if (over_ns > 0 && queued_ns > 0)
		ledger->d_ns -= min_u64(min_u64(over_ns, queued_ns), ledger->d_ns);
}

static void repair(struct window *window, struct process *process,
		   struct growth *growth)
{
	struct usage *usage = &growth->usage;
	uint64_t calls_ns = 0;

	repair_count(window, &growth->threads);
	repair_count(window, &growth->processes);
	repair_count(window, &usage->io.read_bytes);
	repair_count(window, &usage->io.write_bytes);
	repair_count(window, &usage->io.cancelled_bytes);
	repair_time(window, process, REPAIR_STATE, repair_ledger(&usage->ledger));
	for (const struct counter *c = switch_counters; c->column; c++)
		repair_count(window, &row_u64(usage, c->offset));
	for (const struct counter *c = fault_counters; c->column; c++)
		repair_count(window, &row_u64(usage, c->offset));
	for (int i = 0; i < FIRST_DETAIL_ROWS; i++)
		calls_ns += repair_rows(window, &row_types[i], usage);
	repair_time(window, process, REPAIR_CALLS, calls_ns + repair_calls(usage));
	for (int i = 0; i < FIRST_DETAIL_ROWS; i++)
		rows_prune(&row_types[i], usage_rows(&row_types[i], usage));
}

/* Release 1.0 has no column "continued", but it counts the execs that succeed. */
static uint64_t count_execs(const struct usage *usage)
{
	const struct call *call;
	uint64_t count = 0;

	vec_for_each(call, &usage->calls)
		if (starts_with(call->name, "execve"))
			count += call->count - call->errors;
	return count;
}

static uint64_t delay_growth(const struct table *before, size_t old,
			     const struct table *after, size_t new,
			     const char *column)
{
	return sub_u64(table_u64(after, new, column),
		       table_u64(before, old, column));
}

/*
 * Taskstats counts by pid, and only the busiest processes are asked about. One
 * that is new to the table counts from zero only if it began within the window.
 */
static void add_delays(const struct reading *earlier,
		       const struct reading *later)
{
	const struct table *before = snapshot_table(earlier->snapshot, "delays");
	const struct table *after = snapshot_table(later->snapshot, "delays");
	struct map by_pid = MAP_INIT;

	reading_for_each(record, later)
		if (after && record->kind == RECORD_PROCESS && record->live)
			map_put(&by_pid, record->pid, record->account);
	table_for_each(new, after) {
		uint64_t pid = table_u64(after, new, "pid");
		struct process *process = map_get(&by_pid, pid);
		size_t old = table_find_u64(before, "pid", pid);
		struct delays *sum;

		if (!process)
			continue;
		sum = &process->usage.delays;
		if (old == TABLE_NO_ROW && (!process->started || sum->io_ns ||
					    sum->swap_ns || sum->reclaim_ns))
			continue;
		sum->io_ns += delay_growth(before, old, after, new, "io_ns");
		sum->swap_ns += delay_growth(before, old, after, new, "swap_ns");
		sum->reclaim_ns += delay_growth(before, old, after, new,
						"reclaim_ns");
	}
	map_release(&by_pid);
}

void diff_counters(struct window *window, const struct reading *earlier,
		   const struct reading *later)
{
	struct growth *all = xzalloc(later->nr_records * sizeof(*all));
	bool from_proc = *snapshot_about(later->snapshot, "fallback");
	struct side sides[] = {
		{ window, later, later, all, 1, NULL, NULL },
		{ window, earlier, later, all, -1, NULL, NULL },
	};

	apply_ledgers(&sides[0]);
	apply_ledgers(&sides[1]);
	apply_table(sides, "switches", switch_counters, NULL);
	apply_table(sides, "faults", fault_counters, NULL);
	for (int i = 0; i < FIRST_DETAIL_ROWS; i++)
		apply_table(sides, row_types[i].table, NULL, &row_types[i]);
	reading_for_each(record, later) {
		struct growth *growth = &all[record - later->records];

		if (from_proc)
			end_io_waits_at_wakeup(&growth->usage.ledger);
		repair(window, &record->account->process, growth);
		if (!later->has_continued)
			growth->continued += count_execs(&growth->usage);
		collection_fit(window, earlier, record, &growth->usage);
		account_add_growth(window, record, growth);
		usage_release(&growth->usage);
	}
	free(all);
	add_delays(earlier, later);
}
