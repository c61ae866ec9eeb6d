#include "script/aggregate.h"

#include "base/number.h"
#include "base/type.h"
#include "base/value.h"
#include "script/binding.h"

/* One group's part of a column. */
typedef struct {
    const RouxColumn *column;
    const RouxRowId *next, *end;
} Values;

__extension__ typedef __int128 Wide;

static bool next_value(Values *values, RouxValue *value)
{
    while (values->next < values->end) {
        *value = roux_column_value(values->column, *values->next++);
        if (!value->is_null)
            return true;
    }
    return false;
}

static void append_count(Values values, RouxColumnBuilder *out)
{
    int64_t count = values.column ? 0 : values.end - values.next;
    for (RouxValue value; values.column && next_value(&values, &value);)
        count++;
    roux_append_i64(out, count);
}

/* The least value for a `sign` of -1, and the greatest for 1. */
static void append_extreme(Values values, int sign, RouxColumnBuilder *out)
{
    RouxValue best = roux_value_null(values.column->type);
    for (RouxValue value; next_value(&values, &value);) {
        if (best.is_null || roux_value_compare(&value, &best) * sign > 0)
            best = value;
    }
    roux_append_value(out, &best);
}

static void append_float_sum(Values values, bool averages, RouxColumnBuilder *out)
{
    long double sum = 0;
    int64_t count = 0;
    for (RouxValue value; next_value(&values, &value); count++) {
        double number = value.f64;
        if (value.type.kind == ROUX_DECIMAL)
            roux_double_parse(value.text.bytes, value.text.length, &number);
        sum += value.type.kind == ROUX_INTEGER ? (long double)value.i64 : number;
    }
    if (count)
        roux_append_f64(out, (double)(averages ? sum / count : sum));
    else
        roux_append_null(out);
}

/* An integer, or a decimal without its point. False if it is too long. */
static bool to_units(const RouxValue *value, Wide *units)
{
    *units = value->type.kind == ROUX_INTEGER ? value->i64 : 0;
    for (size_t i = 0; value->type.kind == ROUX_DECIMAL && i < value->text.length; i++) {
        int digit = g_ascii_digit_value(value->text.bytes[i]);
        int signed_digit = value->text.bytes[0] == '-' ? -digit : digit;
        if (digit >= 0 && (__builtin_mul_overflow(*units, 10, units) ||
                           __builtin_add_overflow(*units, signed_digit, units)))
            return false;
    }
    return true;
}

/* Widens the column's precision to fit. */
static void append_decimal(Wide units, GString *text, RouxColumnBuilder *out)
{
    int scale = out->type.scale;
    int n_digits = 0;
    for (Wide rest = units; rest != 0 || n_digits <= scale; rest /= 10) {
        if (scale > 0 && n_digits == scale)
            g_string_prepend_c(text, '.');
        g_string_prepend_c(text, (char)('0' + ABS(rest % 10)));
        n_digits++;
    }
    if (units < 0)
        g_string_prepend_c(text, '-');
    if (n_digits > out->type.precision)
        out->type = roux_type_decimal_for(n_digits - scale, scale);
    roux_append_bytes(out, text->str, text->len);
}

/* False on overflow. */
static bool append_exact_sum(Values values, GString *scratch, RouxColumnBuilder *out)
{
    Wide sum = 0;
    bool any = false;
    for (RouxValue value; next_value(&values, &value); any = true) {
        Wide units = 0;
        if (!to_units(&value, &units) || __builtin_add_overflow(sum, units, &sum))
            return false;
    }
    if (!any)
        roux_append_null(out);
    else if (out->type.kind == ROUX_DECIMAL)
        append_decimal(sum, scratch, out);
    else if (sum >= INT64_MIN && sum <= INT64_MAX)
        roux_append_i64(out, (int64_t)sum);
    else
        return false;
    return true;
}

typedef enum { COUNT, MIN_VALUE, MAX_VALUE, SUM, AVG, MEAN } Function;

static RouxType result_type(lua_State *L, Function function, const RouxField *field)
{
    if (function == COUNT)
        return roux_type(ROUX_INTEGER);
    if (!field)
        roux_lua_fail(L, "Write \"sum(amount)\".", "only count works without a column");
    RouxKind kind = field->type.kind;
    if (function == MIN_VALUE || function == MAX_VALUE)
        return field->type;
    if (!roux_kind_is_number(kind))
        roux_lua_fail(L, NULL, "cannot add up \"%s\", which is %s", field->name,
                      roux_type_name(field->type).text);
    if (function != SUM)
        return roux_type(ROUX_DOUBLE);
    return kind == ROUX_DECIMAL ? roux_type_decimal_for(1, field->type.scale) : field->type;
}

void roux_aggregate_push(lua_State *L, const char *function, const RouxField *field,
                         const RouxColumn *source, const RouxFrameGroups *groups)
{
    static const char *const names[] = {"count", "min", "max", "sum", "avg", "mean", NULL};
    Function chosen = (Function)roux_lua_choose(L, "aggregate", function, names);
    RouxColumnBuilder *out = roux_column_begin(L, result_type(L, chosen, field));
    for (size_t group = 0; group < groups->n; group++) {
        roux_lua_check_row(L, group);
        Values values = {source, groups->rows + groups->starts[group],
                         groups->rows + groups->starts[group + 1]};
        if (chosen == COUNT)
            append_count(values, out);
        else if (chosen == MIN_VALUE || chosen == MAX_VALUE)
            append_extreme(values, chosen == MIN_VALUE ? -1 : 1, out);
        else if (out->type.kind == ROUX_DOUBLE)
            append_float_sum(values, chosen != SUM, out);
        else if (!append_exact_sum(values, roux_lua_scratch(L), out))
            roux_lua_fail(L, "Convert the column to double first, or add it up in SQL.",
                          "the sum of \"%s\" is too large", field->name);
    }
    RouxType type = out->type;
    roux_column_end(L)->type = type;
}
