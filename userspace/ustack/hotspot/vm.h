/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind hotspot.h share. Capitalised names are HotSpot's own types. */
#ifndef TASKWHY_HOTSPOT_VM_H
#define TASKWHY_HOTSPOT_VM_H

#include "ustack/hotspot/hotspot.h"
#include "ustack/hotspot/layout.h"
#include "util/map.h"
#include "util/vec.h"

#define WORD		8
#define MAX_CODE_HEAPS	8
#define MAX_INLINED	32
/* Of a class, a method or a thread, with its NUL. */
#define NAME_SIZE	512

#define OP_PUSH_BP	0x55
#define OP_POP_BP	0x5d
#define OP_RET		0xc3
#define OP_CALL		0xe8
#define OP_JUMP		0xe9
#define OP_SHORT_JUMP	0xeb
#define CALL_BYTES	5

struct code_heap {
	uint64_t low, high;
	uint64_t segment_map;
	unsigned int segment_shift;
};

/* The fields that are read of Java objects. objects.c has their names. */
enum java_field {
	THREAD_NAME,
	THREAD_ID,
	THREAD_STATUS,
	THREAD_PEER,
	THREAD_BLOCKER,
	STRING_VALUE,
	STRING_CODER,
	SYNC_OWNER,
	SYNC_STATE,
	SYNC_FIRST_READER,
	SYNC_LAST_HOLD,
	HOLD_COUNT,
	HOLD_THREAD_ID,
	NR_JAVA_FIELDS
};

struct hotspot {
	struct hotspot_access access;
	struct line *lines;		/* memory.c's copies */
	uint64_t lines_epoch;

	struct layout at;
	struct code_heap heaps[MAX_CODE_HEAPS];
	size_t nr_heaps;
	uint64_t entry_return;		/* where Java returns to when native code called it */
	uint64_t trap;			/* see code_is_trap(); 0 until it is met */
	struct compression {
		bool used;
		uint64_t base;
		unsigned int shift;
	} oops, klasses;

	uint64_t batch;			/* counts the calls of hotspot_refresh() */
	struct vec owned;		/* the values of @names and @sites */
	size_t owned_bytes;
	struct map names;		/* by the hash of their text */
	struct map methods;		/* by the address of a Method; of this batch only */
	struct map sites;		/* by pc */

	struct {
		uint64_t klass;		/* that declares it; 0 until that is met */
		uint32_t offset;
	} fields[NR_JAVA_FIELDS];

	struct hotspot_thread *threads;
};

/* memory.c: reads go through copies of recently read memory. A failed one gives zeroes. */
void memory_init(struct hotspot *vm);
void memory_forget(struct hotspot *vm);
bool peek(struct hotspot *vm, uint64_t address, void *buffer, size_t size);
uint64_t peek_number(struct hotspot *vm, uint64_t address, size_t size);
/* A C string. It is "" if it cannot be read, or does not fit. */
const char *peek_text(struct hotspot *vm, uint64_t address, char *text, size_t size);

#define peek8(vm, address)	((uint8_t)peek_number(vm, address, 1))
#define peek16(vm, address)	((uint16_t)peek_number(vm, address, 2))
#define peek32(vm, address)	((uint32_t)peek_number(vm, address, 4))
#define peek64(vm, address)	peek_number(vm, address, WORD)

/* hotspot.c: memory that lasts until the next refresh at least. NULL past a limit. */
void *cache_alloc(struct hotspot *vm, size_t size);

/* names.c: each gives NULL or false for what does not look like its type. */
const struct hotspot_frame *name_intern(struct hotspot *vm, const char *text);
bool pool_symbol(struct hotspot *vm, uint64_t pool, unsigned int index, char text[NAME_SIZE]);
bool klass_name(struct hotspot *vm, uint64_t klass, char text[NAME_SIZE]);
const struct hotspot_frame *method_frame(struct hotspot *vm, uint64_t method);

/* objects.c: an object is its address. Each gives 0 for null, and for another class. */
uint64_t object_klass(struct hotspot *vm, uint64_t object);
/* The address of that field in @object. */
uint64_t object_field(struct hotspot *vm, uint64_t object, enum java_field field);
uint64_t object_reference(struct hotspot *vm, uint64_t object, enum java_field field);
uint64_t object_number(struct hotspot *vm, uint64_t object, enum java_field field, size_t size);
/* A String or a char[] as UTF-8, cut to fit. */
bool object_text(struct hotspot *vm, uint64_t object, char text[NAME_SIZE]);

/* code.c */
enum code_kind {
	CODE_INTERPRETER,
	CODE_METHOD,		/* compiled, or the wrapper of a native method */
	CODE_STUB,
};

/* What is known of one pc. */
struct java_site {
	enum code_kind kind;
	uint64_t blob;			/* the CodeBlob that holds it */
	uint32_t compile_id;		/* tells the blob from a later one in its place */
	uint64_t batch;			/* in which that was last checked */
	uint32_t frame_bytes;		/* with the return address; 0 if it has no fixed size */
	/* If the frame is half built or half taken down, how much of it is there. */
	uint32_t partial_bytes;
	bool bp_saved;			/* the caller's bp lies below the return address */
	bool follows_call;
	/* The frame is being deoptimised, and its true pc lies so far above its sp. */
	uint32_t true_pc_offset;
	bool deoptimised;
	unsigned int nr_frames;
	const struct hotspot_frame *frames[];	/* the innermost first */
};

/* Whether @pc is what compiled code calls to leave a rare case to the interpreter. */
bool code_is_trap(struct hotspot *vm, uint64_t pc);
/* NULL if @pc is in no live code. */
const struct java_site *code_site(struct hotspot *vm, uint64_t pc, bool interrupted);

/* scopes.c */
struct compiled {
	uint64_t blob, method;
	uint64_t code;			/* its first instruction */
};

/* The Methods that run at @pc, the innermost first. Returns how many: at least one. */
unsigned int scopes_at(struct hotspot *vm, const struct compiled *compiled, uint64_t pc,
		       uint64_t methods[MAX_INLINED]);

/* layout.c: the address that a member of the CodeBlob at @blob stands for. */
uint64_t blob_part(struct hotspot *vm, uint64_t blob, const struct blob_part *part);

/* unwind.c */
/* Sets @cursor's registers from a JavaFrameAnchor. False if that is not set. */
bool anchor_read(struct hotspot *vm, uint64_t anchor, struct hotspot_cursor *cursor);
/* Walks the live stack, past native code too. @cursor has no copy. */
void unwind_live(struct hotspot *vm, struct hotspot_cursor cursor, hotspot_visitor *visit,
		 void *context);

#endif
