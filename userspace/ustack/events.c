// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect/sleep.h"
#include "ustack/events.h"

/* For each CPU. They are prime, so as not to keep step with a program's own timers. */
#define MOST_HZ		997
#define LEAST_HZ	47
/* The rate is lowered to keep within these, for all CPUs together. */
#define NODE_HZ		4000
#define COST_PERCENT	10
/* A short report needs every sample. After that long, each CPU brings only this many. */
#define START_NS	(2 * NSEC_PER_SEC)
#define SETTLED_HZ	97
#define REVIEW_NS	(250 * NSEC_PER_MSEC)

/* The rings are locked memory, of which a user has 512 KiB for each CPU. */
#define STACK_BYTES	(32 << 10)
#define ALL_RINGS_BYTES	(32 << 20)
#define MOST_RING_BYTES	(4 << 20)
#define USER_RING_BYTES	(512 << 10)
#define LEAST_RING_BYTES (128 << 10)

struct ring {
	int fd, cpu;
	struct perf_control *control;
	const char *data;
	size_t size;
	uint64_t head, tail;
	uint64_t time;			/* of the record at the tail */
};

static struct {
	struct perf_attr attr;
	struct ring *rings;
	struct pollfd *polled;		/* the rings, and one more */
	size_t nr_rings;
	bool per_cpu;
	int refusal;			/* an errno */
	size_t nr_attached, nr_unattached, most_fds;
	uint64_t settle_ns, settled_hz;	/* from when on the node gets how many samples */
	uint64_t review_ns, nr_samples, cost_ns;
} events;

static int open_event(const struct perf_attr *attr, int tid, int cpu)
{
	return syscall(SYS_perf_event_open, attr, tid, cpu, -1, 0);
}

static bool may_open(int tid)
{
	int fd = open_event(&events.attr, tid, sched_getcpu());

	events.refusal = fd < 0 ? errno : 0;
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Without timers of the CPUs' own, a ring belongs to an idle event of the sampler's. */
static void open_ring(int cpu, size_t size)
{
	struct ring *ring = &events.rings[events.nr_rings];
	size_t page = getpagesize();
	void *memory = MAP_FAILED;

	for (; memory == MAP_FAILED && size >= LEAST_RING_BYTES; size /= 2) {
		events.attr.wakeup_watermark = size / 4;
		ring->fd = open_event(&events.attr, events.per_cpu ? -1 : 0, cpu);
		if (ring->fd < 0)
			break;
		ring->size = size;
		memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
		if (memory == MAP_FAILED)
			close(ring->fd);
	}
	if (memory == MAP_FAILED) {
		/* A CPU may be offline. */
		events.refusal = errno == ENODEV ? events.refusal : errno;
		return;
	}
	ring->cpu = cpu;
	ring->control = memory;
	ring->data = (char *)memory + page;
	events.polled[events.nr_rings++] = (struct pollfd) { ring->fd, POLLIN, 0 };
	if (events.per_cpu)
		ioctl(ring->fd, PERF_IOC_ENABLE, 0);
}

static uint64_t period_for(uint64_t hz)
{
	return NSEC_PER_SEC / max_u64(min_u64(hz, MOST_HZ), LEAST_HZ);
}

void events_open(void)
{
	size_t nr_cpus = sysconf(_SC_NPROCESSORS_CONF), size = MOST_RING_BYTES;
	size_t nr_online = sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit files;

	events.attr = (struct perf_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_attr),
		.config = PERF_SW_CPU_CLOCK,
		.sample_period = period_for(NODE_HZ / nr_online),
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.flags = PERF_DISABLED | PERF_EXCLUDE_IDLE | PERF_MMAP | PERF_MMAP2 | PERF_COMM |
			 PERF_TASK | PERF_WATERMARK | PERF_SAMPLE_ID_ALL,
		.sample_regs_user = PERF_REGISTER_MASK,
		.sample_stack_user = STACK_BYTES,
	};
	events.settle_ns = clock_ns(CLOCK_MONOTONIC) + START_NS;
	events.settled_hz = min_u64(NODE_HZ, SETTLED_HZ * nr_online);
	events.rings = xzalloc(nr_cpus * sizeof(*events.rings));
	events.polled = xzalloc((nr_cpus + 1) * sizeof(*events.polled));
	getrlimit(RLIMIT_NOFILE, &files);
	events.most_fds = files.rlim_cur / 2;

	events.per_cpu = may_open(-1);
	if (!events.per_cpu && !may_open(0)) {
		events.attr.flags |= PERF_EXCLUDE_KERNEL;
		if (!may_open(0))
			return;
	}
	while (size > USER_RING_BYTES && (geteuid() || size * nr_cpus > ALL_RINGS_BYTES))
		size /= 2;
	if (size == USER_RING_BYTES)
		events.attr.sample_stack_user /= 2;
	for (size_t cpu = 0; cpu < nr_cpus; cpu++)
		open_ring(cpu, size);
}

bool events_cover_node(void)
{
	return events.per_cpu && events.nr_rings;
}

