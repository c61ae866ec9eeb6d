/* Fails each connector call of a build in turn, and looks for what is lost or left behind.
 *
 * Every round brings new input, so a build always has old rows to replace. The input is kept in the
 * table `changes`, from which plain SQL tells what each output should hold. */
#include <glib/gstdio.h>

#include "api/builtins.h"
#include "build/build.h"
#include "build/warehouse.h"
#include "support/faults.h"
#include "support/site.h"

enum { MAX_PIECES = 3 };
#define NOW_US INT64_C(1768478400000000) /* noon on 2026-01-15 */

/* Rows that change all at once or not at all: an output, or one period of it. */
typedef struct {
    const char *output;
    const char *query; /* on the output's connection; NULL reads a file */
    const char *expected;
} Piece;

typedef struct {
    const char *name;
    const char *recipes;
    Piece pieces[MAX_PIECES];
    const char *script; /* of script.lua */
    bool is_forced; /* the builds with a fault, so that a retry cannot rely on finding it fresh */
} Scenario;

static const char prelude[] = "connection 'live' { url = 'events:store' }\n"
                              "dataset 'changes' { version = 'SELECT max(seq) FROM changes' }\n"
                              "dataset 'latest' { version = 'SELECT max(seq) FROM changes' }\n"
                              "dataset 'news' { file = 'in/news.csv' }\n"
                              "dataset 'parts' { file = 'in/part-*.csv' }\n"
                              "dataset 'log' { file = 'in/log.csv' }\n"
                              "local function retried(options)\n"
                              "  options.retries, options.retry_delay = 1, 0.000001\n"
                              "  return options\n"
                              "end\n";

#define ROWS_OF(table) "SELECT seq, id, day FROM " table " ORDER BY seq"
#define TOTALS "SELECT day, sum(seq) AS total FROM changes GROUP BY day"
#define ON_DAY(output, day)                                                                        \
    {                                                                                              \
        output, "SELECT total FROM " output " WHERE day = '" day "'",                              \
            "SELECT sum(seq) FROM changes WHERE day = '" day "'"                                   \
    }
#define EVENTS                                                                                     \
    {                                                                                              \
        "out", "SELECT count(*), sum(seq) FROM out", "SELECT count(*), sum(seq) FROM changes"      \
    }

