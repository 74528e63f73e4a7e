// SPDX-License-Identifier: GPL-2.0
/*
 * libjvm.so exports an array that describes members of its types, and one with the
 * sizes of the types. Further symbols say how the entries themselves are laid out.
 * The arrays do not tell how HotSpot encodes things, which changes between releases,
 * so only the releases that is_known() lists are read.
 */
#include <stdio.h>
#include <stdlib.h>

#include "ustack/hotspot/vm.h"

#define MAX_ENTRIES	8192
#define MAX_WORD	64

#define AT(member)	offsetof(struct layout, member)

/* Of two names, the first that the JVM has counts. */
static const struct wanted {
	size_t member;
	const char *name, *older_name;
} wanted[] = {
	{ AT(flags), "JVMFlag::flags", "Flag::flags" },
	{ AT(nr_flags), "JVMFlag::numFlags", "Flag::numFlags" },
	{ AT(flag_size), "JVMFlag", "Flag" },
	{ AT(flag_name), "JVMFlag::_name", "Flag::_name" },
	{ AT(flag_value), "JVMFlag::_addr", "Flag::_addr" },
	{ AT(oop_base), "CompressedOops::_narrow_oop._base", "Universe::_narrow_oop._base" },
	{ AT(oop_shift), "CompressedOops::_narrow_oop._shift", "Universe::_narrow_oop._shift" },
	{ AT(klass_base), "CompressedKlassPointers::_narrow_klass._base",
	  "Universe::_narrow_klass._base" },
	{ AT(klass_shift), "CompressedKlassPointers::_narrow_klass._shift",
	  "Universe::_narrow_klass._shift" },

	{ AT(code_heaps), "CodeCache::_heaps", "CodeCache::_heap" },
	{ AT(list_length), "GrowableArrayBase::_len", "GenericGrowableArray::_len" },
	{ AT(list_items), "GrowableArray<int>::_data", NULL },
	{ AT(heap_memory), "CodeHeap::_memory", NULL },
	{ AT(heap_segment_map), "CodeHeap::_segmap", NULL },
	{ AT(heap_segment_shift), "CodeHeap::_log2_segment_size", NULL },
	{ AT(space_low), "VirtualSpace::_low_boundary", NULL },
	{ AT(space_high), "VirtualSpace::_high_boundary", NULL },
	{ AT(block_size), "HeapBlock", NULL },
	{ AT(block_used), "HeapBlock::Header::_used", NULL },
	{ AT(entry_return), "StubRoutines::_call_stub_return_address", NULL },

	{ AT(blob_name), "CodeBlob::_name", NULL },
	{ AT(blob_code), "CodeBlob::_code_begin", "CodeBlob::_code_offset" },
	{ AT(blob_code_end), "CodeBlob::_data_offset", NULL },
	{ AT(blob_frame_complete), "CodeBlob::_frame_complete_offset", NULL },
	{ AT(blob_frame_words), "CodeBlob::_frame_size", NULL },
	{ AT(scopes), "CompiledMethod::_scopes_data_begin", "nmethod::_scopes_data_offset" },
	{ AT(deopt_handler), "CompiledMethod::_deopt_handler_begin",
	  "nmethod::_deoptimize_offset" },
	{ AT(deopt_handle_handler), "CompiledMethod::_deopt_mh_handler_begin",
	  "nmethod::_deoptimize_mh_offset" },
	{ AT(compiled_method), "CompiledMethod::_method", "nmethod::_method" },
	{ AT(compile_id), "nmethod::_compile_id", NULL },
	{ AT(verified_entry), "nmethod::_verified_entry_point", NULL },
	{ AT(true_pc), "nmethod::_orig_pc_offset", NULL },
	{ AT(metadata), "nmethod::_metadata_offset", NULL },
	{ AT(pc_descs), "nmethod::_scopes_pcs_offset", NULL },
	{ AT(pc_descs_end), "nmethod::_dependencies_offset", NULL },
	{ AT(pc_desc_size), "PcDesc", NULL },
	{ AT(pc_desc_offset), "PcDesc::_pc_offset", NULL },
	{ AT(pc_desc_scope), "PcDesc::_scope_decode_offset", NULL },

	{ AT(method_const), "Method::_constMethod", NULL },
	{ AT(method_flags), "Method::_access_flags", NULL },
	{ AT(const_pool), "ConstMethod::_constants", NULL },
	{ AT(const_name), "ConstMethod::_name_index", NULL },
	{ AT(pool_size), "ConstantPool", NULL },
	{ AT(pool_length), "ConstantPool::_length", NULL },
	{ AT(pool_tags), "ConstantPool::_tags", NULL },
	{ AT(pool_klass), "ConstantPool::_pool_holder", NULL },
	{ AT(byte_items), "Array<u1>::_data", NULL },
	{ AT(short_items), "Array<u2>::_data", NULL },
	{ AT(symbol_length), "Symbol::_length", NULL },
	{ AT(symbol_text), "Symbol::_body", NULL },
	{ AT(klass_name), "Klass::_name", NULL },
	{ AT(klass_super), "Klass::_super", NULL },
	{ AT(klass_pool), "InstanceKlass::_constants", NULL },
	{ AT(klass_fields), "InstanceKlass::_fields", NULL },
	{ AT(klass_nr_fields), "InstanceKlass::_java_fields_count", NULL },
	{ AT(object_klass), "oopDesc::_metadata._klass", NULL },
	{ AT(mirror_klass), "java_lang_Class::_klass_offset", NULL },

	/* Up to Java 11 the threads are a linked list, and later an array. */
	{ AT(threads), "Threads::_thread_list", "ThreadsSMRSupport::_java_thread_list" },
	{ AT(thread_next), "JavaThread::_next", "" },
	{ AT(threads_length), "ThreadsList::_length", "" },
	{ AT(threads_items), "ThreadsList::_threads", "" },
	{ AT(thread_object), "JavaThread::_threadObj", NULL },
	{ AT(thread_os), "JavaThread::_osthread", NULL },
	{ AT(thread_state), "JavaThread::_thread_state", NULL },
	{ AT(thread_anchor), "JavaThread::_anchor", NULL },
	{ AT(thread_stack_top), "JavaThread::_stack_base", NULL },
	{ AT(thread_stack_size), "JavaThread::_stack_size", NULL },
	{ AT(thread_entering), "JavaThread::_current_pending_monitor",
	  "Thread::_current_pending_monitor" },
	{ AT(thread_waiting), "JavaThread::_current_waiting_monitor",
	  "Thread::_current_waiting_monitor" },
	{ AT(os_tid), "OSThread::_thread_id", NULL },
	{ AT(monitor_object), "ObjectMonitor::_object", NULL },
	{ AT(monitor_owner), "ObjectMonitor::_owner", NULL },
	{ AT(anchor_sp), "JavaFrameAnchor::_last_Java_sp", NULL },
	{ AT(anchor_pc), "JavaFrameAnchor::_last_Java_pc", NULL },
	{ AT(anchor_bp), "JavaFrameAnchor::_last_Java_fp", NULL },
	{ AT(call_anchor), "JavaCallWrapper::_anchor", NULL },
};

