// SPDX-License-Identifier: GPL-2.0
/* Whole comparisons, of recordings that are written here. */
#include <stdio.h>
#include <stdlib.h>

#include "compare/compare.h"
#include "render/comparison.h"
#include "unit.h"

/* Times are in milliseconds, a second for a node and in all for a command. */
struct plan {
	int seconds;			/* 0 for a command */
	int user, read, runqueue;
	const char *governor;
};

/* With syscalls=auto, calls were not timed for @untimed percent of the time. */
static void add_untimed(struct comparison *comparison, enum side side, struct plan plan,
			int untimed)
{
	uint64_t unit = (plan.seconds ?: 1) * NSEC_PER_MSEC;
	uint64_t wall = unit * (plan.seconds ? 1000 :
				plan.user + plan.read + plan.runqueue);
	uint64_t user = plan.user * unit, read = plan.read * unit;
	uint64_t runqueue = plan.runqueue * unit;
	struct strbuf text = STRBUF_INIT;
	struct window *window;
	char name[32];

	strbuf_printf(&text,
		      "taskwhy recording 1\n[status]\nname value\nformat 1\n"
		      "now_ns %" PRIu64 "\nrealtime_ns %" PRIu64 "\nloaded_ns 0\nsyscalls 1\ncpus 1\n",
		      wall, wall);
	if (untimed)
		strbuf_printf(&text,
			      "syscalls_mode auto\nsample_hz 99\nsince_load_ns %" PRIu64 "\nuntimed_ns %" PRIu64 "\n",
			      wall, wall / 100 * untimed);
	strbuf_printf(&text,
		      "[tasks]\nserial pid tid into kind threads processes state age_ns wall_ns user_ns syscall_ns runqueue_ns blocked_ns comm\n"
		      "1 0 0 0 node 0 0 - 0 0 0 0 0 0 -\n2 7 0 1 process 0 1 - 0 0 0 0 0 0 app\n"
		      "3 7 7 2 thread 1 0 user 0 %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " app\n",
		      wall, user, read, runqueue, wall - user - read - runqueue);
	strbuf_printf(&text,
		      "[syscalls]\nserial call abi count cpu_ns\n3 read 64 %" PRIu64 " %" PRIu64 "\n",
		      read / 10000 * (100 - untimed) / 100, read);
	/* Only one side has this sysctl, as if another release had made the other. */
	strbuf_printf(&text, "[facts]\nname value path\ngovernor %s /sys/governor\n%s[end]\n",
		      plan.governor ?: "ondemand", side == SIDE_BAD ?
		      "kernel.pid_max 32768 /proc/sys/kernel/pid_max\n" : "");
	window = window_of_text(text.text);
	if (!plan.seconds) {
		window->scope = SCOPE_RUN;
		window->ended = true;
		free(window->command);
		window->command = xstrdup("app");
	}
	snprintf(name, sizeof(name), "n%zu", comparison->members.count + 1);
	comparison_add(comparison, name, window, side);
	window_free(window);
	strbuf_release(&text);
}

static void add(struct comparison *comparison, enum side side, struct plan plan)
{
	add_untimed(comparison, side, plan, 0);
}

static const char *first_summary(const struct comparison *comparison)
{
	const struct finding *finding = vec_at(&comparison->findings, 0);

	return finding ? finding->summary : "";
}

TEST(lengths_of_windows_make_no_difference)
{
	struct comparison *comparison = comparison_new(GROUPING_GIVEN);

	add(comparison, SIDE_GOOD, (struct plan){ 5, 400, 300, 0, "performance" });
	add(comparison, SIDE_BAD, (struct plan){ 600, 400, 300, 0, NULL });
	comparison_finish(comparison);
	expect_within(comparison->verdict, "No real difference");
	expect_u64(comparison->differences.count, 0);
	expect_u64(comparison->settings.count, 1);
	expect_u64(comparison->sets[SIDE_BAD].ledger.ns[STATE_USER],
		   400 * NSEC_PER_MSEC);
	comparison_free(comparison);
}

/* The service has calls timed just when a loss begins, so a bad period counts more. */
TEST(calls_that_were_not_counted_make_no_difference)
{
	static const int untimed[][2] = { { 0, 100 }, { 100, 0 }, { 50, 100 }, { 100, 50 } };

	for (size_t i = 0; i < ARRAY_SIZE(untimed); i++) {
		struct comparison *comparison = comparison_new(GROUPING_PERIODS);
		const struct member *first;
		const char *note;

		for (int period = 0; period < 2; period++)
			add_untimed(comparison, SIDE_GOOD, (struct plan){ 30, 20, 30, 0, NULL },
				    untimed[i][period]);
		comparison_finish(comparison);
		first = vec_at(&comparison->members, 0);
		expect_u64(first->side, SIDE_GOOD);
		expect_u64(comparison->differences.count, 0);
		vec_for_each(note, &comparison->notes)
			expect(!strstr(note, "done in the bad"));
		expect_within(vec_at(&comparison->notes, comparison->notes.count - 1),
			      "counts of calls and errors are not compared");
		comparison_free(comparison);
	}
}

