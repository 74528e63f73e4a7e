// SPDX-License-Identifier: GPL-2.0
/*
 * Step 4 for waits: which losses count, which of them are problems, and which
 * are only the symptoms of another finding.
 */
#include <stdlib.h>

#include "findings/roots/clients.h"
#include "findings/roots/fold.h"
#include "findings/roots/transport.h"
#include "findings/words/words.h"

/* A loss, with what is known of its waits and their other end. */
struct traced {
	struct loss *loss;
	struct lengths lengths;
	struct chain chain;
	struct disk_users users;
	struct finding *blames;		/* the finding that it made against their culprit */
};

/* How long the victims lived within the window. */
static uint64_t lifetime_ns(const struct loss *loss)
{
	const struct victim *victim;
	const struct thread *thread;
	uint64_t sum_ns = 0;

	vec_for_each(victim, &loss->victims) {
		const struct process *process = victim->process;
		uint64_t ns = 0;

		vec_for_each(thread, &process->threads)
			ns = max_u64(ns, thread->usage.ledger.wall_ns);
		sum_ns += process->kind == PROCESS_SINGLE && ns ? ns : process->usage.ledger.wall_ns;
	}
	return sum_ns;
}

static bool has_stalled(const struct lengths *lengths)
{
	return max_u64(lengths->typical_ns,
		       lengths->longest ? lengths->longest->wait.blocked_ns : 0) >= STALL_NS;
}

/* In a long recording, a short job is judged by its own life. */
static bool counts(const struct inquiry *inquiry, const struct traced *traced)
{
	const struct loss *loss = traced->loss;
	const struct program *work = work_of(inquiry->graph, loss->process);
	unsigned int percent = loss->row->min_percent ?: LOSS_PERCENT;

	if (inquiry->insist || loss->row->at_any_cost || has_stalled(&traced->lengths))
		return true;
	/* No program expects a store to block, so it may have stopped all its threads for that. */
	if (streq(loss->row->id, "mapped-write") && traced->lengths.typical_ns >= SLOW_DISK_NS &&
	    reaches(loss->ns, traced->lengths.typical_ns >= SLOW_REPLY_NS ? 1 : KNOWN_FLOOR_PERCENT,
		    inquiry->window->ns))
		return true;
	/* Among many busy threads, one that does nothing but wait may be the limit. */
	if (loss->largest->kind != WAIT_LOCK && !work->is_job &&
	    loss->victims.count == 1 && reaches(loss->ns, NEARLY_ALL_PERCENT, inquiry->window->ns) &&
	    traced->lengths.typical_ns >= SLOW_DISK_NS)
		return true;
	if (!reaches(loss->ns, percent, loss->working_ns) ||
	    (work->is_job && !reaches(loss->ns, percent, ledger_busy_ns(&work->ledger) + loss->ns)))
		return false;
	return reaches(loss->ns, FLOOR_PERCENT, inquiry->window->ns) ||
	       (loss->ns >= STALL_NS && reaches(loss->ns, FLOOR_PERCENT, lifetime_ns(loss)));
}

/* Whether the threads that wait there do little else. */
static bool dominates(const struct loss *loss)
{
	const struct victim *victim;
	const struct thread *thread;
	uint64_t wall_ns = 0;

	vec_for_each(victim, &loss->victims) {
		uint64_t before_ns = wall_ns;

		vec_for_each(thread, &victim->process->threads)
			if (reaches(thread->usage.ledger.d_ns * loss->nr_threads, MOSTLY_PERCENT,
				    loss->ns))
				wall_ns += thread->usage.ledger.wall_ns;
		if (wall_ns == before_ns)
			wall_ns += victim->process->usage.ledger.wall_ns;
	}
	return reaches(loss->ns, MOSTLY_PERCENT, wall_ns);
}

