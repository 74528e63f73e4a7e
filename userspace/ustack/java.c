// SPDX-License-Identifier: GPL-2.0
/*
 * A JVM in a container knows its threads by other ids than ours. So a thread of its
 * list is matched with one that the sampler saw by the address of its stack.
 */
#include <stdlib.h>

#include "ustack/java.h"
#include "ustack/java_locks.h"
#include "ustack/sampler.h"
#include "util/clock.h"

/* The mean time between two lists; it varies, so as not to keep step with a program. */
#define ROUND_NS	(40 * NSEC_PER_MSEC)
/* Rounds become rarer once they have used this much, and then take a hundredth of a CPU. */
#define CREDIT_NS	(200 * NSEC_PER_MSEC)
#define COST_RATIO	100
/* A library that is still being loaded looks broken, so a failure counts only when repeated. */
#define MAX_FAILURES	3
/* A program may load the library and never start a JVM, so the tries get rarer, up to this. */
#define MAX_RETRY_NS	(2 * NSEC_PER_SEC)
#define MAX_NAMES	65536

struct java {
	struct target *target;
	struct hotspot *vm;		/* NULL until it has started, or if it cannot be read */
	char *problem;			/* why it cannot */
	unsigned int nr_tries, nr_failures;
	uint64_t due_ns, listed_ns;
	uint64_t counted_ns;		/* its waits for locks are tallied up to then */
	struct vec threads;		/* of struct java_thread, in the order of their stacks */
};

struct thread_name {
	int pid, tid;
	char *name;
};

static struct {
	struct vec all;
	uint64_t paid_ns;		/* the rounds so far take up the time until then */
	/* Since the last snapshot, so also of what has exited: */
	struct table *vms;
	struct vec names;
	struct map names_by_tid;
} jvms;

static bool is_jvm_library(const char *path)
{
	return starts_with(strrchr(path, '/') ?: "", "/" HOTSPOT_LIBRARY);
}

void java_note_mapping(struct target *target, const char *path)
{
	if (target->java || !is_jvm_library(path))
		return;
	target->java = vec_push(&jvms.all, xzalloc(sizeof(*target->java)));
	target->java->target = target;
	target->java->counted_ns = clock_ns(CLOCK_MONOTONIC);
}

static void put_vm(const struct java *java)
{
	if (!java->vm && !java->problem)
		return;
	if (!jvms.vms)
		jvms.vms = table_new("javavms", "pid problem");
	table_put_u64(jvms.vms, java->target->pid);
	table_put(jvms.vms, java->problem ?: "");
}

void java_free(struct java *java)
{
	size_t at = 0;

	if (!java)
		return;
	if (table_rows(jvms.vms) < MAX_NAMES)
		put_vm(java);
	while (jvms.all.items[at] != java)
		at++;
	jvms.all.items[at] = jvms.all.items[--jvms.all.count];
	hotspot_close(java->vm);
	vec_free_all(&java->threads);
	free(java->problem);
	free(java);
}

static bool read_memory(void *target, uint64_t address, void *buffer, size_t size)
{
	return target_read(target, address, buffer, size) == size;
}

static uint64_t find_symbol(void *context, const char *name)
{
	struct target *target = context;
	struct mapping *mapping;

	vec_for_each(mapping, &target->mappings)
		if (is_jvm_library(mapping->path))
			return image_symbol(target, mapping, name);
	return 0;
}

static void open_vm(struct java *java)
{
	struct hotspot_access access = { read_memory, find_symbol, java->target };
	struct error error;
	bool starting;

	target_identify(java->target);
	java->vm = hotspot_open(&access, &starting, &error);
	if (!java->vm && !starting && ++java->nr_failures == MAX_FAILURES)
		java->problem = xstrdup(error.text);
	java->counted_ns = java->vm ? java->counted_ns : clock_ns(CLOCK_MONOTONIC);
	java->due_ns = java->counted_ns + min_u64(++java->nr_tries * ROUND_NS / 2, MAX_RETRY_NS);
}

static uint64_t key_of(const struct hotspot_thread *listed)
{
	return hash_u64(listed->address, listed->tid);
}

static int by_stack(const void *a, const void *b)
{
	const struct java_thread *left = a, *right = b;

	return descending(right->listed->stack_top, left->listed->stack_top);
}

/* Keeps what is known of the threads that are still there. Leaves them in the JVM's order. */
static void list_threads(struct java *java)
{
	struct vec before = java->threads;
	const struct hotspot_thread *listed;
	struct map known = MAP_INIT;
	struct java_thread *thread;
	size_t count;

	vec_for_each(thread, &before) {
		map_put(&known, key_of(thread->listed), thread);
		thread->listed = NULL;
	}
	java->threads = (struct vec)VEC_INIT;
	count = hotspot_threads(java->vm, &listed);
	for (size_t i = 0; i < count; i++) {
		thread = map_get(&known, key_of(&listed[i]));
		if (!thread || thread->listed)
			thread = xzalloc(sizeof(*thread));
		thread->listed = &listed[i];
		vec_push(&java->threads, thread);
	}
	vec_for_each(thread, &before)
		if (!thread->listed)
			free(thread);
	vec_release(&before);
	map_release(&known);
}

