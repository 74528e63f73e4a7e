// SPDX-License-Identifier: GPL-2.0
/*
 * Which inlined methods run at a pc of compiled code.
 *
 * The compiler leaves a sorted list of PcDescs, each of which points to a chain of
 * scopes from the innermost method to the compiled one. A stock JVM has one only where
 * it can stop a thread: after each call, at the poll in a loop, and in the traps at the
 * end of the code, to which a failed check jumps. Calls, polls and the jumps to traps
 * are landmarks. Between two of them, only the methods that both lie in are named.
 */
#include "ustack/hotspot/vm.h"

/* Numbers in a scope take up to five bytes. One below this ends its number. */
#define LAST_BYTE_LIMIT	192
#define BITS_PER_BYTE	6
#define MAX_NUMBER_SIZE	5

#define NO_DESC		UINT32_MAX
#define MAX_SEARCH_BYTES 1024
#define MAX_TRAP_BYTES	96
/* In the access flags of a Method. */
#define HAS_LOOPS	0x40000000

/* The compiled method comes first. */
struct chain {
	uint64_t methods[MAX_INLINED];
	unsigned int count;
};

struct pc_descs {
	struct hotspot *vm;
	const struct compiled *compiled;
	uint64_t first;
	uint32_t count;
};

static uint32_t read_number(struct hotspot *vm, uint64_t *address)
{
	uint32_t sum = 0;

	for (int i = 0; i < MAX_NUMBER_SIZE; i++) {
		uint32_t byte = peek8(vm, (*address)++);

		sum += byte << BITS_PER_BYTE * i;
		if (byte < LAST_BYTE_LIMIT)
			break;
	}
	return sum;
}

static uint64_t desc_pc(const struct pc_descs *descs, uint32_t index)
{
	const struct layout *at = &descs->vm->at;
	int32_t offset = peek32(descs->vm, descs->first + index * at->pc_desc_size + at->pc_desc_offset);

	return descs->compiled->code + offset;
}

