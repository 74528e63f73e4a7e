// SPDX-License-Identifier: GPL-2.0
/* The page of a comparison: good beside bad. */
#include <math.h>

#include "render/comparison.h"
#include "render/html.h"
#include "render/html/parts.h"
#include "util/units.h"

/* Rows shown of each side. */
#define TOP_MEMBERS 20

static const char *const side_classes[NR_SIDES] = { "good", "bad" };

/* In a comparison's ledgers, blocked is already without idle sleep. */
static struct bands compared_bands(const struct ledger *ledger, bool sampled)
{
	struct bands bands = { .sampled = sampled };

	memcpy(bands.ns, ledger->ns, sizeof(ledger->ns));
	return bands;
}

static uint64_t busy_ns(const struct ledger *ledger)
{
	struct bands bands = compared_bands(ledger, false);

	return bands_busy_ns(&bands);
}

static void draw_tag(FILE *file, const struct comparison *comparison,
		     enum side side)
{
	html(file, "<span class=\"tag %s\">%s</span>", side_classes[side],
	     comparison->sets[SIDE_BAD].count ? comparison->sets[side].name :
	     "alike");
}

static void draw_rest(FILE *file, size_t count)
{
	if (count)
		html(file, "<p class=\"hint\">And %s more; --all lists them.</p>\n",
		     human_count(count));
}

static void draw_head(FILE *file, const struct comparison *comparison)
{
	struct strbuf text = STRBUF_INIT;

	strbuf_printf(&text, "%zu %ss", comparison->members.count,
		      comparison->per_run ? "run" : comparison->noun);
	if (*comparison->command)
		strbuf_printf(&text, " of %s", comparison->command);
	strbuf_printf(&text, ". Figures are summed over threads, per %s.",
		      comparison->per_run ? "run" : "second");
	html_begin(file, comparison->verdict, text.text);
	strbuf_release(&text);
}

static void draw_set(FILE *file, const struct comparison *comparison,
		     enum side side)
{
	const struct set *set = &comparison->sets[side];
	const struct ledger *other = &comparison->sets[!side].ledger;
	uint64_t scale_ns = max_u64(busy_ns(&set->ledger), busy_ns(other));
	struct bands bands = compared_bands(&set->ledger, set->sampled);

	html(file, "<div class=\"side\">\n<h3>");
	draw_tag(file, comparison, side);
	html(file, " %zu %s%s of %s", set->count,
	     comparison->per_run ? "run" : comparison->noun,
	     set->count == 1 ? "" : "s", human_ns(set->ns));
	if (!streq(human_ns(set->least_ns), human_ns(set->most_ns)))
		html(file, " <small>%s to %s</small>", human_ns(set->least_ns),
		     human_ns(set->most_ns));
	html(file, "</h3>\n");
	html_bar(file, &bands, scale_ns);

	html(file, "\n<table class=\"legend\">\n");
	for (int band = 0; band < NR_STATES; band++) {
		uint64_t ns = bands.ns[band];

		if (max_u64(ns, other->ns[band]) > scale_ns / 200)
			html(file,
			     "<tr><td><i class=\"%s\"></i>%s</td><td class=\"number\">%s%s</td></tr>\n",
			     band_class(band), band_name(band), band_mark(&bands, band),
			     human_figure(comparison, true, ns));
	}
	html(file, "</table>\n</div>\n");
}

static void draw_sets(FILE *file, const struct comparison *comparison)
{
	html_section(file, "ledger", "Where the time went",
		     "The mean of each set. Held up is blocked time without idle sleep.");
	html(file, "<div class=\"sides\">\n");
	for (enum side side = 0; side < NR_SIDES; side++)
		if (comparison->sets[side].count)
			draw_set(file, comparison, side);
	html(file, "</div>\n");
}

static void draw_side_titles(FILE *file, const struct comparison *comparison,
			     const char *class)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		html(file, "<th class=\"%s\">", class);
		draw_tag(file, comparison, side);
		html(file, "</th>");
	}
}

static void draw_spread(FILE *file, const struct difference *difference,
			enum side side)
{
	const struct spread *spread = &difference->sides[side];
	double scale = fmax(difference->sides[SIDE_GOOD].most,
			    difference->sides[SIDE_BAD].most);

	html(file,
	     "<div class=\"spread\"><i class=\"%s\" style=\"width:%.2f%%\"></i><u style=\"left:%.2f%%;width:%.2f%%\"></u></div>",
	     side_classes[side], html_percent(spread->median, scale),
	     html_percent(spread->least, scale),
	     html_percent(spread->most - spread->least, scale));
}

