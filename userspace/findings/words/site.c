// SPDX-License-Identifier: GPL-2.0
/* Words for where waits took place, how long they were and how they ended. */
#include <stdlib.h>

#include "findings/table/frames.h"
#include "findings/words/words.h"

#define STACK_FRAMES	6
#define SITES_SHOWN	3

const char *call_words(const char *call)
{
	if (streq(call, "page_fault"))
		return "page faults";
	return *call && !streq(call, "user") ? call : "the kernel";
}

const struct mount *slice_mount(struct graph *graph, const struct slice *slice)
{
	const struct call_target *target = vec_at(&slice->targets, 0);
	const struct mounts *mounts = &graph->labeller.mounts;
	const struct wait_row *wait = slice->wait;

	if (wait)
		return mount_of(mounts, wait->target_kind, wait->dev, wait->target);
	return target ? mount_of(mounts, target->target_kind, target->dev, target->target) :
			&no_mount;
}

uint64_t by_site(struct graph *graph, const struct slice *slice)
{
	const struct wait_row *wait = slice->wait;
	uint64_t key = hash_text(0, slice->call);

	if (!wait)
		return 0;
	if (wait_on_file(wait) && slice->kind != WAIT_LOCK)
		return hash_text(key, slice_mount(graph, slice)->point);
	/* A server's clients differ only in their ports. */
	if (wait_port(wait) >= FIRST_CLIENT_PORT && slice->kind != WAIT_REPLY)
		return hash_text(key, wait->target_kind);
	return hash_text(hash_text(key, wait->target_kind), wait->target);
}

/* The file that has nearly all of the time, or the directory that holds them all. */
static char *file_words(struct graph *graph, const struct loss *site)
{
	const char *path = site->largest->wait->target;
	const char *point = slice_mount(graph, site->largest)->point;
	size_t length = *path == '/' ? strlen(path) : 0;
	const struct slice *slice;
	uint64_t same_ns = 0;

	vec_for_each(slice, &site->slices) {
		const char *other = slice->wait->target;
		size_t common = 0;

		same_ns += streq(other, path) ? slice->ns : 0;
		while (common < length && other[common] == path[common])
			common++;
		length = *other == '/' ? common : length;
	}
	if (*path && !streq(path, "*") && reaches(same_ns, NEARLY_ALL_PERCENT, site->ns))
		return xstrdup(path);
	while (length && path[--length] != '/')
		;
	if (length && length >= strlen(point))
		return xasprintf("files in %.*s", (int)length, path);
	return *point ? xasprintf("files in %s", point) : xstrdup("files");
}

char *site_target(struct graph *graph, const struct loss *site)
{
	static const struct {
		const char *kind, *before, *unnamed;
	} kinds[] = {
		{ "tcp", "TCP ", "TCP sockets" },
		{ "udp", "UDP ", "a UDP socket" },
		{ "listen", "its listener ", "its listeners" },
		{ "unix", "the socket ", "a unix socket" },
		{ "socket", "the socket ", "a socket" },
		{ "pipe", "the pipe ", "a pipe" },
		{ "futex", "the word at ", "" },
	};
	const struct wait_row *wait = site->largest->wait;
	const struct slice *last = site->slices.items[site->slices.count - 1];
	bool named = *wait->target && !streq(wait->target, "*") &&
		     streq(wait->target, last->wait->target);

	if (strstr(wait->target, "[eventpoll]"))
		return xstrdup("");
	if (wait_on_file(wait))
		return file_words(graph, site);
	if (wait_on(wait, "pipe"))
		named = *wait->target == '/';
	if (wait_on(wait, "futex") && named && streq(wait->wants, "lock"))
		return xasprintf("the lock at %s", wait->target);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (wait_on(wait, kinds[i].kind))
			return named ? xasprintf("%s%s", kinds[i].before, wait->target) :
				       xstrdup(kinds[i].unnamed);
	return xstrdup(named ? wait->target : "");
}

static void put_place(struct strbuf *text, struct graph *graph, const struct loss *site)
{
	const struct wait_row *wait = site->largest->wait;
	char *target = site_target(graph, site);

	strbuf_printf(text, "in %s%s%s",
		      *wait->call || !*stack_wchan(wait->stack) ? call_words(wait->call) :
								  stack_wchan(wait->stack),
		      *target ? " on " : "", target);
	free(target);
}

