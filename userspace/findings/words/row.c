// SPDX-License-Identifier: GPL-2.0
/* What a row of the table has to say of a loss, and the evidence that it asks for. */
#include <stdio.h>
#include <stdlib.h>

#include "findings/words/words.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/.,:_@+-"

bool is_plain_word(const char *text)
{
	return *text && *text != '-' && !text[strspn(text, PLAIN_CHARACTERS)];
}

/* The largest slice that has the loss's row. */
static const struct slice *example(const struct loss *loss)
{
	const struct slice *slice;

	vec_for_each(slice, &loss->slices)
		if (slice->row == loss->row)
			break;
	return slice;
}

static const char *slice_target(const struct slice *slice)
{
	const struct call_target *target = vec_at(&slice->targets, 0);
	const char *name = slice->wait ? slice->wait->target : target ? target->target : "";

	return streq(name, "*") ? "" : name;
}

/* Some calls and page faults do not tell their file. */
const struct mount *loss_mount(struct graph *graph, const struct loss *loss)
{
	const struct slice *slice;

	vec_for_each(slice, &loss->slices)
		if (slice_mount(graph, slice) != &no_mount)
			return slice_mount(graph, slice);
	return &no_mount;
}

/* To free; "" if it is not known. */
static char *value_of(struct inquiry *inquiry, const struct loss *loss, const char *name)
{
	const struct process *process = loss->process;

	if (streq(name, "pid"))
		return process->pid && !process->exited ? xasprintf("%d", process->pid) : xstrdup("");
	if (streq(name, "cpus"))
		return xasprintf("%u", inquiry->window->nr_cpus);
	if (streq(name, "comm") || streq(name, "parent"))
		return xstrdup(*name == 'c' ? process->comm : process->parent);
	if (streq(name, "call"))
		return xstrdup(call_words(example(loss)->call));
	if (streq(name, "target"))
		return xstrdup(slice_target(example(loss)));
	if (streq(name, "mount"))
		return xstrdup(loss_mount(inquiry->graph, loss)->point);
	if (streq(name, "source"))
		return xstrdup(loss_mount(inquiry->graph, loss)->source);
	if (starts_with(name, "path:"))
		return xstrdup(host_fact_path(inquiry->window, strchr(name, ':') + 1));
	return xstrdup(starts_with(name, "value:") ?
		       host_fact(inquiry->window, strchr(name, ':') + 1) : "");
}

/* What a sentence says for a value that is not known. */
static const char *stand_in(const char *name)
{
	if (streq(name, "mount") || streq(name, "source"))
		return streq(name, "mount") ? "the mount" : "the server";
	if (streq(name, "pid") || streq(name, "parent"))
		return streq(name, "pid") ? "PID" : "its parent";
	return streq(name, "target") ? "its target" : "unknown";
}

/* To free. NULL if it is a @command that would not be whole, or not safe. */
static char *expand(struct inquiry *inquiry, const struct loss *loss, const char *text,
		    bool command)
{
	struct strbuf out = STRBUF_INIT;
	bool good = true;

	while (*text) {
		char name[64], *value;
		int length = 0;

		if (sscanf(text, "{%63[a-z0-9_.:]}%n", name, &length) != 1 || !length) {
			strbuf_putc(&out, *text++);
			continue;
		}
		value = value_of(inquiry, loss, name);
		good &= !command || is_plain_word(value);
		strbuf_puts(&out, *value ? value : stand_in(name));
		free(value);
		text += length;
	}
	if (good)
		return strbuf_detach(&out);
	strbuf_release(&out);
	return NULL;
}

static void add_advice(struct inquiry *inquiry, struct finding *finding,
		       const struct loss *loss, const char *text)
{
	char *sentences = text ? expand(inquiry, loss, text, false) : NULL;

	if (sentences)
		finding_advice(finding, "%s", sentences);
	free(sentences);
}

void say_row_advice(struct inquiry *inquiry, struct finding *finding,
		    const struct loss *loss)
{
	const struct mechanism *row = loss->row;
	char *command = row->command ? expand(inquiry, loss, row->command, true) : NULL;

	add_advice(inquiry, finding, loss, row->advice);
	if (command || !row->command)
		add_advice(inquiry, finding, loss, row->harm);
	if (command)
		finding_offer(finding, "%s", command);
	free(command);
}

