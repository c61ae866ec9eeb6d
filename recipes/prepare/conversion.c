/* roux_value_cast, in SQL. */

#include "base/type.h"
#include "recipes/prepare/composer.h"

enum { MAX_DOUBLE_EXPONENT = 300 };

static void require_below(RouxComposer *self, const char *number, int n_digits)
{
    n_digits = MIN(n_digits, MAX_DOUBLE_EXPONENT);
    roux_compose_require(
        self, number,
        roux_compose(self, "%s > -1e%d AND %s < 1e%d", number, n_digits, number, n_digits));
}

static const char *to_integer(RouxComposer *self, const char *sql, RouxKind from)
{
    if (from == ROUX_TEXT)
        return ROUX_CALL(self, ROUX_FN_TEXT_TO_INTEGER, sql);
    if (from == ROUX_BOOLEAN) {
        sql = roux_compose(self, "CASE WHEN %s THEN 1 WHEN NOT %s THEN 0 END", sql, sql);
    } else {
        require_below(self, sql, ROUX_DOUBLE_DIGITS);
        roux_compose_require(self, sql, roux_compose(self, "%s = FLOOR(%s)", sql, sql));
    }
    return roux_compose_cast(self, sql, roux_type(ROUX_INTEGER));
}

static const char *to_boolean(RouxComposer *self, const char *sql, RouxKind from)
{
    if (from != ROUX_TEXT) {
        roux_compose_require(self, sql, roux_compose(self, "%s IN (0, 1)", sql));
        return roux_compose(self, "%s = 1", sql);
    }
    sql = roux_compose_comparable(self, sql, from);
    const char *is_true = roux_compose(self, "%s IN ('true', 'True', 'TRUE', '1')", sql);
    roux_compose_require(
        self, sql,
        roux_compose(self, "%s OR %s IN ('false', 'False', 'FALSE', '0')", is_true, sql));
    return is_true;
}

static const char *to_double(RouxComposer *self, const char *sql, RouxKind from)
{
    if (from == ROUX_TEXT)
        return ROUX_CALL(self, ROUX_FN_TEXT_TO_DOUBLE, sql);
    if (from == ROUX_INTEGER)
        require_below(self, sql, ROUX_DOUBLE_DIGITS);
    if (from == ROUX_BOOLEAN)
        sql = to_integer(self, sql, from);
    return roux_compose_cast(self, sql, roux_type(ROUX_DOUBLE));
}

static const char *to_decimal(RouxComposer *self, const char *sql, RouxKind from, RouxType type)
{
    int most_digits = self->pipeline->dialect->max_decimal_digits;
    if (most_digits && type.precision > most_digits)
        return roux_compose_lack(self);
    if (from == ROUX_TEXT)
        sql = roux_compose_let(self, ROUX_CALL(self, ROUX_FN_TEXT_TO_NUMBER, sql));
    if (from == ROUX_BOOLEAN)
        sql = to_integer(self, sql, from);
    require_below(self, sql, type.precision - type.scale);
    const char *rounded = roux_compose_let(self, ROUX_CALL(self, ROUX_FN_TO_DECIMAL, sql,
                                                           roux_compose(self, "%d", type.scale),
                                                           roux_compose(self, "1e%d", type.scale)));
    require_below(self, rounded, type.precision - type.scale);
    return roux_compose_cast(self, rounded, type);
}

static const char *to_timestamp(RouxComposer *self, const char *sql, RouxKind from)
{
    switch (from) {
    case ROUX_TEXT:
        return ROUX_CALL(self, ROUX_FN_TEXT_TO_TIMESTAMP, sql);
    case ROUX_DATE:
        return ROUX_CALL(self, ROUX_FN_DATE_TO_TIMESTAMP, sql);
    case ROUX_TIMESTAMPTZ:
        return ROUX_CALL(self, ROUX_FN_TO_UTC, sql);
    default:
        return sql;
    }
}

static const char *to_date(RouxComposer *self, const char *sql, RouxKind from)
{
    if (from == ROUX_TEXT)
        return ROUX_CALL(self, ROUX_FN_TEXT_TO_DATE, sql);
    const char *time = to_timestamp(self, sql, from);
    const char *date = ROUX_CALL(self, ROUX_FN_TIMESTAMP_TO_DATE, time);
    roux_compose_require(self, time,
                         roux_compose(self, "%s = %s", to_timestamp(self, date, ROUX_DATE), time));
    return date;
}

static const char *to_text(RouxComposer *self, const char *sql, RouxType from)
{
    switch (from.kind) {
    case ROUX_BOOLEAN:
        return roux_compose(self, "CASE WHEN %s THEN 'true' WHEN NOT %s THEN 'false' END", sql,
                            sql);
    case ROUX_INTEGER:
        return roux_compose_cast(self, sql, roux_type(ROUX_TEXT));
    case ROUX_DECIMAL:
        return ROUX_CALL(self, ROUX_FN_DECIMAL_TO_TEXT, sql, roux_compose(self, "%d", from.scale));
    case ROUX_DATE:
        return ROUX_CALL(self, ROUX_FN_DATE_TO_TEXT, sql);
    case ROUX_TIMESTAMP:
        return ROUX_CALL(self, ROUX_FN_TIMESTAMP_TO_TEXT, sql);
    case ROUX_TIMESTAMPTZ:
        sql = to_timestamp(self, sql, from.kind);
        return roux_compose(self, "%s || '+00:00'",
                            ROUX_CALL(self, ROUX_FN_TIMESTAMP_TO_TEXT, sql));
    default: /* no two databases print a double alike */
        return roux_compose_lack(self);
    }
}

const char *roux_compose_conversion(RouxComposer *self, const char *sql, RouxType from, RouxType to)
{
    if (roux_type_equal(from, to))
        return sql;
    sql = roux_compose_unless_empty(self, sql, from.kind);
    switch (to.kind) {
    case ROUX_BOOLEAN:
        return to_boolean(self, sql, from.kind);
    case ROUX_INTEGER:
        return to_integer(self, sql, from.kind);
    case ROUX_DOUBLE:
        return to_double(self, sql, from.kind);
    case ROUX_DECIMAL:
        return to_decimal(self, sql, from.kind, to);
    case ROUX_TEXT:
        return to_text(self, sql, from);
    case ROUX_DATE:
        return to_date(self, sql, from.kind);
    case ROUX_TIMESTAMP:
        return to_timestamp(self, sql, from.kind);
    case ROUX_TIMESTAMPTZ:
        return ROUX_CALL(self, ROUX_FN_FROM_UTC, to_timestamp(self, sql, from.kind));
    default:
        return roux_compose_lack(self);
    }
}
