// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "findings/words/code.h"

#define PLACES_NAMED	4
#define FRAMES_SHOWN	8

static void put_function(struct strbuf *text, const struct user_frame *frame)
{
	strbuf_puts(text, frame->function);
	if (*frame->library && !starts_with(frame->function, frame->library))
		strbuf_printf(text, " (%s)", frame->library);
}

char *place_words(const struct place *place)
{
	struct strbuf text = STRBUF_INIT;

	put_function(&text, place->frame);
	if (place->caller)
		strbuf_printf(&text, ", called from %s", place->caller->function);
	return strbuf_detach(&text);
}

void finding_place(struct finding *finding, const struct place *place)
{
	finding->function = xstrdup(place->frame->function);
	finding->caller = place->caller ? xstrdup(place->caller->function) : NULL;
}

static void put_path(struct strbuf *text, const struct user_frame *frame, int room)
{
	bool goes_on = frame->caller && (only_starts_thread(frame) || !only_starts_thread(frame->caller));

	if (goes_on && room > 1)
		put_path(text, frame->caller, room - 1);
	else if (goes_on)
		strbuf_puts(text, "...");
	strbuf_printf(text, "%s%s", goes_on ? " > " : "", frame->function);
}

void say_places(struct finding *finding, const struct code_profile *profile,
		const struct vec *places)
{
	const struct place *place, *first = vec_at(places, 0);
	struct strbuf text = STRBUF_INIT;
	bool has_stripped = false;

	vec_for_each(place, places) {
		if (place_i == PLACES_NAMED || (place_i && !reaches(place->ns, 3, profile->ns)))
			break;
		list_add(&text, "%s", place->frame->function);
		if (place->caller)
			strbuf_printf(&text, " from %s", place->caller->function);
		strbuf_printf(&text, " %s", human_share(place->ns, profile->ns));
		has_stripped |= !place_i && strstr(place->frame->function, "+0x");
	}
	if (!first)
		return;
	finding_evidence(finding, "in %s user stack%s: %s", human_count(profile->count ?: 1),
			 profile->count > 1 ? "s" : "", text.text);
	strbuf_truncate(&text, 0);
	put_path(&text, first->largest->frame, FRAMES_SHOWN);
	finding_evidence(finding, "the commonest of the first: %s", text.text);
	if (has_stripped)
		finding_evidence(finding, "that file is stripped; with its debuginfo package installed, the function has a name");
	strbuf_release(&text);
}

char *main_activity(const struct code_profile *profile)
{
	struct vec places = code_places(profile);
	const struct place *first = vec_at(&places, 0);
	char *words = NULL, *place;

	if (first && reaches(first->ns, PROFILE_PERCENT, profile->ns)) {
		const struct user_sample *sample = first->largest->sample;

		place = place_words(first);
		words = xasprintf("%s %s%s%s", stretch_sleeps(first->largest, NULL) ? "asleep in" :
				  stretch_spins(first->largest, NULL) ? "spinning in" : "running",
				  sample->call, *sample->call ? " from " : "", place);
		free(place);
	}
	vec_free_all(&places);
	return words;
}

/* A cost that is spread over many functions may still lie under one. */
static void say_hot_code(struct finding *finding, const struct code_profile *profile,
			 const struct place *first, uint64_t all_ns)
{
	bool stands_out = reaches(first->ns, PROFILE_PERCENT, profile->ns);
	struct place trunk = { .caller = NULL };
	char *words;

	trunk.frame = code_trunk(profile, &trunk.ns);
	if (trunk.frame && own_frame(trunk.frame) != trunk.frame)
		trunk.caller = own_frame(trunk.frame);
	if (trunk.frame && !stands_out) {
		words = place_words(&trunk);
		finding_summary(finding, ", %s of that under %s", human_share(trunk.ns, all_ns), words);
		finding_place(finding, &trunk);
	} else {
		words = place_words(first);
		finding_summary(finding, ", %s of that in %s", human_share(first->ns, all_ns), words);
		finding_place(finding, first);
		if (trunk.frame && trunk.frame != first->caller &&
		    !streq(trunk.frame->function, first->frame->function))
			finding_summary(finding, ", and %s under %s", human_share(trunk.ns, all_ns),
					trunk.frame->function);
		else if (trunk.frame && !first->caller &&
			 !streq(trunk.frame->caller->function, INCOMPLETE_STACK))
			finding_summary(finding, ", called from %s", trunk.frame->caller->function);
	}
	free(words);
}

