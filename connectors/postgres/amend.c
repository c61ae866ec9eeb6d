#include "connectors/postgres/amend.h"

#include "connectors/postgres/ledger.h"

bool roux_pg_amend(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    RouxPgOutput *output = roux_pg_output(pg, place);
    /* A policy that would hide rows becomes an error. Compiling would outlast the statements. */
    g_autofree char *begin = roux_pg_format(
        "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; SET LOCAL row_security = off;"
        " SET LOCAL jit = off; LOCK ONLY %s IN ROW EXCLUSIVE MODE",
        output->target_sql);
    if (!roux_pg_check_no_transaction(pg, err))
        return false;
    pg->in_user_transaction = output->is_amended = roux_pg_run(pg, begin, err);
    return output->is_amended || roux_pg_roll_back(pg);
}

bool roux_pg_commit_amendments(RouxPg *pg, const RouxPlace *places, const RouxLedgerRow *rows,
                               size_t n, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < n; i++) {
        const RouxPgOutput *output = roux_pg_output(pg, &places[i]);
        if (output->is_amended)
            roux_pg_append_ledger_write(sql, output->schema, output->name, &rows[i]);
    }
    if (sql->len == 0)
        return true;
    if (PQtransactionStatus(pg->server) != PQTRANS_INTRANS)
        return roux_error_set(err, ROUX_ERROR_SQL, "an earlier failure undid the recipe's changes");
    bool committed = roux_pg_run(pg, g_string_append(sql, "COMMIT")->str, err);
    roux_pg_roll_back(pg);
    return committed;
}

bool roux_pg_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    const RouxPgOutput *output = roux_pg_output(pg, place);
    g_autofree char *sql =
        roux_pg_format("DROP %s %s; DELETE FROM %T WHERE name = %L", is_view ? "VIEW" : "TABLE",
                       output->target_sql, output->schema, ROUX_LEDGER_TABLE, output->name);
    if (roux_pg_run(pg, sql, err))
        return true;
    if (roux_pg_failed_with(pg, "2BP01"))
        roux_error_replace_hint(err, NULL); /* it is to use CASCADE */
    return roux_error_hint(err, "Drop what depends on it first.");
}
