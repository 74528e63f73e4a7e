// SPDX-License-Identifier: GPL-2.0
/*
 * Finds each record's cgroups and ancestors, from the table "origins". Where
 * that says nothing, as in an older release's recording, "placement" has the
 * cgroups of the busy processes, and the rest is guessed from the parent.
 */
#include <stdlib.h>

#include "model/builder.h"

/* How many ancestors are followed up. The limit also ends a circle of reused pids. */
#define MAX_DEPTH 64
#define MAX_HIERARCHIES 32

static const struct cgroups *intern(struct window *window, const struct vec *paths)
{
	struct scope_state *state = &window->state->scope;
	struct cgroups *cgroups;
	const char *path;
	uint64_t key = 0;

	vec_for_each(path, paths)
		key = hash_text(key, path);
	cgroups = map_get(&state->cgroups_by_key, key);
	if (!cgroups)
		cgroups = map_put(&state->cgroups_by_key, key,
				  vec_push(&state->cgroups, cgroups_new(paths)));
	return cgroups;
}

static const struct cgroups *intern_one(struct window *window, const char *path)
{
	void *items[] = { (void *)path };

	return intern(window, &(struct vec) { items, 1, 1 });
}

/* A record has a row for each of its cgroups, one after the other. */
static void read_origins(struct window *window, struct reading *reading)
{
	const struct table *table = snapshot_table(reading->snapshot, "origins");
	int serial = table_column(table, "serial"), cgroup = table_column(table, "cgroup");
	int ancestors = table_column(table, "ancestors"), set = table_column(table, "set");
	struct vec paths = VEC_INIT;

	table_for_each(row, table) {
		struct record *record = reading_record(reading, table, row, serial);

		if (!record)
			continue;
		if (paths.count < MAX_HIERARCHIES)
			vec_push(&paths, table_cell(table, row, cgroup));
		if (table_cell_u64(table, row + 1, serial) == record->serial)
			continue;
		record->origin.cgroups_now = intern(window, &paths);
		if (*table_cell(table, row, ancestors))
			record->origin.ancestors = table_cell(table, row, ancestors);
		if (table_cell_u64(table, row, set))
			map_put(&window->state->scope.cgroups_by_set,
				table_cell_u64(table, row, set), record->origin.cgroups_now);
		paths.count = 0;
	}
	vec_release(&paths);
	window->state->scope.has_origins |= table != NULL;
}

static void read_placement(struct window *window, const struct reading *reading,
			   const struct map *by_pid)
{
	const struct table *table = snapshot_table(reading->snapshot, "placement");

	table_for_each(row, table) {
		struct record *record = map_get(by_pid, table_u64(table, row, "pid"));
		const char *path = table_text(table, row, "cgroup");

		if (record && *path)
			record->origin.cgroups_now = intern_one(window, path);
	}
}

/*
 * A thread that was moved in its sleep stays in its old record until it runs,
 * and has rows of its own meanwhile. If all of a record's threads are such, the
 * record is in their cgroups.
 */
static void follow_sleepers(struct reading *reading)
{
	reading_for_each(record, reading) {
		if (record->kind != RECORD_THREAD || !record->live || !record->into)
			continue;
		if (record->origin.cgroups_now)
			record->into->origin.sleepers_moved_to = record->origin.cgroups_now;
		else
			record->into->origin.has_unmoved = true;
	}
}

/* The time of a step goes to the cgroups that were known at its start. */
static void place(struct window *window, struct record *record, bool has_table)
{
	struct origin *origin = &record->origin;
	const struct origin *program = record->kind == RECORD_PROCESS && record->into ?
				       &record->into->origin : NULL;

	if (program)
		origin->ancestors = program->ancestors;
	if (origin->sleepers_moved_to && !origin->has_unmoved)
		origin->cgroups_now = origin->sleepers_moved_to;
	else if (!origin->cgroups_now && program && (record->live || !origin->cgroups))
		origin->cgroups_now = program->cgroups_now;
	/* The module lists a kernel thread only if it is not at the top of each hierarchy. */
	if (!origin->cgroups_now && has_table && strchr(record->flags, 'k'))
		origin->cgroups_now = intern_one(window, "/");
	if (!origin->cgroups_now)
		origin->cgroups_now = origin->cgroups;
	if (!origin->cgroups && program && origin->is_new)
		origin->cgroups = program->cgroups_now;
	if (!origin->cgroups)
		origin->cgroups = origin->cgroups_now;
}

/* The next pid of a list such as "412,407,1", or 0. */
static int next_ancestor(const char **list)
{
	int pid = leading_u64(*list) & INT32_MAX;

	*list += strcspn(*list, ",");
	*list += **list == ',';
	return pid;
}

static bool lists_ancestor(const char *list, int pid)
{
	while (*list)
		if (next_ancestor(&list) == pid)
			return true;
	return false;
}

