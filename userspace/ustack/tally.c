// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/user_stacks.h"
#include "ustack/tally.h"

/* Past these, only a stack's innermost function is kept; past twice as many, nothing new. */
#define MAX_NODES	32768
#define MAX_ROWS	8192

struct node {
	uint64_t key;
	struct node *caller;
	bool whole;
	size_t number;			/* in the table that is being made, or 0 */
	const char *library;
	char function[];
};

struct row {
	int pid, tid;
	const char *state, *call, *wchan, *target;
	struct node *stack;
	uint64_t count, ns;
	char comm[16];
	char text[];			/* for wchan and target */
};

static struct {
	struct vec nodes, rows;
	struct map nodes_by_key, rows_by_key;
	unsigned int generation;
	uint64_t nr_samples, nr_incomplete, nr_lost;
} tally;

/* NULL if it is new, and there are @room nodes already. */
static struct node *node_of(struct node *caller, const struct frame *frame, size_t room)
{
	uint64_t key = hash_u64(caller ? caller->key : 0, frame->key);
	struct node *node = map_get(&tally.nodes_by_key, key);

	if (node || tally.nodes.count >= room)
		return node;
	node = xzalloc(sizeof(*node) + strlen(frame->function) + strlen(frame->library) + 2);
	node->key = key;
	node->caller = caller;
	node->whole = caller ? caller->whole : !streq(frame->function, INCOMPLETE_STACK);
	node->library = strcpy(stpcpy(node->function, frame->function) + 1, frame->library);
	return map_put(&tally.nodes_by_key, key, vec_push(&tally.nodes, node));
}

static struct node *incomplete(void)
{
	struct frame mark = frame_named(INCOMPLETE_STACK, "");

	return node_of(NULL, &mark, SIZE_MAX);
}

static struct node *without_callers(const struct frame *frame)
{
	return node_of(incomplete(), frame, 2 * MAX_NODES) ?: incomplete();
}

struct node *tally_stack(const struct trace *trace)
{
	struct node *node = trace->whole ? NULL : incomplete();

	for (size_t i = trace->depth; i--;) {
		node = node_of(node, &trace->frames[i], MAX_NODES);
		if (!node)
			return without_callers(trace->frames);
	}
	return node;
}

unsigned int tally_generation(void)
{
	return tally.generation;
}

static struct row *row_of(const struct sighting *seen, size_t room)
{
	uint64_t key = hash_u64(hash_u64(seen->stack->key, seen->process->pid), seen->tid);
	struct row *row;

	key = hash_u64(hash_u64(key, (uintptr_t)seen->state), (uintptr_t)seen->call);
	key = hash_text(hash_text(hash_text(key, seen->wchan), seen->target), seen->process->comm);
	row = map_get(&tally.rows_by_key, key);
	if (row || tally.rows.count >= room)
		return row;
	row = xzalloc(sizeof(*row) + strlen(seen->wchan) + strlen(seen->target) + 2);
	row->pid = seen->process->pid;
	row->tid = seen->tid;
	memcpy(row->comm, seen->process->comm, sizeof(row->comm));
	row->state = seen->state;
	row->call = seen->call;
	row->wchan = row->text;
	row->target = strcpy(stpcpy(row->text, seen->wchan) + 1, seen->target);
	row->stack = seen->stack;
	return map_put(&tally.rows_by_key, key, vec_push(&tally.rows, row));
}

void tally_add(const struct sighting *sighting, uint64_t count, uint64_t ns)
{
	struct row *row = row_of(sighting, MAX_ROWS);
	struct sighting coarse = *sighting;

	/* The threads of a large pool mostly sleep in one place. */
	if (!row) {
		coarse.tid = 0;
		coarse.target = "";
		row = row_of(&coarse, 3 * MAX_ROWS / 2);
	}
	if (!row) {
		struct frame innermost = frame_named(coarse.stack->function, coarse.stack->library);

		coarse.stack = without_callers(&innermost);
		row = row_of(&coarse, 2 * MAX_ROWS);
	}
	if (!row) {
		tally_lose(count);
		return;
	}
	row->count += count;
	row->ns += ns;
	tally.nr_samples += count;
	tally.nr_incomplete += row->stack->whole ? 0 : count;
}

void tally_lose(uint64_t count)
{
	tally.nr_lost += count;
}

/* Few names need escaping, which would be most of the work of an answer. */
static void put_name(struct table *table, const char *name)
{
	const char *rest = name;

	while (*rest >= ' ' && *rest <= '~' && *rest != '\\')
		rest++;
	if (*rest)
		table_put(table, name);
	else
		table_put_safe(table, name);
}

/* Lists @node after its callers, and returns its number. */
static size_t put_node(struct table *frames, struct node *node)
{
	size_t caller;

	if (!node || node->number)
		return node ? node->number : 0;
	caller = put_node(frames, node->caller);
	node->number = table_rows(frames) + 1;
	table_put_u64(frames, node->number);
	table_put_u64(frames, caller);
	put_name(frames, node->library);
	put_name(frames, node->function);
	return node->number;
}

void tally_take(struct vec *tables, struct table *status)
{
	struct table *frames = table_new("userframes", "frame caller library function");
	struct table *stacks = table_new("userstacks",
					 "pid tid comm state call wchan target frame count ns");
	const struct row *row;
	struct node *node;

	vec_for_each(row, &tally.rows) {
		table_put_u64(stacks, row->pid);
		table_put_u64(stacks, row->tid);
		put_name(stacks, row->comm);
		table_put_safe(stacks, row->state);
		table_put_safe(stacks, row->call);
		put_name(stacks, row->wchan);
		put_name(stacks, row->target);
		table_put_u64(stacks, put_node(frames, row->stack));
		table_put_u64(stacks, row->count);
		table_put_u64(stacks, row->ns);
	}
	vec_push(tables, frames);
	vec_push(tables, stacks);
	table_set_u64(status, "samples", tally.nr_samples);
	table_set_u64(status, "incomplete", tally.nr_incomplete);
	table_set_u64(status, "lost", tally.nr_lost);

	tally.nr_samples = 0;
	tally.nr_incomplete = 0;
	tally.nr_lost = 0;
	vec_free_all(&tally.rows);
	map_release(&tally.rows_by_key);
	vec_for_each(node, &tally.nodes)
		node->number = 0;
	if (tally.nodes.count > MAX_NODES / 2) {
		vec_free_all(&tally.nodes);
		map_release(&tally.nodes_by_key);
		tally.generation++;
	}
}
