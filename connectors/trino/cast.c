#include "connectors/trino/cast.h"

#include <string.h>

#include "base/type.h"
#include "connectors/common/cast.h"
#include "connectors/common/patterns.h"
#include "connectors/trino/conn.h"
#include "connectors/trino/functions.h"
#include "connectors/trino/types.h"

/* Each expression here converts @, and gives NULL for a value that it would have to change. */
#define IF_LIKE(pattern, value) "IF(regexp_like(@, '\\A(" pattern ")\\z'), " value ")"
/* One that a scale of 18 holds without rounding. */
#define SHORT_NUMERAL "[+-]?([0-9]+[.]?[0-9]{0,9}|[.][0-9]{1,9})0*([eE]([+]?[0-9]{1,2}|-0*[0-9]))?"
#define EXACT_NUMBER IF_LIKE(SHORT_NUMERAL, "try_cast(@ AS decimal(38,18))")
#define ISO_TIME ROUX_TRINO_ISO_DATE "(" ROUX_TRINO_ISO_TIME "(Z|[+-][0-9]{2}(:?[0-9]{2})?)?)?"
#define HAS_ZONE "regexp_like(@, ':.*[Z+-]')"
#define PLAIN_TIME "try_cast(replace(@, 'T', ' ') AS timestamp(12))"
#define ZONED_TIME "try_cast(replace(@, 'T', ' ') AS timestamp(12) with time zone)"
#define IN_UTC(time) "CAST(at_timezone(" time ", 'UTC') AS timestamp(12))"
#define IF_EQUAL_AS(type, value)                                                                   \
    "IF(year(@) BETWEEN 1 AND 9999 AND CAST(@ AS " type ") = @, " value ")"
#define PRINT_TIME(time)                                                                           \
    "regexp_replace(CAST(CAST(" time " AS timestamp(12)) AS varchar), '[.]0{12}\\z|0{6}\\z')"
#define PRINT_DOUBLE                                                                               \
    "CASE WHEN @ = 0 OR NOT is_finite(@) THEN format('%s', @)"                                     \
    " WHEN abs(@) >= 1e-4 AND abs(@) < 1e15 THEN regexp_replace("                                  \
    "CAST(CAST(format('%s', @) AS decimal(38,22)) AS varchar), '(?<=[0-9])0+\\z')"                 \
    " ELSE regexp_replace(CAST(@ AS varchar), '(?:[.]0)?E(.*)',"                                   \
    " parts -> format('e%+03d', CAST(parts[1] AS integer))) END"

static const char *const printed[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "CAST(@ AS varchar)",
    [ROUX_INTEGER] = "CAST(@ AS varchar)",
    [ROUX_DOUBLE] = PRINT_DOUBLE,
    [ROUX_DECIMAL] = "CAST(@ AS varchar)",
    [ROUX_TEXT] = "@",
    [ROUX_DATE] = "CAST(@ AS varchar)",
    [ROUX_TIMESTAMP] = PRINT_TIME("@"),
    [ROUX_TIMESTAMPTZ] = PRINT_TIME("at_timezone(@, 'UTC')") " || '+00:00'",
    [ROUX_BLOB] = "'\\x' || lower(to_hex(@))",
};

/* A conversion goes to a common form first. NULL: no value can be converted. */
static const char *const to_whole_number[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "IF(@, 1, 0)",
    [ROUX_INTEGER] = "@",
    [ROUX_DOUBLE] = "IF(@ = floor(@) AND @ < 9223372036854775808e0, try_cast(@ AS bigint))",
    [ROUX_DECIMAL] = "@",
    [ROUX_TEXT] = EXACT_NUMBER,
};

static const char *const to_numeral[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "IF(@, '1', '0')",
    [ROUX_INTEGER] = "CAST(@ AS varchar)",
    [ROUX_DOUBLE] = "IF(is_finite(@), format('%s', @))",
    [ROUX_DECIMAL] = "CAST(@ AS varchar)",
    [ROUX_TEXT] = IF_LIKE(ROUX_NUMERAL_PATTERN, "@"),
};

static const char *const to_double[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "IF(@, 1, 0)",
    [ROUX_INTEGER] = "IF(CAST(@ AS double) < 9223372036854775808e0"
                     " AND try_cast(CAST(@ AS double) AS bigint) = @, @)",
    [ROUX_DOUBLE] = "@",
    [ROUX_DECIMAL] = "CAST(@ AS varchar)",
    [ROUX_TEXT] =
        "CASE WHEN @ IN ('NaN', 'Infinity', '-Infinity') THEN @ WHEN"
        " is_finite(try_cast(" IF_LIKE(ROUX_NUMERAL_PATTERN, "@") " AS double)) THEN @ END",
};

/* A text without a zone is in UTC, whatever the zone of the session that reads a view. */
static const char *const to_utc[ROUX_N_KINDS] = {
    [ROUX_TEXT] = IF_LIKE(ISO_TIME, "IF(" HAS_ZONE ", " IN_UTC(ZONED_TIME) ", " PLAIN_TIME ")"),
    [ROUX_DATE] = "CAST(@ AS timestamp(12))",
    [ROUX_TIMESTAMP] = "@",
    [ROUX_TIMESTAMPTZ] = IN_UTC("@"),
};

