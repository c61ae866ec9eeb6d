#include "flow/scan.h"

RouxDataset *roux_flow_dataset_at(const RouxFlow *flow, const RouxTableRef *table)
{
    return table->qualified ? NULL : roux_flow_dataset(flow, table->name, NULL);
}

const RouxUdf *roux_flow_udf_at(const RouxFlow *flow, const RouxCallRef *call)
{
    const RouxUdf *udf =
        flow->udfs->len ? roux_udf_find(roux_flow_udfs(flow), call->name, NULL) : NULL;
    bool is_namesake = udf && udf->n_args != call->n_args &&
                       roux_registry_has_function(flow->registry, call->name, call->n_args);
    return is_namesake ? NULL : udf;
}

const RouxConnection *roux_flow_sql_connection(const RouxFlow *flow,
                                               const RouxConnection *connection)
{
    bool usable = connection && roux_connection_has_sql(connection);
    return usable ? connection : roux_flow_connection(flow, "default", NULL);
}

const RouxDialect *roux_connection_dialect(const RouxConnection *connection)
{
    return connection->dialect ? connection->dialect : &roux_standard_dialect;
}

/* NULL if the statements name no dataset that is a table. */
static const RouxDialect *dialect_of_tables(const RouxFlow *flow, const GPtrArray *statements)
{
    for (size_t i = 0; statements && i < statements->len; i++) {
        const GArray *tables = ((RouxStatement *)statements->pdata[i])->tables;
        for (size_t j = 0; j < tables->len; j++) {
            const RouxDataset *dataset =
                roux_flow_dataset_at(flow, &g_array_index(tables, RouxTableRef, j));
            if (dataset && roux_connection_has_sql(dataset->connection))
                return roux_connection_dialect(dataset->connection);
        }
    }
    return NULL;
}

GPtrArray *roux_flow_scan(const RouxFlow *flow, const RouxConnection *fallback, const char *sql,
                          RouxError **err)
{
    const RouxDialect *guess = roux_connection_dialect(roux_flow_sql_connection(flow, fallback));
    g_autoptr(GPtrArray) statements = roux_sql_scan(guess, sql, NULL);
    const RouxDialect *dialect = dialect_of_tables(flow, statements);
    if (statements && (!dialect || dialect == guess))
        return g_steal_pointer(&statements);
    /* What is an open quote in one dialect may be part of a string in another. */
    for (size_t i = 0; !dialect && i < flow->connections->len; i++) {
        g_autoptr(GPtrArray) other =
            roux_sql_scan(roux_connection_dialect(flow->connections->pdata[i]), sql, NULL);
        dialect = dialect_of_tables(flow, other);
    }
    return roux_sql_scan(dialect ? dialect : guess, sql, err);
}
