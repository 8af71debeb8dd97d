/* Numbers as text with a decimal point, whatever locale a game has given the process. */
#pragma once

#define DECIMAL_SIZE 32

/* The number at the start of `text`, such as -1.5e3; NaN if there is none. Sets `*end`. */
double decimal_read(const char *text, const char **end);
/* Digits that read back as exactly that finite number. Returns `digits`. */
const char *decimal_write(double number, char digits[DECIMAL_SIZE]);
