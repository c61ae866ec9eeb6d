#include "recipes/prepare/source.h"

#include <string.h>

#include "sql/quote.h"

/* A file's rows, with the last trace added. */
typedef struct {
    RouxReader reader;
    RouxPipeline *pipeline;
    RouxReader *source;
    RouxSchema *schema;
    RouxColumn *columns;
    GArray *numbers; /* int64_t */
    int64_t n_rows;
    RouxBatch batch;
} NumberingReader;

static RouxRead numbering_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    NumberingReader *self = (NumberingReader *)reader;
    const RouxBatch *in;
    RouxRead read = roux_reader_next(self->source, &in, err);
    if (read == ROUX_READ_FAILED && err) /* no fault of the step that asked for the rows */
        self->pipeline->blamed = roux_error_root(*err);
    if (read != ROUX_READ_BATCH)
        return read;
    g_array_set_size(self->numbers, (guint)in->n_rows);
    int64_t *numbers = &g_array_index(self->numbers, int64_t, 0);
    for (size_t row = 0; row < in->n_rows; row++)
        numbers[row] = ++self->n_rows;
    size_t n = in->schema->n_fields;
    memcpy(self->columns, in->columns, n * sizeof *self->columns);
    self->columns[n] = (RouxColumn){.type = roux_type(ROUX_INTEGER), .i64 = numbers};
    self->batch = (RouxBatch){self->schema, in->n_rows, self->columns};
    *batch = &self->batch;
    return ROUX_READ_BATCH;
}

static void numbering_close(RouxReader *reader)
{
    NumberingReader *self = (NumberingReader *)reader;
    roux_reader_close(self->source);
    roux_schema_free(self->schema);
    g_array_unref(self->numbers);
    g_free(self->columns);
    g_free(self);
}

static bool open_file(RouxPipeline *pipeline, const RouxSchema *types, RouxError **err)
{
    g_clear_pointer(&pipeline->stream, roux_reader_close);
    RouxReader *rows = roux_run_read_traced(pipeline->run, pipeline->input, types, err);
    if (!rows)
        return false;
    RouxSchema *columns = roux_schema_new();
    for (size_t i = 0; i + ROUX_TRACE_ORDER < rows->schema->n_fields; i++)
        roux_schema_add(columns, rows->schema->fields[i].name, rows->schema->fields[i].type);
    roux_pipeline_take_schema(pipeline, columns);

    RouxSchema *whole = roux_pipeline_whole_schema(pipeline, columns);
    NumberingReader *self = g_new(NumberingReader, 1);
    *self = (NumberingReader){
        .reader = {whole, false, numbering_next, numbering_close},
        .pipeline = pipeline,
        .source = rows,
        .schema = whole,
        .columns = g_new(RouxColumn, whole->n_fields),
        .numbers = g_array_new(false, false, sizeof(int64_t)),
    };
    pipeline->stream = &self->reader;
    return true;
}

static bool mentions(const RouxStep *step, const char *name)
{
    g_autofree char *call = json_dumps(step->call, 0);
    g_autofree char *folded_call = g_utf8_casefold(call, -1);
    g_autofree char *folded_name = g_utf8_casefold(name, -1);
    g_autofree char *escaped = g_regex_escape_string(folded_name, -1);
    g_autofree char *word = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    return g_regex_match_simple(word, folded_call, 0, 0);
}

/* What a column was called before step `index`; NULL if some step may have used it as typed. */
static const char *name_in_file(const GArray *steps, size_t index, const char *name)
{
    static const char *const typeless[] = {"select", "drop_empty", "trim", NULL};
    while (index--) {
        const RouxStep *step = &g_array_index(steps, RouxStep, index);
        if (g_str_equal(step->type->name, "rename")) {
            const char *old, *renamed = name;
            json_t *new;
            json_object_foreach (step->options, old, new)
                if (g_ascii_strcasecmp(json_string_value(new), renamed) == 0)
                    name = old;
        } else if (step->type->takes == ROUX_TAKES_FUNCTION ||
                   (!g_strv_contains(typeless, step->type->name) && mentions(step, name))) {
            return NULL;
        }
    }
    return name;
}

/* Typing turns 1.10 into 1.1, and 1,234 into 1234, before a step that was to read those texts. */
static RouxSchema *columns_to_spell(const GArray *steps, const RouxSchema *typed)
{
    RouxSchema *texts = roux_schema_new();
    for (size_t i = 0; i < steps->len; i++) {
        const RouxStep *step = &g_array_index(steps, RouxStep, i);
        g_autoptr(GPtrArray) named = roux_step_columns(step);
        for (size_t j = 0; step->type->needs_spelling && j < named->len; j++) {
            const char *name = name_in_file(steps, i, named->pdata[j]);
            long column = name ? roux_schema_find(typed, name) : -1;
            const RouxField *field = column < 0 ? NULL : &typed->fields[column];
            if (field && field->type.kind != ROUX_TEXT &&
                step->type->needs_spelling(step, named->pdata[j], field->type.kind))
                roux_schema_add(texts, field->name, roux_type(ROUX_TEXT));
        }
    }
    return texts;
}

static bool start_with_file(RouxPipeline *pipeline, const GArray *steps, RouxError **err)
{
    if (!open_file(pipeline, NULL, err))
        return false;
    g_autoptr(RouxSchema) texts = columns_to_spell(steps, pipeline->schema);
    if (!roux_pipeline_check_names(pipeline, err))
        return false;
    return texts->n_fields == 0 || open_file(pipeline, texts, err);
}

static bool start_with_table(RouxPipeline *pipeline, RouxError **err)
{
    g_autoptr(RouxReader) shape = roux_pipeline_query(pipeline, "*", "WHERE 1 = 0", err);
    if (!shape)
        return false;
    roux_pipeline_take_schema(pipeline, roux_schema_copy(shape->schema));
    for (size_t i = 0; i < shape->schema->n_fields; i++)
        pipeline->schema->fields[i].inferred |=
            shape->unsettled && pipeline->dialect->typed_by_value;
    return true;
}

bool roux_pipeline_start(RouxPipeline *pipeline, const GArray *steps, RouxError **err)
{
    if (!roux_pipeline_use_connection(pipeline, pipeline->input, err))
        return false;
    pipeline->traced = roux_run_is_file(pipeline->run, pipeline->input);
    pipeline->in_database = !pipeline->traced;
    pipeline->table = roux_pipeline_keep_take(
        pipeline, roux_sql_format(pipeline->dialect, "%I", pipeline->input));
    if (pipeline->blind)
        return true;
    return pipeline->traced ? start_with_file(pipeline, steps, err)
                            : start_with_table(pipeline, err);
}
