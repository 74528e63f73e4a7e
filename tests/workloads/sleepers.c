// SPDX-License-Identifier: GPL-2.0
/*
 * sleepers ASLEEP BUSY: ASLEEP threads make ten different calls and then sleep for
 * good. BUSY more serve a request through a pipe five times a second, at random.
 */
#include "workload.h"

#include <poll.h>
#include <sys/stat.h>

#define STACK (128 * 1024)

static void *sleep_for_good(void *unused)
{
	static const int calls[] = {
		SYS_getpid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid,
		SYS_getegid, SYS_gettid, SYS_getpgrp, SYS_sched_yield
	};

	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		syscall(calls[i]);
	wait_to_be_killed();
	return NULL;
}

static void *serve(void *number)
{
	unsigned short seed[3] = { 1, 2, (long)number };
	char request[512];
	struct stat file;
	int ends[2];

	must(pipe(ends), "pipe");
	for (;;) {
		poll(NULL, 0, 400 * erand48(seed));
		must(write(ends[1], request, 1 + 500 * erand48(seed)), "write");
		compute(2000 * erand48(seed));
		must(read(ends[0], request, sizeof(request)), "read");
		must(stat("/tmp", &file), "stat");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;

	usage_unless(argc == 3, "ASLEEP BUSY");
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK);
	for (int i = 0; i < atoi(argv[1]); i++)
		if (pthread_create(&thread, &small, sleep_for_good, NULL))
			errx(1, "cannot start thread %d", i);
	start_threads(atoi(argv[2]), serve);
	ready();
	return wait_to_be_killed();
}
