// SPDX-License-Identifier: GPL-2.0
/* Recordings of format 2, held against the text of the snapshots that went in. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/recorder.h"
#include "collect/recording.h"
#include "node.h"
#include "unit.h"
#include "util/map.h"

#define MOST		400
#define RUN_STEPS	120

/* Of each snapshot that was written: a hash of its text, and the file's size after it. */
struct written {
	size_t count;
	uint64_t hashes[MOST], ends[MOST];
	bool read[MOST];		/* by the last read_back() */
	struct recorder *recorder;
};

static uint64_t hash_snapshot(const struct snapshot *snapshot)
{
	struct strbuf text = STRBUF_INIT;
	const struct table *table;
	uint64_t hash;

	vec_for_each(table, &snapshot->tables) {
		strbuf_printf(&text, "[%s]\n", table->name);
		table_format(table, &text);
	}
	hash = hash_text(0, strbuf_text(&text));
	strbuf_release(&text);
	return hash;
}

static uint64_t size_of(const char *path)
{
	struct stat file;

	return stat(path, &file) ? 0 : file.st_size;
}

static void begin(struct written *written, enum recording_format format, uint64_t limit)
{
	struct error error;

	if (written->recorder)
		recorder_close(written->recorder, &error);
	written->recorder = format ? recorder_open("log", format, limit, &error) : NULL;
}

static void add(struct written *written, struct snapshot *snapshot)
{
	struct error error;

	if (recorder_add(written->recorder, snapshot, &error))
		die("%s", error.text);
	written->hashes[written->count] = hash_snapshot(snapshot);
	written->ends[written->count++] = size_of("log");
	snapshot_put(snapshot);
}

/* Writes "log", and leaves its bytes in @bytes. */
static void record_node(struct written *written, size_t count, struct strbuf *bytes)
{
	struct node node = { .seed = 5, .folds = true, .merges = true };
	int fd;

	begin(written, FORMAT_COMPACT, 0);
	while (written->count < count) {
		node_run(&node, 20);
		add(written, node_snapshot(&node));
	}
	begin(written, 0, 0);
	node_release(&node);
	fd = open("log", O_RDONLY);
	strbuf_read(bytes, fd);
	close(fd);
}

/* Returns how many snapshots the file gives. Each must be one that was written, in order. */
static size_t read_back(struct written *written, char *path, struct strbuf *said)
{
	struct vec notes = VEC_INIT;
	struct recording recording;
	struct snapshot *snapshot;
	size_t count = 0, next = 0;
	struct error error;
	const char *note;
	int result;

	memset(written->read, 0, sizeof(written->read));
	recording_open(&recording, (char *[]) { path, NULL });
	while ((result = recording_next(&recording, &snapshot, &error)) > 0) {
		uint64_t hash = hash_snapshot(snapshot);

		while (next < written->count && written->hashes[next] != hash)
			next++;
		if (expect(next < written->count))
			written->read[next++] = true;
		count++;
		snapshot_put(snapshot);
	}
	recording_notes(&recording, &notes);
	strbuf_truncate(said, 0);
	strbuf_puts(said, result ? error.text : "");
	vec_for_each(note, &notes)
		strbuf_puts(said, note);
	vec_free_all(&notes);
	recording_close(&recording);
	return count;
}

static void put_random_cell(struct table *table, uint64_t *seed)
{
	static const char *const odd[] = {
		"", "-", "*", "[end]", "a b", "\\", "\xff\n", "007", "0", "-5", "'", ".", "^3",
		"9999999999999999999", "18446744073709551615", "99999999999999999999", "1e3"
	};

	if (random_below(seed, 3))
		table_put_u64(table, random_below(seed, 1ULL << random_below(seed, 63)));
	else
		table_put(table, odd[random_below(seed, ARRAY_SIZE(odd))]);
}

/* Rows come, go, move and are doubled; cells are replaced, or grow alike. */
static struct table *next_table(const struct table *old, const char *name, uint64_t *seed)
{
	struct table *table = table_new(name, random_below(seed, 30) ? "a b c d e f g h" : "a b");
	uint64_t growth = random_below(seed, 100000);
	size_t from = 0;

	for (size_t rows = random_below(seed, 20) ? 30 + random_below(seed, 9) : 0; rows--;) {
		uint64_t odds = random_below(seed, 2) ? 1000 : 4;

		from = random_below(seed, 10) ? from + 1 : random_below(seed, 40);
		for (size_t i = 0; i < table->nr_columns; i++) {
			if (from >= table_rows(old) || i >= old->nr_columns ||
			    !random_below(seed, 2 * odds))
				put_random_cell(table, seed);
			else if (!random_below(seed, odds))
				table_put_u64(table, table_cell_u64(old, from, i) + growth +
						     random_below(seed, 2));
			else
				table_put_safe(table, table_cell(old, from, i));
		}
	}
	return table;
}

