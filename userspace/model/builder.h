/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a window is built; private to model/. Each snapshot after the first makes
 * a step, in which these files take their turns:
 *
 * origins.c        finds the cgroups and the ancestors of each record
 * scope.c          decides which records are in the scope
 * identify.c       decides which process each of the module's records belongs to
 * names.c          keeps the names of users, and the titles of processes
 * diff_counters.c  subtracts the tables that drop nothing: states, calls, faults
 * diff_details.c   subtracts the tables whose rows the module merges: culprits,
 *                  waits, samples and targets
 * untimed.c        divides the time of calls that were only sampled
 * whole_paths.c    puts mount points before the paths that lack them
 * stalls.c         gathers single long waits
 * deaths.c         gathers the processes that a signal ended
 * user_stacks.c    adds up the samples of --user-stacks
 * java.c           and what they show of Java's threads and locks
 * timeline.c       adds up the node's CPU time, and keeps points for trends
 * merge_exited.c   merges exited processes and threads, to bound the memory
 * repairs.c        counts what had to be put right on the way
 * collection.c     allows for snapshots that were slow or incomplete
 * notes.c          says at the end what the figures lack
 *
 * The module "folds" the record of a task that has exited: it adds its figures
 * to the record above it and frees it. A thread goes into its process, and a
 * process into the record of its program.
 */
#ifndef TASKWHY_BUILDER_H
#define TASKWHY_BUILDER_H

#include "model/clock.h"
#include "model/collection.h"
#include "model/reading.h"
#include "model/rows.h"
#include "model/window.h"

/* The name of the group of children's time before an exec of unknown program. */
#define BEFORE_EXEC "(before exec)"

/* A process or group of the window, with what only the builder needs. */
struct account {
	struct process process;		/* first, so either points to both */
	struct map threads;		/* by tid */
	struct account *merged;		/* the account that has taken it over */
	struct account *merge_into;	/* the group that already has some of its time */
	/*
	 * The module begins a new process record at each exec, and at a change
	 * of owner or tag. The number of processes is therefore that of the
	 * records, less those that were continued in another. The latter may
	 * wrap below zero for a step; see count_unseen_exec().
	 */
	uint64_t nr_records, nr_continued;
	/* For how long its threads had been waiting for a CPU when the window began. */
	uint64_t queued_before_ns;
	const struct cgroups *cgroups;	/* NULL if not known, or if its members differ */
	uint64_t job_key;		/* groups of different jobs stay apart */
	uint64_t line_key;		/* and so may those of different ancestors */
	bool has_members;		/* of a group: its cgroups and its title are set */
	bool left;			/* its process went on in an account of another part */
};

struct scope_state {
	struct vec cgroups, users;	/* all that were seen */
	struct map cgroups_by_key, users_by_uid;
	struct map cgroups_by_set;	/* as in the table "origins" */
	struct map cgroups_by_sum;	/* as in a partition, under --by cgroup */
	/* By line key: the name of the one program that such children became, or "". */
	struct map heirs;
	struct vec heir_names;
	struct map namesakes;		/* groups that are in a job, once finished */
	bool has_origins;		/* a snapshot had that table */
	bool within_command;		/* the filter narrows a recorded command */
	uint64_t unsure_ns;		/* CPU time that was placed by a guess */
};

struct window_state {
	struct reading *latest;
	/* The first snapshot after a reload, until a second shows that it is of use. */
	struct snapshot *after_reload;
	struct snapshot *last_of_module;	/* its "status"; NULL if all came from /proc */
	char *fallback;			/* why the latest step from /proc was so */
	uint64_t fallback_ns;		/* the length of those steps */
	uint64_t origin_ns;		/* the start, on the latest reading's clock */
	size_t nr_snapshots, nr_steps, nr_reloads;
	int recorder, reader;		/* the pids that took the snapshots */
	struct stack_pool stacks;
	struct scope_state scope;
	struct map tags;		/* of the command's tasks */
	struct map groups;		/* accounts that are not single */
	struct map by_pid;		/* accounts, once finished */
	struct vec early_waits;		/* in progress since before the start */
	struct vec whole_paths;		/* made by whole_paths.c */
	struct ledger ledger;		/* of the scope so far */
	size_t point_stride;
	struct troubles troubles;
	bool timing_denied;		/* calls went untimed though the reporter asked for it */
	uint64_t refused[4];		/* by pool, as in notes.c */

	/* One span of time, measured truly and by the module's clock. */
	uint64_t true_ns, module_ns;
	struct {
		int64_t ns;
		uint64_t after_ns;	/* the time of the snapshot before it */
	} first_step;			/* of the wall clock */
};

/* How much a counter in the table "status" grew. */
static inline uint64_t status_growth(const struct snapshot *earlier,
				     const struct snapshot *later,
				     const char *name)
{
	return sub_u64(snapshot_status_u64(later, name),
		       snapshot_status_u64(earlier, name));
}

/* Sets the origin of each record of @later. @earlier is NULL at the start. */
void origins_find(struct window *window, const struct reading *earlier,
		  struct reading *later);
void origins_release(struct window *window);

