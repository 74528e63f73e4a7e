// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/facts.h"
#include "collect/proctask.h"
#include "util/clock.h"

#define PF_KTHREAD 0x00200000

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
	STAT_PPID = 4,
	STAT_FLAGS = 9,
	STAT_MINFLT = 10,
	STAT_CMINFLT = 11,
	STAT_MAJFLT = 12,
	STAT_UTIME = 14,
	STAT_STIME = 15,
	STAT_STARTTIME = 22,
	STAT_PROCESSOR = 39,
	STAT_BLKIO_TICKS = 42,
	NR_STAT_FIELDS
};

static bool parse_stat(char *text, struct proc_task *task)
{
	uint64_t tick_ns = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	char *name = strchr(text, '('), *at = strrchr(text, ')');
	uint64_t field[NR_STAT_FIELDS];

	if (!name || !at || at < name || strlen(at) < 3)
		return false;
	*at = '\0';
	snprintf(task->comm, sizeof(task->comm), "%s", name + 1);
	task->state = at[2];
	at += 3;
	for (int i = STAT_PPID; i < NR_STAT_FIELDS; i++)
		field[i] = strtoull(at, &at, 10);

	task->ppid = field[STAT_PPID];
	task->cpu = field[STAT_PROCESSOR];
	task->kthread = field[STAT_FLAGS] & PF_KTHREAD;
	task->reaped = field[STAT_CMINFLT];
	task->start_ns = field[STAT_STARTTIME] * tick_ns;
	task->io_ns = field[STAT_BLKIO_TICKS] * tick_ns;
	task->counts.user_ns = field[STAT_UTIME] * tick_ns;
	task->counts.kernel_ns = field[STAT_STIME] * tick_ns;
	task->counts.minor = field[STAT_MINFLT];
	task->counts.major = field[STAT_MAJFLT];
	return true;
}

/* The scheduler's exact time on a CPU is split as the ticks are. */
static void parse_schedstat(char *text, struct proc_task *task)
{
	struct proc_counts *counts = &task->counts;
	uint64_t cpu_ns = strtoull(text, &text, 10);

	task->runqueue_ns = strtoull(text, NULL, 10);
	if (!cpu_ns)
		return;
	counts->kernel_ns = task->kthread ? cpu_ns :
		scale_u64(cpu_ns, counts->kernel_ns,
			  counts->user_ns + counts->kernel_ns);
	counts->user_ns = cpu_ns - counts->kernel_ns;
}

/* The name, on the first line, has its newlines escaped. */
static uint64_t status_field(const struct strbuf *status, const char *label)
{
	const char *at = strstr(strbuf_text(status), label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The files of a task that is not dumpable are root's, and so are a zombie's. */
static bool is_private(const struct proc_task *task)
{
	struct stat status;
	char path[64];

	if (!task->uid || task->state == 'Z' || geteuid())
		return false;
	snprintf(path, sizeof(path), "/proc/%d/task/%d/status", task->pid, task->tid);
	return stat(path, &status) || status.st_uid != task->uid;
}

static bool read_task(struct strbuf *text, struct proc_task *task)
{
	char folder[48];

	snprintf(folder, sizeof(folder), "/proc/%d/task/%d", task->pid, task->tid);
	if (!read_file(text, "%s/stat", folder) || !parse_stat(text->text, task))
		return false;
	if (read_file(text, "%s/schedstat", folder))
		parse_schedstat(text->text, task);
	task->read_ns = clock_ns(CLOCK_MONOTONIC);
	if (!read_file(text, "%s/status", folder))
		return false;
	task->uid = status_field(text, "\nUid:");
	task->is_private = is_private(task);
	task->counts.voluntary = status_field(text, "\nvoluntary_ctxt_switches:");
	task->counts.involuntary =
		status_field(text, "\nnonvoluntary_ctxt_switches:");
	if (strchr("SDT", task->state) && read_file(text, "%s/wchan", folder) &&
	    !streq(text->text, "0"))
		snprintf(task->wchan, sizeof(task->wchan), "%s", text->text);
	return true;
}

/* The next entry that is a number, or 0. */
static int next_number(DIR *folder)
{
	const struct dirent *entry;

	while (folder && (entry = readdir(folder)))
		if (atoi(entry->d_name) > 0)
			return atoi(entry->d_name);
	return 0;
}

static void read_process(struct strbuf *text, int pid, struct vec *tasks)
{
	char path[32];
	DIR *folder;
	int tid;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	folder = opendir(path);
	while ((tid = next_number(folder))) {
		struct proc_task *task = xzalloc(sizeof(*task));

		task->pid = pid;
		task->tid = tid;
		if (read_task(text, task))
			vec_push(tasks, task);
		else
			free(task);
	}
	if (folder)
		closedir(folder);
}

struct vec proc_tasks(void)
{
	struct strbuf text = STRBUF_INIT;
	struct vec tasks = VEC_INIT;
	DIR *proc = opendir("/proc");
	int pid;

	while ((pid = next_number(proc)))
		read_process(&text, pid, &tasks);
	if (proc)
		closedir(proc);
	strbuf_release(&text);
	return tasks;
}

int proc_pid_of(int tid)
{
	struct strbuf text = STRBUF_INIT;
	int pid;

	read_file(&text, "/proc/%d/status", tid);
	pid = status_field(&text, "\nTgid:");
	strbuf_release(&text);
	return pid;
}

uint64_t proc_uptime_ns(void)
{
	struct strbuf text = STRBUF_INIT;
	uint64_t ns;

	read_file(&text, "/proc/uptime");
	ns = strtod(strbuf_text(&text), NULL) * NSEC_PER_SEC;
	strbuf_release(&text);
	return ns;
}

int proc_self(void)
{
	char number[16] = "";

	return readlink("/proc/self", number, sizeof(number) - 1) > 0 ? atoi(number) : 0;
}

bool proc_is_own(void)
{
	return proc_self() == getpid();
}

uint64_t proc_own_queued_ns(void)
{
	struct strbuf text = STRBUF_INIT;
	struct proc_task self = { .runqueue_ns = 0 };

	if (read_file(&text, "/proc/self/schedstat"))
		parse_schedstat(text.text, &self);
	strbuf_release(&text);
	return self.runqueue_ns;
}
