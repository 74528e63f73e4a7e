// SPDX-License-Identifier: GPL-2.0
/* The JVM's threads, the locks that they queue for, and who holds those. */
#include <stdlib.h>

#include "ustack/hotspot/vm.h"

#define MAX_THREADS	32768
/* Some holders are found only by looking at every thread. One list may do so this often. */
#define MAX_SEARCHES	64

/* Bits of a Thread's threadStatus, as JVMTI defines them. Only a monitor blocks a thread. */
#define STATUS_TERMINATED 0x2
#define STATUS_BLOCKED	0x400
/* A JavaThread's state. Only in this one and in the next does it run Java code. */
#define STATE_IN_JAVA	8
/* A read-write lock counts its readers in the upper half of its state. */
#define READERS_SHIFT	16

#define LOCKS	"java.util.concurrent.locks."

struct roll {
	struct hotspot *vm;
	size_t count, size;
	struct map by_address;
	struct map by_lock;		/* the first thread that was seen to queue for it */
	unsigned int searches;
};

/* Since Java 16 the JVM refers to an object through a handle. */
static uint64_t peek_object(struct hotspot *vm, uint64_t address)
{
	uint64_t value = peek64(vm, address);

	return vm->at.java >= 16 ? peek64(vm, value) : value;
}

/* Its java.lang.Thread, if that points back at it. */
static uint64_t thread_object(struct hotspot *vm, const struct hotspot_thread *thread)
{
	uint64_t object = peek_object(vm, thread->address + vm->at.thread_object);

	return object_number(vm, object, THREAD_PEER, WORD) == thread->address ? object : 0;
}

static void add_thread(struct roll *roll, uint64_t address)
{
	struct hotspot *vm = roll->vm;
	int tid = peek32(vm, peek64(vm, address + vm->at.thread_os) + vm->at.os_tid);
	uint64_t top = peek64(vm, address + vm->at.thread_stack_top);

	if (tid <= 0)
		return;
	if (roll->count == roll->size) {
		roll->size = 2 * roll->size ?: 64;
		vm->threads = xreallocarray(vm->threads, roll->size, sizeof(*vm->threads));
	}
	vm->threads[roll->count++] = (struct hotspot_thread){
		.tid = tid, .address = address, .stack_top = top,
		.stack_low = sub_u64(top, peek64(vm, address + vm->at.thread_stack_size)),
	};
}

static void list_threads(struct roll *roll)
{
	struct hotspot *vm = roll->vm;
	uint64_t list = peek64(vm, vm->at.threads), items, count;
	struct map seen = MAP_INIT;

	if (vm->at.thread_next) {
		while (list && !map_get(&seen, list) && seen.count < MAX_THREADS) {
			add_thread(roll, list);
			map_put(&seen, list, roll);
			list = peek64(vm, list + vm->at.thread_next);
		}
		map_release(&seen);
		return;
	}
	items = peek64(vm, list + vm->at.threads_items);
	count = min_u64(peek32(vm, list + vm->at.threads_length), MAX_THREADS);
	for (uint64_t i = 0; i < count; i++)
		add_thread(roll, peek64(vm, items + i * WORD));
}

typedef bool thread_test(struct hotspot *vm, const struct hotspot_thread *thread, uint64_t value);

static bool has_on_stack(struct hotspot *vm __maybe_unused, const struct hotspot_thread *thread,
			 uint64_t address)
{
	return address >= thread->stack_low && address < thread->stack_top;
}

static bool has_java_id(struct hotspot *vm, const struct hotspot_thread *thread, uint64_t id)
{
	return object_number(vm, thread_object(vm, thread), THREAD_ID, WORD) == id;
}

static const struct hotspot_thread *search(struct roll *roll, thread_test *test, uint64_t value)
{
	if (!value || roll->searches++ >= MAX_SEARCHES)
		return NULL;
	for (size_t i = 0; i < roll->count; i++)
		if (test(roll->vm, &roll->vm->threads[i], value))
			return &roll->vm->threads[i];
	return NULL;
}

static const struct hotspot_thread *thread_of(const struct roll *roll, uint64_t object)
{
	return map_get(&roll->by_address, object_number(roll->vm, object, THREAD_PEER, WORD));
}

static void name_lock(struct hotspot *vm, struct hotspot_thread *thread,
		      enum hotspot_lock_kind kind, const char *class)
{
	const struct hotspot_frame *name = name_intern(vm, class);

	if (name) {
		thread->lock_kind = kind;
		thread->lock_class = name->name;
	}
}

/* The owner is a thread, or the place on its stack where it locked before anyone queued. */
static void read_monitor(struct roll *roll, struct hotspot_thread *thread)
{
	struct hotspot *vm = roll->vm;
	uint64_t object = peek_object(vm, thread->lock + vm->at.monitor_object);
	uint64_t owner = peek64(vm, thread->lock + vm->at.monitor_owner);
	char class[NAME_SIZE + sizeof(".class")];

	if (!klass_name(vm, object_klass(vm, object), class))
		return;
	/* A static method locks the object that stands for its class. */
	if (streq(class, "java.lang.Class")) {
		if (!klass_name(vm, peek64(vm, object + peek32(vm, vm->at.mirror_klass)), class))
			return;
		strcat(class, ".class");
	}
	name_lock(vm, thread, HOTSPOT_MONITOR, class);
	thread->holder = map_get(&roll->by_address, owner) ?: search(roll, has_on_stack, owner);
}

