// SPDX-License-Identifier: GPL-2.0
/*
 * What lies at a pc in the JVM's generated code: which CodeBlob, which methods, and
 * how large the frame is there.
 */
#include "ustack/hotspot/vm.h"

#define FREE_SEGMENT	0xff
#define MAX_HOPS	4096
#define MAX_FRAME_WORDS	(1 << 17)
#define MAX_EPILOGUE	4

struct instruction {
	const char *opcode;
	unsigned int length;
};

/* The instructions of the safepoint poll between "pop %rbp" and "ret". */
static const struct instruction return_poll[] = {
	{ "\x85\x05", 6 },		/* test %eax, page(%rip) */
	{ "\x49\xba", 10 },		/* movabs $page, %r10 */
	{ "\x4d\x8b\x97", 7 },		/* mov page(%r15), %r10 */
	{ "\x41\x85\x02", 3 },		/* test %eax, (%r10) */
	{ "\x49\x3b\xa7", 7 },		/* cmp mark(%r15), %rsp */
	{ "\x0f\x87", 6 },		/* ja slow */
	{ NULL, 0 }
};

/* Those of a prologue at which the frame holds the return address alone. */
static const struct instruction before_push[] = {
	{ "\x89\x84\x24", 7 },		/* mov %eax, -guard(%rsp) */
	{ "\x55", 1 },			/* push %rbp */
	{ NULL, 0 }
};

/* And those at which it holds bp too. */
static const struct instruction after_push[] = {
	{ "\x48\x8b\xec", 3 },		/* mov %rsp, %rbp */
	{ "\x48\x83\xec", 4 },		/* sub $size, %rsp */
	{ "\x48\x81\xec", 7 },
	{ NULL, 0 }
};

/* A small frame is made in one step, and this then saves bp in it. */
static const struct instruction late_save[] = {
	{ "\x48\x89\x6c\x24", 5 },	/* mov %rbp, size(%rsp) */
	{ "\x48\x89\xac\x24", 8 },
	{ NULL, 0 }
};

/* The length of the instruction at @pc if it is in @list, else 0. */
static unsigned int match(struct hotspot *vm, uint64_t pc, const struct instruction *list)
{
	char bytes[4];

	peek(vm, pc, bytes, sizeof(bytes));
	while (list->opcode && memcmp(bytes, list->opcode, strlen(list->opcode)))
		list++;
	return list->length;
}

static bool is_returning(struct hotspot *vm, uint64_t pc)
{
	for (int i = 0; i < MAX_EPILOGUE; i++)
		pc += match(vm, pc, return_poll);
	return peek8(vm, pc) == OP_RET;
}

/* Generated code calls by a 32-bit distance, or through a register. */
static bool follows_call(struct hotspot *vm, uint64_t pc)
{
	return peek8(vm, pc - CALL_BYTES) == OP_CALL ||
	       (peek8(vm, pc - 2) == 0xff && (peek8(vm, pc - 1) & 0xf8) == 0xd0);
}

static const struct code_heap *heap_of(const struct hotspot *vm, uint64_t pc)
{
	for (size_t i = 0; i < vm->nr_heaps; i++)
		if (pc >= vm->heaps[i].low && pc < vm->heaps[i].high)
			return &vm->heaps[i];
	return NULL;
}

bool hotspot_owns(const struct hotspot *vm, uint64_t pc)
{
	return heap_of(vm, pc);
}

/* A heap's map has a byte for each segment: how far to go back towards the block's first. */
static uint64_t find_blob(struct hotspot *vm, const struct code_heap *heap, uint64_t pc)
{
	uint64_t segment = (pc - heap->low) >> heap->segment_shift, block;
	uint8_t back;

	for (int hops = 0; hops < MAX_HOPS; hops++, segment -= back) {
		if (!peek(vm, heap->segment_map + segment, &back, 1) || back == FREE_SEGMENT ||
		    back > segment)
			break;
		if (back)
			continue;
		block = heap->low + (segment << heap->segment_shift);
		return peek8(vm, block + vm->at.block_used) ? block + vm->at.block_size : 0;
	}
	return 0;
}

static bool blob_is(struct hotspot *vm, uint64_t blob, const char *wanted)
{
	char name[32];

	return streq(peek_text(vm, peek64(vm, blob + vm->at.blob_name), name, sizeof(name)), wanted);
}

static enum code_kind blob_kind(struct hotspot *vm, uint64_t blob)
{
	if (blob_is(vm, blob, "nmethod") || blob_is(vm, blob, "native nmethod"))
		return CODE_METHOD;
	return blob_is(vm, blob, "Interpreter") ? CODE_INTERPRETER : CODE_STUB;
}

bool code_is_trap(struct hotspot *vm, uint64_t pc)
{
	const struct code_heap *heap = heap_of(vm, pc);

	if (!vm->trap && heap && blob_is(vm, find_blob(vm, heap, pc), "UncommonTrapBlob"))
		vm->trap = pc;
	return pc == vm->trap;
}

