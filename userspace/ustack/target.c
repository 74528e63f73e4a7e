// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collect/facts.h"
#include "ustack/image.h"
#include "ustack/java.h"
#include "ustack/perf_map.h"
#include "ustack/sampler.h"
#include "util/clock.h"

#define KEPT_NS		NSEC_PER_SEC
/* Reading the maps holds mmap_sem, so it gets at most a hundredth of the time. */
#define REREAD_RATIO	100
#define REREAD_NS	(50 * NSEC_PER_MSEC)
#define MAX_MAPPINGS	8192
#define NOBODY		65534
#define PAGE_BYTES	4096
#define VSYSCALL_PAGE	UINT64_C(0xffffffffff600000)

/* glibc 2.12 does not know the call, which RHEL 6 has from 6.3 on. */
#define PROCESS_VM_READV 310

static struct vec targets;
static struct map by_pid;

struct target *target_find(int pid)
{
	return map_get(&by_pid, pid);
}

static struct mapping *mapping_new(const struct mapping *like, const char *path)
{
	struct mapping *mapping = xzalloc(sizeof(*mapping) + strlen(path) + 1);

	*mapping = *like;
	strcpy(mapping->path, path);
	image_get(mapping->image);
	return mapping;
}

static void mapping_free(struct mapping *mapping)
{
	image_put(mapping->image);
	free(mapping);
}

static void forget_maps(struct target *target)
{
	struct mapping *mapping;

	vec_for_each(mapping, &target->mappings)
		mapping_free(mapping);
	vec_release(&target->mappings);
	target->latest = NULL;
	memset(target->had_code, 0, sizeof(target->had_code));
	perf_map_free(target->perf_map);
	target->perf_map = NULL;
	java_free(target->java);
	target->java = NULL;
}

void target_identify(struct target *target)
{
	struct strbuf text = STRBUF_INIT;
	const char *line;

	if (target->inner_pid)
		return;
	target->inner_pid = target->pid;
	if (read_file(&text, "/proc/%d/comm", target->pid) && !*target->comm)
		snprintf(target->comm, sizeof(target->comm), "%s", strbuf_text(&text));
	read_file(&text, "/proc/%d/status", target->pid);
	line = strstr(strbuf_text(&text), "\nUid:");
	if (line)
		target->uid = strtoul(line + strlen("\nUid:"), NULL, 10);
	line = strstr(strbuf_text(&text), "\nGid:");
	if (line)
		target->gid = strtoul(line + strlen("\nGid:"), NULL, 10);
	line = strstr(strbuf_text(&text), "\nNStgid:");
	if (line)
		target->inner_pid = atoi(memrchr(line, '\t', strcspn(line + 1, "\n")) ?: line);
	strbuf_release(&text);
}

struct target *target_new(int pid, struct target *parent)
{
	struct target *target = vec_push(&targets, xzalloc(sizeof(*target)));
	const struct mapping *mapping;

	target->pid = pid;
	target->uid = NOBODY;
	target->gid = NOBODY;
	target->sampled = !sampler_shuns_process(pid);
	map_put(&by_pid, pid, target);
	if (!parent)
		return target;
	target_identify(parent);
	target->uid = parent->uid;
	target->gid = parent->gid;
	memcpy(target->comm, parent->comm, sizeof(target->comm));
	target->listed = true;
	target->has_maps = parent->has_maps;
	memcpy(target->had_code, parent->had_code, sizeof(target->had_code));
	vec_for_each(mapping, &parent->mappings)
		vec_push(&target->mappings, mapping_new(mapping, mapping->path));
	return target;
}

void target_exec(struct target *target)
{
	forget_maps(target);
	target->has_maps = true;
	target->inner_pid = 0;
}

void targets_sweep(uint64_t now_ns)
{
	struct target *target;
	size_t kept = 0;

	map_release(&by_pid);
	vec_for_each(target, &targets) {
		target->gone_ns = target->nr_threads ? 0 : target->gone_ns ?: now_ns;
		if (target->gone_ns && now_ns - target->gone_ns >= KEPT_NS) {
			forget_maps(target);
			free(target);
		} else {
			targets.items[kept++] = map_put(&by_pid, target->pid, target);
		}
	}
	targets.count = kept;
	images_sweep();
}

void targets_doubt(void)
{
	struct target *target;

	vec_for_each(target, &targets) {
		target->listed = false;
		target->has_maps = false;
	}
}