static const Scenario scenarios[] = {
    {"replace",
     "recipe.sql 'out' (retried { query = 'SELECT * FROM latest', indexes = { { 'id' } },\n"
     "  checks = { check.unique 'id', check.row_count { min = 1 } } })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("latest")}}},
    {"append", "recipe.sync 'out' (retried { input = 'news', write = 'append' })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("changes")}}},
    {"append-with-rejects",
     "recipe.prepare 'out' (retried { input = 'news', write = 'append', max_rejects = 1 })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("changes")}}, .is_forced = true},
    {"append-past-cursor",
     "recipe.sync 'out' (retried { input = 'changes', write = 'append', cursor = 'seq' })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("changes")}}},
    {"append-new-files", "recipe.sync 'out' (retried { input = 'parts', write = 'append' })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("changes")}}},
    {"merge",
     "recipe.sync 'out' (retried { input = 'latest', write = 'merge', key = { 'id' },\n"
     "  cursor = 'seq', delete_missing = true, checks = { check.not_null 'day' } })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("latest")}}},
    {"history",
     "recipe.sync 'out' (retried { input = 'changes', write = 'history', key = { 'id' },\n"
     "  cursor = 'seq' })",
     .pieces = {{"out", "SELECT id, valid_from, valid_to FROM out ORDER BY seq",
                 "SELECT id, seq, lead(seq) OVER (PARTITION BY id ORDER BY seq) FROM changes "
                 "ORDER BY seq"}}},
    {"partitions",
     "recipe.sql 'out' (retried { query = '" TOTALS "', partition = { column = 'day',\n"
     "  by = 'day', since = '2026-01-14', follows = { changes = 'day' } } })",
     .pieces = {ON_DAY("out", "2026-01-14"), ON_DAY("out", "2026-01-15")}},
    {"lua",
     "dataset 'copy' { file = 'copy.csv' }\n"
     "recipe.lua 'both' (retried { inputs = { 'latest' }, outputs = { 'out', 'copy' },\n"
     "  script = 'script.lua' })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("latest")},
                {"copy", NULL, "SELECT seq FROM latest ORDER BY seq"}},
     .script = "local roux = require 'roux'\n"
               "local executor = roux.executor()\n"
               "local writer = roux.dataset('copy'):writer { seq = 'integer' }\n"
               "for row in executor:query_to_iter 'SELECT seq FROM latest ORDER BY seq' do\n"
               "  writer:write { executor:query_value('SELECT :seq', { seq = row.seq }) }\n"
               "end\n"
               "roux.dataset('out'):write_with_schema(roux.dataset('latest'):get_dataframe())\n"},
    {"pivot",
     "recipe.pivot 'out' (retried { input = 'changes', on = 'day', top = 1,\n"
     "  rank_by = 'SUM(seq)', cells = { 'SUM(seq) AS total' }, other = true })",
     .pieces = {{"out", "SELECT * FROM out",
                 "SELECT max(total), min(total) FROM (" TOTALS ") AS totals"}}},
    {"through-a-table-to-a-file",
     "dataset 'copy' { file = 'copy.csv' }\n"
     "recipe.sync 'out' (retried { input = 'log' })\n"
     "recipe.sql 'copy' (retried { query = '" ROWS_OF("out") "' })",
     .pieces = {{"out", ROWS_OF("out"), ROWS_OF("changes")}, {"copy", NULL, ROWS_OF("changes")}}},
    {"events-from-a-log", "recipe.events 'out' (retried { input = 'log', time = 'day' })",
     .pieces = {EVENTS}},
    {"events-into-an-archive",
     "recipe.events 'out' (retried { input = 'changes', cursor = 'seq', time = 'day',\n"
     "  retain = '1d', archive = { connection = 'default', table = 'archived' } })",
     .pieces = {EVENTS}},
};

/* A scenario at work. */
typedef struct {
    const Scenario *scenario;
    const char *dir;
    RouxFlow *flow, *faulty_flow;
    RouxWarehouse *onlooker; /* of `flow` */
    RouxConn *conn;          /* the test's own, to the default connection */
    GString *log;
    int seq;
    GPtrArray *inventory; /* after the first build */
} Trial;

static bool is_on_postgres(void)
{
    return g_getenv("ROUX_TEST_POSTGRES_URL");
}

/* Input */

static void put_file(const Trial *trial, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(trial->dir, name, NULL);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void add_change(Trial *trial, GString *news, int id, const char *day)
{
    g_autofree char *sql =
        g_strdup_printf("INSERT INTO changes VALUES (%d, %d, '%s')", ++trial->seq, id, day);
    execute(trial->conn, sql);
    g_string_append_printf(news, "%d,%d,%s\n", trial->seq, id, day);
    g_string_append_printf(trial->log, "%d,%d,%s\n", trial->seq, id, day);
}

/* In the view `latest` one key changes, one comes and one goes. */
static void bring_news(Trial *trial)
{
    g_autoptr(GString) news = g_string_new("seq,id,day\n");
    add_change(trial, news, 0, "2026-01-14");
    add_change(trial, news, trial->seq, "2026-01-15");
    g_autofree char *part = g_strdup_printf("in/part-%04d.csv", trial->seq);
    put_file(trial, part, news->str);
    put_file(trial, "in/news.csv", news->str);
    put_file(trial, "in/log.csv", trial->log->str);
}

/* Looking */

static char *values_take(RouxReader *reader, RouxError *error)
{
    g_autofree char *text = rows_to_text_take(reader, &error);
    assert_no_error(error);
    return g_strdup(strchr(text, '\n') + 1);
}

static char *values_of(RouxConn *conn, const char *sql)
{
    RouxError *error = NULL;
    RouxReader *reader = roux_conn_query(conn, sql, &error);
    return values_take(reader, error);
}

typedef struct {
    char *rows[MAX_PIECES];
    RouxEntry entries[MAX_PIECES];
} Sight;

static void sight_clear(Sight *sight)
{
    for (size_t i = 0; i < MAX_PIECES; i++) {
        g_free(sight->rows[i]);
        roux_entry_clear(&sight->entries[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sight, sight_clear)

static size_t count_pieces(const Trial *trial)
{
    size_t n = 0;
    while (n < MAX_PIECES && trial->scenario->pieces[n].output)
        n++;
    return n;
}

static char *read_place(RouxConn *conn, RouxPlace place)
{
    RouxError *error = NULL;
    RouxReader *reader = roux_conn_read(conn, &(RouxReadRequest){.place = place}, &error);
    return values_take(reader, error);
}

static void assert_rows_are_counted(RouxConn *conn, RouxPlace place, const RouxEntry *entry)
{
    g_autofree char *rows = read_place(conn, place);
    int64_t n_rows = 0;
    for (const char *c = rows; *c; c++)
        n_rows += *c == '\n';
    g_assert_cmpint(roux_options_integer(entry->record, "rows", -1), ==, n_rows);
}

static Sight look(const Trial *trial)
{
    Sight sight = {0};
    for (size_t i = 0; i < count_pieces(trial); i++) {
        const Piece *piece = &trial->scenario->pieces[i];
        const RouxDataset *output = roux_flow_dataset(trial->flow, piece->output, NULL);
        RouxError *error = NULL;
        RouxConn *conn = roux_warehouse_borrow(trial->onlooker, output->connection,
                                               ROUX_ACCESS_LOOK, NULL, &error);
        assert_no_error(error);
        sight.rows[i] =
            piece->query ? values_of(conn, piece->query) : read_place(conn, output->place);
        roux_entries_read(conn, &output->place, 1, &sight.entries[i], &error);
        assert_no_error(error);
        /* An event table's ledger leaves out what is archived, and a reader keeps its old files. */
        bool holds_events = conn->connector->holds_events;
        if (!holds_events)
            assert_rows_are_counted(conn, output->place, &sight.entries[i]);
        roux_warehouse_return(trial->onlooker, output->connection, conn, !holds_events);
    }
    return sight;
}

static void list_folder(GPtrArray *paths, const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(paths, g_build_filename(path, name, NULL));
}

/* Inputs, the history, and caches. */
static bool may_grow(const char *path)
{
    static const char *const folders[] = {"in", "runs", "hashes", "typings", NULL};
    return g_strv_contains(folders, strrchr(path, '/') + 1);
}

/* The files, and the tables, each with its number of indexes. */
static GPtrArray *take_inventory(const Trial *trial)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    list_folder(found, trial->dir);
    for (guint i = 0; i < found->len;) {
        if (may_grow(found->pdata[i]))
            g_ptr_array_remove_index(found, i);
        else
            list_folder(found, found->pdata[i++]);
    }
    list_folder(found, g_get_tmp_dir());
    const char *list_tables =
        is_on_postgres() ? "SELECT relname, (SELECT count(*) FROM pg_index WHERE indrelid = c.oid) "
                           "FROM pg_class c WHERE relnamespace = to_regnamespace(current_schema) "
                           "AND relkind <> 'i' ORDER BY 1"
                         : "SELECT tbl_name, count(*) - 1 FROM sqlite_schema GROUP BY 1 ORDER BY 1";
    g_ptr_array_add(found, values_of(trial->conn, list_tables));
    return found;
}

static void assert_nothing_is_left(const Trial *trial)
{
    g_autoptr(GPtrArray) found = take_inventory(trial);
    for (size_t i = 0; i < found->len; i++)
        if (!g_ptr_array_find_with_equal_func(trial->inventory, found->pdata[i], g_str_equal, NULL))
            g_error("the first build did not leave this: %s", (char *)found->pdata[i]);
}

/* SQLite keeps a database's descriptors for reuse while any connection has it locked, as the test's
 * own does. One that was not closed still shows, by the descriptor of its write-ahead log. */
static size_t count_descriptors(void)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    list_folder(paths, "/proc/self/fd");
    size_t n = 0;
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *target = g_file_read_link(paths->pdata[i], NULL);
        n += target && !g_str_has_suffix(target, "/warehouse.db");
    }
    return n;
}

/* Building */

static void keep_notice(void *told, G_GNUC_UNUSED const RouxRecipe *recipe,
                        G_GNUC_UNUSED RouxSay kind, const char *text)
{
    g_string_append_printf(told, "%s\n", text);
}

static void keep_failure(void *told, const RouxOutcome *outcome)
{
    g_autofree char *text = outcome->error ? roux_error_format(outcome->error) : NULL;
    g_string_append(told, text ? text : "");
}

/* Whether it succeeded. `told` gets its notices and errors. */
static bool build(const RouxFlow *flow, bool force, GString *told)
{
    atomic_bool interrupted = false;
    RouxBuildSettings settings = {
        .force = force,
        .n_threads = 1,
        .now_us = NOW_US,
        .interrupted = &interrupted,
        .observer = {.said = keep_notice, .finished = keep_failure, .data = told},
    };
    RouxError *error = NULL;
    g_autoptr(RouxReport) report = roux_build(flow, &settings, &error);
    assert_no_error(error);
    return g_str_equal(roux_report_status(report), "ok");
}

static void assert_rows_are_new(const Trial *trial, const Sight *sight)
{
    for (size_t i = 0; i < count_pieces(trial); i++) {
        g_autofree char *expected = values_of(trial->conn, trial->scenario->pieces[i].expected);
        g_assert_cmpstr(sight->rows[i], ==, expected);
    }
}

static Sight build_cleanly(const Trial *trial)
{
    g_autoptr(GString) told = g_string_new(NULL);
    if (!build(trial->flow, false, told))
        g_error("a build without a fault failed: %s", told->str);
    return look(trial);
}

/* Each piece is old or new, and an output has a new build in the ledger only with new rows. */
static void assert_old_or_new(const Trial *trial, const Sight *before, const Sight *after)
{
    const Piece *pieces = trial->scenario->pieces;
    for (size_t i = 0; i < count_pieces(trial); i++) {
        g_autofree char *expected = values_of(trial->conn, pieces[i].expected);
        g_assert_cmpstr(before->rows[i], !=, expected);
        if (!g_str_equal(after->rows[i], before->rows[i]))
            g_assert_cmpstr(after->rows[i], ==, expected);

        bool has_changed = false;
        for (size_t j = 0; j < count_pieces(trial); j++)
            has_changed |= g_str_equal(pieces[j].output, pieces[i].output) &&
                           !g_str_equal(after->rows[j], before->rows[j]);
        if (has_changed)
            g_assert_cmpstr(after->entries[i].build_id, !=, before->entries[i].build_id);
        else
            g_assert_true(json_equal(after->entries[i].record, before->entries[i].record));
    }
}

static bool is_overcome_by_retry(Fault fault)
{
    return fault.is_transient && !fault.lasts;
}

/* Whether the build came as far as call number `n`. */
static bool build_with_fault(const Trial *trial, Fault fault, int n)
{
    g_autoptr(GString) told = g_string_new(NULL);
    size_t n_descriptors = count_descriptors();
    fault_arm(fault, n);
    bool succeeded = build(trial->faulty_flow, trial->scenario->is_forced, told);
    FaultTally tally = fault_disarm();
    g_test_message("call %d: %s", n, tally.failed_call ? tally.failed_call : "there is none");

    g_assert_cmpint(tally.n_conns, ==, 0);
    g_assert_cmpint(tally.n_readers, ==, 0);
    g_assert_cmpint(tally.n_locks, ==, 0);
    g_assert_cmpuint(count_descriptors(), ==, n_descriptors);
    if (tally.failed_call && !strstr(told->str, FAULT_MESSAGE))
        g_error("the build did not tell of the fault, but said: %s", told->str);
    g_assert_cmpint(succeeded, ==, !tally.failed_call || is_overcome_by_retry(fault));
    return tally.failed_call;
}

/* `sight` is of the outputs as they stand, before and after. */
static void fail_each_call(Trial *trial, Fault fault, Sight *sight)
{
    g_test_message("transient: %d, lasts: %d, loses the answer: %d", fault.is_transient,
                   fault.lasts, fault.loses_the_answer);
    int n = 0;
    for (bool has_struck = true; has_struck;) {
        bring_news(trial);
        has_struck = build_with_fault(trial, fault, ++n);
        g_auto(Sight) before = *sight;
        *sight = look(trial);
        assert_old_or_new(trial, &before, sight);
        if (has_struck && !is_overcome_by_retry(fault)) {
            sight_clear(sight);
            *sight = build_cleanly(trial);
        }
        assert_rows_are_new(trial, sight);
        assert_nothing_is_left(trial);
    }
    g_assert_cmpint(n, >, 1);
}

/* Setting up */

static RouxFlow *load_flow(const Trial *trial, const RouxRegistry *registry)
{
    RouxError *error = NULL;
    RouxFlow *flow = roux_flow_load(registry, trial->dir, NULL, NULL, &error);
    assert_no_error(error);
    return flow;
}

static void write_flow(const Trial *trial, const char *schema)
{
    const Scenario *scenario = trial->scenario;
    g_autofree char *text =
        schema ? g_strdup_printf("connection 'default' { url = env 'ROUX_TEST_POSTGRES_URL', "
                                 "schema = '%s' }\n%s%s",
                                 schema, prelude, scenario->recipes)
               : g_strconcat(prelude, scenario->recipes, NULL);
    put_file(trial, "flow.lua", text);
    if (scenario->script)
        put_file(trial, "script.lua", scenario->script);
    g_autofree char *inputs = g_build_filename(trial->dir, "in", NULL);
    g_assert_no_errno(g_mkdir(inputs, 0700));
}

static void set_up(Trial *trial)
{
    g_autofree char *schema =
        is_on_postgres() ? g_strdup_printf("faults_%08x", g_random_int()) : NULL;
    write_flow(trial, schema);
    trial->flow = load_flow(trial, &roux_builtins);
    trial->faulty_flow = load_flow(trial, faulty_registry());
    trial->onlooker = roux_warehouse_new(trial->flow);
    const RouxConnection *database = roux_flow_connection(trial->flow, "default", NULL);
    RouxError *error = NULL;
    trial->conn = roux_conn_open(database->connector, &database->settings, true, NULL, &error);
    assert_no_error(error);
    g_autofree char *make_schema = g_strconcat("CREATE SCHEMA ", schema, NULL);
    if (schema)
        execute(trial->conn, make_schema);
    execute(trial->conn, "CREATE TABLE changes (seq bigint, id bigint, day date)");
    execute(trial->conn, "CREATE VIEW latest AS SELECT * FROM changes "
                         "WHERE seq >= (SELECT max(seq) - 1 FROM changes)");
}

static void tear_down(Trial *trial)
{
    roux_conn_close(trial->conn);
    roux_warehouse_free(trial->onlooker);
    roux_flow_free(trial->faulty_flow);
    roux_flow_free(trial->flow);
    g_string_free(trial->log, true);
    g_ptr_array_unref(trial->inventory);
}

/* To save time, three flows stand for the rest on a server, where a round costs more, and for a
 * fault that is not tried again, which leaves much the same as one that lasts. */
static bool is_worth_its_time(const Scenario *scenario, Fault fault)
{
    static const char *const chosen[] = {"replace", "append", "merge", NULL};
    bool is_chosen = g_strv_contains(chosen, scenario->name);
    if (fault.loses_the_answer)
        return true;
    return is_on_postgres() ? is_chosen && fault.is_transient : is_chosen || fault.is_transient;
}

static void test_scenario(const void *scenario)
{
    static const Fault faults[] = {
        {.is_transient = false},
        {.is_transient = true},
        {.is_transient = true, .lasts = true},
        {.loses_the_answer = true},
        {.loses_the_answer = true, .is_transient = true},
        {.loses_the_answer = true, .is_transient = true, .lasts = true},
    };
    Trial trial = {scenario, scratch_dir(), .log = g_string_new("seq,id,day\n")};
    set_up(&trial);
    bring_news(&trial);
    g_auto(Sight) sight = build_cleanly(&trial);
    assert_rows_are_new(&trial, &sight);
    trial.inventory = take_inventory(&trial);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (is_worth_its_time(trial.scenario, faults[i]))
            fail_each_call(&trial, faults[i], &sight);
    tear_down(&trial);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *path = g_strconcat("/faults/", scenarios[i].name, NULL);
        g_test_add_data_func(path, &scenarios[i], test_scenario);
    }
    return g_test_run();
}
