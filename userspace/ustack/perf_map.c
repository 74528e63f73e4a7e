// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ustack/files.h"
#include "ustack/names.h"
#include "ustack/perf_map.h"
#include "util/clock.h"

#define MAX_FILE_BYTES	(32 << 20)
#define MAX_ENTRIES	200000
#define MAX_CODE_BYTES	(16 << 20)
#define REREAD_NS	(100 * NSEC_PER_MSEC)
#define REREAD_RATIO	100
/* How many entries that begin below an address may be looked at for one that covers it. */
#define MAX_OVERLAP	16

struct entry {
	uint64_t start, end;
	size_t number;			/* a later line replaces an earlier one */
	struct frame frame;
	char name[];
};

struct perf_map {
	struct vec entries;		/* in order of address */
	long read_bytes;		/* the runtime only appends */
	uint64_t reread_ns;
};

/* "START SIZE NAME", with the numbers in hexadecimal. */
static void add_line(struct perf_map *map, char *line)
{
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
	size_t length;
	struct entry *entry;

	line += strspn(line, " \t");
	length = min_u64(strcspn(line, "\r\n"), MAX_NAME);
	if (!start || !size || size > MAX_CODE_BYTES || !length)
		return;
	entry = xzalloc(sizeof(*entry) + length + 1);
	entry->start = start;
	entry->end = start + size;
	entry->number = map->entries.count;
	entry->frame = frame_named(memcpy(entry->name, line, length), "");
	vec_push(&map->entries, entry);
}

static int by_address(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return descending(b->start, a->start) ?: descending(b->number, a->number);
}

/* Anyone can make that file, so it counts only if the process's owner or root did. */
static FILE *open_map(struct target *target)
{
	struct stat status;
	char path[32];
	int fd;

	target_identify(target);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", target->inner_pid);
	fd = file_open_inside(target, path);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && (status.st_uid == target->uid || !status.st_uid))
		return fdopen(fd, "r");
	close(fd);
	return NULL;
}

static void read_more(struct perf_map *map, struct target *target)
{
	size_t known = map->entries.count;
	FILE *file = open_map(target);
	bool at_start = true;
	char line[1024];

	if (!file)
		return;
	fseek(file, map->read_bytes, SEEK_SET);
	/* A last line with no end is still being written. */
	while (map->read_bytes < MAX_FILE_BYTES && map->entries.count < MAX_ENTRIES &&
	       fgets(line, sizeof(line), file) && !feof(file)) {
		if (at_start)
			add_line(map, line);
		at_start = strchr(line, '\n');
		map->read_bytes = ftell(file);
	}
	fclose(file);
	if (map->entries.count > known)
		vec_sort(&map->entries, by_address);
}

const struct frame *perf_map_find(struct target *target, uint64_t address)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	const struct entry *entry, *best = NULL;
	size_t low = 0, high;
	struct perf_map *map;

	if (!target->perf_map)
		target->perf_map = xzalloc(sizeof(*map));
	map = target->perf_map;
	if (now_ns >= map->reread_ns) {
		read_more(map, target);
		map->reread_ns = now_ns + max_u64(REREAD_NS, REREAD_RATIO *
						  (clock_ns(CLOCK_MONOTONIC) - now_ns));
	}
	for (high = map->entries.count; low < high;) {
		entry = map->entries.items[(low + high) / 2];
		if (entry->start <= address)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	for (size_t i = sub_u64(low, MAX_OVERLAP); i < low; i++) {
		entry = map->entries.items[i];
		if (address < entry->end && (!best || entry->number > best->number))
			best = entry;
	}
	return best ? &best->frame : NULL;
}

void perf_map_free(struct perf_map *map)
{
	if (map)
		vec_free_all(&map->entries);
	free(map);
}
