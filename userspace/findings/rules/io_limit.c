// SPDX-License-Identifier: GPL-2.0
/*
 * A cgroup's limit on I/O holds requests back before they reach the disk. The kernel
 * does not tell of that, but the cgroup's processes then move just what it allows.
 */
#include <stdlib.h>

#include "findings/graph/limits.h"
#include "findings/words/words.h"

struct throttle {
	struct limit limit;
	uint64_t used, own;		/* a second: by all under it, and by the victims' work */
	const struct process *heaviest;	/* of the others, or NULL */
	uint64_t heaviest_used;
};

static bool counts_bytes(const struct limit *limit)
{
	return strstr(limit->kind, "bps");
}

static bool is_for_reads(const struct limit *limit)
{
	return starts_with(limit->kind, "read");
}

static const char *direction(const struct limit *limit)
{
	return is_for_reads(limit) ? "read" : "write";
}

static bool is_version_2(const struct limit *limit)
{
	return strstr(limit->path, "/io.max");
}

/*
 * A request that was held back is submitted by a kernel thread. So the process's
 * bytes stand in for its requests, at the disk's mean size.
 */
static uint64_t use_of(const struct window *window, const struct limit *limit,
		       const struct process *process)
{
	const struct io *io = &process->usage.io;
	size_t disk = disk_find(window, limit->dev);
	uint64_t all = disk_growth(window, disk, "bytes");
	uint64_t written = disk_growth(window, disk, "write_bytes");
	uint64_t bytes = is_for_reads(limit) ? min_u64(io->read_bytes, sub_u64(all, written)) :
					       min_u64(io_written_bytes(io), written);

	return per_second(window, counts_bytes(limit) ? bytes :
			  scale_u64(disk_growth(window, disk, "requests"), min_u64(bytes, all), all));
}

/* Version 1 does not hold back the dirty pages that a flush thread submits. */
static bool can_delay(const struct limit *limit, const struct loss *loss)
{
	const char *call = loss->largest->call;

	if (is_for_reads(limit))
		return !patterns_match("*write* *sync*", call);
	return !strstr(call, "read") &&
	       (is_version_2(limit) || strstr(call, "sync") || !(loss->row->shows & SHOW_DIRTY));
}

static struct throttle measure(struct graph *graph, const struct loss *loss, struct limit limit)
{
	const struct table *limits = window_facts_of(graph->window, "limits", loss->process->pid);
	struct throttle throttle = { .limit = limit };

	table_for_each(row, limits) {
		const struct process *process =
			window_process(graph->window, 0, table_u64(limits, row, "pid") & INT32_MAX);
		struct limit other = limit_in(limits, row);
		uint64_t used;

		if (!process || !streq(other.path, limit.path) || !streq(other.kind, limit.kind) ||
		    !streq(other.dev, limit.dev))
			continue;
		used = use_of(graph->window, &limit, process);
		throttle.used += used;
		if (streq(process->comm, loss->process->comm)) {
			throttle.own += used;
		} else if (used > throttle.heaviest_used) {
			throttle.heaviest = process;
			throttle.heaviest_used = used;
		}
	}
	if (throttle.heaviest_used < 2 * throttle.own)
		throttle.heaviest = NULL;
	return throttle;
}

/* Bursts are held back too, though the window's mean stays under the limit. */
static bool find_throttle(struct graph *graph, const struct loss *loss, struct throttle *best)
{
	const struct window *window = graph->window;
	const struct table *limits = window_facts_of(window, "limits", loss->process->pid);
	unsigned int percent = waited_above_disk(graph, loss) ? MENTION_PERCENT : IO_LIMIT_PERCENT;
	const struct mount *mount = loss_mount(graph, loss);
	double most = 0;

	table_for_each(row, limits) {
		struct limit limit = limit_in(limits, row);
		struct throttle throttle;

		if (table_u64(limits, row, "pid") != (uint64_t)loss->process->pid || !*limit.dev ||
		    !limit.value || !can_delay(&limit, loss) ||
		    (*mount->dev && !disk_carries(window, disk_find(window, limit.dev), mount->dev)))
			continue;
		throttle = measure(graph, loss, limit);
		if (throttle.own && reaches(throttle.used, percent, limit.value) &&
		    !reaches(throttle.used, IO_OVER_LIMIT_PERCENT, limit.value) &&
		    (double)throttle.used / limit.value > most) {
			most = (double)throttle.used / limit.value;
			*best = throttle;
		}
	}
	return most > 0;
}

