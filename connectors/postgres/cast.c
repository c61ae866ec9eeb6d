#include "connectors/postgres/cast.h"

#include "base/type.h"
#include "connectors/common/cast.h"
#include "connectors/common/patterns.h"

#define ISO_TIME                                                                                   \
    ROUX_ISO_DATE_PATTERN                                                                          \
    "([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?"                           \
    "(Z|[+-](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?"
#define IN_RANGE "@ >= '0001-01-01' AND @ < '10000-01-01'"
#define PRINT_TIME(utc)                                                                            \
    "regexp_replace(coalesce(to_char(" utc ", 'YYYY-MM-DD HH24:MI:SS.US'), @::text), '[.]0+$', "   \
    "'')"

/* An expression in which @ stands for its input, and the condition under which it may be
 * evaluated (NULL: always). A conversion is two of them: to a common form, and on to the type. */
typedef struct {
    const char *fits, *value;
} Step;

static const Step as_is = {NULL, "@"};
static const Step impossible = {"false", NULL};

static const char *const printed[ROUX_N_KINDS] = {
    [ROUX_BOOLEAN] = "@::text",
    [ROUX_INTEGER] = "@::text",
    [ROUX_DOUBLE] = "regexp_replace(@::text, '^-?[0-9]+$', '\\&.0')",
    [ROUX_DECIMAL] = "@::text",
    [ROUX_TEXT] = "@::text",
    [ROUX_DATE] = "coalesce(to_char(@::timestamp, 'YYYY-MM-DD'), @::text)",
    [ROUX_TIMESTAMP] = PRINT_TIME("@"),
    [ROUX_TIMESTAMPTZ] = "(" PRINT_TIME("@ AT TIME ZONE 'UTC'") " || '+00:00')",
    [ROUX_BLOB] = "('\\x' || encode(@, 'hex'))",
};

/* To a number that is exact. A plain cast of a double to numeric would keep 15 digits. */
static Step to_number(RouxKind from, RouxKind to)
{
    switch (from) {
    case ROUX_BOOLEAN:
        return (Step){NULL, "@::integer"};
    case ROUX_INTEGER:
    case ROUX_DECIMAL:
        return as_is;
    case ROUX_DOUBLE:
        if (to == ROUX_DECIMAL)
            return (Step){"abs(@) < 'Infinity'", "@::text::numeric"};
        return (Step){"@ = trunc(@) AND @ >= -(2 ^ 63) AND @ < 2 ^ 63", "@::bigint"};
    case ROUX_TEXT:
        if (to == ROUX_BOOLEAN)
            return (Step){"@::text ~* '^(true|false|" ROUX_NUMERAL_PATTERN ")$'",
                          "CASE lower(@::text) WHEN 'true' THEN 1 WHEN 'false' THEN 0"
                          " ELSE @::text::numeric END"};
        return (Step){"@::text ~ '^" ROUX_NUMERAL_PATTERN "$'", "@::text::numeric"};
    default:
        return impossible;
    }
}

static Step to_double(RouxKind from)
{
    switch (from) {
    case ROUX_BOOLEAN:
        return (Step){NULL, "@::integer"};
    case ROUX_INTEGER:
        return (Step){"CASE WHEN @::float8 < 2 ^ 63 THEN @::float8::bigint = @ END", "@"};
    case ROUX_DOUBLE: /* a real as it is read: 0.1, not 0.10000000149 */
    case ROUX_DECIMAL:
        return (Step){NULL, "@::text"};
    case ROUX_TEXT:
        return (Step){"@::text ~ '^(NaN|-?Infinity|" ROUX_NUMERAL_PATTERN ")$'", "@::text"};
    default:
        return impossible;
    }
}

/* To a timestamp in UTC, whatever the zone of the session that reads a view. */
static Step to_utc(RouxKind from)
{
    switch (from) {
    case ROUX_DATE:
    case ROUX_TIMESTAMP:
        return (Step){NULL, "@::timestamp"};
    case ROUX_TIMESTAMPTZ:
        return (Step){NULL, "@ AT TIME ZONE 'UTC'"};
    case ROUX_TEXT:
        return (Step){"CASE WHEN @::text ~ '^" ISO_TIME "$' THEN substr(@::text, 9, 2)::integer <="
                      " date_part('day', (left(@::text, 8) || '01')::date + interval '1 mon -1 d')"
                      " END",
                      "CASE WHEN @::text ~ ':.*[Z+-]' THEN @::text::timestamptz AT TIME ZONE 'UTC'"
                      " ELSE @::text::timestamp END"};
    default:
        return impossible;
    }
}

