/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger as a bar shows it. Idle sleep would bury all else, so blocked time
 * comes in two bands: held up, when the task wanted to go on, and asleep. The
 * other bands are the ledger's states, under their numbers.
 */
#ifndef TASKWHY_BANDS_H
#define TASKWHY_BANDS_H

#include "model/window.h"

enum { BAND_HELD_UP = STATE_BLOCKED, BAND_ASLEEP, NR_BANDS };

struct bands {
	uint64_t ns[NR_BANDS];
	bool sampled;			/* as ledger_is_sampled() tells */
};

/* A process or a thread, with its bar. */
struct task_bar {
	const struct process *process;
	const struct thread *thread;	/* NULL for the whole process */
	const struct usage *usage;
	int id;				/* pid or tid; 0 if it stands for many */
	struct bands bands;
	char name[];
};

const char *band_name(int band);
/* What stands before the figure of @band. */
const char *band_mark(const struct bands *bands, int band);
/* A ledger alone does not tell why a task slept: only state D is held up. */
struct bands ledger_bands(const struct window *window, const struct ledger *ledger);
/* Of all the processes in scope. */
struct bands window_bands(const struct window *window);
/* All but asleep. */
uint64_t bands_busy_ns(const struct bands *bands);

/* Of struct task_bar, the busiest first; free with vec_free_all(). */
struct vec process_bars(const struct window *window);
struct vec thread_bars(const struct window *window,
		       const struct process *process);
/* What a full bar stands for: the window, or the busiest task if that is more. */
uint64_t bars_scale_ns(const struct window *window, const struct vec *bars);

#endif
