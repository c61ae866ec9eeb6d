#include "recipes/prepare/pipeline.h"

#include "base/reader.h"
#include "base/type.h"
#include "sql/quote.h"

static const RouxField traces[ROUX_N_TRACES] = {
    [ROUX_TRACE_FILE] = {"_roux_file", {.kind = ROUX_TEXT}, false},
    [ROUX_TRACE_LINE] = {"_roux_line", {.kind = ROUX_INTEGER}, false},
    [ROUX_TRACE_ORDER] = {ROUX_ORDER_COLUMN, {.kind = ROUX_INTEGER}, false},
};

RouxPipeline roux_pipeline_make(RouxRun *run, GString *account)
{
    return (RouxPipeline){
        .run = run,
        .input = roux_options_text(roux_recipe_options(roux_run_recipe(run)), "input", NULL),
        .schema = roux_schema_new(),
        .strings = g_string_chunk_new(4096),
        .layers = g_string_new(NULL),
        .account = account,
    };
}

void roux_pipeline_clear(RouxPipeline *self)
{
    roux_reader_close(self->stream);
    roux_schema_free(self->schema);
    g_string_chunk_free(self->strings);
    g_string_free(self->layers, true);
}

static const char *output_of(const RouxPipeline *self)
{
    return roux_recipe_output(roux_run_recipe(self->run), 0);
}

/* Writing SQL */

const char *roux_pipeline_keep_take(const RouxPipeline *self, char *text)
{
    const char *kept = g_string_chunk_insert(self->strings, text);
    g_free(text);
    return kept;
}

static const char *fitted_name(const RouxPipeline *self, const char *name)
{
    return roux_pipeline_keep_take(self, roux_sql_fit_name(self->dialect, name));
}

const char *roux_pipeline_name(const RouxPipeline *self, const char *name)
{
    return roux_pipeline_keep_take(self,
                                   roux_sql_format(self->dialect, "%I", fitted_name(self, name)));
}

const char *roux_pipeline_traces(const RouxPipeline *self)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; self->traced && i < ROUX_N_TRACES; i++)
        g_string_append_printf(sql, ", %s", traces[i].name);
    return roux_pipeline_keep_take(self, g_string_free(sql, false));
}

const char *roux_pipeline_names(const RouxPipeline *self, bool with_traces)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; i < self->schema->n_fields; i++)
        g_string_append_printf(sql, "%s%s", i ? ", " : "",
                               roux_pipeline_name(self, self->schema->fields[i].name));
    g_string_append(sql, with_traces ? roux_pipeline_traces(self) : "");
    return roux_pipeline_keep_take(self, g_string_free(sql, false));
}

const char *roux_pipeline_add_table(RouxPipeline *self, const char *definition)
{
    char *name = ++self->n_layers == 1
                     ? g_strdup_printf("_step%zu", self->step->number)
                     : g_strdup_printf("_step%zu_%d", self->step->number, self->n_layers);
    g_string_append_printf(self->layers, "%s%s %s", self->layers->len ? ",\n" : "WITH ", name,
                           definition);
    return roux_pipeline_keep_take(self, name);
}

/* Every layer goes by the input's name, for a subquery that refers to the current row. */
static void read_from(RouxPipeline *self, const char *table)
{
    self->table = roux_pipeline_keep_take(
        self, roux_sql_format(self->dialect, "%s AS %I", table, self->input));
}

void roux_pipeline_add_layer(RouxPipeline *self, const char *columns, const char *tail, bool fenced)
{
    const char *fence = fenced ? self->dialect->fence : NULL;
    g_autofree char *definition =
        g_strdup_printf("AS (SELECT %s FROM %s%s%s%s%s)", columns, self->table, *tail ? " " : "",
                        tail, fence ? " " : "", fence ? fence : "");
    read_from(self, roux_pipeline_add_table(self, definition));
}

RouxLayerMark roux_pipeline_mark(const RouxPipeline *self)
{
    return (RouxLayerMark){self->layers->len, self->table};
}

void roux_pipeline_return_to(RouxPipeline *self, RouxLayerMark mark)
{
    g_string_truncate(self->layers, mark.length);
    self->table = mark.table;
}

