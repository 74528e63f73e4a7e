// SPDX-License-Identifier: GPL-2.0
/* perf and ftrace share the module's tracepoints, and nobody loses an event. */
#include <linux/perf_event.h>

#include "stress.h"

#define TRACING	"/sys/kernel/debug/tracing"
#define CALLS	200

static const char * const events[] = {
	"sys_enter", "sys_exit", "sched_switch", "sched_wakeup", "sched_wakeup_new",
	"irq_handler_entry", "irq_handler_exit", "softirq_entry", "softirq_exit",
};

static struct worker subject;
static int counters[ARRAY_SIZE(events) + 1];

static const char *event_file(const char *event, const char *file)
{
	static const char * const systems[] = {
		"raw_syscalls", "syscalls", "sched", "irq"
	};
	static char path[128];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(systems); i++) {
		snprintf(path, sizeof(path), TRACING "/events/%s/%s/%s", systems[i],
			 event, file);
		if (!access(path, F_OK))
			return path;
	}
	fail("no event %s", event);
}

static int open_counter(int type, s64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = PERF_ATTR_SIZE_VER0,
		.config = config,
	};

	return must(syscall(SYS_perf_event_open, &attr, subject.pid, -1, -1, 0));
}

static void start_tracers(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(events); i++) {
		must(write_file(event_file(events[i], "enable"), "1"));
		counters[i] = open_counter(PERF_TYPE_TRACEPOINT,
					   file_field(0, "%s", event_file(events[i], "id")));
	}
	counters[i] = open_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

static void stop_tracers(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(events); i++)
		must(write_file(event_file(events[i], "enable"), "0"));
	for (i = 0; i < ARRAY_SIZE(counters); i++)
		close(counters[i]);
}

/* Each round is these calls, and the write and the read of park(). */
static void rounds_of_calls(void)
{
	for (;;) {
		park();
		make_calls(SYS_getppid, CALLS);
	}
}

static s64 seen_by_perf(void)
{
	s64 count;

	must(read(counters[0], &count, sizeof(count)));
	return count;
}

static s64 seen_by_module(void)
{
	return table_sum(table_read("syscalls pid=%d", subject.pid), "count", ALL);
}

static int seen_by_ftrace(void)
{
	FILE *trace = fdopen(must(open(TRACING "/trace", O_RDONLY)), "r");
	char line[512];
	int count = 0;

	while (fgets(line, sizeof(line), trace))
		count += !!strstr(line, "sys_enter: NR 110 ");
	fclose(trace);
	return count;
}

static void check_round(bool traced)
{
	bool timed = module_loaded() && status_number("syscalls");
	s64 perf = traced ? seen_by_perf() : 0;
	s64 module = module_loaded() ? seen_by_module() : 0;

	close(must(open(TRACING "/trace", O_WRONLY | O_TRUNC)));
	must(write_file(TRACING "/tracing_on", "1"));
	worker_resume(&subject);
	worker_await(&subject);
	must(write_file(TRACING "/tracing_on", "0"));
	if (traced) {
		check_equal(seen_by_perf() - perf, CALLS + 2);
		check_equal(seen_by_ftrace(), CALLS);
	}
	if (module_loaded()) {
		check_equal(seen_by_module() - module, timed ? CALLS + 2 : 0);
		check_ledger(table_read("tasks"));
	}
}

static void in_every_order(void)
{
	int rounds = amount(1, 10);

	subject = worker_run(rounds_of_calls);
	while (rounds--) {
		start_tracers();
		must(module_load(""));
		check_round(true);
		stop_tracers();
		check_round(false);
		start_tracers();
		check_round(true);
		unload();
		check_round(true);
		stop_tracers();
	}
	must(write_file(TRACING "/tracing_on", "1"));
}

static void beside_switches(void)
{
	int rounds = amount(1, 10), lease;

	must(module_load("syscalls=auto"));
	subject = worker_run(rounds_of_calls);
	lease = lease_open(0);
	while (rounds--) {
		start_tracers();
		check_round(true);
		must(lease_renew(lease, 1000));
		check_round(true);
		stop_tracers();
		check_round(false);
		start_tracers();
		must(lease_renew(lease, 0));
		check_round(true);
		stop_tracers();
	}
	must(write_file(TRACING "/tracing_on", "1"));
}

const struct test tracers_tests[] = {
	TEST(in_every_order),
	TEST(beside_switches),
	END_OF_TESTS
};