TEST(a_sampled_side_is_marked)
{
	struct comparison *comparison = comparison_new(GROUPING_GIVEN);
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	add(comparison, SIDE_GOOD, (struct plan){ 30, 500, 10, 0, NULL });
	add_untimed(comparison, SIDE_BAD, (struct plan){ 30, 500, 60, 0, NULL }, 100);
	comparison_finish(comparison);
	render_comparison(file, comparison, true);
	render_comparison_json(file, comparison);
	fclose(file);
	expect_within(first_summary(comparison), "~60 ms/s against 10 ms/s");
	expect_within(text, " 10 ms/s  ~60 ms/s ");
	expect_within(text, "~500 ms/s");
	expect_within(text, "marked ~");
	expect_within(text, "\"sampled\"");
	expect_within(text, "\"untimed_ns\"");
	free(text);
	comparison_free(comparison);
}

/* A rule's threshold lies somewhere between these pairs. */
TEST(a_finding_that_just_appears_is_no_difference)
{
	for (int runqueue = 60; runqueue < 160; runqueue += 10) {
		struct comparison *comparison = comparison_new(GROUPING_GIVEN);

		for (int i = 0; i < 6; i++)
			add(comparison, i % 2, (struct plan){
				10, 800, 0, runqueue + 15 * (i % 2), NULL
			});
		comparison_finish(comparison);
		expect(!comparison->different);
		comparison_free(comparison);
	}
}

TEST(a_loss_too_small_for_a_rule_is_named_with_its_setting)
{
	struct comparison *comparison = comparison_new(GROUPING_GIVEN);

	for (int i = 0; i < 8; i++)
		add(comparison, i % 2, (struct plan){
			10 + i, 850, i % 2 ? 80 : 5, 0, i % 2 ? "powersave" : NULL
		});
	comparison_finish(comparison);
	expect_text(first_summary(comparison),
		    "In the bad recordings, app spent more time in system calls, in read: 80 ms/s against 5.0 ms/s; also, governor is \"powersave\" in the bad and \"ondemand\" in the good");
	comparison_free(comparison);
}

TEST(a_setting_that_varies_on_both_sides_is_not_named)
{
	struct comparison *comparison = comparison_new(GROUPING_ODD);

	for (int i = 0; i < 10; i++)
		add(comparison, SIDE_GOOD, (struct plan){
			10, 500, i < 3 ? 400 : 5, 0, i % 2 ? "powersave" : NULL
		});
	comparison_finish(comparison);
	expect_within(comparison->verdict, "as bad: n1, n2, n3");
	expect_u64(comparison->settings.count, 0);
	comparison_free(comparison);
}

TEST(an_idle_node_among_busy_ones_is_the_odd_one)
{
	struct comparison *comparison = comparison_new(GROUPING_ODD);

	for (int i = 0; i < 6; i++)
		add(comparison, SIDE_GOOD,
		    (struct plan){ 10, i == 4 ? 3 : 900, 0, 0, NULL });
	comparison_finish(comparison);
	expect_text(comparison->verdict, "1 of the 6 recordings stands out as bad: n5");
	expect_within(first_summary(comparison), "less time in user mode");
	comparison_free(comparison);
}

TEST(runs_that_are_slow_for_two_reasons_are_all_slow)
{
	struct comparison *comparison = comparison_new(GROUPING_SLOW);

	for (int i = 0; i < 10; i++)
		add(comparison, SIDE_GOOD, (struct plan){
			0, i == 1 ? 3000 : 1000 + 10 * i, 0, i > 7 ? 2000 : 0, NULL
		});
	comparison_finish(comparison);
	expect_within(comparison->verdict, "3 slow of 3.1 s: n2, n9, n10");
	expect_u64(comparison->findings.count, 2);
	comparison_free(comparison);
}

TEST(runs_with_no_gap_are_explained_by_halves)
{
	struct comparison *comparison = comparison_new(GROUPING_SLOW);

	for (int i = 0; i < 20; i++)
		add(comparison, SIDE_GOOD, (struct plan){ 0, 1000, 0, 300 + 60 * i, NULL });
	comparison_finish(comparison);
	expect_within(comparison->verdict, "no clear groups");
	expect_within(first_summary(comparison), "for a CPU");
	comparison_free(comparison);
}
