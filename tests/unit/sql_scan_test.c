/* Finding statements, tables and parameters. */
#include <string.h>

#include "sql/guess.h"
#include "sql/lexer.h"
#include "sql/reserved.h"
#include "sql/sql.h"
#include "tests/support/rows.h"

static const RouxDialect postgres = {
    .dollar_strings = true, .escape_strings = true, .nested_comments = true};
static const RouxDialect sqlite = {
    .bracket_names = true, .backtick_names = true, .names_ignore_case = true, .ctes_see_all = true};

/* `found` lists the tables, then the parameters, with "|" between statements. A table is marked
 * "." if qualified, "!" if written and "+" if it can take an alias. */
typedef struct {
    const char *sql, *found;
} Case;

static const Case common_cases[] = {
    {"", ""},
    {" ; -- nothing\n;", ""},
    {"SELECT * FROM a", "a+"},
    {"select * from A x, b AS y, \"c\" \"z\", s.d, \"S\" . e e", "a b c .d+ .e"},
    {"SELECT * FROM a JOIN b ON a.x = f(b.x, 1), c LEFT OUTER JOIN d USING (x, y), e",
     "a+ b+ c+ d+ e+"},
    {"SELECT * FROM a NATURAL JOIN b CROSS JOIN c WHERE x IN (y, z)", "a+ b+ c+"},
    {"SELECT * FROM ((a JOIN b ON true) JOIN (c, d) ON true) j, e", "a+ b+ c+ d+ e+"},
    {"SELECT * FROM a JOIN b ON CASE WHEN x THEN y END = 1, c", "a+ b+ c+"},
    {"SELECT (SELECT max(x) FROM a), y FROM (SELECT x, y FROM b) s, c", "a+ b+ c+"},
    {"SELECT * FROM ((SELECT x FROM a) UNION SELECT x FROM b ORDER BY x, y) u", "a+ b+"},
    {"SELECT * FROM (VALUES (1), (x)) v, a", "a+"},
    {"SELECT 1 WHERE EXISTS (SELECT 1 FROM a) AND x = ANY (SELECT y FROM b)", "a+ b+"},
    {"SELECT x FROM a GROUP BY x, y HAVING z ORDER BY x, y LIMIT m, n", "a+"},
    {"SELECT sum(x) OVER w FROM a WINDOW w AS (), v AS (w ORDER BY x, y)", "a+"},
    {"SELECT * FROM f(1, x), s.g((SELECT 1 FROM a)) AS t(x, y), b", "a+ b+"},
    {"SELECT * FROM order, values", "order+ values+"},
    {"SELECT * FROM données", "données+"},

    {"SELECT extract(day FROM x), substring(y FROM 1 FOR 2), trim(BOTH FROM z, w)", ""},
    {"SELECT overlay(x PLACING y FROM z), position(x IN y) FROM a", "a+"},
    {"SELECT extract(day FROM (SELECT x FROM a))", "a+"},
    {"SELECT x IS DISTINCT FROM y, z IS NOT DISTINCT FROM w FROM a", "a+"},
    {"SELECT * FROM a JOIN b ON x IS DISTINCT FROM y, c", "a+ b+ c+"},
    {"SELECT orders, 1 AS orders, orders.x FROM a orders ORDER BY orders", "a"},
    {"SELECT t.from, 1 AS from, 2 AS table, x FROM a JOIN b ON t.order = 1, c", "a+ b+ c+"},
    {"SELECT 'FROM x', \"FROM y\" -- FROM z\n/* FROM w */ FROM/**/a", "a+"},
    {"SELECT replace(x, y, z), 1. FROM a", "a+"},

    {"SELECT :a, 1-:b_2 FROM t LIMIT:n", "t+ :a :b_2 :n"},
    {"SELECT x::text, :p::date, 'a:b', \"c:d\", 'it''s :e' -- :f", ":p"},

    {"WITH c AS (SELECT * FROM a) SELECT * FROM c, s.c, b", "a+ .c+ b+"},
    {"WITH c(x) AS MATERIALIZED (SELECT 1), d AS NOT MATERIALIZED (SELECT * FROM C) "
     "SELECT * FROM d",
     ""},
    {"WITH a AS (SELECT * FROM a) SELECT * FROM a", "a+"},
    {"WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c, lim WHERE i < n) "
     "SELECT sum(i) FROM c",
     "lim+"},
    {"WITH RECURSIVE c AS (SELECT * FROM d), d AS (SELECT 1) SELECT * FROM c", ""},
    {"SELECT * FROM (WITH c AS (SELECT 1) SELECT * FROM c) x, c", "c+"},
    {"WITH c AS (SELECT 1) SELECT * FROM (WITH c AS (SELECT * FROM c) SELECT * FROM c) x, c", ""},
    {"WITH c AS (WITH d AS (SELECT 1) SELECT * FROM d) SELECT * FROM d", "d+"},
    {"WITH c AS (SELECT 1) SELECT * FROM c; SELECT * FROM c", "| c+"},
    {"WITH a AS (SELECT 1) INSERT INTO a SELECT * FROM a", "a!+"},
    {"INSERT INTO a WITH c AS (SELECT 1) SELECT * FROM c", "a!+"},

    {"INSERT INTO a (x, y) VALUES (1, :y), (2, 3) RETURNING x, y", "a!+ :y"},
    {"INSERT INTO a AS t SELECT * FROM b ON CONFLICT (x) DO UPDATE SET x = 1, y = 2", "a! b+"},
    {"UPDATE a SET x = 1, y = (SELECT 1 FROM b) FROM c, d RETURNING x, y", "a!+ b+ c+ d+"},
    {"UPDATE s.a AS t SET x = y IS DISTINCT FROM z", ".a!"},
    {"DELETE FROM a WHERE x IN (SELECT x FROM b)", "a!+ b+"},
    {"EXPLAIN UPDATE a SET x = 1", "a!+"},
    {"CREATE TEMP TABLE IF NOT EXISTS a AS SELECT * FROM b", "a! b+"},
    {"CREATE TABLE a (x int REFERENCES b (x) ON UPDATE SET NULL ON DELETE CASCADE)", "a! b"},
    {"CREATE VIEW v (x) AS WITH c AS (SELECT 1) SELECT * FROM c, a", "v! a+"},
    {"CREATE UNIQUE INDEX i ON a (x, y); DROP INDEX i; ANALYZE a", "a! | | a"},
    {"ALTER TABLE a RENAME TO b; DROP VIEW IF EXISTS v", "a! | v!"},
    {"BEGIN; SELECT 'p;q'; -- ;\nEND", "| |"},
    {"SELECT (1 FROM a; SELECT 1) FROM b; SELECT (; TABLE c", "b+ | | c"},
};

