// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/options.h"
#include "render/metrics.h"

static const char help[] =
	"Usage: taskwhy metrics [OPTION]... [RECORDING]...\n"
	"Measure this node, and write the result as Prometheus text for the textfile\n"
	"collector of node_exporter.\n"
	"\n"
	INPUT_HELP
	"  -o, --output FILE       replace that file, in one step\n"
	"\n"
	"Example, for a line in cron that runs each minute:\n"
	"  taskwhy metrics -d 55 -o /var/lib/prometheus/node-exporter/taskwhy.prom\n";

static void __noreturn cannot_write(const char *path)
{
	die("cannot write %s: %s", path, strerror(errno));
}

/* Before measuring, so that a bad path costs no time. */
static void check_target(const char *path)
{
	char *copy = xstrdup(path);
	struct stat file;

	if (!lstat(path, &file) && !S_ISREG(file.st_mode))
		die("will not replace %s, which is not a plain file", path);
	if (access(dirname(copy), W_OK))
		cannot_write(path);
	free(copy);
}

/* The collector reads only *.prom, and runs as a user of its own. */
static void replace_file(const char *path, const struct strbuf *text)
{
	char *temporary = xasprintf("%s.XXXXXX", path);
	int fd = mkstemp(temporary), failure;
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		cannot_write(path);
	if (fputs(text->text, file) < 0 || fflush(file) || fchmod(fd, 0644) ||
	    fsync(fd) || fclose(file) || rename(temporary, path)) {
		failure = errno;
		unlink(temporary);
		errno = failure;
		cannot_write(path);
	}
	free(temporary);
}

int metrics_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		INPUT_OPTIONS, { NULL, 0, NULL, 0 }
	};
	/* From cron, it measures nearly all the time. */
	struct input input = { .light = true };
	struct strbuf text = STRBUF_INIT;
	const char *path = NULL;
	struct window *window;
	struct vec findings;
	int option;

	while ((option = next_option(argc, argv, INPUT_LETTERS "o:", options,
				     help)) != -1)
		if (!input_option(&input, option))
			path = streq(optarg, "-") ? NULL : optarg;
	if (path)
		check_target(path);

	window = input_window(&input, argv + optind);
	findings = findings_run(window);
	render_metrics(&text, window, &findings);
	if (path)
		replace_file(path, &text);
	else
		fputs(text.text, stdout);
	strbuf_release(&text);
	findings_release(&findings);
	window_free(window);
	return 0;
}
