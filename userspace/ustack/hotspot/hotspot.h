/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Java's methods, threads and locks, from the memory of a running HotSpot JVM on
 * x86_64. The JVM is not stopped, signalled or written to: libjvm.so exports
 * tables of its own types for debuggers, and those guide the reading.
 *
 * That memory changes while it is read, and may be hostile. Every read and loop
 * is bounded, and what is doubtful gets no name. A read can block for as long as
 * the JVM's page faults do, so only a child that can be given up on calls this.
 */
#ifndef TASKWHY_HOTSPOT_H
#define TASKWHY_HOTSPOT_H

#include "util/base.h"

#define HOTSPOT_LIBRARY "libjvm.so"

struct hotspot;

struct hotspot_access {
	/* Copies all of @size bytes from the process, or fails. */
	bool (*read)(void *context, uint64_t address, void *buffer, size_t size);
	/* Where a dynamic symbol of libjvm.so lies in the process, or 0. */
	uint64_t (*symbol)(void *context, const char *name);
	void *context;
};

/*
 * NULL, with the reason in @error, if the JVM cannot be read. That is for good
 * unless @starting is set: then the JVM has not got far enough yet.
 */
struct hotspot *hotspot_open(const struct hotspot_access *access, bool *starting,
			     struct error *error);
void hotspot_close(struct hotspot *vm);

/*
 * What was read of compiled code is trusted until this is called, and checked
 * again after it. Call it before each batch of samples. It frees all names.
 */
void hotspot_refresh(struct hotspot *vm);

/* Whether @pc is in code that the JVM generated. Reads no memory. */
bool hotspot_owns(const struct hotspot *vm, uint64_t pc);
/* Whether a call in that code ends at @pc. */
bool hotspot_is_return(struct hotspot *vm, uint64_t pc);

struct hotspot_frame {
	const char *name;	/* "java.util.HashMap.get"; any bytes; NULL if unknown */
	bool library;		/* of the JDK, and not of the program */
};

/* Gets frames from the innermost outwards, inlined ones too. Returns false to stop. */
typedef bool hotspot_visitor(void *context, const struct hotspot_frame *frame);

struct hotspot_cursor {
	uint64_t pc, sp, bp;
	/* The thread was interrupted at @pc. Else @pc is a return address. */
	bool interrupted;
	/* A copy of the thread's stack. */
	uint64_t stack_address;
	const void *stack;
	size_t stack_size;
};

/*
 * Walks from a cursor whose pc the JVM owns. Returns true once the cursor is at
 * the native function that called Java, with a return address as its pc and with
 * its sp and bp; false if the trail or the copy ended before.
 */
bool hotspot_unwind(struct hotspot *vm, struct hotspot_cursor *cursor,
		    hotspot_visitor *visit, void *context);

enum hotspot_lock_kind {
	HOTSPOT_NO_LOCK,
	HOTSPOT_MONITOR,	/* synchronized */
	HOTSPOT_SYNCHRONIZER,	/* a lock of java.util.concurrent */
};

struct hotspot_thread {
	int tid;		/* in the JVM's own pid namespace */
	uint64_t address;	/* of the JVM's record of it */
	uint64_t stack_low, stack_top;

	/* The lock that it queues for. Waiting for a condition is not that. */
	enum hotspot_lock_kind lock_kind;
	const char *lock_class;	/* "Ledger", "java.util.concurrent.locks.ReentrantLock" */
	uint64_t lock;		/* tells locks apart, within one list */
	const struct hotspot_thread *holder;	/* NULL if none is known */
	unsigned int readers;	/* how often a read-write lock is held for reading */
	bool abandoned;		/* its holder has exited without unlocking it */
};

/* The Java threads now. The list lasts until the next call, its text until a refresh. */
size_t hotspot_threads(struct hotspot *vm, const struct hotspot_thread **threads);
/* Any bytes; NULL if unknown. */
const char *hotspot_thread_name(struct hotspot *vm, const struct hotspot_thread *thread);
/*
 * Sets @cursor's registers to those of the last Java frame of a thread that is asleep
 * or in native code now. Returns false if it has none, or runs Java code.
 */
bool hotspot_thread_anchor(struct hotspot *vm, const struct hotspot_thread *thread,
			   struct hotspot_cursor *cursor);
/*
 * Visits the Java frames of such a thread, from its live stack. Returns false if it
 * moved meanwhile, and then the frames are not to be believed.
 */
bool hotspot_thread_stack(struct hotspot *vm, const struct hotspot_thread *thread,
			  hotspot_visitor *visit, void *context);

#endif