static RouxQuery query_for(const RouxPipeline *self, const char *columns, const char *tail)
{
    char *sql = g_strdup_printf("%s%sSELECT %s FROM %s%s%s", self->layers->str,
                                self->layers->len ? "\n" : "", columns, self->table,
                                *tail ? " " : "", tail);
    return (RouxQuery){.sql.text = roux_pipeline_keep_take(self, sql),
                       .connection = self->connection};
}

RouxReader *roux_pipeline_query(RouxPipeline *self, const char *columns, const char *tail,
                                RouxError **err)
{
    RouxQuery query = query_for(self, columns, tail);
    return roux_run_query(self->run, &query, err);
}

bool roux_pipeline_has_row(RouxPipeline *self, const char *condition, bool *found, RouxError **err)
{
    g_autofree char *tail =
        g_strdup_printf("WHERE %s %s", condition, roux_sql_limit(self->dialect, 1).text);
    g_autoptr(RouxReader) rows = roux_pipeline_query(self, "1", tail, err);
    const RouxBatch *batch;
    RouxRead read = rows ? roux_reader_next(rows, &batch, err) : ROUX_READ_FAILED;
    *found = read == ROUX_READ_BATCH;
    return read != ROUX_READ_FAILED;
}

/* Columns */

long roux_pipeline_find(RouxPipeline *self, const char *name, RouxError **err)
{
    if (self->blind && roux_schema_find(self->schema, name) < 0)
        roux_schema_add(self->schema, name, roux_type(ROUX_TEXT))->inferred = true;
    long column = roux_schema_require(self->schema, name, err);
    if (column < 0 && self->lua_gave_no_rows)
        roux_error_replace_hint(
            err, "step.lua returned no rows. Declare its new columns in its \"types\".");
    return column;
}

bool roux_pipeline_check_names(const RouxPipeline *self, RouxError **err)
{
    for (size_t i = 0; self->traced && i < ROUX_N_TRACES; i++) {
        if (roux_schema_find(self->schema, traces[i].name) < 0)
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE, "the name \"%s\" is Roux's own", traces[i].name);
        return roux_error_hint(err, "Give the column another name.");
    }
    return roux_schema_check_distinct(self->schema, err);
}

bool roux_pipeline_settle(RouxPipeline *self, size_t column, RouxError **err)
{
    RouxField *field = &self->schema->fields[column];
    if (!field->inferred || self->account)
        return true;
    RouxReader *values = roux_pipeline_query(self, roux_pipeline_name(self, field->name), "", err);
    g_autoptr(RouxReader) settled = roux_reader_settle_take(values, NULL, err);
    if (!settled)
        return false;
    field->type = settled->schema->fields[0].type;
    field->inferred = false;
    return true;
}

RouxSchema *roux_pipeline_whole_schema(const RouxPipeline *self, const RouxSchema *columns)
{
    RouxSchema *whole = roux_schema_copy(columns);
    for (size_t i = 0; self->traced && i < ROUX_N_TRACES; i++)
        roux_schema_add(whole, traces[i].name, traces[i].type);
    return whole;
}

void roux_pipeline_take_schema(RouxPipeline *self, RouxSchema *schema)
{
    roux_schema_free(self->schema);
    self->schema = schema;
}

/* The columns whose types are known, under their names in SQL. With `described`, the query's own
 * columns, only those for which the database would give another. */
static RouxSchema *known_types(const RouxPipeline *self, const RouxSchema *columns,
                               const RouxSchema *described)
{
    RouxSchema *known = roux_schema_new();
    for (size_t i = 0; i < columns->n_fields; i++) {
        const RouxField *field = &columns->fields[i];
        bool agrees = described && !described->fields[i].inferred &&
                      roux_type_equal(described->fields[i].type, field->type);
        if (!field->inferred && !agrees)
            roux_schema_add(known, fitted_name(self, field->name), field->type);
    }
    return known;
}

/* Moving */

static const char *order_clause(const RouxPipeline *self)
{
    return self->traced ? "ORDER BY " ROUX_ORDER_COLUMN : "";
}

RouxReader *roux_pipeline_read(RouxPipeline *self, const char *condition, RouxError **err)
{
    g_autoptr(RouxSchema) whole = roux_pipeline_whole_schema(self, self->schema);
    g_autoptr(RouxSchema) known = known_types(self, whole, NULL);
    g_autofree char *tail = condition
                                ? g_strdup_printf("WHERE %s %s", condition, order_clause(self))
                                : g_strdup(order_clause(self));
    RouxReader *rows = roux_reader_settle_take(
        roux_pipeline_query(self, roux_pipeline_names(self, true), tail, err), known, err);
    for (size_t i = 0; rows && i < whole->n_fields; i++)
        whole->fields[i] = (RouxField){whole->fields[i].name, rows->schema->fields[i].type, false};
    return roux_reader_cast_take(rows, whole);
}

