/* SPDX-License-Identifier: GPL-2.0 */
/* A history, as text and as JSON. */
#ifndef TASKWHY_RENDER_EPISODES_H
#define TASKWHY_RENDER_EPISODES_H

#include "history/history.h"
#include "render/json.h"
#include "render/page.h"

/* With @all, each episode has its evidence and advice too. */
void render_history(FILE *file, const struct history *history, bool all);
void render_history_json(FILE *file, const struct history *history);

/* For a report. These do nothing if @history is NULL. */
void render_diluted(const struct page *page, const struct history *history, bool all);
void json_put_episodes(json_object *object, const struct history *history);

/* Appends "2026-12-25 03:10:04 to 03:10:19 (15 s), 41 s lost". */
void describe_episode(struct strbuf *out, const struct episode *episode);

#endif
