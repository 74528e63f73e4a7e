// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/held_up.h"
#include "render/bands.h"
#include "render/describe.h"

const char *band_name(int band)
{
	if (band == BAND_HELD_UP)
		return "held up";
	return band == BAND_ASLEEP ? "asleep" : state_names[band];
}

const char *band_mark(const struct bands *bands, int band)
{
	return sampled_mark(bands->sampled && state_may_be_sampled(band));
}

static struct bands split(const struct window *window, const struct ledger *ledger,
			  uint64_t held_up_ns)
{
	uint64_t blocked_ns = ledger->ns[STATE_BLOCKED];
	struct bands bands = { .sampled = ledger_is_sampled(window, ledger) };

	memcpy(bands.ns, ledger->ns, sizeof(ledger->ns));
	bands.ns[BAND_HELD_UP] = min_u64(held_up_ns, blocked_ns);
	bands.ns[BAND_ASLEEP] = blocked_ns - bands.ns[BAND_HELD_UP];
	return bands;
}

struct bands ledger_bands(const struct window *window, const struct ledger *ledger)
{
	return split(window, ledger, ledger->d_ns);
}

static struct bands process_bands(const struct window *window, struct graph *graph,
				  const struct process *process)
{
	const struct ledger *ledger = &process->usage.ledger;

	if (!window->module && !process->kthread)
		return ledger_bands(window, ledger);
	return split(window, ledger, process_held_up_ns(graph, process));
}

struct bands window_bands(const struct window *window)
{
	struct graph *graph = graph_new(window);
	const struct process *process;
	uint64_t held_up_ns = 0;

	vec_for_each(process, &window->processes)
		held_up_ns += process_bands(window, graph, process).ns[BAND_HELD_UP];
	graph_free(graph);
	return split(window, &window->total.ledger, held_up_ns);
}

uint64_t bands_busy_ns(const struct bands *bands)
{
	uint64_t ns = 0;

	for (int band = 0; band < BAND_ASLEEP; band++)
		ns += bands->ns[band];
	return ns;
}

static struct task_bar *bar_new(const struct process *process, const char *name)
{
	struct task_bar *bar = xzalloc(sizeof(*bar) + strlen(name) + 1);

	bar->process = process;
	strcpy(bar->name, name);
	return bar;
}

static int busiest_first(const void *a, const void *b)
{
	const struct task_bar *x = a, *y = b;

	return descending(bands_busy_ns(&x->bands), bands_busy_ns(&y->bands)) ?:
	       descending(y->id, x->id) ?: strcmp(x->name, y->name);
}

struct vec process_bars(const struct window *window)
{
	struct graph *graph = graph_new(window);
	const struct process *process;
	struct vec bars = VEC_INIT;

	vec_for_each(process, &window->processes) {
		struct strbuf name = STRBUF_INIT;
		struct task_bar *bar;

		describe_name(&name, process);
		describe_whose(&name, process);
		bar = bar_new(process, strbuf_text(&name));
		bar->usage = &process->usage;
		bar->id = process->pid;
		bar->bands = process_bands(window, graph, process);
		vec_push(&bars, bar);
		strbuf_release(&name);
	}
	graph_free(graph);
	vec_sort(&bars, busiest_first);
	return bars;
}

struct vec thread_bars(const struct window *window,
		       const struct process *process)
{
	const struct thread *thread;
	struct vec bars = VEC_INIT;

	vec_for_each(thread, &process->threads) {
		struct task_bar *bar = bar_new(process, thread->comm);

		bar->thread = thread;
		bar->usage = &thread->usage;
		bar->id = thread->tid;
		if (process->threads.count == 1) {
			struct graph *graph = graph_new(window);

			bar->usage = &process->usage;
			bar->bands = process_bands(window, graph, process);
			graph_free(graph);
		} else {
			bar->bands = ledger_bands(window, &thread->usage.ledger);
		}
		vec_push(&bars, bar);
	}
	vec_sort(&bars, busiest_first);
	return bars;
}

uint64_t bars_scale_ns(const struct window *window, const struct vec *bars)
{
	uint64_t scale_ns = window->ns ?: 1;
	const struct task_bar *bar;

	vec_for_each(bar, bars)
		scale_ns = max_u64(scale_ns, bands_busy_ns(&bar->bands));
	return scale_ns;
}
