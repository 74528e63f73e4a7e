// SPDX-License-Identifier: GPL-2.0
/*
 * A wait that has ended has a waker. For one in progress, and for sockets,
 * whose waker is the network's softirq, the tables "peers" and "locks" tell.
 */
#include <stdlib.h>

#include "findings/graph/peers.h"

/* A socket, pipe or file in the table "peers", over all points of the window. */
struct object {
	struct listener listener;
	struct vec openers;		/* the latest point's first */
};

struct opener {
	const struct process *process;
	const char *role;
	size_t age;			/* of the point, back from the last */
};

struct peer_index {
	struct map objects;
	struct vec all;
	/* By the waiter's pid and the inode, or 0 for any: who held the lock. */
	struct map holders, lock_waiters;
	/* Likewise for those who sleep and retry, at the latest point that tells. */
	struct map refusers;
};

static const struct process *by_pid(const struct graph *graph, int pid)
{
	return pid > 0 ? window_process(graph->window, 0, pid) : NULL;
}

/* Of those who share a descriptor, the one that does the work. */
static const struct process *more_active(const struct process *a,
					 const struct process *b)
{
	if (!a || !b)
		return a ?: b;
	return ledger_active_ns(&b->usage.ledger) >
	       ledger_active_ns(&a->usage.ledger) ? b : a;
}

static uint64_t object_key(const char *kind, const char *target, uint64_t inode)
{
	return hash_u64(hash_text(hash_text(0, kind), target), inode);
}

static void index_peer(struct graph *graph, const struct table *peers, size_t row,
		       size_t age)
{
	uint64_t key = object_key(table_text(peers, row, "kind"),
				  table_text(peers, row, "target"),
				  table_u64(peers, row, "inode"));
	struct object *object = map_get(&graph->peers->objects, key);
	struct opener *opener = xzalloc(sizeof(*opener));
	struct listener *listener;

	if (!object)
		object = map_put(&graph->peers->objects, key,
				 vec_push(&graph->peers->all, xzalloc(sizeof(*object))));
	*opener = (struct opener){ by_pid(graph, table_u64(peers, row, "pid")),
				   table_text(peers, row, "role"), age };
	vec_push(&object->openers, opener);
	listener = &object->listener;
	listener->connected |= streq(opener->role, "connected");
	if (!streq(opener->role, "listens"))
		return;
	listener->found = true;
	listener->process = more_active(listener->process, opener->process);
	if (table_u64(peers, row, "queue") <= listener->queue)
		return;
	listener->queue = table_u64(peers, row, "queue");
	listener->backlog = table_u64(peers, row, "backlog");
	/* The kernel takes one connection more than the backlog. */
	listener->full = *table_text(peers, row, "backlog") ?
			 listener->queue > listener->backlog :
			 window_growth(graph->window, "tcp", "listen_overflows") > 0;
}

static void index_locks(struct graph *graph, const struct table *locks)
{
	table_for_each(row, locks) {
		const struct process *holder = by_pid(graph, table_u64(locks, row, "holder"));
		uint64_t pid = table_u64(locks, row, "pid");
		uint64_t key = hash_u64(pid, table_u64(locks, row, "inode"));

		map_put(&graph->peers->lock_waiters, key, locks);
		if (holder && !holder->exited) {
			map_put(&graph->peers->holders, key, holder);
			map_put(&graph->peers->holders, hash_u64(pid, 0), holder);
		}
	}
}

static void index_refusers(struct graph *graph, const struct table *locks)
{
	table_for_each(row, locks) {
		uint64_t key = hash_u64(table_u64(locks, row, "pid"), table_u64(locks, row, "inode"));
		const struct process *holder = by_pid(graph, table_u64(locks, row, "holder"));

		if (holder && !map_get(&graph->peers->refusers, key))
			map_put(&graph->peers->refusers, key, holder);
	}
}

static struct peer_index *index_of(struct graph *graph)
{
	const struct vec *points = &graph->window->points;

	if (graph->peers)
		return graph->peers;
	graph->peers = xzalloc(sizeof(*graph->peers));
	for (size_t age = 0; age < points->count; age++) {
		const struct point *point = points->items[points->count - 1 - age];
		const struct table *peers = snapshot_table(point->facts, "peers");

		table_for_each(row, peers)
			index_peer(graph, peers, row, age);
		index_refusers(graph, snapshot_table(point->facts, "locks"));
	}
	index_locks(graph, snapshot_table(graph->window->last, "locks"));
	return graph->peers;
}

void peers_release(struct graph *graph)
{
	struct object *object;

	if (!graph->peers)
		return;
	vec_for_each(object, &graph->peers->all)
		vec_free_all(&object->openers);
	vec_free_all(&graph->peers->all);
	map_release(&graph->peers->objects);
	map_release(&graph->peers->holders);
	map_release(&graph->peers->lock_waiters);
	map_release(&graph->peers->refusers);
	free(graph->peers);
}

static const struct object *object_of(struct graph *graph, const struct wait_row *wait)
{
	static const struct object unknown;

	return map_get(&index_of(graph)->objects,
		       object_key(wait->target_kind, wait->target,
				  wait_on_socket(wait) ? 0 : wait->inode)) ?: &unknown;
}

struct listener listener_of(struct graph *graph, const struct wait_row *wait)
{
	return object_of(graph, wait)->listener;
}

/*
 * Another process that has the object open in @role. With no role it is a locked
 * file, which the waiter's parent and the other waiters have open as well.
 */
