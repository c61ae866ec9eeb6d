/* Registering connectors and recipe types, and what the public headers give them. */
#include "base/builder.h"
#include "support/embedding.h"
#include "support/outside_connector.h"

#define ONE_THREAD OPTIONS(RouxBuildOptions, .n_threads = 1)

static RouxRegistry *registry_with(const RouxConnector *connector, const RouxRecipeType *type)
{
    RouxError *error = NULL;
    RouxRegistry *registry = roux_registry_new();
    if (connector)
        roux_register_connector(registry, connector, &error);
    if (type)
        roux_register_recipe_type(registry, type, &error);
    assert_no_error(error);
    return registry;
}

/* Connectors */

static void assert_connector_refused(const RouxConnector *connector, const char *complaint)
{
    g_autoptr(RouxRegistry) registry = roux_registry_new();
    RouxError *error = NULL;
    g_assert_false(roux_register_connector(registry, connector, &error));
    assert_error(&error, ROUX_ERROR_USAGE, complaint);
    g_assert_true(roux_register_connector(registry, &outside_connector, NULL));
}

#define ASSERT_REFUSED_WITH(member, value, complaint)                                              \
    do {                                                                                           \
        RouxConnector changed = outside_connector;                                                 \
        changed.member = value;                                                                    \
        assert_connector_refused(&changed, complaint);                                             \
    } while (0)

static void test_bad_connectors(void)
{
    assert_connector_refused(NULL, "the connector has no name");
    ASSERT_REFUSED_WITH(struct_size, 0, "Set it to sizeof(RouxConnector).");
    ASSERT_REFUSED_WITH(name, "Out Side", "not a valid name for a connector");
    ASSERT_REFUSED_WITH(name, "sqlite", "there is already a connector \"sqlite\"");
    ASSERT_REFUSED_WITH(url_prefixes, NULL, "lacks \"url_prefixes\"");
    ASSERT_REFUSED_WITH(url_prefixes, TEXTS("a:", "sqlite:x"), "clashes with \"sqlite:\"");
    ASSERT_REFUSED_WITH(url_prefixes, TEXTS(""), "clashes with");
    ASSERT_REFUSED_WITH(close, NULL, "connector \"outside\" lacks \"close\"");
    ASSERT_REFUSED_WITH(publish, NULL, "lacks \"publish\"");
    ASSERT_REFUSED_WITH(drop, NULL, "lacks \"drop\"");
    ASSERT_REFUSED_WITH(dialect, NULL, "lacks \"read\"");
}

