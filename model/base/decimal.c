#include "model/base/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS_MOST 100

double decimal_read(const char *text, const char **end)
{
    size_t length = strspn(text, "0123456789+-.eE"), whole = strcspn(text, ".");
    *end = text + length;
    if (length == 0 || length > DIGITS_MOST)
        return NAN;
    char half[16], local[DIGITS_MOST + sizeof half], *stop;
    int point_size = snprintf(half, sizeof half, "%.1f", 0.5) - 2;
    if (whole < length)
        snprintf(local, sizeof local, "%.*s%.*s%.*s", (int)whole, text, point_size, half + 1,
                 (int)(length - whole - 1), text + whole + 1);
    else
        snprintf(local, sizeof local, "%.*s", (int)length, text);
    double number = strtod(local, &stop);
    return *stop ? NAN : number;
}

const char *decimal_write(double number, char digits[DECIMAL_SIZE])
{
    snprintf(digits, DECIMAL_SIZE, "%.15g", number);
    if (strtod(digits, NULL) != number)
        snprintf(digits, DECIMAL_SIZE, "%.17g", number);
    char *point = digits + strspn(digits, "-0123456789"), *rest = strpbrk(point, "0123456789");
    if (rest && *point != 'e') {
        *point = '.';
        memmove(point + 1, rest, strlen(rest) + 1);
    }
    return digits;
}
