/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of each of the module's files, so that wherever it turns
 * interrupts off or on, stretch.c hears of it.
 */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <net/af_unix.h>
#include <net/ipv6.h>

#include "compat/files.h"
#include "compat/task.h"

unsigned long stretch_begin(const char *where);
void stretch_end(unsigned long flags);

/* A field of TIME_WAIT sockets, and a name in the module. */
#undef tw_node

#undef local_irq_disable
#undef local_irq_enable
#undef local_irq_save
#undef local_irq_restore
#undef raw_spin_lock_irq
#undef raw_spin_unlock_irq
#undef raw_spin_lock_irqsave
#undef raw_spin_unlock_irqrestore

#define local_irq_disable() ((void)stretch_begin(__func__))
#define local_irq_enable() stretch_end(X86_EFLAGS_IF)
#define local_irq_save(flags) ((flags) = stretch_begin(__func__))
#define local_irq_restore(flags) stretch_end(flags)
#define raw_spin_lock_irq(lock) ({ local_irq_disable(); raw_spin_lock(lock); })
#define raw_spin_unlock_irq(lock) ({ raw_spin_unlock(lock); local_irq_enable(); })
#define raw_spin_lock_irqsave(lock, flags) \
	({ local_irq_save(flags); raw_spin_lock(lock); })
#define raw_spin_unlock_irqrestore(lock, flags) \
	({ raw_spin_unlock(lock); local_irq_restore(flags); })

/* These events are inline, so the linker cannot wrap them. */
#include "core/switch.h"
#include "core/wakeup.h"

#define tw_event_switch(prev, state, next) STRETCH(tw_event_switch, prev, state, next)
#define tw_event_wakeup(task) STRETCH(tw_event_wakeup, task)

#define STRETCH(event, arguments...)					\
	do {								\
		unsigned long flags = stretch_begin(#event);		\
									\
		(event)(arguments);					\
		stretch_end(flags);					\
	} while (0)
