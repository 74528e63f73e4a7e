// SPDX-License-Identifier: GPL-2.0
/* A shared library for subject.c. */

void library_work(void)
{
	static volatile long sink;

	for (int i = 0; i < 100000; i++)
		sink = sink * 101 + 1;
}
