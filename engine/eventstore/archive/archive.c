#include "eventstore/archive/archive.h"

#include <math.h>

#include "base/value.h"
#include "sql/quote.h"

const RouxHeldForm roux_held_forms[ROUX_N_HELD] = {
    [ROUX_HELD_INTEGER] = {"integer", ROUX_INTEGER}, [ROUX_HELD_DOUBLE] = {"double", ROUX_DOUBLE},
    [ROUX_HELD_BOOLEAN] = {"boolean", ROUX_BOOLEAN}, [ROUX_HELD_TEXT] = {"text", ROUX_TEXT},
    [ROUX_HELD_LIST] = {"list", ROUX_TEXT},          [ROUX_HELD_BYTES] = {"bytes", ROUX_BLOB},
    [ROUX_HELD_TIME] = {"time", ROUX_TIMESTAMPTZ},
};

const json_t *roux_archive_of(const RouxEventTable *table)
{
    const json_t *archive = json_object_get(table->state, ROUX_ARCHIVE_STATE);
    return json_is_object(archive) && !roux_options_boolean(archive, "is_detached", false) ? archive
                                                                                           : NULL;
}

const char *roux_archive_text(const json_t *archive, const char *member)
{
    return roux_options_text(archive, member, "");
}

const char *roux_archive_column(const json_t *archive, const char *field, RouxHeld held)
{
    const json_t *forms = json_object_get(json_object_get(archive, "columns"), field);
    return json_string_value(json_object_get(forms, roux_held_forms[held].name));
}

void roux_archive_abandoned(GString *sql, const RouxDialect *dialect, const json_t *archive)
{
    size_t i;
    const json_t *range;
    g_string_append(sql, "(1 = 0");
    json_array_foreach (json_object_get(archive, "abandoned"), i, range) {
        roux_sql_append(sql, dialect, " OR %I", roux_archive_text(archive, "move_column"));
        g_string_append_printf(sql, " BETWEEN %lld AND %lld",
                               json_integer_value(json_array_get(range, 0)),
                               json_integer_value(json_array_get(range, 1)));
    }
    g_string_append_c(sql, ')');
}

RouxHeld roux_held_for(RouxDatum datum)
{
    switch (datum.kind) {
    case ROUX_DATUM_INTEGER:
        return ROUX_HELD_INTEGER;
    case ROUX_DATUM_DOUBLE:
        return ROUX_HELD_DOUBLE;
    case ROUX_DATUM_BOOLEAN:
        return ROUX_HELD_BOOLEAN;
    case ROUX_DATUM_LIST:
        return ROUX_HELD_LIST;
    case ROUX_DATUM_TIME:
        return ROUX_HELD_TIME;
    case ROUX_DATUM_TEXT:
        return datum.length && memchr(datum.bytes, 0, datum.length) ? ROUX_HELD_BYTES
                                                                    : ROUX_HELD_TEXT;
    default:
        return (RouxHeld)ROUX_N_HELD;
    }
}

RouxValue roux_held_value(RouxDatum datum, GString *scratch)
{
    RouxKind kind = roux_held_forms[roux_held_for(datum)].kind;
    if (datum.kind == ROUX_DATUM_LIST) {
        roux_datum_print(g_string_truncate(scratch, 0), datum);
        return roux_value_text(scratch->str, scratch->len);
    }
    if (datum.kind == ROUX_DATUM_TEXT)
        return (RouxValue){roux_type(kind), .text = {datum.bytes, datum.length}};
    return kind == ROUX_DOUBLE ? roux_value_double(datum.f64) : roux_value_i64(kind, datum.i64);
}

static bool read_list(RouxValue text, GString *items, RouxDatum *datum, RouxError **err)
{
    g_autoptr(json_t) list = json_loadb(text.text.bytes, text.text.length, JSON_ALLOW_NUL, NULL);
    *datum = roux_datum_of_json_list(list, items);
    return datum->kind ||
           roux_error_set(err, ROUX_ERROR_DATA, "a list is not a JSON array of texts");
}

bool roux_held_datum(RouxValue value, RouxHeld held, GString *scratch, RouxDatum *datum,
                     RouxError **err)
{
    RouxKind kind = roux_held_forms[held].kind;
    *datum = (RouxDatum){0};
    if (value.is_null)
        return true;
    /* SQLite gives a boolean as an integer; anything else means that the column was altered. */
    if (value.type.kind != kind && (kind != ROUX_BOOLEAN || value.type.kind != ROUX_INTEGER))
        return roux_error_set(err, ROUX_ERROR_DATA, "a column of form %s has another type now",
                              roux_held_forms[held].name);
    if (held == ROUX_HELD_LIST)
        return read_list(value, scratch, datum, err);
    if (roux_kind_has_bytes(kind))
        *datum = roux_datum_bytes(ROUX_DATUM_TEXT, value.text.bytes, value.text.length);
    else if (kind == ROUX_BOOLEAN)
        *datum = roux_datum_i64(ROUX_DATUM_BOOLEAN, value.i64 != 0);
    else if (kind == ROUX_INTEGER)
        *datum = roux_datum_i64(ROUX_DATUM_INTEGER, value.i64);
    else if (kind == ROUX_TIMESTAMPTZ)
        *datum = roux_datum_i64(ROUX_DATUM_TIME, value.i64);
    else if (!isnan(value.f64))
        *datum = roux_datum_f64(value.f64);
    return true;
}
