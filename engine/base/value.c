#include "base/value.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "base/type.h"

static bool is_plain_decimal(const RouxValue *value)
{
    RouxType type = value->type;
    g_autoptr(GString) plain = g_string_new(NULL);
    return type.scale >= 0 && type.scale <= type.precision &&
           type.precision <= ROUX_MAX_DECIMAL_DIGITS &&
           roux_decimal_print(plain, value->text.bytes, value->text.length, type, false) &&
           plain->len == value->text.length && !memcmp(plain->str, value->text.bytes, plain->len);
}

static bool is_utf8(const char *bytes, size_t length)
{
    const char *end = bytes + length;
    while (!g_utf8_validate_len(bytes, (size_t)(end - bytes), &bytes))
        if (*bytes++ != '\0') /* which GLib rejects, though text may hold it */
            return false;
    return true;
}

static bool is_in_calendar(int64_t days)
{
    return days >= ROUX_MIN_DAY && days <= ROUX_MAX_DAY;
}

/* NULL if the value keeps the rule of its kind. */
static const char *broken_rule(const RouxValue *value)
{
    static const char years[] = "within the years 1 to 9999";
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
        return value->i64 == 0 || value->i64 == 1 ? NULL : "0 or 1";
    case ROUX_DECIMAL:
        return is_plain_decimal(value) ? NULL : "plain digits of that precision and scale";
    case ROUX_TEXT:
        return !value->text.length || is_utf8(value->text.bytes, value->text.length) ? NULL
                                                                                     : "UTF-8";
    case ROUX_DATE:
        return is_in_calendar(value->i64) ? NULL : years;
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return is_in_calendar(roux_date_of(value->i64)) ? NULL : years;
    default:
        return NULL;
    }
}

bool roux_value_check(const RouxValue *value, RouxError **err)
{
    if ((unsigned)value->type.kind >= ROUX_N_KINDS)
        return roux_error_set(err, ROUX_ERROR_DATA, "%d is not a RouxKind", value->type.kind);
    const char *rule = value->is_null ? NULL : broken_rule(value);
    return !rule || roux_error_set(err, ROUX_ERROR_DATA, "a value of type %s must be %s",
                                   roux_type_name(value->type).text, rule);
}

bool roux_value_from_json(const json_t *json, RouxValue *value)
{
    if (json_is_string(json))
        *value = roux_value_text(json_string_value(json), json_string_length(json));
    else if (json_is_integer(json))
        *value = roux_value_i64(ROUX_INTEGER, json_integer_value(json));
    else if (json_is_real(json))
        *value = roux_value_double(json_real_value(json));
    else if (json_is_boolean(json))
        *value = roux_value_i64(ROUX_BOOLEAN, json_is_true(json));
    else
        *value = roux_value_null(roux_type(ROUX_TEXT));
    return !json_is_array(json) && !json_is_object(json);
}

static void blob_print(GString *out, const char *bytes, size_t length)
{
    static const char hex[] = "0123456789abcdef";
    g_string_append(out, "\\x");
    for (size_t i = 0; i < length; i++) {
        g_string_append_c(out, hex[(unsigned char)bytes[i] >> 4]);
        g_string_append_c(out, hex[bytes[i] & 15]);
    }
}

void roux_value_print(GString *out, const RouxValue *value)
{
    if (value->is_null)
        return;
    switch (value->type.kind) {
    case ROUX_BOOLEAN:
        g_string_append(out, value->i64 ? "true" : "false");
        break;
    case ROUX_INTEGER:
        roux_integer_print(out, value->i64);
        break;
    case ROUX_DOUBLE:
        roux_double_print(out, value->f64);
        break;
    case ROUX_DECIMAL:
    case ROUX_TEXT:
        g_string_append_len(out, value->text.bytes, (gssize)value->text.length);
        break;
    case ROUX_DATE:
        roux_date_print(out, value->i64);
        break;
    case ROUX_TIMESTAMP:
        roux_timestamp_print(out, value->i64, ' ');
        break;
    case ROUX_TIMESTAMPTZ:
        roux_timestamp_print(out, value->i64, ' ');
        g_string_append(out, "+00:00");
        break;
    case ROUX_BLOB:
        blob_print(out, value->text.bytes, value->text.length);
        break;
    }
}

char *roux_value_format(const RouxValue *value)
{
    GString *text = g_string_new(NULL);
    roux_value_print(text, value);
    return g_string_free(text, false);
}

json_t *roux_value_to_json(const RouxValue *value)
{
    RouxKind kind = value->type.kind;
    if (value->is_null)
        return json_null();
    if (kind == ROUX_BOOLEAN || kind == ROUX_INTEGER)
        return kind == ROUX_BOOLEAN ? json_boolean(value->i64) : json_integer(value->i64);
    if (kind == ROUX_DOUBLE && isfinite(value->f64))
        return json_real(value->f64);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, value);
    return json_stringn(text->str, text->len);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int roux_value_compare(const RouxValue *a, const RouxValue *b)
{
    if (a->is_null || b->is_null)
        return ORDER(a->is_null, b->is_null);
    switch (a->type.kind) {
    case ROUX_DOUBLE:
        if (isnan(a->f64) || isnan(b->f64))
            return ORDER(isnan(a->f64) != 0, isnan(b->f64) != 0);
        return ORDER(a->f64, b->f64);
    case ROUX_DECIMAL:
        return roux_decimal_compare(a->text.bytes, a->text.length, b->text.bytes, b->text.length);
    case ROUX_TEXT:
    case ROUX_BLOB: {
        size_t common = MIN(a->text.length, b->text.length);
        int order = common ? memcmp(a->text.bytes, b->text.bytes, common) : 0;
        return order ? ORDER(order, 0) : ORDER(a->text.length, b->text.length);
    }
    default:
        return ORDER(a->i64, b->i64);
    }
}

char *roux_value_excerpt(const RouxValue *value)
{
    g_autoptr(GString) printed = g_string_new(value->is_null ? "NULL" : "");
    roux_value_print(printed, value);
    return roux_excerpt(printed->str, printed->len);
}
