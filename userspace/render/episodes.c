// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/episodes.h"
#include "render/text.h"
#include "util/units.h"

/* A report names so many of the episodes that it dilutes: the costliest. */
#define TOP_EPISODES	5
#define DATE_LENGTH	(sizeof("2026-12-25 ") - 1)

static void describe_span(struct strbuf *out, uint64_t start_ns, uint64_t end_ns)
{
	char start[HUMAN_SIZE], end[HUMAN_SIZE];

	format_time(start, start_ns);
	format_time(end, end_ns);
	strbuf_puts(out, start);
	if (!streq(start, end))
		strbuf_printf(out, " to %s (%s)", strncmp(start, end, DATE_LENGTH) ?
			      end : end + DATE_LENGTH, human_ns(sub_u64(end_ns, start_ns)));
}

void describe_episode(struct strbuf *out, const struct episode *episode)
{
	describe_span(out, episode->start_ns, episode->end_ns);
	if (episode->ns)
		strbuf_printf(out, ", %s%s lost", sampled_mark(episode_is_sampled(episode)),
			      human_ns(episode->ns));
	if (episode->from_start || episode->to_end)
		strbuf_puts(out, !episode->to_end ? "; from the start" :
				 episode->from_start ? "; all the time" : "; up to the end");
}

static void print_episode(const struct page *page, const struct episode *episode,
			  const char *lead, bool all)
{
	struct strbuf title = STRBUF_INIT;
	const char *remark;

	describe_episode(&title, episode);
	page_paragraph(page, STYLE_ALERT, lead, "%s", title.text);
	page_paragraph(page, STYLE_PLAIN, "   cause     ", "%s", episode->finding->summary);
	vec_for_each(remark, &episode->remarks)
		page_paragraph(page, STYLE_PLAIN, "             ", "%s.", remark);
	if (all)
		render_finding_body(page, episode->finding);
	/* It stays on one line, to be pasted. */
	fprintf(page->file, "   report    %s\n", episode->command);
	strbuf_release(&title);
}

void render_history(FILE *file, const struct history *history, bool all)
{
	const struct page page = page_on(file);
	size_t count = history->episodes.count;
	struct strbuf span = STRBUF_INIT;
	const struct episode *episode;
	const char *note;

	describe_span(&span, history->start_ns, history->end_ns);
	page_paragraph(&page, count ? STYLE_STRONG : STYLE_GOOD, "", "%s%s%s: %s episode%s",
		       history->host, *history->host ? ", " : "", span.text,
		       count ? human_count(count) : "no", count > 1 ? "s" : "");
	strbuf_release(&span);
	vec_for_each(episode, &history->episodes) {
		char lead[HUMAN_SIZE];

		snprintf(lead, sizeof(lead), "%zu. ", episode_i + 1);
		fputc('\n', file);
		print_episode(&page, episode, lead, all);
	}
	if (history->notes.count)
		fputc('\n', file);
	vec_for_each(note, &history->notes)
		page_paragraph(&page, STYLE_FAINT, "Note: ", "%s", note);
}

static int by_cost(const void *a, const void *b)
{
	const struct episode *left = a, *right = b;

	return descending(left->ns, right->ns) ?: descending(right->start_ns, left->start_ns);
}

void render_diluted(const struct page *page, const struct history *history, bool all)
{
	struct vec diluted = VEC_INIT;
	const struct episode *episode;

	if (!history)
		return;
	vec_for_each(episode, &history->episodes)
		if (episode_is_diluted(history, episode))
			vec_push(&diluted, episode);
	vec_sort(&diluted, by_cost);
	if (diluted.count) {
		fputc('\n', page->file);
		page_paragraph(page, STYLE_FAINT, "", "Episodes: what so long a window dilutes");
	}
	vec_for_each(episode, &diluted)
		if (all || episode_i < TOP_EPISODES)
			print_episode(page, episode, " - ", false);
	if (!all && diluted.count > TOP_EPISODES)
		page_paragraph(page, STYLE_PLAIN, " - ", "%zu more, which 'taskwhy history' lists",
			       diluted.count - TOP_EPISODES);
	vec_release(&diluted);
}

static void put_episode(json_object *item, const struct episode *episode)
{
	struct finding finding = *episode->finding;
	const char *line;

	finding.evidence = (struct vec) VEC_INIT;
	vec_for_each(line, &episode->finding->evidence)
		vec_push(&finding.evidence, line);
	vec_for_each(line, &episode->remarks)
		vec_push(&finding.evidence, line);
	json_put_u64(item, "start_ns", episode->start_ns);
	json_put_u64(item, "end_ns", episode->end_ns);
	json_put_finding(item, &finding);
	json_put_u64(item, "ns", episode->ns);
	json_put_u64(item, "sampled_ns", episode->sampled_ns);
	json_put_u64(item, "untimed_ns", episode->untimed_ns);
	json_put_u64(item, "pid", finding.victims.count ?
		     ((struct party *)finding.victims.items[0])->pid : 0);
	json_put_u64(item, "every_ns", episode->every_ns);
	json_put_text(item, "report", episode->command);
	vec_release(&finding.evidence);
}

void json_put_episodes(json_object *object, const struct history *history)
{
	const struct episode *episode;
	json_object *array;

	if (!history)
		return;
	array = json_put_array(object, "episodes");
	vec_for_each(episode, &history->episodes)
		put_episode(json_append_object(array), episode);
}

void render_history_json(FILE *file, const struct history *history)
{
	json_object *object = json_object_new_object();

	json_put_u64(object, "format", JSON_FORMAT);
	json_put_text(object, "host", history->host);
	json_put_u64(object, "start_ns", history->start_ns);
	json_put_u64(object, "end_ns", history->end_ns);
	json_put_u64(object, "untimed_ns", history->untimed_ns);
	json_put_episodes(object, history);
	json_put_texts(object, "notes", &history->notes);
	json_print(file, object, true);
}
