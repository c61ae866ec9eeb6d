/* The built-in connectors and recipe types, and those that an embedding program adds. */
#include "api/builtins.h"
#include "api/caller.h"
#include "connection/connection.h"

typedef struct {
    RouxRegistry lists; /* views of the arrays below */
    GPtrArray *connectors, *recipe_types;
} OwnRegistry;

static void show_lists(OwnRegistry *self)
{
    self->lists = (RouxRegistry){(const RouxConnector *const *)self->connectors->pdata,
                                 (const RouxRecipeType *const *)self->recipe_types->pdata};
}

RouxRegistry *roux_registry_new(void)
{
    OwnRegistry *self = g_new(OwnRegistry, 1);
    self->connectors = g_ptr_array_new_null_terminated(0, g_free, true);
    self->recipe_types = g_ptr_array_new_null_terminated(0, g_free, true);
    for (const RouxConnector *const *each = roux_builtins.connectors; *each; each++)
        g_ptr_array_add(self->connectors, g_memdup2(*each, sizeof **each));
    for (const RouxRecipeType *const *each = roux_builtins.recipe_types; *each; each++)
        g_ptr_array_add(self->recipe_types, g_memdup2(*each, sizeof **each));
    show_lists(self);
    return &self->lists;
}

void roux_registry_free(RouxRegistry *registry)
{
    OwnRegistry *self = (OwnRegistry *)registry;
    if (!self)
        return;
    g_ptr_array_unref(self->connectors);
    g_ptr_array_unref(self->recipe_types);
    g_free(self);
}

static bool check_name(const char *kind, const char *name, RouxError **err)
{
    if (!name)
        return roux_error_set(err, ROUX_ERROR_USAGE, "the %s has no name", kind);
    return roux_flow_check_name(kind, name, err);
}

static bool fail_as_taken(const char *kind, const char *name, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "there is already a %s \"%s\"", kind, name);
    return roux_error_hint(err, "Give this one another name.");
}

/* No URL may start with a prefix of each. */
static bool check_apart(const RouxConnector *added, const RouxConnector *other, RouxError **err)
{
    if (g_str_equal(added->name, other->name))
        return fail_as_taken("connector", added->name, err);
    for (const char *const *ours = added->url_prefixes; *ours; ours++)
        for (const char *const *theirs = other->url_prefixes; *theirs; theirs++)
            if (g_str_has_prefix(*ours, *theirs) || g_str_has_prefix(*theirs, *ours))
                return roux_error_set(
                    err, ROUX_ERROR_USAGE,
                    "the URL prefix \"%s\" clashes with \"%s\" of connector \"%s\"", *ours, *theirs,
                    other->name);
    return true;
}

bool roux_register_connector(RouxRegistry *registry, const RouxConnector *connector,
                             RouxError **err)
{
    OwnRegistry *self = (OwnRegistry *)registry;
    RouxConnector added;
    if (!roux_sized_copy(&added, sizeof added, connector, "RouxConnector", err) ||
        !check_name("connector", added.name, err) || !roux_connector_check(&added, err))
        return false;
    for (const RouxConnector *const *other = registry->connectors; *other; other++)
        if (!check_apart(&added, *other, err))
            return false;
    g_ptr_array_add(self->connectors, g_memdup2(&added, sizeof added));
    show_lists(self);
    return true;
}

bool roux_register_recipe_type(RouxRegistry *registry, const RouxRecipeType *type, RouxError **err)
{
    OwnRegistry *self = (OwnRegistry *)registry;
    RouxRecipeType added;
    if (!roux_sized_copy(&added, sizeof added, type, "RouxRecipeType", err) ||
        !check_name("recipe type", added.name, err))
        return false;
    const char *missing = !added.declare                            ? "declare"
                          : !added.run                              ? "run"
                          : added.writes_events && !added.find_work ? "find_work"
                                                                    : NULL;
    if (missing)
        return roux_error_set(err, ROUX_ERROR_USAGE, "recipe type \"%s\" lacks \"%s\"", added.name,
                              missing);
    for (const RouxRecipeType *const *other = registry->recipe_types; *other; other++)
        if (g_str_equal((*other)->name, added.name))
            return fail_as_taken("recipe type", added.name, err);
    g_ptr_array_add(self->recipe_types, g_memdup2(&added, sizeof added));
    show_lists(self);
    return true;
}
