// SPDX-License-Identifier: GPL-2.0
/*
 * All are gauges over the window, since a counter of "the ten largest" would
 * come and go. A time divided by the window's length is the mean number of
 * threads that were in that state. No label holds a pid, a path or an address.
 */
#include <stdlib.h>

#include "findings/held_up.h"
#include "render/metrics.h"
#include "util/map.h"

/* In a list, all beyond these go into one series whose labels are "*". */
#define LARGEST		10
#define MAX_SETTINGS	64
/* Calls have rates only if they were timed for this share of the window. */
#define RATE_TIMED_PERCENT 10

/* Rows with the same labels are one series. */
struct sum {
	const char *labels[2];
	uint64_t value;
	struct ledger ledger;
};

struct sums {
	struct map by_labels;
	struct vec list;
};

struct sheet {
	struct strbuf *out;
	const struct window *window;
	const char *name, *labels[2];	/* of the metric in hand */
};

static struct sum *sums_add(struct sums *sums, const char *first,
			    const char *second, uint64_t value)
{
	uint64_t key = hash_text(hash_text(0, first) + 1, second);
	struct sum *sum = map_get(&sums->by_labels, key);

	if (!sum) {
		sum = vec_push(&sums->list, xzalloc(sizeof(*sum)));
		sum->labels[0] = first;
		sum->labels[1] = second;
		map_put(&sums->by_labels, key, sum);
	}
	sum->value += value;
	return sum;
}

static void sums_release(struct sums *sums)
{
	map_release(&sums->by_labels);
	vec_free_all(&sums->list);
}

static int by_value(const void *a, const void *b)
{
	const struct sum *left = a, *right = b;

	return descending(left->value, right->value) ?:
	       strcmp(left->labels[0], right->labels[0]) ?:
	       strcmp(left->labels[1], right->labels[1]);
}

/* Summed anew, as a task may be named "*" too. */
static void keep_largest(struct sums *sums)
{
	struct sums kept = { .list = VEC_INIT };
	const struct sum *sum;

	vec_sort(&sums->list, by_value);
	vec_for_each(sum, &sums->list) {
		bool rest = sum_i >= LARGEST;

		ledger_add(&sums_add(&kept, rest ? "*" : sum->labels[0],
				     rest && *sum->labels[1] ? "*" : sum->labels[1],
				     sum->value)->ledger, &sum->ledger);
	}
	sums_release(sums);
	*sums = kept;
}

static void begin(struct sheet *sheet, const char *name, const char *first,
		  const char *second, const char *help)
{
	sheet->name = name;
	sheet->labels[0] = first;
	sheet->labels[1] = second;
	strbuf_printf(sheet->out,
		      "# HELP taskwhy_%s %s\n# TYPE taskwhy_%s gauge\n", name, help, name);
}

/* Safe text is UTF-8 with no newline, which leaves these two. */
static void put_quoted(struct strbuf *out, const char *text)
{
	strbuf_putc(out, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			strbuf_putc(out, '\\');
		strbuf_putc(out, *text);
	}
	strbuf_putc(out, '"');
}

static void put(const struct sheet *sheet, const char *first, const char *second,
		double value)
{
	size_t i;

	strbuf_printf(sheet->out, "taskwhy_%s", sheet->name);
	for (i = 0; i < ARRAY_SIZE(sheet->labels) && sheet->labels[i]; i++) {
		strbuf_printf(sheet->out, "%c%s=", i ? ',' : '{', sheet->labels[i]);
		put_quoted(sheet->out, i ? second : first);
	}
	strbuf_printf(sheet->out, "%s %.*f\n", i ? "}" : "",
		      value == (uint64_t)value ? 0 : 6, value);
}

static double threads(const struct sheet *sheet, uint64_t ns)
{
	return (double)ns / max_u64(sheet->window->ns, 1);
}

static double rate(const struct sheet *sheet, uint64_t count)
{
	return 1e9 * threads(sheet, count);
}

/* Also releases @sums. */
static void put_largest(const struct sheet *sheet, struct sums *sums,
			double (*convert)(const struct sheet *, uint64_t))
{
	const struct sum *sum;

	keep_largest(sums);
	vec_for_each(sum, &sums->list)
		put(sheet, sum->labels[0], sum->labels[1], convert(sheet, sum->value));
	sums_release(sums);
}

static void put_window(struct sheet *sheet)
{
	const struct window *window = sheet->window;

	begin(sheet, "info", "version", "kernel", "The reporter's version, and the kernel's.");
	put(sheet, TASKWHY_VERSION, window->kernel, 1);
	begin(sheet, "module_loaded", NULL, NULL, "1 if the figures are the module's, 0 if they are from /proc.");
	put(sheet, "", "", window->module);
	begin(sheet, "window_seconds", NULL, NULL, "The length of the window that was measured.");
	put(sheet, "", "", window->ns / 1e9);
	begin(sheet, "window_end_timestamp_seconds", NULL, NULL, "When it ended.");
	put(sheet, "", "", (window->start_ns + window->ns) / NSEC_PER_SEC);
	begin(sheet, "cpus", NULL, NULL, "CPUs online.");
	put(sheet, "", "", window->nr_cpus);
}

