// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ustack/java.h"
#include "ustack/names.h"
#include "ustack/sampler.h"
#include "ustack/sleepers.h"
#include "ustack/tally.h"
#include "util/clock.h"

/* The mean time between two rounds; it varies, so as not to keep step with a program. */
#define ROUND_NS	(10 * NSEC_PER_MSEC)
/* Rounds become rarer once they have used this much, and then take a fiftieth of a CPU. */
#define CREDIT_NS	(100 * NSEC_PER_MSEC)
#define COST_RATIO	50
/* A round is cut into pieces of this length, so that the rings do not fill meanwhile. */
#define PIECE_NS	(2 * NSEC_PER_MSEC)
/* A long sleep is looked at after each further eighth of its length, within this. */
#define REST_RATIO	8
#define MAX_REST_NS	NSEC_PER_SEC
/*
 * A thread that runs between any two looks costs the most, and a look cannot tell when
 * its sleeps begin or end. It gets a rest too, by how long that has gone on.
 */
#define BUSY_REST_RATIO	16
#define MAX_BUSY_REST_NS (100 * NSEC_PER_MSEC)

#define LEAST_COPY	(8 << 10)
#define MOST_COPY	(512 << 10)
#define MAX_OPEN_FILES	512
#define LINE_BYTES	256

enum { FILE_SYSCALL, FILE_SCHEDSTAT, FILE_WCHAN, FILE_STAT, NR_FILES };

struct sleeper {
	struct target *target;		/* NULL once it has exited */
	int tid;
	int files[NR_FILES];		/* -1 unless kept open */
	bool is_first_look;
	bool is_new_to_jvm;		/* its JVM's next list of threads may give a better stack */
	size_t copy_size;
	uint64_t tallied_ns, due_ns, still_since_ns, busy_since_ns;

	/* As of the last look. The stack is NULL unless it slept. */
	uint64_t sleep_key;
	unsigned int generation;
	struct node *stack;
	const char *call;
	char *wchan, *object;
};

static struct {
	struct vec all;
	struct map by_tid;
	size_t next, nr_open_files, nr_exited;
	uint64_t round_ns, jitter_ns;	/* when the next may begin, and how much later it does */
	uint64_t first_due_ns;		/* of the threads that the latest round came to */
	uint64_t paid_ns;		/* the looks so far take up the time until then */
	uint64_t nr_refused;
} sleepers;

/* A line of /proc/PID/task/TID/syscall. */
struct entry {
	long number;			/* -1 outside a call, as in a page fault */
	uint64_t argument, sp, pc;
};

static void close_files(struct sleeper *sleeper)
{
	for (int i = 0; i < NR_FILES; i++) {
		if (sleeper->files[i] < 0)
			continue;
		close(sleeper->files[i]);
		sleeper->files[i] = -1;
		sleepers.nr_open_files--;
	}
}

/* Leaves @line empty on failure. The file stays open, if there is room. */
static bool read_line(struct sleeper *sleeper, int file, char *line, size_t size)
{
	static const char *const names[NR_FILES] = { "syscall", "schedstat", "wchan", "stat" };
	int *kept = &sleeper->files[file], fd = *kept, failure;
	ssize_t length;

	if (fd < 0) {
		snprintf(line, size, "/proc/%d/task/%d/%s", sleeper->target->pid, sleeper->tid,
			 names[file]);
		fd = open(line, O_RDONLY);
	}
	length = fd < 0 ? -1 : pread(fd, line, size - 1, 0);
	failure = errno;
	line[length > 0 ? length : 0] = '\0';
	if (*kept < 0 && fd >= 0 && sleepers.nr_open_files < MAX_OPEN_FILES) {
		*kept = fd;
		sleepers.nr_open_files++;
	} else if (fd >= 0 && *kept < 0) {
		close(fd);
	}
	errno = failure;
	return length >= 0;
}

static bool read_entry(struct sleeper *sleeper, char line[LINE_BYTES])
{
	return read_line(sleeper, FILE_SYSCALL, line, LINE_BYTES);
}

