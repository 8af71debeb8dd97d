/* The plots of a session's report. */
#pragma once

#include <stdbool.h>

#include "daemon/lib/store/database.h"
#include "tools/report/report.h"

/* The part of a session that the page shows. */
struct page {
    struct report *report;
    sqlite3 *database;
    int64_t session;
    double from, to;
    struct problem *problem;
    bool failed; /* once set, queries give no rows */
};

/* Conditions for page_rows. */
#define IN_VIEW "session = ?1 AND time BETWEEN ?2 AND ?3"
#define SPAN_IN_VIEW "session = ?1 AND start_time <= ?3 AND ifnull(end_time, ?3) >= ?2"

/* Rows of a query whose parameters ?1 to ?3 are the session, `from` and `to`. Never NULL. */
json_t *page_rows(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

void report_add_signals(struct page *page);
void report_add_steering(struct page *page);
