// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "cmd/options.h"
#include "cmd/scope.h"
#include "collect/proctask.h"
#include "collect/users.h"
#include "util/text.h"

/* Options last as long as the program, and so does the text that is made of them. */
static const char *lasting_text(const char *bytes)
{
	static struct vec texts;
	struct strbuf field = STRBUF_INIT;

	text_escape(&field, bytes);
	text_decode(field.text);
	return vec_push(&texts, strbuf_detach(&field));
}

static void add_comm(struct filter *filter, const char *name)
{
	if (!*name)
		die("--comm takes a process's name, such as postgres");
	filter_add(filter, FILTER_COMM, lasting_text(name), 0);
}

static void add_user(struct filter *filter, const char *user)
{
	struct utsname system;
	uint64_t uid;

	if (!*user)
		die("--user takes a user's name or uid");
	if (!user[strspn(user, "0123456789")]) {
		uid = strtoull(user, NULL, 10);
		if (uid > UINT_MAX)
			die("--user takes a user's name or uid, and %s is too large for a uid", user);
		filter_add(filter, FILTER_USER, NULL, uid);
		return;
	}
	uname(&system);
	filter->host = lasting_text(system.nodename);
	filter_add(filter, FILTER_USER, lasting_text(user),
		   user_lookup(user, &uid) ? uid : FILTER_NO_UID);
}

/* A whole line of /proc/PID/cgroup will do, as will libcgroup's "cpu:/batch". */
static void add_cgroup(struct filter *filter, const char *value)
{
	const char *slash = strchr(value, '/');
	char *copy = xstrdup(slash && slash > value && slash[-1] == ':' ? slash : value);
	struct strbuf path = STRBUF_INIT;
	char *rest = copy, *folder;

	if (!*value)
		die("--cgroup takes a path as in /proc/PID/cgroup, such as /system.slice/nginx.service");
	if (starts_with(value, "/sys/fs/cgroup/"))
		die("--cgroup takes a path as in /proc/PID/cgroup, without the folder where it is mounted");
	while ((folder = strsep(&rest, "/")))
		if (*folder)
			strbuf_printf(&path, "/%s", folder);
	filter_add(filter, FILTER_CGROUP, lasting_text(path.text ?: "/"), 0);
	strbuf_release(&path);
	free(copy);
}

static enum sum_by parse_by(const char *value)
{
	for (int by = BY_NOTHING + 1; by < NR_SUM_BYS; by++)
		if (streq(value, sum_by_names[by]))
			return by;
	die("--by takes cgroup, user or comm, not '%s'", value);
}

bool scope_option(struct filter *filter, int option)
{
	if (option == 'p')
		filter_add(filter, FILTER_PID, NULL, option_pid(optarg));
	else if (option == OPTION_TREE)
		filter_add(filter, FILTER_TREE, NULL, option_number("--tree", optarg, 1, INT_MAX));
	else if (option == OPTION_COMM)
		add_comm(filter, optarg);
	else if (option == OPTION_USER)
		add_user(filter, optarg);
	else if (option == OPTION_CGROUP)
		add_cgroup(filter, optarg);
	else if (option == OPTION_BY)
		filter->by = parse_by(optarg);
	else
		return false;
	return true;
}

static void check_processes(const struct vec *pids)
{
	struct criterion *pid;

	vec_for_each(pid, pids) {
		int process = proc_pid_of(pid->number);

		if (!process)
			die("there is no process %" PRIu64, pid->number);
		pid->number = process;
	}
}

void scope_check_live(struct filter *filter)
{
	check_processes(&filter->criteria[FILTER_PID]);
	check_processes(&filter->criteria[FILTER_TREE]);
}
