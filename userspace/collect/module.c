// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/facts.h"
#include "collect/kofile.h"
#include "collect/module.h"
#include "util/clock.h"

#define DEBUGFS		"/sys/kernel/debug"
#define FOLDER_FLAGS	(O_RDONLY | O_DIRECTORY | O_CLOEXEC)
/* A torn reading is made again only while that costs little. */
#define MAX_ATTEMPTS	10
#define RETRY_NS	NSEC_PER_SEC

/* In a child with its own mounts, but its parent's memory and descriptors. */
static int mount_and_open(void *folder)
{
	if (!mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
	    !mount("debugfs", DEBUGFS, "debugfs", 0, NULL))
		*(int *)folder = open(DEBUGFS "/taskwhy", FOLDER_FLAGS);
	return 0;
}

/* To mount a type that the kernel lacks would make it run modprobe. */
static bool kernel_has_debugfs(void)
{
	struct strbuf types = STRBUF_INIT;
	bool has = read_file(&types, "/proc/filesystems") &&
		   strstr(types.text, "\tdebugfs");

	strbuf_release(&types);
	return has;
}

/* The mount that nobody else sees lasts as long as the descriptor. */
static int open_unmounted_debugfs(void)
{
	size_t size = 64 << 10;
	char *stack = xzalloc(size);
	int folder = -1;
	pid_t child = clone(mount_and_open, stack + size, CLONE_NEWNS |
			    CLONE_FILES | CLONE_VM | CLONE_VFORK, &folder);

	if (child > 0)
		waitpid(child, NULL, __WALL);
	free(stack);
	return folder;
}

/* The folder is there for all to see, but its files may refuse us. */
static int if_readable(int folder, int *refusal)
{
	int fd = folder < 0 ? -1 : openat(folder, "status", O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		close(fd);
		return folder;
	}
	if (folder >= 0) {
		*refusal = *refusal ?: errno;
		close(folder);
	}
	return -1;
}

bool module_is_loaded(void)
{
	return !access("/proc/taskwhy", F_OK) || !access("/sys/module/taskwhy", F_OK);
}

int module_open(struct error *why)
{
	int refusal = 0;
	int folder = if_readable(open("/proc/taskwhy", FOLDER_FLAGS), &refusal);

	if (folder >= 0)
		return folder;
	if (!refusal && !module_is_loaded())
		return fail(why, "the module is not loaded (as root: %s)",
			    kofile_load_command());
	folder = if_readable(open(DEBUGFS "/taskwhy", FOLDER_FLAGS), &refusal);
	if (folder < 0 && !refusal && !geteuid() && kernel_has_debugfs())
		folder = if_readable(open_unmounted_debugfs(), &refusal);
	if (folder >= 0)
		return folder;

	if (refusal == EPERM)
		return fail(why, "the module refuses this reader (run taskwhy outside the container)");
	if (geteuid())
		return fail(why, "the module was loaded with proc=0, so only root can read it");
	return fail(why, "the module was loaded with proc=0, and debugfs cannot be read");
}

static void cannot_read(const char *name, struct error *error)
{
	fail(error, "cannot read the module's table '%s': %s", name,
	     strerror(errno));
}

static struct table *read_table(int fd, const char *name, struct error *error)
{
	struct strbuf text = STRBUF_INIT;
	struct table *table = NULL;

	if (fd < 0 || strbuf_read(&text, fd))
		cannot_read(name, error);
	else
		table = table_parse(name, &text, 1, error);
	strbuf_release(&text);
	return table;
}

struct table *module_table(int folder, const char *name, struct error *error)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	struct table *table = read_table(fd, name, error);

	if (fd >= 0)
		close(fd);
	return table;
}

/* Most of an aligned table is blanks. Release 1.0's module gives no other. */
static int open_packed(int folder, const char *name)
{
	int fd = openat(folder, "query", O_RDWR | O_CLOEXEC);
	char query[48];
	int length = snprintf(query, sizeof(query), "packed %s", name);

	if (fd >= 0 && write(fd, query, length) == length)
		return fd;
	if (fd >= 0)
		close(fd);
	return openat(folder, name, O_RDONLY | O_CLOEXEC);
}

/* Another version of the module may lack some. */
static int read_texts(int folder, struct vec *texts, struct error *error)
{
	for (const char *const *name = module_tables; *name; name++) {
		struct strbuf *text = vec_push(texts, xzalloc(sizeof(*text)));
		int fd = open_packed(folder, *name);
		int result = fd < 0 ? errno != ENOENT : strbuf_read(text, fd);

		if (result)
			cannot_read(*name, error);
		if (fd >= 0)
			close(fd);
		if (result)
			return -1;
	}
	return 0;
}

