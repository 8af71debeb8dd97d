/* Notices values that cannot be what their column claims, such as converter counts under `sc`. */
#pragma once

#include "proto/files/columns.h"

/* Starts zeroed. */
struct value_check {
    struct {
        double count;
        double outside[3], sum[3]; /* negative, too low, too high */
    } channel[CHANNEL_COUNT];
};

void value_check_add(struct value_check *check, const struct sample *sample);
/* Warns of each channel that was mostly out of range, with the likely cause and its option. */
void value_check_warn(const struct value_check *check, const struct recording_options *options);
