#include "connectors/trino/spelling.h"

#include "connectors/trino/catalog.h"
#include "connectors/trino/label.h"
#include "sql/lexer.h"

static bool ends_select_list(const RouxToken *token)
{
    return token->kind == ROUX_TOKEN_END ||
           roux_token_is(token, "from where union intersect except order ) ;");
}

/* The names that end the items of any select list, and so name its columns. */
static GHashTable *find_written_names(const char *sql)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) tokens = roux_sql_tokenize(&roux_trino_dialect, sql, NULL);
    for (guint i = 0; i < tokens->len; i++) {
        const RouxToken *at = &g_array_index(tokens, RouxToken, i);
        if (!roux_token_is(at, "select"))
            continue;
        for (at++; !ends_select_list(at); at = roux_token_after(at))
            if (roux_token_is_name(at) && (roux_token_is(at + 1, ",") || ends_select_list(at + 1)))
                g_hash_table_add(names, roux_token_unquote(at));
    }
    return names;
}

/* The fields that may have lost their case. */
static GPtrArray *find_doubtful(const char *sql, RouxSchema *result)
{
    g_autoptr(GHashTable) written = find_written_names(sql);
    GPtrArray *fields = g_ptr_array_new();
    for (size_t i = 0; i < result->n_fields; i++) {
        RouxField *field = &result->fields[i];
        g_autofree char *folded = roux_trino_fold(field->name);
        if (g_str_equal(folded, field->name) && !g_hash_table_contains(written, field->name) &&
            !g_str_has_prefix(field->name, "_col"))
            g_ptr_array_add(fields, field);
    }
    return fields;
}

/* The parts of its name, the table's own being first. */
static GPtrArray *split_name(const char *sql, RouxSpan span)
{
    g_autofree char *text = g_strndup(sql + span.start, span.end - span.start);
    g_autoptr(GArray) tokens = roux_sql_tokenize(&roux_trino_dialect, text, NULL);
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        g_autofree char *part = roux_token_is_name(token) ? roux_token_unquote(token) : NULL;
        if (part)
            g_ptr_array_insert(parts, 0, roux_trino_fold(part));
    }
    return parts;
}

/* Takes the fields that it spells out of `doubtful`. */
static bool consult_label(RouxTrino *trino, const GPtrArray *parts, GPtrArray *doubtful,
                          RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, parts->pdata[0]);
    RouxTrinoScope scope = {parts->len > 2 ? parts->pdata[2] : trino->state.catalog,
                            parts->len > 1 ? parts->pdata[1] : trino->state.schema, names};
    g_autoptr(json_t) comments = roux_trino_list_comments(trino, scope, err);
    if (!comments)
        return false;
    g_auto(RouxTrinoLabel) label = roux_trino_label_read(comments, parts->pdata[0]);
    for (guint i = doubtful->len; i-- > 0;) {
        RouxField *field = doubtful->pdata[i];
        const char *spelling = roux_trino_label_spell(&label, field->name);
        if (spelling) {
            g_free(field->name);
            field->name = g_strdup(spelling);
            g_ptr_array_remove_index_fast(doubtful, i);
        }
    }
    return true;
}

bool roux_trino_respell(RouxTrino *trino, const char *sql, const RouxStatement *query,
                        RouxSchema *result, RouxError **err)
{
    g_autoptr(GPtrArray) doubtful = find_doubtful(sql, result);
    for (guint i = 0; doubtful->len && i < query->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(query->tables, RouxTableRef, i);
        if (!table->qualified && g_hash_table_contains(trino->temporaries, table->name))
            continue;
        g_autoptr(GPtrArray) parts = split_name(sql, table->span);
        if (!consult_label(trino, parts, doubtful, err))
            return false;
    }
    return true;
}
