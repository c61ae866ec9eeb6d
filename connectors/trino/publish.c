#include "connectors/trino/publish.h"

#include "connectors/trino/ledger.h"
#include "connectors/trino/scratch.h"
#include "connectors/trino/statement.h"

static bool look_at(RouxTrino *trino, RouxTrinoOutput *output, RouxError **err)
{
    if (output->was_seen)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, output->name);
    g_autoptr(json_t) tables = roux_trino_list_tables(
        trino, (RouxTrinoScope){trino->url.catalog, output->schema, names}, err);
    output->kind = roux_trino_kind(tables, output->name);
    return tables != NULL;
}

/* No cancel stops it, so that none can fall between two. */
static bool rename_table(RouxTrino *trino, RouxTrinoKind kind, const char *from_sql,
                         const char *to_sql, RouxError **err)
{
    g_autofree char *sql =
        roux_trino_format("ALTER %s %s RENAME TO %s", roux_trino_keyword(kind), from_sql, to_sql);
    return roux_trino_clean_up(trino, sql, err);
}

/* One commit, in which the table keeps its identity and its history. */
static bool replace(RouxTrino *trino, const RouxTrinoOutput *output, RouxError **err)
{
    const RouxTrinoStaged *staged = &output->staged;
    g_autofree char *copy = roux_trino_format("SELECT * FROM %s", staged->table_sql);
    g_autofree char *sql = roux_trino_format(
        "CREATE OR REPLACE %s %s COMMENT %L AS %s", roux_trino_keyword(staged->kind),
        output->table_sql, staged->label, staged->view_query ? staged->view_query : copy);
    return roux_trino_run(trino, sql, err);
}

/* Into a place that is empty. A view has no rows to keep, and not every catalog can rename one. */
static bool move_in(RouxTrino *trino, RouxTrinoOutput *output, RouxError **err)
{
    RouxTrinoStaged *staged = &output->staged;
    if (staged->view_query)
        return replace(trino, output, err);
    if (!rename_table(trino, staged->kind, staged->table_sql, output->table_sql, err))
        return false;
    staged->kind = ROUX_TRINO_NOTHING;
    return true;
}

/* Between the two renames, a reader finds no table. */
static bool exchange(RouxTrino *trino, RouxTrinoOutput *output, RouxError **err)
{
    g_autofree char *aside = roux_trino_scratch_name(trino, ROUX_TRINO_SET_ASIDE, err);
    g_autofree char *aside_sql = aside ? roux_trino_table(trino, output->schema, aside) : NULL;
    if (!aside || !rename_table(trino, output->kind, output->table_sql, aside_sql, err))
        return false;
    if (!move_in(trino, output, err)) {
        rename_table(trino, output->kind, aside_sql, output->table_sql, NULL);
        return false;
    }
    roux_trino_discard(trino, output->kind, aside_sql);
    return true;
}

static bool swap(RouxTrino *trino, RouxTrinoOutput *output, RouxError **err)
{
    if (!output->kind)
        return move_in(trino, output, err);
    bool can_replace = output->kind == ROUX_TRINO_VIEW || trino->base.guarantees.whole_swap;
    return can_replace && output->kind == output->staged.kind ? replace(trino, output, err)
                                                              : exchange(trino, output, err);
}

bool roux_trino_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                        size_t n, RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    if (!roux_trino_check_no_transaction(trino, err))
        return false;
    for (size_t i = 0; i < n; i++) {
        RouxTrinoOutput *output = roux_trino_output(trino, &places[i]);
        if (!look_at(trino, output, err) || !roux_trino_add_to_ledger(trino, output, &rows[i], err))
            return false;
    }
    if (!roux_monitor_check(conn->monitor, err))
        return false;
    for (size_t i = 0; i < n; i++)
        if (!swap(trino, roux_trino_output(trino, &places[i]), err))
            return roux_error_wrap(err, "cannot publish table \"%s\"", places[i].name);
    return true;
}
