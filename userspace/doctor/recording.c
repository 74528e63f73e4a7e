// SPDX-License-Identifier: GPL-2.0
/* Whether last night could be looked into. Nothing here keeps taskwhy from working. */
#include <errno.h>
#include <stdlib.h>

#include "collect/service.h"
#include "collect/survey.h"
#include "doctor/doctor.h"
#include "util/clock.h"
#include "util/units.h"

/* A recorder that has written nothing for this long is probably stuck. */
#define STALE_NS (600 * NSEC_PER_SEC)

static void check_reach(struct visit *visit, char *path, bool running)
{
	struct vec marks = survey_recording((char *[]) { path, NULL });
	const struct mark *first = vec_at(&marks, 0), *last = vec_at(&marks, marks.count - 1);
	uint64_t age_ns = last ? sub_u64(clock_ns(CLOCK_REALTIME), last->clocks.wall_ns) : 0;

	if (access(path, R_OK))
		visit_say(visit, NOTE, "You cannot read %s: %s.", path, strerror(errno));
	else if (!first)
		visit_say(visit, NOTE, "%s has no whole snapshot.", path);
	else
		visit_say(visit, running && age_ns < STALE_NS ? FINE : NOTE,
			  "%s reaches back %s, to %s. Its last snapshot is %s old%s", path,
			  human_ns(last->position_ns - first->position_ns + age_ns),
			  human_time(first->clocks.wall_ns), human_ns(age_ns),
			  running && age_ns >= STALE_NS ? "; is the disk full?" : ".");
	vec_free_all(&marks);
}

void doctor_check_recording(struct visit *visit)
{
	struct vec recorders = running_recorders();
	struct running_recorder *recorder;
	char *path;

	vec_for_each(recorder, &recorders) {
		visit_say(visit, FINE, "%s (pid %d) is recording%s.",
			  recorder->service ? "The service" : "A taskwhy", recorder->pid,
			  *recorder->path ? "" : "; root can see how far back that reaches");
		if (*recorder->path)
			check_reach(visit, recorder->path, true);
	}
	if (!recorders.count) {
		visit_say(visit, NOTE,
			  "Nothing is recording, so 'taskwhy history' will not know what happens from now on. The service records, once it is installed: %s",
			  path_exists("/run/systemd/system") ? "systemctl start taskwhy" :
							       "service taskwhy start");
		path = service_recording();
		if (path)
			check_reach(visit, path, false);
		free(path);
	}
	vec_free_all(&recorders);
}
