// SPDX-License-Identifier: GPL-2.0
/* Who is blamed for a wait for a disk, and when nobody may be. */
#include <stdlib.h>

#include "findings/findings.h"
#include "unit.h"

#define MIB (UINT64_C(1) << 20)

/* The threads' serials */
#define APP	"3"
#define JOB	"5"
#define FLUSH	"9"
#define REQUESTS(thread, dev, op, count, mb) thread " " dev " " op " " #count " " #mb "000000\n"

/*
 * For ten seconds app waits for sda, which holds /a; sdb holds /b, and /n is NFS.
 * Sizes are in MiB.
 */
struct scene {
	unsigned int sda, sdb;
	unsigned int app_read, job_read, job_written, job_cancelled;
	const char *job_file;		/* "DEV PATH" that it waits for, or NULL */
	const char *job_flags;
	bool quick;			/* sda served only app's requests slowly */
	bool twin;			/* a second program waits like app */
	/* Rows of "requests", from REQUESTS(). Without them there is no such table. */
	const char *requests;
	unsigned int drained;		/* requests in its queue at the start alone */
	const char *below;		/* what sda rests on */
};

static void put_task(struct strbuf *text, uint64_t end, int pid, const char *comm,
		     const char *flags, const unsigned int *mib)
{
	strbuf_printf(text, "%d 0 process %d 0 %s - 0 0 0 0 0 0 0 0 %s\n", 2 * pid, pid, flags,
		      comm);
	strbuf_printf(text, "%d %d thread %d %d %s user 0 0 0 %" PRIu64 " %" PRIu64, 2 * pid + 1,
		      2 * pid, pid, pid, flags, end * 10 * NSEC_PER_SEC, end * 9 * NSEC_PER_SEC);
	for (int i = 0; i < 3; i++)
		strbuf_printf(text, " %" PRIu64, end * mib[i] * MIB);
	strbuf_printf(text, " %s\n", comm);
}

static void put_wait(struct strbuf *text, uint64_t end, int pid, const char *file)
{
	if (end && file)
		strbuf_printf(text, "%d %d read D 1 90 9000000000 ok file %s\n", 2 * pid, pid,
			      file);
}

static void put_snapshot(struct strbuf *text, const struct scene *scene, uint64_t end)
{
	const unsigned int app[3] = { scene->app_read }, none[3] = { 0 };
	const unsigned int job[] = { scene->job_read, scene->job_written, scene->job_cancelled };

	strbuf_printf(text, "taskwhy recording 1\n[status]\nname value\nformat 1\nload_id 1\n"
		      "now_ns %1$" PRIu64 "\nrealtime_ns %1$" PRIu64 "\n",
		      (100 + end * 10) * NSEC_PER_SEC);
	strbuf_puts(text, "[tasks]\nserial into kind pid tid flags state age_ns user_ns "
		    "runqueue_ns blocked_ns d_ns read_bytes write_bytes cancelled_bytes comm\n");
	put_task(text, end, 1, "app", "-", app);
	put_task(text, end, 2, "job", scene->job_flags ?: "-", job);
	put_task(text, end, 3, "twin", "-", app);
	put_task(text, end, 4, "flush", "k", none);
	if (scene->requests)
		strbuf_printf(text, "[requests]\nserial dev op count bytes\n%s",
			      end ? scene->requests : "");
	strbuf_puts(text, "[waits]\nserial row call sleep stack count blocked_ns result "
		    "target_kind dev target\n");
	put_wait(text, end, 1, "8:0 /a/table");
	put_wait(text, end, 2, scene->job_file);
	put_wait(text, end, 3, scene->twin ? "8:0 /a/index" : NULL);
	strbuf_printf(text, "[disks]\ndev requests bytes write_bytes request_ns name below in_flight\n"
		      "8:0 %1$" PRIu64 " %2$" PRIu64 " %2$" PRIu64 " %3$" PRIu64 " sda %4$s %5$u\n",
		      end * 900, end * scene->sda * MIB,
		      end * (scene->quick ? 10 : 40) * NSEC_PER_SEC, scene->below ?: "-",
		      end ? 0 : scene->drained);
	strbuf_printf(text, "8:16 1 %1$" PRIu64 " %1$" PRIu64 " %2$" PRIu64 " sdb - 0\n",
		      end * scene->sdb * MIB, scene->below ? end * 40 * NSEC_PER_SEC : 1);
	strbuf_puts(text, "[stacks]\nstack frames\n1 vfs_read;io_schedule\n"
		    "[mounts]\ndev type source point\n8:0 ext4 /dev/sda /a\n"
		    "8:16 ext4 /dev/sdb /b\n0:20 nfs filer:/ /n\n[end]\n");
}

/* The summary of app's finding has @words; with NULL, the disk alone is blamed. */
static void expect_blame_at(int line, struct scene scene, const char *words)
{
	struct strbuf text = STRBUF_INIT;
	const struct finding *finding;
	struct window *window;
	const char *evidence;
	struct vec findings;

	put_snapshot(&text, &scene, 0);
	put_snapshot(&text, &scene, 1);
	window = window_of_text(text.text);
	findings = findings_run(window);
	vec_for_each(finding, &findings)
		if (finding->process == process_named(window, "app"))
			break;
	if (expect_at(__FILE__, line, finding && finding->culprit, "app has no culprit")) {
		expect_text_at(__FILE__, line, finding->culprit->name,
			       words ? "job (2)" : "sda", true);
		if (words) {
			expect_text_at(__FILE__, line, finding->summary, words, false);
			expect_u64_at(__FILE__, line, "findings", findings.count, 1);
			expect_u64_at(__FILE__, line, "victims", finding->victims.count,
				      1 + scene.twin);
			vec_for_each(evidence, &finding->evidence)
				if (strstr(evidence, "are estimates"))
					break;
			expect_at(__FILE__, line, !evidence == !scene.drained,
				  "the share is called an estimate just if a queue drained");
		}
	}
	findings_release(&findings);
	window_free(window);
	strbuf_release(&text);
}