static const Case postgres_cases[] = {
    {"SELECT * FROM \"Orders\", \"a\"\"b\"", "Orders+ a\"b+"},
    {"WITH \"C\" AS (SELECT 1) SELECT * FROM c", "c+"},
    {"WITH c AS (SELECT * FROM d), d AS (SELECT 1) SELECT * FROM c, d", "d+"},
    {"WITH a AS (SELECT 1 UNION SELECT x FROM a) SELECT * FROM a", "a+"},
    {"WITH RECURSIVE c AS (SELECT 1) SEARCH DEPTH FIRST BY x, y SET o CYCLE x, y SET z USING p, "
     "d AS (SELECT 1) SELECT * FROM c, d, e",
     "e+"},
    {"WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone", "a!+"},
    {"SELECT $$ FROM x; :a $$, $t$ $$ ' $t$, $1, a$b$ FROM a", "a+"},
    {"SELECT E'\\' FROM x', '\\' FROM a", "a+"},
    {"SELECT /* /* */ FROM x */ 1 FROM a", "a+"},
    {"SELECT v[1:n], v[lo:hi], v[lo :hi], v[f(x):n], v[:lo:hi], v[: n]", ":lo"},
    {"SELECT v[:i], v[1: :n], ARRAY[:a, CASE WHEN x THEN :b END], json_object('k':v)",
     ":i :n :a :b"},
    {"SELECT * FROM a JOIN b ON x = ARRAY[y, z], c", "a+ b+ c+"},
    {"SELECT * FROM a, LATERAL (SELECT * FROM b) x JOIN LATERAL f(x) ON true", "a+ b+"},
    {"SELECT * FROM unnest(x) WITH ORDINALITY AS u(v, n), ROWS FROM (f(), g()) r, a", "a+"},
    {"SELECT * FROM ONLY a, b *, c TABLESAMPLE system (1) FOR UPDATE OF a, b", "a+ b c+"},
    {"SELECT x::timestamp WITH TIME ZONE FROM a", "a+"},
    {"TABLE a UNION TABLE ONLY b; SELECT * FROM (TABLE c) t", "a b | c"},
    {"SELECT x INTO TEMP TABLE a FROM b", "a! b+"},
    {"DELETE FROM ONLY a t USING b JOIN c USING (x), d WHERE true", "a! b+ c+ d+"},
    {"MERGE INTO a USING b ON a.x = b.x WHEN MATCHED THEN UPDATE SET x = 1, y = 2 "
     "WHEN NOT MATCHED THEN INSERT VALUES (1)",
     "a!+ b+"},
    {"TRUNCATE a, ONLY b; DROP TABLE c, d CASCADE; LOCK TABLE e IN SHARE MODE",
     "a! b! | c! d! | e"},
    {"CREATE TABLE a (LIKE b); REFRESH MATERIALIZED VIEW CONCURRENTLY v", "a! b | v!"},
    {"COMMENT ON TABLE a IS 'x'; VACUUM (ANALYZE) b", "a! | b"},
    {"GRANT SELECT ON a, b TO r; REVOKE SELECT ON TABLE c FROM r; GRANT ALL ON SCHEMA s TO r",
     "a! b! | c! |"},
    {"COPY a (x) FROM STDIN; COPY b TO STDOUT; COPY (SELECT * FROM c) TO STDOUT", "a! | b | c+"},
    {"CREATE TRIGGER t AFTER UPDATE ON a EXECUTE FUNCTION f(); TABLE b", "a! | b"},
    {"CREATE FUNCTION f(IN x int) RETURNS int BEGIN ATOMIC SELECT 1 FROM a; END; TABLE b",
     "a+ | b"},
};

