// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/mm.h>

#include "core/calls.h"
#include "tables/format.h"

/* With this, the longest stack fits a line. No other line comes near. */
#define MAX_FUNCTION 64

/* To look a name up takes thousands of instructions, and each reading asks for the same. */
#define KNOWN_BITS 11

struct known_function {
	s32 address;
	char name[36];
};

static DEFINE_SPINLOCK(known_lock);
static struct known_function known_functions[1 << KNOWN_BITS];

const char * const tw_state_names[] = {
	[TW_USER] = "user",
	[TW_SYSCALL] = "syscall",
	[TW_FAULT] = "fault",
	[TW_KERNEL] = "kernel",
	[TW_IRQ] = "irq",
	[TW_SOFTIRQ] = "softirq",
	[TW_RUNQUEUE] = "runqueue",
	[TW_THROTTLED] = "throttled",
	[TW_BLOCKED] = "blocked",
	[TW_EXITED] = "exited",
	[TW_MOVED] = "moved",
	[TW_VACANT] = "",
	[TW_UNTIMED] = "untimed",
};

/*
 * A large node's tables have millions of fields. So a line begins as blanks,
 * and each field is written straight to its place. One that is too wide takes
 * its room from the blanks after it, and what passes the line's end is cut.
 */
void tw_line_begin(struct tw_reader *reader)
{
	memset(reader->line, ' ', reader->next - reader->line);
	reader->column = reader->table->columns;
	reader->margin = reader->line;
	reader->next = reader->line;
}

static __always_inline char *line_end(const struct tw_reader *reader)
{
	return reader->line + TW_LINE_SIZE - 1;
}

static __always_inline int column_width(const struct tw_reader *reader)
{
	return reader->packed ? 0 : reader->column->width;
}

/* Go to the next column, and return where text in it starts. */
static __always_inline char *begin_field(struct tw_reader *reader)
{
	char *start = max(reader->margin, reader->next);

	reader->margin += abs(column_width(reader)) + 1;
	reader->column++;
	return start;
}

static __always_inline void end_field(struct tw_reader *reader, char *end)
{
	reader->next = min(end, line_end(reader)) + 1;
}

static __always_inline char *append(const struct tw_reader *reader, char *to,
				    const char *text)
{
	const char *end = line_end(reader);

	while (*text && to < end)
		*to++ = *text++;
	return to;
}

void tw_put_word(struct tw_reader *reader, const char *word)
{
	end_field(reader, append(reader, begin_field(reader), *word ? word : "-"));
}

void tw_line_header(struct tw_reader *reader)
{
	const char *name;

	tw_line_begin(reader);
	while ((name = reader->column->name)) {
		int gap = column_width(reader) - (int)strlen(name);

		if (gap > 0)
			reader->next = max(reader->next, reader->margin + gap);
		tw_put_word(reader, name);
	}
}

static noinline void put_number_as_word(struct tw_reader *reader, u64 number)
{
	char digits[21];

	sprintf(digits, "%llu", number);
	tw_put_word(reader, digits);
}

/* Where the number will end. If it does not fit there, it is written as a word. */
static __always_inline char *number_end(const struct tw_reader *reader, u64 number)
{
	char *end = reader->next + 1;

	if (!reader->packed)
		return reader->margin + reader->column->width;
	for (; number >= 10; number /= 10)
		end++;
	return min(end, line_end(reader));
}

static noinline void put_digits(struct tw_reader *reader, u64 number)
{
	char *end = number_end(reader, number), *at = end;
	const char *first = max(reader->margin, reader->next);
	u64 rest = number;

	while (at > first) {
		*--at = '0' + rest % 10;
		rest /= 10;
		if (!rest) {
			reader->column++;
			reader->margin = end + 1;
			reader->next = end + 1;
			return;
		}
	}
	/* It is too wide, or in a column of text. This covers what was stored. */
	put_number_as_word(reader, number);
}

void tw_put_number(struct tw_reader *reader, u64 number)
{
	/* Most figures of a sleeping thread are 0 or 1. */
	if (number < 10 && reader->packed && reader->next < line_end(reader)) {
		*reader->next = '0' + number;
		reader->next += 2;
		reader->column++;
	} else {
		put_digits(reader, number);
	}
}