/* A server that has no CPU time to spare is no long poll. */
static bool is_saturated(const struct window *window, const struct link *root)
{
	return root && link_is_busy(root) &&
	       reaches(root->activity->busy_ns, NEARLY_ALL_PERCENT, window->ns) &&
	       reaches(root->activity->cpu_ns, MOSTLY_PERCENT, root->activity->busy_ns);
}

/*
 * Any client waits for replies, and a subscriber or a long poll waits long by
 * design. So one long wait needs more to speak for it.
 */
static bool is_slow_reply(const struct inquiry *inquiry, const struct traced *traced)
{
	const struct link *root = chain_root(&traced->chain);
	const struct lengths *lengths = &traced->lengths;
	uint64_t mean_ns = traced->loss->ns / (lengths->count ?: 1);

	if (traced->chain.heavy_client && lengths->typical_ns >= CROWDED_REPLY_NS)
		return true;
	if (has_slow_requests(inquiry->graph, traced->loss) ||
	    (is_saturated(inquiry->window, root) && mean_ns >= CROWDED_REPLY_NS))
		return true;
	if (root && !root->relay && !link_is_busy(root))
		return mean_ns >= SLEPT_REPLY_NS || has_stalled(lengths);
	if (mean_ns < SLOW_REPLY_NS && !has_stalled(lengths))
		return false;
	return traced->chain.links[0].peer.process || inquiry->window->scope != SCOPE_NODE ||
	       mean_ns < STALL_NS || (lengths->ended && traced->loss->nr_threads == 1) ||
	       traced->loss->ns > (STUCK_THREADS - 0.5) * inquiry->window->ns ||
	       lengths->nr_waiting >= STUCK_THREADS;
}

/*
 * A program that does nothing but write in bulk goes at the pace of its disk, however
 * fast that is. On a node that is no problem, until another task waits behind it.
 */
static bool is_bulk_writer(const struct inquiry *inquiry, const struct traced *traced)
{
	const struct window *window = inquiry->window;
	const struct process *process = traced->loss->process;
	uint64_t ns = 0, written = process->usage.io.write_bytes;
	const struct wait_row *wait;

	if (window->scope != SCOPE_NODE || process->nr_threads > 1 || traced->users.culprit ||
	    !(traced->loss->row->shows & SHOW_DISK) || traced->lengths.typical_ns >= HUNG_NS ||
	    per_second(window, written) < BULK_BYTES_PER_SECOND)
		return false;
	vec_for_each(wait, &process->usage.waits) {
		const struct call *call = usage_call(&process->usage, wait->call);

		if (call && call_bytes_each(call) >= LARGE_CALL_BYTES &&
		    stack_has(wait->stack, "balance_dirty_pages*"))
			ns += wait->blocked_ns;
	}
	return reaches(ns, MOSTLY_PERCENT, window->ns) &&
	       keeps_disk_full(window, loss_mount(inquiry->graph, traced->loss), written);
}

static bool is_problem(const struct inquiry *inquiry, const struct traced *traced)
{
	const struct loss *loss = traced->loss;
	const struct slice *slice = loss->largest;
	bool stalled = has_stalled(&traced->lengths);

	if (inquiry->insist || loss->row->observation || is_bulk_writer(inquiry, traced))
		return false;
	if (slice->kind == WAIT_KERNEL && loss->row->shows & SHOW_DISK)
		return stalled || traced->lengths.typical_ns >= SLOW_DISK_NS || dominates(loss);
	if (!is_general(loss->row))
		return true;
	switch (slice->kind) {
	case WAIT_REPLY:
		return is_slow_reply(inquiry, traced);
	case WAIT_CONNECT:
		return stalled || traced->chain.count || traced->lengths.typical_ns >= SLOW_REPLY_NS;
	case WAIT_ROOM:
		return stalled || traced->chain.count || !wait_port(slice->wait);
	case WAIT_LOCK:
		return stalled || !wait_on(slice->wait, "futex") ||
		       reaches(loss->ns, MUTEX_PERCENT, inquiry->window->ns) ||
		       (traced->lengths.typical_ns >= CROWDED_REPLY_NS &&
			holders_sleep(inquiry->window, &traced->chain, loss));
	default:
		return true;
	}
}

