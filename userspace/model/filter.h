/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks a window is about, as the options chose them. A task must match
 * one value of each kind that has any; pids and trees are one kind. All zeroes
 * is no filter. Text is safe text (util/text.h).
 */
#ifndef TASKWHY_FILTER_H
#define TASKWHY_FILTER_H

#include "util/strbuf.h"
#include "util/vec.h"

#define FILTER_NO_UID UINT64_MAX

struct criterion {
	const char *text;		/* a name or a path; NULL for a number */
	/* A pid or a uid. With a user's name, the uid that it has on this machine. */
	uint64_t number;
};

enum filter_kind {
	FILTER_PID,
	FILTER_TREE,
	FILTER_COMM,
	FILTER_USER,
	FILTER_CGROUP,			/* "/", or a path with no "/" at its end */
	NR_FILTER_KINDS
};

/* No process of the window then has time under two values of that. */
enum sum_by {
	BY_NOTHING,
	BY_CGROUP,
	BY_USER,
	BY_COMM,
	NR_SUM_BYS
};

extern const char *const sum_by_names[NR_SUM_BYS];

struct filter {
	struct vec criteria[NR_FILTER_KINDS];	/* of struct criterion */
	enum sum_by by;
	const char *host;		/* this machine, if a user is named */
	const struct criterion *viewer;	/* a uid, whose own view is taken; or NULL */
	/* Otherwise window_finish() fails if no task matches. */
	bool may_be_empty;
};

/* @text must last as long as the filter. */
void filter_add(struct filter *filter, enum filter_kind kind, const char *text,
		uint64_t number);
void filter_release(struct filter *filter);

/* Whether it leaves any task out. */
bool filter_narrows(const struct filter *filter);
/* The pid, if one -p is all that narrows it; otherwise 0. */
int filter_sole_pid(const struct filter *filter);

static inline bool filter_has(const struct filter *filter, enum filter_kind kind)
{
	return filter->criteria[kind].count;
}

static inline bool filter_asks_cgroups(const struct filter *filter)
{
	return filter_has(filter, FILTER_CGROUP) || filter->by == BY_CGROUP;
}

static inline bool filter_asks_names(const struct filter *filter)
{
	return filter_has(filter, FILTER_COMM) || filter->by == BY_COMM;
}

bool filter_has_number(const struct filter *filter, enum filter_kind kind,
		       uint64_t number);
/* True also if no name was asked for. */
bool filter_takes_comm(const struct filter *filter, const char *comm);

/* Appends the options, as they could be typed again: "--user alice --comm java". */
void filter_describe(struct strbuf *out, const struct filter *filter);

#endif
