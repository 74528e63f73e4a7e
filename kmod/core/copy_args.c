// SPDX-License-Identifier: GPL-2.0
#include <linux/fcntl.h>
#include <linux/poll.h>
#include <linux/socket.h>
#include <linux/uaccess.h>

#include "core/calls.h"
#include "core/copy_args.h"
#include "core/mutexes.h"

/* How many words of a select's set are looked at. */
#define SET_WORDS 4

/* Under pagefault_disable(). False if the page is not there. */
static inline bool peek(u64 *word, unsigned long address)
{
	return address < TASK_SIZE_MAX - sizeof(*word) &&
	       !__get_user(*word, (u64 __user *)address);
}

static inline bool has_zero_byte(u64 word)
{
	return (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;
}

/* The bytes after the terminator are junk. A name with no terminator was cut short. */
static void note_string(char *name, unsigned long address)
{
	const unsigned long page_end = (address | ~PAGE_MASK) + 1;
	u64 *word = (u64 *)name, *end = word + TW_NAME_SIZE / sizeof(*word);

	for (; word < end; word++, address += sizeof(*word)) {
		unsigned long left = page_end - address;

		if (unlikely(!peek(word, address))) {
			/* The string may end just before an absent page. */
			if (left && left < sizeof(*word) &&
			    peek(word, page_end - sizeof(*word)))
				*word >>= (sizeof(*word) - left) * BITS_PER_BYTE;
			else
				*word = 0;
		}
		if (has_zero_byte(*word))
			return;
	}
}

static void note_path(struct tw_saved_args *saved, int folder, unsigned long path)
{
	saved->fd = folder;
	saved->opened_fd = -1;
	note_string(saved->path, path);
}

static void note_address(struct tw_saved_args *saved, unsigned long address)
{
	u64 *words = saved->to_words;

	if (!address || !peek(&words[0], address)) {
		words[0] = 0;
	} else if (saved->to.sin6_family == AF_INET6) {
		if (!peek(&words[1], address + 8) || !peek(&words[2], address + 16))
			words[0] = 0;
	} else if (saved->to.sin6_family == AF_UNIX) {
		note_path(saved, -1, address + sizeof(sa_family_t));
		/* An abstract name starts with a zero. */
		if (!saved->path[0]) {
			note_string(saved->path, address + sizeof(sa_family_t) + 1);
			memmove(saved->path + 1, saved->path, TW_NAME_SIZE - 1);
			saved->path[0] = '@';
		}
	}
}

void tw_args_copy_poll(struct tw_saved_args *saved, unsigned long fds, u32 count)
{
	const u64 __user *from = (const u64 __user *)fds;
	u64 *to = (u64 *)saved->polled;
	int err = 0;

	BUILD_BUG_ON(sizeof(*saved->polled) != sizeof(*to) || TW_POLLED != 4);
	/* The copy overwrites the path, so a close must not use that. */
	saved->opened_fd = -1;
	if (unlikely(fds >= TASK_SIZE_MAX - sizeof(saved->polled)))
		count = 0;
	/* As a loop, this takes RHEL 6's compiler a third more. */
	pagefault_disable();
	if (count > 0)
		err |= __get_user(to[0], from);
	if (count > 1)
		err |= __get_user(to[1], from + 1);
	if (count > 2)
		err |= __get_user(to[2], from + 2);
	if (count > 3)
		err |= __get_user(to[3], from + 3);
	pagefault_enable();
	saved->nr_polled = unlikely(err) ? 0 : min_t(u32, count, TW_POLLED);
}

static void add_polled(struct tw_saved_args *saved, int fd, short events)
{
	struct pollfd *polled = &saved->polled[saved->nr_polled++];

	polled->fd = fd;
	polled->events = events;
}

/* Note the set's lowest descriptor, and the one that the thread last sent on. */
static void note_set(struct tw_saved_args *saved, unsigned long set, int limit, short events)
{
	int sent = saved->sent_fd, i;
	u64 word;

	if (!set)
		return;
	for (i = 0; i < SET_WORDS && i * 64 < limit; i++) {
		if (!peek(&word, set + i * sizeof(word)))
			return;
		if (word && i * 64 + __ffs(word) < limit) {
			add_polled(saved, i * 64 + __ffs(word), events);
			break;
		}
	}
	if (sent >= 0 && sent < limit &&
	    peek(&word, set + sent / 64 * sizeof(word)) && word >> sent % 64 & 1)
		add_polled(saved, sent, events);
}

void tw_args_copy(struct tw_thread *thread, struct pt_regs *regs)
{
	enum tw_sort sort = tw_call_sorts[thread->call];
	struct tw_saved_args *saved = &thread->saved;
	unsigned long args[TW_CALL_ARGS];

	tw_call_args(thread->call, regs, saved->first_arg, args);
	pagefault_disable();
	switch (sort) {
	case TW_SORT_FUTEX:
		tw_mutex_note(saved, args);
		break;
	case TW_SORT_SEND_MANY:
		tw_args_sent(saved, args[0], thread->call_start, min(args[2], 2UL));
		break;
	case TW_SORT_SENDTO:
		tw_args_sendto(saved, args[0], thread->call_start);
		note_address(saved, args[4]);
		break;
	case TW_SORT_CONNECT:
		tw_args_connect(saved, args[0]);
		note_address(saved, args[1]);
		break;
	case TW_SORT_POLL:
		tw_args_copy_poll(saved, args[0], args[1]);
		break;
	case TW_SORT_SELECT:
		BUILD_BUG_ON(TW_POLLED < 2 * 2);
		saved->nr_polled = 0;
		saved->opened_fd = -1;
		note_set(saved, args[1], args[0], POLLIN);
		note_set(saved, args[2], args[0], POLLOUT);
		break;
	case TW_SORT_PATH:
	case TW_SORT_OPEN:
	case TW_SORT_EXEC:
		note_path(saved, AT_FDCWD, args[0]);
		break;
	case TW_SORT_PATH_AT:
	case TW_SORT_OPEN_AT:
		note_path(saved, args[0], args[1]);
		break;
	default:
		break;
	}
	pagefault_enable();
}

void tw_args_retry(struct tw_thread *thread)
{
	enum tw_sort sort = tw_call_sorts[thread->call];

	if (sort >= TW_SORT_PATH && sort <= TW_SORT_OPEN_AT &&
	    !thread->saved.path[0] && thread->saved.opened_fd < 0)
		tw_args_copy(thread, task_pt_regs(current));
}
