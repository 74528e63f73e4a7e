// SPDX-License-Identifier: GPL-2.0
/* Where a wait for a disk passed: in the device, in its queue, or above it. */
#include "findings/words/words.h"

static uint64_t each_ns(const struct window *window, size_t row)
{
	return disk_growth(window, row, "request_ns") / (disk_growth(window, row, "requests") ?: 1);
}

/* A disk that serves several requests at once takes longer for each than it seems to. */
static void say_queue(struct finding *finding, const struct window *window, size_t row)
{
	uint64_t busy_ns = min_u64(disk_growth(window, row, "busy_ns"), window->ns);
	uint64_t request_ns = disk_growth(window, row, "request_ns");
	uint64_t requests = disk_growth(window, row, "requests");
	const char *name = disk_text(window, row, "name");

	if (!requests || !reaches(busy_ns, MENTION_PERCENT, window->ns))
		return;
	if (2 * request_ns < 3 * busy_ns)
		finding_evidence(finding, "%s was busy %s of the time, mostly with one request, so that time is its own and no queue's",
				 name, human_share(busy_ns, window->ns));
	else
		finding_evidence(finding, "%s was busy %s of the time, with %s requests queued or in progress, and finished one every %s",
				 name, human_share(busy_ns, window->ns),
				 human_count((request_ns + busy_ns / 2) / busy_ns),
				 human_ns(busy_ns / requests));
}

/* Returns the layer in which most of a request's time passed. */
static size_t say_layers(struct finding *finding, const struct window *window,
			 const struct disk_path *path)
{
	size_t top = path->rows[0], bottom = path->rows[path->count - 1];
	bool above = 2 * each_ns(window, bottom) < each_ns(window, top);

	if (top == bottom || !disk_growth(window, bottom, "requests"))
		return top;
	finding_evidence(finding, "%s rests on %s, which took %s a request%s",
			 disk_text(window, top, "name"), disk_text(window, bottom, "name"),
			 human_ns(each_ns(window, bottom)),
			 above ? ", so most of the time passed above that disk" : "");
	return above ? top : bottom;
}

static uint64_t waited_on(struct graph *graph, const struct loss *loss, const struct mount *mount)
{
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices)
		if (slice->wait && slice_mount(graph, slice) == mount)
			ns += slice->ns;
	return min_u64(ns, graph->window->ns);
}

/* Release 1.0 did not record what a device rests on, or how long it was busy. */
static struct disk_path known_path(const struct window *window, const struct mount *mount)
{
	struct disk_path path = disk_path_of(window, mount->dev);

	if (path.count &&
	    (window->first == window->last || !*disk_text(window, path.rows[0], "busy_ns")))
		path.count = 0;
	return path;
}

void say_disk_time(struct finding *finding, const struct window *window,
		   const struct mount *mount)
{
	struct disk_path path = known_path(window, mount);

	if (path.count)
		say_queue(finding, window, say_layers(finding, window, &path));
}

bool waited_above_disk(struct graph *graph, const struct loss *loss)
{
	const struct mount *mount = loss_mount(graph, loss);
	const struct window *window = graph->window;
	struct disk_path path = known_path(window, mount);
	uint64_t request_ns = 0;

	/* md keeps no times, and a request that hangs is not in them yet. */
	if (!(loss->row->shows & SHOW_DISK) || !path.count ||
	    !disk_growth(window, path.rows[0], "request_ns"))
		return false;
	for (size_t i = 0; i < path.count; i++) {
		if (!streq(disk_text(window, path.rows[i], "in_flight"), "0"))
			return false;
		request_ns = max_u64(request_ns, disk_growth(window, path.rows[i], "request_ns"));
	}
	return !reaches(request_ns, AT_DISK_PERCENT, waited_on(graph, loss, mount));
}

void say_quick_disk(struct graph *graph, struct finding *finding, const struct loss *loss)
{
	const struct window *window = graph->window;
	size_t row = known_path(window, loss_mount(graph, loss)).rows[0];

	finding_evidence(finding, "all requests to %s together took only %s, so most of the wait passed before they reached it",
			 disk_text(window, row, "name"),
			 human_ns(disk_growth(window, row, "request_ns")));
}

void say_above_disk(struct graph *graph, struct finding *finding, const struct loss *loss)
{
	const struct window *window = graph->window;
	size_t row = known_path(window, loss_mount(graph, loss)).rows[0];

	say_quick_disk(graph, finding, loss);
	/* A holder, the journal or a lack of memory can keep a task from the disk too. */
	if (loss->row->shows != SHOW_DISK || loss->row->rank == RANK_STRONG)
		return;
	finding_summary(finding, "; but %s was quick, so something held the requests back",
			disk_text(window, row, "name"));
	*finding->advice = '\0';
	*finding->command = '\0';
	finding_advice(finding, "There is probably a limit on its cgroup's I/O: raise blkio.throttle.* or io.max. A faster disk would not help.");
}
