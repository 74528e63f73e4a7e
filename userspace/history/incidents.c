// SPDX-License-Identifier: GPL-2.0
/*
 * A sighting prolongs the open incident of its cause. One trouble often has several
 * findings, such as a stopped server and its waiting clients, so an incident that
 * has ended is first offered to the others.
 */
#include <stdlib.h>

#include "history/incidents.h"

/* A cause may go unseen for half as long as it has lasted, within these limits. */
#define LEAST_GAP_NS	(35 * NSEC_PER_SEC)
#define MOST_GAP_NS	(900 * NSEC_PER_SEC)
/* Incidents touch if they are this near, and are alike in length within these. */
#define TOUCH_NS	NSEC_PER_SEC
#define LENGTH_FACTOR	3
#define LENGTH_SLACK_NS	(60 * NSEC_PER_SEC)
/* An incident is minor beside one that costs this many times as much. */
#define MINOR_FACTOR	4
#define MAX_OTHERS	3
#define MAX_PARTIES	64
/* Each holds three snapshots, so beyond this many the stalest is ended early. */
#define MAX_OPEN	24

void incident_free(struct incident *incident)
{
	if (incident->finding)
		finding_free(incident->finding);
	findings_release(&incident->others);
	vec_free_all(&incident->parties);
	snapshot_put(incident->first);
	snapshot_put(incident->middle);
	snapshot_put(incident->last);
	free(incident);
}

static uint64_t length_ns(const struct incident *incident)
{
	return incident->end_ns - incident->start_ns;
}

static uint64_t expiry_ns(const struct incident *incident)
{
	return incident->to_ns + min_u64(max_u64(length_ns(incident) / 2, LEAST_GAP_NS),
					 MOST_GAP_NS);
}

int finding_depth(const struct finding *finding)
{
	const struct party *end = vec_at(&finding->chain, finding->chain.count - 1);

	if (end && end->kind == PARTY_PEER)
		return 0;
	return finding->culprit ? 2 : 1;
}

/* A server that keeps its clients waiting loses a good part of that time itself. */
static bool may_explain(const struct incident *root, const struct incident *wait)
{
	return root->cause == wait->cause ||
	       MINOR_FACTOR * root->ns >= min_u64(wait->ns, length_ns(wait));
}

static bool explains_better(const struct incident *a, const struct incident *b)
{
	int depth_a = finding_depth(a->finding), depth_b = finding_depth(b->finding);

	if (!depth_a != !depth_b)
		return depth_a ? may_explain(a, b) : !may_explain(b, a);
	/* A culprit is worth more, but not if it accounts for only a corner. */
	return a->finding->ns << depth_a > b->finding->ns << depth_b;
}

bool finding_adds_to(const struct finding *finding, const struct finding *other)
{
	return !streq(finding->id, other->id) ||
	       (finding->culprit && other->culprit &&
		!streq(party_name(finding->culprit), party_name(other->culprit)));
}

/* Takes @finding over. */
static void add_other(struct incident *incident, struct finding *finding)
{
	const struct finding *other;

	vec_for_each(other, &incident->others)
		if (!finding_adds_to(finding, other))
			break;
	if (other || incident->others.count == MAX_OTHERS)
		finding_free(finding);
	else
		vec_push(&incident->others, finding);
}

/* Takes @part over. */
static void merge(struct incident *whole, struct incident *part)
{
	struct finding *other;
	const char *name;

	if (explains_better(part, whole)) {
		swap(whole->finding, part->finding);
		swap(whole->finding_cause, part->finding_cause);
		swap(whole->middle, part->middle);
		whole->finding_from_ns = part->finding_from_ns;
		whole->finding_to_ns = part->finding_to_ns;
	}
	if (part->finding_cause != whole->finding_cause) {
		add_other(whole, part->finding);
		part->finding = NULL;
	}
	vec_for_each(other, &part->others)
		add_other(whole, other);
	vec_release(&part->others);
	vec_for_each(name, &part->parties)
		incident_add_party(whole, name);

	if (part->from_ns < whole->from_ns) {
		swap(whole->first, part->first);
		whole->from_ns = part->from_ns;
	}
	if (part->to_ns > whole->to_ns) {
		swap(whole->last, part->last);
		whole->to_ns = part->to_ns;
	}
	whole->start_ns = min_u64(whole->start_ns, part->start_ns);
	whole->end_ns = max_u64(whole->end_ns, part->end_ns);
	whole->ns += part->ns;
	whole->sampled_ns += part->sampled_ns;
	whole->event |= part->event;
	incident_free(part);
}

