/* Datasets: where each one is, and which recipe makes it. */
#include "base/options.h"
#include "flow/internal.h"
#include "sql/sql.h"

static const RouxOptionSpec file_options[] = {
    {"file", ROUX_OPTION_TEXT, true},
    {"description", ROUX_OPTION_TEXT, false},
    {0},
};

static const RouxOptionSpec table_options[] = {
    {"connection", ROUX_OPTION_TEXT, false},
    {"table", ROUX_OPTION_TEXT, false},
    {"version", ROUX_OPTION_TEXT, false},
    {"description", ROUX_OPTION_TEXT, false},
    {"file", ROUX_OPTION_TEXT, false}, /* never set here, but worth suggesting */
    {0},
};

static RouxDataset *add(RouxFlow *flow, const RouxDeclaration *declaration, const char *name)
{
    RouxDataset *dataset = g_new(RouxDataset, 1);
    *dataset = (RouxDataset){declaration, g_strdup(name), .index = flow->datasets->len};
    dataset->place.name = dataset->name;
    g_ptr_array_add(flow->datasets, dataset);
    g_hash_table_insert(flow->datasets_by_name, dataset->name, dataset);
    return dataset;
}

void roux_dataset_free(RouxDataset *dataset)
{
    g_free(dataset->name);
    g_free(dataset->table_schema);
    g_free(dataset->table_name);
    g_free(dataset);
}

bool roux_dataset_check_env(const RouxDataset *dataset, RouxError **err)
{
    if (roux_check_env_is_set(dataset->place.options, err))
        return true;
    roux_declaration_blame(dataset->declaration, NULL, err);
    return roux_error_wrap(err, "dataset \"%s\"", dataset->name);
}

static const RouxConnection *connection_of(const RouxFlow *flow, const json_t *options,
                                           RouxError **err)
{
    return roux_flow_connection(flow, roux_options_text(options, "connection", "default"), err);
}

bool roux_flow_add_dataset(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                           RouxError **err)
{
    json_t *options = declaration->options;
    RouxDataset *dataset = add(flow, declaration, declaration->name);
    bool is_file = json_object_get(options, "file");
    *culprit = "connection";
    dataset->connection = is_file ? flow->file_system : connection_of(flow, options, err);
    if (!dataset->connection)
        return false;
    const RouxConnector *connector = dataset->connection->connector;
    if (!roux_options_check(options, is_file ? file_options : table_options,
                            connector ? connector->dataset_options : NULL, culprit, err))
        return false;

    *culprit = "table";
    const char *table = roux_options_text(options, "table", NULL);
    if (table && !roux_check_env_is_set(options, NULL))
        table = NULL; /* it fails when it is used */
    if (table && !roux_sql_parse_table(table, &dataset->table_schema, &dataset->table_name, err))
        return false;
    const char *name = table ? dataset->table_name : dataset->name;
    dataset->place =
        (RouxPlace){dataset->table_schema, roux_options_text(options, "file", name), options};
    return true;
}

static const RouxConnection *connection_for_output(const RouxRecipe *recipe, const char *name,
                                                   RouxError **err)
{
    const RouxDataset *declared = roux_flow_dataset(recipe->flow, name, NULL);
    const json_t *options = recipe->declaration->options;
    bool is_placed = json_object_get(options, "connection") ||
                     (declared && (json_object_get(declared->place.options, "connection") ||
                                   json_object_get(declared->place.options, "file")));
    if (is_placed || !recipe->declaration->type->writes_events)
        return connection_of(recipe->flow, options, err);
    return roux_flow_event_store(recipe->flow, "the option \"connection\"", err);
}

static bool check_kind_of_place(const RouxDataset *output, RouxError **err)
{
    const RouxConnection *connection = output->connection;
    bool writes_events = output->producer->declaration->type->writes_events;
    if (!connection->connector || writes_events == roux_connection_holds_events(connection))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "output \"%s\" is %sin an event store", output->name,
                   writes_events ? "not " : "");
    roux_error_hint(err, writes_events
                             ? "Put it on a connection whose URL is \"events:\" and a folder."
                             : "Only recipe.events writes there. Put this output on another "
                               "connection, and make it the input of a recipe.events.");
    return roux_recipe_blame(output->producer, "connection", err);
}

RouxDataset *roux_flow_add_output(RouxFlow *flow, RouxRecipe *recipe, const char *name,
                                  RouxError **err)
{
    const RouxConnection *connection = connection_for_output(recipe, name, err);
    if (!connection) {
        roux_recipe_blame(recipe, "connection", err);
        return NULL;
    }
    RouxDataset *dataset = roux_flow_dataset(flow, name, NULL);
    if (!dataset)
        dataset = add(flow, recipe->declaration, name);
    if (dataset->producer) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is already an output of recipe \"%s\"", name,
                       roux_recipe_name(dataset->producer));
        roux_error_hint(err, "Only one recipe can write a dataset. Rename one of the outputs.");
        return NULL;
    }
    const json_t *options = dataset->place.options;
    if (!json_object_get(options, "file") && !json_object_get(options, "connection"))
        dataset->connection = connection;
    dataset->producer = recipe;
    g_ptr_array_add(recipe->outputs, dataset);
    return check_kind_of_place(dataset, err) ? dataset : NULL;
}

void roux_recipe_keep_output_private(RouxRecipe *recipe)
{
    RouxDataset *output = recipe->outputs->pdata[0];
    if (output->declaration != recipe->declaration || output->table_name)
        return;
    output->connection = recipe->flow->file_system;
    output->table_name = g_strdup_printf(ROUX_STATE_DIR "/outputs/%s.csv", output->name);
    output->place.name = output->table_name;
}

static char *place_key(const RouxFlow *flow, const RouxDataset *dataset)
{
    const RouxConnSettings *settings = &dataset->connection->settings;
    const char *schema = dataset->place.schema ? dataset->place.schema : settings->schema;
    if (dataset->connection == flow->file_system)
        return g_canonicalize_filename(dataset->place.name, flow->dir);
    return g_strjoin("\n", settings->url, dataset->place.name, schema, NULL);
}

bool roux_flow_check_places(const RouxFlow *flow, RouxError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < flow->datasets->len; i++) {
        RouxDataset *dataset = flow->datasets->pdata[i];
        char *key = place_key(flow, dataset);
        const RouxDataset *other = g_hash_table_lookup(seen, key);
        g_hash_table_insert(seen, key, dataset);
        if (other && (other->producer || dataset->producer)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "datasets \"%s\" and \"%s\" are both at \"%s\"",
                           other->name, dataset->name, dataset->place.name);
            roux_error_hint(err, "What a recipe writes can have only one name in the flow.");
            return roux_declaration_blame(dataset->declaration, NULL, err);
        }
    }
    return true;
}
