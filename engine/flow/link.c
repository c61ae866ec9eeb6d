/* From declarations, in any order, to a graph. */
#include <string.h>

#include "base/text.h"
#include "flow/internal.h"
#include "flow/retention.h"

bool roux_flow_check_name(const char *kind, const char *name, RouxError **err)
{
    if (g_ascii_islower(name[0]) && !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")])
        return true;
    g_autofree char *shown = roux_excerpt(name, strlen(name));
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a valid name for a %s", shown, kind);
    return roux_error_hint(err, "Use lower-case letters, digits and _, and start with a letter.");
}

static bool fail_in(const RouxDeclaration *declaration, const char *option, RouxError **err)
{
    roux_declaration_blame(declaration, option, err);
    return roux_error_wrap(err, "%s \"%s\"", declaration->kind, declaration->name);
}

static bool check_shape(RouxDeclaration *declaration, GHashTable *seen, RouxError **err)
{
    const RouxDeclaration *first = g_hash_table_lookup(seen, declaration->name);
    if (first) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it is declared twice");
        return roux_error_hint(err, "The first is at %s:%ld. Rename one, or remove it.",
                               first->file ? first->file->path : "flow.lua", first->line);
    }
    g_hash_table_insert(seen, declaration->name, declaration);
    if (json_is_array(declaration->options) && json_array_size(declaration->options) == 0) {
        json_decref(declaration->options);
        declaration->options = json_object();
    }
    if (json_is_object(declaration->options))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "it has no named options");
    return roux_error_hint(err, "Follow the name with { option = value, ... }.");
}

typedef bool (*Adder)(RouxFlow *, const RouxDeclaration *, const char **culprit, RouxError **);

static bool add_each(RouxFlow *flow, const char *kind, Adder add, RouxError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < flow->declarations->len; i++) {
        RouxDeclaration *declaration = flow->declarations->pdata[i];
        const char *culprit = NULL;
        if (!g_str_equal(declaration->kind, kind))
            continue;
        if (!g_str_equal(kind, "connection") && !roux_flow_check_name(kind, declaration->name, err))
            return roux_declaration_blame(declaration, NULL, err);
        if (!check_shape(declaration, seen, err) || !add(flow, declaration, &culprit, err))
            return fail_in(declaration, culprit, err);
    }
    return true;
}

static bool may_reject_rows(const RouxRecipe *recipe)
{
    if (recipe->declaration->type->writes_events) /* an event table keeps its own */
        return false;
    for (size_t i = 0; i < recipe->inputs->len; i++) {
        const RouxDataset *input = recipe->inputs->pdata[i];
        if (json_object_get(input->place.options, "max_rejects"))
            return true;
    }
    return json_object_get(roux_recipe_options(recipe), "max_rejects") != NULL;
}

static bool declare_recipes(RouxFlow *flow, RouxError **err)
{
    bool all_declared = true;
    for (size_t i = 0; i < flow->recipes->len; i++) {
        RouxRecipe *recipe = flow->recipes->pdata[i];
        g_autoptr(RouxError) error = NULL;
        g_ptr_array_set_size(recipe->inputs, 0);
        bool declared = recipe->declaration->type->declare(recipe, &error);
        if (!declared) /* unless it has said why */
            roux_error_set(&error, ROUX_ERROR_USAGE, "its type refused it, and gave no reason");
        recipe->n_read_inputs = recipe->inputs->len;
        if (declared && !recipe->rejects && may_reject_rows(recipe)) {
            g_autofree char *name = g_strconcat(roux_recipe_output(recipe, 0), "_rejects", NULL);
            recipe->rejects = roux_flow_add_output(flow, recipe, name, &error);
        }
        if (!error && roux_recipe_check_follows(recipe, &error))
            roux_recipe_add_check_inputs(recipe, &error);
        if (error) {
            fail_in(recipe->declaration, NULL, &error);
            all_declared = roux_error_take(err, g_steal_pointer(&error));
        }
    }
    return all_declared;
}

/* A recipe's inputs decide whether it has a table of rejects, which another recipe may read. So
 * if the first pass adds such a dataset, a second sees it. */
static bool find_inputs(RouxFlow *flow, RouxError **err)
{
    size_t n_datasets = flow->datasets->len;
    RouxError *error = NULL;
    bool declared = declare_recipes(flow, &error);
    if (flow->datasets->len == n_datasets)
        return declared || roux_error_take(err, error);
    roux_error_free(error);
    return declare_recipes(flow, err);
}

bool roux_flow_link(RouxFlow *flow, RouxError **err)
{
    return add_each(flow, "udf", roux_flow_add_udf, err) &&
           add_each(flow, "connection", roux_flow_add_connection, err) &&
           roux_flow_add_standard_connections(flow, err) &&
           add_each(flow, "dataset", roux_flow_add_dataset, err) &&
           add_each(flow, "recipe", roux_flow_add_recipe, err) && find_inputs(flow, err) &&
           roux_flow_check_places(flow, err) && roux_flow_check_retention(flow, err) &&
           roux_flow_order(flow, err) && add_each(flow, "schedule", roux_flow_add_schedule, err) &&
           add_each(flow, "schedule", roux_flow_link_schedule, err) &&
           add_each(flow, "alert", roux_flow_add_alert, err) &&
           add_each(flow, "role", roux_flow_add_role, err);
}