static const Case sqlite_cases[] = {
    {"SELECT * FROM \"Orders\", [a b], `c``d`, 'e'", "orders+ a b+ c`d+ e+"},
    {"WITH \"C\" AS (SELECT 1) SELECT * FROM c", ""},
    {"WITH c AS (SELECT * FROM d), d AS (SELECT 1) SELECT * FROM c", ""},
    {"WITH c AS (SELECT 1 UNION SELECT x + 1 FROM c) SELECT * FROM c", ""},
    {"SELECT [a:b], '\\', /* /* */ :c FROM a", "a+ :c"},
    {"WITH c AS (SELECT 1) SELECT x IN a, (x NOT IN s.b), x IN c, x IN f(1)", "a .b"},
    {"SELECT * FROM a INDEXED BY i, b NOT INDEXED, c 'alias'", "a+ b+ c"},
    {"REPLACE INTO a VALUES (1); UPDATE OR IGNORE b NOT INDEXED SET x = 1", "a!+ | b!+"},
    {"CREATE TRIGGER t AFTER UPDATE OF x, y ON a BEGIN "
     "UPDATE b SET x = CASE WHEN y THEN 1 END; SELECT 1 FROM c; DELETE FROM d; END; SELECT 1 FROM "
     "e",
     "a! b! c+ d! | e+"},
    {"VACUUM INTO 'copy.db'", ""},
};

static GPtrArray *scan(const RouxDialect *dialect, const char *sql)
{
    g_autoptr(RouxError) error = NULL;
    GPtrArray *statements = roux_sql_scan(dialect, sql, &error);
    assert_no_error(error);
    return statements;
}

static char *describe(const RouxDialect *dialect, const char *sql)
{
    g_autoptr(GPtrArray) statements = scan(dialect, sql);
    GString *found = g_string_new(NULL);
    for (unsigned i = 0; i < statements->len; i++) {
        const RouxStatement *statement = statements->pdata[i];
        g_string_append(found, i ? "| " : "");
        for (unsigned j = 0; j < statement->tables->len; j++) {
            RouxTableRef table = g_array_index(statement->tables, RouxTableRef, j);
            g_string_append_printf(found, "%s%s%s%s ", table.qualified ? "." : "", table.name,
                                   table.written ? "!" : "", table.can_alias ? "+" : "");
        }
        for (unsigned j = 0; j < statement->params->len; j++)
            g_string_append_printf(found, ":%s ",
                                   g_array_index(statement->params, RouxParamRef, j).name);
    }
    return g_strchomp(g_string_free(found, FALSE));
}

static void check_cases(const RouxDialect *dialect, const Case *cases, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        g_autofree char *found = describe(dialect, cases[i].sql);
        if (strcmp(found, cases[i].found) != 0) {
            g_test_message("%s: found \"%s\", not \"%s\"", cases[i].sql, found, cases[i].found);
            g_test_fail();
        }
    }
}

