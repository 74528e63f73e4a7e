// SPDX-License-Identifier: GPL-2.0
/* Which findings of a night make one episode, and which episodes keep an hour. */
#include <stdlib.h>

#include "history/incidents.h"
#include "node.h"
#include "unit.h"
#include "util/moment.h"
#include "util/units.h"

#define STEP_NS (30 * NSEC_PER_SEC)

/* A finding in each @stride-th step from @first to @last. A culprit with a ":" is an address. */
struct trouble {
	const char *id, *victim, *culprit;
	unsigned int first, last, stride, seconds;
};

static struct incident *sight(const struct trouble *trouble, unsigned int step)
{
	struct incident *sighting = xzalloc(sizeof(*sighting));
	struct finding *finding = finding_alloc(trouble->id, NULL, trouble->seconds * NSEC_PER_SEC);
	const char *culprit = trouble->culprit;

	if (culprit && strchr(culprit, ':'))
		finding_link(finding, "a reply", party_new(PARTY_PEER, 0, "%s", culprit));
	else if (culprit)
		finding_blame(finding, party_new(PARTY_TASK, 0, "%s", culprit));
	*sighting = (struct incident) {
		.cause = (uintptr_t)trouble, .finding_cause = (uintptr_t)trouble,
		.start_ns = step * STEP_NS, .end_ns = (step + 1) * STEP_NS,
		.from_ns = step * STEP_NS, .to_ns = (step + 1) * STEP_NS,
		.ns = finding->ns, .finding = finding,
	};
	incident_add_party(sighting, trouble->victim);
	incident_add_party(sighting, culprit ?: trouble->victim);
	return sighting;
}

/* @wanted has each episode, as it ends: its id, its steps and its seconds. */
static void expect_night(const struct trouble *troubles, const char *wanted)
{
	struct strbuf got = STRBUF_INIT;
	struct vec open = VEC_INIT;
	struct incident *ended;

	for (unsigned int step = 0; step < 1000; step++) {
		for (const struct trouble *each = troubles; each->id; each++)
			if (step >= each->first && step <= each->last &&
			    (step - each->first) % each->stride == 0)
				incidents_add(&open, sight(each, step));
		while ((ended = incidents_take_ended(&open, (step + 1) * STEP_NS))) {
			list_add(&got, "%s %d-%d %d", ended->finding->id,
				 (int)(ended->start_ns / STEP_NS), (int)(ended->end_ns / STEP_NS),
				 (int)(ended->ns / NSEC_PER_SEC));
			incident_free(ended);
		}
	}
	expect_text(strbuf_text(&got), wanted);
	strbuf_release(&got);
	vec_release(&open);
}

#define NIGHT(wanted, ...) expect_night((struct trouble []) { __VA_ARGS__, { .id = NULL } }, wanted)

TEST(a_lasting_cause_is_one_episode_though_it_flickers)
{
	NIGHT("preempted 10-811 1604", { "preempted", "db", "gzip", 10, 810, 2, 4 });
	NIGHT("preempted 10-11 4, preempted 20-21 4", { "preempted", "db", "gzip", 10, 20, 10, 4 });
}

TEST(symptoms_go_with_their_root)
{
	NIGHT("frozen 10-11 80", { "frozen", "web", NULL, 10, 10, 1, 12 },
	      { "blocked", "client", "127.0.0.1:80", 10, 10, 1, 68 });
	NIGHT("preempted 10-110 1015", { "preempted", "db", "gzip", 10, 109, 1, 10 },
	      { "blocked", "db", "10.0.0.1:80", 20, 100, 20, 3 });
}

TEST(a_wait_for_an_address_is_not_put_down_to_just_anything)
{
	NIGHT("preempted 10-11 15, blocked 10-11 90", { "preempted", "db", "gzip", 10, 10, 1, 15 },
	      { "blocked", "client", "10.0.0.1:80", 10, 10, 1, 90 });
	NIGHT("blocked 10-11 92", { "system-time", "client", NULL, 10, 10, 1, 2 },
	      { "blocked", "client", "127.0.0.1:80", 10, 10, 1, 90 });
}

