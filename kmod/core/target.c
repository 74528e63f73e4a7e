// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>
#include <linux/net.h>
#include <linux/tcp.h>
#include <linux/un.h>
#include <net/af_unix.h>
#include <net/ipv6.h>
#include <net/tcp_states.h>

#include "compat/files.h"
#include "compat/paths.h"
#include "core/mutexes.h"
#include "core/target.h"
#include "core/walk_path.h"

/* A long path keeps this much of its start, which tells the mount. */
#define PATH_HEAD 40

/* Commands that not every kernel's headers have: the second is i386's. */
#define TW_F_OFD_SETLKW 38
#define TW_F_SETLKW64 14

/* Whose descriptors are looked at, and the scratch buffer of its call site. */
struct holder {
	struct task_struct *task;
	char *scratch;
};

/* @name need not end within @length. */
static void set_name(struct tw_target *target, const char *name, size_t length)
{
	const size_t tail = TW_NAME_SIZE - 1 - PATH_HEAD - 3;

	memset(target->name, 0, TW_NAME_SIZE);
	if (length < TW_NAME_SIZE) {
		memcpy(target->name, name, length);
		return;
	}
	memcpy(target->name, name, PATH_HEAD);
	memcpy(target->name + PATH_HEAD, "...", 3);
	memcpy(target->name + PATH_HEAD + 3, name + length - tail, tail);
}

/*
 * @name is a path or an error, in a buffer that has room for @leaf after it. The
 * leaf, if any, is appended.
 */
static void set_path(struct tw_target *target, char *name, char *buffer,
		     const char *leaf, size_t length)
{
	char *end;

	if (IS_ERR(name))
		name = strcpy(buffer, "...");
	end = name + strlen(name);
	if (length) {
		if (end[-1] != '/')
			*end++ = '/';
		memcpy(end, leaf, length);
	}
	set_name(target, name, end + length - name);
}

static noinline void name_by_d_path(struct tw_target *target, const struct path *path,
				    const char *leaf, size_t length)
{
	char buffer[TW_PATH_BUFFER];

	set_path(target, tw_d_path(path, buffer, sizeof(buffer) - length),
		 buffer, leaf, length);
}

/* The caller holds a lock that keeps @path, such as the descriptor table's. */
static void name_path(struct tw_target *target, const struct holder *holder,
		      const struct path *path, const char *leaf, size_t length)
{
	char *buffer = holder->scratch;

	target->dev = path->dentry->d_sb->s_dev;
	if (buffer)
		set_path(target, tw_walk_path(path, holder->task, buffer, TW_PATH_BUFFER - length),
			 buffer, leaf, length);
	else
		name_by_d_path(target, path, leaf, length);
}

static noinline void name_in_pwd(struct tw_target *target, struct fs_struct *fs,
				 const char *leaf, size_t length)
{
	char buffer[TW_PATH_BUFFER];
	dev_t dev;

	set_path(target, tw_pwd_path(fs, &dev, buffer, sizeof(buffer) - length),
		 buffer, leaf, length);
	target->dev = dev;
}

static void name_ipv6(struct tw_target *target, const struct in6_addr *address,
		      __be16 port)
{
	target->form = TW_NAME_INET;
	target->address = *address;
	target->port = ntohs(port);
}

static void name_ipv4(struct tw_target *target, __be32 address, __be16 port)
{
	struct in6_addr mapped;

	ipv6_addr_set(&mapped, 0, 0, htonl(0xffff), address);
	name_ipv6(target, &mapped, port);
}

static bool is_named(const struct tw_target *target)
{
	return target->form != TW_NAME_TEXT || target->name[0];
}

/* The address that the thread last passed to connect or sendto. */
static void name_addressee(struct tw_target *target,
			   const struct tw_saved_args *saved)
{
	const struct sockaddr_in *in = (const void *)&saved->to;

	if (saved->to.sin6_family == AF_INET)
		name_ipv4(target, in->sin_addr.s_addr, in->sin_port);
	else if (saved->to.sin6_family == AF_INET6)
		name_ipv6(target, &saved->to.sin6_addr, saved->to.sin6_port);
	else if (saved->to.sin6_family == AF_UNIX && target->kind == TW_TARGET_UNIX)
		set_name(target, saved->path, strnlen(saved->path, UNIX_PATH_MAX));
}

