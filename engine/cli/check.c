#include "build/check.h"

#include "base/type.h"
#include "cli/selection.h"
#include "cli/terminal.h"

static bool describe_output(RouxSession *session, const RouxDataset *output,
                            RouxCheckSubject *subject, RouxError **err)
{
    g_auto(RouxEntry) entry = {0};
    if (!roux_session_check_built(session, output, err) ||
        !roux_warehouse_entry(session->warehouse, output, session->monitor, &entry, err))
        return false;
    const json_t *types = json_object_get(entry.record, "types");
    if (!types) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "the last build of \"%s\" did not finish",
                       output->name);
        return roux_error_hint(err, "Run \"roux build %s\" first.", output->name);
    }
    /* Its own build is not one of those that it is compared with. */
    json_t *volumes = roux_volumes_of(entry.record);
    json_array_remove(volumes, json_array_size(volumes) - 1);
    *subject =
        (RouxCheckSubject){output, roux_schema_from_json(types, err), -1, .volumes = volumes};
    return subject->columns != NULL;
}

static bool check_recipe(RouxCli *cli, RouxWarehouse *warehouse, const RouxRecipe *recipe,
                         json_t *results, RouxError **err)
{
    RouxSession session = roux_cli_session(cli, warehouse, ROUX_ACCESS_QUERY);
    size_t n = recipe->outputs->len - (recipe->rejects != NULL);
    g_autofree RouxCheckSubject *subjects = g_new0(RouxCheckSubject, n);
    bool passed = true;
    session.recipe = recipe;
    for (size_t i = 0; passed && i < n; i++)
        passed = describe_output(&session, recipe->outputs->pdata[i], &subjects[i], err);
    passed = passed && roux_checks_run(&session, subjects, n, results, err);
    for (size_t i = 0; i < n; i++) {
        roux_schema_free((RouxSchema *)subjects[i].columns);
        json_decref((json_t *)subjects[i].volumes);
    }
    roux_session_clear(&session, !passed);
    return passed || roux_error_wrap(err, "%s", roux_recipe_name(recipe));
}

static void print_results(const json_t *results)
{
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"dataset", "check", "status", "message", NULL});
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        roux_listing_add(listing, (const char *[]){roux_options_text(result, "output", NULL),
                                                   roux_options_text(result, "check", NULL),
                                                   roux_options_text(result, "status", NULL),
                                                   roux_options_text(result, "message", NULL)});
    }
    roux_listing_print(listing);
}

static int run(RouxCli *cli)
{
    g_auto(RouxSelectionFlags) chosen = {.only = true};
    gboolean json = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("tag", FILENAME_ARRAY, &chosen.tags, "Choose the recipes with this tag", "TAG"),
        ROUX_FLAG("json", NONE, &json, "Print the results in JSON", NULL),
        {0},
    };
    g_autoptr(RouxFlow) flow = roux_cli_parse(cli, flags) ? roux_cli_load_flow(cli) : NULL;
    RouxSelection selection = roux_cli_selection(cli, &chosen);
    g_autofree RouxChoice *choices = flow ? roux_flow_select(flow, &selection, &cli->error) : NULL;
    if (!choices)
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    g_autoptr(json_t) results = json_array();
    int status = ROUX_EXIT_DONE;
    for (size_t i = 0; i < flow->recipes->len && !*cli->interrupted; i++) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        RouxError *error = NULL;
        if (choices[i] != ROUX_LEFT_OUT && recipe->checks->len &&
            !check_recipe(cli, warehouse, recipe, results, &error))
            status = ROUX_EXIT_FAILED;
        roux_cli_report(&error);
    }
    if (json)
        roux_cli_print_json(results);
    else if (json_array_size(results))
        print_results(results);
    else if (status == ROUX_EXIT_DONE)
        roux_print_said(NULL, ROUX_SAY_NOTICE, "there are no checks to run");
    return *cli->interrupted ? ROUX_EXIT_FAILED : status;
}

const RouxCommand roux_check_command = {
    .name = "check",
    .usage = "[TARGET...]",
    .summary = "Run the checks on what is already built",
    .details = "It writes to no database.\n\n"
               "Examples:\n"
               "  roux check\n"
               "  roux check orders --json",
    .max_arguments = INT_MAX,
    .run = run,
};
