// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/strbuf.h"

char *strbuf_reserve(struct strbuf *buf, size_t extra)
{
	if (buf->length + extra >= buf->size) {
		buf->size = max_u64(buf->length + extra + 1, 2 * buf->size);
		buf->text = xreallocarray(buf->text, buf->size, 1);
		buf->text[buf->length] = '\0';
	}
	return buf->text + buf->length;
}

void list_add(struct strbuf *list, const char *format, ...)
{
	va_list args;

	if (list->length)
		strbuf_puts(list, ", ");
	va_start(args, format);
	strbuf_vprintf(list, format, args);
	va_end(args);
}

void strbuf_truncate(struct strbuf *buf, size_t length)
{
	buf->length = length;
	if (buf->text)
		buf->text[length] = '\0';
}

void strbuf_add(struct strbuf *buf, const void *bytes, size_t length)
{
	memcpy(strbuf_reserve(buf, length), bytes, length);
	strbuf_truncate(buf, buf->length + length);
}

void strbuf_puts(struct strbuf *buf, const char *text)
{
	strbuf_add(buf, text, strlen(text));
}

void strbuf_putc(struct strbuf *buf, char c)
{
	strbuf_add(buf, &c, 1);
}

void strbuf_put_u64(struct strbuf *buf, uint64_t value)
{
	char text[20], *digit = text + sizeof(text);

	do {
		*--digit = '0' + value % 10;
		value /= 10;
	} while (value);
	strbuf_add(buf, digit, text + sizeof(text) - digit);
}

void strbuf_vprintf(struct strbuf *buf, const char *format, va_list args)
{
	va_list again;
	int length;

	va_copy(again, args);
	length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length < 0)
		return;
	vsnprintf(strbuf_reserve(buf, length), length + 1, format, args);
	buf->length += length;
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strbuf_vprintf(buf, format, args);
	va_end(args);
}

int strbuf_read(struct strbuf *buf, int fd)
{
	for (;;) {
		char *room = strbuf_reserve(buf, 4096);
		size_t size = min_u64(buf->size - buf->length - 1, 1 << 17);
		ssize_t got = read(fd, room, size);

		if (got > 0)
			strbuf_truncate(buf, buf->length + got);
		else if (!got || errno != EINTR)
			return got;
	}
}

char *strbuf_detach(struct strbuf *buf)
{
	char *text = buf->text ?: xstrdup("");

	memset(buf, 0, sizeof(*buf));
	return text;
}

void strbuf_release(struct strbuf *buf)
{
	free(buf->text);
	memset(buf, 0, sizeof(*buf));
}
