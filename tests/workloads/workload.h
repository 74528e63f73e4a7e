/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the workloads share. A workload provokes one real mechanism. Unless it
 * says otherwise, it calls ready() once it is under way and runs until killed.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE	4096L
#define MIB	(1L << 20)

static inline long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static inline void usage_unless(int condition, const char *arguments)
{
	if (!condition)
		errx(2, "arguments: %s", arguments);
}

static inline void ready(void)
{
	puts("ready");
	fflush(stdout);
}

static inline void start_threads(long count, void *(*body)(void *))
{
	pthread_t thread;
	long i;

	for (i = 0; i < count; i++) {
		errno = pthread_create(&thread, NULL, body, (void *)i);
		if (errno)
			err(1, "pthread_create");
	}
}

static inline int wait_to_be_killed(void)
{
	for (;;)
		pause();
	return 0;
}

/* Stay in user mode for about four instructions a step. */
static inline void compute(long steps)
{
	volatile long left = steps;

	while (left > 0)
		left--;
}

static inline void compute_for(int ms)
{
	clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		compute(100000);
}

static inline char *map_memory(long size)
{
	return (char *)must((long)mmap(NULL, size, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			    "mmap");
}

static inline void touch_memory(volatile char *start, long size)
{
	long i;

	for (i = 0; i < size; i += PAGE)
		start[i] = 1;
}

#endif
