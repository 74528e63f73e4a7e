// SPDX-License-Identifier: GPL-2.0
/*
 * A table is judged by its columns and not by its name, so that one which a later
 * release adds is cut down too: a row with a serial or a pid belongs to that task.
 */
#include "model/own_view.h"
#include "util/map.h"

struct visible {
	struct map serials, pids;
};

static void find_visible(struct visible *visible, const struct table *tasks, uint64_t uid)
{
	int serial = table_column(tasks, "serial"), pid = table_column(tasks, "pid");
	int owner = table_column(tasks, "uid"), flags = table_column(tasks, "flags");
	struct map shared = MAP_INIT;

	table_for_each(row, tasks) {
		if (table_cell_u64(tasks, row, owner) == uid &&
		    !strchr(table_cell(tasks, row, flags), 'p'))
			map_put(&visible->serials, table_cell_u64(tasks, row, serial), tasks);
		else
			map_put(&shared, table_cell_u64(tasks, row, pid), tasks);
	}
	/*
	 * A pid that also has a hidden record is, or has been, someone else's. One that has
	 * ended counts too, as user stacks are of all the time since the last snapshot.
	 */
	table_for_each(row, tasks) {
		uint64_t process = table_cell_u64(tasks, row, pid);

		if (process && !map_get(&shared, process) &&
		    map_get(&visible->serials, table_cell_u64(tasks, row, serial)))
			map_put(&visible->pids, process, tasks);
	}
	map_release(&shared);
}

static void copy_row(struct table *to, const struct table *from, size_t row)
{
	for (size_t column = 0; column < from->nr_columns; column++)
		table_put_safe(to, table_cell(from, row, column));
}

static struct table *cut_down(const struct table *table, const struct visible *visible)
{
	int serial = table_column(table, "serial"), pid = table_column(table, "pid");
	int program = table_column(table, "program");
	struct table *own;

	if (serial < 0 && pid < 0)
		return table_copy(table);
	own = table_copy_header(table);
	table_for_each(row, table)
		if (serial < 0 ? map_get(&visible->pids, table_cell_u64(table, row, pid)) != NULL :
		    map_get(&visible->serials, table_cell_u64(table, row, serial)) ||
		    map_get(&visible->serials, table_cell_u64(table, row, program)))
			copy_row(own, table, row);
	return own;
}

static struct table *own_status(const struct table *status)
{
	struct table *own = table_copy_header(status);

	table_for_each(row, status)
		if (!streq(table_text(status, row, "name"), "view"))
			copy_row(own, status, row);
	if (own->nr_columns == 2)
		table_set(own, "view", "own");
	return own;
}

struct snapshot *own_view(const struct snapshot *snapshot, uint64_t uid)
{
	struct visible visible = { MAP_INIT, MAP_INIT };
	struct snapshot *view = snapshot_new();
	const struct table *table;

	find_visible(&visible, snapshot_table(snapshot, "tasks"), uid);
	vec_for_each(table, &snapshot->tables)
		snapshot_add(view, streq(table->name, "status") ? own_status(table) :
								  cut_down(table, &visible));
	map_release(&visible.serials);
	map_release(&visible.pids);
	return view;
}
