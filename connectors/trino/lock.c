#include "connectors/trino/lock.h"

#include <string.h>

#include "connectors/trino/scratch.h"

char *roux_trino_schema_of(const RouxTrino *trino, const RouxPlace *place)
{
    const char *schema = place->schema ? place->schema : trino->url.schema;
    return roux_trino_fold(schema ? schema : "");
}

char *roux_trino_lock_key(const RouxTrino *trino, const char *table_sql)
{
    return g_strconcat(trino->url.origin, "/", table_sql, NULL);
}

RouxTrinoOutput *roux_trino_output(const RouxTrino *trino, const RouxPlace *place)
{
    g_autofree char *schema = roux_trino_schema_of(trino, place);
    g_autofree char *name = roux_trino_fold(place->name);
    for (guint i = 0; i < trino->outputs->len; i++) {
        RouxTrinoOutput *output = trino->outputs->pdata[i];
        if (g_str_equal(output->schema, schema) && g_str_equal(output->name, name))
            return output;
    }
    return NULL;
}

void roux_trino_output_free(void *data)
{
    RouxTrinoOutput *output = data;
    g_free(output->schema);
    g_free(output->name);
    g_free(output->table_sql);
    g_free(output);
}

void roux_trino_staged_discard(RouxTrino *trino, RouxTrinoStaged *staged)
{
    if (staged->kind)
        roux_trino_discard(trino, staged->kind, staged->table_sql);
    g_free(staged->name);
    g_free(staged->table_sql);
    g_free(staged->label);
    g_free(staged->view_query);
    *staged = (RouxTrinoStaged){0};
}

bool roux_trino_check_no_transaction(const RouxTrino *trino, RouxError **err)
{
    if (!trino->state.transaction)
        return true;
    roux_error_set(err, ROUX_ERROR_SCRIPT, "a transaction is still open");
    return roux_error_hint(err, "End it with COMMIT or ROLLBACK before an output is written.");
}

static bool check_place(const RouxTrino *trino, const RouxPlace *place, const char *schema,
                        RouxError **err)
{
    if (trino->read_only)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "the connection is read-only");
    if (!*schema) {
        roux_error_set(err, ROUX_ERROR_USAGE, "table \"%s\" has no schema to go in", place->name);
        return roux_error_hint(err, "End the URL with /catalog/schema, or set \"schema\".");
    }
    if (strchr(schema, '.')) {
        roux_error_set(err, ROUX_ERROR_USAGE, "output \"%s\" names a catalog", place->name);
        return roux_error_hint(err, "An output goes in the catalog of its connection's URL.");
    }
    if (roux_trino_output(trino, place))
        return roux_error_set(err, ROUX_ERROR_USAGE, "two outputs are both table \"%s\" to Trino",
                              place->name);
    return true;
}

static bool add_output(RouxTrino *trino, const RouxPlace *place, RouxError **err)
{
    g_autofree char *schema = roux_trino_schema_of(trino, place);
    if (!check_place(trino, place, schema, err))
        return false;
    RouxTrinoOutput *output = g_new(RouxTrinoOutput, 1);
    *output = (RouxTrinoOutput){g_strdup(schema), .name = roux_trino_fold(place->name)};
    output->table_sql = roux_trino_table(trino, schema, output->name);
    g_ptr_array_add(trino->outputs, output);
    return true;
}

static bool take_turn(RouxTrino *trino, RouxError **err)
{
    g_auto(GStrv) keys = g_new0(char *, trino->outputs->len + 1);
    for (guint i = 0; i < trino->outputs->len; i++)
        keys[i] =
            roux_trino_lock_key(trino, ((RouxTrinoOutput *)trino->outputs->pdata[i])->table_sql);
    trino->outputs_lock =
        roux_machine_lock_acquire((const char *const *)keys, trino->base.monitor, err);
    return trino->outputs_lock != NULL;
}

bool roux_trino_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    bool ok = true;
    for (size_t i = 0; ok && i < n; i++)
        ok = add_output(trino, &places[i], err);
    ok = ok && take_turn(trino, err);
    for (size_t i = 0; ok && i < n; i++)
        ok = roux_trino_enter_schema(trino, roux_trino_output(trino, &places[i])->schema, err);
    if (!ok)
        roux_trino_unlock(conn);
    return ok;
}

void roux_trino_unlock(RouxConn *conn)
{
    RouxTrino *trino = (RouxTrino *)conn;
    for (guint i = 0; i < trino->outputs->len; i++)
        roux_trino_staged_discard(trino, &((RouxTrinoOutput *)trino->outputs->pdata[i])->staged);
    g_ptr_array_set_size(trino->outputs, 0);
    g_clear_pointer(&trino->outputs_lock, roux_machine_lock_release);
}
