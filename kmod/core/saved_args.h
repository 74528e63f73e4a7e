/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a thread keeps of its calls' arguments, to name the target of a wait later.
 * The thread itself writes them; a reader looks only while it is blocked.
 */
#ifndef TW_SAVED_ARGS_H
#define TW_SAVED_ARGS_H

#include <linux/in6.h>
#include <linux/jiffies.h>
#include <linux/poll.h>

#define TW_NAME_SIZE 112

/* How many of the descriptors in a poll or select are looked at. */
#define TW_POLLED 4

enum tw_wants {
	TW_WANTS_UNKNOWN,
	TW_WANTS_IN,
	TW_WANTS_OUT,
	TW_WANTS_REPLY,
	TW_WANTS_LOCK,
};

struct tw_saved_args {
	int fd;				/* the folder of the path */
	int sent_fd;
	int opened_fd;			/* what the path was opened as */
	u32 first_arg;			/* of a 32-bit call; all ones if unseen */
	u8 nr_polled;
	u8 unanswered;			/* sends on sent_fd, less receives */
	int read_fd;			/* last read, and not sent on since; or -1 */
	u64 sent_at;
	/* Sets of descriptors, by tw_fd_bit(): */
	u64 asked;			/* sent on, and nothing read since */
	u64 reading;			/* what the latest receive took from @asked */
	u64 slept_on;			/* @asked at the latest wait for events */
	u64 answers;			/* newly connected, or it answered the last send */
	/* The start of the latest call that was joined by a guess; untimed.h. */
	u64 guessed_at;
	u32 guessed_jiffies;
	/* Of locks: */
	bool joins;			/* the futex is no mutex after all; mutexes.c */
	u32 holder_tid;			/* of that mutex at the call's entry, or 0 */
	int refused_fd;			/* where it last tried for a file lock in vain */
	u64 refused_at;
	union {
		struct sockaddr_in6 to;	/* or a sockaddr_in: where it sent */
		u64 to_words[4];
	};
	union {
		char path[TW_NAME_SIZE] __aligned(8);
		struct pollfd polled[TW_POLLED];
	};
};

/* Descriptors that are 64 apart get mixed up, which may miss or mistake a reply. */
static inline u64 tw_fd_bit(int fd)
{
	return 1ULL << (fd & 63);
}

/* The call's arguments in memory are not known. */
static inline void tw_args_forget(struct tw_saved_args *saved)
{
	saved->fd = -1;
	saved->nr_polled = 0;
	saved->to_words[0] = 0;
	saved->path[0] = '\0';
}

static inline void tw_args_init(struct tw_saved_args *saved)
{
	tw_args_forget(saved);
	saved->sent_fd = -1;
	saved->opened_fd = -1;
	saved->first_arg = ~0U;
	saved->joins = false;
	saved->holder_tid = 0;
	saved->refused_fd = -1;
	saved->unanswered = 0;
	saved->read_fd = -1;
	saved->asked = 0;
	saved->reading = 0;
	saved->answers = 0;
	saved->guessed_at = 0;
}

/* Calls have gone unseen, so what was noted of the last ones is out of date. */
static inline void tw_args_guess(struct tw_saved_args *saved, u64 start)
{
	saved->opened_fd = -1;
	saved->read_fd = -1;
	saved->reading = 0;
	saved->guessed_at = start;
	saved->guessed_jiffies = jiffies;
}

static inline void tw_args_sent(struct tw_saved_args *saved, int fd, u64 now,
				unsigned int requests)
{
	u64 bit = tw_fd_bit(fd);

	/* It woke up and sent again, unanswered: these are heartbeats or a log. */
	if (unlikely(saved->slept_on & bit)) {
		saved->answers &= ~(saved->asked & bit);
		saved->slept_on &= ~bit;
	}
	saved->asked |= bit;
	if (fd == saved->read_fd)
		saved->read_fd = -1;
	saved->sent_fd = fd;
	saved->sent_at = now;
	saved->unanswered = requests;
}

/* The same among calls that go unseen, which leave the sets of descriptors of no use. */
static inline void tw_args_guess_send(struct tw_saved_args *saved, int fd, u64 now)
{
	saved->sent_fd = fd;
	saved->sent_at = now;
	saved->unanswered = 1;
	saved->to_words[0] = 0;
}

static inline void tw_args_connect(struct tw_saved_args *saved, int fd)
{
	saved->sent_fd = -1;
	saved->unanswered = 0;
	saved->asked &= ~tw_fd_bit(fd);
	saved->answers |= tw_fd_bit(fd);
}

/* A receive is taken to succeed, as only the exit of one that fails is sure to look here. */
static inline void tw_args_receive(struct tw_saved_args *saved, int fd)
{
	saved->read_fd = fd;
	saved->reading = saved->asked & tw_fd_bit(fd);
	saved->asked ^= saved->reading;
}

static inline void tw_args_received(struct tw_saved_args *saved, int fd, long bytes)
{
	if (bytes > 0 && saved->unanswered && fd == saved->sent_fd)
		saved->unanswered--;
}

static inline void tw_args_receive_failed(struct tw_saved_args *saved)
{
	saved->asked |= saved->reading;
}

static inline bool tw_args_just_sent(const struct tw_saved_args *saved, u64 start)
{
	return start - saved->sent_at < NSEC_PER_SEC;
}

/* Whether the call that began at @start may be awaiting an answer on @fd. */
static inline bool tw_args_awaits(const struct tw_saved_args *saved, int fd,
				  u64 start)
{
	return fd == saved->sent_fd && saved->unanswered && tw_args_just_sent(saved, start);
}

/* A resolver sends two queries at once, and may lose only one. */
static inline void tw_args_sendto(struct tw_saved_args *saved, int fd, u64 now)
{
	tw_args_sent(saved, fd, now, 1 + tw_args_awaits(saved, fd, now));
}

static inline void tw_args_lock_refused(struct tw_saved_args *saved, int fd, u64 now)
{
	saved->refused_fd = fd;
	saved->refused_at = now;
}

/* A sleep that begins at @start, just after a lock was refused, is a wait for that lock. */
static inline bool tw_args_retries_lock(const struct tw_saved_args *saved, u64 start)
{
	return saved->refused_fd >= 0 && start - saved->refused_at < 2 * NSEC_PER_MSEC;
}

#endif
