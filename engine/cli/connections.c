#include "base/text.h"
#include "cli/cli.h"

typedef struct {
    const char *key;
    size_t offset;
    const char *holds, *fails;
    bool is_about_rebuilds; /* which event tables do not have */
} Guarantee;

#define GUARANTEE(name) #name, offsetof(RouxGuarantees, name)

static const Guarantee guarantees[] = {
    {GUARANTEE(whole_swap), "readers see a table's old rows or its new ones",
     "readers may find a table missing while it is replaced", false},
    {GUARANTEE(one_commit), "a recipe's outputs and the ledger commit together",
     "outputs are published one by one, and a crash between them costs a rebuild", false},
    {GUARANTEE(shared_locks), "builds take turns at a table, on any machine",
     "builds take turns at a table only on one machine", false},
    {GUARANTEE(guards_attachments), "others' views and indexes are kept, or the build is refused",
     "others' views may break when a table's columns change", true},
    {GUARANTEE(enforces_read_only), "the database enforces read_only",
     "Roux enforces read_only, by running only queries", false},
    {GUARANTEE(amends), "tables can be written incrementally", "tables can only be replaced whole",
     true},
};

static json_t *guarantees_to_json(const RouxConn *conn)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(guarantees); i++) {
        const bool *holds = (const bool *)((const char *)&conn->guarantees + guarantees[i].offset);
        if (!conn->connector->holds_events || !guarantees[i].is_about_rebuilds)
            json_object_set_new(object, guarantees[i].key, json_boolean(*holds));
    }
    return object;
}

/* A file that the first build would make is no fault. */
static json_t *try_connection(RouxCli *cli, RouxWarehouse *warehouse,
                              const RouxConnection *connection, RouxError **err)
{
    json_t *found = json_pack("{ss ss? sb}", "name", connection->name, "connector",
                              connection->connector ? connection->connector->name : NULL,
                              "read_only", connection->settings.read_only);
    RouxConn *conn =
        roux_warehouse_borrow(warehouse, connection, ROUX_ACCESS_LOOK, &cli->monitor, err);
    if (!conn) {
        bool is_absent = (*err)->code == ROUX_ERROR_NOT_FOUND && connection->connector &&
                         connection->connector->single_writer && !connection->settings.read_only;
        json_object_set_new(found, "status", json_string(is_absent ? "absent" : "failed"));
        json_object_set_new(found, "error", json_string(roux_error_root(*err)->message));
        if (is_absent)
            g_clear_pointer(err, roux_error_free);
        return found;
    }
    json_object_update_new(found,
                           json_pack("{ss ss ss? ss? so}", "status", "ok", "server", conn->server,
                                     "version", conn->version, "schema", conn->default_schema,
                                     "guarantees", guarantees_to_json(conn)));
    roux_warehouse_return(warehouse, connection, conn, false);
    return found;
}

static void print_connection(const json_t *found)
{
    const json_t *given = json_object_get(found, "guarantees");
    const char *version = roux_options_text(found, "version", NULL);
    const char *schema = roux_options_text(found, "schema", NULL);
    g_autoptr(GString) line = g_string_new(roux_options_text(found, "name", ""));
    if (!given)
        g_string_append(line, g_str_equal(roux_options_text(found, "status", ""), "absent")
                                  ? ": no database yet; the first build makes it"
                                  : ": failed");
    else
        g_string_append_printf(
            line, ": %s%s%s%s%s%s", roux_options_text(found, "server", ""), version ? " " : "",
            version ? version : "", schema ? ", schema " : "", schema ? schema : "",
            roux_options_boolean(found, "read_only", false) ? ", read-only" : "");
    g_autoptr(GString) printable = g_string_new(NULL);
    roux_append_printable(printable, line->str, line->len);
    puts(printable->str);
    for (size_t i = 0; given && i < G_N_ELEMENTS(guarantees); i++) {
        bool holds = roux_options_boolean(given, guarantees[i].key, false);
        if (json_object_get(given, guarantees[i].key))
            printf("  %c %s\n", holds ? '+' : '-',
                   holds ? guarantees[i].holds : guarantees[i].fails);
    }
    fflush(stdout);
}

static int run(RouxCli *cli)
{
    gboolean json = false;
    const GOptionEntry flags[] = {ROUX_FLAG("json", NONE, &json, "Print them in JSON", NULL), {0}};
    g_autoptr(RouxFlow) flow = roux_cli_parse(cli, flags) ? roux_cli_load_flow(cli) : NULL;
    for (char **name = cli->arguments; flow && *name; name++)
        if (!roux_flow_connection(flow, *name, &cli->error))
            return ROUX_EXIT_USAGE;
    if (!flow)
        return ROUX_EXIT_USAGE;

    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    g_autoptr(json_t) all = json_array();
    int status = ROUX_EXIT_DONE;
    for (size_t i = 0; i < flow->connections->len; i++) {
        const RouxConnection *connection = flow->connections->pdata[i];
        if (connection == flow->file_system ||
            (*cli->arguments &&
             !g_strv_contains((const char *const *)cli->arguments, connection->name)))
            continue;
        RouxError *error = NULL;
        json_t *found = try_connection(cli, warehouse, connection, &error);
        json_array_append_new(all, found);
        if (!json)
            print_connection(found);
        status = error ? ROUX_EXIT_FAILED : status;
        roux_cli_report(&error);
    }
    if (json)
        roux_cli_print_json(all);
    return status;
}

const RouxCommand roux_connections_command = {
    .name = "connections",
    .usage = "[NAME...]",
    .summary = "Try each connection, and print its server and guarantees",
    .details = "It writes to no database.\n\n"
               "Examples:\n"
               "  roux connections\n"
               "  roux connections shop --json",
    .max_arguments = INT_MAX,
    .run = run,
};
