// SPDX-License-Identifier: GPL-2.0
/* What findings may conclude from the counts of calls that were timed for a part of a window. */
#include <stdlib.h>

#include "findings/findings.h"
#include "findings/graph/connections.h"
#include "findings/roots/clients.h"
#include "unit.h"

#define TASKS	"[tasks]\nserial into kind pid ppid tid threads processes state age_ns " \
		"runqueue_ns user_ns syscall_ns fault_ns blocked_ns read_bytes comm\n"
#define APP	"2 0 process 7 1 0 0 1 - 0 0 0 0 0 0 0 app\n3 2 thread 7 1 7 1 0 user 0 0 "
#define CALLS	"[syscalls]\nserial call abi count errors bytes cpu_ns blocked_ns\n"
#define WAITS	"[waits]\nserial row stack count blocked_ns call sleep result wants target_kind target\n"
#define SAMPLES	"[samples]\nserial row stack count cpu_ns state call function\n"
#define STACKS	"[stacks]\nstack frames\n"

/* Ten seconds, of which calls were timed for @timed_ms. */
static struct window *window_timed(int timed_ms, const char *tables)
{
	char *text = xasprintf("taskwhy recording 1\n[status]\nname value\nformat 1\ncpus 2\n"
			       "now_ns 10000000000\nrealtime_ns 10000000000\nloaded_ns 0\nfaults 1\n"
			       "syscalls_mode auto\nsample_hz 99\nsince_load_ns 10000000000\n"
			       "untimed_ns %d000000\n%s[end]\n", 10000 - timed_ms, tables);
	struct window *window = window_of_text(text);

	free(text);
	return window;
}

static void expect_words_at(int line, int timed_ms, const char *tables, const char *words,
			    bool wanted)
{
	struct window *window = window_timed(timed_ms, tables);
	struct vec findings = findings_run(window);
	struct strbuf text = STRBUF_INIT;
	const struct finding *finding;
	const char *evidence;

	vec_for_each(finding, &findings) {
		strbuf_printf(&text, "%s: %s; %s", finding->id, finding->summary, finding->advice);
		vec_for_each(evidence, &finding->evidence)
			strbuf_printf(&text, "; %s", evidence);
	}
	expect_at(__FILE__, line, !strstr(strbuf_text(&text), words) == !wanted, "'%s' is %s: %s",
		  words, wanted ? "not in" : "in", strbuf_text(&text));
	strbuf_release(&text);
	findings_release(&findings);
	window_free(window);
}

#define expect_said(...)	expect_words_at(__LINE__, __VA_ARGS__, true)
#define expect_unsaid(...)	expect_words_at(__LINE__, __VA_ARGS__, false)

TEST(bytes_that_uncounted_calls_may_have_read_are_not_put_down_to_faults)
{
	const char *tables = TASKS APP "1000000000 0 0 9000000000 400000000 app\n"
		"[faults]\nserial minor major\n3 0 100\n"
		WAITS "2 1 1 100 9000000000 page_fault D ok - file /a\n"
		STACKS "1 page_fault;filemap_fault;io_schedule\n";

	expect_said(10000, tables, "read_ahead_kb");
	expect_said(2000, tables, "major-faults");
	expect_unsaid(2000, tables, "read_ahead_kb");
	expect_unsaid(0, tables, "read_ahead_kb");
}

/* A window of 100 kB in each round trip of 10 ms is 10 MB a second. */
#define READER(bytes) \
	TASKS APP "100000000 0 0 9900000000 0 app\n" \
	CALLS "3 read 64 100 0 " #bytes " 0 9900000000\n" \
	WAITS "2 1 1 990 9900000000 read S ok reply tcp 10.0.0.1:80\n" STACKS "1 sk_wait_data\n" \
	"[flows]\nsender receiver from to window_bytes rtt_ns\n" \
	"0 7 10.0.0.1:80 10.0.0.2:40000 100000 10000000\n"

