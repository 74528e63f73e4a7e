// SPDX-License-Identifier: GPL-2.0
/* Waits for events, and time in user mode, go to the connection that they were for. */
#include <arpa/inet.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "selftests.h"

#define WAIT (20 * MSEC)
#define WORK (300 * MSEC)

struct connection {
	int client, server;
	char client_address[32], server_address[32];
};

static struct connection first, second;
static struct sockaddr_in address;
/* The end that the worker has of the first connection, and the test's. */
static int own, other;

static void print_address(char *text, int fd)
{
	struct sockaddr_in local;
	socklen_t size = sizeof(local);

	must(getsockname(fd, (struct sockaddr *)&local, &size));
	sprintf(text, "127.0.0.1:%d", ntohs(local.sin_port));
}

static int open_listener(void)
{
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));
	socklen_t size = sizeof(address);

	address = (struct sockaddr_in){ .sin_family = AF_INET };
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	must(bind(fd, (struct sockaddr *)&address, size));
	must(getsockname(fd, (struct sockaddr *)&address, &size));
	must(listen(fd, 1));
	return fd;
}

static struct connection open_connection(void)
{
	int listener = open_listener();
	struct connection ends = { .client = must(socket(AF_INET, SOCK_STREAM, 0)) };

	must(connect(ends.client, (struct sockaddr *)&address, sizeof(address)));
	ends.server = must(accept(listener, NULL, NULL));
	print_address(ends.client_address, ends.client);
	print_address(ends.server_address, ends.server);
	return ends;
}

static void put(int fd)
{
	must(write(fd, "", 1));
}

static void get(int fd)
{
	char byte;

	must(read(fd, &byte, 1));
}

static void await_input(int fd, int ms)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = must(epoll_create(1));

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	must(syscall(SYS_epoll_wait, epoll, &event, 1, ms));
}

/* The worker inherits its connection, so one exchange has to show that it answers. */
static void exchange(void)
{
	put(own);
	await_input(own, -1);
	get(own);
}

static struct worker start_exchange(void (*work)(void), bool as_client)
{
	struct worker worker;

	first = open_connection();
	second = open_connection();
	own = as_client ? first.client : first.server;
	other = as_client ? first.server : first.client;
	worker = worker_start(work);
	await_sleep_in(worker.pid, SYS_epoll_wait);
	sleep_ns(WAIT / 10);
	put(other);
	worker_await(&worker);
	worker_resume(&worker);
	return worker;
}

/* Let the worker sleep for WAIT, and return the row of that wait in progress. */
static const struct row *let_wait(const struct worker *worker)
{
	await_sleep_in(worker->pid, SYS_epoll_wait);
	sleep_ns(WAIT);
	return table_row(table_read("waiting pid=%d", worker->pid), "open=1");
}

static struct table *answer(const struct worker *worker)
{
	put(other);
	worker_await(worker);
	return table_read("waits pid=%d", worker->pid);
}

static void two_exchanges(void)
{
	exchange();
	park();
	exchange();
}

static void epoll_waits_for_a_reply(void)
{
	struct worker worker = start_exchange(two_exchanges, true);
	const struct row *wait = let_wait(&worker);

	check_text(text(wait, "wants"), "reply");
	check_text(text(wait, "target"), first.server_address);
	wait = table_row(answer(&worker), "call=epoll_wait wants=reply");
	check_text(text(wait, "target"), first.server_address);
	check_text(text(wait, "result"), "ok");
	check_min(number(wait, "blocked_ns"), WAIT * 9 / 10);
}

/* They last longer than the second for which a send counts as a request. */
static void time_out_four_times(void)
{
	int i;

	exchange();
	park();
	put(own);
	for (i = 0; i < 4; i++)
		await_input(own, 400);
}

static void timeouts_wait_for_a_reply(void)
{
	struct worker worker = start_exchange(time_out_four_times, true);

	worker_await(&worker);
	check_equal(table_sum(table_read("waits pid=%d", worker.pid), "count",
			      "call=epoll_wait wants=reply result=timeout target=%s",
			      first.server_address), 4);
}

