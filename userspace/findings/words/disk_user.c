// SPDX-License-Identifier: GPL-2.0
/* The words for the programs that take a disk from others. */
#include <stdlib.h>

#include "findings/graph/servants.h"
#include "findings/words/words.h"

static struct party *party_of_share(const struct disk_share *share, uint64_t ns)
{
	const struct process *process;
	struct party *party;
	uint64_t count = 0;

	vec_for_each(process, &share->program->processes)
		if (io_bytes(&process->usage.io) || process->usage.requests.count)
			count += process->count;
	if (count <= 1 ||
	    reaches(io_bytes(&share->process->usage.io), NEARLY_ALL_PERCENT, io_bytes(&share->io)))
		return party_of_process(share->process, ns);
	party = party_new(PARTY_TASK, ns, "%s %s processes", human_count(count),
			  share->process->comm);
	party_identify(party, 0, share->process->comm);
	return party;
}

static bool has_small_requests(const struct disk_share *share)
{
	return !reaches(share->load.bytes, MENTION_PERCENT, load_cost(&share->load));
}

/* Whether it is the number of its requests, not their size, that makes its share. */
static bool by_requests(const struct disk_share *share, const struct disk_load *all)
{
	double of_requests = (double)share->load.requests / (all->requests ?: 1);
	double of_bytes = (double)share->load.bytes / (all->bytes ?: 1);

	if (!has_small_requests(share))
		return of_requests > of_bytes && 100 * of_bytes < NEARLY_ALL_PERCENT;
	return 100 * of_requests >= NEARLY_ALL_PERCENT * of_bytes;
}

static void put_share(struct strbuf *text, const struct disk_share *share,
		      const struct disk_users *users)
{
	const struct disk_load *all = &users->all;

	if (by_requests(share, all))
		strbuf_printf(text, "%s of the requests to %s",
			      human_share(share->load.requests, all->requests), users->disk);
	else
		strbuf_printf(text, "%s of the traffic on %s",
			      human_share(share->load.bytes, all->bytes), users->disk);
}

static void say_load(struct finding *finding, const struct window *window,
		     const struct disk_share *share, const char *name, const char *disk)
{
	struct strbuf line = STRBUF_INIT;

	if (!share->process->kthread)
		finding_evidence(finding, "%s read %s and wrote %s a second%s", name,
				 human_bytes(per_second(window, share->io.read_bytes)),
				 human_bytes(per_second(window, io_written_bytes(&share->io))),
				 share->inferred || has_requests(window) ?
				 ", on all disks together" : "");
	if (!share->load.requests)
		return;
	strbuf_printf(&line, "on %s %s made %s requests a second, of %s each", disk,
		      share->process->kthread ? name : "that",
		      human_count(per_second(window, share->load.requests)),
		      human_bytes(share->load.bytes / share->load.requests));
	if (reaches(share->written_back.bytes, MENTION_PERCENT, share->load.bytes))
		strbuf_printf(&line, "; %s of the bytes were its dirty pages, written out by other tasks",
			      human_share(share->written_back.bytes, share->load.bytes));
	if (has_small_requests(share) &&
	    reaches(share->journal_requests, MENTION_PERCENT, share->load.requests))
		strbuf_printf(&line, "; %s of the requests were the journal's, for commits that it waited for",
			      human_share(share->journal_requests, share->load.requests));
	finding_evidence(finding, "%s", line.text);
	strbuf_release(&line);
}

static void advise(struct graph *graph, struct finding *finding, const struct disk_share *share)
{
	const struct mechanism *chore = share->process->kthread ?
					duty_row(graph, share->process) : NULL;
	const struct usage *usage = &share->process->usage;
	const char *comm = share->process->comm;

	*finding->advice = '\0';
	*finding->command = '\0';
	if (chore && chore->harm) {
		finding_summary(finding, ": %s", chore->words);
		finding_advice(finding, "%s %s", chore->advice, chore->harm);
		return;
	}
	finding_advice(finding,
		       "Slow %s down, run it at a quiet time, or move its files or those of %s to another disk.",
		       comm, finding->process->comm);
	if (share->io.read_bytes > io_written_bytes(&share->io))
		finding_advice(finding,
			       "Under the cfq or bfq scheduler, ionice -c3 holds back its reads.");
	else if (has_small_requests(share) &&
		 (usage_call(usage, "fsync") || usage_call(usage, "fdatasync")))
		finding_advice(finding, "If %s synced less often, it would need fewer requests.", comm);
}

static void say_drained(struct finding *finding, const struct disk_users *users)
{
	if (users->drained)
		finding_evidence(finding, "shares of %s are estimates: they leave out the work of a queue of %s requests from before the window",
				 users->disk, human_count(users->drained));
}

void say_disk_culprit(struct inquiry *inquiry, struct finding *finding,
		      const struct disk_users *users)
{
	const struct disk_share *share = users->rivals;
	struct party *culprit = party_of_share(share, scale_u64(finding->ns, load_cost(&share->load),
								load_cost(&users->all)));
	struct strbuf text = STRBUF_INIT;

	put_share(&text, share, users);
	finding_summary(finding, "; %s %scaused %s", culprit->name,
			share->inferred ? "probably " : "", text.text);
	strbuf_release(&text);
	say_load(finding, inquiry->window, share, culprit->name, users->disk);
	say_drained(finding, users);
	finding_root(finding, "its turn", culprit);
	advise(inquiry->graph, finding, share);
}

void say_disk_rivals(struct finding *finding, const struct disk_users *users)
{
	for (const struct disk_share *share = users->rivals + !!users->culprit;
	     share < users->rivals + DISK_RIVALS &&
	     reaches(load_cost(&share->load), MENTION_PERCENT, load_cost(&users->all)); share++) {
		struct party *party = party_of_share(share, 0);
		struct strbuf text = STRBUF_INIT;

		put_share(&text, share, users);
		finding_evidence(finding, "%s %scaused %s", party->name,
				 share->inferred ? "probably " : "", text.text);
		strbuf_release(&text);
		party_free(party);
		if (share == users->rivals)
			say_drained(finding, users);
	}
}
