// SPDX-License-Identifier: GPL-2.0
/* Properties of the diagnosis, on nodes that are written here from a known truth. */
#include <stdlib.h>

#include "findings/findings.h"
#include "findings/graph/graph.h"
#include "node.h"
#include "unit.h"

#define MS		NSEC_PER_MSEC
#define WINDOW_NS	(10000 * MS)

/* How one cause shows in the module's tables. */
static const struct symptom {
	const char *id;
	enum state state;
	const char *call, *frames;
	const char *target;		/* "sleep result wants target_kind target" */
} symptoms[] = {
	{ "compaction", STATE_FAULT, "-", "page_fault;try_to_compact_pages;compact_zone", NULL },
	{ "zone-reclaim", STATE_FAULT, "-", "page_fault;zone_reclaim;shrink_zone", NULL },
	{ "direct-reclaim", STATE_SYSCALL, "read", "sys_read;try_to_free_pages;shrink_zone", NULL },
	{ "audit", STATE_SYSCALL, "read", "audit_syscall_exit;audit_log_exit", NULL },
	{ "timezone", STATE_SYSCALL, "stat", NULL, "- ok - path /etc/localtime" },
	{ "write-back", STATE_BLOCKED, "fsync", "sys_fsync;jbd2_log_wait_commit", "D ok - file /db/log" },
	{ "dns", STATE_BLOCKED, "poll", "do_sys_poll", "S timeout reply udp 10.0.0.1:53" },
	{ "lock", STATE_BLOCKED, "flock", "sys_flock", "S ok lock file /var/lock/a" },
	{ "fuse", STATE_BLOCKED, "open", "request_wait_answer", "S ok - path /mnt/a" },
	{ "cpu-quota", STATE_THROTTLED, NULL, NULL, NULL },
	{ "preempted", STATE_RUNQUEUE, NULL, NULL, NULL },
};

#define NR_SYMPTOMS ARRAY_SIZE(symptoms)

#define TASKS_HEADER "[tasks]\nserial into kind pid tid threads processes state age_ns user_ns syscall_ns fault_ns runqueue_ns throttled_ns blocked_ns comm\n"
#define WAITS_HEADER "[waits]\nserial row stack count blocked_ns call sleep result wants target_kind target waker_kind waker_serial waker_pid waker\n"

static void begin(struct strbuf *text)
{
	strbuf_printf(text,
		      "taskwhy recording 1\n[status]\nname value\nformat 1\nkernel 2.6.32-754\n"
		      "now_ns %1$" PRIu64 "\nrealtime_ns %1$" PRIu64 "\nloaded_ns 0\nsyscalls 1\n"
		      "faults 1\nsample_hz 99\ncpus 2\n" TASKS_HEADER, WINDOW_NS);
}

/* A process with the serial @pid and one thread, which has the next. */
static void put_task(struct strbuf *text, int pid, const char *comm, const uint64_t *ns)
{
	strbuf_printf(text, "%1$d 0 process %1$d 0 0 1 - 0 0 0 0 0 0 0 %2$s\n", pid, comm);
	strbuf_printf(text, "%d %d thread %d %d 1 0 user 0", pid + 1, pid, pid, pid);
	for (enum state state = 0; state < NR_STATES; state++)
		if (state <= STATE_FAULT || state >= STATE_RUNQUEUE)
			strbuf_printf(text, " %" PRIu64, ns[state]);
	strbuf_printf(text, " %s\n", comm);
}

static struct window *finish(struct strbuf *text)
{
	struct window *window;

	strbuf_puts(text, "[end]\n");
	window = window_of_text(text->text);
	strbuf_release(text);
	return window;
}

static void put_details(struct strbuf *text, const uint64_t *lost_ns)
{
	struct strbuf waits = STRBUF_INIT, samples = STRBUF_INIT, targets = STRBUF_INIT;
	uint64_t read_ns = 0, stat_ns = 0;

	strbuf_puts(text, "[stacks]\nstack frames\n");
	for (size_t i = 0; i < NR_SYMPTOMS; i++) {
		const struct symptom *s = &symptoms[i];
		uint64_t ns = lost_ns[i];

		if (s->frames)
			strbuf_printf(text, "%zu %s\n", i + 1, s->frames);
		if (!ns || !s->call)
			continue;
		read_ns += streq(s->call, "read") ? ns : 0;
		stat_ns += streq(s->call, "stat") ? ns : 0;
		if (s->state == STATE_BLOCKED)
			strbuf_printf(&waits, "10 %1$zu %1$zu 5 %2$" PRIu64 " %3$s %4$s - 0 0 -\n",
				      i + 1, ns, s->call, s->target);
		else if (s->frames)
			strbuf_printf(&samples, "10 %1$zu %1$zu 50 %2$" PRIu64 " %3$s %4$s memcpy\n",
				      i + 1, ns, state_names[s->state], s->call);
		else
			strbuf_printf(&targets, "10 %zu 50 %" PRIu64 " %s %s\n", i + 1, ns, s->call,
				      s->target);
	}
	strbuf_printf(text, WAITS_HEADER "%s"
		      "[samples]\nserial row stack count cpu_ns state call function\n%s"
		      "[targets]\nserial row count cpu_ns call sleep result wants target_kind target\n%s"
		      "[syscalls]\nserial call abi count cpu_ns\n11 read 64 900 %" PRIu64 "\n"
		      "11 stat 64 900 %" PRIu64 "\n",
		      strbuf_text(&waits), strbuf_text(&samples), strbuf_text(&targets), read_ns,
		      stat_ns);
	strbuf_release(&waits);
	strbuf_release(&samples);
	strbuf_release(&targets);
}

