// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/moment.h"
#include "util/units.h"

#define BLANKS " \t\r\n"

static bool parse_as(const char *text, const char *format, struct tm *time)
{
	const char *end;

	memset(time, 0, sizeof(*time));
	end = strptime(text, format, time);
	return end && !*end;
}

static uint64_t local_ns(struct tm time)
{
	time_t seconds;

	time.tm_isdst = -1;
	seconds = mktime(&time);
	return seconds < 0 ? 0 : min_u64(seconds, UINT32_MAX) * NSEC_PER_SEC;
}

/* strptime() takes 31 February, which mktime() would move into March. */
static bool is_a_day(struct tm time)
{
	int day = time.tm_mday;

	timegm(&time);
	return time.tm_mday == day;
}

static bool parse_date(const char *text, uint64_t *ns)
{
	static const char *const formats[] = {
		"%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S",
		"%Y-%m-%dT%H:%M", "%Y-%m-%d"
	};
	struct tm time;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (parse_as(text, formats[i], &time) && is_a_day(time)) {
			*ns = local_ns(time);
			return true;
		}
	}
	return false;
}

/* Seconds since 1970. The "@" may be left out: no offset is that large. */
static bool parse_epoch(const char *text, uint64_t *ns)
{
	char *end;
	double seconds = strtod(text + (*text == '@'), &end);

	if (*end || !(seconds >= 1e9 && seconds <= UINT32_MAX))
		return false;
	*ns = seconds * NSEC_PER_SEC;
	return true;
}

static int parse_trimmed(struct moment *moment, const char *text, struct error *error)
{
	if (parse_date(text, &moment->ns) || parse_epoch(text, &moment->ns))
		moment->kind = MOMENT_ABSOLUTE;
	else if (parse_as(text, "%H:%M:%S", &moment->time) ||
		 parse_as(text, "%H:%M", &moment->time))
		moment->kind = MOMENT_TIME_OF_DAY;
	else if (parse_duration(text + (*text == '+'), &moment->ns))
		moment->kind = MOMENT_AFTER_START;
	else if (*text == '-' && parse_duration(text + 1, &moment->ns))
		moment->kind = MOMENT_BEFORE_END;
	else
		return fail(error,
			    "'%s' is no time; give one like 03:10, '2026-12-25 03:10:30', +5m or -30s",
			    text);
	return 0;
}

int moment_parse(struct moment *moment, const char *text, struct error *error)
{
	char *copy = xstrdup(text + strspn(text, BLANKS));
	int result;

	for (size_t end = strlen(copy); end && strchr(BLANKS, copy[end - 1]);)
		copy[--end] = '\0';
	result = parse_trimmed(moment, copy, error);
	free(copy);
	return result;
}

static uint64_t on_day_of(uint64_t ns, int days_later, const struct tm *time)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm day;

	localtime_r(&seconds, &day);
	day.tm_mday += days_later;
	day.tm_hour = time->tm_hour;
	day.tm_min = time->tm_min;
	day.tm_sec = time->tm_sec;
	return local_ns(day);
}

void moment_fix_day(struct moment *moment, uint64_t ns, bool after)
{
	bool is_later;

	if (moment->kind != MOMENT_TIME_OF_DAY)
		return;
	is_later = on_day_of(ns, 0, &moment->time) > ns;
	moment->ns = on_day_of(ns, after - is_later, &moment->time);
	moment->kind = MOMENT_ABSOLUTE;
}

/* Takes the day on which @time lies within the recording, or else nearest to it. */
static int resolve_time_of_day(const struct tm *time, uint64_t start,
			       uint64_t end, uint64_t *ns, struct error *error)
{
	uint64_t nearest = UINT64_MAX;

	for (int day = -1; day <= 2; day++) {
		uint64_t at = on_day_of(start, day, time);
		uint64_t distance = sub_u64(start, at) + sub_u64(at, end);

		if (!distance && !nearest)
			return fail(error,
				    "the recording runs from %s to %s, so %02d:%02d needs a date",
				    human_time(start), human_time(end),
				    time->tm_hour, time->tm_min);
		if (distance < nearest) {
			nearest = distance;
			*ns = at;
		}
	}
	return 0;
}

int moment_resolve(const struct moment *moment, uint64_t start, uint64_t end,
		   uint64_t *ns, struct error *error)
{
	if (moment->kind == MOMENT_TIME_OF_DAY)
		return resolve_time_of_day(&moment->time, start, end, ns, error);
	if (moment->kind == MOMENT_AFTER_START)
		*ns = start + moment->ns;
	else if (moment->kind == MOMENT_BEFORE_END)
		*ns = sub_u64(end, moment->ns);
	else
		*ns = moment->ns;
	return 0;
}
