// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/members.h"
#include "collect/parity.h"
#include "collect/recorder.h"
#include "collect/recording.h"
#include "util/units.h"

static int open_parser(struct parser *parser, const char *path)
{
	int fd = streq(path, "-") ? dup(STDIN_FILENO) :
				    open(path, O_RDONLY | O_CLOEXEC);

	memset(parser, 0, sizeof(*parser));
	parser->lines = fd < 0 ? NULL : lines_open(fd);
	return fd < 0 ? -1 : 0;
}

static void close_parser(struct parser *parser)
{
	lines_close(parser->lines);
	parser->lines = NULL;
	changes_free(parser->changes);
	parser->changes = NULL;
}

/* Whether old parts beside the file are another recording's. */
static bool stands_alone(const char *path)
{
	struct snapshot *snapshot = snapshot_new();
	struct parser parser;
	struct error error;
	bool alone = !open_parser(&parser, path) &&
		     parse_snapshot(&parser, snapshot, &error) && !parser.rotates;

	close_parser(&parser);
	snapshot_put(snapshot);
	return alone;
}

static bool is_named(char *const *paths, const char *path)
{
	while (*paths && !streq(*paths, path))
		paths++;
	return *paths;
}

/* Whether @path is an old part of a recording that is named too, as by FILE*. */
static bool is_implied(char *const *paths, const char *path)
{
	char *whole = xstrdup(path), *dot = strrchr(whole, '.');
	bool implied = dot && starts_with(dot, ".old") && dot[4] >= '1' &&
		       dot[4] < '0' + RECORDING_PARTS && !dot[5];

	if (implied) {
		*dot = '\0';
		implied = is_named(paths, whole) && !stands_alone(whole);
	}
	free(whole);
	return implied;
}

static void add_parts(struct vec *list, const char *path)
{
	size_t before = list->count;

	for (int part = RECORDING_PARTS - 1; part; part--) {
		char *name = recording_part(path, part);

		if (access(name, F_OK) ||
		    (list->count == before && stands_alone(path)))
			free(name);
		else
			vec_push(list, name);
	}
	/* The recorder may have died between two parts. */
	if (list->count == before || !access(path, F_OK))
		vec_push(list, xstrdup(path));
}

void recording_open(struct recording *recording, char *const *paths)
{
	memset(recording, 0, sizeof(*recording));
	for (char *const *path = paths; *path; path++)
		if (!is_implied(paths, *path))
			add_parts(&recording->paths, *path);
}

void recording_close(struct recording *recording)
{
	close_parser(&recording->parser);
	vec_free_all(&recording->paths);
}

void recording_seek(struct recording *recording, size_t file, off_t offset)
{
	close_parser(&recording->parser);
	recording->nr_opened = file;
	recording->offset = offset;
}

const char *recording_path(const struct recording *recording)
{
	return vec_at(&recording->paths, recording->nr_opened - 1) ?: "";
}

static int read_copied_table(const char *folder, const char *name,
			     struct snapshot *snapshot, struct error *error)
{
	char *path = xasprintf("%s/%s", folder, name);
	struct parser parser;
	int result = 0;

	if (!open_parser(&parser, path))
		result = parse_snapshot(&parser, snapshot, error);
	else if (errno != ENOENT)
		result = fail(error, "%s", strerror(errno));
	if (result >= 0 && parser.lines && parser.lines->number &&
	    !snapshot_table(snapshot, name))
		result = fail(error, "it has no header line of that table");
	if (result < 0)
		fail(error, "%s: %s", path, error->text);
	close_parser(&parser);
	free(path);
	return result < 0 ? -1 : 0;
}

static int read_folder(const char *folder, struct snapshot *snapshot,
		       struct error *error)
{
	if (read_copied_table(folder, "status", snapshot, error))
		return -1;
	for (const char *const *name = module_tables; *name; name++)
		if (read_copied_table(folder, *name, snapshot, error))
			return -1;
	if (!snapshot_table(snapshot, "tasks"))
		return fail(error,
			    "%s: it has no table 'tasks', so it is no copy of the module's folder",
			    folder);
	return 1;
}

/* Why a file gave no snapshot at all. */
static const char *why_empty(const struct parser *parser, bool has_tables)
{
	if (parser->orphan)
		return "it has only changes to a snapshot that is missing or damaged";
	if (has_tables)
		return "the table 'tasks' is missing, and the others need it";
	if (parser->cut_short)
		return "it was cut short before the end of its first snapshot";
	if (!parser->lines->number)
		return "the file is empty";
	return "it is not a recording, and has no header line of taskwhy's tables";
}

/* Goes on in the open file at @offset, which has what @preface has. */
static void reenter(struct recording *recording, uint64_t offset, struct strbuf preface)
{
	struct parser *parser = &recording->parser;
	int fd = dup(parser->lines->fd);

	lines_close(parser->lines);
	lseek(fd, offset + preface.length, SEEK_SET);
	parser->lines = lines_open(fd);
	parser->lines->preface = preface;
	/* If bytes were added or lost, what parity restores is out of place, and no text. */
	parser->lines->begun = true;
	parser->lines->gzipped = true;
	parser->cut_short = false;
	recording->offset = offset;
	recording->mended_here = preface.length;
}

static void note_damage(struct recording *recording)
{
	if (!recording->damaged)
		recording->damage_from_ns = recording->latest_ns;
	recording->damaged = true;
	recording->in_damage = true;
}

