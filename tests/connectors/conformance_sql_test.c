/* What every connector with a dialect promises, beyond conformance_test.c. */
#include "base/type.h"
#include "sql/quote.h"
#include "support/site.h"

#define ALL_TYPES                                                                                  \
    "a:boolean|b:integer|c:double|d:decimal(9,2)|e:text|f:date|g:timestamp|h:timestamptz|i:blob\n" \
    "true|-7|-2.5|5.00|it's|2026-01-31|2026-01-31 08:00:00.000250|2026-01-31 08:00:00+00:00|"      \
    "\\x00ff\n"
#define PARTS "id:integer|name:text\n1|bolt\n2|nut\n"
#define ENDLESS "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i FROM c) SELECT max(i) FROM c"

static void test_query_keeps_types(Site *site)
{
    site_write_rows(site, "t", ALL_TYPES);
    site_write_query(site, "copy", "SELECT * FROM t");
    assert_dataset(site, "copy", ALL_TYPES);
    site_write_query(site, "mixed",
                     "WITH w AS (SELECT * FROM t) SELECT a, d, f, b + 1 AS n, "
                     "c * 2 AS x, e || '!' AS s FROM w -- the end");
    assert_dataset(site, "mixed",
                   "a:boolean|d:decimal(9,2)|f:date|n:integer|x:double|s:text\n"
                   "true|5.00|2026-01-31|-6|-5.0|it's!\n");
    site_write_query(site, "none", "SELECT d, h FROM t WHERE b = 0");
    assert_dataset(site, "none", "d:decimal(9,2)|h:timestamptz\n");
}

static void test_stage_describes_itself(Site *site)
{
    site_write_rows(site, "parts", PARTS);
    site_lock(site, "t");
    for (int as_view = 0; as_view < 2; as_view++) {
        RouxStageRequest request = {.query = "SELECT name, id * 2 AS twice FROM parts",
                                    .as_view = as_view};
        RouxStage stage = {0};
        g_assert_true(site_stage(site, "t", request, &stage, NULL));
        g_assert_cmpint(stage.n_rows, ==, as_view ? -1 : 2);
        g_assert_cmpstr(stage.schema->fields[1].name, ==, "twice");
        g_assert_cmpint(stage.schema->fields[1].type.kind, ==, ROUX_INTEGER);
        assert_place(site->conn, (RouxPlace){.name = stage.name},
                     "name:text|twice:integer\nbolt|2\nnut|4\n");
        roux_stage_clear(&stage);
    }
    roux_conn_unlock(site->conn);
}

static void test_literals_match_stored_values(Site *site)
{
    site_write_rows(site, "t", ALL_TYPES);
    g_autoptr(RouxReader) rows = rows_from_text(ALL_TYPES);
    const RouxBatch *batch = NULL;
    g_assert_cmpint(roux_reader_next(rows, &batch, NULL), ==, ROUX_READ_BATCH);
    for (size_t i = 0; i < rows->schema->n_fields; i++) {
        g_autoptr(GString) sql = g_string_new(NULL);
        RouxValue value = roux_column_value(&batch->columns[i], 0);
        if (value.type.kind == ROUX_BLOB && site->subject->quirks.has_own_literals)
            continue;
        g_string_printf(sql, "SELECT b FROM t WHERE %s = ", rows->schema->fields[i].name);
        g_assert_true(roux_sql_value(sql, site->conn->dialect, &value, NULL));
        assert_query(site->conn, sql->str, "b:integer\n-7\n");
    }
}

static bool write_typed(Site *site, const char *query, const char *header, RouxError **err)
{
    g_autoptr(RouxSchema) types = schema_of(header);
    return site_try_write(site, "t", (RouxStageRequest){.query = query, .types = types}, err);
}

