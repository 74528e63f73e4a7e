// SPDX-License-Identifier: GPL-2.0
/*
 * The reporter works at nice -20. That is not enough against real-time tasks or
 * another cgroup's, so a second thread, the guard, watches at a real-time
 * priority. If the main thread is runnable and gets next to no CPU, the guard
 * lends it such a priority for a moment.
 *
 * Two bounds protect the node: a loan lasts LOAN_NS and comes at most once in
 * PERIOD_NS, and a reporter that uses over a quarter of a CPU for long goes back
 * to its own priority.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "collect/priority.h"
#include "collect/proctask.h"
#include "util/clock.h"

#define BEST_NICE	(-20)
#define GUARD_PRIORITY	99
#define GUARD_STACK	(128 << 10)
#define PERIOD_NS	(50 * NSEC_PER_MSEC)
#define LOAN_NS		(10 * NSEC_PER_MSEC)

/* Each CREDIT_RATIO seconds earn a second of CPU time at the raised priority. */
#define CREDIT_RATIO	4
#define MAX_CREDIT_NS	(5 * NSEC_PER_SEC)

/* A reporter that needed a loan this recently lends to its child, for this long at a stretch. */
#define STARVED_WITHIN_NS (5 * NSEC_PER_SEC)
#define CHILD_LOAN_US	100000

/* RLIMIT_RTTIME, which glibc 2.12 lacks. */
#define REALTIME_LIMIT	15

/* SCHED_RESET_ON_FORK, which glibc 2.12 does not define everywhere. */
#define NOT_FOR_CHILDREN 0x40000000

/* Set before the guard starts. */
static struct {
	int pid, stat_file, timer;
	clockid_t cpu_clock;
	pthread_t thread;
	bool running;
} guard;

/* Only the guard writes it. */
static volatile uint64_t last_loan_ns;

/* The main thread's own. */
static struct {
	bool tried, allowed, raised;
	int own_nice;
	uint64_t credit_ns, cpu_ns, checked_ns;
} claim;

/* The guard takes no lock that the starved thread could hold, so no malloc(). */
static bool is_runnable(void)
{
	char text[128] = "";
	const char *end_of_name;

	if (pread(guard.stat_file, text, sizeof(text) - 1, 0) <= 0)
		return false;
	end_of_name = strrchr(text, ')');
	return end_of_name && starts_with(end_of_name, ") R");
}

static void lend_priority(void)
{
	struct sched_param lent = { GUARD_PRIORITY - 1 }, normal = { 0 };
	struct timespec loan = { 0, LOAN_NS };

	last_loan_ns = clock_ns(CLOCK_MONOTONIC);
	sched_setscheduler(guard.pid, SCHED_FIFO | NOT_FOR_CHILDREN, &lent);
	nanosleep(&loan, NULL);
	sched_setscheduler(guard.pid, SCHED_OTHER, &normal);
}

static void *keep_watch(void *unused __maybe_unused)
{
	uint64_t before_ns = clock_ns(guard.cpu_clock), periods;

	/* On RHEL 7, the module gives whole paths only to a reader that shares no root. */
	unshare(CLONE_FS);
	while (read(guard.timer, &periods, sizeof(periods)) > 0) {
		if (clock_ns(guard.cpu_clock) - before_ns < LOAN_NS / 2 &&
		    is_runnable())
			lend_priority();
		before_ns = clock_ns(guard.cpu_clock);
	}
	return NULL;
}

/*
 * The process has not ended until the guard has had a CPU to exit on. A hog of its own
 * priority never gives one up, and RHEL 6 may leave an ordinary thread behind any hog
 * for good. So it takes this thread's place, unless this one runs only on a loan.
 */
static void let_guard_exit(void)
{
	struct sched_param normal = { 0 };
	cpu_set_t here;

	if (getpid() != guard.pid || sched_getscheduler(0) != SCHED_OTHER)
		return;
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	pthread_setschedparam(guard.thread, SCHED_OTHER, &normal);
	pthread_setaffinity_np(guard.thread, sizeof(here), &here);
}

static bool create_thread(void)
{
	struct sched_param priority = { GUARD_PRIORITY };
	pthread_attr_t attributes;
	sigset_t all, old_mask;
	int failure;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, GUARD_STACK);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &priority);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old_mask);
	failure = pthread_create(&guard.thread, &attributes, keep_watch, NULL);
	pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
	pthread_attr_destroy(&attributes);
	return !failure;
}

/* It fails in a cgroup with no real-time budget; the nice value still helps. */
static void start_guard(void)
{
	char *path = xasprintf("/proc/self/task/%d/stat", proc_self());

	guard.pid = getpid();
	guard.stat_file = open(path, O_RDONLY | O_CLOEXEC);
	guard.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	guard.running = guard.stat_file >= 0 && guard.timer >= 0 &&
			!pthread_getcpuclockid(pthread_self(), &guard.cpu_clock) &&
			create_thread();
	if (guard.running)
		atexit(let_guard_exit);
	free(path);
}

void priority_rest_until(uint64_t due_ns)
{
	uint64_t first_ns = !claim.raised ? 0 :
		max_u64(due_ns, clock_ns(CLOCK_MONOTONIC)) + PERIOD_NS;
	struct itimerspec ticks = {
		.it_interval = { 0, PERIOD_NS },
		.it_value = { first_ns / NSEC_PER_SEC, first_ns % NSEC_PER_SEC },
	};

	if (guard.running)
		timerfd_settime(guard.timer, TFD_TIMER_ABSTIME, &ticks, NULL);
}

pid_t priority_fork(void)
{
	const struct rlimit limit = { CHILD_LOAN_US, CHILD_LOAN_US };
	const struct sched_param lent = { GUARD_PRIORITY - 1 };
	pid_t child = fork();

	/* The kernel kills a real-time task that runs for longer without a sleep. */
	if (!child)
		setrlimit(REALTIME_LIMIT, &limit);
	else if (child > 0 && claim.raised && last_loan_ns &&
		 clock_ns(CLOCK_MONOTONIC) < last_loan_ns + STARVED_WITHIN_NS)
		sched_setscheduler(child, SCHED_FIFO, &lent);
	return child;
}

static void first_claim(void)
{
	claim.tried = true;
	claim.own_nice = getpriority(PRIO_PROCESS, 0);
	claim.allowed = claim.own_nice <= 0 &&
			sched_getscheduler(0) == SCHED_OTHER &&
			!setpriority(PRIO_PROCESS, 0, BEST_NICE);
	claim.credit_ns = MAX_CREDIT_NS;
	if (claim.allowed)
		start_guard();
}

void priority_claim(void)
{
	uint64_t now_ns, cpu_ns, earned_ns;

	if (!claim.tried)
		first_claim();
	if (!claim.allowed)
		return;
	now_ns = clock_ns(CLOCK_MONOTONIC);
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	earned_ns = (now_ns - claim.checked_ns) / CREDIT_RATIO;
	claim.credit_ns = min_u64(MAX_CREDIT_NS, sub_u64(claim.credit_ns + earned_ns,
							 cpu_ns - claim.cpu_ns));
	claim.checked_ns = now_ns;
	claim.cpu_ns = cpu_ns;
	claim.raised = claim.credit_ns;
	setpriority(PRIO_PROCESS, 0, claim.raised ? BEST_NICE : claim.own_nice);
	priority_rest_until(0);
}
