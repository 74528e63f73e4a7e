// SPDX-License-Identifier: GPL-2.0
/*
 * A pipe that others hold open too, a futex or a semaphore tells nobody of a death.
 * What points to the dead is who used to end the waits there, and when that stopped.
 */
#include "findings/graph/bereaved.h"

/* One process's earlier waits in one place. */
struct history {
	uint64_t count, longest_ns;
};

struct histories {
	/* By the place; by that and the waker's name; by those and its pid. */
	struct map by_key;
	struct vec all;
};

static uint64_t place_key(uint64_t pid, const char *call, const char *target, uint64_t inode)
{
	return hash_u64(hash_text(hash_text(hash_u64(0, pid), call), target), inode);
}

static void remember(struct histories *histories, uint64_t key, const struct table *waits,
		     size_t row)
{
	struct history *history = map_get(&histories->by_key, key);

	if (!history)
		history = map_put(&histories->by_key, key,
				  vec_push(&histories->all, xzalloc(sizeof(*history))));
	history->count += table_u64(waits, row, "count");
	history->longest_ns = max_u64(history->longest_ns, table_u64(waits, row, "longest_ns"));
}

/* The window's own rows will not do, as the death may have come before it. */
static void read_histories(struct histories *histories, const struct table *waits)
{
	table_for_each(row, waits) {
		const char *result = table_text(waits, row, "result");
		uint64_t key;

		/* An untimed wait has no result, but one that a task ended was answered. */
		if (*result ? !streq(result, "ok") : !table_u64(waits, row, "waker_pid"))
			continue;
		key = place_key(table_u64(waits, row, "pid"), table_text(waits, row, "call"),
				table_text(waits, row, "target"), table_u64(waits, row, "inode"));
		remember(histories, key, waits, row);
		key = hash_text(key, table_text(waits, row, "waker"));
		remember(histories, key, waits, row);
		remember(histories, hash_u64(key, table_u64(waits, row, "waker_pid")), waits, row);
	}
}

static struct history history_of(const struct histories *histories, uint64_t key)
{
	const struct history *history = map_get(&histories->by_key, key);

	return history ? *history : (struct history){ 0, 0 };
}

static bool is_on_channel(const struct wait_row *wait)
{
	return wait_on(wait, "pipe") || wait_on(wait, "unix");
}

static bool may_be_left(const struct stall *stall)
{
	return stall->wait.blocked_ns >= BEREAVED_NS &&
	       (is_on_channel(&stall->wait) ||
		patterns_match("futex semop semtimedop msgrcv mq_timedreceive", stall->wait.call));
}

static bool are_kin(const struct process *process, const struct death *death)
{
	return process->pid == death->ppid || process->ppid == death->pid ||
	       (process->ppid == death->ppid && streq(process->comm, death->comm));
}

static bool waits_for(const struct histories *histories, struct bereaved *bereaved)
{
	const struct stall *stall = bereaved->stall;
	const struct death *death = bereaved->death;
	const struct wait_row *wait = &stall->wait;
	uint64_t place = place_key(stall->pid, wait->call, wait->target, wait->inode);
	uint64_t named = hash_text(place, death->comm), usual_ns, since_ns;

	since_ns = sub_u64(stall->start_ns + wait->blocked_ns, death->at_ns);
	/* A daemon's socket or pipe is written to by all, and it waits for none of them. */
	if (since_ns < BEREAVED_NS || (is_on_channel(wait) && !are_kin(stall->process, death)))
		return false;
	bereaved->longest_ns = history_of(histories, place).longest_ns;
	bereaved->ended_by_dead = history_of(histories, hash_u64(named, death->pid)).count;
	usual_ns = max_u64(BEREAVED_FACTOR * bereaved->longest_ns, BEREAVED_NS);
	if (stall->start_ns > death->at_ns + usual_ns)
		return false;
	/* One that was ended on purpose may have been idle, so the pace must break at its death. */
	if (death_is_ordinary(death))
		return bereaved->ended_by_dead >= BEREAVED_WAITS && since_ns >= usual_ns &&
		       stall->start_ns + usual_ns >= death->at_ns;
	/* A worker may die of its first piece of work. */
	return bereaved->ended_by_dead ||
	       (is_on_channel(wait) && stall->pid == death->ppid && stall->start_ns < death->at_ns &&
		(streq(stall->process->comm, death->comm) || history_of(histories, named).count));
}

struct vec find_bereaved(const struct window *window)
{
	struct histories histories = { .all = VEC_INIT };
	struct vec found = VEC_INIT;
	const struct stall *stall;
	const struct death *death;

	if (window->deaths.count)
		read_histories(&histories, snapshot_table(window->last, "waits"));
	vec_for_each(stall, &window->waiting) {
		if (!window->deaths.count || !may_be_left(stall))
			continue;
		vec_for_each(death, &window->deaths) {
			struct bereaved bereaved = { stall, death, 0, 0 };

			if (waits_for(&histories, &bereaved)) {
				vec_push(&found, memcpy(xzalloc(sizeof(bereaved)), &bereaved,
							sizeof(bereaved)));
				break;
			}
		}
	}
	map_release(&histories.by_key);
	vec_free_all(&histories.all);
	return found;
}
