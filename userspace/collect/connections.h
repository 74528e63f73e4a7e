/* SPDX-License-Identifier: GPL-2.0 */
/* The tables "connections" and "flows". They share the search of /proc/PID/fd with "peers". */
#ifndef TASKWHY_COLLECT_CONNECTIONS_H
#define TASKWHY_COLLECT_CONNECTIONS_H

#include "collect/facts.h"
#include "collect/sockets.h"

/* Start with all zeroes, and set @sockets. */
struct connections {
	struct sockets *sockets;
	/* The processes that have waited for a reply, for data or for room over TCP. */
	int clients[MAX_SUBJECTS];
	size_t nr_clients;
	struct map is_client;		/* by pid */
	struct map targets;		/* by a client's pid and the far address */
	struct map streams;		/* likewise, where it waited for data or for room */
	struct map readers;		/* by pid and inode: it has slept on that socket */
	struct map awaited;		/* by inode: the age of a wait for a reply, as text */
	struct map may_hold_lock;	/* by pid: a thread sleeps in a fault or state D */
	struct map by_holder;		/* by pid: the first of its TCP sockets */
};

/* Reads the module's tables. */
void connections_begin(struct connections *connections, const struct snapshot *snapshot);
/* Tells that @pid has a descriptor whose link in /proc reads @link. */
void connections_add_link(struct connections *connections, int pid, const char *link);
/* Adds the tables if there is a client, and releases @connections. */
void connections_end(struct connections *connections, struct snapshot *snapshot);

#endif
