// SPDX-License-Identifier: GPL-2.0
/*
 * Each snapshot of a recording is a gzip member of its own and begins with the
 * table "status", so its time can be read without unpacking anything before it.
 * The survey hops through a file, and shortens its hops where the clocks at their
 * ends disagree.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/parity.h"
#include "collect/recorder.h"
#include "collect/survey.h"
#include "util/units.h"

#define HOPS_PER_FILE		32
/* Compressed data looks like a member's start by chance once in 16 MiB. */
#define MAX_FALSE_STARTS	1000

/* Beyond so many reloads in one file, hops pass over them as long as time goes forward. */
#define MAX_RELOADS		16

struct surveyed_file {
	int fd;
	size_t index;
	const char *signature;		/* the first bytes of a snapshot */
	unsigned int false_starts, reloads;
};

static void add_mark(struct vec *marks, const struct mark *new)
{
	struct mark *last = vec_at(marks, marks->count - 1);
	struct mark mark = *new;

	mark.position_ns = mark.clocks.wall_ns;
	mark.step_ns = 0;
	if (last) {
		mark.position_ns = last->position_ns +
				   clocks_elapsed_ns(&last->clocks, &mark.clocks);
		mark.step_ns = wall_clock_step(&last->clocks, &mark.clocks);
	}
	/* The last mark is kept only if it says something that this one does not. */
	if (marks->count < 2 || last->offset >= 0 || last->step_ns || mark.step_ns)
		last = vec_push(marks, xzalloc(sizeof(*last)));
	*last = mark;
}

void survey_add(struct vec *marks, const struct snapshot *snapshot)
{
	struct mark mark = { .clocks = snapshot_clocks(snapshot), .offset = -1 };

	add_mark(marks, &mark);
}

/* The offset of the first signature from @offset on, or -1. */
static off_t find_signature(const struct surveyed_file *file, off_t offset)
{
	size_t length = strlen(file->signature);
	char block[1 << 14];
	ssize_t got;

	while ((got = pread(file->fd, block, sizeof(block), offset)) >= (ssize_t)length) {
		const char *at = memmem(block, got, file->signature, length);

		if (at)
			return offset + (at - block);
		offset += got - length + 1;
	}
	return -1;
}

static bool read_mark(const struct surveyed_file *file, off_t offset,
		      struct mark *mark)
{
	struct parser parser = { .lines = lines_open(dup(file->fd)) };
	struct snapshot *snapshot = snapshot_new();
	struct error error;
	bool good = parity_skip(file->fd, offset) == (uint64_t)offset &&
		    lseek(file->fd, offset, SEEK_SET) == offset &&
		    parse_first_table(&parser, snapshot, &error) > 0 &&
		    snapshot_table(snapshot, "status");

	mark->clocks = snapshot_clocks(snapshot);
	mark->file = file->index;
	mark->offset = offset;
	mark->run = parser.place.run;
	snapshot_put(snapshot);
	lines_close(parser.lines);
	return good;
}

/* The first snapshot that begins at @offset or later. */
static bool find_mark(struct surveyed_file *file, off_t offset, struct mark *mark)
{
	for (; file->false_starts < MAX_FALSE_STARTS; file->false_starts++) {
		offset = find_signature(file, offset);
		if (offset < 0)
			break;
		if (read_mark(file, offset++, mark))
			return true;
	}
	return false;
}

static bool may_hop(const struct surveyed_file *file, const struct mark *from,
		    const struct mark *to)
{
	if (file->reloads >= MAX_RELOADS && from->clocks.load != to->clocks.load)
		return to->clocks.wall_ns > from->clocks.wall_ns;
	return clocks_kept_pace(&from->clocks, &to->clocks);
}

/*
 * Adds marks up to the file's last snapshot but one, and returns the offset of
 * what remains. The last may have been cut short, so it has to be read through.
 */
