// SPDX-License-Identifier: GPL-2.0
/*
 * revisit MIB [busy]: fill that much memory, then read a page of it each millisecond.
 * If "busy", it computes a little between pages, and does not sleep.
 */
#include "workload.h"

int main(int argc, char **argv)
{
	volatile char *memory;
	long size;

	usage_unless(argc >= 2 && atol(argv[1]) > 0, "MIB [busy]");
	size = atol(argv[1]) * MIB;
	memory = map_memory(size);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	touch_memory(memory, size);
	ready();
	for (;;) {
		(void)memory[random() % size];
		if (argc > 2)
			compute(1000);
		else
			usleep(1000);
	}
}
