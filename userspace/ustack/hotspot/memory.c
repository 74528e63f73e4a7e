// SPDX-License-Identifier: GPL-2.0
/* Each read of the JVM's memory is a system call, so it fetches a whole line and keeps that. */
#include "ustack/hotspot/vm.h"

/* It divides the size of a page, so a line can be read whole or not at all. */
#define LINE_SIZE	512
#define NR_LINES	512
/* Nothing is mapped below this. It catches the members of a null pointer. */
#define LOWEST_ADDRESS	4096

struct line {
	uint64_t address, epoch;
	bool readable;
	unsigned char bytes[LINE_SIZE];
};

void memory_init(struct hotspot *vm)
{
	vm->lines = xzalloc(NR_LINES * sizeof(*vm->lines));
	memory_forget(vm);
}

void memory_forget(struct hotspot *vm)
{
	vm->lines_epoch++;
}

static const struct line *fetch_line(struct hotspot *vm, uint64_t address)
{
	struct line *line = &vm->lines[hash_u64(0, address) % NR_LINES];

	if (line->address != address || line->epoch != vm->lines_epoch) {
		line->address = address;
		line->epoch = vm->lines_epoch;
		line->readable = address >= LOWEST_ADDRESS &&
				 vm->access.read(vm->access.context, address, line->bytes, LINE_SIZE);
	}
	return line->readable ? line : NULL;
}

bool peek(struct hotspot *vm, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t skip = (address + done) % LINE_SIZE;
		const struct line *line = fetch_line(vm, address + done - skip);

		if (!line) {
			memset(buffer, 0, size);
			return false;
		}
		part = min_u64(size - done, LINE_SIZE - skip);
		memcpy((char *)buffer + done, line->bytes + skip, part);
	}
	return true;
}

uint64_t peek_number(struct hotspot *vm, uint64_t address, size_t size)
{
	uint64_t value = 0;

	peek(vm, address, &value, size);
	return value;
}

const char *peek_text(struct hotspot *vm, uint64_t address, char *text, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = min_u64(size - done, LINE_SIZE - (address + done) % LINE_SIZE);
		if (!peek(vm, address + done, text + done, part))
			break;
		if (memchr(text + done, '\0', part))
			return text;
	}
	return "";
}