/* After a snapshot that could not be read, returns whether the file can be read on. */
static bool recover(struct recording *recording)
{
	const struct parser *parser = &recording->parser;
	const struct lines *lines = parser->lines;
	uint64_t start = recording->offset + lines->member_start, next;
	struct strbuf mended = STRBUF_INIT;
	bool headless;

	if ((lines->member_start || !recording->mended_here) &&
	    parity_mend(lines->fd, start, &mended)) {
		recording->mended = true;
		reenter(recording, start, mended);
		return true;
	}
	if (member_is_whole(lines->fd, start))
		return false;
	/* Damage to a file's first bytes hides its format, and even that it is gzipped. */
	headless = !parser->recording && members_go_on_compact(lines->fd, start);
	if (!headless && !(lines->gzipped && (parser->compact || recording->tolerant)))
		return false;
	next = members_next(lines->fd, start);
	if (!next && recording->tolerant && recording->nr_in_file && !parser->cut_short)
		next = lseek(lines->fd, 0, SEEK_END);
	if ((off_t)next <= 0)
		return false;
	/* Damaged parity is no loss, so in format 2 the next snapshot must tell. */
	recording->passed_over = true;
	if (!parser->compact || !members_next(lines->fd, next))
		note_damage(recording);
	reenter(recording, next, mended);
	return true;
}

/* Returns 0 at the end of the file, and for a snapshot that is passed over. */
static int read_from_file(struct recording *recording, struct snapshot *snapshot,
			  struct error *error)
{
	struct parser *parser = &recording->parser;
	const char *path = recording_path(recording);
	int result = parse_snapshot(parser, snapshot, error);
	bool has_tables = result > 0;

	if ((result < 0 || (!result && (parser->cut_short || !recording->nr_in_file))) &&
	    recover(recording))
		return 0;
	/* Only changes that apply show that nothing was lost before them. */
	if (result > 0 && (parser->orphan || (recording->passed_over && !parser->place.step)))
		note_damage(recording);
	recording->passed_over = false;
	if (result > 0 && parser->orphan)
		return 0;
	/* Pasted tables may end with "status" read once more. */
	if (has_tables && !parser->recording && !snapshot_table(snapshot, "tasks"))
		result = 0;
	/* Lines and snapshots are counted from where the reading began. */
	if (result < 0 && recording->offset)
		fail(error, "from byte %jd on, %s", (intmax_t)recording->offset,
		     error->text);
	if (result < 0 && recording->nr_in_file > 1 && parser->recording)
		return fail(error,
			    "%s: %s; --to '%s' reads the %zu snapshots before that",
			    path, error->text, human_time(recording->latest_ns),
			    recording->nr_in_file);
	if (result < 0)
		return fail(error, "%s: %s", path, error->text);
	if (result) {
		recording->nr_in_file++;
		return 1;
	}

	recording->cut_short |= parser->cut_short;
	/* A part that had just been begun may hold nothing. */
	if (!recording->nr_in_file && (recording->paths.count == 1 ||
	    (!parser->cut_short && parser->lines->number)))
		return fail(error, "%s: %s", path, why_empty(parser, has_tables));
	close_parser(parser);
	recording->offset = 0;
	return 0;
}

static int read_next(struct recording *recording, struct snapshot *snapshot,
		     struct error *error)
{
	const char *path;
	struct stat file;

	if (recording->parser.lines)
		return read_from_file(recording, snapshot, error);
	recording->nr_opened++;
	recording->nr_in_file = 0;
	path = recording_path(recording);
	if (!stat(path, &file) && S_ISDIR(file.st_mode))
		return read_folder(path, snapshot, error);
	if (open_parser(&recording->parser, path))
		return fail(error, "cannot read %s: %s", path, strerror(errno));
	recording->parser.skims = recording->skims;
	recording->mended_here = false;
	if (recording->offset)
		lseek(recording->parser.lines->fd, recording->offset, SEEK_SET);
	return 0;
}

int recording_next(struct recording *recording, struct snapshot **snapshot,
		   struct error *error)
{
	int result = 0;

	while (!result && (recording->parser.lines ||
			   recording->nr_opened < recording->paths.count)) {
		*snapshot = snapshot_new();
		result = read_next(recording, *snapshot, error);
		if (result > 0)
			recording->latest_ns =
				snapshot_status_u64(*snapshot, "realtime_ns");
		else
			snapshot_put(*snapshot);
	}
	if (result > 0 && recording->in_damage) {
		recording->damage_to_ns = recording->latest_ns;
		recording->in_damage = false;
	}
	return result;
}

void recording_notes(const struct recording *recording, struct vec *notes)
{
	uint64_t from_ns = recording->damage_from_ns, to_ns = recording->damage_to_ns;

	if (recording->cut_short)
		vec_push(notes, xstrdup("The recording was cut short; every whole snapshot of it is used."));
	if (recording->mended && !recording->damaged)
		vec_push(notes, xstrdup("The recording is damaged, but its parity has made up for that."));
	if (recording->damaged)
		vec_push(notes, xasprintf("The recording is damaged: snapshots are missing between %s and %s.",
					  from_ns ? human_time(from_ns) : "its start",
					  recording->in_damage ? "its end" : human_time(to_ns)));
}
