// SPDX-License-Identifier: GPL-2.0
/* Hostile text, units and times. */
#include <stdlib.h>

#include "unit.h"
#include "util/moment.h"
#include "util/text.h"
#include "util/units.h"

static struct table *table_of(const char *bytes)
{
	struct table *table = table_new("names", "name");

	table_put(table, bytes);
	return table;
}

TEST(names_become_safe_text)
{
	static const char *const cases[][2] = {
		{ "two words", "two words" },
		{ "caf\xc3\xa9", "caf\xc3\xa9" },
		{ "a\nb", "a\\x0ab" },
		{ "\033[2J", "\\x1b[2J" },
		{ "\xc2\x9bH", "\\xc2\\x9bH" },
		{ "cut\xe2\x82", "cut\\xe2\\x82" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xe2\x80\xaetxt", "\\xe2\\x80\\xaetxt" },
		{ "\\x41", "\\x5cx41" },
		{ "-", "-" },
		{ "[end]", "[end]" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct table *table = table_of(cases[i][0]);
		struct table *copy = table_copy(table);

		expect_text(table_text(table, 0, "name"), cases[i][1]);
		expect_text(table_text(copy, 0, "name"), cases[i][1]);
		table_free(table);
		table_free(copy);
	}
}

TEST(any_bytes_survive_a_table)
{
	static const char alphabet[] = "\\x5c0a -[\n\r\t\033\xc3\xa9\xe2\x80\xf0\x9f";
	uint64_t seed = 1;

	for (int round = 0; round < 5000 && !test_failed(); round++) {
		char bytes[12] = "", *raw;
		struct table *table, *copy;

		for (size_t i = random_below(&seed, sizeof(bytes)); i--;)
			bytes[i] = alphabet[random_below(&seed,
							 sizeof(alphabet) - 1)];
		table = table_of(bytes);
		copy = table_copy(table);
		raw = text_raw(table_text(copy, 0, "name"));
		expect_u64(table_rows(copy), 1);
		expect_text(raw, bytes);
		expect(!strpbrk(table_text(copy, 0, "name"), "\n\r\t\033"));
		free(raw);
		table_free(table);
		table_free(copy);
	}
}

TEST(text_is_cut_between_characters)
{
	struct strbuf out = STRBUF_INIT;

	text_fit(&out, "\xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e\xe8\xaa\x9e", 6, true);
	expect_text(out.text, "\xe6\x97\xa5... ");
	strbuf_release(&out);
}

TEST(figures_have_human_units)
{
	expect_text(human_ns(0), "0");
	expect_text(human_ns(870), "870 ns");
	expect_text(human_ns(2345678), "2.3 ms");
	expect_text(human_ns(9960000), "10 ms");
	expect_text(human_ns(999600000), "1.0 s");
	expect_text(human_ns(1836 * NSEC_PER_SEC), "1836 s");
	expect_text(human_ns(36000 * NSEC_PER_SEC), "10 h");
	expect_text(human_count(41002), "41,002");
	expect_text(human_count(3900000), "3.9M");
	expect_text(human_bytes(UINT64_C(19) << 30), "19 GiB");
	expect_text(human_share(1, 1000), "<1%");
	expect_text(human_share(5, 0), "0%");
}

TEST(durations_and_sizes_are_read_strictly)
{
	static const char *const wrong[] = {
		"", "s", "-1", "1e3", "0x10", "nan", "1,5", "5 s", "1.2.3", "5y",
		"99999999999"
	};
	uint64_t value;

	expect(parse_duration("0.3", &value) && value == 300 * NSEC_PER_MSEC);
	expect(parse_duration("2m", &value) && value == 120 * NSEC_PER_SEC);
	expect(parse_size("1.5k", &value) && value == 1536);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		expect(!parse_duration(wrong[i], &value));
}

/* In a recording of @hours from 2026-12-25 23:00. */
static const char *resolve(const char *text, int hours, struct error *result)
{
	uint64_t start = UINT64_C(1798239600) * NSEC_PER_SEC, ns;
	struct moment moment;

	if (!moment_parse(&moment, text, result) &&
	    !moment_resolve(&moment, start, start + hours * 3600 * NSEC_PER_SEC,
			    &ns, result))
		format_time(result->text, ns);
	return result->text;
}

TEST(moments_fall_within_the_recording)
{
	struct error out;

	expect_text(resolve("03:10", 8, &out), "2026-12-26 03:10:00");
	expect_text(resolve(" 2026-12-26 03:10 \r", 8, &out), "2026-12-26 03:10:00");
	expect_within(resolve("2026-02-31", 8, &out), "is no time");
	expect_text(resolve("22:59:30", 8, &out), "2026-12-25 22:59:30");
	expect_text(resolve("+90", 8, &out), "2026-12-25 23:01:30");
	expect_text(resolve("-5m", 8, &out), "2026-12-26 06:55:00");
	expect_text(resolve("2026-12-27T01:02", 8, &out), "2026-12-27 01:02:00");
	expect_text(resolve("@1798239660", 8, &out), "2026-12-25 23:01:00");
	expect_within(resolve("03:10", 30, &out), "03:10 needs a date");
	expect_within(resolve("01/02/2026", 8, &out), "is no time");
}

TEST(a_table_reads_the_same_when_parsed_lazily)
{
	static const char text[] = "  serial name comm\n\n 12 a\\x20b -\n345 - job\n";
	struct strbuf in = STRBUF_INIT, out = STRBUF_INIT;
	struct error error;
	struct table *table;

	strbuf_puts(&in, text);
	table = table_parse_lazily("rows", &in, &error);
	expect_u64(table_rows(table), 2);
	expect_u64(table_u64(table, 1, "serial"), 345);
	expect_text(table_text(table, 0, "name"), "a b");
	expect_u64(table_u64(table, 0, "serial"), 12);
	expect(table_same_row(table, 0, table, 0));
	expect(!table_same_row(table, 0, table, 1));
	table_format(table, &out);
	expect_text(out.text, "serial name comm\n12 a\\x20b -\n345 - job\n");
	strbuf_release(&out);
	table_free(table);
}
