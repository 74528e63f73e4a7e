// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/wait.h>

#include "model/devices.h"
#include "render/episodes.h"
#include "render/functions.h"
#include "render/json.h"
#include "render/sums.h"

/* Of the waits, which a node has thousands of. */
#define TOP_WAITS 50

static json_object *put(json_object *object, const char *key, json_object *value)
{
	if (!object || !value)
		die("out of memory");
	json_object_object_add(object, key, value);
	return value;
}

void json_put_u64(json_object *object, const char *key, uint64_t value)
{
	put(object, key, json_object_new_int64(min_u64(value, INT64_MAX)));
}

void json_put_bool(json_object *object, const char *key, bool value)
{
	put(object, key, json_object_new_boolean(value));
}

void json_put_text(json_object *object, const char *key, const char *text)
{
	put(object, key, json_object_new_string(text ?: ""));
}

json_object *json_put_object(json_object *object, const char *key)
{
	return put(object, key, json_object_new_object());
}

json_object *json_put_array(json_object *object, const char *key)
{
	return put(object, key, json_object_new_array());
}

json_object *json_append_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

void json_put_texts(json_object *object, const char *key,
		    const struct vec *texts)
{
	json_object *array = json_put_array(object, key);
	const char *text;

	vec_for_each(text, texts)
		json_object_array_add(array, json_object_new_string(text));
}

void json_put_ledger(json_object *object, const struct ledger *ledger)
{
	json_object *states = json_put_object(object, "ledger_ns");

	json_put_u64(states, "wall", ledger->wall_ns);
	for (int state = 0; state < NR_STATES; state++)
		json_put_u64(states, state_names[state], ledger->ns[state]);
}

void json_put_identity(json_object *object, const struct process *process)
{
	json_put_text(object, "title", process ? process->title : "");
	json_put_text(object, "user", process ? process->user : "");
	json_put_text(object, "cgroup", process ? process->cgroup : "");
	json_put_text(object, "job", process ? process->job : "");
}

static void put_party(json_object *item, const struct party *party)
{
	json_put_text(item, "kind", party_kind_names[party->kind]);
	json_put_text(item, "name", party->name);
	json_put_u64(item, "pid", party->pid);
	json_put_u64(item, "tid", party->tid);
	json_put_text(item, "comm", party->comm);
	json_put_identity(item, party->process);
	json_put_u64(item, "ns", party->ns);
}

static void put_parties(json_object *item, const struct finding *finding)
{
	const struct party *party;
	json_object *array;

	if (finding->culprit)
		put_party(json_put_object(item, "culprit"), finding->culprit);
	else
		json_object_object_add(item, "culprit", NULL);
	array = json_put_array(item, "victims");
	vec_for_each(party, &finding->victims)
		put_party(json_append_object(array), party);
	array = json_put_array(item, "chain");
	vec_for_each(party, &finding->chain) {
		json_object *link = json_append_object(array);

		json_put_text(link, "via", party->via);
		put_party(link, party);
	}
}

void json_put_finding(json_object *item, const struct finding *finding)
{
	/* The key "advice" has the command at its end. */
	char *advice = xasprintf("%s%s%s", finding->advice,
				 *finding->advice && *finding->command ? " " : "",
				 finding->command);
	const struct citation *setting;
	json_object *settings;

	json_put_text(item, "id", finding->id);
	json_put_u64(item, "ns", finding->ns);
	json_put_u64(item, "sampled_ns", finding->sampled_ns);
	json_put_u64(item, "percent",
		     scale_u64(100, min_u64(finding->ns, finding->working_ns),
			       finding->working_ns));
	json_put_u64(item, "pid", finding->process ? finding->process->pid : 0);
	json_put_text(item, "summary", finding->summary);
	json_put_texts(item, "evidence", &finding->evidence);
	json_put_text(item, "advice", advice);
	json_put_text(item, "command", finding->command);
	if (finding->function) {
		json_put_text(item, "function", finding->function);
		json_put_text(item, "caller", finding->caller);
	}
	put_parties(item, finding);
	settings = json_put_array(item, "settings");
	vec_for_each(setting, &finding->settings) {
		json_object *cited = json_append_object(settings);

		json_put_text(cited, "name", setting->name);
		json_put_text(cited, "value", setting->value);
	}
	free(advice);
}

void json_put_findings(json_object *object, const struct vec *findings)
{
	json_object *problems = json_put_array(object, "findings");
	json_object *observations = json_put_array(object, "observations");
	const struct finding *finding;

	vec_for_each(finding, findings)
		json_put_finding(json_append_object(finding->observation ?
						    observations : problems), finding);
}

void json_put_wait(json_object *object, const struct wait_row *wait)
{
	json_put_text(object, "call", wait->call);
	json_put_text(object, "sleep", wait->sleep);
	json_put_bool(object, "in_progress", wait->in_progress);
	json_put_text(object, "result", wait->result);
	json_put_text(object, "wants", wait->wants);
	json_put_text(object, "target_kind", wait->target_kind);
	json_put_text(object, "target", wait->target);
	json_put_text(object, "waker_kind", wait->waker_kind);
	json_put_text(object, "waker", wait->waker);
	json_put_u64(object, "waker_pid", wait->waker_pid);
	json_put_text(object, "stack", wait->stack ? wait->stack->folded : "");
}

