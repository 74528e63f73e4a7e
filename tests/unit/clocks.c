// SPDX-License-Identifier: GPL-2.0
/* Choosing a part of a recording, and dating its stalls, whatever the clocks did. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/recorder.h"
#include "node.h"
#include "unit.h"

#define HOUR		3600
#define FILLER_ROWS	50

struct clock_step {
	int after, seconds;
};

static void add_table(struct snapshot *snapshot, const char *name, char *text)
{
	struct strbuf buffer = STRBUF_INIT;
	struct error error;

	strbuf_puts(&buffer, text);
	free(text);
	snapshot_add(snapshot, table_parse(name, &buffer, 1, &error));
}

/*
 * Writes the file "clock", with a snapshot each second from 03:00:00 on. A
 * thread has then run for the square of the second in ns, so that a window's
 * user time tells both of its ends.
 */
static void record(int count, const struct clock_step *step, int filler_rows)
{
	struct error error;
	struct recorder *recorder = recorder_open("clock", FORMAT_PLAIN, 0, &error);
	uint64_t wall_ns = NODE_START_NS, seed = 1;

	for (int second = 0; second < count; second++, wall_ns += NSEC_PER_SEC) {
		struct snapshot *snapshot = snapshot_new();
		struct table *filler = table_new("filler", "number");

		if (step->seconds && step->after < second)
			wall_ns += step++->seconds * NSEC_PER_SEC;
		add_table(snapshot, "status",
			  xasprintf("name value\nnow_ns %d000000000\nrealtime_ns %" PRIu64 "\n",
				    second + 1, wall_ns));
		add_table(snapshot, "tasks",
			  xasprintf("serial into kind pid state age_ns user_ns runqueue_ns blocked_ns comm\n"
				    "1 0 process 9 - 0 0 0 0 job\n2 1 thread 9 user 0 %d 0 0 job\n",
				    second * second));
		for (int row = 0; row < filler_rows; row++)
			table_put_u64(filler, random_below(&seed, 1 << 30));
		snapshot_add(snapshot, filler);
		expect(!recorder_add(recorder, snapshot, &error));
		snapshot_put(snapshot);
	}
	recorder_close(recorder, &error);
}

static void expect_part(const char *path, const char *from, const char *to,
			int first, int last)
{
	struct selection selection = { .from = from, .to = to };
	struct error error;
	struct window *window = window_of_file(path, &selection, &error);

	if (!expect(window) ||
	    !expect_u64(window->total.ledger.ns[STATE_USER], last * last - first * first))
		printf("# %s from %s to %s %s\n", path, from ?: "-", to ?: "-",
		       window ? "" : error.text);
	window_free(window);
}

static void expect_refused(const char *from, const char *why)
{
	struct error error;

	window_free(window_of_file("clock", &(struct selection){ .from = from }, &error));
	expect_within(error.text, why);
}

/* 03:00:00 to 03:00:04, 04:00:05 to 04:00:08, and 02:00:09 to 02:00:12 */
static const struct clock_step forth_and_back[] = {
	{ 4, HOUR }, { 8, -2 * HOUR }, { 0, 0 }
};

TEST(a_stepped_clock_gives_the_right_part)
{
	static const char *const paths[] = { "clock", "plain", "repacked" };

	record(13, forth_and_back, 0);
	expect(!system("zcat <clock >plain && gzip <plain >repacked"));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		expect_part(paths[i], "-5s", NULL, 7, 12);
		expect_part(paths[i], "+2", "+6", 2, 6);
		expect_part(paths[i], "+6", "-1s", 6, 11);
		expect_part(paths[i], "03:00:01", "04:00:07", 1, 7);
		expect_part(paths[i], "04:00:06", "02:00:10", 6, 10);
		expect_part(paths[i], "2026-12-25 02:00:10", NULL, 10, 12);
		expect_part(paths[i], "01:00", "05:00", 0, 12);
	}
}

TEST(a_pipe_is_read_once_across_a_step)
{
	FILE *pipe;
	char *path;

	record(13, forth_and_back, 0);
	pipe = popen("cat clock", "r");
	path = xasprintf("/dev/fd/%d", fileno(pipe));
	expect_part(path, "2026-12-25 03:00:02", "2026-12-25 04:00:07", 2, 7);
	pclose(pipe);
	free(path);
}

TEST(steps_of_the_clock_are_counted_and_noted)
{
	struct error error;
	struct window *window;

	record(13, forth_and_back, 0);
	window = window_of_file("clock", NULL, &error);
	expect_u64(window->ns, 12 * NSEC_PER_SEC);
	expect_u64(window->repairs[REPAIR_WALL_CLOCK].count, 2);
	expect_within(vec_at(&window->notes, 0) ?: "",
		      "set forward by 3600 s just after 2026-12-25 03:00:04, and 1 more time");
	window_free(window);
	window = window_of_file("clock", &(struct selection){ .to = "+4" }, &error);
	expect_u64(window->notes.count, 0);
	window_free(window);
}

TEST(a_time_that_came_twice_is_refused)
{
	record(600, (struct clock_step []){ { 300, -60 }, { 0, 0 } }, 0);
	expect_refused("03:04:30", "twice; give +270 for the first or +330 for the second");
	expect_part("clock", "03:03", "03:06", 180, 420);
	expect_refused("03:20", "the recording ends at 2026-12-25 03:08:59");
}

/* A reader that went through the file would stop at the damage. */
TEST(what_lies_outside_the_part_is_not_read)
{
	struct error error;
	off_t size;
	int fd;

	record(600, (struct clock_step []){ { 0, 0 } }, FILLER_ROWS);
	fd = open("clock", O_WRONLY);
	size = lseek(fd, 0, SEEK_END);
	expect(pwrite(fd, "damage", 6, size / 10) == 6);
	close(fd);
	expect(!window_of_file("clock", NULL, &error));
	expect_part("clock", "03:05", "03:05:10", 300, 310);
	expect_part("clock", "-5s", NULL, 594, 599);
}

#define STATUS(now, wall) "name value\nloaded_ns 0\nnow_ns " #now "000000\n" \
			  "realtime_ns " #wall "000000\n"
#define TASKS "serial into kind pid state age_ns user_ns runqueue_ns blocked_ns comm\n" \
	      "1 0 process 9 - 0 0 0 0 job\n"
/* By a clock that is 0.15% fast, it is 3605.4 s old an hour after it began. */
#define HUNG(age) "2 1 thread 9 blocked " #age "000000 0 0 0 job\n" \
		  "serial open blocked_ns\n2 1 " #age "000000\n"

static void expect_start(const char *text, uint64_t ms)
{
	struct window *window = window_of_text(text);
	const struct stall *stall = vec_at(&window->waiting, 0);

	if (expect(stall))
		expect_u64((stall->start_ns + NSEC_PER_MSEC / 2) / NSEC_PER_MSEC, ms);
	window_free(window);
}

TEST(an_old_stall_is_dated_by_the_true_scale)
{
	expect_start(STATUS(4006000, 9000000) "since_load_ns 4000000000000\n"
		     TASKS HUNG(3605400), 5400000);
	expect_start(STATUS(3995985, 8990000) TASKS HUNG(3595385)
		     STATUS(4006000, 9000000) TASKS HUNG(3605400), 5400000);
}