static void check_no_reply_is_owed(const struct worker *worker)
{
	struct table *waits;

	check(strstr(text(let_wait(worker), "target"), "[eventpoll]"));
	waits = answer(worker);
	check_equal(table_sum(waits, "count", "call=epoll_wait wants=reply result=ok"), 0);
	check_min(table_sum(waits, "blocked_ns", "call=epoll_wait wants=-"), WAIT * 9 / 10);
}

static void a_server_is_owed_nothing(void)
{
	struct worker worker = start_exchange(two_exchanges, false);

	check_no_reply_is_owed(&worker);
}

static void send_heartbeats(void)
{
	exchange();
	park();
	put(own);
	await_input(own, 2);
	park();
	exchange();
}

static void a_heartbeat_is_no_request(void)
{
	struct worker worker = start_exchange(send_heartbeats, true);

	worker_await(&worker);
	worker_resume(&worker);
	check_no_reply_is_owed(&worker);
}

static void ask_two_servers(void)
{
	char byte;

	exchange();
	park();
	put(own);
	put(second.client);
	check_errno(recv(own, &byte, 1, MSG_DONTWAIT), EAGAIN);
	await_input(own, -1);
	make_calls(SYS_getppid, 2);
	get(own);
}

static void the_next_read_tells_which(void)
{
	struct worker worker = start_exchange(ask_two_servers, true);

	let_wait(&worker);
	check_min(table_sum(answer(&worker), "blocked_ns", "call=epoll_wait wants=reply target=%s",
			    first.server_address), WAIT * 9 / 10);
}

static void wake_and_never_read(void)
{
	exchange();
	park();
	put(own);
	await_input(own, -1);
	syscall(SYS_pause);
}

static void a_held_wait_is_not_lost(void)
{
	struct worker worker = start_exchange(wake_and_never_read, true);
	const struct row *wait;

	let_wait(&worker);
	put(other);
	await_sleep_in(worker.pid, SYS_pause);
	wait = table_row(table_read("waiting pid=%d", worker.pid), "call=epoll_wait open=0");
	check_min(number(wait, "blocked_ns"), WAIT * 9 / 10);
	must(kill(worker.pid, SIGKILL));
	await_exit(worker.pid);
	check_min(table_sum(table_read("waits pid=%d", worker.pid), "blocked_ns",
			    "call=epoll_wait"), number(wait, "blocked_ns"));
}

static void serve_two_clients(void)
{
	get(first.server);
	burn(WORK);
	put(first.server);
	/* This is for nobody, and nor is what follows a reply that it reads. */
	burn(WORK / 3);
	get(first.client);
	burn(WORK / 3);
	get(second.server);
	burn(WORK / 3);
}

static void work_goes_to_its_client(void)
{
	const s64 period = SEC / status_number("sample_hz");
	struct table *targets;

	first = open_connection();
	second = open_connection();
	put(first.client);
	put(second.client);
	targets = table_read("targets pid=%d", worker_run(serve_two_clients).pid);
	check_range(table_sum(targets, "cpu_ns", "call=- target=%s", first.client_address),
		    WORK - 3 * period, WORK + 3 * period);
	check_range(table_sum(targets, "cpu_ns", "call=- target=%s", second.client_address),
		    WORK / 3 - 3 * period, WORK / 3 + 3 * period);
	check(!table_find(targets, "call=- target=%s", first.server_address));
}

const struct test requests_tests[] = {
	TEST(epoll_waits_for_a_reply, TIMED),
	TEST(timeouts_wait_for_a_reply, TIMED),
	TEST(the_next_read_tells_which, TIMED),
	TEST(a_server_is_owed_nothing, 0),
	TEST(a_heartbeat_is_no_request, 0),
	TEST(a_held_wait_is_not_lost, TIMED),
	TEST(work_goes_to_its_client, TIMED),
	END_OF_TESTS
};
