// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel says of its memory once the module is gone. The module warns
 * by itself of an object that is missing from a pool, and the kernel of a slab
 * cache that is not empty.
 */
#include <fnmatch.h>
#include <glob.h>

#include "stress.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define SLAB_CALLERS "/proc/slab_allocators"
#define SLUB_CALLERS "/sys/kernel/debug/slab/kmalloc-*/alloc_traces"
#define SLUB_SHRINK "/sys/kernel/slab/*/shrink"

/* Slabs that the tests' own tasks, files and sockets leave partly filled. */
#define SLAB_SLACK (4 * MIB)

static s64 slab_before;

s64 slab_bytes(void)
{
	return file_value("SUnreclaim:", "/proc/meminfo") * KIB;
}

/*
 * SLUB keeps a slab of every cache for each CPU that has used it: some 400 KiB
 * a CPU after one fork and exec there. RHEL 6's SLAB has no such files.
 */
static void release_cpu_slabs(void)
{
	glob_t caches;
	size_t i;

	if (glob(SLUB_SHRINK, 0, NULL, &caches))
		return;
	for (i = 0; i < caches.gl_pathc; i++)
		must(write_file(caches.gl_pathv[i], "1"));
	globfree(&caches);
}

static s64 slab_bytes_in_use(void)
{
	release_cpu_slabs();
	return slab_bytes();
}

/* @wanted is a shell pattern for a part of the line. */
static int count_lines(const char *path, const char *wanted, bool show)
{
	FILE *file = fdopen(must(open(path, O_RDONLY)), "r");
	char line[512], pattern[128];
	int count = 0;

	snprintf(pattern, sizeof(pattern), "*%s*", wanted);
	while (fgets(line, sizeof(line), file)) {
		if (!fnmatch(pattern, line, 0) && count++ < 100 && show)
			printf("# %s", line);
	}
	fclose(file);
	return count;
}

int lines_with(const char *path, const char *wanted)
{
	return count_lines(path, wanted, false);
}

static void check_no_line(const char *path, const char *wanted)
{
	check_equal(count_lines(path, wanted, true), 0);
}

void leaks_begin(void)
{
	slab_before = slab_bytes_in_use();
}

void leaks_check(void)
{
	check_errno(access(PROC_TABLES, F_OK), ENOENT);
	check_errno(access(DEBUGFS_TABLES, F_OK), ENOENT);
	check_no_line("/proc/slabinfo", "taskwhy");
	/* An area whose owner has been unloaded shows an address for a name. */
	check_no_line("/proc/vmallocinfo", " 0xffffffff");
	eventually(slab_bytes_in_use() <= slab_before + SLAB_SLACK);
}

/*
 * A debugging allocator knows who asked for each live object, and shows an
 * address for a caller that has been unloaded. Unlike kmemleak, it also works
 * after allocations have been made to fail.
 */
static void callers(void)
{
	glob_t caches;
	size_t i;

	if (!access(SLAB_CALLERS, R_OK)) {
		check_min(lines_with(SLAB_CALLERS, "+0x"), 1);
		check_no_line(SLAB_CALLERS, " ffffffff");
		return;
	}
	if (glob(SLUB_CALLERS, 0, NULL, &caches))
		skip("needs a debug kernel, or slub_debug=U");
	for (i = 0; i < caches.gl_pathc; i++)
		check_no_line(caches.gl_pathv[i], "[0-9] 0xffffffff* age=");
}

static void kmemleak(void)
{
	int scans;

	if (!lines_with("/proc/cmdline", "kmemleak=on"))
		skip("needs a debug kernel and kmemleak=on");
	/* It reports only what is 5 s old, and has not changed between scans. */
	sleep_ns(6 * SEC);
	for (scans = 0; scans < 2; scans++)
		must(write_file(KMEMLEAK, "scan"));
	/*
	 * RHEL 6 keeps its pointers to the CPUs' lists of free pages in boot
	 * memory, which is not scanned. So it reports each list that is empty.
	 */
	if (lines_with(KMEMLEAK, "unreferenced object") !=
	    lines_with(KMEMLEAK, "] process_zones+"))
		check_no_line(KMEMLEAK, "");
}

const struct test leaks_tests[] = {
	TEST(callers),
	TEST(kmemleak),
	END_OF_TESTS
};
