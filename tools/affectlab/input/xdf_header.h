/* The XML that describes one stream of an XDF file. */
#pragma once

#include <stddef.h>

#include "model/base/problem.h"

#define XDF_CHANNELS_MOST 10000
#define XDF_TEXT_SIZE 96

enum xdf_format {
    XDF_STRING,
    XDF_INT8,
    XDF_INT16,
    XDF_INT32,
    XDF_INT64,
    XDF_FLOAT32,
    XDF_DOUBLE64,
    XDF_FORMAT_COUNT,
};

/* A text that the file lacks is "". */
struct xdf_channel {
    char label[XDF_TEXT_SIZE], unit[XDF_TEXT_SIZE], type[XDF_TEXT_SIZE];
};

struct xdf_header {
    char name[XDF_TEXT_SIZE], type[XDF_TEXT_SIZE];
    enum xdf_format format;
    double rate_hz; /* 0 if irregular */
    size_t channel_count;
    struct xdf_channel *channels; /* free it, also after a failure */
};

int xdf_header_parse(const char *xml, size_t size, struct xdf_header *header,
                     struct problem *problem);