static void test_references(void)
{
    check_cases(&postgres, common_cases, G_N_ELEMENTS(common_cases));
    check_cases(&sqlite, common_cases, G_N_ELEMENTS(common_cases));
    check_cases(&postgres, postgres_cases, G_N_ELEMENTS(postgres_cases));
    check_cases(&sqlite, sqlite_cases, G_N_ELEMENTS(sqlite_cases));
}

static void assert_span(const char *sql, RouxSpan span, const char *expected)
{
    g_assert_cmpmem(sql + span.start, span.end - span.start, expected, strlen(expected));
}

static void test_statements(void)
{
    const char *sql = "/* a */ select 'p;q' as v; -- end\n"
                      "WITH \"Up\" AS (SELECT :n) SELECT 8 FROM s . \"T\" -- checked";
    g_autoptr(GPtrArray) statements = scan(&postgres, sql);
    g_assert_cmpuint(statements->len, ==, 2);
    const RouxStatement *first = statements->pdata[0];
    const RouxStatement *second = statements->pdata[1];
    assert_span(sql, first->span, "select 'p;q' as v");
    g_assert_true(first->terminated);
    assert_span(sql, second->span, "WITH \"Up\" AS (SELECT :n) SELECT 8 FROM s . \"T\"");
    g_assert_false(second->terminated);
    assert_span(sql, g_array_index(second->tables, RouxTableRef, 0).span, "s . \"T\"");
    assert_span(sql, g_array_index(second->params, RouxParamRef, 0).span, ":n");
    g_assert_cmpuint(second->ctes->len, ==, 1);
    g_assert_cmpstr(second->ctes->pdata[0], ==, "up");
}

static void assert_all_queries(const char *sql, bool expected)
{
    g_autoptr(GPtrArray) statements = scan(&postgres, sql);
    g_assert_cmpuint(statements->len, ==, 5);
    for (unsigned i = 0; i < statements->len; i++)
        g_assert_cmpint(((RouxStatement *)statements->pdata[i])->is_query, ==, expected);
}

static void test_is_query(void)
{
    assert_all_queries("((SELECT 1)) UNION SELECT 2; VALUES (1); TABLE a;"
                       "WITH c AS (SELECT 1) TABLE c; SELECT * FROM a FOR UPDATE",
                       true);
    assert_all_queries("SELECT 1 INTO a; WITH c AS (UPDATE a SET x = 1 RETURNING x) TABLE c;"
                       "WITH c AS (SELECT 1) DELETE FROM a; EXPLAIN SELECT 1; SET x = 1",
                       false);
}

static void test_calls(void)
{
    static const Case cases[] = {
        {"SELECT F(), \"G\" (a, h((1, 2)), ',') FROM t WHERE i(x)", "f/0 G/3 h/1 i/1 "},
        {"SELECT 'f(1)', s.f(1), f, f[1] /* f(1) */ -- f(1)", ""},
        {"SELECT x::f(3), CAST(x AS f(3))", ""},
        {"SELECT * FROM t f(a), u AS f(a), g(1) f(a)", "g/1 "},
        {"WITH f(a) AS (SELECT f(1, 2)), g(a) AS (SELECT 1) TABLE g", "f/2 "},
        {"INSERT INTO f(a) SELECT g(1)", "g/1 "},
        {"CREATE INDEX i ON f(g(a))", "g/1 "},
        {"SELECT f(1", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) statements = scan(&postgres, cases[i].sql);
        const GArray *calls = ((RouxStatement *)statements->pdata[0])->calls;
        g_autoptr(GString) found = g_string_new(NULL);
        for (size_t j = 0; j < calls->len; j++) {
            const RouxCallRef *call = &g_array_index(calls, RouxCallRef, j);
            if (!roux_sql_is_reserved(call->name))
                g_string_append_printf(found, "%s/%zu ", call->name, call->n_args);
        }
        g_assert_cmpstr(found->str, ==, cases[i].found);
    }
}