static void note_partial_frame(struct hotspot *vm, struct java_site *site, uint64_t code, uint64_t pc)
{
	int32_t complete = peek32(vm, site->blob + vm->at.blob_frame_complete);
	bool prologue = (int64_t)(pc - code) < complete;

	if (is_returning(vm, pc) ||
	    (prologue && (pc <= peek64(vm, site->blob + vm->at.verified_entry) ||
			  match(vm, pc, before_push)))) {
		site->partial_bytes = WORD;
		site->bp_saved = false;
	} else if (peek8(vm, pc) == OP_POP_BP || (prologue && match(vm, pc, after_push))) {
		site->partial_bytes = 2 * WORD;
	} else if (prologue && match(vm, pc, late_save)) {
		site->bp_saved = false;
	}
}

/* Those that only pass a call on have no frame. The others begin by setting up bp. */
static void note_partial_stub(struct hotspot *vm, struct java_site *site, uint64_t pc)
{
	static const char *const frameless[] = {
		"vtable chunks", "InlineCacheBuffer", "I2C/C2I adapters", "MethodHandles adapters",
	};
	bool bare = peek8(vm, pc) == OP_PUSH_BP || peek8(vm, pc) == OP_RET;

	for (size_t i = 0; i < ARRAY_SIZE(frameless); i++)
		bare |= blob_is(vm, site->blob, frameless[i]);
	site->bp_saved = !bare;
	if (bare)
		site->partial_bytes = WORD;
	else if (peek8(vm, pc - 1) == OP_PUSH_BP && match(vm, pc, after_push))
		site->partial_bytes = 2 * WORD;
}

/* To deoptimise a frame, the JVM makes it return into a handler at the end of its code. */
static void note_deoptimised(struct hotspot *vm, struct java_site *site, uint64_t pc)
{
	site->deoptimised = pc == blob_part(vm, site->blob, &vm->at.deopt_handler) ||
			    pc == blob_part(vm, site->blob, &vm->at.deopt_handle_handler);
	site->true_pc_offset = peek32(vm, site->blob + vm->at.true_pc);
}

static struct java_site *read_site(struct hotspot *vm, uint64_t blob, uint64_t pc,
				   bool interrupted)
{
	const struct layout *at = &vm->at;
	struct compiled compiled = { .blob = blob, .code = blob_part(vm, blob, &at->blob_code) };
	uint32_t frame_words = peek32(vm, blob + at->blob_frame_words);
	enum code_kind kind = blob_kind(vm, blob);
	uint64_t methods[MAX_INLINED];
	unsigned int count = 0;
	struct java_site *site;

	if (pc < compiled.code || pc > blob + peek32(vm, blob + at->blob_code_end))
		return NULL;
	if (kind == CODE_METHOD) {
		compiled.method = peek64(vm, blob + at->compiled_method);
		if (!method_frame(vm, compiled.method))
			return NULL;
		count = scopes_at(vm, &compiled, pc, methods);
	}
	site = cache_alloc(vm, sizeof(*site) + count * sizeof(*site->frames));
	if (!site)
		return NULL;
	site->kind = kind;
	site->blob = blob;
	site->batch = vm->batch;
	site->frame_bytes = frame_words <= MAX_FRAME_WORDS ? frame_words * WORD : 0;
	site->bp_saved = true;
	site->follows_call = follows_call(vm, pc);
	for (; site->nr_frames < count; site->nr_frames++)
		site->frames[site->nr_frames] = method_frame(vm, methods[site->nr_frames]);
	if (kind == CODE_STUB && interrupted)
		note_partial_stub(vm, site, pc);
	if (kind != CODE_METHOD)
		return site;
	site->compile_id = peek32(vm, blob + at->compile_id);
	if (interrupted)
		note_partial_frame(vm, site, compiled.code, pc);
	else
		note_deoptimised(vm, site, pc);
	return site;
}

/* Compiled code is flushed and its place used again. The interpreter stays for ever. */
static bool is_current(struct hotspot *vm, const struct code_heap *heap, const struct java_site *site,
		       uint64_t pc)
{
	if (site->batch == vm->batch || site->kind == CODE_INTERPRETER)
		return true;
	if (find_blob(vm, heap, pc) != site->blob || blob_kind(vm, site->blob) != site->kind)
		return false;
	return site->kind == CODE_STUB ||
	       peek32(vm, site->blob + vm->at.compile_id) == site->compile_id;
}

const struct java_site *code_site(struct hotspot *vm, uint64_t pc, bool interrupted)
{
	const struct code_heap *heap = heap_of(vm, pc);
	uint64_t key = pc << 1 | interrupted, blob;
	struct java_site *site;

	if (!heap)
		return NULL;
	site = map_get(&vm->sites, key);
	if (site && is_current(vm, heap, site, pc)) {
		site->batch = vm->batch;
		return site;
	}
	/* The code may be newer than the copies of the memory around it. */
	memory_forget(vm);
	blob = find_blob(vm, heap, pc);
	site = blob ? read_site(vm, blob, pc, interrupted) : NULL;
	return site ? map_put(&vm->sites, key, site) : NULL;
}

bool hotspot_is_return(struct hotspot *vm, uint64_t pc)
{
	const struct java_site *site = code_site(vm, pc, false);

	return site && site->follows_call;
}
