/* SPDX-License-Identifier: GPL-2.0 */
/* Names as people read them. */
#ifndef TASKWHY_NAMES_H
#define TASKWHY_NAMES_H

#include "util/base.h"

/* Of a function, in bytes. */
#define MAX_NAME 200

/* A symbol without its version, and for C++ demangled, without its parameters; to free. */
char *name_of_symbol(const char *symbol);
/* A system call of x86_64, as the module names it; "" if the number is not known. */
const char *name_of_call(uint64_t number);

#endif
