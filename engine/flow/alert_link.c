/* Checking an alert's query against the rest of its flow. */
#include "flow/alert.h"
#include "flow/internal.h"
#include "flow/scan.h"

static bool has_parameter(const RouxStatement *statement, const char *name)
{
    for (size_t i = 0; i < statement->params->len; i++)
        if (g_str_equal(g_array_index(statement->params, RouxParamRef, i).name, name))
            return true;
    return false;
}

static bool check_query(const RouxAlert *alert, const GPtrArray *statements, RouxError **err)
{
    const RouxStatement *statement = statements->len == 1 ? statements->pdata[0] : NULL;
    if (!statement || !statement->is_query)
        return roux_error_set(err, ROUX_ERROR_USAGE, "its query must be one SELECT");
    bool needs_window = alert->n_past || json_object_get(alert->options, "window");
    if (!needs_window || (has_parameter(statement, "from") && has_parameter(statement, "to")))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" needs a query that uses both :from and :to",
                   alert->n_past ? "deviation" : "window");
    return roux_error_hint(err, "Add WHERE time >= :from AND time < :to.");
}

bool roux_flow_add_alert(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                         RouxError **err)
{
    RouxAlert *alert = roux_alert_new(declaration->name, declaration->options, culprit, err);
    if (!alert)
        return false;
    alert->declaration = declaration;
    g_ptr_array_add(flow->alerts, alert);
    const char *name = roux_options_text(alert->options, *culprit = "connection", "default");
    const RouxConnection *connection = roux_flow_connection(flow, name, err);
    if (!connection)
        return false;
    const char *query = roux_options_text(alert->options, *culprit = "query", "");
    g_autoptr(GPtrArray) statements = roux_flow_scan(flow, connection, query, err);
    return statements && check_query(alert, statements, err);
}
