// SPDX-License-Identifier: GPL-2.0
/*
 * Run the chosen stress tests, and print KTAP. They exhaust memory and take CPUs
 * away, so they are for guests. The host fails a guest whose kernel warns.
 */
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <sys/mount.h>

#include "stress.h"

#define SCRATCH "/tmp/stress"

static const struct test_group groups[] = {
	{ "random", random_tests },
	{ "odd", odd_tests },
	{ "paths", paths_tests },
	{ "cgroups", cgroups_tests },
	{ "disk", disk_tests },
	{ "pools", pools_tests },
	{ "churn", churn_tests },
	{ "tracers", tracers_tests },
	{ "modes", modes_tests },
	{ "reload", reload_tests },
	{ "cpus", cpus_tests },
	{ "memory", memory_tests },
	{ "leaks", leaks_tests },
	{ NULL, NULL }
};

static const char usage[] =
	"usage: stress [OPTION]... [GROUP | GROUP.TEST]...\n"
	"  --long[=PERCENT]  the long form, or that share of it\n"
	"  --seed N          of the random choices; default 1\n"
	"  --list            name the tests\n";

unsigned int seed = 1;
char program_dir[PATH_MAX];

static int percent, list;

int amount(int short_form, int long_form)
{
	int scaled = (s64)long_form * percent / 100;

	return scaled > short_form ? scaled : short_form;
}

void progress(const char *what, int done, int total)
{
	if (done == total || (percent && done % 10 == 0))
		note("%d %s", done, what);
}

void unload(void)
{
	eventually(!module_loaded() || !module_unload());
}

static void start_test(const struct test *test)
{
	must(setpgid(0, 0));
	must(chdir(SCRATCH));
	nr_cpus();
	srand(seed);
	test->run();
}

static int run_in_group(const struct test *test)
{
	pid_t pid = must(fork());
	int status;

	if (!pid) {
		start_test(test);
		_exit(0);
	}
	must(waitpid(pid, &status, 0));
	eventually(kill(-pid, SIGKILL) < 0);
	if (WIFSIGNALED(status))
		note("%s", strsignal(WTERMSIG(status)));
	return status;
}

static bool run_test(const struct test *test)
{
	s64 start = clock_ns(CLOCK_MONOTONIC);
	bool ok;

	must(mount("none", SCRATCH, "tmpfs", 0, NULL));
	leaks_begin();
	ok = !run_in_group(test);
	must(umount2(SCRATCH, MNT_DETACH));
	unload();
	in_child(leaks_check);
	note("%.1f s", (double)(clock_ns(CLOCK_MONOTONIC) - start) / SEC);
	return ok;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "long", optional_argument, NULL, 'l' },
		{ "seed", required_argument, NULL, 's' },
		{ "list", no_argument, &list, 1 },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'l') {
			percent = optarg ? atoi(optarg) : 100;
			if (percent < 1 || percent > 1000)
				fail("--long takes from 1 to 1000 percent");
		} else if (option == 's') {
			seed = atoi(optarg);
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
	int count;

	/* For the tests that need something to exec. */
	if (argc == 3 && !strcmp(argv[1], "--calls")) {
		make_calls(SYS_getppid, atoi(argv[2]));
		return 0;
	}

	setvbuf(stdout, NULL, _IOLBF, 0);
	parse_options(argc, argv);
	runner.names = argv + optind;
	count = count_tests(&runner, list);

	if (!realpath(module_path, module))
		fail("%s: %s", module_path, strerror(errno));
	module_path = module;
	must(readlink("/proc/self/exe", program_dir, sizeof(program_dir) - 1));
	dirname(program_dir);
	mkdir(SCRATCH, 0755);
	if (mount("none", "/sys/kernel/debug", "debugfs", 0, NULL) && errno != EBUSY)
		fail("cannot mount debugfs: %s", strerror(errno));

	printf("KTAP version 1\n1..%d\n", count);
	return run_tests(&runner) > 0;
}
