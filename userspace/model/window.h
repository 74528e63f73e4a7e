/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window: what happened between two snapshots. Findings and renderers read
 * nothing else, and change nothing in it.
 *
 * It takes in any number of snapshots in bounded memory: small rows are merged,
 * exited processes gathered into groups, and only some points kept. No time is
 * lost that way. Text is safe text (util/text.h) and never NULL.
 */
#ifndef TASKWHY_WINDOW_H
#define TASKWHY_WINDOW_H

#include "model/deaths.h"
#include "model/filter.h"
#include "model/partition.h"
#include "model/snapshot.h"
#include "model/usage.h"

struct thread {
	int tid;			/* 0: the process's folded threads */
	char *comm;
	bool exited;
	/* At the window's end, as in the table "tasks"; NR_STATES if exited: */
	enum state state;
	char sleep;			/* 'S', 'D', 'T' or 0 */
	int cpu;
	uint64_t age_ns;
	struct usage usage;
};

enum process_kind {
	/*
	 * One pid, through all its execs; it has its latest name. One that went
	 * from one part to another is a process in each.
	 */
	PROCESS_SINGLE,
	/* Exited processes of one owner, name and parent's name. */
	PROCESS_GROUP,
	/* Time that was folded further than that, or that got no record. */
	PROCESS_REST,
};

/* No time is in two of these. */
struct process {
	enum process_kind kind;
	int pid;			/* 0 unless single */
	int ppid;			/* of a group, the latest one's */
	unsigned int uid;
	char *comm, *parent;
	/* These four are "" if they are not known, or if a group's members differ. */
	char *title;			/* "checkpointer", a JVM's main class */
	const char *user;		/* the name of its owner */
	const char *cgroup, *job;	/* the path and the job of model/cgroups.h */
	bool in_session;		/* the job is only a login or the like */
	struct partition part;
	/*
	 * Of processes: 1 if single. Each is counted once, under the name that
	 * it had last, so a group that holds only time before an exec has 0.
	 */
	uint64_t count;
	/* A group also has the time of this many others, up to their exec. */
	uint64_t nr_execed;
	uint64_t repaired_ns;		/* its part of the window's repairs */
	uint64_t nr_threads;		/* that lived within the window */
	bool in_scope;
	bool kthread;
	bool started;			/* within the window */
	bool exited;
	bool self;			/* the taskwhy that took the snapshots */
	struct usage usage;		/* of all its threads */
	struct vec threads;		/* of struct thread, most active first */
	struct vec stalls;		/* its part of the window's stalls */
	struct vec waiting;		/* and of the window's waiting */
};

/*
 * One wait: of 10 ms or more that ended within the window, or of 1 ms or more
 * that was in progress at its end.
 */
struct stall {
	/* Its blocked_ns is the whole length, also before the window. */
	struct wait_row wait;
	uint64_t inside_ns;		/* the part within the window */
	uint64_t start_ns;		/* since 1970 */
	bool early;			/* began before the load, so is longer */
	const char *class;		/* as in "stalls"; "" while in progress */
	int pid, tid;
	int holder_tid;			/* as in "waiting" */
	const char *comm;
	const struct process *process;	/* NULL if it cannot be told */
	bool in_scope;
};

/* From /proc/stat. User includes nice; all is the sum of the others. */
struct cpu_time {
	uint64_t all_ns, user_ns, system_ns, irq_ns, softirq_ns;
	uint64_t idle_ns, iowait_ns, steal_ns;
};

struct cpu {
	int number;
	struct cpu_time time;
};

/* A moment within the window, for trends. */
struct point {
	uint64_t offset_ns;		/* from the window's start */
	struct ledger ledger;		/* of the scope, from the start on */
	struct cpu_time cpu_time;	/* of the node, likewise */
	struct snapshot *facts;		/* see snapshot_facts() */
};

/* What had to be put right in the figures. */
enum repair_kind {
	REPAIR_STATE,		/* a state's time shrank; the largest paid for it */
	REPAIR_COUNTER,		/* a count shrank, and was taken as unchanged */
	REPAIR_CALLS,		/* the calls' times were made to fit the ledger */
	REPAIR_WAITS,		/* likewise the waits' */
	REPAIR_CULPRITS,	/* and the culprits' */
	REPAIR_EARLY_CULPRITS,	/* culprits' time from before the window was taken off */
	REPAIR_LATE_WAIT,	/* a wait was listed both as in progress and as ended */
	REPAIR_UNMATCHED,	/* an earlier row was not found again to subtract */
	REPAIR_NODE_CPU,	/* a time in /proc/stat shrank */
	REPAIR_SMEAR,		/* a thread was read late, and its times scaled */
	REPAIR_TORN_ROW,	/* a row changed while the module copied it */
	REPAIR_CPU_CLOCK,	/* a CPU's clock went back or jumped */
	REPAIR_WALL_CLOCK,	/* the time of day was set */
	NR_REPAIRS
};

extern const char *const repair_names[NR_REPAIRS];

struct repair {
	uint64_t count, ns;
};

enum scope {
	SCOPE_NODE,			/* all that the user may see, but self */
	SCOPE_PID,
	SCOPE_RUN,			/* a command and its descendants */
	SCOPE_CHOSEN,			/* any other choice of the filter */
};

struct window {
	enum scope scope;
	const struct filter *filter;	/* never NULL */
	int pid;			/* of SCOPE_PID, or of the command */
	char *command;			/* of SCOPE_RUN, with its arguments */
	bool ended;			/* the command has, with this status, */
	int status;			/* as wait() gives it */