static Step first_step(RouxKind from, RouxKind to)
{
    switch (to) {
    case ROUX_BOOLEAN:
    case ROUX_INTEGER:
    case ROUX_DECIMAL:
        return to_number(from, to);
    case ROUX_DOUBLE:
        return to_double(from);
    case ROUX_TEXT:
        return (Step){NULL, printed[from]};
    case ROUX_BLOB:
        if (from == ROUX_TEXT)
            return (Step){"@::text ~ '^\\\\x([0-9a-fA-F]{2})*$'", "@::text"};
        return from == ROUX_BLOB ? as_is : impossible;
    default:
        return to_utc(from);
    }
}

static Step second_step(RouxKind to, const char *fits_decimal)
{
    switch (to) {
    case ROUX_BOOLEAN:
        return (Step){"@ IN (0, 1)", "@ = 1"};
    case ROUX_INTEGER:
        return (Step){"@ % 1 = 0 AND @ BETWEEN -9223372036854775808 AND 9223372036854775807", "@"};
    case ROUX_DECIMAL:
        return (Step){fits_decimal, "@"};
    case ROUX_DATE:
        return (Step){IN_RANGE " AND @ = date_trunc('day', @)", "@"};
    case ROUX_TIMESTAMP:
        return (Step){IN_RANGE, "@"};
    case ROUX_TIMESTAMPTZ:
        return (Step){IN_RANGE, "@ AT TIME ZONE 'UTC'"};
    default:
        return as_is;
    }
}

/* SQL cannot raise an error, so a misfit is cast to boolean. */
static void append_cast(GString *sql, size_t index, const RouxField *field, RouxType type)
{
    g_autofree char *fits_decimal = g_strdup_printf("abs(round(@::numeric, %d)) < 1e%d", type.scale,
                                                    type.precision - type.scale);
    Step first = first_step(field->type.kind, type.kind);
    Step second = first.value ? second_step(type.kind, fits_decimal) : as_is;
    g_autofree char *column = roux_pg_format("%I", field->name);
    g_autofree char *first_fits = roux_cast_apply(first.fits ? first.fits : "true", column);
    g_autofree char *common = roux_cast_apply(first.value ? first.value : "NULL", column);
    g_autofree char *second_fits = roux_cast_apply(second.fits ? second.fits : "true", common);
    g_autofree char *value = roux_cast_apply(second.value, common);
    g_autofree char *shown = roux_cast_apply(printed[field->type.kind], column);

    g_string_append_printf(sql,
                           "CAST(CASE WHEN CASE WHEN %s THEN %s END THEN %s"
                           " WHEN ('" ROUX_MISFIT_MARK
                           "%zu ' || left(%s, 200))::boolean THEN NULL END AS ",
                           first_fits, second_fits, value, index, shown);
    roux_sql_type(sql, &roux_postgres_dialect, type);
    g_string_append(sql, ") AS ");
}

bool roux_pg_append_casts(GString *sql, const RouxSchema *source, const RouxSchema *declared,
                          RouxError **err)
{
    g_autofree const RouxType **types = g_new0(const RouxType *, source->n_fields);
    for (size_t i = 0; i < declared->n_fields; i++) {
        long found = roux_schema_require(source, declared->fields[i].name, err);
        if (found < 0)
            return false;
        types[found] = &declared->fields[i].type;
    }
    for (size_t i = 0; i < source->n_fields; i++) {
        g_string_append(sql, i ? ", " : "");
        if (types[i])
            append_cast(sql, i, &source->fields[i], *types[i]);
        roux_pg_append(sql, "%I", source->fields[i].name);
    }
    return true;
}

void roux_pg_explain_cast(const RouxPg *pg, const RouxSchema *source, const RouxSchema *declared,
                          RouxError **err)
{
    if (!err || !roux_pg_failed_with(pg, "22P02"))
        return;
    const char *misfit = strstr((*err)->message, ROUX_MISFIT_MARK);
    char *value = NULL;
    size_t index =
        misfit ? g_ascii_strtoull(misfit + strlen(ROUX_MISFIT_MARK), &value, 10) : SIZE_MAX;
    g_autoptr(RouxSchema) target = roux_schema_declare(source, declared, NULL);
    if (index >= source->n_fields || strlen(value) < 2)
        return;
    /* Between a space and the server's closing quote. */
    roux_cast_fail(source->fields[index].name, target->fields[index].type, value + 1,
                   strlen(value) - 2, err);
}
