// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/members.h"
#include "collect/parity.h"
#include "collect/recorder.h"
#include "util/units.h"

/* A reader must begin at the start of a run of format 2, so none is longer than this. */
#define RUN_STEPS 120

struct recorder {
	const char *path;
	int fd;				/* -1 while the file cannot be opened */
	bool stream;			/* a pipe, a device or standard output */
	bool begun;			/* until then an old file is left as it is */
	uint64_t bytes;			/* of the file's whole snapshots */
	uint64_t max_bytes;
	enum recording_format format;

	/* In format 2, of the open file: */
	struct snapshot *previous;	/* the last that was written, or NULL, */
	struct place place;		/* and its place */
	struct strbuf unguarded;	/* what was written since the last parity */
};

char *recording_part(const char *path, int part)
{
	return part ? xasprintf("%s.old%d", path, part) : xstrdup(path);
}

/* The result tells whether it may work later. */
static int cannot_write(const struct recorder *recorder, struct error *error)
{
	int failure = errno;

	fail(error, "cannot write %s: %s", recorder->path, strerror(failure));
	return !recorder->stream && (recorder->begun || failure == ENOSPC ||
				     failure == EDQUOT) ? RECORDER_BLOCKED : -1;
}

static void close_file(struct recorder *recorder)
{
	if (recorder->fd >= 0)
		close(recorder->fd);
	recorder->fd = -1;
	snapshot_put(recorder->previous);
	recorder->previous = NULL;
	strbuf_release(&recorder->unguarded);
}

/* Whether the open file still has the recording's name, and all that was written. */
static bool is_intact(const struct recorder *recorder)
{
	struct stat named, file;

	return !fstat(recorder->fd, &file) && !stat(recorder->path, &named) &&
	       named.st_dev == file.st_dev && named.st_ino == file.st_ino &&
	       (uint64_t)file.st_size >= recorder->bytes;
}

/*
 * A recording names files and peers of any user, and tells when their keys were
 * hit, so it is private. A rotating one goes on from what the file holds.
 */