/* Every entry of both arrays, by "Type::member" or "Type". The name "" gives 0. */
struct catalog {
	struct map by_name;
	uint64_t values[2 * MAX_ENTRIES + 1];
	size_t count;
};

static void catalog_add(struct catalog *catalog, const char *name, uint64_t value)
{
	catalog->values[catalog->count] = value;
	map_put(&catalog->by_name, hash_text(0, name), &catalog->values[catalog->count++]);
}

static const uint64_t *catalog_find(const struct catalog *catalog, const char *name)
{
	return name ? map_get(&catalog->by_name, hash_text(0, name)) : NULL;
}

static uint64_t exported(struct hotspot *vm, const char *name)
{
	return peek64(vm, vm->access.symbol(vm->access.context, name));
}

static void add_members(struct hotspot *vm, struct catalog *catalog)
{
	uint64_t entry = exported(vm, "gHotSpotVMStructs");
	uint64_t stride = exported(vm, "gHotSpotVMStructEntryArrayStride");
	uint64_t type_at = exported(vm, "gHotSpotVMStructEntryTypeNameOffset");
	uint64_t member_at = exported(vm, "gHotSpotVMStructEntryFieldNameOffset");
	uint64_t static_at = exported(vm, "gHotSpotVMStructEntryIsStaticOffset");
	uint64_t offset_at = exported(vm, "gHotSpotVMStructEntryOffsetOffset");
	uint64_t address_at = exported(vm, "gHotSpotVMStructEntryAddressOffset");
	char type[MAX_WORD], member[MAX_WORD], name[2 * MAX_WORD + 1];

	for (int i = 0; i < MAX_ENTRIES && peek64(vm, entry + type_at); i++, entry += stride) {
		snprintf(name, sizeof(name), "%s::%s",
			 peek_text(vm, peek64(vm, entry + type_at), type, sizeof(type)),
			 peek_text(vm, peek64(vm, entry + member_at), member, sizeof(member)));
		catalog_add(catalog, name,
			    peek64(vm, entry + (peek32(vm, entry + static_at) ? address_at : offset_at)));
	}
}

