// SPDX-License-Identifier: GPL-2.0
/*
 * Steps from a Java frame to its caller. Compiled code uses bp as it likes, but its
 * frames have a fixed size. The interpreter and most stubs keep a frame pointer.
 *
 * A step counts only if it goes up the stack, and arrives where a call can return to.
 */
#include "ustack/hotspot/vm.h"

#define MAX_STEPS	1024
/* How far above sp the frame pointer of a stub can be. */
#define MAX_STUB_FRAME	2048

/* Below the bp of an interpreted frame. */
#define CALLER_SP	(1 * WORD)	/* as it was before the callee's locals were added */
#define METHOD		(3 * WORD)
/* Below the bp of the stub by which native code calls Java. */
#define CALL_WRAPPER	(6 * WORD)

struct walk {
	struct hotspot *vm;
	struct hotspot_cursor *cursor;	/* with no copy, the live stack is read */
	hotspot_visitor *visit;
	void *context;
	unsigned int steps;
};

/* 0 if it is not there. */
static uint64_t stack_word(const struct walk *walk, uint64_t address)
{
	const struct hotspot_cursor *cursor = walk->cursor;
	uint64_t offset = address - cursor->stack_address, word = 0;

	if (!cursor->stack)
		return peek64(walk->vm, address);
	if (offset < cursor->stack_size && cursor->stack_size - offset >= WORD)
		memcpy(&word, (const char *)cursor->stack + offset, WORD);
	return word;
}

/*
 * The interpreter pushes its return addresses by hand, and so does a safepoint, which
 * can stop compiled code where there is no call. Only a guess has to follow a call.
 */
static bool can_return_to(const struct walk *walk, uint64_t pc, bool guess)
{
	const struct java_site *site = code_site(walk->vm, pc, false);

	return site && (!guess || site->follows_call || site->deoptimised ||
			site->kind == CODE_INTERPRETER);
}

static bool move(struct walk *walk, uint64_t pc, uint64_t sp, uint64_t bp)
{
	struct hotspot_cursor *cursor = walk->cursor;

	if (!pc || sp <= cursor->sp)
		return false;
	cursor->pc = pc;
	cursor->sp = sp;
	cursor->bp = bp;
	cursor->interrupted = false;
	return true;
}

/* Leaves a frame that ends at @top, with the return address as its last word. */
static bool leave(struct walk *walk, uint64_t top, bool bp_saved)
{
	uint64_t pc = stack_word(walk, top - WORD);

	return can_return_to(walk, pc, walk->cursor->interrupted) &&
	       move(walk, pc, top, bp_saved ? stack_word(walk, top - 2 * WORD) : walk->cursor->bp);
}

static bool show(const struct walk *walk, const struct hotspot_frame *frame)
{
	static const struct hotspot_frame unknown;

	return walk->visit(walk->context, frame ?: &unknown);
}

static bool step_compiled(struct walk *walk, const struct java_site *site)
{
	uint64_t sp = walk->cursor->sp, top;

	if (site->deoptimised) {
		const struct java_site *true_site =
			code_site(walk->vm, stack_word(walk, sp + site->true_pc_offset), false);

		if (!true_site || true_site->blob != site->blob)
			return false;
		site = true_site;
	}
	for (unsigned int i = 0; i < site->nr_frames; i++)
		if (!show(walk, site->frames[i]))
			return false;
	top = sp + (site->partial_bytes ?: site->frame_bytes);
	/* The code for some of String's methods pushes a register for a while. */
	return leave(walk, top, site->bp_saved) ||
	       (walk->cursor->interrupted && leave(walk, top + WORD, site->bp_saved));
}

/*
 * While the interpreter enters or leaves a method, bp is still or again the caller's.
 * If that is compiled, bp may be left over from a frame further up.
 */
static bool skips_compiled_frame(const struct walk *walk)
{
	const struct hotspot_cursor *cursor = walk->cursor;
	uint64_t end = min_u64(cursor->bp, cursor->sp + MAX_STUB_FRAME);

	for (uint64_t address = cursor->sp; address < end; address += WORD) {
		const struct java_site *site = code_site(walk->vm, stack_word(walk, address), false);

		if (site && site->kind == CODE_METHOD && site->follows_call)
			return true;
	}
	return false;
}