void tw_put_no_number(struct tw_reader *reader)
{
	if (!reader->packed)
		reader->next = max(reader->next, reader->margin + reader->column->width - 1);
	tw_put_word(reader, "");
}

/* @to needs room for four times @size, and a zero. */
static void escape(char *to, const char *text, size_t size)
{
	size_t length = strnlen(text, size), i;

	for (i = 0; i < length; i++) {
		u8 byte = text[i];

		/* Alone, - and * stand for no value and for many. */
		if (byte > ' ' && byte <= '~' && byte != '\\' &&
		    (length > 1 || (byte != '-' && byte != '*')))
			*to++ = byte;
		else
			to += sprintf(to, "\\x%02x", byte);
	}
	*to = '\0';
}

void tw_put_text(struct tw_reader *reader, const char *text, size_t size)
{
	escape(reader->escaped, text, min_t(size_t, size, TW_CGROUP_PATHS_SIZE));
	tw_put_word(reader, reader->escaped);
}

void tw_put_process(struct tw_reader *reader, const struct tw_record *record)
{
	tw_put_number(reader, record->serial);
	tw_put_number(reader, record->pid);
}

void tw_put_record(struct tw_reader *reader, struct tw_record *record)
{
	struct tw_head *head = &reader->head;

	if (head->column) {
		memcpy(reader->line, head->text, sizeof(head->text));
		reader->column = head->column;
		reader->margin = head->margin;
		reader->next = head->next;
		return;
	}
	tw_put_process(reader, record);
	tw_put_number(reader, tw_is_thread(record) ? tw_thread_of(record)->tid : 0);
	memcpy(head->text, reader->line, sizeof(head->text));
	head->column = reader->column;
	head->margin = reader->margin;
	head->next = reader->next;
}

void tw_put_comm(struct tw_reader *reader, struct tw_record *record)
{
	char comm[TASK_COMM_LEN];

	if (!reader->named) {
		tw_view_name(record, comm);
		escape(reader->comm, comm, sizeof(comm));
		reader->named = true;
	}
	tw_put_word(reader, reader->comm);
}

void tw_put_call(struct tw_reader *reader, unsigned int call)
{
	const char *name = tw_call_name(call);
	char unknown[20];

	if (!name) {
		sprintf(unknown, "syscall_%u", call % TW_ABI_CALLS);
		name = unknown;
	}
	tw_put_word(reader, name);
}

void tw_put_errno(struct tw_reader *reader, unsigned int error)
{
	const char *name = tw_errno_name(error);

	if (name)
		tw_put_word(reader, name);
	else
		tw_put_number(reader, error);
}

/* Without its offset, module or compiler's suffix, and never as an address. */
static void look_up(char *name, long address)
{
	sprint_symbol(name, address);
	if (!isalpha(*name) && *name != '_')
		strcpy(name, "?");
	name[min_t(size_t, strcspn(name, "+. ;"), MAX_FUNCTION)] = '\0';
}

/* A module can go, and another take its place, so only the kernel's own are kept. */
static const char *function_at(struct tw_reader *reader, long address)
{
	struct known_function *known = &known_functions[hash_32(address, KNOWN_BITS)];
	char *name = reader->symbol;
	bool found;

	spin_lock(&known_lock);
	found = known->address == (s32)address && *known->name;
	if (found)
		memcpy(name, known->name, sizeof(known->name));
	spin_unlock(&known_lock);
	if (found)
		return name;

	look_up(name, address);
	if ((unsigned long)address < MODULES_VADDR && strlen(name) < sizeof(known->name)) {
		spin_lock(&known_lock);
		known->address = address;
		strcpy(known->name, name);
		spin_unlock(&known_lock);
	}
	return name;
}

void tw_put_function(struct tw_reader *reader, s32 address)
{
	tw_put_word(reader, function_at(reader, address));
}

void tw_put_frames(struct tw_reader *reader, const struct tw_stack *stack)
{
	unsigned int i = stack->depth;
	char *to = begin_field(reader);

	while (i--) {
		/* A call can be the last instruction of its function. */
		to = append(reader, to, function_at(reader, stack->frames[i] - 1L));
		if (i)
			to = append(reader, to, ";");
	}
	end_field(reader, to);
}