/* The index of the first one at or after @pc, or their count. */
static uint32_t find_desc(const struct pc_descs *descs, uint64_t pc)
{
	uint32_t low = 0, high = descs->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (desc_pc(descs, middle) < pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * A scope begins with where its caller's scope is, and with its method's number, from 1.
 * A chain that does not end in the compiled method is left empty.
 */
static struct chain read_chain(const struct pc_descs *descs, uint32_t index)
{
	struct hotspot *vm = descs->vm;
	const struct layout *at = &vm->at;
	uint64_t blob = descs->compiled->blob, inner_first[MAX_INLINED] = { 0 };
	uint64_t scopes = blob_part(vm, blob, &at->scopes);
	uint64_t metadata = blob + peek32(vm, blob + at->metadata);
	struct chain chain = { .count = 0 };
	unsigned int count = 0;
	uint32_t scope = 0;

	if (index < descs->count)
		scope = peek32(vm, descs->first + index * at->pc_desc_size + at->pc_desc_scope);
	while (scope && count < MAX_INLINED) {
		uint64_t next = scopes + scope;

		scope = read_number(vm, &next);
		inner_first[count++] = peek64(vm, metadata + (read_number(vm, &next) - UINT64_C(1)) * WORD);
	}
	if (scope || !count || inner_first[count - 1] != descs->compiled->method)
		return chain;
	while (count)
		chain.methods[chain.count++] = inner_first[--count];
	return chain;
}

static void keep_common(struct chain *chain, const struct chain *other)
{
	unsigned int same = 0;

	while (same < chain->count && same < other->count &&
	       chain->methods[same] == other->methods[same])
		same++;
	chain->count = same;
}

/* A poll is "test %eax, memory", perhaps with a prefix for the upper registers. */
static bool is_poll(struct hotspot *vm, uint64_t pc)
{
	pc += peek8(vm, pc) == 0x41;
	return peek8(vm, pc) == 0x85 && !(peek8(vm, pc + 1) & 0xf8);
}

/* Where a conditional jump at @pc goes, or 0 if the bytes there are none. */
static uint64_t jump_target(struct hotspot *vm, uint64_t pc)
{
	if ((peek8(vm, pc) & 0xf0) == 0x70)
		return pc + 2 + (int8_t)peek8(vm, pc + 1);
	if ((peek16(vm, pc) & 0xf0ff) == 0x800f)
		return pc + 6 + (int32_t)peek32(vm, pc + 2);
	return 0;
}

/* Whether the code from @start runs straight into a call of the trap, which returns to @end. */
static bool is_trap(struct hotspot *vm, uint64_t start, uint64_t end)
{
	uint64_t call = end - CALL_BYTES;

	if (call - start > MAX_TRAP_BYTES || peek8(vm, call) != OP_CALL)
		return false;
	for (; start < call; start++)
		if (peek8(vm, start) == OP_JUMP || peek8(vm, start) == OP_SHORT_JUMP)
			return false;
	return code_is_trap(vm, end + (int32_t)peek32(vm, call + 1));
}

/*
 * The PcDesc of the trap that a jump at @pc leads to, or NO_DESC. @pc may be inside an
 * instruction, but few such bytes look like a jump to a trap.
 */
static uint32_t trap_of(const struct pc_descs *descs, uint64_t pc)
{
	uint64_t target = jump_target(descs->vm, pc);
	uint32_t index;

	if (target <= pc)
		return NO_DESC;
	index = find_desc(descs, target + 1);
	return index < descs->count && is_trap(descs->vm, target, desc_pc(descs, index)) ? index : NO_DESC;
}

/* The nearest landmark before @pc. The PcDesc @index is one. */
static uint32_t landmark_before(const struct pc_descs *descs, uint64_t pc, uint32_t index)
{
	uint64_t limit = max_u64(sub_u64(pc, MAX_SEARCH_BYTES), desc_pc(descs, index));

	while (pc-- > limit) {
		uint32_t trap = trap_of(descs, pc);

		if (trap != NO_DESC)
			return trap;
	}
	return index;
}

/* Likewise after @pc. Sets @loops if a jump before that leads back over @pc. */
static uint32_t landmark_after(const struct pc_descs *descs, uint64_t pc, uint32_t index,
			       bool *loops)
{
	uint64_t limit = min_u64(pc + MAX_SEARCH_BYTES, desc_pc(descs, index));

	for (uint64_t at = pc; at < limit; at++) {
		uint32_t trap = trap_of(descs, at);

		if (trap != NO_DESC)
			return trap;
		*loops |= pc - jump_target(descs->vm, at) < MAX_SEARCH_BYTES;
	}
	return index;
}

static void keep_looping(struct hotspot *vm, struct chain *chain)
{
	while (chain->count &&
	       !(peek32(vm, chain->methods[chain->count - 1] + vm->at.method_flags) & HAS_LOOPS))
		chain->count--;
}

static struct chain chain_at(const struct pc_descs *descs, uint64_t pc)
{
	uint32_t next = find_desc(descs, pc), after;
	struct chain chain, before;
	bool loops = false;

	if (!next || next == descs->count || desc_pc(descs, next) == pc)
		return read_chain(descs, next);
	after = landmark_after(descs, pc, next, &loops);
	chain = read_chain(descs, after);
	/* What leads up to a loop's poll is that loop's body. */
	if (after == next && is_poll(descs->vm, desc_pc(descs, next)))
		return chain;
	before = read_chain(descs, landmark_before(descs, pc, next - 1));
	keep_common(&chain, &before);
	/* A counted loop has no poll, but its method checks the bounds just before it. */
	keep_looping(descs->vm, &before);
	return loops && before.count > chain.count ? before : chain;
}

unsigned int scopes_at(struct hotspot *vm, const struct compiled *compiled, uint64_t pc,
		       uint64_t methods[MAX_INLINED])
{
	uint32_t start = peek32(vm, compiled->blob + vm->at.pc_descs);
	uint32_t end = peek32(vm, compiled->blob + vm->at.pc_descs_end);
	struct pc_descs descs = {
		.vm = vm, .compiled = compiled, .first = compiled->blob + start,
		.count = sub_u64(end, start) / max_u64(vm->at.pc_desc_size, 1),
	};
	struct chain chain = chain_at(&descs, pc);

	methods[0] = compiled->method;
	for (unsigned int i = 0; i < chain.count; i++)
		methods[i] = chain.methods[chain.count - 1 - i];
	return chain.count ?: 1;
}