void say_user_code(struct inquiry *inquiry, struct finding *finding, const struct loss *loss)
{
	struct code_profile profile = { .window = inquiry->window };
	const struct slice *slice;
	struct vec places;
	uint64_t all_ns;

	if (!inquiry->window->user_stacks)
		return;
	vec_for_each(slice, &loss->slices)
		code_add_slice(&profile, slice, &slice->process->usage);
	all_ns = profile.ns;
	code_keep(&profile, stretch_spins, NULL, false);
	places = code_places(&profile);
	if (profile.count >= PROFILE_SAMPLES && reaches(all_ns, MOSTLY_PERCENT, loss->ns)) {
		say_hot_code(finding, &profile, places.items[0], all_ns);
		say_places(finding, &profile, &places);
	}
	if (reaches(all_ns - profile.ns, MENTION_PERCENT / 2, all_ns))
		finding_evidence(finding, "%s of that time was no work, but spinning",
				 human_share(all_ns - profile.ns, all_ns));
	vec_free_all(&places);
	code_release(&profile);
}

/* The slices of a finding in the call that has most of its time; none if no call has. */
static struct vec main_slices(struct inquiry *inquiry, const struct finding *finding)
{
	struct vec all = VEC_INIT, chosen = VEC_INIT;
	const struct slice *slice, *largest = NULL;
	uint64_t all_ns = 0, chosen_ns = 0;
	const struct party *victim;

	vec_for_each(victim, &finding->victims) {
		const struct process *process = victim->process;

		if (!process || !finding->process ||
		    program_of(inquiry->graph, process) != program_of(inquiry->graph, finding->process))
			continue;
		vec_for_each(slice, &vertex_of(inquiry->graph, process)->slices) {
			if (slice->finding != finding)
				continue;
			vec_push(&all, slice);
			all_ns += slice->ns;
			if (!largest || slice->ns > largest->ns)
				largest = slice;
		}
	}
	vec_for_each(slice, &all) {
		if (slice->when == largest->when && streq(slice->call, largest->call)) {
			vec_push(&chosen, slice);
			chosen_ns += slice->ns;
		}
	}
	if (!reaches(chosen_ns, PROFILE_PERCENT, all_ns))
		vec_release(&chosen);
	vec_release(&all);
	return chosen;
}

static void say_origin(struct finding *finding, const struct code_profile *profile,
		       const struct slice *slice)
{
	struct vec places = code_places(profile);
	const struct place *first = places.items[0];
	char *words = place_words(first);

	if (reaches(first->ns, MOSTLY_PERCENT, profile->ns)) {
		finding_summary(finding, "; the code that %s is %s%s", slice->wait ? "waits" :
				streq(slice->call, "page_fault") ? "faults" : "makes the calls",
				reaches(first->ns, NEARLY_ALL_PERCENT, profile->ns) ? "" : "mostly ", words);
		finding_place(finding, first);
	}
	say_places(finding, profile, &places);
	vec_free_all(&places);
	free(words);
}

static bool waits_like(const struct stretch *stretch, const void *slice)
{
	return streq(stretch->sample->target, ((const struct slice *)slice)->wait->target) ||
	       stretch_awaits_interpreter(stretch, NULL);
}

/* Whoever ends the waits for a lock has held it. Returns false if none is known. */
static bool add_holders(struct code_profile *held, const struct party *culprit,
			const struct slice *slice)
{
	const struct process *process = slice->process;
	const struct thread *thread = culprit ? process_thread(process, culprit->tid) : NULL;
	struct map seen = MAP_INIT;
	const struct waker *waker;

	if (thread) {
		code_add_usage(held, &thread->usage);
		return true;
	}
	vec_for_each(waker, &process->usage.wakers) {
		thread = process_thread(process, waker->tid);
		if (!thread || map_get(&seen, waker->tid) ||
		    !reaches(waker->blocked_ns * process->nr_threads, MENTION_PERCENT, slice->ns))
			continue;
		map_put(&seen, waker->tid, thread);
		code_add_usage(held, &thread->usage);
	}
	map_release(&seen);
	return held->ns;
}

/*
 * What the holders do under the function that takes the lock, they probably do while
 * they hold it. An interpreter's lock is held by whichever thread runs.
 */
static void profile_holders(struct code_profile *held, const struct finding *finding,
			    const struct slice *slice, bool is_interpreter)
{
	bool known = !is_interpreter && add_holders(held, finding->culprit, slice);

	if (!known)
		code_add_usage(held, &slice->process->usage);
	code_keep(held, waits_like, slice, false);
	if (!is_interpreter && finding->function &&
	    reaches(code_ns(held, stretch_is_under, finding->function, true), MENTION_PERCENT,
		    held->window->ns))
		code_keep(held, stretch_is_under, finding->function, true);
	else if (!known)
		code_keep(held, stretch_sleeps, NULL, false);
}

