// SPDX-License-Identifier: GPL-2.0
#include "findings/graph/disks.h"

/* Whether requests besides the victim's were at the disk for much of its wait. */
static bool is_crowded(const struct window *window, size_t row, uint64_t waited_ns)
{
	waited_ns = min_u64(waited_ns, window->ns);
	return reaches(sub_u64(disk_growth(window, row, "request_ns"), waited_ns), MOSTLY_PERCENT,
		       waited_ns);
}

bool keeps_disk_full(const struct window *window, const struct mount *mount, uint64_t bytes)
{
	size_t row = disk_find(window, mount->dev);

	return reaches(disk_growth(window, row, "busy_ns"),
		       is_crowded(window, row, window->ns) ? MOSTLY_PERCENT : NEARLY_ALL_PERCENT,
		       window->ns) &&
	       reaches(bytes, MOSTLY_PERCENT, disk_growth(window, row, "bytes"));
}

/* Under a narrow scope, one program is two: in it and out of it. */
static bool is_own(struct graph *graph, const struct disk_share *share,
		   const struct process *victim)
{
	return share->program->work == work_of(graph, victim) ||
	       (share->process->uid == victim->uid && streq(share->process->comm, victim->comm));
}

/*
 * The only kernel threads with a share are those at a chore, such as a RAID's check.
 * Their requests are few and large, and on a disk short of bandwidth it is bytes that count.
 */
static bool is_bulk_chore(const struct disk_share *share, const struct disk_load *all)
{
	return share->process && share->process->kthread &&
	       reaches(load_cost(&share->load), OBSERVED_PERCENT, load_cost(all)) &&
	       reaches(share->load.bytes, NEARLY_ALL_PERCENT, all->bytes);
}

/* Returns false if most of the disk's work is of no known program. */
static bool find_users(struct disk_users *users, struct graph *graph, size_t row,
		       const struct process *victim)
{
	struct vec shares = disk_shares(graph, row, &users->all, &users->drained);
	uint64_t all = load_cost(&users->all), known = 0, own = 0, most;
	const struct disk_share *share;
	size_t count = 0;

	vec_for_each(share, &shares) {
		known += load_cost(&share->load);
		if (is_own(graph, share, victim))
			own += load_cost(&share->load);
		else if (count < DISK_RIVALS && share->process->kind != PROCESS_REST)
			users->rivals[count++] = *share;
	}
	vec_free_all(&shares);
	users->disk = disk_text(graph->window, row, "name");
	most = load_cost(&users->rivals[0].load);
	if (((reaches(most, MOSTLY_PERCENT, all) && most >= 2 * own) ||
	     is_bulk_chore(users->rivals, &users->all)) &&
	    per_second(graph->window, all) >= HEAVY_BYTES_PER_SECOND)
		users->culprit = users->rivals[0].program;
	return reaches(known, MOSTLY_PERCENT, all);
}

/*
 * Volumes compete at the disk that they share, so the search begins at the bottom.
 * It goes up where kernel threads pass the requests down, as for encryption or
 * RAID 5, as long as the layer above accounts for them.
 */
struct disk_users disk_users_of(struct graph *graph, const struct process *victim,
				const struct mount *mount, uint64_t waited_ns)
{
	const struct window *window = graph->window;
	struct disk_path path = disk_path_of(window, mount->dev);
	const struct disk_users nobody = { .culprit = NULL };
	uint64_t crowded_bytes = 0;
	bool crowded = false;

	/* The programs are found when first asked for. */
	work_of(graph, victim);
	while (path.count--) {
		size_t row = path.rows[path.count];
		uint64_t bytes = disk_growth(window, row, "bytes");
		struct disk_users users = nobody;

		if (crowded && !reaches(bytes, MOSTLY_PERCENT, crowded_bytes))
			break;
		if (!crowded && !is_crowded(window, row, waited_ns))
			continue;
		crowded = true;
		crowded_bytes = bytes;
		if (find_users(&users, graph, row, victim))
			return users;
	}
	return nobody;
}