/* One root is one finding: a loss joins the farthest finding that it leads to. */
static bool join_root(struct inquiry *inquiry, const struct traced *traced, bool problem)
{
	for (size_t i = traced->chain.count; i--;) {
		const struct loss *activity = traced->chain.links[i].activity;
		struct finding *root = activity ? loss_owner(activity) : NULL;

		if (!root || (problem && root->observation))
			continue;
		say_further_victim(inquiry, root, traced->loss, &traced->chain, i);
		loss_join(root, traced->loss);
		return true;
	}
	return false;
}

/* Whether the reads of @heavy keep a queue at the disk for which @light waits. */
static bool crowds_disk(struct inquiry *inquiry, const struct loss *heavy,
			const struct loss *light)
{
	const struct mount *mount = slice_mount(inquiry->graph, light->largest);

	return (heavy->row->shows & (SHOW_DISK | SHOW_HOLDER)) == SHOW_DISK &&
	       (light->row->shows & (SHOW_DISK | SHOW_HOLDER)) == SHOW_DISK &&
	       *mount->point && mount == slice_mount(inquiry->graph, heavy->largest) &&
	       work_of(inquiry->graph, heavy->process) != work_of(inquiry->graph, light->process) &&
	       patterns_match("*read*", heavy->largest->call) &&
	       heavy->ns >= CROWDING_READS * inquiry->window->ns &&
	       loss_waits(heavy) >= CROWDING_FACTOR * loss_waits(light);
}

/* Nothing tells which of the two matters more, so one finding has both. */
static bool join_heavy_reader(struct inquiry *inquiry, const struct loss *light,
			      const struct vec *all)
{
	const struct traced *traced;

	vec_for_each(traced, all) {
		const struct loss *heavy = traced->loss;
		struct finding *root = heavy->largest->finding;

		if (!root || root->observation || root->process != heavy->process ||
		    !crowds_disk(inquiry, heavy, light))
			continue;
		say_crowded_disk(inquiry, root, heavy, light);
		loss_join(root, light);
		return true;
	}
	return false;
}

/* The lock of a file on a disk is held across I/O, so its threads queue there too. */
bool is_for_disk(struct graph *graph, const struct slice *slice)
{
	if (!slice->wait || !(slice->row->shows & (SHOW_DISK | SHOW_HOLDER)))
		return false;
	return slice->row->shows & SHOW_DISK ||
	       disk_find(graph->window, slice_mount(graph, slice)->dev) != TABLE_NO_ROW;
}

/*
 * A lock's holder, a lack of memory, or a cause that a row knows well comes first.
 * But a store to a mapped file waits long only behind someone's writing.
 */
static struct disk_users find_disk_users(struct inquiry *inquiry, const struct traced *traced)
{
	const struct link *root = chain_root(&traced->chain);
	const struct loss *loss = traced->loss;
	const struct mechanism *row = loss->row;

	if (!(row->shows & SHOW_DISK) || row->shows & (SHOW_HOLDER | SHOW_MEMORY) ||
	    (row->rank == RANK_STRONG && row->wait != WAIT_FAULT) ||
	    (root && !root->peer.process->kthread))
		return (struct disk_users){ .culprit = NULL };
	return disk_users_of(inquiry->graph, loss->process, loss_mount(inquiry->graph, loss),
			     loss->ns);
}

/* The waits of a disk's heavy user are of its own making, so it is no victim. */
static void blame_disk_user(struct inquiry *inquiry, struct finding *finding,
			    const struct traced *traced)
{
	const struct disk_share *user = traced->users.rivals;
	const struct process *process;
	uint64_t ns = 0;

	say_disk_culprit(inquiry, finding, &traced->users);
	if (traced->loss->row->rank == RANK_STRONG)
		say_row_advice(inquiry, finding, traced->loss);
	vec_for_each(process, &user->program->processes)
		ns += take_symptoms(inquiry, finding, process, is_for_disk);
	if (ns >= FLOOR_NS)
		finding_evidence(finding, "%s itself waited %s for its I/O", user->process->comm,
				 human_ns(ns));
	fold_io_work(inquiry, finding, user->program);
}

