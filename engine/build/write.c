/* How a running recipe fills the stages of its outputs. */
#include "base/reader.h"
#include "base/text.h"
#include "build/batch.h"
#include "build/run.h"
#include "build/statement.h"
#include "sql/quote.h"

/* The part of a recipe's `types` and `indexes` that is for one output. */
typedef struct {
    RouxSchema *types; /* may be NULL */
    GArray *indexes;   /* RouxIndex, borrowing the recipe's columns */
} Shape;

static void shape_clear(Shape *shape)
{
    roux_schema_free(shape->types);
    g_clear_pointer(&shape->indexes, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shape, shape_clear)

/* With several outputs, each takes the types and indexes of the columns that it has. */
static bool shares_shape(const RouxRecipe *recipe)
{
    return roux_recipe_output(recipe, 1) && (recipe->types || recipe->indexes->len);
}

static bool meets(RouxRun *run, const RouxSchema *columns, const char *name)
{
    if (!shares_shape(run->session.recipe))
        return true;
    if (!run->columns_met)
        run->columns_met = g_hash_table_new(g_str_hash, g_str_equal);
    bool found = roux_schema_find(columns, name) >= 0;
    if (found)
        g_hash_table_add(run->columns_met, (char *)name);
    return found;
}

/* `known`, which may be NULL, has the types that the recipe's code gives some columns. */
static Shape shape_for(RouxRun *run, const RouxSchema *columns, const RouxSchema *known)
{
    const RouxRecipe *recipe = run->session.recipe;
    Shape shape = {recipe->types || known ? roux_schema_new() : NULL,
                   g_array_new(false, false, sizeof(RouxIndex))};
    for (size_t i = 0; known && i < known->n_fields; i++)
        if (!recipe->types || roux_schema_find(recipe->types, known->fields[i].name) < 0)
            roux_schema_add(shape.types, known->fields[i].name, known->fields[i].type);
    for (size_t i = 0; recipe->types && i < recipe->types->n_fields; i++)
        if (meets(run, columns, recipe->types->fields[i].name))
            roux_schema_add(shape.types, recipe->types->fields[i].name,
                            recipe->types->fields[i].type);
    for (size_t i = 0; i < recipe->indexes->len; i++) {
        RouxIndex index = g_array_index(recipe->indexes, RouxIndex, i);
        bool applies = true;
        for (size_t j = 0; j < index.n_columns; j++)
            applies = meets(run, columns, index.columns[j]) && applies;
        if (applies)
            g_array_append_val(shape.indexes, index);
    }
    return shape;
}

static const RouxDataset *find_output(const RouxRun *run, const char *name, RouxError **err)
{
    const RouxRecipe *recipe = run->session.recipe;
    const RouxDataset *output = roux_flow_dataset(recipe->flow, name, err);
    if (!output || (output->producer == recipe && output != recipe->rejects))
        return output;
    roux_error_set(err, ROUX_ERROR_SCRIPT, "dataset \"%s\" is not an output of this recipe", name);
    roux_error_hint(err, "Its outputs are named by \"outputs\" in flow.lua; the first is \"%s\".",
                    roux_recipe_output(recipe, 0));
    return NULL;
}

static bool stage(RouxRun *run, const RouxDataset *output, RouxStageRequest request,
                  const GArray *indexes, RouxError **err)
{
    RouxConn *conn = roux_session_conn(&run->session, output->connection, ROUX_ACCESS_WRITE, err);
    RouxStage staged = {0}, *kept = roux_session_stage(&run->session, output);
    request.place = output->place;
    request.n_indexes = indexes ? indexes->len : 0;
    request.indexes = indexes ? (const RouxIndex *)(void *)indexes->data : NULL;
    bool is_batch = run->increment && output == run->increment->output;
    bool filled = is_batch ? roux_batch_receive(run->increment, &request, &staged, err)
                           : conn && roux_conn_stage(conn, &request, &staged, err);
    /* A failure may have cost an earlier stage, which a script that catches it must not publish. */
    roux_stage_clear(kept);
    if (filled)
        *kept = staged;
    return filled;
}

static bool fail_as_view(const RouxRun *run, const char *why, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "it cannot be a view: %s", why);
    roux_error_hint(err,
                    "A view is a query over tables in its own database. Remove write = \"view\".");
    return roux_recipe_blame(run->session.recipe, "write", err);
}