void events_attach(int tid)
{
	struct perf_attr attr = events.attr;

	if (events.per_cpu)
		return;
	if ((events.nr_attached + 1) * events.nr_rings > events.most_fds) {
		events.nr_unattached++;
		return;
	}
	attr.flags |= PERF_INHERIT;
	for (size_t i = 0; i < events.nr_rings; i++) {
		int fd = open_event(&attr, tid, events.rings[i].cpu);

		if (fd < 0) {
			events.nr_unattached += errno != ESRCH;
			return;
		}
		ioctl(fd, PERF_IOC_SET_OUTPUT, events.rings[i].fd);
		ioctl(fd, PERF_IOC_ENABLE, 0);
	}
	events.nr_attached++;
}

bool events_wait(int fd, uint64_t due_ns)
{
	struct timespec timeout = time_until(due_ns);
	struct pollfd *own = &events.polled[events.nr_rings];

	*own = (struct pollfd) { fd, POLLIN, 0 };
	return ppoll(events.polled, events.nr_rings + 1, &timeout, NULL) > 0 && own->revents;
}

/* Records are made of whole words, so a word is never split by the ring's end. */
static const void *ring_at(const struct ring *ring, size_t offset)
{
	return ring->data + ((ring->tail + offset) & (ring->size - 1));
}

static void find_time(struct ring *ring)
{
	const struct perf_header *header = ring_at(ring, 0);

	if (ring->tail != ring->head)
		ring->time = *(const uint64_t *)ring_at(ring, header->type == PERF_RECORD_SAMPLE ?
			offsetof(struct perf_sample, time) : header->size - sizeof(uint64_t));
}

static void take_record(struct ring *ring, void (*take)(const struct perf_header *record))
{
	static uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
	const struct perf_header *record = ring_at(ring, 0);
	size_t size = record->size, before_end = ring->data + ring->size - (const char *)record;

	if (size > before_end) {
		memcpy(mempcpy(joined, record, before_end), ring->data, size - before_end);
		record = (const void *)joined;
	}
	events.nr_samples += record->type == PERF_RECORD_SAMPLE;
	take(record);
	ring->tail += size;
	__sync_synchronize();
	ring->control->tail = ring->tail;
	find_time(ring);
}

/* RHEL 6 would restart a running timer on the caller's CPU, so it is stopped first. */
static void set_period(uint64_t period_ns)
{
	events.attr.sample_period = period_ns;
	for (size_t i = 0; i < events.nr_rings; i++) {
		ioctl(events.rings[i].fd, PERF_IOC_DISABLE, 0);
		ioctl(events.rings[i].fd, PERF_IOC_PERIOD, &period_ns);
		ioctl(events.rings[i].fd, PERF_IOC_ENABLE, 0);
	}
}

/* An inherited timer cannot be changed, so only the CPUs' own follow the load. */
static void review_rate(void)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), ns = now_ns - events.review_ns;
	uint64_t old_ns = events.attr.sample_period, new_ns;
	uint64_t node_hz = now_ns < events.settle_ns ? NODE_HZ : events.settled_hz;
	double by_count, by_cost, load;

	/* A node that turns busy is not left at an idle one's rate for the whole period. */
	if (!events.per_cpu ||
	    (ns < REVIEW_NS && events.nr_samples < 2 * node_hz * REVIEW_NS / NSEC_PER_SEC))
		return;
	by_count = (double)events.nr_samples * NSEC_PER_SEC / node_hz / ns;
	by_cost = 100.0 * events.cost_ns / COST_PERCENT / ns;
	load = by_count > by_cost ? by_count : by_cost;
	new_ns = period_for(NSEC_PER_SEC / old_ns / (load > 0.25 ? load : 0.25) + 1);
	if (events.review_ns && new_ns != old_ns && (load > 1.25 || load < 0.6))
		set_period(new_ns);
	events.review_ns = now_ns;
	events.nr_samples = 0;
	events.cost_ns = 0;
}

void events_drain(void (*take)(const struct perf_header *record))
{
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct ring *end = events.rings + events.nr_rings, *ring;

	for (ring = events.rings; ring < end; ring++)
		ring->head = ring->control->head;
	__sync_synchronize();
	for (ring = events.rings; ring < end; ring++)
		find_time(ring);
	for (;;) {
		struct ring *earliest = NULL;

		for (ring = events.rings; ring < end; ring++)
			if (ring->tail != ring->head && (!earliest || ring->time < earliest->time))
				earliest = ring;
		if (!earliest)
			break;
		take_record(earliest, take);
	}
	events.cost_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	review_rate();
}

uint64_t events_period_ns(void)
{
	return events.attr.sample_period;
}

void events_describe(struct table *status)
{
	table_set_u64(status, "hz", events.nr_rings ? NSEC_PER_SEC / events_period_ns() : 0);
	table_set_u64(status, "in_kernel", !(events.attr.flags & PERF_EXCLUDE_KERNEL));
	table_set_u64(status, "unattached", events.nr_unattached);
	table_set_u64(status, "refusal", events.refusal);
}
