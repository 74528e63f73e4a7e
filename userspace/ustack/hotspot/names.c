// SPDX-License-Identifier: GPL-2.0
/*
 * The names of classes and methods. A Method points to its ConstMethod, that to its
 * class's ConstantPool, and the pool holds the name as a Symbol: a length and bytes.
 */
#include <stdio.h>

#include "ustack/hotspot/vm.h"

/* The tag of text in a constant pool, as in a class file. */
#define CONSTANT_UTF8	1
#define MAX_METHODS	65536

struct name {
	struct hotspot_frame frame;
	char text[];
};

static bool is_of_jdk(const char *name)
{
	static const char *const packages[] = { "java.", "javax.", "jdk.", "sun.", "com.sun." };

	for (size_t i = 0; i < ARRAY_SIZE(packages); i++)
		if (starts_with(name, packages[i]))
			return true;
	return false;
}

const struct hotspot_frame *name_intern(struct hotspot *vm, const char *text)
{
	uint64_t key = hash_text(0, text);
	struct name *name = map_get(&vm->names, key);
	size_t size = strlen(text) + 1;

	if (name)
		return &name->frame;
	name = cache_alloc(vm, sizeof(*name) + size);
	if (!name)
		return NULL;
	name->frame.name = memcpy(name->text, text, size);
	name->frame.library = is_of_jdk(text);
	map_put(&vm->names, key, name);
	return &name->frame;
}

/* No compiler puts a control character in a name, but memory of another use has many. */
static bool symbol_text(struct hotspot *vm, uint64_t symbol, char text[NAME_SIZE])
{
	size_t length = peek16(vm, symbol + vm->at.symbol_length);

	if (!length || length >= NAME_SIZE || !peek(vm, symbol + vm->at.symbol_text, text, length))
		return false;
	text[length] = '\0';
	for (size_t i = 0; i < length; i++)
		if ((unsigned char)text[i] < ' ')
			return false;
	return true;
}

bool pool_symbol(struct hotspot *vm, uint64_t pool, unsigned int index, char text[NAME_SIZE])
{
	const struct layout *at = &vm->at;

	return index < peek32(vm, pool + at->pool_length) &&
	       peek8(vm, peek64(vm, pool + at->pool_tags) + at->byte_items + index) == CONSTANT_UTF8 &&
	       symbol_text(vm, peek64(vm, pool + at->pool_size + index * WORD), text);
}

/* A hidden class, such as a lambda's, has its address appended, which differs in each run. */
bool klass_name(struct hotspot *vm, uint64_t klass, char text[NAME_SIZE])
{
	char *address;

	if (klass % WORD || !symbol_text(vm, peek64(vm, klass + vm->at.klass_name), text))
		return false;
	address = strstr(text, "+0x");
	if (address)
		*address = '\0';
	for (char *slash = text; (slash = strchr(slash, '/'));)
		*slash = '.';
	return true;
}

const struct hotspot_frame *method_frame(struct hotspot *vm, uint64_t method)
{
	const struct hotspot_frame *frame = map_get(&vm->methods, method);
	char klass[NAME_SIZE], name[NAME_SIZE], whole[2 * NAME_SIZE];
	uint64_t constant, pool;

	if (frame || method % WORD)
		return frame;
	constant = peek64(vm, method + vm->at.method_const);
	pool = peek64(vm, constant + vm->at.const_pool);
	if (!pool_symbol(vm, pool, peek16(vm, constant + vm->at.const_name), name) ||
	    !klass_name(vm, peek64(vm, pool + vm->at.pool_klass), klass))
		return NULL;
	snprintf(whole, sizeof(whole), "%s.%s", klass, name);
	frame = name_intern(vm, whole);
	if (frame && vm->methods.count < MAX_METHODS)
		map_put(&vm->methods, method, frame);
	return frame;
}
