// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/filter.h"
#include "util/text.h"

/* The kernel keeps this many bytes of a task's name. */
#define COMM_BYTES 15

const char *const sum_by_names[NR_SUM_BYS] = { "", "cgroup", "user", "comm" };

static const char *const option_names[NR_FILTER_KINDS] = {
	"-p", "--tree", "--comm", "--user", "--cgroup"
};

void filter_add(struct filter *filter, enum filter_kind kind, const char *text,
		uint64_t number)
{
	struct criterion *criterion;

	if (!text && filter_has_number(filter, kind, number))
		return;
	criterion = vec_push(&filter->criteria[kind], xzalloc(sizeof(*criterion)));
	criterion->text = text;
	criterion->number = number;
}

void filter_release(struct filter *filter)
{
	for (int kind = 0; kind < NR_FILTER_KINDS; kind++)
		vec_free_all(&filter->criteria[kind]);
}

static size_t count_criteria(const struct filter *filter)
{
	size_t count = 0;

	for (int kind = 0; kind < NR_FILTER_KINDS; kind++)
		count += filter->criteria[kind].count;
	return count;
}

bool filter_narrows(const struct filter *filter)
{
	return count_criteria(filter);
}

int filter_sole_pid(const struct filter *filter)
{
	const struct criterion *pid = vec_at(&filter->criteria[FILTER_PID], 0);

	return pid && count_criteria(filter) == 1 ? pid->number : 0;
}

bool filter_has_number(const struct filter *filter, enum filter_kind kind,
		       uint64_t number)
{
	const struct criterion *criterion;

	vec_for_each(criterion, &filter->criteria[kind])
		if (!criterion->text && criterion->number == number)
			return true;
	return false;
}

/* Whether the kernel would cut @name to @comm. */
static bool is_cut_to(const char *name, const char *comm)
{
	char *whole, *cut;
	bool same;

	if (strlen(comm) < COMM_BYTES)
		return false;
	whole = text_raw(name);
	cut = text_raw(comm);
	same = strlen(cut) == COMM_BYTES && starts_with(whole, cut);
	free(whole);
	free(cut);
	return same;
}

bool filter_takes_comm(const struct filter *filter, const char *comm)
{
	const struct criterion *name;

	vec_for_each(name, &filter->criteria[FILTER_COMM])
		if (streq(name->text, comm) || is_cut_to(name->text, comm))
			return true;
	return !filter_has(filter, FILTER_COMM);
}

void filter_describe(struct strbuf *out, const struct filter *filter)
{
	const struct criterion *criterion;
	const char *gap = "";

	for (int kind = 0; kind < NR_FILTER_KINDS; kind++) {
		vec_for_each(criterion, &filter->criteria[kind]) {
			strbuf_printf(out, "%s%s ", gap, option_names[kind]);
			if (criterion->text)
				text_quote(out, criterion->text);
			else
				strbuf_printf(out, "%" PRIu64, criterion->number);
			gap = " ";
		}
	}
}