TEST(any_tables_come_back_from_format_2_as_they_were)
{
	static const char *const names[] = { "status", "one", "two", "three" };
	struct snapshot *previous = NULL;
	struct strbuf said = STRBUF_INIT;
	struct written written = { 0 };
	uint64_t seed = 1;

	begin(&written, FORMAT_COMPACT, 0);
	while (written.count < 300) {
		struct snapshot *snapshot = snapshot_new();

		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			struct table *table;

			if (i != 1 && !random_below(&seed, 15))
				continue;
			table = next_table(snapshot_table(previous, names[i]), names[i], &seed);
			/* Parsed rows are compared in another way than built ones. */
			snapshot_add(snapshot, i == 2 ? table_copy(table) : table);
			table_free(i == 2 ? table : NULL);
		}
		snapshot_put(previous);
		previous = snapshot_get(snapshot);
		add(&written, snapshot);
	}
	begin(&written, 0, 0);
	expect_u64(read_back(&written, "log", &said), written.count);
	expect_text(said.text, "");
	snapshot_put(previous);
	strbuf_release(&said);
}

TEST(rows_that_only_age_take_no_room)
{
	struct written written = { 0 };

	begin(&written, FORMAT_COMPACT, 0);
	for (uint64_t now = 0; written.count < 3; now += 30000123456 + now / 7) {
		struct snapshot *snapshot = snapshot_new();
		struct table *table = snapshot_add(snapshot, table_new("t", "id age wall"));
		uint64_t seed = 1;

		for (int row = 0; row < 5000; row++) {
			table_put_u64(table, row);
			table_put_u64(table, now + NSEC_PER_SEC * 50 + random_below(&seed, 1 << 30));
			table_put_u64(table, now + NSEC_PER_SEC * 90 + random_below(&seed, 1 << 30));
		}
		add(&written, snapshot);
	}
	begin(&written, 0, 0);
	expect(written.ends[0] > 30000);
	expect(written.ends[2] - written.ends[1] < 150);
}

/* A snapshot that lacks only its checksum may count or not. */
TEST(a_cut_compact_recording_gives_every_whole_snapshot)
{
	struct strbuf bytes = STRBUF_INIT, said = STRBUF_INIT;
	struct written written = { 0 };
	size_t whole = 0;

	record_node(&written, 5, &bytes);
	for (size_t cut = written.ends[0]; cut <= bytes.length && !test_failed(); cut += 23) {
		while (whole < written.count && written.ends[whole] <= cut)
			whole++;
		if (whole < written.count && written.ends[whole] < cut + 16)
			continue;
		write_bytes("cut", bytes.text, cut);
		for (int zeroes = 0; zeroes <= 4096; zeroes += 4096) {
			expect(!truncate("cut", cut + zeroes));
			expect_u64(read_back(&written, "cut", &said), whole);
			expect(!*said.text || starts_with(said.text, "The recording was cut"));
		}
	}
	strbuf_release(&bytes);
	strbuf_release(&said);
}

static void write_damaged(struct strbuf *bytes, size_t at, size_t length, int value)
{
	struct strbuf copy = STRBUF_INIT;

	strbuf_add(&copy, bytes->text, bytes->length);
	memset(copy.text + at, value, length);
	write_bytes("bad", copy.text, copy.length);
	strbuf_release(&copy);
}

TEST(a_flipped_bit_or_a_lost_sector_costs_no_snapshot)
{
	struct strbuf bytes = STRBUF_INIT, said = STRBUF_INIT;
	struct written written = { 0 };
	size_t end;

	record_node(&written, 32, &bytes);
	end = written.ends[written.count - 1];
	for (size_t at = 0; at < end && !test_failed(); at += at < 12 ? 1 : 151) {
		write_damaged(&bytes, at, 1, bytes.text[at] ^ 4);
		if (!expect_u64(read_back(&written, "bad", &said), written.count))
			printf("# byte %zu: %s\n", at, said.text);
	}
	expect(end > 8192);
	for (size_t at = 0; at + 4096 < end; at += 701) {
		write_damaged(&bytes, at, 4096, 0);
		expect_u64(read_back(&written, "bad", &said), written.count);
		expect_within(said.text, "its parity has made up for that");
	}
	strbuf_release(&bytes);
	strbuf_release(&said);
}

