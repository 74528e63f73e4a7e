/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of "taskwhy doctor". Each prints its verdicts, and their fixes. */
#ifndef TASKWHY_DOCTOR_H
#define TASKWHY_DOCTOR_H

#include <sys/utsname.h>
#include <unistd.h>

#include "collect/kofile.h"
#include "render/page.h"
#include "util/strbuf.h"

#define MODULE_DIR	"/sys/module/taskwhy"

struct visit {
	struct page page;
	struct utsname node;
	struct kofile file;
	struct strbuf text;		/* of the latest file read */
	unsigned int problems;
};

enum verdict { FINE, NOTE, PROBLEM };

static inline bool path_exists(const char *path)
{
	return !access(path, F_OK);
}

/* visit.c */
void __printf(3, 4) visit_say(struct visit *visit, enum verdict verdict,
			      const char *format, ...);
/* Takes @command over. It stays on one line, to be pasted. */
void visit_prescribe(char *command);

/* file.c: the module's file, and whether this kernel will take it. */

/* Whether there is a file that suits the kernel and the reporter. */
bool doctor_has_good_file(const struct visit *visit);
/* Append the command that loads it. */
void doctor_put_load(struct visit *visit, struct strbuf *command);
void doctor_check_file(struct visit *visit);
/* Returns false if the file lacks retpolines that the kernel relies on. */
bool doctor_check_retpolines(struct visit *visit);
void doctor_examine_unloaded(struct visit *visit);

/* loaded.c: the loaded module's version, tables and pools. */
void doctor_examine_loaded(struct visit *visit, bool file_was_named);

/* recording.c: whether anything records, and how far back that reaches. */
void doctor_check_recording(struct visit *visit);

#endif