/* Who else waited longest to write to the same file system. */
static void say_writers(struct inquiry *inquiry, struct finding *finding,
			const struct loss *loss)
{
	const struct table *meminfo = window_facts(inquiry->window, "meminfo");
	const struct mount *mount = loss_mount(inquiry->graph, loss);
	const struct slice *slice, *worst = NULL;

	if (meminfo)
		finding_evidence(finding, "%s of the page cache was dirty or being written",
				 human_bytes(table_value_u64(meminfo, "Dirty") +
					     table_value_u64(meminfo, "Writeback")));
	vec_for_each(slice, &inquiry->working)
		if (slice->wait && slice->row->shows & SHOW_DIRTY &&
		    slice->ns > (worst ? worst->ns : FLOOR_NS) &&
		    !streq(slice->process->comm, loss->process->comm) &&
		    (mount == &no_mount || slice_mount(inquiry->graph, slice) == mount))
			worst = slice;
	if (!worst)
		return;
	finding_evidence(finding, "%s also wrote%s, and waited %s in %s on %s",
			 process_label(worst->process),
			 mount == &no_mount ? "" : " to that file system", human_ns(worst->ns),
			 call_words(worst->call),
			 *slice_target(worst) ? slice_target(worst) : "its files");
	if (reaches(worst->ns, MOSTLY_PERCENT, inquiry->window->ns))
		finding_advice(finding, "It probably competes with %s for the disk: first try them at different times, or on separate disks.",
			       worst->process->comm);
}

/* How close a thread is to the waiter: its sibling, or on the same files. */
static int nearness(const struct stall *waiter, const struct stall *other)
{
	char directory[32];

	snprintf(directory, sizeof(directory), "/proc/%d/", other->pid);
	if (other->pid == waiter->pid || starts_with(waiter->wait.target, directory))
		return 2;
	return *other->wait.dev && streq(other->wait.dev, waiter->wait.dev);
}

/* The holder has no mark. But it was in state D first, and for something else. */
static void say_holder(struct inquiry *inquiry, struct finding *finding,
		       const struct loss *loss)
{
	struct lengths lengths = lengths_of(loss);
	const struct stall *waiter = lengths.longest, *stall, *best = NULL;

	lengths_release(&lengths);
	if (!waiter || !waiter->wait.in_progress)
		return;
	vec_for_each(stall, &inquiry->window->waiting) {
		if (stall->wait.blocked_ns < waiter->wait.blocked_ns && !stall->early)
			break;
		if (streq(stall->wait.sleep, "D") && stall->process && !stall->process->kthread &&
		    (!best || nearness(waiter, stall) > nearness(waiter, best)) &&
		    !(label_wait(&inquiry->graph->labeller, stall->process, &stall->wait,
				 stall->wait.call, stall->wait.wants)->shows & SHOW_HOLDER))
			best = stall;
	}
	if (best)
		finding_evidence(finding,
				 "the holder may be thread %d of %s, which has been in state D for longer, in %s%s%s at %s",
				 best->tid, process_label(best->process),
				 call_words(best->wait.call), *best->wait.target ? " on " : "",
				 best->wait.target, stack_wchan(best->wait.stack));
}

void say_held_lock(struct inquiry *inquiry, struct finding *root, const struct loss *loss,
		   const char *holder)
{
	char *words = expand(inquiry, loss, loss->row->words, false);

	finding_evidence(root, "%s; mostly it was %s that released it", words, holder);
	free(words);
	if (!*root->command)
		add_advice(inquiry, root, loss, loss->row->advice);
}

static void say_size(struct finding *finding, const struct window *window, int pid)
{
	const struct table *resident = window_facts_of(window, "resident", pid);

	if (resident)
		finding_evidence(finding, "its resident size is %s",
				 human_bytes(table_u64(resident, table_find_u64(resident, "pid", pid),
						       "resident_bytes")));
}