TEST(worse_damage_costs_the_rest_of_one_run)
{
	struct strbuf bytes = STRBUF_INIT, said = STRBUF_INIT;
	struct written written = { 0 };

	record_node(&written, 260, &bytes);
	write_damaged(&bytes, written.ends[49] + 20, 20000, 0x55);
	expect_u64(read_back(&written, "bad", &said), 50 + 260 - 120);
	expect_within(said.text, "snapshots are missing between 2026-12-25 03:0");

	for (size_t at = 0; at < 24; at += 12) {
		write_damaged(&bytes, at, 20000, 0);
		expect_u64(read_back(&written, "bad", &said), 260 - 120);
		expect_within(said.text, "missing between its start and");
	}

	write_bytes("bad", bytes.text + written.ends[9], bytes.length - written.ends[9]);
	expect_u64(read_back(&written, "bad", &said), 260 - 120);
	expect_within(said.text, "missing between its start and");
	write_bytes("bad", bytes.text + written.ends[9], written.ends[20] - written.ends[9]);
	expect_u64(read_back(&written, "bad", &said), 0);
	expect_within(said.text, "only changes to a snapshot that is missing");
	strbuf_release(&bytes);
	strbuf_release(&said);
}

enum harm { FLIPPED, ZEROED, GARBLED, DROPPED, INSERTED, CUT, NR_HARMS };

/* Harms @bytes from @at on, and returns where the harm ends in what they were. */
static size_t do_harm(struct strbuf *bytes, enum harm harm, size_t at, uint64_t *seed)
{
	size_t length = 1 + random_below(seed, 1 << random_below(seed, 17));
	size_t end = harm == CUT ? bytes->length : harm == INSERTED ? at :
		     min_u64(at + (harm == FLIPPED ? 1 : length), bytes->length);
	struct strbuf harmed = STRBUF_INIT;

	strbuf_add(&harmed, bytes->text, at);
	if (harm == FLIPPED)
		strbuf_putc(&harmed, bytes->text[at] ^ 1 << random_below(seed, 8));
	for (size_t i = at; (harm == ZEROED || harm == GARBLED) && i < end; i++)
		strbuf_putc(&harmed, harm == ZEROED ? 0 : random_below(seed, 256));
	while (harm == INSERTED && length--)
		strbuf_putc(&harmed, random_below(seed, 256));
	strbuf_add(&harmed, bytes->text + end, bytes->length - end);
	strbuf_release(bytes);
	*bytes = harmed;
	return end;
}

/* Half of the harm falls where two gzip members meet. */
static size_t place_harm(const struct written *written, size_t below, uint64_t *seed)
{
	size_t seam = written->ends[random_below(seed, written->count)] - 8 + random_below(seed, 24);

	return seam < below && random_below(seed, 2) ? seam : random_below(seed, below);
}

/* Marks the snapshots that the harm touches, and the later ones of their runs. */
static void doom(const struct written *written, size_t from, size_t to, bool *doomed)
{
	for (size_t i = 0; i < written->count; i++)
		doomed[i] |= (written->ends[i] > from && (i ? written->ends[i - 1] : 0) <= to) ||
			     (i % RUN_STEPS && doomed[i - 1]);
}

TEST(any_damage_is_told_and_costs_only_what_builds_on_it)
{
	struct strbuf bytes = STRBUF_INIT, said = STRBUF_INIT;
	struct written written = { 0 };
	uint64_t seed = 14;

	record_node(&written, 2 * RUN_STEPS + 10, &bytes);
	for (int round = 0; round < 60 && !test_failed(); round++) {
		struct strbuf bad = STRBUF_INIT, story = STRBUF_INIT;
		bool doomed[MOST] = { false }, seamless = false;
		size_t at = bytes.length, count;

		strbuf_add(&bad, bytes.text, bytes.length);
		/* From the end backwards, so that the offsets hold. */
		for (int harms = 1 + random_below(&seed, 3); harms-- && at;) {
			enum harm harm = random_below(&seed, NR_HARMS);
			size_t end;

			at = place_harm(&written, at, &seed);
			end = do_harm(&bad, harm, at, &seed);
			doom(&written, at, harm == CUT ? SIZE_MAX : end, doomed);
			list_add(&story, "harm %d from %zu to %zu", harm, at, end);
			for (size_t i = 0; i < written.count; i++)
				seamless |= harm == CUT && sub_u64(written.ends[i], 8) <= at && at <= written.ends[i];
		}
		write_bytes("bad", bad.text, bad.length);
		count = read_back(&written, "bad", &said);
		for (size_t i = 0; i < written.count && !test_failed(); i++)
			expect(written.read[i] || doomed[i]);
		expect(count == written.count || *said.text || seamless);
		if (test_failed())
			printf("# %s: %zu are read; %s\n", story.text, count, said.text);
		strbuf_release(&story);
		strbuf_release(&bad);
	}
	strbuf_release(&bytes);
	strbuf_release(&said);
}

