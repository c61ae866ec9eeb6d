#include "fuzz/events.h"

#include <string.h>
#include <sys/stat.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/reader.h"
#include "base/value.h"
#include "connection/connection.h"
#include "connectors/sqlite/database.h"
#include "eventstore/sql/functions.h"
#include "eventstore/sql/statement.h"
#include "eventstore/store/draft.h"

#define START_US (INT64_C(1767225600) * ROUX_US_PER_SECOND)

enum { MAX_ANSWER_ROWS = 1000, MAX_SQLITE_STEPS = 20000, MAX_SQLITE_BYTES = 100000 };

static RouxDatum bytes_of(RouxDatumKind kind, const char *text)
{
    return roux_datum_bytes(kind, text, strlen(text));
}

static RouxDatum integer(int64_t value)
{
    return roux_datum_i64(ROUX_DATUM_INTEGER, value);
}

static void add_event(RouxDraft *draft, int64_t id)
{
    static const char *const words[] = {"", "a", "Ab", "/api/v1", "é", "12", "2026-01-01"};
    static const char *const lists[] = {"", "a\xFF", "x\xFFy\xFF"};
    static const int64_t extremes[] = {INT64_MIN, -1, INT64_C(1) << 53, INT64_MAX, 0};
    const RouxDatum none = {0}, word = bytes_of(ROUX_DATUM_TEXT, words[id % 7]);
    const struct {
        const char *name;
        RouxDatum value;
    } fields[] = {
        {"time", roux_datum_i64(ROUX_DATUM_TIME, START_US + id * id * 600 * ROUX_US_PER_SECOND)},
        {"id", integer(id)},
        {"n", id % 5 == 4 ? none : integer(id * 7 % 11 - 3)},
        {"big", integer(extremes[id % 5])},
        {"x", id % 6 == 5 ? none : roux_datum_f64((double)(id * id % 17) / 4 - 1)},
        {"word", id % 8 == 7 ? none : word},
        {"flag", roux_datum_i64(ROUX_DATUM_BOOLEAN, id % 3 == 0)},
        {"mixed", id % 3 == 0   ? word
                  : id % 3 == 1 ? integer(id)
                                : roux_datum_f64((double)id + 0.5)},
        {"tags", bytes_of(ROUX_DATUM_LIST, lists[id % 3])},
        {"http.status", id % 11 == 2 ? integer(500) : none},
        {"sample_rate", id >= FUZZ_N_EVENTS - 4 ? integer(id % 3 + 1) : none},
    };
    size_t row = roux_draft_extend(draft, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        uint32_t field = roux_draft_field(draft, fields[i].name, strlen(fields[i].name));
        if (fields[i].value.kind != ROUX_DATUM_NULL)
            roux_draft_put(draft, row, field, fields[i].value);
    }
}

GBytes *fuzz_events_block(int first, int n)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    for (int id = first; id < first + n; id++)
        add_event(draft, id);
    return roux_draft_encode(draft, NULL);
}

RouxContents *fuzz_events_contents(int first, int n, int block_rows)
{
    RouxContents *contents = roux_contents_new();
    for (int done = 0; done < n; done += block_rows) {
        g_autoptr(GBytes) bytes = fuzz_events_block(first + done, MIN(n - done, block_rows));
        g_autoptr(RouxStoredBlock) block = roux_stored_from_bytes(bytes, NULL);
        roux_contents_add_block(contents, block);
        roux_contents_add_fields_of(contents, block->opened);
    }
    return contents;
}

RouxEventTable *fuzz_events_table_take(RouxContents *contents)
{
    return roux_event_table_new("/nonexistent", "e", contents, -1, &(struct stat){0});
}

/* The host */

static RouxEventTable *open_table(void *table, const char *name, RouxError **err)
{
    if (g_str_equal(name, "e"))
        return roux_event_table_ref(table);
    roux_error_set(err, ROUX_ERROR_SQL, "no such table: %s", name);
    return NULL;
}

static const RouxTemporary *find_no_temporary(G_GNUC_UNUSED void *table,
                                              G_GNUC_UNUSED const char *name)
{
    return NULL;
}

