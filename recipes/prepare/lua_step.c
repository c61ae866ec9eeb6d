/* step.lua calls a function of flow.lua with each row. The values decide the result's columns and
 * types, so the rows are set aside, in flat memory, until the last has been seen. */
#include "base/options.h"
#include "base/reader.h"
#include "base/spool.h"
#include "flow/function.h"
#include "recipes/prepare/pipeline.h"
#include "script/column.h"
#include "script/row.h"

enum { MAX_COLUMNS = 2000 };

typedef struct {
    RouxPipeline *pipeline;
    RouxSchema *declared;   /* may be NULL */
    bool *input_used;       /* for each of the input's columns: the result has it */
    GTree *new_names;       /* the result's other columns */
    RouxSchema *columns;    /* of the result so far */
    RouxSpool *spool;       /* its rows, with any traces */
    const RouxBatch *batch; /* the input's, while the function is at its row `row` */
    size_t row;
    GArray *kept;       /* RouxRowId: the rows of that batch that the function has kept */
    const char *column; /* the one that is being made of them */
} Job;

static void job_clear(Job *job)
{
    roux_schema_free(job->declared);
    g_free(job->input_used);
    g_array_unref(job->kept);
    g_tree_unref(job->new_names);
    roux_schema_free(job->columns);
    roux_spool_free(job->spool);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* The result's columns */

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

/* Notes that the result has the column, and gives its proper name. */
static const char *use_column(Job *job, const char *name)
{
    const RouxSchema *input = job->pipeline->schema;
    long column = roux_schema_find(input, name);
    if (column >= 0)
        job->input_used[column] = true;
    else if (!g_tree_lookup(job->new_names, name))
        g_tree_insert(job->new_names, g_strdup(name), job);
    return column >= 0 ? input->fields[column].name : name;
}

static void use_input_columns(Job *job)
{
    for (size_t i = 0; i < job->pipeline->schema->n_fields; i++)
        job->input_used[i] = true;
}

static gboolean add_new_column(void *name, G_GNUC_UNUSED void *value, void *columns)
{
    roux_schema_add(columns, name, roux_type(ROUX_TEXT));
    return false;
}

typedef struct {
    RouxSpool *spool;
    const RouxSchema *schema;
} Widening;

static bool add_widened(void *data, const RouxBatch *batch, RouxError **err)
{
    const Widening *to = data;
    g_autofree int64_t *zeros = g_new0(int64_t, batch->n_rows + 1);
    g_autofree RouxColumn *columns = g_new(RouxColumn, to->schema->n_fields);
    for (size_t i = 0, old = 0; i < to->schema->n_fields; i++) {
        const RouxField *field = &to->schema->fields[i];
        if (old < batch->schema->n_fields &&
            g_str_equal(batch->schema->fields[old].name, field->name))
            columns[i] = batch->columns[old++];
        else
            columns[i] =
                (RouxColumn){field->type, (uint8_t *)zeros, .text = {(int32_t *)zeros, ""}};
    }
    return roux_spool_add(to->spool, &(RouxBatch){to->schema, batch->n_rows, columns}, err);
}

/* If columns have been added, gives the rows so far NULL in them. */
static bool catch_up(Job *job, RouxError **err)
{
    const RouxSchema *input = job->pipeline->schema;
    g_autoptr(RouxSchema) columns = roux_schema_new();
    for (size_t i = 0; i < input->n_fields; i++)
        if (job->input_used[i])
            roux_schema_add(columns, input->fields[i].name, input->fields[i].type);
    g_tree_foreach(job->new_names, add_new_column, columns);
    if (job->columns && job->columns->n_fields == columns->n_fields)
        return true;
    g_autoptr(RouxSchema) whole = roux_pipeline_whole_schema(job->pipeline, columns);
    g_autoptr(RouxReader) rows = job->spool ? roux_spool_read_take(job->spool) : NULL;
    job->spool = roux_spool_new(whole);
    roux_schema_free(job->columns);
    job->columns = g_steal_pointer(&columns);
    return !rows || roux_reader_drain(rows, add_widened, &(Widening){job->spool, whole}, err);
}

/* In Lua. One batch's results are gathered in LISTS, a list of values for each column's name. */

enum { FUNCTION = 1, JOB, SHAPE, LISTS };

/* Pushes the list for a key that has none under that spelling. */
static void push_list(lua_State *L, Job *job, int key)
{
    if (lua_type(L, key) != LUA_TSTRING ||
        !g_utf8_validate_len(lua_tostring(L, key), lua_rawlen(L, key), NULL) ||
        lua_rawlen(L, key) == 0)
        roux_lua_fail(L, "Return a table such as { total = 1 }.",
                      "a key of the row is not a column's name");
    const char *name = use_column(job, lua_tostring(L, key));
    if (g_tree_nnodes(job->new_names) > MAX_COLUMNS)
        roux_lua_fail(L, NULL, "the rows have more than %d new columns", MAX_COLUMNS);
    luaL_getsubtable(L, LISTS, name);
}

/* Pops the row. A key in another case is one that the function set, so it beats the column's. */
static void gather_row(lua_State *L, Job *job, lua_Integer position)
{
    int row = lua_gettop(L);
    if (roux_lua_push_shape_of(L, row))
        use_input_columns(job);
    lua_settop(L, row);
    for (lua_pushnil(L); lua_next(L, row); lua_settop(L, row + 1)) {
        lua_pushvalue(L, row + 1);
        if (lua_rawget(L, LISTS) == LUA_TNIL)
            push_list(L, job, row + 1);
        else if (lua_rawgeti(L, -1, position) == LUA_TNIL)
            lua_pop(L, 1);
        else
            continue;
        lua_pushvalue(L, row + 2);
        lua_rawseti(L, -2, position);
    }
    lua_pop(L, 1);
}

/* Whether the function kept the row, which it then leaves on the stack. */
static bool call_function(lua_State *L, const RouxBatch *batch, size_t row)
{
    int base = lua_gettop(L);
    lua_pushvalue(L, FUNCTION);
    roux_lua_push_row(L, SHAPE, batch, row);
    lua_call(L, 1, LUA_MULTRET);
    bool kept = lua_istable(L, base + 1);
    if (!kept && (lua_gettop(L) == base || lua_toboolean(L, base + 1)))
        roux_lua_fail(L, "End it with \"return row\" or, to leave the row out, \"return nil\".",
                      "the function returned %s",
                      lua_gettop(L) == base ? "nothing" : luaL_typename(L, base + 1));
    lua_settop(L, base + kept);
    return kept;
}

/* Pushes the column. */
static const RouxColumn *push_column(lua_State *L, Job *job, const char *name, size_t n_rows)
{
    const RouxSchema *input = job->pipeline->schema;
    long declared = job->declared ? roux_schema_find(job->declared, name) : -1;
    long former = roux_schema_find(input, name);
    job->column = name;
    luaL_getsubtable(L, LISTS, name);
    RouxField field = declared >= 0 ? job->declared->fields[declared]
                                    : roux_column_infer(L, -1, n_rows, name,
                                                        former < 0 ? NULL : &input->fields[former]);
    const RouxColumn *column = roux_column_push_list(L, -1, n_rows, &field);
    lua_remove(L, -2);
    job->column = NULL;
    return column;
}

static void set_batch_aside(lua_State *L, Job *job, const RouxBatch *in, size_t n_rows)
{
    if (!catch_up(job, roux_lua_error(L)))
        roux_lua_raise(L);
    RouxBox *box = roux_lua_push_box(L, (GDestroyNotify)roux_schema_free);
    const RouxSchema *whole = box->object = roux_pipeline_whole_schema(job->pipeline, job->columns);
    RouxColumn *columns = lua_newuserdatauv(L, whole->n_fields * sizeof *columns, 0);
    luaL_checkstack(L, (int)whole->n_fields + LUA_MINSTACK, "too many columns");
    for (size_t i = 0; i < whole->n_fields; i++) {
        if (i < job->columns->n_fields)
            columns[i] = *push_column(L, job, job->columns->fields[i].name, n_rows);
        else
            columns[i] = *roux_column_push_rows(
                L, &in->columns[in->schema->n_fields - (whole->n_fields - i)],
                &g_array_index(job->kept, RouxRowId, 0), n_rows);
    }
    if (!roux_spool_add(job->spool, &(RouxBatch){whole, n_rows, columns}, roux_lua_error(L)))
        roux_lua_raise(L);
}

static int transform_rows(lua_State *L)
{
    Job *job = lua_touserdata(L, JOB);
    roux_lua_push_shape(L, job->pipeline->schema);
    const RouxBatch *in;
    RouxRead read;
    while ((read = roux_reader_next(job->pipeline->stream, &in, roux_lua_error(L))) ==
           ROUX_READ_BATCH) {
        lua_newtable(L);
        g_array_set_size(job->kept, 0);
        job->batch = in;
        for (job->row = 0; job->row < in->n_rows; job->row++) {
            if (call_function(L, in, job->row)) {
                g_array_append_vals(job->kept, &(RouxRowId){(RouxRowId)job->row}, 1);
                gather_row(L, job, job->kept->len);
            }
        }
        if (job->kept->len)
            set_batch_aside(L, job, in, job->kept->len);
        job->batch = NULL;
        lua_settop(L, SHAPE);
    }
    return read == ROUX_READ_END ? 0 : roux_lua_raise(L);
}

/* Around it */

static void note_module(void *job, const char *path, const char *text)
{
    roux_run_note_module(((Job *)job)->pipeline->run, path, text);
}

static void note_variable(void *job, const char *name)
{
    roux_run_variable(((Job *)job)->pipeline->run, name, NULL);
}

/* A column that cannot be made counts its bad row among those kept from one batch, which would
 * mislead. This points `row` at the input's. */
static void trace_bad_value(Job *job, RouxError *error)
{
    g_autofree char *prefix = g_strdup_printf("column \"%s\", row ", job->column);
    guint64 position;
    if (!g_str_has_prefix(error->message, prefix) ||
        !g_ascii_string_to_unsigned(error->message + strlen(prefix), 10, 1, job->kept->len,
                                    &position, NULL))
        return;
    job->row = g_array_index(job->kept, RouxRowId, position - 1);
    *g_strrstr(error->message, ", row ") = 0;
}

static bool blame_row(Job *job, RouxError **err)
{
    if (job->column)
        trace_bad_value(job, *err);
    if (job->batch && job->row < job->batch->n_rows)
        roux_pipeline_name_row(job->pipeline, job->batch, job->row, err);
    return false;
}

static bool transform(Job *job, const RouxStep *step, RouxError **err)
{
    RouxPipeline *pipeline = job->pipeline;
    RouxFunctionUser user = {roux_run_monitor(pipeline->run), transform_rows, note_module,
                             note_variable, job};
    for (size_t i = 0; job->declared && i < job->declared->n_fields; i++)
        use_column(job, job->declared->fields[i].name);
    if (!roux_recipe_use_function(step->recipe, step->call, &user, err))
        return blame_row(job, err);
    pipeline->lua_gave_no_rows = !job->spool;
    if (!job->spool)
        use_input_columns(job);
    if (!catch_up(job, err))
        return false;
    return job->columns->n_fields ||
           roux_step_misused(step, err, "the rows that it returns are empty");
}

static bool run_lua(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    if (!roux_pipeline_leave_database(pipeline, err))
        return false;
    roux_pipeline_tell(pipeline, NULL);
    if (pipeline->account) {
        pipeline->blind = true;
        return true;
    }
    g_auto(Job) job = {
        .pipeline = pipeline,
        .declared = roux_options_types(step->options, "types"),
        .input_used = g_new0(bool, pipeline->schema->n_fields),
        .new_names = g_tree_new_full(compare_names, NULL, g_free, NULL),
        .kept = g_array_new(false, false, sizeof(RouxRowId)),
    };
    if (!transform(&job, step, err))
        return false;
    roux_reader_close(pipeline->stream);
    pipeline->stream = roux_reader_settle_take(roux_spool_read_take(g_steal_pointer(&job.spool)),
                                               job.declared, err);
    for (size_t i = 0; pipeline->stream && i < job.columns->n_fields; i++)
        job.columns->fields[i].type = pipeline->stream->schema->fields[i].type;
    roux_pipeline_take_schema(pipeline, g_steal_pointer(&job.columns));
    return pipeline->stream != NULL;
}

static const RouxOptionSpec options[] = {{"types", ROUX_OPTION_TYPES, false}, {0}};

const RouxStepType roux_lua_steps[] = {
    {"lua", "(function(row) row.total = row.price * row.quantity; return row end)",
     ROUX_TAKES_FUNCTION, options, .perform = run_lua},
    {0},
};
