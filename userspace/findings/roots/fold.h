/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One root is one finding. But time on a CPU and in the queue is judged before
 * waits are, so a wait's root may find its symptoms made into findings already.
 */
#ifndef TASKWHY_FOLD_H
#define TASKWHY_FOLD_H

#include "findings/inquiry.h"

/* On a CPU, in a fault that reads from swap or from a file. */
slice_test is_paging_work;
/* Whether so many of its page faults are major that those may well be their cost. */
bool has_major_faults(const struct process *process);

/*
 * @root blames @user for a disk's load. If that I/O is also what @user mostly ran for,
 * @root takes that time, and others' waits for the CPU behind it.
 */
void fold_io_work(struct inquiry *inquiry, struct finding *root, const struct program *user);

#endif