static void name_inet(struct tw_target *target, struct sock *sk)
{
	struct inet_sock *inet = inet_sk(sk);
	bool peer = sk->sk_state != TCP_LISTEN;
	__be16 port = peer ? inet->inet_dport : inet->inet_sport;

	if (sk->sk_type == SOCK_STREAM)
		target->kind = peer ? TW_TARGET_TCP : TW_TARGET_LISTEN;
	else if (sk->sk_protocol == IPPROTO_UDP)
		target->kind = TW_TARGET_UDP;
	if (!port || target->kind == TW_TARGET_SOCKET)
		return;
	if (sk->sk_family == AF_INET6)
		name_ipv6(target, tw_sock_addr6(sk, peer), port);
	else
		name_ipv4(target, peer ? inet->inet_daddr : inet->inet_rcv_saddr,
			  port);
}

/* By its peer's path or, on the listener's side, by its own. */
static void name_unix(struct tw_target *target, struct sock *sk)
{
	struct unix_sock *unix_sock = unix_sk(sk);
	struct unix_address *address = NULL;
	int length;

	target->kind = TW_TARGET_UNIX;
	if (!spin_trylock(&unix_sock->lock))
		return;
	if (unix_sock->peer)
		address = READ_ONCE(unix_sk(unix_sock->peer)->addr);
	if (!address)
		address = READ_ONCE(unix_sock->addr);
	length = address ? address->len - (int)sizeof(sa_family_t) : 0;
	if (length > 0) {
		const char *path = (char *)address->name + sizeof(sa_family_t);

		length = min(length, UNIX_PATH_MAX);
		set_name(target, path, 1 + strnlen(path + 1, length - 1));
		if (!target->name[0])
			target->name[0] = '@';
	}
	spin_unlock(&unix_sock->lock);
}

static void name_socket(struct tw_target *target, struct socket *socket)
{
	struct sock *sk = socket->sk;

	target->kind = TW_TARGET_SOCKET;
	if (sk && (sk->sk_family == AF_INET || sk->sk_family == AF_INET6))
		name_inet(target, sk);
	else if (sk && sk->sk_family == AF_UNIX)
		name_unix(target, sk);
}

static struct socket *socket_of(struct file *file)
{
	struct inode *inode = file->f_path.dentry->d_inode;

	/* One opened with O_PATH has no socket behind it. */
	if (S_ISSOCK(inode->i_mode) && inode->i_sb->s_magic == SOCKFS_MAGIC)
		return file->private_data;
	return NULL;
}

static void name_file(struct tw_target *target, const struct holder *holder,
		      struct file *file)
{
	struct inode *inode = file->f_path.dentry->d_inode;
	struct socket *socket = socket_of(file);

	target->inode = inode->i_ino;
	if (socket) {
		name_socket(target, socket);
		return;
	}
	name_path(target, holder, &file->f_path, NULL, 0);
	if (S_ISFIFO(inode->i_mode))
		target->kind = TW_TARGET_PIPE;
	else if (inode->i_mode & S_IFMT)
		target->kind = TW_TARGET_FILE;
	else
		target->kind = TW_TARGET_ANON;
	if (target->kind != TW_TARGET_FILE)
		target->dev = 0;
}

void tw_target_of_file(struct tw_target *target, struct file *file)
{
	const struct holder holder = { .task = current };

	name_file(target, &holder, file);
}

/* Closing needs the table's lock too. It is held if the result is not NULL. */
static struct file *lock_file(const struct holder *holder, unsigned int fd)
{
	struct files_struct *files = holder->task->files;
	struct file *file;

	if (!files)
		return NULL;
	if (!holder->scratch)
		spin_lock(&files->file_lock);
	else if (!spin_trylock(&files->file_lock))
		return NULL;
	file = files_lookup_fd_locked(files, fd);
	if (file)
		__release(&files->file_lock);	/* sparse takes no note of the result */
	else
		spin_unlock(&files->file_lock);
	return file;
}

static void unlock_file(const struct holder *holder)
{
	__acquire(&holder->task->files->file_lock);
	spin_unlock(&holder->task->files->file_lock);
}

/* With @leaf, name that within the folder. */
static void name_fd(struct tw_target *target, const struct holder *holder,
		    unsigned int fd, const char *leaf, size_t length)
{
	struct file *file = lock_file(holder, fd);

	if (!file)
		return;
	if (length)
		name_path(target, holder, &file->f_path, leaf, length);
	else
		name_file(target, holder, file);
	unlock_file(holder);
}

/*
 * An accepted TCP socket is a copy of its listener, and keeps the backlog, which
 * is 0 in any other. An accepted Unix socket shares its listener's address.
 */
