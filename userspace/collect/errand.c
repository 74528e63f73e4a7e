// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/errand.h"
#include "collect/priority.h"
#include "util/clock.h"

#define PATIENCE_MS 2000

void close_all_but(int kept)
{
	DIR *own = opendir("/proc/self/fd");
	struct dirent *entry;

	if (!own)
		return;
	while ((entry = readdir(own))) {
		int fd = atoi(entry->d_name);

		if (fd != kept && fd != dirfd(own))
			close(fd);
	}
	closedir(own);
}

static int64_t now_ms(void)
{
	return clock_ns(CLOCK_MONOTONIC) / NSEC_PER_MSEC;
}

/* Returns whether the child came to its end in time. */
static bool receive(const struct errand *errand, void *context, int fd)
{
	struct pollfd input = { .fd = fd, .events = POLLIN };
	int64_t deadline = now_ms() + PATIENCE_MS, left;
	void *message = xzalloc(errand->message_size);

	while ((left = deadline - now_ms()) > 0) {
		if (poll(&input, 1, left) <= 0)
			continue;
		if (read(fd, message, errand->message_size) != (ssize_t)errand->message_size)
			break;
		errand->take(context, message);
	}
	free(message);
	return left > 0;
}

bool errand_is_stuck(struct errand *errand)
{
	if (errand->stuck && waitpid(errand->stuck, NULL, WNOHANG))
		errand->stuck = 0;
	return errand->stuck;
}

enum errand_result errand_run(struct errand *errand, void *context)
{
	enum errand_result result = ERRAND_FAILED;
	int ends[2], status = 0;
	pid_t child;

	if (errand_is_stuck(errand) || pipe(ends))
		return ERRAND_FAILED;
	child = priority_fork();
	if (!child) {
		close_all_but(ends[1]);
		errand->work(context, ends[1]);
		_exit(0);
	}
	close(ends[1]);
	if (child > 0 && receive(errand, context, ends[0])) {
		waitpid(child, &status, 0);
		result = WIFSIGNALED(status) ? ERRAND_FAILED : ERRAND_DONE;
	} else if (child > 0) {
		kill(child, SIGKILL);
		errand->stuck = child;
		result = ERRAND_LATE;
	}
	close(ends[0]);
	return result;
}
