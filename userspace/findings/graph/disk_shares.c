// SPDX-License-Identifier: GPL-2.0
/*
 * A request counts for the task that submitted it, with two exceptions. Dirty pages
 * are submitted by a flush thread, the journal, or any task that syncs or is held
 * back; they go to the programs that dirtied more than they submitted. And a
 * journal's requests go to those who waited for its commits.
 */
#include <stdlib.h>

#include "findings/graph/disk_shares.h"

#define JOURNAL_THREADS	"jbd2/* kjournald"
/* Of a write that must follow a flush, device-mapper leaves the write to one of these. */
#define RELAY_THREADS	"kdmflush kworker/* !kworker/u*"
/* These use a disk for ends of their own. */
#define CHORE_THREADS	"md*_resync md*_reshape ext4lazyinit"

struct account {
	struct disk_share share;	/* first, so that it can be freed as one */
	struct disk_load for_others;	/* writes beyond what it had dirtied */
	uint64_t left_bytes;		/* dirtied for this disk, and not submitted */
	bool unsure;			/* those may have been for another */
};

/* @op may be NULL, for all. A discard has a size, but moves nothing. */
static struct disk_load submitted(const struct process *process, const char *dev, const char *op)
{
	const struct disk_requests *requests;
	struct disk_load load = { 0, 0 };

	vec_for_each(requests, &process->usage.requests) {
		if (!streq(requests->dev, dev) || (op && !streq(requests->op, op)))
			continue;
		load.requests += requests->count;
		load.bytes += streq(requests->op, "discard") ? 0 : requests->bytes;
	}
	return load;
}

/* Not their sum, since a write through a volume counts at each layer. */
static uint64_t most_written(const struct process *process)
{
	const struct disk_requests *requests;
	uint64_t bytes = 0;

	vec_for_each(requests, &process->usage.requests)
		if (streq(requests->op, "write"))
			bytes = max_u64(bytes, requests->bytes);
	return bytes;
}

static void add_load(struct disk_load *sum, struct disk_load more)
{
	sum->requests += more.requests;
	sum->bytes += more.bytes;
}

static struct disk_load part_of(struct disk_load load, uint64_t part, uint64_t whole)
{
	return (struct disk_load){
		scale_u64(load.requests, part, whole), scale_u64(load.bytes, part, whole)
	};
}

static bool is_journal(const struct process *process)
{
	return process->kthread && patterns_match(JOURNAL_THREADS, process->comm);
}

static bool is_relay(const struct process *process)
{
	return process->kthread && patterns_match(RELAY_THREADS, process->comm);
}

/* What a kernel thread submits is another's, unless it is at a chore. */
static bool works_for_others(const struct process *process)
{
	return process->kthread && !patterns_match(CHORE_THREADS, process->comm);
}

static struct account *open_account(const struct program *program, const char *dev)
{
	struct account *account = xzalloc(sizeof(*account));
	struct disk_share *share = &account->share;
	const struct process *process;
	uint64_t most = 0;

	share->program = program;
	vec_for_each(process, &program->processes) {
		struct disk_load load = submitted(process, dev, NULL);
		uint64_t weight = load_cost(&load) + io_bytes(&process->usage.io);

		io_add(&share->io, &process->usage.io);
		add_load(&share->load, load);
		if (!share->process || weight > most) {
			share->process = process;
			most = weight;
		}
	}
	return account;
}

/* Compare what the program dirtied with what it submitted. */
static void balance_writes(struct account *account, struct graph *graph,
			   const struct disk_traffic *disk, const char *dev)
{
	const struct disk_share *share = &account->share;
	struct disk_load writes = { 0, 0 };
	const struct process *process;
	struct io left = share->io;

	left.read_bytes = 0;
	vec_for_each(process, &share->program->processes) {
		add_load(&writes, submitted(process, dev, "write"));
		left.write_bytes = sub_u64(left.write_bytes, most_written(process));
	}
	if (!share->process->kthread) {
		account->for_others = part_of(writes, sub_u64(writes.bytes, share->io.write_bytes),
					      writes.bytes);
		if (io_bytes(&left))
			account->left_bytes = place_bytes(graph, disk, share->program, &left,
							  &account->unsure);
		return;
	}
	if (works_for_others(share->process))
		account->for_others = writes;
	if (is_journal(share->process) || is_relay(share->process))
		account->for_others.requests = 0;
}

/* Writes that no program's dirty pages explain stay with whoever submitted them. */
static void share_write_back(const struct vec *accounts)
{
	struct disk_load pool = { 0, 0 };
	struct account *account;
	uint64_t claims = 0;

	vec_for_each(account, accounts) {
		add_load(&pool, account->for_others);
		claims += account->left_bytes;
	}
	vec_for_each(account, accounts) {
		struct disk_load given = part_of(account->for_others, min_u64(claims, pool.bytes),
						 pool.bytes);
		struct disk_share *share = &account->share;

		share->load.requests -= given.requests;
		share->load.bytes -= given.bytes;
		share->written_back = part_of(pool, account->left_bytes, max_u64(claims, pool.bytes));
		add_load(&share->load, share->written_back);
	}
}