/* Takes from @snapshot what was recorded, and by whom. */
void scope_follow(struct window *window, const struct snapshot *snapshot);
/* Sets the origin and the part of each record of @later. */
void scope_judge(struct window *window, const struct reading *earlier,
		 struct reading *later);
bool scope_takes(const struct window *window, struct partition part, const char *comm);
/* For a row of "stalls" or "deaths", whose process may have been folded since. */
bool scope_takes_event(const struct window *window, const struct reading *reading,
		       const struct table *table, size_t row);
void scope_count_unsure(struct window *window, const struct record *record,
			const struct ledger *growth);
void scope_note_absent(struct window *window);
/* Notes what may be misplaced. Fails if the scope is empty. */
int scope_finish(struct window *window, struct error *error);

void names_learn_users(struct window *window, const struct snapshot *snapshot);
void names_learn_titles(const struct reading *reading);
void names_finish(const struct window *window, struct process *process);
void names_release(struct window *window);

struct account *account_new(struct window *window, enum process_kind kind,
			    struct partition part);
void account_free(struct account *account);
/* These three make what they do not find. @like is a member of the group. */
struct account *account_of_group(struct window *window,
				 const struct account *like);
struct account *account_of_rest(struct window *window, const struct account *like);
struct thread *account_thread(struct account *account, int tid);
void thread_free(struct thread *thread);
uint64_t account_group_key(const struct account *like);
uint64_t account_rest_key(const struct account *like);
/* The same for records of one parent, owner and cgroups; 0 unless names are asked for. */
uint64_t account_line_key(const struct window *window, const struct record *record);
void account_set_cgroups(struct account *account, const struct cgroups *cgroups);
/* A group keeps the cgroups and the title that all its members have. */
void account_add_member(struct account *group, const struct cgroups *cgroups,
			const char *title);
bool account_may_merge(const struct window *window,
		       const struct account *account);

/* What one record adds to its account in one step. */
struct growth {
	struct usage usage;
	uint64_t threads, processes, continued;	/* as in the table "tasks" */
};

/* It may take rows out of @growth. */
void account_add_growth(struct window *window, const struct record *record,
			struct growth *growth);

/* Gives each record of @later its account. @earlier is NULL at the start. */
void identify_records(struct window *window, struct reading *earlier,
		      struct reading *later);
/* The same for the first reading after a reload, whose serials begin anew. */
void identify_after_reload(struct window *window, const struct reading *earlier,
			   struct reading *later);
/* Bounds the number of accounts and threads; if @final, groups them for the report. */
void merge_exited(struct window *window, bool final);

void diff_counters(struct window *window, const struct reading *earlier,
		   const struct reading *later);

/* The waits in progress are noted at the start, and added at the end. */
void waits_begin(struct window *window, const struct reading *origin);
void diff_details(struct window *window, const struct reading *earlier,
		  const struct reading *later);
void waits_end(struct window *window, const struct reading *last);
/* Takes out the waits that ended while @last was read, and are in it twice. */
void drop_late_waits(struct window *window, const struct reading *last);
/* Makes the culprits and the waits add up to the ledger. */
void balance_details(struct window *window, struct process *process);

void untimed_add_step(struct window *window, const struct snapshot *earlier,
		      const struct snapshot *later, uint64_t step_ns);
void untimed_finish(struct process *process);
void untimed_note(struct window *window);

void complete_paths(struct window *window, struct usage *usage);
void complete_stalls_paths(struct window *window);

void stalls_add_ended(struct window *window, const struct reading *earlier,
		      const struct reading *later);
/* Takes the scale of the module's clock from one more step. */
void stalls_calibrate(struct window *window, const struct reading *earlier,
		      const struct reading *later);
void stalls_finish(struct window *window);
/* The time since 1970 at which the module's clock showed @ns. */
uint64_t time_of_day(const struct window *window, const struct reading *reading,
		     uint64_t ns);

void deaths_add(struct window *window, const struct reading *earlier,
		const struct reading *later);
void deaths_release(struct window *window);

void user_stacks_add(struct window *window, const struct reading *earlier,
		     const struct reading *later);
void user_stacks_note(struct window *window);
void user_stacks_release(struct window *window);

void timeline_add(struct window *window, const struct snapshot *earlier,
		  const struct snapshot *later);
void timeline_release(struct window *window);

/* Counts one repair, which moved or removed @ns. */
void repair_add(struct window *window, enum repair_kind kind, uint64_t ns);
/* The same for a repair of @process's times; nothing if @ns is 0. */
void repair_time(struct window *window, struct process *process,
		 enum repair_kind kind, uint64_t ns);
void repairs_count_status(struct window *window, const struct snapshot *earlier,
			  const struct snapshot *later);
void repairs_count_wall_clock(struct window *window,
			      const struct snapshot *earlier,
			      const struct snapshot *later);
void repairs_note(struct window *window);

#define note(window, ...) vec_push(&(window)->notes, xasprintf(__VA_ARGS__))

void notes_count_refusals(struct window *window, const struct snapshot *earlier,
			  const struct snapshot *later);
void notes_finish(struct window *window);
void note_neighbours(struct window *window);

#endif
