// SPDX-License-Identifier: GPL-2.0
/*
 * The table "semaphores": the System V semaphores that are 0 while tasks wait to
 * take them, with the process that changed each last. That one has taken it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/sem.h>

#include "collect/facts.h"

/* A database has a semaphore for each session, and uses none of them as a lock. */
#define MAX_SET_SIZE	8
#define MAX_QUERIES	1024

struct listing {
	struct table *table;
	unsigned int nr_queries;
};

/* Until the first semop(), the last to change a set is whoever gave it its values. */
static void add_set(void *context, const char *line)
{
	struct listing *listing = context;
	long long used_at;
	int id, size;

	if (sscanf(line, "%*d %d %*o %d %*u %*u %*u %*u %lld", &id, &size, &used_at) != 3 ||
	    size > MAX_SET_SIZE || !used_at)
		return;
	for (int i = 0; i < size && listing->nr_queries++ < MAX_QUERIES; i++) {
		int waiters = semctl(id, i, GETNCNT), pid;

		if (waiters <= 0 || semctl(id, i, GETVAL))
			continue;
		pid = semctl(id, i, GETPID);
		if (pid <= 0)
			continue;
		table_put_u64(listing->table, id);
		table_put_u64(listing->table, waiters);
		table_put_u64(listing->table, pid);
	}
}

static bool someone_waits(const struct table *waiting)
{
	int calls = table_column(waiting, "call");

	table_for_each(row, waiting)
		if (starts_with(table_cell(waiting, row, calls), "sem"))
			return true;
	return false;
}

void collect_semaphores(const struct collection *collection)
{
	struct listing listing = { .table = NULL };

	if (!someone_waits(snapshot_table(collection->snapshot, "waiting")))
		return;
	listing.table = snapshot_add(collection->snapshot, table_new("semaphores", "id waiters pid"));
	read_list("/proc/sysvipc/sem", add_set, &listing);
}