static off_t hop_through(struct vec *marks, struct surveyed_file *file, off_t size)
{
	off_t stride = size / HOPS_PER_FILE;
	struct mark at, next, after;

	if (!read_mark(file, 0, &at))
		return 0;
	for (;; at = next) {
		while (stride && !(find_mark(file, at.offset + stride, &next) &&
				   may_hop(file, &at, &next) &&
				   find_mark(file, next.offset + 1, &after)))
			stride /= 2;
		if (!stride && !find_mark(file, at.offset + 1, &next))
			return at.offset;
		file->reloads += at.clocks.load != next.clocks.load;
		stride = stride ?: size / HOPS_PER_FILE;
		add_mark(marks, &at);
	}
}

/* Returns the file's size, or 0 with nothing to close. */
static off_t open_file(struct surveyed_file *file, const char *path, size_t index)
{
	struct stat status;
	char first;

	*file = (struct surveyed_file) { .fd = open(path, O_RDONLY | O_CLOEXEC), .index = index };
	if (file->fd < 0)
		return 0;
	if (fstat(file->fd, &status) || !status.st_size || read(file->fd, &first, 1) != 1) {
		close(file->fd);
		return 0;
	}
	file->signature = first == *GZIP_SIGNATURE ? GZIP_SIGNATURE : RECORDING_MAGIC;
	return status.st_size;
}

static off_t survey_file(struct vec *marks, const char *path, size_t index)
{
	struct surveyed_file file;
	off_t size = open_file(&file, path, index), rest;

	if (!size)
		return 0;
	rest = hop_through(marks, &file, size);
	close(file.fd);
	return rest;
}

