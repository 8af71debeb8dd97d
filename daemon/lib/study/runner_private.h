/* What runner.c and enrol.c share. */
#pragma once

#include "daemon/lib/study/runner.h"

/* Applies an entry and stores it, under the runner's session if the enrolment is the runner's. */
void runner_log(struct runner *runner, struct enrolment *enrolment, struct entry entry);
/* Makes a step that was begun or done one to do again, and spoils its trial. */
void runner_reopen(struct runner *runner, size_t index, const char *reason);
/* Goes to the first step not done and sets the camera for it. After the last, ends the session.
 * `repeat_reason` is NULL unless that step has just been reopened. */
void runner_enter(struct runner *runner, const char *repeat_reason);
/* Fails unless a participant is part-way through. */
int runner_need_participant(const struct runner *runner, struct problem *problem);
bool runner_running(const struct runner *runner);
