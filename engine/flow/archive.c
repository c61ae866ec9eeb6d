#include "flow/archive.h"

#include "base/options.h"
#include "connection/fleet.h"

enum { MAX_NAME_BYTES = 63 }; /* PostgreSQL would cut a longer one */

static bool check_connection(const RouxConnection *connection, RouxError **err)
{
    if (connection->connector && !connection->connector->holds_archives) {
        roux_error_set(err, ROUX_ERROR_USAGE, "connection \"%s\" cannot hold an archive",
                       connection->name);
        return roux_error_hint(err,
                               "Name a connection to PostgreSQL, Trino or SQLite, not by ODBC.");
    }
    return !connection->settings.read_only ||
           roux_error_set(err, ROUX_ERROR_USAGE, "connection \"%s\" is read-only",
                          connection->name);
}

static bool check_table(const char *name, RouxError **err)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_");
    if (g_ascii_islower(*name) && !name[length] && length <= MAX_NAME_BYTES)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a plain name for a table", name);
    return roux_error_hint(err,
                           "Use up to %d lower-case letters, digits and underscores. For another "
                           "schema, declare a connection with \"schema\".",
                           MAX_NAME_BYTES);
}

bool roux_archive_option_read(const RouxFlow *flow, const RouxOptions *options,
                              RouxArchiveTarget *target, RouxError **err)
{
    static const RouxOptionSpec specs[] = {
        {"connection", ROUX_OPTION_TEXT, false}, {"table", ROUX_OPTION_TEXT, true}, {0}};
    json_t *option = json_object_get(options, "archive");
    const char *culprit = NULL;
    *target = (RouxArchiveTarget){0};
    if (!option)
        return true;
    if (!json_is_object(option)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it has no named options");
        return roux_error_hint(
            err, "Write archive = { connection = \"default\", table = \"history\" }.");
    }
    if (!roux_options_check(option, specs, NULL, &culprit, err))
        return false;
    target->connection = roux_options_text(option, "connection", "default");
    target->table = roux_options_text(option, "table", "");
    const RouxConnection *connection = roux_flow_connection(flow, target->connection, err);
    return connection && check_connection(connection, err) && check_table(target->table, err);
}

bool roux_archive_option_check_store(const RouxDataset *dataset, const RouxDeclaration *home,
                                     RouxError **err)
{
    if (!json_object_get(home->options, "archive") ||
        !roux_has_leaves(&dataset->connection->settings))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "a table on a connection with \"leaves\" has no archive");
    roux_error_hint(err, "Remove \"archive\", or keep the table in a store without leaves.");
    return roux_declaration_blame(home, "archive", err);
}
