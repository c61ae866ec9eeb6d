/* roux.date: calendar arithmetic on ISO text. A time with a zone is handled in UTC. */
#include "script/modules.h"

#include <string.h>

#include "base/calendar.h"
#include "base/value.h"
#include "script/binding.h"
#include "script/value.h"

typedef enum { YEAR, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND } Unit;

static const int64_t unit_us[] = {
    [WEEK] = 7 * ROUX_US_PER_DAY,  [DAY] = ROUX_US_PER_DAY,       [HOUR] = ROUX_US_PER_HOUR,
    [MINUTE] = ROUX_US_PER_MINUTE, [SECOND] = ROUX_US_PER_SECOND,
};

typedef struct {
    RouxKind kind;
    int64_t day, us_of_day;
} Moment;

static Moment moment_at(RouxKind kind, int64_t us)
{
    int64_t day = roux_date_of(us);
    return (Moment){kind, day, us - day * ROUX_US_PER_DAY};
}

static int64_t instant_of(Moment moment)
{
    return moment.day * ROUX_US_PER_DAY + moment.us_of_day;
}

static Moment check_moment(lua_State *L, int index)
{
    const char *text = roux_lua_check_text(L, index);
    RouxValue time;
    if (!roux_time_parse(text, strlen(text), &time))
        roux_lua_fail(L, "Write 2026-01-31, or 2026-01-31 08:00:00.",
                      "\"%.60s\" is not a date or a time", text);
    RouxKind kind = time.type.kind;
    return kind == ROUX_DATE ? (Moment){kind, time.i64, 0} : moment_at(kind, time.i64);
}

/* A plural will do too. */
static Unit check_unit(lua_State *L, int index)
{
    static const char *const names[] = {"year", "month",  "week",   "day",
                                        "hour", "minute", "second", NULL};
    const char *name = luaL_optstring(L, index, "day");
    if (g_str_has_suffix(name, "s"))
        name = lua_pushlstring(L, name, strlen(name) - 1);
    return (Unit)roux_lua_choose(L, "unit of time", name, names);
}

static int push_moment(lua_State *L, Moment moment)
{
    RouxValue value =
        roux_value_i64(moment.kind, moment.kind == ROUX_DATE ? moment.day : instant_of(moment));
    roux_lua_push_value(L, &value, false);
    return 1;
}

static int64_t month_number(Moment moment)
{
    RouxCivilDate date = roux_date_to_civil(moment.day);
    return (int64_t)date.year * 12 + date.month - 1;
}

/* A day that the month lacks becomes its last. False past the calendar's ends. */
static bool add_months(Moment *moment, int64_t n)
{
    int64_t month = month_number(*moment) + n;
    RouxCivilDate date = {(int)(month / 12), (int)(month % 12) + 1,
                          roux_date_to_civil(moment->day).day};
    while (date.day > 0 && !roux_date_from_civil(date, &moment->day))
        date.day--;
    return date.day > 0;
}

static bool add_units(Moment *moment, int64_t n, Unit unit)
{
    int64_t span_us = (int64_t)(ROUX_MAX_DAY - ROUX_MIN_DAY + 1) * ROUX_US_PER_DAY;
    int64_t most = span_us / unit_us[MAX(unit, WEEK)];
    if (n > most || n < -most)
        return false;
    if (unit <= MONTH)
        return add_months(moment, unit == YEAR ? 12 * n : n);
    RouxKind kind = moment->kind == ROUX_DATE && unit > DAY ? ROUX_TIMESTAMP : moment->kind;
    *moment = moment_at(kind, instant_of(*moment) + n * unit_us[unit]);
    return moment->day >= ROUX_MIN_DAY && moment->day <= ROUX_MAX_DAY;
}

static int date_add(lua_State *L)
{
    Moment moment = check_moment(L, 1);
    lua_Integer n = luaL_checkinteger(L, 2);
    if (!add_units(&moment, n, check_unit(L, 3)))
        return roux_lua_fail(L, NULL, "the result is outside the years 1 to 9999");
    return push_moment(L, moment);
}

/* The whole units that can be added to the first without passing the second. */
static int date_diff(lua_State *L)
{
    Moment from = check_moment(L, 1);
    Moment to = check_moment(L, 2);
    Unit unit = check_unit(L, 3);
    if (unit > MONTH) {
        lua_pushinteger(L, (instant_of(to) - instant_of(from)) / unit_us[unit]);
        return 1;
    }
    int64_t months = month_number(to) - month_number(from);
    add_months(&from, months);
    if (months > 0 && instant_of(from) > instant_of(to))
        months--;
    else if (months < 0 && instant_of(from) < instant_of(to))
        months++;
    lua_pushinteger(L, unit == YEAR ? months / 12 : months);
    return 1;
}

/* From 0 for Monday, which the calendar's first day was. */
static int64_t weekday_of(Moment moment)
{
    return (moment.day - ROUX_MIN_DAY) % 7;
}

static int date_start_of(lua_State *L)
{
    Moment moment = check_moment(L, 1);
    Unit unit = check_unit(L, 2);
    RouxCivilDate date = roux_date_to_civil(moment.day);
    moment.us_of_day -= moment.us_of_day % unit_us[MAX(unit, DAY)];
    if (unit == WEEK)
        moment.day -= weekday_of(moment);
    else if (unit <= MONTH)
        roux_date_from_civil((RouxCivilDate){date.year, unit == YEAR ? 1 : date.month, 1},
                             &moment.day);
    return push_moment(L, moment);
}

static int date_parts(lua_State *L)
{
    Moment moment = check_moment(L, 1);
    RouxCivilDate date = roux_date_to_civil(moment.day);
    const struct {
        const char *name;
        int64_t value;
    } parts[] = {
        {"year", date.year},
        {"month", date.month},
        {"day", date.day},
        {"weekday", weekday_of(moment) + 1},
        {"hour", moment.us_of_day / unit_us[HOUR]},
        {"minute", moment.us_of_day / unit_us[MINUTE] % 60},
        {"second", moment.us_of_day / unit_us[SECOND] % 60},
    };
    lua_createtable(L, 0, G_N_ELEMENTS(parts));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        lua_pushinteger(L, parts[i].value);
        lua_setfield(L, -2, parts[i].name);
    }
    return 1;
}

static bool print_moment(GString *out, Moment moment, const char *format)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, instant_of(moment));
    g_autofree char *text =
        g_utf8_validate(format, -1, NULL) ? g_date_time_format(time, format) : NULL;
    g_string_append(out, text ? text : "");
    return text != NULL;
}

static int date_format(lua_State *L)
{
    Moment moment = check_moment(L, 1);
    const char *format = roux_lua_check_text(L, 2);
    GString *text = roux_lua_scratch(L);
    if (!print_moment(text, moment, format))
        return roux_lua_fail(L, "Use %Y, %m, %d, %H, %M and %S, as strftime does.",
                             "\"%s\" is not a date format", format);
    lua_pushlstring(L, text->str, text->len);
    return 1;
}

void roux_lua_push_date_module(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"add", date_add},     {"diff", date_diff},     {"start_of", date_start_of},
        {"parts", date_parts}, {"format", date_format}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    roux_lua_guard_module(L);
}
