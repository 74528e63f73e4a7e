// SPDX-License-Identifier: GPL-2.0
/*
 * Time in page faults. Whether one is major shows only at its end, and it may
 * sleep and end on another CPU, so its time is kept in the record until then.
 * So are the waits of a fault outside any call, which get their file at its end.
 */
#include "compat/mm.h"
#include "core/clock.h"
#include "core/copy_args.h"
#include "core/events.h"
#include "core/faults.h"
#include "core/ledger.h"
#include "core/lifecycle.h"
#include "core/state.h"
#include "core/waits.h"

/*
 * The lock keeps the mapping, and the mapping its file. RHEL 6 may hold it for
 * reading already, which is why it must only be tried.
 */
void tw_fault_target(struct tw_target *target, struct task_struct *task,
		     unsigned long address)
{
	struct mm_struct *mm = task->mm;
	struct vm_area_struct *vma;

	memset(target, 0, sizeof(*target));
	if (!mm || !mmap_read_trylock(mm))
		return;
	vma = find_vma(mm, address);
	/* Where a private mapping has been written to, the page may come from swap. */
	if (vma && vma->vm_start <= address && vma->vm_file && !vma->anon_vma)
		tw_target_of_file(target, vma->vm_file);
	mmap_read_unlock(mm);
}

static bool has_waits(const struct tw_thread *thread)
{
	return unlikely(thread->pending) && thread->call == TW_CALL_NONE;
}

/*
 * The fault has slept, so it holds no spinlock and @flags has interrupts on.
 * Preemption stays off, so the thread keeps its CPU and its record.
 */
static noinline void flush_with_file(struct tw_thread *thread, unsigned long flags)
{
	struct tw_target target;

	local_irq_restore(flags);
	tw_fault_target(&target, current, thread->fault_address);
	local_irq_disable();

	tw_write_begin(thread);
	tw_waits_flush(thread, &target, TW_RESULT_UNKNOWN);
	tw_write_end(thread);
}

void tw_event_fault_enter(unsigned long address)
{
	struct tw_thread *thread;
	unsigned long flags;
	struct tw_cpu *cpu;

	local_irq_save(flags);
	cpu = tw_this_cpu();
	if (unlikely(cpu->quiet_call.what))
		tw_surface_call();
	thread = cpu->thread;
	if (thread && thread->state <= TW_KERNEL) {
		/* With no event at the end of exec, a program's first fault stands in for one. */
		if (unlikely(thread->exec_id != tw_task_exec_id(current)) &&
		    thread->state == TW_USER && tw_mode.guessed) {
			tw_thread_refresh(cpu, tw_clock(cpu));
			thread = cpu->thread;
		}
		tw_write_begin(thread);
		tw_ledger_close_running_quickly(thread, tw_clock(cpu));
		/* Those of a fault that ended in a signal are not this one's. */
		if (has_waits(thread))
			tw_waits_flush(thread, NULL, TW_RESULT_UNKNOWN);
		tw_state_enter_fault(thread);
		thread->fault_address = address;
		thread->fault_in_call = task_pt_regs(current)->orig_ax;
		thread->fault_ns = 0;
		thread->fault_blocked_ns = 0;
		tw_write_end(thread);
	}
	local_irq_restore(flags);
}

void tw_event_fault_exit(bool major)
{
	struct tw_thread *thread;
	unsigned long flags;
	struct tw_cpu *cpu;
	u64 *totals;

	local_irq_save(flags);
	cpu = tw_this_cpu();
	thread = cpu->thread;
	if (thread && thread->state == TW_FAULT) {
		if (has_waits(thread))
			flush_with_file(thread, flags);
		totals = thread->record.totals;
		tw_write_begin(thread);
		totals[TW_MINOR_NS + major] += thread->fault_ns +
			tw_ledger_close(thread, TW_FAULT, tw_clock(cpu));
		totals[TW_MINOR_BLOCKED_NS + major] += thread->fault_blocked_ns;
		tw_state_leave_fault(thread);
		tw_write_end(thread);
	}
	local_irq_restore(flags);
	/* The call may hang next, and never reach its exit. */
	if (thread && unlikely(thread->state == TW_SYSCALL))
		tw_args_retry(thread);
}
