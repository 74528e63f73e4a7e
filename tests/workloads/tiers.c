// SPDX-License-Identifier: GPL-2.0
/*
 * Clients and servers on TCP ports of 127.0.0.1. A request or a reply is two
 * bytes.
 *
 *   tiers serve PORT MS [OPTION]...   a process for each connection, which
 *                                     answers each request after MS
 *   tiers web PORT MS                 the same over HTTP, with a thread for each
 *   tiers relay PORT NEXT             one thread in epoll, which passes each
 *                                     request on over a new connection to NEXT
 *   tiers store PORT MS               one thread in epoll, which computes for MS
 *                                     over a heavy request
 *   tiers ask PORT MS [OPTION]...     one connection, and MS between requests
 *
 * OPTION is "split", to write the two bytes one by one; "nagle", to leave
 * TCP_NODELAY off; "stall", to answer nothing and sleep in epoll; "command", to
 * have a child do the sleeping; or "mixed", to get stuck on a full pipe for any
 * client but the first. A client takes "heavy", for such requests; "epoll", to
 * wait there; and "ticks", to do so for 10 ms at a time.
 */
#include "workload.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define MAX_FDS 64

static char **options;

static int has_option(const char *name)
{
	char **option;

	for (option = options; *option; option++)
		if (!strcmp(*option, name))
			return 1;
	return 0;
}

static int open_port(int port, int listens)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };
	int fd = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	int nodelay = !has_option("nagle");

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	must(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &nodelay, sizeof(nodelay)), "setsockopt");
	if (listens) {
		must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &listens, sizeof(listens)), "setsockopt");
		must(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
		must(listen(fd, 16), "listen");
	} else {
		must(connect(fd, (struct sockaddr *)&address, sizeof(address)), "connect");
	}
	return fd;
}

/* If the other end has gone, the next read tells. */
static void put_message(int fd)
{
	int size = has_option("split") ? 1 : 2, sent;

	for (sent = 0; sent < 2; sent += size)
		send(fd, has_option("heavy") ? "hh" : "ab", size, MSG_NOSIGNAL);
}

/* Returns its last byte, or 0 at the end of the connection. */
static int get_message(int fd)
{
	char bytes[2];
	int got, size;

	for (got = 0; got < 2; got += size) {
		size = read(fd, bytes + got, 2 - got);
		if (size <= 0)
			return 0;
	}
	return bytes[1];
}

static void run_sleep(int ms)
{
	char seconds[32];

	snprintf(seconds, sizeof(seconds), "%.3f", ms / 1000.0);
	if (!must(fork(), "fork"))
		must(execlp("sleep", "sleep", seconds, NULL), "sleep");
	must(wait(NULL), "wait");
}

static void fill_pipe(void)
{
	static const char page[PAGE];
	int ends[2];

	must(pipe(ends), "pipe");
	for (;;)
		must(write(ends[1], page, sizeof(page)), "write");
}

static void answer(int fd, int ms, int first)
{
	struct epoll_event event;

	while (get_message(fd)) {
		if (has_option("stall"))
			epoll_wait(must(epoll_create(1), "epoll_create"), &event, 1, -1);
		if (has_option("mixed") && !first)
			fill_pipe();
		if (has_option("command"))
			run_sleep(ms);
		else if (ms)
			usleep(ms * 1000);
		put_message(fd);
	}
	exit(0);
}

static void serve(int port, int ms)
{
	int listener = open_port(port, 1), first;

	ready();
	for (first = 1;; first = 0) {
		int fd = must(accept(listener, NULL, NULL), "accept");

		if (!must(fork(), "fork"))
			answer(fd, ms, first);
		close(fd);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	}
}

static int page_ms;

static void *answer_http(void *connection)
{
	static const char page[] = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\n</html>";
	long fd = (long)connection;
	char request[1024];

	while (read(fd, request, sizeof(request)) > 0) {
		if (page_ms)
			usleep(page_ms * 1000);
		send(fd, page, strlen(page), MSG_NOSIGNAL);
	}
	close(fd);
	return NULL;
}

static void serve_http(int port, int ms)
{
	int listener = open_port(port, 1);
	pthread_t thread;

	page_ms = ms;
	ready();
	while (!pthread_create(&thread, NULL, answer_http,
			       (void *)must(accept(listener, NULL, NULL), "accept")))
		pthread_detach(thread);
}

static int watch(int epoll, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	if (fd >= MAX_FDS)
		errx(1, "too many connections");
	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
	return fd;
}

static void relay(int port, int next)
{
	int epoll = must(epoll_create(1), "epoll_create");
	int listener = watch(epoll, open_port(port, 1));
	int client_of[MAX_FDS] = { 0 };
	struct epoll_event event;

	ready();
	while (must(epoll_wait(epoll, &event, 1, -1), "epoll_wait")) {
		int fd = event.data.fd, onward;

		if (fd == listener) {
			watch(epoll, must(accept(listener, NULL, NULL), "accept"));
		} else if (!get_message(fd)) {
			client_of[fd] = 0;
			close(fd);
		} else if (client_of[fd]) {
			put_message(client_of[fd]);
			client_of[fd] = 0;
			close(fd);
		} else {
			onward = watch(epoll, open_port(next, 0));
			client_of[onward] = fd;
			put_message(onward);
		}
	}
}

static void store(int port, int ms)
{
	int epoll = must(epoll_create(1), "epoll_create");
	int listener = watch(epoll, open_port(port, 1));
	struct epoll_event event;

	ready();
	while (must(epoll_wait(epoll, &event, 1, -1), "epoll_wait")) {
		int fd = event.data.fd, request;

		if (fd == listener) {
			watch(epoll, must(accept(listener, NULL, NULL), "accept"));
			continue;
		}
		request = get_message(fd);
		if (request == 'h')
			compute_for(ms);
		if (request)
			put_message(fd);
		else
			close(fd);
	}
}

static void ask(int port, int ms)
{
	int epoll = must(epoll_create(1), "epoll_create");
	int fd = watch(epoll, open_port(port, 0));
	struct epoll_event event;

	ready();
	for (;;) {
		put_message(fd);
		if (has_option("epoll"))
			must(epoll_wait(epoll, &event, 1, -1), "epoll_wait");
		while (has_option("ticks") && !must(epoll_wait(epoll, &event, 1, 10), "epoll_wait"))
			;
		if (!get_message(fd))
			return;
		usleep(ms * 1000);
	}
}

int main(int argc, char **argv)
{
	usage_unless(argc >= 4, "serve|web|relay|store|ask PORT NUMBER [OPTION]...");
	options = argv + 4;
	if (!strcmp(argv[1], "serve"))
		serve(atoi(argv[2]), atoi(argv[3]));
	else if (!strcmp(argv[1], "web"))
		serve_http(atoi(argv[2]), atoi(argv[3]));
	else if (!strcmp(argv[1], "relay"))
		relay(atoi(argv[2]), atoi(argv[3]));
	else if (!strcmp(argv[1], "store"))
		store(atoi(argv[2]), atoi(argv[3]));
	else if (!strcmp(argv[1], "ask"))
		ask(atoi(argv[2]), atoi(argv[3]));
	else
		errx(2, "no mode %s", argv[1]);
	return 1;
}
