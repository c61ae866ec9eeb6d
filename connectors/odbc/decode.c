#include "connectors/odbc/decode.h"

#include <math.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"

static bool check_text(const RouxValue *value, RouxError **err)
{
    return roux_is_utf8(value->text.bytes, value->text.length) ||
           roux_error_set(err, ROUX_ERROR_DATA, "a text is not valid UTF-8");
}

static RouxType type_for_digits(const RouxValue *text)
{
    const char *bytes = text->text.bytes, *point = memchr(bytes, '.', text->text.length);
    size_t length = MIN(text->text.length, ROUX_MAX_DECIMAL_DIGITS);
    size_t before = point ? MIN((size_t)(point - bytes), length) : length;
    return roux_type_decimal_for((int)before - (length && *bytes == '-'),
                                 (int)(length - MIN(before + 1, length)));
}

bool roux_odbc_decode_value(const RouxField *field, RouxValue *value, GString *scratch,
                            RouxError **err)
{
    RouxKind kind = field->type.kind;
    if (value->type.kind == kind)
        return kind != ROUX_TEXT || check_text(value, err);
    bool by_digits = field->inferred && kind == ROUX_DECIMAL;
    return roux_value_cast(value, by_digits ? type_for_digits(value) : field->type, scratch, value,
                           err);
}

static void unquote(const char *bytes, size_t length, GString *out)
{
    for (size_t i = 1; i + 1 < length; i += bytes[i] == '\'' ? 2 : 1)
        g_string_append_c(out, bytes[i]);
}

static void unhex(const char *bytes, size_t length, GString *out)
{
    for (size_t i = 2; i + 2 < length; i += 2)
        g_string_append_c(
            out, (char)(g_ascii_xdigit_value(bytes[i]) * 16 + g_ascii_xdigit_value(bytes[i + 1])));
}

static bool parse_literal(RouxValue *value, GString *scratch, RouxError **err)
{
    const char *bytes = value->text.bytes;
    size_t length = value->text.length;
    g_string_truncate(scratch, 0);
    if (*bytes == '\'' || *bytes == 'X') {
        (*bytes == 'X' ? unhex : unquote)(bytes, length, scratch);
        *value = roux_value_text(scratch->str, scratch->len);
        value->type.kind = *bytes == 'X' ? ROUX_BLOB : ROUX_TEXT;
        return *bytes == 'X' || check_text(value, err);
    }
    int64_t integer = 0;
    if (*bytes == 'N') {
        value->is_null = true;
    } else if (roux_integer_parse(bytes, length, &integer)) {
        *value = roux_value_i64(ROUX_INTEGER, integer);
    } else {
        g_string_append_len(scratch, bytes, (gssize)length);
        *value = roux_value_double(g_ascii_strtod(scratch->str, NULL));
    }
    return true;
}

/* A decimal is held as the nearest double, give or take the error of arithmetic on it. */
static bool is_rounded(const RouxValue *stored, const RouxValue *decimal)
{
    double back = 0;
    return stored->type.kind == ROUX_DOUBLE && decimal->type.kind == ROUX_DECIMAL &&
           roux_double_parse(decimal->text.bytes, decimal->text.length, &back) &&
           fabs(back - stored->f64) > fabs(stored->f64) * 1e-14;
}

bool roux_odbc_decode_literal(const RouxField *field, RouxValue *value, GString *scratch,
                              RouxError **err)
{
    if (!parse_literal(value, scratch, err))
        return false;
    RouxValue stored = *value, typed;
    if (value->is_null || field->inferred || field->type.kind == ROUX_TEXT ||
        field->type.kind == ROUX_BLOB || stored.type.kind == ROUX_BLOB)
        return true;
    bool wants_time = field->type.kind >= ROUX_DATE;
    bool is_time = stored.type.kind == ROUX_TEXT &&
                   roux_time_parse(value->text.bytes, value->text.length, &stored);
    /* A text that does not fit stays in `scratch`, so only a number may be converted there. */
    g_autoptr(GString) spare = is_time ? g_string_new(NULL) : NULL;
    if (stored.type.kind != ROUX_TEXT && is_time == wants_time &&
        roux_value_cast(&stored, field->type, spare ? spare : scratch, &typed, NULL) &&
        !is_rounded(&stored, &typed))
        *value = typed;
    return true;
}
