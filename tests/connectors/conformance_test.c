/* What every connector promises. A test may ask what a connector can do, never what it is called.
 * conformance_sql_test.c goes on for those that run SQL, and support/site.c lists them. */
#include <math.h>

#include "base/builder.h"
#include "base/calendar.h"
#include "base/number.h"
#include "base/reader.h"
#include "base/type.h"
#include "base/value.h"
#include "support/site.h"

#define OLD_ROWS "id:integer\n1\n"
#define NEW_ROWS "id:integer|name:text\n2|nut\n3|bolt\n"

static void assert_round_trip(Site *site, const char *rows)
{
    site_write_rows(site, "t", rows);
    assert_dataset(site, "t", rows);
}

static void test_table_is_complete(Site *site)
{
    g_assert_true(roux_connector_check(site->subject->connector, NULL));
    g_assert_true(!site->conn->dialect == !site->subject->connector->dialect);
    g_assert_nonnull(site->conn->server);
}

static void test_edge_values(Site *site)
{
    static const char *const tables[] = {
        "k:integer|v:boolean\n1|true\n2|false\n3|NULL\n",
        "k:integer|v:integer\n1|9223372036854775807\n2|-9223372036854775808\n3|0\n4|NULL\n",
        "k:integer|v:double\n1|0.30000000000000004\n2|5.0\n3|1.7976931348623157e+308\n4|1e-300\n"
        "5|NULL\n",
        "k:integer|v:decimal(15,2)\n1|9999999999999.99\n2|-0.01\n3|0.00\n4|5.00\n5|1.10\n6|NULL\n",
        "k:integer|v:decimal(15,15)\n1|0.999999999999999\n2|-0.000000000000001\n",
        "k:integer|v:decimal(15,0)\n1|-999999999999999\n2|0\n",
        "k:integer|v:text\n1|\n2|NULL\n3|007\n4|1e3\n5| padded \n6|it's \"so\", a\\b\n7|日本 "
        "🦊\n"
        "8|\\N\n9|tab\there\rand back\n10|NA\n",
        "k:integer|v:date\n1|0001-01-01\n2|9999-12-31\n3|1969-12-31\n4|2024-02-29\n5|NULL\n",
        "k:integer|v:timestamp\n1|0001-01-01 00:00:00\n2|9999-12-31 23:59:59.999999\n"
        "3|1969-12-31 23:59:59.000001\n4|NULL\n",
        "k:integer|v:timestamptz\n1|0001-01-01 00:00:00+00:00\n"
        "2|9999-12-31 23:59:59.999999+00:00\n3|NULL\n",
        "k:integer|v:blob\n1|\\x\n2|\\x00ff0a22\n3|NULL\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        assert_round_trip(site, tables[i]);
}

static void test_types_without_values(Site *site)
{
    assert_round_trip(site, "a:boolean|b:integer|c:double|d:decimal(9,3)|e:text|f:date|"
                            "g:timestamp|h:timestamptz|i:blob\n");
    assert_round_trip(site, "k:integer|a:date|b:double\n1|NULL|NULL\n");
}

static void assert_kept_or_refused(Site *site, const char *rows, bool kept, RouxErrorCode code)
{
    if (kept) {
        assert_round_trip(site, rows);
        return;
    }
    site_write_rows(site, "t", OLD_ROWS);
    RouxError *error = NULL;
    g_assert_false(site_try_write_rows(site, "t", rows, &error));
    assert_error(&error, code, "\"odd\"");
    assert_dataset(site, "t", OLD_ROWS);
}

static void test_nan(Site *site)
{
    const RouxDialect *dialect = site->conn->dialect;
    assert_kept_or_refused(site, "odd:double\n1.5\nNaN\n", !dialect || dialect->nan,
                           ROUX_ERROR_DATA);
}

static void test_infinity(Site *site)
{
    const RouxDialect *dialect = site->conn->dialect;
    assert_kept_or_refused(site, "k:integer|odd:double\n1|Infinity\n2|-Infinity\n",
                           !dialect || dialect->infinity, ROUX_ERROR_DATA);
}

static void test_wide_decimal(Site *site)
{
    int limit = site->conn->dialect ? site->conn->dialect->max_decimal_digits : 0;
    assert_kept_or_refused(site, "odd:decimal(30,10)\n12345678901234567890.0123456789\n",
                           !limit || limit >= 30, ROUX_ERROR_LIMIT);
}

/* Of lengths around those at which a buffer may end, with characters that straddle its end. */
static void test_long_values(Site *site)
{
    g_autoptr(GString) rows = g_string_new("k:integer|text:text|blob:blob\n");
    int key = 0;
    for (size_t size = 64; size <= 1 << 18; size *= 2) {
        for (size_t length = size - 1; length <= size + (size < 1024 ? 9 : 0); length++) {
            g_string_append_printf(rows, "%d|%.*s", key++, (int)(length % 4), "abc");
            for (size_t i = 0; i < length / 4; i++)
                g_string_append(rows, "🦊");
            g_string_append(rows, "|\\x");
            for (size_t i = 0; i < length; i++)
                g_string_append_printf(rows, "%02zx", i % 251);
            g_string_append_printf(rows, "\n%d|short|NULL\n", key++);
        }
    }
    assert_round_trip(site, rows->str);
}

static void append_random_bytes(RouxColumnBuilder *column, GRand *random)
{
    static const char *const pieces[] = {"a", "0", " ", ",", ";", "\"", "'", "\n", "\r", "\\", "é"};
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (int n = g_rand_int_range(random, 0, 8); n > 0; n--) {
        if (column->type.kind == ROUX_BLOB)
            g_string_append_c(bytes, (char)g_rand_int(random));
        else
            g_string_append(bytes, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    }
    roux_append_bytes(column, bytes->str, bytes->len);
}

static void append_random(RouxColumnBuilder *column, GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    int64_t day = g_rand_int_range(random, ROUX_MIN_DAY, ROUX_MAX_DAY + 1);
    g_autoptr(GString) digits = g_string_new(NULL);
    switch (column->type.kind) {
    case ROUX_BOOLEAN:
        roux_append_i64(column, (int64_t)(bits & 1));
        break;
    case ROUX_INTEGER:
        roux_append_i64(column, (int64_t)bits >> bits % 64);
        break;
    case ROUX_DOUBLE:
        roux_append_f64(column, ldexp((double)(int64_t)bits, (int)(bits % 400) - 260));
        break;
    case ROUX_DECIMAL:
        g_string_printf(digits, "%s%" G_GUINT64_FORMAT ".%04d", day % 2 ? "-" : "",
                        bits % 100000000000 >> bits % 40, g_rand_int_range(random, 1, 10000));
        roux_append_bytes(column, digits->str, digits->len);
        break;
    case ROUX_DATE:
        roux_append_i64(column, day);
        break;
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        roux_append_i64(column, day * ROUX_US_PER_DAY + (int64_t)(bits % ROUX_US_PER_DAY));
        break;
    default:
        append_random_bytes(column, random);
    }
}

static void test_random_rows(Site *site)
{
    g_autoptr(RouxSchema) schema =
        schema_of("k:integer|a:boolean|b:integer|c:double|d:decimal(15,4)|e:text|f:date|"
                  "g:timestamp|h:timestamptz|i:blob\n");
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    g_autoptr(GRand) random = g_rand_new_with_seed(20260131);
    for (int row = 0; row < ROUX_BATCH_ROWS + 1000; row++) {
        roux_append_i64(&builder->columns[0], row);
        for (size_t i = 1; i < schema->n_fields; i++) {
            if (g_rand_int_range(random, 0, 10) == 0)
                roux_append_null(&builder->columns[i]);
            else
                append_random(&builder->columns[i], random);
        }
    }
    const RouxBatch *batch = roux_builder_finish(builder, NULL);
    g_autoptr(RouxReader) rows = roux_reader_of_batch(batch);
    RouxError *error = NULL;
    site_try_write(site, "t", (RouxStageRequest){.rows = rows}, &error);
    assert_no_error(error);
    g_autofree char *expected = rows_to_text_take(roux_reader_of_batch(batch), NULL);
    assert_dataset(site, "t", expected);
}

static void test_odd_names(Site *site)
{
    const char *rows = "Depth [m]:integer|Pipe 2\" wide:integer|select:text|it's; --:text|"
                       "50%s:integer|größe.x:integer|rowid:text\n1|2|a|b|3|4|c\n";
    for (int round = 0; round < 2; round++) {
        site_write_rows(site, "Odd \"Name\"; it's 100%", rows);
        assert_dataset(site, "Odd \"Name\"; it's 100%", rows);
        assert_ledger(site, "Odd \"Name\"; it's 100%", "exists 1 b1 {}");
    }
}

static void test_long_names_stay_apart(Site *site)
{
    g_autofree char *stem = g_strnfill(63, 'x');
    g_autofree char *rows = g_strdup_printf("%s_lo:integer|%s_hi:integer\n1|2\n", stem, stem);
    site_write_rows(site, "t", rows);
    RouxReadRequest request = {.place = site_place(site, "t")};
    g_autofree char *found = rows_to_text_take(roux_conn_read(site->other, &request, NULL), NULL);
    g_assert_true(g_str_has_suffix(found, ":integer\n1|2\n"));
}

static void test_stage_is_private_until_published(Site *site)
{
    site_write_rows(site, "t", OLD_ROWS);
    site_lock(site, "t");
    g_autoptr(RouxReader) rows = rows_from_text(NEW_ROWS);
    RouxStage stage = {0};
    g_assert_true(site_stage(site, "t", (RouxStageRequest){.rows = rows}, &stage, NULL));
    g_assert_cmpint(stage.n_rows, ==, 2);
    g_assert_cmpuint(stage.schema->n_fields, ==, 2);
    g_assert_cmpstr(stage.schema->fields[1].name, ==, "name");
    assert_place(site->conn, (RouxPlace){.name = stage.name}, NEW_ROWS);
    assert_dataset(site, "t", OLD_ROWS);
    assert_ledger(site, "t", "exists 1 b1 {}");

    site_publish(site, "t", "b2");
    assert_dataset(site, "t", NEW_ROWS);
    assert_ledger(site, "t", "exists 1 b2 {}");
    roux_stage_clear(&stage);
}

static void test_unlock_discards(Site *site)
{
    site_write_rows(site, "a", OLD_ROWS);
    site_lock(site, "a,b");
    site_stage_rows(site, "a", NEW_ROWS);
    site_stage_rows(site, "b", NEW_ROWS);
    roux_conn_unlock(site->conn);
    assert_dataset(site, "a", OLD_ROWS);
    assert_ledger(site, "a", "exists 1 b1 {}");
    assert_ledger(site, "b", "absent 0 - -");

    site_write_rows(site, "b", OLD_ROWS);
    assert_dataset(site, "a", OLD_ROWS);
    assert_dataset(site, "b", OLD_ROWS);
}

static void test_closing_discards(Site *site)
{
    site_write_rows(site, "t", OLD_ROWS);
    site_lock(site, "t");
    site_stage_rows(site, "t", NEW_ROWS);
    roux_conn_close(site->conn);
    assert_dataset(site, "t", OLD_ROWS);

    site->conn = site_connect(site, NULL);
    assert_round_trip(site, NEW_ROWS);
}

static void test_later_stage_wins(Site *site)
{
    site_lock(site, "a,b");
    site_stage_rows(site, "a", OLD_ROWS);
    site_stage_rows(site, "b", OLD_ROWS);
    site_stage_rows(site, "a", NEW_ROWS);
    site_publish(site, "a,b", "b7");
    assert_dataset(site, "a", NEW_ROWS);
    assert_dataset(site, "b", OLD_ROWS);
    assert_ledger(site, "a", "exists 1 b7 {}");
    assert_ledger(site, "b", "exists 1 b7 {}");
}

static void test_failed_stage_spares_the_others(Site *site)
{
    site_write_rows(site, "b", OLD_ROWS);
    site_lock(site, "a,b");
    site_stage_rows(site, "a", NEW_ROWS);
    g_autoptr(RouxReader) broken = counting_rows(10000, true);
    RouxError *error = NULL;
    g_assert_false(site_stage(site, "b", (RouxStageRequest){.rows = broken}, NULL, &error));
    assert_error(&error, ROUX_ERROR_DATA, "the source broke");
    site_publish(site, "a", "b2");
    assert_dataset(site, "a", NEW_ROWS);
    assert_dataset(site, "b", OLD_ROWS);
}

static void test_failed_stage_can_be_repeated(Site *site)
{
    site_lock(site, "t");
    g_autoptr(RouxReader) broken = counting_rows(10000, true);
    g_assert_false(site_stage(site, "t", (RouxStageRequest){.rows = broken}, NULL, NULL));
    site_stage_rows(site, "t", NEW_ROWS);
    site_publish(site, "t", "b1");
    assert_dataset(site, "t", NEW_ROWS);
}

static void test_ledger_keeps_any_record(Site *site)
{
    assert_ledger(site, "t", "absent 0 - -");
    site_lock(site, "t");
    site_stage_rows(site, "t", OLD_ROWS);
    RouxPlace place = site_place(site, "t");
    RouxLedgerRow row = {.format = 99, .build_id = "x'y", .record = "{\"é\":\"it's \\\\ \\\"\"}"};
    g_assert_true(roux_conn_publish(site->conn, &place, &row, 1, NULL));
    roux_conn_unlock(site->conn);
    assert_ledger(site, "t", "exists 99 x'y {\"é\":\"it's \\\\ \\\"\"}");
}

static void test_ledger_of_many_places(Site *site)
{
    enum { N = 3000 };
    site_write_rows(site, "t7", OLD_ROWS);
    site_write_rows(site, "t2999", OLD_ROWS);
    g_autofree RouxPlace *places = g_new(RouxPlace, N);
    g_autofree RouxLedgerRow *rows = g_new0(RouxLedgerRow, N);
    for (int i = 0; i < N; i++) {
        g_autofree char *name = g_strdup_printf("t%d", i);
        places[i] = site_place(site, name);
    }
    g_assert_true(roux_conn_read_ledger(site->other, places, N, rows, NULL));
    for (int i = 0; i < N; i++) {
        bool built = i == 7 || i == 2999;
        g_assert_cmpint(rows[i].exists, ==, built);
        g_assert_cmpstr(rows[i].build_id, ==, built ? "b1" : NULL);
        roux_ledger_row_clear(&rows[i]);
    }
}

static void test_lock_excludes(Site *site)
{
    RouxPlace places[] = {site_place(site, "a"), site_place(site, "b")};
    g_assert_true(roux_conn_lock(site->other, &places[1], 1, NULL));
    roux_monitor_start_timeout(&site->monitor, 0.1);
    RouxError *error = NULL;
    g_assert_false(roux_conn_lock(site->conn, places, 2, &error));
    assert_error(&error, ROUX_ERROR_TIMEOUT, "");
    roux_conn_unlock(site->other);

    /* The attempt that failed holds nothing. */
    RouxMonitor impatient = {0};
    roux_monitor_start_timeout(&impatient, 20);
    g_autoptr(RouxConn) third = site_connect(site, &impatient);
    g_assert_true(roux_conn_lock(third, places, 2, NULL));
    if (!site->subject->connector->single_writer) {
        site->monitor.deadline_us = 0;
        site_write_rows(site, "c", OLD_ROWS);
    }
    roux_conn_unlock(third);
}

enum { N_TURNS = 8 };

/* Adds one to the build id under the lock, so that a lost update shows in the total. */
static void *take_turns(void *data)
{
    Site site = *(const Site *)data;
    site.strings = g_string_chunk_new(64);
    site.conn = site_connect(&site, NULL);
    for (int turn = 0; turn < N_TURNS; turn++) {
        site_lock(&site, "t");
        RouxPlace place = site_place(&site, "t");
        RouxLedgerRow row = {0};
        g_assert_true(roux_conn_read_ledger(site.conn, &place, 1, &row, NULL));
        int64_t count = row.build_id ? g_ascii_strtoll(row.build_id, NULL, 10) : 0;
        g_autofree char *next = g_strdup_printf("%" G_GINT64_FORMAT, count + 1);
        site_stage_rows(&site, "t", OLD_ROWS);
        site_publish(&site, "t", next);
        roux_ledger_row_clear(&row);
    }
    roux_conn_close(site.conn);
    g_string_chunk_free(site.strings);
    return NULL;
}

static void test_writers_take_turns(Site *site)
{
    GThread *writers[3];
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i] = g_thread_new("writer", take_turns, site);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        g_thread_join(writers[i]);
    assert_ledger(site, "t", "exists 1 24 {}");
}

static bool interrupt(void *site, G_GNUC_UNUSED const RouxBatch *batch,
                      G_GNUC_UNUSED RouxError **err)
{
    ((Site *)site)->interrupted = true;
    return true;
}

static void test_cancelled_stage(Site *site)
{
    site_write_rows(site, "t", OLD_ROWS);
    g_autoptr(RouxReader) endless =
        roux_reader_watch_take(counting_rows(INT64_MAX, false), interrupt, site);
    RouxError *error = NULL;
    g_assert_false(site_try_write(site, "t", (RouxStageRequest){.rows = endless}, &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
    assert_dataset(site, "t", OLD_ROWS);

    site->interrupted = false;
    assert_round_trip(site, NEW_ROWS);
}

enum { POLLED_ROWS = 2000 };

typedef struct {
    RouxConn *conn;
    RouxReadRequest request;
    atomic_int n_reads;
    atomic_bool done;
} Poller;

static bool count_rows(void *count, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    *(size_t *)count += batch->n_rows;
    return true;
}

static void *poll_table(void *data)
{
    Poller *poller = data;
    for (; !poller->done; poller->n_reads++) {
        RouxError *error = NULL;
        size_t count = 0;
        g_autoptr(RouxReader) rows = roux_conn_read(poller->conn, &poller->request, &error);
        if (rows)
            roux_reader_drain(rows, count_rows, &count, &error);
        assert_no_error(error);
        g_assert_true(count == POLLED_ROWS || count == 2 * POLLED_ROWS);
    }
    return NULL;
}

static void test_readers_see_old_or_new(Site *site)
{
    Poller poller = {.conn = site->other, .request.place = site_place(site, "t")};
    GThread *thread = NULL;
    for (int round = 0; round < 12 || poller.n_reads < 12; round++) {
        g_autoptr(RouxReader) rows = counting_rows(POLLED_ROWS << round % 2, false);
        RouxError *error = NULL;
        site_try_write(site, "t", (RouxStageRequest){.rows = rows}, &error);
        assert_no_error(error);
        if (!thread)
            thread = g_thread_new("poller", poll_table, &poller);
    }
    poller.done = true;
    g_thread_join(thread);
}

static void test_read_only(Site *site)
{
    site_write_rows(site, "t", OLD_ROWS);
    roux_conn_close(site->conn);
    site->settings.read_only = true;
    site->conn = site_connect(site, NULL);
    assert_place(site->conn, site_place(site, "t"), OLD_ROWS);
    g_autoptr(RouxError) error = NULL;
    g_assert_false(site_try_write_rows(site, "t", NEW_ROWS, &error));
    g_assert_nonnull(strstr(roux_error_root(error)->message, "read"));
    if (site->conn->dialect)
        g_assert_false(roux_conn_execute(site->conn, "DELETE FROM t", NULL));
    assert_dataset(site, "t", OLD_ROWS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    site_add_for_all("table-is-complete", test_table_is_complete);
    site_add_for_all("edge-values", test_edge_values);
    site_add_for_all("types-without-values", test_types_without_values);
    site_add_for_all("nan", test_nan);
    site_add_for_all("infinity", test_infinity);
    site_add_for_all("long-values", test_long_values);
    site_add_for_all("wide-decimal", test_wide_decimal);
    site_add_for_all("random-rows", test_random_rows);
    site_add_for_all("odd-names", test_odd_names);
    site_add_for_all("long-names-stay-apart", test_long_names_stay_apart);
    site_add_for_all("stage-is-private-until-published", test_stage_is_private_until_published);
    site_add_for_all("unlock-discards", test_unlock_discards);
    site_add_for_all("closing-discards", test_closing_discards);
    site_add_for_all("later-stage-wins", test_later_stage_wins);
    site_add_for_all("failed-stage-spares-the-others", test_failed_stage_spares_the_others);
    site_add_for_all("failed-stage-can-be-repeated", test_failed_stage_can_be_repeated);
    site_add_for_all("ledger-keeps-any-record", test_ledger_keeps_any_record);
    site_add_for_all("ledger-of-many-places", test_ledger_of_many_places);
    site_add_for_all("lock-excludes", test_lock_excludes);
    site_add_for_all("writers-take-turns", test_writers_take_turns);
    site_add_for_all("cancelled-stage", test_cancelled_stage);
    site_add_for_all("readers-see-old-or-new", test_readers_see_old_or_new);
    site_add_for_all("read-only", test_read_only);
    return g_test_run();
}
