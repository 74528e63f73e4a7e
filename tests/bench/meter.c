// SPDX-License-Identifier: GPL-2.0
/*
 * Count guest instructions. Under QEMU's -icount shift=0 the clock advances by
 * one nanosecond for each, so a time is a count.
 *
 *   meter events [DIVISOR]   instructions per call, hop, minor fault and sleep
 *   meter request            instructions per read from /dev/vda
 *   meter job COMMAND...     instructions of all tasks while COMMAND runs
 *   meter amid N COMMAND...  the same for one request, in the middle of COMMAND's N
 *   meter own COMMAND...     instructions of COMMAND and its children alone
 *   meter crowd N COMMAND... run COMMAND beside N sleeping threads
 *   meter clients PORT N END send the standard input N times to a local server
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CALLS 200000
#define HOPS 40000
#define FAULTS 20000
#define SLEEPS 1000
#define REQUESTS 1000
#define CLIENTS 4
#define PAGE 4096
#define STACK (4 * PAGE)

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

static long long per_call(int count)
{
	long long start = now();
	int i;

	for (i = 0; i < count; i++)
		syscall(SYS_getppid);
	return (now() - start) / count;
}

static void pass(int from, int to, int count)
{
	char byte;

	while (count--)
		if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1)
			err(1, "pipe");
}

static long long per_hop(int count)
{
	int there[2], back[2];
	long long start;

	if (pipe(there) || pipe(back) || write(there[1], "", 1) != 1)
		err(1, "pipe");
	if (!fork()) {
		pass(there[0], back[1], count / 2 + 1);
		_exit(0);
	}
	pass(back[0], there[1], 1);
	start = now();
	pass(back[0], there[1], count / 2);
	start = now() - start;
	wait(NULL);
	return start / count;
}

static long long per_fault(int count)
{
	char *memory = mmap(NULL, (size_t)count * PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long long start;
	int i;

	if (memory == MAP_FAILED ||
	    madvise(memory, (size_t)count * PAGE, MADV_NOHUGEPAGE))
		err(1, "mmap");
	start = now();
	for (i = 0; i < count; i++)
		memory[(size_t)i * PAGE] = 1;
	return (now() - start) / count;
}

/* The time that the one CPU has run tasks, which leaves out idling. */
static long long busy(void)
{
	FILE *file = fopen("/proc/schedstat", "r");
	long long ns = -1;
	char line[512];

	/* It is brought up to date by a switch. */
	usleep(1000);
	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "cpu0 %*u %*u %*u %*u %*u %*u %lld", &ns) == 1)
			break;
	if (ns < 0)
		errx(1, "no cpu0 in /proc/schedstat");
	fclose(file);
	return ns;
}

/* A timed futex wait that is long enough to get a stack, a target and a row. */
static long long per_sleep(int count)
{
	struct timespec timeout = { .tv_nsec = 1200000 };
	long long start = busy();
	int i, word = 0;

	for (i = 0; i < count; i++)
		syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &timeout);
	return (busy() - start) / count;
}

/*
 * The least that it takes to submit one more read in a call. The read is
 * asynchronous, so that no sleep is in the figure.
 */
static long long per_request(void)
{
	static char page[PAGE] __attribute__((aligned(PAGE)));
	struct iocb read = { .aio_buf = (long)page, .aio_nbytes = PAGE };
	struct iocb *reads[] = { &read, &read };
	long long least[] = { 1LL << 62, 1LL << 62 }, took;
	struct io_event events[2];
	aio_context_t context = 0;
	int i, count;

	read.aio_fildes = open("/dev/vda", O_RDONLY | O_DIRECT);
	if (syscall(SYS_io_setup, 2, &context))
		err(1, "io_setup");
	for (i = 0; i < REQUESTS; i++) {
		count = 1 + i % 2;
		took = now();
		if (syscall(SYS_io_submit, context, count, reads) != count)
			err(1, "io_submit");
		took = now() - took;
		syscall(SYS_io_getevents, context, count, count, events, NULL);
		if (took < least[count - 1])
			least[count - 1] = took;
	}
	return least[1] - least[0];
}

static pid_t launch(char **command)
{
	pid_t child = vfork();

	if (!child) {
		execvp(command[0], command);
		_exit(127);
	}
	return child;
}

static void finish(pid_t child, char **command)
{
	int status;

	if (waitpid(child, &status, 0) != child || status)
		errx(1, "%s failed", command[0]);
}

static void run(char **command)
{
	finish(launch(command), command);
}

static long long own_time(char **command)
{
	struct rusage usage;

	run(command);
	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL;
}

/* Requests so far, if each is one local TCP segment and so is its reply. */
static long long exchanges(void)
{
	FILE *file = fopen("/proc/net/snmp", "r");
	long long segments = -1;
	char line[512];

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "Tcp: %*d %*d %*d %*d %*d %*d %*d %*d %*d %lld", &segments) == 1)
			break;
	if (segments < 0)
		errx(1, "no count of segments in /proc/net/snmp");
	fclose(file);
	return segments / 2;
}