static bool write_rows_take(RouxRun *run, const char *name, RouxReader *source,
                            const RouxSchema *known, RouxError **err)
{
    g_autoptr(RouxReader) rows = source;
    const RouxDataset *output = rows ? find_output(run, name, err) : NULL;
    if (!output)
        return false;
    if (run->session.recipe->writing.mode == ROUX_WRITE_VIEW)
        return fail_as_view(run, "its rows come from elsewhere", err);
    if (rows->schema->n_fields == 0)
        return roux_error_set(err, ROUX_ERROR_DATA, "output \"%s\" would have no columns", name);
    g_auto(Shape) shape = shape_for(run, rows->schema, known);
    rows = roux_reader_settle_take(g_steal_pointer(&rows), shape.types, err);
    return rows && stage(run, output, (RouxStageRequest){.rows = rows}, shape.indexes, err);
}

bool roux_run_write_rows_take(RouxRun *run, const char *name, RouxReader *rows, RouxError **err)
{
    return write_rows_take(run, name, rows, NULL, err);
}

const char *roux_run_load_take(RouxRun *run, const char *name, RouxReader *source, RouxError **err)
{
    g_autoptr(RouxReader) rows = source;
    const RouxRecipe *recipe = run->session.recipe;
    const RouxConnection *connection = roux_flow_connection(recipe->flow, name, err);
    if (!connection || (recipe->writing.mode == ROUX_WRITE_VIEW &&
                        !fail_as_view(run, "its rows come from elsewhere", err)))
        return NULL;
    return roux_session_load_scratch(&run->session, connection, rows, err);
}

static bool stage_query(RouxRun *run, const RouxDataset *output, const RouxBound *bound,
                        const RouxSchema *known, RouxError **err)
{
    const RouxRecipe *recipe = run->session.recipe;
    if (recipe->writing.mode == ROUX_WRITE_VIEW && bound->file)
        return fail_as_view(run, "it reads a file", err);
    if (recipe->writing.mode == ROUX_WRITE_VIEW && bound->udf) {
        g_autofree char *why =
            g_strdup_printf("it calls udf \"%s\", which other programs lack", bound->udf->name);
        return fail_as_view(run, why, err);
    }
    g_autoptr(RouxSchema) columns = NULL;
    if (shares_shape(recipe) && !(columns = roux_bound_columns(bound, err)))
        return false;
    g_auto(Shape) shape = shape_for(run, columns, known);
    RouxStageRequest request = {.query = roux_bound_sql(bound),
                                .as_view = recipe->writing.mode == ROUX_WRITE_VIEW,
                                .types = shape.types};
    return stage(run, output, request, shape.indexes, err) || roux_bound_blame(bound, err);
}

