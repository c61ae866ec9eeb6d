#include "connectors/common/indexes.h"

#include "sql/quote.h"

char *roux_index_columns(const RouxIndex *index, const RouxSchema *schema,
                         const RouxDialect *dialect, const char *length_limit, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < index->n_columns; i++) {
        long found = roux_schema_require(schema, index->columns[i], err);
        if (found < 0)
            return NULL;
        const RouxField *field = &schema->fields[found];
        roux_sql_append(sql, dialect, i ? ", %I" : "%I", field->name);
        if (length_limit && (field->type.kind == ROUX_TEXT || field->type.kind == ROUX_BLOB))
            g_string_append(sql, length_limit);
    }
    return g_string_free(g_steal_pointer(&sql), false);
}

bool roux_check_indexable(const RouxStageRequest *request, RouxError **err)
{
    return !request->as_view || request->n_indexes == 0 ||
           roux_error_set(err, ROUX_ERROR_USAGE, "a view cannot have indexes");
}
