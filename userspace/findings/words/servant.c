// SPDX-License-Identifier: GPL-2.0
/* The words for work that a kernel thread does for a task. */
#include "findings/graph/servants.h"
#include "findings/words/words.h"

static void say_patronage(struct finding *finding, const struct patron *patron,
			  const struct process *servant)
{
	const char *name = patron->process->comm, *share = human_share(patron->part, patron->all);

	if (patron->how == PATRON_DIRTIED)
		finding_evidence(finding, "%s wrote %s, %s of what all tasks wrote", name,
				 human_bytes(patron->part), share);
	else if (patron->how == PATRON_SUBMITTED)
		finding_evidence(finding, "%s read or wrote %s on the device that %s serves, %s of what all tasks did",
				 name, human_bytes(patron->part), servant->comm, share);
	else if (patron->how == PATRON_WAITED)
		finding_evidence(finding, "of the waits for I/O that %s ended, %s were those of %s",
				 servant->comm, share, name);
	else
		finding_evidence(finding, "%s woke %s %s times, which is %s of its wake-ups", name,
				 servant->comm, human_count(patron->part), share);
}

/* The patron's waits for the thread are of its own making, so it is no victim. */
static void blame_patron(struct inquiry *inquiry, struct finding *finding,
			 const struct process *patron, const struct process *servant)
{
	const struct vertex *vertex = vertex_of(inquiry->graph, patron);
	struct slice *slice;

	finding_root(finding, "its turn", party_of_process(patron, finding->culprit->ns));
	finding_advice(finding, "Slow %s down, or run it at another time.", patron->comm);
	vec_for_each(slice, &vertex->slices)
		if (!slice->finding && (slice->wait ? was_served_by(slice->wait, servant) :
					slice->culprit && (int)slice->culprit->pid == servant->pid))
			slice->finding = finding;
	take_symptoms(inquiry, finding, servant, is_running);
}

void say_patron(struct inquiry *inquiry, struct finding *finding, const struct loss *duty)
{
	struct graph *graph = inquiry->graph;
	struct patron patron;

	if (!duty->process->kthread || !is_service(duty->row))
		return;
	patron = patron_of(graph, duty->process, duty->row);
	if (!patron.process)
		return;
	finding_summary(finding, "; that work is probably for %s", process_label(patron.process));
	say_patronage(finding, &patron, duty->process);
	if (!finding->observation && finding->culprit && !finding->process->kthread &&
	    work_of(graph, finding->process) != work_of(graph, patron.process))
		blame_patron(inquiry, finding, patron.process, duty->process);
}

void say_culprits_servant(struct inquiry *inquiry, struct finding *finding,
			  const struct process *servant)
{
	const struct mechanism *row = duty_row(inquiry->graph, servant);
	struct patron patron = patron_of(inquiry->graph, servant, row);

	finding_evidence(finding, "%s ran for %s: %s", servant->comm,
			 human_ns(ledger_cpu_ns(&servant->usage.ledger)), row->words);
	say_patronage(finding, &patron, servant);
	finding_advice(finding, "Slow %s down, or run it at another time: a lower priority would not hold back %s. %s",
		       patron.process->comm, servant->comm, row->advice);
	take_symptoms(inquiry, finding, servant, is_running);
}

/* The kernel thread that ended most of the loss's waits, or NULL. */
static const struct process *servant_of(const struct window *window, const struct loss *loss)
{
	const struct wait_row *wait = loss->largest->wait;
	const struct process *servant = window_process(window, wait->waker_serial, wait->waker_pid);
	const struct slice *slice;
	uint64_t ns = 0;

	vec_for_each(slice, &loss->slices)
		if (servant && was_served_by(slice->wait, servant))
			ns += slice->ns;
	return ns && reaches(ns, MOSTLY_PERCENT, loss->ns) ? servant : NULL;
}

bool say_busy_servant(struct inquiry *inquiry, struct finding *finding, const struct loss *loss)
{
	const struct window *window = inquiry->window;
	const struct process *servant = servant_of(window, loss);
	const struct ledger *ledger = servant ? &servant->usage.ledger : NULL;
	const struct mechanism *row;

	if (!(loss->row->shows & SHOW_DISK) || !ledger ||
	    !reaches(ledger_busy_ns(ledger), NEARLY_ALL_PERCENT, window->ns))
		return false;
	row = duty_row(inquiry->graph, servant);
	if (!is_service(row))
		return false;
	finding_summary(finding, "; but the limit was probably the kernel's %s, which was busy %s of the time: %s",
			process_label(servant), human_share(ledger_busy_ns(ledger), window->ns),
			row->words);
	finding_evidence(finding, "%s ended the waits; it ran for %s, and waited %s for a CPU",
			 servant->comm, human_ns(ledger_cpu_ns(ledger)),
			 human_ns(ledger_queued_ns(ledger)));
	finding_root(finding, "the kernel", party_of_process(servant, loss->ns));
	*finding->advice = '\0';
	*finding->command = '\0';
	if (ledger_queued_ns(ledger) > ledger_cpu_ns(ledger))
		finding_advice(finding, "Keep other work off its CPU.");
	finding_advice(finding, "A faster disk would probably not help. %s", row->advice);
	return true;
}