static void put_times(struct strbuf *text, uint64_t each_ns, uint64_t count)
{
	if (count == 2)
		strbuf_printf(text, "%s, twice,", human_ns(each_ns));
	else
		strbuf_printf(text, "%s, %s times,", human_ns(each_ns), human_count(count));
}

/* Waits of one length, one after another, are a timer's mark. */
static bool is_rhythmic(const struct loss *loss, const struct lengths *lengths)
{
	const struct stall *shortest = vec_at(&lengths->stalls, lengths->stalls.count - 1);

	return lengths->stalls.count > 1 && !lengths->nr_waiting &&
	       shortest->inside_ns >= STALL_NS / 2 &&
	       reaches(shortest->inside_ns, 90, lengths->longest->wait.blocked_ns) &&
	       reaches(lengths->stalls_ns, 99, loss->ns);
}

static void put_amount(struct strbuf *text, const struct loss *loss,
		       const struct lengths *lengths)
{
	const struct stall *longest = lengths->longest;

	if (is_rhythmic(loss, lengths))
		put_times(text, lengths->stalls_ns / lengths->stalls.count, lengths->stalls.count);
	else if (lengths->ended)
		strbuf_puts(text, human_ns(loss->ns));
	else if (lengths->nr_waiting > 1)
		strbuf_printf(text, "%s%s so far, in %s threads,",
			      lengths->nr_waiting > 2 ? "up to " : "",
			      human_ns(longest->wait.blocked_ns), human_count(lengths->nr_waiting));
	else if (longest && longest->wait.blocked_ns > loss->ns)
		strbuf_printf(text, "%s%s so far", longest->early ? "at least " : "",
			      human_ns(longest->wait.blocked_ns));
	else
		strbuf_printf(text, "%s so far", human_ns(loss->ns));
}

static void put_outcome(struct strbuf *text, const struct wait_row *ended)
{
	if (streq(ended->result, "timeout"))
		strbuf_puts(text, ", and timed out");
	else if (wait_timed_out(ended))
		strbuf_printf(text, ", and timed out (%s)", ended->result);
	else if (streq(ended->result, "interrupted"))
		strbuf_puts(text, ", until a signal came");
	else if (*ended->result && !streq(ended->result, "ok"))
		strbuf_printf(text, ", and got %s", ended->result);
}

/* A signal stops all threads at once, so their times are not added up. */
static void put_stops(struct strbuf *text, const struct loss *loss,
		      const struct lengths *lengths)
{
	struct episodes episodes = stalls_episodes(&lengths->stalls);

	if (!reaches(lengths->stalls_ns, 90, loss->ns))
		episodes = (struct episodes){ 0, loss->ns };
	strbuf_printf(text, "spent %s stopped by a signal or a tracer", human_ns(episodes.ns));
	if (episodes.count > 1)
		strbuf_printf(text, ", in %s stops", human_count(episodes.count));
}

char *wait_words(struct graph *graph, const struct loss *loss)
{
	struct vec sites = losses_by(graph, &loss->slices, by_site, 0);
	const struct loss *site = sites.items[0];
	struct lengths lengths = lengths_of(loss);
	struct strbuf text = STRBUF_INIT;

	if (loss->row->wait == WAIT_STOPPED) {
		put_stops(&text, loss, &lengths);
	} else {
		strbuf_puts(&text, "waited ");
		put_amount(&text, loss, &lengths);
		if (reaches(site->ns, 90, loss->ns))
			strbuf_putc(&text, ' ');
		else
			strbuf_printf(&text, "%s %s of that ",
				      text.text[text.length - 1] == ',' ? "" : ",",
				      human_share(site->ns, loss->ns));
		put_place(&text, graph, site);
		if (lengths.ended)
			put_outcome(&text, lengths.ended);
	}
	lengths_release(&lengths);
	losses_release(&sites);
	return strbuf_detach(&text);
}

void say_other_sites(struct finding *finding, struct graph *graph, const struct loss *loss)
{
	struct vec sites = losses_by(graph, &loss->slices, by_site,
				     loss->ns / 100 * MENTION_PERCENT);
	struct strbuf list = STRBUF_INIT;
	const struct loss *site;

	vec_for_each(site, &sites) {
		if (!site_i || site_i > SITES_SHOWN)
			continue;
		list_add(&list, "%s ", human_ns(site->ns));
		put_place(&list, graph, site);
	}
	if (list.length)
		finding_evidence(finding, "the rest: %s", list.text);
	strbuf_release(&list);
	losses_release(&sites);
}

