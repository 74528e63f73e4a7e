/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the sampler from harming the node, whatever a program's files make it or
 * libdw do. It takes SIGPROF, so a call that has begun to move data may return short.
 */
#ifndef TASKWHY_LEASH_H
#define TASKWHY_LEASH_H

#include "util/base.h"

/* The caller exits with this once its own memory has grown by more than @most_bytes. */
#define LEASH_EXIT_STATUS 3

/* It also loses a raised priority if it takes over a quarter of a CPU for long. */
void leash_attach(uint64_t most_bytes);

#endif
