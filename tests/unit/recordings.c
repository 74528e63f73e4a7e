// SPDX-License-Identifier: GPL-2.0
/* Recordings, whole and damaged, and tables as people save them. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/recorder.h"
#include "node.h"
#include "unit.h"

#define SNAPSHOTS 5

/* After each snapshot: the file's size, the clock, and all threads' time. */
struct marks {
	uint64_t bytes[SNAPSHOTS], now_ns[SNAPSHOTS], wall_ns[SNAPSHOTS];
};

static uint64_t size_of(const char *path)
{
	struct stat file;

	return stat(path, &file) ? 0 : file.st_size;
}

static void record_node(struct recorder *recorder, struct node *node)
{
	struct snapshot *snapshot;
	struct error error;

	node_run(node, 100);
	snapshot = node_snapshot(node);
	if (recorder_add(recorder, snapshot, &error))
		die("%s", error.text);
	snapshot_put(snapshot);
}

/* Writes the file "whole", and leaves its bytes in @bytes. */
static struct marks record(struct strbuf *bytes)
{
	struct node node = { .seed = 5, .folds = true };
	struct error error;
	struct recorder *recorder = recorder_open("whole", FORMAT_PLAIN, 0, &error);
	struct marks marks;
	int fd;

	for (int i = 0; i < SNAPSHOTS; i++) {
		record_node(recorder, &node);
		marks.bytes[i] = size_of("whole");
		marks.now_ns[i] = node.now_ns;
		marks.wall_ns[i] = node.truth.ledger.wall_ns;
	}
	recorder_close(recorder, &error);
	node_release(&node);
	fd = open("whole", O_RDONLY);
	strbuf_read(bytes, fd);
	close(fd);
	return marks;
}

/* The window's wall time, or 0 with the reason in @error. */
static uint64_t wall_of(const char *path, const struct selection *selection,
			struct error *error)
{
	struct window *window = window_of_file(path, selection, error);
	uint64_t ns = window ? window->total.ledger.wall_ns : 0;

	window_free(window);
	return ns;
}

/* A snapshot that lacks only its checksum may count or not. */
TEST(a_cut_recording_gives_every_whole_snapshot)
{
	struct strbuf bytes = STRBUF_INIT;
	struct marks marks = record(&bytes);
	struct error error;
	int whole = 1;

	for (size_t cut = marks.bytes[1]; cut <= bytes.length; cut += 7) {
		while (whole + 1 < SNAPSHOTS && marks.bytes[whole + 1] <= cut)
			whole++;
		if (whole + 1 < SNAPSHOTS && marks.bytes[whole + 1] < cut + 16)
			continue;
		write_bytes("cut", bytes.text, cut);
		for (int zeroes = 0; zeroes <= 4096; zeroes += 4096) {
			expect(!truncate("cut", cut + zeroes));
			if (!expect_u64(wall_of("cut", NULL, &error),
					marks.wall_ns[whole] - marks.wall_ns[0]))
				printf("# at %zu + %d: %s\n", cut, zeroes, error.text);
		}
		if (test_failed())
			break;
	}
	write_bytes("cut", bytes.text, 40);
	wall_of("cut", NULL, &error);
	expect_within(error.text, "cut short before the end of its first");
	strbuf_release(&bytes);
}

TEST(a_flipped_bit_is_never_misread)
{
	struct strbuf bytes = STRBUF_INIT;
	struct marks marks = record(&bytes);
	uint64_t good = marks.wall_ns[SNAPSHOTS - 1] - marks.wall_ns[0], ns;
	struct error error;

	for (size_t at = marks.bytes[2]; at < marks.bytes[3]; at += 5) {
		bytes.text[at] ^= 4;
		write_bytes("bad", bytes.text, bytes.length);
		bytes.text[at] ^= 4;
		ns = wall_of("bad", NULL, &error);
		if (ns)
			expect_u64(ns, good);
		else
			expect_within(error.text, "reads the 3 snapshots before that");
	}
	strbuf_release(&bytes);
}

