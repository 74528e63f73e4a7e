// SPDX-License-Identifier: GPL-2.0
/* Each cause of preemption is named, and the right task is blamed. */
#include "lib/quota.h"
#include "selftests.h"

#define PREEMPTIONS 24

static void victim(void)
{
	spin_until_preempted(PREEMPTIONS);
}

/* Whatever wakes takes the CPU from this policy, in every scheduler. */
static void meek_victim(void)
{
	set_policy(SCHED_IDLE, 0);
	victim();
}

static void waker(void)
{
	for (;;)
		sleep_ns(MSEC);
}

/*
 * Run @work on the last CPU against the rivals that are already there. It has
 * exited on return, so that no blame is pending.
 */
static pid_t suffer(void (*work)(void))
{
	pid_t pid = spawn(work);

	pin(0, 0);
	reap(pid);
	await_exit(pid);
	return pid;
}

static pid_t rival(void (*work)(void))
{
	pin(0, nr_cpus() - 1);
	return spawn(work);
}

/* Most of @pid's preemptions have this cause, and some this culprit. */
static void check_cause(pid_t pid, const char *cause, const char *column,
			const char *value)
{
	struct table *switches = table_read("switches pid=%d", pid);
	struct table *blame = table_read("preemptions pid=%d", pid);
	struct table *tasks = table_read("tasks pid=%d", pid);

	check_min(table_sum(switches, cause, ALL), PREEMPTIONS / 2);
	check_min(table_sum(blame, "count", "cause=%s %s=%s", cause, column,
			    value), 1);
	check_min(table_sum(blame, "wait_ns", "cause=%s", cause), 1);
	check_equal(table_sum(tasks, "runqueue_ns", ALL) +
		    table_sum(tasks, "throttled_ns", ALL),
		    table_sum(blame, "wait_ns", ALL));
}

static void provoke(const char *cause, void (*culprit)(void), void (*work)(void))
{
	pid_t other = rival(culprit), pid = suffer(work);
	char other_text[16];

	kill(other, SIGKILL);
	snprintf(other_text, sizeof(other_text), "%d", other);
	check_cause(pid, cause, "culprit_pid", other_text);
}

static void timeslice(void)
{
	provoke("timeslice", hog, victim);
}

static void wakeup(void)
{
	provoke("wakeup", waker, meek_victim);
}

static void realtime_waker(void)
{
	set_policy(SCHED_FIFO, 1);
	waker();
}

static void realtime(void)
{
	provoke("realtime", realtime_waker, victim);
}

/* RHEL 6's headers have neither. */
#define NR_SCHED_SETATTR 314
#define POLICY_DEADLINE 6

/* The kernel admits a deadline task only if it may run on every CPU. */
static int take_a_deadline(void)
{
	struct {
		int size, policy;
		s64 flags_and_priorities[2], runtime_ns, deadline_ns, period_ns;
	} attr = { sizeof(attr), POLICY_DEADLINE, { 0, 0 }, MSEC, 2 * MSEC, 2 * MSEC };

	return syscall(NR_SCHED_SETATTR, 0, &attr, 0);
}

static void deadline_waker(void)
{
	if (take_a_deadline())
		set_policy(SCHED_FIFO, 1);
	waker();
}

/* Where there is no such policy, or on several CPUs, this equals the test above. */
static void deadline(void)
{
	provoke("realtime", deadline_waker, victim);
}

static void yield_forever(void)
{
	for (;;)
		sched_yield();
}

static void yielder(void)
{
	struct rusage usage;

	do {
		sched_yield();
		must(getrusage(RUSAGE_SELF, &usage));
	} while (usage.ru_nivcsw < 10 * PREEMPTIONS);
}

static void yield(void)
{
	provoke("yield", yield_forever, yielder);
}

/* The task that is moved must be running: a sleeper needs no help to move. */
static volatile int *progress;

static void counting_hog(void)
{
	for (;;)
		++*progress;
}

static void migration(void)
{
	pid_t pid;
	int i;

	if (nr_cpus() < 3)
		skip("needs three CPUs");
	progress = shared_alloc(sizeof(*progress));
	pid = rival(counting_hog);
	pin(0, 0);
	for (i = 0; i < PREEMPTIONS; i++) {
		int seen;

		pin(pid, 1 + i % 2);
		seen = *progress;
		while (*progress == seen)
			sleep_ns(MSEC);
	}
	kill(pid, SIGKILL);
	await_exit(pid);
	check_cause(pid, "migration", "culprit_kind", "kthread");
}

static void throttled_victim(void)
{
	quota_join();
	victim();
}

