// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/label/code.h"

/* Frames from the innermost outwards in which a runtime's way of waiting shows. */
#define WAITING_FRAMES 6

/* A program that is linked statically has the C library's functions among its own. */
#define LIBC_FUNCTIONS \
	"__* _IO_* _start _dl_* _int_malloc _int_free sccp syscall* std::* " \
	"pthread_* sem_*wait sem_post futex_* sleep usleep *nanosleep pause raise " \
	"memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup strlen " \
	"strspn strstr strtod strtol strcspn strncmp strncpy strnlen strrchr strtoul " \
	"malloc calloc realloc free qsort " \
	"read write readv writev pread* pwrite* open open64 openat close *stat fstatat* " \
	"access fsync fdatasync flock fcntl* ioctl poll ppoll select pselect epoll_*wait " \
	"accept accept4 connect send sendto sendmsg recv recvfrom recvmsg wait waitpid wait4 " \
	"fork mmap munmap sched_yield fopen fclose fflush fread fwrite fgets fputs puts " \
	"printf fprintf vfprintf printf_core"
#define LIBC_FILES \
	"libc.* libc-* libpthread.* libpthread-* librt.* librt-* ld-* libstdc++* libgcc_s* [v*"

/* Runtimes whose spin is more than the one short loop that the sampler can tell. */
#define SPINNING_FUNCTIONS \
	"perform_spin_delay gomp_*barrier_wait_end __kmp_wait_* __kmp_*_barrier_release " \
	"opal_progress MPIDI_CH3I_Progress SpinPause ut_delay"
#define INTERPRETER_LOCK_FUNCTIONS \
	"take_gil* PyEval_RestoreThread PyEval_AcquireThread PyEval_AcquireLock gvl_acquire*"
#define LOCK_FUNCTIONS "*pthread_mutex_*lock* *pthread_rwlock_*lock* __lll_lock_wait*"

static void add_stretch(struct code_profile *profile, const struct user_sample *sample, uint64_t ns)
{
	const struct user_frame *frame = user_sample_frame(profile->window, sample);
	struct stretch *stretch;

	if (!frame || !ns)
		return;
	stretch = vec_push(&profile->stretches, xzalloc(sizeof(*stretch)));
	*stretch = (struct stretch) { sample, frame, ns, 0 };
	/* Several rows of waits can be like one sample. */
	if (!map_get(&profile->samples, (uintptr_t)sample))
		stretch->count = sample->count;
	map_put(&profile->samples, (uintptr_t)sample, sample);
	profile->ns += ns;
	profile->count += stretch->count;
}

void code_add_slice(struct code_profile *profile, const struct slice *slice,
		    const struct usage *usage)
{
	const struct user_sample *sample;
	struct vec samples = VEC_INIT;
	uint64_t ns = 0;

	if (slice->wait)
		ns = user_samples_in_wait(usage, slice->wait, &samples);
	else if (slice->when == ON_CPU && streq(slice->call, "user"))
		ns = user_samples_on_cpu(usage, STATE_USER, NULL, &samples);
	else if (slice->when == ON_CPU && streq(slice->call, "page_fault"))
		ns = user_samples_on_cpu(usage, STATE_FAULT, NULL, &samples);
	else if (slice->when == ON_CPU && *slice->call)
		ns = user_samples_on_cpu(usage, STATE_SYSCALL, slice->call, &samples);
	vec_for_each(sample, &samples)
		add_stretch(profile, sample, user_sample_part(sample, ns, slice->ns));
	vec_release(&samples);
}

void code_add_usage(struct code_profile *profile, const struct usage *usage)
{
	const struct user_sample *sample;

	vec_for_each(sample, &usage->user_samples)
		add_stretch(profile, sample, sample->ns);
}

uint64_t code_ns(const struct code_profile *profile, stretch_test *test, const void *context,
		 bool wanted)
{
	const struct stretch *stretch;
	uint64_t ns = 0;

	vec_for_each(stretch, &profile->stretches)
		ns += test(stretch, context) == wanted ? stretch->ns : 0;
	return ns;
}

void code_keep(struct code_profile *profile, stretch_test *test, const void *context, bool wanted)
{
	struct stretch *stretch;
	size_t kept = 0;

	vec_for_each(stretch, &profile->stretches) {
		if (test(stretch, context) == wanted) {
			profile->stretches.items[kept++] = stretch;
			continue;
		}
		profile->ns -= stretch->ns;
		profile->count -= stretch->count;
		free(stretch);
	}
	profile->stretches.count = kept;
}

void code_release(struct code_profile *profile)
{
	vec_free_all(&profile->stretches);
	map_release(&profile->samples);
}

static bool waits_in(const struct user_frame *frame, const char *patterns)
{
	for (int i = 0; frame && i < WAITING_FRAMES; i++, frame = frame->caller)
		if (patterns_match(patterns, frame->function))
			return true;
	return false;
}

