// SPDX-License-Identifier: GPL-2.0
/* The locks here are taken with interrupts off, and are the innermost of all. */
#include "compat/cgroups.h"
#include "compat/signals.h"
#include "core/clock.h"
#include "core/deaths.h"
#include "core/events.h"
#include "core/identity.h"

/* A note is found by its pid. One that another replaces leaves a death with no sender. */
#define NOTES 128

struct note {
	tw_spinlock_t lock;
	u32 pid;
	const struct signal_struct *process;	/* never dereferenced */
	bool fatal;			/* the process began to exit at this signal */
	struct tw_sending sending;
};

static struct note notes[NOTES];
static struct tw_ring rings[TW_DEATH_CLASSES];
static struct tw_death slots[TW_DEATH_CLASSES][TW_RING_DEATHS];
static atomic64_t last_id;

static bool is_about(const struct note *note, struct task_struct *task)
{
	return note->pid == task->tgid && note->process == task->signal;
}

/* The signal for which the whole process is exiting, or 0. */
static int exit_signal_of(struct task_struct *task)
{
	return task->signal->flags & SIGNAL_GROUP_EXIT ?
	       task->signal->group_exit_code & 0x7f : 0;
}

static void describe(struct tw_sending *sending, int signal, bool from_kernel,
		     struct task_struct *task)
{
	struct tw_thread *thread = tw_this_cpu()->thread;

	memset(sending, 0, sizeof(*sending));
	sending->signal = signal;
	sending->origin = from_kernel ? TW_ORIGIN_KERNEL : TW_ORIGIN_TASK;
	/* In an interrupt, the running task is a bystander. */
	if (in_interrupt())
		return;
	if (thread)
		sending->sender = thread->self;
	if (!from_kernel || signal != SIGKILL)
		return;
	tw_stack_of_current(&sending->stack);
	if (tw_task_is_oom_victim(task))
		sending->origin = TW_ORIGIN_OOM;
}

/* The task cannot take the signal before the sender drops its siglock. */
void tw_event_signal(struct task_struct *task, int signal, bool from_kernel)
{
	struct note *note = &notes[task->tgid % NOTES];

	if (!tw_signal_may_kill(task, signal) || !atomic_read(&task->signal->live))
		return;
	raw_spin_lock(&note->lock);
	if (!is_about(note, task) || !note->fatal) {
		note->pid = task->tgid;
		note->process = task->signal;
		note->fatal = exit_signal_of(task) == signal;
		describe(&note->sending, signal, from_kernel, task);
	}
	raw_spin_unlock(&note->lock);
}

static void take_note(struct tw_sending *sending, int signal)
{
	struct note *note = &notes[current->tgid % NOTES];

	raw_spin_lock(&note->lock);
	if (is_about(note, current)) {
		if (note->sending.signal == signal)
			*sending = note->sending;
		note->process = NULL;
	}
	raw_spin_unlock(&note->lock);
	sending->signal = signal;
	/* Later kernels mark the OOM killer's victim only after they have sent the signal. */
	if (sending->origin == TW_ORIGIN_KERNEL && signal == SIGKILL &&
	    tw_task_is_oom_victim(current))
		sending->origin = TW_ORIGIN_OOM;
}

static enum tw_death_class class_of(const struct tw_sending *sending)
{
	if (sending->origin == TW_ORIGIN_OOM)
		return TW_DEATH_OOM;
	return sig_kernel_coredump(sending->signal) ? TW_DEATH_CRASH : TW_DEATH_OTHER;
}

static void add(struct tw_death *death, struct tw_quota *quota)
{
	struct tw_ring *ring = &rings[class_of(&death->sending)];
	struct tw_death *taken;

	raw_spin_lock(&ring->lock);
	taken = tw_ring_take(ring, quota, atomic64_inc_return(&last_id));
	death->slot = taken->slot;
	*taken = *death;
	raw_spin_unlock(&ring->lock);
}

/* Two threads that exit at once may both take themselves for the last. */
static bool is_first_to_tell(struct tw_group *process)
{
	bool told;

	raw_spin_lock(&process->lock);
	told = process->death_told;
	process->death_told = true;
	raw_spin_unlock(&process->lock);
	return !told;
}

static noinline void record_death(int signal)
{
	struct tw_death death = { .pid = current->tgid };
	struct tw_thread *thread;
	struct tw_record *record;

	tw_memory_cgroup_path(death.cgroup, sizeof(death.cgroup));
	death.peak_bytes = (u64)current->signal->maxrss << PAGE_SHIFT;

	local_irq_disable();
	thread = tw_this_cpu()->thread;
	record = thread ? &thread->record : NULL;
	if (record && record->kind == TW_THREAD && is_first_to_tell(record->into)) {
		death.serial = record->into->record.serial;
		death.program = record->into->record.into->record.serial;
		death.ppid = record->into->ppid;
		death.at = tw_clock(tw_this_cpu());
		death.owner = record->owner;
		death.tag = record->tag;
		death.outer_tag = tw_outer_tag(record);
		tw_copy_comm(death.comm, current->group_leader->comm);
		take_note(&death.sending, signal);
		add(&death, record->quota);
	}
	local_irq_enable();
}

void tw_event_exit(void)
{
	int signal = exit_signal_of(current);

	/* A kernel thread's exit code is whatever its function returned. */
	if (signal && !atomic_read(&current->signal->live) && !(current->flags & PF_KTHREAD))
		record_death(signal);
}

bool tw_deaths_copy(unsigned int slot, struct tw_death *copy)
{
	return tw_ring_copy(&rings[slot / TW_RING_DEATHS], slot, copy);
}

size_t tw_deaths_bytes(void)
{
	return sizeof(notes) + sizeof(slots);
}

void tw_deaths_init(void)
{
	int i;

	BUILD_BUG_ON(TW_DEATH_RINGS != TW_DEATH_CLASSES);
	for (i = 0; i < NOTES; i++)
		raw_spin_lock_init(&notes[i].lock);
	for (i = 0; i < TW_DEATH_CLASSES; i++)
		tw_ring_init(&rings[i], TW_STALL_RINGS + i, slots[i], TW_RING_DEATHS,
			     sizeof(struct tw_death));
}