static void await_exchanges(long long count)
{
	int tries = 1000;

	while (exchanges() < count) {
		if (!tries--)
			errx(1, "too few requests");
		usleep(30000);
	}
}

/* Like busy(), less this program's own time: its polling is no part of a request. */
static long long others_busy(void)
{
	long long ns = busy();
	struct timespec own;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
	return ns - (own.tv_sec * 1000000000LL + own.tv_nsec);
}

/* From about a quarter of the requests to three, so no connection opens or closes. */
static long long per_exchange(int count, char **command)
{
	long long base = exchanges(), ns, first, last;
	pid_t child = launch(command);

	await_exchanges(base + count / 4);
	ns = others_busy();
	first = exchanges();
	await_exchanges(base + count * 3 / 4);
	ns = others_busy() - ns;
	last = exchanges();
	finish(child, command);
	if (last - first < count / 4 || last - base >= count)
		errx(1, "missed the middle of the run");
	return ns / (last - first);
}

static sem_t started, never;

/* Ten different calls, which is about what a JVM's thread makes. */
static void *sleeper(void *unused)
{
	static const int calls[] = {
		SYS_gettid, SYS_getpid, SYS_getppid, SYS_getuid, SYS_geteuid,
		SYS_getgid, SYS_getegid, SYS_getpgrp,
	};
	size_t i;

	for (i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		syscall(calls[i]);
	sem_post(&started);
	/* The semaphore's first use is a call too, and so is this. */
	while (sem_wait(&never))
		;
	return unused;
}

static void gather_crowd(int count)
{
	char *stacks = mmap(NULL, (size_t)count * STACK, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	pthread_attr_t attr;
	pthread_t thread;

	if (stacks == MAP_FAILED)
		err(1, "mmap");
	sem_init(&started, 0, 0);
	sem_init(&never, 0, 0);
	pthread_attr_init(&attr);
	while (count--) {
		pthread_attr_setstack(&attr, stacks + (size_t)count * STACK, STACK);
		if (pthread_create(&thread, &attr, sleeper, NULL))
			errx(1, "no room for %d more threads", count + 1);
		sem_wait(&started);
	}
}

static char request[1024];

/* Ask @count times on one connection, each time reading until @end has come. */
static void ask(int port, int count, const char *end)
{
	struct sockaddr_in server = {
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	char reply[16384];

	if (connect(fd, (void *)&server, sizeof(server)))
		err(1, "connect");
	while (count--) {
		ssize_t size = 0, got, tail;

		if (write(fd, request, strlen(request)) < 0)
			err(1, "write");
		do {
			got = read(fd, reply + size, sizeof(reply) - size);
			if (got <= 0)
				errx(1, "no whole reply");
			size += got;
			tail = size < 16 ? size : 16;
		} while (!memmem(reply + size - tail, tail, end, strlen(end)));
	}
}

static void run_clients(int port, int count, const char *end)
{
	int i, status;

	if (read(STDIN_FILENO, request, sizeof(request) - 1) <= 0)
		errx(1, "no request");
	for (i = 0; i < CLIENTS; i++) {
		if (!fork()) {
			ask(port, count / CLIENTS, end);
			_exit(0);
		}
	}
	while (wait(&status) > 0)
		if (status)
			errx(1, "a client failed");
}

int main(int argc, char **argv)
{
	if (argc >= 2 && !strcmp(argv[1], "events")) {
		int divisor = argc > 2 ? atoi(argv[2]) : 1;

		printf("%lld ", per_call(CALLS / divisor));
		printf("%lld ", per_hop(HOPS / divisor));
		printf("%lld ", per_fault(FAULTS / divisor));
		printf("%lld\n", per_sleep(SLEEPS / divisor));
	} else if (argc == 2 && !strcmp(argv[1], "request")) {
		printf("%lld\n", per_request());
	} else if (argc >= 3 && !strcmp(argv[1], "job")) {
		long long start = busy();

		run(argv + 2);
		printf("%lld\n", busy() - start);
	} else if (argc >= 3 && !strcmp(argv[1], "own")) {
		printf("%lld\n", own_time(argv + 2));
	} else if (argc >= 4 && !strcmp(argv[1], "amid")) {
		printf("%lld\n", per_exchange(atoi(argv[2]), argv + 3));
	} else if (argc >= 4 && !strcmp(argv[1], "crowd")) {
		gather_crowd(atoi(argv[2]));
		run(argv + 3);
	} else if (argc == 5 && !strcmp(argv[1], "clients")) {
		run_clients(atoi(argv[2]), atoi(argv[3]), argv[4]);
	} else {
		errx(2, "usage: meter events [DIVISOR] | request | job COMMAND... | own COMMAND... | amid N COMMAND... | crowd N COMMAND... | clients PORT N END");
	}
	return 0;
}