TEST(from_and_to_choose_the_snapshots_around_them)
{
	struct strbuf bytes = STRBUF_INIT;
	struct marks marks = record(&bytes);
	char from[32], to[32];
	struct selection selection = { .from = from, .to = to };
	struct error error;

	for (int inset_ms = -20; inset_ms <= 400; inset_ms += 420) {
		sprintf(from, "+%dms", (int)((marks.now_ns[1] - marks.now_ns[0]) /
					     NSEC_PER_MSEC) + inset_ms);
		sprintf(to, "-%dms", (int)((marks.now_ns[4] - marks.now_ns[3]) /
					   NSEC_PER_MSEC) + inset_ms);
		expect_u64(wall_of("whole", &selection, &error),
			   marks.wall_ns[3] - marks.wall_ns[1]);
	}
	wall_of("whole", &(struct selection){ .from = "1h" }, &error);
	expect_within(error.text, "the recording ends at 2026-12-25 03:00");
	wall_of("whole", &(struct selection){ .to = "02:00" }, &error);
	expect_within(error.text, "begins only at 2026-12-25 03:00");
	wall_of("whole", &(struct selection){ .from = "3", .to = "2" }, &error);
	expect_within(error.text, "must come after --from");
	filter_add(&selection.filter, FILTER_PID, NULL, 99);
	wall_of("whole", &(struct selection){ .filter = selection.filter }, &error);
	filter_release(&selection.filter);
	expect_within(error.text, "no process 99");
	strbuf_release(&bytes);
}

static uint64_t size_of_parts(const char *path)
{
	uint64_t bytes = 0;

	for (int part = 0; part <= RECORDING_PARTS; part++) {
		char *name = recording_part(path, part);

		bytes += size_of(name);
		free(name);
	}
	return bytes;
}

static void rotate_within(uint64_t limit)
{
	struct node node = { .seed = 9, .folds = true };
	uint64_t wall_ns[120], now_ns[120];
	struct recorder *recorder = NULL;
	struct window *window;
	struct error error;
	size_t first = 0;

	for (size_t i = 0; i < ARRAY_SIZE(wall_ns); i++) {
		/* As a service that is restarted. */
		if (i % 59 == 0 && recorder)
			recorder_close(recorder, &error);
		if (i % 59 == 0)
			recorder = recorder_open("log", FORMAT_PLAIN, limit, &error);
		record_node(recorder, &node);
		wall_ns[i] = node.truth.ledger.wall_ns;
		now_ns[i] = NODE_START_NS + node.now_ns;
		expect(size_of_parts("log") <= limit);
	}
	recorder_close(recorder, &error);
	expect(size_of_parts("log") > limit / 2);

	window = window_of_file("log", NULL, &error);
	while (now_ns[first] != window->start_ns)
		first++;
	expect(first > 0 && first < 117);
	expect_u64(window->total.ledger.wall_ns, wall_ns[119] - wall_ns[first]);
	window_free(window);
	node_release(&node);
}

TEST(rotation_keeps_the_latest_within_the_limit)
{
	rotate_within(100000);
}

TEST(rotation_copes_with_snapshots_larger_than_a_part)
{
	rotate_within(20000);
}

TEST(old_parts_of_another_recording_are_left_out)
{
	struct strbuf bytes = STRBUF_INIT;
	struct marks marks = record(&bytes);
	struct error error;

	write_text("whole.old1", "something else\n");
	expect_u64(wall_of("whole", NULL, &error),
		   marks.wall_ns[SNAPSHOTS - 1] - marks.wall_ns[0]);
	strbuf_release(&bytes);
}

#define HEADER	"serial into kind pid state age_ns user_ns runqueue_ns blocked_ns comm"
#define ROW1	"1 0 process 9 - 0 5 0 0 job"
#define ROW2	"2 1 thread 9 user 30 7 0 0 job"
#define CLEAN	HEADER "\n" ROW1 "\n" ROW2 "\n"
#define PREFIXED(text) text HEADER "\n" text ROW1 "\n" text ROW2 "\n"
#define BANNER(node) "----------------\n" node "\n----------------\n"

