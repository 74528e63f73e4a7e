// SPDX-License-Identifier: GPL-2.0
#include <linux/fcntl.h>
#include <linux/poll.h>
#include <linux/socket.h>
#include <linux/uaccess.h>

#include "core/calls.h"
#include "core/copy_args.h"
#include "core/mutexes.h"

/* How many of poll's descriptors, and how many words of a set, are looked at. */
#define POLLED 4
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

/*
 * Of the polled descriptors, prefer one that is to be written to or owes a reply.
 * Returns whether this is one, as no later descriptor can then take its place.
 */
static bool consider(struct tw_thread *thread, int fd, bool out)
{
	struct tw_saved_args *saved = &thread->saved;
	enum tw_wants wants = TW_WANTS_IN;

	if (out)
		wants = TW_WANTS_OUT;
	else if (tw_args_awaits(saved, fd, thread->call_start))
		wants = TW_WANTS_REPLY;
	if (saved->fd < 0 || (saved->wants == TW_WANTS_IN && wants != TW_WANTS_IN)) {
		saved->fd = fd;
		saved->wants = wants;
	}
	return wants != TW_WANTS_IN;
}

static void note_poll(struct tw_thread *thread, unsigned long fds, u32 count)
{
	union {
		struct pollfd pollfd;
		u64 word;
	} entry;
	unsigned int i;

	for (i = 0; i < count && i < POLLED; i++) {
		if (!peek(&entry.word, fds + i * sizeof(entry)))
			break;
		if (entry.pollfd.fd >= 0 &&
		    consider(thread, entry.pollfd.fd, entry.pollfd.events & POLLOUT))
			break;
	}
}

/* Consider the set's lowest descriptor, and the one that the thread last sent on. */
static void note_set(struct tw_thread *thread, unsigned long set, int limit,
		     bool out)
{
	int sent = thread->saved.sent_fd, i;
	u64 word;

	if (!set)
		return;
	for (i = 0; i < SET_WORDS && i * 64 < limit; i++) {
		if (!peek(&word, set + i * sizeof(word)))
			return;
		if (word && i * 64 + __ffs(word) < limit) {
			consider(thread, i * 64 + __ffs(word), out);
			break;
		}
	}
	if (sent >= 0 && sent < limit &&
	    peek(&word, set + sent / 64 * sizeof(word)) && word >> sent % 64 & 1)
		consider(thread, sent, out);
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
		saved->fd = -1;
		saved->opened_fd = -1;
		note_poll(thread, args[0], args[1]);
		break;
	case TW_SORT_SELECT:
		saved->fd = -1;
		saved->opened_fd = -1;
		note_set(thread, args[1], args[0], false);
		note_set(thread, args[2], args[0], true);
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
