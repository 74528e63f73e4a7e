// SPDX-License-Identifier: GPL-2.0
/* What tells processes apart beside their pids: owners' names, titles and jobs. */
#include <stdio.h>
#include <stdlib.h>

#include "model/builder.h"
#include "util/text.h"

/* In a label. A recording's may be of any length. */
#define MAX_DETAIL_WIDTH 48

void names_learn_users(struct window *window, const struct snapshot *snapshot)
{
	const struct table *table = snapshot_table(snapshot, "users");
	struct scope_state *state = &window->state->scope;

	table_for_each(row, table) {
		uint64_t uid = table_u64(table, row, "uid");
		const char *name = table_text(table, row, "name");

		if (*name && !map_get(&state->users_by_uid, uid))
			map_put(&state->users_by_uid, uid, vec_push(&state->users, xstrdup(name)));
	}
}

const char *window_user_name(const struct window *window, uint64_t uid)
{
	return map_get(&window->state->scope.users_by_uid, uid) ?: uid ? "" : "root";
}

char *format_user(char *buffer, const struct window *window, uint64_t uid)
{
	const char *name = map_get(&window->state->scope.users_by_uid, uid);

	if (name)
		snprintf(buffer, USER_LABEL_SIZE, "%.*s (uid %" PRIu64 ")",
			 (int)text_prefix(name, MAX_DETAIL_WIDTH), name, uid);
	else
		snprintf(buffer, USER_LABEL_SIZE, "uid %" PRIu64, uid);
	return buffer;
}

void names_learn_titles(const struct reading *reading)
{
	const struct table *table = snapshot_table(reading->snapshot, "titles");
	int serial = table_column(table, "serial"), title = table_column(table, "title");

	table_for_each(row, table) {
		const struct record *record = reading_record(reading, table, row, serial);
		struct process *process = record ? &record->account->process : NULL;

		if (!process || process->kind != PROCESS_SINGLE ||
		    streq(process->title, table_cell(table, row, title)))
			continue;
		free(process->title);
		process->title = xstrdup(table_cell(table, row, title));
	}
}

void names_finish(const struct window *window, struct process *process)
{
	const struct cgroups *cgroups = ((struct account *)process)->cgroups;
	bool has_owner = process->kind != PROCESS_REST ||
			 (window->filter->by == BY_USER && process->part.sum);

	if (window->filter->by == BY_CGROUP)
		cgroups = map_get(&window->state->scope.cgroups_by_sum, process->part.sum);
	process->user = has_owner ? window_user_name(window, process->uid) : "";
	process->cgroup = cgroups ? cgroups->path : "";
	process->job = cgroups ? cgroups->job : "";
	process->in_session = cgroups && cgroups->is_session;
}

void names_release(struct window *window)
{
	vec_free_all(&window->state->scope.users);
	map_release(&window->state->scope.users_by_uid);
}

/* Of a JVM's main class, the part after its package. */
const char *process_short_title(const struct process *process)
{
	const char *dot = strrchr(process->title, '.');

	if (!streq(process->comm, "java") || !dot || dot[1] < 'A' || dot[1] > 'Z')
		return process->title;
	return dot + 1;
}

static void add_detail(struct strbuf *list, const char *text)
{
	if (!*text)
		return;
	strbuf_puts(list, list->length ? ", " : "");
	text_fit(list, text, MAX_DETAIL_WIDTH, false);
}

/* "nginx" adds nothing to nginx, and "nginx.service" no more. */
void process_whose(struct strbuf *out, const struct process *process)
{
	if (process->uid && !streq(process->user, process->comm))
		add_detail(out, process->user);
	if (!starts_with(process_job(process), process->comm))
		add_detail(out, process_job(process));
}

void process_details(struct strbuf *out, const struct process *process)
{
	struct strbuf list = STRBUF_INIT;

	add_detail(&list, process_short_title(process));
	process_whose(&list, process);
	if (list.length)
		strbuf_printf(out, " [%s]", list.text);
	strbuf_release(&list);
}
