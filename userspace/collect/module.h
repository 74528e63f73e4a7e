/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and reading the module's tables. */
#ifndef TASKWHY_MODULE_H
#define TASKWHY_MODULE_H

#include "model/snapshot.h"

bool module_is_loaded(void);
/* Their folder, to close; or -1, and @why says how to get at them. */
int module_open(struct error *why);

/* One table. NULL on failure. */
struct table *module_table(int folder, const char *name, struct error *error);
/*
 * All of them; NULL on failure. @torn is set if the module merged exited tasks
 * into their parents meanwhile, so that the tables do not quite agree.
 */
struct snapshot *module_snapshot(int folder, bool *torn, struct error *error);

/*
 * Have calls timed for @seconds, under @lease or, if that is -1 or has gone with its
 * module, under a new one. Returns the lease, to close; -1 if it is refused.
 */
int module_time_calls(int folder, int lease, unsigned int seconds);

/* A new tag, which lasts until the descriptor that is returned is closed. */
int module_new_tag(int folder, uint64_t *tag, struct error *error);
/* Adds the table "tags": @tag, and those that were opened under it. */
int module_add_tags(int folder, uint64_t tag, struct snapshot *snapshot,
		    struct error *error);

#endif
