// SPDX-License-Identifier: GPL-2.0
/*
 * The table "peers": which processes have the other end of what tasks waited
 * for, be it a socket on this node, a pipe or a locked file.
 *
 * Only /proc/PID/fd tells. Its links are read but never followed, and only when
 * some task was held up.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/connections.h"
#include "util/text.h"

/* Listeners and pipes are among a process's first descriptors. */
#define MAX_DESCRIPTORS	1024
#define MAX_HOLDERS	16
#define MAX_OBJECTS	1024
#define MAX_UDP_SOCKETS	256

/* Something that a task waited for. */
struct object {
	const char *kind, *target;	/* as in the module's tables */
	uint64_t inode;			/* of a pipe or file */
	const struct local_socket *socket;
	unsigned int nr_holders;
	int last_pid;
	struct object *next;		/* another address of the same socket */
};

struct search {
	struct sockets sockets;
	struct connections connections;
	struct vec objects;
	struct map by_name;		/* by kind, target and inode */
	struct map by_link;		/* by the text of its link in /proc */
	bool held_up;
	struct table *table;
};

/* The text of a link to @object's other end, to free; NULL if none is here. */
static char *link_text(struct search *search, struct object *object)
{
	char *target;

	if (streq(object->kind, "pipe") && *object->target != '/')
		return xasprintf("pipe:[%" PRIu64 "]", object->inode);
	target = text_raw(object->target);
	if (object->inode)
		return target;
	object->socket = sockets_find(&search->sockets, object->kind, target);
	free(target);
	if (!object->socket)
		return NULL;
	return xasprintf("socket:[%" PRIu64 "]", object->socket->inode);
}

/* Returns whether its other end may be on this node. */
static bool add_object(struct search *search, const char *kind,
		       const char *target, uint64_t inode)
{
	uint64_t key = hash_u64(hash_text(hash_text(0, kind), target), inode);
	struct object *object = map_get(&search->by_name, key);
	char *link;

	if (object)
		return object->socket || object->inode;
	if (search->by_link.count == MAX_OBJECTS)
		return false;
	object = vec_push(&search->objects, xzalloc(sizeof(*object)));
	map_put(&search->by_name, key, object);
	object->kind = kind;
	object->target = target;
	object->inode = inode;
	link = link_text(search, object);
	if (!link)
		return false;
	object->next = map_get(&search->by_link, hash_text(0, link));
	map_put(&search->by_link, hash_text(0, link), object);
	free(link);
	return true;
}

/*
 * Adds the waits for input, or else the others. A wait for a pipe or lock that
 * has ended has a waker, and needs no search.
 */
static void add_waits(struct search *search, const struct table *table,
		      bool input)
{
	bool in_progress = table && streq(table->name, "waiting");
	int kinds = table_column(table, "target_kind");
	int all_wants = table_column(table, "wants");

	table_for_each(row, table) {
		const char *kind = table_cell(table, row, kinds);
		const char *wants = table_cell(table, row, all_wants);
		bool socket = streq(kind, "tcp") || streq(kind, "udp") ||
			      streq(kind, "unix");

		if (!socket && !(in_progress &&
				 (streq(kind, "pipe") || streq(kind, "file"))))
			continue;
		if (input != (!*wants || streq(wants, "in")) ||
		    table_u64(table, row, "blocked_ns") < LEAST_WAIT_NS ||
		    (streq(kind, "file") && !streq(wants, "lock")))
			continue;
		if (add_object(search, kind, table_text(table, row, "target"),
			       socket ? 0 : table_u64(table, row, "inode")))
			search->held_up = true;
	}
}

/* The table "udp", once the node has dropped a datagram. The search finds their owners. */
static void add_drops(struct search *search, struct snapshot *snapshot)
{
	const struct udp_socket *udp;
	struct table *table;

	if (!table_value_u64(snapshot_table(snapshot, "tcp"), "udp_receive_errors"))
		return;
	table = snapshot_add(snapshot, table_new("udp", "inode queue_bytes drops target"));
	vec_for_each(udp, sockets_udp(&search->sockets)) {
		if (udp_i == MAX_UDP_SOCKETS)
			break;
		table_put_u64(table, udp->inode);
		table_put_u64(table, udp->queue_bytes);
		table_put_u64(table, udp->drops);
		table_put(table, udp->address);
		search->held_up |= add_object(search, "udp", udp->address, 0);
	}
}

