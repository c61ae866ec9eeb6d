#include "notebook/compile.h"

#include "notebook/dateid.h"
#include "notebook/names.h"
#include "notebook/placement.h"
#include "notebook/query.h"

/* One cell's part of the statement. */
typedef struct {
    const RouxCell *cell;
    size_t start, body_start; /* its CTE's name lies between the two */
    RouxRewrite *body;
} Piece;

typedef struct {
    const RouxGraph *graph;
    const RouxNode *target;
    RouxCompileSettings settings;
    RouxNames *names;
    RouxCompiled *compiled;
} Compiler;

static void piece_clear(void *piece)
{
    roux_rewrite_free(((Piece *)piece)->body);
}

void roux_compiled_free(RouxCompiled *compiled)
{
    if (!compiled)
        return;
    g_string_free(compiled->sql, true);
    g_ptr_array_unref(compiled->tabled);
    g_ptr_array_unref(compiled->exposed);
    g_array_unref(compiled->pieces);
    g_free(compiled);
}

static bool is_tabled(const RouxNode *input, const void *data)
{
    const Compiler *compiler = data;
    RouxPassage passage = roux_node_passage(input, compiler->target);
    return input != compiler->target && passage != ROUX_PASSAGE_INLINE &&
           !(passage == ROUX_PASSAGE_ASIDE && compiler->settings.whole);
}

static const RouxToken *first_token(const GArray *tokens)
{
    const RouxToken *first = &g_array_index(tokens, RouxToken, 0);
    while (roux_token_is(first, ";"))
        first++;
    return first;
}

/* Only between tokens, as a string may span lines. */
static void indent(const RouxNode *node, const GArray *tokens, RouxRewrite *body)
{
    const char *sql = node->cell->source.text, *end = sql + node->statement->span.end;
    for (const RouxToken *token = first_token(tokens); token->text + token->length < end; token++) {
        for (const char *at = token->text + token->length; at < token[1].text; at++) {
            size_t next = (size_t)(at - sql) + 1;
            if (*at == '\n' && at[1] != '\n')
                roux_rewrite_replace(body, (RouxSpan){next - 1, next}, "\n  ");
        }
    }
}

/* Starts a piece at the end of the statement so far. */
static Piece *add_piece(const Compiler *compiler, const RouxNode *node)
{
    GArray *pieces = compiler->compiled->pieces;
    Piece piece = {.cell = node->cell, .start = compiler->compiled->sql->len};
    g_array_append_val(pieces, piece);
    return &g_array_index(pieces, Piece, pieces->len - 1);
}

static void note_exposed(const Compiler *compiler, const RouxNode *node, const GArray *tokens)
{
    const GArray *tables = node->statement->tables;
    for (size_t i = 0; compiler->target->dialect->scope_check && i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        const RouxCell *cell = roux_graph_cell_at(compiler->graph, node, table);
        RouxNode *input = cell ? &compiler->graph->nodes[cell->index] : NULL;
        if (input && !is_tabled(input, compiler) &&
            roux_query_is_in_expression(first_token(tokens),
                                        node->cell->source.text + table->span.start))
            g_ptr_array_add(compiler->compiled->exposed, input);
    }
}

static bool start_body(const Compiler *compiler, const RouxNode *node, const GArray *tokens,
                       Piece *piece, RouxError **err)
{
    piece->body = roux_rewrite_new(node->cell->source.text, node->statement->span);
    roux_names_apply(compiler->names, node, piece->body);
    note_exposed(compiler, node, tokens);
    return roux_dateid_expand(node, tokens, compiler->settings.today, piece->body,
                              &compiler->compiled->reads_date, err) ||
           roux_error_wrap(err, "cell \"%s\"", node->cell->name);
}

static void finish_body(const Compiler *compiler, Piece *piece)
{
    piece->body_start = compiler->compiled->sql->len;
    g_string_append(compiler->compiled->sql, roux_rewrite_text(piece->body));
}

static bool add_cte(const Compiler *compiler, const RouxNode *node, RouxError **err)
{
    GString *sql = compiler->compiled->sql;
    Piece *piece = add_piece(compiler, node);
    g_string_append_printf(sql, "%s AS %s(\n  ", roux_names_of_cell(compiler->names, node->cell),
                           roux_node_is_materialized(node) ? "MATERIALIZED " : "");
    g_autoptr(GArray) tokens = roux_sql_tokenize(node->dialect, node->cell->source.text, NULL);
    if (!start_body(compiler, node, tokens, piece, err))
        return false;
    indent(node, tokens, piece->body);
    finish_body(compiler, piece);
    g_string_append(sql, "\n)");
    return true;
}

