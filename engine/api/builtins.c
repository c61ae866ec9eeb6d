#include "api/builtins.h"

#include "connectors/events/events.h"
#include "connectors/files/files.h"
#include "connectors/odbc/odbc.h"
#include "connectors/postgres/postgres.h"
#include "connectors/sqlite/sqlite.h"
#include "connectors/trino/trino.h"
#include "recipes/events/recipe.h"
#include "recipes/lua/recipe.h"
#include "recipes/notebook/recipe.h"
#include "recipes/pivot/recipe.h"
#include "recipes/prepare/recipe.h"
#include "recipes/sql/recipe.h"
#include "recipes/sync/recipe.h"

static const RouxConnector *const connectors[] = {
    &roux_sqlite_connector,
    &roux_postgres_connector,
    &roux_odbc_connector,
    &roux_trino_connector,
    &roux_files_connector,
    &roux_events_connector,
    NULL,
};

static const RouxRecipeType *const recipe_types[] = {
    &roux_sync_recipe,  &roux_prepare_recipe,  &roux_sql_recipe,    &roux_lua_recipe,
    &roux_pivot_recipe, &roux_notebook_recipe, &roux_events_recipe, NULL,
};

const RouxRegistry roux_builtins = {connectors, recipe_types};