/* "1.0 MiB of writes", "50 reads"; to free. */
static char *amount(const struct limit *limit, uint64_t value)
{
	return counts_bytes(limit) ? xasprintf("%s of %ss", human_bytes(value), direction(limit)) :
				     xasprintf("%s %ss", human_count(value), direction(limit));
}

static void advise(struct finding *finding, const struct throttle *throttle)
{
	const struct limit *limit = &throttle->limit;

	if (throttle->heaviest)
		finding_advice(finding, "Move %s to a cgroup of its own, or slow it down.",
			       throttle->heaviest->comm);
	finding_advice(finding, "%s the limit on its cgroup's I/O where it is set (the container, unit or batch queue). A faster disk would not help.",
		       throttle->heaviest ? "Or raise" : "Raise");
	/* Users name their own cgroups, and root may paste this. */
	if (!is_plain_word(limit->path) || !is_plain_word(limit->dev))
		return;
	finding_advice(finding, "This lifts it now, and lets the job take the disk from its neighbours.");
	if (is_version_2(limit))
		finding_offer(finding, "echo '%s %c%s=max' > %s", limit->dev, *direction(limit),
			      counts_bytes(limit) ? "bps" : "iops", limit->path);
	else
		finding_offer(finding, "echo '%s 0' > %s", limit->dev, limit->path);
}

static void report(struct inquiry *inquiry, const struct loss *loss, const struct throttle *throttle)
{
	struct finding *finding = loss_finding(inquiry, "io-limit", loss);
	const struct limit *limit = &throttle->limit;
	char *words = wait_words(inquiry->graph, loss);
	char *allowed = amount(limit, limit->value), *used = amount(limit, throttle->used);

	finding_summary(finding, "%s %s: the cgroup %s allows only %s a second on %s", loss->label,
			words, limit->cgroup, allowed, disk_name(inquiry->window, limit->dev));
	finding_evidence(finding, "that is %s of %s working time",
			 human_share(loss->ns, loss->working_ns), loss->its);
	say_lengths(finding, inquiry->window, loss);
	finding_evidence(finding, "the cgroup's processes made %s a second", used);
	say_disk(finding, inquiry->window, loss_mount(inquiry->graph, loss));
	if (waited_above_disk(inquiry->graph, loss))
		say_quick_disk(inquiry->graph, finding, loss);
	finding_root(finding, "its limit", party_new(PARTY_CGROUP, loss->ns, "%s", limit->cgroup));
	if (throttle->heaviest) {
		finding_summary(finding, ", and %s made %s of them", process_label(throttle->heaviest),
				human_share(throttle->heaviest_used, throttle->used));
		finding_root(finding, "its turn", party_of_process(throttle->heaviest, loss->ns));
		take_symptoms(inquiry, finding, throttle->heaviest, is_for_disk);
	}
	advise(finding, throttle);
	free(words);
	free(allowed);
	free(used);
}

static uint64_t by_limited_work(struct graph *graph, const struct slice *slice)
{
	return !slice->finding && slice->wait && slice->row->shows & (SHOW_DISK | SHOW_DIRTY) ?
	       (uintptr_t)work_of(graph, slice->process) : 0;
}

void io_limit_rule(struct inquiry *inquiry)
{
	struct throttle throttle;
	const struct loss *loss;
	struct vec losses;

	if (!window_facts(inquiry->window, "limits"))
		return;
	losses = losses_by(inquiry->graph, &inquiry->working, by_limited_work,
			   floor_ns(inquiry, FLOOR_PERCENT, FLOOR_NS));
	/* First those who wait behind a neighbour, whose own waits are then a symptom. */
	for (int alone = 0; alone < 2; alone++)
		vec_for_each(loss, &losses)
			if (loss_i < MAX_CHAINS && !loss->largest->finding &&
			    reaches(loss->ns, LOSS_PERCENT, loss->working_ns) &&
			    find_throttle(inquiry->graph, loss, &throttle) && (alone || throttle.heaviest))
				report(inquiry, loss, &throttle);
	losses_release(&losses);
}
