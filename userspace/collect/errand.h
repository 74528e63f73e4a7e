/* SPDX-License-Identifier: GPL-2.0 */
/* Work that can block for ever is done by a child, which is given up on at a deadline. */
#ifndef TASKWHY_ERRAND_H
#define TASKWHY_ERRAND_H

#include <sys/types.h>

#include "util/base.h"

/* One for each kind of work, for the life of the program. */
struct errand {
	/* In the child, with no other descriptor open. It writes each message in one piece. */
	void (*work)(void *context, int out);
	/* In the reporter, for each message. */
	void (*take)(void *context, const void *message);
	size_t message_size;		/* at most PIPE_BUF */
	pid_t stuck;			/* a child that was given up on */
};

enum errand_result {
	ERRAND_DONE,
	ERRAND_LATE,			/* the messages so far are good */
	ERRAND_FAILED,			/* no child ran, or it crashed: trust no message */
};

/* Whether an earlier child still hangs. No other is sent after it. */
bool errand_is_stuck(struct errand *errand);
enum errand_result errand_run(struct errand *errand, void *context);

/* For a child: if it hangs, it must keep open neither our output nor the module. */
void close_all_but(int kept);

#endif
