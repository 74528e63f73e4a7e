// SPDX-License-Identifier: GPL-2.0
/* Clocks that disagree, shared interrupt lines and softirqs, which rig/rig.c provides. */
#include <stdarg.h>
#include <sys/io.h>
#include <sys/timex.h>

#include "selftests.h"

#define SKEW	(5 * SEC)
#define LAPS	4
#define SPIN	(60 * MSEC)
#define NAP	(40 * MSEC)

/* By CLOCK_MONOTONIC. */
static struct {
	s64 spun, slept;
} *truth;

/* The number that begins the line with @word, in /proc/kallsyms or the like. */
static unsigned long line_number(const char *path, const char *word, int base)
{
	FILE *file = fopen(path, "r");
	char line[512];

	while (file && fgets(line, sizeof(line), file)) {
		if (strstr(line, word)) {
			fclose(file);
			return strtoul(line, NULL, base);
		}
	}
	fail("no%s in %s", word, path);
}

#define address_of(symbol) line_number("/proc/kallsyms", " " symbol "\n", 16)

static void PRINTF(1, 2) rig(const char *format, ...)
{
	const char *taskwhy = module_path;
	char parameters[128];
	va_list args;

	va_start(args, format);
	vsnprintf(parameters, sizeof(parameters), format, args);
	va_end(args);
	syscall(SYS_delete_module, "rig", O_NONBLOCK);
	module_path = rig_file("rig.ko");
	must(module_load(parameters));
	module_path = taskwhy;
}

/* As on an Intel server: local_clock() is each CPU's own TSC. */
static void trust_the_tsc(void)
{
	pin(0, 0);
	rig("flag=%#lx", address_of("sched_clock_stable"));
}

static void step_second_cpu(s64 ns)
{
	rig("variable=%#lx cpu=1 add=%lld", address_of("per_cpu__cyc2ns_offset"), ns);
}

/* Each nap begins on one CPU, and so does each spin that ends on the other. */
static void run_laps(void)
{
	s64 start, middle;
	int lap;

	park();
	for (lap = 1; lap <= LAPS; lap++) {
		start = clock_ns(CLOCK_MONOTONIC);
		pin(0, lap % 2);
		while ((middle = clock_ns(CLOCK_MONOTONIC)) < start + SPIN)
			spin(10000);
		sleep_ns(NAP);
		truth->spun += middle - start;
		truth->slept += clock_ns(CLOCK_MONOTONIC) - middle;
	}
}

static void check_laps(s64 step)
{
	s64 start = clock_ns(CLOCK_MONOTONIC), end;
	const struct row *task;
	struct worker worker;

	truth = shared_alloc(sizeof(*truth));
	worker = worker_run(run_laps);
	if (step)
		step_second_cpu(step);
	worker_resume(&worker);
	worker_await(&worker);
	task = table_row(table_read("tasks pid=%d", worker.pid), "tid=%d", worker.pid);
	end = clock_ns(CLOCK_MONOTONIC);

	check_near(number(task, "wall_ns"), end - start, 2);
	check_near(on_cpu_ns(task) + number(task, "runqueue_ns"), truth->spun, 2);
	check_near(table_sum(table_read("syscalls pid=%d", worker.pid), "blocked_ns",
			     "call=nanosleep"), truth->slept, 2);
}

/* The module's first reading of the second CPU's clock finds it standing still. */
static void a_late_tick_is_no_step(void)
{
	pin(0, 0);
	rig("cpu=1 late=500");
	sleep_ns(200 * MSEC);
	must(module_load(""));
	check_laps(0);
	check_equal(status_number("clock_steps"), 0);
}

static void one_clock_is_ahead(void)
{
	trust_the_tsc();
	step_second_cpu(SKEW);
	must(module_load(""));
	check_laps(0);
	step_second_cpu(-SKEW);
	check_range(status_number("clock_steps"), 1, 2);
}

static void a_clock_steps_both_ways(void)
{
	trust_the_tsc();
	must(module_load(""));
	check_laps(0);
	check_equal(status_number("clock_steps"), 0);
	check_laps(SKEW);
	check_equal(status_number("clock_steps"), 1);
	check_laps(-SKEW);
	check_equal(status_number("clock_steps"), 2);
}

/* It is too small to be told from a stall, until the worker thread measures it. */
static void a_small_step_is_mended(void)
{
	trust_the_tsc();
	must(module_load(""));
	step_second_cpu(100 * MSEC);
	sleep_ns(SEC);
	check_laps(0);
	check_equal(status_number("clock_steps"), 1);
	step_second_cpu(-100 * MSEC);
}

static s64 status_value(const struct table *status, const char *name)
{
	return number(table_row(status, "name=%s", name), "value");
}

/* Under --icount the TSC's period is 1024/1024 ns, so this adds 0.2%. */
static void change_scale(int add)
{
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++)
		rig("variable=%#lx cpu=%d add=%d", address_of("per_cpu__cyc2ns"), cpu, add);
}

