// SPDX-License-Identifier: GPL-2.0
/*
 * A step goes by the image's rule. Generated code and some C libraries have none,
 * and a rule may need a register that the kernel did not keep: then it goes by the
 * frame pointer, or by a search of the stack for the call that led here. However it
 * was found, a return address counts only if a call ends there.
 */
#include "ustack/java.h"
#include "ustack/perf_map.h"
#include "ustack/unwind.h"

#define MAX_STEPS	4096
#define SEARCHED_WORDS	512
#define MAX_SEARCHES	32

struct walk {
	struct target *target;
	const struct stack_copy *stack;
	struct registers registers;
	bool interrupted;		/* else the pc is a return address */
	struct mapping *mapping;	/* of the pc */
	const struct site *site;	/* NULL in generated code */
	int nr_searches;
	struct hotspot *jvm;		/* NULL in any other process */
	struct hotspot_cursor anchor;	/* where its JVM says that Java frames begin; or sp is 0 */
};

static bool add_frame(struct trace *trace, const struct frame *frame)
{
	if (trace->depth && trace->frames[trace->depth - 1].key == frame->key)
		return true;
	if (trace->depth == MAX_FRAMES)
		return false;
	trace->frames[trace->depth++] = *frame;
	return true;
}

static void locate(struct walk *walk, struct mapping *mapping)
{
	walk->mapping = mapping;
	walk->site = !mapping_has_image(mapping) ? NULL :
		     image_site(walk->target, mapping, walk->registers.value[X86_PC],
				!walk->interrupted);
}

/* A signal's handler returns to a stub that no call leads to. */
static bool can_be_returned_to(const struct site *site)
{
	return !site || !site->code->size || site->call != CALL_NONE || site->rule.signal ||
	       site->is_outermost;
}

/* Goes on to @caller, unless its pc is not plausible. */
static bool move(struct walk *walk, const struct registers *caller, bool interrupted)
{
	struct mapping *mapping = target_mapping(walk->target, caller->value[X86_PC] - !interrupted);
	const struct site *site = NULL;

	if (mapping && mapping_has_image(mapping))
		site = image_site(walk->target, mapping, caller->value[X86_PC], !interrupted);
	if (!mapping || (!interrupted && !can_be_returned_to(site)))
		return false;
	walk->registers = *caller;
	walk->interrupted = interrupted;
	walk->mapping = mapping;
	walk->site = site;
	return true;
}

/* Returns from the address in the stack at @slot. */
static bool return_from(struct walk *walk, uint64_t slot, bool has_frame_pointer)
{
	struct registers caller = { .known = BIT(X86_PC) };

	register_set(&caller, X86_SP, slot + sizeof(slot));
	if (has_frame_pointer) {
		if (stack_word(walk->stack, slot - sizeof(slot), &caller.value[X86_BP]))
			caller.known |= BIT(X86_BP);
	} else if (slot == walk->registers.value[X86_SP]) {
		caller.value[X86_BP] = walk->registers.value[X86_BP];
		caller.known |= walk->registers.known & BIT(X86_BP);
	}
	return stack_word(walk->stack, slot, &caller.value[X86_PC]) && move(walk, &caller, false);
}

static bool step_by_frame_pointer(struct walk *walk)
{
	uint64_t bp = walk->registers.value[X86_BP];

	return walk->registers.known & BIT(X86_BP) && bp >= walk->registers.value[X86_SP] &&
	       !(bp % sizeof(bp)) && return_from(walk, bp + sizeof(bp), true);
}

enum evidence { NOT_THE_CALLER, MAY_BE_THE_CALLER, IS_THE_CALLER };

/* A stack also holds what calls that have long returned left there. */
static enum evidence weigh(struct walk *walk, uint64_t slot)
{
	const struct site *site = walk->site, *caller;
	struct mapping *mapping;
	uint64_t address;

	if (!stack_word(walk->stack, slot, &address))
		return NOT_THE_CALLER;
	if (walk->jvm && hotspot_owns(walk->jvm, address))
		return hotspot_is_return(walk->jvm, address) ? MAY_BE_THE_CALLER : NOT_THE_CALLER;
	mapping = target_mapping(walk->target, address - 1);
	if (!mapping || !mapping_has_image(mapping))
		return NOT_THE_CALLER;
	caller = image_site(walk->target, mapping, address, true);
	if (caller->call != CALL_DIRECT)
		return caller->call == CALL_INDIRECT ? MAY_BE_THE_CALLER : NOT_THE_CALLER;
	if (x86_stub_slot(caller->code, caller->callee))
		return site && *site->frame.library ? MAY_BE_THE_CALLER : NOT_THE_CALLER;
	if (!site || mapping->image != walk->mapping->image)
		return NOT_THE_CALLER;
	if (!site->function)
		return MAY_BE_THE_CALLER;
	return image_leads_to(mapping->image, caller, site) ? IS_THE_CALLER : NOT_THE_CALLER;
}

/* The first slot from @slot on that is worth weighing, or else @end. */
static uint64_t next_candidate(const struct walk *walk, uint64_t slot, uint64_t end)
{
	const struct stack_copy stack = *walk->stack;
	const struct target *target = walk->target;
	uint64_t word;

	if (walk->jvm)
		return slot;
	for (; slot < end && stack_word(&stack, slot, &word); slot += sizeof(slot))
		if (target_may_have_code(target, word - 1))
			return slot;
	return end;
}

