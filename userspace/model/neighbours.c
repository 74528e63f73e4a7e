// SPDX-License-Identifier: GPL-2.0
/*
 * A user's report of the node lists only that user's tasks. If other users' took
 * most of the CPUs, a note names them, from the table "neighbours".
 */
#include "model/builder.h"
#include "util/units.h"

#define MAX_NAMED	3
#define LEAST_PERCENT	5

/* The processes of one name and owner. */
struct program {
	const char *comm;
	uint64_t uid, pid, count, cpu_ns;
};

static int by_cpu_time(const void *a, const void *b)
{
	const struct program *left = a, *right = b;

	return descending(left->cpu_ns, right->cpu_ns) ?: strcmp(left->comm, right->comm);
}

static uint64_t key_of(const struct table *table, size_t row)
{
	return hash_u64(table_u64(table, row, "pid"), table_u64(table, row, "start_ticks"));
}

/* Fills @programs, and returns their CPU time. */
static uint64_t gather(const struct table *first, const struct table *last,
		       struct vec *programs)
{
	struct map before = MAP_INIT, by_name = MAP_INIT;
	uint64_t all_ns = 0;

	table_for_each(row, first)
		map_put(&before, key_of(first, row), table_text(first, row, "cpu_ns"));
	table_for_each(row, last) {
		const char *comm = table_text(last, row, "comm");
		uint64_t uid = table_u64(last, row, "uid");
		uint64_t ns = sub_u64(table_u64(last, row, "cpu_ns"),
				      leading_u64(map_get(&before, key_of(last, row)) ?: ""));
		struct program *program = map_get(&by_name, hash_text(uid, comm));

		if (!ns)
			continue;
		if (!program) {
			program = vec_push(programs, xzalloc(sizeof(*program)));
			*program = (struct program) { comm, uid, table_u64(last, row, "pid"), 0, 0 };
			map_put(&by_name, hash_text(uid, comm), program);
		}
		program->count++;
		program->cpu_ns += ns;
		all_ns += ns;
	}
	map_release(&before);
	map_release(&by_name);
	return all_ns;
}

static char *name_busiest(const struct window *window, struct vec *programs, uint64_t all_ns)
{
	struct strbuf text = STRBUF_INIT;
	const struct program *program;

	vec_sort(programs, by_cpu_time);
	strbuf_puts(&text, "Other users' processes took most of the CPU time. Of theirs,");
	vec_for_each(program, programs) {
		uint64_t percent = scale_u64(100, program->cpu_ns, all_ns);

		if (program_i && (program_i == MAX_NAMED || percent < LEAST_PERCENT))
			break;
		strbuf_printf(&text, "%s %" PRIu64 "%% went to ", program_i ? "," : "", percent);
		if (program->count == 1)
			strbuf_printf(&text, "%s (%" PRIu64 ")", program->comm, program->pid);
		else
			strbuf_printf(&text, "%s %s processes", human_count(program->count),
				      program->comm);
		strbuf_printf(&text, " of %s", user_label(window, program->uid));
	}
	strbuf_putc(&text, '.');
	return strbuf_detach(&text);
}

void note_neighbours(struct window *window)
{
	const struct table *first = snapshot_table(window->first, "neighbours");
	struct vec programs = VEC_INIT;
	uint64_t all_ns;

	if (window->scope != SCOPE_NODE || !first || window->state->nr_reloads)
		return;
	all_ns = gather(first, snapshot_table(window->last, "neighbours"), &programs);
	if (all_ns > window->cpu_time.all_ns / 2)
		vec_push(&window->notes, name_busiest(window, &programs, all_ns));
	vec_free_all(&programs);
}
