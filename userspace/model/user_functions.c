// SPDX-License-Identifier: GPL-2.0
#include "model/user_functions.h"

static void add_process(const struct window *window, const struct process *process,
			struct vec *functions, struct map *by_key)
{
	const struct usage *usage = &process->usage;
	struct vec samples = VEC_INIT;
	uint64_t sampled_ns = user_samples_on_cpu(usage, STATE_USER, NULL, &samples);
	const struct user_sample *sample;

	vec_for_each(sample, &samples) {
		uint64_t ns = user_sample_part(sample, sampled_ns, usage->ledger.ns[STATE_USER]);
		const struct user_frame *frame = user_sample_frame(window, sample);
		uint64_t key = hash_text(sample->function, process->comm);
		struct user_function *function = map_get(by_key, key);

		if (!frame || !ns)
			continue;
		if (!function) {
			function = map_put(by_key, key, vec_push(functions, xzalloc(sizeof(*function))));
			function->comm = process->comm;
			function->name = frame->function;
			function->library = frame->library;
		}
		function->count += sample->count;
		function->ns += ns;
		function->spin_ns += streq(sample->state, "spin") ? ns : 0;
	}
	vec_release(&samples);
}

static int by_time(const void *left, const void *right)
{
	const struct user_function *a = left, *b = right;

	return descending(a->ns, b->ns) ?: strcmp(a->name, b->name) ?: strcmp(a->comm, b->comm);
}

struct vec window_user_functions(const struct window *window)
{
	struct vec functions = VEC_INIT;
	const struct process *process;
	struct map by_key = MAP_INIT;

	vec_for_each(process, &window->processes)
		add_process(window, process, &functions, &by_key);
	map_release(&by_key);
	vec_sort(&functions, by_time);
	return functions;
}
