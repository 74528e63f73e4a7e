// SPDX-License-Identifier: GPL-2.0
/*
 * The node's settings, in the table "facts" of name, value and the file that
 * it came from, and its memory counters, in "vmstat" and "meminfo".
 */
#include <stdio.h>
#include <stdlib.h>

#include "collect/facts.h"

#define CPU		"/sys/devices/system/cpu/"
#define CLOCKSOURCE	"/sys/devices/system/clocksource/clocksource0/"
#define RHEL6_THP	"/sys/kernel/mm/redhat_transparent_hugepage/"
#define THP		"/sys/kernel/mm/transparent_hugepage/"

/* Of those with one name, the first that exists counts. */
static const struct {
	const char *name, *path;
} settings[] = {
	{ "thp_enabled", RHEL6_THP "enabled" },
	{ "thp_enabled", THP "enabled" },
	{ "thp_defrag", RHEL6_THP "defrag" },
	{ "thp_defrag", THP "defrag" },
	{ "khugepaged_defrag", RHEL6_THP "khugepaged/defrag" },
	{ "khugepaged_defrag", THP "khugepaged/defrag" },
	{ "ksm_run", "/sys/kernel/mm/ksm/run" },
	{ "clocksource", CLOCKSOURCE "current_clocksource" },
	{ "clocksources", CLOCKSOURCE "available_clocksource" },
	{ "governor", CPU "cpu0/cpufreq/scaling_governor" },
	{ "max_khz", CPU "cpu0/cpufreq/scaling_max_freq" },
	{ "cpuidle_driver", CPU "cpuidle/current_driver" },
	/* States 0 and 1 poll and halt. */
	{ "cpuidle_deep_state", CPU "cpu0/cpuidle/state2/name" },
	{ "cpus_online", CPU "online" },
	{ "cpus_isolated", CPU "isolated" },
	{ "cpu0_siblings", CPU "cpu0/topology/thread_siblings_list" },
	{ "numa_nodes", "/sys/devices/system/node/online" },
	{ "selinux_enforce", "/selinux/enforce" },
	{ "selinux_enforce", "/sys/fs/selinux/enforce" },
};

static const char *const sysctls[] = {
	"vm.zone_reclaim_mode", "vm.min_free_kbytes", "vm.extra_free_kbytes",
	"vm.watermark_scale_factor", "vm.swappiness", "vm.overcommit_memory",
	"vm.nr_hugepages", "vm.vfs_cache_pressure", "vm.dirty_ratio",
	"vm.dirty_background_ratio", "vm.dirty_bytes",
	"vm.dirty_background_bytes", "kernel.numa_balancing",
	"kernel.vsyscall64", "kernel.sched_compat_yield",
	"kernel.sched_autogroup_enabled", "kernel.sched_latency_ns",
	"kernel.sched_min_granularity_ns", "kernel.sched_wakeup_granularity_ns",
	"kernel.sched_migration_cost", "kernel.sched_migration_cost_ns",
	"kernel.sched_rt_runtime_us", "net.core.somaxconn",
	"net.ipv4.ip_local_port_range", "net.ipv4.tcp_tw_reuse",
	"net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem", "net.ipv4.tcp_window_scaling",
	"net.core.rmem_default", "net.core.rmem_max",
	"net.netfilter.nf_conntrack_max", "net.unix.max_dgram_qlen",
	"fs.aio-max-nr", "kernel.pid_max", "vm.max_map_count",
};

/* The rest of the boot line names disks, and may hold secrets. */
static const struct {
	const char *name, *option;
} boot_options[] = {
	{ "cpus_isolated", "isolcpus=" },
	{ "boot_nohz_full", "nohz_full=" },
	{ "boot_idle", "idle=" },
	{ "boot_max_cstate", "intel_idle.max_cstate=" },
	{ "boot_mitigations", "mitigations=" },
	{ "boot_pti", "pti=" },
	{ "boot_spectre_v2", "spectre_v2=" },
};

static void add_fact(struct table *facts, const char *name, const char *value,
		     const char *path)
{
	if (!*value || table_find(facts, "name", name) != TABLE_NO_ROW)
		return;
	table_put(facts, name);
	table_put(facts, value);
	table_put(facts, path);
}

/* Of a menu such as "always [madvise] never", take the choice. */
static void add_file(struct table *facts, const char *name, const char *path)
{
	struct strbuf text = STRBUF_INIT;
	char *value;

	if (read_file(&text, "%s", path) && text.length) {
		while (text.length && text.text[text.length - 1] == ' ')
			strbuf_truncate(&text, text.length - 1);
		value = strchr(text.text, '[');
		value = value ? value + 1 : text.text;
		value[strcspn(value, "]")] = '\0';
		/* A sysctl of two numbers has a tab between them. */
		for (char *tab = value; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		add_fact(facts, name, value, path);
	}
	strbuf_release(&text);
}

static void add_sysctl(struct table *facts, const char *name)
{
	char *path = xasprintf("/proc/sys/%s", name), *dot;

	while ((dot = strchr(path, '.')))
		*dot = '/';
	add_file(facts, name, path);
	free(path);
}

static void add_boot_options(struct table *facts, char *line)
{
	const char *word;

	while ((word = strsep(&line, " "))) {
		for (size_t i = 0; i < ARRAY_SIZE(boot_options); i++) {
			if (starts_with(word, boot_options[i].option))
				add_fact(facts, boot_options[i].name,
					 strchr(word, '=') + 1, "/proc/cmdline");
		}
	}
}

/* Only the first CPU's lines: the kernel may have to ask each for its speed. */
static void add_cpu_model(struct table *facts)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], model[128];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && *line != '\n')
		if (sscanf(line, "model name : %127[^\n]", model) == 1)
			add_fact(facts, "cpu_model", model, "/proc/cpuinfo");
	fclose(file);
}

/* Lines of "nr_dirty 12" or "Dirty:  48 kB"; the latter are kept in bytes. */
static struct table *read_counters(const char *name)
{
	struct table *table = table_new(name, "name value");
	struct strbuf text = STRBUF_INIT;
	char *rest, *line;

	read_file(&text, "/proc/%s", name);
	for (rest = text.text; (line = strsep(&rest, "\n"));) {
		const char *counter = strsep(&line, ": ");
		uint64_t value;

		if (!line)
			continue;
		value = strtoull(line, &line, 10);
		table_set_u64(table, counter,
			      streq(line, " kB") ? value * 1024 : value);
	}
	strbuf_release(&text);
	return table;
}

void collect_host(const struct collection *collection)
{
	struct table *facts = table_new("facts", "name value path");
	struct table *meminfo = read_counters("meminfo");
	struct strbuf boot_line = STRBUF_INIT;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		add_file(facts, settings[i].name, settings[i].path);
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++)
		add_sysctl(facts, sysctls[i]);
	read_file(&boot_line, "/proc/cmdline");
	add_boot_options(facts, boot_line.text);
	strbuf_release(&boot_line);
	add_cpu_model(facts);

	snapshot_add(collection->snapshot, facts);
	snapshot_add(collection->snapshot, meminfo);
	snapshot_add(collection->snapshot, read_counters("vmstat"));
}
