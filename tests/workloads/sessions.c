// SPDX-License-Identifier: GPL-2.0
/*
 * A UDP server that keeps a connected socket for each of its peers, all on one port.
 *
 *   sessions serve PORT PEERS   all peers are silent; a newcomer is answered
 *   sessions ask PORT           be a newcomer, up to 1,000 times a second
 */
#include "workload.h"

#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define FIRST_PEER_PORT	20000

/* Either port may be 0. */
static int open_socket(int port, int peer_port)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0), "socket"), on = 1;

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)), "setsockopt");
	must(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	address.sin_port = htons(peer_port);
	if (peer_port)
		must(connect(fd, (struct sockaddr *)&address, sizeof(address)), "connect");
	return fd;
}

static void serve(int port, int peers)
{
	struct rlimit files = { peers + 64, peers + 64 };
	int fd = open_socket(port, 0), i;

	must(setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
	for (i = 0; i < peers; i++)
		open_socket(port, FIRST_PEER_PORT + i);
	for (ready();;) {
		struct sockaddr_in peer;
		socklen_t size = sizeof(peer);
		char byte;

		must(recvfrom(fd, &byte, 1, 0, (struct sockaddr *)&peer, &size), "recvfrom");
		must(sendto(fd, &byte, 1, 0, (struct sockaddr *)&peer, size), "sendto");
	}
}

static void ask(int port)
{
	int fd = open_socket(0, port);
	char byte = 0;

	for (ready();; usleep(1000)) {
		must(send(fd, &byte, 1, 0), "send");
		must(recv(fd, &byte, 1, 0), "recv");
	}
}

int main(int argc, char **argv)
{
	usage_unless(argc == 3 || argc == 4, "serve PORT PEERS | ask PORT");
	if (argc == 4)
		serve(atoi(argv[2]), atoi(argv[3]));
	else
		ask(atoi(argv[2]));
	return 0;
}