/* For each query, the function that its column "c" is a call of. */
static void test_guessed_functions(void)
{
    static const Case cases[] = {
        {"SELECT DISTINCT F(x) AS C", "f"},
        {"SELECT *, a IS DISTINCT FROM b, f(x) \"c\" FROM t", "f"},
        {"SELECT f(x) + 1 AS c", NULL},
        {"SELECT -f(x) c", NULL},
        {"SELECT t.c FROM (SELECT f(x) AS c) t", "f"},
        {"SELECT f(c) AS c FROM (SELECT 1 AS c UNION SELECT 2)", "f"},
        {"SELECT c + 1 c FROM (SELECT f(x) AS c)", NULL},
        {"SELECT f(x) AS c UNION SELECT 1", NULL},
        {"WITH a AS (SELECT f(x) AS c), b AS (SELECT g(c) AS c FROM a) SELECT * FROM b", NULL},
        {"WITH a AS (SELECT f(x) AS c) SELECT * FROM (SELECT * FROM (SELECT g(c) c FROM a))", "g"},
        {"SELECT", NULL},
    };
    g_autoptr(RouxSchema) result = roux_schema_new();
    roux_schema_add(result, "c", roux_type(ROUX_TEXT));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) functions = roux_sql_guess_functions(&sqlite, cases[i].sql, result);
        g_assert_cmpstr(functions->pdata[0], ==, cases[i].found);
    }
}

static void assert_refused(const RouxDialect *dialect, const char *sql, RouxErrorCode code,
                           const char *message, long offset)
{
    RouxError *error = NULL;
    g_assert_null(roux_sql_scan(dialect, sql, &error));
    g_assert_cmpstr(error->sql, ==, sql);
    g_assert_cmpint(error->sql_offset, ==, offset);
    assert_error(&error, code, message);
}

static void test_unclosed(void)
{
    assert_refused(&sqlite, "SELECT 'it's'", ROUX_ERROR_SQL, "a string is never closed", 12);
    assert_refused(&sqlite, "SELECT \"a", ROUX_ERROR_SQL, "a quoted name is never closed", 7);
    assert_refused(&sqlite, "SELECT [a", ROUX_ERROR_SQL, "a quoted name is never closed", 7);
    assert_refused(&postgres, "SELECT E'\\", ROUX_ERROR_SQL, "a string is never closed", 7);
    assert_refused(&postgres, "SELECT $a$ $b$", ROUX_ERROR_SQL, "a string is never closed", 7);
    assert_refused(&postgres, "1 /* /* */", ROUX_ERROR_SQL, "a comment is never closed", 2);
}

static void test_depth_limit(void)
{
    g_autofree char *opens = g_strnfill(ROUX_SQL_MAX_DEPTH, '(');
    g_autofree char *closes = g_strnfill(ROUX_SQL_MAX_DEPTH, ')');
    g_autofree char *deepest = g_strconcat("SELECT * FROM ", opens, "a", closes, NULL);
    g_autofree char *found = describe(&postgres, deepest);
    g_assert_cmpstr(found, ==, "a+");

    g_autofree char *too_deep = g_strconcat(opens, "(", NULL);
    assert_refused(&postgres, too_deep, ROUX_ERROR_LIMIT, "nested more than 1000 deep",
                   ROUX_SQL_MAX_DEPTH);
}

/* Random queries, written together with what a scan must find in them. Tables and CTEs share a
 * few names, and a bit mask says which are CTEs in scope. */
typedef struct {
    GRand *rand;
    GString *sql, *found;
} Writer;

enum { N_NAMES = 4 };

static int roll(Writer *writer, int n)
{
    return g_rand_int_range(writer->rand, 0, n);
}

static void put(Writer *writer, const char *text)
{
    static const char *const gaps[] = {" ", "\r\n\t", " /* FROM t0; ' */ ", " -- JOIN t1 (\n"};
    g_string_append(writer->sql, text);
    g_string_append(writer->sql, gaps[roll(writer, G_N_ELEMENTS(gaps))]);
}

static void put_name(Writer *writer, int name)
{
    static const char *const spellings[][2] = {{"t", ""}, {"T", ""}, {"\"t", "\""}};
    const char *const *spelling = spellings[roll(writer, G_N_ELEMENTS(spellings))];
    g_autofree char *text = g_strdup_printf("%s%d%s", spelling[0], name, spelling[1]);
    put(writer, text);
}

static void put_query(Writer *writer, unsigned ctes, int depth);

static void put_subquery(Writer *writer, unsigned ctes, int depth)
{
    put(writer, "(");
    put_query(writer, ctes, depth - 1);
    put(writer, ")");
}

static void put_expression(Writer *writer, unsigned ctes, int depth)
{
    static const char *const decoys[] = {
        "t0",        "'FROM t1'", "extract(day FROM t2)",   "t3.t0::text",
        "f(t0, t1)", "t0[t1:t2]", "t0 IS DISTINCT FROM t1", "$$ JOIN t2 $$",
    };
    if (depth > 0 && roll(writer, 4) == 0)
        put_subquery(writer, ctes, depth);
    else
        put(writer, decoys[roll(writer, G_N_ELEMENTS(decoys))]);
}