static bool is_libc(const struct user_frame *frame)
{
	return patterns_match(*frame->library ? LIBC_FILES : LIBC_FUNCTIONS,
			      *frame->library ? frame->library : frame->function);
}

bool stretch_sleeps(const struct stretch *stretch, const void *context __maybe_unused)
{
	return streq(stretch->sample->state, "blocked");
}

bool stretch_spins(const struct stretch *stretch, const void *context __maybe_unused)
{
	return streq(stretch->sample->state, "spin") ||
	       (streq(stretch->sample->state, "user") && waits_in(stretch->frame, SPINNING_FUNCTIONS));
}

/*
 * A stripped Python has no name for take_gil. Its main loop waits for nothing else
 * on a condition, nor in Python 2 on a lock, without a function of a module between.
 */
bool stretch_awaits_interpreter(const struct stretch *stretch, const void *context __maybe_unused)
{
	const struct user_frame *frame = stretch->frame, *callee = frame;

	if (!stretch_sleeps(stretch, NULL))
		return false;
	if (waits_in(frame, INTERPRETER_LOCK_FUNCTIONS))
		return true;
	for (; frame && is_libc(frame); frame = frame->caller)
		callee = frame;
	if (!frame || !(strstr(callee->function, "pthread_cond_timedwait") ||
			streq(frame->function, "PyThread_acquire_lock")))
		return false;
	return strstr(frame->function, "PyEval_EvalFrame") ||
	       (frame->caller && strstr(frame->caller->function, "PyEval_EvalFrame"));
}

bool stretch_awaits_lock(const struct stretch *stretch, const void *context __maybe_unused)
{
	return stretch_awaits_interpreter(stretch, NULL) ||
	       (stretch_sleeps(stretch, NULL) && waits_in(stretch->frame, LOCK_FUNCTIONS));
}

bool stretch_is_under(const struct stretch *stretch, const void *function)
{
	for (const struct user_frame *frame = stretch->frame; frame; frame = frame->caller)
		if (streq(frame->function, function))
			return true;
	return false;
}

static bool is_mark(const struct user_frame *frame)
{
	return streq(frame->function, INCOMPLETE_STACK);
}

const struct user_frame *own_frame(const struct user_frame *frame)
{
	while (frame && (*frame->library || is_libc(frame) || is_mark(frame)))
		frame = frame->caller;
	return frame;
}

bool only_starts_thread(const struct user_frame *frame)
{
	while (frame && is_libc(frame))
		frame = frame->caller;
	return !frame;
}

/* A program may be a mere main() around its libraries, and then one of those says more. */
static struct place place_of(const struct stretch *stretch)
{
	const struct user_frame *frame = stretch->frame, *own = own_frame(frame);

	if (stretch_sleeps(stretch, NULL) || streq(stretch->sample->state, "syscall")) {
		while (is_libc(frame) && frame->caller && !is_mark(frame->caller))
			frame = frame->caller;
		if (own && !streq(own->function, "main"))
			frame = own;
		else if (is_libc(frame))
			frame = stretch->frame;
	}
	return (struct place) { frame, own == frame ? NULL : own, stretch, 0 };
}

static int by_time(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return descending(a->ns, b->ns) ?: strcmp(a->frame->function, b->frame->function);
}

struct vec code_places(const struct code_profile *profile)
{
	struct map by_name = MAP_INIT;
	const struct stretch *stretch;
	struct vec places = VEC_INIT;

	vec_for_each(stretch, &profile->stretches) {
		struct place own = place_of(stretch), *place;
		uint64_t key = hash_text(hash_text(0, own.frame->function),
					 own.caller ? own.caller->function : "");

		place = map_get(&by_name, key);
		if (!place) {
			place = map_put(&by_name, key, vec_push(&places, xzalloc(sizeof(*place))));
			*place = own;
		}
		place->ns += stretch->ns;
		if (stretch->ns > place->largest->ns)
			place->largest = stretch;
	}
	map_release(&by_name);
	vec_sort(&places, by_time);
	return places;
}

/* @under has each frame's time as a pointer, which is never 0. */
const struct user_frame *code_trunk(const struct code_profile *profile, uint64_t *ns)
{
	const struct user_frame *frame, *trunk = NULL;
	const struct stretch *stretch;
	struct map under = MAP_INIT;

	vec_for_each(stretch, &profile->stretches) {
		for (frame = stretch->frame; frame; frame = frame->caller) {
			uintptr_t sum = (uintptr_t)map_get(&under, frame->key) + stretch->ns;

			map_put(&under, frame->key, (void *)(sum ?: 1));
			if (reaches(sum, NEARLY_ALL_PERCENT, profile->ns) && frame->caller &&
			    (!trunk || frame->depth > trunk->depth))
				trunk = frame;
		}
	}
	*ns = trunk ? (uintptr_t)map_get(&under, trunk->key) : 0;
	map_release(&under);
	return trunk;
}
