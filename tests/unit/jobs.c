// SPDX-License-Identifier: GPL-2.0
/* What command lines and cgroups say of a process. */
#include <stdlib.h>

#include "collect/cmdline.h"
#include "model/cgroups.h"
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
