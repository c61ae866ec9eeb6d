/* The udfs that a statement calls. */
#include "build/statement.h"
#include "flow/scan.h"
#include "sql/calls.h"

static bool fail_on_connection(const RouxBound *bound, const RouxCallRef *call, RouxError **err)
{
    const RouxDialect *dialect = roux_connection_dialect(bound->connection);
    g_autoptr(GPtrArray) columns = roux_sql_call_columns(dialect, bound->user_sql, call);
    g_autoptr(GString) args = g_string_new(NULL);
    for (size_t i = 0; i < columns->len; i++)
        g_string_append_printf(args, "\"%s\"%s ",
                               columns->pdata[i] ? (char *)columns->pdata[i] : "COLUMN",
                               i + 1 < columns->len ? "," : "");
    roux_error_set(err, ROUX_ERROR_SQL, "SQL on connection \"%s\" cannot call udf \"%s\"",
                   bound->connection->name, call->name);
    return roux_error_hint(err,
                           "That SQL runs outside Roux. Add the column in a prepare recipe: "
                           "step.apply { \"%s\", args = { %s}, as = \"%s\" }",
                           call->name, args->str, call->name);
}

bool roux_bound_check_call(const RouxBound *bound, const RouxCallRef *call, const RouxUdf *udf,
                           RouxError **err)
{
    const RouxConnector *connector = bound->connection->connector;
    return roux_udf_check_arity(udf, call->n_args, err) &&
           (!connector || connector->runs_udfs || fail_on_connection(bound, call, err));
}
