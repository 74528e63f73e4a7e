// SPDX-License-Identifier: GPL-2.0
/* The port whose sockets each datagram is compared with, and the process that holds them. */
#include "findings/words/words.h"

void say_crowded_port(struct finding *finding, const struct window *window,
		      const struct loss *loss)
{
	const struct table *crowd = window_facts(window, "udp_port");
	const struct process *holder;
	int pid;

	if (!table_rows(crowd))
		return;
	finding_summary(finding, "; port %" PRIu64 " has %s%s", table_u64(crowd, 0, "port"),
			table_u64(crowd, 0, "complete") ? "" : "at least ",
			human_count(table_u64(crowd, 0, "sockets")));
	pid = table_u64(crowd, 0, "pid") & INT32_MAX;
	holder = pid ? window_process(window, 0, pid) : NULL;
	if (!holder)
		return;
	finding_summary(finding, ", held by %s", process_label(holder));
	if (finding->observation)
		return;
	finding_root(finding, "the search of sockets", party_of_process(holder, loss->ns));
	finding_advice(finding, "The cure is in %s.", holder->comm);
}
