// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/facts.h"
#include "collect/service.h"

/* These are as in packaging/service. */
#define RECORDER_PID_FILE	"/var/run/taskwhy-recorder.pid"
#define DEFAULT_RECORDING	"/var/log/taskwhy/node.tw"
#define SETTING			"RECORDING="
static const char *const settings_files[] = { "/etc/sysconfig/taskwhy", "/etc/default/taskwhy" };

/* A recorder opens its file before all else, or in the place of one that it closed. */
#define LAST_FD 31

/* Reading a process's links takes no mmap_sem, and touches no mount. */
static void find_output(int pid, char *path, size_t size)
{
	for (int fd = STDERR_FILENO + 1; fd <= LAST_FD; fd++) {
		struct stat link;
		char name[48];
		ssize_t length;

		snprintf(name, sizeof(name), "/proc/%d/fd/%d", pid, fd);
		length = readlink(name, path, size - 1);
		path[length > 0 ? length : 0] = '\0';
		if (*path == '/' && !starts_with(path, "/proc/") && !starts_with(path, "/sys/") &&
		    !lstat(name, &link) && (link.st_mode & 0200))
			return;
	}
	*path = '\0';
}

/* A recorder holds a lock on its file, which anyone can see in /proc/locks. */
static void add_recorder(void *recorders, const char *lock)
{
	struct strbuf text = STRBUF_INIT;
	struct running_recorder *recorder;
	char path[PATH_MAX];
	int pid;

	if (sscanf(lock, "%*s FLOCK %*s WRITE %d", &pid) == 1 &&
	    read_file(&text, "/proc/%d/stat", pid) && strstr(text.text, " (taskwhy) ")) {
		find_output(pid, path, sizeof(path));
		recorder = vec_push(recorders, xzalloc(sizeof(*recorder) + strlen(path) + 1));
		recorder->pid = pid;
		recorder->service = read_file(&text, RECORDER_PID_FILE) && atoi(text.text) == pid;
		strcpy(recorder->path, path);
	}
	strbuf_release(&text);
}

struct vec running_recorders(void)
{
	struct vec recorders = VEC_INIT;

	read_list("/proc/locks", add_recorder, &recorders);
	return recorders;
}

/* The last assignment in a file of the shell's, or NULL. It lies within @text. */
static char *find_setting(char *text)
{
	char *line, *value = NULL;

	while ((line = strsep(&text, "\r\n"))) {
		line += strspn(line, " \t");
		if (!starts_with(line, SETTING))
			continue;
		value = line + strlen(SETTING);
		if (*value == '"' || *value == '\'')
			*strchrnul(value + 1, *value) = '\0';
		else
			value[strcspn(value, " \t")] = '\0';
		value += *value == '"' || *value == '\'';
	}
	return value;
}

/* A recording that only root may look for is taken to be there. */
static char *configured_recording(void)
{
	struct strbuf text = STRBUF_INIT;
	const char *setting = NULL;
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(settings_files) && !setting; i++)
		if (read_file(&text, "%s", settings_files[i]))
			setting = find_setting(text.text);
	setting = setting ?: DEFAULT_RECORDING;
	if (!access(setting, F_OK) || errno == EACCES)
		path = xstrdup(setting);
	strbuf_release(&text);
	return path;
}

char *service_recording(void)
{
	struct vec recorders = running_recorders();
	const struct running_recorder *recorder;
	char *path;

	vec_for_each(recorder, &recorders)
		if (recorder->service && *recorder->path)
			break;
	path = recorder ? xstrdup(recorder->path) : configured_recording();
	recorder = vec_at(&recorders, 0);
	if (!path && recorders.count == 1 && *recorder->path)
		path = xstrdup(recorder->path);
	vec_free_all(&recorders);
	return path;
}