static void put_from_item(Writer *writer, unsigned ctes, int depth)
{
    int shape = depth > 0 ? roll(writer, 4) : 0;
    if (shape == 3) {
        put_subquery(writer, ctes, depth);
        put(writer, "t1");
    } else if (shape == 2) {
        bool bracketed = roll(writer, 2);
        put(writer, bracketed ? "(" : "");
        put_from_item(writer, ctes, depth - 1);
        put(writer, "LEFT JOIN");
        put_from_item(writer, ctes, depth - 1);
        put(writer, "ON");
        put_expression(writer, ctes, depth);
        put(writer, bracketed ? ")" : "");
    } else {
        int name = roll(writer, N_NAMES);
        bool aliased = roll(writer, 2);
        put_name(writer, name);
        put(writer, aliased ? "AS t2" : "");
        if (!(ctes >> name & 1))
            g_string_append_printf(writer->found, "t%d%s ", name, aliased ? "" : "+");
    }
}

static unsigned put_with(Writer *writer, unsigned ctes, int depth)
{
    int first = roll(writer, N_NAMES - 1);
    bool recursive = roll(writer, 2);
    put(writer, recursive ? "WITH RECURSIVE" : "WITH");
    if (recursive)
        ctes |= 3U << first;
    for (int name = first; name <= first + 1; name++) {
        put(writer, name == first ? "" : ",");
        put_name(writer, name);
        put(writer, "AS");
        put_subquery(writer, ctes, depth);
        ctes |= 1U << name;
    }
    return ctes;
}

static void put_query(Writer *writer, unsigned ctes, int depth)
{
    if (depth > 0 && roll(writer, 3) == 0)
        ctes = put_with(writer, ctes, depth);
    put(writer, "SELECT t0,");
    put_expression(writer, ctes, depth);
    put(writer, "FROM");
    put_from_item(writer, ctes, depth);
    while (roll(writer, 3) == 0) {
        put(writer, ",");
        put_from_item(writer, ctes, depth);
    }
    if (roll(writer, 2)) {
        put(writer, "ORDER BY t3,");
        put_expression(writer, ctes, depth);
    }
}

static void test_random_queries(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GString) sql = g_string_new(NULL);
        g_autoptr(GString) found = g_string_new(NULL);
        put_query(&(Writer){rand, sql, found}, 0, 3);
        check_cases(&postgres, &(Case){sql->str, g_strchomp(found->str)}, 1);
    }
}

static void assert_spans_in_order(const RouxStatement *statement)
{
    size_t reached = statement->span.start;
    for (unsigned i = 0; i < statement->tables->len; i++) {
        RouxSpan span = g_array_index(statement->tables, RouxTableRef, i).span;
        g_assert_cmpuint(reached, <=, span.start);
        reached = span.end;
    }
    g_assert_cmpuint(reached, <=, statement->span.end);
}

/* A rewrite relies on ordered spans, however wrong the SQL is. */
static void test_random_nonsense(void)
{
    g_auto(GStrv) words = g_strsplit(
        "( ( ) ) [ ] , . ; * a 'b' :p select from join with recursive as update set or delete into "
        "using table in only lateral search cycle create trigger begin end on grant copy like "
        "window position vacuum",
        " ", -1);
    int n_words = (int)g_strv_length(words);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) sql = g_string_new(NULL);
        for (int n = g_rand_int_range(rand, 1, 24); n > 0; n--)
            g_string_append_printf(sql, "%s ", words[g_rand_int_range(rand, 0, n_words)]);
        g_autoptr(GPtrArray) statements = scan(&postgres, sql->str);
        for (unsigned j = 0; j < statements->len; j++)
            assert_spans_in_order(statements->pdata[j]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scan/references", test_references);
    g_test_add_func("/scan/statements", test_statements);
    g_test_add_func("/scan/is-query", test_is_query);
    g_test_add_func("/scan/calls", test_calls);
    g_test_add_func("/scan/guessed-functions", test_guessed_functions);
    g_test_add_func("/scan/unclosed", test_unclosed);
    g_test_add_func("/scan/depth-limit", test_depth_limit);
    g_test_add_func("/scan/random-queries", test_random_queries);
    g_test_add_func("/scan/random-nonsense", test_random_nonsense);
    return g_test_run();
}
