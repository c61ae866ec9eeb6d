/* Numbers as text, whatever the locale. Parsers take the whole text or fail. */
#ifndef ROUX_BASE_NUMBER_H
#define ROUX_BASE_NUMBER_H

#include "base/base.h"

/* [+-]digits, within 64 bits. */
bool roux_integer_parse(const char *text, size_t length, int64_t *value);
void roux_integer_print(GString *out, int64_t value);

/* [+-]digits[.digits][e[+-]digits] to the nearest double; also NaN and [-]Infinity. */
bool roux_double_parse(const char *text, size_t length, double *value);
/* The shortest text that reads back as `value`; a whole number ends in ".0". */
void roux_double_print(GString *out, double value);

/* Reads "1.5 GB" or "90s", which has no sign or exponent. Gives its unit, which may be empty; NULL
 * if the text starts with no number. */
const char *roux_quantity_parse(const char *text, double *count);

/* Appends a number, written as for roux_double_parse, as a decimal of `type`. Fails if its whole
 * part is too long or, without `round` (half away from zero), if it would lose a digit. */
bool roux_decimal_print(GString *out, const char *text, size_t length, RouxType type, bool round);
/* These take decimals as batches hold them, at any scale. */
int roux_decimal_compare(const char *a, size_t a_length, const char *b, size_t b_length);
/* From the first digit that is not zero to the last. */
int roux_decimal_significant_digits(const char *text, size_t length);

#endif
