// SPDX-License-Identifier: GPL-2.0
/*
 * A thread in a dump looks like this; nid is its tid, in decimal from Java 19:
 *
 *   "worker-1" #9 prio=5 tid=0x00007f7c640da800 nid=0x62 waiting for monitor...
 *      java.lang.Thread.State: BLOCKED (on object monitor)
 *           at Cache.keep(Cache.java:29)
 *           - waiting to lock <0x00000000fe93bcd0> (a java.lang.Class for Cache)
 *           - locked <0x00000000fe93bd10> (a java.lang.Object)
 *
 * A logger, pdsh or mail may put anything before each line, so a line is known
 * by what it holds and not by how it begins.
 */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "collect/jstack.h"
#include "model/java.h"

/* 30,000 threads with stacks of 60 frames take half of this. */
#define MAX_DUMP_MIB	256
#define MAX_THREADS	200000
#define MAX_MONITORS	1000000
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Its text points into the dump. */
struct java_thread {
	int tid, owner;
	const char *name, *state, *frame;
	const char *monitor;		/* the class of what it is blocked on */
	uint64_t wanted;		/* and its address */
	uint64_t released;		/* a monitor let go in Object.wait() */
	bool guessed;			/* the dump does not say which that is */
};

struct dump {
	struct vec threads;
	struct map by_tid;
	const char *node;		/* that pdsh put before the lines */
	/* Of the latest dump in the text, as objects move between two: */
	struct vec blocked;
	struct map holders, likely_holders;	/* by the monitor's address */
	size_t nr_monitors;
	struct java_thread *current;
};

/* Stands for the holder of a monitor that two threads seem to hold. */
static const struct java_thread disputed;

/* The text after the first @marker in @text, or NULL. */
static char *after(char *text, const char *marker)
{
	text = strstr(text, marker);
	return text ? text + strlen(marker) : NULL;
}

static char *cut_at(char *text, const char *delimiters)
{
	return strsep(&text, delimiters);
}

/* A name may hold quotes, or "nid=", itself. */
static bool begin_thread(struct dump *dump, char *name)
{
	char *end = strrchr(name, '"'), *nid = end ? after(end, " nid=") : NULL;
	long tid = nid ? strtol(nid, NULL, 0) : 0;
	struct java_thread *thread;

	if (tid <= 0 || tid > INT_MAX)
		return false;
	*end = '\0';
	thread = map_get(&dump->by_tid, tid);
	if (!thread) {
		thread = vec_push(&dump->threads, xzalloc(sizeof(*thread)));
		map_put(&dump->by_tid, tid, thread);
	}
	*thread = (struct java_thread){
		.tid = tid, .name = name, .state = "", .frame = "", .monitor = "",
	};
	dump->current = thread;
	return true;
}

/* What follows "at ", if that has the form "Class.method(". */
static char *find_frame(char *line)
{
	while ((line = after(line, "at ")))
		if (line[strcspn(line, " (")] == '(')
			return line;
	return NULL;
}

/*
 * A thread in Object.wait() has let a monitor go, yet the dump lists that as
 * locked. Once wait() is compiled, the dump does not say which one it is; it is
 * nearly always the innermost.
 */
static void add_holder(struct dump *dump, uint64_t address)
{
	struct java_thread *thread = dump->current;
	const struct java_thread *other;
	struct map *holders;

	if (!thread->released && starts_with(thread->frame, "java.lang.Object.wait")) {
		thread->released = address;
		thread->guessed = true;
	}
	if (address == thread->released)
		return;
	holders = thread->guessed ? &dump->likely_holders : &dump->holders;
	other = map_get(holders, address);
	map_put(holders, address, other && other != thread ? &disputed : thread);
	dump->nr_monitors++;
}

static void read_monitor(struct dump *dump, const char *verb, char *rest)
{
	struct java_thread *thread = dump->current;
	uint64_t address = strtoull(rest, &rest, 16);

	if (streq(verb, "locked ")) {
		add_holder(dump, address);
	} else if (streq(verb, "waiting on ") || starts_with(verb, "waiting to re-lock")) {
		thread->released = address;
	} else if (streq(verb, "waiting to lock ")) {
		thread->wanted = address;
		rest = after(rest, "> (a ");
		thread->monitor = rest ? cut_at(rest, ")") : "";
		vec_push(&dump->blocked, thread);
		dump->nr_monitors++;
	}
}

static void read_detail(struct dump *dump, char *line)
{
	struct java_thread *thread = dump->current;
	char *rest = after(line, "java.lang.Thread.State: ");

	if (rest) {
		thread->state = cut_at(rest, " ");
		return;
	}
	rest = strstr(line, "<0x");
	if (rest) {
		*rest = '\0';
		line = after(line, "- locked ") ? "locked " : strstr(line, "waiting ");
		if (line)
			read_monitor(dump, line, rest + 1);
	} else if (!*thread->frame) {
		thread->frame = find_frame(line) ?: "";
	}
}

