#include "connectors/trino/temporary.h"

#include "connectors/trino/load.h"
#include "connectors/trino/scratch.h"

void roux_trino_temporary_free(void *temporary)
{
    RouxTrinoTemporary *self = temporary;
    if (self->table_sql)
        roux_trino_discard(self->trino, ROUX_TRINO_TABLE, self->table_sql);
    g_free(self->table_sql);
    g_free(self->query);
    g_free(self);
}

static bool check_room(const RouxTrino *trino, RouxError **err)
{
    if (trino->url.schema && !trino->read_only)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "these rows need a table, but the connection %s",
                   trino->read_only ? "is read-only" : "has no schema");
    return roux_error_hint(err, "Trino has no temporary tables. Use a connection that may write "
                                "to a schema.");
}

/* The list keeps the names' case, which a star would lose. */
static char *select_columns(const RouxSchema *schema, const char *table_sql)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; i < schema->n_fields; i++)
        roux_trino_append(sql, i ? ", %I" : "SELECT %I", schema->fields[i].name);
    roux_trino_append(sql, " FROM %s", table_sql);
    return g_string_free(sql, false);
}

static bool store(RouxTrinoTemporary *self, RouxTrinoLoad *load, const RouxSchema *schema,
                  RouxError **err)
{
    RouxTrino *trino = self->trino;
    if (!check_room(trino, err) || !roux_trino_enter_schema(trino, trino->url.schema, err))
        return false;
    g_autofree char *name = roux_trino_scratch_name(trino, ROUX_TRINO_TEMPORARY, err);
    if (!name)
        return false;
    self->table_sql = roux_trino_table(trino, trino->url.schema, name);
    self->query = select_columns(schema, self->table_sql);
    return roux_trino_load_into(load, self->table_sql, NULL, err) >= 0;
}

bool roux_trino_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    g_autoptr(RouxTrinoLoad) load = roux_trino_load_new(trino, rows, err);
    if (!load)
        return false;
    RouxTrinoTemporary *self = g_new(RouxTrinoTemporary, 1);
    *self = (RouxTrinoTemporary){trino, .query = g_strdup(roux_trino_load_as_query(load))};
    if (!self->query && !store(self, load, rows->schema, err)) {
        roux_trino_temporary_free(self);
        return false;
    }
    g_hash_table_insert(trino->temporaries, g_ascii_strdown(name, -1), self);
    return true;
}
