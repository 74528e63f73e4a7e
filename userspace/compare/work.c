// SPDX-License-Identifier: GPL-2.0
/*
 * The work that got done. A stalled program may use less time, or if it spins more,
 * so time does not tell slow from fast. The gauge is the busiest program that all
 * members have.
 */
#include <math.h>
#include <stdlib.h>

#include "compare/catalog.h"
#include "util/units.h"

/* Members differ in their work from the one factor, and are alike within the other. */
#define WORK_RATIO	1.5
#define ALIKE_RATIO	1.2

const char *const work_unit_names[NR_WORK_UNITS] = { "transfers", "turns", "user_ns" };

/* A gauge needs so much a second in some member. Timers alone make fewer turns. */
static const double least[NR_WORK_UNITS] = { 10, 100, 50e6 };

/* What one program did in one member, a second. */
struct yield {
	const struct member *member;
	double work[NR_WORK_UNITS], cpu_ns;
};

struct program {
	char *name;
	struct vec yields;		/* of struct yield, in the members' order */
};

static bool is_transfer(const char *call)
{
	static const char *const starts[] = { "write", "pread", "pwrite", "send", "recv" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(call, starts[i]))
			return true;
	return streq(call, "read") || streq(call, "readv");
}

static struct yield *yield_of(struct catalog *catalog, const struct member *member,
				const char *name)
{
	struct program *program = map_get(&catalog->programs_by_name, hash_text(0, name));
	struct yield *yield;

	if (!program) {
		program = vec_push(&catalog->programs, xzalloc(sizeof(*program)));
		program->name = xstrdup(name);
		map_put(&catalog->programs_by_name, hash_text(0, name), program);
	}
	yield = vec_at(&program->yields, program->yields.count - 1);
	if (!yield || yield->member != member) {
		yield = vec_push(&program->yields, xzalloc(sizeof(*yield)));
		yield->member = member;
	}
	return yield;
}

void work_add(struct catalog *catalog, struct member *member, const struct window *window,
	      const struct vec *findings)
{
	double seconds = max_u64(window->ns, 1) / 1e9;
	const struct process *process;
	const struct finding *finding;
	const struct call *call;

	vec_for_each(process, &window->processes) {
		struct yield *yield;

		if (process->kthread || process->kind == PROCESS_REST ||
		    streq(process->comm, "taskwhy"))
			continue;
		yield = yield_of(catalog, member, process->comm);
		yield->cpu_ns += ledger_cpu_ns(&process->usage.ledger) / seconds;
		yield->work[WORK_TURNS] += process->usage.switches.voluntary / seconds;
		yield->work[WORK_USER_NS] += process->usage.ledger.ns[STATE_USER] / seconds;
		vec_for_each(call, &process->usage.calls)
			if (is_transfer(call->name))
				yield->work[WORK_TRANSFERS] +=
					sub_u64(call->count, call->errors) / seconds;
	}
	vec_for_each(finding, findings) {
		if (finding->observation)
			continue;
		member->loss += finding->ns / seconds;
		if (finding->process && streq(finding->id, "jvm-gc"))
			yield_of(catalog, member, finding->process->comm)->work[WORK_USER_NS] -=
				finding->ns / seconds;
	}
}

static struct yield most_of(const struct program *program)
{
	struct yield most = { .member = NULL };
	const struct yield *yield;

	vec_for_each(yield, &program->yields) {
		for (int unit = 0; unit < NR_WORK_UNITS; unit++)
			most.work[unit] = fmax(most.work[unit], yield->work[unit]);
		most.cpu_ns = fmax(most.cpu_ns, yield->cpu_ns);
	}
	return most;
}

/* More calls beside the same computing are waste, and not more work. */
static bool computes_alike(const struct program *program, double most_ns)
{
	const struct yield *yield;

	vec_for_each(yield, &program->yields)
		if (ALIKE_RATIO * yield->work[WORK_USER_NS] < most_ns)
			return false;
	return most_ns >= least[WORK_USER_NS];
}

