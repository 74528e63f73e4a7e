// SPDX-License-Identifier: GPL-2.0
/*
 * Tasks that queue for what another holds.
 *
 *   queueing pool N        16 threads share N connections to a server that takes 20 ms
 *   queueing uneven        one thread asks a server that takes 3 ms, or rarely 200
 *   queueing semaphore N   four processes sleep 20 ms under a System V semaphore of N
 *   queueing nap LOCK WHEN a task sleeps 100 ms "inside" or "outside" of a "mutex", a
 *                          "semaphore" or a "flock" that another needs every 10 ms
 *   queueing feed          a task raises a semaphore every 100 ms, for another to lower
 *   queueing stuck         a thread waits for input with a mutex that two others need
 *   queueing crossed       two threads take two mutexes in opposite orders
 *   queueing retry FILE    try for a POSIX lock every 20 ms, as SQLite does
 *   queueing append FILE [direct]
 *                          append a line every millisecond, or a page with O_DIRECT
 */
#include "../workload.h"

#include <arpa/inet.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>

#define BORROWERS	16
#define WORK_US		20000

static pthread_mutex_t mutexes[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static int spare[BORROWERS], nr_spare, uneven;

static void *serve(void *fd)
{
	long served = 0;
	char byte;

	while (read((long)fd, &byte, 1) == 1) {
		if (uneven)
			usleep(++served % 50 ? 3000 : 200000);
		else
			usleep(WORK_US);
		must(write((long)fd, &byte, 1), "write");
	}
	return NULL;
}

static void run_server(int listener)
{
	pthread_t thread;

	prctl(PR_SET_NAME, "server");
	for (;;)
		pthread_create(&thread, NULL, serve,
			       (void *)must(accept(listener, NULL, NULL), "accept"));
}

static void *borrow(void *unused)
{
	for (;;) {
		char byte = 0;
		int fd;

		pthread_mutex_lock(mutexes);
		while (!nr_spare)
			pthread_cond_wait(&returned, mutexes);
		fd = spare[--nr_spare];
		pthread_mutex_unlock(mutexes);
		must(write(fd, &byte, 1), "write");
		must(read(fd, &byte, 1), "read");
		pthread_mutex_lock(mutexes);
		spare[nr_spare++] = fd;
		pthread_mutex_unlock(mutexes);
		pthread_cond_signal(&returned);
		usleep(1000);
	}
	return unused;
}

static void share_connections(int count)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(7000 + count) };
	int listener = must(socket(AF_INET, SOCK_STREAM, 0), "socket");

	usage_unless(count > 0 && count <= BORROWERS, "pool N");
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	must(bind(listener, (struct sockaddr *)&address, sizeof(address)), "bind");
	must(listen(listener, BORROWERS), "listen");
	if (!must(fork(), "fork"))
		run_server(listener);
	close(listener);
	for (; nr_spare < count; nr_spare++) {
		spare[nr_spare] = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
		must(connect(spare[nr_spare], (struct sockaddr *)&address, sizeof(address)),
		     "connect");
	}
	start_threads(uneven ? 1 : BORROWERS, borrow);
}

static void share_semaphore(int count)
{
	struct sembuf take = { 0, -1, 0 }, give = { 0, 1, 0 };
	int set = must(semget(IPC_PRIVATE, 1, 0600), "semget"), i;

	must(semctl(set, 0, SETVAL, count), "semctl");
	for (i = 0; i < 4; i++) {
		if (must(fork(), "fork"))
			continue;
		for (;;) {
			must(semop(set, &take, 1), "semop");
			usleep(WORK_US);
			must(semop(set, &give, 1), "semop");
		}
	}
}

static const char *lock_kind;
static int nap_inside, lock_set, lock_fd;

static void set_lock(int taken)
{
	struct sembuf step = { 0, taken ? -1 : 1, 0 };

	if (!strcmp(lock_kind, "mutex"))
		(taken ? pthread_mutex_lock : pthread_mutex_unlock)(mutexes);
	else if (!strcmp(lock_kind, "flock"))
		must(flock(lock_fd, taken ? LOCK_EX : LOCK_UN), "flock");
	else
		must(semop(lock_set, &step, 1), "semop");
}

