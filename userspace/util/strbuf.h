/* SPDX-License-Identifier: GPL-2.0 */
/* A string that grows. Start with STRBUF_INIT, or all zeroes. */
#ifndef TASKWHY_STRBUF_H
#define TASKWHY_STRBUF_H

#include <stdarg.h>

#include "util/base.h"

struct strbuf {
	char *text;		/* ends in NUL; NULL until something is added */
	size_t length, size;
};

#define STRBUF_INIT { NULL, 0, 0 }

/* Makes room for @extra more bytes and a NUL, and returns where they go. */
char *strbuf_reserve(struct strbuf *buf, size_t extra);
void strbuf_add(struct strbuf *buf, const void *bytes, size_t length);
void strbuf_puts(struct strbuf *buf, const char *text);
void strbuf_putc(struct strbuf *buf, char c);
void strbuf_put_u64(struct strbuf *buf, uint64_t value);
void strbuf_printf(struct strbuf *buf, const char *format, ...) __printf(2, 3);
void strbuf_vprintf(struct strbuf *buf, const char *format, va_list args)
	__printf(2, 0);
/* Appends an item to a list whose items are split by commas. */
void list_add(struct strbuf *list, const char *format, ...) __printf(2, 3);
void strbuf_truncate(struct strbuf *buf, size_t length);

/* Appends all that @fd has left. Returns 0, or -1 with errno set. */
int strbuf_read(struct strbuf *buf, int fd);

/* The text, never NULL. */
static inline const char *strbuf_text(const struct strbuf *buf)
{
	return buf->text ?: "";
}

/* Hands the text over to the caller, to free, and leaves @buf empty. */
char *strbuf_detach(struct strbuf *buf);
void strbuf_release(struct strbuf *buf);

#endif