/* All who wait behind one user of one disk make one finding. */
static bool join_disk_user(const struct vec *all, const struct traced *traced)
{
	const struct traced *other;

	vec_for_each(other, all) {
		if (other == traced || !traced->users.culprit)
			break;
		if (!other->blames || other->users.culprit != traced->users.culprit ||
		    !streq(other->users.disk, traced->users.disk))
			continue;
		if (traced->loss->process->kthread)
			return true;
		finding_evidence(other->blames, "%s also waited %s for that disk",
				 traced->loss->label, human_ns(traced->loss->ns));
		loss_join(other->blames, traced->loss);
		return true;
	}
	return false;
}

/* A client that keeps a server busy is no victim of it, though it waits there too. */
static bool is_heavy_client(struct inquiry *inquiry, const struct traced *traced,
			    const struct vec *all)
{
	const struct link *root = chain_root(&traced->chain);
	const struct traced *other;

	if (!root || !link_is_busy(root) || traced->chain.count > 1)
		return false;
	vec_for_each(other, all) {
		const struct client *heavy = other->chain.heavy_client;

		if (heavy && heavy->process && is_problem(inquiry, other) &&
		    chain_root(&other->chain)->peer.process == root->peer.process &&
		    program_of(inquiry->graph, heavy->process) ==
		    program_of(inquiry->graph, traced->loss->process))
			return true;
	}
	return false;
}

/* Whether the loss can make a finding against the disk's heavy user. */
static bool accuses(const struct traced *traced)
{
	return traced->users.culprit && !traced->loss->process->kthread;
}

/* Whether the chain of @front leads through the waits of @middle. */
static bool leads_through(const struct traced *front, const struct traced *middle)
{
	const struct loss *loss = middle->loss;

	for (size_t i = 1; i <= front->chain.count; i++) {
		const struct slice *from = front->chain.links[i].from;

		if (from && from->wait && streq(from->process->comm, loss->process->comm) &&
		    from->kind == loss->largest->kind &&
		    streq(from->wait->target, loss->largest->wait->target))
			return true;
	}
	return false;
}

/* A proxy only passes a wait on. The victim is whoever stands at the start of the chain. */
static struct traced *front_of(struct inquiry *inquiry, struct traced *middle, const struct vec *all)
{
	enum wait_kind kind = middle->loss->largest->kind;
	struct traced *traced, *front = middle;

	if (!is_general(middle->loss->row) || (kind != WAIT_REPLY && kind != WAIT_ROOM))
		return middle;
	vec_for_each(traced, all)
		if (traced->chain.count > front->chain.count && !loss_owner(traced->loss) &&
		    !streq(traced->loss->process->comm, middle->loss->process->comm) &&
		    leads_through(traced, middle) && is_problem(inquiry, traced))
			front = traced;
	return front;
}

static void join_middles(struct finding *finding, const struct traced *front, const struct vec *all)
{
	const struct traced *traced;

	vec_for_each(traced, all)
		if (!loss_owner(traced->loss) && leads_through(front, traced))
			loss_join(finding, traced->loss);
}

/* A wait for a disk that is brief by itself stops others if it keeps a lock from them. */
static bool locks_out_others(const struct inquiry *inquiry, const struct traced *holder,
			     const struct vec *all)
{
	const struct traced *traced;

	if (inquiry->insist || holder->loss->row->observation || !(holder->loss->row->shows & SHOW_DISK))
		return false;
	vec_for_each(traced, all) {
		const struct loss *activity = traced->chain.count ? traced->chain.links[0].activity : NULL;

		if (activity && traced->loss->row->shows & SHOW_HOLDER &&
		    reaches(traced->loss->ns, OBSERVED_PERCENT, inquiry->window->ns) &&
		    activity->largest == holder->loss->largest)
			return true;
	}
	return false;
}

