/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a command line says of which process it is. Any argument may be a
 * password, so only words in the known places of known programs are taken.
 */
#ifndef TASKWHY_CMDLINE_H
#define TASKWHY_CMDLINE_H

#include "util/strbuf.h"

/* Whether a process of this name can have a title. */
bool cmdline_is_known(const char *comm);

/*
 * Appends the title, if there is one; it does not change while the process
 * lives. @bytes are those of /proc/PID/cmdline, and a zero follows them.
 */
void cmdline_title(struct strbuf *out, const char *comm, const char *bytes, size_t size);

#endif
