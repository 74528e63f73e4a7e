// SPDX-License-Identifier: GPL-2.0
/* What reports make of calls that syscalls=auto left untimed. */
#include <stdio.h>
#include <stdlib.h>

#include "render/html.h"
#include "render/metrics.h"
#include "render/text.h"
#include "unit.h"

/*
 * In 10 s, app spends 400 ms in untimed calls, three of whose four samples are in read.
 * While calls are timed, for @timed_seconds, it writes 1,000 times a second, for 10 us each.
 */
static struct window *window_of_app(int timed_seconds)
{
	int write_ns = timed_seconds * 10000000;
	char *text = xasprintf("taskwhy recording 1\n[status]\nname value\nformat 1\ncpus 1\n"
			       "now_ns 10000000000\nrealtime_ns 10000000000\nloaded_ns 0\n"
			       "syscalls 0\nsyscalls_mode auto\nsample_hz 99\n"
			       "since_load_ns 10000000000\nuntimed_ns %d000000000\n"
			       "[tasks]\nserial pid tid into kind threads processes state age_ns user_ns syscall_ns runqueue_ns blocked_ns comm\n"
			       "1 0 0 0 node 0 0 - 0 0 0 0 0 -\n2 7 0 1 process 0 1 - 0 0 0 0 0 app\n"
			       "3 7 7 2 thread 1 0 user 0 %d %d 0 9000000000 app\n"
			       "[syscalls]\nserial call abi count cpu_ns\n"
			       "3 untimed 64 0 400000000\n3 write 64 %d %d\n"
			       "[samples]\nserial row stack count cpu_ns state call function\n"
			       "2 1 0 30 300000000 untimed read vfs_read\n"
			       "2 2 0 10 100000000 untimed stat vfs_stat\n[end]\n",
			       10 - timed_seconds, 600000000 - write_ns, 400000000 + write_ns,
			       1000 * timed_seconds, write_ns);
	struct window *window = window_of_text(text);

	free(text);
	return window;
}

typedef void renderer(FILE *, const struct window *, const struct vec *, bool);

static char *report_of(const struct window *window, renderer *render)
{
	struct vec findings = VEC_INIT;
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	render(file, window, &findings, false);
	fclose(file);
	return text;
}

TEST(untimed_calls_are_split_by_samples_and_marked)
{
	struct window *window = window_of_app(2);
	const struct usage *usage = &process_named(window, "app")->usage;
	char *report = report_of(window, render_text);

	expect(!usage_call(usage, "untimed"));
	expect_u64(usage_call(usage, "read")->sampled_ns, 300 * NSEC_PER_MSEC);
	expect_u64(usage_call(usage, "read")->count, 0);
	expect_u64(usage_call(usage, "write")->sampled_ns, 0);
	expect_within(report, " ~300 ms");
	expect_within(report, " ~100 ms");
	expect_within(report, " 20 ms");
	expect_within(report, "Calls were timed for only 2.0 s of 10 s");
	free(report);
	window_free(window);
}

TEST(the_ledger_marks_what_samples_divide)
{
	struct window *window = window_of_app(2);
	char *report = report_of(window, render_text), *page = report_of(window, render_html);

	expect_within(report, " ~580 ms  ~420 ms ");
	expect(!strstr(report, "~9.0 s"));
	expect_within(page, "\">~580 ms</td>");
	expect_within(page, "syscall <b>~420 ms</b>");
	free(report);
	free(page);
	window->untimed_ns = 0;
	report = report_of(window, render_text);
	expect(!strstr(report, "~580 ms"));
	free(report);
	window_free(window);
}

TEST(a_sliver_of_timed_calls_gives_no_rate)
{
	struct window *window = window_of_app(2);
	struct strbuf text = STRBUF_INIT;
	struct vec findings = VEC_INIT;

	window->untimed_ns = window->ns - 10 * NSEC_PER_MSEC;
	render_metrics(&text, window, &findings);
	expect_within(text.text, "taskwhy_syscalls_timed_ratio 0.001");
	expect(!strstr(text.text, "taskwhy_syscalls_per_second"));
	strbuf_release(&text);
	window_free(window);
}

TEST(rates_of_calls_are_of_the_timed_part_or_missing)
{
	for (int timed_seconds = 0; timed_seconds <= 2; timed_seconds += 2) {
		struct window *window = window_of_app(timed_seconds);
		struct strbuf text = STRBUF_INIT;
		struct vec findings = VEC_INIT;

		render_metrics(&text, window, &findings);
		expect_within(text.text, "taskwhy_syscall_threads{call=\"read\"} 0.03");
		expect_within(text.text, timed_seconds ? "taskwhy_syscalls_timed_ratio 0.2" :
							 "taskwhy_syscalls_timed_ratio 0\n");
		if (timed_seconds)
			expect_within(text.text, "taskwhy_syscalls_per_second{call=\"write\"} 1000");
		else
			expect(!strstr(text.text, "taskwhy_syscalls_per_second"));
		strbuf_release(&text);
		window_free(window);
	}
}
