// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "util/text.h"

/* Controls, and what hides or reorders the text around it. */
static bool is_unsafe(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0xa0) || code == 0xad ||
	       code == 0x61c || (code >= 0x200b && code <= 0x200f) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2060 && code <= 0x206f) ||
	       (code >= 0xd800 && code <= 0xdfff) || code == 0xfeff ||
	       code == 0xfffe || code == 0xffff || code > 0x10ffff;
}

/* The length of the safe character at @bytes, or 0. */
static size_t safe_length(const char *bytes)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t code = (unsigned char)*bytes;
	size_t length = code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;

	if (code < 0x80)
		return !is_unsafe(code);
	if (code < 0xc0 || code > 0xf7)
		return 0;
	code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code < least[length] || is_unsafe(code) ? 0 : length;
}

static void add_hex(struct strbuf *out, char byte)
{
	strbuf_printf(out, "\\x%02x", (unsigned char)byte);
}

/* The byte of the \xHH at @text, or -1. */
static int hex_byte(const char *text)
{
	char digits[3] = "";

	if (text[0] != '\\' || text[1] != 'x' ||
	    !isxdigit((unsigned char)text[2]) ||
	    !isxdigit((unsigned char)text[3]))
		return -1;
	memcpy(digits, text + 2, 2);
	return strtol(digits, NULL, 16);
}

void text_escape(struct strbuf *out, const char *bytes)
{
	for (; *bytes; bytes++) {
		if (*bytes < '!' || *bytes > '~' || *bytes == '\\')
			add_hex(out, *bytes);
		else
			strbuf_putc(out, *bytes);
	}
}

void text_decode(char *field)
{
	const char *in = field;

	while (*in) {
		char bytes[5] = "";
		size_t length;

		for (int i = 0; i < 4 && hex_byte(in + 4 * i) > 0; i++)
			bytes[i] = hex_byte(in + 4 * i);
		length = *bytes == '\\' ? 0 : safe_length(bytes);
		if (length) {
			field = mempcpy(field, bytes, length);
			in += 4 * length;
		} else {
			*field++ = *in++;
		}
	}
	*field = '\0';
}

char *text_safe(const char *bytes)
{
	struct strbuf out = STRBUF_INIT;

	while (*bytes) {
		size_t length = safe_length(bytes);

		if (length)
			strbuf_add(&out, bytes, length);
		else
			add_hex(&out, *bytes);
		bytes += length ?: 1;
	}
	return strbuf_detach(&out);
}

char *text_raw(const char *text)
{
	struct strbuf out = STRBUF_INIT;

	while (*text) {
		int byte = hex_byte(text);

		strbuf_putc(&out, byte > 0 ? byte : *text);
		text += byte > 0 ? 4 : 1;
	}
	return strbuf_detach(&out);
}

/*
 * The columns that a byte adds. From U+3000 on nearly all characters are wide;
 * wcwidth() would make the layout depend on the locale.
 */
static size_t byte_width(unsigned char byte)
{
	return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe3 ? 2 : 1;
}

size_t text_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += byte_width(*text++);
	return width;
}

size_t text_prefix(const char *text, size_t width)
{
	size_t length = 0;

	while (text[length] && byte_width(text[length]) <= width)
		width -= byte_width(text[length++]);
	return length;
}

void text_fit(struct strbuf *out, const char *text, size_t width, bool pad)
{
	size_t dots = text_width(text) > width ? min_u64(3, width) : 0;
	size_t start = out->length;

	strbuf_add(out, text, text_prefix(text, width - dots));
	strbuf_add(out, "...", dots);
	if (pad)
		strbuf_printf(out, "%*s",
			      (int)(width - text_width(out->text + start)), "");
}

void text_quote(struct strbuf *out, const char *word)
{
	bool plain = !strpbrk(word, " '\"\\$`;&|<>()[]{}*?#!~");

	strbuf_puts(out, plain ? "" : "'");
	for (; *word; word++) {
		if (*word == '\'')
			strbuf_puts(out, "'\"'\"'");
		else
			strbuf_putc(out, *word);
	}
	strbuf_puts(out, plain ? "" : "'");
}
