// SPDX-License-Identifier: GPL-2.0
/* What command lines and cgroups say of a process, and what its owner may be told. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/cmdline.h"
#include "collect/facts.h"
#include "collect/proctask.h"
#include "model/cgroups.h"
#include "model/own_view.h"
#include "unit.h"

#define ID "3f2a9c1b7d4e5f60718293a4b5c6d7e8f90123456789abcdef0123456789abcd"

/* In @line, "|" stands for the zero after an argument. */
static char *title_of(const char *comm, const char *line)
{
	struct strbuf title = STRBUF_INIT;
	char *bytes = xstrdup(line);

	for (size_t i = 0; line[i]; i++)
		bytes[i] = line[i] == '|' ? '\0' : line[i];
	strbuf_puts(&title, "");
	cmdline_title(&title, comm, bytes, strlen(line));
	free(bytes);
	return strbuf_detach(&title);
}

TEST(titles_are_steady_and_hold_no_argument)
{
	static const char *const cases[][3] = {
		{ "postgres", "postgres: checkpointer   |", "checkpointer" },
		{ "postmaster", "postgres: wal writer process   |", "wal writer" },
		{ "postgres", "postgres: 16/main: autovacuum worker shop|",
		  "16/main: autovacuum worker shop" },
		{ "postgres", "postgres: archiver last was 000000010000|", "archiver" },
		{ "postgres", "postgres: parallel worker for PID 77|", "parallel worker" },
		{ "postgres", "postgres: ann shop 10.0.0.7(40312) idle|", "ann shop 10.0.0.7" },
		{ "postgres", "postgres: ann shop 10.0.0.7(40312) SELECT|", "ann shop 10.0.0.7" },
		{ "postgres", "postgres: ann shop [local] idle in transaction|",
		  "ann shop [local]" },
		{ "postgres", "postgres: walsender rep ::1(5) streaming 0/30|",
		  "walsender rep ::1" },
		{ "postgres", "/usr/bin/postgres|-c|ssl_passphrase_command=echo secret|", "" },
		{ "nginx", "nginx: master process nginx -g env KEY=secret;|", "master" },
		{ "nginx", "nginx: worker process is shutting down|", "worker" },
		{ "nginx", "nginx: cache manager process|", "cache manager" },
		{ "nginx", "nginx|-g|secret process|", "" },
		{ "java", "java|-Dkey=secret|-cp|secret|a.b.Main|secret|", "a.b.Main" },
		{ "java", "java|-jar|-Xmx1g|/opt/my app.jar|secret|", "my app.jar" },
		{ "java", "java|--add-opens|a/b=c|-m|shop/a.Main|secret|", "shop/a.Main" },
		{ "java", "java|--module=shop|secret|", "shop" },
		{ "java", "java|@options|secret|", "" },
		{ "java", "java|--key|secret|a.Main|", "" },
		{ "java", "java|-cp|x.jar|a.Ma", "" },
		{ "java", "java|key=secret|", "" },
		{ "java", "", "" },
		{ "mysql", "mysql|-psecret|", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *title = title_of(cases[i][0], cases[i][1]);

		expect_text(title, cases[i][2]);
		free(title);
	}
}

static void add_table(struct snapshot *snapshot, const char *name, const char *lines)
{
	struct strbuf text = STRBUF_INIT;
	struct error error;

	strbuf_puts(&text, lines);
	snapshot_add(snapshot, table_parse(name, &text, 1, &error));
}

/* Returns when the exec is over. */
static int start_sleep(const char *path)
{
	struct strbuf line = STRBUF_INIT;
	int pid = fork();

	if (!pid) {
		execl(path, "name", "1000", NULL);
		_exit(1);
	}
	while (read_file(&line, "/proc/%d/cmdline", pid) && !streq(strbuf_text(&line), "name") &&
	       !waitpid(pid, NULL, WNOHANG))
		usleep(1000);
	strbuf_release(&line);
	return pid;
}

static void end_child(int pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

/* Both were "java" when the tasks were read, and one has become another program since. */
TEST(a_title_is_no_argument_of_the_next_program)
{
	struct collection collection = { .snapshot = snapshot_new() };
	int other = start_sleep("/bin/sleep"), java;
	const struct table *titles;
	char *tasks;

	expect(!symlink("/bin/sleep", "java"));
	java = start_sleep("./java");
	tasks = xasprintf("serial into kind pid state comm\n"
			  "1 0 process %d - java\n2 1 thread %d user java\n"
			  "3 0 process %d - java\n4 3 thread %d user java\n", other, other, java, java);
	add_table(collection.snapshot, "tasks", tasks);
	collect_titles(&collection);
	titles = snapshot_table(collection.snapshot, "titles");
	expect_u64(table_rows(titles), 1);
	expect_u64(table_u64(titles, 0, "pid"), java);
	expect_text(table_text(titles, 0, "title"), "1000");
	end_child(other);
	end_child(java);
	snapshot_put(collection.snapshot);
	free(tasks);
}

/* 10 is the user's own, 11 has run a set-uid program, and 12 has been used again by another. */
TEST(a_user_gets_no_rows_of_a_pid_that_was_anothers)
{
	struct snapshot *snapshot = snapshot_new(), *view;

	add_table(snapshot, "tasks", "serial pid uid flags state\n1 10 7 - blocked\n"
		  "2 11 7 - moved\n3 11 7 p exited\n4 12 7 - exited\n5 12 8 - exited\n");
	add_table(snapshot, "userstacks", "pid target\n10 /own\n11 /etc/shadow\n12 /others\n");
	view = own_view(snapshot, 7);
	expect_u64(table_rows(snapshot_table(view, "tasks")), 3);
	expect_u64(table_rows(snapshot_table(view, "userstacks")), 1);
	expect_text(table_text(snapshot_table(view, "userstacks"), 0, "target"), "/own");
	snapshot_put(view);
	snapshot_put(snapshot);
}

/* A change of uid leaves a task private, until it says otherwise. */
static int start_as_user(bool dumpable)
{
	int pid = fork();

	if (!pid) {
		if (!geteuid() && !setuid(60001))
			prctl(PR_SET_DUMPABLE, dumpable);
		raise(SIGSTOP);
		_exit(0);
	}
	waitpid(pid, NULL, WUNTRACED);
	return pid;
}

TEST(root_knows_private_tasks_without_the_module)
{
	int open = start_as_user(true), hidden = start_as_user(false), seen = 0;
	struct vec tasks = proc_tasks();
	const struct proc_task *task;

	vec_for_each(task, &tasks) {
		if (task->pid != open && task->pid != hidden)
			continue;
		expect_u64(task->is_private, task->pid == hidden && !geteuid());
		seen++;
	}
	expect_u64(seen, 2);
	end_child(open);
	end_child(hidden);
	vec_free_all(&tasks);
}

TEST(cgroups_name_their_job)
{
	/* Two paths, then the job and the path that stands for both. */
	static const char *const cases[][4] = {
		{ "/slurm/uid_7/job_12/step_0/task_1", "/system.slice/slurmd.service",
		  "Slurm job 12", "/slurm/uid_7/job_12" },
		{ "/system.slice/slurmstepd.scope/job_12/step_batch/user/task_0", "/",
		  "Slurm job 12", "/system.slice/slurmstepd.scope/job_12" },
		{ "/hadoop-yarn/container_e03_1490_0007_01_000002", "/",
		  "YARN container_e03_1490_0007_01_000002",
		  "/hadoop-yarn/container_e03_1490_0007_01_000002" },
		{ "/docker/" ID, "/system.slice/docker.service", "container 3f2a9c1b7d4e",
		  "/docker/" ID },
		{ "/kubepods.slice/cri-containerd-" ID ".scope/init.scope", "/",
		  "container 3f2a9c1b7d4e", "/kubepods.slice/cri-containerd-" ID ".scope" },
		{ "/lxc/web", "/", "container web", "/lxc/web" },
		{ "/system.slice", "/system.slice/nginx.service", "nginx.service",
		  "/system.slice/nginx.service" },
		{ "/user.slice", "/user.slice/session-3.scope", "session-3.scope",
		  "/user.slice/session-3.scope" },
		{ "/batch/job_12", "/user.slice/session-3.scope", "", "/batch/job_12" },
		{ "/", "/", "", "/" },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		const char *const *test = cases[i / 2];
		struct vec paths = VEC_INIT;
		struct cgroups *cgroups;

		vec_push(&paths, test[i % 2]);
		vec_push(&paths, test[1 - i % 2]);
		cgroups = cgroups_new(&paths);
		expect_text(cgroups->job, test[2]);
		expect_text(cgroups->path, test[3]);
		cgroups_free(cgroups);
		vec_release(&paths);
	}
}
