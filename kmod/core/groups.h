/* SPDX-License-Identifier: GPL-2.0 */
/* Finds, or makes, the groups above a thread. A hash holds them by key. */
#ifndef TW_GROUPS_H
#define TW_GROUPS_H

#include "core/identity.h"

/* The top of the tree. */
extern struct tw_group tw_node;

int tw_groups_init(void);
void tw_groups_exit(void);
size_t tw_groups_bytes(void);

/* These three need interrupts off. */

/*
 * Count the thread as a live child of its process. If there is none, make it and
 * all its missing ancestors, and set @is_new. With no room for all, makes none and
 * returns NULL.
 */
struct tw_group *tw_groups_join(struct tw_thread *thread, const struct tw_identity *id,
				bool *is_new);
/* A thread of @process is no longer live. */
void tw_groups_leave(struct tw_group *process);

/*
 * Ask the threads of @process, and any that it has left under the tag @from, to
 * move under @to. The caller keeps one of its threads live.
 */
void tw_groups_retag(struct tw_group *process, u32 from, u32 to);

#endif
