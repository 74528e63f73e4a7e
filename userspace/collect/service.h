/* SPDX-License-Identifier: GPL-2.0 */
/* What records on this node, and where to. */
#ifndef TASKWHY_SERVICE_H
#define TASKWHY_SERVICE_H

#include "util/vec.h"

struct running_recorder {
	int pid;
	bool service;			/* the service started it */
	char path[];			/* "" if the caller may not know it */
};

/* Those that write to a file, of struct running_recorder, for vec_free_all(). */
struct vec running_recorders(void);

/*
 * The service's recording, whether or not it runs now; failing that, that of the
 * only recorder that runs. To free. NULL if there is neither.
 */
char *service_recording(void);

#endif
