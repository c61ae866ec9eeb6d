/* Random events and random queries, answered by the event store and by plain SQLite. There, an
 * event is stored as many times as its sample_rate says. ROUX_TEST_SEED and ROUX_TEST_ROUNDS choose
 * other and longer runs.
 *
 * The queries keep clear of the stated differences: arithmetic and sums are over fields that hold
 * only numbers, no field holds both true and 1, and lists are ordered only as text. */
#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>

#include "base/calendar.h"
#include "base/reader.h"
#include "base/value.h"
#include "connection/connection.h"
#include "connectors/events/events.h"
#include "eventstore/store/draft.h"
#include "eventstore/store/writer.h"
#include "support/rows.h"

#define START_US (INT64_C(1767225600) * ROUX_US_PER_SECOND)
#define PICK(world, ...)                                                                           \
    ((const char *[]){__VA_ARGS__})[below(world, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

enum { TIME, RATE, ID, SMALL, WIDE, REAL, NUMBER, WORD, FLAG, MIXED, TAGS, N_FIELDS };

static const char *const field_names[N_FIELDS] = {"time", "sample_rate", "id",     "small",
                                                  "wide", "real",        "number", "word",
                                                  "flag", "mixed",       "tags"};

typedef struct {
    GRand *random;
    sqlite3 *oracle; /* has the table `e`, weighted, and `stored`, with each event once */
    RouxConnSettings settings;
    RouxConn *conn;
    bool is_sampled;
    int64_t n_events;
    GPtrArray *texts;
} World;

static size_t below(World *world, size_t n)
{
    return (size_t)g_rand_int_range(world->random, 0, (gint32)n);
}

ROUX_PRINTF(2) static const char *text(World *world, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(world->texts, made);
    return made;
}

/* Events */

static RouxDatum word_datum(World *world)
{
    const char *word =
        PICK(world, "", "a", "ab", "Ab", "b", "/api/v1", "/api/v2", "é", "a%b", "z z");
    return roux_datum_bytes(ROUX_DATUM_TEXT, word, strlen(word));
}

static RouxDatum integer_datum(World *world, int64_t least, size_t n)
{
    return roux_datum_i64(ROUX_DATUM_INTEGER, least + (int64_t)below(world, n));
}

static RouxDatum random_value(World *world, int field)
{
    switch (field) {
    case TIME: {
        int64_t seconds =
            world->n_events * 7 - (below(world, 10) ? 0 : (int64_t)below(world, 9000));
        return roux_datum_i64(ROUX_DATUM_TIME, START_US + seconds * ROUX_US_PER_SECOND);
    }
    case RATE:
        return world->is_sampled ? integer_datum(world, 1, 4) : (RouxDatum){0};
    case ID:
        return roux_datum_i64(ROUX_DATUM_INTEGER, world->n_events);
    case SMALL:
        return integer_datum(world, -3, 9);
    case WIDE:
        return roux_datum_i64(ROUX_DATUM_INTEGER, integer_datum(world, -9999, 30000).i64 * 100003);
    case REAL:
        return roux_datum_f64((double)integer_datum(world, -200, 900).i64 / 4);
    case NUMBER:
        return below(world, 3) ? integer_datum(world, 0, 40)
                               : roux_datum_f64((double)below(world, 40) + 0.25);
    case WORD:
        return word_datum(world);
    case FLAG:
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, (int64_t)below(world, 2));
    case MIXED:
        return random_value(world, below(world, 2) ? WORD : NUMBER);
    default: {
        const char *list = PICK(world, "", "a\xFF", "b\xFF",
                                "a\xFF"
                                "b\xFF",
                                "c\xFF"
                                "ab\xFF");
        return roux_datum_bytes(ROUX_DATUM_LIST, list, strlen(list));
    }
    }
}

static void tell_oracle(sqlite3_stmt *insert, int place, RouxDatum value)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    roux_datum_print(printed, value);
    if (value.kind == ROUX_DATUM_NULL)
        sqlite3_bind_null(insert, place);
    else if (value.kind <= ROUX_DATUM_INTEGER)
        sqlite3_bind_int64(insert, place, value.i64);
    else if (value.kind == ROUX_DATUM_DOUBLE)
        sqlite3_bind_double(insert, place, value.f64);
    else
        sqlite3_bind_text(insert, place, printed->str, -1, SQLITE_TRANSIENT);
}

