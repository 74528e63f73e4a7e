/* SPDX-License-Identifier: GPL-2.0 */
/* The user time of a window's scope, by the function that was running. */
#ifndef TASKWHY_USER_FUNCTIONS_H
#define TASKWHY_USER_FUNCTIONS_H

#include "model/user_stacks.h"

/* Of all the processes of one name. */
struct user_function {
	const char *comm, *name, *library;
	uint64_t count, ns;
	uint64_t spin_ns;		/* the part of @ns in a loop that only waits */
};

/* The largest first, and none without user stacks; free with vec_free_all(). */
struct vec window_user_functions(const struct window *window);

#endif
