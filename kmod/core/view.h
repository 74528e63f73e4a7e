/* SPDX-License-Identifier: GPL-2.0 */
/* How a record's name and totals are read, from process context. */
#ifndef TW_VIEW_H
#define TW_VIEW_H

#include "core/record.h"

/* A record at one instant. Groups have the first few fields only. */
struct tw_view {
	u64 totals[TW_TOTALS];
	u32 ppid;
	u64 age_ns;
	int cpu;
	u16 call;
	u8 state;
	char sleep;
	bool early_wait;
};

void tw_view_name(struct tw_record *record, char *comm);
void tw_view_record(struct tw_record *record, struct tw_view *view);
/* Whether it is a live thread's and has had a fault, which its own totals do not tell. */
bool tw_view_has_faulted(struct tw_record *record);
u64 tw_view_torn(void);

#endif