/* In each block a field is always there, often there, or never. */
static GBytes *random_block(World *world, size_t n_rows, sqlite3_stmt *insert)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    size_t gaps_in_four[N_FIELDS] = {0};
    for (int field = RATE; field < N_FIELDS; field++)
        gaps_in_four[field] =
            field == ID || !world->n_events ? 0 : below(world, 3) * below(world, 3);
    for (size_t row = 0; row < n_rows; row++, world->n_events++) {
        RouxFieldValue values[N_FIELDS];
        size_t n = 0;
        for (int field = 0; field < N_FIELDS; field++) {
            RouxDatum value =
                below(world, 4) < gaps_in_four[field] ? (RouxDatum){0} : random_value(world, field);
            tell_oracle(insert, field + 1, value);
            const char *name = field_names[field];
            if (value.kind != ROUX_DATUM_NULL)
                values[n++] = (RouxFieldValue){roux_draft_field(draft, name, strlen(name)), value};
        }
        roux_draft_add(draft, values, n);
        g_assert_cmpint(sqlite3_step(insert), ==, SQLITE_DONE);
        sqlite3_reset(insert);
    }
    return roux_draft_encode(draft, NULL);
}

static void run_in_oracle(World *world, const char *sql)
{
    g_assert_cmpint(sqlite3_exec(world->oracle, sql, NULL, NULL, NULL), ==, SQLITE_OK);
}

