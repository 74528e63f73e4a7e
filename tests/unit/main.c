// SPDX-License-Identifier: GPL-2.0
/* unit [CASE]...: run all cases, or those named, and print KTAP. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "unit.h"

#define MAX_TESTS 512

static struct {
	const char *name;
	void (*run)(void);
} tests[MAX_TESTS];
static size_t nr_tests;
static bool failed;
static char top[PATH_MAX];

void test_register(const char *name, void (*run)(void))
{
	tests[nr_tests].name = name;
	tests[nr_tests++].run = run;
}

bool expect_at(const char *file, int line, bool good, const char *format, ...)
{
	struct strbuf text = STRBUF_INIT;
	char *rest, *part;
	va_list args;

	if (good)
		return true;
	va_start(args, format);
	strbuf_printf(&text, "%s:%d: ", file, line);
	strbuf_vprintf(&text, format, args);
	va_end(args);
	for (rest = text.text; (part = strsep(&rest, "\n"));)
		printf("# %s\n", part);
	strbuf_release(&text);
	failed = true;
	return false;
}

bool expect_u64_at(const char *file, int line, const char *what, uint64_t got,
		   uint64_t wanted)
{
	return expect_at(file, line, got == wanted,
			 "%s is %" PRIu64 ", not %" PRIu64, what, got, wanted);
}

bool expect_text_at(const char *file, int line, const char *got,
		    const char *wanted, bool whole)
{
	return expect_at(file, line, whole ? streq(got, wanted) :
			 !!strstr(got, wanted), "'%s' %s '%s'", got,
			 whole ? "is not" : "lacks", wanted);
}

bool test_failed(void)
{
	return failed;
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	*seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (*seed >> 24) % bound;
}

const char *test_top(void)
{
	return top;
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(bytes, 1, length, file) != length || fclose(file))
		die("cannot write %s", path);
}

void write_text(const char *path, const char *text)
{
	write_bytes(path, text, strlen(text));
}

struct window *window_of_file(const char *path,
			      const struct selection *selection,
			      struct error *error)
{
	char *paths[] = { (char *)path, NULL };
	static const struct selection all = { .from = NULL };

	memset(error, 0, sizeof(*error));
	return measure_recording(paths, selection ?: &all, error);
}

struct window *window_of_text(const char *text)
{
	struct window *window;
	struct error error;

	write_text("text", text);
	window = window_of_file("text", NULL, &error);
	if (!window)
		die("%s", error.text);
	return window;
}

const struct process *process_named(const struct window *window,
				    const char *comm)
{
	const struct process *process;

	vec_for_each(process, &window->processes)
		if (streq(process->comm, comm))
			break;
	return process;
}

static int remove_entry(const char *path, const struct stat *file __maybe_unused,
			int type __maybe_unused, struct FTW *at __maybe_unused)
{
	return remove(path);
}

static bool passes(void (*run)(void))
{
	char folder[] = "/tmp/taskwhy-unit.XXXXXX";

	if (!mkdtemp(folder) || chdir(folder))
		die("cannot make a folder in /tmp");
	failed = false;
	run();
	if (chdir(top) || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS))
		die("cannot remove %s", folder);
	return !failed;
}

int main(int argc, char **argv)
{
	size_t count = 0, good = 0;

	if (!getcwd(top, sizeof(top)))
		die("cannot tell the working folder");
	setenv("TZ", "UTC", 1);
	setlinebuf(stdout);
	printf("KTAP version 1\n1..%zu\n", argc > 1 ? (size_t)argc - 1 : nr_tests);
	for (size_t i = 0; i < nr_tests; i++) {
		bool chosen = argc == 1, ok;

		for (int word = 1; word < argc; word++)
			chosen |= streq(argv[word], tests[i].name);
		if (!chosen)
			continue;
		ok = passes(tests[i].run);
		good += ok;
		printf("%s %zu %s\n", ok ? "ok" : "not ok", ++count, tests[i].name);
	}
	return !count || good != count;
}
