// SPDX-License-Identifier: GPL-2.0
/* Which of its descriptors a poll or a select is said to wait for. */
#include <poll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>

#include "selftests.h"

#define WAIT_MS 20
#define PAGE 4096

/* In the order of their numbers: two that never have input, and one that has no room. */
static int quiet, asked, full;

static void open_descriptors(void)
{
	static const char page[PAGE];
	int ends[2];

	must(pipe(ends));
	quiet = ends[0];
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	asked = ends[0];
	must(pipe(ends));
	full = ends[1];
	must(fcntl(full, F_SETFL, O_NONBLOCK));
	while (write(full, page, sizeof(page)) > 0)
		;
}

/* @work times out in one call. Where no descriptor is to be named, @fd is NULL. */
static void check_choice(void (*work)(void), const char *call, const int *fd, const char *wants)
{
	const struct row *wait;
	struct stat file;

	open_descriptors();
	wait = table_row(table_read("waits pid=%d", worker_run(work).pid), "call=%s", call);
	check_text(text(wait, "wants"), wants);
	if (!fd) {
		check_text(text(wait, "target_kind"), "-");
		return;
	}
	must(fstat(*fd, &file));
	check_equal(number(wait, "inode"), file.st_ino);
}

static void poll_inputs(void)
{
	struct pollfd fds[] = { { -1, POLLOUT, 0 }, { quiet, POLLIN, 0 }, { asked, POLLIN, 0 } };

	check_equal(poll(fds, ARRAY_SIZE(fds), WAIT_MS), 0);
}

static void ask_and_poll(void)
{
	must(write(asked, "?", 1));
	poll_inputs();
}

static void poll_for_room(void)
{
	struct pollfd fds[] = {
		{ quiet, POLLIN, 0 }, { asked, POLLIN, 0 }, { -1, 0, 0 }, { full, POLLOUT, 0 },
	};

	check_equal(poll(fds, ARRAY_SIZE(fds), WAIT_MS), 0);
}

static void poll_at_the_end_of_memory(void)
{
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pollfd *last = (struct pollfd *)(pages + PAGE) - 1;

	must(munmap(pages + PAGE, PAGE));
	*last = (struct pollfd){ quiet, POLLIN, 0 };
	check_equal(poll(last, 1, WAIT_MS), 0);
}

static void poll_then_only_sleep(void)
{
	struct pollfd input = { quiet, POLLIN, 0 };

	check_equal(poll(&input, 1, 0), 0);
	check_equal(poll(&input, 0, WAIT_MS), 0);
}

static void select_among(bool output)
{
	struct timeval timeout = { .tv_usec = WAIT_MS * 1000 };
	fd_set inputs, outputs;

	FD_ZERO(&inputs);
	FD_ZERO(&outputs);
	FD_SET(quiet, &inputs);
	FD_SET(asked, &inputs);
	if (output)
		FD_SET(full, &outputs);
	check_equal(syscall(SYS_select, full + 1, &inputs, &outputs, NULL, &timeout), 0);
}

static void select_for_room(void)
{
	select_among(true);
}

static void ask_and_select(void)
{
	must(write(asked, "?", 1));
	select_among(false);
}

static void the_first_input(void)
{
	check_choice(poll_inputs, "poll", &quiet, "in");
}

static void a_reply_comes_before_input(void)
{
	check_choice(ask_and_poll, "poll", &asked, "reply");
	check_choice(ask_and_select, "select", &asked, "reply");
}

static void room_comes_before_input(void)
{
	check_choice(poll_for_room, "poll", &full, "out");
	check_choice(select_for_room, "select", &full, "out");
}

static void only_what_was_passed_is_read(void)
{
	check_choice(poll_at_the_end_of_memory, "poll", &quiet, "in");
	check_choice(poll_then_only_sleep, "poll", NULL, "-");
}

const struct test polls_tests[] = {
	TEST(the_first_input, 0),
	TEST(a_reply_comes_before_input, TIMED),
	TEST(room_comes_before_input, 0),
	TEST(only_what_was_passed_is_read, 0),
	END_OF_TESTS
};