/* The index of the first mapping that ends above @address. */
static size_t first_above(const struct vec *mappings, uint64_t address)
{
	size_t low = 0, high = mappings->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (((struct mapping *)mappings->items[middle])->end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void insert(struct vec *mappings, size_t at, struct mapping *mapping)
{
	vec_push(mappings, mapping);
	memmove(&mappings->items[at + 1], &mappings->items[at],
		(mappings->count - 1 - at) * sizeof(void *));
	mappings->items[at] = mapping;
}

static void mark_regions(struct target *target, const struct mapping *mapping)
{
	uint64_t first = mapping->start >> REGION_SHIFT, last = (mapping->end - 1) >> REGION_SHIFT;

	for (uint64_t region = first; region <= last && region < first + NR_REGIONS; region++)
		target->had_code[region % NR_REGIONS] = true;
}

/* The kernel reports no unmapping, so a new mapping cuts away what it covers. */
void target_map(struct target *target, const struct mapping *like, const char *path)
{
	struct vec *mappings = &target->mappings;
	size_t at = first_above(mappings, like->start);
	struct mapping *old = vec_at(mappings, at);

	if (mappings->count >= MAX_MAPPINGS || like->start >= like->end ||
	    (old && old->start == like->start && old->end == like->end &&
	     old->inode == like->inode && old->offset == like->offset))
		return;
	target->latest = NULL;
	if (old && old->start < like->start) {
		struct mapping *before = mapping_new(old, old->path);

		before->end = like->start;
		insert(mappings, at++, before);
	}
	while ((old = vec_at(mappings, at)) && old->end <= like->end) {
		mapping_free(old);
		memmove(&mappings->items[at], &mappings->items[at + 1],
			(--mappings->count - at) * sizeof(void *));
	}
	if (old && old->start < like->end) {
		old->offset += like->end - old->start;
		old->start = like->end;
	}
	insert(mappings, at, mapping_new(like, path));
	mark_regions(target, like);
	java_note_mapping(target, path);
}

static void read_maps(struct target *target)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), before_ns;
	char line[PATH_MAX + 128];
	FILE *file;

	if (start_ns < target->reread_ns)
		return;
	before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	target->has_maps = true;
	snprintf(line, sizeof(line), "/proc/%d/maps", target->pid);
	file = fopen(line, "r");
	while (file && fgets(line, sizeof(line), file)) {
		const char *rights = strchrnul(line, ' ');
		struct mapping like = { .image = NULL };
		unsigned int major, minor;
		int path = 0;

		line[strcspn(line, "\n")] = '\0';
		if (strlen(rights) < 4 || rights[3] != 'x' ||
		    sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &like.start, &like.end, &like.offset, &major, &minor, &like.inode,
			   &path) != 6 || !path)
			continue;
		like.dev = makedev(major, minor);
		target_map(target, &like, line + path);
	}
	if (file)
		fclose(file);
	target->reread_ns = start_ns + max_u64(REREAD_NS, REREAD_RATIO *
					       (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns));
}

struct mapping *target_mapping(struct target *target, uint64_t address)
{
	struct mapping *mapping = target->latest;

	if (mapping && address >= mapping->start && address < mapping->end)
		return mapping;
	mapping = vec_at(&target->mappings, first_above(&target->mappings, address));
	if (!mapping || address < mapping->start)
		return NULL;
	target->latest = mapping;
	return mapping;
}

struct mapping *target_mapping_of_pc(struct target *target, uint64_t pc)
{
	static const struct mapping vsyscall = {
		.start = VSYSCALL_PAGE, .end = VSYSCALL_PAGE + PAGE_BYTES
	};

	/* Every process has that page, and no record tells of it. */
	if (pc >= vsyscall.start)
		target_map(target, &vsyscall, "[vsyscall]");
	if (!target->has_maps || !target_mapping(target, pc))
		read_maps(target);
	return target_mapping(target, pc);
}

/* The kernel promises a partial copy only in whole pieces, so each page is one. */
size_t target_read(const struct target *target, uint64_t address, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		struct iovec local = { (char *)buffer + done, 0 }, pages[64];
		size_t count;
		long copied;

		for (count = 0; count < ARRAY_SIZE(pages) && done + local.iov_len < size; count++) {
			uint64_t at = address + done + local.iov_len;

			pages[count].iov_base = (void *)at;
			pages[count].iov_len = min_u64(PAGE_BYTES - at % PAGE_BYTES,
						       size - done - local.iov_len);
			local.iov_len += pages[count].iov_len;
		}
		copied = syscall(PROCESS_VM_READV, target->pid, &local, 1L, pages, count, 0L);
		done += copied > 0 ? copied : 0;
		if (copied != (long)local.iov_len)
			break;
	}
	return done;
}
