// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "collect/members.h"
#include "collect/parity.h"
#include "collect/recorder.h"

#define GZIP_WRAPPER	16
#define CHUNK		(1 << 14)
/* A file that has lost its head is searched so far, or through so many false starts. */
#define HEAD_BYTES	(16 << 20)
#define HEAD_TRIES	100

/* Deflated data, with no name and no time: all that zlib ever writes. */
static const char header[8] = { 0x1f, (char)0x8b, Z_DEFLATED };

static void compress_text(z_stream *stream, struct strbuf *text, int flush,
			  struct strbuf *out)
{
	stream->next_in = (Bytef *)text->text;
	stream->avail_in = text->length;
	do {
		size_t room = 1 << 16;

		stream->next_out = (Bytef *)strbuf_reserve(out, room);
		stream->avail_out = room;
		deflate(stream, flush);
		strbuf_truncate(out, out->length + room - stream->avail_out);
	} while (!stream->avail_out);
	strbuf_truncate(text, 0);
}

/* Each snapshot is a whole gzip member, so that none depends on a later one. */
static void begin_member(z_stream *stream, enum recording_format format, bool rotates,
			 struct strbuf *text)
{
	bool plain = format == FORMAT_PLAIN;

	/* Changes are little text, and mostly digits, in which short matches are chance. */
	memset(stream, 0, sizeof(*stream));
	if (deflateInit2(stream, plain ? Z_BEST_SPEED : 5, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			 plain ? 8 : 6, plain ? Z_DEFAULT_STRATEGY : Z_FILTERED) != Z_OK)
		die("out of memory");
	strbuf_printf(text, RECORDING_MAGIC "%d%s\n", format, rotates ? RECORDING_ROTATES : "");
}

static void put_table(const struct table *table, struct strbuf *text)
{
	strbuf_printf(text, "[%s]\n", table->name);
	table_format(table, text);
}

static void end_member(z_stream *stream, struct strbuf *text, struct strbuf *out)
{
	strbuf_puts(text, RECORDING_END "\n");
	compress_text(stream, text, Z_FINISH, out);
	deflateEnd(stream);
	strbuf_release(text);
}

void member_pack(const struct snapshot *snapshot, bool rotates,
		 struct strbuf *out)
{
	struct strbuf text = STRBUF_INIT;
	const struct table *table;
	z_stream stream;

	begin_member(&stream, FORMAT_PLAIN, rotates, &text);
	vec_for_each(table, &snapshot->tables) {
		put_table(table, &text);
		compress_text(&stream, &text, Z_NO_FLUSH, out);
	}
	end_member(&stream, &text, out);
}

/* "status" is written in full, so that any member tells its time. */
void member_pack_changes(const struct snapshot *previous, const struct snapshot *snapshot,
			 const struct place *place, bool rotates, struct strbuf *out)
{
	const struct table *table, *status = snapshot_table(snapshot, "status");
	struct strbuf text = STRBUF_INIT;
	z_stream stream;

	begin_member(&stream, FORMAT_COMPACT, rotates, &text);
	if (status)
		put_table(status, &text);
	strbuf_printf(&text, CHANGES_HEADING "%" PRIu64 " %" PRIu64 "]\n", place->run, place->step);
	vec_for_each(table, &snapshot->tables)
		if (table != status)
			changes_write(snapshot_table(previous, table->name), table, &text);
	end_member(&stream, &text, out);
}

static bool begins_rotating(const char *text)
{
	const char *format = text + strlen(RECORDING_MAGIC);

	return starts_with(text, RECORDING_MAGIC) &&
	       (*format == '0' + FORMAT_PLAIN || *format == '0' + FORMAT_COMPACT) &&
	       starts_with(format + 1, RECORDING_ROTATES "\n");
}

/* Where the member at @start ends; 0 if it is cut, damaged, or must rotate and does not. */
static uint64_t member_end(int fd, uint64_t start, bool must_rotate)
{
	Bytef input[CHUNK], text[CHUNK] = "";
	int result = Z_OK;
	z_stream stream;

	memset(&stream, 0, sizeof(stream));
	if (inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
		die("out of memory");
	while (result == Z_OK) {
		ssize_t got = pread(fd, input, sizeof(input), start + stream.total_in);
		bool first = !stream.total_out;

		stream.next_in = input;
		stream.avail_in = got > 0 ? got : 0;
		stream.next_out = text;
		stream.avail_out = sizeof(text);
		result = inflate(&stream, Z_NO_FLUSH);
		if (first && must_rotate && !begins_rotating((char *)text))
			result = Z_DATA_ERROR;
	}
	inflateEnd(&stream);
	return result == Z_STREAM_END ? start + stream.total_in : 0;
}

/* It searches from the end, so the cost is that of a snapshot or two. */
uint64_t members_end(int fd, uint64_t size)
{
	char block[CHUNK + sizeof(header)];
	uint64_t end = 0;

	for (uint64_t to = size, from; to && !end; to = from) {
		ssize_t got;

		from = sub_u64(to, CHUNK);
		got = pread(fd, block, to - from + sizeof(header) - 1, from);
		for (ssize_t at = got - sizeof(header); at >= 0 && !end; at--)
			if (!memcmp(block + at, header, sizeof(header)))
				end = member_end(fd, from + at, true);
	}
	return end ? parity_skip(fd, end) : 0;
}

bool member_is_whole(int fd, uint64_t start)
{
	return member_end(fd, start, false);
}

static uint64_t next_before(int fd, uint64_t offset, uint64_t limit)
{
	char block[CHUNK];
	ssize_t got;

	for (offset++; offset < limit &&
	     (got = pread(fd, block, CHUNK, offset)) >= (ssize_t)sizeof(header);
	     offset += got - sizeof(header) + 1) {
		const char *at = memmem(block, got, header, sizeof(header));

		if (at)
			return offset + (at - block);
	}
	return 0;
}

uint64_t members_next(int fd, uint64_t offset)
{
	return next_before(fd, offset, UINT64_MAX);
}

/* The format that the member at @start names in its first line, or 0. */
static int format_at(int fd, uint64_t start)
{
	char text[sizeof(RECORDING_MAGIC) + 1] = "";
	Bytef input[1024];
	ssize_t got = pread(fd, input, sizeof(input), start);
	z_stream stream = {
		.next_in = input, .avail_in = got > 0 ? got : 0,
		.next_out = (Bytef *)text, .avail_out = sizeof(text) - 1,
	};

	if (inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
		die("out of memory");
	inflate(&stream, Z_NO_FLUSH);
	inflateEnd(&stream);
	return starts_with(text, RECORDING_MAGIC) ? atoi(text + strlen(RECORDING_MAGIC)) : 0;
}

bool members_go_on_compact(int fd, uint64_t offset)
{
	uint64_t limit = offset + HEAD_BYTES;
	int format = 0;

	for (int tries = 0; !format && tries < HEAD_TRIES; tries++) {
		offset = next_before(fd, offset, limit);
		if (!offset)
			break;
		format = format_at(fd, offset);
	}
	return format == FORMAT_COMPACT;
}
