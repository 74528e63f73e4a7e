// SPDX-License-Identifier: GPL-2.0
/*
 * A stored recording of each format must read as it did, so the files in data/ are
 * never renewed. format1.tw was made on RHEL 6.10 by "taskwhy record -i 1" of this command:
 *
 *	sh -c 'flock lock sleep 2 & sleep 0.5
 *	       flock lock dd if=/dev/zero of=/dev/null count=1000 status=none
 *	       cat missing; exit 3'
 *
 * format2.tw is its "taskwhy convert --compact", and uses every kind of word in the ABI.
 * format2-java.tw has the user stacks of the scene "lock" of the incident jvm-inside.
 */
#include <stdlib.h>
#include <sys/wait.h>

#include "collect/facts.h"
#include "collect/recording.h"
#include "model/java.h"
#include "model/user_stacks.h"
#include "unit.h"

static void expect_the_command(const struct window *window)
{
	const struct call_error *error;
	const struct wait_row *wait;

	expect_text(window->host, "node07");
	expect(window->scope == SCOPE_RUN && window->ended);
	expect_u64(WEXITSTATUS(window->status), 3);
	expect_u64(window->ns / (100 * NSEC_PER_MSEC), 20);
	expect_u64(window->processes.count, 7);
	expect_u64(usage_call(&process_named(window, "dd")->usage, "read")->count,
		   1000);

	error = vec_at(&process_named(window, "cat")->usage.errors, 0);
	expect_text(error->name, "ENOENT");
	vec_for_each(wait, &window->total.waits)
		if (streq(wait->call, "flock"))
			break;
	if (expect(wait) && wait) {
		expect_text(wait->target, "/test/lock");
		expect_u64((wait->blocked_ns + 50 * NSEC_PER_MSEC) /
			   (100 * NSEC_PER_MSEC), 15);
		expect(stack_has(wait->stack, "sys_flock"));
	}
}

static char *stored(const char *name)
{
	return xasprintf("%s/tests/unit/data/%s", test_top(), name);
}

static void expect_stored(const char *name, void (*check)(const struct window *window))
{
	char *path = stored(name);
	struct error error;
	struct window *window = window_of_file(path, NULL, &error);

	expect_text(error.text, "");
	if (window)
		check(window);
	window_free(window);
	free(path);
}

TEST(a_recording_of_format_1_reads)
{
	expect_stored("format1.tw", expect_the_command);
}

TEST(a_recording_of_format_2_reads)
{
	expect_stored("format2.tw", expect_the_command);
}

/* Appends all the tables of @path to @text, and returns the number of snapshots. */
static size_t read_whole(char *path, struct strbuf *text)
{
	struct recording recording;
	struct snapshot *snapshot;
	const struct table *table;
	struct error error;
	size_t count = 0;

	recording_open(&recording, (char *[]) { path, NULL });
	for (; recording_next(&recording, &snapshot, &error) > 0; count++) {
		vec_for_each(table, &snapshot->tables) {
			strbuf_printf(text, "[%s]\n", table->name);
			table_format(table, text);
		}
		snapshot_put(snapshot);
	}
	recording_close(&recording);
	return count;
}

static void expect_tables_of_format_1(char *path)
{
	struct strbuf got = STRBUF_INIT, wanted = STRBUF_INIT;
	char *plain = stored("format1.tw");

	expect_u64(read_whole(plain, &wanted), 4);
	expect_u64(read_whole(path, &got), 4);
	expect(streq(strbuf_text(&got), strbuf_text(&wanted)));
	strbuf_release(&got);
	strbuf_release(&wanted);
	free(plain);
}

TEST(a_stored_recording_of_format_2_has_every_cell_and_its_parity_mends_it)
{
	struct strbuf bytes = STRBUF_INIT;
	char *path = stored("format2.tw"), damaged[] = "damaged.tw";

	expect_tables_of_format_1(path);
	if (expect(read_file(&bytes, "%s", path))) {
		memset(bytes.text + 4096, 0, 4096);
		write_bytes(damaged, bytes.text, bytes.length);
		expect_tables_of_format_1(damaged);
	}
	strbuf_release(&bytes);
	free(path);
}

static void expect_the_java_lock(const struct window *window)
{
	const struct java_wait *wait;
	const struct user_frame *frame;
	uint64_t looks = 0;

	if (!expect(window->java && window->user_stacks))
		return;
	expect_u64(window->user_stacks->nr_samples, 976);
	expect_u64(window->user_stacks->nr_incomplete, 120);
	expect_u64(window->user_stacks->nr_lost, 1);
	vec_for_each(frame, &window->user_stacks->frames)
		if (streq(frame->function, "Shop.printReceipt"))
			break;
	expect_text(frame && frame->caller ? frame->caller->function : "", "Shop.pay");
	vec_for_each(wait, &window->java->waits) {
		expect_within(wait->class, "ReentrantLock");
		expect_text(wait->method, "Shop.pay");
		looks += wait->count;
	}
	expect_u64(looks, 47);
}

TEST(a_recording_of_format_2_keeps_its_user_stacks_and_java_locks)
{
	expect_stored("format2-java.tw", expect_the_java_lock);
}