static bool step_interpreted(struct walk *walk)
{
	const struct hotspot_cursor *cursor = walk->cursor;
	uint64_t bp = cursor->bp, pc = stack_word(walk, bp + WORD);

	if (bp < cursor->sp + CALLER_SP || !can_return_to(walk, pc, false) ||
	    (cursor->interrupted && skips_compiled_frame(walk)))
		return false;
	/* The time to build a frame, until it has its Method, is the caller's. */
	if (!cursor->interrupted || bp >= cursor->sp + METHOD) {
		const struct hotspot_frame *frame = method_frame(walk->vm, stack_word(walk, bp - METHOD));

		if (!frame || !show(walk, frame))
			return false;
	}
	return move(walk, pc, stack_word(walk, bp - CALLER_SP), stack_word(walk, bp));
}

/*
 * A stub is no frame of its own: its time is its caller's. Its frame may hold return
 * addresses of earlier calls, so the likeliest place of the true one is tried first.
 */
static bool step_stub(struct walk *walk, const struct java_site *site)
{
	const struct hotspot_cursor *cursor = walk->cursor;

	if (site->partial_bytes)
		return leave(walk, cursor->sp + site->partial_bytes, site->bp_saved);
	if (site->frame_bytes && leave(walk, cursor->sp + site->frame_bytes, true))
		return true;
	return cursor->bp - cursor->sp < MAX_STUB_FRAME && leave(walk, cursor->bp + 2 * WORD, true);
}

/* Returns whether it got to the stub by which native code called Java. */
static bool walk_to_entry(struct walk *walk)
{
	struct hotspot_cursor *cursor = walk->cursor;
	bool moved = true;

	while (moved && walk->steps++ < MAX_STEPS) {
		const struct java_site *site;

		if (cursor->pc == walk->vm->entry_return)
			return cursor->bp >= cursor->sp;
		site = code_site(walk->vm, cursor->pc, cursor->interrupted);
		if (!site)
			break;
		moved = site->kind == CODE_METHOD ? step_compiled(walk, site) :
			site->kind == CODE_INTERPRETER ? step_interpreted(walk) : step_stub(walk, site);
	}
	return false;
}

bool hotspot_unwind(struct hotspot *vm, struct hotspot_cursor *cursor, hotspot_visitor *visit,
		    void *context)
{
	struct walk walk = { vm, cursor, visit, context, 0 };

	return cursor->stack && walk_to_entry(&walk) &&
	       move(&walk, stack_word(&walk, cursor->bp + WORD), cursor->bp + 2 * WORD,
		    stack_word(&walk, cursor->bp));
}

/* A thread that leaves Java code notes its last frame in an anchor, but not always the pc. */
bool anchor_read(struct hotspot *vm, uint64_t anchor, struct hotspot_cursor *cursor)
{
	cursor->sp = peek64(vm, anchor + vm->at.anchor_sp);
	cursor->bp = peek64(vm, anchor + vm->at.anchor_bp);
	cursor->pc = peek64(vm, anchor + vm->at.anchor_pc) ?: peek64(vm, cursor->sp - WORD);
	cursor->interrupted = false;
	return cursor->sp && hotspot_owns(vm, cursor->pc);
}

/* If native code calls Java again, a JavaCallWrapper keeps the earlier anchor. */
void unwind_live(struct hotspot *vm, struct hotspot_cursor cursor, hotspot_visitor *visit,
		 void *context)
{
	struct walk walk = { vm, &cursor, visit, context, 0 };

	while (walk_to_entry(&walk)) {
		uint64_t sp = cursor.sp, wrapper = peek64(vm, cursor.bp - CALL_WRAPPER);

		if (!anchor_read(vm, wrapper + vm->at.call_anchor, &cursor) || cursor.sp <= sp)
			break;
	}
}
