// SPDX-License-Identifier: GPL-2.0
/* Opens a JVM: reads what stays the same for its life, and bounds what is cached of it. */
#include <stdlib.h>

#include "ustack/hotspot/vm.h"

#define MAX_FLAGS		8192
#define MAX_SEGMENT_SHIFT	16
#define MAX_POINTER_SHIFT	16
/* The limit of -XX:ReservedCodeCacheSize. */
#define MAX_HEAP_BYTES		(UINT64_C(2) << 30)
#define MAX_CACHE_BYTES		(8 << 20)

static bool flag_is_set(struct hotspot *vm, const char *wanted)
{
	uint64_t flag = peek64(vm, vm->at.flags);
	uint64_t count = min_u64(peek64(vm, vm->at.nr_flags), MAX_FLAGS);
	char name[64];

	for (; count; count--, flag += vm->at.flag_size)
		if (streq(peek_text(vm, peek64(vm, flag + vm->at.flag_name), name, sizeof(name)),
			  wanted))
			return peek8(vm, peek64(vm, flag + vm->at.flag_value));
	return false;
}

static struct compression read_compression(struct hotspot *vm, const char *flag, uint64_t base,
					   uint64_t shift)
{
	return (struct compression){
		.used = flag_is_set(vm, flag),
		.base = peek64(vm, base),
		.shift = min_u64(peek32(vm, shift), MAX_POINTER_SHIFT),
	};
}

static void add_code_heap(struct hotspot *vm, uint64_t address)
{
	const struct layout *at = &vm->at;
	struct code_heap heap = {
		.low = peek64(vm, address + at->heap_memory + at->space_low),
		.high = peek64(vm, address + at->heap_memory + at->space_high),
		.segment_map = peek64(vm, address + at->heap_segment_map + at->space_low),
		.segment_shift = peek32(vm, address + at->heap_segment_shift),
	};

	if (heap.low < heap.high && heap.high - heap.low <= MAX_HEAP_BYTES &&
	    heap.segment_shift <= MAX_SEGMENT_SHIFT)
		vm->heaps[vm->nr_heaps++] = heap;
}

/* Java 8 has one heap for its code, and later releases a list of them. */
static void find_code_heaps(struct hotspot *vm)
{
	uint64_t heaps = peek64(vm, vm->at.code_heaps), items, count;

	if (vm->at.java == 8) {
		add_code_heap(vm, heaps);
		return;
	}
	items = peek64(vm, heaps + vm->at.list_items);
	count = min_u64(peek32(vm, heaps + vm->at.list_length), MAX_CODE_HEAPS);
	for (uint64_t i = 0; i < count; i++)
		add_code_heap(vm, peek64(vm, items + i * WORD));
}

/* The JVM lists its first thread only after it has set up all that is read here. */
static int read_constants(struct hotspot *vm, bool *starting, struct error *error)
{
	const struct layout *at = &vm->at;
	uint64_t threads = peek64(vm, at->threads);

	*starting = at->thread_next ? !threads : !peek32(vm, threads + at->threads_length);
	if (*starting)
		return fail(error, "its JVM has not started");
	memory_forget(vm);
	vm->entry_return = peek64(vm, at->entry_return);
	vm->oops = read_compression(vm, "UseCompressedOops", at->oop_base, at->oop_shift);
	vm->klasses = read_compression(vm, "UseCompressedClassPointers", at->klass_base,
				       at->klass_shift);
	find_code_heaps(vm);
	return vm->nr_heaps ? 0 : fail(error, "its JVM's code cannot be found");
}

struct hotspot *hotspot_open(const struct hotspot_access *access, bool *starting,
			     struct error *error)
{
	struct hotspot *vm = xzalloc(sizeof(*vm));

	vm->access = *access;
	*starting = false;
	memory_init(vm);
	if (layout_read(vm, starting, error) || read_constants(vm, starting, error)) {
		hotspot_close(vm);
		return NULL;
	}
	return vm;
}

void *cache_alloc(struct hotspot *vm, size_t size)
{
	if (vm->owned_bytes + size > MAX_CACHE_BYTES)
		return NULL;
	vm->owned_bytes += size;
	return vec_push(&vm->owned, xzalloc(size));
}

static void empty_cache(struct hotspot *vm)
{
	map_release(&vm->names);
	map_release(&vm->sites);
	vec_free_all(&vm->owned);
	vm->owned_bytes = 0;
}

void hotspot_refresh(struct hotspot *vm)
{
	vm->batch++;
	memory_forget(vm);
	/* A class may have been unloaded, and another's Method put in the same place. */
	map_release(&vm->methods);
	if (vm->owned_bytes > MAX_CACHE_BYTES / 2)
		empty_cache(vm);
}

void hotspot_close(struct hotspot *vm)
{
	if (!vm)
		return;
	empty_cache(vm);
	map_release(&vm->methods);
	free(vm->threads);
	free(vm->lines);
	free(vm);
}