/* A fault reads the pages around its own too, as many as the disk's read-ahead. */
static void say_read_around(struct finding *finding, const struct window *window,
			    const struct loss *loss)
{
	const struct usage *usage = &loss->process->usage;
	uint64_t faults = usage->faults.minor + usage->faults.major;
	uint64_t bytes = usage->io.read_bytes;
	const struct call *call;

	/* Some calls read, and do not return how much. */
	vec_for_each(call, &usage->calls)
		bytes = patterns_match("io_submit io_uring_enter readahead fadvise* madvise",
				       call->name) ? 0 : sub_u64(bytes, call->bytes);
	if (!window_counts_calls(window) || !strstr(loss->row->frames ?: "", "filemap_fault") ||
	    usage->faults.major < READ_AROUND_FAULTS || bytes / faults < READ_AROUND_BYTES)
		return;
	finding_summary(finding, "; each read %s, most of which it probably never touched",
			human_bytes(bytes / usage->faults.major));
	finding_advice(finding, "Lower queue/read_ahead_kb of that disk in /sys/block and have it open the file again, or have it call madvise with MADV_RANDOM. The first slows down all who read that disk in order.");
}

/* Where no task is to blame, the row tells what kind of thing is. */
static void blame_resource(struct finding *finding, const struct loss *loss,
			   const struct mount *mount, const char *disk)
{
	const struct citation *setting = vec_at(&finding->settings, 0);
	const struct mechanism *row = loss->row;
	const struct slice *slice = example(loss);
	char *target;

	if (finding->culprit || finding->observation || is_general(row))
		return;
	target = main_target(loss);
	if (loss->process->kthread)
		finding_blame(finding, loss_party(loss));
	else if (*disk)
		finding_root(finding, "the disk", party_new(PARTY_DISK, loss->ns, "%s", disk));
	else if (setting && row->command)
		finding_blame(finding, party_new(PARTY_SETTING, loss->ns, "%s", setting->name));
	else if (row->shows & SHOW_MEMORY)
		finding_blame(finding, party_new(PARTY_MEMORY, loss->ns, "memory"));
	else if (slice->wait && wait_port(slice->wait))
		finding_blame(finding, party_new(PARTY_PEER, loss->ns, "%s", slice->wait->target));
	else if (slice->wait && *slice->wait->target == '/')
		finding_blame(finding, party_new(PARTY_FILE, loss->ns, "%s",
						 row->targets || !*mount->point ?
						 slice->wait->target : mount->point));
	else if (row->targets && *target)
		finding_blame(finding, party_new(PARTY_FILE, loss->ns, "%s", target));
	free(target);
}

bool is_clause(const struct loss *loss)
{
	return loss->row->words && starts_with(loss->row->words, "{call} ") && !loss->process->kthread;
}

void say_row(struct inquiry *inquiry, struct finding *finding, const struct loss *loss)
{
	const struct window *window = inquiry->window;
	const struct mechanism *row = loss->row;
	const char *disk = "";

	if (row->words) {
		char *words = expand(inquiry, loss, row->words, false);

		if (loss->count > 1 && starts_with(words, "it "))
			finding_summary(finding, ": each %s", words + strlen("it "));
		else
			finding_summary(finding, "%s%s", is_clause(loss) ? "because " : ": ", words);
		free(words);
	}
	say_patron(inquiry, finding, loss);
	if (row->shows & SHOW_HOLDER)
		say_holder(inquiry, finding, loss);
	if (row->shows & SHOW_DISK) {
		disk = say_disk(finding, window, loss_mount(inquiry->graph, loss));
		say_disk_time(finding, window, loss_mount(inquiry->graph, loss));
		if (waited_above_disk(inquiry->graph, loss))
			disk = "";
	}
	if (row->shows & SHOW_DIRTY)
		say_writers(inquiry, finding, loss);
	if (row->shows & SHOW_SIZE)
		say_size(finding, window, loss->process->pid);
	if (row->shows & SHOW_SOCKETS)
		say_sockets(finding, window);
	if (row->shows & SHOW_UDP_PORT)
		say_crowded_port(finding, window, loss);
	if (row->shows & SHOW_MEMORY)
		say_memory(finding, window);
	if (streq(row->id, "major-faults"))
		say_read_around(finding, window, loss);
	say_memory_rival(inquiry, finding, loss);
	if (row->counters)
		say_counters(finding, window, row->counters);
	if (row->settings)
		say_settings(finding, window, row->settings);
	blame_resource(finding, loss, loss_mount(inquiry->graph, loss),
		       row->shows & SHOW_HOLDER ? "" : disk);
}
