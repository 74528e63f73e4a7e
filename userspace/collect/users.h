/* SPDX-License-Identifier: GPL-2.0 */
/* Users' names. The name service may be dead, so only a child asks it. */
#ifndef TASKWHY_USERS_H
#define TASKWHY_USERS_H

#include "util/base.h"

/* Returns false if there is no such user, or no answer in time. */
bool user_lookup(const char *name, uint64_t *uid);

#endif
