#include "site.h"

#include "base/builder.h"
#include "connectors/files/files.h"
#include "connectors/odbc/odbc.h"
#include "connectors/postgres/postgres.h"
#include "connectors/sqlite/sqlite.h"
#include "connectors/trino/trino.h"
#include "sql/quote.h"

const Subject sqlite_subject = {"sqlite", &roux_sqlite_connector, .url = "sqlite:site.db"};
static const Subject postgres_subject = {"postgres", &roux_postgres_connector, .url = NULL};
static const Subject files_subject = {"sqlite", &roux_files_connector,
                                      .url = "files:", .suffix = ".csv"};
static const Subject odbc_postgres_subject = {"odbc_postgres", &roux_odbc_connector, .url = NULL};
static const Subject odbc_standard_subject = {"odbc_standard", &roux_odbc_connector,
                                              .quirks.has_own_literals = true};
static const Subject odbc_sqlite_subject = {"odbc_sqlite", &roux_odbc_connector,
                                            .url = "odbc:Driver={SQLite3};Database=site.db"};
const Subject mariadb_subject = {"mariadb", &roux_odbc_connector, .url = NULL};
const Subject trino_subject = {
    "trino", &roux_trino_connector,
    .quirks = {.lacks_indexes = true,
               .outlives_tests = true,
               .endless_query = "SELECT max(quantity) AS most FROM tpch.sf100000.lineitem"}};

/* A new connector joins the conformance suite here. */
static const Subject *const subjects[] = {
    &sqlite_subject,        &postgres_subject,    &files_subject,         &mariadb_subject,
    &odbc_postgres_subject, &odbc_sqlite_subject, &odbc_standard_subject, &trino_subject};

typedef struct {
    const Subject *subject;
    SiteTest test;
} Case;

RouxConn *site_connect(const Site *site, RouxMonitor *monitor)
{
    RouxError *error = NULL;
    RouxConn *conn =
        roux_conn_open(site->subject->connector, &site->settings, true, monitor, &error);
    assert_no_error(error);
    return conn;
}

static void run_case(const void *data)
{
    const Case *test_case = data;
    const Subject *subject = test_case->subject;
    g_autofree char *database = g_ascii_strup(subject->database, -1);
    g_autofree char *variable = g_strdup_printf("ROUX_TEST_%s_URL", database);
    const char *url = subject->url ? subject->url : g_getenv(variable);
    if (!url) {
        g_test_skip_printf("%s is not set", variable);
        return;
    }
    const char *dir = scratch_dir();
    g_autofree char *state_dir = g_build_filename(dir, ".roux", NULL);
    g_autofree char *schema = g_uuid_string_random();
    Site site = {
        .subject = subject,
        .settings = {url, subject->url ? NULL : schema, dir, state_dir, false},
        .strings = g_string_chunk_new(256),
        .monitor = {.interrupted = &site.interrupted},
    };
    site.conn = site_connect(&site, &site.monitor);
    site.other = site_connect(&site, NULL);
    test_case->test(&site);
    roux_conn_close(site.conn);
    if (subject->quirks.outlives_tests) {
        g_autofree char *drop = g_strdup_printf("DROP SCHEMA IF EXISTS \"%s\" CASCADE", schema);
        roux_conn_execute(site.other, drop, NULL); /* a file metastore trips on odd names */
    }
    roux_conn_close(site.other);
    g_string_chunk_free(site.strings);
}

void site_add_test(const Subject *subject, const char *name, SiteTest test)
{
    const char *only = g_getenv("ROUX_TEST_DATABASE");
    if (only && !g_str_equal(only, subject->database))
        return;
    g_autofree char *path = g_strdup_printf("/%s/%s", subject->connector->name, name);
    g_test_add_data_func_full(path, g_memdup2(&(Case){subject, test}, sizeof(Case)), run_case,
                              g_free);
}

