// SPDX-License-Identifier: GPL-2.0
/* The table of processes that a signal ended. */
#include "tables/details.h"

static const char * const origin_names[] = {
	[TW_ORIGIN_UNKNOWN] = "",
	[TW_ORIGIN_TASK] = "task",
	[TW_ORIGIN_KERNEL] = "kernel",
	[TW_ORIGIN_OOM] = "oom",
};

static const struct tw_column deaths_columns[] = {
	TW_PROCESS_COLUMNS, TW_NUMBER("ppid", 7), TW_NUMBER("death", 7),
	TW_NUMBER("tag", 3), TW_NUMBER("at_ns", 16), TW_NUMBER("signal", 6),
	TW_TEXT("origin", 6), TW_NUMBER("sender_pid", 10), TW_TEXT("sender", 15),
	TW_NUMBER("peak_bytes", 12), TW_TEXT("cgroup", 20), TW_COMM_COLUMN,
	TW_TEXT("frames", 6), TW_NUMBER("program", 7), {}
};

static bool deaths_line(struct tw_reader *reader)
{
	struct tw_death *death = &reader->death;
	const struct tw_sending *sending = &death->sending;

	do {
		if (reader->step >= TW_DEATHS)
			return false;
	} while (!tw_deaths_copy(reader->step++, death) ||
		 !tw_access_filter_death(&reader->access, death));

	tw_put_number(reader, death->serial);
	tw_put_number(reader, death->pid);
	tw_put_number(reader, death->ppid);
	tw_put_number(reader, death->slot.id);
	tw_put_number(reader, death->tag);
	tw_put_number(reader, death->at);
	tw_put_number(reader, sending->signal);
	tw_put_word(reader, origin_names[sending->origin]);
	tw_put_number(reader, sending->sender.pid);
	tw_put_text(reader, sending->sender.comm, TASK_COMM_LEN);
	tw_put_number(reader, death->peak_bytes);
	tw_put_text(reader, death->cgroup, sizeof(death->cgroup));
	tw_put_text(reader, death->comm, TASK_COMM_LEN);
	if (sending->stack.depth)
		tw_put_frames(reader, &sending->stack);
	else
		tw_put_word(reader, "");
	tw_put_number(reader, death->program);
	return true;
}

const struct tw_table tw_deaths_table = {
	"deaths", deaths_columns, NULL, deaths_line
};
