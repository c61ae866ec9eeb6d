#include "notebook/query.h"

#include "sql/expression.h"

bool roux_query_blame(const RouxCell *cell, long offset, RouxError **err)
{
    if (err && !roux_error_root(*err)->file)
        roux_error_sql(err, cell->source.text, offset);
    return roux_cell_blame(cell, offset, err);
}

/* In a compiled statement, a lone bracket would pair with one of another cell. */
static bool check_brackets(const RouxCell *cell, const RouxDialect *dialect, RouxError **err)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, cell->source.text, NULL);
    const RouxToken *at = &g_array_index(tokens, RouxToken, 0);
    while (at->kind != ROUX_TOKEN_END && (at->to_close || !roux_token_is(at, "( )")))
        at = roux_token_after(at);
    if (at->kind == ROUX_TOKEN_END)
        return true;
    roux_error_set(err, ROUX_ERROR_SQL, "syntax error: a bracket is never %s",
                   *at->text == '(' ? "closed" : "opened");
    return roux_query_blame(cell, at->text - cell->source.text, err);
}

static bool check_one_select(const RouxCell *cell, const GPtrArray *statements, RouxError **err)
{
    if (statements->len == 0) {
        roux_error_set(err, ROUX_ERROR_SQL, "it is empty");
        return roux_error_hint(err, "Write one SELECT in it.");
    }
    const RouxStatement *statement = statements->pdata[statements->len > 1];
    if (statements->len > 1) {
        roux_error_set(err, ROUX_ERROR_SQL, "it holds %u statements, but a cell is one SELECT",
                       statements->len);
        roux_error_hint(err, "Give each query a cell of its own.");
    } else if (!statement->is_query) {
        roux_error_set(err, ROUX_ERROR_SQL, "it is not a SELECT");
        roux_error_hint(err, "A cell only reads. To keep its rows in a table, name it in the "
                             "\"outputs\" of a recipe.notebook.");
    } else {
        return true;
    }
    return roux_query_blame(cell, (long)statement->span.start, err);
}

bool roux_query_scan(RouxNode *node, const RouxDialect *dialect, RouxError **err)
{
    const RouxCell *cell = node->cell;
    g_autoptr(GPtrArray) statements = roux_sql_scan(dialect, cell->source.text, err);
    if (!statements)
        return roux_cell_blame(cell, err ? (*err)->sql_offset : -1, err);
    if (!check_brackets(cell, dialect, err) || !check_one_select(cell, statements, err))
        return false;
    g_clear_pointer(&node->scanned, g_ptr_array_unref);
    node->scanned = g_steal_pointer(&statements);
    node->statement = node->scanned->pdata[0];
    node->dialect = dialect;
    return true;
}

bool roux_query_is_in_expression(const RouxToken *first, const char *place)
{
    const RouxToken *at = first;
    while (at->text < place) {
        bool holds_it = at->to_close && at[at->to_close].text > place;
        if (holds_it && at > first && !roux_token_is(at - 1, "from join as materialized"))
            return true;
        at = holds_it ? at + 1 : roux_token_after(at);
    }
    return at > first && roux_token_is(at - 1, "in");
}

static size_t count_in_item(const RouxToken *first, const RouxToken *end,
                            const RouxDialect *dialect)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t most = 1;
    for (const RouxToken *at = first; at < end; at++) {
        if (!roux_expression_may_be_column(first, at))
            continue;
        char *name = roux_token_name(at, dialect);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name)) + 1;
        g_hash_table_insert(counts, name, GSIZE_TO_POINTER(count));
        most = MAX(most, count);
    }
    return most;
}

size_t roux_query_count_repeats(const RouxNode *node)
{
    enum { SHORTEST_REPEAT = 3 }; /* v + v */
    g_autoptr(GArray) tokens = roux_sql_tokenize(node->dialect, node->cell->source.text, NULL);
    size_t most = 1;
    const RouxToken *item = NULL;
    for (const RouxToken *at = &g_array_index(tokens, RouxToken, 0); at->kind != ROUX_TOKEN_END;
         at = roux_token_after(at)) {
        bool ends_item = item && roux_token_is(at, ", from");
        if (ends_item && at - item >= SHORTEST_REPEAT)
            most = MAX(most, count_in_item(item, at, node->dialect));
        if (ends_item || roux_token_is(at, "select"))
            item = roux_token_is(at, "from") ? NULL : at + 1;
    }
    return most;
}