static void draw_differences(FILE *file, const struct comparison *comparison,
			     bool all)
{
	struct vec shown = shown_differences(comparison, all);
	size_t nr_bad = comparison->sets[SIDE_BAD].count;
	const struct difference *difference;

	if (!shown.count)
		return;
	html_section(file, "differences", "What differs",
		     "A bar is a set's median, and the line on it the range. Each row has its own scale.");
	html(file, "<table>\n<tr><th>Kind</th><th>Name</th>");
	draw_side_titles(file, comparison, "number");
	html(file, "<th class=\"chart\"></th><th class=\"number\">Seen in</th></tr>\n");
	vec_for_each(difference, &shown) {
		html(file, "<tr><td class=\"faint\">%s</td><td class=\"text\"><b>%s</b></td>",
		     difference->kind, difference->name);
		for (enum side side = 0; side < NR_SIDES; side++)
			html(file, "<td class=\"number\">%s</td>",
			     human_median(comparison, difference, side));
		html(file, "<td class=\"chart\">");
		for (enum side side = 0; side < NR_SIDES; side++)
			draw_spread(file, difference, side);
		html(file, "</td><td class=\"number\">%zu of %zu</td></tr>\n",
		     difference->nr_bad, nr_bad);
	}
	html(file, "</table>\n");
	draw_rest(file, comparison->differences.count - shown.count);
	vec_release(&shown);
}

static void draw_settings(FILE *file, const struct comparison *comparison)
{
	const struct setting *setting;

	if (!comparison->settings.count)
		return;
	html_section(file, "settings", "Settings that differ", "");
	html(file, "<table>\n<tr><th>Setting</th>");
	draw_side_titles(file, comparison, "text");
	html(file, "<th class=\"text\">Set in</th></tr>\n");
	vec_for_each(setting, &comparison->settings)
		html(file,
		     "<tr><td><b>%s</b></td><td class=\"text\">%s</td><td class=\"text\">%s</td><td class=\"text\">%s</td></tr>\n",
		     setting->name, setting->values[SIDE_GOOD],
		     setting->values[SIDE_BAD], setting->path);
	html(file, "</table>\n");
}

static void draw_member(FILE *file, const struct comparison *comparison,
			const struct member *member, uint64_t scale_ns)
{
	struct bands bands = compared_bands(&member->ledger, member->sampled);

	html(file, "<tr><td class=\"text\"><b>%s</b> <small>%s</small></td><td>",
	     member->name, member->host);
	draw_tag(file, comparison, member->side);
	html(file, "</td><td class=\"number\">%s%s</td><td class=\"chart wide\">",
	     member->ended && member->status ? "failed after " : "",
	     human_ns(member->ns));
	html_bar(file, &bands, scale_ns);
	html(file, "</td></tr>\n");
}

static void draw_members(FILE *file, const struct comparison *comparison,
			 size_t most)
{
	size_t shown[NR_SIDES] = { 0, 0 }, hidden = 0;
	struct ledger all = { .wall_ns = 0 };
	const struct member *member;
	uint64_t scale_ns = 0;
	struct bands bands;

	vec_for_each(member, &comparison->members) {
		scale_ns = max_u64(scale_ns, busy_ns(&member->ledger));
		ledger_add(&all, &member->ledger);
	}
	html_section(file, "members",
		     comparison->per_run ? "Each run" : "Each recording", "");
	html(file,
	     "<table>\n<tr><th>Name</th><th>Set</th><th class=\"number\">Length</th><th class=\"chart\">Full bar: <span>%s</span></th></tr>\n",
	     human_figure(comparison, true, scale_ns));
	vec_for_each(member, &comparison->members) {
		if (shown[member->side]++ < most)
			draw_member(file, comparison, member, scale_ns);
		else
			hidden++;
	}
	html(file, "</table>\n");
	draw_rest(file, hidden);
	bands = compared_bands(&all, false);
	html_legend(file, &bands, false);
}

void render_html_comparison(FILE *file, const struct comparison *comparison,
			    bool all)
{
	draw_head(file, comparison);
	if (comparison->findings.count)
		html_section(file, "findings", "Findings", "");
	html_findings(file, &comparison->findings);
	if (!comparison->different &&
	    (comparison->settings.count || comparison->differences.count))
		html(file, "<p>What follows does differ, but cost no time that shows.</p>\n");
	draw_sets(file, comparison);
	draw_settings(file, comparison);
	draw_differences(file, comparison, all);
	draw_members(file, comparison, all ? SIZE_MAX : TOP_MEMBERS);
	html_end(file, &comparison->notes);
}