static void put_peer(struct table *table, const struct object *object, int pid,
		     const char *role)
{
	const struct local_socket *socket = object->socket;

	if (socket)
		role = socket->listening ? "listens" : "connected";
	table_put_safe(table, object->kind);
	table_put_u64(table, object->inode);
	table_put_u64(table, pid);
	table_put(table, role);
	table_put_u64(table, socket ? socket->queue : 0);
	if (socket && socket->backlog_unknown)
		table_put(table, "");
	else
		table_put_u64(table, socket ? socket->backlog : 0);
	table_put_safe(table, object->target);
}

/* The mode of the link itself tells how the descriptor was opened. */
static void add_descriptor(struct search *search, int pid, int folder,
			   const char *name)
{
	struct object *object;
	char link[PATH_MAX];
	struct stat status;
	ssize_t length = readlinkat(folder, name, link, sizeof(link) - 1);

	if (length <= 0)
		return;
	link[length] = '\0';
	connections_add_link(&search->connections, pid, link);
	object = map_get(&search->by_link, hash_text(0, link));
	if (!object || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW))
		return;
	for (; object; object = object->next) {
		if (object->nr_holders == MAX_HOLDERS || object->last_pid == pid)
			continue;
		object->nr_holders++;
		object->last_pid = pid;
		put_peer(search->table, object, pid,
			 status.st_mode & 0400 ? "reads" : "writes");
	}
}

static void search_process(struct search *search, int pid)
{
	struct dirent *entry;
	char path[64];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	folder = opendir(path);
	if (!folder)
		return;
	for (int i = 0; i < MAX_DESCRIPTORS && (entry = readdir(folder)); i++)
		if (*entry->d_name != '.')
			add_descriptor(search, pid, dirfd(folder), entry->d_name);
	closedir(folder);
}

static void search_processes(struct search *search)
{
	DIR *proc = opendir("/proc");
	const struct object *object;
	struct dirent *entry;

	while (proc && (entry = readdir(proc)))
		if (atoi(entry->d_name) > 0)
			search_process(search, atoi(entry->d_name));
	if (proc)
		closedir(proc);

	/* The queue of another user's listener is news even without a pid. */
	vec_for_each(object, &search->objects)
		if (object->socket && !object->nr_holders)
			put_peer(search->table, object, 0, "");
}

/* The backlog matters only if connections wait to be accepted. */
static bool lacks_backlog(const struct search *search)
{
	const struct object *object;

	vec_for_each(object, &search->objects)
		if (object->socket && object->socket->backlog_unknown &&
		    object->socket->queue)
			return true;
	return false;
}

void collect_peers(const struct collection *collection)
{
	struct snapshot *snapshot = collection->snapshot;
	struct search search;

	memset(&search, 0, sizeof(search));
	search.connections.sockets = &search.sockets;
	connections_begin(&search.connections, snapshot);
	add_waits(&search, snapshot_table(snapshot, "waiting"), false);
	add_waits(&search, snapshot_table(snapshot, "waits"), false);
	add_drops(&search, snapshot);
	if (search.held_up) {
		/* These may be the later links of a chain. */
		add_waits(&search, snapshot_table(snapshot, "waiting"), true);
		add_waits(&search, snapshot_table(snapshot, "waits"), true);
		search.table = table_new("peers",
				"kind inode pid role queue backlog target");
		search_processes(&search);
		snapshot_add(snapshot, search.table);
		if (lacks_backlog(&search))
			collection_lacks(collection, "backlog");
	} else {
		/* Their servers are on other nodes. */
		for (size_t i = 0; i < search.connections.nr_clients; i++)
			search_process(&search, search.connections.clients[i]);
	}
	connections_end(&search.connections, snapshot);
	if (search.sockets.tcp_cut_short)
		collection_lacks(collection, "connections");
	sockets_release(&search.sockets);
	vec_free_all(&search.objects);
	map_release(&search.by_name);
	map_release(&search.by_link);
}
