// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which account each record's time goes to. The module begins a new
 * record at each exec, but to a person that is still one process, so all the
 * records of one pid share an account.
 */
#include <stdlib.h>

#include "model/builder.h"

static void set_text(char **text, const char *value)
{
	if (*text && streq(*text, value))
		return;
	free(*text);
	*text = xstrdup(value);
}

/* The account of a record that stands for many processes. */
static struct account *shared_account(struct window *window,
				      const struct record *record)
{
	struct account like = {
		.process = {
			.ppid = record->ppid,
			.uid = record->uid,
			.comm = (char *)record->comm,
			.parent = (char *)record->parent,
			.part = record->part,
			.in_scope = scope_takes(window, record->part, ""),
			.kthread = strchr(record->flags, 'k'),
		},
	};

	if (record->kind != RECORD_PROGRAM)
		return account_of_rest(window, &like);
	account_set_cgroups(&like, record->origin.cgroups);
	/* Children before their exec are kept from others that have their parent's name. */
	if (streq(record->comm, record->parent))
		like.line_key = account_line_key(window, record);
	return account_of_group(window, &like);
}

/*
 * Whether @record is the same process as @before, which had the same pid. If
 * @before was last seen alive, only the parent tells an exec from a reused pid.
 */
static bool continues(const struct record *record, const struct record *before)
{
	return before->account->process.kind == PROCESS_SINGLE && !before->ended_before &&
	       (before->moved || (before->live && before->ppid == record->ppid));
}

/*
 * Whether the time of both may be in one row. A child that still has its
 * parent's name goes in or out of the scope with the program that it becomes.
 */
static bool may_share(const struct window *window, const struct record *record,
		      const struct record *before)
{
	const struct process *process = &before->account->process;

	return partition_equal(process->part, record->part) &&
	       (process->in_scope == scope_takes(window, record->part, record->comm) ||
		streq(before->comm, before->parent));
}

/*
 * @before was read before its exec. The module's count of that exec will turn
 * up in whatever record @before is folded into, perhaps in another account.
 * Counting it in the reading itself moves it back here.
 */
static void count_unseen_exec(struct record *before)
{
	if (before->moved)
		return;
	before->continued++;
	/* The earlier reading has a successor, and has been added up already. */
	if (before->successor)
		before->account->nr_continued++;
}

static bool is_self(const struct window *window, const struct record *record,
		    bool in_scope)
{
	const struct window_state *state = window->state;

	/* The command is still a copy of taskwhy until it joins the scope. */
	return record->pid == state->recorder || record->pid == state->reader ||
	       (record->ppid == state->recorder && !in_scope &&
		record->pid == window->pid);
}

/* Process records, by pid and by pid and part: the latest of each so far. */
struct latest {
	struct map by_pid, by_part;
};

static uint64_t pid_in_part(int pid, struct partition part)
{
	return hash_u64(partition_key(part), pid);
}

static void identify_process(struct window *window, struct record *record,
			     struct latest *latest, bool starts)
{
	struct record *before = map_get(&latest->by_pid, record->pid);
	struct record *kin = map_get(&latest->by_part, pid_in_part(record->pid, record->part));
	/* A record that is not new has no account if its threads were moved asleep. */
	bool is_new = starts && !record->origin.is_settled;
	bool goes_on = before && continues(record, before);
	struct process *process;

	if (!record->account && goes_on && may_share(window, record, before)) {
		record->account = before->account;
		if (is_new || !starts)
			count_unseen_exec(before);
	} else if (!record->account && kin && kin->live && kin->ppid == record->ppid &&
		   may_share(window, record, kin)) {
		record->account = kin->account;
	}
	if (!record->account) {
		record->account = account_new(window, PROCESS_SINGLE, record->part);
		process = &record->account->process;
		process->pid = record->pid;
		process->ppid = record->ppid;
		process->parent = xstrdup(record->parent);
		process->started = is_new && !strchr(record->flags, 'l');
		if (goes_on && window->scope != SCOPE_RUN) {
			process->started = before->account->process.started;
			before->account->left = true;
		}
		process->self = is_self(window, record, record->part.eligible);
		/* The differences will count only the records that begin later. */
		record->account->nr_records = !is_new;
	}
	map_put(&latest->by_pid, record->pid, record);
	map_put(&latest->by_part, pid_in_part(record->pid, record->part), record);

	process = &record->account->process;
	if (process->kind != PROCESS_SINGLE)
		return;
	/* The title was that of the program before an exec. */
	if (is_new && process->comm && !streq(process->comm, record->comm))
		*process->title = '\0';
	set_text(&process->comm, record->comm);
	process->in_scope = scope_takes(window, process->part, record->comm);
	process->uid = record->uid;
	process->kthread = strchr(record->flags, 'k');
	process->exited &= !record->live;
	account_set_cgroups(record->account,
			    filter_asks_cgroups(window->filter) ? record->origin.cgroups :
								  record->origin.cgroups_now);
}

