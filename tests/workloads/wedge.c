// SPDX-License-Identifier: GPL-2.0
/*
 * wedge [ARGUMENT]...: map the file that $WEDGE names, or with none just sleep.
 * Once its file system is frozen, SIGUSR1 makes one thread fault on the file and
 * another unmap it, so that nobody gets the process's mmap_sem until the thaw.
 */
#include "workload.h"

#include <signal.h>

static char *page;

static void *write_to_page(void *unused)
{
	*page = 1;
	return NULL;
}

int main(void)
{
	const char *path = getenv("WEDGE");
	sigset_t go;
	int fd;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	if (!path) {
		ready();
		return wait_to_be_killed();
	}
	fd = must(open(path, O_RDWR | O_CREAT, 0600), path);
	must(ftruncate(fd, PAGE), path);
	page = (char *)must((long)mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 0), "mmap");
	ready();
	sigwaitinfo(&go, NULL);
	start_threads(1, write_to_page);
	usleep(100000);
	munmap(page, PAGE);
	return wait_to_be_killed();
}
