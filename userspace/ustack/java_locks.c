// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "ustack/java_locks.h"

/* Past this, a row keeps only its lock; past twice as many, nothing new. */
#define MAX_ROWS	2048
#define MAX_LOCK_IDS	8192
#define MAX_CHAIN	64

/* The members are the columns of the table. */
struct row {
	int pid, holder;
	uint64_t lock;
	const char *kind, *state;	/* constants */
	char class[MAX_NAME + 1];
	struct java_code waiter_code, holder_code;
	uint64_t count, ns;
};

static struct {
	struct vec rows;
	struct map rows_by_key;
	struct map ids;			/* by a lock's address, and by where it is waited for */
	struct map queues;		/* the ids that this round has counted */
} locks;

static void set_name(char name[MAX_NAME + 1], const char *text)
{
	snprintf(name, MAX_NAME + 1, "%s", text);
}

/* Takes frames from the innermost on. Returns whether it wants more. */
static bool note_frame(void *context, const struct hotspot_frame *frame)
{
	struct java_code *code = context;

	if (frame->name && !frame->library)
		set_name(code->method, frame->name);
	else if (frame->name && !starts_with(frame->name, "java.lang.Thread.run"))
		set_name(code->callee, frame->name);
	return !*code->method;
}

void java_thread_ran(struct java_thread *thread, const struct trace *trace)
{
	size_t count = 0;

	memset(thread->callers, 0, sizeof(thread->callers));
	*thread->ran.method = '\0';
	*thread->ran.callee = '\0';
	for (size_t i = 0; i < trace->depth && count < MAX_CALLERS; i++) {
		const struct frame *frame = &trace->frames[i];
		struct hotspot_frame java = { frame->function, *frame->library };

		if (java.library && !streq(frame->library, JAVA_LIBRARY))
			continue;
		if (!count)
			note_frame(&thread->ran, &java);
		if (!java.library)
			thread->callers[count++] = hash_text(0, java.name);
	}
}

/* Returns false if the thread runs Java code, or moved while it was read. */
static bool read_code(struct hotspot *vm, const struct java_thread *thread, struct java_code *code)
{
	if (hotspot_thread_stack(vm, thread->listed, note_frame, code))
		return true;
	memset(code, 0, sizeof(*code));
	return false;
}

/* Whether following the holders from @thread never ends. Readers share a lock, and may leave. */
static bool is_deadlocked(const struct hotspot_thread *thread)
{
	for (int i = 0; thread && !thread->readers; i++, thread = thread->holder)
		if (i == MAX_CHAIN)
			return true;
	return false;
}

static void find_holder(struct hotspot *vm, struct java_thread *holder)
{
	if (holder->state)
		return;
	memset(&holder->now, 0, sizeof(holder->now));
	if (!read_code(vm, holder, &holder->now))
		holder->state = "running";
	else if (holder->listed->lock_kind)
		holder->state = is_deadlocked(holder->listed) ? "deadlocked" : "queued";
	else
		holder->state = "outside";
}

/*
 * A running thread's stack cannot be read, so its latest sample has to do. That counts if
 * it lies under the method in which a thread waits, or if it held the lock a round ago too.
 */
static bool ran_with_lock(const struct java_thread *holder, const struct row *row)
{
	uint64_t waits_in = hash_text(0, row->waiter_code.method);

	for (size_t i = 0; i < MAX_CALLERS; i++)
		if (holder->callers[i] == waits_in)
			return true;
	return holder->held == holder->holds;
}

/*
 * The collector moves a lock, and a monitor is made anew, so an address names one only for
 * a while. Locks that are waited for in one method count as one, which carries the id over.
 */
