// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/held_up.h"
#include "model/user_stacks.h"
#include "render/describe.h"
#include "render/folded.h"
#include "util/map.h"

#define FINEST_PAIR 5000

/* A stretch of a path, and the time that it has. */
struct piece {
	uint64_t ns;
	char frames[];			/* each with a ";" before it */
};

struct folding {
	const struct window *window;
	/* Of struct piece: the two halves of the paths of one call, wait or state. */
	struct vec user, kernel;
	struct strbuf piece;

	struct vec list;
	struct map by_path;
	struct strbuf path;
	bool has_syscalls;
};

static void put_name(struct strbuf *path, const char *name)
{
	for (; *name; name++) {
		if (*name == ';')
			strbuf_puts(path, "\\x3b");
		else
			strbuf_putc(path, *name);
	}
}

static void push_frame(struct strbuf *path, const char *name)
{
	if (*name)
		strbuf_putc(path, ';');
	put_name(path, name);
}

static void push_stack(struct strbuf *path, const struct stack *stack)
{
	if (stack)
		strbuf_printf(path, ";%s", stack->folded);
}

static void push_user_stack(struct strbuf *path, const struct user_frame *frame)
{
	if (!frame)
		return;
	push_user_stack(path, frame->caller);
	push_frame(path, frame->function);
}

/* Takes the text out of @frames. */
static void add_piece(struct vec *pieces, struct strbuf *frames, uint64_t ns)
{
	struct piece *piece;

	if (ns) {
		piece = vec_push(pieces, xzalloc(sizeof(*piece) + frames->length + 1));
		piece->ns = ns;
		strcpy(piece->frames, strbuf_text(frames));
	}
	strbuf_truncate(frames, 0);
}

/* Counts @ns for the path, and cuts that back to @length. */
static void count(struct folding *folding, uint64_t ns, size_t length)
{
	struct strbuf *path = &folding->path;
	uint64_t key = hash_text(0, path->text);
	struct folded *folded = map_get(&folding->by_path, key);

	if (ns && !folded) {
		folded = xzalloc(sizeof(*folded) + path->length + 1);
		memcpy(folded->path, path->text, path->length);
		map_put(&folding->by_path, key, vec_push(&folding->list, folded));
	}
	if (folded)
		folded->ns += ns;
	strbuf_truncate(path, length);
}

/*
 * @call is NULL where the ledger does not split the state by call. With calls
 * untimed, the module cannot tell that a sampled thread has left user mode.
 */
static bool is_sample_of(const struct folding *folding,
			 const struct sample *sample, enum state state,
			 const char *call)
{
	if (!folding->has_syscalls && streq(sample->state, "user"))
		return state == STATE_KERNEL;
	return streq(sample->state, state_names[state]) &&
	       (!call || streq(sample->call, call));
}

/* A few samples stand for more than they saw, so they are scaled down only. */
static void split_kernel(struct folding *folding, const struct usage *usage,
			 enum state state, const char *call, uint64_t ns)
{
	uint64_t sampled = 0, left = ns;
	const struct sample *sample;

	vec_for_each(sample, &usage->samples)
		if (is_sample_of(folding, sample, state, call))
			sampled += sample->cpu_ns;
	vec_for_each(sample, &usage->samples) {
		uint64_t part;

		if (!is_sample_of(folding, sample, state, call))
			continue;
		part = min_u64(left, scale_u64(sample->cpu_ns,
					       min_u64(ns, sampled), sampled));
		push_stack(&folding->piece, sample->stack);
		if (!streq(sample->function, "*"))
			push_frame(&folding->piece, sample->function);
		add_piece(&folding->kernel, &folding->piece, part);
		left -= part;
	}
	add_piece(&folding->kernel, &folding->piece, left);
}

/* Shares @ns among @samples, which it releases. With no @call, each has its own. */
static void split_user(struct folding *folding, struct vec *samples, uint64_t sampled,
		       const char *call, uint64_t ns)
{
	const struct user_sample *sample;
	uint64_t left = ns;

	vec_for_each(sample, samples) {
		uint64_t part = min_u64(left, user_sample_part(sample, sampled, ns));

		push_user_stack(&folding->piece, user_sample_frame(folding->window, sample));
		push_frame(&folding->piece, *call && !streq(call, "unattributed") ? call : sample->call);
		add_piece(&folding->user, &folding->piece, part);
		left -= part;
	}
	push_frame(&folding->piece, call);
	add_piece(&folding->user, &folding->piece, left);
	vec_release(samples);
}

