// SPDX-License-Identifier: GPL-2.0
/*
 * Make a long recording of a short one: zcat SHORT | repeat SECONDS >LONG
 *
 * Each copy is later by the length of the original, and of a load of its own. Only
 * the head of a snapshot differs between copies, so the rest is compressed once.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MOST		1000
#define NSEC_PER_SEC	UINT64_C(1000000000)

static struct snapshot {
	char *head;			/* up to the line that ends the table "status" */
	uint64_t time_ns;
	unsigned char *tail;		/* the rest, deflated */
	size_t packed, unpacked;
	uint32_t crc;
} snapshots[MOST];

static void keep(struct snapshot *snapshot, char *text, char *end)
{
	char *tail = strchr(strstr(strstr(text, "[status]"), "\n[") + 1, '\n') + 1;
	z_stream stream = { .next_in = (Bytef *)tail, .avail_in = end - tail };

	snapshot->head = strndup(text, tail - text);
	snapshot->time_ns = strtoull(strchr(strstr(text, "\nrealtime_ns"), ' '), NULL, 10);
	snapshot->unpacked = end - tail;
	snapshot->crc = crc32(0, (Bytef *)tail, end - tail);
	deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
	stream.avail_out = deflateBound(&stream, end - tail);
	snapshot->tail = malloc(stream.avail_out);
	stream.next_out = snapshot->tail;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		errx(1, "cannot compress");
	snapshot->packed = stream.total_out;
	deflateEnd(&stream);
}

/* The head goes into a stored block, which the tail's blocks can follow. */
static void put(const struct snapshot *snapshot, uint64_t shift_ns)
{
	static const char header[11] = { 0x1f, (char)0x8b, Z_DEFLATED };
	static const char *const shifted[] = { "realtime_ns ", "load_id ", "[changes " };
	uint16_t lengths[2];
	uint32_t trailer[2];
	size_t size;
	char *text;
	FILE *head = open_memstream(&text, &size);

	for (char *at = snapshot->head, *end; (end = strchr(at, '\n')); at = end + 1) {
		for (size_t i = 0; i < sizeof(shifted) / sizeof(*shifted); i++)
			if (!strncmp(at, shifted[i], strlen(shifted[i])))
				fprintf(head, "%s%" PRIu64, shifted[i],
					shift_ns + strtoul(at + strlen(shifted[i]), &at, 10));
		fwrite(at, 1, end + 1 - at, head);
	}
	fclose(head);
	lengths[0] = htole16(size);
	lengths[1] = ~lengths[0];
	trailer[0] = htole32(crc32_combine(crc32(0, (Bytef *)text, size), snapshot->crc,
					   snapshot->unpacked));
	trailer[1] = htole32(size + snapshot->unpacked);
	fwrite(header, sizeof(header), 1, stdout);
	fwrite(lengths, sizeof(lengths), 1, stdout);
	fwrite(text, size, 1, stdout);
	fwrite(snapshot->tail, snapshot->packed, 1, stdout);
	fwrite(trailer, sizeof(trailer), 1, stdout);
	free(text);
}

int main(int argc, char **argv)
{
	size_t size = 0, count = 0;
	char *all = NULL, *end;
	uint64_t period_ns;

	if (argc != 2 || getdelim(&all, &size, '\0', stdin) < 0)
		errx(2, "usage: zcat SHORT | repeat SECONDS >LONG");
	for (char *text = all; count < MOST && (end = strstr(text, "\n[end]\n")); text = end) {
		end += strlen("\n[end]\n");
		keep(&snapshots[count++], text, end);
	}
	if (count < 2)
		errx(1, "it takes two snapshots or more");
	period_ns = (snapshots[count - 1].time_ns - snapshots[0].time_ns) / (count - 1) * count;
	for (uint64_t ns = 0; ns < atol(argv[1]) * NSEC_PER_SEC; ns += period_ns)
		for (size_t i = 0; i < count; i++)
			put(&snapshots[i], ns);
	free(all);
	return fflush(stdout) != 0;
}
