// SPDX-License-Identifier: GPL-2.0
/*
 * appenders LOG OTHER: one thread appends a line to LOG and syncs it, between spells of
 * computing. Another appends a line to OTHER, which may be the same file.
 */
#include "workload.h"

#include <sys/prctl.h>

static char **paths;

static void *append(void *syncs)
{
	int fd = must(open(paths[!syncs], O_WRONLY | O_CREAT | O_APPEND, 0644), "open");

	prctl(PR_SET_NAME, syncs ? "second" : "first");
	for (;;) {
		must(write(fd, "a line\n", 7), "write");
		if (syncs)
			must(fsync(fd), "fsync");
		compute(10000);
		usleep(syncs ? 20000 : 1000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	usage_unless(argc == 3, "LOG OTHER");
	paths = argv + 1;
	start_threads(2, append);
	ready();
	return wait_to_be_killed();
}
