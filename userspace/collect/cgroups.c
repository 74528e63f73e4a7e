// SPDX-License-Identifier: GPL-2.0
/*
 * The table "quotas": each cgroup with a CPU quota, and how often it ran out.
 * They are found by a walk, since their tasks may be gone by now.
 */
#include <dirent.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>

#include "collect/cgroups.h"

#define MAX_CGROUPS	4096
#define MAX_DEPTH	16

struct walk {
	struct table *quotas;
	struct strbuf path, text;
	size_t root_length, visited;
	bool unified;
};

static bool has_controller(char *controllers, const char *wanted)
{
	const char *name;

	while ((name = strsep(&controllers, ",")))
		if (streq(name, wanted))
			return true;
	return false;
}

const char *cgroup_under(struct strbuf *text, const char *controller, int pid, int tid)
{
	const char *unified = "";
	char *rest, *line;

	read_file(text, "/proc/%d/task/%d/cgroup", pid, tid);
	for (rest = text->text; (line = strsep(&rest, "\n"));) {
		const char *hierarchy = strsep(&line, ":");
		char *controllers = strsep(&line, ":");

		if (line && has_controller(controllers, controller))
			return line;
		if (line && streq(hierarchy, "0"))
			unified = line;
	}
	return unified;
}

const char *cgroup_of_thread(struct strbuf *text, int pid, int tid)
{
	return cgroup_under(text, "cpu", pid, tid);
}

/* A controller that is mounted as version 1 is not in version 2. */
bool cgroup_root(struct strbuf *path, const char *controller)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;
	bool unified = false;

	if (!mounts)
		return false;
	while ((mount = getmntent(mounts))) {
		bool old = streq(mount->mnt_type, "cgroup") &&
			   has_controller(mount->mnt_opts, controller);

		if (!old && (unified || !streq(mount->mnt_type, "cgroup2")))
			continue;
		strbuf_truncate(path, 0);
		strbuf_puts(path, mount->mnt_dir);
		unified = !old;
		if (old)
			break;
	}
	endmntent(mounts);
	return unified;
}

static uint64_t number_after(const struct strbuf *text, const char *label)
{
	const char *found = strstr(strbuf_text(text), label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static void add_quota(struct walk *walk)
{
	const char *file = walk->unified ? "cpu.max" : "cpu.cfs_quota_us";
	const char *folder = walk->path.text;
	struct strbuf *text = &walk->text;
	long long quota_us;

	read_file(text, "%s/%s", folder, file);
	quota_us = atoll(strbuf_text(text));
	if (quota_us <= 0)
		return;
	table_put(walk->quotas, folder[walk->root_length] ?
		  folder + walk->root_length : "/");
	table_put_u64(walk->quotas, quota_us * NSEC_PER_USEC);
	if (!walk->unified)
		read_file(text, "%s/cpu.cfs_period_us", folder);
	table_put_u64(walk->quotas, NSEC_PER_USEC *
		      number_after(text, walk->unified ? " " : ""));
	read_file(text, "%s/cpu.stat", folder);
	table_put_u64(walk->quotas, number_after(text, "nr_periods "));
	table_put_u64(walk->quotas, number_after(text, "nr_throttled "));
	strbuf_truncate(text, 0);
	strbuf_printf(text, "%s/%s", folder, file);
	table_put(walk->quotas, text->text);
}

static void visit(struct walk *walk, unsigned int depth)
{
	const size_t length = walk->path.length;
	const struct dirent *entry;
	DIR *folder;

	add_quota(walk);
	folder = depth < MAX_DEPTH ? opendir(walk->path.text) : NULL;
	if (!folder)
		return;
	while (walk->visited < MAX_CGROUPS && (entry = readdir(folder))) {
		if (entry->d_type != DT_DIR || streq(entry->d_name, ".") ||
		    streq(entry->d_name, ".."))
			continue;
		walk->visited++;
		strbuf_printf(&walk->path, "/%s", entry->d_name);
		visit(walk, depth + 1);
		strbuf_truncate(&walk->path, length);
	}
	closedir(folder);
}

void collect_quotas(const struct collection *collection)
{
	struct walk walk = {
		.quotas = table_new("quotas", "cgroup quota_ns period_ns periods throttled path"),
	};

	walk.unified = cgroup_root(&walk.path, "cpu");
	walk.root_length = walk.path.length;
	if (walk.root_length)
		visit(&walk, 0);
	snapshot_add(collection->snapshot, walk.quotas);
	strbuf_release(&walk.path);
	strbuf_release(&walk.text);
}