TEST(a_readers_pace_is_of_the_time_in_which_bytes_were_counted)
{
	expect_said(10000, READER(100000000), "small-window");
	expect_said(2000, READER(20000000), "small-window");
	expect_unsaid(2000, READER(100000000), "small-window");
	expect_unsaid(0, READER(0), "small-window");
}

/* Of five forks of 20 ms, one was timed. */
TEST(a_forks_length_is_that_of_those_that_were_timed)
{
	const char *tables = TASKS APP "800000000 100000000 100000000 9000000000 0 app\n"
		"4 0 process 8 7 0 0 1 - 0 0 0 0 0 0 0 app\n"
		"5 4 thread 8 7 8 1 0 user 0 0 4000000000 0 0 0 0 app\n"
		CALLS "3 clone 64 1 0 0 20000000 0\n3 untimed 64 0 0 0 80000000 0\n"
		"3 recvfrom 64 1000 0 0 0 0\n"
		SAMPLES "2 1 0 8 80000000 untimed clone dup_mm\n"
		"2 2 1 10 100000000 fault - copy_page\n" STACKS "1 page_fault;do_wp_page\n";

	expect_said(2000, tables, "stood still for 20 ms in each fork");
	expect_said(2000, tables, "in the 2.0 s for which calls were timed took 20 ms");
}

#define TRIES(count) \
	TASKS APP "1000000000 1000000 0 8999000000 0 app\n" \
	CALLS "3 flock 64 " #count " " #count " 0 1000000 0\n" \
	"[errors]\nserial call errno count\n3 flock EAGAIN " #count "\n"

TEST(one_error_in_a_sliver_is_no_rate)
{
	expect_said(1000, TRIES(20), "lock-retries");
	expect_unsaid(10, TRIES(1), "lock-retries");
}

TEST(a_server_whose_calls_were_only_sampled_has_traffic)
{
	struct window *window = window_timed(0, TASKS APP "9000000000 1000000000 0 0 0 app\n"
					     CALLS "3 untimed 64 0 0 0 1000000000 0\n"
					     SAMPLES "2 1 0 99 1000000000 untimed sendto tcp_sendmsg\n");
	struct graph *graph = graph_new(window);

	expect(has_traffic(graph, program_of(graph, process_named(window, "app"))));
	graph_free(graph);
	window_free(window);
}

/* The server works for a connection from the waiters' host that no snapshot saw. */
static bool blames_another_client(int timed_ms)
{
	struct window *window = window_timed(timed_ms, TASKS APP "9000000000 0 0 0 0 app\n"
		"[targets]\nserial row count cpu_ns call result wants target_kind target\n"
		"2 1 900 9000000000 - - - tcp 10.0.0.2:40001\n");
	struct victim server = { .process = process_named(window, "app") };
	struct wait_row wait = { .target_kind = "tcp" };
	struct slice slice = { .wait = &wait, .kind = WAIT_REPLY };
	struct sighting own = { .source = "10.0.0.2:40000" };
	struct loss work = { .cpu_ns = 9 * NSEC_PER_SEC }, waiters = { .ns = 0 };
	struct chain chain = { .count = 1, .links = { { .from = &slice, .activity = &work } } };
	struct graph *graph = graph_new(window);
	struct client *client;
	bool blames;

	vec_push(&work.victims, &server);
	vec_push(&chain.links[0].sightings, &own);
	vec_push(&chain.links[0].servers, server.process);
	client = heavy_client(graph, &chain, &waiters);
	blames = client;
	client_free(client);
	vec_release(&work.victims);
	vec_release(&chain.links[0].sightings);
	vec_release(&chain.links[0].servers);
	graph_free(graph);
	window_free(window);
	return blames;
}

TEST(an_unseen_connection_may_be_of_an_uncounted_connect)
{
	expect(blames_another_client(10000));
	expect(!blames_another_client(2000));
}