/* Of a process with many threads, the idle ones would hide those at work. */
static void profile_culprit(struct code_profile *profile, const struct party *culprit)
{
	const struct thread *thread = process_thread(culprit->process, culprit->tid);

	code_add_usage(profile, thread ? &thread->usage : &culprit->process->usage);
	if (!thread && (culprit->process->nr_threads > 1 ||
			reaches(ledger_cpu_ns(&culprit->process->usage.ledger), MOSTLY_PERCENT, culprit->ns)))
		code_keep(profile, stretch_sleeps, NULL, false);
}

static void say_other_side(struct finding *finding, const struct code_profile *own,
			   const struct slice *slice)
{
	struct code_profile profile = { .window = own->window };
	const struct party *culprit = finding->culprit;
	bool is_lock = streq(finding->id, "lock") && slice && slice->wait;
	const struct process *other = culprit ? culprit->process : NULL;
	char *words = NULL;

	if (is_lock && wait_on(slice->wait, "futex") && (!other || other == slice->process))
		profile_holders(&profile, finding, slice,
				reaches(code_ns(own, stretch_awaits_interpreter, NULL, true),
					MOSTLY_PERCENT, own->ns));
	else if (other && (culprit->tid || other != finding->process))
		profile_culprit(&profile, culprit);
	if (reaches(profile.ns, MENTION_PERCENT, min_u64(finding->ns, profile.window->ns)))
		words = main_activity(&profile);
	if (words && is_lock)
		finding_summary(finding, "; the holder is probably %s", words);
	else if (words)
		finding_evidence(finding, "meanwhile %s was above all %s", culprit->name, words);
	code_release(&profile);
	free(words);
}

/* What user stacks would add to a finding whose time is mostly in @slice, or NULL. */
static const char *lack_of(const struct finding *finding, const struct slice *slice)
{
	if (!slice || slice->process->kthread || strstr(finding->advice, "--user-stacks"))
		return NULL;
	if (streq(finding->id, "user-time"))
		return "the functions";
	if (streq(finding->id, "lock") && streq(slice->call, "futex"))
		return "the code that waits, and the holder's";
	if (streq(finding->id, "asleep") && slice->wait &&
	    (slice->kind == WAIT_TIMER || slice->kind == WAIT_THREAD))
		return "the code that waits";
	/* A known cause with a command of its own needs no more looking. */
	if (patterns_match("system-time futex-storm", finding->id) && !finding->observation &&
	    *slice->call && !slice->row->command)
		return streq(slice->call, "page_fault") ? "the code that faults" :
							  "the code that makes the calls";
	return NULL;
}

/* The sentence that leads to a command stays the last. */
static void advise_stacks(struct finding *finding, const struct window *window, const char *lack)
{
	char *old = finding->advice, *last = old + strlen(old);

	if (*finding->command) {
		last = old;
		for (char *end = old; (end = strstr(end, ". ")); last = end += 2)
			continue;
	}
	finding->advice = xasprintf("%.*s%s%s with --user-stacks names %s.%s%s", (int)(last - old), old,
				    last > old && !*last ? " " : "",
				    window->recorded ? "A recording" :
				    window->scope == SCOPE_RUN ? "A run" : "A report",
				    lack, *last ? " " : "", last);
	free(old);
}

void say_code(struct inquiry *inquiry, struct finding *finding)
{
	struct code_profile profile = { .window = inquiry->window };
	struct vec slices = main_slices(inquiry, finding);
	const struct slice *slice, *largest = NULL;
	uint64_t ns = 0;

	vec_for_each(slice, &slices) {
		ns += slice->ns;
		largest = largest && largest->ns >= slice->ns ? largest : slice;
	}
	if (!inquiry->window->user_stacks && lack_of(finding, largest))
		advise_stacks(finding, inquiry->window, lack_of(finding, largest));
	if (inquiry->window->user_stacks && !finding->function) {
		vec_for_each(slice, &slices)
			if (!streq(slice->call, "user"))
				code_add_slice(&profile, slice, &slice->process->usage);
		if (reaches(profile.ns, MOSTLY_PERCENT, ns) &&
		    (largest->wait || profile.count >= PROFILE_SAMPLES))
			say_origin(finding, &profile, largest);
		say_other_side(finding, &profile, largest);
	}
	code_release(&profile);
	vec_release(&slices);
}
