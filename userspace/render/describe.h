/* SPDX-License-Identifier: GPL-2.0 */
/* A window's parts in a few words, for any view. Each appends to @out. */
#ifndef TASKWHY_DESCRIBE_H
#define TASKWHY_DESCRIBE_H

#include "findings/finding.h"

/* "node07, 2.6.32-754.25.1.el6, 32 CPUs, 10 s: 56% user, 33% system, 11% idle" */
void describe_node(struct strbuf *out, const struct window *window);
/* "make -j4: exit status 0 after 12 s, in 40 processes"; nothing for a node. */
void describe_scope(struct strbuf *out, const struct window *window);
/* For a row: "postgres: walwriter", "12 x cc1". */
void describe_name(struct strbuf *out, const struct process *process);
/* What may follow it: " [alice, Slurm job 7]", or nothing. */
void describe_whose(struct strbuf *out, const struct process *process);
/* What took the most: "fault: compact_zone", "runqueue: rsync". */
void describe_mostly(struct strbuf *out, const struct usage *usage);
/* "poll", "page fault" or "-". */
void describe_call(struct strbuf *out, const struct wait_row *wait);
/* "udp 10.0.0.2:53", a path, "pipe"; else the kernel function. */
void describe_target(struct strbuf *out, const struct wait_row *wait);
/* "timeout", "by nfsd", "in progress". */
void describe_outcome(struct strbuf *out, const struct wait_row *wait);

#define OBSERVATIONS_TITLE	"Observations"
#define OBSERVATIONS_HINT	"what limits work that has nothing wrong with it"

/* What stands in the place of the problems when @findings holds none. */
static inline const char *describe_calm(const struct vec *findings)
{
	return findings->count ? "No problem was found." : "Nothing stands out.";
}

/* "app (7) -[a reply]-> db (9) -[its log]-> vda"; nothing without a chain. */
void describe_chain(struct strbuf *out, const struct finding *finding);

#endif
