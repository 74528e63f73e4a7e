/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of each of the module's files, so that locks.c hears of each lock
 * that it takes and each atomic counter that it writes.
 */
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/tcp.h>
#include <net/af_unix.h>
#include <net/ipv6.h>

#include "compat/block.h"
#include "compat/files.h"
#include "compat/signals.h"
#include "compat/task.h"

/* A field of TCP's time-wait socket, and the top of our tree. */
#undef tw_node

void locks_note(const char *file, const char *what);

/* Each of these keeps the kernel's own operation under another name. */
#define KEEP_LOCK(name, type)						\
	static inline void real_##name(typeof(type) *lock)		\
	{								\
		name(lock);						\
	}
#define KEEP(name, result, type)					\
	static inline result real_##name(typeof(type) *object)		\
	{								\
		return name(object);					\
	}

KEEP_LOCK(raw_spin_lock, tw_spinlock_t)
KEEP_LOCK(spin_lock, spinlock_t)
KEEP_LOCK(read_lock, rwlock_t)
KEEP(raw_spin_trylock, int, tw_spinlock_t)
KEEP(spin_trylock, int, spinlock_t)
KEEP(atomic64_inc_return, s64, atomic64_t)

#undef raw_spin_lock
#undef raw_spin_lock_irq
#undef raw_spin_lock_irqsave
#undef raw_spin_trylock
#undef spin_lock
#undef spin_trylock
#undef read_lock
#undef atomic64_inc_return
#undef test_and_set_bit_lock

#define NOTED(name, object) (locks_note(__FILE__, #object), real_##name(object))

#define raw_spin_lock(lock) NOTED(raw_spin_lock, lock)
#define raw_spin_lock_irq(lock) ({ local_irq_disable(); raw_spin_lock(lock); })
#define raw_spin_lock_irqsave(lock, flags) ({ local_irq_save(flags); raw_spin_lock(lock); })
#define raw_spin_trylock(lock) NOTED(raw_spin_trylock, lock)
#define spin_lock(lock) NOTED(spin_lock, lock)
#define spin_trylock(lock) NOTED(spin_trylock, lock)
#define read_lock(lock) NOTED(read_lock, lock)
#define atomic64_inc_return(counter) NOTED(atomic64_inc_return, counter)

#define test_and_set_bit_lock(bit, word) \
	(locks_note(__FILE__, #word), test_and_set_bit(bit, word))

/* On RHEL 6 it takes dcache_lock, but not for a pipe or the like. */
#define d_path(path, buffer, size)					\
	(locks_note(__FILE__, (path)->dentry->d_op && (path)->dentry->d_op->d_dname ? \
			      NULL : "d_path"), d_path(path, buffer, size))