static void add_sizes(struct hotspot *vm, struct catalog *catalog)
{
	uint64_t entry = exported(vm, "gHotSpotVMTypes");
	uint64_t stride = exported(vm, "gHotSpotVMTypeEntryArrayStride");
	uint64_t type_at = exported(vm, "gHotSpotVMTypeEntryTypeNameOffset");
	uint64_t size_at = exported(vm, "gHotSpotVMTypeEntrySizeOffset");
	char type[MAX_WORD];

	for (int i = 0; i < MAX_ENTRIES && peek64(vm, entry + type_at); i++, entry += stride)
		catalog_add(catalog, peek_text(vm, peek64(vm, entry + type_at), type, sizeof(type)),
			    peek64(vm, entry + size_at));
}

/* Up to Java 8 HotSpot had version numbers of its own, so the JDK's is asked first. */
static unsigned int java_release(struct hotspot *vm, const struct catalog *catalog)
{
	const uint64_t *jdk = catalog_find(catalog, "JDK_Version::_current");
	const uint64_t *major = catalog_find(catalog, "JDK_Version::_major");
	const uint64_t *own = catalog_find(catalog, "Abstract_VM_Version::_vm_major_version");

	if (jdk && major)
		return peek8(vm, *jdk + *major);
	return own ? peek32(vm, *own) : 0;
}

static bool is_known(unsigned int java)
{
	return java == 8 || java == 11 || java == 17;
}

static int fill_layout(struct hotspot *vm, const struct catalog *catalog, bool *starting,
		       struct error *error)
{
	vm->at.java = java_release(vm, catalog);
	*starting = !vm->at.java;
	if (*starting)
		return fail(error, "its JVM has not started");
	if (!is_known(vm->at.java))
		return fail(error, "it runs Java %u, and taskwhy knows the layout of 8, 11 and 17",
			    vm->at.java);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		const uint64_t *value = catalog_find(catalog, wanted[i].name) ?:
					catalog_find(catalog, wanted[i].older_name);

		if (!value)
			return fail(error, "its build of Java %u does not describe %s",
				    vm->at.java, wanted[i].name);
		memcpy((char *)&vm->at + wanted[i].member, value, sizeof(*value));
	}
	return 0;
}

int layout_read(struct hotspot *vm, bool *starting, struct error *error)
{
	uint64_t members = vm->access.symbol(vm->access.context, "gHotSpotVMStructs");
	struct catalog *catalog;
	int failed;

	if (!members)
		return fail(error, "its " HOTSPOT_LIBRARY " is not HotSpot's");
	if (!peek(vm, members, &members, sizeof(members)))
		return fail(error, "its memory may not be read");
	catalog = xzalloc(sizeof(*catalog));
	add_members(vm, catalog);
	add_sizes(vm, catalog);
	catalog_add(catalog, "", 0);
	failed = fill_layout(vm, catalog, starting, error);
	map_release(&catalog->by_name);
	free(catalog);
	return failed;
}

uint64_t blob_part(struct hotspot *vm, uint64_t blob, const struct blob_part *part)
{
	if (vm->at.java == 8)
		return blob + peek32(vm, blob + part->offset);
	return peek64(vm, blob + part->offset);
}
