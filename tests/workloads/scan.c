// SPDX-License-Identifier: GPL-2.0
/*
 * Pull a sparse file through the page cache, which takes memory but no I/O.
 * It is ready after the first WARM MiB. If "paced", it then reads about 20 MiB a second.
 */
#include "workload.h"

#define FILE_SIZE (16384 * MIB)

int main(int argc, char **argv)
{
	long offset, warm;
	char byte;
	int fd;

	usage_unless(argc == 3 || argc == 4, "FILE WARM [paced]");
	warm = atol(argv[2]) * MIB;
	fd = must(open(argv[1], O_RDWR | O_CREAT, 0600), argv[1]);
	must(ftruncate(fd, FILE_SIZE), "ftruncate");
	for (offset = 0; ; offset += PAGE) {
		must(pread(fd, &byte, 1, offset % FILE_SIZE), "pread");
		if (offset == warm)
			ready();
		if (argc == 4 && offset > warm && !(offset % MIB))
			usleep(50000);
	}
}
