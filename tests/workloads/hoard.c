// SPDX-License-Identifier: GPL-2.0
/*
 * Take memory that counts towards no process's resident size.
 *
 *   hoard tables MIB    page tables, each of which maps the zero page once
 *   hoard slab MIB      messages that nobody receives; kernel.msgmnb must allow that
 */
#include "workload.h"

#include <sys/msg.h>

/* What one page table maps. */
#define TABLE_SPAN	(2 * MIB)

static void fill_tables(long bytes)
{
	long size = bytes / PAGE * TABLE_SPAN, at;
	volatile char *pages = (char *)must((long)mmap(NULL, size, PROT_READ,
						       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), "mmap");

	madvise((void *)pages, size, MADV_NOHUGEPAGE);
	for (at = 0; at < size; at += TABLE_SPAN)
		(void)pages[at];
}

static void fill_slab(long bytes)
{
	/* With the kernel's header, that is an object of one page. */
	static struct { long type; char text[PAGE - 100]; } message = { .type = 1 };
	int queue = must(msgget(IPC_PRIVATE, 0600), "msgget");

	for (; bytes > 0; bytes -= PAGE)
		must(msgsnd(queue, &message, sizeof(message.text), IPC_NOWAIT), "msgsnd");
}

int main(int argc, char **argv)
{
	usage_unless(argc == 3, "tables|slab MIB");
	if (!strcmp(argv[1], "tables"))
		fill_tables(atol(argv[2]) * MIB);
	else
		fill_slab(atol(argv[2]) * MIB);
	ready();
	return wait_to_be_killed();
}
