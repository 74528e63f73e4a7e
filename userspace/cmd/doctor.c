// SPDX-License-Identifier: GPL-2.0
/* What keeps taskwhy from working on this node, and the command that mends it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "doctor/doctor.h"

static const char help[] =
	"Usage: taskwhy doctor [MODULE_FILE]\n"
	"Tell what keeps taskwhy from working here, and the command that mends it.\n"
	"It changes nothing. The exit status is 1 if there is a problem.\n"
	"\n"
	"Examples:\n"
	"  taskwhy doctor                   the installed module, or ./taskwhy.ko\n"
	"  taskwhy doctor /tmp/taskwhy.ko   will this one load?\n";

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = { { NULL, 0, NULL, 0 } };
	struct visit visit = { .page = page_on(stdout) };
	struct error error;
	bool named;
	char *path;

	next_option(argc, argv, "", options, help);
	if (argc - optind > 1)
		die("doctor takes one module file at most");
	if (uname(&visit.node))
		die("cannot tell the kernel's release: %s", strerror(errno));
	named = optind < argc;
	path = named ? xstrdup(argv[optind]) : kofile_find(visit.node.release);
	if (path && kofile_read(&visit.file, path, visit.node.release, &error))
		die("%s", error.text);

	printf("taskwhy %s on %s\n\n", TASKWHY_VERSION, visit.node.release);
	if (path_exists(MODULE_DIR))
		doctor_examine_loaded(&visit, named);
	else
		doctor_examine_unloaded(&visit);
	doctor_check_recording(&visit);
	if (!visit.problems)
		puts("\nNothing keeps taskwhy from working.");
	else if (geteuid())
		puts("\nEach fix needs root.");

	free(visit.file.path);
	strbuf_release(&visit.text);
	return !!visit.problems;
}
