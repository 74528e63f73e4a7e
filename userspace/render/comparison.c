// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <sys/wait.h>

#include "render/comparison.h"
#include "render/json.h"
#include "render/text.h"
#include "util/units.h"

#define SHOWN_TIMES		12
#define SHOWN_COUNTS		8
#define SHOWN_OF_A_KIND		3
#define SHOWN_MEMBERS		20

static const char *const side_keys[NR_SIDES] = { "good", "bad" };

static int exit_status(const struct member *member)
{
	return WIFEXITED(member->status) ? WEXITSTATUS(member->status) :
					   128 + WTERMSIG(member->status);
}

static void add_column(struct grid *grid, const char *name, bool text)
{
	char title[16] = "";

	for (size_t i = 0; name[i] && i + 1 < sizeof(title); i++)
		title[i] = toupper(name[i]);
	(text ? grid_text_column : grid_number_column)(grid, title);
}

static void print_settings(const struct page *page,
			   const struct comparison *comparison)
{
	struct grid grid = { .nr_columns = 0 };
	const struct setting *setting;

	grid_text_column(&grid, "SETTING");
	for (int side = 0; side < NR_SIDES; side++)
		add_column(&grid, comparison->sets[side].name, true);
	vec_for_each(setting, &comparison->settings) {
		grid_cell(&grid, "%s", setting->name);
		for (int side = 0; side < NR_SIDES; side++)
			grid_cell(&grid, "%s", setting->values[side]);
	}
	grid_print(&grid, page);
}

static size_t count_kind(const struct vec *differences, const char *kind)
{
	const struct difference *difference;
	size_t count = 0;

	vec_for_each(difference, differences)
		count += streq(difference->kind, kind);
	return count;
}

struct vec shown_differences(const struct comparison *comparison, bool all)
{
	const struct difference *difference;
	struct vec shown = VEC_INIT;
	size_t room[] = { SHOWN_COUNTS, SHOWN_TIMES };

	vec_for_each(difference, &comparison->differences) {
		if (!all && (!room[difference->is_time] ||
			     count_kind(&shown, difference->kind) >= SHOWN_OF_A_KIND))
			continue;
		vec_push(&shown, difference);
		room[difference->is_time]--;
	}
	return shown;
}

static void add_difference(struct grid *grid, const struct comparison *comparison,
			   const struct difference *difference)
{
	double good = difference->sides[SIDE_GOOD].median;
	double bad = difference->sides[SIDE_BAD].median;
	bool is_time = difference->is_time;

	grid_cell(grid, "%s", difference->kind);
	grid_cell(grid, "%s", difference->name);
	grid_cell(grid, "%s", human_median(comparison, difference, SIDE_GOOD));
	grid_cell(grid, "%s", human_median(comparison, difference, SIDE_BAD));
	grid_cell(grid, "%c%s", bad > good ? '+' : '-',
		  human_figure(comparison, is_time, bad > good ? bad - good : good - bad));
	if (comparison->sets[SIDE_BAD].count > 1)
		grid_cell(grid, "%zu of %zu", difference->nr_bad,
			  comparison->sets[SIDE_BAD].count);
}

static void print_differences(const struct page *page,
			      const struct comparison *comparison, bool all)
{
	struct grid grid = { .nr_columns = 0 };
	const struct difference *difference;
	struct vec shown = shown_differences(comparison, all);
	size_t left_out;

	grid_text_column(&grid, "DIFFERS");
	grid_text_column(&grid, "NAME");
	for (int side = 0; side < NR_SIDES; side++)
		add_column(&grid, comparison->sets[side].name, false);
	grid_number_column(&grid, "CHANGE");
	if (comparison->sets[SIDE_BAD].count > 1)
		grid_number_column(&grid, "IN");
	vec_for_each(difference, &shown)
		add_difference(&grid, comparison, difference);
	grid_print(&grid, page);
	left_out = comparison->differences.count - shown.count;
	if (left_out)
		page_paragraph(page, STYLE_FAINT, "", "and %zu more; --all lists them",
			       left_out);
	vec_release(&shown);
}

/* The columns of the ledger, with the smaller states folded in. Samples divide the first two. */
static void add_ledger(struct grid *grid, const struct comparison *comparison,
		       uint64_t length, const struct ledger *ledger, bool sampled)
{
	const uint64_t *ns = ledger->ns;
	const uint64_t columns[] = {
		ns[STATE_USER], ledger_system_ns(ledger),
		ns[STATE_IRQ] + ns[STATE_SOFTIRQ], ledger_queued_ns(ledger),
		ns[STATE_BLOCKED]
	};

	grid_cell(grid, "%s", human_ns(length));
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		grid_cell(grid, "%s%s", sampled_mark(sampled && i < 2),
			  human_figure(comparison, true, columns[i]));
}

