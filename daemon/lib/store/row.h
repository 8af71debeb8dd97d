/* Columns of the rows that database_query returns. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "proto/json/fields.h"

/* Borrowed from the row; NULL for anything but text. */
static inline const char *row_text(const json_t *row, const char *column)
{
    return json_string_value(json_object_get(row, column));
}

/* NaN for anything but a number. */
static inline double row_number(const json_t *row, const char *column)
{
    return json_measure_value(json_object_get(row, column));
}

/* 0 for anything but an integer. */
static inline int64_t row_integer(const json_t *row, const char *column)
{
    return json_integer_value(json_object_get(row, column));
}

/* The parameters of a statement that takes just a session. */
static inline json_t *session_parameter(int64_t session)
{
    return json_pack("[I]", (json_int_t)session);
}
