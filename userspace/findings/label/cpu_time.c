// SPDX-License-Identifier: GPL-2.0
/*
 * Labels for time on a CPU. The ledger has the exact time of each call, of page
 * faults, of interrupts and of the rest. Each of these is divided twice: first
 * the samples give their share to the rows that know a frame of theirs; then
 * what is left is split by the call's results and targets.
 */
#include <stdlib.h>

#include "findings/label/label.h"
#include "findings/table/frames.h"

/* One call of one process, or one of the states outside calls. */
struct division {
	struct labeller *labeller;
	const struct process *process;
	struct vec *slices;
	size_t first_slice;
	const char *name;
	const struct call *call;	/* NULL outside calls */
	uint64_t left_ns;
	struct vec samples, targets;
};

static bool is_interrupt(const char *name)
{
	return streq(name, "irq") || streq(name, "softirq");
}

/* Without timed calls, the module cannot tell "user" from "kernel". */
static const char *sampled_in(const struct window *window,
			      const struct sample *sample)
{
	if (streq(sample->state, "syscall"))
		return sample->call;
	if (streq(sample->state, "fault"))
		return "page_fault";
	if (streq(sample->state, "kernel") ||
	    (streq(sample->state, "user") && !window->has_syscalls))
		return "";
	return sample->state;
}

static uint64_t error_count(const struct division *division, const char *result)
{
	const struct call_error *error;

	vec_for_each(error, &division->process->usage.errors)
		if (streq(error->call, division->name) && streq(error->name, result))
			return error->count;
	return 0;
}

/* Event loops read until EAGAIN, and any call fails now and then. */
static bool is_common(const struct division *division, const char *result,
		      uint64_t count)
{
	return reaches(count, streq(result, "EAGAIN") ? EAGAIN_PERCENT : ERRNO_PERCENT,
		       division->call->count);
}

/* @target may be NULL. @count of the calls had @result. */
static struct activity activity_of(const struct division *division,
				   const char *result, uint64_t count,
				   const struct call_target *target)
{
	struct labeller *labeller = division->labeller;
	const struct call *call = division->call;
	struct activity activity = {
		.when = ON_CPU,
		.call = division->name,
		.result = result,
		.kthread = division->process->kthread ? division->process->comm : NULL,
		.per_second = count < RATE_CALLS && labeller->window->untimed_ns ?
			      per_second(labeller->window, count) :
			      calls_per_second(labeller->window, count),
		.each_ns = call ? call_ns_each(call) : 0,
		.each_bytes = call ? call_bytes_each(call) : 0,
	};

	/* Each yield that led to a switch was counted, timed or not. */
	if (labeller->window->untimed_ns && streq(division->name, "sched_yield"))
		activity.per_second = max_u64(activity.per_second, per_second(labeller->window,
			division->process->usage.switches.by_cause[CAUSE_YIELD]));
	if (target) {
		activity.wants = target->wants;
		activity.target_kind = target->target_kind;
		activity.target = target->target;
		activity.mount_type = mount_of(&labeller->mounts, target->target_kind,
					       target->dev, target->target)->type;
	}
	return activity;
}

static const struct mechanism *match(const struct division *division,
				     const struct activity *activity)
{
	return matcher_find(division->labeller->matcher, activity);
}

/* Moves @ns of what is left into the slice of @row. */
static struct slice *give(struct division *division, const struct mechanism *row,
			  const char *result, uint64_t ns)
{
	struct slice *slice;

	for (size_t i = division->first_slice; (slice = vec_at(division->slices, i)); i++)
		if (slice->row == row)
			break;
	if (!slice) {
		slice = slice_add(division->slices, division->process, row, ON_CPU,
				  division->name);
		slice->result = result;
	}
	ns = min_u64(ns, division->left_ns);
	slice->ns += ns;
	division->left_ns -= ns;
	return slice;
}

static size_t interrupt_entry(const struct stack *stack)
{
	size_t i = stack ? stack->depth : 0;

	while (i && !frame_matches(INTERRUPT_ENTRY_FRAMES, stack->frames[i - 1]))
		i--;
	return i;
}

