#include "sql/quote.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "sql/sql.h"

const RouxDialect roux_standard_dialect = {.name = "standard SQL"};

static const char *const standard_type_names[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "BOOLEAN",
    [ROUX_INTEGER] = "BIGINT",
    [ROUX_DOUBLE] = "DOUBLE PRECISION",
    [ROUX_DECIMAL] = "DECIMAL",
    [ROUX_TEXT] = "VARCHAR",
    [ROUX_DATE] = "DATE",
    [ROUX_TIMESTAMP] = "TIMESTAMP",
    [ROUX_TIMESTAMPTZ] = "TIMESTAMP WITH TIME ZONE",
    [ROUX_BLOB] = "VARBINARY",
};

static const RouxAffixes standard_literals[ROUX_N_KINDS] = {
    [ROUX_DOUBLE] = {"CAST(", " AS DOUBLE PRECISION)"},
    [ROUX_DATE] = {"DATE '", "'"},
    [ROUX_TIMESTAMP] = {"TIMESTAMP '", "'"},
    [ROUX_TIMESTAMPTZ] = {"TIMESTAMP WITH TIME ZONE '", "+00:00'"},
    [ROUX_BLOB] = {"X'", "'"},
};

/* Doubles the quote, and one more character. */
static void append_quoted(GString *sql, char quote, char escape, const char *bytes, size_t length)
{
    g_string_append_c(sql, quote);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == quote || bytes[i] == escape)
            g_string_append_c(sql, bytes[i]);
        g_string_append_c(sql, bytes[i]);
    }
    g_string_append_c(sql, quote);
}

static void append_string(GString *sql, const RouxDialect *dialect, const char *bytes,
                          size_t length)
{
    append_quoted(sql, '\'', dialect->backslash_strings ? '\\' : '\'', bytes, length);
}

void roux_sql_name_within(GString *sql, char quote, const char *name)
{
    append_quoted(sql, quote, quote, name, strlen(name));
}

void roux_sql_name(GString *sql, G_GNUC_UNUSED const RouxDialect *dialect, const char *name)
{
    roux_sql_name_within(sql, '"', name);
}

char *roux_sql_fit_name(const RouxDialect *dialect, const char *name)
{
    size_t max_bytes = dialect->max_name_bytes;
    return max_bytes && strlen(name) > max_bytes ? roux_name_with_hash(name, name, max_bytes)
                                                 : g_strdup(name);
}

void roux_sql_table(GString *sql, const RouxDialect *dialect, const char *schema, const char *name)
{
    const char *dot = schema && dialect->has_catalogs ? strchr(schema, '.') : NULL;
    if (dot) {
        g_autofree char *catalog = g_strndup(schema, (size_t)(dot - schema));
        roux_sql_name(sql, dialect, catalog);
        g_string_append_c(sql, '.');
    }
    if (schema) {
        roux_sql_name(sql, dialect, dot ? dot + 1 : schema);
        g_string_append_c(sql, '.');
    }
    roux_sql_name(sql, dialect, name);
}

void roux_sql_text(GString *sql, const RouxDialect *dialect, const char *text)
{
    append_string(sql, dialect, text, strlen(text));
}

static bool append_text(GString *sql, const RouxDialect *dialect, const RouxValue *value,
                        RouxError **err)
{
    const char *bytes = value->text.bytes;
    size_t length = value->text.length;
    if (!g_utf8_validate_len(bytes, length, NULL)) {
        g_autofree char *shown = roux_excerpt(bytes, length);
        return roux_error_set(err, ROUX_ERROR_DATA, "the text \"%s\" cannot be written in SQL: %s",
                              shown,
                              memchr(bytes, 0, length) ? "it holds a NUL byte" : "it is not UTF-8");
    }
    append_string(sql, dialect, bytes, length);
    return true;
}

