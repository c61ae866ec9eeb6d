#include "connectors/odbc/inspect.h"

#include "connectors/odbc/cursor.h"
#include "connectors/postgres/inspect.h"

bool roux_odbc_inspect_query(RouxConn *conn, const char *sql, unsigned extras,
                             RouxInspection *found, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    roux_odbc_enter_schema(self);
    return !self->vendor->inspect || self->vendor->inspect(conn, sql, extras, found, err);
}

static json_t *fetch_rows(RouxConn *conn, const char *sql, RouxError **err)
{
    return roux_odbc_fetch_take((RouxOdbc *)conn, g_strdup(sql), err);
}

bool roux_odbc_inspect_postgres(RouxConn *conn, const char *sql, unsigned extras,
                                RouxInspection *found, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    if (self->is_amending ? !roux_odbc_run(self, "SAVEPOINT roux_inspect", err)
                          : !roux_odbc_begin(self, err))
        return false;
    bool done = roux_pg_inspect_through((RouxPgAsker){conn, fetch_rows}, sql, extras, found, err);
    if (self->is_amending)
        roux_odbc_clean_up_take(self, g_strdup("ROLLBACK TO roux_inspect; RELEASE roux_inspect"));
    roux_odbc_end(self, false, NULL);
    return done;
}
