#include "base/date_format.h"

#include <string.h>

#include "base/calendar.h"
#include "base/number_format.h"

enum { SHORT_NAME = 3, FRACTION_DIGITS = 6, FIRST_SHORT_YEAR = 69, DAYS_IN_WEEK = 7, NOON = 12 };

static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                     "June",     "July",     "August", "September", "October",
                                     "November", "December", NULL};
/* From the weekday of day 0. */
static const char *const weekdays[] = {"Thursday", "Friday",  "Saturday",  "Sunday",
                                       "Monday",   "Tuesday", "Wednesday", NULL};
static const char *const halves[] = {"AM", "PM", NULL};

typedef struct {
    const char *at, *end;
    RouxCivilDate date;
    int day_of_year, weekday, half; /* -1 until read */
    int hour, minute, second, us, offset_minutes;
    RouxKind kind;
} Parser;

/* Steps over the directive at `*format` and returns its letter. */
static char take_directive(const char **format, bool *padded)
{
    *padded = (*format)[1] != '-';
    *format += *padded ? 1 : 2;
    char letter = **format;
    *format += letter != '\0';
    return letter;
}

static bool has_directive(const char *format, const char *letters)
{
    bool padded = false;
    while ((format = strchr(format, '%'))) {
        if (strchr(letters, take_directive(&format, &padded)))
            return true;
    }
    return false;
}

bool roux_date_format_check(const char *format, RouxError **err)
{
    bool padded = false;
    bool known = strchr(format, '%') != NULL;
    for (const char *at = format; known && (at = strchr(at, '%'));) {
        char letter = take_directive(&at, &padded);
        known = letter && strchr("YymbBdejaAHIpMSfzFT%", letter);
    }
    if (known)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a date format", format);
    return roux_error_hint(err, "Write it like \"%%d/%%m/%%Y %%H:%%M\", with %%Y %%y %%m %%b %%B "
                                "%%d %%e %%j %%a %%A %%H %%I %%p %%M %%S %%f %%z %%F or %%T.");
}

RouxKind roux_date_format_kind(const char *format)
{
    if (has_directive(format, "z"))
        return ROUX_TIMESTAMPTZ;
    return has_directive(format, "HIpMSfT") ? ROUX_TIMESTAMP : ROUX_DATE;
}

bool roux_date_format_has_year(const char *format)
{
    return has_directive(format, "YyF");
}

static bool take_char(Parser *parser, char wanted)
{
    bool found = parser->at < parser->end && *parser->at == wanted;
    parser->at += found;
    return found;
}

static bool take_spaces(Parser *parser)
{
    const char *start = parser->at;
    size_t length = 0;
    while ((length = roux_space_length(parser->at, (size_t)(parser->end - parser->at))))
        parser->at += length;
    return parser->at > start;
}

