/* Which stored trials could be used, condition by condition, since a loss that falls on one
 * condition biases every comparison with it. */
#pragma once

#include "daemon/lib/store/trials.h"
#include "tools/report/report.h"

/* {CONDITION: {"trials", "counted", "poor_heart", "poor_skin", "left_out": {REASON: N}}}. The poor
 * ones are among those counted, and lack that signal's features. */
json_t *losses_count(const struct trial_set *set);
/* These two show nothing unless something was lost. `losses` may be NULL. */
void losses_print(json_t *losses);
void losses_report(json_t *losses, struct report *report);
