// SPDX-License-Identifier: GPL-2.0
/* Each snapshot has the user stacks since the one before, so a step only adds them. */
#include <errno.h>
#include <stdlib.h>

#include "model/builder.h"
#include "model/target.h"
#include "model/user_stacks.h"
#include "util/units.h"

/* Past this, a new stack keeps only its innermost function; past twice as many, nothing. */
#define MAX_USER_FRAMES 65536
/* Lost samples are always counted, and get a note from this number and share. */
#define LOST_SAMPLES	10
#define LOST_PERCENT	5

/* NULL if it is new, and there are @room frames already. */
static const struct user_frame *frame_of(struct user_stacks *stacks, const struct user_frame *caller,
					 const char *library, const char *function, size_t room)
{
	uint64_t key = hash_text(hash_text(caller ? caller->key : 0, library), function);
	struct user_frame *frame = map_get(&stacks->frames_by_key, key);

	if (frame || stacks->frames.count >= room || (caller && caller->depth == MAX_USER_DEPTH))
		return frame;
	frame = xzalloc(sizeof(*frame) + strlen(function) + strlen(library) + 2);
	frame->key = key;
	frame->caller = caller;
	frame->depth = caller ? caller->depth + 1 : 1;
	frame->library = strcpy(stpcpy(frame->function, function) + 1, library);
	return map_put(&stacks->frames_by_key, key, vec_push(&stacks->frames, frame));
}

static const struct user_frame *without_callers(struct user_stacks *stacks, const char *library,
						const char *function)
{
	const struct user_frame *mark = frame_of(stacks, NULL, "", INCOMPLETE_STACK, SIZE_MAX);

	return frame_of(stacks, mark, library, function, 2 * MAX_USER_FRAMES) ?: mark;
}

static void read_frames(struct user_stacks *stacks, const struct table *table,
			struct map *by_number)
{
	int number = table_column(table, "frame"), caller = table_column(table, "caller");
	int library = table_column(table, "library"), function = table_column(table, "function");

	table_for_each(row, table) {
		struct cells cells = table_cells(table, row);
		const char *name = *cell_text(cells, function) ? cell_text(cells, function) : "?";
		const struct user_frame *frame =
			frame_of(stacks, map_get(by_number, cell_u64(cells, caller)),
				 cell_text(cells, library), name, MAX_USER_FRAMES);

		stacks->nr_crowded += !frame;
		if (cell_u64(cells, number))
			map_put(by_number, cell_u64(cells, number),
				frame ?: without_callers(stacks, cell_text(cells, library), name));
	}
}

/* By pid; and by name for a process that came and went between two readings. */
static void index_accounts(const struct reading *reading, struct map *accounts)
{
	reading_for_each(record, reading) {
		const struct account *known = map_get(accounts, hash_text(0, record->comm));

		if (!record->account)
			continue;
		if (record->kind == RECORD_PROCESS)
			map_put(accounts, record->pid, record->account->merge_into ?: record->account);
		else if (record->kind == RECORD_PROGRAM && !(known && known->process.in_scope))
			map_put(accounts, hash_text(0, record->comm), record->account);
	}
}

/* A server's connections would fill the list, and push the stacks out. */
static void add_sample(struct usage *usage, struct user_sample sample)
{
	const struct row_type *type = &row_types[ROWS_USER_SAMPLES];

	if (usage->user_samples.count >= type->limit)
		sample.target = "";
	row_rekey(type, &sample);
	rows_add(type, &usage->user_samples, &sample);
}