bool roux_run_write_query(RouxRun *run, const char *name, const RouxQuery *query, RouxError **err)
{
    RouxSession *session = &run->session;
    const RouxDataset *output = find_output(run, name, err);
    if (!output)
        return false;
    RouxQuery placed = *query;
    if (!placed.connection && roux_connection_has_sql(output->connection))
        placed.connection = output->connection->name;
    g_autoptr(RouxBound) bound = roux_session_bind(session, &placed, NULL, ROUX_BIND_WATCHED, err);
    if (!bound)
        return false;
    if (!bound->is_query) {
        roux_error_set(err, ROUX_ERROR_SQL, "the SQL for output \"%s\" is not a SELECT", name);
        if (json_object_get(roux_recipe_options(session->recipe), "query") &&
            g_regex_match_simple("^\\S+\\.sql$", bound->text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
            roux_error_hint(err, "For SQL in a file, write script = \"%s\".", bound->text);
        roux_error_hint(err, "Give only the query; Roux creates and fills the table.");
        roux_error_sql(err, bound->text, 0);
        return roux_bound_blame(bound, err);
    }
    if (run->increment && !roux_batch_narrow(run->increment, bound, err))
        return false;
    if (bound->connection == output->connection)
        return stage_query(run, output, bound, query->types, err);
    RouxReader *rows = roux_session_run_take(session, g_steal_pointer(&bound), err);
    return write_rows_take(run, name, rows, query->types, err);
}

typedef struct {
    RouxRun *run;
    const char *output;
} Copying;

static bool copy_rows_take(void *data, RouxReader *rows, RouxError **err)
{
    const Copying *copying = data;
    return roux_run_write_rows_take(copying->run, copying->output, rows, err);
}

bool roux_run_copy(RouxRun *run, const char *from, const char *to, RouxError **err)
{
    const RouxRecipe *recipe = run->session.recipe;
    const RouxDataset *input = roux_flow_dataset(recipe->flow, from, err);
    const RouxDataset *output = input ? find_output(run, to, err) : NULL;
    if (!output)
        return false;
    /* A query can be narrowed to the rows that an incremental output lacks. */
    if (!roux_connection_has_sql(input->connection) ||
        (input->connection != output->connection && !run->increment))
        return roux_session_feed(&run->session, input, recipe->types, copy_rows_take,
                                 &(Copying){run, to}, err);
    g_autofree char *sql = roux_sql_format(&roux_standard_dialect, "SELECT * FROM %I", from);
    return roux_run_write_query(run, to, &(RouxQuery){.sql.text = sql}, err);
}

static bool check_columns_met(const RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = run->session.recipe;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; recipe->types && i < recipe->types->n_fields; i++)
        g_ptr_array_add(names, recipe->types->fields[i].name);
    for (size_t i = 0; i < recipe->indexes->len; i++) {
        RouxIndex index = g_array_index(recipe->indexes, RouxIndex, i);
        for (size_t j = 0; j < index.n_columns; j++)
            g_ptr_array_add(names, (char *)index.columns[j]);
    }
    for (size_t i = 0; run->columns_met && i < names->len; i++)
        if (!g_hash_table_contains(run->columns_met, names->pdata[i]))
            return roux_error_set(err, ROUX_ERROR_DATA,
                                  "no output has the column \"%s\" of \"types\" or \"indexes\"",
                                  (char *)names->pdata[i]);
    return true;
}

bool roux_run_stage_rejects(RouxRun *run, RouxError **err)
{
    const RouxDataset *output = run->session.recipe->rejects;
    if (!output)
        return true;
    g_autoptr(RouxReader) rows = roux_run_take_rejects(run, err);
    if (!rows || !stage(run, output, (RouxStageRequest){.rows = rows}, NULL, err))
        return false;
    int64_t n_rows = roux_session_stage(&run->session, output)->n_rows;
    g_autofree char *count = roux_count_of(n_rows, "row", "rows");
    if (n_rows)
        roux_monitor_notice(run->session.monitor, "rejected %s; see \"roux show %s\"", count,
                            output->name);
    return true;
}

bool roux_run_finish(RouxRun *run, RouxError **err)
{
    const RouxRecipe *recipe = run->session.recipe;
    const char *name;
    for (size_t i = 0; (name = roux_recipe_output(recipe, i)); i++) {
        if (run->session.stages[i].name)
            continue;
        roux_error_set(err, ROUX_ERROR_SCRIPT, "output \"%s\" was not written", name);
        return roux_error_hint(err, "Write it in the script, or take it out of \"outputs\".");
    }
    return check_columns_met(run, err) && roux_run_recount(run, err) &&
           roux_run_stage_rejects(run, err);
}
