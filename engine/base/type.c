#include "base/type.h"

#include <string.h>

#include "base/number.h"
#include "base/suggest.h"

enum { INTEGER_DIGITS = 19, COMMON_DECIMAL_DIGITS = 38 };

static const char *const kind_names[ROUX_N_KINDS] = {
    "boolean", "integer", "double", "decimal", "text", "date", "timestamp", "timestamptz", "blob",
};

RouxTypeName roux_type_name(RouxType type)
{
    RouxTypeName name;
    if (type.kind == ROUX_DECIMAL)
        g_snprintf(name.text, sizeof name.text, "decimal(%d,%d)", type.precision, type.scale);
    else
        g_strlcpy(name.text, kind_names[type.kind], sizeof name.text);
    return name;
}

/* "(p,s)" or "(p)", without spaces. */
static bool parse_decimal_digits(const char *text, RouxType *type)
{
    size_t length = strlen(text), first = strcspn(text, ",)");
    int64_t precision, scale = 0;
    if (text[0] != '(' || text[length - 1] != ')' ||
        !roux_integer_parse(text + 1, first - 1, &precision))
        return false;
    if (first < length - 1 && !roux_integer_parse(text + first + 1, length - first - 2, &scale))
        return false;
    *type = (RouxType){ROUX_DECIMAL, (int16_t)precision, (int16_t)scale};
    return precision >= 1 && precision <= ROUX_MAX_DECIMAL_DIGITS && scale >= 0 &&
           scale <= precision;
}

bool roux_type_parse(const char *name, RouxType *type, RouxError **err)
{
    g_autoptr(GString) plain = g_string_ascii_down(g_string_new(name));
    g_string_replace(plain, " ", "", 0);
    if (g_str_has_prefix(plain->str, "decimal")) {
        if (parse_decimal_digits(plain->str + strlen("decimal"), type))
            return true;
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a valid decimal type", name);
        return roux_error_hint(err,
                               "Give the digits in all (at most %d) and those after the point, "
                               "as in \"decimal(12,2)\".",
                               ROUX_MAX_DECIMAL_DIGITS);
    }
    for (int kind = 0; kind < ROUX_N_KINDS; kind++) {
        if (strcmp(plain->str, kind_names[kind]) == 0) {
            *type = roux_type((RouxKind)kind);
            return true;
        }
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no type \"%s\"", name);
    return roux_error_suggest(err, name, kind_names, ROUX_N_KINDS);
}

bool roux_type_equal(RouxType a, RouxType b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale;
}

RouxType roux_type_decimal_for(int whole_digits, int scale)
{
    int digits = whole_digits + scale;
    int precision =
        digits <= ROUX_DOUBLE_DIGITS ? ROUX_DOUBLE_DIGITS : MAX(digits, COMMON_DECIMAL_DIGITS);
    return (RouxType){ROUX_DECIMAL, (int16_t)MIN(precision, INT16_MAX), (int16_t)scale};
}

static int whole_digits(RouxType type)
{
    return type.kind == ROUX_DECIMAL ? type.precision - type.scale : INTEGER_DIGITS;
}

RouxType roux_type_widen(RouxType a, RouxType b)
{
    if (roux_type_equal(a, b))
        return a;
    RouxKind low = MIN(a.kind, b.kind), high = MAX(a.kind, b.kind);
    if (high <= ROUX_DECIMAL && (low == ROUX_DOUBLE || high == ROUX_DOUBLE))
        return roux_type(ROUX_DOUBLE);
    if (high == ROUX_DECIMAL)
        return roux_type_decimal_for(MAX(whole_digits(a), whole_digits(b)), MAX(a.scale, b.scale));
    if (high == ROUX_INTEGER || (low == ROUX_DATE && high == ROUX_TIMESTAMP))
        return roux_type(high);
    return roux_type(ROUX_TEXT);
}

bool roux_field_check_convertible(const RouxField *field, RouxType to, RouxError **err)
{
    RouxKind from = field->type.kind;
    if (from == to.kind || from == ROUX_TEXT || to.kind == ROUX_TEXT ||
        (from <= ROUX_DECIMAL && to.kind <= ROUX_DECIMAL) ||
        (roux_kind_is_time(from) && roux_kind_is_time(to.kind)))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" is of type %s, which cannot become %s",
                   field->name, roux_type_name(field->type).text, roux_type_name(to).text);
    return roux_error_hint(err, "Name another column, or convert it first.");
}