static bool is_end(struct sock *sk, enum tw_end end)
{
	if (!sk || sk->sk_type != SOCK_STREAM || sk->sk_state == TCP_LISTEN)
		return false;
	if (sk->sk_family == AF_UNIX)
		return end == TW_END_CLIENT && !READ_ONCE(unix_sk(sk)->addr);
	return (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) &&
	       end == (sk->sk_max_ack_backlog ? TW_END_SERVER : TW_END_CLIENT);
}

bool tw_target_connection(struct tw_target *target, struct task_struct *task,
			  unsigned int fd, enum tw_end end)
{
	const struct holder holder = { .task = task };
	struct socket *socket;
	struct file *file;

	memset(target, 0, sizeof(*target));
	file = lock_file(&holder, fd);
	if (!file)
		return false;
	socket = socket_of(file);
	if (socket && is_end(socket->sk, end))
		name_file(target, &holder, file);
	unlock_file(&holder);

	if (!is_named(target)) {
		memset(target, 0, sizeof(*target));
		return false;
	}
	target->wants = end == TW_END_CLIENT ? TW_WANTS_REPLY : TW_WANTS_IN;
	return true;
}

static void name_pathname(struct tw_target *target, const struct holder *holder,
			  const struct tw_saved_args *saved)
{
	size_t length = strnlen(saved->path, TW_NAME_SIZE);
	struct fs_struct *fs = holder->task->fs;

	/* An empty name stands for the descriptor itself. */
	if (!length) {
		name_fd(target, holder, saved->fd, NULL, 0);
		return;
	}
	target->kind = TW_TARGET_PATH;
	set_name(target, saved->path, length);
	if (saved->path[0] == '/')
		return;
	if (saved->fd != AT_FDCWD) {
		name_fd(target, holder, saved->fd, saved->path, length);
	} else if (fs && !holder->scratch) {
		name_in_pwd(target, fs, saved->path, length);
	} else if (fs && tw_fs_trylock(fs)) {
		name_path(target, holder, &fs->pwd, saved->path, length);
		tw_fs_unlock(fs);
	}
}

static void name_futex(struct tw_target *target, const struct tw_call_site *site)
{
	const unsigned long *args = site->args;

	target->kind = TW_TARGET_FUTEX;
	/* No futex is here: it is a first argument that was not seen. */
	if (!IS_ALIGNED(args[0], 4))
		return;
	target->form = TW_NAME_FUTEX;
	target->words[0] = args[0];
	if (tw_futex_looks_like_mutex(args) && !site->saved->joins)
		target->wants = TW_WANTS_LOCK;
}

/*
 * Whether no data has come since the last was sent. If it has, it took the place of
 * a bare ACK as the segment that last moved the window, and began before rcv_nxt.
 */
static bool is_unanswered(const struct tcp_sock *tcp)
{
	u32 received = tcp->inet_conn.icsk_ack.lrcvtime;

	return (!received || (s32)(tcp->lsndtime - received) >= 0) &&
	       (tcp->snd_una != tcp->snd_nxt || tcp->snd_wl1 == tcp->rcv_nxt);
}

/*
 * No probe saw the thread send, but TCP knows when a client last did. The handshake
 * sets that time too, so the short segment that ends a message must have gone out.
 * The socket is not locked: a figure that changes meanwhile can only mislabel a wait.
 */
static bool has_just_asked(const struct holder *holder, int fd,
			   const struct tw_call_site *site)
{
	struct file *file = lock_file(holder, fd);
	struct socket *socket = file ? socket_of(file) : NULL;
	bool asked = false;

	if (socket && is_end(socket->sk, TW_END_CLIENT) && socket->sk->sk_family != AF_UNIX &&
	    socket->sk->sk_protocol == IPPROTO_TCP) {
		const struct tcp_sock *tcp = tcp_sk(socket->sk);

		asked = tcp->snd_sml == tcp->snd_nxt &&
			(s32)(site->saved->guessed_jiffies - tcp->lsndtime) < HZ &&
			(!site->in_progress || is_unanswered(tcp));
	}
	if (file)
		unlock_file(holder);
	return asked;
}

static void name_descriptor(struct tw_target *target, const struct holder *holder,
			    const struct tw_call_site *site, int fd,
			    enum tw_wants wants)
{
	name_fd(target, holder, fd, NULL, 0);
	if (wants == TW_WANTS_IN && target->kind == TW_TARGET_TCP &&
	    site->start == site->saved->guessed_at && has_just_asked(holder, fd, site))
		wants = TW_WANTS_REPLY;
	/* What is written to a file is no request. */
	if (wants == TW_WANTS_REPLY && target->kind == TW_TARGET_FILE)
		wants = TW_WANTS_IN;
	if (target->kind)
		target->wants = wants;
	if (target->kind == TW_TARGET_UDP && !is_named(target) &&
	    fd == site->saved->sent_fd)
		name_addressee(target, site->saved);
}

