/* SQLite's functions, for all that has no operator here. */
#include <sqlite3.h>

#include "eventstore/query/scalar.h"

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static sqlite3_stmt *prepare(RouxScalars *self, const RouxExpr *expr)
{
    RouxPrepared *prepared = roux_scalars_prepared(self, expr);
    if (!self->sqlite)
        sqlite3_open_v2(":memory:", &self->sqlite, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        NULL);
    if (!prepared->object) {
        g_autofree char *sql = g_strconcat("SELECT ", expr->name, NULL);
        sqlite3_stmt *statement = NULL;
        sqlite3_prepare_v2(self->sqlite, sql, -1, &statement, NULL);
        *prepared = (RouxPrepared){statement, finalize};
    }
    return prepared->object;
}

static void bind(RouxScalars *self, sqlite3_stmt *statement, int place, RouxDatum datum)
{
    if (datum.kind == ROUX_DATUM_NULL) {
        sqlite3_bind_null(statement, place);
    } else if (datum.kind <= ROUX_DATUM_INTEGER) {
        sqlite3_bind_int64(statement, place, datum.i64);
    } else if (datum.kind == ROUX_DATUM_DOUBLE || datum.kind == ROUX_DATUM_INTERVAL) {
        sqlite3_bind_double(statement, place, roux_scalar_number(datum).f64);
    } else {
        RouxDatum text = roux_scalar_text(self, datum);
        sqlite3_bind_text(statement, place, text.length ? text.bytes : "", (int)text.length,
                          SQLITE_STATIC);
    }
}

static RouxDatum read_result(RouxScalars *self, sqlite3_stmt *statement)
{
    switch (sqlite3_column_type(statement, 0)) {
    case SQLITE_NULL:
        return (RouxDatum){0};
    case SQLITE_INTEGER:
        return roux_datum_i64(ROUX_DATUM_INTEGER, sqlite3_column_int64(statement, 0));
    case SQLITE_FLOAT:
        return roux_datum_f64(sqlite3_column_double(statement, 0));
    default: {
        const char *bytes = (const char *)sqlite3_column_text(statement, 0);
        size_t length = (size_t)sqlite3_column_bytes(statement, 0);
        if (sqlite3_column_type(statement, 0) == SQLITE_BLOB &&
            !g_utf8_validate_len(bytes, length, NULL))
            return roux_scalar_fault(self, "a blob cannot be used on events; take its hex()");
        return roux_datum_keep(roux_datum_bytes(ROUX_DATUM_TEXT, bytes, length), self->texts);
    }
    }
}

RouxDatum roux_scalar_sqlite(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args)
{
    sqlite3_stmt *statement = prepare(self, expr);
    for (size_t i = 0; statement && i < expr->n_args; i++)
        bind(self, statement, (int)i + 1, args[i]);
    RouxDatum result = statement && sqlite3_step(statement) == SQLITE_ROW
                           ? read_result(self, statement)
                           : roux_scalar_fault(self, "%s", sqlite3_errmsg(self->sqlite));
    sqlite3_reset(statement);
    if (expr->gives == ROUX_DATUM_BOOLEAN)
        return roux_scalar_truth(result);
    return roux_scalar_align(self, result, expr->gives);
}
