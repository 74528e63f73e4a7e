// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "ustack/files.h"
#include "util/strbuf.h"

#define DEBUG_FOLDER	"/usr/lib/debug"
#define MAX_BUILD_ID	64

/* An @inode of 0 stands for any. Frees @path. */
static int open_regular(char *path, uint64_t inode)
{
	struct stat named, opened;
	int fd = -1;

	if (!stat(path, &named) && S_ISREG(named.st_mode) && (!inode || named.st_ino == inode))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	free(path);
	if (fd >= 0 && (fstat(fd, &opened) || opened.st_ino != named.st_ino ||
			opened.st_dev != named.st_dev)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Without root, the calls that change the rights do nothing. */
static int open_as_owner(const struct target *target, char *path, uint64_t inode)
{
	int fd;

	setfsgid(target->gid);
	setfsuid(target->uid);
	fd = open_regular(path, inode);
	setfsuid(geteuid());
	setfsgid(getegid());
	return fd;
}

static char *path_inside(const struct target *target, const char *path)
{
	return xasprintf("/proc/%d/root%s", target->pid, path);
}

int file_open_inside(const struct target *target, const char *path)
{
	return open_as_owner(target, path_inside(target, path), 0);
}

char *mapping_path(const struct mapping *mapping)
{
	static const char mark[] = " (deleted)";
	char *path = xstrdup(mapping->path);
	size_t length = sub_u64(strlen(path), strlen(mark));

	if (streq(path + length, mark))
		path[length] = '\0';
	return path;
}

/*
 * The links in /proc lead to nothing but what is mapped. Only root may follow those
 * of map_files, which RHEL 6 lacks. The process's root is gone once it has exited.
 */
int file_open_mapped(const struct target *target, const struct mapping *mapping)
{
	int fd = open_regular(xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, target->pid,
					mapping->start, mapping->end), mapping->inode);

	if (fd < 0)
		fd = open_as_owner(target, path_inside(target, mapping->path), mapping->inode);
	if (fd < 0)
		fd = open_as_owner(target, xstrdup(mapping->path), mapping->inode);
	if (fd < 0)
		fd = open_regular(xasprintf("/proc/%d/exe", target->pid), mapping->inode);
	return fd;
}

/* The debug file of another build would give wrong names. */
static bool is_same_build(int fd, const struct debug_link *link)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *bytes;
	bool same;
	size_t size;

	if (!elf)
		return false;
	if (link->build_id_size) {
		same = dwelf_elf_gnu_build_id(elf, &bytes) == link->build_id_size &&
		       !memcmp(bytes, link->build_id, link->build_id_size);
	} else {
		bytes = elf_rawfile(elf, &size);
		same = bytes && size <= UINT32_MAX && crc32(0, bytes, size) == link->crc;
	}
	elf_end(elf);
	return same;
}

/* The places where gdb looks. */
static struct vec debug_paths(const struct debug_link *link)
{
	int folder = (strrchr(link->path, '/') ?: link->path) - link->path;
	struct strbuf by_id = STRBUF_INIT;
	struct vec paths = VEC_INIT;

	if (link->build_id_size && link->build_id_size <= MAX_BUILD_ID) {
		strbuf_puts(&by_id, DEBUG_FOLDER "/.build-id/");
		for (int i = 0; i < link->build_id_size; i++)
			strbuf_printf(&by_id, i ? "%02x" : "%02x/", link->build_id[i]);
		strbuf_puts(&by_id, ".debug");
		vec_push(&paths, strbuf_detach(&by_id));
	}
	if (!link->name || strchr(link->name, '/'))
		return paths;
	vec_push(&paths, xasprintf(DEBUG_FOLDER "%.*s/%s", folder, link->path, link->name));
	vec_push(&paths, xasprintf("%.*s/.debug/%s", folder, link->path, link->name));
	if (!streq(link->name, basename(link->path)))
		vec_push(&paths, xasprintf("%.*s/%s", folder, link->path, link->name));
	return paths;
}

int file_open_debug(const struct target *target, const struct debug_link *link)
{
	struct vec paths = debug_paths(link);
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < 2 * paths.count; i++) {
		const char *path = paths.items[i / 2];

		fd = open_as_owner(target, i % 2 ? xstrdup(path) : path_inside(target, path), 0);
		if (fd >= 0 && !is_same_build(fd, link)) {
			close(fd);
			fd = -1;
		}
	}
	vec_free_all(&paths);
	return fd;
}