static int add_table(struct snapshot *snapshot, const char *name,
		     struct strbuf *text, struct error *error)
{
	struct table *table = table_parse_lazily(name, text, error);

	return table && snapshot_add(snapshot, table) ? 0 : -1;
}

/*
 * Sets @torn if records were folded meanwhile; an open "status" puts that off.
 * All is read before any is parsed, so that the tables are close in time.
 */
static int try_snapshot(int folder, struct snapshot *snapshot, bool *torn,
			struct error *error)
{
	int fd = openat(folder, "status", O_RDONLY | O_CLOEXEC), result = -1;
	struct strbuf status = STRBUF_INIT, *text;
	struct vec texts = VEC_INIT;
	struct table *after = NULL;

	if (fd < 0 || strbuf_read(&status, fd))
		cannot_read("status", error);
	else if (!read_texts(folder, &texts, error))
		after = module_table(folder, "status", error);
	if (fd >= 0)
		close(fd);

	if (after)
		result = add_table(snapshot, "status", &status, error);
	*torn = !result && !streq(snapshot_status(snapshot, "folds"),
				  table_value(after, "folds"));
	vec_for_each(text, &texts) {
		if (!result && text->length)
			result = add_table(snapshot, module_tables[text_i], text,
					   error);
		strbuf_release(text);
	}
	vec_free_all(&texts);
	strbuf_release(&status);
	table_free(after);
	return result;
}

struct snapshot *module_snapshot(int folder, bool *torn, struct error *error)
{
	uint64_t give_up_ns = clock_ns(CLOCK_MONOTONIC) + RETRY_NS;

	for (int attempt = 1;; attempt++) {
		struct snapshot *snapshot = snapshot_new();
		int result = try_snapshot(folder, snapshot, torn, error);

		if (!result && (!*torn || attempt == MAX_ATTEMPTS ||
				clock_ns(CLOCK_MONOTONIC) > give_up_ns))
			return snapshot;
		snapshot_put(snapshot);
		if (result) {
			*torn = false;
			return NULL;
		}
	}
}

int module_time_calls(int folder, int lease, unsigned int seconds)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%u", seconds);

	if (lease >= 0 && write(lease, text, length) == length)
		return lease;
	if (lease >= 0)
		close(lease);
	lease = openat(folder, "timing", O_WRONLY | O_CLOEXEC);
	if (lease < 0 || write(lease, text, length) == length)
		return lease;
	close(lease);
	return -1;
}

int module_new_tag(int folder, uint64_t *tag, struct error *error)
{
	int fd = openat(folder, "run", O_RDWR | O_CLOEXEC);
	char number[32] = "";

	if (fd < 0 && errno == EDQUOT)
		return fail(error, "too many commands run under taskwhy at once, or one inside another");
	if (fd < 0 || read(fd, number, sizeof(number) - 1) <= 0) {
		fail(error, "cannot get a tag from the module: %s",
		     strerror(errno));
		if (fd >= 0)
			close(fd);
		return -1;
	}
	*tag = strtoull(number, NULL, 10);
	return fd;
}

static bool has_other_tags(const struct table *tasks, uint64_t tag)
{
	int column = table_column(tasks, "tag");

	table_for_each(row, tasks) {
		uint64_t other = table_cell_u64(tasks, row, column);

		if (other && other != tag)
			return true;
	}
	return false;
}

static struct table *query_tag(int folder, uint64_t tag, struct error *error)
{
	int fd = openat(folder, "query", O_RDWR | O_CLOEXEC);
	struct table *tasks;
	char query[48];
	int length = snprintf(query, sizeof(query), "tasks tag=%" PRIu64, tag);

	tasks = read_table(fd >= 0 && write(fd, query, length) == length ? fd : -1,
			   "query", error);
	if (fd >= 0)
		close(fd);
	return tasks;
}

int module_add_tags(int folder, uint64_t tag, struct snapshot *snapshot,
		    struct error *error)
{
	struct table *tags = snapshot_add(snapshot, table_new("tags", "tag"));
	struct table *tasks;

	table_put_u64(tags, tag);
	if (!has_other_tags(snapshot_table(snapshot, "tasks"), tag))
		return 0;
	tasks = query_tag(folder, tag, error);
	if (!tasks)
		return -1;
	table_for_each(row, tasks) {
		uint64_t inner = table_u64(tasks, row, "tag");

		if (inner && table_find_u64(tags, "tag", inner) == TABLE_NO_ROW)
			table_put_u64(tags, inner);
	}
	table_free(tasks);
	return 0;
}
