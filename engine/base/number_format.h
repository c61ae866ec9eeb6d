/* Numbers as people write them: 1,234.5, 1.234,5, 1 234,5. */
#ifndef ROUX_BASE_NUMBER_FORMAT_H
#define ROUX_BASE_NUMBER_FORMAT_H

#include "base/base.h"

typedef struct {
    char decimal;
    char thousands; /* 0: none. A space stands for no-break and thin spaces too. */
} RouxNumberFormat;

/* From the options `decimal` and `thousands`. Either may be NULL: the decimal mark is then a
 * point, unless that is the thousands mark, and there is no thousands mark. */
bool roux_number_format_make(const char *decimal, const char *thousands, RouxNumberFormat *format,
                             RouxError **err);

/* Takes the whole text or fails. Overwrites `plain` with the same digits as number.h's parsers
 * take them: [-]digits[.digits][e[+-]digits]. Thousands marks may be left out, but where they
 * stand they must part groups of three. */
bool roux_number_format_parse(RouxNumberFormat format, const char *text, size_t length,
                              GString *plain);
/* The value is an integer, a double or a decimal, and not NULL. */
void roux_number_format_print(GString *out, RouxNumberFormat format, const RouxValue *value);

/* The bytes of the space that begins the text: a plain, no-break or thin one. 0 if none does. */
size_t roux_space_length(const char *text, size_t length);

#endif