static bool take_word(Parser *parser, const char *word, size_t length)
{
    if ((size_t)(parser->end - parser->at) < length ||
        g_ascii_strncasecmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static bool take_number(Parser *parser, int min_digits, int max_digits, int *number)
{
    int n_digits = 0;
    *number = 0;
    for (; n_digits < max_digits && parser->at < parser->end && g_ascii_isdigit(*parser->at);
         n_digits++)
        *number = *number * 10 + (*parser->at++ - '0');
    return n_digits >= min_digits;
}

/* A name in full, or its first three letters. */
static bool take_name(Parser *parser, const char *const *names, int *index)
{
    for (int i = 0; names[i]; i++) {
        size_t length = strlen(names[i]);
        if (take_word(parser, names[i], length) ||
            take_word(parser, names[i], MIN(length, SHORT_NAME))) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool take_month_name(Parser *parser)
{
    if (!take_name(parser, months, &parser->date.month))
        return false;
    if (++parser->date.month == G_DATE_SEPTEMBER && parser->end - parser->at > 1 &&
        !g_ascii_isalnum(parser->at[1]))
        take_word(parser, "t", 1); /* Sept */
    return true;
}

/* Digits past the microsecond would be lost, so they must be zeros. */
static bool take_fraction(Parser *parser)
{
    const char *start = parser->at;
    if (!take_number(parser, 1, FRACTION_DIGITS, &parser->us))
        return false;
    for (ptrdiff_t n_digits = parser->at - start; n_digits < FRACTION_DIGITS; n_digits++)
        parser->us *= 10;
    while (take_char(parser, '0'))
        continue;
    return true;
}

static bool take_zone(Parser *parser)
{
    parser->kind = ROUX_TIMESTAMPTZ;
    if (take_word(parser, "Z", 1) || take_word(parser, "UTC", 3) || take_word(parser, "GMT", 3))
        return true;
    bool west = take_char(parser, '-');
    int hours = 0;
    int minutes = 0;
    if (!(west || take_char(parser, '+')) || !take_number(parser, 2, 2, &hours))
        return false;
    bool has_minutes =
        take_char(parser, ':') || (parser->at < parser->end && g_ascii_isdigit(*parser->at));
    if (has_minutes && !take_number(parser, 2, 2, &minutes))
        return false;
    parser->offset_minutes = (west ? -1 : 1) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

static bool take_short_year(Parser *parser)
{
    if (!take_number(parser, 2, 2, &parser->date.year))
        return false;
    parser->date.year += parser->date.year < FIRST_SHORT_YEAR ? 2000 : 1900;
    return true;
}

/* `rest` is the format after this directive. */
static bool take_seconds(Parser *parser, int min_digits, const char *rest)
{
    if (!take_number(parser, min_digits, 2, &parser->second))
        return false;
    return rest[0] == '.' || !take_char(parser, '.') || take_fraction(parser);
}

static bool take_field(Parser *parser, char letter, int min_digits, const char *rest)
{
    if (parser->kind == ROUX_DATE && strchr("HIpMSfT", letter))
        parser->kind = ROUX_TIMESTAMP;
    switch (letter) {
    case 'Y':
        return take_number(parser, 4, 4, &parser->date.year);
    case 'y':
        return take_short_year(parser);
    case 'm':
        return take_number(parser, min_digits, 2, &parser->date.month);
    case 'b':
    case 'B':
        return take_month_name(parser);
    case 'd':
    case 'e':
        return take_number(parser, min_digits, 2, &parser->date.day);
    case 'j':
        return take_number(parser, min_digits > 1 ? 3 : 1, 3, &parser->day_of_year);
    case 'a':
    case 'A':
        return take_name(parser, weekdays, &parser->weekday);
    case 'H':
    case 'I':
        return take_number(parser, min_digits, 2, &parser->hour);
    case 'p':
        return take_name(parser, halves, &parser->half);
    case 'M':
        return take_number(parser, 2, 2, &parser->minute);
    case 'S':
        return take_seconds(parser, 2, rest);
    case 'f':
        return take_fraction(parser);
    case 'z':
        return take_zone(parser);
    case 'F':
        return take_number(parser, 4, 4, &parser->date.year) && take_char(parser, '-') &&
               take_number(parser, 2, 2, &parser->date.month) && take_char(parser, '-') &&
               take_number(parser, 2, 2, &parser->date.day);
    case 'T':
        return take_number(parser, min_digits, 2, &parser->hour) && take_char(parser, ':') &&
               take_number(parser, 2, 2, &parser->minute) && take_char(parser, ':') &&
               take_seconds(parser, 2, rest);
    default:
        return take_char(parser, letter);
    }
}

static bool is_number_directive(const char *format)
{
    bool padded = false;
    return *format == '%' && strchr("YymdejHIMSfFT", take_directive(&format, &padded));
}

static bool take_format(Parser *parser, const char *format)
{
    bool after_number = false;
    while (*format) {
        bool is_number = is_number_directive(format);
        bool taken = false;
        if (*format == '%') {
            bool padded = false;
            char letter = take_directive(&format, &padded);
            bool touches = after_number || is_number_directive(format);
            taken = take_field(parser, letter, touches ? 2 : 1, format);
        } else if (*format == ' ') {
            format += strspn(format, " ");
            taken = take_spaces(parser);
        } else {
            taken = take_char(parser, *format++);
        }
        if (!taken)
            return false;
        after_number = is_number;
    }
    return true;
}

static bool take_time_of_day(Parser *parser)
{
    take_char(parser, ',');
    if (!(take_char(parser, 'T') || take_spaces(parser)) || !take_format(parser, "%H:%M"))
        return false;
    if (take_char(parser, ':') && !take_seconds(parser, 2, ""))
        return false;
    take_spaces(parser);
    if (take_name(parser, halves, &parser->half))
        take_spaces(parser);
    return parser->at == parser->end || take_zone(parser);
}

static int weekday_of(int64_t days)
{
    return (int)((days % DAYS_IN_WEEK + DAYS_IN_WEEK) % DAYS_IN_WEEK);
}

static bool find_day(const Parser *parser, int64_t *days)
{
    if (parser->day_of_year < 0) {
        if (!roux_date_from_civil(parser->date, days))
            return false;
    } else {
        if (!roux_date_from_civil((RouxCivilDate){parser->date.year, 1, 1}, days))
            return false;
        *days += parser->day_of_year - 1;
        if (roux_date_to_civil(*days).year != parser->date.year)
            return false;
    }
    return parser->weekday < 0 || parser->weekday == weekday_of(*days);
}

static bool find_instant(const Parser *parser, int64_t days, int64_t *us)
{
    int64_t hour = parser->hour;
    if (parser->half >= 0) {
        if (hour < 1 || hour > NOON)
            return false;
        hour = hour % NOON + (parser->half ? NOON : 0);
    }
    if (hour >= 24 || parser->minute >= 60 || parser->second >= 60)
        return false;
    int64_t seconds = (hour * 60 + parser->minute - parser->offset_minutes) * 60 + parser->second;
    *us = days * ROUX_US_PER_DAY + seconds * ROUX_US_PER_SECOND + parser->us;
    return roux_date_of(*us) >= ROUX_MIN_DAY && roux_date_of(*us) <= ROUX_MAX_DAY;
}

bool roux_date_format_parse(const char *format, const char *text, size_t length, RouxValue *value)
{
    Parser parser = {.at = text,
                     .end = text + length,
                     .date = {1970, 1, 1},
                     .day_of_year = -1,
                     .weekday = -1,
                     .half = -1,
                     .kind = ROUX_DATE};
    if (!take_format(&parser, format))
        return false;
    if (parser.at < parser.end && (parser.kind != ROUX_DATE || !take_time_of_day(&parser)))
        return false;
    int64_t days = 0;
    if (parser.at < parser.end || !find_day(&parser, &days))
        return false;
    *value = (RouxValue){.type = roux_type(parser.kind), .i64 = days};
    return parser.kind == ROUX_DATE || find_instant(&parser, days, &value->i64);
}

static void print_number(GString *out, int number, int width, bool padded)
{
    char digits[16];
    g_snprintf(digits, sizeof digits, "%0*d", padded ? width : 1, number);
    g_string_append(out, digits);
}

static void print_name(GString *out, const char *name, bool in_full)
{
    g_string_append_len(out, name, in_full ? -1 : SHORT_NAME);
}

/* These two return false for a letter that is not theirs. */
static bool print_date_field(GString *out, char letter, bool padded, int64_t days)
{
    RouxCivilDate date = roux_date_to_civil(days);
    int64_t new_year = 0;
    if (letter == 'Y')
        print_number(out, date.year, 4, padded);
    else if (letter == 'y')
        print_number(out, date.year % 100, 2, padded);
    else if (letter == 'm')
        print_number(out, date.month, 2, padded);
    else if (letter == 'b' || letter == 'B')
        print_name(out, months[date.month - 1], letter == 'B');
    else if (letter == 'd' || letter == 'e')
        print_number(out, date.day, 2, padded && letter == 'd');
    else if (letter == 'j' && roux_date_from_civil((RouxCivilDate){date.year, 1, 1}, &new_year))
        print_number(out, (int)(days - new_year) + 1, 3, padded);
    else if (letter == 'a' || letter == 'A')
        print_name(out, weekdays[weekday_of(days)], letter == 'A');
    else if (letter == 'F')
        roux_date_print(out, days);
    else
        return false;
    return true;
}

static bool print_time_field(GString *out, char letter, bool padded, int64_t us_of_day)
{
    int seconds = (int)(us_of_day / ROUX_US_PER_SECOND);
    int hour = seconds / 3600;
    if (letter == 'H')
        print_number(out, hour, 2, padded);
    else if (letter == 'I')
        print_number(out, (hour + NOON - 1) % NOON + 1, 2, padded);
    else if (letter == 'p')
        g_string_append(out, halves[hour >= NOON]);
    else if (letter == 'M')
        print_number(out, seconds / 60 % 60, 2, padded);
    else if (letter == 'S')
        print_number(out, seconds % 60, 2, padded);
    else if (letter == 'f')
        print_number(out, (int)(us_of_day % ROUX_US_PER_SECOND), FRACTION_DIGITS, true);
    else if (letter == 'T')
        g_string_append_printf(out, "%02d:%02d:%02d", hour, seconds / 60 % 60, seconds % 60);
    else if (letter == 'z')
        g_string_append(out, "+0000");
    else
        return false;
    return true;
}

void roux_date_format_print(GString *out, const char *format, const RouxValue *value)
{
    bool is_date = value->type.kind == ROUX_DATE;
    int64_t days = is_date ? value->i64 : roux_date_of(value->i64);
    int64_t us_of_day = is_date ? 0 : value->i64 - days * ROUX_US_PER_DAY;
    while (*format) {
        if (*format != '%') {
            g_string_append_c(out, *format++);
            continue;
        }
        bool padded = false;
        char letter = take_directive(&format, &padded);
        if (!print_date_field(out, letter, padded, days) &&
            !print_time_field(out, letter, padded, us_of_day))
            g_string_append_c(out, letter);
    }
}
