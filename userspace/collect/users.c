// SPDX-License-Identifier: GPL-2.0
/*
 * The table "users": the names of the uids in a snapshot. Each is asked for once,
 * and after the name service has failed to answer it is left alone for a while.
 */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/errand.h"
#include "collect/facts.h"
#include "collect/users.h"
#include "util/clock.h"

#define RETRY_NS (600 * NSEC_PER_SEC)

struct user {
	uint64_t uid;
	char name[64];			/* "" if it has none */
	uint64_t ask_at_ns;		/* when to ask, while it has none */
	uint64_t listed_in;		/* the number of the latest snapshot that has it */
};

struct question {
	const char *name;		/* or NULL, and the uids of these: */
	struct vec users;
	struct user answer;
};

static struct map known;		/* struct user by uid, for the life of the program */
static uint64_t silent_until_ns;

static void answer(int out, const struct passwd *entry)
{
	struct user user = { .uid = 0 };

	if (!entry)
		return;
	user.uid = entry->pw_uid;
	snprintf(user.name, sizeof(user.name), "%s", entry->pw_name);
	if (write(out, &user, sizeof(user)) < 0)
		_exit(1);
}

static void ask(void *context, int out)
{
	const struct question *question = context;
	const struct user *user;

	if (question->name)
		answer(out, getpwnam(question->name));
	vec_for_each(user, &question->users)
		answer(out, getpwuid(user->uid));
}

static void take(void *context, const void *message)
{
	struct question *question = context;
	struct user *user;

	question->answer = *(const struct user *)message;
	user = map_get(&known, question->answer.uid);
	if (user)
		memcpy(user->name, question->answer.name, sizeof(user->name));
}

static void put_question(struct question *question)
{
	static struct errand errand = {
		.work = ask, .take = take, .message_size = sizeof(struct user)
	};

	if (errand_run(&errand, question) != ERRAND_DONE)
		silent_until_ns = clock_ns(CLOCK_MONOTONIC) + RETRY_NS;
}

bool user_lookup(const char *name, uint64_t *uid)
{
	struct question question = { .name = name };

	if (!silent_until_ns)
		put_question(&question);
	*uid = question.answer.uid;
	return *question.answer.name;
}

static void gather(struct vec *users, const struct table *table, const char *column,
		   uint64_t number)
{
	int index = table_column(table, column);
	uint64_t previous = UINT64_MAX;

	table_for_each(row, table) {
		uint64_t uid = table_cell_u64(table, row, index);
		struct user *user;

		if (uid == previous)
			continue;
		previous = uid;
		user = map_get(&known, uid) ?: map_put(&known, uid, xzalloc(sizeof(*user)));
		user->uid = uid;
		if (user->listed_in != number)
			vec_push(users, user);
		user->listed_in = number;
	}
}

/* The node's own users have the low uids, so they are named before a server is asked. */
static int by_uid(const void *a, const void *b)
{
	return descending(((const struct user *)b)->uid, ((const struct user *)a)->uid);
}

void collect_users(const struct collection *collection)
{
	static uint64_t number;
	const struct snapshot *snapshot = collection->snapshot;
	struct table *table = table_new("users", "uid name");
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct question question = { .name = NULL };
	struct vec users = VEC_INIT;
	struct user *user;

	gather(&users, snapshot_table(snapshot, "tasks"), "uid", ++number);
	if (streq(snapshot_status(snapshot, "view"), "own")) {
		gather(&users, snapshot_table(snapshot, "preemptions"), "culprit_uid", number);
		gather(&users, snapshot_table(snapshot, "neighbours"), "uid", number);
	}
	vec_sort(&users, by_uid);
	vec_for_each(user, &users) {
		if (*user->name || now_ns < max_u64(user->ask_at_ns, silent_until_ns))
			continue;
		user->ask_at_ns = now_ns + RETRY_NS;
		vec_push(&question.users, user);
	}
	if (question.users.count)
		put_question(&question);
	vec_for_each(user, &users) {
		if (!*user->name)
			continue;
		table_put_u64(table, user->uid);
		table_put(table, user->name);
	}
	snapshot_add(collection->snapshot, table);
	vec_release(&question.users);
	vec_release(&users);
}
