// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <signal.h>
#include <unistd.h>

#include "top/top.h"
#include "util/clock.h"

#define DEFAULT_INTERVAL_NS	(2 * NSEC_PER_SEC)
#define FIRST_INTERVAL_NS	(500 * NSEC_PER_MSEC)
/* With no interval given, updates take at most a tenth of one CPU. */
#define COST_RATIO		10
/* getch() does not return for a signal, so this is how late one is seen. */
#define PATIENCE_NS		(250 * NSEC_PER_MSEC)

static volatile sig_atomic_t stopped;

static void stop(int signal __maybe_unused)
{
	stopped = 1;
}

/* Returns when the next update is due. */
static uint64_t update(struct top *top, uint64_t interval_ns)
{
	uint64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID), cost_ns;

	feed_advance(&top->feed);
	list_update(top);
	cost_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns;
	if (!interval_ns)
		interval_ns = max_u64(DEFAULT_INTERVAL_NS, COST_RATIO * cost_ns);
	if (top->feed.live)
		live_time_calls_past(top->feed.live, interval_ns);
	return clock_ns(CLOCK_MONOTONIC) + interval_ns;
}

void top_run(struct top *top, uint64_t interval_ns)
{
	uint64_t due = clock_ns(CLOCK_MONOTONIC);

	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	signal(SIGHUP, stop);
	signal(SIGQUIT, stop);
	due += top->feed.live ? FIRST_INTERVAL_NS :
	       interval_ns ?: DEFAULT_INTERVAL_NS;
	list_update(top);
	top_draw(top);

	/* A terminal that has hung up is none any more. */
	while (!top->done && !stopped && isatty(STDIN_FILENO)) {
		bool running = !top->paused && !top->feed.ended;
		uint64_t left = sub_u64(due, clock_ns(CLOCK_MONOTONIC));
		int key;

		timeout(min_u64(running ? left : PATIENCE_NS, PATIENCE_NS) /
			NSEC_PER_MSEC + 1);
		key = getch();
		if (key != ERR)
			top_key(top, key);
		else if (running && !left)
			due = update(top, interval_ns);
		else
			continue;
		top_draw(top);
	}
	vec_release(&top->rows);
}