static void fill(World *world, size_t most_rows)
{
    run_in_oracle(world, "CREATE TABLE stored (time, sample_rate, id, small, wide, real, number, "
                         "word, flag, mixed, tags)");
    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(world->oracle, "INSERT INTO stored VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       -1, &insert, NULL);
    g_autofree char *dir = roux_events_dir(&world->settings);
    g_autoptr(RouxEventWriter) writer = roux_event_writer_open(dir, "e", NULL, NULL);
    enum { N_BLOCKS = 5 };
    for (int i = 0; i < N_BLOCKS; i++) {
        g_autoptr(GBytes) block =
            random_block(world, i == 1 ? most_rows : 1 + below(world, 150), insert);
        g_assert_true(roux_event_writer_add(writer, block, NULL));
        if (below(world, 2) || i == N_BLOCKS - 1)
            g_assert_true(roux_event_writer_commit(writer, NULL, NULL));
    }
    sqlite3_finalize(insert);
    run_in_oracle(world,
                  "CREATE TABLE e AS SELECT s.* FROM stored s JOIN (VALUES (1), (2), (3), (4))"
                  " ON column1 <= coalesce(sample_rate, 1) ORDER BY id");
}

/* Expressions. In them, «a|b» is a for the event store and b for SQLite. */

static const char *condition(World *world, int depth);

static const char *number(World *world, int depth)
{
    size_t choice = depth ? below(world, 12) : 0;
    const char *a = choice > 3 ? number(world, depth - 1) : NULL;
    const char *b = choice > 3 ? number(world, depth - 1) : NULL;
    switch (choice) {
    case 3:
        return PICK(world, "0", "1", "3", "-2", "17", "2.5", "NULL", "length(word)",
                    "«absent|NULL»");
    case 4:
    case 5:
        return text(world, "(%s %s %s)", a, PICK(world, "+", "-"), b);
    case 6:
        return text(world, "%s * %s", a, PICK(world, "2", "-3", "0.5", "small"));
    case 7:
        return text(world, "(%s %s)", a, PICK(world, "/ 4", "/ 2.0", "% 7", "% small", "/ 0"));
    case 8:
        return text(world, "CASE WHEN %s THEN %s ELSE %s END", condition(world, depth - 1), a, b);
    case 9:
        return text(world, "%s(%s, %s)", PICK(world, "coalesce", "nullif", "max"), a, b);
    case 10:
        return text(world, "%s(%s)", PICK(world, "abs", "- ", "round"), a);
    case 11:
        return text(world, "CASE small WHEN 1 THEN %s WHEN 2 THEN %s END", a, b);
    default:
        return PICK(world, "small", "wide", "real", "number", "id", "SMALL");
    }
}

static const char *word(World *world)
{
    return PICK(world, "word", "word", "lower(word)", "word || small", "substr(word, 2)",
                "coalesce(word, 'none')", "CAST(small AS TEXT)", "typeof(mixed)",
                "CAST(tags AS TEXT)");
}

static const char *instant(World *world)
{
    int64_t seconds =
        START_US / ROUX_US_PER_SECOND + (int64_t)below(world, (size_t)world->n_events * 8);
    const char *spelt = text(world, "datetime(%" PRId64 ", 'unixepoch')", seconds);
    g_autoptr(json_t) iso = roux_instant_to_json(seconds * ROUX_US_PER_SECOND);
    return below(world, 2) ? text(world, "«%" PRId64 "|%s»", seconds, spelt)
                           : text(world, "«'%s'|%s»", json_string_value(iso), spelt);
}

static const char *condition(World *world, int depth)
{
    const char *compare = PICK(world, "=", "<>", "<", "<=", ">", ">=", "IS", "IS NOT");
    const char *negation = PICK(world, "", "NOT ");
    int less = MAX(depth - 1, 0);
    switch (below(world, depth ? 15 : 11)) {
    case 0:
        return text(world, "%s %s %s", number(world, less), compare, number(world, less));
    case 1:
        return text(world, "%s %s %d", number(world, less), compare, (int)below(world, 40) - 5);
    case 2:
        return text(world, "%s %s %s", word(world), compare,
                    PICK(world, "'ab'", "''", "'b'", "mixed"));
    case 3:
        return text(world, "mixed %s %s", compare, PICK(world, "7", "7.25", "'a'", "number"));
    case 4:
        return text(world, "%s %sIN (%s)", PICK(world, "small", "number", "word", "mixed"),
                    negation,
                    PICK(world, "1, 2, 30", "'a', 'é', 3.25", "0, NULL", "",
                         "SELECT mixed FROM «e|stored» WHERE id < 9"));
    case 5:
        return text(world, "%s %sBETWEEN %s AND 20", number(world, less), negation,
                    number(world, 0));
    case 6:
        return text(world, "%s IS %sNULL", field_names[RATE + below(world, N_FIELDS - RATE)],
                    negation);
    case 7:
        return text(world, "%s %s%s", word(world), negation,
                    PICK(world, "LIKE 'a%'", "LIKE '_b'", "GLOB '*[12]'", "LIKE 'a!%b' ESCAPE '!'",
                         "«REGEXP '^/api/v[12]$'|GLOB '/api/v[12]'»"));
    case 8:
        return text(world, "time %s %s", compare, instant(world));
    case 9:
        return PICK(world, "flag", "flag = TRUE", "CAST(small AS TEXT) = 2", "flag IS NOT FALSE",
                    "small IS TRUE", "real > (SELECT avg(small) FROM e)");
    case 10:
        return PICK(world,
                    "«any(tags, 'a', 'c')|ifnull(tags LIKE '%\"a\"%' OR tags LIKE '%\"c\"%', 0)»",
                    "«all(tags, 'a', 'b')|tags IS '[\"a\",\"b\"]'»",
                    "«'b' <> ALL(tags)|ifnull(tags NOT LIKE '%\"b\"%', 1)»");
    case 11:
        return text(world, "NOT (%s)", condition(world, less));
    default:
        return text(world, "(%s %s %s)", condition(world, less), PICK(world, "AND", "OR"),
                    condition(world, less));
    }
}

/* A zero is added to a number, which may otherwise be taken for a position, or be -0.0. */
static const char *key(World *world)
{
    switch (below(world, 6)) {
    case 0:
        return text(world, "%s + 0", number(world, 1));
    case 1:
        return word(world);
    case 2:
        return text(world, "(%s)", condition(world, 1));
    case 3:
        return PICK(world,
                    "«time_bucket('5m', time)|datetime(unixepoch(time) / 300 * 300, 'unixepoch')»",
                    "«date_trunc('hour', time)|strftime('%Y-%m-%d %H:00:00', time)»",
                    "«date_trunc('month', time)|datetime(time, 'start of month')»",
                    "«time + INTERVAL '1h30m'|datetime(time, '+90 minutes')»",
                    "«epoch(time)|unixepoch(time)»");
    default:
        return field_names[below(world, TAGS)];
    }
}

static const char *aggregate(World *world)
{
    const char *call;
    switch (below(world, 6)) {
    case 0:
        call = "count(*)";
        break;
    case 1:
        call = text(world, "count(%s%s)", PICK(world, "", "DISTINCT "), key(world));
        break;
    case 2:
        call = text(world, "%s(%s)", PICK(world, "min", "max"), key(world));
        break;
    case 3:
        if (below(world, 2))
            return "«samples()|count(DISTINCT id)»";
        /* fall through */
    default:
        call = text(world, "%s(%s)", PICK(world, "sum", "sum", "avg", "total"), number(world, 2));
    }
    return below(world, 4) ? call : text(world, "%s FILTER (WHERE %s)", call, condition(world, 1));
}

/* Queries */

/* `table` is what SQLite reads. */
static const char *source(World *world, const char *table)
{
    const char *from = text(world, "«e|%s»", table);
    while (!below(world, 3))
        from = text(world, "(SELECT * FROM %s WHERE %s%s)", from, condition(world, 1),
                    PICK(world, "", " ORDER BY word"));
    return below(world, 4) ? text(world, "%s WHERE %s", from, condition(world, 2)) : from;
}

static const char *direction(World *world)
{
    return PICK(world, "", " DESC", " NULLS LAST", " DESC NULLS FIRST");
}

static const char *limit(World *world)
{
    return PICK(world, "", "", " LIMIT 1", " LIMIT 10", " LIMIT 7 OFFSET 3");
}

static const char *grouped(World *world)
{
    const char *having =
        below(world, 3) ? "" : text(world, " HAVING %s > 2", PICK(world, "count(*)", "sum(small)"));
    return text(world, "SELECT %s AS k, %s AS j, %s AS v, count(*) AS n FROM %s GROUP BY 1, j%s",
                key(world), key(world), aggregate(world), source(world, "e"), having);
}

/* These have SQLite aggregate raw rows. */
static const char *unweighted_query(World *world)
{
    if (below(world, 2))
        return text(
            world,
            "SELECT %s, %s, %s FROM e %s JOIN (SELECT id AS other, word AS w FROM e WHERE %s)"
            " ON other = id + 1 AND %s AND w <> 'b' WHERE %s GROUP BY 1 ORDER BY 1",
            key(world), "count(w)", aggregate(world), PICK(world, "", "LEFT"), condition(world, 1),
            condition(world, 1), condition(world, 1));
    return text(world,
                "SELECT id, sum(%s) OVER (PARTITION BY %s ORDER BY id), %s FROM %s ORDER BY id",
                number(world, 1), key(world), key(world), source(world, "e"));
}

static const char *query(World *world)
{
    switch (below(world, world->is_sampled ? 9 : 11)) {
    case 0:
        return text(world, "SELECT %s, %s, %s FROM %s", aggregate(world), aggregate(world),
                    aggregate(world), source(world, "e"));
    case 1:
        return text(world, "SELECT %s, %s, id FROM %s ORDER BY 1%s, id%s", key(world), key(world),
                    source(world, "stored"), direction(world), limit(world));
    case 2:
        return text(world, "SELECT DISTINCT %s FROM %s ORDER BY 1%s%s", key(world),
                    source(world, "e"), direction(world), limit(world));
    case 3:
        return text(world,
                    "WITH v AS (SELECT %s AS k, %s AS x FROM %s) SELECT k, sum(x * 2), "
                    "count(x) FROM v WHERE x IS NOT 1 GROUP BY k ORDER BY k",
                    key(world), number(world, 1), source(world, "e"));
    case 4:
        return text(world,
                    "SELECT k, max(v), sum(n) FROM (%s) WHERE j IS NOT NULL AND n > 1 GROUP BY k "
                    "ORDER BY k",
                    grouped(world));
    case 5:
        return text(world,
                    "SELECT %s AS k, %s, sum(count(*)) OVER (ORDER BY count(*)) FROM %s GROUP BY k "
                    "ORDER BY k%s",
                    key(world), aggregate(world), source(world, "e"), limit(world));
    case 6:
        return text(world, "SELECT id, %s FROM %s UNION SELECT -1, %s FROM e ORDER BY 1, 2%s",
                    number(world, 1), source(world, "stored"), "count(*)", limit(world));
    case 7:
    case 8:
        return text(world, "%s ORDER BY n%s, k%s, j%s", grouped(world), direction(world),
                    direction(world), limit(world));
    default:
        return unweighted_query(world);
    }
}

static char *choose_side(const char *both, const char *side)
{
    g_autoptr(GRegex) choice = g_regex_new("«([^«»|]*)\\|([^«»]*)»", 0, 0, NULL);
    return g_regex_replace(choice, both, -1, 0, side, 0, NULL);
}

/* Comparing */

static bool is_same(const RouxValue *ours, sqlite3_stmt *theirs, int column)
{
    int type = sqlite3_column_type(theirs, column);
    if (ours->is_null || type == SQLITE_NULL)
        return ours->is_null && type == SQLITE_NULL;
    g_autoptr(GString) printed = g_string_new(NULL);
    if (ours->type.kind == ROUX_TIMESTAMPTZ)
        roux_timestamp_print(printed, ours->i64, ' ');
    else if (ours->type.kind == ROUX_BOOLEAN)
        g_string_append_c(printed, ours->i64 ? '1' : '0');
    else
        roux_value_print(printed, ours);
    if (type == SQLITE_TEXT)
        return !roux_kind_is_number(ours->type.kind) &&
               g_str_equal(printed->str, sqlite3_column_text(theirs, column));
    char *end;
    double value = g_ascii_strtod(printed->str, &end),
           wanted = sqlite3_column_double(theirs, column);
    return printed->len && !*end && fabs(value - wanted) <= fabs(wanted) * 1e-12;
}

typedef struct {
    sqlite3_stmt *expected;
    size_t n_rows;
} Comparison;

static bool compare_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Comparison *comparison = data;
    for (size_t row = 0; row < batch->n_rows; row++, comparison->n_rows++) {
        if (sqlite3_step(comparison->expected) != SQLITE_ROW)
            return roux_error_set(err, ROUX_ERROR_DATA, "row %zu is one too many",
                                  comparison->n_rows);
        for (size_t i = 0; i < batch->schema->n_fields; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            if (is_same(&value, comparison->expected, (int)i))
                continue;
            g_autofree char *ours = roux_value_excerpt(&value);
            const char *theirs = (const char *)sqlite3_column_text(comparison->expected, (int)i);
            return roux_error_set(err, ROUX_ERROR_DATA, "row %zu, column %zu is %s, not %s",
                                  comparison->n_rows, i, ours, theirs ? theirs : "NULL");
        }
    }
    return true;
}

