/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latest processes that a signal ended. Only the sender knows who sent a
 * signal, and only the last thread to exit knows that it was fatal. So each signal
 * that may be fatal leaves a note, which the death of its process picks up.
 */
#ifndef TW_DEATHS_H
#define TW_DEATHS_H

#include "core/peer.h"
#include "core/ring.h"
#include "core/saved_args.h"
#include "core/stack.h"

/* Each has a ring, so that broken pipes push out no crash and no OOM kill. */
enum tw_death_class {
	TW_DEATH_OOM,
	TW_DEATH_CRASH,
	TW_DEATH_OTHER,
	TW_DEATH_CLASSES
};

#define TW_RING_DEATHS 64
#define TW_DEATHS (TW_DEATH_CLASSES * TW_RING_DEATHS)

enum tw_signal_origin {
	TW_ORIGIN_UNKNOWN,
	TW_ORIGIN_TASK,
	TW_ORIGIN_KERNEL,
	TW_ORIGIN_OOM,
};

/* Where a signal came from. The kernel's own have the task that it ran in. */
struct tw_sending {
	u8 signal;
	u8 origin;
	struct tw_peer sender;
	struct tw_stack stack;		/* only of the kernel's SIGKILL */
};

struct tw_death {
	struct tw_slot slot;
	u64 serial, program;
	u64 at;
	u64 peak_bytes;
	struct tw_owner owner;
	u32 pid, ppid;
	u32 tag, outer_tag;
	char comm[TASK_COMM_LEN];
	char cgroup[TW_NAME_SIZE];
	struct tw_sending sending;
};

void tw_deaths_init(void);
size_t tw_deaths_bytes(void);

/* Copy one of the TW_DEATHS slots. False if it is empty. */
bool tw_deaths_copy(unsigned int slot, struct tw_death *copy);

#endif
