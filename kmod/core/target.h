/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Name what a call waited for. This is the declared slow path: it takes the
 * task's file table lock and the VFS's, with interrupts on, and never sleeps.
 * It takes no reference, as dropping the last one to a file can sleep.
 *
 * A caller under a run queue's lock gives a scratch buffer. Locks are then only
 * tried, and what a taken one guards is left out.
 */
#ifndef TW_TARGET_H
#define TW_TARGET_H

#include <linux/in6.h>

#include "core/calls.h"
#include "core/saved_args.h"

enum tw_target_kind {
	TW_TARGET_NONE,
	TW_TARGET_FILE,
	TW_TARGET_PATH,
	TW_TARGET_PIPE,
	TW_TARGET_TCP,
	TW_TARGET_UDP,
	TW_TARGET_LISTEN,
	TW_TARGET_UNIX,
	TW_TARGET_SOCKET,
	TW_TARGET_FUTEX,
	TW_TARGET_ANON,
};

/* An address is stored raw, because printing it costs too much for a probe. */
enum tw_name_form {
	TW_NAME_TEXT,		/* padded with zeros, and maybe empty */
	TW_NAME_FUTEX,
	TW_NAME_INET,
};

/* What a wait was for. */
struct tw_target {
	u64 inode;
	u32 dev;
	u16 port;
	u8 kind : 4;
	u8 wants : 4;
	u8 form;
	union {
		char name[TW_NAME_SIZE];
		struct in6_addr address;	/* IPv4's are mapped */
		u64 words[2];			/* the first is a futex's */
	};
};

#define TW_PATH_BUFFER 512

struct tw_call_site {
	unsigned int call;
	unsigned long args[TW_CALL_ARGS];
	const struct tw_saved_args *saved;
	u64 start;
	bool in_progress;	/* a reader asks, and not the call's exit */
	bool timed_out;
	char *scratch;		/* NULL, or TW_PATH_BUFFER bytes; see above */
};

/* The caller holds a lock that keeps @file open. @target is all zeros. */
void tw_target_of_file(struct tw_target *target, struct file *file);

/* The task is current, is being switched to, or its task_lock() is held. */
void tw_target_resolve(struct tw_target *target, struct task_struct *task,
		       const struct tw_call_site *site);

enum tw_end {
	TW_END_CLIENT,		/* of TCP, or of a Unix stream with a listener */
	TW_END_SERVER,		/* of TCP */
};

/* Likewise, but only if @fd is that end of a connection. Else @target is blank. */
bool tw_target_connection(struct tw_target *target, struct task_struct *task,
			  unsigned int fd, enum tw_end end);

#endif
