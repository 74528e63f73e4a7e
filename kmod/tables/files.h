/* SPDX-License-Identifier: GPL-2.0 */
/* The folders in debugfs and /proc. */
#ifndef TW_FILES_H
#define TW_FILES_H

#include <linux/types.h>

int tw_files_create(void);
void tw_files_remove(void);

/* What is written to "query", "run" and "timing": one short line. */
#define TW_REQUEST_SIZE 48

int tw_request_copy(char *text, const char __user *buffer, size_t size);
int tw_request_number(const char *text, u32 *number);

#endif
