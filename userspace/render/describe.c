// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>

#include "render/describe.h"
#include "util/map.h"
#include "util/text.h"
#include "util/units.h"

static void add_share(struct strbuf *out, uint64_t part, uint64_t whole,
		      const char *name)
{
	if (part >= whole / 100)
		strbuf_printf(out, "%s %s, ", human_share(part, whole), name);
}

void describe_node(struct strbuf *out, const struct window *window)
{
	const struct cpu_time *time = &window->cpu_time;
	const char *kernel = window->kernel, *arch = strstr(kernel, ".x86_64");

	if (*window->host)
		strbuf_printf(out, "%s, ", window->host);
	if (*kernel)
		strbuf_printf(out, "%.*s, ", (int)(arch ? arch - kernel :
						   (long)strlen(kernel)), kernel);
	if (window->nr_cpus)
		strbuf_printf(out, "%u CPU%s, ", window->nr_cpus,
			      window->nr_cpus > 1 ? "s" : "");
	strbuf_puts(out, human_ns(window->ns));
	if (!time->all_ns)
		return;
	strbuf_printf(out, ": %s user, %s system, ",
		      human_share(time->user_ns, time->all_ns),
		      human_share(time->system_ns, time->all_ns));
	add_share(out, time->irq_ns + time->softirq_ns, time->all_ns, "irq");
	add_share(out, time->iowait_ns, time->all_ns, "iowait");
	add_share(out, time->steal_ns, time->all_ns, "stolen");
	strbuf_printf(out, "%s idle", human_share(time->idle_ns, time->all_ns));
}

static void describe_command(struct strbuf *out, const struct window *window)
{
	uint64_t processes = 0, threads = 0;
	const struct process *process;

	text_fit(out, window->command, 200, false);
	if (!window->ended)
		strbuf_puts(out, ": running for");
	else if (WIFSIGNALED(window->status))
		strbuf_printf(out, ": killed by signal %d after",
			      WTERMSIG(window->status));
	else
		strbuf_printf(out, ": exit status %d after",
			      WEXITSTATUS(window->status));
	strbuf_printf(out, " %s, with %s on a CPU", human_ns(window->ns),
		      human_ns(ledger_cpu_ns(&window->total.ledger)));

	vec_for_each(process, &window->processes) {
		processes += process->count;
		threads += process->nr_threads;
	}
	if (window->module && processes > 1)
		strbuf_printf(out, ", in %s processes", human_count(processes));
	else if (window->module && threads > 1)
		strbuf_printf(out, ", in %s threads", human_count(threads));
}

static void describe_choice(struct strbuf *out, const struct window *window)
{
	const struct process *process, *first = vec_at(&window->processes, 0);
	const char *job = first && filter_has(window->filter, FILTER_CGROUP) ? first->job : "";
	uint64_t processes = 0;

	vec_for_each(process, &window->processes) {
		processes += process->count;
		job = streq(job, process->job) ? job : "";
	}
	/* One job may be looked for in several places. */
	if (*job && window->filter->criteria[FILTER_CGROUP].count > 1)
		strbuf_puts(out, job);
	else
		filter_describe(out, window->filter);
	strbuf_printf(out, ": %s process%s, with %s on a CPU",
		      human_count(processes), processes == 1 ? "" : "es",
		      human_ns(ledger_cpu_ns(&window->total.ledger)));
}

void describe_scope(struct strbuf *out, const struct window *window)
{
	const struct process *process = vec_at(&window->processes, 0);

	if (window->scope == SCOPE_RUN)
		describe_command(out, window);
	else if (window->scope == SCOPE_CHOSEN)
		describe_choice(out, window);
	else if (window->scope == SCOPE_PID && process)
		strbuf_printf(out, "%s: %s thread%s, with %s on a CPU%s",
			      process_label(process),
			      human_count(process->nr_threads),
			      process->nr_threads == 1 ? "" : "s",
			      human_ns(ledger_cpu_ns(&window->total.ledger)),
			      process->exited ? "; it has exited" : "");
}

void describe_name(struct strbuf *out, const struct process *process)
{
	if (process->kind == PROCESS_GROUP && process->count > 1)
		strbuf_printf(out, "%s x ", human_count(process->count));
	strbuf_puts(out, process->comm);
	if (*process->title)
		strbuf_printf(out, ": %s", process_short_title(process));
}

void describe_whose(struct strbuf *out, const struct process *process)
{
	struct strbuf list = STRBUF_INIT;

	process_whose(&list, process);
	if (list.length)
		strbuf_printf(out, " [%s]", list.text);
	strbuf_release(&list);
}

static const char *top_function(const struct usage *usage, enum state state)
{
	const struct sample *sample;

	vec_for_each(sample, &usage->samples)
		if (streq(sample->state, state_names[state]) &&
		    !streq(sample->function, "*"))
			return sample->function;
	return "";
}