/* One thread loses @lost_ns to each cause, and computes for the rest of the window. */
static struct window *window_with(const uint64_t *lost_ns)
{
	uint64_t ns[NR_STATES] = { [STATE_USER] = WINDOW_NS };
	struct strbuf text = STRBUF_INIT;

	for (size_t i = 0; i < NR_SYMPTOMS; i++) {
		ns[symptoms[i].state] += lost_ns[i];
		ns[STATE_USER] -= lost_ns[i];
	}
	begin(&text);
	put_task(&text, 10, "app", ns);
	put_details(&text, lost_ns);
	strbuf_printf(&text,
		      "[preemptions]\nserial row cause count wait_ns culprit_pid culprit_uid culprit_kind culprit\n"
		      "10 1 timeslice 99 %" PRIu64 " 77 5 task hog\n", ns[STATE_RUNQUEUE]);
	return finish(&text);
}

static void expect_conserved(const struct window *window)
{
	struct graph *graph = graph_new(window);
	const struct process *process;
	const struct slice *slice;

	vec_for_each(process, &window->everyone) {
		uint64_t ns = 0;

		vec_for_each(slice, &vertex_of(graph, process)->slices)
			ns += slice->ns;
		expect_u64(ns, process->usage.ledger.wall_ns);
	}
	graph_free(graph);
}

/* The findings are the causes of 1.5 s or more, by their time, and nothing else. */
static void expect_causes(const struct vec *findings, uint64_t *lost_ns)
{
	for (size_t rank = 0;; rank++) {
		const struct finding *finding = vec_at(findings, rank);
		size_t largest = 0;

		for (size_t i = 0; i < NR_SYMPTOMS; i++)
			largest = lost_ns[i] > lost_ns[largest] ? i : largest;
		if (lost_ns[largest] < 1500 * MS) {
			expect_u64(findings_problems(findings), rank);
			return;
		}
		if (!expect_text(finding ? finding->id : "", symptoms[largest].id))
			return;
		/* A share of samples may be rounded down. */
		expect(lost_ns[largest] - finding->ns <= 1);
		lost_ns[largest] = 0;
	}
}

TEST(each_cause_of_a_mix_is_reported_with_its_own_time)
{
	uint64_t seed = 11;

	for (int round = 0; round < 400 && !test_failed(); round++) {
		uint64_t lost_ns[NR_SYMPTOMS] = { 0 };
		struct window *window;
		struct vec findings;

		for (int n = 2 + random_below(&seed, 2); n--;) {
			size_t i = random_below(&seed, NR_SYMPTOMS);

			lost_ns[i] = (random_below(&seed, 4) ? 1500 + random_below(&seed, 1800) :
							       10 + random_below(&seed, 300)) * MS + i * 10;
		}
		window = window_with(lost_ns);
		findings = findings_run(window);
		expect_conserved(window);
		expect_causes(&findings, lost_ns);
		findings_release(&findings);
		window_free(window);
	}
}

TEST(labels_cover_all_the_time_of_a_node_that_churns)
{
	struct node node = { .seed = 3, .folds = true, .merges = true, .churns = true };
	struct window *window = window_new(0);
	struct error error;

	for (int i = 0; i < 4; i++) {
		struct snapshot *snapshot;

		node_run(&node, 500);
		snapshot = node_snapshot(&node);
		expect(!window_add(window, snapshot, &error));
		snapshot_put(snapshot);
	}
	expect(!window_finish(window, &error));
	expect(window->everyone.count > 3);
	expect_conserved(window);
	window_free(window);
	node_release(&node);
}