static void print_members(const struct page *page,
			  const struct comparison *comparison, bool all)
{
	static const char *const titles[] = {
		"LENGTH", "USER", "SYSTEM", "IRQ", "RUNQUEUE", "HELD UP"
	};
	const struct set *sets = comparison->sets;
	bool each = all || comparison->members.count <= SHOWN_MEMBERS;
	struct grid grid = { .nr_columns = 0 };
	const struct member *member;

	grid_text_column(&grid, comparison->grouping == GROUPING_SLOW ? "RUN" :
			 streq(comparison->noun, "period") ? "PERIOD" : "RECORDING");
	grid_text_column(&grid, "SET");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		grid_number_column(&grid, titles[i]);
	for (size_t i = 0; each && (member = vec_at(&comparison->members, i)); i++) {
		if (member->ended && member->status)
			grid_cell(&grid, "%s (status %d)", member->name,
				  exit_status(member));
		else
			grid_cell(&grid, "%s", member->name);
		grid_cell(&grid, "%s", sets[SIDE_BAD].count ? sets[member->side].name : "-");
		add_ledger(&grid, comparison, member->ns, &member->ledger, member->sampled);
	}
	for (int side = 0; !each && side < NR_SIDES && sets[side].count; side++) {
		grid_cell(&grid, "mean of %zu", sets[side].count);
		grid_cell(&grid, "%s", sets[SIDE_BAD].count ? sets[side].name : "-");
		add_ledger(&grid, comparison, sets[side].ns, &sets[side].ledger,
			   sets[side].sampled);
	}
	grid_print(&grid, page);
}

void render_comparison(FILE *file, const struct comparison *comparison, bool all)
{
	const struct page page = page_on(file);
	const char *note;

	if (*comparison->command)
		page_paragraph(&page, STYLE_PLAIN, "Command: ", "%s",
			       comparison->command);
	page_paragraph(&page, comparison->different ? STYLE_STRONG : STYLE_GOOD,
		       "", "%s.", comparison->verdict);
	if (comparison->different)
		render_findings(&page, &comparison->findings);
	else if (comparison->settings.count || comparison->differences.count)
		page_paragraph(&page, STYLE_PLAIN, "",
			       "What follows does differ, but cost no time that shows.");
	print_settings(&page, comparison);
	print_differences(&page, comparison, all);
	print_members(&page, comparison, all);
	if (comparison->notes.count)
		fputc('\n', file);
	vec_for_each(note, &comparison->notes)
		page_paragraph(&page, STYLE_FAINT, "", "%s", note);
}

static void put_members(json_object *array, const struct comparison *comparison)
{
	const struct member *member;

	vec_for_each(member, &comparison->members) {
		json_object *item = json_append_object(array);

		json_put_text(item, "name", member->name);
		json_put_text(item, "host", member->host);
		json_put_text(item, "set", side_keys[member->side]);
		json_put_u64(item, "window_ns", member->ns);
		json_put_u64(item, "untimed_ns", member->untimed_ns);
		if (member->ended)
			json_put_u64(item, "exit_status", exit_status(member));
		json_put_ledger(item, &member->ledger);
		if (comparison->gauge)
			json_put_u64(item, "work", member->work + 0.5);
	}
}

static void put_differences(json_object *array, const struct vec *differences)
{
	const struct difference *difference;

	vec_for_each(difference, differences) {
		json_object *item = json_append_object(array);

		json_put_text(item, "kind", difference->kind);
		json_put_text(item, "name", difference->name);
		json_put_text(item, "unit", difference->is_time ? "ns" : "count");
		for (int side = 0; side < NR_SIDES; side++) {
			const struct spread *spread = &difference->sides[side];
			json_object *values = json_put_object(item, side_keys[side]);

			json_put_u64(values, "median", spread->median + 0.5);
			json_put_u64(values, "least", spread->least + 0.5);
			json_put_u64(values, "most", spread->most + 0.5);
			json_put_bool(values, "sampled", spread->sampled);
		}
		json_put_u64(item, "bad_count", difference->nr_bad);
		json_put_u64(item, "chance_ppm", 1e6 * difference->chance + 0.5);
	}
}

static void put_settings(json_object *array, const struct vec *settings)
{
	const struct setting *setting;

	vec_for_each(setting, settings) {
		json_object *item = json_append_object(array);

		json_put_text(item, "name", setting->name);
		json_put_text(item, "path", setting->path);
		for (int side = 0; side < NR_SIDES; side++)
			json_put_text(item, side_keys[side], setting->values[side]);
	}
}

void render_comparison_json(FILE *file, const struct comparison *comparison)
{
	json_object *report = json_object_new_object();

	json_put_u64(report, "format", JSON_FORMAT);
	json_put_bool(report, "different", comparison->different);
	json_put_text(report, "verdict", comparison->verdict);
	json_put_text(report, "per", comparison->per_run ? "run" : "second");
	json_put_text(report, "command", comparison->command);
	for (int side = 0; side < NR_SIDES; side++) {
		json_object *set = json_put_object(report, side_keys[side]);

		json_put_u64(set, "count", comparison->sets[side].count);
		json_put_u64(set, "window_ns", comparison->sets[side].ns);
		json_put_ledger(set, &comparison->sets[side].ledger);
	}
	if (comparison->gauge) {
		json_object *gauge = json_put_object(report, "work");

		json_put_text(gauge, "comm", comparison->gauge);
		json_put_text(gauge, "unit", work_unit_names[comparison->work_unit]);
	}
	json_put_findings(report, &comparison->findings);
	put_settings(json_put_array(report, "settings"), &comparison->settings);
	put_differences(json_put_array(report, "differences"),
			&comparison->differences);
	put_members(json_put_array(report, "members"), comparison);
	json_put_texts(report, "notes", &comparison->notes);
	json_print(file, report, true);
}