void say_stack(struct finding *finding, const struct loss *loss)
{
	struct strbuf frames = STRBUF_INIT;
	const struct slice *slice;
	const struct stack *stack;
	size_t first, shown = 0;

	vec_for_each(slice, &loss->slices)
		if (slice->wait && slice->wait->stack && slice->row == loss->row)
			break;
	if (!slice)
		return;
	stack = slice->wait->stack;
	for (first = stack->depth; first && shown < STACK_FRAMES; first--)
		shown += !frame_matches(DULL_FRAMES, stack->frames[first - 1]);
	for (size_t i = first; i < stack->depth; i++)
		if (!frame_matches(DULL_FRAMES, stack->frames[i]))
			strbuf_printf(&frames, "%s%.*s", frames.length ? " > " : "",
				      (int)strcspn(stack->frames[i], "."), stack->frames[i]);
	if (shown)
		finding_evidence(finding, "%s, at %s",
				 streq(slice->wait->sleep, "D") ? "in state D" : "asleep",
				 frames.text);
	strbuf_release(&frames);
}

static void say_longest(struct finding *finding, const struct window *window,
			const struct lengths *lengths)
{
	const struct stall *stall = lengths->longest;

	if (stall->early)
		finding_evidence(finding,
				 "thread %d (%s) was waiting already when %s, so %s is a lower bound",
				 stall->tid, stall->comm,
				 window->module ? "the module was loaded" : "taskwhy first looked",
				 human_ns(stall->wait.blocked_ns));
	else
		finding_evidence(finding, "%s began at %s in thread %d (%s), and %s %s",
				 lengths->count > 1 ? "the longest wait" : "the wait",
				 human_time(stall->start_ns), stall->tid, stall->comm,
				 stall->wait.in_progress ? "still goes on after" : "lasted",
				 human_ns(stall->wait.blocked_ns));
}

static void put_length(struct strbuf *list, unsigned int length)
{
	if (!length)
		strbuf_puts(list, "under 1 ms");
	else if (length == NR_LENGTHS - 1)
		strbuf_printf(list, "%s or more", human_ns(length_from_ns(length)));
	else
		strbuf_printf(list, "%s to %s", human_ns(length_from_ns(length)),
			      human_ns(length_from_ns(length + 1)));
}

/* Worth a line only where the mean would mislead. */
static void say_spread(struct finding *finding, const struct loss *loss,
		       const struct lengths *lengths)
{
	uint64_t mean_ns = loss->asleep_ns / lengths->count;
	struct strbuf list = STRBUF_INIT;

	if (!lengths->has_lengths || reaches(mean_ns, MOSTLY_PERCENT, lengths->typical_ns))
		return;
	for (unsigned int i = NR_LENGTHS; i--;) {
		if (!reaches(lengths->by_length[i], MENTION_PERCENT, loss->asleep_ns))
			continue;
		list_add(&list, "%s %s", human_share(lengths->by_length[i], loss->asleep_ns),
			 list.length ? "to those of " : "of the time went to those of ");
		put_length(&list, i);
	}
	if (list.length)
		finding_evidence(finding, "their mean is %s, but %s", human_ns(mean_ns), list.text);
	strbuf_release(&list);
}

void say_lengths(struct finding *finding, const struct window *window,
		 const struct loss *loss)
{
	struct lengths lengths = lengths_of(loss);
	const char *count = human_count(lengths.count);

	if (lengths.ticks) {
		finding_evidence(finding, "its loop timed out %s times meanwhile, and waited on",
				 human_count(lengths.ticks));
	} else if (lengths.count > 2 && loss->largest->kind != WAIT_STOPPED && lengths.ended) {
		if (reaches(lengths.stalls_ns, MOSTLY_PERCENT, loss->asleep_ns))
			finding_evidence(finding, "%s waits; half of the time went to those of %s or more",
					 count, human_ns(lengths.typical_ns));
		else
			finding_evidence(finding, "%s waits, most of the time in those of about %s",
					 count, human_ns(lengths.typical_ns));
		say_spread(finding, loss, &lengths);
	}
	if (lengths.longest && lengths.longest->wait.blocked_ns >= STALL_NS / 2)
		say_longest(finding, window, &lengths);
	lengths_release(&lengths);
}