static void throttle(void)
{
	pid_t pid;

	quota_create(2000, 10000);
	pin(0, nr_cpus() - 1);
	pid = suffer(throttled_victim);
	check_cause(pid, "throttle", "culprit_kind", "-");
	quota_remove();
}

static void meek_hog(void)
{
	set_policy(SCHED_IDLE, 0);
	hog();
}

static void long_suffering_victim(void)
{
	set_policy(SCHED_IDLE, 0);
	spin_until_preempted(80);
}

/* The waker takes the CPU from the victim, but it is the hog that keeps it. */
static void the_hog_comes_first(void)
{
	pid_t brief = rival(waker), greedy = rival(meek_hog);
	pid_t pid = suffer(long_suffering_victim);
	struct table *blame;

	kill(greedy, SIGKILL);
	blame = table_read("preemptions pid=%d", pid);
	check_min(table_sum(blame, "count", "culprit_pid=%d", brief),
		  table_sum(blame, "count", "culprit_pid=%d", greedy) + 1);
	check_min(table_sum(blame, "wait_ns", "culprit_pid=%d", greedy),
		  table_sum(blame, "wait_ns", ALL) * 3 / 4);
}

static void hog_at_nice_5(void)
{
	must(setpriority(PRIO_PROCESS, 0, 5));
	hog();
}

static void work_among_hogs(void)
{
	park();
	burn(400 * MSEC);
}

static s64 run_ns(pid_t pid)
{
	return file_field(0, "/proc/%d/schedstat", pid);
}

/* Each wait has several culprits, and the scheduler knows how long each has run. */
static void culprits_share_a_wait(void)
{
	pid_t hogs[] = { rival(hog), rival(hog), rival(hog_at_nice_5) };
	struct worker worker = worker_run(work_among_hogs);
	s64 ran[ARRAY_SIZE(hogs)], all_ran = 0;
	struct table *blame;
	size_t i;

	pin(0, 0);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		ran[i] = -run_ns(hogs[i]);
	worker_resume(&worker);
	worker_await(&worker);
	for (i = 0; i < ARRAY_SIZE(hogs); i++) {
		ran[i] += run_ns(hogs[i]);
		all_ran += ran[i];
	}
	worker_finish(&worker);
	await_exit(worker.pid);

	blame = table_read("preemptions pid=%d", worker.pid);
	check_near(table_sum(blame, "wait_ns", ALL), all_ran, 5);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		check_near(table_sum(blame, "wait_ns", "culprit_pid=%d", hogs[i]), ran[i], 10);
}

static void take_turns(s64 turn_ns)
{
	set_policy(SCHED_FIFO, 1);
	park();
	for (;;) {
		burn(turn_ns);
		sched_yield();
	}
}

static void take_short_turns(void)
{
	take_turns(MSEC);
}

static void take_long_turns(void)
{
	take_turns(3 * MSEC);
}

/* It gets its turn only once it is moved, and then looks back at a CPU that is still busy. */
static void culprits_on_another_cpu(void)
{
	struct worker victim, hogs[2];
	s64 ran[ARRAY_SIZE(hogs)];
	struct table *blame;
	size_t i;

	if (nr_cpus() < 2)
		skip("needs two CPUs");
	pin(0, nr_cpus() - 1);
	victim = worker_run(park);
	hogs[0] = worker_run(take_short_turns);
	hogs[1] = worker_run(take_long_turns);
	pin(0, 0);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		worker_resume(&hogs[i]);
	sleep_ns(20 * MSEC);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		ran[i] = -run_ns(hogs[i].pid);
	worker_resume(&victim);
	sleep_ns(300 * MSEC);
	pin(victim.pid, 0);
	worker_await(&victim);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		ran[i] += run_ns(hogs[i].pid);
	worker_finish(&victim);
	await_exit(victim.pid);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		kill(hogs[i].pid, SIGKILL);

	blame = table_read("preemptions pid=%d", victim.pid);
	for (i = 0; i < ARRAY_SIZE(hogs); i++)
		check_near(table_sum(blame, "wait_ns", "culprit_pid=%d", hogs[i].pid), ran[i], 10);
}

const struct test causes_tests[] = {
	TEST(timeslice, 0),
	TEST(wakeup, TIMED),
	TEST(realtime, 0),
	TEST(deadline, 0),
	TEST(yield, 0),
	TEST(migration, 0),
	TEST(throttle, 0),
	TEST(the_hog_comes_first, TIMED),
	TEST(culprits_share_a_wait, TIMED),
	TEST(culprits_on_another_cpu, TIMED),
	END_OF_TESTS
};