static bool has_pipe(const struct vec *paths)
{
	struct stat file;
	const char *path;

	vec_for_each(path, paths)
		if (streq(path, "-") || (!stat(path, &file) &&
		    !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
			return true;
	return false;
}

struct vec survey_recording(char *const *paths)
{
	struct recording recording;
	struct vec marks = VEC_INIT;
	struct snapshot *snapshot;
	struct error error;
	const char *path;

	recording_open(&recording, paths);
	recording.skims = true;
	vec_for_each(path, &recording.paths) {
		if (!path_i && has_pipe(&recording.paths))
			break;
		recording_seek(&recording, path_i, survey_file(&marks, path, path_i));
		while (recording_next(&recording, &snapshot, &error) > 0) {
			bool same_file = recording.nr_opened == path_i + 1;

			if (same_file)
				survey_add(&marks, snapshot);
			snapshot_put(snapshot);
			if (!same_file)
				break;
		}
	}
	recording_close(&recording);
	return marks;
}

/* The position at which the clock of @mark shows, or would show, @wall_ns. */
static uint64_t position_by(const struct mark *mark, uint64_t wall_ns)
{
	return sub_u64(mark->position_ns + wall_ns, mark->clocks.wall_ns);
}

/* The last mark before the next step of the clock, from marks[@index] on. */
static size_t end_of_stretch(const struct vec *marks, size_t index)
{
	const struct mark *next;

	while ((next = vec_at(marks, index + 1)) && !next->step_ns)
		index++;
	return index;
}

/* Looks for a time in each stretch between two steps of the clock. */
static int find_time(const struct vec *marks, const struct moment *moment,
		     uint64_t *position_ns, struct error *error)
{
	const struct mark *first = marks->items[0], *from, *to = NULL;
	uint64_t nearest = UINT64_MAX, earliest = UINT64_MAX, latest = 0, chosen = 0;

	for (size_t i = 0; (from = vec_at(marks, i)); i++) {
		uint64_t start = from->clocks.wall_ns, end, at, distance, position;

		i = end_of_stretch(marks, i);
		to = marks->items[i];
		end = to->clocks.wall_ns;
		if (moment_resolve(moment, start, end, &at, error))
			return -1;
		distance = sub_u64(start, at) + sub_u64(at, end);
		position = position_by(from, min_u64(max_u64(at, start), end));
		if (!distance && !nearest)
			return fail(error,
				    "the node's clock was set back, so the recording holds %s twice; give +%" PRIu64 " for the first or +%" PRIu64 " for the second",
				    human_time(at),
				    (*position_ns - first->position_ns) / NSEC_PER_SEC,
				    (position - first->position_ns) / NSEC_PER_SEC);
		if (distance <= nearest) {
			nearest = distance;
			chosen = at;
			*position_ns = position;
		}
		earliest = min_u64(earliest, start);
		latest = max_u64(latest, end);
	}
	if (chosen < earliest)
		*position_ns = position_by(first, chosen);
	else if (chosen > latest)
		*position_ns = position_by(to, chosen);
	return 0;
}

int survey_position(const struct vec *marks, const struct moment *moment,
		    uint64_t *position_ns, struct error *error)
{
	const struct mark *first = marks->items[0];
	const struct mark *last = marks->items[marks->count - 1];

	if (moment->kind == MOMENT_ABSOLUTE || moment->kind == MOMENT_TIME_OF_DAY)
		return find_time(marks, moment, position_ns, error);
	return moment_resolve(moment, first->position_ns, last->position_ns,
			      position_ns, error);
}

uint64_t survey_time_of_day(const struct vec *marks, uint64_t position_ns)
{
	const struct mark *mark, *before = marks->items[0];

	vec_for_each(mark, marks)
		if (mark->position_ns <= position_ns)
			before = mark;
	return sub_u64(before->clocks.wall_ns + position_ns, before->position_ns);
}

/* Gives @mark its position. No step of the clock lies between it and the mark before. */
static void locate(const struct vec *marks, struct mark *mark)
{
	const struct mark *before;

	vec_for_each(before, marks)
		if (before->offset >= 0 && before->file == mark->file &&
		    before->offset <= mark->offset)
			mark->position_ns = before->position_ns +
					    clocks_elapsed_ns(&before->clocks, &mark->clocks);
}

typedef bool mark_test(const struct mark *mark, uint64_t value);

static bool is_no_later(const struct mark *mark, uint64_t position_ns)
{
	return mark->position_ns <= position_ns;
}

static bool is_of_other_run(const struct mark *mark, uint64_t run)
{
	return mark->run != run;
}

/* Moves @low on to the last snapshot before the offset @high that passes @test. */
static void bisect(const struct vec *marks, struct surveyed_file *file, struct mark *low,
		   off_t high, mark_test *test, uint64_t value)
{
	while (low->offset + 1 < high) {
		off_t middle = low->offset + (high - low->offset) / 2;
		struct mark probe = { .position_ns = 0 };
		bool found = find_mark(file, middle, &probe) && probe.offset < high;

		if (found)
			locate(marks, &probe);
		if (found && test(&probe, value))
			*low = probe;
		else
			high = middle;
	}
}

/* A snapshot of format 2 can be read only from the start of its run. */
static void rewind_run(const struct vec *marks, struct surveyed_file *file, struct mark *entry)
{
	struct mark start, before;

	if (!entry->run || !read_mark(file, 0, &start))
		return;
	before = start;
	if (before.run != entry->run) {
		bisect(marks, file, &before, entry->offset, is_of_other_run, entry->run);
		if (!find_mark(file, before.offset + 1, &start))
			return;
	}
	locate(marks, &start);
	*entry = start;
}

bool survey_entry(const struct vec *marks, const struct vec *paths, uint64_t position_ns,
		  struct mark *entry)
{
	const struct mark *mark, *before = NULL, *after = NULL;
	struct surveyed_file file;

	vec_for_each(mark, marks) {
		if (mark->offset >= 0 && mark->position_ns <= position_ns) {
			before = mark;
			after = vec_at(marks, mark_i + 1);
		}
	}
	if (!before || !open_file(&file, paths->items[before->file], before->file))
		return false;
	*entry = *before;
	if (after && after->file == before->file)
		bisect(marks, &file, entry, after->offset, is_no_later, position_ns);
	rewind_run(marks, &file, entry);
	close(file.fd);
	return true;
}