/* The journal also wakes idle workers, which wait for no commit. */
static uint64_t waits_ended_by(const struct program *program, const struct process *waker)
{
	const struct process *process;
	const struct wait_row *wait;
	uint64_t count = 0;

	vec_for_each(process, &program->processes)
		vec_for_each(wait, &process->usage.waits)
			if (wait->waker_pid == (uint64_t)waker->pid && streq(wait->sleep, "D"))
				count += wait->count;
	return count;
}

static void share_journal(const struct vec *accounts, const struct process *journal,
			  uint64_t requests)
{
	struct account *account;
	uint64_t waits = 0;

	vec_for_each(account, accounts)
		waits += waits_ended_by(account->share.program, journal);
	vec_for_each(account, accounts) {
		struct disk_share *share = &account->share;
		uint64_t part = scale_u64(requests, waits_ended_by(share->program, journal), waits);

		share->journal_requests += part;
		share->load.requests += part;
	}
}

/* Adds what the journals, and device-mapper after a flush, submitted for others. */
static void share_commits(const struct window *window, const struct vec *accounts,
			  const char *dev)
{
	uint64_t flushes = 0, after_flush = 0;
	const struct process *process;
	struct disk_share *share;

	vec_for_each(process, &window->everyone) {
		flushes += submitted(process, dev, "flush").requests;
		if (is_relay(process))
			after_flush += submitted(process, dev, "write").requests;
	}
	after_flush = min_u64(after_flush, flushes);
	vec_for_each(share, accounts) {
		vec_for_each(process, &share->program->processes) {
			uint64_t own = submitted(process, dev, NULL).requests;
			uint64_t more = scale_u64(after_flush,
						  submitted(process, dev, "flush").requests, flushes);

			if (own && process->pid && is_journal(process))
				share_journal(accounts, process, own + more);
			else
				share->load.requests += more;
		}
	}
}

static bool is_inferred(const struct account *account)
{
	const struct disk_share *share = &account->share;
	struct disk_load guess = { share->journal_requests, 0 };

	if (account->unsure)
		add_load(&guess, share->written_back);
	return reaches(load_cost(&guess), MENTION_PERCENT, load_cost(&share->load));
}

static void weigh_requests(struct graph *graph, const struct vec *accounts, size_t row)
{
	const char *dev = disk_text(graph->window, row, "dev");
	struct disk_traffic disk = disk_traffic_of(graph, row, "write_bytes");
	struct account *account;

	vec_for_each(account, accounts)
		balance_writes(account, graph, &disk, dev);
	share_write_back(accounts);
	share_commits(graph->window, accounts, dev);
	vec_for_each(account, accounts)
		account->share.inferred = is_inferred(account);
}

static void weigh_bytes(struct graph *graph, const struct vec *accounts, size_t row)
{
	struct disk_traffic disk = disk_traffic_of(graph, row, "bytes");
	struct disk_share *share;

	vec_for_each(share, accounts)
		if (io_bytes(&share->io))
			share->load.bytes = place_bytes(graph, &disk, share->program, &share->io,
							&share->inferred);
}

static int largest_first(const void *a, const void *b)
{
	const struct disk_share *left = a, *right = b;

	return descending(load_cost(&left->load), load_cost(&right->load)) ?:
	       left->process->pid - right->process->pid;
}

/*
 * Raises @all to the kernel's count. That is taken as a request ends, so it has those
 * of a queue that was there at the start; they are taken to be like the @heaviest user's.
 * At most half is left out: beyond that, it is the old queue that tasks waited behind.
 * Returns the length of that queue, or 0 if it made no difference.
 */
static uint64_t add_unknown(struct disk_load *all, const struct window *window, size_t row,
			    const struct disk_share *heaviest)
{
	uint64_t requests = disk_growth(window, row, "requests"), bytes = disk_growth(window, row, "bytes");
	uint64_t old = disk_drained(window, row);
	uint64_t old_bytes = heaviest ? scale_u64(heaviest->load.bytes, old, heaviest->load.requests) : 0;

	all->bytes = max_u64(all->bytes, bytes - min_u64(old_bytes, bytes / 2));
	if (has_requests(window))
		all->requests = max_u64(all->requests, requests - min_u64(old, requests / 2));
	return reaches(sub_u64(bytes, all->bytes), 1, bytes) ||
	       (has_requests(window) && reaches(sub_u64(requests, all->requests), 1, requests)) ? old : 0;
}

struct vec disk_shares(struct graph *graph, size_t row, struct disk_load *all,
		       uint64_t *drained)
{
	const struct window *window = graph->window;
	struct vec accounts = VEC_INIT, shares = VEC_INIT;
	const struct program *program;
	struct disk_share *share;

	vec_for_each(program, &graph->all_programs)
		if (!program->is_job)
			vec_push(&accounts, open_account(program, disk_text(window, row, "dev")));
	if (has_requests(window))
		weigh_requests(graph, &accounts, row);
	else
		weigh_bytes(graph, &accounts, row);

	*all = (struct disk_load){ 0, 0 };
	vec_for_each(share, &accounts) {
		if (works_for_others(share->process) || !load_cost(&share->load)) {
			free(share);
			continue;
		}
		add_load(all, share->load);
		vec_push(&shares, share);
	}
	vec_release(&accounts);
	vec_sort(&shares, largest_first);
	*drained = add_unknown(all, window, row, vec_at(&shares, 0));
	return shares;
}
