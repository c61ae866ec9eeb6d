#include "build/prune.h"

#include "base/suggest.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/terminal.h"

static void print_orphans(const json_t *orphans)
{
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"connection", "table", "kind", ">rows", "built", NULL});
    for (size_t i = 0; i < json_array_size(orphans); i++) {
        const json_t *orphan = json_array_get(orphans, i);
        int64_t n_rows = roux_options_integer(orphan, "rows", -1);
        g_autofree char *rows =
            json_is_integer(json_object_get(orphan, "rows")) ? roux_count_text(n_rows) : NULL;
        roux_listing_add(listing, (const char *[]){roux_options_text(orphan, "connection", NULL),
                                                   roux_options_text(orphan, "table", NULL),
                                                   roux_options_text(orphan, "kind", NULL), rows,
                                                   roux_options_text(orphan, "built_at", NULL)});
    }
    roux_listing_print(listing);
}

static bool keep_only_named(json_t *orphans, char **names, RouxError **err)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = json_array_size(orphans); *names && i-- > 0;) {
        const char *table = roux_options_text(json_array_get(orphans, i), "table", "");
        g_ptr_array_add(tables, g_strdup(table));
        if (!g_strv_contains((const char *const *)names, table))
            json_array_remove(orphans, i);
    }
    for (char **name = names; *name; name++) {
        if (g_ptr_array_find_with_equal_func(tables, *name, g_str_equal, NULL))
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE,
                       "\"%s\" is not a table that Roux made and the flow has lost", *name);
        return roux_error_suggest(err, *name, (const char *const *)tables->pdata, tables->len);
    }
    return true;
}

static bool drop_all(RouxSession *session, json_t *orphans)
{
    bool all_dropped = true;
    for (size_t i = 0; i < json_array_size(orphans); i++) {
        json_t *orphan = json_array_get(orphans, i);
        RouxError *error = NULL;
        bool dropped = roux_prune_drop(session, orphan, &error);
        json_object_set_new(orphan, "dropped", json_boolean(dropped));
        if (dropped)
            roux_print_labelled(stderr, ROUX_GREEN, "dropped",
                                roux_options_text(orphan, "table", ""));
        roux_cli_report(&error);
        all_dropped &= dropped;
    }
    return all_dropped;
}

static int run(RouxCli *cli)
{
    gboolean drop = false, json = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("drop", NONE, &drop, "Drop them, rather than list them", NULL),
        ROUX_FLAG("json", NONE, &json, "Print them in JSON", NULL),
        {0},
    };
    g_autoptr(RouxFlow) flow = roux_cli_parse(cli, flags) ? roux_cli_load_flow(cli) : NULL;
    if (!flow)
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    RouxSession session = roux_cli_session(cli, warehouse, ROUX_ACCESS_LOOK);
    g_autoptr(json_t) orphans = roux_prune_list(&session, &cli->error);
    roux_session_clear(&session, !orphans);
    if (!orphans || !keep_only_named(orphans, cli->arguments, &cli->error))
        return orphans ? ROUX_EXIT_USAGE : ROUX_EXIT_FAILED;
    bool succeeded = !drop || drop_all(&session, orphans);
    if (json) {
        roux_cli_print_json(orphans);
    } else if (json_array_size(orphans) == 0) {
        roux_print_said(NULL, ROUX_SAY_NOTICE, "there is nothing to prune");
    } else if (!drop) {
        print_orphans(orphans);
        roux_print_said(NULL, ROUX_SAY_NOTICE,
                        "another flow may still use them; to drop them, add --drop");
    }
    return succeeded ? ROUX_EXIT_DONE : ROUX_EXIT_FAILED;
}

const RouxCommand roux_prune_command = {
    .name = "prune",
    .usage = "[TABLE...]",
    .summary = "List, or drop, tables that Roux made and the flow no longer has",
    .details = "Examples:\n"
               "  roux prune\n"
               "  roux prune old_report --drop",
    .max_arguments = INT_MAX,
    .run = run,
};