static void conclude(struct inquiry *inquiry, struct traced *traced, const struct vec *all)
{
	const struct loss *loss = traced->loss;
	bool problem = is_problem(inquiry, traced) || locks_out_others(inquiry, traced, all);
	struct finding *finding;

	if (join_root(inquiry, traced, problem) || (problem && join_heavy_reader(inquiry, loss, all)))
		return;
	if (!problem && !inquiry->insist && !loss->row->at_any_cost &&
	    !(reaches(loss->ns, OBSERVED_PERCENT, inquiry->window->ns) &&
	      reaches(loss->ns, OBSERVED_PERCENT, loss->working_ns)))
		return;
	if (problem) {
		traced = front_of(inquiry, traced, all);
		loss = traced->loss;
	}
	finding = loss_finding(inquiry, loss->row->id, loss);
	finding->observation = !problem;
	if (problem)
		join_middles(finding, traced, all);
	if (streq(loss->row->id, "nfs"))
		say_nfs_loss(inquiry, finding, loss, &traced->lengths);
	else
		say_wait_loss(inquiry, finding, loss, &traced->chain);
	if (problem && accuses(traced)) {
		blame_disk_user(inquiry, finding, traced);
		traced->blames = finding;
	} else if (problem && !say_busy_servant(inquiry, finding, loss) &&
		   waited_above_disk(inquiry->graph, loss)) {
		say_above_disk(inquiry->graph, finding, loss);
	}
	if (!traced->users.culprit || traced->blames)
		say_disk_rivals(finding, &traced->users);
}

static uint64_t by_wait_cause(struct graph *graph, const struct slice *slice)
{
	return slice->row->when & ASLEEP ? by_cause_and_work(graph, slice) : 0;
}

/* The shorter its chain, the nearer to a root a loss is. A disk's heavy user is one. */
static int roots_first(const void *a, const void *b)
{
	const struct traced *left = a, *right = b;

	return accuses(right) - accuses(left) ?:
	       descending(right->chain.count, left->chain.count) ?:
	       descending(left->loss->ns, right->loss->ns) ?:
	       left->loss->process->pid - right->loss->process->pid;
}

static bool is_wait(struct graph *graph __maybe_unused, const struct slice *slice)
{
	return slice->wait;
}

void wait_losses(struct inquiry *inquiry)
{
	struct graph *graph = inquiry->graph;
	struct vec losses = losses_by(graph, &inquiry->working, by_wait_cause,
				      floor_ns(inquiry, 0, FLOOR_NS));
	struct vec all = VEC_INIT;
	struct traced *traced;
	struct loss *loss;

	vec_for_each(loss, &losses) {
		/* The report has room for a few, and each chain takes a search. */
		if (all.count == MAX_CHAINS)
			break;
		loss_narrow(graph, loss, is_wait, LOSS_PERCENT / 2);
		if (!loss->ns)
			continue;
		traced = xzalloc(sizeof(*traced));
		traced->loss = loss;
		traced->lengths = lengths_of(loss);
		if (counts(inquiry, traced)) {
			chain_follow(&traced->chain, graph, loss);
			traced->users = find_disk_users(inquiry, traced);
			vec_push(&all, traced);
		} else {
			lengths_release(&traced->lengths);
			free(traced);
		}
	}
	vec_sort(&all, roots_first);
	vec_for_each(traced, &all)
		if (!loss_owner(traced->loss) && !is_heavy_client(inquiry, traced, &all) &&
		    !join_disk_user(&all, traced))
			conclude(inquiry, traced, &all);
	vec_for_each(traced, &all) {
		lengths_release(&traced->lengths);
		chain_release(&traced->chain);
	}
	vec_free_all(&all);
	losses_release(&losses);
}
