// SPDX-License-Identifier: GPL-2.0
/*
 * A module for RHEL 6 guests only. It gives the kernel the traits of real servers
 * that QEMU lacks. Addresses are those of /proc/kallsyms.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/workqueue.h>
#include <asm/apic.h>

static unsigned long flag, variable;
static int cpu, irq, late, tasklets, tasklet_us;
static long inside_ns, between_ns;
static long add;

module_param(flag, ulong, 0);
MODULE_PARM_DESC(flag, "the address of an int to set to 1");
module_param(variable, ulong, 0);
MODULE_PARM_DESC(variable, "the address of a per-CPU long to add to");
module_param(cpu, int, 0);
module_param(add, long, 0);
module_param(irq, int, 0);
MODULE_PARM_DESC(irq, "a line on which to put a second handler");
module_param(late, int, 0);
MODULE_PARM_DESC(late, "for how many ms that CPU gets no tick, from 100 ms on");
module_param(tasklets, int, 0);
MODULE_PARM_DESC(tasklets, "how many to run in the loader, which works as long between them");
module_param(tasklet_us, int, 0);
module_param(inside_ns, long, 0444);
module_param(between_ns, long, 0444);

/* As when a hypervisor has kept a CPU waiting: IPIs outrank its tick, and come first. */
static void hold_ticks_back(struct work_struct *work)
{
	s64 end = ktime_to_ns(ktime_get()) + late * NSEC_PER_MSEC;
	int turns;

	apic_write(APIC_TASKPRI, LOCAL_TIMER_VECTOR);
	while (ktime_to_ns(ktime_get()) < end) {
		/* QEMU lets the other CPUs run at a pause, and takes long over each. */
		for (turns = 0; turns < 10000; turns++)
			barrier();
		cpu_relax();
	}
	apic_write(APIC_TASKPRI, 0);
}

static DECLARE_DELAYED_WORK(holder, hold_ticks_back);

static irqreturn_t not_mine(int line, void *device)
{
	return IRQ_NONE;
}

/* Adds the time that it really took to the long at @total. */
static void work_a_while(unsigned long total)
{
	s64 start = ktime_to_ns(ktime_get()), ns;
	int turns;

	do {
		for (turns = 0; turns < 1000; turns++)
			barrier();
		ns = ktime_to_ns(ktime_get()) - start;
	} while (ns < tasklet_us * NSEC_PER_USEC);
	*(long *)total += ns;
}

static DECLARE_TASKLET(tasklet, work_a_while, (unsigned long)&inside_ns);

static void run_tasklets(void)
{
	while (tasklets--) {
		local_bh_disable();
		tasklet_schedule(&tasklet);
		local_bh_enable();
		work_a_while((unsigned long)&between_ns);
	}
	tasklet_kill(&tasklet);
}

static int __init rig_init(void)
{
	if (flag)
		*(int *)flag = 1;
	if (variable)
		*(long *)(variable + per_cpu_offset(cpu)) += add;
	run_tasklets();
	if (late)
		schedule_delayed_work_on(cpu, &holder, HZ / 10);
	return irq ? request_irq(irq, not_mine, IRQF_SHARED, "bystander", &irq) : 0;
}

static void __exit rig_exit(void)
{
	cancel_delayed_work_sync(&holder);
	if (irq)
		free_irq(irq, &irq);
}

module_init(rig_init);
module_exit(rig_exit);
MODULE_LICENSE("GPL v2");