static void read_samples(struct user_stacks *stacks, const struct table *table,
			 const struct map *frames, const struct map *accounts)
{
	int pid = table_column(table, "pid"), tid = table_column(table, "tid");
	int comm = table_column(table, "comm");
	struct row_reader reader;

	row_reader_init(&reader, &row_types[ROWS_USER_SAMPLES], table, NULL);
	table_for_each(i, table) {
		struct account *account = map_get(accounts, table_cell_u64(table, i, pid)) ?:
					  map_get(accounts, hash_text(0, table_cell(table, i, comm)));
		const struct user_frame *frame;
		struct thread *thread;
		union row row;

		row_read_unkeyed(&reader, i, &row);
		frame = map_get(frames, row.user_sample.stack);
		if (!account || !frame)
			continue;
		row.user_sample.stack = frame->key;
		row.user_sample.function = without_callers(stacks, frame->library, frame->function)->key;
		add_sample(&account->process.usage, row.user_sample);
		thread = map_get(&account->threads, table_cell_u64(table, i, tid));
		if (thread)
			add_sample(&thread->usage, row.user_sample);
	}
}

static void read_status(struct user_stacks *stacks, const struct table *status,
			const struct table *failures)
{
	stacks->nr_samples += table_value_u64(status, "samples");
	stacks->nr_incomplete += table_value_u64(status, "incomplete");
	stacks->nr_lost += table_value_u64(status, "lost");
	stacks->nr_failures += table_rows(failures);
	stacks->failed_pid = stacks->failed_pid ?: (int)(table_u64(failures, 0, "pid") & INT32_MAX);
	if (table_value_u64(status, "absent")) {
		stacks->nr_absences++;
		return;
	}
	stacks->hz = table_value_u64(status, "hz");
	stacks->in_kernel = table_value_u64(status, "in_kernel");
	stacks->refusal = table_value_u64(status, "refusal") & INT32_MAX;
	stacks->nr_unattached = table_value_u64(status, "unattached");
	stacks->nr_unreadable = table_value_u64(status, "unreadable");
}

void user_stacks_add(struct window *window, const struct reading *earlier,
		     const struct reading *later)
{
	const struct snapshot *snapshot = later->snapshot;
	const struct table *status = snapshot_table(snapshot, "usersampler");
	struct map frames = MAP_INIT, accounts = MAP_INIT;

	if (!status)
		return;
	if (!window->user_stacks)
		window->user_stacks = xzalloc(sizeof(*window->user_stacks));
	read_status(window->user_stacks, status, snapshot_table(snapshot, "userfailures"));
	read_frames(window->user_stacks, snapshot_table(snapshot, "userframes"), &frames);
	index_accounts(earlier, &accounts);
	index_accounts(later, &accounts);
	read_samples(window->user_stacks, snapshot_table(snapshot, "userstacks"), &frames, &accounts);
	map_release(&frames);
	map_release(&accounts);
}

static void note_timer(struct window *window, const struct user_stacks *stacks)
{
	bool forbidden = stacks->refusal == EACCES || stacks->refusal == EPERM;

	if (!stacks->hz && stacks->refusal)
		note(window, "There are no user stacks of time on a CPU, as the kernel refused perf_event_open (%s). %s",
		     strerror(stacks->refusal), forbidden ?
		     "Run it as root, or have root set kernel.perf_event_paranoid to 1." :
		     "They need RHEL 6.10, or Linux 3.16 or later with perf events.");
	else if (stacks->refusal)
		note(window, "User stacks are not taken on every CPU: %s.", strerror(stacks->refusal));
	if (stacks->hz && !stacks->in_kernel)
		note(window, "Calls have user stacks only where they slept: kernel.perf_event_paranoid is above 1.");
	if (stacks->nr_unattached)
		note(window, "%s threads have no user stacks of their time on a CPU, for lack of rights or of descriptors (ulimit -Hn). Root needs neither.",
		     human_count(stacks->nr_unattached));
}

