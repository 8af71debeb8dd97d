/* The plots of a session's report. All share one time axis, with its trials and gaps shaded. */
#pragma once

#include "daemon/lib/store/view.h"
#include "tools/report/report.h"

struct page {
    struct report *report;
    struct view view;
    json_t *trials, *gaps; /* rows of VIEW_TRIALS and VIEW_GAPS */
};

/* A row for each label of a trial, and one for each kind of event. */
void timelines_add_record(struct page *page);
void timelines_add_signals(struct page *page);
/* With `replays`, for a session that stored no estimates, tension is computed now. */
void timelines_add_estimates(struct page *page, bool replays);
void timelines_add_controls(struct page *page);