static int give_up(G_GNUC_UNUSED void *data)
{
    return true;
}

/* One for all statements, as on a real connection. */
static RouxConn *open_sqlite(G_GNUC_UNUSED void *table, sqlite3 **db, RouxError **err)
{
    static const RouxConnSettings settings = {.url = "sqlite::memory:"};
    static RouxSqlite *sqlite;
    if (!sqlite) {
        sqlite = (RouxSqlite *)roux_conn_open(&roux_sqlite_connector, &settings, true, NULL, err);
        roux_event_functions_register(sqlite->db, &sqlite->base.monitor);
        sqlite3_progress_handler(sqlite->db, MAX_SQLITE_STEPS, give_up, NULL);
        sqlite3_limit(sqlite->db, SQLITE_LIMIT_LENGTH, MAX_SQLITE_BYTES);
    }
    if (db)
        *db = sqlite->db;
    return &sqlite->base;
}

/* Answers */

/* The order of a sum changes its last digits, and a column of mixed types may have 3.0 for 3. */
static void print_roughly(GString *out, const RouxValue *value)
{
    size_t start = out->len;
    roux_value_print(out, value);
    int64_t integer;
    double number;
    bool is_long = roux_integer_parse(out->str + start, out->len - start, &integer) &&
                   (integer > INT64_C(1) << 53 || integer < -(INT64_C(1) << 53));
    if (!is_long && roux_double_parse(out->str + start, out->len - start, &number))
        g_string_append_printf(g_string_truncate(out, start), "%.9g", number + 0.0);
}

static char *print_row(const RouxBatch *batch, size_t row)
{
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        RouxValue value = roux_column_value(&batch->columns[i], row);
        print_roughly(line, &value);
        g_string_append(line, value.is_null ? "NULL|" : "|");
    }
    return g_string_free(line, false);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *fuzz_events_answer(RouxEventTable *table, const char *sql)
{
    RouxEventHost host = {open_table, find_no_temporary, open_sqlite, table, .now_us = START_US};
    RouxError *error = NULL;
    bool is_cut = false;
    RouxReader *reader = roux_event_statement_run(&host, sql, NULL, &error);
    g_autoptr(RouxBuilder) rows = roux_reader_head_take(
        roux_reader_limit_take(reader, MAX_ANSWER_ROWS, &is_cut), MAX_ANSWER_ROWS, &error);
    if (!rows)
        fuzz_refused(&error);
    if (!rows || is_cut)
        return NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < rows->batch.n_rows; row++)
        g_ptr_array_add(lines, print_row(&rows->batch, row));
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

const char *fuzz_take_query(FuzzInput *input)
{
    /* Seeds and findings choose by place, so the list cannot change without them. */
    static const char *const queries[] = {
        "SELECT * FROM e",
        "SELECT id, word, tags FROM e WHERE n > 0 ORDER BY x DESC, time LIMIT 3",
        "SELECT count(*), count(x), sum(n), avg(x), margin(count(*)), margin(sum(x)) FROM e",
        "SELECT word, min(mixed), max(time), min(x), max(n), max(tags) FROM e GROUP BY 1",
        "SELECT flag, median(x), percentile(n, 0.9), histogram(mixed) FROM e GROUP BY 1",
        "SELECT n, count(DISTINCT word), approx_count_distinct(mixed), samples() FROM e GROUP BY 1",
        "SELECT date_trunc('hour', time), tags, x, sum(id * n + 1) FROM e WHERE word LIKE '%a%' "
        "OR any(tags, 'x') OR x < 2 GROUP BY ALL HAVING count(*) > 0",
        "SELECT big, sum(mixed) FILTER (WHERE id % 2 = 0), max(upper(word)) FROM e "
        "WHERE time > '2020-01-01' AND n IN (-3, 0, 4) GROUP BY 1",
    };
    if (input->length == 0)
        return queries[0];
    input->length--;
    return queries[(uint8_t)*input->bytes++ % G_N_ELEMENTS(queries)];
}