/* A server is frozen for the last 12 s of a step, and its clients wait on into the next. */
static size_t episodes_of_a_freeze(uint64_t wait_start_ns, uint64_t wait_end_ns)
{
	static const struct trouble freeze = { "frozen", "web", NULL, 10, 10, 1, 12 };
	static const struct trouble wait = { "blocked", "client", "127.0.0.1:80", 10, 11, 1, 34 };
	struct incident *before = sight(&wait, 10), *after = sight(&wait, 11), *ended;
	struct vec open = VEC_INIT;
	size_t count = 0;

	before->start_ns = wait_start_ns;
	after->end_ns = wait_end_ns;
	incidents_add(&open, sight(&freeze, 10));
	incidents_add(&open, before);
	incidents_add(&open, after);
	for (; (ended = incidents_take_ended(&open, UINT64_MAX)); count++)
		incident_free(ended);
	vec_release(&open);
	return count;
}

TEST(a_root_explains_no_wait_that_lasts_five_times_as_long)
{
	expect_u64(episodes_of_a_freeze(11 * STEP_NS - 12 * NSEC_PER_SEC,
					11 * STEP_NS + NSEC_PER_SEC), 1);
	expect_u64(episodes_of_a_freeze(10 * STEP_NS, 12 * STEP_NS), 2);
}

TEST(incidents_at_one_time_stay_apart)
{
	NIGHT("frozen 10-11 12, preempted 10-11 15", { "preempted", "db", "gzip", 10, 10, 1, 15 },
	      { "frozen", "web", NULL, 10, 10, 1, 12 });
	NIGHT("lock 10-11 12, preempted 10-11 15", { "preempted", "db", "gzip", 10, 10, 1, 15 },
	      { "lock", "db", "backup", 10, 10, 1, 12 });
}

TEST(a_lasting_cause_swallows_no_sharp_incident)
{
	NIGHT("frozen 50-51 12, blocked 80-81 90, preempted 10-110 400",
	      { "preempted", "db", "gzip", 10, 109, 1, 4 }, { "frozen", "db", NULL, 50, 50, 1, 12 },
	      { "blocked", "db", "10.0.0.1:80", 80, 80, 1, 90 });
}

/* @minutes are from 03:00. @wanted has D for daily, H for hourly, and - for neither. */
static void expect_rhythm(const int *minutes, const char *wanted)
{
	struct strbuf got = STRBUF_INIT;
	struct vec episodes = VEC_INIT;
	struct episode *episode;

	for (size_t i = 0; i < strlen(wanted); i++) {
		episode = vec_push(&episodes, xzalloc(sizeof(*episode)));
		episode->start_ns = NODE_START_NS + abs(minutes[i]) * 60 * NSEC_PER_SEC;
		episode->cause = minutes[i] < 0;
	}
	mark_recurrence(&episodes);
	vec_for_each(episode, &episodes) {
		strbuf_putc(&got, !episode->every_ns ? '-' :
			    episode->every_ns == 3600 * NSEC_PER_SEC ? 'H' : 'D');
		expect_u64(episode->remarks.count, !!episode->every_ns);
		vec_free_all(&episode->remarks);
	}
	expect_text(got.text, wanted);
	strbuf_release(&got);
	vec_free_all(&episodes);
}

TEST(a_cause_that_keeps_an_hour_is_said_to)
{
	expect_rhythm((int []) { 0, 500, 1450, 2875 }, "D-DD");
	/* Across midnight; twice in one night; another cause; and one that comes at all hours. */
	expect_rhythm((int []) { 1255, 2705 }, "DD");
	expect_rhythm((int []) { 0, 10 }, "--");
	expect_rhythm((int []) { 1, -1441 }, "--");
	expect_rhythm((int []) { 0, 107, 233, 415, 641, 808, 1009, 1210, 1445 }, "---------");
	expect_rhythm((int []) { 17, 77, 100, 138, 197 }, "HH-HH");
}

TEST(a_time_of_day_can_mean_the_latest)
{
	struct moment from, to;
	struct error error;

	moment_parse(&from, "23:00", &error);
	moment_parse(&to, "03:20", &error);
	moment_fix_day(&from, NODE_START_NS, false);
	moment_fix_day(&to, from.ns, true);
	expect_text(human_time(from.ns), "2026-12-24 23:00:00");
	expect_text(human_time(to.ns), "2026-12-25 03:20:00");
}
