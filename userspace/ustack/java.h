/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sampler's side of a target that is a HotSpot JVM: its frames, the names of its
 * threads, and its locks. hotspot/ does the reading.
 */
#ifndef TASKWHY_JAVA_H
#define TASKWHY_JAVA_H

#include "ustack/hotspot/hotspot.h"
#include "ustack/unwind.h"

/* Notes that @target maps the file @path, which makes it a JVM if that is libjvm.so. */
void java_note_mapping(struct target *target, const char *path);
/* Takes NULL. */
void java_free(struct java *java);

/* NULL unless @target is a JVM that can be read. */
struct hotspot *java_vm(struct target *target);
/* As hotspot_thread_anchor(), for the thread whose stack has @sp. */
bool java_last_frame(struct target *target, uint64_t sp, struct hotspot_cursor *cursor);
struct frame java_frame(const struct hotspot_frame *frame);

/*
 * Tells that the thread @tid was seen with @sp, and on a CPU in @trace unless that is NULL.
 * Returns false if @target is a JVM, and the latest list of its threads lacks that one.
 */
bool java_saw_thread(struct target *target, int tid, uint64_t sp, const struct trace *trace);
/* When that list was made, on CLOCK_MONOTONIC; or 0. */
uint64_t java_listed_ns(const struct target *target);

/* Lists the threads of the JVMs whose turn it is. Returns when to call it again. */
uint64_t java_look(void);
/* Adds "javavms", "javanames" and "javalocks" to @tables, if there is a JVM, and begins anew. */
void java_take(struct vec *tables);

#endif