void work_measure(struct comparison *comparison)
{
	const struct catalog *catalog = comparison->catalog;
	const struct program *program, *gauge = NULL;
	double most_cpu_ns = 0;
	struct member *member;

	vec_for_each(program, &catalog->programs) {
		struct yield most = most_of(program);
		enum work_unit unit = catalog->any_untimed ? WORK_TURNS : WORK_TRANSFERS;

		if (computes_alike(program, most.work[WORK_USER_NS]))
			unit = WORK_USER_NS;
		while (unit < NR_WORK_UNITS && most.work[unit] < least[unit])
			unit++;
		if (comparison->per_run || program->yields.count < comparison->members.count ||
		    most.cpu_ns <= most_cpu_ns || unit == NR_WORK_UNITS)
			continue;
		gauge = program;
		most_cpu_ns = most.cpu_ns;
		comparison->gauge = program->name;
		comparison->work_unit = unit;
	}
	vec_for_each(member, &comparison->members) {
		const struct yield *yield = gauge ? gauge->yields.items[member_i] : NULL;

		member->work = yield ? fmax(yield->work[comparison->work_unit], 0) : 0;
	}
}

/* A few more or less mean nothing when there are next to none. */
static double ratio(const struct comparison *comparison, double more, double less)
{
	double few = least[comparison->work_unit] / 2;

	return (more + few) / (less + few);
}

bool work_choose(struct comparison *comparison)
{
	double *values = comparison->catalog->values, widest = WORK_RATIO, limit = 0;
	struct member *member;

	vec_for_each(member, &comparison->members)
		values[member_i] = member->work;
	sort_values(values, comparison->members.count);
	for (size_t i = 1; i < comparison->members.count; i++) {
		if (ratio(comparison, values[i], values[i - 1]) >= widest) {
			widest = ratio(comparison, values[i], values[i - 1]);
			limit = values[i];
		}
	}
	vec_for_each(member, &comparison->members)
		member->side = member->work < limit ? SIDE_BAD : SIDE_GOOD;
	return limit > 0;
}

/* A finding counts for more than work, as a node may just have had less to do. */
void work_order_pair(struct comparison *comparison)
{
	struct member *first = comparison->members.items[0];
	struct member *second = comparison->members.items[1];
	bool slower = ratio(comparison, second->work, first->work) >= WORK_RATIO;
	bool lost_more = first->loss > WORK_RATIO * second->loss;
	bool turned = (slower && second->loss <= WORK_RATIO * first->loss) ||
		      (lost_more && comparison->grouping == GROUPING_PERIODS);

	first->side = turned ? SIDE_BAD : SIDE_GOOD;
	second->side = turned ? SIDE_GOOD : SIDE_BAD;
}

static double mean_work(const struct comparison *comparison, enum side side)
{
	const struct member *member;
	double sum = 0;

	vec_for_each(member, &comparison->members)
		sum += member->side == side ? member->work : 0;
	return sum / max_u64(comparison->sets[side].count, 1);
}

/* A fight for a lock makes turns too, and a spin user time, so more of those is not told. */
void work_note(struct comparison *comparison)
{
	static const char *const figures[NR_WORK_UNITS] = {
		"its reads and writes came to", "its threads took up new work at",
		"its own code ran for"
	};
	double good = mean_work(comparison, SIDE_GOOD), bad = mean_work(comparison, SIDE_BAD);
	bool is_time = comparison->work_unit == WORK_USER_NS;

	if (!comparison->sets[SIDE_BAD].count ||
	    (bad > good && comparison->work_unit != WORK_TRANSFERS) ||
	    ratio(comparison, fmax(good, bad), fmin(good, bad)) < WORK_RATIO)
		return;
	vec_push(&comparison->notes,
		 xasprintf("%s probably got %s done in the bad: %s %s there, and %s in the good. %s",
			   comparison->gauge, bad < good ? "less" : "more",
			   figures[comparison->work_unit], human_figure(comparison, is_time, bad),
			   human_figure(comparison, is_time, good),
			   bad < good ? "It was slower, or had less to do." :
			   "The bad had more to do or did it in smaller pieces, or the good is the slow one."));
}

void work_release(struct catalog *catalog)
{
	struct program *program;

	vec_for_each(program, &catalog->programs) {
		free(program->name);
		vec_free_all(&program->yields);
	}
	vec_free_all(&catalog->programs);
	map_release(&catalog->programs_by_name);
}
