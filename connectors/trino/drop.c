#include "connectors/trino/drop.h"

#include "connectors/trino/ledger.h"
#include "connectors/trino/statement.h"

bool roux_trino_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    RouxLedgerRow row = {0};
    bool read =
        roux_trino_read_ledger(conn, &(RouxPlace){schema, ROUX_LEDGER_TABLE, NULL}, 1, &row, err);
    *found = row.exists;
    g_strfreev(row.columns);
    return read;
}

bool roux_trino_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    const RouxTrinoOutput *output = roux_trino_output(trino, place);
    g_autofree char *ledger = roux_trino_table(trino, output->schema, ROUX_LEDGER_TABLE);
    g_autofree char *drop =
        roux_trino_format("DROP %s IF EXISTS %s", is_view ? "VIEW" : "TABLE", output->table_sql);
    g_autofree char *forget =
        roux_trino_format("DELETE FROM %s WHERE name = %L", ledger, output->name);
    /* Only Iceberg can delete rows. */
    return roux_trino_run(trino, drop, err) &&
           (!trino->is_iceberg || roux_trino_run(trino, forget, err));
}