TEST(tables_read_the_same_however_they_were_saved)
{
	static const char *const texts[] = {
		CLEAN,
		HEADER "\r\n" ROW1 "\r\n" ROW2 "\r\n",
		HEADER "\n" ROW1 "\n" ROW2,
		"\xef\xbb\xbf" CLEAN,
		"\n\n    " HEADER " \t\n\n\t" ROW1 "\n\t\n" ROW2 "\n\n",
		"[root@node07 ~]# cat /proc/taskwhy/tasks\n" CLEAN "[root@node07 ~]# ",
		"\033[?2004l\r\033[1;31m" HEADER "\033[m\n\xc2\xa0" ROW1 "\n" ROW2,
		"14:02 $ cat tasks\n" CLEAN "14:03 $ exit\n",
		"$ cat status tasks status\nname value\nformat 1\n" CLEAN
		"name value\nformat 1\n",
		CLEAN "serial pid of_a_later_version\n1 9 x\n",
		"taskwhy recording 1\r\n[tasks]\r\n" CLEAN "\r\n[end]\r\n",
		PREFIXED("node01: "),
		PREFIXED("10.0.0.7:  ") "pdsh@login: 10.0.0.7: ssh exited with exit code 1\n",
		"Date: 29 Dec 2026\nSubject: 5 hung jobs\n\n" PREFIXED("> ")
		"Sent: 28 December 2026\n",
		PREFIXED(">> > node01: "),
		">" HEADER "\n>\n>" ROW1 "\n>\x20\n>" ROW2,
		BANNER("node01") CLEAN,
		"n1: taskwhy recording 1\nn1: [tasks]\n" PREFIXED("n1: ") "n1: [end]\n",
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		write_text("pasted", texts[i]);
		if (!expect_u64(wall_of("pasted", NULL, &error), 42))
			printf("# text %zu: %s\n", i, error.text);
	}
	expect(!mkdir("copy", 0700));
	write_text("copy/tasks", texts[1]);
	write_text("copy/run", "17\n");
	write_text("copy/query", "");
	expect_u64(wall_of("copy", NULL, &error), 42);
}

TEST(bad_input_gets_its_cause_named)
{
	static const char *const cases[][2] = {
		{ "", "the file is empty" },
		{ "hello\n", "no header line of taskwhy's tables" },
		{ ROW1 "\n" ROW2 "\n", "no header line" },
		{ HEADER "\n\n1 0 process 9\n- 0 5 0 0 job\n", "line 3 has 4 fields" },
		{ HEADER "\n" ROW1 "\n--More--\n" ROW2 "\n", "line 4 looks like a row" },
		{ HEADER "\n1 0 process 9 - 0 5,000 0 0 job\n", "'5,000' for user_ns" },
		{ HEADER "\n1 0 process 9 - 0 1.2E+10 0 0 job\n", "not a whole number" },
		{ PREFIXED("n1: ") PREFIXED("n2: "), "several nodes are mixed, 'n1' and 'n2'" },
		{ PREFIXED("n1: ") "n2: " ROW2 "\n", "line 4: the lines of several nodes" },
		{ BANNER("n1") CLEAN BANNER("n2") CLEAN, "several nodes are mixed" },
		{ "serial into kind\n1 0 node\n", "no column pid" },
		{ "serial call count errors\n1 read 1 0\n", "'tasks' is missing" },
		{ "taskwhy recording 3\n", "of format 3, and taskwhy " },
		{ "taskwhy recording 3\n", " reads formats 1 to 2" },
		{ HEADER "\r" ROW1 "\r" ROW2 "\r", "its lines end in CR alone" },
		{ "name value\nformat 2\n" CLEAN, "tables of format 2" },
		{ "name value\nnow_ns 9\n" CLEAN "name value\nnow_ns 8\n" CLEAN,
		  "give the oldest first" },
		{ "name value\nload_id 9\n" CLEAN "name value\nload_id 8\n" CLEAN,
		  "the same load" },
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_text("bad", cases[i][0]);
		wall_of("bad", NULL, &error);
		expect_within(error.text, cases[i][1]);
	}
	write_bytes("bad", "\xff\xfes\0e\0", 6);
	wall_of("bad", NULL, &error);
	expect_within(error.text, "nor text in ASCII or UTF-8");
	wall_of("/dev/zero", NULL, &error);
	expect_within(error.text, "longer than 1 MiB");
	wall_of("absent", NULL, &error);
	expect_within(error.text, "cannot read absent: No such file");
	wall_of("/usr", NULL, &error);
	expect_within(error.text, "no copy of the module's folder");
}
