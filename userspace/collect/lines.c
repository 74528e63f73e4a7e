// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/lines.h"

#define GZIP_WRAPPER	16
#define UTF8_BOM	"\xef\xbb\xbf"
#define UTF8_NBSP	"\xc2\xa0"
#define CHUNK		(1 << 16)
#define MAX_LINE	(1 << 20)
#define MAX_BLANK_LINES	10000
/*
 * Tables unpack to between 5 and 50 times their size, and gzip can give 1,000.
 * The ratio is not judged on a small amount.
 */
#define MAX_RATIO	200
#define RATIO_FROM	(32 << 20)

struct lines *lines_open(int fd)
{
	struct lines *lines = xzalloc(sizeof(*lines));

	lines->fd = fd;
	if (inflateInit2(&lines->stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
		die("out of memory");
	strbuf_reserve(&lines->text, 0);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	inflateEnd(&lines->stream);
	strbuf_release(&lines->text);
	strbuf_release(&lines->preface);
	close(lines->fd);
	free(lines);
}

/* One call never goes past a member, whose last text comes with its checksum. */
static int inflate_more(struct lines *lines, struct error *error)
{
	z_stream *stream = &lines->stream;
	struct strbuf *text = &lines->text;
	int result;

	if (!lines->in_member)
		lines->member_start = lines->packed_bytes - stream->avail_in;
	stream->next_out = (Bytef *)strbuf_reserve(text, CHUNK);
	stream->avail_out = CHUNK;
	result = inflate(stream, Z_NO_FLUSH);
	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		return fail(error, "the compressed data is damaged (%s)",
			    stream->msg ?: "it cannot be unpacked");
	strbuf_truncate(text, text->length + CHUNK - stream->avail_out);
	lines->unpacked_bytes += CHUNK - stream->avail_out;
	if (lines->unpacked_bytes > RATIO_FROM &&
	    lines->unpacked_bytes > MAX_RATIO * lines->packed_bytes)
		return fail(error,
			    "it unpacks to over %d times its size, which is the limit; no recording does",
			    MAX_RATIO);
	lines->in_member = result != Z_STREAM_END;
	if (!lines->in_member)
		inflateReset(stream);
	return 0;
}

static int read_more(struct lines *lines, struct error *error)
{
	z_stream *stream = &lines->stream;
	size_t length = lines->text.length;
	ssize_t got = 1;

	if (!stream->avail_in) {
		got = min_u64(sub_u64(lines->preface.length, lines->packed_bytes),
			      sizeof(lines->input));
		if (got)
			memcpy(lines->input, lines->preface.text + lines->packed_bytes, got);
		else
			got = read(lines->fd, lines->input, sizeof(lines->input));
		if (got < 0)
			return fail(error, "%s", strerror(errno));
		stream->next_in = lines->input;
		stream->avail_in = got;
		lines->packed_bytes += got;
	}
	if (!lines->begun)
		lines->gzipped = got && lines->input[0] == *GZIP_SIGNATURE;
	lines->begun = true;

	if (!lines->gzipped) {
		strbuf_add(&lines->text, lines->input, stream->avail_in);
		stream->avail_in = 0;
	} else if ((got || lines->in_member) && inflate_more(lines, error)) {
		return -1;
	}
	lines->at_end = !got && lines->text.length == length;
	return 0;
}

/* A terminal's log adds colours, and a web page or mail no-break spaces. */
static char *undo_pasting(char *to, const char *end)
{
	for (const char *from = to; from < end;) {
		if (from[0] == '\033' && from[1] == '[') {
			from += 2 + strspn(from + 2, "0123456789;?");
			from += from < end;
		} else if (from[0] == UTF8_NBSP[0] && from[1] == UTF8_NBSP[1]) {
			*to++ = ' ';
			from += 2;
		} else {
			*to++ = *from++;
		}
	}
	return to;
}

static void take_line(struct lines *lines, char *end)
{
	char *start = lines->text.text + lines->next;

	lines->next = min_u64(end + 1 - lines->text.text, lines->text.length);
	if (!lines->number++ && starts_with(start, UTF8_BOM))
		start += strlen(UTF8_BOM);
	if (!lines->gzipped)
		end = undo_pasting(start, end);
	while (end > start && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	lines->line = start + strspn(start, " \t\r");
	lines->length = end - lines->line;
}

int lines_next(struct lines *lines, struct error *error)
{
	struct strbuf *text = &lines->text;

	if (lines->again) {
		lines->again = false;
		return 1;
	}
	for (;;) {
		char *start = text->text + lines->next;
		size_t left = text->length - lines->next;
		char *end = memchr(start, '\n', left);

		if (!end && !lines->number && (lines->at_end || left > MAX_LINE) &&
		    left && memchr(start, '\r', left - 1))
			return fail(error,
				    "its lines end in CR alone; tr '\\r' '\\n' converts them");
		if (end || (lines->at_end && left)) {
			take_line(lines, end ?: start + left);
			/* A quoted mail's blank line is ">". */
			lines->blanks = lines->line[strspn(lines->line, "> ")] ?
					0 : lines->blanks + 1;
			if (lines->blanks > MAX_BLANK_LINES)
				return fail(error,
					    "line %zu: over %d blank lines in a row, which is the limit",
					    lines->number, MAX_BLANK_LINES);
			return 1;
		}
		if (lines->at_end)
			return 0;
		if (left > MAX_LINE)
			return fail(error, "line %zu is longer than 1 MiB",
				    lines->number + 1);
		memmove(text->text, start, left);
		strbuf_truncate(text, left);
		lines->next = 0;
		if (read_more(lines, error))
			return -1;
	}
}

int lines_check_member(struct lines *lines, struct error *error)
{
	while (lines->in_member && !lines->at_end && lines->next == lines->text.length)
		if (read_more(lines, error))
			return -1;
	return 0;
}

bool lines_end_in_zeroes(const struct lines *lines)
{
	static const char zeroes[16];
	char tail[sizeof(zeroes)];
	struct stat file;

	return !fstat(lines->fd, &file) &&
	       pread(lines->fd, tail, sizeof(tail),
		     file.st_size - sizeof(tail)) == sizeof(tail) &&
	       !memcmp(tail, zeroes, sizeof(tail));
}
