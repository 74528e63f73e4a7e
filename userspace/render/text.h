/* SPDX-License-Identifier: GPL-2.0 */
/* The report for people. */
#ifndef TASKWHY_RENDER_TEXT_H
#define TASKWHY_RENDER_TEXT_H

#include "findings/findings.h"
#include "render/page.h"

/* With @all, the tables are not cut to their first rows. */
void render_text(FILE *file, const struct window *window,
		 const struct vec *findings, bool all);

/* Its parts, for other reports. */
void render_heading(const struct page *page, const struct window *window);
void render_findings(const struct page *page, const struct vec *findings);
/* All of a finding but its summary. */
void render_finding_body(const struct page *page, const struct finding *finding);
void render_notes(const struct page *page, const struct window *window);

#endif
