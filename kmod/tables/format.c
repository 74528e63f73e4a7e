// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/mm.h>

#include "core/calls.h"
#include "tables/format.h"

/* With this, the longest stack fits a line. No other line comes near. */
#define MAX_FUNCTION 64
#define MAX_DIGITS 20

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
 * A large node's tables have millions of fields, so each is written straight to its
 * place. An aligned line begins as blanks: a field that is too wide takes its room
 * from those after it. What passes the line's end is cut.
 */
void tw_line_begin(struct tw_reader *reader)
{
	if (!reader->packed)
		memset(reader->line, ' ', reader->next - reader->line);
	reader->column = reader->table->columns;
	reader->margin = reader->line;
	reader->next = reader->line;
}

static __always_inline char *line_end(const struct tw_reader *reader)
{
	return reader->text + TW_LINE_SIZE - 1;
}

/* Go to the next column, and return where text in it starts. A packed line has none. */
static __always_inline char *begin_field(struct tw_reader *reader)
{
	char *start = reader->next;

	if (reader->packed)
		return start;
	start = max(reader->margin, start);
	reader->margin += abs(reader->column->width) + 1;
	reader->column++;
	return start;
}

/* @end is at most the line's end. */
static __always_inline void end_field(struct tw_reader *reader, char *end)
{
	*end = ' ';
	reader->next = end + 1;
}

static __always_inline char *append(const struct tw_reader *reader, char *to,
				    const char *text)
{
	char *end = line_end(reader);
	long i;

	if (unlikely(to >= end))
		return end;
	for (i = 0; i < end - to && (to[i] = text[i]); i++)
		;
	return to + i;
}

void tw_put_word(struct tw_reader *reader, const char *word)
{
	end_field(reader, append(reader, begin_field(reader), *word ? word : "-"));
}

/* Whether a field of up to TW_SHORT_FIELD bytes can be written with no further check. */
static __always_inline bool is_packed_with_room(const struct tw_reader *reader)
{
	return likely(reader->next < reader->packed_until);
}

static __always_inline void put_packed_letter(struct tw_reader *reader, unsigned int letter)
{
	char *next = reader->next;

	*(u16 *)next = (' ' << BITS_PER_BYTE) + letter;
	reader->next = next + 2;
}

/* Make the next field end at the right of its column, if it has room there. */
static void align_right(struct tw_reader *reader, int length)
{
	int gap = reader->packed ? 0 : reader->column->width - length;

	if (gap > 0)
		reader->next = max(reader->next, reader->margin + gap);
}

void tw_line_header(struct tw_reader *reader)
{
	const struct tw_column *column;

	tw_line_begin(reader);
	for (column = reader->table->columns; column->name; column++) {
		align_right(reader, strlen(column->name));
		tw_put_word(reader, column->name);
	}
}

#define TEN_PAIRS(tens) tens "0" tens "1" tens "2" tens "3" tens "4" \
			tens "5" tens "6" tens "7" tens "8" tens "9"

/* Write @number at @to, and return its end. sprintf() costs far more. */
static __always_inline char *write_decimal(char *to, u64 number)
{
	static const char pairs[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
		TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8")
		TEN_PAIRS("9");
	/* The least number of each length, from one digit on. */
	static const u64 least[MAX_DIGITS] = {
		0, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000,
		10000000000ULL, 100000000000ULL, 1000000000000ULL, 10000000000000ULL,
		100000000000000ULL, 1000000000000000ULL, 10000000000000000ULL,
		100000000000000000ULL, 1000000000000000000ULL, 10000000000000000000ULL
	};
	/* A bit is 1233/4096 of a digit, so this is the length, or one less. */
	unsigned long length = (__fls(number | 1) + 1) * 1233 >> 12;
	char *end = to + length + (number >= least[length]);
	u16 *pair = (u16 *)end;
	u32 rest;

	/* A division of 32 bits takes half the instructions. */
	for (; unlikely(number >> 32); number /= 100)
		*--pair = ((const u16 *)pairs)[number % 100];
	for (rest = number; rest >= 100; rest /= 100)
		*--pair = ((const u16 *)pairs)[rest % 100];
	if (rest >= 10)
		*(u16 *)to = ((const u16 *)pairs)[rest];
	else
		*to = '0' + rest;
	return end;
}

static noinline void put_any_number(struct tw_reader *reader, u64 number)
{
	char digits[MAX_DIGITS + 1], *end = write_decimal(digits, number);

	*end = '\0';
	align_right(reader, end - digits);
	tw_put_word(reader, digits);
}

void tw_put_number(struct tw_reader *reader, u64 number)
{
	if (!is_packed_with_room(reader))
		put_any_number(reader, number);
	else if (number < 10)	/* as are most figures of a sleeping thread */
		put_packed_letter(reader, '0' + number);
	else
		end_field(reader, write_decimal(reader->next, number));
}

void tw_put_no_number(struct tw_reader *reader)
{
	if (is_packed_with_room(reader)) {
		put_packed_letter(reader, '-');
		return;
	}
	align_right(reader, 1);
	tw_put_word(reader, "");
}

void tw_put_address(struct tw_reader *reader, u64 address)
{
	char text[sizeof("0x") + 2 * sizeof(address)], *first = text + sizeof(text);

	*--first = '\0';
	do {
		*--first = hex_asc_lo(address);
		address >>= 4;
	} while (address);
	*--first = 'x';
	*--first = '0';
	tw_put_word(reader, first);
}

/* @to needs room for four times @size, and a zero. Returns the length. */
static size_t escape(char *to, const char *text, size_t size)
{
	const char *start = to;
	/* Alone, - and * stand for no value and for many. */
	bool is_sign = size && (*text == '-' || *text == '*') && (size == 1 || !text[1]);
	size_t i;
	u8 byte;

	for (i = 0; i < size && (byte = text[i]); i++) {
		if (byte > ' ' && byte <= '~' && byte != '\\' && !is_sign)
			*to++ = byte;
		else
			to += sprintf(to, "\\x%02x", byte);
	}
	*to = '\0';
	return to - start;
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
		reader->next = reader->line + head->length;
		return;
	}
	tw_put_process(reader, record);
	tw_put_number(reader, tw_is_thread(record) ? tw_thread_of(record)->tid : 0);
	memcpy(head->text, reader->line, sizeof(head->text));
	head->column = reader->column;
	head->margin = reader->margin;
	head->length = reader->next - reader->line;
}

static noinline void learn_comm(struct tw_reader *reader, struct tw_record *record)
{
	char comm[TASK_COMM_LEN];

	tw_view_name(record, comm);
	reader->comm_length = escape(reader->comm, comm, sizeof(comm));
	reader->named = true;
}

void tw_put_comm(struct tw_reader *reader, struct tw_record *record)
{
	if (!reader->named)
		learn_comm(reader, record);
	if (is_packed_with_room(reader) && reader->comm_length &&
	    reader->comm_length <= TASK_COMM_LEN) {
		/* A fixed size is quickest to copy. What follows the blank is of no account. */
		memcpy(reader->next, reader->comm, TASK_COMM_LEN);
		end_field(reader, reader->next + reader->comm_length);
	} else {
		tw_put_word(reader, reader->comm);
	}
}

void tw_put_call(struct tw_reader *reader, unsigned int call)
{
	const char *name = tw_call_name(call);

	if (!name) {
		sprintf(reader->symbol, "syscall_%u", call % TW_ABI_CALLS);
		name = reader->symbol;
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
	end_field(reader, min(to, line_end(reader)));
}
