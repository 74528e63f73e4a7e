/* SPDX-License-Identifier: GPL-2.0 */
/* The part of perf_event_open(2) that is used here. Early RHEL 6 has no header for it. */
#ifndef TASKWHY_PERF_ABI_H
#define TASKWHY_PERF_ABI_H

#include <stdint.h>
#include <sys/ioctl.h>

#define PERF_TYPE_SOFTWARE	1
#define PERF_SW_CPU_CLOCK	0

enum {
	PERF_SAMPLE_TID = 1 << 1,
	PERF_SAMPLE_TIME = 1 << 2,
	PERF_SAMPLE_REGS_USER = 1 << 12,
	PERF_SAMPLE_STACK_USER = 1 << 13,
};

enum {
	PERF_DISABLED = 1 << 0,
	PERF_INHERIT = 1 << 1,
	PERF_EXCLUDE_KERNEL = 1 << 5,
	PERF_EXCLUDE_IDLE = 1 << 7,
	PERF_MMAP = 1 << 8,
	PERF_COMM = 1 << 9,
	PERF_TASK = 1 << 13,
	PERF_WATERMARK = 1 << 14,
	PERF_SAMPLE_ID_ALL = 1 << 18,
	PERF_MMAP2 = 1 << 23,
};

struct perf_attr {
	uint32_t type, size;
	uint64_t config, sample_period, sample_type, read_format, flags;
	uint32_t wakeup_watermark, bp_type;
	uint64_t config1, config2, branch_sample_type, sample_regs_user;
	uint32_t sample_stack_user, clockid;
};

#define PERF_IOC_ENABLE		_IO('$', 0)
#define PERF_IOC_DISABLE	_IO('$', 1)
#define PERF_IOC_PERIOD		_IOW('$', 4, uint64_t)
#define PERF_IOC_SET_OUTPUT	_IO('$', 5)

/* The first page of a ring. */
struct perf_control {
	char unused[1024];
	volatile uint64_t head, tail;
};

enum {
	PERF_RECORD_LOST = 2,
	PERF_RECORD_COMM = 3,
	PERF_RECORD_EXIT = 4,
	PERF_RECORD_FORK = 7,
	PERF_RECORD_SAMPLE = 9,
	PERF_RECORD_MMAP2 = 10,
};

#define PERF_MISC_MODE		7
#define PERF_MISC_USER		2
#define PERF_MISC_EXEC		(1 << 13)

struct perf_header {
	uint32_t type;
	uint16_t misc, size;
};

/* ax, bx, cx, dx, si, di, bp, sp, ip and r8 to r15, in that order. */
#define PERF_REGISTER_MASK	0xff01ff
#define PERF_NR_REGISTERS	17
#define PERF_ABI_64		2

/* It ends at @abi if that is 0. After the stack comes how much of it is good. */
struct perf_sample {
	struct perf_header header;
	uint32_t pid, tid;
	uint64_t time, abi, registers[PERF_NR_REGISTERS], stack_size;
	char stack[];
};

/* Each of the other records ends in its time. */
struct perf_lost {
	struct perf_header header;
	uint64_t id, count;
};

struct perf_comm {
	struct perf_header header;
	uint32_t pid, tid;
	char comm[];
};

struct perf_task {
	struct perf_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct perf_mmap {
	struct perf_header header;
	uint32_t pid, tid;
	uint64_t address, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

#endif