static void test_connector_with_sql(void)
{
    static const char lua[] =
        "connection 'out' { url = 'outside:out.db' }\n"
        "recipe.sql 'names' { query = [[SELECT 1 AS id, 'it''s' AS name UNION SELECT 2, NULL]] }\n"
        "recipe.sync 'copied' { input = 'names', connection = 'out' }\n"
        "recipe.sql 'doubled' { query = 'SELECT 2 * id AS id, name FROM copied',\n"
        "  connection = 'out', checks = { check.unique 'id' } }\n"
        "recipe.sync 'back' { input = 'doubled' }";
    g_autoptr(RouxRegistry) registry = registry_with(&outside_connector, NULL);
    g_autoptr(RouxFlow) flow = flow_of(lua, registry);
    assert_builds(flow, ONE_THREAD, "built names*built copied*built doubled*built back*");
    assert_builds(flow, ONE_THREAD, "fresh names\nfresh copied\nfresh doubled\nfresh back\n");
    assert_flow_gives(flow, "SELECT * FROM doubled", NULL,
                      "id:integer|name:text\n2|it's\n4|NULL\n");
    assert_flow_gives(flow, "SELECT SUM(id) AS n FROM back", NULL, "n:integer\n6\n");

    RouxError *error = NULL;
    g_assert_null(roux_flow_open(flow_dir(lua), NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "its URL is of no known kind");
}

static void test_read_only_connector_with_sql(void)
{
    /* The table of an earlier version, which had only the first entries. */
    RouxConnector connector = outside_connector;
    connector.struct_size = offsetof(RouxConnector, load_temporary);
    connector.read_ledger = NULL;
    connector.lock = NULL;
    connector.stage = NULL;
    connector.publish = NULL;
    connector.unlock = NULL;
    g_autoptr(RouxRegistry) registry = registry_with(&connector, NULL);
    g_autoptr(RouxFlow) flow =
        flow_of("connection 'out' { url = 'outside:out.db' }\n"
                "dataset 'tables' { connection = 'out', table = 'sqlite_schema' }\n"
                "dataset 'file' { file = 'file.csv' }\n"
                "recipe.sql 'file' { query = 'SELECT name FROM tables' }\n"
                "recipe.sync 'written' { input = 'file', connection = 'out' }",
                registry);
    assert_builds(flow, ONE_THREAD, "built file*\nfailed written: *\"outside\" can only be read*");
    RouxError *error = NULL;
    g_assert_null(roux_flow_query(flow, "SELECT * FROM tables, file", NULL, &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "can only be read");
}

static RouxReader *read_option(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    (void)conn, (void)err;
    return rows_from_text(roux_options_text(request->place.options, "rows", NULL));
}

static char *version_of_option(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    (void)conn, (void)err;
    return roux_options_json(place->options, "rows");
}

static RouxConn *open_plain(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                            RouxError **err)
{
    (void)settings, (void)create, (void)monitor, (void)err;
    return g_new0(RouxConn, 1);
}

static void close_plain(RouxConn *conn)
{
    g_free(conn);
}

static const RouxConnector inline_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "inline",
    .url_prefixes = TEXTS("inline:"),
    .dataset_options = (const RouxOptionSpec[]){{"rows", ROUX_OPTION_TEXT, true}, {0}},
    .open = open_plain,
    .close = close_plain,
    .read = read_option,
    .version = version_of_option,
};

#define INLINE_DATASET                                                                             \
    "connection 'here' { url = 'inline:' }\n"                                                      \
    "dataset 'raw' { connection = 'here', rows = 'id:integer|size:text\\n1|7\\n2|x\\n' }\n"

/* Recipes ask for types and for traced rows, of which this connector knows nothing. */
static void test_connector_without_sql(void)
{
    g_autoptr(RouxRegistry) registry = registry_with(&inline_connector, NULL);
    g_autoptr(RouxFlow) flow =
        flow_of(INLINE_DATASET "recipe.sync 'typed' { input = 'raw', types = { id = 'double' } }\n"
                               "recipe.prepare 'sized' { input = 'raw', max_rejects = 1,\n"
                               "  steps = { step.parse_number { 'size', type = 'integer' } } }",
                registry);
    assert_builds(flow, ONE_THREAD, "built typed*built sized*");
    assert_flow_gives(flow, "SELECT id FROM typed", NULL, "id:double\n1.0\n2.0\n");
    assert_flow_gives(flow, "SELECT * FROM sized", NULL, "id:integer|size:integer\n1|7\n");
    assert_flow_gives(flow, "SELECT file, line FROM sized_rejects", NULL,
                      "file:text|line:integer\nraw|2\n");

    RouxError *error = NULL;
    const char *dir = flow_dir(INLINE_DATASET "connection 'store' { url = 'events:store' }\n"
                                              "recipe.events 'log' { input = 'raw' }");
    g_assert_null(roux_flow_open(dir, OPTIONS(RouxOpenOptions, .registry = registry), &error));
    assert_error(&error, ROUX_ERROR_USAGE, "neither a file nor a table");
}

/* Recipe types. This one gives its options as a row, or misbehaves as `fault` says. */

static bool has_fault(const RouxRecipe *recipe, const char *fault)
{
    return g_str_equal(roux_options_text(roux_recipe_options(recipe), "fault", ""), fault);
}

static bool declare_echo(RouxRecipe *recipe, G_GNUC_UNUSED RouxError **err)
{
    return !has_fault(recipe, "silent declare");
}

static bool run_echo(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    if (has_fault(recipe, "silent run") || has_fault(recipe, "idle"))
        return has_fault(recipe, "idle");
    const RouxOptions *options = roux_recipe_options(recipe);
    g_autofree char *extra = roux_options_json(options, "extra");
    g_assert_null(roux_options_json(options, "absent"));
    RouxParam params[] = {{"share", roux_value_double(roux_options_number(options, "share", 1))},
                          {"extra", roux_value_text(extra, strlen(extra))}};
    RouxQuery query = {{.text = "SELECT :share AS share, :extra AS extra"}, 2, .params = params};
    return roux_run_write_query(run, roux_recipe_output(recipe, 0), &query, err);
}

static const RouxRecipeType echo_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "echo",
    .options = (const RouxOptionSpec[]){{"share", ROUX_OPTION_SCALAR, false},
                                        {"extra", ROUX_OPTION_TABLE, false},
                                        {"fault", ROUX_OPTION_TEXT, false},
                                        {0}},
    .declare = declare_echo,
    .run = run_echo,
};