static void *use_lock(void *naps)
{
	lock_fd = must(open("/tmp/queueing.lock", O_RDWR | O_CREAT, 0600), "open");
	prctl(PR_SET_NAME, naps ? "keeper" : "worker");
	for (;; usleep(10000)) {
		set_lock(1);
		if (naps && nap_inside)
			usleep(100000);
		set_lock(0);
		if (naps && !nap_inside)
			usleep(100000);
	}
	return NULL;
}

static void share_lock(const char *kind, int inside)
{
	long naps;

	lock_kind = kind;
	nap_inside = inside;
	lock_set = must(semget(IPC_PRIVATE, 1, 0600), "semget");
	must(semctl(lock_set, 0, SETVAL, 1), "semctl");
	if (!strcmp(kind, "mutex")) {
		start_threads(2, use_lock);
		return;
	}
	for (naps = 0; naps < 2; naps++)
		if (!must(fork(), "fork"))
			use_lock((void *)naps);
}

static void feed(void)
{
	lock_kind = "semaphore";
	lock_set = must(semget(IPC_PRIVATE, 1, 0600), "semget");
	if (!must(fork(), "fork"))
		for (prctl(PR_SET_NAME, "worker");;)
			set_lock(1);
	for (ready();; usleep(100000))
		set_lock(0);
}

static void *read_or_queue(void *number)
{
	int ends[2];
	char byte;

	prctl(PR_SET_NAME, number ? "worker" : "loader");
	if (number)
		usleep(WORK_US);
	pthread_mutex_lock(mutexes);
	must(pipe(ends), "pipe");
	must(read(ends[0], &byte, 1), "read");
	return NULL;
}

static void *lock_both(void *number)
{
	prctl(PR_SET_NAME, number ? "right" : "left");
	pthread_mutex_lock(&mutexes[!!number]);
	usleep(WORK_US);
	pthread_mutex_lock(&mutexes[!number]);
	return NULL;
}

static void retry(const char *path)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = must(open(path, O_RDWR | O_CREAT, 0644), path);

	ready();
	while (fcntl(fd, F_SETLK, &lock))
		usleep(WORK_US);
}

static void append(const char *path, int direct)
{
	int fd = must(open(path, O_WRONLY | O_CREAT | (direct ? O_DIRECT : O_APPEND), 0644), path);
	char *page = map_memory(PAGE);

	ready();
	for (;; usleep(1000)) {
		if (direct)
			must(lseek(fd, (lseek(fd, 0, SEEK_END) / PAGE + 1) * PAGE, SEEK_SET), "lseek");
		must(write(fd, page, direct ? PAGE : 16), "write");
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	uneven = !strcmp(mode, "uneven");
	if (argc == 3 && !strcmp(mode, "pool"))
		share_connections(atoi(argv[2]));
	else if (uneven)
		share_connections(1);
	else if (argc == 3 && !strcmp(mode, "semaphore"))
		share_semaphore(atoi(argv[2]));
	else if (argc == 4 && !strcmp(mode, "nap"))
		share_lock(argv[2], !strcmp(argv[3], "inside"));
	else if (argc == 2 && !strcmp(mode, "feed"))
		feed();
	else if (argc == 2 && !strcmp(mode, "stuck"))
		start_threads(3, read_or_queue);
	else if (argc == 2 && !strcmp(mode, "crossed"))
		start_threads(2, lock_both);
	else if (argc == 3 && !strcmp(mode, "retry"))
		retry(argv[2]);
	else if (argc > 2 && !strcmp(mode, "append"))
		append(argv[2], argc > 3);
	else
		errx(2, "arguments: MODE [N | FILE]");
	if (strcmp(mode, "retry"))
		ready();
	return wait_to_be_killed();
}