/* A number that changes whenever the thread runs; 0 if the kernel keeps none. */
static uint64_t read_runs(struct sleeper *sleeper)
{
	char line[LINE_BYTES];

	read_line(sleeper, FILE_SCHEDSTAT, line, sizeof(line));
	return *line && !streq(line, "0 0 0\n") ? hash_text(0, line) : 0;
}

/* "running", "-1 SP PC", or "NUMBER", six arguments, "SP PC". */
static bool parse_entry(const char *line, struct entry *entry)
{
	char *rest;

	entry->number = strtol(line, &rest, 10);
	entry->pc = 0;
	for (int i = 0; rest != line && *rest == ' ' && i < 8; i++) {
		entry->sp = entry->pc;
		entry->pc = strtoull(rest, &rest, 16);
		if (!i)
			entry->argument = entry->pc;
	}
	return entry->pc;
}

/*
 * Before Linux 4.1 a call's fast path keeps sp apart from the other registers, and
 * only the field kstkesp of "stat" has it. From 4.9 on that field is 0 even where
 * the one before it is not.
 */
static uint64_t sp_in_call(struct sleeper *sleeper, uint64_t sp)
{
	static bool is_hidden;
	const char *field;
	char line[1024];

	if (is_hidden || !read_line(sleeper, FILE_STAT, line, sizeof(line)))
		return sp;
	field = strrchr(line, ')');
	for (int i = 2; field && i < 29; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return sp;
	is_hidden = starts_with(field, " 0 0 ") && !starts_with(field - 2, " 0");
	return strtoull(field, NULL, 10) ?: sp;
}

static bool takes_descriptor(const char *call)
{
	static const char *const starts[] = {
		"read", "write", "pread", "pwrite", "recv", "send", "accept", "connect", "fsync",
		"fdatasync", "flock", "fcntl", "ioctl"
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(call, starts[i]))
			return !starts_with(call, "readlink");
	return false;
}

/* What tells this wait from others in the same call: a futex's address, or a file. */
static char *object_of(const struct sleeper *sleeper, const struct entry *entry)
{
	char path[64], name[LINE_BYTES] = "";

	if (streq(sleeper->call, "futex"))
		return xasprintf("0x%" PRIx64, entry->argument);
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", sleeper->target->pid, (int)entry->argument);
	if (!takes_descriptor(sleeper->call) || readlink(path, name, sizeof(name) - 1) < 0)
		*name = '\0';
	return xstrdup(name);
}

static void copy_and_unwind(struct sleeper *sleeper, const struct entry *entry,
			    struct trace *trace)
{
	static char bytes[MOST_COPY];
	struct registers registers = { .known = 0 };
	struct stack_copy stack = { .bytes = bytes, .is_current = true };

	stack.address = entry->number < 0 ? entry->sp : sp_in_call(sleeper, entry->sp);
	register_set(&registers, X86_PC, entry->pc);
	register_set(&registers, X86_SP, stack.address);
	sleeper->is_new_to_jvm = !java_saw_thread(sleeper->target, sleeper->tid, stack.address, NULL);
	for (;; sleeper->copy_size *= 4) {
		stack.size = target_read(sleeper->target, stack.address, bytes, sleeper->copy_size);
		unwind(sleeper->target, &registers, &stack, trace);
		if (trace->whole || !trace->beyond_copy || stack.size < sleeper->copy_size ||
		    sleeper->copy_size == MOST_COPY)
			return;
	}
}

static void tally_sleep(const struct sleeper *sleeper, uint64_t count, uint64_t ns)
{
	struct sighting sighting = {
		sleeper->target, sleeper->tid, "blocked", sleeper->call, sleeper->wchan,
		sleeper->object, sleeper->stack
	};

	if (sleeper->stack && sleeper->generation == tally_generation())
		tally_add(&sighting, count, ns);
}

static void forget_sleep(struct sleeper *sleeper)
{
	free(sleeper->wchan);
	free(sleeper->object);
	sleeper->wchan = NULL;
	sleeper->object = NULL;
	sleeper->stack = NULL;
	sleeper->sleep_key = 0;
}

/*
 * A thread that ran while its stack was copied may have changed it. The copy is
 * still good if the thread is back in the same place, and every frame fits.
 */
static void take_stack(struct sleeper *sleeper, const struct entry *entry, const char *line,
		       uint64_t runs)
{
	char wchan[LINE_BYTES], again[LINE_BYTES];
	struct mapping *mapping;
	struct trace trace;

	target_identify(sleeper->target);
	read_line(sleeper, FILE_WCHAN, wchan, sizeof(wchan));
	copy_and_unwind(sleeper, entry, &trace);
	if (!trace.depth || !read_entry(sleeper, again) || !streq(line, again) ||
	    (!trace.whole && read_runs(sleeper) != runs))
		return;
	mapping = target_mapping(sleeper->target, entry->pc);
	sleeper->call = image_is_32_bit(mapping->image) ? "" : name_of_call(entry->number);
	sleeper->wchan = xstrdup(streq(wchan, "0") ? "" : wchan);
	sleeper->object = object_of(sleeper, entry);
	sleeper->stack = tally_stack(&trace);
	sleeper->generation = tally_generation();
	sleeper->sleep_key = hash_text(runs, line);
}

static void retire(struct sleeper *sleeper)
{
	forget_sleep(sleeper);
	close_files(sleeper);
	sleeper->target->nr_threads--;
	sleeper->target = NULL;
	sleepers.nr_exited++;
}

static uint64_t rest_ns(const struct sleeper *sleeper, bool still, uint64_t now_ns)
{
	if (still)
		return min_u64(MAX_REST_NS, (now_ns - sleeper->still_since_ns) / REST_RATIO);
	return min_u64(MAX_BUSY_REST_NS, (now_ns - sleeper->busy_since_ns) / BUSY_REST_RATIO);
}

/* The time between two looks goes half to what each saw. */
static void look_at(struct sleeper *sleeper, uint64_t now_ns)
{
	uint64_t ns = sub_u64(now_ns, sleeper->tallied_ns), runs = 0;
	uint64_t earlier_ns = sleeper->is_first_look ? 0 : ns / 2;
	char line[LINE_BYTES];
	struct entry entry;
	bool asleep, still, relisted;

	sampler_at_process(sleeper->target->pid);
	tally_sleep(sleeper, 0, earlier_ns);
	if (!read_entry(sleeper, line)) {
		if (errno == ENOENT || errno == ESRCH) {
			retire(sleeper);
			return;
		}
		sleepers.nr_refused += sleeper->is_first_look;
		sleeper->due_ns = now_ns + MAX_REST_NS;
	}
	asleep = parse_entry(line, &entry);
	if (asleep)
		runs = read_runs(sleeper);
	still = runs && sleeper->sleep_key == hash_text(runs, line);
	if (!still)
		sleeper->still_since_ns = now_ns;
	relisted = java_listed_ns(sleeper->target) > sleeper->still_since_ns;
	if (!still || sleeper->generation != tally_generation() || (sleeper->is_new_to_jvm && relisted)) {
		forget_sleep(sleeper);
		if (asleep)
			take_stack(sleeper, &entry, line, runs);
		sleeper->is_new_to_jvm &= !relisted;
		tally_lose(asleep && !sleeper->stack);
	}
	tally_sleep(sleeper, 1, ns - earlier_ns);
	sleeper->tallied_ns = now_ns;
	sleeper->is_first_look = false;
	if (still)
		sleeper->busy_since_ns = now_ns;
	sleeper->due_ns = max_u64(sleeper->due_ns, now_ns + rest_ns(sleeper, still, now_ns));
	/* Half of the room is for threads that are looked at often. A refusal may not last. */
	if (sleeper->due_ns > now_ns + MAX_BUSY_REST_NS &&
	    (!still || sleepers.nr_open_files > MAX_OPEN_FILES / 2))
		close_files(sleeper);
}

bool sleepers_add(struct target *target, int tid, bool newborn)
{
	struct sleeper *sleeper = map_get(&sleepers.by_tid, tid);

	if (sleeper && sleeper->target == target)
		return false;
	sleepers_remove(tid);
	sleeper = vec_push(&sleepers.all, xzalloc(sizeof(*sleeper)));
	sleeper->target = target;
	sleeper->tid = tid;
	memset(sleeper->files, -1, sizeof(sleeper->files));
	sleeper->is_first_look = !newborn;
	sleeper->copy_size = LEAST_COPY;
	sleeper->tallied_ns = clock_ns(CLOCK_MONOTONIC);
	sleeper->busy_since_ns = sleeper->tallied_ns;
	sleepers.first_due_ns = 0;
	target->nr_threads++;
	map_put(&sleepers.by_tid, tid, sleeper);
	return true;
}

void sleepers_remove(int tid)
{
	struct sleeper *sleeper = map_get(&sleepers.by_tid, tid);

	if (!sleeper || !sleeper->target)
		return;
	tally_sleep(sleeper, 0, sub_u64(clock_ns(CLOCK_MONOTONIC), sleeper->tallied_ns) / 2);
	retire(sleeper);
}

static void drop_exited(void)
{
	struct sleeper *sleeper;
	size_t kept = 0;

	if (sleepers.nr_exited <= sleepers.all.count / 4)
		return;
	map_release(&sleepers.by_tid);
	vec_for_each(sleeper, &sleepers.all) {
		if (sleeper->target)
			sleepers.all.items[kept++] = map_put(&sleepers.by_tid, sleeper->tid, sleeper);
		else
			free(sleeper);
	}
	sleepers.all.count = kept;
	sleepers.nr_exited = 0;
}

/* There is none while every thread rests. */
static uint64_t next_round_ns(void)
{
	return max_u64(sleepers.round_ns, sleepers.first_due_ns) + sleepers.jitter_ns;
}

/* The first look at a thread is not charged for: a hung one must not wait for its turn. */
uint64_t sleepers_look(void)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), now_ns = start_ns, before_ns;
	bool is_charged = true;
	struct sleeper *sleeper;

	if (!sleepers.next) {
		if (start_ns < next_round_ns())
			return next_round_ns();
		sleepers.first_due_ns = start_ns + MAX_REST_NS;
	}
	before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	while (now_ns < start_ns + PIECE_NS && (sleeper = vec_at(&sleepers.all, sleepers.next))) {
		sleepers.next++;
		if (!sleeper->target || !sleeper->target->sampled)
			continue;
		if (now_ns >= sleeper->due_ns) {
			is_charged &= !sleeper->is_first_look;
			look_at(sleeper, now_ns);
			now_ns = clock_ns(CLOCK_MONOTONIC);
		}
		sleepers.first_due_ns = min_u64(sleepers.first_due_ns, sleeper->due_ns);
	}
	sleepers.paid_ns = max_u64(sleepers.paid_ns, start_ns);
	if (is_charged)
		sleepers.paid_ns += COST_RATIO * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
	if (sleepers.next < sleepers.all.count)
		return now_ns;
	sleepers.next = 0;
	drop_exited();
	sleepers.jitter_ns = random() % ROUND_NS;
	sleepers.round_ns = max_u64(now_ns, sub_u64(sleepers.paid_ns, COST_RATIO * CREDIT_NS)) +
			    ROUND_NS / 2;
	return next_round_ns();
}

void sleepers_settle(struct table *status)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct sleeper *sleeper;

	vec_for_each(sleeper, &sleepers.all) {
		if (!sleeper->target || sleeper->is_first_look)
			continue;
		tally_sleep(sleeper, 0, sub_u64(now_ns, sleeper->tallied_ns));
		sleeper->tallied_ns = now_ns;
	}
	table_set_u64(status, "unreadable", sleepers.nr_refused);
}