static bool tell_query(RouxPipeline *self, RouxQuery query, RouxError **err)
{
    if (self->blind || !self->layers->len)
        return true;
    g_autofree char *sql = roux_run_resolve(self->run, &query, err);
    if (sql)
        g_string_append_printf(self->account, "%s\n", sql);
    return sql != NULL;
}

bool roux_pipeline_use_connection(RouxPipeline *self, const char *dataset, RouxError **err)
{
    self->connection = roux_run_connection_of(self->run, dataset, err);
    self->dialect = self->connection ? roux_run_dialect(self->run, self->connection, err) : NULL;
    return self->dialect != NULL;
}

bool roux_pipeline_enter_database(RouxPipeline *self, RouxError **err)
{
    if (self->in_database)
        return true;
    const char *table = self->account ? "_rows"
                                      : roux_run_load_take(self->run, self->connection,
                                                           g_steal_pointer(&self->stream), err);
    if (!table)
        return false;
    g_string_truncate(self->layers, 0);
    read_from(self, table);
    self->in_database = true;
    self->shuffled = false;
    return true;
}

bool roux_pipeline_leave_database(RouxPipeline *self, RouxError **err)
{
    if (roux_steps_make_view(roux_run_recipe(self->run))) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it has to be streamed, so it cannot be in a view");
        return roux_error_hint(err, "Remove write = \"view\".");
    }
    self->has_streamed = true;
    if (!self->in_database)
        return true;
    if (self->account) {
        if (!tell_query(self, query_for(self, roux_pipeline_names(self, true), order_clause(self)),
                        err))
            return false;
    } else if (!(self->stream = roux_pipeline_read(self, NULL, err))) {
        return false;
    }
    for (size_t i = 0; self->stream && i < self->schema->n_fields; i++) {
        self->schema->fields[i].type = self->stream->schema->fields[i].type;
        self->schema->fields[i].inferred = false;
    }
    self->in_database = false;
    return roux_pipeline_use_connection(self, output_of(self), err);
}

/* Steps */

void roux_pipeline_begin_step(RouxPipeline *self, const RouxStep *step)
{
    self->step = step;
    self->n_layers = 0;
}

bool roux_pipeline_blame(RouxPipeline *self, const RouxStep *step, RouxError **err)
{
    const RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root != self->blamed)
        roux_step_blame(step, err);
    self->blamed = root;
    return false;
}

void roux_pipeline_tell(RouxPipeline *self, const char *why)
{
    const char *where = self->in_database    ? "SQL"
                        : self->has_streamed ? "streamed"
                                             : "as the file is read";
    if (self->account)
        g_string_append_printf(self->account, "-- step %zu (%s): %s%s%s\n", self->step->number,
                               self->step->type->name, where, why ? ", since " : "",
                               why ? why : "");
}

static bool write_query(RouxPipeline *self, RouxError **err)
{
    const char *names = roux_pipeline_names(self, false);
    bool needs_order = self->shuffled || roux_run_is_file(self->run, output_of(self));
    RouxQuery query = query_for(self, names, needs_order ? order_clause(self) : "");
    if (self->account)
        return tell_query(self, query, err);

    g_autoptr(RouxReader) shape = roux_pipeline_query(self, names, "WHERE 1 = 0", err);
    if (!shape)
        return false;
    g_autoptr(RouxSchema) known =
        known_types(self, self->schema, shape->unsettled ? NULL : shape->schema);
    g_clear_pointer(&shape, roux_reader_close);
    query.types = known->n_fields ? known : NULL;
    return roux_run_write_query(self->run, output_of(self), &query, err);
}

bool roux_pipeline_finish(RouxPipeline *self, RouxError **err)
{
    if (self->in_database)
        return write_query(self, err);
    if (self->account)
        return true;
    RouxReader *rows = roux_reader_cast_take(g_steal_pointer(&self->stream), self->schema);
    return roux_run_write_rows_take(self->run, output_of(self), rows, err);
}