static const char *top_interrupt(const struct usage *usage, enum state state)
{
	const struct interrupt *interrupt;

	vec_for_each(interrupt, &usage->interrupts)
		if (streq(interrupt->state, state_names[state]))
			return interrupt->name;
	return "";
}

/* A program has a row for each of its processes, and for each cause. */
static const char *top_culprit(const struct usage *usage)
{
	struct vec sums = VEC_INIT;
	const struct culprit *culprit;
	struct map by_name = MAP_INIT;
	const char *top = "";
	uint64_t top_ns = 0;

	vec_for_each(culprit, &usage->culprits) {
		uint64_t key = hash_text(0, culprit->comm);
		uint64_t *ns = map_get(&by_name, key) ?:
			map_put(&by_name, key, vec_push(&sums, xzalloc(sizeof(*ns))));

		*ns += culprit->wait_ns;
		if (*ns > top_ns) {
			top = culprit->comm;
			top_ns = *ns;
		}
	}
	map_release(&by_name);
	vec_free_all(&sums);
	return top;
}

static const char *top_sleep(const struct usage *usage, bool uninterruptible)
{
	const struct call *call, *longest = NULL;
	const struct wait_row *wait;

	vec_for_each(wait, &usage->waits)
		if (*wait->sleep && (!uninterruptible || *wait->sleep == 'D'))
			return *wait->call ? wait->call : stack_wchan(wait->stack);
	vec_for_each(call, &usage->calls)
		if (call->blocked_ns > (longest ? longest->blocked_ns : 0))
			longest = call;
	return longest ? longest->name : "";
}

static const char *state_detail(const struct usage *usage, enum state state)
{
	const struct call *call = vec_at(&usage->calls, 0);

	if (state == STATE_SYSCALL)
		return call ? call->name : "";
	if (state == STATE_RUNQUEUE)
		return top_culprit(usage);
	if (state == STATE_IRQ || state == STATE_SOFTIRQ)
		return top_interrupt(usage, state);
	return state == STATE_USER ? "" : top_function(usage, state);
}

/* Idle threads say little of a process that has work, so sleep counts last. */
void describe_mostly(struct strbuf *out, const struct usage *usage)
{
	const struct ledger *ledger = &usage->ledger;
	enum state state = STATE_USER;
	const char *name, *detail;

	for (int i = 0; i < STATE_BLOCKED; i++)
		if (ledger->ns[i] > ledger->ns[state])
			state = i;
	if (ledger->d_ns > ledger->ns[state]) {
		name = "D";
		detail = top_sleep(usage, true);
	} else if (ledger_active_ns(ledger) < min_u64(ledger->wall_ns / 10,
						      NSEC_PER_SEC)) {
		name = "sleep";
		detail = top_sleep(usage, false);
	} else {
		name = state_names[state];
		detail = state_detail(usage, state);
	}
	strbuf_printf(out, "%s%s%s", name, *detail ? ": " : "", detail);
}

void describe_call(struct strbuf *out, const struct wait_row *wait)
{
	if (streq(wait->call, "page_fault"))
		strbuf_puts(out, "page fault");
	else
		strbuf_puts(out, *wait->call ? wait->call : "-");
}

void describe_target(struct strbuf *out, const struct wait_row *wait)
{
	const char *kind = wait->target_kind, *function = stack_wchan(wait->stack);

	if (streq(wait->target, "*") && *kind)
		strbuf_printf(out, "%s (various)", kind);
	else if (*wait->target && (streq(kind, "file") || streq(kind, "path") ||
				   streq(kind, "anon") ||
				   starts_with(wait->target, kind)))
		strbuf_puts(out, wait->target);
	else if (*kind)
		strbuf_printf(out, "%s%s%s", kind, *wait->target ? " " : "",
			      wait->target);
	else if (*function)
		strbuf_printf(out, "in %s", function);
	else
		strbuf_puts(out, "-");
}

void describe_outcome(struct strbuf *out, const struct wait_row *wait)
{
	if (wait->in_progress)
		strbuf_puts(out, "in progress");
	else if (*wait->result && !streq(wait->result, "ok"))
		strbuf_puts(out, wait->result);
	else if (*wait->waker && !streq(wait->waker_kind, "timer"))
		strbuf_printf(out, "by %s", wait->waker);
	else if (*wait->waker_kind)
		strbuf_printf(out, "by %s", wait->waker_kind);
	else
		strbuf_puts(out, *wait->result ? wait->result : "-");
}

void describe_chain(struct strbuf *out, const struct finding *finding)
{
	const struct party *party;

	/* A lone victim is in the summary already. */
	if (finding->chain.count < 2)
		return;
	vec_for_each(party, &finding->chain) {
		if (party_i && *party->via)
			strbuf_printf(out, " -[%s]-> ", party->via);
		else if (party_i)
			strbuf_puts(out, " -> ");
		strbuf_puts(out, party->name);
	}
}
