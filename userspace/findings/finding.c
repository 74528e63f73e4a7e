// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/finding.h"
#include "util/strbuf.h"

const char *const party_kind_names[NR_PARTY_KINDS] = {
	[PARTY_TASK] = "task",
	[PARTY_KERNEL] = "kernel",
	[PARTY_CPU] = "cpu",
	[PARTY_MEMORY] = "memory",
	[PARTY_DISK] = "disk",
	[PARTY_FILE] = "file",
	[PARTY_PEER] = "peer",
	[PARTY_LOCK] = "lock",
	[PARTY_CGROUP] = "cgroup",
	[PARTY_SETTING] = "setting",
};

/* Frees @old, which may be NULL, and returns it with more text after it. */
static __printf(3, 0) char *extend(char *old, const char *separator,
				   const char *format, va_list args)
{
	struct strbuf text = STRBUF_INIT;

	if (old && *old)
		strbuf_printf(&text, "%s%s", old, separator);
	strbuf_vprintf(&text, format, args);
	free(old);
	return strbuf_detach(&text);
}

struct party *party_new(enum party_kind kind, uint64_t ns, const char *format,
			...)
{
	struct party *party = xzalloc(sizeof(*party));
	va_list args;

	party->kind = kind;
	party->ns = ns;
	party->via = xstrdup("");
	party->comm = xstrdup("");
	va_start(args, format);
	party->name = extend(NULL, "", format, args);
	va_end(args);
	return party;
}

void party_identify(struct party *party, int pid, const char *comm)
{
	free(party->comm);
	party->comm = xstrdup(comm);
	party->pid = pid;
}

struct party *party_of_process(const struct process *process, uint64_t ns)
{
	struct party *party = party_new(process->kthread ? PARTY_KERNEL : PARTY_TASK,
					ns, "%s", process_label(process));

	party->process = process;
	party_identify(party, process->pid, process->comm);
	return party;
}

struct party *party_of_thread(const struct process *process,
			      const struct thread *thread, uint64_t ns)
{
	struct party *party;

	if (!thread->tid || process->threads.count == 1)
		return party_of_process(process, ns);
	party = party_new(PARTY_TASK, ns, "thread %s (%d) of %s", thread->comm,
			  thread->tid, process_label(process));
	party->process = process;
	party_identify(party, process->pid, process->comm);
	party->tid = thread->tid;
	return party;
}

struct party *party_copy(const struct party *party)
{
	struct party *copy = xzalloc(sizeof(*copy));

	*copy = *party;
	copy->name = xstrdup(party->name);
	copy->via = xstrdup(party->via);
	copy->comm = xstrdup(party->comm);
	return copy;
}

void party_free(struct party *party)
{
	if (!party)
		return;
	free(party->name);
	free(party->via);
	free(party->comm);
	free(party);
}

static void parties_release(struct vec *parties)
{
	struct party *party;

	vec_for_each(party, parties)
		party_free(party);
	vec_release(parties);
}

struct finding *finding_alloc(const char *id, const struct process *process,
			      uint64_t ns)
{
	struct finding *finding = xzalloc(sizeof(*finding));

	finding->id = id;
	finding->process = process;
	finding->ns = ns;
	finding->summary = xstrdup("");
	finding->advice = xstrdup("");
	finding->command = xstrdup("");
	return finding;
}

static struct party *copy_without_process(const struct party *party)
{
	struct party *copy = party_copy(party);

	copy->process = NULL;
	return copy;
}

struct finding *finding_copy(const struct finding *finding)
{
	struct finding *copy = finding_alloc(finding->id, NULL, finding->ns);
	const struct citation *setting;
	const struct party *party;
	const char *line;

	copy->observation = finding->observation;
	copy->sampled_ns = finding->sampled_ns;
	copy->working_ns = finding->working_ns;
	copy->all_cpu_time = finding->all_cpu_time;
	vec_for_each(party, &finding->victims)
		vec_push(&copy->victims, copy_without_process(party));
	if (finding->culprit)
		copy->culprit = copy_without_process(finding->culprit);
	vec_for_each(party, &finding->chain)
		vec_push(&copy->chain, copy_without_process(party));
	vec_for_each(setting, &finding->settings)
		finding_cite(copy, setting->name, setting->value);
	copy->function = finding->function ? xstrdup(finding->function) : NULL;
	copy->caller = finding->caller ? xstrdup(finding->caller) : NULL;
	finding_summary(copy, "%s", finding->summary);
	vec_for_each(line, &finding->evidence)
		finding_evidence(copy, "%s", line);
	finding_advice(copy, "%s", finding->advice);
	finding_command(copy, "%s", finding->command);
	return copy;
}

void finding_free(struct finding *finding)
{
	struct citation *setting;

	parties_release(&finding->victims);
	party_free(finding->culprit);
	parties_release(&finding->chain);
	vec_for_each(setting, &finding->settings) {
		free(setting->name);
		free(setting->value);
	}
	vec_free_all(&finding->settings);
	free(finding->function);
	free(finding->caller);
	free(finding->summary);
	vec_free_all(&finding->evidence);
	free(finding->advice);
	free(finding->command);
	free(finding);
}

void findings_release(struct vec *findings)
{
	struct finding *finding;

	vec_for_each(finding, findings)
		finding_free(finding);
	vec_release(findings);
}

void finding_summary(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->summary = extend(finding->summary, "", format, args);
	va_end(args);
}

void finding_evidence(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vec_push(&finding->evidence, extend(NULL, "", format, args));
	va_end(args);
}

void finding_advice(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->advice = extend(finding->advice, " ", format, args);
	va_end(args);
}

void finding_command(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->command = extend(finding->command, "; ", format, args);
	va_end(args);
}

bool finding_cites(const struct finding *finding, const char *name)
{
	const struct citation *setting;

	vec_for_each(setting, &finding->settings)
		if (streq(setting->name, name))
			return true;
	return false;
}

void finding_cite(struct finding *finding, const char *name, const char *value)
{
	struct citation *setting;

	if (!*value || finding_cites(finding, name))
		return;
	setting = vec_push(&finding->settings, xzalloc(sizeof(*setting)));
	setting->name = xstrdup(name);
	setting->value = xstrdup(value);
}

void finding_victim(struct finding *finding, struct party *victim)
{
	vec_push(&finding->victims, victim);
}

void finding_blame(struct finding *finding, struct party *culprit)
{
	party_free(finding->culprit);
	finding->culprit = culprit;
}

void finding_link(struct finding *finding, const char *via, struct party *next)
{
	free(next->via);
	next->via = xstrdup(via);
	vec_push(&finding->chain, next);
}