static int open_file(struct recorder *recorder, struct error *error)
{
	int mode = recorder->max_bytes ? O_RDWR : O_WRONLY;
	struct stat file;

	recorder->bytes = 0;
	recorder->fd = open(recorder->path, mode | O_CREAT | O_CLOEXEC, 0600);
	if (recorder->fd < 0)
		return cannot_write(recorder, error);
	recorder->stream = fstat(recorder->fd, &file) || !S_ISREG(file.st_mode);
	if (recorder->stream)
		return 0;
	/* A file system without locks gives another error. */
	if ((flock(recorder->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
	    !is_intact(recorder)) {
		close_file(recorder);
		fail(error, "another taskwhy is recording to %s; stop it, or name another file",
		     recorder->path);
		return recorder->begun ? RECORDER_BLOCKED : -1;
	}
	if (recorder->max_bytes)
		recorder->bytes = members_end(recorder->fd, file.st_size);
	return 0;
}

struct recorder *recorder_open(const char *path, enum recording_format format,
			       uint64_t max_bytes, struct error *error)
{
	struct recorder *recorder = xzalloc(sizeof(*recorder));
	int result = 0;

	recorder->path = path;
	recorder->format = format;
	recorder->max_bytes = max_bytes;
	recorder->stream = streq(path, "-");
	if (recorder->stream)
		recorder->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	else
		result = open_file(recorder, error);

	if (!result && isatty(recorder->fd))
		result = fail(error, "a recording is compressed; it is not for a terminal");
	if (!result && max_bytes && recorder->stream)
		result = fail(error, "only a regular file can be rotated, and %s is none",
			      path);
	if (result >= 0)
		return recorder;
	close_file(recorder);
	free(recorder);
	return NULL;
}

static int append(struct recorder *recorder, const struct strbuf *member,
		  struct error *error)
{
	recorder->begun = true;
	for (size_t done = 0; done < member->length;) {
		ssize_t written = write(recorder->fd, member->text + done,
					member->length - done);

		if (written < 0)
			return cannot_write(recorder, error);
		done += written;
	}
	recorder->bytes += member->length;
	return 0;
}

/* Writes parity for the snapshots that have none. They can be read without it. */
static void guard(struct recorder *recorder)
{
	struct strbuf member = STRBUF_INIT;
	struct error unused;

	if (!recorder->unguarded.length)
		return;
	parity_pack(&recorder->unguarded, &member);
	if (recorder->stream || (is_intact(recorder) &&
				 !ftruncate(recorder->fd, recorder->bytes) &&
				 lseek(recorder->fd, recorder->bytes, SEEK_SET) >= 0))
		append(recorder, &member, &unused);
	strbuf_release(&member);
	strbuf_truncate(&recorder->unguarded, 0);
}

static uint64_t part_size(const char *path, int part)
{
	char *name = recording_part(path, part);
	struct stat file;
	uint64_t size = stat(name, &file) ? 0 : file.st_size;

	free(name);
	return size;
}

/* Each part becomes the next older one, as long as @room is left beside them. */
static int rotate(struct recorder *recorder, uint64_t room, struct error *error)
{
	int keep = 0, vacant = 1, result = 0;

	guard(recorder);
	/* An attempt that failed halfway left a gap, and the older parts stay. */
	while (vacant < RECORDING_PARTS && part_size(recorder->path, vacant))
		vacant++;
	while (keep < RECORDING_PARTS - (vacant == RECORDING_PARTS)) {
		room += part_size(recorder->path, keep);
		if (room > recorder->max_bytes)
			break;
		keep++;
	}
	for (int part = RECORDING_PARTS - 1; part >= 0 && !result; part--) {
		char *from = recording_part(recorder->path, part);
		char *to = recording_part(recorder->path, part + 1);

		if ((part >= keep ? unlink(from) : part < vacant && rename(from, to)) &&
		    errno != ENOENT)
			result = cannot_write(recorder, error);
		free(from);
		free(to);
	}
	if (result)
		return result;
	close_file(recorder);
	return open_file(recorder, error);
}

static int make_room(struct recorder *recorder, uint64_t bytes,
		     struct error *error)
{
	uint64_t part_bytes = recorder->max_bytes / RECORDING_PARTS;
	uint64_t room = max_u64(bytes, part_bytes);
	uint64_t size = part_size(recorder->path, 0);

	if (recorder->max_bytes && 3 * bytes > recorder->max_bytes) {
		fail(error, "a snapshot takes %s, and --max-size must have room for three",
		     human_bytes(bytes));
		return recorder->begun ? RECORDER_BLOCKED : -1;
	}
	/* What is no rotating recording cannot be continued, and is kept. */
	if (recorder->max_bytes && !recorder->begun && !recorder->bytes && size)
		return rotate(recorder, room, error);
	/* This drops an old recording, or the part of a snapshot that did not fit. */
	if ((size != recorder->bytes && ftruncate(recorder->fd, recorder->bytes)) ||
	    lseek(recorder->fd, recorder->bytes, SEEK_SET) < 0)
		return cannot_write(recorder, error);
	if (recorder->max_bytes && recorder->bytes &&
	    recorder->bytes + bytes > part_bytes)
		return rotate(recorder, room, error);
	return 0;
}

/* An admin who needs the room may have removed or emptied a rotating file. */
static int prepare_file(struct recorder *recorder, uint64_t bytes,
			struct error *error)
{
	int result = 0;

	if (recorder->stream)
		return 0;
	if (recorder->max_bytes && !is_intact(recorder))
		close_file(recorder);
	if (recorder->fd < 0)
		result = open_file(recorder, error);
	return result ?: make_room(recorder, bytes, error);
}

static int add_plain(struct recorder *recorder, const struct snapshot *snapshot,
		     struct strbuf *member, struct error *error)
{
	member_pack(snapshot, recorder->max_bytes, member);
	return prepare_file(recorder, member->length, error) ?: append(recorder, member, error);
}

static int add_compact(struct recorder *recorder, struct snapshot *snapshot,
		       struct strbuf *member, struct error *error)
{
	struct place place = { recorder->place.run, recorder->place.step + 1 };
	int result;

	/* Making room may begin a new file, which cannot begin with changes. */
	do {
		if (!recorder->previous || place.step == RUN_STEPS)
			place = (struct place) { snapshot_status_u64(snapshot, "realtime_ns"), 0 };
		strbuf_truncate(member, 0);
		member_pack_changes(place.step ? recorder->previous : NULL, snapshot, &place,
				    recorder->max_bytes, member);
		result = prepare_file(recorder, member->length +
				      parity_size(recorder->unguarded.length + member->length),
				      error);
	} while (!result && place.step && !recorder->previous);
	result = result ?: append(recorder, member, error);
	if (result)
		return result;

	snapshot_put(recorder->previous);
	recorder->previous = snapshot_get(snapshot);
	recorder->place = place;
	strbuf_add(&recorder->unguarded, member->text, member->length);
	if (recorder->unguarded.length >= PARITY_SPAN)
		guard(recorder);
	return 0;
}

int recorder_add(struct recorder *recorder, struct snapshot *snapshot,
		 struct error *error)
{
	struct strbuf member = STRBUF_INIT;
	int result = recorder->format == FORMAT_COMPACT ?
		     add_compact(recorder, snapshot, &member, error) :
		     add_plain(recorder, snapshot, &member, error);

	strbuf_release(&member);
	return result;
}

int recorder_close(struct recorder *recorder, struct error *error)
{
	int result = 0;

	guard(recorder);
	if (recorder->fd >= 0 && close(recorder->fd))
		result = fail(error, "cannot write %s: %s", recorder->path,
			      strerror(errno));
	recorder->fd = -1;
	close_file(recorder);
	free(recorder);
	return result;
}
