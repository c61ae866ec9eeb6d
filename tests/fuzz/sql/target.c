/* A notebook, whose SQL cells are compiled; or, without a fence, plain SQL in every dialect. */
#include <string.h>

#include "api/builtins.h"
#include "fuzz/fuzz.h"
#include "fuzz/sql/checks.h"

enum { TODAY = 20468 };

static const RouxFlow *the_flow(void)
{
    static RouxFlow *flow;
    if (!flow)
        flow = roux_flow_load(&roux_builtins, FUZZ_DIR "/sql", NULL, NULL, NULL);
    g_assert_nonnull(flow);
    return flow;
}

/* An error anywhere in the statement is laid at one of the cells. */
static void check_blame(const RouxCompiled *compiled)
{
    const GString *sql = compiled->sql;
    for (size_t offset = 0; offset < sql->len; offset += sql->len / 3 + 1) {
        RouxError *error = NULL;
        roux_error_set(&error, ROUX_ERROR_SQL, "a fault");
        roux_error_sql(&error, sql->str, (long)offset);
        g_assert_nonnull(roux_compiled_blame(compiled, &error));
        fuzz_refused(&error);
    }
}

static bool check_cell(RouxGraph *graph, const RouxCell *cell)
{
    const RouxNode *node = roux_graph_node(graph, cell);
    RouxError *error = node->error ? roux_error_copy(node->error) : NULL;
    g_autoptr(RouxCompiled) compiled =
        error ? NULL : roux_compile(graph, node, (RouxCompileSettings){.today = TODAY}, &error);
    if (!compiled)
        return fuzz_refused(&error);
    /* No cell's text can break out of its place. */
    g_autoptr(GPtrArray) statements = roux_sql_scan(node->dialect, compiled->sql->str, &error);
    if (statements)
        g_assert_cmpuint(statements->len, ==, 1);
    else
        g_assert_cmpint(error->code, ==, ROUX_ERROR_LIMIT);
    roux_error_free(error);
    check_blame(compiled);
    compare_cells_with_sqlite(graph, node, compiled);
    return true;
}

static bool check_notebook(const char *text)
{
    RouxError *error = NULL;
    g_autoptr(RouxNotebook) notebook = roux_notebook_parse("fuzz.md", text, &error);
    if (!notebook)
        return fuzz_refused(&error);
    g_autoptr(RouxGraph) graph = roux_graph_new(the_flow(), notebook);
    bool compiles = true;
    for (size_t i = 0; i < notebook->cells->len; i++) {
        const RouxCell *cell = notebook->cells->pdata[i];
        if (cell->kind == ROUX_CELL_SQL)
            compiles &= check_cell(graph, cell);
    }
    return compiles;
}

static void read_as_table_option(const char *text)
{
    g_autofree char *schema = NULL, *name = NULL;
    RouxError *error = NULL;
    if (!roux_sql_parse_table(text, &schema, &name, &error))
        fuzz_refused(&error);
}

bool fuzz_sql(FuzzInput input)
{
    g_autofree char *text = fuzz_take_rest(&input);
    if (strstr(text, "```"))
        return g_utf8_validate(text, -1, NULL) && check_notebook(text);
    const GPtrArray *connections = the_flow()->connections;
    /* Only a running MariaDB tells of this. */
    static const RouxDialect with_backslashes = {.backslash_strings = true, .backtick_names = true};
    bool is_sql = check_sql_text(&with_backslashes, text);
    for (size_t i = 0; i < connections->len; i++)
        is_sql |= check_sql_text(roux_connection_dialect(connections->pdata[i]), text);
    compare_scan_with_sqlite(text);
    read_as_table_option(text);
    return is_sql;
}