/* The function's own variables are passed over, as that is where the leftovers lie. */
static bool step_by_search(struct walk *walk)
{
	const struct site *site = walk->site;
	bool framed = site && site->rule.kind == CFI_OFFSETS && site->rule.base == X86_BP;
	uint64_t slot = walk->registers.value[X86_SP], possible = 0, end;

	if (walk->nr_searches++ == MAX_SEARCHES)
		return false;
	if (!framed && weigh(walk, slot) == IS_THE_CALLER)
		return return_from(walk, slot, false);
	if (site && site->function)
		slot += x86_frame_size(site->code, site->function, site->address);
	end = slot + SEARCHED_WORDS * sizeof(slot);
	for (; (slot = next_candidate(walk, slot, end)) < end; slot += sizeof(slot)) {
		enum evidence evidence = weigh(walk, slot);

		if (evidence == IS_THE_CALLER)
			return return_from(walk, slot, framed);
		if (evidence == MAY_BE_THE_CALLER && !possible)
			possible = slot;
		if (possible && (!site || !site->function))
			break;
	}
	return possible && return_from(walk, possible, framed);
}

static bool step(struct walk *walk, struct trace *trace)
{
	const struct site *site = walk->site;
	struct registers caller = walk->registers;
	enum cfi_result result;

	if (!site)
		return step_by_frame_pointer(walk) || step_by_search(walk);
	result = cfi_step(&site->rule, walk->stack, &caller);
	if (result == CFI_STEPPED && move(walk, &caller, site->rule.signal))
		return true;
	trace->beyond_copy = result != CFI_STEPPED;
	/* A rule that needs only sp is not wrong, so then the stack is. */
	if (site->rule.kind == CFI_OFFSETS && site->rule.base == X86_SP)
		return false;
	return step_by_search(walk);
}

/*
 * glibc has a memcpy or strlen for each kind of CPU, and exports none of them. The
 * caller knows which function it asked for.
 */
static void name_by_caller(const struct walk *walk, struct trace *trace)
{
	const struct site *callee = trace->sites[0];
	const char *name;

	if (!callee || !callee->is_stripped || !starts_with(callee->frame.library, "libc") ||
	    !strchr(".-", callee->frame.library[4]) || !walk->site)
		return;
	name = image_import(walk->mapping->image, walk->site);
	if (name)
		trace->frames[0] = frame_named(name, callee->frame.library);
}

static struct frame generated_frame(const struct walk *walk)
{
	const struct frame *listed = perf_map_find(walk->target, walk->registers.value[X86_PC] -
								 !walk->interrupted);

	return listed ? *listed : frame_named("[generated code]", "");
}

static bool add_java_frame(void *trace, const struct hotspot_frame *java)
{
	struct frame frame = java_frame(java);

	return add_frame(trace, &frame);
}

static bool has_reached_java(const struct walk *walk)
{
	return walk->jvm && (hotspot_owns(walk->jvm, walk->registers.value[X86_PC]) ||
			     (walk->anchor.sp && walk->registers.value[X86_SP] >= walk->anchor.sp));
}

/* Adds the Java frames, up to the native function that called them. */
static bool step_through_java(struct walk *walk, struct trace *trace)
{
	const struct registers *now = &walk->registers;
	struct registers caller = { .known = 0 };
	struct hotspot_cursor cursor = walk->anchor;

	if (!cursor.sp) {
		cursor.pc = now->value[X86_PC];
		cursor.sp = now->value[X86_SP];
		cursor.bp = now->known & BIT(X86_BP) ? now->value[X86_BP] : 0;
		cursor.interrupted = walk->interrupted;
	}
	walk->anchor.sp = 0;
	cursor.stack_address = walk->stack->address;
	cursor.stack = walk->stack->bytes;
	cursor.stack_size = walk->stack->size;
	if (!hotspot_unwind(walk->jvm, &cursor, add_java_frame, trace)) {
		if (!trace->depth)
			add_java_frame(trace, &(struct hotspot_frame) { .name = NULL });
		trace->beyond_copy = trace->depth < MAX_FRAMES;
		return false;
	}
	register_set(&caller, X86_PC, cursor.pc);
	register_set(&caller, X86_SP, cursor.sp);
	register_set(&caller, X86_BP, cursor.bp);
	return move(walk, &caller, false);
}

void unwind(struct target *target, const struct registers *registers,
	    const struct stack_copy *stack, struct trace *trace)
{
	struct mapping *mapping = target_mapping_of_pc(target, registers->value[X86_PC]);
	struct walk walk = {
		.target = target, .stack = stack, .registers = *registers, .interrupted = true
	};

	trace->depth = 0;
	trace->whole = false;
	trace->beyond_copy = false;
	memset(trace->sites, 0, sizeof(trace->sites));
	if (!mapping)
		return;
	locate(&walk, mapping);
	walk.jvm = java_vm(target);
	if (!stack->is_current || !java_last_frame(target, stack->address, &walk.anchor))
		walk.anchor.sp = 0;
	for (int i = 0; i < MAX_STEPS; i++) {
		struct frame frame;

		if (has_reached_java(&walk)) {
			if (!step_through_java(&walk, trace))
				return;
			i += NR_INNER_SITES;
		}
		frame = walk.site ? walk.site->frame : generated_frame(&walk);
		if (i < NR_INNER_SITES)
			trace->sites[i] = walk.site;
		if (i == 1)
			name_by_caller(&walk, trace);
		if (!add_frame(trace, &frame))
			return;
		trace->whole = walk.site && walk.site->is_outermost;
		if (trace->whole || image_is_32_bit(walk.mapping->image))
			return;
		if (step(&walk, trace))
			continue;
		if (!walk.anchor.sp)
			return;
		/* The native frames up to the anchor are left out. */
		walk.registers.value[X86_SP] = walk.anchor.sp;
	}
}
