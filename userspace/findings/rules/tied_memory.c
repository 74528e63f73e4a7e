// SPDX-License-Identifier: GPL-2.0
/*
 * Memory may be short for what is neither processes' own nor cache, and so in no
 * list of processes. The findings on a lack of memory then name that, and its cure.
 */
#include <stdlib.h>

#include "findings/words/words.h"

enum use { USE_HUGE_PAGES, USE_SHARED, USE_SLAB, USE_PAGE_TABLES, NR_USES };

static const struct {
	const char *line;		/* of /proc/meminfo */
	const char *name, *cure;
} uses[NR_USES] = {
	[USE_HUGE_PAGES] = {
		NULL, "reserved huge pages that nothing uses",
		"Lower vm.nr_hugepages, in /etc/sysctl.conf too. If a database was meant to use the pages, mend its settings and its ulimit -l instead: once freed, they may not be had again until a boot.",
	},
	[USE_SHARED] = {
		"Shmem", "tmpfs files and shared memory",
		"Remove the files in tmpfs (df -t tmpfs) and the segments (ipcs -m) that nothing needs, or make them smaller. They outlive their programs, and can only go to swap.",
	},
	[USE_SLAB] = {
		"SUnreclaim", "kernel objects that cannot be reclaimed (slab)",
		"Find the largest cache with slabtop -sc, and restart the program that holds those objects. If none does, a driver leaks them, and only unloading it or a boot frees them.",
	},
	[USE_PAGE_TABLES] = {
		"PageTables", "page tables",
		"Each process that maps a large shared segment has page tables of its own for it. Put the segment in reserved huge pages, or run fewer processes, as with a pool of connections.",
	},
};

/* Those that a mapping has been promised count as free until they are touched. */
static uint64_t unused_huge_pages(const struct table *meminfo)
{
	return sub_u64(table_value_u64(meminfo, "HugePages_Free"),
		       table_value_u64(meminfo, "HugePages_Rsvd"));
}

static uint64_t bytes_in(const struct table *meminfo, enum use use)
{
	if (use == USE_HUGE_PAGES)
		return unused_huge_pages(meminfo) * table_value_u64(meminfo, "Hugepagesize");
	return table_value_u64(meminfo, uses[use].line);
}

/* A kill has made room by the time of the next snapshot. */
static bool lacks_memory(const struct window *window, const struct finding *finding)
{
	const struct party *party, *culprit = finding->culprit;

	vec_for_each(party, &finding->chain)
		if (party->kind == PARTY_CGROUP)
			return false;
	if (streq(finding->id, "oom-kill"))
		return culprit && culprit->kind == PARTY_MEMORY;
	return memory_is_short(window) &&
	       (patterns_match("major-faults evicted direct-reclaim", finding->id) ||
		(culprit && culprit->kind == PARTY_KERNEL && starts_with(culprit->comm, "kswapd")));
}

static void blame(struct finding *finding, const struct window *window,
		  const struct table *meminfo, enum use use)
{
	*finding->advice = '\0';
	*finding->command = '\0';
	finding_advice(finding, "%s", uses[use].cure);
	if (use != USE_HUGE_PAGES) {
		finding_root(finding, "memory", party_new(PARTY_MEMORY, finding->ns, "%s", uses[use].name));
		return;
	}
	finding_root(finding, "memory", party_new(PARTY_SETTING, finding->ns, "vm.nr_hugepages"));
	say_settings(finding, window, "vm.nr_hugepages");
	finding_offer(finding, "sysctl -w vm.nr_hugepages=%" PRIu64,
		      sub_u64(table_value_u64(meminfo, "HugePages_Total"), unused_huge_pages(meminfo)));
}

/*
 * The use that is to blame, or NR_USES. Unused huge pages are sheer waste. The others
 * may be needed, as a database's buffers are, so they must outweigh processes' own.
 */
static enum use worst_use(const struct table *meminfo)
{
	uint64_t total = table_value_u64(meminfo, "MemTotal");
	uint64_t most = table_value_u64(meminfo, "AnonPages");
	enum use worst = NR_USES;

	if (reaches(bytes_in(meminfo, USE_HUGE_PAGES), LARGE_MEMORY_PERCENT, total))
		return USE_HUGE_PAGES;
	for (enum use use = 0; use < NR_USES; use++) {
		uint64_t bytes = bytes_in(meminfo, use);

		if (bytes > most && reaches(bytes, LARGE_MEMORY_PERCENT, total)) {
			most = bytes;
			worst = use;
		}
	}
	return worst;
}

static void explain(struct finding *finding, const struct window *window,
		    const struct table *meminfo)
{
	uint64_t total = table_value_u64(meminfo, "MemTotal");
	enum use worst = worst_use(meminfo);
	char *advice;

	for (enum use use = 0; use < NR_USES; use++) {
		uint64_t bytes = bytes_in(meminfo, use);

		if (reaches(bytes, MENTION_PERCENT, total))
			finding_evidence(finding, "%s of the memory is in %s", human_bytes(bytes),
					 uses[use].name);
	}
	if (worst == NR_USES)
		return;
	finding_summary(finding, "; %s of the node's memory is in %s",
			human_share(bytes_in(meminfo, worst), total), uses[worst].name);
	if (!finding->culprit || finding->culprit->kind != PARTY_TASK) {
		blame(finding, window, meminfo, worst);
		return;
	}
	advice = finding->advice;
	finding->advice = xasprintf("%s %s", uses[worst].cure, advice);
	free(advice);
}

void tied_memory_rule(struct inquiry *inquiry)
{
	const struct table *meminfo = window_facts(inquiry->window, "meminfo");
	struct finding *finding;

	if (!table_value_u64(meminfo, "MemTotal"))
		return;
	vec_for_each(finding, &inquiry->findings)
		if (!finding->observation && lacks_memory(inquiry->window, finding))
			explain(finding, inquiry->window, meminfo);
}
