/* SPDX-License-Identifier: GPL-2.0 */
/* The file "timing": each open is a lease, under which syscalls=auto times calls. */
#ifndef TW_TIMING_H
#define TW_TIMING_H

#include "tables/access.h"

int tw_timing_open(struct file *file, const struct tw_access *access);
ssize_t tw_timing_read(struct file *file, char __user *buffer, size_t size,
		       loff_t *position);
ssize_t tw_timing_write(struct file *file, const char __user *buffer, size_t size,
			loff_t *position);
int tw_timing_release(struct inode *inode, struct file *file);

/* Before the first file is opened, and after the last has been released. */
int tw_timing_start(void);
void tw_timing_stop(void);

#endif