static void a_wrong_scale_can_be_corrected(void)
{
	const s64 length = 25 * SEC;
	struct table *status;
	s64 since_load, start;

	trust_the_tsc();
	change_scale(2);
	must(module_load(""));
	start = clock_ns(CLOCK_MONOTONIC);
	since_load = status_number("since_load_ns");
	sleep_ns(length);
	status = table_read("status");
	check_range(status_value(status, "since_load_ns") - since_load, length,
		    clock_ns(CLOCK_MONOTONIC) - start);
	check_range(status_value(status, "now_ns") - status_value(status, "loaded_ns") -
		    status_value(status, "since_load_ns"), length / 600, length / 400);
	check_equal(status_value(status, "clock_steps"), 0);
}

static void set_tick(long microseconds)
{
	struct timex request = { .modes = ADJ_TICK, .tick = microseconds };

	must(adjtimex(&request));
}

/* As fast as chrony slews, until the CPUs' clocks have been compared again. */
static void slewing_is_no_step(void)
{
	trust_the_tsc();
	must(module_load(""));
	set_tick(10833);
	sleep_ns(11 * SEC);
	set_tick(10000);
	check_equal(status_number("clock_steps"), 0);
}

/* Have the keyboard's controller report that the shift key was let go. */
static void raise_keyboard_interrupt(void)
{
	must(ioperm(0x60, 5, 1));
	outb(0xd2, 0x64);
	outb(0xb6, 0x60);
}

static void handlers_of_a_shared_line(void)
{
	const int keys = 5;
	struct table *rows;
	int i;

	/* After a boot, the kernel goes on asking the controller for a mouse. */
	sleep_ns(5 * SEC);
	rig("irq=%lu", line_number("/proc/interrupts", " i8042", 10));
	must(module_load(""));
	/* An idle CPU's interrupts are nobody's. */
	for (i = 0; i < nr_cpus(); i++)
		pin(spawn(hog), i);
	for (i = 0; i < keys; i++) {
		sleep_ns(20 * MSEC);
		raise_keyboard_interrupt();
	}
	sleep_ns(20 * MSEC);
	rows = table_read("interrupts");
	check_equal(table_sum(rows, "count", "name=i8042"), keys);
	check_equal(table_sum(rows, "count", "name=bystander"), keys);
}

static int tasklet_us;

static void run_tasklets(void)
{
	rig("tasklets=%lld tasklet_us=%d", 500 * MSEC / (tasklet_us * USEC), tasklet_us);
}

/* The rig has timed the tasklets and the work between them by CLOCK_MONOTONIC. */
static void check_tasklets(int us)
{
	const struct row *task, *row;
	s64 inside, between;
	pid_t pid;

	tasklet_us = us;
	pid = worker_run(run_tasklets).pid;
	inside = file_field(0, "/sys/module/rig/parameters/inside_ns");
	between = file_field(0, "/sys/module/rig/parameters/between_ns");
	task = table_row(table_read("tasks pid=%d", pid), "tid=%d", pid);
	row = table_row(table_read("interrupts pid=%d", pid), "name=tasklet");

	check_equal(number(row, "count"), 500 * MSEC / (us * USEC));
	check_near(number(row, "cpu_ns"), inside, 1);
	check_near(number(task, "softirq_ns"), inside, 1);
	check_near(number(task, "user_ns") + number(task, "syscall_ns"), between, 2);
	check_min(table_sum(table_read("samples pid=%d", pid), "cpu_ns", "state=softirq"),
		  inside / 2);
	check_ledger(table_read("tasks"));
}

/* Most of the short ones meet no other event. Each long one meets the sampler. */
static void softirqs_take_their_own_time(void)
{
	static const char * const modes[] = { "syscalls=1", "syscalls=auto" };
	size_t i;

	pin(0, 0);
	for (i = 0; i < ARRAY_SIZE(modes); i++) {
		must(module_load(modes[i]));
		check_tasklets(200);
		check_tasklets(25000);
		must(module_unload());
	}
}

const struct test hardware_tests[] = {
	TEST(softirqs_take_their_own_time, RIGGED | TIMED | UNLOADED),
	TEST(handlers_of_a_shared_line, RIGGED | UNLOADED),
	/* The tests after this one leave the TSC trusted. */
	TEST(a_late_tick_is_no_step, RIGGED | TIMED | UNLOADED),
	TEST(one_clock_is_ahead, RIGGED | TIMED | UNLOADED),
	TEST(a_clock_steps_both_ways, RIGGED | TIMED | UNLOADED),
	TEST(a_small_step_is_mended, RIGGED | TIMED | UNLOADED),
	TEST(a_wrong_scale_can_be_corrected, RIGGED | TIMED | UNLOADED),
	TEST(slewing_is_no_step, RIGGED | TIMED | UNLOADED),
	END_OF_TESTS
};