/*
 * The two halves were sampled apart, so each user stack gets its share of every
 * kernel stack. Pairs too small to be seen end at the call.
 */
static void join_halves(struct folding *folding, uint64_t ns)
{
	uint64_t least_ns = folding->user.count > 1 ? ns / FINEST_PAIR : 0;
	struct strbuf *path = &folding->path;
	const struct piece *user, *kernel;
	size_t start = path->length;

	vec_for_each(user, &folding->user) {
		uint64_t left = user->ns;
		size_t length;

		strbuf_puts(path, user->frames);
		length = path->length;
		vec_for_each(kernel, &folding->kernel) {
			uint64_t part = min_u64(left, scale_u64(user->ns, kernel->ns, ns));

			if (part < least_ns)
				continue;
			strbuf_puts(path, kernel->frames);
			count(folding, part, length);
			left -= part;
		}
		count(folding, left, start);
	}
	vec_free_all(&folding->user);
	vec_free_all(&folding->kernel);
}

/* @call is NULL where the ledger does not split the state by call. */
static void fold_part(struct folding *folding, const struct usage *usage, enum state state,
		      const char *call, uint64_t ns)
{
	struct vec samples = VEC_INIT;
	uint64_t sampled = 0;

	if (state != STATE_KERNEL || !folding->has_syscalls)
		sampled = user_samples_on_cpu(usage, state, call, &samples);
	split_user(folding, &samples, sampled, call ?: "", ns);
	if (state != STATE_USER)
		split_kernel(folding, usage, state, call, ns);
	join_halves(folding, ns);
}

static void fold_on_cpu(struct folding *folding, const struct usage *usage)
{
	struct strbuf *path = &folding->path;
	size_t process = path->length;
	const struct call *call;

	for (int state = 0; state < STATE_RUNQUEUE; state++) {
		uint64_t left = usage->ledger.ns[state];

		strbuf_truncate(path, process);
		push_frame(path, state_names[state]);
		if (state != STATE_SYSCALL) {
			fold_part(folding, usage, state, NULL, left);
			continue;
		}
		vec_for_each(call, &usage->calls) {
			fold_part(folding, usage, state, call->name, call->cpu_ns);
			left = sub_u64(left, call->cpu_ns);
		}
		count(folding, left, path->length);
	}
}

static void fold_blocked(struct folding *folding, struct graph *graph,
			 const struct process *owner, bool idle_too)
{
	struct strbuf *path = &folding->path;
	size_t process = path->length;
	const struct wait_row *wait;

	vec_for_each(wait, &owner->usage.waits) {
		struct vec samples = VEC_INIT;
		uint64_t sampled;

		if (!idle_too && !streq(wait->sleep, "D") && !wait_is_held_up(graph, owner, wait))
			continue;
		push_frame(path, *wait->sleep == 'D' ? "uninterruptible" :
			   *wait->sleep == 'T' ? "stopped" : "blocked");
		sampled = user_samples_in_wait(&owner->usage, wait, &samples);
		split_user(folding, &samples, sampled, wait->call, wait->blocked_ns);
		push_stack(&folding->piece, wait->stack);
		add_piece(&folding->kernel, &folding->piece, wait->blocked_ns);
		join_halves(folding, wait->blocked_ns);
		strbuf_truncate(path, process);
	}
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct folded *)a)->path,
		      ((const struct folded *)b)->path);
}

struct vec folded_stacks(const struct window *window, enum folded_kind kind)
{
	struct folding folding = { .window = window, .has_syscalls = window->has_syscalls };
	struct graph *graph = graph_new(window);
	const struct process *process;

	vec_for_each(process, &window->processes) {
		strbuf_truncate(&folding.path, 0);
		put_name(&folding.path, *process->comm ? process->comm : "?");
		if (kind == FOLDED_ON_CPU)
			fold_on_cpu(&folding, &process->usage);
		else
			fold_blocked(&folding, graph, process, kind == FOLDED_BLOCKED);
	}
	graph_free(graph);
	map_release(&folding.by_path);
	strbuf_release(&folding.path);
	strbuf_release(&folding.piece);
	vec_sort(&folding.list, compare_paths);
	return folding.list;
}
