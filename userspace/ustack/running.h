/* SPDX-License-Identifier: GPL-2.0 */
/* perf's records: samples of threads on a CPU, and the lives of the processes in scope. */
#ifndef TASKWHY_RUNNING_H
#define TASKWHY_RUNNING_H

#include "ustack/sampler.h"

/* Adds the processes of a request to those that are sampled. */
void running_set_scope(const struct sampler_request *request, const int *pids);
/* Reads the records so far, and tallies the samples. */
void running_drain(void);

#endif