static void put_switches(json_object *object, const struct switches *switches)
{
	json_object *counts = json_put_object(object, "switches");

	json_put_u64(counts, "voluntary", switches->voluntary);
	json_put_u64(counts, "involuntary", switches->involuntary);
}

void json_put_io(json_object *object, const struct io *io)
{
	json_object *bytes = json_put_object(object, "io_bytes");

	json_put_u64(bytes, "read", io->read_bytes);
	json_put_u64(bytes, "write", io->write_bytes);
	json_put_u64(bytes, "cancelled", io->cancelled_bytes);
}

static void put_requests(json_object *object, const struct window *window,
			 const struct usage *usage)
{
	json_object *list = json_put_array(object, "disk_requests");
	const struct disk_requests *requests;

	vec_for_each(requests, &usage->requests) {
		json_object *item = json_append_object(list);

		json_put_text(item, "disk", disk_name(window, requests->dev));
		json_put_text(item, "op", requests->op);
		json_put_u64(item, "count", requests->count);
		json_put_u64(item, "bytes", requests->bytes);
	}
}

static void put_totals(json_object *report, const struct usage *total)
{
	json_object *object;

	json_put_ledger(report, &total->ledger);
	json_put_u64(report, "uninterruptible_ns", total->ledger.d_ns);
	put_switches(report, &total->switches);
	json_put_io(report, &total->io);
	json_put_u64(report, "migrations", total->switches.migrations);
	object = json_put_object(report, "involuntary_by_cause");
	for (int cause = 0; cause < NR_CAUSES; cause++)
		json_put_u64(object, cause_names[cause],
			     total->switches.by_cause[cause]);

	object = json_put_object(report, "faults");
	json_put_u64(object, "minor", total->faults.minor);
	json_put_u64(object, "major", total->faults.major);
	json_put_u64(object, "cpu_ns",
		     total->faults.minor_ns + total->faults.major_ns);
	json_put_u64(object, "blocked_ns", total->faults.minor_blocked_ns +
		     total->faults.major_blocked_ns);

	object = json_put_object(report, "delays_ns");
	json_put_u64(object, "io", total->delays.io_ns);
	json_put_u64(object, "swap", total->delays.swap_ns);
	json_put_u64(object, "reclaim", total->delays.reclaim_ns);
}

static void put_cpu_time(json_object *report, const struct cpu_time *time)
{
	json_object *object = json_put_object(report, "node_cpu_ns");

	json_put_u64(object, "user", time->user_ns);
	json_put_u64(object, "system", time->system_ns);
	json_put_u64(object, "irq", time->irq_ns);
	json_put_u64(object, "softirq", time->softirq_ns);
	json_put_u64(object, "idle", time->idle_ns);
	json_put_u64(object, "iowait", time->iowait_ns);
	json_put_u64(object, "steal", time->steal_ns);
}

static void put_calls(json_object *report, const struct usage *usage)
{
	json_object *array = json_put_array(report, "syscalls");
	const struct call_error *error;
	const struct call *call;

	vec_for_each(call, &usage->calls) {
		json_object *item = json_append_object(array), *errnos;

		json_put_text(item, "name", call->name);
		json_put_u64(item, "count", call->count);
		json_put_u64(item, "errors", call->errors);
		json_put_u64(item, "cpu_ns", call->cpu_ns);
		json_put_u64(item, "blocked_ns", call->blocked_ns);
		json_put_u64(item, "runqueue_ns", call->runqueue_ns);
		json_put_u64(item, "longest_ns", call->longest_ns);
		if (call->sampled_ns)
			json_put_u64(item, "sampled_ns", call->sampled_ns);
		if (call->bytes)
			json_put_u64(item, "bytes", call->bytes);
		errnos = json_put_object(item, "errnos");
		vec_for_each(error, &usage->errors)
			if (streq(error->call, call->name))
				json_put_u64(errnos, error->name, error->count);
	}
}

static void put_culprits(json_object *report, const struct window *window)
{
	json_object *array = json_put_array(report, "preempted_by");
	const struct culprit *culprit;

	if (!window->module)
		return;
	vec_for_each(culprit, &window->total.culprits) {
		json_object *item = json_append_object(array);

		json_put_text(item, "comm", culprit->comm);
		json_put_u64(item, "pid", culprit->pid);
		json_put_identity(item, window_culprit(window, culprit));
		json_put_text(item, "kind", culprit->kind);
		json_put_text(item, "cause", culprit->cause);
		json_put_u64(item, "count", culprit->count);
		json_put_u64(item, "ns", culprit->wait_ns);
	}
}