/* A read-write lock remembers the first of its readers, and the latest. */
static const struct hotspot_thread *find_reader(struct roll *roll, uint64_t sync)
{
	struct hotspot *vm = roll->vm;
	const struct hotspot_thread *first = thread_of(roll, object_reference(vm, sync, SYNC_FIRST_READER));
	uint64_t hold = object_reference(vm, sync, SYNC_LAST_HOLD);

	if (first || !object_number(vm, hold, HOLD_COUNT, 4))
		return first;
	return search(roll, has_java_id, object_number(vm, hold, HOLD_THREAD_ID, WORD));
}

/* Latches, futures, queues and conditions park threads too, but nobody owns those. */
static void read_synchronizer(struct roll *roll, struct hotspot_thread *thread)
{
	struct hotspot *vm = roll->vm;
	uint64_t sync = thread->lock, owner = object_reference(vm, sync, SYNC_OWNER);
	char class[NAME_SIZE];

	if (!klass_name(vm, object_klass(vm, sync), class))
		return;
	thread->holder = thread_of(roll, owner);
	thread->abandoned = object_number(vm, owner, THREAD_STATUS, 4) == STATUS_TERMINATED;
	if (starts_with(class, LOCKS "Reentrant") || streq(class, LOCKS "StampedLock"))
		class[strcspn(class, "$")] = '\0';
	else if (!thread->holder)
		return;
	name_lock(vm, thread, HOTSPOT_SYNCHRONIZER, class);
	if (!thread->holder && streq(class, LOCKS "ReentrantReadWriteLock")) {
		thread->readers = object_number(vm, sync, SYNC_STATE, 4) >> READERS_SHIFT;
		thread->holder = thread->readers ? find_reader(roll, sync) : NULL;
	}
}

/* A thread that was notified in Object.wait() queues for that monitor again. */
static uint64_t awaited_monitor(struct hotspot *vm, const struct hotspot_thread *thread,
				uint64_t object)
{
	uint64_t entering = peek64(vm, thread->address + vm->at.thread_entering);

	if (entering || !(object_number(vm, object, THREAD_STATUS, 4) & STATUS_BLOCKED))
		return entering;
	return peek64(vm, thread->address + vm->at.thread_waiting);
}

static void read_lock(struct roll *roll, struct hotspot_thread *thread)
{
	struct hotspot *vm = roll->vm;
	uint64_t object = thread_object(vm, thread), monitor = awaited_monitor(vm, thread, object);
	const struct hotspot_thread *first;

	thread->lock = monitor ?: object_reference(vm, object, THREAD_BLOCKER);
	if (!thread->lock)
		return;
	first = map_get(&roll->by_lock, thread->lock);
	if (first) {
		thread->lock_kind = first->lock_kind;
		thread->lock_class = first->lock_class;
		thread->holder = first->holder;
		thread->readers = first->readers;
		thread->abandoned = first->abandoned;
		return;
	}
	map_put(&roll->by_lock, thread->lock, thread);
	if (monitor)
		read_monitor(roll, thread);
	else
		read_synchronizer(roll, thread);
}

size_t hotspot_threads(struct hotspot *vm, const struct hotspot_thread **threads)
{
	struct roll roll = { .vm = vm };

	memory_forget(vm);
	list_threads(&roll);
	for (size_t i = 0; i < roll.count; i++)
		map_put(&roll.by_address, vm->threads[i].address, &vm->threads[i]);
	for (size_t i = 0; i < roll.count; i++)
		read_lock(&roll, &vm->threads[i]);
	/* A thread that has just got a monitor has yet to note that it no longer waits. */
	for (size_t i = 0; i < roll.count; i++) {
		struct hotspot_thread *thread = &vm->threads[i];

		if (!thread->lock_kind || (thread->holder == thread && thread->lock_kind == HOTSPOT_MONITOR)) {
			thread->lock_kind = HOTSPOT_NO_LOCK;
			thread->lock_class = NULL;
			thread->holder = NULL;
		}
	}
	map_release(&roll.by_address);
	map_release(&roll.by_lock);
	*threads = vm->threads;
	return roll.count;
}

const char *hotspot_thread_name(struct hotspot *vm, const struct hotspot_thread *thread)
{
	const struct hotspot_frame *name = NULL;
	char text[NAME_SIZE];

	if (object_text(vm, object_reference(vm, thread_object(vm, thread), THREAD_NAME), text))
		name = name_intern(vm, text);
	return name ? name->name : NULL;
}

bool hotspot_thread_anchor(struct hotspot *vm, const struct hotspot_thread *thread,
			   struct hotspot_cursor *cursor)
{
	memory_forget(vm);
	return peek32(vm, thread->address + vm->at.thread_state) / 2 != STATE_IN_JAVA / 2 &&
	       anchor_read(vm, thread->address + vm->at.thread_anchor, cursor);
}

bool hotspot_thread_stack(struct hotspot *vm, const struct hotspot_thread *thread,
			  hotspot_visitor *visit, void *context)
{
	struct hotspot_cursor before = { .stack = NULL }, after;

	if (!hotspot_thread_anchor(vm, thread, &before))
		return false;
	unwind_live(vm, before, visit, context);
	return hotspot_thread_anchor(vm, thread, &after) && after.pc == before.pc &&
	       after.sp == before.sp && after.bp == before.bp;
}