void site_add_for_all(const char *name, SiteTest test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
        site_add_test(subjects[i], name, test);
}

void site_add_for_sql(const char *name, SiteTest test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        if (subjects[i]->connector->dialect)
            site_add_test(subjects[i], name, test);
    }
}

RouxPlace site_place(Site *site, const char *name)
{
    g_autofree char *full = g_strconcat(name, site->subject->suffix, NULL);
    return (RouxPlace){.name = g_string_chunk_insert_const(site->strings, full)};
}

enum { MAX_PLACES = 4 };

static size_t split_places(Site *site, const char *names, RouxPlace *places)
{
    g_auto(GStrv) parts = g_strsplit(names, ",", MAX_PLACES);
    size_t n = 0;
    for (; parts[n]; n++)
        places[n] = site_place(site, parts[n]);
    return n;
}

void site_lock(Site *site, const char *names)
{
    RouxPlace places[MAX_PLACES];
    RouxError *error = NULL;
    roux_conn_lock(site->conn, places, split_places(site, names, places), &error);
    assert_no_error(error);
}

bool site_stage(Site *site, const char *name, RouxStageRequest request, RouxStage *stage,
                RouxError **err)
{
    RouxStage unwanted = {0};
    request.place = site_place(site, name);
    bool ok = roux_conn_stage(site->conn, &request, stage ? stage : &unwanted, err);
    roux_stage_clear(&unwanted);
    return ok;
}

void site_stage_rows(Site *site, const char *name, const char *rows)
{
    g_autoptr(RouxReader) reader = rows_from_text(rows);
    RouxError *error = NULL;
    site_stage(site, name, (RouxStageRequest){.rows = reader}, NULL, &error);
    assert_no_error(error);
}

static bool try_publish(Site *site, const char *names, const char *build_id, RouxError **err)
{
    RouxPlace places[MAX_PLACES];
    RouxLedgerRow rows[MAX_PLACES];
    size_t n = split_places(site, names, places);
    for (size_t i = 0; i < n; i++)
        rows[i] = (RouxLedgerRow){.format = 1, .build_id = (char *)build_id, .record = "{}"};
    return roux_conn_publish(site->conn, places, rows, n, err);
}

void site_publish(Site *site, const char *names, const char *build_id)
{
    RouxError *error = NULL;
    try_publish(site, names, build_id, &error);
    assert_no_error(error);
    roux_conn_unlock(site->conn);
}

bool site_try_write(Site *site, const char *name, RouxStageRequest request, RouxError **err)
{
    RouxPlace place = site_place(site, name);
    if (!roux_conn_lock(site->conn, &place, 1, err))
        return false;
    bool ok = site_stage(site, name, request, NULL, err) && try_publish(site, name, "b1", err);
    roux_conn_unlock(site->conn);
    return ok;
}

bool site_try_write_rows(Site *site, const char *name, const char *rows, RouxError **err)
{
    g_autoptr(RouxReader) reader = rows_from_text(rows);
    return site_try_write(site, name, (RouxStageRequest){.rows = reader}, err);
}

void site_write_rows(Site *site, const char *name, const char *rows)
{
    RouxError *error = NULL;
    site_try_write_rows(site, name, rows, &error);
    assert_no_error(error);
}

void site_write_query(Site *site, const char *name, const char *query)
{
    RouxError *error = NULL;
    site_try_write(site, name, (RouxStageRequest){.query = query}, &error);
    assert_no_error(error);
}

void site_write_view(Site *site, const char *name, const char *query)
{
    RouxError *error = NULL;
    site_try_write(site, name, (RouxStageRequest){.query = query, .as_view = true}, &error);
    assert_no_error(error);
}

