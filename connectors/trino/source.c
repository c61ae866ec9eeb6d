#include "connectors/trino/source.h"

#include <string.h>

#include "connectors/trino/spelling.h"
#include "connectors/trino/temporary.h"
#include "connectors/trino/types.h"

static void resolve_temporaries(RouxTrinoSource *self)
{
    for (guint i = 0; i < self->statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(self->statement->tables, RouxTableRef, i);
        const RouxTrinoTemporary *temporary =
            table->qualified ? NULL : g_hash_table_lookup(self->trino->temporaries, table->name);
        if (!temporary)
            continue;
        g_autofree char *relation = roux_trino_format(table->can_alias ? "(%s) AS %I" : "(%s)",
                                                      temporary->query, table->name);
        roux_rewrite_replace(self->rewrite, table->span, relation);
        self->reads_temporary = true;
    }
}

RouxTrinoSource *roux_trino_source_new(RouxTrino *trino, const char *sql, RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_sql_scan_one(&roux_trino_dialect, sql, err);
    if (!statements)
        return NULL;
    RouxTrinoSource *self = g_new(RouxTrinoSource, 1);
    *self = (RouxTrinoSource){trino, g_strdup(sql), .statement = statements->pdata[0]};
    self->statements = g_steal_pointer(&statements);
    self->rewrite = roux_rewrite_new(self->sql, self->statement->span);
    resolve_temporaries(self);
    return self;
}

void roux_trino_source_free(RouxTrinoSource *self)
{
    if (!self)
        return;
    roux_rewrite_free(self->rewrite);
    g_ptr_array_unref(self->statements);
    g_free(self->sql);
    g_free(self);
}

bool roux_trino_source_blame(const RouxTrinoSource *self, size_t n_bytes_before, RouxError **err)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (!root || !root->sql)
        return false;
    long offset = root->sql_offset - (long)n_bytes_before;
    g_clear_pointer(&root->sql, g_free);
    return roux_error_sql(
        err, self->sql, offset < 0 ? -1 : (long)roux_rewrite_origin(self->rewrite, (size_t)offset));
}

RouxTrinoStatement *roux_trino_source_start(const RouxTrinoSource *self, RouxAffixes around,
                                            RouxError **err)
{
    g_autofree char *sql =
        g_strconcat(around.before, roux_rewrite_text(self->rewrite), around.after, NULL);
    RouxTrinoAuthor author =
        self->statement->is_query ? ROUX_TRINO_USERS_QUERY : ROUX_TRINO_USERS_OTHER;
    RouxTrinoStatement *statement = roux_trino_start(self->trino, sql, author, err);
    if (!statement)
        roux_trino_source_blame(self, strlen(around.before), err);
    return statement;
}

RouxSchema *roux_trino_source_schema(const RouxTrinoSource *self,
                                     const RouxTrinoStatement *statement, RouxError **err)
{
    g_autoptr(RouxSchema) schema =
        roux_trino_schema(statement->is_update ? NULL : statement->columns);
    bool spelt = !self->statement->is_query ||
                 roux_trino_respell(self->trino, self->sql, self->statement, schema, err);
    return spelt ? g_steal_pointer(&schema) : NULL;
}