static void test_bad_recipe_types(void)
{
    g_autoptr(RouxRegistry) registry = registry_with(NULL, &echo_recipe);
    const struct {
        const RouxRecipeType *type;
        const char *complaint;
    } cases[] = {
        {&echo_recipe, "there is already a recipe type \"echo\""},
        {&(RouxRecipeType){.name = "a"}, "Set it to sizeof(RouxRecipeType)."},
        {OPTIONS(RouxRecipeType, .run = run_echo), "the recipe type has no name"},
        {OPTIONS(RouxRecipeType, .name = "a.b"), "not a valid name for a recipe type"},
        {OPTIONS(RouxRecipeType, .name = "a", .run = run_echo), "\"a\" lacks \"declare\""},
        {OPTIONS(RouxRecipeType, .name = "a", .declare = declare_echo), "\"a\" lacks \"run\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RouxError *error = NULL;
        g_assert_false(roux_register_recipe_type(registry, cases[i].type, &error));
        assert_error(&error, ROUX_ERROR_USAGE, cases[i].complaint);
    }
}

static void test_recipe_type(void)
{
    g_autoptr(RouxRegistry) registry = registry_with(NULL, &echo_recipe);
    g_autoptr(RouxFlow) flow = flow_of("recipe.echo 'a' { share = 0.25, extra = { b = { 1 } } }\n"
                                       "recipe.echo 'b' { fault = 'silent run' }\n"
                                       "recipe.echo 'c' { fault = 'idle' }",
                                       registry);
    assert_builds(flow, NULL,
                  "built a*\nfailed b: *gave no reason*\nfailed c: *\"c\" was not written*");
    assert_flow_gives(flow, "SELECT * FROM a", NULL, "share:double|extra:text\n0.25|{\"b\":[1]}\n");

    RouxError *error = NULL;
    const RouxOpenOptions *options = OPTIONS(RouxOpenOptions, .registry = registry);
    g_assert_null(roux_flow_open(flow_dir("recipe.echo 'a' { shar = 1 }"), options, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "Did you mean \"share\"?");
    g_assert_null(
        roux_flow_open(flow_dir("recipe.echo 'a' { fault = 'silent declare' }"), options, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "gave no reason");
}

static void test_builder_takes_whole_rows(void)
{
    g_autoptr(RouxReader) model = rows_from_text("price:decimal(5,2)|n:integer|note:text\n");
    g_autoptr(RouxBuilder) builder = roux_builder_new(model->schema);
    RouxError *error = NULL;
    RouxValue row[] = {roux_value_text("1.5", 3), roux_value_double(2.5),
                       roux_value_null(roux_type(ROUX_DATE))};
    g_assert_false(roux_builder_add_row(builder, row, &error));
    assert_error(&error, ROUX_ERROR_DATA, "column \"n\": \"2.5\" does not fit the type integer");
    row[1] = roux_value_double(2);
    g_assert_true(roux_builder_add_row(builder, row, NULL));
    row[2] = roux_value_text("a\0\xFF", 3);
    g_assert_false(roux_builder_add_row(builder, row, &error));
    assert_error(&error, ROUX_ERROR_DATA, "column \"note\": a value of type text must be UTF-8");

    g_autofree char *rows =
        rows_to_text_take(roux_reader_of_batch(roux_builder_finish(builder, NULL)), NULL);
    g_assert_cmpstr(rows, ==, "price:decimal(5,2)|n:integer|note:text\n1.50|2|NULL\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/connector/bad", test_bad_connectors);
    g_test_add_func("/connector/with_sql", test_connector_with_sql);
    g_test_add_func("/connector/read_only_with_sql", test_read_only_connector_with_sql);
    g_test_add_func("/connector/without_sql", test_connector_without_sql);
    g_test_add_func("/recipe_type/bad", test_bad_recipe_types);
    g_test_add_func("/recipe_type/good_and_faulty", test_recipe_type);
    g_test_add_func("/builder/takes_whole_rows", test_builder_takes_whole_rows);
    return g_test_run();
}