void assert_ledger(Site *site, const char *name, const char *expected)
{
    RouxPlace place = site_place(site, name);
    RouxLedgerRow row = {0};
    RouxError *error = NULL;
    roux_conn_read_ledger(site->other, &place, 1, &row, &error);
    assert_no_error(error);
    g_autofree char *found =
        g_strdup_printf("%s %d %s %s", row.exists ? "exists" : "absent", row.format,
                        row.build_id ? row.build_id : "-", row.record ? row.record : "-");
    g_assert_cmpstr(found, ==, expected);
    roux_ledger_row_clear(&row);
}

RouxSchema *schema_of(const char *text)
{
    g_autofree char *header = g_strndup(text, strcspn(text, "\n"));
    g_autoptr(RouxReader) rows = rows_from_text(header);
    return roux_schema_copy(rows->schema);
}

void assert_place(RouxConn *conn, RouxPlace place, const char *expected)
{
    /* A file holds no types, so its reader is told them, as the engine does from the ledger. */
    g_autoptr(RouxSchema) types = conn->dialect ? NULL : schema_of(expected);
    RouxError *error = NULL;
    RouxReadRequest request = {place, .types = types, .as_written = types != NULL};
    /* A table's rows have no order, so a column k gives them one. */
    bool has_key = conn->dialect && g_str_has_prefix(expected, "k:integer|");
    g_autofree char *by_key = has_key
                                  ? roux_sql_format(conn->dialect, "SELECT * FROM %T ORDER BY k",
                                                    place.schema, place.name)
                                  : NULL;
    RouxReader *rows =
        by_key ? roux_conn_query(conn, by_key, &error) : roux_conn_read(conn, &request, &error);
    g_autofree char *found = rows_to_text_take(rows, &error);
    assert_no_error(error);
    g_assert_cmpstr(found, ==, expected);
}

void assert_dataset(Site *site, const char *name, const char *expected)
{
    assert_place(site->other, site_place(site, name), expected);
}

void assert_query(RouxConn *conn, const char *sql, const char *expected)
{
    RouxError *error = NULL;
    g_autofree char *found = rows_to_text_take(roux_conn_query(conn, sql, &error), &error);
    assert_no_error(error);
    g_assert_cmpstr(found, ==, expected);
}

void assert_query_fails(RouxConn *conn, const char *sql, RouxErrorCode code, const char *fragment)
{
    RouxError *error = NULL;
    g_assert_false(roux_conn_execute(conn, sql, &error));
    assert_error(&error, code, fragment);
}

void execute(RouxConn *conn, const char *sql)
{
    RouxError *error = NULL;
    roux_conn_execute(conn, sql, &error);
    assert_no_error(error);
}

typedef struct {
    RouxReader reader;
    RouxBuilder *builder;
    int64_t n_given, n_rows;
    bool fails;
} Counter;

static RouxRead counter_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    static const char pad[] = "some text, to give the row a likely width";
    Counter *self = (Counter *)reader;
    if (self->n_given == self->n_rows && self->fails) {
        roux_error_set(err, ROUX_ERROR_DATA, "the source broke");
        return ROUX_READ_FAILED;
    }
    roux_builder_reset(self->builder);
    for (size_t n = 0; n < ROUX_BATCH_ROWS && self->n_given < self->n_rows; n++) {
        roux_append_i64(&self->builder->columns[0], ++self->n_given);
        roux_append_bytes(&self->builder->columns[1], pad, sizeof pad - 1);
    }
    *batch = roux_builder_finish(self->builder, err);
    return (*batch)->n_rows ? ROUX_READ_BATCH : ROUX_READ_END;
}

static void counter_close(RouxReader *reader)
{
    roux_builder_free(((Counter *)reader)->builder);
    g_free(reader);
}

RouxReader *counting_rows(int64_t n_rows, bool fails)
{
    g_autoptr(RouxSchema) schema = schema_of("n:integer|pad:text\n");
    RouxBuilder *builder = roux_builder_new(schema);
    Counter *self = g_new(Counter, 1);
    *self =
        (Counter){{builder->schema, false, counter_next, counter_close}, builder, 0, n_rows, fails};
    return &self->reader;
}