static void put_ledgers(struct sheet *sheet)
{
	const struct window *window = sheet->window;
	struct sums programs = { .list = VEC_INIT };
	struct graph *graph = graph_new(window);
	const struct process *process;
	const struct sum *program;
	uint64_t held_up_ns = 0;

	vec_for_each(process, &window->processes) {
		const struct ledger *ledger = &process->usage.ledger;
		uint64_t ns = process_held_up_ns(graph, process);

		held_up_ns += ns;
		ledger_add(&sums_add(&programs, process->comm, "",
				     ledger_cpu_ns(ledger) + ledger_queued_ns(ledger) +
				     ns)->ledger, ledger);
	}
	graph_free(graph);
	keep_largest(&programs);

	begin(sheet, "state_threads", "state", NULL, "Mean number of threads in each state of the ledger.");
	for (int state = 0; state < NR_STATES; state++)
		put(sheet, state_names[state], "",
		    threads(sheet, window->total.ledger.ns[state]));
	begin(sheet, "held_up_threads", NULL, NULL, "Mean number of blocked threads that wanted to go on.");
	put(sheet, "", "", threads(sheet, held_up_ns));
	begin(sheet, "program_threads", "comm", "state", "Mean number of a program's threads in each state.");
	vec_for_each(program, &programs.list)
		for (int state = 0; state < NR_STATES; state++)
			put(sheet, program->labels[0], state_names[state],
			    threads(sheet, program->ledger.ns[state]));
	sums_release(&programs);
}

static double call_rate(const struct sheet *sheet, uint64_t count)
{
	return 1e9 * count / (window_timed_ns(sheet->window) ?: 1);
}

static void put_calls(struct sheet *sheet, const struct usage *usage)
{
	const struct window *window = sheet->window;
	struct sums sums = { .list = VEC_INIT };
	const struct call_error *error;
	const struct call *call;

	begin(sheet, "syscall_threads", "call", NULL, "Mean number of threads on a CPU in a system call.");
	vec_for_each(call, &usage->calls)
		sums_add(&sums, call->name, "", call->cpu_ns);
	put_largest(sheet, &sums, threads);

	begin(sheet, "syscalls_timed_ratio", NULL, NULL, "The share of the window in which calls were timed. For the rest, user and system time are estimates.");
	put(sheet, "", "", threads(sheet, window->has_syscalls ? window_timed_ns(window) : 0));

	if (window->untimed_ns && !reaches(window_timed_ns(window), RATE_TIMED_PERCENT, window->ns))
		return;
	begin(sheet, "syscalls_per_second", "call", NULL, "System calls made.");
	vec_for_each(call, &usage->calls)
		sums_add(&sums, call->name, "", call->count);
	put_largest(sheet, &sums, call_rate);

	begin(sheet, "syscall_errors_per_second", "call", "errno", "System calls that failed.");
	vec_for_each(error, &usage->errors)
		sums_add(&sums, error->call, error->name, error->count);
	put_largest(sheet, &sums, call_rate);
}

static void put_scheduling(struct sheet *sheet, const struct usage *usage)
{
	struct sums sums = { .list = VEC_INIT };
	const struct culprit *culprit;

	begin(sheet, "preempted_threads", "culprit", NULL, "Mean number of threads that waited for a CPU that this program held.");
	vec_for_each(culprit, &usage->culprits)
		sums_add(&sums, *culprit->comm ? culprit->comm : "*", "",
			 culprit->wait_ns);
	put_largest(sheet, &sums, threads);

	begin(sheet, "events_per_second", "event", NULL, "Switches, migrations and page faults.");
	put(sheet, "voluntary_switch", "", rate(sheet, usage->switches.voluntary));
	put(sheet, "involuntary_switch", "", rate(sheet, usage->switches.involuntary));
	put(sheet, "migration", "", rate(sheet, usage->switches.migrations));
	put(sheet, "minor_fault", "", rate(sheet, usage->faults.minor));
	put(sheet, "major_fault", "", rate(sheet, usage->faults.major));
}

static void put_findings(struct sheet *sheet, const struct vec *findings,
			 bool observations)
{
	struct sums sums = { .list = VEC_INIT };
	const struct finding *finding;

	if (observations)
		begin(sheet, "observation_threads", "id", "comm", "Mean number of threads limited by what an observation names. It is no problem.");
	else
		begin(sheet, "finding_threads", "id", "comm", "Mean number of threads that lost time to what a finding names.");
	vec_for_each(finding, findings)
		if (finding->observation == observations)
			sums_add(&sums, finding->id, finding->process ?
				 finding->process->comm : "*", finding->ns);
	put_largest(sheet, &sums, threads);
}

static void put_settings(struct sheet *sheet)
{
	const struct table *facts = window_facts(sheet->window, "facts");

	begin(sheet, "setting_info", "name", "value", "A setting of the host.");
	for (size_t row = 0; row < min_u64(table_rows(facts), MAX_SETTINGS); row++)
		put(sheet, table_text(facts, row, "name"),
		    table_text(facts, row, "value"), 1);
}

void render_metrics(struct strbuf *out, const struct window *window,
		    const struct vec *findings)
{
	struct sheet sheet = { .out = out, .window = window };

	put_window(&sheet);
	put_ledgers(&sheet);
	put_calls(&sheet, &window->total);
	put_scheduling(&sheet, &window->total);
	put_findings(&sheet, findings, false);
	put_findings(&sheet, findings, true);
	put_settings(&sheet);
}