void user_stacks_note(struct window *window)
{
	const struct user_stacks *stacks = window->user_stacks;

	if (!stacks)
		return;
	note_timer(window, stacks);
	if (stacks->nr_unreadable)
		note(window, "%s threads have no user stacks of their sleep, as the kernel does not let you read their memory (see kernel.yama.ptrace_scope).",
		     human_count(stacks->nr_unreadable));
	if (stacks->nr_lost >= LOST_SAMPLES &&
	    reaches(stacks->nr_lost, LOST_PERCENT, stacks->nr_samples + stacks->nr_lost))
		note(window, "%s of %s samples of user stacks were lost, so the shares of functions may be off.",
		     human_count(stacks->nr_lost), human_count(stacks->nr_samples + stacks->nr_lost));
	if (stacks->nr_failures && stacks->failed_pid)
		note(window, "Reading the memory or files of process %d hung or failed, so user stacks are missing for a part of the window, and it may have none or no names.",
		     stacks->failed_pid);
	if (stacks->nr_absences || (stacks->nr_failures && !stacks->failed_pid))
		note(window, "The process that takes user stacks could not run, so they are missing for a part of the window.");
	if (stacks->nr_crowded)
		note(window, "There were too many different user stacks, so some lack their callers. --from and --to choose a shorter part of a recording.");
}

void user_stacks_release(struct window *window)
{
	if (!window->user_stacks)
		return;
	vec_free_all(&window->user_stacks->frames);
	map_release(&window->user_stacks->frames_by_key);
	free(window->user_stacks);
}

const struct user_frame *user_sample_frame(const struct window *window,
					   const struct user_sample *sample)
{
	return map_get(&window->user_stacks->frames_by_key, sample->stack ?: sample->function);
}

static bool is_on_cpu_in(const struct user_sample *sample, enum state state, const char *call)
{
	if (state == STATE_USER)
		return streq(sample->state, "user") || streq(sample->state, "spin");
	if (state == STATE_FAULT)
		return streq(sample->state, "kernel");
	/* Where calls are not timed, all the system time is in this state. */
	if (state == STATE_KERNEL)
		return streq(sample->state, "syscall") || streq(sample->state, "kernel");
	return state == STATE_SYSCALL && streq(sample->state, "syscall") && streq(sample->call, call);
}

uint64_t user_samples_on_cpu(const struct usage *usage, enum state state, const char *call,
			     struct vec *samples)
{
	const struct user_sample *sample;
	uint64_t ns = 0;

	vec_for_each(sample, &usage->user_samples) {
		if (is_on_cpu_in(sample, state, call)) {
			vec_push(samples, sample);
			ns += sample->ns;
		}
	}
	return ns;
}

/* /proc names a pipe "pipe:[INODE]", and a socket likewise. */
static bool has_same_target(const struct user_sample *sample, const struct wait_row *wait)
{
	const char *inode = strstr(sample->target, ":[");

	if (inode && *sample->target != '/')
		return wait->inode && leading_u64(inode + 2) == wait->inode;
	return *sample->target && streq(sample->target, wait->target);
}

static bool sleeps_at(const struct user_sample *sample, const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->depth; i++)
		if (streq(stack->frames[i], sample->wchan))
			return true;
	return false;
}

enum { OTHER_WAIT, SAME_CALL, SAME_PLACE, SAME_TARGET };

static int likeness(const struct user_sample *sample, const struct wait_row *wait)
{
	bool any_call = !*wait->call || streq(wait->call, "unattributed");

	if (!streq(sample->state, "blocked") ||
	    !(any_call || streq(*sample->call ? sample->call : "page_fault", wait->call)))
		return OTHER_WAIT;
	if (has_same_target(sample, wait))
		return SAME_TARGET;
	/* Every futex wait looks the same but for its address. */
	if (wait_on(wait, "futex") && starts_with(wait->target, "0x") && *sample->target)
		return OTHER_WAIT;
	return sleeps_at(sample, wait->stack) ? SAME_PLACE : SAME_CALL;
}

/* The samples that are most like the wait are taken, and less like ones if those are few. */
uint64_t user_samples_in_wait(const struct usage *usage, const struct wait_row *wait,
			      struct vec *samples)
{
	const struct user_sample *sample;
	uint64_t ns = 0;

	for (int wanted = SAME_TARGET; wanted > OTHER_WAIT && ns <= wait->blocked_ns / 4; wanted--) {
		vec_for_each(sample, &usage->user_samples) {
			if (likeness(sample, wait) == wanted) {
				vec_push(samples, sample);
				ns += sample->ns;
			}
		}
	}
	return ns;
}