static const char *first_step(RouxKind from, RouxKind to)
{
    switch (to) {
    case ROUX_BOOLEAN:
        if (from == ROUX_TEXT)
            return "CASE lower(@) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE " EXACT_NUMBER " END";
        return to_whole_number[from];
    case ROUX_INTEGER:
        return to_whole_number[from];
    case ROUX_DOUBLE:
        return to_double[from];
    case ROUX_DECIMAL:
        return to_numeral[from];
    case ROUX_TEXT:
        return printed[from];
    case ROUX_BLOB:
        if (from == ROUX_TEXT)
            return IF_LIKE("\\\\x([0-9a-fA-F]{2})*", "from_hex(substr(@, 3))");
        return from == ROUX_BLOB ? "@" : NULL;
    default:
        return to_utc[from];
    }
}

/* From the common form to what can be cast to the type. */
static const char *const second_steps[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "IF(@ = 0 OR @ = 1, @ = 1)",
    [ROUX_INTEGER] = "IF(@ = floor(@), @)",
    [ROUX_DOUBLE] = "@",
    [ROUX_DECIMAL] = "@",
    [ROUX_TEXT] = "@",
    [ROUX_DATE] = IF_EQUAL_AS("date", "@"),
    [ROUX_TIMESTAMP] = IF_EQUAL_AS("timestamp(6)", "@"),
    [ROUX_TIMESTAMPTZ] = IF_EQUAL_AS("timestamp(6)", "with_timezone(@, 'UTC')"),
    [ROUX_BLOB] = "@",
};

/* The column as Roux reads it. */
static const char *as_read(const char *type_name, RouxKind kind)
{
    if (g_str_equal(type_name, "real")) /* 0.1, not 0.10000000149 */
        return "CAST(nullif(format('%s', @), 'null') AS double)";
    if (g_str_equal(type_name, "json") || roux_trino_is_nested(type_name))
        return "json_format(CAST(@ AS json))";
    if (kind == ROUX_INTEGER)
        return "CAST(@ AS bigint)";
    return kind == ROUX_TEXT ? "CAST(@ AS varchar)" : "@";
}

static void append_conversion(GString *sql, size_t index, const char *input, RouxKind from,
                              RouxType to)
{
    const char *first = first_step(from, to.kind);
    g_autofree char *common = roux_cast_apply(first ? first : "NULL", input);
    g_autofree char *value = roux_cast_apply(first ? second_steps[to.kind] : "NULL", common);
    g_autofree char *shown = roux_cast_apply(printed[from], input);
    g_string_append_printf(sql, "IF(%s IS NOT NULL, coalesce(try_cast(%s AS ", input, value);
    roux_sql_type(sql, &roux_trino_dialect, to);
    g_string_append_printf(sql, "), fail('" ROUX_MISFIT_MARK "%zu ' || substr(%s, 1, 200))))",
                           index, shown);
}

/* A catalog would round a time with more digits than it keeps, and say nothing. */
static bool needs_conversion(const char *type_name, RouxType from, RouxType to)
{
    bool is_time = from.kind == ROUX_TIMESTAMP || from.kind == ROUX_TIMESTAMPTZ;
    return !roux_type_equal(from, to) || (is_time && !g_str_has_prefix(type_name, "timestamp(6)"));
}

static void append_cast(GString *sql, size_t index, const char *type_name, const RouxField *from,
                        RouxType to)
{
    g_autofree char *column = roux_trino_format("%I", from->name);
    g_autofree char *input = roux_cast_apply(as_read(type_name, from->type.kind), column);
    if (needs_conversion(type_name, from->type, to))
        append_conversion(sql, index, input, from->type.kind, to);
    else
        g_string_append(sql, roux_trino_is_nested(type_name) ? column : input);
    g_string_append_printf(sql, " AS %s", column);
}

void roux_trino_append_casts(GString *sql, const json_t *columns, const RouxSchema *source,
                             const RouxSchema *target)
{
    for (size_t i = 0; i < source->n_fields; i++) {
        g_string_append(sql, i ? ", " : "");
        append_cast(sql, i, roux_options_text(json_array_get(columns, i), "type", ""),
                    &source->fields[i], target->fields[i].type);
    }
}

void roux_trino_explain_cast(const RouxSchema *target, RouxError **err)
{
    if (!err || !g_str_has_prefix((*err)->message, ROUX_MISFIT_MARK))
        return;
    char *space = NULL;
    size_t index = g_ascii_strtoull((*err)->message + strlen(ROUX_MISFIT_MARK), &space, 10);
    if (index >= target->n_fields || *space != ' ')
        return;
    roux_cast_fail(target->fields[index].name, target->fields[index].type, space + 1,
                   strlen(space + 1), err);
}