/* Gives @record's account to its successor, unless that is in another part. */
static void pass_on(const struct window *window, struct record *record)
{
	struct record *next = record->successor;
	struct account *account = record->account;
	bool may_move = account->process.kind == PROCESS_SINGLE &&
			filter_asks_cgroups(window->filter);

	next->ended_before = !record->live;
	/* If its cgroup was not known, that is where it has been all along. */
	if (may_move && !record->origin.cgroups_now)
		account->process.part = next->part;
	if (!may_move || !record->live || partition_equal(account->process.part, next->part)) {
		next->account = account;
	} else {
		record->split = true;
		account->left = true;
	}
}

static void identify_thread(struct record *record)
{
	struct thread *thread;

	record->account = record->into->account;
	if (record->account->process.kind != PROCESS_SINGLE)
		return;
	thread = account_thread(record->account, record->tid);
	if (!thread->exited && !record->live)
		return;
	set_text(&thread->comm, record->comm);
	thread->exited = !record->live;
	thread->state = record->state;
	thread->sleep = record->sleep;
	thread->cpu = record->cpu;
	thread->age_ns = record->age_ns;
}

/* The records of the next reading then mark those that still live. */
static void presume_exited(struct window *window)
{
	struct process *process;
	struct thread *thread;

	vec_for_each(process, &window->everyone) {
		process->exited = true;
		vec_for_each(thread, &process->threads) {
			thread->exited = true;
			thread->state = NR_STATES;
			thread->sleep = 0;
			thread->age_ns = 0;
		}
	}
}

/* A process that lived at one reading, and has been folded by the next. */
static bool exited_and_folded(const struct record *record)
{
	return record->kind == RECORD_PROCESS && record->live &&
	       record_folded(record);
}

/*
 * The last time of a folded process lies in the record of its program. If it is
 * the only process that was folded into that record in this step, all that the
 * record has gained is its own, and it keeps its pid in the report.
 */
static void keep_sole_folded(const struct reading *earlier,
			     const struct reading *later)
{
	uint64_t *known = xzalloc(later->nr_records * sizeof(*known));

	reading_for_each(record, earlier)
		if (record->successor && !exited_and_folded(record))
			known[record->successor - later->records] += record->processes;

	reading_for_each(record, earlier) {
		struct record *successor = record->successor;

		if (exited_and_folded(record) && successor && successor->tag == record->tag &&
		    successor->processes - known[successor - later->records] == 1)
			successor->account = record->account;
	}
	free(known);
}

/*
 * The last time of any other folded process has gone to its program's group, so
 * the rest of its time joins that group too, unless it must stay on its own.
 */
static void group_folded(const struct window *window, struct reading *earlier)
{
	reading_for_each(record, earlier) {
		struct account *account = record->account;

		if (!exited_and_folded(record) ||
		    (record->successor && record->successor->account == account))
			continue;
		if (record->successor && record->successor->kind == RECORD_PROGRAM &&
		    record->successor->account->process.kind == PROCESS_GROUP &&
		    partition_equal(record->successor->part, account->process.part) &&
		    record->successor->account->process.in_scope == account->process.in_scope &&
		    account_may_merge(window, account))
			account->merge_into = record->successor->account;
		else
			record->split = true;
	}
}

/* Whether a folded process has exited for certain: no exec was folded with it. */
static bool made_no_exec(const struct reading *later, const struct record *record)
{
	return later->has_continued && !record->moved && record->successor &&
	       record->successor->continued == record->successor->continued_before;
}

void identify_records(struct window *window, struct reading *earlier,
		      struct reading *later)
{
	struct latest latest = { MAP_INIT, MAP_INIT };

	scope_judge(window, earlier, later);
	presume_exited(window);
	if (earlier) {
		reading_for_each(record, earlier) {
			if (record->kind != RECORD_PROCESS)
				continue;
			if (!record_folded(record))
				pass_on(window, record);
			else if (record->live && !made_no_exec(later, record))
				map_put(&latest.by_pid, record->pid, record);
			if (!record_folded(record) && record->successor->account)
				map_put(&latest.by_part,
					pid_in_part(record->pid, record->successor->part),
					record->successor);
		}
		keep_sole_folded(earlier, later);
	}

	reading_for_each(record, later) {
		if (record->kind == RECORD_PROCESS)
			identify_process(window, record, &latest, earlier);
		else if (record->kind == RECORD_THREAD && record->into)
			identify_thread(record);
		else if (!record->account)
			record->account = shared_account(window, record);
	}
	map_release(&latest.by_pid);
	map_release(&latest.by_part);
	names_learn_titles(later);
	if (earlier)
		group_folded(window, earlier);
}

static uint64_t identity_key(const struct record *record)
{
	return hash_text(hash_u64(hash_u64(0, record->pid), record->uid),
			 record->comm);
}

void identify_after_reload(struct window *window, const struct reading *earlier,
			   struct reading *later)
{
	struct map survivors = MAP_INIT;

	reading_for_each(record, earlier)
		if (record->kind == RECORD_PROCESS && record->live &&
		    record->account->process.kind == PROCESS_SINGLE)
			map_put(&survivors, identity_key(record), record->account);
	reading_for_each(record, later)
		if (record->kind == RECORD_PROCESS && record->live)
			record->account = map_get(&survivors, identity_key(record));
	map_release(&survivors);
	identify_records(window, NULL, later);
}
