// SPDX-License-Identifier: GPL-2.0
/* Run the chosen tests, each in a process of its own, and print KTAP. */
#include <getopt.h>
#include <limits.h>
#include <sys/mount.h>

#include "selftests.h"

#define KSFT_SKIP	4
#define TIMEOUT_SECONDS	120

static const struct test_group groups[] = {
	{ "ledger", ledger_tests },
	{ "calls", calls_tests },
	{ "running", running_tests },
	{ "switches", switches_tests },
	{ "causes", causes_tests },
	{ "faults", faults_tests },
	{ "io", io_tests },
	{ "waits", waits_tests },
	{ "polls", polls_tests },
	{ "requests", requests_tests },
	{ "deaths", deaths_tests },
	{ "locks", locks_tests },
	{ "paths", paths_tests },
	{ "tags", tags_tests },
	{ "origins", origins_tests },
	{ "names", names_tests },
	{ "access", access_tests },
	{ "window", window_tests },
	{ "readers", readers_tests },
	{ "stacks", stacks_tests },
	{ "load", load_tests },
	{ "timing", timing_tests },
	{ "hardware", hardware_tests },
	{ NULL, NULL }
};

static const char usage[] =
	"usage: selftests [OPTION]... [GROUP | GROUP.TEST]...\n"
	"  --module FILE  the module to load; default ./taskwhy.ko\n"
	"  --disk DEVICE  a block device, for major faults and bytes of storage\n"
	"  --intrusive    allow tests that set pid_max, remount /proc, add a hierarchy\n"
	"                 of cgroups or write zeros to a blank --disk\n"
	"  --rigged DIR   only the tests that ruin a guest, with rig/build's files\n"
	"  --timed        only the tests that compare times\n"
	"  --untimed      only the others\n"
	"  --list         name the tests\n";

const char *test_disk;
char self_path[PATH_MAX];

static char scratch[32] = "/tmp/taskwhy-selftest.XXXXXX";
static char rig_dir[PATH_MAX];
static int intrusive, only_timed, only_untimed, list;
/* A module that we did not load is someone's data, so it stays. */
static bool borrowed;

void exec_work(int calls, long rounds)
{
	char text[2][32];

	snprintf(text[0], sizeof(text[0]), "%d", calls);
	snprintf(text[1], sizeof(text[1]), "%ld", rounds);
	execl("/proc/self/exe", "selftests", "--work", text[0], text[1], NULL);
	fail("exec: %s", strerror(errno));
}

const char *rig_file(const char *name)
{
	char *path;

	must(asprintf(&path, "%s/%s", rig_dir, name));
	return path;
}

static int play(const char *name)
{
	const struct verdict *verdict = verdict_reset();
	const struct test *role = roles;

	while (role->name && strcmp(role->name, name))
		role++;
	if (!role->name)
		fail("no role %s", name);
	role->run();
	return verdict->failed;
}

static void isolate(void)
{
	must(setpgid(0, 0));
	must(unshare(CLONE_NEWNS));
	must(mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL));
	must(mount("none", scratch, "tmpfs", 0, NULL));
	must(chdir(scratch));
	if (mount("none", "/sys/kernel/debug", "debugfs", 0, NULL) &&
	    errno != EBUSY)
		fail("cannot mount debugfs: %s", strerror(errno));
}

static void start_test(const struct test *test)
{
	alarm(TIMEOUT_SECONDS);
	if (test->flags & INTRUSIVE && !intrusive)
		skip("needs --intrusive");
	if (test->flags & UNLOADED && borrowed)
		skip("the module was already loaded");
	if (test->flags & UNLOADED && module_loaded())
		must(module_unload());
	if (!(test->flags & UNLOADED) && !module_loaded())
		must(module_load(""));
	isolate();
	nr_cpus();
	test->run();
}

/* A killed task that has a table open holds the module for a moment. */
static void unload(void)
{
	int tries = 1000;

	while (!borrowed && module_loaded() && module_unload()) {
		if (!tries--)
			fail("the module stays: %s", strerror(errno));
		sleep_ns(10 * MSEC);
	}
}

static bool run_test(const struct test *test)
{
	pid_t pid = must(fork());
	int status;

	if (!pid) {
		start_test(test);
		_exit(0);
	}
	must(waitpid(pid, &status, 0));
	kill(-pid, SIGKILL);
	if (test->flags & UNLOADED)
		unload();
	if (WIFSIGNALED(status))
		note("%s", WTERMSIG(status) == SIGALRM ? "timed out" :
			   strsignal(WTERMSIG(status)));
	return !status;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "module", required_argument, NULL, 'm' },
		{ "disk", required_argument, NULL, 'd' },
		{ "rigged", required_argument, NULL, 'r' },
		{ "intrusive", no_argument, &intrusive, 1 },
		{ "timed", no_argument, &only_timed, 1 },
		{ "untimed", no_argument, &only_untimed, 1 },
		{ "list", no_argument, &list, 1 },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'm') {
			module_path = optarg;
		} else if (option == 'd') {
			test_disk = optarg;
		} else if (option == 'r') {
			if (!realpath(optarg, rig_dir))
				fail("%s: %s", optarg, strerror(errno));
		} else if (option) {
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option != 'h');
		}
	}
}

int main(int argc, char **argv)
{
	static char module[PATH_MAX];
	struct runner runner = { .groups = groups, .run = run_test };
	int count, failures;

	if (argc == 4 && !strcmp(argv[1], "--work")) {
		make_calls(SYS_getppid, atoi(argv[2]));
		spin(atol(argv[3]));
		return 0;
	}
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc == 3 && !strcmp(argv[1], "--role"))
		return play(argv[2]);

	parse_options(argc, argv);
	runner.names = argv + optind;
	runner.with = only_timed ? TIMED : 0;
	runner.without = only_untimed ? TIMED : 0;
	if (*rig_dir)
		runner.with |= RIGGED;
	else
		runner.without |= RIGGED;
	count = count_tests(&runner, list);

	puts("KTAP version 1");
	if (geteuid()) {
		puts("1..0 # SKIP needs root");
		return KSFT_SKIP;
	}
	borrowed = module_loaded();
	if (!borrowed && !realpath(module_path, module))
		fail("%s: %s; see --help", module_path, strerror(errno));
	module_path = module;
	must(readlink("/proc/self/exe", self_path, sizeof(self_path) - 1));
	if (!mkdtemp(scratch))
		fail("%s: %s", scratch, strerror(errno));

	printf("1..%d\n", count);
	failures = run_tests(&runner);
	unload();
	rmdir(scratch);
	return failures > 0;
}
