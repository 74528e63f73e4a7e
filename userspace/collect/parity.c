// SPDX-License-Identifier: GPL-2.0
/*
 * The guarded bytes are cut into blocks, which are dealt in turn to a few lanes. A
 * block's checksum tells whether it is bad, and the XOR of its lane what it was.
 */
#include <endian.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "collect/parity.h"

/* Any 4 KiB in a row lie in different lanes. */
#define BLOCK		512
#define LANES		9
/* An extra field has room for the checksums of this much. */
#define MAX_GUARDED	(7 << 20)

/* A gzip header with an extra field; after it, no text, its checksum and its size. */
static const char opening[10] = { 0x1f, (char)0x8b, Z_DEFLATED, 4, 0, 0, 0, 0, 0, 3 };
static const char closing[10] = { 3 };

/* Little-endian. Then come a checksum for each block, the lanes, and the closing. */
struct head {
	char opening[sizeof(opening)];
	uint16_t extra_size;
	char field_id[2];
	uint16_t field_size;
	uint32_t guarded;
};

static size_t nr_blocks(size_t length)
{
	return (length + BLOCK - 1) / BLOCK;
}

static size_t lanes_size(size_t length)
{
	return min_u64(length, LANES * BLOCK);
}

size_t parity_size(size_t length)
{
	length = min_u64(length, MAX_GUARDED);
	return sizeof(struct head) + sizeof(uint32_t) * nr_blocks(length) +
	       lanes_size(length) + sizeof(closing);
}

static struct head head_for(size_t length)
{
	size_t inner = parity_size(length) - sizeof(closing);
	struct head head = {
		.extra_size = htole16(inner - offsetof(struct head, field_id)),
		.field_id = { 'T', 'W' },
		.field_size = htole16(inner - offsetof(struct head, guarded)),
		.guarded = htole32(length),
	};

	memcpy(head.opening, opening, sizeof(opening));
	return head;
}

static uint32_t checksum(const char *bytes, size_t length, size_t block)
{
	return htole32(crc32(0, (const Bytef *)bytes + block * BLOCK,
			     min_u64(BLOCK, length - block * BLOCK)));
}

/* The lanes are inverted, so that those of a few bytes do not look like a snapshot. */
static void add_to_lanes(char *lanes, const char *bytes, size_t length)
{
	for (size_t start = 0; start < length; start += LANES * BLOCK)
		for (size_t i = 0; i < lanes_size(length - start); i++)
			lanes[i] ^= start ? bytes[start + i] : ~bytes[i];
}

void parity_pack(const struct strbuf *bytes, struct strbuf *out)
{
	size_t length = min_u64(bytes->length, MAX_GUARDED);
	const char *guarded = bytes->text + bytes->length - length;
	struct head head = head_for(length);
	char lanes[LANES * BLOCK] = "";

	strbuf_add(out, &head, sizeof(head));
	for (size_t block = 0; block < nr_blocks(length); block++) {
		uint32_t sum = checksum(guarded, length, block);

		strbuf_add(out, &sum, sizeof(sum));
	}
	add_to_lanes(lanes, guarded, length);
	strbuf_add(out, lanes, lanes_size(length));
	strbuf_add(out, closing, sizeof(closing));
}

static bool read_bytes(int fd, uint64_t offset, size_t length, struct strbuf *out)
{
	strbuf_truncate(out, 0);
	if (pread(fd, strbuf_reserve(out, length), length, offset) != (ssize_t)length)
		return false;
	strbuf_truncate(out, length);
	return true;
}

/* Reads the member of parity at @offset, and returns how much it guards, or 0. */
static size_t read_member(int fd, uint64_t offset, struct strbuf *member)
{
	struct head head, wanted;
	size_t length;

	if (pread(fd, &head, sizeof(head), offset) != sizeof(head))
		return 0;
	length = le32toh(head.guarded);
	wanted = head_for(length);
	if (length > min_u64(MAX_GUARDED, offset) || memcmp(&head, &wanted, sizeof(head)) ||
	    !read_bytes(fd, offset, parity_size(length), member) ||
	    memcmp(member->text + member->length - sizeof(closing), closing, sizeof(closing)))
		return 0;
	return length;
}

uint64_t parity_skip(int fd, uint64_t offset)
{
	struct strbuf member = STRBUF_INIT;

	if (read_member(fd, offset, &member))
		offset += member.length;
	strbuf_release(&member);
	return offset;
}

/* Returns whether a block was bad, and all are good now. */
static bool mend_blocks(char *bytes, size_t length, char *member)
{
	const char *sums = member + sizeof(struct head);
	char *errors = member + parity_size(length) - sizeof(closing) - lanes_size(length);
	bool mended = false;

	add_to_lanes(errors, bytes, length);
	for (size_t block = 0; block < nr_blocks(length); block++) {
		uint32_t sum;

		memcpy(&sum, sums + block * sizeof(sum), sizeof(sum));
		if (checksum(bytes, length, block) == sum)
			continue;
		for (size_t i = block * BLOCK; i < min_u64(length, (block + 1) * BLOCK); i++)
			bytes[i] ^= errors[i % (LANES * BLOCK)];
		if (checksum(bytes, length, block) != sum)
			return false;
		mended = true;
	}
	return mended;
}

/* The same as parity_mend(), with the member of parity at @end if there is one. */
static bool mend_before(int fd, uint64_t offset, uint64_t end, struct strbuf *out)
{
	struct strbuf member = STRBUF_INIT, bytes = STRBUF_INIT;
	size_t length = read_member(fd, end, &member);
	uint64_t start = min_u64(offset, end - length);
	bool mended = length && read_bytes(fd, start, end - start, &bytes) &&
		      mend_blocks(bytes.text + bytes.length - length, length, member.text);

	if (mended)
		strbuf_add(out, bytes.text + (offset - start), end - offset);
	strbuf_release(&member);
	strbuf_release(&bytes);
	return mended;
}

bool parity_mend(int fd, uint64_t offset, struct strbuf *out)
{
	char chunk[1 << 14];
	ssize_t got;

	/* Parity at @offset itself guards only what lies before. */
	for (uint64_t from = offset + 1; from < offset + MAX_GUARDED;
	     from += got - sizeof(opening) + 1) {
		const char *at;

		got = pread(fd, chunk, sizeof(chunk), from);
		if (got < (ssize_t)sizeof(opening))
			break;
		at = memmem(chunk, got, opening, sizeof(opening));
		if (at)
			return mend_before(fd, offset, from + (at - chunk), out);
	}
	return false;
}
