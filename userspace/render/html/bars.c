// SPDX-License-Identifier: GPL-2.0
/* The ledger as stacked bars. */
#include "render/describe.h"
#include "render/html/parts.h"
#include "util/units.h"

const char *band_class(int band)
{
	return band == BAND_HELD_UP ? "held" : band_name(band);
}

void html_bar(FILE *file, const struct bands *bands, uint64_t scale_ns)
{
	uint64_t left_ns = scale_ns;

	html(file, "<div class=\"bar\">");
	for (int band = 0; band < NR_BANDS; band++) {
		uint64_t ns = min_u64(bands->ns[band], left_ns);

		if (ns)
			html(file,
			     "<i class=\"%s\" style=\"width:%.2f%%\" title=\"%s: %s%s\"></i>",
			     band_class(band), html_percent(ns, scale_ns),
			     band_name(band), band_mark(bands, band), human_ns(bands->ns[band]));
		left_ns -= ns;
	}
	html(file, "</div>");
}

void html_legend(FILE *file, const struct bands *bands, bool figures)
{
	html(file, "<ul class=\"legend\">\n");
	for (int band = 0; band < NR_BANDS; band++) {
		if (bands->ns[band] <= bands_busy_ns(bands) / 1000)
			continue;
		html(file, "<li><i class=\"%s\"></i>%s", band_class(band),
		     band_name(band));
		if (figures)
			html(file, " <b>%s%s</b>", band_mark(bands, band), human_ns(bands->ns[band]));
		html(file, "</li>\n");
	}
	html(file, "</ul>\n");
}

static void task_row(FILE *file, const struct task_bar *bar, uint64_t scale_ns)
{
	const struct ledger *ledger = &bar->usage->ledger;
	struct strbuf mostly = STRBUF_INIT;

	html(file, "<tr><td class=\"name\"><b>%s</b>", bar->name);
	if (bar->id)
		html(file, " <small>%d</small>", bar->id);
	html(file, "</td>");
	if (!bar->thread)
		html(file, "<td class=\"number\">%s</td>",
		     human_count(bar->process->nr_threads));
	html(file, "<td class=\"chart\">");
	html_bar(file, &bar->bands, scale_ns);
	html(file, "</td>");
	html_time_cell(file, ledger->ns[STATE_USER], scale_ns, bar->bands.sampled);
	html_time_cell(file, ledger_cpu_ns(ledger) - ledger->ns[STATE_USER],
		       scale_ns, bar->bands.sampled);
	html_time_cell(file, ledger_queued_ns(ledger), scale_ns, false);
	html_time_cell(file, bar->bands.ns[BAND_HELD_UP], scale_ns, false);
	describe_mostly(&mostly, bar->usage);
	html(file, "<td class=\"text\">%s</td></tr>\n", strbuf_text(&mostly));
	strbuf_release(&mostly);
}

void html_tasks(FILE *file, const struct window *window, const struct vec *bars,
		size_t most)
{
	const struct task_bar *bar = vec_at(bars, 0);
	uint64_t scale_ns = bars_scale_ns(window, bars), rest_ns = 0;
	size_t shown = 0;

	if (!bar)
		return;
	html(file, "<table class=\"tasks\">\n<tr>");
	if (bar->thread)
		html(file, "<th>Thread</th>");
	else
		html(file, "<th>Process</th><th class=\"number\">Threads</th>");
	html(file,
	     "<th class=\"chart\">Full bar: <span>%s</span></th><th class=\"number\">User</th>"
	     "<th class=\"number\">System</th><th class=\"number\">Queued</th>"
	     "<th class=\"number\">Held up</th><th class=\"text\">Mostly in</th></tr>\n",
	     human_ns(scale_ns));
	vec_for_each(bar, bars) {
		uint64_t busy_ns = bands_busy_ns(&bar->bands);

		if (bar_i < most && (busy_ns || !bar_i || most == SIZE_MAX ||
				     window->scope != SCOPE_NODE)) {
			task_row(file, bar, scale_ns);
			shown++;
		} else {
			rest_ns += busy_ns;
		}
	}
	html(file, "</table>\n");
	if (shown < bars->count && rest_ns)
		html(file, "<p class=\"hint\">And %s more, asleep for all but %s.</p>\n",
		     human_count(bars->count - shown), human_ns(rest_ns));
	else if (shown < bars->count)
		html(file, "<p class=\"hint\">And %s more, asleep all the time.</p>\n",
		     human_count(bars->count - shown));
}