static uint64_t lock_id(const struct row *row, uint64_t address)
{
	const struct java_code *code = &row->waiter_code;
	uint64_t class = hash_text(row->pid, row->class), by_address = hash_u64(class, address);
	uint64_t by_place = hash_text(hash_text(class, code->method), code->callee);
	bool placed = *code->method || *code->callee;
	void *id;

	if (locks.ids.count >= MAX_LOCK_IDS)
		map_release(&locks.ids);
	id = (placed ? map_get(&locks.ids, by_place) : NULL) ?: map_get(&locks.ids, by_address);
	if (!placed)
		return (uintptr_t)id;
	id = id ?: (void *)(uintptr_t)((uint32_t)by_place | 1);
	map_put(&locks.ids, by_place, id);
	map_put(&locks.ids, by_address, id);
	return (uintptr_t)id;
}

static struct row *row_like(const struct row *like, size_t room)
{
	uint64_t key = hash_text(hash_u64(hash_u64(like->pid, like->lock), like->holder), like->state);
	struct row *row;

	key = hash_text(hash_text(key, like->waiter_code.method), like->waiter_code.callee);
	key = hash_text(hash_text(key, like->holder_code.method), like->holder_code.callee);
	key = hash_text(key, like->kind);
	row = map_get(&locks.rows_by_key, key);
	if (row || locks.rows.count >= room)
		return row;
	row = memcpy(xzalloc(sizeof(*row)), like, sizeof(*row));
	return map_put(&locks.rows_by_key, key, vec_push(&locks.rows, row));
}

static void tally(struct row *like, uint64_t ns)
{
	struct row *row = row_like(like, MAX_ROWS);

	if (!row) {
		like->holder = 0;
		like->state = "";
		memset(&like->holder_code, 0, sizeof(like->holder_code));
		row = row_like(like, 2 * MAX_ROWS);
	}
	if (row) {
		row->count += !map_get(&locks.queues, row->lock);
		map_put(&locks.queues, row->lock, row);
		row->ns += ns;
	}
}

static void add_waiter(struct hotspot *vm, int pid, const struct java_thread *waiter,
		       struct java_thread *holder, uint64_t ns)
{
	const struct hotspot_thread *listed = waiter->listed;
	struct row row = {
		.pid = pid,
		.kind = listed->lock_kind == HOTSPOT_MONITOR ? "monitor" :
			listed->readers ? "readers" : "lock",
		.state = listed->abandoned ? "exited" : "",
	};

	set_name(row.class, listed->lock_class);
	read_code(vm, waiter, &row.waiter_code);
	row.lock = lock_id(&row, listed->lock);
	if (holder) {
		holder->holds = row.lock;
		find_holder(vm, holder);
		row.holder = holder->tid;
		row.state = holder->state;
		row.holder_code = streq(row.state, "running") && ran_with_lock(holder, &row) ?
				  holder->ran : holder->now;
	}
	if (row.lock)
		tally(&row, ns);
}

void java_locks_add(struct hotspot *vm, int pid, const struct vec *threads, uint64_t ns)
{
	const struct java_thread *first = vec_at(threads, 0);
	struct java_thread *thread;

	vec_for_each(thread, threads) {
		thread->held = thread->holds;
		thread->holds = 0;
		thread->state = NULL;
	}
	vec_for_each(thread, threads) {
		const struct hotspot_thread *holder = thread->listed->holder;

		if (thread->listed->lock_kind)
			add_waiter(vm, pid, thread, holder ? threads->items[holder - first->listed] : NULL, ns);
	}
	map_release(&locks.queues);
}

struct table *java_locks_take(void)
{
	struct table *table = table_new("javalocks", "pid lock kind class method callee holder "
					"holder_state holder_method holder_callee count ns");
	const struct row *row;

	vec_for_each(row, &locks.rows) {
		table_put_u64(table, row->pid);
		table_put_u64(table, row->lock);
		table_put(table, row->kind);
		table_put(table, row->class);
		table_put(table, row->waiter_code.method);
		table_put(table, row->waiter_code.callee);
		table_put_u64(table, row->holder);
		table_put(table, row->state);
		table_put(table, row->holder_code.method);
		table_put(table, row->holder_code.callee);
		table_put_u64(table, row->count);
		table_put_u64(table, row->ns);
	}
	vec_free_all(&locks.rows);
	map_release(&locks.rows_by_key);
	return table;
}
