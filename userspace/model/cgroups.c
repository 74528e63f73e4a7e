// SPDX-License-Identifier: GPL-2.0
/*
 * Batch systems, container runtimes and systemd each name their cgroups in a
 * way of their own, which is the same in both versions of cgroups.
 */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "model/cgroups.h"

#define CONTAINER_ID_DIGITS	64
#define SHORT_ID_DIGITS		12

/* One may run inside another. The higher says more of whose work it is. */
enum rank { RANK_NONE, RANK_SESSION, RANK_UNIT, RANK_CONTAINER, RANK_BATCH };

struct job {
	enum rank rank;
	char *name;
	size_t length;			/* of the path, up to the job's own folder */
};

static bool matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_NOESCAPE);
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* Docker, Podman, containerd and CRI-O have it alone, or as in "docker-ID.scope". */
static const char *find_container_id(const char *folder)
{
	while (*folder) {
		size_t digits = strspn(folder, "0123456789abcdef");

		if (digits == CONTAINER_ID_DIGITS)
			return folder;
		folder += digits ?: 1;
	}
	return NULL;
}

/* @above is the path of the folders above @folder. */
static struct job name_folder(const char *above, const char *folder)
{
	const char *id = find_container_id(folder);

	if (starts_with(folder, "job_") && is_number(folder + 4) && strstr(above, "slurm"))
		return (struct job) { RANK_BATCH, xasprintf("Slurm job %s", folder + 4), 0 };
	if (matches("container_*[0-9]_[0-9]*_[0-9]*_[0-9]*", folder))
		return (struct job) { RANK_BATCH, xasprintf("YARN %s", folder), 0 };
	if (id)
		return (struct job) {
			RANK_CONTAINER, xasprintf("container %.*s", SHORT_ID_DIGITS, id), 0
		};
	if (starts_with(folder, "lxc.payload."))
		return (struct job) { RANK_CONTAINER, xasprintf("container %s", folder + 12), 0 };
	if (streq(above, "/lxc") || streq(above, "/libvirt/lxc"))
		return (struct job) { RANK_CONTAINER, xasprintf("container %s", folder), 0 };
	if (matches("?*.service", folder) || matches("machine-?*.scope", folder))
		return (struct job) { RANK_UNIT, xstrdup(folder), 0 };
	if (matches("?*.scope", folder))
		return (struct job) { RANK_SESSION, xstrdup(folder), 0 };
	return (struct job) { RANK_NONE, NULL, 0 };
}

/* Of several units the innermost counts, and of other jobs the outermost. */
static struct job find_job(const char *path)
{
	struct job best = { RANK_NONE, NULL, strlen(path) };

	for (const char *slash = path, *end; *slash == '/' && slash - path < PATH_MAX; slash = end) {
		char *above = xasprintf("%.*s", (int)(slash - path), path), *folder;
		struct job job;

		end = strchrnul(slash + 1, '/');
		folder = xasprintf("%.*s", (int)(end - slash - 1), slash + 1);
		job = name_folder(above, folder);
		job.length = end - path;
		if (job.rank > best.rank || (job.rank && best.rank <= RANK_UNIT)) {
			free(best.name);
			best = job;
		} else {
			free(job.name);
		}
		free(above);
		free(folder);
	}
	return best;
}

static bool is_below(const char *path, const char *above)
{
	return starts_with(path, above) && path[strlen(above)] == '/';
}

static bool has_one_below(const struct vec *paths, const char *above)
{
	const char *path;

	vec_for_each(path, paths)
		if (is_below(path, above))
			return true;
	return false;
}

struct cgroups *cgroups_new(const struct vec *paths)
{
	struct cgroups *cgroups = xzalloc(sizeof(*cgroups));
	struct job best = { RANK_NONE, NULL, 1 };
	const char *path, *best_path = "/";

	vec_for_each(path, paths) {
		struct job job = find_job(path);
		/* Whoever was put into a cgroup from a login is that cgroup's. */
		int order = (job.rank > RANK_SESSION ? job.rank : 0) -
			    (best.rank > RANK_SESSION ? best.rank : 0);

		vec_push(&cgroups->paths, xstrdup(path));
		if (!order && job.length > 1 && best.length > 1)
			order = best.rank - job.rank;
		if (!order)
			order = descending(best.length, job.length) ?: strcmp(best_path, path);
		if (order > 0 && !has_one_below(paths, path)) {
			free(best.name);
			best = job;
			best_path = path;
		} else {
			free(job.name);
		}
	}
	cgroups->path = xasprintf("%.*s", (int)best.length, best_path);
	cgroups->job = best.name ?: xstrdup("");
	cgroups->is_session = best.rank == RANK_SESSION;
	return cgroups;
}

void cgroups_free(struct cgroups *cgroups)
{
	vec_free_all(&cgroups->paths);
	free(cgroups->path);
	free(cgroups->job);
	free(cgroups);
}

bool cgroups_within(const struct cgroups *cgroups, const char *path)
{
	const char *own;

	vec_for_each(own, &cgroups->paths)
		if (streq(own, path) || is_below(own, path))
			return true;
	return streq(path, "/");
}
