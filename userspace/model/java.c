// SPDX-License-Identifier: GPL-2.0
/* Each snapshot has the waits for Java's locks since the one before, so a step only adds them. */
#include <stdlib.h>

#include "model/builder.h"
#include "model/java.h"

/* Past this, a new wait keeps only its lock; past twice as many, nothing. */
#define MAX_WAITS	8192
#define MAX_LABELS	65536
#define PROBLEMS_SHOWN	3

/* A thread's name, or why a JVM could not be read. */
struct label {
	int pid;
	char *text;
};

static struct java_wait *wait_like(struct java_facts *java, const struct java_wait *like,
				   size_t room)
{
	uint64_t key = hash_u64(hash_u64(like->pid, like->lock), like->holder);
	struct java_wait *wait;

	key = hash_text(hash_text(hash_text(key, like->kind), like->method), like->callee);
	key = hash_text(hash_text(key, like->holder_state), like->holder_method);
	key = hash_text(key, like->holder_callee);
	wait = map_get(&java->waits_by_key, key);
	if (wait || java->waits.count >= room)
		return wait;
	wait = xzalloc(sizeof(*wait));
	*wait = *like;
	wait->kind = xstrdup(like->kind);
	wait->class = xstrdup(like->class);
	wait->method = xstrdup(like->method);
	wait->callee = xstrdup(like->callee);
	wait->holder_state = xstrdup(like->holder_state);
	wait->holder_method = xstrdup(like->holder_method);
	wait->holder_callee = xstrdup(like->holder_callee);
	return map_put(&java->waits_by_key, key, vec_push(&java->waits, wait));
}

static int table_id(const struct table *table, size_t row, const char *name)
{
	return table_u64(table, row, name) & INT32_MAX;
}

static void add_wait(struct java_facts *java, const struct table *table, size_t row)
{
	struct java_wait *wait, like = {
		.pid = table_id(table, row, "pid"),
		.holder = table_id(table, row, "holder"),
		.lock = table_u64(table, row, "lock"),
		.kind = (char *)table_text(table, row, "kind"),
		.class = (char *)table_text(table, row, "class"),
		.method = (char *)table_text(table, row, "method"),
		.callee = (char *)table_text(table, row, "callee"),
		.holder_state = (char *)table_text(table, row, "holder_state"),
		.holder_method = (char *)table_text(table, row, "holder_method"),
		.holder_callee = (char *)table_text(table, row, "holder_callee"),
	};

	wait = wait_like(java, &like, MAX_WAITS);
	if (!wait) {
		like.holder = 0;
		like.holder_state = "";
		like.holder_method = "";
		like.holder_callee = "";
		wait = wait_like(java, &like, 2 * MAX_WAITS);
	}
	if (wait) {
		wait->count += table_u64(table, row, "count");
		wait->ns += table_u64(table, row, "ns");
	}
}

/* The latest text for each value of the column @key counts. */
static void add_labels(struct vec *list, struct map *by_key, const struct table *table,
		       const char *key, const char *text)
{
	table_for_each(row, table) {
		struct label *label = map_get(by_key, table_id(table, row, key));

		if (!label && list->count == MAX_LABELS)
			continue;
		if (!label)
			label = map_put(by_key, table_id(table, row, key),
					vec_push(list, xzalloc(sizeof(*label))));
		free(label->text);
		label->pid = table_id(table, row, "pid");
		label->text = xstrdup(table_text(table, row, text));
	}
}

void java_add(struct window *window, const struct snapshot *later)
{
	const struct table *vms = snapshot_table(later, "javavms");
	const struct table *locks = snapshot_table(later, "javalocks");
	struct java_facts *java;

	if (!vms)
		return;
	java = window->java ?: xzalloc(sizeof(*java));
	window->java = java;
	add_labels(&java->vms, &java->vms_by_pid, vms, "pid", "problem");
	add_labels(&java->names, &java->names_by_tid, snapshot_table(later, "javanames"), "tid", "name");
	table_for_each(row, locks)
		add_wait(java, locks, row);
}

bool java_was_read(const struct window *window, int pid)
{
	const struct label *vm = window->java ? map_get(&window->java->vms_by_pid, pid) : NULL;

	return vm && !*vm->text;
}

bool java_name_threads(struct window *window,
		       const char *(*name_of)(const void *context, int pid, int tid),
		       const void *context)
{
	struct process *process;
	struct thread *thread;
	bool matched = false;
	struct stall *stall;

	vec_for_each(process, &window->everyone) {
		vec_for_each(thread, &process->threads) {
			const char *name = name_of(context, process->pid, thread->tid);

			if (!name)
				continue;
			free(thread->comm);
			thread->comm = xstrdup(name);
			matched = true;
		}
	}
	vec_for_each(stall, &window->stalls)
		stall->comm = name_of(context, stall->pid, stall->tid) ?: stall->comm;
	vec_for_each(stall, &window->waiting)
		stall->comm = name_of(context, stall->pid, stall->tid) ?: stall->comm;
	return matched;
}

static const char *name_from_jvm(const void *names, int pid, int tid)
{
	const struct label *name = map_get(names, tid);

	return name && tid && name->pid == pid && *name->text ? name->text : NULL;
}

void java_finish(struct window *window)
{
	const struct label *vm;
	int shown = 0;

	if (!window->java)
		return;
	java_name_threads(window, name_from_jvm, &window->java->names_by_tid);
	vec_for_each(vm, &window->java->vms) {
		const struct process *process = window_process(window, 0, vm->pid);

		if (*vm->text && process && process->in_scope && shown++ < PROBLEMS_SHOWN)
			note(window, "The Java methods and locks of %s have no names: %s. A thread dump, given with --jstack, adds its threads and monitors.",
			     process_label(process), vm->text);
	}
}

static void release_labels(struct vec *list, struct map *by_key)
{
	struct label *label;

	vec_for_each(label, list)
		free(label->text);
	vec_free_all(list);
	map_release(by_key);
}

void java_release(struct window *window)
{
	struct java_facts *java = window->java;
	struct java_wait *wait;

	if (!java)
		return;
	vec_for_each(wait, &java->waits) {
		free(wait->kind);
		free(wait->class);
		free(wait->method);
		free(wait->callee);
		free(wait->holder_state);
		free(wait->holder_method);
		free(wait->holder_callee);
	}
	vec_free_all(&java->waits);
	map_release(&java->waits_by_key);
	release_labels(&java->names, &java->names_by_tid);
	release_labels(&java->vms, &java->vms_by_pid);
	free(java);
}
