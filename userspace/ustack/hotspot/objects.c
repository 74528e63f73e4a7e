// SPDX-License-Identifier: GPL-2.0
/*
 * Objects on the Java heap. The collector may move one while it is read, so a field
 * is read only of what still has the class that declares it.
 */
#include "ustack/hotspot/vm.h"

#define MAX_ANCESTORS	32
#define MAX_FIELDS	256

/* A class describes each field in six 16-bit numbers. The low bits of its offset are a tag. */
struct field_info {
	uint16_t flags, name, signature, initial_value, offset_low, offset_high;
};

#define OFFSET_TAG_BITS	2

#define LOCKS	"java.util.concurrent.locks."

/* These classes are the JDK's own, and are never unloaded. */
static const struct {
	const char *klass, *name;
} field_names[NR_JAVA_FIELDS] = {
	[THREAD_NAME] =		{ "java.lang.Thread", "name" },
	[THREAD_ID] =		{ "java.lang.Thread", "tid" },
	[THREAD_STATUS] =	{ "java.lang.Thread", "threadStatus" },
	[THREAD_PEER] =		{ "java.lang.Thread", "eetop" },
	[THREAD_BLOCKER] =	{ "java.lang.Thread", "parkBlocker" },
	[STRING_VALUE] =	{ "java.lang.String", "value" },
	[STRING_CODER] =	{ "java.lang.String", "coder" },
	[SYNC_OWNER] =		{ LOCKS "AbstractOwnableSynchronizer", "exclusiveOwnerThread" },
	[SYNC_STATE] =		{ LOCKS "AbstractQueuedSynchronizer", "state" },
	[SYNC_FIRST_READER] =	{ LOCKS "ReentrantReadWriteLock$Sync", "firstReader" },
	[SYNC_LAST_HOLD] =	{ LOCKS "ReentrantReadWriteLock$Sync", "cachedHoldCounter" },
	[HOLD_COUNT] =		{ LOCKS "ReentrantReadWriteLock$Sync$HoldCounter", "count" },
	[HOLD_THREAD_ID] =	{ LOCKS "ReentrantReadWriteLock$Sync$HoldCounter", "tid" },
};

static uint64_t peek_pointer(struct hotspot *vm, uint64_t address, const struct compression *how)
{
	uint64_t value = peek_number(vm, address, how->used ? 4 : WORD);

	return value && how->used ? how->base + (value << how->shift) : value;
}

uint64_t object_klass(struct hotspot *vm, uint64_t object)
{
	return peek_pointer(vm, object + vm->at.object_klass, &vm->klasses);
}

static bool klass_is(struct hotspot *vm, uint64_t klass, const char *wanted)
{
	char name[NAME_SIZE];

	return klass_name(vm, klass, name) && streq(name, wanted);
}

static void learn_field(struct hotspot *vm, uint64_t klass, enum java_field field)
{
	uint64_t infos = peek64(vm, klass + vm->at.klass_fields) + vm->at.short_items;
	uint64_t count = min_u64(peek16(vm, klass + vm->at.klass_nr_fields), MAX_FIELDS);
	uint64_t pool = peek64(vm, klass + vm->at.klass_pool);
	struct field_info info;
	char name[NAME_SIZE];

	for (uint64_t i = 0; i < count; i++) {
		if (peek(vm, infos + i * sizeof(info), &info, sizeof(info)) &&
		    pool_symbol(vm, pool, info.name, name) && streq(name, field_names[field].name)) {
			vm->fields[field].klass = klass;
			vm->fields[field].offset =
				((uint32_t)info.offset_high << 16 | info.offset_low) >> OFFSET_TAG_BITS;
			return;
		}
	}
}

uint64_t object_field(struct hotspot *vm, uint64_t object, enum java_field field)
{
	uint64_t klass = object_klass(vm, object);

	for (int i = 0; klass && i < MAX_ANCESTORS; i++) {
		if (!vm->fields[field].klass && klass_is(vm, klass, field_names[field].klass))
			learn_field(vm, klass, field);
		if (klass == vm->fields[field].klass)
			return object + vm->fields[field].offset;
		klass = peek64(vm, klass + vm->at.klass_super);
	}
	return 0;
}

uint64_t object_reference(struct hotspot *vm, uint64_t object, enum java_field field)
{
	return peek_pointer(vm, object_field(vm, object, field), &vm->oops);
}

uint64_t object_number(struct hotspot *vm, uint64_t object, enum java_field field, size_t size)
{
	return peek_number(vm, object_field(vm, object, field), size);
}

/* Writes up to four bytes, and returns their end. */
static char *put_utf8(char *out, uint32_t code)
{
	static const unsigned char first_byte[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = first_byte[more] | code >> 6 * more;
	while (more--)
		*out++ = 0x80 | (code >> 6 * more & 0x3f);
	return out;
}

/* @width is 1 for Latin-1, and 2 for UTF-16. */
static void decode(struct hotspot *vm, uint64_t from, uint64_t end, size_t width,
		   char text[NAME_SIZE])
{
	char *out = text;

	for (; from < end && out + 4 < text + NAME_SIZE; from += width) {
		uint32_t code = peek_number(vm, from, width);

		if ((code & 0xfc00) == 0xd800 && from + width < end) {
			from += width;
			code = 0x10000 + ((code & 0x3ff) << 10) + (peek16(vm, from) & 0x3ff);
		}
		out = put_utf8(out, code);
	}
	*out = '\0';
}

/* An array's length follows its class, and its items begin at the next whole word. */
bool object_text(struct hotspot *vm, uint64_t object, char text[NAME_SIZE])
{
	uint64_t array = object_reference(vm, object, STRING_VALUE) ?: object;
	uint64_t length_at = array + vm->at.object_klass + (vm->klasses.used ? 4 : WORD);
	uint64_t items = (length_at + WORD) / WORD * WORD, length = peek32(vm, length_at);

	if (klass_is(vm, object_klass(vm, array), "[C"))
		decode(vm, items, items + 2 * length, 2, text);
	else if (klass_is(vm, object_klass(vm, array), "[B"))
		decode(vm, items, items + length, object_number(vm, object, STRING_CODER, 1) ? 2 : 1, text);
	else
		return false;
	return true;
}
