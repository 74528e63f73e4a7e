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

static struct criterion parse_user(const char *option, const char *value)
{
	struct criterion user = { .text = NULL };

	if (!*value)
		die("%s takes a user's name or uid", option);
	if (value[strspn(value, "0123456789")]) {
		user.text = lasting_text(value);
		if (!user_lookup(value, &user.number))
			user.number = FILTER_NO_UID;
		return user;
	}
	user.number = strtoull(value, NULL, 10);
	if (user.number > UINT_MAX)
		die("%s takes a user's name or uid, and %s is too large for a uid", option, value);
	return user;
}

static void add_user(struct filter *filter, const char *value)
{
	struct criterion user = parse_user("--user", value);
	struct utsname system;

	uname(&system);
	filter->host = lasting_text(system.nodename);
	filter_add(filter, FILTER_USER, user.text, user.number);
}

static void set_viewer(struct filter *filter, const char *value)
{
	static struct criterion viewer;

	viewer = parse_user("--as", value);
	if (viewer.number == FILTER_NO_UID)
		die("this machine knows no user '%s'; give --as the uid", value);
	filter->viewer = viewer.number ? &viewer : NULL;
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
	else if (option == OPTION_AS)
		set_viewer(filter, optarg);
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
	const struct criterion *user;

	vec_for_each(user, &filter->criteria[FILTER_USER])
		if (user->number == FILTER_NO_UID)
			die("there is no user '%s', or the name service does not answer; a uid will do",
			    user->text);
	check_processes(&filter->criteria[FILTER_PID]);
	check_processes(&filter->criteria[FILTER_TREE]);
}