/* No read has told yet what it waits for, so go by what it has just asked. */
static bool name_awaited(struct tw_target *target, struct task_struct *task,
			 const struct tw_call_site *site)
{
	const struct tw_saved_args *saved = site->saved;
	int fd = saved->sent_fd;

	return (site->in_progress || site->timed_out) && !site->scratch &&
	       tw_args_awaits(saved, fd, site->start) &&
	       saved->answers & tw_fd_bit(fd) &&
	       tw_target_connection(target, task, fd, TW_END_CLIENT);
}

/*
 * The first of the polled descriptors that is to be written to or owes a reply. If none
 * is, the first of all or -1, and @wants is left as it is.
 */
static int choose_polled(const struct tw_call_site *site, enum tw_wants *wants)
{
	const struct tw_saved_args *saved = site->saved;
	int first = -1, i;

	for (i = 0; i < saved->nr_polled; i++) {
		const struct pollfd *polled = &saved->polled[i];

		if (polled->fd < 0)
			continue;
		if (polled->events & POLLOUT || tw_args_awaits(saved, polled->fd, site->start)) {
			*wants = polled->events & POLLOUT ? TW_WANTS_OUT : TW_WANTS_REPLY;
			return polled->fd;
		}
		if (first < 0)
			first = polled->fd;
	}
	return first;
}

static bool is_lock_wait(u32 command)
{
	return command == F_SETLKW || command == TW_F_SETLKW64 ||
	       command == TW_F_OFD_SETLKW;
}

void tw_target_resolve(struct tw_target *target, struct task_struct *task,
		       const struct tw_call_site *site)
{
	const struct holder of_task = { task, site->scratch }, *holder = &of_task;
	const struct tw_saved_args *saved = site->saved;
	enum tw_wants wants = TW_WANTS_IN;
	int fd = site->args[0];

	memset(target, 0, sizeof(*target));
	switch (tw_call_sorts[site->call]) {
	case TW_SORT_FD:
		name_descriptor(target, holder, site, fd, TW_WANTS_UNKNOWN);
		break;
	case TW_SORT_EPOLL:
		if (!name_awaited(target, task, site))
			name_descriptor(target, holder, site, fd, TW_WANTS_UNKNOWN);
		break;
	case TW_SORT_RECEIVE:
		name_descriptor(target, holder, site, fd,
				tw_args_awaits(saved, fd, site->start) ?
				TW_WANTS_REPLY : TW_WANTS_IN);
		break;
	case TW_SORT_SEND:
	case TW_SORT_SEND_MANY:
	case TW_SORT_SENDTO:
		name_descriptor(target, holder, site, fd, TW_WANTS_OUT);
		break;
	case TW_SORT_CONNECT:
		/* A socket that failed to connect has forgotten where to. */
		name_descriptor(target, holder, site, fd, TW_WANTS_OUT);
		if (target->kind && !is_named(target))
			name_addressee(target, saved);
		break;
	case TW_SORT_POLL:
	case TW_SORT_SELECT:
	case TW_SORT_SLEEP:
		fd = tw_call_sorts[site->call] == TW_SORT_SLEEP ? -1 : choose_polled(site, &wants);
		if (fd >= 0)
			name_descriptor(target, holder, site, fd, wants);
		else if (tw_args_retries_lock(saved, site->start))
			name_descriptor(target, holder, site, saved->refused_fd, TW_WANTS_LOCK);
		break;
	case TW_SORT_FLOCK:
		name_descriptor(target, holder, site, fd, TW_WANTS_LOCK);
		break;
	case TW_SORT_FCNTL:
		name_descriptor(target, holder, site, fd,
				is_lock_wait(site->args[1]) ? TW_WANTS_LOCK :
							      TW_WANTS_UNKNOWN);
		break;
	case TW_SORT_FUTEX:
		name_futex(target, site);
		break;
	case TW_SORT_CLOSE:
		/* The descriptor is gone, but it is often the last one opened. */
		if (fd >= 0 && fd == saved->opened_fd && saved->path[0])
			name_pathname(target, holder, saved);
		break;
	case TW_SORT_OPEN:
	case TW_SORT_OPEN_AT:
		name_fd(target, holder, saved->opened_fd, NULL, 0);
		if (!target->kind)
			name_pathname(target, holder, saved);
		break;
	case TW_SORT_PATH:
	case TW_SORT_PATH_AT:
	case TW_SORT_EXEC:
		name_pathname(target, holder, saved);
		break;
	default:
		break;
	}
}
