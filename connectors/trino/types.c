#include "connectors/trino/types.h"

#include <string.h>

#include "base/calendar.h"
#include "base/text.h"
#include "base/value.h"
#include "base/zone.h"
#include "roux/options.h"

static RouxType type_of(const char *name)
{
    static const struct {
        const char *prefix;
        RouxKind kind;
    } kinds[] = {
        {"boolean", ROUX_BOOLEAN}, {"tinyint", ROUX_INTEGER},     {"smallint", ROUX_INTEGER},
        {"integer", ROUX_INTEGER}, {"bigint", ROUX_INTEGER},      {"real", ROUX_DOUBLE},
        {"double", ROUX_DOUBLE},   {"decimal(", ROUX_DECIMAL},    {"date", ROUX_DATE},
        {"varbinary", ROUX_BLOB},  {"timestamp", ROUX_TIMESTAMP},
    };
    RouxType type = roux_type(ROUX_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(name, kinds[i].prefix))
            type.kind = kinds[i].kind;
    if (type.kind == ROUX_TIMESTAMP && g_str_has_suffix(name, " with time zone"))
        type.kind = ROUX_TIMESTAMPTZ;
    if (type.kind == ROUX_DECIMAL) {
        char *comma = NULL;
        type.precision = (int16_t)g_ascii_strtoll(name + strlen("decimal("), &comma, 10);
        type.scale = (int16_t)g_ascii_strtoll(comma + (*comma == ','), NULL, 10);
    }
    return type;
}

RouxSchema *roux_trino_schema(const json_t *columns)
{
    RouxSchema *schema = roux_schema_new();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        roux_schema_add(schema, roux_options_text(column, "name", ""),
                        type_of(roux_options_text(column, "type", "")));
    }
    return schema;
}

bool roux_trino_is_nested(const char *type_name)
{
    return g_str_has_prefix(type_name, "array(") || g_str_has_prefix(type_name, "map(") ||
           g_str_has_prefix(type_name, "row(");
}

static int64_t offset_at(GTimeZone *zone, int64_t utc_us)
{
    return roux_zone_offset(zone, utc_us / ROUX_US_PER_SECOND) * ROUX_US_PER_SECOND;
}

/* False unless the zone's clocks showed that time exactly once. */
static bool to_utc(const char *zone_name, int64_t *us)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zone_name);
    if (!zone)
        return false;
    int64_t before = offset_at(zone, *us - ROUX_US_PER_DAY);
    int64_t after = offset_at(zone, *us + ROUX_US_PER_DAY);
    bool is_before = offset_at(zone, *us - before) == before;
    bool is_after = offset_at(zone, *us - after) == after;
    *us -= is_before ? before : after;
    return before == after ? is_before : is_before != is_after;
}

/* 2026-01-31 08:00:00.000 UTC, where the zone may also be +01:00 or Europe/Berlin. */
static bool parse_instant(const char *text, size_t length, GString *scratch, RouxValue *value,
                          RouxError **err)
{
    const char *space = memrchr(text, ' ', length);
    RouxValue local = roux_value_text(text, space ? (size_t)(space - text) : 0);
    if (!roux_value_cast(&local, roux_type(ROUX_TIMESTAMPTZ), scratch, value, err) || !space)
        return false;
    g_string_append_len(g_string_truncate(scratch, 0), space + 1, text + length - space - 1);
    if (g_str_equal(scratch->str, "UTC"))
        return true;
    if (to_utc(scratch->str, &value->i64) && roux_date_of(value->i64) >= ROUX_MIN_DAY &&
        roux_date_of(value->i64) <= ROUX_MAX_DAY)
        return true;
    g_autofree char *shown = roux_excerpt(text, length);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" does not name one instant that Roux knows", shown);
    return roux_error_hint(err, "Clocks repeat an hour when they go back. Select the column with "
                                "AT TIME ZONE 'UTC'.");
}

static RouxValue parse_base64(const char *text, size_t length, GString *scratch)
{
    int state = 0;
    guint saved = 0;
    g_string_set_size(scratch, length / 4 * 3 + 3);
    size_t n_bytes = g_base64_decode_step(text, length, (guchar *)scratch->str, &state, &saved);
    return (RouxValue){roux_type(ROUX_BLOB), .text = {scratch->str, n_bytes}};
}

bool roux_trino_parse_value(const char *text, size_t length, RouxType type, GString *scratch,
                            RouxValue *value, RouxError **err)
{
    RouxValue spelt = roux_value_text(text, length);
    switch (type.kind) {
    case ROUX_BLOB:
        *value = parse_base64(text, length, scratch);
        return true;
    case ROUX_TIMESTAMPTZ:
        return parse_instant(text, length, scratch, value, err);
    default:
        return roux_value_cast(&spelt, type, scratch, value, err);
    }
}