/* What a round finds stands for the time since the one before. */
static void make_round(struct java *java)
{
	uint64_t now_ns, before_ns;

	sampler_at_process(java->target->pid);
	if (!java->vm)
		open_vm(java);
	if (!java->vm)
		return;
	now_ns = clock_ns(CLOCK_MONOTONIC);
	before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	hotspot_refresh(java->vm);
	list_threads(java);
	java_locks_add(java->vm, java->target->pid, &java->threads, now_ns - java->counted_ns);
	vec_sort(&java->threads, by_stack);
	java->listed_ns = now_ns;
	java->counted_ns = now_ns;
	jvms.paid_ns = max_u64(jvms.paid_ns, now_ns) +
		       COST_RATIO * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
	java->due_ns = max_u64(clock_ns(CLOCK_MONOTONIC), sub_u64(jvms.paid_ns, COST_RATIO * CREDIT_NS)) +
		       ROUND_NS / 2 + random() % ROUND_NS;
}

static bool can_be_read(const struct java *java)
{
	return !java->problem && java->target->sampled && java->target->nr_threads;
}

struct hotspot *java_vm(struct target *target)
{
	if (target->java && !target->java->due_ns)
		make_round(target->java);
	return target->java ? target->java->vm : NULL;
}

static struct java_thread *thread_at(const struct java *java, uint64_t sp)
{
	size_t low = 0, high = java->threads.count;
	struct java_thread *thread;

	while (low < high) {
		size_t middle = (low + high) / 2;

		thread = java->threads.items[middle];
		if (thread->listed->stack_top > sp)
			high = middle;
		else
			low = middle + 1;
	}
	thread = vec_at(&java->threads, low);
	return thread && sp >= thread->listed->stack_low ? thread : NULL;
}

bool java_last_frame(struct target *target, uint64_t sp, struct hotspot_cursor *cursor)
{
	const struct java_thread *thread = java_vm(target) ? thread_at(target->java, sp) : NULL;

	return thread && hotspot_thread_anchor(target->java->vm, thread->listed, cursor) &&
	       cursor->sp > sp && cursor->sp < thread->listed->stack_top;
}

struct frame java_frame(const struct hotspot_frame *frame)
{
	if (!frame->name)
		return frame_named("[Java method]", JAVA_LIBRARY);
	return frame_named(frame->name, frame->library ? JAVA_LIBRARY : "");
}

static void note_name(const struct java *java, const struct java_thread *thread)
{
	const char *text = thread->tid ? hotspot_thread_name(java->vm, thread->listed) : NULL;
	struct thread_name *name = map_get(&jvms.names_by_tid, thread->tid);

	if (!text || !*text || (!name && jvms.names.count == MAX_NAMES))
		return;
	if (!name)
		name = map_put(&jvms.names_by_tid, thread->tid,
			       vec_push(&jvms.names, xzalloc(sizeof(*name))));
	free(name->name);
	*name = (struct thread_name){ java->target->pid, thread->tid, xstrdup(text) };
}

/* A new thread may have the stack of one that has exited since the list was made. */
bool java_saw_thread(struct target *target, int tid, uint64_t sp, const struct trace *trace)
{
	struct java_thread *thread;

	if (!java_vm(target))
		return !target->java;
	thread = thread_at(target->java, sp);
	if (thread && !thread->tid) {
		thread->tid = tid;
		note_name(target->java, thread);
	}
	if (!thread || thread->tid != tid)
		return false;
	if (trace)
		java_thread_ran(thread, trace);
	return true;
}

uint64_t java_listed_ns(const struct target *target)
{
	return target->java ? target->java->listed_ns : 0;
}

uint64_t java_look(void)
{
	uint64_t due_ns = UINT64_MAX;
	struct java *java;

	vec_for_each(java, &jvms.all) {
		if (!can_be_read(java))
			continue;
		if (java->due_ns <= clock_ns(CLOCK_MONOTONIC))
			make_round(java);
		due_ns = min_u64(due_ns, java->due_ns);
	}
	return due_ns;
}

static struct table *take_names(void)
{
	struct table *table = table_new("javanames", "pid tid name");
	struct thread_name *name;

	vec_for_each(name, &jvms.names) {
		table_put_u64(table, name->pid);
		table_put_u64(table, name->tid);
		table_put(table, name->name);
		free(name->name);
	}
	vec_free_all(&jvms.names);
	map_release(&jvms.names_by_tid);
	return table;
}

void java_take(struct vec *tables)
{
	const struct java_thread *thread;
	struct java *java;
	uint64_t paid_ns;

	vec_for_each(java, &jvms.all) {
		put_vm(java);
		if (!java->vm || !can_be_read(java))
			continue;
		/* The debt of the rounds that snapshots force is forgiven, or no other would come. */
		paid_ns = jvms.paid_ns;
		make_round(java);
		jvms.paid_ns = paid_ns;
		vec_for_each(thread, &java->threads)
			note_name(java, thread);
	}
	if (!jvms.vms)
		return;
	vec_push(tables, jvms.vms);
	jvms.vms = NULL;
	vec_push(tables, take_names());
	vec_push(tables, java_locks_take());
}
