/* SPDX-License-Identifier: GPL-2.0 */
/* The report for programs. Documentation/reporter.md lists its keys. */
#ifndef TASKWHY_RENDER_JSON_H
#define TASKWHY_RENDER_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "findings/findings.h"

#define JSON_FORMAT 1

void render_json(FILE *file, const struct window *window,
		 const struct vec *findings);

/* Its parts, for other reports. Each adds a key to @object. */
void json_put_u64(json_object *object, const char *key, uint64_t value);
void json_put_bool(json_object *object, const char *key, bool value);
void json_put_text(json_object *object, const char *key, const char *text);
void json_put_texts(json_object *object, const char *key,
		    const struct vec *texts);
void json_put_ledger(json_object *object, const struct ledger *ledger);
void json_put_io(json_object *object, const struct io *io);
/* Adds what tells @process from others of its name; all "" if it is NULL. */
void json_put_identity(json_object *object, const struct process *process);
void json_put_findings(json_object *object, const struct vec *findings);
/* Adds the keys of one finding. */
void json_put_finding(json_object *item, const struct finding *finding);
/* Adds what tells one wait from another, and its stack. */
void json_put_wait(json_object *object, const struct wait_row *wait);
/* These return the new member, or the object that is appended to @array. */
json_object *json_put_object(json_object *object, const char *key);
json_object *json_put_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* A new object with the keys that tell of what and when the window is. */
json_object *json_new_report(const struct window *window);
/* Prints @object and a newline, and frees it. */
void json_print(FILE *file, json_object *object, bool pretty);

#endif
