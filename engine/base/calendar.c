#include "base/calendar.h"

/* Days are counted in 400-year eras from 0000-03-01, which puts the leap day last in its year. */
enum { DAYS_PER_ERA = 146097, DAYS_BEFORE_1970 = 719468 };

bool roux_date_from_civil(RouxCivilDate date, int64_t *days)
{
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1)
        return false;
    bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    if (date.day > month_days[date.month - 1] + (leap && date.month == 2))
        return false;
    int year = date.year - (date.month <= 2);
    int day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    *days = year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - DAYS_BEFORE_1970;
    return true;
}

RouxCivilDate roux_date_to_civil(int64_t days)
{
    int count = (int)days + DAYS_BEFORE_1970;
    int era = count / DAYS_PER_ERA, day = count % DAYS_PER_ERA;
    int year = (day - day / 1460 + day / 36524 - day / (DAYS_PER_ERA - 1)) / 365;
    int day_of_year = day - (365 * year + year / 4 - year / 100);
    int since_march = (5 * day_of_year + 2) / 153;
    int month = (since_march + 2) % 12 + 1;
    return (RouxCivilDate){era * 400 + year + (month <= 2), month,
                           day_of_year - (153 * since_march + 2) / 5 + 1};
}

int64_t roux_date_of(int64_t us)
{
    return roux_floor_divide(us, ROUX_US_PER_DAY);
}

typedef struct {
    const char *at, *end;
} Cursor;

static bool take_char(Cursor *cursor, char c)
{
    bool found = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += found;
    return found;
}

static bool take_digits(Cursor *cursor, int n, int *number)
{
    if (cursor->end - cursor->at < n)
        return false;
    *number = 0;
    for (int i = 0; i < n; i++) {
        if (cursor->at[i] < '0' || cursor->at[i] > '9')
            return false;
        *number = *number * 10 + (cursor->at[i] - '0');
    }
    cursor->at += n;
    return true;
}

static bool take_fraction(Cursor *cursor, int64_t *us)
{
    const char *start = cursor->at;
    int64_t unit = ROUX_US_PER_SECOND;
    for (int digit; take_digits(cursor, 1, &digit);) {
        unit /= 10;
        if (unit == 0 && digit != 0)
            return false;
        *us += digit * unit;
    }
    return cursor->at > start;
}

static bool take_time_of_day(Cursor *cursor, int64_t *us)
{
    int hour, minute, second = 0;
    if (!take_digits(cursor, 2, &hour) || !take_char(cursor, ':') ||
        !take_digits(cursor, 2, &minute))
        return false;
    *us = 0;
    if (take_char(cursor, ':') && (!take_digits(cursor, 2, &second) ||
                                   (take_char(cursor, '.') && !take_fraction(cursor, us))))
        return false;
    *us += (hour * 3600 + minute * 60 + second) * ROUX_US_PER_SECOND;
    return hour < 24 && minute < 60 && second < 60;
}

static bool take_offset(Cursor *cursor, int64_t *us)
{
    *us = 0;
    if (take_char(cursor, 'Z'))
        return true;
    bool west = take_char(cursor, '-');
    int hours, minutes = 0;
    if (!(west || take_char(cursor, '+')) || !take_digits(cursor, 2, &hours))
        return false;
    if ((take_char(cursor, ':') || cursor->at < cursor->end) && !take_digits(cursor, 2, &minutes))
        return false;
    *us = (hours * 3600 + minutes * 60) * (west ? -ROUX_US_PER_SECOND : ROUX_US_PER_SECOND);
    return hours < 24 && minutes < 60;
}

bool roux_time_parse(const char *text, size_t length, RouxValue *value)
{
    Cursor cursor = {text, text + length};
    RouxCivilDate date;
    int64_t days, time_us, offset_us = 0;
    if (!take_digits(&cursor, 4, &date.year) || !take_char(&cursor, '-') ||
        !take_digits(&cursor, 2, &date.month) || !take_char(&cursor, '-') ||
        !take_digits(&cursor, 2, &date.day) || !roux_date_from_civil(date, &days))
        return false;
    if (cursor.at == cursor.end) {
        *value = (RouxValue){.type = roux_type(ROUX_DATE), .i64 = days};
        return true;
    }
    if (!(take_char(&cursor, ' ') || take_char(&cursor, 'T')) ||
        !take_time_of_day(&cursor, &time_us))
        return false;
    bool zoned = cursor.at < cursor.end;
    if (zoned && (!take_offset(&cursor, &offset_us) || cursor.at < cursor.end))
        return false;
    int64_t us = days * ROUX_US_PER_DAY + time_us - offset_us;
    *value = (RouxValue){.type = roux_type(zoned ? ROUX_TIMESTAMPTZ : ROUX_TIMESTAMP), .i64 = us};
    return roux_date_of(us) >= ROUX_MIN_DAY && roux_date_of(us) <= ROUX_MAX_DAY;
}

static void put_digits(char *at, int n, int64_t number)
{
    while (n-- > 0) {
        at[n] = (char)('0' + number % 10);
        number /= 10;
    }
}

void roux_date_print(GString *out, int64_t days)
{
    RouxCivilDate date = roux_date_to_civil(days);
    char text[] = "YYYY-MM-DD";
    put_digits(text, 4, date.year);
    put_digits(text + 5, 2, date.month);
    put_digits(text + 8, 2, date.day);
    g_string_append_len(out, text, sizeof text - 1);
}

void roux_timestamp_print(GString *out, int64_t us, char separator)
{
    int64_t days = roux_date_of(us), time_us = us - days * ROUX_US_PER_DAY;
    int64_t seconds = time_us / ROUX_US_PER_SECOND, fraction = time_us % ROUX_US_PER_SECOND;
    char text[] = " HH:MM:SS.ffffff";
    text[0] = separator;
    put_digits(text + 1, 2, seconds / 3600);
    put_digits(text + 4, 2, seconds / 60 % 60);
    put_digits(text + 7, 2, seconds % 60);
    put_digits(text + 10, 6, fraction);
    roux_date_print(out, days);
    g_string_append_len(out, text, fraction ? 16 : 9);
}

json_t *roux_instant_to_json(int64_t us)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_timestamp_print(text, us, 'T');
    return json_sprintf("%.19sZ", text->str);
}