static void append_affixed(GString *sql, const RouxDialect *dialect, const RouxValue *value)
{
    RouxKind kind = value->type.kind;
    RouxAffixes affixes = dialect->literals[kind];
    if (!affixes.before && !affixes.after)
        affixes = standard_literals[kind];

    g_string_append(sql, affixes.before ? affixes.before : "");
    if (kind == ROUX_TIMESTAMPTZ) {
        roux_timestamp_print(sql, value->i64, ' ');
    } else if (kind == ROUX_BLOB) {
        for (size_t i = 0; i < value->text.length; i++)
            g_string_append_printf(sql, "%02x", (unsigned char)value->text.bytes[i]);
    } else {
        roux_value_print(sql, value);
    }
    g_string_append(sql, affixes.after ? affixes.after : "");
}

static bool append_non_finite(GString *sql, const RouxDialect *dialect, double number,
                              RouxError **err)
{
    const char *literal = isnan(number) ? dialect->nan : dialect->infinity;
    if (!literal)
        return roux_error_set(err, ROUX_ERROR_DATA, "%s has no %s", dialect->name,
                              isnan(number) ? "NaN" : "infinity");
    g_string_append_printf(sql, number < 0 ? "(-%s)" : "%s", literal);
    return true;
}

static bool check_digits(const RouxDialect *dialect, const RouxValue *decimal, RouxError **err)
{
    int limit = dialect->max_decimal_digits;
    if (!limit ||
        roux_decimal_significant_digits(decimal->text.bytes, decimal->text.length) <= limit)
        return true;
    g_autofree char *shown = roux_excerpt(decimal->text.bytes, decimal->text.length);
    return roux_error_set(err, ROUX_ERROR_DATA, "%s has more than the %d digits that %s keeps",
                          shown, limit, dialect->name);
}

static bool has_minus_sign(const RouxValue *value)
{
    switch (value->type.kind) {
    case ROUX_INTEGER:
        return value->i64 < 0;
    case ROUX_DOUBLE:
        return signbit(value->f64);
    case ROUX_DECIMAL:
        return value->text.bytes[0] == '-';
    default:
        return false;
    }
}

bool roux_sql_value(GString *sql, const RouxDialect *dialect, const RouxValue *value,
                    RouxError **err)
{
    RouxKind kind = value->type.kind;
    if (value->is_null) {
        g_string_append(sql, "NULL");
        return true;
    }
    if (kind == ROUX_TEXT)
        return append_text(sql, dialect, value, err);
    if (kind == ROUX_DOUBLE && !isfinite(value->f64))
        return append_non_finite(sql, dialect, value->f64, err);
    if (kind == ROUX_DECIMAL && !check_digits(dialect, value, err))
        return false;

    /* A bare minus sign would start a comment after another, and binds less tightly than `::`. */
    bool negative = has_minus_sign(value);
    g_string_append(sql, negative ? "(" : "");
    append_affixed(sql, dialect, value);
    g_string_append(sql, negative ? ")" : "");
    return true;
}

char *roux_sql_literal(const RouxDialect *dialect, const RouxValue *value, RouxError **err)
{
    GString *sql = g_string_new(NULL);
    bool is_written = roux_value_check(value, err) && roux_sql_value(sql, dialect, value, err);
    return g_string_free(sql, !is_written);
}

const char *roux_sql_kind_name(const RouxDialect *dialect, RouxKind kind)
{
    return dialect->type_names[kind] ? dialect->type_names[kind] : standard_type_names[kind];
}

void roux_sql_type(GString *sql, const RouxDialect *dialect, RouxType type)
{
    g_string_append(sql, roux_sql_kind_name(dialect, type.kind));
    if (type.kind == ROUX_DECIMAL)
        g_string_append_printf(sql, "(%d,%d)", type.precision, type.scale);
}

RouxLimitClause roux_sql_limit(const RouxDialect *dialect, size_t n_rows)
{
    RouxAffixes around = dialect->row_limit.before ? dialect->row_limit
                                                   : (RouxAffixes){"FETCH FIRST ", " ROWS ONLY"};
    RouxLimitClause clause;
    g_snprintf(clause.text, sizeof clause.text, "%s%zu%s", around.before, n_rows, around.after);
    return clause;
}