static void put_lengths(json_object *object, const struct wait_row *wait)
{
	json_object *array = json_put_array(object, "lengths");

	for (unsigned int i = 0; i < NR_LENGTHS; i++) {
		json_object *item;

		if (!wait->by_length[i])
			continue;
		item = json_append_object(array);
		json_put_u64(item, "from_ns", length_from_ns(i));
		json_put_u64(item, "ns", wait->by_length[i]);
	}
}

static void put_waits(json_object *report, const struct usage *usage)
{
	json_object *array = json_put_array(report, "waits");
	const struct wait_row *wait;

	vec_for_each(wait, &usage->waits) {
		json_object *item;

		if (wait_i == TOP_WAITS)
			break;
		item = json_append_object(array);
		json_put_u64(item, "ns", wait->blocked_ns);
		json_put_u64(item, "count", wait->count);
		json_put_wait(item, wait);
		put_lengths(item, wait);
	}
}

static void put_threads(json_object *object, const struct process *process)
{
	json_object *array = json_put_array(object, "threads");
	const struct thread *thread;

	vec_for_each(thread, &process->threads) {
		json_object *item = json_append_object(array);

		json_put_u64(item, "tid", thread->tid);
		json_put_text(item, "comm", thread->comm);
		json_put_ledger(item, &thread->usage.ledger);
		put_switches(item, &thread->usage.switches);
		json_put_io(item, &thread->usage.io);
	}
}

static void put_processes(json_object *report, const struct window *window)
{
	json_object *array = json_put_array(report, "processes");
	const struct process *process;

	vec_for_each(process, &window->processes) {
		json_object *item = json_append_object(array);

		json_put_u64(item, "pid", process->pid);
		json_put_text(item, "comm", process->comm);
		json_put_u64(item, "ppid", process->ppid);
		json_put_text(item, "parent", process->parent);
		json_put_u64(item, "uid", process->uid);
		json_put_identity(item, process);
		json_put_u64(item, "count", process->count);
		json_put_u64(item, "thread_count", process->nr_threads);
		json_put_bool(item, "exited", process->exited);
		json_put_ledger(item, &process->usage.ledger);
		put_switches(item, &process->usage.switches);
		json_put_io(item, &process->usage.io);
		put_requests(item, window, &process->usage);
		if (window->scope != SCOPE_NODE)
			put_threads(item, process);
	}
}

static void put_repairs(json_object *report, const struct window *window)
{
	json_object *repairs = json_put_object(report, "repairs");

	for (int kind = 0; kind < NR_REPAIRS; kind++) {
		json_object *item = json_put_object(repairs, repair_names[kind]);

		json_put_u64(item, "count", window->repairs[kind].count);
		json_put_u64(item, "ns", window->repairs[kind].ns);
	}
}

static void put_filter(json_object *report, const struct filter *filter)
{
	struct strbuf options = STRBUF_INIT;

	filter_describe(&options, filter);
	json_put_text(report, "chosen_by", options.text);
	strbuf_release(&options);
}

json_object *json_new_report(const struct window *window)
{
	static const char *const scopes[] = { "node", "process", "command", "chosen" };
	json_object *report = json_object_new_object();
	int status = window->status;

	json_put_u64(report, "format", JSON_FORMAT);
	json_put_text(report, "source", window->module ? "module" : "procfs");
	json_put_u64(report, "window_ns", window->ns);
	json_put_u64(report, "start_ns", window->start_ns);
	json_put_text(report, "host", window->host);
	json_put_text(report, "kernel", window->kernel);
	json_put_u64(report, "cpus", window->nr_cpus);
	json_put_text(report, "scope", scopes[window->scope]);
	if (window->scope == SCOPE_RUN)
		json_put_text(report, "command", window->command);
	if (window->scope == SCOPE_CHOSEN)
		put_filter(report, window->filter);
	if (window->ended)
		json_put_u64(report, "exit_status", WIFSIGNALED(status) ?
			     128 + WTERMSIG(status) : WEXITSTATUS(status));
	return report;
}

void json_print(FILE *file, json_object *object, bool pretty)
{
	int flags = pretty ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED :
			     JSON_C_TO_STRING_SPACED;

	fputs(json_object_to_json_string_ext(object, flags), file);
	fputc('\n', file);
	json_object_put(object);
}

void render_json(FILE *file, const struct window *window,
		 const struct vec *findings)
{
	json_object *report = json_new_report(window);
	struct vec sums = window_sums(window);

	put_cpu_time(report, &window->cpu_time);
	put_totals(report, &window->total);
	put_calls(report, &window->total);
	json_put_u64(report, "untimed_ns", window->untimed_ns);
	put_culprits(report, window);
	put_waits(report, &window->total);
	put_processes(report, window);
	json_put_sums(report, window, &sums);
	sums_free(&sums);
	if (window->user_stacks)
		json_put_user_stacks(report, window);
	json_put_findings(report, findings);
	json_put_episodes(report, window->history);
	put_repairs(report, window);
	json_put_texts(report, "notes", &window->notes);
	json_print(file, report, true);
}
