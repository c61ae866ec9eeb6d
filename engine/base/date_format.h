/* Dates and times in a format like strftime's, in English whatever the locale.
 *
 *   %Y %y  year; 69 to 99 are 1969 to 1999     %H %I %p  hour; of twelve; AM or PM
 *   %m %b %B  month; Jan; January              %M %S %f  minute; second; its fraction
 *   %d %e %j  day; unpadded; of the year       %z  Z, UTC or an offset
 *   %a %A  Mon; Monday                         %F %T %%  %Y-%m-%d; %H:%M:%S; a percent sign
 *
 * %-d and the like print without padding. */
#ifndef ROUX_BASE_DATE_FORMAT_H
#define ROUX_BASE_DATE_FORMAT_H

#include "base/base.h"

/* Fails on a directive that is not listed above. The functions below take a checked format. */
bool roux_date_format_check(const char *format, RouxError **err);
/* What the format spells: a date, a timestamp or, with %z, a timestamptz. */
RouxKind roux_date_format_kind(const char *format);
bool roux_date_format_has_year(const char *format);

/* Takes the whole text or fails. A missing month or day is the first, a missing year 1970. A
 * number needs its padding only where it touches another. After a format that spells only a date,
 * the text may go on with a time and a zone (8:05 PM, 20:05:00.5+01:00), so it is the text that
 * decides the value's kind. */
bool roux_date_format_parse(const char *format, const char *text, size_t length, RouxValue *value);
/* The value is a date or a time, and not NULL. Prints what the format asks for and no more. */
void roux_date_format_print(GString *out, const char *format, const RouxValue *value);

#endif
