// SPDX-License-Identifier: GPL-2.0
/* What the loaded module lacks, and the reload that mends it. */
#include <stdio.h>
#include <stdlib.h>

#include "collect/facts.h"
#include "collect/module.h"
#include "doctor/doctor.h"

#define MAX_CEILING		(1 << 24)
/* The service keeps the pid of the module's thread here, if it has loaded it. */
#define SERVICE_LOAD_FILE	"/var/run/taskwhy-module.pid"

/* A reload keeps those that someone has changed. */
static const struct {
	const char *name, *usual;
} parameters[] = {
	{ "syscalls", "Y" }, { "faults", "Y" }, { "proc", "Y" },
	{ "sample_hz", "99" }, { "linger", "10" }, { "user_timing", "300" },
	{ "max_threads", "131072" }, { "max_processes", "131072" },
	{ "max_calls", "2097152" }, { "max_details", "65536" },
};

static const char *const pools[] = { "threads", "processes", "calls", "details" };

/* What a reload should change: a value for each of the parameters, or NULL. */
struct changes {
	char *values[ARRAY_SIZE(parameters)];
};

static void change(struct changes *changes, const char *name, char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		if (streq(parameters[i].name, name))
			changes->values[i] = value;
}

/*
 * The file with the service's settings if the service has loaded the module, or
 * NULL. Restarting the service does not reload one that was loaded by hand.
 */
static const char *service_settings(struct visit *visit)
{
	int thread;

	if (!read_file(&visit->text, SERVICE_LOAD_FILE))
		return NULL;
	thread = atoi(strbuf_text(&visit->text));
	if (!read_file(&visit->text, "/proc/%d/stat", thread) ||
	    !strstr(strbuf_text(&visit->text), " (taskwhyd) "))
		return NULL;
	return path_exists("/etc/default/taskwhy") ? "/etc/default/taskwhy" :
						     "/etc/sysconfig/taskwhy";
}

/* Takes the values in @changes over. */
static void prescribe_reload(struct visit *visit, struct changes *changes)
{
	struct strbuf command = STRBUF_INIT, options = STRBUF_INIT;
	const char *settings = service_settings(visit);
	bool changed = false;

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++) {
		const char *value = changes->values[i];

		changed |= !!value;
		if (!value && read_file(&visit->text, MODULE_DIR "/parameters/%s",
					parameters[i].name))
			value = strbuf_text(&visit->text);
		if (value && !streq(value, parameters[i].usual))
			strbuf_printf(&options, " %s=%s", parameters[i].name,
				      streq(value, "N") ? "0" : value);
		free(changes->values[i]);
	}
	if (settings) {
		if (changed)
			strbuf_printf(&command,
				      "echo 'MODULE_OPTIONS=\"%s\"' >>%s && ",
				      strbuf_text(&options) + !!options.length,
				      settings);
		strbuf_puts(&command, "service taskwhy restart");
	} else {
		strbuf_puts(&command, "rmmod taskwhy && ");
		doctor_put_load(visit, &command);
		strbuf_puts(&command, strbuf_text(&options));
	}
	visit_prescribe(strbuf_detach(&command));
	strbuf_release(&options);
}

/* Returns whether @changes now has a cure for a problem. */
static bool check_pools(struct visit *visit, const struct table *status,
			struct changes *changes)
{
	bool curable = false;
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(pools); i++) {
		uint64_t refused, limit;

		snprintf(name, sizeof(name), "%s_refused", pools[i]);
		refused = table_value_u64(status, name);
		snprintf(name, sizeof(name), "%s_limit", pools[i]);
		limit = table_value_u64(status, name);
		if (!refused)
			continue;
		snprintf(name, sizeof(name), "max_%s", pools[i]);
		visit_say(visit, PROBLEM,
			  "The module has run out of room for %s %" PRIu64 " times (%s=%" PRIu64 "). Totals are whole, but some rows are merged.",
			  pools[i], refused, name, limit);
		change(changes, name,
		       xasprintf("%" PRIu64, min_u64(4 * limit, MAX_CEILING)));
		curable = true;
	}
	if (!curable)
		visit_say(visit, FINE, "No pool has overflowed.");
	return curable;
}

static void check_features(struct visit *visit, const struct table *status)
{
	static const struct {
		const char *name, *loss;
	} features[] = {
		{ "syscalls", "System calls are not timed" },
		{ "faults", "Page faults are not timed" },
		{ "sample_hz", "Kernel stacks are not sampled" },
	};
	bool is_auto = streq(table_value(status, "syscalls_mode"), "auto");

	if (is_auto)
		visit_say(visit, FINE,
			  "System calls are timed only for a live report, and when the service sees a loss begin (syscalls=auto). Just now they are%s.",
			  table_value_u64(status, "syscalls") ? "" : " not");
	for (size_t i = is_auto; i < ARRAY_SIZE(features); i++)
		if (!table_value_u64(status, features[i].name))
			visit_say(visit, NOTE, "%s (%s=0).", features[i].loss,
				  features[i].name);
}

/* Returns whether @changes now has a cure for a problem. */
static bool check_tables(struct visit *visit, struct changes *changes)
{
	bool hidden = !path_exists("/proc/taskwhy"), curable;
	struct table *status = NULL;
	struct error why;
	int directory = module_open(&why);

	if (directory >= 0) {
		status = module_table(directory, "status", &why);
		close(directory);
	}
	if (!status) {
		visit_say(visit, PROBLEM, "The tables cannot be read: %s.", why.text);
		if (hidden)
			change(changes, "proc", xstrdup("Y"));
		return hidden;
	}
	visit_say(visit, FINE, "You can read the tables of %s.",
		  streq(table_value(status, "view"), "all") ? "all tasks" :
							      "your own tasks");
	if (hidden)
		visit_say(visit, NOTE, "Only root can (proc=0).");
	check_features(visit, status);
	curable = check_pools(visit, status, changes);
	table_free(status);
	return curable;
}

void doctor_examine_loaded(struct visit *visit, bool file_was_named)
{
	struct changes changes = { .values = { NULL } };
	bool stale, file_matters;

	read_file(&visit->text, MODULE_DIR "/version");
	stale = !streq(strbuf_text(&visit->text), TASKWHY_VERSION);
	if (stale)
		visit_say(visit, PROBLEM,
			  "The loaded module is version %s, and this reporter %s. Reports leave out what only one of them knows.",
			  strbuf_text(&visit->text), TASKWHY_VERSION);
	else
		visit_say(visit, FINE, "The module is loaded, and of the same version.");

	/* Otherwise the file at hand may have nothing to do with the load. */
	file_matters = stale || file_was_named || visit->file.installed;
	if (file_matters) {
		doctor_check_file(visit);
		doctor_check_retpolines(visit);
	}
	if (!check_tables(visit, &changes) && !stale)
		return;
	if (!file_matters && !doctor_has_good_file(visit))
		doctor_check_file(visit);
	if (stale || !doctor_has_good_file(visit))
		visit_say(visit, NOTE, "Reload the module%s.", doctor_has_good_file(visit) ?
				 "" : " once that is mended");
	prescribe_reload(visit, &changes);
}