/* The pid of an ancestor that has exited may be a stranger's by now. */
static bool may_be_ancestor(const struct record *elder, const struct record *record)
{
	const char *its = elder->origin.ancestors, *own = record->origin.ancestors;

	if (elder->serial < record->serial || strchr(elder->flags, 'l'))
		return true;
	/* An exec has given it a later record, which has the same ancestors. */
	return !its || !own || lists_ancestor(own, next_ancestor(&its));
}

struct family {
	const struct filter *filter;
	struct map by_pid;		/* the latest process records */
	struct map by_name;		/* the same, by owner and name */
};

static uint64_t name_key(unsigned int uid, const char *comm)
{
	return hash_text(uid, comm);
}

/*
 * The nearest ancestor that has a record. The module's list leaves some out, so
 * the parent goes first; but that of a program is only the latest member's.
 */
static const struct record *find_elder(const struct family *family,
				       const struct record *record)
{
	const char *list = record->origin.ancestors;
	bool exact = record->kind == RECORD_PROCESS;
	int pid = exact || !list ? record->ppid : next_ancestor(&list);

	for (; pid; pid = list ? next_ancestor(&list) : 0) {
		const struct record *elder = map_get(&family->by_pid, pid);

		if (elder && elder != record && (!exact || may_be_ancestor(elder, record)))
			return elder;
	}
	if (record->origin.ancestors || strchr(record->flags, 'l'))
		return NULL;
	return map_get(&family->by_name, name_key(record->uid, record->parent));
}

static bool names_root(const struct filter *filter, const struct record *record)
{
	const char *list = record->origin.ancestors;

	if ((record->kind == RECORD_PROCESS || !list) &&
	    (filter_has_number(filter, FILTER_TREE, record->pid) ||
	     filter_has_number(filter, FILTER_TREE, record->ppid)))
		return true;
	while (list && *list)
		if (filter_has_number(filter, FILTER_TREE, next_ancestor(&list)))
			return true;
	return false;
}

static bool is_in_tree(const struct family *family, const struct record *record)
{
	for (int depth = 0; record && depth < MAX_DEPTH; depth++) {
		if (record->origin.in_tree || names_root(family->filter, record))
			return true;
		if (record->origin.is_settled)
			break;
		record = find_elder(family, record);
	}
	return false;
}

/* Of a record that only its parent places, the guess is made anew at each step. */
static void guess_cgroups(const struct family *family, struct record *record)
{
	const struct record *elder = record;

	for (int depth = 0; elder && !elder->origin.cgroups_now && depth < MAX_DEPTH; depth++)
		elder = find_elder(family, elder);
	record->origin.cgroups = elder ? elder->origin.cgroups_now : NULL;
}

static void carry_over(const struct reading *earlier, struct family *family)
{
	reading_for_each(record, earlier) {
		struct origin *next;

		if (record->kind == RECORD_PROCESS)
			map_put(&family->by_pid, record->pid, record);
		if (record->kind == RECORD_THREAD || record_folded(record))
			continue;
		next = &record->successor->origin;
		next->is_new = false;
		next->cgroups = record->origin.cgroups_now;
		next->is_settled = record->kind == RECORD_PROCESS || record->origin.ancestors;
		next->in_tree = next->is_settled && record->origin.in_tree;
	}
}

void origins_find(struct window *window, const struct reading *earlier,
		  struct reading *later)
{
	const struct filter *filter = window->filter;
	bool has_table = snapshot_table(later->snapshot, "origins");
	bool wants_cgroups = filter_asks_cgroups(filter);
	bool wants_tree = filter_has(filter, FILTER_TREE);
	struct family family = { .filter = filter };

	reading_for_each(record, later)
		record->origin = (struct origin) { .is_new = earlier && earlier->snapshot };
	if (earlier)
		carry_over(earlier, &family);
	reading_for_each(record, later) {
		if (record->kind != RECORD_PROCESS)
			continue;
		map_put(&family.by_pid, record->pid, record);
		if (wants_tree || wants_cgroups)
			map_put(&family.by_name, name_key(record->uid, record->comm), record);
	}

	read_origins(window, later);
	if (!has_table)
		read_placement(window, later, &family.by_pid);
	follow_sleepers(later);
	reading_for_each(record, later)
		if (record->kind != RECORD_THREAD)
			place(window, record, has_table);
	reading_for_each(record, later) {
		if (record->kind != RECORD_PROCESS && record->kind != RECORD_PROGRAM)
			continue;
		if (wants_cgroups && !record->origin.cgroups)
			guess_cgroups(&family, record);
		if (wants_tree)
			record->origin.in_tree = is_in_tree(&family, record);
	}
	map_release(&family.by_pid);
	map_release(&family.by_name);
}

void origins_release(struct window *window)
{
	struct scope_state *state = &window->state->scope;
	struct cgroups *cgroups;

	vec_for_each(cgroups, &state->cgroups)
		cgroups_free(cgroups);
	vec_release(&state->cgroups);
	map_release(&state->cgroups_by_key);
	map_release(&state->cgroups_by_sum);
	map_release(&state->cgroups_by_set);
}