/* Gives how many rows the two agreed on. */
static size_t check_query(World *world, const char *both)
{
    g_autofree char *ours = choose_side(both, "\\1");
    g_autofree char *theirs = choose_side(both, "\\2");
    Comparison comparison = {0};
    if (sqlite3_prepare_v2(world->oracle, theirs, -1, &comparison.expected, NULL) != SQLITE_OK)
        g_error("%s: %s", sqlite3_errmsg(world->oracle), theirs);
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxReader) rows = roux_conn_query(world->conn, ours, &error);
    if (rows && roux_reader_drain(rows, compare_batch, &comparison, &error) &&
        sqlite3_step(comparison.expected) != SQLITE_DONE)
        roux_error_set(&error, ROUX_ERROR_DATA, "row %zu is missing", comparison.n_rows);
    sqlite3_finalize(comparison.expected);
    if (error) {
        g_printerr("%s in %s\n  %s\n", error->message, world->settings.url, ours);
        g_test_fail();
    }
    return comparison.n_rows;
}

static void check_world(guint32 seed)
{
    enum { N_QUERIES = 120 };
    g_autofree char *url = g_strdup_printf("events:seed%u", seed);
    World world = {g_rand_new_with_seed(seed), .settings = {.url = url, .base_dir = scratch_dir()},
                   .is_sampled = seed % 2, .texts = g_ptr_array_new_with_free_func(g_free)};
    sqlite3_open(":memory:", &world.oracle);
    bool is_large = seed % 4 >= 2;
    fill(&world, is_large ? ROUX_CHUNK_ROWS + 300 : 200);
    world.conn = roux_conn_open(&roux_events_connector, &world.settings, false, NULL, NULL);
    size_t n_queries = is_large ? N_QUERIES / 3 : N_QUERIES, n_with_rows = 0;
    for (size_t i = 0; i < n_queries; i++)
        n_with_rows += check_query(&world, query(&world)) > 0;
    g_assert_cmpuint(n_with_rows, >, n_queries / 2);
    roux_conn_close(world.conn);
    sqlite3_close(world.oracle);
    g_ptr_array_unref(world.texts);
    g_rand_free(world.random);
}

static guint32 setting(const char *name, guint32 otherwise)
{
    return g_getenv(name) ? (guint32)g_ascii_strtoull(g_getenv(name), NULL, 10) : otherwise;
}

static void test_agrees_with_sqlite(void)
{
    for (guint32 round = 0; round < setting("ROUX_TEST_ROUNDS", 4); round++)
        check_world(setting("ROUX_TEST_SEED", 0) + round);
}

/* The choice of instructions is made once in a process. */
static void test_agrees_without_vectors(void)
{
    if (g_test_subprocess()) {
        g_setenv("ROUX_SIMD", "off", true);
        test_agrees_with_sqlite();
        return;
    }
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/event_sql/agrees_with_sqlite", test_agrees_with_sqlite);
    g_test_add_func("/event_sql/agrees_without_vectors", test_agrees_without_vectors);
    return g_test_run();
}
