// SPDX-License-Identifier: GPL-2.0
/*
 * No rlimit does this: RLIMIT_AS also counts the mapped files, which may be huge, and
 * RLIMIT_DATA counts mmap() only from Linux 4.7 on.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ustack/leash.h"
#include "util/clock.h"

/* Of CPU time, without which memory does not grow. */
#define TICK_US		20000
/* Each CREDIT_RATIO seconds earn a second of CPU time at a raised priority. */
#define CREDIT_RATIO	4
#define MAX_CREDIT_NS	(5 * NSEC_PER_SEC)

/* Once the timer runs, only its handler uses these. */
static struct {
	int statm;
	uint64_t most_pages;
	uint64_t paid_ns;		/* the ticks so far take up the time until then */
} leash;

/* The file begins with all pages, the resident ones, and those of them that files back. */
static uint64_t own_pages(void)
{
	char text[128] = "", *rest;
	uint64_t resident;

	if (pread(leash.statm, text, sizeof(text) - 1, 0) <= 0)
		return 0;
	resident = strtoull(strchrnul(text, ' '), &rest, 10);
	return sub_u64(resident, strtoull(rest, NULL, 10));
}

static void on_tick(int signal __maybe_unused)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	int saved = errno;

	if (own_pages() > leash.most_pages)
		_exit(LEASH_EXIT_STATUS);
	leash.paid_ns = max_u64(leash.paid_ns, now_ns) + CREDIT_RATIO * TICK_US * NSEC_PER_USEC;
	if (leash.paid_ns > now_ns + CREDIT_RATIO * MAX_CREDIT_NS && getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
	errno = saved;
}

void leash_attach(uint64_t most_bytes)
{
	const struct sigaction action = { .sa_handler = on_tick, .sa_flags = SA_RESTART };
	const struct itimerval ticks = { { 0, TICK_US }, { 0, TICK_US } };
	sigset_t signals;

	leash.statm = open("/proc/self/statm", O_RDONLY);
	leash.most_pages = own_pages() + most_bytes / getpagesize();
	sigaction(SIGPROF, &action, NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGPROF);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	setitimer(ITIMER_PROF, &ticks, NULL);
}