static void test_declared_types(Site *site)
{
    const char *expected = "n:integer|d:decimal(5,2)|day:date|id:text|name:text\n"
                           "3|2.68|2026-01-31|1|bolt\n";
    site_write_rows(site, "parts", PARTS);
    RouxError *error = NULL;
    write_typed(
        site, "SELECT 3.0 AS n, 2.675 AS d, '2026-01-31' AS day, id, name FROM parts WHERE id = 1",
        "n:integer|d:decimal(5,2)|DAY:date|id:text\n", &error);
    assert_no_error(error);
    assert_dataset(site, "t", expected);

    static const char *const misfits[][2] = {
        {"SELECT 2.5 AS v", "v:integer\n"},
        {"SELECT '12abc' AS v", "v:integer\n"},
        {"SELECT 1234.5 AS v", "v:decimal(5,2)\n"},
        {"SELECT '2026-01-31 12:00:00' AS v", "v:date\n"},
        {"SELECT 2 AS v", "v:boolean\n"},
        {"SELECT 1 AS v", "w:integer\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(misfits); i++) {
        g_test_message("%s as %s", misfits[i][0], misfits[i][1]);
        g_assert_false(write_typed(site, misfits[i][0], misfits[i][1], NULL));
    }
    assert_dataset(site, "t", expected);
}

static void test_query_reads_what_it_replaces(Site *site)
{
    site_write_rows(site, "t", PARTS);
    site_write_query(site, "t", "SELECT * FROM t");
    assert_dataset(site, "t", PARTS);
    g_assert_true(write_typed(site, "SELECT * FROM t", PARTS, NULL));
    assert_dataset(site, "t", PARTS);
    site_write_query(site, "t", "SELECT id + 1 AS id, name FROM t");
    assert_dataset(site, "t", "id:integer|name:text\n2|bolt\n3|nut\n");

    site_write_rows(site, "parts", PARTS);
    site_write_query(site, "t", "SELECT id, parts.name FROM parts JOIN t USING (id)");
    assert_dataset(site, "t", "id:integer|name:text\n2|nut\n");
}

static void test_repeated_column_names(Site *site)
{
    RouxStageRequest request = {.query = "SELECT 1 AS twin, 2 AS twin"};
    g_autoptr(RouxError) error = NULL;
    g_assert_false(site_try_write(site, "t", request, &error));
    g_assert_nonnull(strstr(roux_error_root(error)->message, "twin"));
}

static void test_views(Site *site)
{
    site_write_rows(site, "parts", PARTS);
    site_write_rows(site, "v", "old:text\nx\n");
    site_write_view(site, "v", "SELECT name FROM parts");
    assert_ledger(site, "v", "exists 1 b1 {}");
    site_write_rows(site, "parts", "id:integer|name:text\n3|washer\n");
    assert_dataset(site, "v", "name:text\nwasher\n");

    site_write_view(site, "v", "SELECT id, name FROM parts -- both");
    assert_dataset(site, "v", "id:integer|name:text\n3|washer\n");
    site_write_query(site, "v", "SELECT id FROM v");
    site_write_rows(site, "parts", PARTS);
    assert_dataset(site, "v", "id:integer\n3\n");
}

static void test_others_view_survives(Site *site)
{
    site_write_rows(site, "t", PARTS);
    execute(site->other, "CREATE VIEW theirs AS SELECT name FROM t");
    site_write_rows(site, "t", "id:integer|name:text\n4|screw\n");
    assert_dataset(site, "theirs", "name:text\nscrew\n");
    if (!site->conn->guarantees.guards_attachments)
        return;
    site_write_rows(site, "t", "id:integer|name:text|extra:date\n3|washer|NULL\n");
    assert_dataset(site, "theirs", "name:text\nwasher\n");

    RouxError *error = NULL;
    g_assert_false(site_try_write_rows(site, "t", "id:integer\n4\n", &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "theirs");
    assert_dataset(site, "theirs", "name:text\nwasher\n");
}

static void test_others_index_survives(Site *site)
{
    if (site->subject->quirks.lacks_indexes)
        return;
    site_write_rows(site, "t", PARTS);
    execute(site->other, "CREATE UNIQUE INDEX theirs ON t (name)");
    site_write_rows(site, "t", "id:integer|name:text\n3|washer\n");
    g_assert_false(roux_conn_execute(site->other, "INSERT INTO t VALUES (4, 'washer')", NULL));

    RouxError *error = NULL;
    g_assert_false(site_try_write_rows(site, "t", "id:integer\n4\n", &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "theirs");
    g_assert_false(site_try_write_rows(site, "t", "id:integer|name:text\n1|a\n2|a\n", NULL));
    assert_dataset(site, "t", "id:integer|name:text\n3|washer\n");
}

static void test_indexes(Site *site)
{
    RouxIndex indexes[] = {{2, (const char *[]){"NAME", "id"}}, {1, (const char *[]){"id"}}};
    site_write_rows(site, "parts", PARTS);
    RouxStageRequest request = {.query = "SELECT * FROM parts", .n_indexes = 2, .indexes = indexes};
    for (int round = 0; round < 2; round++)
        g_assert_true(site_try_write(site, "t", request, NULL));

    g_autoptr(RouxError) error = NULL;
    indexes[1].columns = (const char *[]){"nmae"};
    g_assert_false(site_try_write(site, "t", request, &error));
    g_assert_nonnull(strstr(roux_error_root(error)->hint, "\"name\""));
    /* Roux's own indexes do not stand in the way of a change. */
    site_write_rows(site, "t", "other:text\nx\n");
}

static void test_ledger_and_foreign_tables(Site *site)
{
    site_write_rows(site, "t", PARTS);
    execute(site->conn, "CREATE TABLE theirs (n INTEGER)");
    execute(site->other, "CREATE VIEW their_view AS SELECT 1 AS n");
    execute(site->other, "DROP TABLE t");
    assert_ledger(site, "theirs", "exists 0 - -");
    assert_ledger(site, "their_view", "exists 0 - -");
    assert_ledger(site, "t", "absent 1 b1 {}");
    site_write_rows(site, "t", PARTS);
    assert_dataset(site, "t", PARTS);
}

static void test_error_has_position(Site *site)
{
    site_write_rows(site, "parts", PARTS);
    const char *sql = "SELECT 'é', SUM(\"nmae\") FROM parts";
    for (int way = 0; way < 3; way++) {
        g_autoptr(RouxError) error = NULL;
        if (way == 0)
            roux_conn_execute(site->conn, sql, &error);
        else
            site_try_write(site, "t", (RouxStageRequest){.query = sql, .as_view = way == 2},
                           &error);
        g_assert_nonnull(error);
        const RouxError *root = roux_error_root(error);
        g_assert_cmpint(root->code, ==, ROUX_ERROR_SQL);
        g_assert_cmpstr(root->sql, ==, sql);
        g_assert_cmpint(root->sql_offset, ==, strchr(sql, '"') - sql);
    }
}

static void test_one_statement_only(Site *site)
{
    site_write_rows(site, "t", PARTS);
    assert_query_fails(site->conn, "SELECT 1; DELETE FROM t", ROUX_ERROR_SQL, "statement");
    assert_query(site->conn, "SELECT count(*) AS n FROM t; -- all", "n:integer\n2\n");
    g_autoptr(RouxReader) nothing = roux_conn_query(site->conn, "DELETE FROM t", NULL);
    g_assert_cmpuint(nothing->schema->n_fields, ==, 0);
}

static void test_failed_statement_spares_stages(Site *site)
{
    site_lock(site, "t");
    site_stage_rows(site, "t", PARTS);
    assert_query_fails(site->conn, "SELECT * FROM nowhere", ROUX_ERROR_SQL, "nowhere");
    assert_query_fails(site->conn, "SELECT abs(-9223372036854775807 - 1)", ROUX_ERROR_SQL, "abs");
    site_publish(site, "t", "b1");
    assert_dataset(site, "t", PARTS);
}

static void test_user_commit_publishes_nothing(Site *site)
{
    site_write_rows(site, "t", PARTS);
    site_lock(site, "t");
    site_stage_rows(site, "t", "n:integer\n");
    roux_conn_execute(site->conn, "COMMIT", NULL);
    roux_conn_unlock(site->conn);
    assert_dataset(site, "t", PARTS);
}

static void test_temporary_tables(Site *site)
{
    const char *tables[] = {PARTS, ALL_TYPES};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(RouxReader) rows = rows_from_text(tables[i]);
        g_assert_true(roux_conn_load_temporary(site->conn, "Loaded", rows, NULL));
        assert_query(site->conn, "SELECT * FROM \"Loaded\"", tables[i]);
    }
    assert_query_fails(site->other, "SELECT * FROM \"Loaded\"", ROUX_ERROR_SQL, "Loaded");
    site_write_query(site, "t", "SELECT * FROM \"Loaded\"");
    assert_dataset(site, "t", ALL_TYPES);

    RouxStageRequest view = {.query = "SELECT * FROM \"Loaded\"", .as_view = true};
    g_assert_false(site_try_write(site, "v", view, NULL));
}

static void test_rows_from_the_same_connection(Site *site)
{
    g_autoptr(RouxReader) source = counting_rows(10000, false);
    g_assert_true(site_try_write(site, "t", (RouxStageRequest){.rows = source}, NULL));
    RouxReadRequest request = {.place = site_place(site, "t")};
    g_autoptr(RouxReader) rows = roux_conn_read(site->conn, &request, NULL);
    g_assert_true(site_try_write(site, "t", (RouxStageRequest){.rows = rows}, NULL));

    RouxReader *abandoned = roux_conn_read(site->conn, &request, NULL);
    const RouxBatch *batch = NULL;
    g_assert_cmpint(roux_reader_next(abandoned, &batch, NULL), ==, ROUX_READ_BATCH);
    roux_reader_close(abandoned);
    assert_query(site->conn, "SELECT count(*) AS c, max(n) AS n FROM t",
                 "c:integer|n:integer\n10000|10000\n");
}

static void test_timeout(Site *site)
{
    const char *own = site->subject->quirks.endless_query, *endless = own ? own : ENDLESS;
    site_write_rows(site, "t", PARTS);
    roux_monitor_start_timeout(&site->monitor, 0.05);
    assert_query_fails(site->conn, endless, ROUX_ERROR_TIMEOUT, "");

    site->monitor.deadline_us = 0;
    site_lock(site, "t");
    roux_monitor_start_timeout(&site->monitor, 0.05);
    RouxError *error = NULL;
    g_assert_false(site_stage(site, "t", (RouxStageRequest){.query = endless}, NULL, &error));
    assert_error(&error, ROUX_ERROR_TIMEOUT, "");
    roux_conn_unlock(site->conn);

    site->monitor.deadline_us = 0;
    assert_place(site->conn, site_place(site, "t"), PARTS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    site_add_for_sql("query-keeps-types", test_query_keeps_types);
    site_add_for_sql("stage-describes-itself", test_stage_describes_itself);
    site_add_for_sql("literals-match-stored-values", test_literals_match_stored_values);
    site_add_for_sql("declared-types", test_declared_types);
    site_add_for_sql("query-reads-what-it-replaces", test_query_reads_what_it_replaces);
    site_add_for_sql("repeated-column-names", test_repeated_column_names);
    site_add_for_sql("views", test_views);
    site_add_for_sql("others-view-survives", test_others_view_survives);
    site_add_for_sql("others-index-survives", test_others_index_survives);
    site_add_for_sql("indexes", test_indexes);
    site_add_for_sql("ledger-and-foreign-tables", test_ledger_and_foreign_tables);
    site_add_for_sql("error-has-position", test_error_has_position);
    site_add_for_sql("one-statement-only", test_one_statement_only);
    site_add_for_sql("failed-statement-spares-stages", test_failed_statement_spares_stages);
    site_add_for_sql("user-commit-publishes-nothing", test_user_commit_publishes_nothing);
    site_add_for_sql("temporary-tables", test_temporary_tables);
    site_add_for_sql("rows-from-the-same-connection", test_rows_from_the_same_connection);
    site_add_for_sql("timeout", test_timeout);
    return g_test_run();
}