static void end_dump(struct dump *dump)
{
	const struct java_thread *owner;
	struct java_thread *thread;

	vec_for_each(thread, &dump->blocked) {
		owner = map_get(&dump->holders, thread->wanted) ?:
			map_get(&dump->likely_holders, thread->wanted);
		thread->owner = owner ? owner->tid : 0;
	}
	vec_release(&dump->blocked);
	map_release(&dump->holders);
	map_release(&dump->likely_holders);
	dump->nr_monitors = 0;
	dump->current = NULL;
}

/* pdsh mixes the lines of its nodes, whose tids have nothing to do with ours. */
static int check_node(struct dump *dump, char *line, struct error *error)
{
	size_t length = strcspn(line, " :");

	if (!isalpha((unsigned char)*line) ||
	    !starts_with(line + length, ": Full thread dump"))
		return 0;
	line[length] = '\0';
	if (dump->node && !streq(dump->node, line))
		return fail(error, "it mixes the dumps of %s and %s; keep the lines of one node",
			    dump->node, line);
	dump->node = line;
	return 0;
}

static int read_line(struct dump *dump, char *line, struct error *error)
{
	char *name = after(line, "\"");

	if (name && begin_thread(dump, name)) {
		if (dump->threads.count > MAX_THREADS)
			return fail(error, "it has more than %d threads", MAX_THREADS);
	} else if (strstr(line, "Full thread dump")) {
		end_dump(dump);
		return check_node(dump, line, error);
	} else if (strstr(line, "JNI global ref") || strstr(line, "Java-level deadlock")) {
		end_dump(dump);
	} else if (dump->current) {
		read_detail(dump, line);
		if (dump->nr_monitors > MAX_MONITORS)
			return fail(error, "it has more than %d monitors", MAX_MONITORS);
	}
	return 0;
}

static struct table *make_table(const struct dump *dump)
{
	struct table *table = table_new("javathreads",
					"tid state frame monitor owner name");
	const struct java_thread *thread;

	vec_for_each(thread, &dump->threads) {
		table_put_u64(table, thread->tid);
		table_put(table, thread->state);
		table_put(table, thread->frame);
		table_put(table, thread->monitor);
		table_put_u64(table, thread->owner);
		table_put(table, thread->name);
	}
	return table;
}

struct table *jstack_parse(char *text, struct error *error)
{
	struct table *table = NULL;
	struct dump dump;
	int failed = 0;
	char *line;

	memset(&dump, 0, sizeof(dump));
	if (text && starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (!failed && (line = strsep(&text, "\r\n"))) {
		failed = read_line(&dump, line, error);
		if (text)
			text += strspn(text, "\r\n");
	}
	end_dump(&dump);
	if (!failed && !dump.threads.count)
		failed = fail(error, "no thread with a \"nid=\" is in it; "
			      "save the output of \"jstack PID\", without -F");
	if (!failed)
		table = make_table(&dump);
	vec_free_all(&dump.threads);
	map_release(&dump.by_tid);
	return table;
}

static int check_size(uint64_t size, struct error *error)
{
	if (size > (uint64_t)MAX_DUMP_MIB << 20)
		return fail(error, "it is larger than %d MiB; cut the dump out of the log",
			    MAX_DUMP_MIB);
	return 0;
}

/* NULs come from a log that was truncated while open, or from UTF-16. */
static int read_dump(FILE *file, struct strbuf *text, struct error *error)
{
	size_t size, total = 0;
	struct stat status;
	char block[65536];

	if (!fstat(fileno(file), &status) && check_size(status.st_size, error))
		return -1;
	while ((size = fread(block, 1, sizeof(block), file))) {
		size_t kept = 0;

		total += size;
		if (check_size(total, error))
			return -1;
		for (size_t i = 0; i < size; i++)
			if (block[i])
				block[kept++] = block[i];
		strbuf_add(text, block, kept);
	}
	return ferror(file) ? fail(error, "%s", strerror(errno)) : 0;
}

struct table *jstack_load(const char *path, struct error *error)
{
	struct strbuf text = STRBUF_INIT;
	struct table *table = NULL;
	FILE *file = fopen(path, "r");

	if (!file)
		fail(error, "%s", strerror(errno));
	else if (!read_dump(file, &text, error))
		table = jstack_parse(text.text, error);
	if (!table)
		fail(error, "cannot use the thread dump %s: %s", path,
		     error->text);
	if (file)
		fclose(file);
	strbuf_release(&text);
	return table;
}

static const char *name_in_dump(const void *names, int pid __maybe_unused, int tid)
{
	return map_get(names, tid);
}

void jstack_apply(struct window *window, struct table *table)
{
	struct map names = MAP_INIT;
	bool matched;

	table_for_each(row, table)
		map_put(&names, table_u64(table, row, "tid"),
			table_text(table, row, "name"));
	matched = java_name_threads(window, name_in_dump, &names);
	map_release(&names);

	if (!matched)
		vec_push(&window->notes, xstrdup(
			"No thread of the thread dump is in this report: it is of "
			"another JVM or an earlier run, or was taken in a container."));
	snapshot_add(window->given, table);
}