/* app sleeps for @wait_ns until other wakes it; other runs for @busy_ns, and else idles. */
static struct window *window_of_pair(const char *wait, uint64_t wait_ns, uint64_t busy_ns)
{
	uint64_t own[NR_STATES] = { [STATE_USER] = WINDOW_NS - wait_ns, [STATE_BLOCKED] = wait_ns };
	uint64_t other[NR_STATES] = { [STATE_USER] = busy_ns, [STATE_BLOCKED] = WINDOW_NS - busy_ns };
	struct strbuf text = STRBUF_INIT;

	begin(&text);
	put_task(&text, 10, "app", own);
	put_task(&text, 20, "other", other);
	strbuf_printf(&text, WAITS_HEADER "10 1 0 4 %" PRIu64 " %s task 20 20 other\n"
		      "20 2 0 4 %" PRIu64 " epoll_wait S ok - anon - softirq 0 0 net_rx\n",
		      wait_ns, wait, WINDOW_NS - busy_ns);
	return finish(&text);
}

TEST(a_task_is_blamed_only_if_it_accounts_for_most_of_the_wait)
{
	static const char *const waits[] = {
		"ioctl D ok - file /dev/thing", "read S ok reply tcp 127.0.0.1:80"
	};
	uint64_t seed = 5;

	for (int round = 0; round < 200 && !test_failed(); round++) {
		uint64_t wait_ns = (2000 + random_below(&seed, 7000)) * MS;
		uint64_t busy_ns = wait_ns / 100 * (1 + random_below(&seed, 99)) + 1;
		struct window *window = window_of_pair(waits[round % 2], wait_ns, busy_ns);
		struct vec findings = findings_run(window);
		const struct finding *first = vec_at(&findings, 0);

		if (expect(findings_problems(&findings) == 1)) {
			expect_text(first->process->comm, "app");
			expect_text(first->culprit ? first->culprit->comm : "",
				    2 * busy_ns >= wait_ns ? "other" : "");
			expect(!strstr(first->summary, "other (20)") == !first->culprit);
		}
		findings_release(&findings);
		window_free(window);
	}
}

TEST(whoever_asks_about_a_process_gets_an_answer)
{
	uint64_t seed = 8;

	for (int round = 0; round < 100 && !test_failed(); round++) {
		uint64_t busy_ns = round ? random_below(&seed, 2400) * MS : 0;
		uint64_t ns[NR_STATES] = { [STATE_BLOCKED] = WINDOW_NS - busy_ns };
		static const enum state states[] = {
			STATE_USER, STATE_SYSCALL, STATE_FAULT, STATE_RUNQUEUE, STATE_THROTTLED
		};
		struct strbuf text = STRBUF_INIT;
		struct window *window;
		struct vec findings;

		ns[states[round % ARRAY_SIZE(states)]] = busy_ns;
		begin(&text);
		put_task(&text, 10, "app", ns);
		window = finish(&text);
		window->scope = round % 2 ? SCOPE_RUN : SCOPE_PID;
		findings = findings_run(window);
		expect(findings.count > 0);
		findings_release(&findings);
		window_free(window);
	}
}

/* A monitor that walks page tables ends @percent of app's waits for mmap_sem, and app the rest. */
static void expect_smaps_reader(int percent, const char *words)
{
	uint64_t app[NR_STATES] = { [STATE_USER] = 1000 * MS, [STATE_BLOCKED] = 9000 * MS };
	uint64_t monitor[NR_STATES] = { [STATE_SYSCALL] = WINDOW_NS };
	struct strbuf text = STRBUF_INIT, summaries = STRBUF_INIT;
	const struct finding *finding;
	struct window *window;
	struct vec findings;

	begin(&text);
	put_task(&text, 10, "app", app);
	put_task(&text, 20, "monitor", monitor);
	strbuf_printf(&text, WAITS_HEADER "10 1 1 50 %d0000000 mmap D ok - - - task 20 20 monitor\n"
		      "10 2 1 50 %d0000000 mmap D ok - - - task 10 10 app\n"
		      "[samples]\nserial row stack count cpu_ns state call function\n"
		      "20 1 2 990 10000000000 syscall read smaps_pte_range\n"
		      "[stacks]\nstack frames\n1 sys_mmap;rwsem_down_write_failed\n"
		      "2 show_smap;walk_page_range\n", 9 * percent, 9 * (100 - percent));
	window = finish(&text);
	window->scope = SCOPE_PID;
	vec_release(&window->processes);
	vec_push(&window->processes, window_process(window, 0, 10));
	findings = findings_run(window);
	vec_for_each(finding, &findings)
		strbuf_puts(&summaries, finding->summary);
	expect_within(strbuf_text(&summaries), words);
	strbuf_release(&summaries);
	findings_release(&findings);
	window_free(window);
}

TEST(a_reader_of_smaps_that_ended_few_waits_is_only_probable)
{
	expect_smaps_reader(20, "; it probably depended on monitor");
	expect_smaps_reader(90, "; it depended on monitor");
}
