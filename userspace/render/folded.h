/* SPDX-License-Identifier: GPL-2.0 */
/* Folded stacks, as flamegraph.pl and speedscope read them. */
#ifndef TASKWHY_FOLDED_H
#define TASKWHY_FOLDED_H

#include "model/window.h"

enum folded_kind {
	FOLDED_ON_CPU,
	FOLDED_BLOCKED,
	FOLDED_HELD_UP,			/* blocked, less idle sleep */
};

struct folded {
	uint64_t ns;
	char path[];			/* "java;fault;...;compact_zone" */
};

/*
 * Of struct folded, each path once and in order; free with vec_free_all().
 * Below a process's name comes the state, then the user stack if those were taken,
 * the call, and the kernel's frames. The states add up to the ledger: samples only
 * split them.
 */
struct vec folded_stacks(const struct window *window, enum folded_kind kind);

#endif
