// SPDX-License-Identifier: GPL-2.0
/*
 * Data in bulk over ports of 127.0.0.1. BYTES sets the socket's buffer, unless it is 0.
 *
 *   transfer send PORT BYTES     answer each byte over TCP with 256 KiB
 *   transfer fetch PORT BYTES    ask for those, with a pause of 200 ms between them
 *   transfer resolve PORT MS     compute for MS over each UDP datagram, and answer it
 *   transfer query PORT MS       send one, wait for the answer, and pause for MS
 *   transfer notify PORT MS      send one every MS, and want no answer
 */
#include "workload.h"

#include <netinet/in.h>
#include <sys/socket.h>

static struct sockaddr_in address = { .sin_family = AF_INET };
static char buffer[256 * 1024];

static int open_socket(int type, int option, int bytes, int serves)
{
	int fd = must(socket(AF_INET, type, 0), "socket");

	must((serves ? bind : connect)(fd, (struct sockaddr *)&address, sizeof(address)), "address");
	if (bytes)
		must(setsockopt(fd, SOL_SOCKET, option, &bytes, sizeof(bytes)), "setsockopt");
	if (serves && type == SOCK_STREAM)
		must(listen(fd, 1), "listen");
	ready();
	return fd;
}

static void send_replies(int bytes)
{
	int fd = must(accept(open_socket(SOCK_STREAM, SO_SNDBUF, bytes, 1), NULL, NULL), "accept");

	while (read(fd, buffer, 1) == 1)
		must(write(fd, buffer, sizeof(buffer)), "write");
}

static void fetch(int bytes)
{
	int fd = open_socket(SOCK_STREAM, SO_RCVBUF, bytes, 0);
	long left;

	for (;; usleep(200000)) {
		must(write(fd, buffer, 1), "write");
		for (left = sizeof(buffer); left;)
			left -= must(read(fd, buffer, left) ?: -1, "read");
	}
}

static void resolve(int ms)
{
	int fd = open_socket(SOCK_DGRAM, SO_RCVBUF, 8192, 1);

	for (;;) {
		socklen_t size = sizeof(address);

		must(recvfrom(fd, buffer, 64, 0, (struct sockaddr *)&address, &size), "recvfrom");
		compute_for(ms);
		sendto(fd, buffer, 64, 0, (struct sockaddr *)&address, size);
	}
}

static void send_datagrams(int ms, int waits)
{
	int fd = open_socket(SOCK_DGRAM, 0, 0, 0);

	for (;; usleep(ms * 1000)) {
		must(send(fd, buffer, 64, 0), "send");
		while (recv(fd, buffer, 64, waits ? 0 : MSG_DONTWAIT) > 0 && !waits)
			;
	}
}

int main(int argc, char **argv)
{
	usage_unless(argc == 4, "send|fetch|resolve|query|notify PORT NUMBER");
	address.sin_port = htons(atoi(argv[2]));
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (!strcmp(argv[1], "send"))
		send_replies(atoi(argv[3]));
	else if (!strcmp(argv[1], "fetch"))
		fetch(atoi(argv[3]));
	else if (!strcmp(argv[1], "resolve"))
		resolve(atoi(argv[3]));
	else
		send_datagrams(atoi(argv[3]), !strcmp(argv[1], "query"));
	return 1;
}