/* Leaves in the list the samples that no row knows a frame of. */
static void divide_by_frames(struct division *division, struct activity activity)
{
	uint64_t whole_ns = division->left_ns, sampled_ns = 0;
	const struct sample *sample;
	size_t kept = 0;

	vec_for_each(sample, &division->samples)
		sampled_ns += sample->cpu_ns;
	/* Only a few edges of the kernel run while the ledger says "user". */
	if (streq(division->name, "user"))
		sampled_ns = max_u64(sampled_ns, whole_ns);
	sampled_ns = max_u64(sampled_ns, whole_ns / SAMPLE_STRETCH);
	vec_for_each(sample, &division->samples) {
		const struct mechanism *row;

		activity.stack = sample->stack;
		activity.function = sample->function;
		if (is_interrupt(division->name))
			activity.first_frame = interrupt_entry(sample->stack);
		row = match(division, &activity);
		if (row->frames)
			vec_push(&give(division, row, activity.result,
				       scale_u64(whole_ns, sample->cpu_ns,
						 sampled_ns))->samples, sample);
		else
			division->samples.items[kept++] = (void *)sample;
	}
	division->samples.count = kept;
}

static bool has_any_frame(const struct stack *stack, const char *patterns)
{
	for (size_t i = 0; stack && i < stack->depth; i++)
		if (frame_matches(patterns, stack->frames[i]))
			return true;
	return false;
}

static void give_shared_path(struct division *division, struct slice *slice)
{
	uint64_t own_ns = 0, rest_ns = 0, rivals_ns = 0;
	const struct sample *sample;
	const struct slice *other;

	for (size_t i = division->first_slice; (other = vec_at(division->slices, i)); i++)
		vec_for_each(sample, &other->samples)
			*(other == slice ? &own_ns : &rivals_ns) += sample->cpu_ns;
	vec_for_each(sample, &division->samples) {
		rest_ns += sample->cpu_ns;
		rivals_ns += has_any_frame(sample->stack, slice->row->rival_frames) ? sample->cpu_ns : 0;
	}
	if (!reaches(own_ns, MENTION_PERCENT, own_ns + rest_ns) || reaches(rivals_ns, MOSTLY_PERCENT, own_ns))
		return;
	give(division, slice->row, slice->result, division->left_ns);
	vec_for_each(sample, &division->samples)
		vec_push(&slice->samples, sample);
	division->samples.count = 0;
}

/* Some rows count the rarest error, as when the disk is full. */
static void divide_by_errors(struct division *division, uint64_t whole_ns)
{
	const struct call_target *target;
	const struct call_error *error;

	vec_for_each(error, &division->process->usage.errors) {
		const struct mechanism *row;
		struct activity activity;

		if (!streq(error->call, division->name))
			continue;
		vec_for_each(target, &division->targets)
			if (streq(target->result, error->name))
				break;
		if (target)
			continue;
		activity = activity_of(division, error->name, error->count, NULL);
		row = match(division, &activity);
		if (row->at_any_cost || is_common(division, error->name, error->count))
			give(division, row, error->name,
			     scale_u64(whole_ns, min_u64(error->count, division->call->count),
				       division->call->count));
	}
}

static void divide_by_targets(struct division *division)
{
	uint64_t good = sub_u64(division->call->count, division->call->errors);
	uint64_t whole_ns = division->left_ns, sampled_ns = 0;
	const struct call_target *target;

	vec_for_each(target, &division->targets)
		sampled_ns += target->cpu_ns;
	vec_for_each(target, &division->targets) {
		bool failed = *target->result == 'E';
		uint64_t count = failed ? error_count(division, target->result) : good;
		struct activity activity = activity_of(division, target->result, count, target);
		const struct mechanism *row = match(division, &activity);

		if (failed && !row->at_any_cost && !is_common(division, target->result, count)) {
			activity = activity_of(division, "ok", good, target);
			row = match(division, &activity);
		}
		vec_push(&give(division, row, activity.result,
			       scale_u64(whole_ns, target->cpu_ns, sampled_ns))->targets,
			 target);
	}
}

