/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules on Java's locks share. */
#ifndef TASKWHY_JAVA_QUEUE_H
#define TASKWHY_JAVA_QUEUE_H

#include "findings/roots/loss.h"

/* Of struct loss: the larger waits of @process that are for its work's sake, and in no futex. */
struct vec java_works(struct inquiry *inquiry, const struct process *process);

#endif