/* Gives a CTE a WITH RECURSIVE to itself, so that the cells need not be under one. */
static void nest_recursion(const Compiler *compiler, RouxCteSpans cte, RouxRewrite *body)
{
    const RouxNode *target = compiler->target;
    g_autofree char *spelt =
        g_strndup(target->cell->source.text + cte.name.start, cte.name.end - cte.name.start);
    g_autoptr(GArray) tokens = roux_sql_tokenize(target->dialect, spelt, NULL);
    g_autofree char *name = roux_token_name(first_token(tokens), target->dialect);
    const char *renamed = roux_names_of_cte(compiler->names, target, name);
    g_autofree char *before = g_strdup_printf("%s AS (WITH RECURSIVE ", renamed ? renamed : spelt);
    g_autofree char *after = g_strdup_printf(" SELECT * FROM %s)", renamed ? renamed : spelt);
    roux_rewrite_replace(body, (RouxSpan){cte.whole.start, cte.whole.start}, before);
    roux_rewrite_replace(body, (RouxSpan){cte.whole.end, cte.whole.end}, after);
}

/* The target's own CTEs join the list, since a query around it would not keep its ORDER BY. */
static void merge_with(const Compiler *compiler, RouxRewrite *body)
{
    const RouxStatement *statement = compiler->target->statement;
    const RouxCteSpans *ctes = &g_array_index(statement->opening_ctes, RouxCteSpans, 0);
    roux_rewrite_replace(body, (RouxSpan){statement->span.start, ctes->whole.start}, "");
    if (statement->is_recursive && compiler->target->dialect->recursion_is_strict)
        for (size_t i = 0; i < statement->opening_ctes->len; i++)
            nest_recursion(compiler, ctes[i], body);
}

static bool starts_with_with(const RouxToken *at)
{
    while (roux_token_is(at, "("))
        at++;
    return roux_token_is(at, "with");
}

static bool takes_limit(const RouxToken *at)
{
    bool selects = false;
    for (; at->kind != ROUX_TOKEN_END; at = roux_token_after(at)) {
        if (roux_token_is(at, "limit fetch offset for values"))
            return false;
        selects |= roux_token_is(at, "select");
    }
    return selects;
}

static bool add_target(const Compiler *compiler, bool follows_ctes, RouxError **err)
{
    const RouxNode *node = compiler->target;
    GString *sql = compiler->compiled->sql;
    g_autoptr(GArray) tokens = roux_sql_tokenize(node->dialect, node->cell->source.text, NULL);
    bool merges = follows_ctes && node->statement->opening_ctes->len;
    bool is_wrapped = follows_ctes && !merges && starts_with_with(first_token(tokens));
    if (follows_ctes)
        g_string_append(sql, merges ? ",\n" : "\n");
    Piece *piece = add_piece(compiler, node);
    if (!start_body(compiler, node, tokens, piece, err))
        return false;
    if (merges)
        merge_with(compiler, piece->body);
    g_string_append(sql, is_wrapped ? "SELECT * FROM (" : "");
    finish_body(compiler, piece);
    g_string_append(sql, is_wrapped ? ") AS cell" : "");
    compiler->compiled->takes_limit = takes_limit(first_token(tokens));
    return true;
}

RouxCompiled *roux_compile(const RouxGraph *graph, const RouxNode *node,
                           RouxCompileSettings settings, RouxError **err)
{
    g_autoptr(RouxCompiled) compiled = g_new(RouxCompiled, 1);
    *compiled = (RouxCompiled){g_string_new(NULL), g_ptr_array_new(), g_ptr_array_new(),
                               .pieces = g_array_new(false, false, sizeof(Piece))};
    g_array_set_clear_func(compiled->pieces, piece_clear);
    Compiler compiler = {graph, node, settings, .compiled = compiled};
    g_autoptr(GPtrArray) order = roux_graph_upstream(graph, node, is_tabled, &compiler);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    for (size_t i = 0; i < order->len; i++)
        g_ptr_array_add(is_tabled(order->pdata[i], &compiler) ? compiled->tabled : bodies,
                        order->pdata[i]);
    g_autoptr(RouxNames) names = compiler.names =
        roux_names_new(graph, bodies, compiled->tabled, node->dialect);

    bool recurs = node->statement->is_recursive && !node->dialect->recursion_is_strict;
    const char *opening = recurs ? "WITH RECURSIVE\n" : "WITH\n";
    for (size_t i = 0; i + 1 < bodies->len; i++) {
        g_string_append(compiled->sql, i ? ",\n" : opening);
        if (!add_cte(&compiler, bodies->pdata[i], err))
            return NULL;
    }
    return add_target(&compiler, bodies->len > 1, err) ? g_steal_pointer(&compiled) : NULL;
}

const RouxCell *roux_compiled_blame(const RouxCompiled *compiled, RouxError **err)
{
    RouxError *root = roux_error_root(*err);
    if (root->file || root->sql_offset < 0 || g_strcmp0(root->sql, compiled->sql->str) != 0)
        return NULL;
    size_t offset = (size_t)root->sql_offset;
    const Piece *piece = &g_array_index(compiled->pieces, Piece, compiled->pieces->len - 1);
    while (piece->start > offset && piece > &g_array_index(compiled->pieces, Piece, 0))
        piece--;
    bool is_in_body = offset >= piece->body_start;
    long origin =
        is_in_body ? (long)roux_rewrite_origin(piece->body, offset - piece->body_start) : -1;
    g_clear_pointer(&root->sql, g_free);
    roux_query_blame(piece->cell, origin, err);
    return piece->cell;
}
