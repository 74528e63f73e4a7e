/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One answer: who lost how much time, to what, and what to do about it.
 *
 * Text is safe text (util/text.h) without newlines, and never NULL; renderers
 * wrap it. Whatever a program may want to know is in a field, so that no one has
 * to search the sentences.
 */
#ifndef TASKWHY_FINDING_H
#define TASKWHY_FINDING_H

#include "model/window.h"

enum party_kind {
	PARTY_TASK,		/* a process, a group of them, or one thread */
	PARTY_KERNEL,		/* a kernel thread, an interrupt or a subsystem */
	PARTY_CPU,
	PARTY_MEMORY,
	PARTY_DISK,
	PARTY_FILE,		/* also a mount or a pipe */
	PARTY_PEER,		/* an address that no known task is behind */
	PARTY_LOCK,
	PARTY_CGROUP,
	PARTY_SETTING,
	NR_PARTY_KINDS
};

extern const char *const party_kind_names[NR_PARTY_KINDS];

/* A task or a resource that has a part in a finding. */
struct party {
	enum party_kind kind;
	char *name;			/* "java (4121)", "vda", "10.0.0.2:53" */
	const struct process *process;	/* of a task or kernel thread, or NULL */
	int pid;			/* also where @process is not to be seen */
	char *comm;			/* likewise; "" if it is no task */
	int tid;			/* 0 unless it is one thread of several */
	/* What a victim lost; of the others, how much of that they account for. */
	uint64_t ns;
	/* In a chain, what the party before waits for: "a reply", "the CPU". */
	char *via;
};

/* A setting of the node that bears on a finding, as in the table "facts". */
struct citation {
	char *name, *value;
};

struct finding {
	const char *id;			/* names the mechanism; a constant */
	/* It tells what limits work that has nothing wrong with it. */
	bool observation;
	uint64_t ns;			/* the time lost */
	uint64_t sampled_ns;		/* the part of it that is estimated from samples of calls */
	uint64_t working_ns;		/* the time that @ns is a share of, or 0 */
	const struct process *process;	/* the main victim, or NULL */
	bool all_cpu_time;		/* the loss is all that its victims ran */

	struct vec victims;		/* of struct party, who lost most first */
	struct party *culprit;		/* NULL if no one can be named */
	struct vec chain;		/* of struct party, from victim to root */
	struct vec settings;		/* of struct citation */

	/* From user stacks: the function that has the time, and its caller in the program. */
	char *function, *caller;	/* both may be NULL */

	char *summary;			/* one sentence, with no full stop */
	struct vec evidence;		/* of text: a fact a line */
	char *advice;			/* sentences, ending in ":" before a command */
	char *command;			/* to paste, or "" */
};

struct finding *finding_alloc(const char *id, const struct process *process,
			      uint64_t ns);
/* A copy that outlives the window: its parties keep their names alone. */
struct finding *finding_copy(const struct finding *finding);
void finding_free(struct finding *finding);
/* Frees a list of findings, and leaves it empty. */
void findings_release(struct vec *findings);

/* Each of these adds to what is there. */
void finding_summary(struct finding *finding, const char *format, ...)
	__printf(2, 3);
void finding_evidence(struct finding *finding, const char *format, ...)
	__printf(2, 3);
void finding_advice(struct finding *finding, const char *format, ...)
	__printf(2, 3);
void finding_command(struct finding *finding, const char *format, ...)
	__printf(2, 3);
/* A setting is cited once, and not at all if @value is "". */
void finding_cite(struct finding *finding, const char *name, const char *value);
bool finding_cites(const struct finding *finding, const char *name);

/* A party belongs to the finding that it is then given to. */
struct party *party_of_process(const struct process *process, uint64_t ns);
struct party *party_of_thread(const struct process *process,
			      const struct thread *thread, uint64_t ns);
struct party *party_new(enum party_kind kind, uint64_t ns, const char *format,
			...) __printf(3, 4);
/* Makes @party the task @comm. Its @pid is 0 if it stands for several. */
void party_identify(struct party *party, int pid, const char *comm);
struct party *party_copy(const struct party *party);
void party_free(struct party *party);

void finding_victim(struct finding *finding, struct party *victim);
void finding_blame(struct finding *finding, struct party *culprit);
/* Lengthens the chain. @via is "" for the victim, with which it begins. */
void finding_link(struct finding *finding, const char *via, struct party *next);

#endif
