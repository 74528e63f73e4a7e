/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the files of a process. Their paths are the process's to choose, so they
 * are opened with the rights of its owner, and only if they are regular files.
 * Each function returns a descriptor, or -1.
 */
#ifndef TASKWHY_FILES_H
#define TASKWHY_FILES_H

#include "ustack/target.h"

/* @path as the process sees it, in its container. */
int file_open_inside(const struct target *target, const char *path);
/* The very file that is mapped, also if it has been deleted or replaced. */
int file_open_mapped(const struct target *target, const struct mapping *mapping);

/* What a program or library says of the separate file with its symbols. */
struct debug_link {
	const char *path;		/* its own */
	const unsigned char *build_id;
	int build_id_size;		/* 0 if it has none */
	const char *name;		/* NULL if it has none */
	uint32_t crc;
};

int file_open_debug(const struct target *target, const struct debug_link *link);

/* The path of @mapping without the kernel's " (deleted)", to free. */
char *mapping_path(const struct mapping *mapping);

#endif