#define expect_blame(words, ...) expect_blame_at(__LINE__, (struct scene){ __VA_ARGS__ }, words)

TEST(a_disks_heavy_user_is_the_culprit)
{
	expect_blame("job (2) caused 90% of the traffic on sda",
		     .sda = 100, .app_read = 2, .job_read = 90, .job_file = "8:0 /a/x");
	expect_blame("job (2) caused 90%", .twin = true,
		     .sda = 100, .app_read = 2, .job_read = 90, .job_file = "8:0 /a/x");
}

TEST(a_share_without_a_draining_queue_is_an_estimate)
{
	expect_blame("job (2) caused 100%", .sda = 100, .drained = 300, .job_read = 70,
		     .job_file = "8:0 /a/x", .requests = REQUESTS(JOB, "8:0", "read", 600, 70));
}

TEST(an_inferred_disk_is_said_to_be_probable)
{
	/* A buffered writer that never had to wait */
	expect_blame("job (2) probably caused 80%", .sda = 100, .job_written = 80);
	/* One that may have sent some of its bytes to the other disk */
	expect_blame("job (2) probably caused 80%", .sda = 100, .sdb = 40, .job_written = 120);
	expect_blame("job (2) probably caused 90%",
		     .sda = 100, .sdb = 50, .job_read = 90, .job_file = "8:0 /a/x");
}

TEST(bytes_that_went_elsewhere_blame_nobody)
{
	expect_blame(NULL, .sda = 100, .sdb = 90, .job_written = 90);
	expect_blame(NULL, .sda = 100, .sdb = 20, .job_read = 90, .job_file = "8:16 /b/x");
	expect_blame(NULL, .sda = 100, .job_read = 90, .job_file = "0:20 /n/x");
	expect_blame(NULL, .sda = 100, .job_read = 90, .job_file = "0:5 /dev/sdc");
	expect_blame(NULL, .sda = 100, .job_written = 900);
	expect_blame(NULL, .sda = 100, .job_written = 90, .job_cancelled = 80);
}

TEST(bytes_that_do_not_explain_the_wait_blame_nobody)
{
	/* Most of the traffic is of no known task; of the victim; too little to matter. */
	expect_blame(NULL, .sda = 100, .job_read = 30, .job_file = "8:0 /a/x");
	expect_blame(NULL, .sda = 130, .app_read = 40, .job_read = 70, .job_file = "8:0 /a/x");
	expect_blame(NULL, .sda = 2, .job_read = 2, .job_file = "8:0 /a/x");
	expect_blame(NULL, .sda = 100, .job_written = 90, .quick = true);
	expect_blame(NULL, .sda = 100, .job_written = 90, .job_flags = "k");
}

TEST(requests_tell_which_disk_a_program_used)
{
	expect_blame("job (2) caused 89% of the requests to sda", .sda = 8, .job_read = 3,
		     .requests = REQUESTS(APP, "8:0", "read", 90, 5)
				 REQUESTS(JOB, "8:0", "read", 800, 3));
	/* It was seen at this disk, but nearly all of its work is on the other. */
	expect_blame(NULL, .sda = 100, .sdb = 90, .job_read = 90, .job_file = "8:0 /a/x",
		     .requests = REQUESTS(JOB, "8:0", "read", 9, 1)
				 REQUESTS(JOB, "8:16", "read", 800, 89));
}

TEST(write_back_is_put_down_to_who_dirtied)
{
	expect_blame("job (2) caused 95% of the traffic on sda", .sda = 100, .job_written = 100,
		     .job_file = "8:0 /a/x", .requests = REQUESTS(FLUSH, "8:0", "write", 900, 100));
	/* A task that is held back writes out anyone's pages. */
	expect_blame("job (2) probably caused 95%", .sda = 100, .job_written = 100,
		     .requests = REQUESTS(APP, "8:0", "write", 900, 100));
	/* Whose pages they were is not known; its own went to the other disk. */
	expect_blame(NULL, .sda = 100, .job_written = 5,
		     .requests = REQUESTS(FLUSH, "8:0", "write", 900, 100));
	expect_blame(NULL, .sda = 100, .sdb = 90, .job_written = 90,
		     .requests = REQUESTS(FLUSH, "8:0", "write", 900, 100)
				 REQUESTS(FLUSH, "8:16", "write", 900, 90));
}

TEST(a_volume_competes_at_the_disk_below)
{
	expect_blame("job (2) caused 95% of the traffic on sdb", .sda = 1, .sdb = 100,
		     .job_read = 100, .below = "8:16",
		     .requests = REQUESTS(JOB, "8:16", "read", 900, 100));
	/* Only a kernel thread is seen down there, as under encryption. */
	expect_blame("job (2) caused 95% of the traffic on sda", .sda = 100, .sdb = 100,
		     .job_read = 100, .below = "8:16",
		     .requests = REQUESTS(JOB, "8:0", "read", 900, 100)
				 REQUESTS(FLUSH, "8:16", "read", 900, 100));
	/* A damaged recording has a disk rest on itself. */
	expect_blame(NULL, .sda = 100, .job_written = 5, .job_file = "8:0 /a/x",
		     .below = "8:0,8:0,9:9", .requests = "");
}
