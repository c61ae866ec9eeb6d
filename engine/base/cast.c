/* roux_value_cast: the one definition of which conversions keep a value. */
#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/type.h"
#include "base/value.h"

static const RouxType integer_as_decimal = {ROUX_DECIMAL, 19, 0};

static bool text_is(const RouxValue *value, const char *word)
{
    return value->text.length == strlen(word) &&
           g_ascii_strncasecmp(value->text.bytes, word, value->text.length) == 0;
}

static bool to_integer(const RouxValue *value, GString *scratch, int64_t *result)
{
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
    case ROUX_INTEGER:
        *result = value->i64;
        return true;
    case ROUX_DOUBLE:
        if (value->f64 != trunc(value->f64) || value->f64 < -0x1p63 || value->f64 >= 0x1p63)
            return false;
        *result = (int64_t)value->f64;
        return true;
    case ROUX_DECIMAL:
    case ROUX_TEXT:
        return roux_integer_parse(value->text.bytes, value->text.length, result) ||
               (roux_decimal_print(scratch, value->text.bytes, value->text.length,
                                   integer_as_decimal, false) &&
                roux_integer_parse(scratch->str, scratch->len, result));
    default:
        return false;
    }
}

static bool to_boolean(const RouxValue *value, GString *scratch, int64_t *result)
{
    if (value->type.kind == ROUX_TEXT && (text_is(value, "true") || text_is(value, "false"))) {
        *result = text_is(value, "true");
        return true;
    }
    return to_integer(value, scratch, result) && (*result == 0 || *result == 1);
}

static bool to_double(const RouxValue *value, double *result)
{
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
    case ROUX_INTEGER:
        *result = (double)value->i64;
        return *result < 0x1p63 && (int64_t)*result == value->i64;
    case ROUX_DECIMAL:
    case ROUX_TEXT:
        return roux_double_parse(value->text.bytes, value->text.length, result);
    default:
        return false;
    }
}

static bool to_decimal(const RouxValue *value, RouxType type, GString *scratch)
{
    RouxKind from = value->type.kind;
    if (from == ROUX_DECIMAL || from == ROUX_TEXT)
        return roux_decimal_print(scratch, value->text.bytes, value->text.length, type, true);
    if (from == ROUX_DOUBLE)
        roux_double_print(scratch, value->f64);
    else if (from == ROUX_INTEGER || from == ROUX_BOOLEAN)
        roux_integer_print(scratch, value->i64);
    char numeral[G_ASCII_DTOSTR_BUF_SIZE];
    size_t length = g_strlcpy(numeral, scratch->str, sizeof numeral);
    return roux_decimal_print(g_string_truncate(scratch, 0), numeral, length, type, true);
}

/* A time without a zone is taken to be in UTC. */
static bool to_time(const RouxValue *value, RouxKind kind, int64_t *result)
{
    RouxValue time = *value;
    if (value->type.kind == ROUX_TEXT &&
        !roux_time_parse(value->text.bytes, value->text.length, &time))
        return false;
    if (!roux_kind_is_time(time.type.kind))
        return false;
    int64_t us = time.type.kind == ROUX_DATE ? time.i64 * ROUX_US_PER_DAY : time.i64;
    *result = kind == ROUX_DATE ? roux_date_of(us) : us;
    return kind != ROUX_DATE || us % ROUX_US_PER_DAY == 0;
}

static bool to_blob(const RouxValue *value, GString *scratch)
{
    if (value->type.kind != ROUX_TEXT)
        return false;
    const char *text = value->text.bytes;
    size_t length = value->text.length;
    if (length < 2 || length % 2 || text[0] != '\\' || text[1] != 'x')
        return false;
    for (size_t i = 2; i < length; i += 2) {
        int high = g_ascii_xdigit_value(text[i]), low = g_ascii_xdigit_value(text[i + 1]);
        if (high < 0 || low < 0)
            return false;
        g_string_append_c(scratch, (char)(high << 4 | low));
    }
    return true;
}

static bool convert(const RouxValue *value, GString *scratch, RouxValue *result)
{
    switch (result->type.kind) {
    case ROUX_BOOLEAN:
        return to_boolean(value, scratch, &result->i64);
    case ROUX_INTEGER:
        return to_integer(value, scratch, &result->i64);
    case ROUX_DOUBLE:
        return to_double(value, &result->f64);
    case ROUX_DECIMAL:
        return to_decimal(value, result->type, scratch);
    case ROUX_TEXT:
        roux_value_print(scratch, value);
        return true;
    case ROUX_BLOB:
        return to_blob(value, scratch);
    default:
        return to_time(value, result->type.kind, &result->i64);
    }
}

bool roux_value_cast(const RouxValue *value, RouxType type, GString *scratch, RouxValue *result,
                     RouxError **err)
{
    if (value->is_null || roux_type_equal(value->type, type)) {
        *result = *value;
        result->type = type;
        return true;
    }
    RouxValue converted = {.type = type};
    if (convert(value, g_string_truncate(scratch, 0), &converted)) {
        if (roux_kind_has_bytes(type.kind)) {
            converted.text.bytes = scratch->str;
            converted.text.length = scratch->len;
        }
        *result = converted;
        return true;
    }
    if (!err)
        return false;
    g_autofree char *shown = roux_value_excerpt(value);
    return roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" does not fit the type %s", shown,
                          roux_type_name(type).text);
}

bool roux_value_cast_into(RouxValue *value, RouxType type, GStringChunk *store, RouxError **err)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    if (!roux_value_cast(value, type, scratch, value, err))
        return false;
    if (!value->is_null && roux_kind_has_bytes(type.kind))
        value->text.bytes =
            g_string_chunk_insert_len(store, value->text.bytes, (gssize)value->text.length);
    return true;
}
