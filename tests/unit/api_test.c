/* Opening, building and querying through roux/roux.h. */
#include <math.h>

#include "support/embedding.h"

#define COUNTING "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c"

static const char shop[] =
    "variables { size = 3 }\n"
    "recipe.sql 'numbers' { query = '" COUNTING " WHERE n < :size) SELECT n FROM c' }\n"
    "recipe.sql 'total' { query = 'SELECT SUM(n) AS total FROM numbers', tags = { 'sums' } }\n"
    "dataset 'total' { table = 'kept_elsewhere' }\n";

static void note_message(void *log, const RouxRecipe *recipe, const char *text)
{
    g_string_append_printf(log, "%s said %s\n", recipe ? roux_recipe_name(recipe) : "flow", text);
}

static void note_outcome(void *log, const RouxOutcome *outcome)
{
    g_string_append_printf(log, "%s has %d rows\n", roux_recipe_name(roux_outcome_recipe(outcome)),
                           (int)roux_outcome_rows(outcome, 0));
    g_assert_cmpint(roux_outcome_rows(outcome, 1), ==, -1);
}

static void test_open_fails(void)
{
    RouxError *error = NULL;
    g_assert_null(roux_flow_open(scratch_dir(), NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "flow.lua");
    g_assert_null(roux_flow_open(flow_dir("\nrecipe.sqk 'a' {}"), NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "flow.lua:2");
    g_assert_null(roux_flow_open(flow_dir("recipe.sql 'a' {}"), NULL, NULL));
    g_assert_null(roux_flow_open(flow_dir(shop),
                                 OPTIONS(RouxOpenOptions, .variables = TEXTS("sise=2")), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "Did you mean \"size\"?");
}

static void test_releasing_null(void)
{
    roux_flow_close(NULL);
    roux_report_free(NULL);
    roux_registry_free(NULL);
    roux_cancel_free(NULL);
    roux_reader_close(NULL);
    roux_builder_free(NULL);
    roux_schema_free(NULL);
    roux_error_free(NULL);
    g_assert_cmpstr(roux_version(), ==, ROUX_VERSION);
}

static void test_struct_sizes(void)
{
    RouxError *error = NULL;
    const char *dir = flow_dir(shop);
    g_assert_null(roux_flow_open(dir, &(RouxOpenOptions){0}, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "Set it to sizeof(RouxOpenOptions).");

    const struct {
        size_t struct_size;
        const char *const *variables;
    } earlier = {sizeof earlier, TEXTS("size=4")};
    g_autoptr(RouxFlow) flow = roux_flow_open(dir, (const void *)&earlier, &error);
    assert_no_error(error);

    struct {
        RouxQueryOptions known;
        const char *added;
    } later = {.known.struct_size = sizeof later};
    assert_flow_gives(flow, "SELECT :size AS n", &later.known, "n:integer\n4\n");
    later.added = "something that would be ignored";
    g_assert_null(roux_flow_query(flow, "SELECT 1", &later.known, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "sets a member that libroux " ROUX_VERSION " lacks");
}

static void test_choosing_recipes(void)
{
    g_autoptr(RouxFlow) flow = flow_of(shop, NULL);
    assert_builds(flow, OPTIONS(RouxBuildOptions, .dry_run = true),
                  "stale numbers: never built\nstale total: *\n");
    assert_builds(flow, OPTIONS(RouxBuildOptions, .targets = TEXTS("numbers")),
                  "built numbers: never built\n");
    assert_builds(flow, NULL, "fresh numbers\nbuilt total: never built\n");
    assert_builds(flow,
                  OPTIONS(RouxBuildOptions, .tags = TEXTS("sums"), .only = true, .force = true),
                  "built total: forced\n");
    assert_builds(flow, OPTIONS(RouxBuildOptions, .targets = TEXTS("numbers"), .downstream = true),
                  "fresh numbers\nfresh total\n");

    RouxError *error = NULL;
    g_assert_null(
        roux_flow_build(flow, OPTIONS(RouxBuildOptions, .targets = TEXTS("totl")), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "Did you mean \"total\"?");
    g_assert_null(roux_flow_build(flow, OPTIONS(RouxBuildOptions, .n_threads = -1), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "n_threads cannot be -1");
    g_assert_null(roux_flow_build(flow, OPTIONS(RouxBuildOptions, .from = "2026-01-01"), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "no chosen recipe has a \"partition\"");
}

static void test_failure_is_an_outcome(void)
{
    g_autoptr(RouxFlow) flow = flow_of("recipe.sql 'a' { query = 'SELECT nothing_here' }\n"
                                       "recipe.sync 'b' { input = 'a' }",
                                       NULL);
    assert_builds(flow, NULL, "failed a: *nothing_here*flow.lua:1*\nskipped b: a failed\n");
}

static void test_listening(void)
{
    const char *dir = flow_dir("print('loading')\n"
                               "recipe.lua 'a' { script = 'a.lua' }");
    g_autofree char *script = g_build_filename(dir, "a.lua", NULL);
    g_assert_true(g_file_set_contents(
        script,
        "local roux = require 'roux'\n"
        "print('running')\n"
        "roux.executor():exec_recipe_fragment(roux.dataset 'a', 'VALUES (1), (2)')",
        -1, NULL));
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(RouxFlow) flow = roux_flow_open(
        dir, OPTIONS(RouxOpenOptions, .on_message = note_message, .data = log), NULL);
    assert_builds(flow,
                  OPTIONS(RouxBuildOptions, .on_message = note_message, .on_outcome = note_outcome,
                          .data = log),
                  "built a: never built\n");
    g_assert_cmpstr(log->str, ==, "flow said loading\na said running\na has 2 rows\n");
}

static void test_report_as_json(void)
{
    g_autoptr(RouxFlow) flow = flow_of(shop, NULL);
    char *trigger = g_strdup("a button");
    g_autoptr(RouxReport) report = roux_flow_build(
        flow, OPTIONS(RouxBuildOptions, .trigger = trigger, .now_us = G_TIME_SPAN_DAY), NULL);
    g_free(trigger);
    g_autofree char *text = roux_report_json(report);
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    g_assert_cmpstr(roux_options_text(json, "trigger", NULL), ==, "a button");
    g_assert_cmpstr(roux_options_text(json, "started_at", NULL), ==, "1970-01-02T00:00:00Z");
    g_assert_cmpuint(json_array_size(json_object_get(json, "recipes")), ==, 2);
}

static void cancel_once_running(void *cancel, const RouxBuildProgress *progress)
{
    g_assert_cmpuint(progress->n_in_all, ==, 2);
    if (progress->n_running)
        roux_cancel_request(cancel);
}

static void test_cancelling_a_build(void)
{
    g_autoptr(RouxFlow) flow =
        flow_of("recipe.sql 'a' { query = '" COUNTING ") SELECT MAX(n) AS n FROM c' }\n"
                "recipe.sync 'b' { input = 'a' }",
                NULL);
    g_autoptr(RouxCancel) cancel = roux_cancel_new();
    assert_builds(flow,
                  OPTIONS(RouxBuildOptions, .cancel = cancel, .on_progress = cancel_once_running,
                          .data = cancel),
                  "cancelled a*\ncancelled b\n");

    RouxError *error = NULL;
    g_assert_null(roux_flow_open(flow_dir("while true do end"),
                                 OPTIONS(RouxOpenOptions, .cancel = cancel), &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "cancelled");
}

static void test_cancelling_a_query(void)
{
    g_autoptr(RouxFlow) flow = flow_of("", NULL);
    g_autoptr(RouxCancel) cancel = roux_cancel_new();
    RouxError *error = NULL;
    g_autoptr(RouxReader) rows = roux_flow_query(
        flow, COUNTING ") SELECT n FROM c",
        OPTIONS(RouxQueryOptions, .may_be_unsettled = true, .cancel = cancel), &error);
    assert_no_error(error);
    const RouxBatch *batch;
    g_assert_true(rows->unsettled);
    g_assert_cmpint(roux_reader_next(rows, &batch, NULL), ==, ROUX_READ_BATCH);
    roux_cancel_request(cancel);
    g_assert_cmpint(roux_reader_next(rows, &batch, &error), ==, ROUX_READ_FAILED);
    assert_error(&error, ROUX_ERROR_CANCELLED, "cancelled");
}

static void test_querying(void)
{
    g_autoptr(RouxFlow) flow = flow_of(shop, NULL);
    RouxError *error = NULL;
    g_assert_null(roux_flow_query(flow, "SELECT * FROM total", NULL, &error));
    assert_error(&error, ROUX_ERROR_NOT_FOUND, "dataset \"total\" has not been built");
    assert_builds(flow, NULL, "built *");
    assert_flow_gives(flow, "SELECT * FROM total;", NULL, "total:integer\n6\n");
    assert_flow_gives(flow, "SELECT :today AS day",
                      OPTIONS(RouxQueryOptions, .now_us = G_TIME_SPAN_DAY),
                      "day:text\n1970-01-02\n");

    g_assert_null(roux_flow_query(flow, "SELECT 1; SELECT 2", NULL, &error));
    assert_error(&error, ROUX_ERROR_SQL, "2 statements");
    g_assert_null(roux_flow_query(flow, "SELECT * FROM numbrs", NULL, &error));
    assert_error(&error, ROUX_ERROR_SQL, "Did you mean \"numbers\"?");
    g_assert_null(roux_flow_query(flow, "SELECT 'unclosed", NULL, NULL));
    g_assert_null(
        roux_flow_query(flow, "SELECT 1", OPTIONS(RouxQueryOptions, .connection = "x"), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "there is no connection \"x\"");

    RouxReader *none = roux_flow_query(flow, "CREATE TABLE own AS SELECT 7 AS n", NULL, NULL);
    g_assert_cmpuint(none->schema->n_fields, ==, 0);
    roux_reader_close(none);
    assert_flow_gives(flow, "SELECT * FROM own", NULL, "n:integer\n7\n");
}

/* The last value decides the type of all the batches before it. */
static void test_batches_are_settled(void)
{
    g_autoptr(RouxFlow) flow = flow_of("", NULL);
    g_autoptr(RouxReader) rows = roux_flow_query(
        flow, COUNTING " WHERE n < 10000) SELECT iif(n < 10000, n, 0.5) FROM c", NULL, NULL);
    const RouxBatch *batch;
    double sum = 0;
    int n_batches = 0;
    for (; roux_reader_next(rows, &batch, NULL) == ROUX_READ_BATCH; n_batches++) {
        g_assert_cmpint(batch->columns[0].type.kind, ==, ROUX_DOUBLE);
        for (size_t row = 0; row < batch->n_rows; row++)
            sum += batch->columns[0].f64[row];
    }
    g_assert_cmpint(n_batches, >, 1);
    g_assert_cmpfloat(sum, ==, 9999 * 5000 + 0.5);
}

static void test_parameters(void)
{
    g_autoptr(RouxFlow) flow = flow_of(shop, NULL);
    const RouxParam params[] = {{"size", roux_value_double(-1.5)},
                                {"name", roux_value_text("x'; --", 6)}};
    assert_flow_gives(flow, "SELECT -:size AS size, :name AS name",
                      OPTIONS(RouxQueryOptions, .n_params = 2, .params = params),
                      "size:double|name:text\n1.5|x'; --\n");

    const struct {
        RouxValue value;
        const char *complaint;
    } unfit[] = {
        {{{ROUX_DECIMAL, 9, 0}, .text = {"1 OR 1", 6}}, "must be plain digits"},
        {{{ROUX_DECIMAL, 9, 2}, .text = {"1.5", 3}}, "must be plain digits"},
        {{{ROUX_DECIMAL, 9, 0}, .text = {"", 0}}, "must be plain digits"},
        {roux_value_text("\xFF", 1), "must be UTF-8"},
        {roux_value_i64(ROUX_BOOLEAN, 2), "must be 0 or 1"},
        {roux_value_i64(ROUX_DATE, INT64_MAX), "within the years"},
        {roux_value_i64(ROUX_TIMESTAMP, INT64_MIN), "within the years"},
        {roux_value_i64(99, 0), "99 is not a RouxKind"},
        {roux_value_double(NAN), "has no NaN"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        RouxError *error = NULL;
        RouxParam param = {"p", unfit[i].value};
        g_assert_null(roux_flow_query(
            flow, "SELECT :p", OPTIONS(RouxQueryOptions, .n_params = 1, .params = &param), &error));
        assert_error(&error, ROUX_ERROR_DATA, unfit[i].complaint);
    }
}

static void *build_and_query(void *flow)
{
    for (int round = 0; round < 5; round++) {
        assert_builds(flow, OPTIONS(RouxBuildOptions, .force = true), "built *\nbuilt *");
        assert_flow_gives(flow, "SELECT total = :size * (:size + 1) / 2 AS ok FROM total", NULL,
                          "ok:integer\n1\n");
    }
    return NULL;
}

/* One thread has a flow to itself, and two share another. */
static void test_threads(void)
{
    g_autoptr(RouxFlow) small = flow_of(shop, NULL);
    g_autoptr(RouxFlow) large = roux_flow_open(
        flow_dir(shop), OPTIONS(RouxOpenOptions, .variables = TEXTS("size=5000")), NULL);
    GThread *threads[] = {g_thread_new(NULL, build_and_query, small),
                          g_thread_new(NULL, build_and_query, large),
                          g_thread_new(NULL, build_and_query, large)};
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    assert_flow_gives(small, "SELECT * FROM total", NULL, "total:integer\n6\n");
    assert_flow_gives(large, "SELECT * FROM total", NULL, "total:integer\n12502500\n");
}

static void test_lua_cell_needs_the_program(void)
{
    const char *dir = flow_dir("recipe.notebook 'a' { notebook = 'a.md' }");
    g_autofree char *notebook = g_build_filename(dir, "a.md", NULL);
    g_assert_true(g_file_set_contents(notebook, "```lua one\nreturn 1\n```\n", -1, NULL));
    g_autoptr(RouxFlow) flow =
        roux_flow_open(dir, OPTIONS(RouxOpenOptions, .program = "/absent/roux"), NULL);
    assert_builds(flow, NULL, "failed a: *not at /absent/roux*RouxOpenOptions*");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/open/fails", test_open_fails);
    g_test_add_func("/releasing_null", test_releasing_null);
    g_test_add_func("/struct_sizes", test_struct_sizes);
    g_test_add_func("/build/choosing_recipes", test_choosing_recipes);
    g_test_add_func("/build/failure_is_an_outcome", test_failure_is_an_outcome);
    g_test_add_func("/build/listening", test_listening);
    g_test_add_func("/build/report_as_json", test_report_as_json);
    g_test_add_func("/build/cancelling", test_cancelling_a_build);
    g_test_add_func("/build/lua_cell_needs_the_program", test_lua_cell_needs_the_program);
    g_test_add_func("/query/querying", test_querying);
    g_test_add_func("/query/batches_are_settled", test_batches_are_settled);
    g_test_add_func("/query/parameters", test_parameters);
    g_test_add_func("/query/cancelling", test_cancelling_a_query);
    g_test_add_func("/threads", test_threads);
    return g_test_run();
}