	uint64_t start_ns;		/* since 1970 */
	uint64_t ns;			/* the length: a command's wall time */
	bool recorded;			/* it was read from files */
	/*
	 * The words, each after a space, that make another report read this part of the
	 * recording; or "". Whoever sets it frees it.
	 */
	const char *source;
	char *host, *kernel;
	unsigned int nr_cpus;

	/*
	 * What was measured. Without the module there are few lists. It is
	 * enough that it was loaded for a part of the window.
	 */
	bool module, has_syscalls, has_faults, has_samples;
	/* With syscalls=auto, for how long calls were only sampled. */
	uint64_t untimed_ns;
	bool own_view;			/* other users' tasks are not listed */
	/* CPU time of the command's processes that the module hid from the user. */
	uint64_t hidden_ns;
	/* Of text: what the figures lack, and how to get it. */
	struct vec notes;
	struct repair repairs[NR_REPAIRS];	/* in scope or not */

	struct cpu_time cpu_time;	/* of the whole node */
	struct vec cpus;		/* of struct cpu, by number */

	struct usage total;		/* the sum of processes */
	struct vec processes;		/* those in scope, most active first */
	struct vec everyone;		/* the same, and those out of scope */

	/* Of struct stall, the longest first, in scope or not: */
	struct vec stalls;		/* ended; the longest few thousand */
	struct vec waiting;		/* in progress, one for each thread */

	struct vec deaths;		/* of struct death, the latest first */

	/*
	 * Of struct point, in order: the first snapshot, the last, and up to 62
	 * between. Facts about a process are only in those that it lived to see.
	 */
	struct vec points;
	struct snapshot *first, *last;	/* with all their tables */
	/* Tables from files that the user named, such as a thread dump. */
	struct snapshot *given;
	/* Of a long recording, for the renderers; else NULL. Whoever sets it frees it. */
	const struct history *history;

	struct user_stacks *user_stacks;	/* NULL unless they were taken */
	struct java_facts *java;		/* NULL unless they were, of a JVM */

	struct window_state *state;	/* private to model/ */
};

/*
 * Building: window_new(), window_add() for each snapshot in order, then
 * window_finish(). The @filter may be NULL, and must outlast the window.
 * Snapshots remain the caller's to put. The window of a single snapshot runs
 * from the module's load. Both return 0, or -1 with @error set.
 */
struct window *window_new(const struct filter *filter);
int window_add(struct window *window, struct snapshot *snapshot,
	       struct error *error);
int window_finish(struct window *window, struct error *error);
void window_free(struct window *window);
/* Fails as window_add() would, if @snapshot cannot follow @previous, which may be NULL. */
int window_check_snapshot(const struct snapshot *previous, const struct snapshot *snapshot,
			  struct error *error);

/*
 * The process, in scope or not, of a culprit's or waker's @serial, or failing
 * that the latest with @pid. Either may be 0. NULL if there is none.
 */
const struct process *window_process(const struct window *window,
				     uint64_t serial, int pid);

/* The part of the window in which calls were counted, if it has them at all. */
static inline uint64_t window_timed_ns(const struct window *window)
{
	return sub_u64(window->ns, window->untimed_ns);
}

/* Whether every call was counted, so that a count or the lack of one tells of all the window. */
static inline bool window_counts_calls(const struct window *window)
{
	return window->has_syscalls && !window->untimed_ns;
}

/* Whether it is samples that divide @ledger's time between user mode and calls. */
static inline bool ledger_is_sampled(const struct window *window, const struct ledger *ledger)
{
	return window->untimed_ns && window->has_samples &&
	       (ledger->ns[STATE_USER] || ledger->ns[STATE_SYSCALL]);
}

/* The process of a culprit; for one that has exited, the group of its name in its job. */
const struct process *window_culprit(const struct window *window,
				     const struct culprit *culprit);

/* NULL if @process has no such thread, or @tid is 0. */
const struct thread *process_thread(const struct process *process, uint64_t tid);

/*
 * Stalls that overlap in time make one episode: a SIGSTOP of six threads is six
 * stalls of 20 s, and one episode of 20 s. Only time within the window counts.
 */
struct episodes {
	uint64_t count, ns;
};

struct episodes stalls_episodes(const struct vec *stalls);

/* The table of facts @name at the latest point where it has rows, or NULL. */
const struct table *window_facts(const struct window *window, const char *name);
/* The same, at the latest point where it has a row of the process @pid. */
const struct table *window_facts_of(const struct window *window,
				    const char *name, int pid);
/* How much a counter in a table of "name value" grew from first to last. */
uint64_t window_growth(const struct window *window, const char *table,
		       const char *name);

/* "" if it is not known. */
const char *window_user_name(const struct window *window, uint64_t uid);
/* "alice (uid 1000)", or with no name "uid 1000". It lasts like human_ns()'s text. */
#define USER_LABEL_SIZE 256
#define user_label(window, uid) format_user((char [USER_LABEL_SIZE]) { 0 }, window, uid)
char *format_user(char *buffer, const struct window *window, uint64_t uid);

/* The job that sets it apart from other processes of its name; or "". */
static inline const char *process_job(const struct process *process)
{
	return process->in_session ? "" : process->job;
}

/* The title, less the package of a Java class. */
const char *process_short_title(const struct process *process);
/* Adds to a list its user and its job, as far as they say more than its name. */
void process_whose(struct strbuf *out, const struct process *process);
/* Appends " [TaskRunner, alice, Slurm job 7]", or nothing. */
void process_details(struct strbuf *out, const struct process *process);

/* "java (4121) [DataNode, hdfs]", "2,113 cc1 processes". It lasts like human_ns()'s text. */
#define PROCESS_LABEL_SIZE 384
#define process_label(process) \
	format_process((char [PROCESS_LABEL_SIZE]) { 0 }, process)
char *format_process(char *buffer, const struct process *process);

#endif
