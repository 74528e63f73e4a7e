/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A comparison: what separates bad recordings from good ones. Each window is
 * reduced to a few hundred figures as it is added, and can then be freed.
 *
 * Figures are per run if every window is of a command that ended, and otherwise
 * per second of the window. Text is safe text (util/text.h) and never NULL.
 */
#ifndef TASKWHY_COMPARE_H
#define TASKWHY_COMPARE_H

#include "findings/findings.h"

enum side {
	SIDE_GOOD,
	SIDE_BAD,
	NR_SIDES
};

/* One recording, or one run. */
struct member {
	char *name;			/* the file, or "run 3" */
	char *host;
	enum side side;
	uint64_t ns;			/* the window's length */
	uint64_t untimed_ns;		/* as in the window */
	bool sampled;			/* as ledger_is_sampled() tells */
	bool ended;			/* it is of a command that ended, */
	int status;			/* with this, as wait() gives it */
	/* As the figures are. Blocked leaves out sleep with nothing to do. */
	struct ledger ledger;
	/* A second: the time in its findings, and the work of the comparison's gauge. */
	double loss, work;
};

/* The members on one side. With no odd ones, all are good. */
struct set {
	const char *name;		/* "good" and "bad", or "fast" and "slow" */
	size_t count;
	uint64_t ns, least_ns, most_ns;	/* the windows' median and range */
	struct ledger ledger;		/* the mean of the members' */
	bool sampled;			/* some member is */
};

struct spread {
	double median, least, most;
	bool sampled;			/* in some member, as calls were not timed */
};

/* A figure that differs by more than chance, and by enough to matter. */
struct difference {
	const char *kind;		/* "state", "call", "culprit", "errors"... */
	const char *name;		/* "fault", "read", "rsync of uid 0"... */
	bool is_time;			/* in nanoseconds, or else a count */
	struct spread sides[NR_SIDES];
	size_t nr_bad;			/* that show it; sides[] is of those */
	double chance;			/* of so large a difference anywhere */
};

/* A fact of the host that has one value in good members and another in bad. */
struct setting {
	const char *name;		/* "thp_defrag" */
	const char *path;		/* where it is set, or "" */
	char *values[NR_SIDES];
};

/* What work is counted in: the first of these that a program has enough of. */
enum work_unit {
	WORK_TRANSFERS,			/* reads and writes */
	WORK_TURNS,			/* times that a thread was done, and waited for more */
	WORK_USER_NS,
	NR_WORK_UNITS
};

extern const char *const work_unit_names[NR_WORK_UNITS];

enum grouping {
	GROUPING_GIVEN,			/* the caller tells each member's side */
	GROUPING_PAIR,			/* the second, unless the first did less */
	GROUPING_PERIODS,		/* the same, or lost more */
	GROUPING_ODD,			/* the odd ones are the bad */
	GROUPING_SLOW,			/* of runs of one command, the slow */
};

struct comparison {
	enum grouping grouping;
	const char *noun;		/* for a member: "recording", "run" or "period" */
	bool per_run;
	char *command;			/* if all ran the same one, or "" */
	struct vec members;		/* of struct member, as they were added */
	struct set sets[NR_SIDES];
	const char *gauge;		/* the program whose work is measured, or NULL */
	enum work_unit work_unit;

	bool different;			/* if not, there are no findings */
	char *verdict;			/* one sentence, with no full stop */
	/* Of struct finding, with no process; ns is a bad member's excess. */
	struct vec findings;
	/* Of struct difference: times before counts, the largest first. */
	struct vec differences;
	struct vec settings;		/* of struct setting */
	struct vec notes;		/* of text: what limits the answer */

	struct catalog *catalog;	/* private to compare/ */
};

/* Add two members or more, then finish. @side counts only if it is given. */
struct comparison *comparison_new(enum grouping grouping);
void comparison_add(struct comparison *comparison, const char *name,
		    const struct window *window, enum side side);
void comparison_finish(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* "310 ms/s", "41,200/s"; per run, "5.0 s" and "41,200". Like human_ns(). */
#define FIGURE_SIZE 40
#define human_figure(comparison, is_time, value) \
	format_compared((char [FIGURE_SIZE]) { 0 }, comparison, is_time, value)
char *format_compared(char *buffer, const struct comparison *comparison,
		      bool is_time, double value);
/* The median of one side of a difference, with its mark if it is sampled. */
#define human_median(comparison, difference, side) \
	format_median((char [FIGURE_SIZE]) { 0 }, comparison, difference, side)
char *format_median(char *buffer, const struct comparison *comparison,
		    const struct difference *difference, enum side side);

#endif