TEST(each_rotated_part_stands_alone_through_restarts_and_an_upgrade)
{
	struct node node = { .seed = 9, .folds = true };
	struct strbuf said = STRBUF_INIT;
	struct written written = { 0 };
	size_t in_parts = 0;

	while (written.count < 200) {
		uint64_t bytes = 0;

		if (written.count % 19 == 0)
			begin(&written, written.count % 57 ? FORMAT_COMPACT : FORMAT_PLAIN, 160000);
		node_run(&node, 30);
		add(&written, node_snapshot(&node));
		for (int part = 0; part <= RECORDING_PARTS; part++) {
			char *name = recording_part("log", part);

			bytes += size_of(name);
			free(name);
		}
		expect(bytes <= 160000);
	}
	begin(&written, 0, 0);
	for (int part = 0; part < RECORDING_PARTS; part++) {
		char *name = recording_part("log", part);

		expect(!link(name, "part"));
		in_parts += read_back(&written, "part", &said);
		expect_text(said.text, "");
		unlink("part");
		free(name);
	}
	expect(in_parts > 40 && in_parts < 200);
	memmove(written.hashes, written.hashes + 200 - in_parts, in_parts * sizeof(uint64_t));
	written.count = in_parts;
	expect_u64(read_back(&written, "log", &said), in_parts);
	node_release(&node);
	strbuf_release(&said);
}

TEST(from_and_to_choose_the_same_in_both_formats)
{
	struct node node = { .seed = 3, .folds = true };
	struct error error;
	struct recorder *plain = recorder_open("plain", FORMAT_PLAIN, 0, &error);
	struct written written = { 0 };
	uint64_t now_ns[MOST] = { 0 }, wall_ns[MOST] = { 0 };

	begin(&written, FORMAT_COMPACT, 0);
	while (written.count < 250) {
		struct snapshot *snapshot;

		node_run(&node, 20);
		snapshot = node_snapshot(&node);
		now_ns[written.count] = node.now_ns;
		wall_ns[written.count] = node.truth.ledger.wall_ns;
		recorder_add(plain, snapshot, &error);
		add(&written, snapshot);
	}
	begin(&written, 0, 0);
	recorder_close(plain, &error);
	for (size_t first = 0; first < 248; first += first % 120 < 2 || first % 120 > 117 ? 1 : 29) {
		char from[32], to[32];
		struct selection selection = { .from = from, .to = to };

		sprintf(from, "+%.6f", (now_ns[first] - now_ns[0]) / 1e9);
		sprintf(to, "+%.6f", (now_ns[first + 2] - now_ns[0]) / 1e9);
		for (int compact = 0; compact < 2; compact++) {
			struct window *window = window_of_file(compact ? "log" : "plain",
							       &selection, &error);

			if (expect(window) && expect_u64(window->notes.count, 0))
				expect_u64(window->total.ledger.wall_ns,
					   wall_ns[first + 2] - wall_ns[first]);
			window_free(window);
		}
	}
	node_release(&node);
}

#define FIRST	"taskwhy recording 2\n[changes 7 0]\ntable t\ncolumns a b\n"
#define SECOND	FIRST "rows +2\n1 '5 1\n[end]\ntaskwhy recording 2\n[changes 7 1]\ntable t\n"

TEST(bad_changes_get_their_cause_named)
{
	static const char *const cases[][2] = {
		{ FIRST "rows +999999999999\n", "over 1000000 rows" },
		{ FIRST "rows =1\n", "rows that it did not have" },
		{ FIRST "rows ^2\n", "a row above its first" },
		{ FIRST "rows +1\n1 5\n", "does not fit row 1" },
		{ FIRST "rows +1\n1 'x 'y\n", "more changes than rows" },
		{ FIRST "rows +1\n3 'x\n", "line 6: it names no column" },
		{ FIRST "rows 1\n", "the rows of table 't' cannot be read" },
		{ SECOND "rows >1 ~2\n", "rows that it did not have" },
		{ SECOND "rows =1 <2\n", "rows that it did not have" },
		{ SECOND "table u\n", "the new table 'u' has no columns" },
		{ SECOND "table tasks\ncolumns serial\n", "has no column into" },
	};
	struct written written = { .count = 1 };
	struct strbuf said = STRBUF_INIT;

	written.hashes[0] = hash_text(0, "[t]\na b\n5 -\n6 -\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = xasprintf("%s[end]\n", cases[i][0]);

		write_text("bad", text);
		read_back(&written, "bad", &said);
		expect_within(said.text, cases[i][1]);
		free(text);
	}
	strbuf_release(&said);
}

TEST(a_few_words_cannot_make_tables_without_end)
{
	struct strbuf text = STRBUF_INIT, said = STRBUF_INIT;
	struct written written = { 0 };

	strbuf_printf(&text, FIRST "rows +100000\n1 '%0400d\n[end]\n", 7);
	write_text("bad", text.text);
	expect_u64(read_back(&written, "bad", &said), 0);
	expect_within(said.text, "over 24000 times its size");
	strbuf_release(&text);
	strbuf_release(&said);
}
