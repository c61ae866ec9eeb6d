/* SQLite as the judge of what SQL in its dialect means. */
#include <string.h>

#include "connectors/sqlite/database.h"
#include "fuzz/sql/checks.h"

enum { MAX_STEPS = 20000, MAX_BYTES = 10000 };

static int give_up(G_GNUC_UNUSED void *data)
{
    return true;
}

static bool run(sqlite3 *db, const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static sqlite3 *database(void)
{
    static sqlite3 *db;
    if (db)
        return db;
    sqlite3_open(":memory:", &db);
    g_assert_true(run(db,
                      "PRAGMA temp_store = memory;"
                      "CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, 'x');"
                      "CREATE TABLE u (a); INSERT INTO u VALUES (2), (5)"));
    sqlite3_progress_handler(db, MAX_STEPS, give_up, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_BYTES);
    return db;
}

/* Only a query may be prepared, since some pragmas act at once. */
static int note_table(void *tables, int action, const char *table, G_GNUC_UNUSED const char *column,
                      const char *schema, G_GNUC_UNUSED const char *view)
{
    if (action == SQLITE_READ && schema && (g_str_equal(table, "t") || g_str_equal(table, "u")))
        g_hash_table_add(tables, g_strdup(table));
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
                 action == SQLITE_RECURSIVE;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

static sqlite3_stmt *prepare_query(const char *sql, GHashTable *tables, const char **tail)
{
    sqlite3_stmt *query = NULL;
    sqlite3_set_authorizer(database(), note_table, tables);
    sqlite3_prepare_v2(database(), sql, -1, &query, tail);
    sqlite3_set_authorizer(database(), NULL, NULL);
    return query;
}

void compare_scan_with_sqlite(const char *sql)
{
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *tail = NULL;
    g_autoptr(sqlite3_stmt) query = prepare_query(sql, tables, &tail);
    g_autoptr(GPtrArray) statements = query ? roux_sql_scan(&roux_sqlite_dialect, sql, NULL) : NULL;
    /* SQLite lets a parameter's name hold brackets and quotes, as Tcl's variables do. */
    if (!statements || sqlite3_bind_parameter_count(query) > 0)
        return;
    g_assert_cmpuint(statements->len, >, 0);
    const RouxStatement *first = statements->pdata[0];
    g_assert_true(sql + first->span.end <= tail);
    if (statements->len > 1)
        g_assert_true(tail <= sql + ((const RouxStatement *)statements->pdata[1])->span.start);
    for (size_t i = 0; i < first->tables->len; i++)
        g_hash_table_remove(tables, g_array_index(first->tables, RouxTableRef, i).name);
    g_assert_cmpuint(g_hash_table_size(tables), ==, 0);
}

/* A hash of the rows, in any order. False if the query fails. */
static bool digest(const char *sql, guint *sum)
{
    sqlite3_stmt *prepared = NULL;
    sqlite3_prepare_v2(database(), sql, -1, &prepared, NULL);
    g_autoptr(sqlite3_stmt) query = prepared;
    int status = SQLITE_ERROR;
    for (*sum = 0; query && (status = sqlite3_step(query)) == SQLITE_ROW;) {
        guint row = 1;
        for (int i = 0; i < sqlite3_column_count(query); i++) {
            const unsigned char *text = sqlite3_column_text(query, i);
            row = row * 31 + (text ? g_str_hash(text) : 0);
        }
        *sum += row;
    }
    return status == SQLITE_DONE;
}

static bool digest_step_by_step(const GPtrArray *cells, guint *sum)
{
    bool ran = run(database(), "BEGIN");
    for (size_t i = 0; ran && i < cells->len; i++) {
        const RouxNode *node = cells->pdata[i];
        RouxSpan span = node->statement->span;
        g_autofree char *body =
            g_strndup(node->cell->source.text + span.start, span.end - span.start);
        g_autofree char *making =
            ROUX_SQLITE_SQL("CREATE TEMP TABLE %I AS %s", node->cell->name, body);
        ran = i + 1 < cells->len ? run(database(), making) : digest(body, sum);
    }
    run(database(), "ROLLBACK");
    return ran;
}

void compare_cells_with_sqlite(const RouxGraph *graph, const RouxNode *node,
                               const RouxCompiled *compiled)
{
    static const char pattern[] =
        /* A table differs from a CTE in these. */
        "random|rowid|oid|sqlite_|pragma|temp|collate|cast|changes|now|current"
        /* A renamed cell is known to give an error in JOIN (t), where SQLite loses its alias, */
        "|[(]\\s*\\w+_(cell|cte|[0-9a-f]{6})\\b"
        /* and before an alias without AS that is a keyword elsewhere. */
        "|AS \\w+\\s+(window|offset|fetch|for|with|tablesample|overriding)\\b";
    static GRegex *incomparable;
    if (!incomparable)
        incomparable = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    if (node->dialect != &roux_sqlite_dialect || compiled->tabled->len || compiled->reads_date ||
        g_regex_match(incomparable, compiled->sql->str, 0, NULL))
        return;
    g_autoptr(GPtrArray) cells = roux_graph_upstream(graph, node, NULL, NULL);
    guint expected = 0, actual = 0;
    if (!digest_step_by_step(cells, &expected))
        return;
    if (digest(compiled->sql->str, &actual))
        g_assert_cmpuint(actual, ==, expected);
    else if (sqlite3_errcode(database()) != SQLITE_INTERRUPT)
        g_error("%s, in:\n%s", sqlite3_errmsg(database()), compiled->sql->str);
}