void incidents_add(struct vec *open, struct incident *sighting)
{
	struct incident *incident;

	vec_for_each(incident, open)
		if (incident->cause == sighting->cause &&
		    sighting->from_ns <= expiry_ns(incident))
			break;
	if (incident)
		merge(incident, sighting);
	else
		vec_push(open, sighting);
}

static bool has_party(const struct incident *incident, const char *name)
{
	const char *own;

	vec_for_each(own, &incident->parties)
		if (streq(own, name))
			break;
	return own;
}

void incident_add_party(struct incident *incident, const char *name)
{
	if (incident->parties.count < MAX_PARTIES && !has_party(incident, name))
		vec_push(&incident->parties, xstrdup(name));
}

static bool share_party(const struct incident *a, const struct incident *b)
{
	const char *name;

	vec_for_each(name, &a->parties)
		if (has_party(b, name))
			break;
	return name;
}

static bool overlap(const struct incident *a, const struct incident *b)
{
	return a->start_ns <= b->end_ns + TOUCH_NS && b->start_ns <= a->end_ns + TOUCH_NS;
}

static bool culprit_is_in(const struct incident *a, const struct incident *b)
{
	return has_party(b, party_name(a->finding->culprit));
}

static bool are_near(uint64_t a_ns, uint64_t b_ns)
{
	return max_u64(a_ns, b_ns) - min_u64(a_ns, b_ns) <= 2 * TOUCH_NS;
}

/*
 * Who is behind the address that @wait ends at is not known. It may be the victim of
 * @root if it is on this node, or if both began and ended at the same moments.
 */
static bool may_wait_for(const struct incident *wait, const struct incident *root)
{
	const struct vec *chain = &wait->finding->chain;
	const char *address = ((struct party *)chain->items[chain->count - 1])->name;
	bool local = starts_with(address, "127.") || strstr(address, ":127.") ||
		     starts_with(address, "[::1]") || strchr("/@", *address);

	return may_explain(root, wait) &&
	       (local || (wait->event && root->event && are_near(wait->start_ns, root->start_ns) &&
			  are_near(wait->end_ns, root->end_ns)));
}

/*
 * Two culprits who have only a victim in common are two incidents, unless one did
 * little harm: that one was probably held up by the other.
 */
static bool are_one(const struct incident *a, const struct incident *b)
{
	uint64_t shorter = min_u64(length_ns(a), length_ns(b));

	if (max_u64(length_ns(a), length_ns(b)) >
	    max_u64(LENGTH_FACTOR * shorter, shorter + LENGTH_SLACK_NS))
		return false;
	if (!finding_depth(a->finding) != !finding_depth(b->finding) &&
	    (finding_depth(a->finding) ? may_wait_for(b, a) : may_wait_for(a, b)))
		return true;
	if (finding_depth(a->finding) == 2 && finding_depth(b->finding) == 2 &&
	    MINOR_FACTOR * min_u64(a->ns, b->ns) > max_u64(a->ns, b->ns))
		return culprit_is_in(a, b) || culprit_is_in(b, a);
	return share_party(a, b);
}

/* A lasting cause has passing symptoms, but must not swallow a sharp incident. */
static bool is_symptom(const struct incident *part, const struct incident *whole)
{
	return length_ns(part) < length_ns(whole) && share_party(part, whole) &&
	       (!finding_depth(part->finding) ||
		(finding_depth(part->finding) == 2 ? culprit_is_in(part, whole) :
		 streq(part->finding->id, whole->finding->id))) &&
	       (double)part->ns * length_ns(whole) <= 2.0 * whole->ns * length_ns(part);
}

static struct incident *find_whole(const struct vec *open, const struct incident *part)
{
	struct incident *whole;

	vec_for_each(whole, open)
		if (overlap(part, whole) && are_one(part, whole))
			return whole;
	vec_for_each(whole, open)
		if (overlap(part, whole) && is_symptom(part, whole))
			break;
	return whole;
}

static int by_expiry(const void *a, const void *b)
{
	const struct incident *left = a, *right = b;

	return descending(expiry_ns(left), expiry_ns(right)) ?:
	       descending(left->ns, right->ns) ?: descending(left->cause, right->cause);
}

struct incident *incidents_take_ended(struct vec *open, uint64_t now_ns)
{
	while (open->count) {
		struct incident *part, *whole;

		vec_sort(open, by_expiry);
		part = open->items[open->count - 1];
		if (expiry_ns(part) >= now_ns && open->count <= MAX_OPEN)
			break;
		open->count--;
		whole = find_whole(open, part);
		if (!whole)
			return part;
		merge(whole, part);
	}
	return NULL;
}