static const struct process *find_opener(struct graph *graph, const struct slice *slice,
					 const char *role)
{
	const struct object *object = object_of(graph, slice->wait);
	const struct opener *opener, *best = NULL;

	vec_for_each(opener, &object->openers) {
		const struct process *process = opener->process;

		if (best && opener->age > best->age)
			break;
		if (!process || process == slice->process || process->self ||
		    (role ? !streq(opener->role, role) :
			    process->pid == slice->process->ppid ||
			    map_get(&graph->peers->lock_waiters,
				    hash_u64(process->pid, slice->wait->inode))))
			continue;
		if (!best || more_active(best->process, process) == process)
			best = opener;
	}
	return best ? best->process : NULL;
}

const struct process *waker_of(const struct graph *graph, const struct wait_row *wait)
{
	if (!streq(wait->waker_kind, "task"))
		return NULL;
	return window_process(graph->window, wait->waker_serial, wait->waker_pid);
}

static uint64_t nr_in_semop(const struct vec *waiting)
{
	const struct stall *stall;
	uint64_t count = 0;

	vec_for_each(stall, waiting)
		count += starts_with(stall->wait.call, "sem");
	return count;
}

/*
 * A wait does not name its semaphore. One that has ended must have been ended by a
 * holder; for one in progress there must be no choice.
 */
const struct process *semaphore_holder(struct graph *graph, const struct slice *slice)
{
	const struct table *last = snapshot_table(graph->window->last, "semaphores");
	const struct process *holder;
	const struct point *point;

	if (!starts_with(slice->wait->call, "sem"))
		return NULL;
	if (slice->wait->in_progress) {
		holder = table_rows(last) == 1 ? by_pid(graph, table_u64(last, 0, "pid")) : NULL;
		if (!holder || holder == slice->process || holder->exited ||
		    table_u64(last, 0, "waiters") < nr_in_semop(&graph->window->waiting))
			return NULL;
		/* The worker that took the last piece of work holds nothing. */
		return streq(holder->comm, slice->process->comm) || nr_in_semop(&holder->waiting) ?
		       NULL : holder;
	}
	holder = waker_of(graph, slice->wait);
	vec_for_each(point, &graph->window->points)
		if (holder && holder != slice->process &&
		    table_find_u64(snapshot_table(point->facts, "semaphores"), "pid",
				   holder->pid) != TABLE_NO_ROW)
			return holder;
	return NULL;
}

/*
 * The kernel names the process that took a lock. After a shell's "flock 9" that
 * one has exited, and the lock lives on in a descriptor that others hold.
 */
const struct process *lock_holder(struct graph *graph, const struct slice *slice)
{
	if (is_retry_sleep(slice->wait))
		return map_get(&index_of(graph)->refusers,
			       hash_u64(slice->process->pid, slice->wait->inode));
	if (!slice->wait->in_progress)
		return waker_of(graph, slice->wait);
	if (starts_with(slice->wait->call, "sem"))
		return semaphore_holder(graph, slice);
	return map_get(&index_of(graph)->holders,
		       hash_u64(slice->process->pid, slice->wait->inode)) ?:
	       find_opener(graph, slice, NULL);
}

/* With several children, it may wait for any of them. */
static const struct process *only_child(const struct graph *graph,
					const struct process *parent)
{
	const struct process *process, *child = NULL;

	vec_for_each(process, &graph->window->everyone) {
		if (!parent->pid || process->ppid != parent->pid || process->exited ||
		    process->self)
			continue;
		if (child)
			return NULL;
		child = process;
	}
	return child;
}

static struct peer socket_peer(struct graph *graph, const struct slice *slice,
			       const struct process *waker)
{
	struct listener listener = listener_of(graph, slice->wait);
	struct peer peer = { PEER_SERVER, waker, NULL, false };

	if (slice->kind == WAIT_ROOM)
		peer.relation = PEER_READER;
	/* Nothing but a full queue makes a unix socket's connect() wait. */
	else if (slice->kind == WAIT_CONNECT && (listener.full || wait_on(slice->wait, "unix")))
		peer.relation = PEER_ACCEPTOR;
	if (!waker || slice->kind == WAIT_CONNECT) {
		peer.process = listener.process ?: find_opener(graph, slice, "connected");
		peer.pooled = listener.process;
	}
	return peer;
}

struct peer peer_of(struct graph *graph, const struct slice *slice)
{
	const struct wait_row *wait = slice->wait;
	const struct process *waker = waker_of(graph, wait);
	struct peer peer = { PEER_WAKER, waker, NULL, false };
	const struct thread *thread;

	if (wait_on_socket(wait)) {
		peer = socket_peer(graph, slice, waker);
	} else if (slice->kind == WAIT_ROOM) {
		peer.relation = PEER_READER;
		peer.process = waker ?: find_opener(graph, slice, "reads");
	} else if (wait_on(wait, "pipe")) {
		peer.relation = PEER_WRITER;
		peer.process = waker ?: find_opener(graph, slice, "writes");
	} else if (slice->kind == WAIT_LOCK) {
		peer.relation = PEER_HOLDER;
		if (!streq(wait->call, "futex"))
			peer.process = lock_holder(graph, slice);
	} else if (slice->kind == WAIT_CHILD) {
		peer.relation = PEER_CHILD;
		peer.process = waker ?: only_child(graph, slice->process);
	} else if ((slice->row->shows & (SHOW_DISK | SHOW_HOLDER)) == SHOW_DISK) {
		/* Any task may happen to finish another's I/O. */
		peer.process = NULL;
	}

	if (!peer.process)
		peer.relation = PEER_NONE;
	else if (peer.process == waker && waker->nr_threads > waker->count)
		vec_for_each(thread, &waker->threads)
			if (thread->tid && (uint64_t)thread->tid == wait->waker_tid)
				peer.thread = thread;
	return peer;
}