void roux_sql_in_byte_order(GString *sql, const RouxDialect *dialect, const char *text_sql)
{
    RouxAffixes around = dialect->byte_order.before ? dialect->byte_order : (RouxAffixes){"", ""};
    g_string_append_printf(sql, "%s%s%s", around.before, text_sql, around.after);
}

void roux_sql_comparable(GString *sql, const RouxDialect *dialect, const char *value_sql,
                         RouxKind kind)
{
    g_autofree char *text =
        g_strdup_printf("CAST(%s AS %s)", value_sql, roux_sql_kind_name(dialect, ROUX_TEXT));
    if (kind == ROUX_TEXT)
        roux_sql_in_byte_order(sql, dialect, text);
    else
        g_string_append(sql, value_sql);
}

void roux_sql_sort_key(GString *sql, const RouxDialect *dialect, const char *key, bool descending)
{
    if (dialect->lacks_nulls_last)
        g_string_append_printf(sql, "CASE WHEN (%s) IS NULL THEN 1 ELSE 0 END, ", key);
    g_string_append_printf(sql, "%s%s%s", key, descending ? " DESC" : "",
                           dialect->lacks_nulls_last ? "" : " NULLS LAST");
}

static bool check_column(const RouxDialect *dialect, const RouxField *field, RouxError **err)
{
    int limit = dialect->max_decimal_digits;
    if (field->type.kind != ROUX_DECIMAL || !limit || field->type.precision <= limit)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "column \"%s\" is %s, but %s keeps at most %d digits",
                   field->name, roux_type_name(field->type).text, dialect->name, limit);
    return roux_error_hint(err, "Declare it in `types` as a narrower decimal, a double or text.");
}

bool roux_sql_columns(GString *sql, const RouxDialect *dialect, const RouxSchema *schema,
                      RouxError **err)
{
    if (dialect->max_columns && schema->n_fields > dialect->max_columns)
        return roux_error_set(err, ROUX_ERROR_LIMIT,
                              "the table would have %zu columns, but %s allows at most %zu",
                              schema->n_fields, dialect->name, dialect->max_columns);
    g_string_append_c(sql, '(');
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        if (!check_column(dialect, field, err))
            return false;
        roux_sql_append(sql, dialect, "%s%I ", i ? ", " : "", field->name);
        roux_sql_type(sql, dialect, field->type);
    }
    g_string_append_c(sql, ')');
    return true;
}

char *roux_sql_column_list(const RouxDialect *dialect, const RouxSchema *schema, RouxError **err)
{
    GString *sql = g_string_new(NULL);
    bool is_written = roux_sql_columns(sql, dialect, schema, err);
    return g_string_free(sql, !is_written);
}

static void append_format(GString *sql, const RouxDialect *dialect, const char *format,
                          va_list args)
{
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            g_string_append_c(sql, *at);
            continue;
        }
        const char *text = va_arg(args, const char *);
        switch (*at) {
        case 'I':
            roux_sql_name(sql, dialect, text);
            break;
        case 'T':
            roux_sql_table(sql, dialect, text, va_arg(args, const char *));
            break;
        case 'L':
            if (text)
                roux_sql_text(sql, dialect, text);
            else
                g_string_append(sql, "NULL");
            break;
        case 's':
            g_string_append(sql, text);
            break;
        default:
            g_error("unknown directive in \"%s\"", format);
        }
    }
}

void roux_sql_append(GString *sql, const RouxDialect *dialect, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_format(sql, dialect, format, args);
    va_end(args);
}

char *roux_sql_format(const RouxDialect *dialect, const char *format, ...)
{
    GString *sql = g_string_new(NULL);
    va_list args;
    va_start(args, format);
    append_format(sql, dialect, format, args);
    va_end(args);
    return g_string_free(sql, FALSE);
}

char *roux_sql_expand(const char *form, const char *const operands[3])
{
    GString *sql = g_string_new(NULL);
    for (; *form; form++) {
        if (form[0] == '$' && form[1] >= '1' && form[1] <= '3')
            g_string_append(sql, operands[*++form - '1']);
        else
            g_string_append_c(sql, *form);
    }
    return g_string_free(sql, FALSE);
}
