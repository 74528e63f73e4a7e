// SPDX-License-Identifier: GPL-2.0
/*
 * The table "udp_port": the UDP port that most sockets share, and who holds those.
 * The list of sockets is costly when it is long, so it is read only if the module's
 * samples show time in the kernel's search for a datagram's socket.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/facts.h"

#define LEAST_SEARCH_NS	(50 * NSEC_PER_MSEC)
#define LEAST_SOCKETS	32
/* Descriptors that are looked at: of one process, and of all. */
#define PROBES_EACH	256
#define MAX_PROBES	4096

struct tally {
	struct map counts;		/* by port */
	struct map ports;		/* by inode */
	uintptr_t port, count;		/* of the port with most */
};

static bool was_searched(const struct table *samples)
{
	int functions = table_column(samples, "function");
	uint64_t ns = 0;

	table_for_each(row, samples) {
		const char *function = table_cell(samples, row, functions);

		if (strstr(function, "udp4_lib_lookup") || strstr(function, "udp6_lib_lookup") ||
		    starts_with(function, "compute_score"))
			ns += table_u64(samples, row, "cpu_ns");
	}
	return ns >= LEAST_SEARCH_NS;
}

static void count_socket(void *context, const char *line)
{
	struct tally *tally = context;
	unsigned int port;
	uintptr_t count;
	uint64_t inode;

	if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s %*s %*s %*s %*s %*s %*s %" SCNu64,
		   &port, &inode) != 2)
		return;
	count = (uintptr_t)map_get(&tally->counts, port) + 1;
	map_put(&tally->counts, port, (void *)count);
	map_put(&tally->ports, inode, (void *)(uintptr_t)port);
	if (count > tally->count) {
		tally->count = count;
		tally->port = port;
	}
}

/* The room in the process's table of descriptors, or 0. */
static uint64_t descriptor_slots(int pid)
{
	struct strbuf text = STRBUF_INIT;
	const char *line;
	uint64_t slots;

	read_file(&text, "/proc/%d/status", pid);
	line = strstr(strbuf_text(&text), "\nFDSize:");
	slots = line ? strtoull(line + strlen("\nFDSize:"), NULL, 10) : 0;
	strbuf_release(&text);
	return slots;
}

static bool is_on_port(const struct tally *tally, int pid, uint64_t fd)
{
	char path[64], link[64] = "";
	uint64_t inode;

	snprintf(path, sizeof(path), "/proc/%d/fd/%" PRIu64, pid, fd);
	return readlink(path, link, sizeof(link) - 1) > 0 &&
	       sscanf(link, "socket:[%" SCNu64 "]", &inode) == 1 &&
	       (uintptr_t)map_get(&tally->ports, inode) == tally->port;
}

/* Who has most of the port's sockets, judged by evenly spread descriptors; or 0. */
static int find_holder(const struct collection *collection, const struct tally *tally)
{
	uint64_t most = tally->count / 4, probes = 0;
	int holder = 0;

	for (size_t i = 0; i < collection->nr_pids && probes < MAX_PROBES; i++) {
		uint64_t slots = descriptor_slots(collection->pids[i]), held = 0;
		/* An odd stride does not fall in step with descriptors that come in pairs. */
		uint64_t stride = slots / PROBES_EACH | 1;

		for (uint64_t fd = 0; slots > most && fd < slots; fd += stride, probes++)
			held += is_on_port(tally, collection->pids[i], fd) ? stride : 0;
		if (held > most) {
			most = held;
			holder = collection->pids[i];
		}
	}
	return holder;
}

void collect_udp_port(const struct collection *collection)
{
	struct tally tally = { .count = 0 };
	bool complete;

	if (!was_searched(snapshot_table(collection->snapshot, "samples")))
		return;
	complete = read_list("/proc/net/udp", count_socket, &tally);
	complete &= read_list("/proc/net/udp6", count_socket, &tally);
	if (tally.count >= LEAST_SOCKETS) {
		struct table *table = table_new("udp_port", "port sockets complete pid");

		table_put_u64(table, tally.port);
		table_put_u64(table, tally.count);
		table_put_u64(table, complete);
		table_put_u64(table, find_holder(collection, &tally));
		snapshot_add(collection->snapshot, table);
	}
	map_release(&tally.counts);
	map_release(&tally.ports);
}
