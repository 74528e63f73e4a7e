// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>

#include "core/adopt.h"
#include "core/blame.h"
#include "core/lifecycle.h"
#include "core/pool.h"

/* How many tasks are adopted between two fillings of the pools. */
#define BATCH 64

bool tw_all_adopted __read_mostly;

/* On each CPU, with interrupts off. After this, no running task is unknown. */
static void seat_current(void *unused)
{
	struct tw_cpu *cpu = tw_this_cpu();
	u64 now = tw_clock(cpu);

	if (!cpu->thread && current->pid)
		tw_thread_seat(cpu, current, now, true);
	tw_blame_hold(cpu, cpu->thread, now);
}

/* Under rcu_read_lock(). Returns whether the task was in need of a record. */
static bool adopt(struct task_struct *task)
{
	struct tw_identity id;
	bool wanted;

	/*
	 * While we hold its lock, a task that has an mm cannot get past
	 * exit_mm(), so its stack stays. The stack of one without is not read.
	 */
	task_lock(task);
	local_irq_disable();
	wanted = !task->exit_state && !tw_index_find(task);
	if (wanted) {
		tw_identity_of_stranger(&id, task);
		tw_thread_adopt(task, &id, tw_clock(tw_this_cpu()), true);
	}
	local_irq_enable();
	task_unlock(task);
	return wanted;
}

/*
 * Tasks are visited by pid, because the task list's lock is not exported, and under
 * RCU alone RHEL 6's while_each_thread() can loop for ever. That also lets us sleep
 * between tasks.
 */
int tw_adopt_all(void)
{
	unsigned int adopted = 0;
	struct task_struct *task;
	int pid, err;
	bool wanted;

	on_each_cpu(seat_current, NULL, 1);
	for (pid = 1; pid < PID_MAX_LIMIT; pid = tw_next_pid(pid)) {
		rcu_read_lock();
		task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
		wanted = task && adopt(task);
		rcu_read_unlock();
		if (wanted && ++adopted % BATCH == 0) {
			err = tw_pools_balance();
			if (err)
				return err;
		}
		cond_resched();
	}
	WRITE_ONCE(tw_all_adopted, true);
	return 0;
}
