// SPDX-License-Identifier: GPL-2.0
/*
 * The table "titles": what tells the processes of one program apart; cmdline.h.
 * Reading a command line takes the process's mmap_sem, so a child does it, once
 * for each process, and not while one of its threads may be holding that up.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/cmdline.h"
#include "collect/errand.h"
#include "collect/facts.h"

#define MAX_PER_SNAPSHOT	512
/* A child of a server sets its title a moment after its fork. */
#define MAX_TRIES		3
#define MAX_CMDLINE		(256 << 10)

struct message {
	uint64_t key;
	char title[120];
};

struct titled {
	struct message message;
	uint64_t serial;
	int pid, tries;
	const char *comm;		/* lasts for one snapshot */
	bool is_risky;
};

/* Of struct titled, from one snapshot to the next. */
static struct vec all;
static struct map by_key;

/* An exec sets the name before the arguments. A JVM's child is "java" until then. */
static bool has_kept_name(const struct titled *titled)
{
	struct strbuf status = STRBUF_INIT;
	char line[64];
	bool kept;

	snprintf(line, sizeof(line), "Name:\t%s\n", titled->comm);
	kept = read_file(&status, "/proc/%d/status", titled->pid) && starts_with(status.text, line);
	strbuf_release(&status);
	return kept;
}

static void read_title(struct message *message, const struct titled *titled)
{
	static char bytes[MAX_CMDLINE + 1];
	struct strbuf title = STRBUF_INIT;
	size_t size = 0;
	char path[32];
	ssize_t more;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", titled->pid);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return;
	while ((more = read(fd, bytes + size, MAX_CMDLINE - size)) > 0)
		size += more;
	close(fd);
	bytes[size] = '\0';
	if (has_kept_name(titled))
		cmdline_title(&title, titled->comm, bytes, size);
	snprintf(message->title, sizeof(message->title), "%s", strbuf_text(&title));
	strbuf_release(&title);
}

static void read_titles(void *wanted, int out)
{
	const struct titled *titled;

	vec_for_each(titled, (struct vec *)wanted) {
		struct message message = { .key = titled->message.key };

		read_title(&message, titled);
		if (write(out, &message, sizeof(message)) < 0)
			return;
	}
}

static void take_title(void *wanted __maybe_unused, const void *received)
{
	const struct message *message = received;
	struct titled *titled = map_get(&by_key, message->key);

	titled->message = *message;
	titled->tries++;
}

/* The module's serials begin anew at each load. */
static uint64_t key_of(uint64_t serial, uint64_t pid)
{
	return hash_u64(serial, pid);
}

/* Keeps those that still have a record, and adds the new ones. */
static void list_processes(const struct table *tasks)
{
	int comm = table_column(tasks, "comm"), kind = table_column(tasks, "kind");
	struct vec listed = VEC_INIT;
	struct map keys = MAP_INIT;
	struct titled *titled;

	table_for_each(row, tasks) {
		const struct titled *known;

		if (*table_cell(tasks, row, kind) != 'p' ||
		    !cmdline_is_known(table_cell(tasks, row, comm)) ||
		    !table_u64(tasks, row, "pid"))
			continue;
		titled = vec_push(&listed, xzalloc(sizeof(*titled)));
		titled->serial = table_u64(tasks, row, "serial");
		titled->pid = table_u64(tasks, row, "pid");
		titled->message.key = key_of(titled->serial, titled->pid);
		known = map_get(&by_key, titled->message.key);
		if (known)
			*titled = *known;
		titled->comm = table_cell(tasks, row, comm);
		map_put(&keys, titled->message.key, titled);
	}
	vec_free_all(&all);
	map_release(&by_key);
	all = listed;
	by_key = keys;
}

/* Whether a thread in state D may hold mmap_sem for writing, or be in line for that. */
static bool changes_the_map(const char *call)
{
	static const char *const calls[] = {
		"mmap", "munmap", "mremap", "mprotect", "madvise", "mlock", "munlock", "brk",
		"mbind", "shm", "clone", "fork", "vfork", "exec", "exit"
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (starts_with(call, calls[i]))
			return true;
	return false;
}

static bool is_wanted(const struct titled *titled)
{
	return !*titled->message.title && titled->tries < MAX_TRIES;
}

static void choose(const struct table *tasks, struct vec *wanted)
{
	int pid = table_column(tasks, "pid"), into = table_column(tasks, "into");
	struct map live = MAP_INIT;
	struct titled *titled;

	vec_for_each(titled, &all)
		if (is_wanted(titled))
			break;
	if (!titled)
		return;
	vec_for_each(titled, &all)
		titled->is_risky = false;
	table_for_each(row, tasks) {
		const char *state;

		titled = map_get(&by_key, key_of(table_cell_u64(tasks, row, into),
						 table_cell_u64(tasks, row, pid)));
		if (!titled || !is_wanted(titled))
			continue;
		state = table_text(tasks, row, "state");
		if (!streq(state, "exited") && !streq(state, "moved"))
			map_put(&live, titled->serial, titled);
		titled->is_risky |= streq(table_text(tasks, row, "sleep"), "D") &&
				    changes_the_map(table_text(tasks, row, "call"));
	}
	vec_for_each(titled, &all) {
		if (!map_get(&live, titled->serial))
			titled->tries = MAX_TRIES;
		else if (!titled->is_risky && wanted->count < MAX_PER_SNAPSHOT)
			vec_push(wanted, titled);
	}
	map_release(&live);
}

void collect_titles(const struct collection *collection)
{
	static struct errand errand = {
		.work = read_titles, .take = take_title, .message_size = sizeof(struct message)
	};
	const struct table *tasks = snapshot_table(collection->snapshot, "tasks");
	struct vec wanted = VEC_INIT;
	struct table *table = NULL;
	struct titled *titled;
	int tries[MAX_PER_SNAPSHOT];

	list_processes(tasks);
	if (!errand_is_stuck(&errand))
		choose(tasks, &wanted);
	vec_for_each(titled, &wanted)
		tries[titled_i] = titled->tries;
	/* The first that got no answer is the one that hangs, and is not tried again. */
	if (wanted.count && errand_run(&errand, &wanted) == ERRAND_LATE) {
		vec_for_each(titled, &wanted)
			if (titled->tries == tries[titled_i])
				break;
		if (titled)
			titled->tries = MAX_TRIES;
	}
	vec_release(&wanted);

	vec_for_each(titled, &all) {
		if (!*titled->message.title)
			continue;
		table = table ?: snapshot_add(collection->snapshot,
					      table_new("titles", "serial pid title"));
		table_put_u64(table, titled->serial);
		table_put_u64(table, titled->pid);
		table_put(table, titled->message.title);
	}
}
