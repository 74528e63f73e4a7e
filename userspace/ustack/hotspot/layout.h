/* SPDX-License-Identifier: GPL-2.0 */
/* Where one build of HotSpot keeps things. layout.c has the JVM's name for each. */
#ifndef TASKWHY_HOTSPOT_LAYOUT_H
#define TASKWHY_HOTSPOT_LAYOUT_H

#include "util/base.h"

struct hotspot;

/* A member that holds an address, or in Java 8 a distance from the start of its CodeBlob. */
struct blob_part {
	uint64_t offset;
};

/* Each is the offset of a member, the address of a static one, or the size of a type. */
struct layout {
	unsigned int java;		/* the release: 8, 17 */

	uint64_t flags, nr_flags, flag_size, flag_name, flag_value;
	uint64_t oop_base, oop_shift, klass_base, klass_shift;

	uint64_t code_heaps, list_length, list_items;
	uint64_t heap_memory, heap_segment_map, heap_segment_shift, space_low, space_high;
	uint64_t block_size, block_used;
	uint64_t entry_return;

	uint64_t blob_name, blob_code_end, blob_frame_complete, blob_frame_words;
	struct blob_part blob_code, scopes, deopt_handler, deopt_handle_handler;
	uint64_t compiled_method, compile_id, verified_entry, true_pc;
	uint64_t metadata, pc_descs, pc_descs_end;
	uint64_t pc_desc_size, pc_desc_offset, pc_desc_scope;

	uint64_t method_const, method_flags, const_pool, const_name;
	uint64_t pool_size, pool_length, pool_tags, pool_klass, byte_items, short_items;
	uint64_t symbol_length, symbol_text;
	uint64_t klass_name, klass_super, klass_pool, klass_fields, klass_nr_fields;
	uint64_t object_klass, mirror_klass;

	uint64_t threads, thread_next, threads_length, threads_items;
	uint64_t thread_object, thread_os, thread_state, thread_anchor;
	uint64_t thread_stack_top, thread_stack_size, thread_entering, thread_waiting;
	uint64_t os_tid;
	uint64_t monitor_object, monitor_owner;
	uint64_t anchor_sp, anchor_pc, anchor_bp, call_anchor;
};

/* Fills in @vm's layout. @starting is as for hotspot_open(). */
int layout_read(struct hotspot *vm, bool *starting, struct error *error);

#endif