static void divide_by_sources(struct division *division)
{
	struct activity activity = activity_of(division, "", 0, NULL);
	uint64_t whole_ns = division->left_ns, known_ns = 0;
	const struct interrupt *source;

	vec_for_each(source, &division->process->usage.interrupts)
		known_ns += streq(source->state, division->name) ? source->cpu_ns : 0;
	vec_for_each(source, &division->process->usage.interrupts) {
		activity.target = source->name;
		if (streq(source->state, division->name))
			give(division, match(division, &activity), source->name,
			     scale_u64(whole_ns, source->cpu_ns, known_ns));
	}
}

/* The result and target that most of the calls had. */
static struct activity usual_activity(const struct division *division)
{
	const struct call_target *target = vec_at(&division->targets, 0);
	const struct call *call = division->call;
	const struct call_error *error;

	if (!call)
		return activity_of(division, "", 0, NULL);
	vec_for_each(error, &division->process->usage.errors)
		if (streq(error->call, call->name) &&
		    reaches(error->count, MOSTLY_PERCENT, call->count) &&
		    is_common(division, error->name, error->count))
			return activity_of(division, error->name, error->count, target);
	return activity_of(division, "ok", sub_u64(call->count, call->errors), target);
}

static void divide(struct division *division)
{
	struct activity usual = usual_activity(division);
	struct slice *largest = NULL, *slice;
	const struct sample *sample;

	divide_by_frames(division, usual);
	for (size_t i = division->first_slice; (slice = vec_at(division->slices, i)); i++)
		if (slice->row->rival_frames)
			give_shared_path(division, slice);
	if (division->call) {
		divide_by_errors(division, division->left_ns);
		divide_by_targets(division);
	} else if (is_interrupt(division->name)) {
		divide_by_sources(division);
	}
	if (division->left_ns)
		give(division, match(division, &usual), usual.result, division->left_ns);

	/* A sample does not tell its call's result or target, nor they its frames. */
	for (size_t i = division->first_slice; (slice = vec_at(division->slices, i)); i++)
		if (!slice->row->frames && (!largest || slice->ns > largest->ns))
			largest = slice;
	vec_for_each(sample, &division->samples)
		if (largest)
			vec_push(&largest->samples, sample);
}

static void label_part(struct labeller *labeller, const struct process *process,
		       struct vec *slices, const char *name, uint64_t ns,
		       const struct call *call)
{
	struct division division = {
		.labeller = labeller, .process = process, .slices = slices,
		.first_slice = slices->count, .name = name, .call = call, .left_ns = ns,
	};
	const struct call_target *target;
	const struct sample *sample;

	if (!ns && !(call && call->errors))
		return;
	vec_for_each(sample, &process->usage.samples)
		if (streq(sampled_in(labeller->window, sample), name))
			vec_push(&division.samples, sample);
	vec_for_each(target, &process->usage.targets)
		if (call && streq(target->call, name))
			vec_push(&division.targets, target);
	divide(&division);
	vec_release(&division.samples);
	vec_release(&division.targets);
}

void label_cpu_time(struct labeller *labeller, const struct process *process,
		    struct vec *slices)
{
	const uint64_t *ns = process->usage.ledger.ns;
	uint64_t left_ns = ns[STATE_SYSCALL];
	const struct call *call;

	vec_for_each(call, &process->usage.calls) {
		uint64_t call_ns = min_u64(call->cpu_ns, left_ns);

		label_part(labeller, process, slices, call->name, call_ns, call);
		left_ns -= call_ns;
	}
	label_part(labeller, process, slices, "", ns[STATE_KERNEL] + left_ns, NULL);
	label_part(labeller, process, slices, "page_fault", ns[STATE_FAULT], NULL);
	label_part(labeller, process, slices, "user", ns[STATE_USER], NULL);
	label_part(labeller, process, slices, "irq", ns[STATE_IRQ], NULL);
	label_part(labeller, process, slices, "softirq", ns[STATE_SOFTIRQ], NULL);
}
