// SPDX-License-Identifier: GPL-2.0
/*
 * Pids, ports, pipes and addresses never run out. Memory must stay flat all the
 * same, no time may be lost, and what happens next must still get its name.
 */
#include <linux/futex.h>
#include <netinet/in.h>

#include "stress.h"

#define WAITERS		20
#define PORTS		50000
#define FIRST_PORT	10000

/* What Documentation/safety.md promises of a small node. */
#define MAX_MEMORY	(16 * MIB)
/* Exited threads that linger, and programs that are kept for one user. */
#define LINGERING	256
#define KEPT		256
/* Kept by their origin, which keeps one more record of each program. */
#define ORIGINS		256

static int rounds, per_round;

/* The module's own figure, and the kernel's. */
static void check_flat(int round, const char *what)
{
	static s64 first_slab;
	s64 bytes = status_number("memory_bytes");

	if (round == 1)
		first_slab = slab_bytes();
	check_range(bytes, 1, MAX_MEMORY);
	eventually(slab_bytes() <= first_slab + 4 * MIB);
	if (round == 1 || round == rounds || per_round > 1000)
		note("%d %s: the module holds %lld KiB, all slabs %lld KiB",
		     round * per_round, what, bytes / KIB, slab_bytes() / KIB);
}

static void check_nothing_refused(void)
{
	check_equal(status_number("threads_refused"), 0);
	check_equal(status_number("processes_refused"), 0);
	check_equal(status_number("calls_refused"), 0);
	check_equal(status_number("details_refused"), 0);
}

static void check_next_incident(void)
{
	check_fresh_work(ALICE);
	check_report("run -- sh -c '(sleep 2; echo) >fresh & read x <fresh'",
		     "/tmp/stress/fresh");
}

static int short_life(void *unused)
{
	(void)unused;
	return syscall(SYS_getppid) < 0;
}

/* Sharing all that a process can share makes each one cheap to emulate. */
static void start_processes(void)
{
	static char stack[16384] __attribute__((aligned(16)));
	s64 threads = status_number("threads_used");
	s64 groups = status_number("processes_used");
	int round, i, count = 0;
	char name[16];

	pin(0, 0);
	become_user(ALICE);
	for (round = 1; round <= rounds; round++) {
		for (i = 0; i < per_round; i++) {
			/* Names never run out either. */
			if (count++ % 8 == 0) {
				snprintf(name, sizeof(name), "job%d", count);
				set_name(name);
			}
			reap(must(clone(short_life, stack + sizeof(stack),
					CLONE_VM | CLONE_VFORK | CLONE_FS |
					CLONE_FILES | SIGCHLD, NULL)));
		}
		eventually(status_number("threads_used") < threads + LINGERING + 32);
		eventually(status_number("processes_used") <
			   groups + 4 * LINGERING + KEPT + 2 * ORIGINS + 32);
		check_flat(round, "processes");
	}
}

static void processes(void)
{
	struct books books;

	rounds = amount(3, 100);
	per_round = amount(2400, 1000000) / rounds;
	must(module_load(""));
	books = books_of(start_processes);
	check_equal(table_sum(books.syscalls, "count", "call=getppid"),
		    per_round * rounds);
	check_equal(table_sum(books.syscalls, "count", "call=exit"),
		    per_round * rounds);
	check_nothing_refused();
	check_next_incident();
}

/* Only a wait of a millisecond is sure to have its target looked up. */
static void wait_on(int fd)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };

	check_equal(poll(&pollfd, 1, 2), 0);
	close(fd);
}

/* The socket is its own peer, and sends nothing. */
static void wait_on_port(int index)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(FIRST_PORT + index % PORTS),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK + index / PORTS),
	};
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0));

	must(bind(fd, (struct sockaddr *)&address, sizeof(address)));
	must(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	wait_on(fd);
}

static void wait_on_pipe(int index)
{
	int ends[2];

	(void)index;
	must(pipe(ends));
	wait_on(ends[0]);
	close(ends[1]);
}

static int *futexes;

static void wait_on_futex(int index)
{
	struct timespec timeout = { 0, 2 * MSEC };

	check_errno(syscall(SYS_futex, futexes + index, FUTEX_WAIT_PRIVATE, 0,
			    &timeout), ETIMEDOUT);
}

static int next_index, last_index;

static void *wait_in_turn(void *unused)
{
	int index;

	while ((index = __sync_fetch_and_add(&next_index, 1)) < last_index) {
		wait_on_port(index);
		wait_on_pipe(index);
		wait_on_futex(index);
	}
	return unused;
}

/* Its rows are full of the others, and this one must still find room. */
static void stall_once(void)
{
	struct pollfd fifo = { .events = POLLIN };

	must(mkfifo("late", 0600));
	fifo.fd = must(open("late", O_RDWR));
	must(poll(&fifo, 1, 50));
}

static void wait_on_targets(void)
{
	pthread_t waiters[WAITERS];
	s64 details = 0;
	int round, i;

	pin(0, 0);
	become_user(ALICE);
	futexes = calloc(per_round * rounds, sizeof(*futexes));
	for (round = 1; round <= rounds; round++) {
		next_index = last_index;
		last_index += per_round;
		for (i = 0; i < WAITERS; i++)
			waiters[i] = start_thread(wait_in_turn, NULL);
		for (i = 0; i < WAITERS; i++)
			pthread_join(waiters[i], NULL);
		/* The node's other tasks gain a few rows meanwhile. */
		details = details ?: status_number("details_used");
		check_range(status_number("details_used"), 1, details + 1500);
		check_flat(round, "each of ports, pipes and futexes");
	}
	stall_once();
}

static void targets(void)
{
	static const char * const kinds[] = { "udp", "pipe", "futex" };
	struct books books;
	size_t i;

	rounds = amount(3, 100);
	per_round = amount(600, 1000000) / rounds;
	must(module_load(""));
	books = books_of(wait_on_targets);
	check_equal(table_sum(books.syscalls, "count", "call=poll"),
		    2 * per_round * rounds + 1);
	check_equal(table_sum(books.errors, "count", "call=futex errno=ETIMEDOUT"),
		    per_round * rounds);
	table_row(books.waits, "target=/tmp/stress/late");
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		note("%lld waits of kind %s",
		     table_sum(books.waits, "count", "target_kind=%s", kinds[i]),
		     kinds[i]);
		table_row(books.waits, "target_kind=%s target=*", kinds[i]);
	}
	check_nothing_refused();
	check_next_incident();
}

const struct test churn_tests[] = {
	TEST(processes),
	TEST(targets),
	END_OF_TESTS
};
