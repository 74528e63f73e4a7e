// SPDX-License-Identifier: GPL-2.0
/* The table of programs' cgroups and ancestors, and of threads that have left theirs. */
#include "core/origin.h"
#include "tables/format.h"

static const struct tw_column origins_columns[] = {
	TW_PROCESS_COLUMNS, TW_NUMBER("set", 10), TW_TEXT("ancestors", 23),
	TW_TEXT("cgroup", 6), {}
};

static void put_ancestors(struct tw_reader *reader, struct tw_record *record)
{
	char list[TW_ANCESTORS * sizeof("4294967295,")] = "", *end = list;
	const u32 *pids;
	int i;

	if (record->kind == TW_PROGRAM && !reader->access.hide_names) {
		pids = tw_group_of(record)->key.origin.ancestors;
		for (i = 0; i < TW_ANCESTORS && pids[i]; i++)
			end += sprintf(end, "%s%u", i ? "," : "", pids[i]);
	}
	tw_put_word(reader, list);
}

/* NULL if the record has no rows. */
static const char *paths_of(struct tw_reader *reader, struct tw_record *record)
{
	if (record->kind == TW_THREAD)
		return reader->step || tw_origin_was_left(tw_thread_of(record), reader->paths) ?
		       reader->paths : NULL;
	return tw_has_origin(record) ? tw_group_of(record)->cgroup_paths : NULL;
}

/* The step is the offset of the next path. */
static bool origins_line(struct tw_reader *reader, struct tw_record *record)
{
	const char *path = paths_of(reader, record);

	if (!path || (reader->step && !path[reader->step]))
		return false;
	path += reader->step;
	reader->step += strlen(path) + 1;
	tw_put_process(reader, record);
	tw_put_number(reader, tw_is_thread(record) ? 0 : tw_group_of(record)->key.origin.cgroups);
	put_ancestors(reader, record);
	tw_put_text(reader, *path ? path : "/", TW_CGROUP_PATHS_SIZE);
	return true;
}

const struct tw_table tw_origins_table = { "origins", origins_columns, origins_line };
