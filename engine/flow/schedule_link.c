/* Checking what a schedule names against the rest of its flow. */
#include "flow/internal.h"
#include "flow/schedule.h"
#include "flow/select.h"

static char **texts_of(const json_t *options, const char *name)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    const char *text;
    for (size_t i = 0; (text = roux_options_item(options, name, i)); i++)
        g_strv_builder_add(texts, text);
    return g_strv_builder_end(texts);
}

static bool can_select(const RouxFlow *flow, RouxSelection selection, RouxError **err)
{
    g_autofree RouxChoice *choices = roux_flow_select(flow, &selection, err);
    return choices != NULL;
}

static bool check_selection(const RouxFlow *flow, const json_t *options, const char **culprit,
                            RouxError **err)
{
    g_auto(GStrv) targets = texts_of(options, "build");
    g_auto(GStrv) tags = texts_of(options, "tags");
    bool downstream = roux_options_boolean(options, "downstream", false);
    *culprit = "build";
    if (!can_select(flow, (RouxSelection){.targets = targets, .downstream = true}, err))
        return false;
    if (!can_select(flow, (RouxSelection){.targets = targets, .downstream = downstream}, NULL)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"build\" names a source, which no recipe builds");
        return roux_error_hint(err, "Add downstream = true for the recipes that read it.");
    }
    *culprit = "tags";
    return can_select(flow, (RouxSelection){.tags = tags}, err);
}

static bool is_read(const RouxFlow *flow, const RouxDataset *dataset)
{
    for (size_t i = 0; i < flow->recipes->len; i++) {
        const RouxRecipe *recipe = flow->recipes->pdata[i];
        if (g_ptr_array_find(recipe->inputs, dataset, NULL))
            return true;
    }
    return false;
}

static bool check_watchable(const RouxFlow *flow, const char *name, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(flow, name, err);
    if (!dataset)
        return false;
    if (dataset->producer) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a source", name);
        return roux_error_hint(err, "Watch what it is made from, or use \"after\" with the "
                                    "schedule that builds it.");
    }
    if (!is_read(flow, dataset)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "no recipe reads \"%s\"", name);
        return roux_error_hint(err, "Make it a recipe's input, so that a change makes that stale.");
    }
    if (roux_connection_has_sql(dataset->connection) &&
        !json_object_get(dataset->place.options, "version")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "Roux cannot tell when \"%s\" changes", name);
        return roux_error_hint(err, "Give the dataset a \"version\" query.");
    }
    return true;
}

bool roux_flow_add_schedule(RouxFlow *flow, const RouxDeclaration *declaration,
                            const char **culprit, RouxError **err)
{
    json_t *options = declaration->options;
    RouxSchedule *schedule = roux_schedule_new(declaration->name, options, culprit, err);
    if (!schedule)
        return false;
    g_ptr_array_add(flow->schedules, schedule);
    if (!check_selection(flow, options, culprit, err))
        return false;
    *culprit = "on_change";
    const char *name;
    for (size_t i = 0; (name = roux_options_item(options, "on_change", i)); i++)
        if (!check_watchable(flow, name, err))
            return false;
    return true;
}

/* Whether a chain of "after" leads from one schedule to another; if so, `path` spells it. */
static bool leads_to(const GPtrArray *schedules, const RouxSchedule *from, const RouxSchedule *to,
                     GHashTable *visited, GString *path)
{
    const char *name;
    for (size_t i = 0; (name = roux_options_item(from->options, "after", i)); i++) {
        const RouxSchedule *leader = roux_schedule_find(schedules, name, NULL);
        size_t length = path->len;
        g_string_append_printf(path, " after %s", name);
        if (leader == to || (leader && g_hash_table_add(visited, leader->name) &&
                             leads_to(schedules, leader, to, visited, path)))
            return true;
        g_string_truncate(path, length);
    }
    return false;
}

bool roux_flow_link_schedule(RouxFlow *flow, const RouxDeclaration *declaration,
                             const char **culprit, RouxError **err)
{
    *culprit = "after";
    const char *name;
    for (size_t i = 0; (name = roux_options_item(declaration->options, "after", i)); i++)
        if (!roux_schedule_find(flow->schedules, name, err))
            return false;
    const RouxSchedule *schedule = roux_schedule_find(flow->schedules, declaration->name, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) path = g_string_new(declaration->name);
    if (!leads_to(flow->schedules, schedule, schedule, visited, path))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "it would trigger itself: %s", path->str);
    return roux_error_hint(err, "Remove one \"after\" from the circle.");
}
