#include "cli/cli.h"
#include "cli/editor.h"

static const char flow_lua[] =
    "-- Try: roux build, roux show by_product, roux build --var top_n=3\n"
    "variables { top_n = 2 }\n"
    "\n"
    "-- Tables go to a SQLite file, unless WAREHOUSE_URL names another database.\n"
    "connection \"default\" { url = env(\"WAREHOUSE_URL\", \"sqlite:warehouse.db\") }\n"
    "\n"
    "dataset \"sales_file\" { file = \"sales.csv\" } -- made-up figures\n"
    "\n"
    "recipe.prepare \"sales\" { input = \"sales_file\" }\n"
    "\n"
    "recipe.sql \"totals\" { query = [[\n"
    "  SELECT region, SUM(units) AS units FROM sales GROUP BY region ORDER BY region\n"
    "]] }\n"
    "\n"
    "recipe.pivot \"by_product\" {\n"
    "  input = \"sales\", rows = { \"region\" },\n"
    "  on = \"product\", top = vars.top_n, rank_by = \"SUM(units)\",\n"
    "  cells = { \"SUM(units) AS units\" }, fill = 0, other = true,\n"
    "}\n";

static const char sales_csv[] = "day,region,product,units\n"
                                "2026-01-05,north,flour,12\n"
                                "2026-01-05,south,butter,7\n"
                                "2026-01-06,north,butter,4\n"
                                "2026-01-06,west,milk,3\n"
                                "2026-01-07,south,flour,9\n"
                                "2026-01-07,west,nutmeg,1\n";

static const struct {
    const char *name, *text;
    bool optional; /* one that is there already is left as it is */
} files[] = {
    {"flow.lua", flow_lua, false},
    {"sales.csv", sales_csv, false},
    {".gitignore", ROUX_STATE_DIR "/\nwarehouse.db*\n", true},
};

static bool check_room(const char *dir, RouxError **err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(dir, files[i].name, NULL);
        if (!files[i].optional && g_file_test(path, G_FILE_TEST_EXISTS)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "%s already exists", path);
            return roux_error_hint(err, "Nothing was changed. Name a new folder: roux init DIR");
        }
    }
    return g_mkdir_with_parents(dir, 0777) == 0 || roux_error_errno(err, "cannot make %s", dir);
}

static bool write_files(const char *dir, RouxError **err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(dir, files[i].name, NULL);
        GError *error = NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !g_file_set_contents(path, files[i].text, -1, &error))
            return roux_error_take_glib(err, ROUX_ERROR_IO, error);
    }
    return true;
}

static bool start_flow(const char *dir, RouxError **err)
{
    if (!check_room(dir, err) || !write_files(dir, err) || !roux_editor_set_up(dir, err))
        return false;
    fprintf(stderr, "Wrote flow.lua and sales.csv. Next, in that folder: roux build\n");
    return true;
}

static bool refresh_annotations(const char *dir, RouxError **err)
{
    g_autofree char *path = g_build_filename(dir, "flow.lua", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "there is no %s", path);
        return roux_error_hint(err, "Name the flow's folder, or leave out --editor to start one.");
    }
    if (!roux_editor_set_up(dir, err))
        return false;
    fprintf(stderr, "Wrote the annotations for editors, in " ROUX_ANNOTATIONS_DIR "/\n");
    return true;
}

static int run(RouxCli *cli)
{
    gboolean only_editor = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("editor", NONE, &only_editor, "Add or refresh just the annotations of a flow",
                  NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags))
        return ROUX_EXIT_USAGE;
    const char *dir = cli->arguments[0] ? cli->arguments[0] : roux_cli_dir(cli);
    bool is_done = (only_editor ? refresh_annotations : start_flow)(dir, &cli->error);
    return is_done ? ROUX_EXIT_DONE : roux_cli_failure(cli);
}

const RouxCommand roux_init_command = {
    .name = "init",
    .usage = "[DIR]",
    .summary = "Write a small working flow",
    .details =
        "It also writes .luarc.json and " ROUX_ANNOTATIONS_DIR "/, with which an editor completes\n"
        "and checks the flow. It overwrites nothing outside that folder.\n\n"
        "Example:\n"
        "  roux init shop && cd shop && roux build && roux show by_product",
    .max_arguments = 1,
    .run = run,
};
