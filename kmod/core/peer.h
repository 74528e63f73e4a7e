/* SPDX-License-Identifier: GPL-2.0 */
/* Who owns a task, and how a row names the task or handler on the other side. */
#ifndef TW_PEER_H
#define TW_PEER_H

#include <linux/sched.h>

struct tw_owner {
	u32 uid;
	u32 gid;
	u32 private : 1;	/* for root's eyes only */
	u32 domain : 31;	/* see tw_domain_of(); 0 if private */
};

enum tw_peer_kind {
	TW_PEER_NONE,
	TW_PEER_TASK,
	TW_PEER_KTHREAD,
	TW_PEER_IDLE,
	TW_PEER_TIMER,
	TW_PEER_IRQ,
	TW_PEER_SOFTIRQ,
};

/* A culprit or waker. It is a copy, as it may outlive the record. */
struct tw_peer {
	u64 serial;		/* of its process */
	char comm[TASK_COMM_LEN];
	struct tw_owner owner;
	u32 pid : 24;
	u32 kind : 8;
	u32 cgroups;		/* as in its origin */
};

#endif
